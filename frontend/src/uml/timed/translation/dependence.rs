//! Which nodes depend on something that the network leaves out.
//!
//! A gap reaches along edges, into and out of calls, to both ends of a signal, and from where a
//! variable is set to where it is read. A doubt in a loop without a wait reaches everything, as the
//! loop may stop time for want of the wait that is left out.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::graph::reachable;
use crate::uml::model::NodeRef;
use crate::uml::timed::labels::Meanings;
use crate::uml::timed::labels::label::Label;
use crate::uml::timed::labels::remarks::{Gap, Scope};
use crate::uml::timed::labels::symbols::SymbolId;
use crate::uml::timed::processes::Processes;
use crate::uml::timed::signals::Signal;
use crate::uml::{NodeId, NodeKind};

/// Gaps are given by their indices.
#[derive(Default)]
pub(super) struct Dependence {
    /// For each node that depends on a gap, one such gap.
    pub nodes: HashMap<NodeRef, usize>,
    /// For each activity that depends on a doubt, one such doubt.
    pub activities: HashMap<usize, usize>,
    /// For each activity with a clock or a variable that is set behind a doubt, one such doubt.
    pub owners: HashMap<usize, usize>,
    /// The activities that have a gap, or call one that has.
    pub incomplete: Vec<usize>,
}

/// What a gap can reach.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reached {
    /// A node, and whether it is reached only within a call from a reached node. Other calls of its
    /// activity are then not affected.
    Node(NodeRef, bool),
    Activity(usize, bool),
    /// The end of an activity, and so all its calls.
    Return(usize),
    Signal(usize),
    Symbol(SymbolId),
}

struct Links<'l> {
    processes: &'l Processes<'l>,
    meanings: &'l Meanings,
    signals: &'l [Signal],
    callers: HashMap<usize, Vec<NodeRef>>,
    readers: HashMap<SymbolId, Vec<NodeRef>>,
    /// The nodes on a loop that has no wait and accepts no signal, and those of what it calls.
    restless: HashSet<NodeRef>,
}

impl Dependence {
    pub fn new(processes: &Processes, meanings: &Meanings, signals: &[Signal]) -> Self {
        let gaps = &meanings.remarks.gaps;
        if gaps.is_empty() {
            return Self::default();
        }
        let links = Links::new(processes, meanings, signals);
        let (mut activities, own) = (HashMap::new(), gaps.iter().map(|it| it.at.activity));
        let mut owners = HashMap::new();
        let note = |all: &mut HashMap<usize, usize>, activity, gap| {
            let known = all.entry(activity).or_insert(gap);
            *known = gap.min(*known);
        };
        for (at, gap) in links.spread(Gap::is_doubt) {
            note(&mut activities, at.activity, gap);
            let set = links.labels(at).flat_map(Label::assignments);
            for owner in set.filter_map(|it| meanings.symbols.list[it.symbol].owner) {
                note(&mut owners, owner, gap);
            }
        }
        let incomplete = reachable(processes.games.len(), own, |callee, ahead| {
            ahead.extend(
                links
                    .callers
                    .get(&callee)
                    .into_iter()
                    .flatten()
                    .map(|it| it.activity),
            );
        });
        Self {
            nodes: links.spread(|_| true),
            activities,
            owners,
            incomplete: incomplete.iter().collect(),
        }
    }
}

impl<'l> Links<'l> {
    fn new(processes: &'l Processes<'l>, meanings: &'l Meanings, signals: &'l [Signal]) -> Self {
        let mut links = Self {
            processes,
            meanings,
            signals,
            callers: HashMap::new(),
            readers: HashMap::new(),
            restless: HashSet::new(),
        };
        for (activity, game) in processes.games.iter().enumerate() {
            links.note_restless_loops(activity);
            for at in game
                .activity
                .node_ids()
                .map(|node| NodeRef { activity, node })
            {
                if let Some(&callee) = processes.callees.get(&at) {
                    links.callers.entry(callee).or_default().push(at);
                }
                for symbol in Vec::from_iter(links.labels(at).flat_map(Label::reads)) {
                    links.readers.entry(symbol).or_default().push(at);
                }
            }
        }
        let mut calls = Vec::from_iter(links.restless.iter().copied());
        while let Some(call) = calls.pop() {
            let Some(&callee) = processes.callees.get(&call) else {
                continue;
            };
            let nodes = processes.games[callee]
                .activity
                .node_ids()
                .map(|it| NodeRef::new(callee, it));
            calls.extend(nodes.filter(|&it| links.restless.insert(it)));
        }
        links
    }

    fn note_restless_loops(&mut self, index: usize) {
        let (activity, labels) = (
            self.processes.games[index].activity,
            &self.meanings.labels[index],
        );
        let rests = |it: &Label| it.wait.is_some() || it.signals.iter().any(|it| !it.sends);
        let edges = activity.edges.iter().zip(&labels.edges);
        let edges = edges
            .filter(|(edge, label)| !rests(label) && !rests(&labels.nodes[edge.source.index()]));
        let ends = edges.map(|(edge, _)| (edge.source.index() as u32, edge.target.index() as u32));
        let graph = DiGraph::<(), ()>::from_edges(ends);
        let loops = kosaraju_scc(&graph)
            .into_iter()
            .filter(|it| it.len() > 1 || graph.contains_edge(it[0], it[0]));
        (self.restless).extend(
            loops
                .flatten()
                .map(|it| NodeRef::new(index, NodeId::new(it.index()))),
        );
    }

    /// The labels of a node and of the edges out of it.
    fn labels(&self, at: NodeRef) -> impl Iterator<Item = &'l Label> {
        let labels = &self.meanings.labels[at.activity];
        let edges = self.processes.games[at.activity].activity[at.node]
            .outgoing
            .iter();
        edges
            .map(|it| &labels.edges[it.index()])
            .chain([&labels.nodes[at.node.index()]])
    }

    /// The nodes that the wanted gaps reach, each with the nearest of them.
    fn spread(&self, wanted: fn(&Gap) -> bool) -> HashMap<NodeRef, usize> {
        let gaps = self
            .meanings
            .remarks
            .gaps
            .iter()
            .enumerate()
            .filter(|it| wanted(it.1));
        let mut ahead = VecDeque::from_iter(gaps.map(|(index, gap)| match gap.scope {
            Scope::Findings | Scope::Behind => (Reached::Node(gap.at, false), index),
            Scope::Activity | Scope::Everything => {
                (Reached::Activity(gap.at.activity, false), index)
            }
        }));
        let mut doubts = self.meanings.remarks.gaps.iter();
        if let Some(gap) = doubts.position(|it| it.is_doubt() && self.restless.contains(&it.at)) {
            ahead.extend(
                (0..self.processes.games.len()).map(|it| (Reached::Activity(it, false), gap)),
            );
        }
        let (mut seen, mut nodes) = (HashSet::new(), HashMap::new());
        while let Some((reached, gap)) = ahead.pop_front() {
            if seen.insert(reached) {
                if let Reached::Node(at, _) = reached {
                    nodes.entry(at).or_insert(gap);
                }
                ahead.extend(self.next(reached).into_iter().map(|it| (it, gap)));
            }
        }
        nodes
    }

    fn next(&self, reached: Reached) -> Vec<Reached> {
        let nodes = |all: Option<&Vec<NodeRef>>| {
            all.into_iter()
                .flatten()
                .map(|&it| Reached::Node(it, false))
                .collect()
        };
        match reached {
            Reached::Node(at, is_called) => self.behind(at, is_called),
            Reached::Activity(activity, is_called) => {
                let own = self.processes.games[activity].activity.node_ids();
                own.map(|node| Reached::Node(NodeRef { activity, node }, is_called))
                    .collect()
            }
            Reached::Return(callee) => nodes(self.callers.get(&callee)),
            Reached::Signal(signal) => nodes(Some(&self.signals[signal].nodes.concat())),
            Reached::Symbol(symbol) => nodes(self.readers.get(&symbol)),
        }
    }

    fn behind(&self, at: NodeRef, is_called: bool) -> Vec<Reached> {
        let activity = self.processes.games[at.activity].activity;
        let targets = activity[at.node]
            .outgoing
            .iter()
            .map(|&it| NodeRef::new(at.activity, activity[it].target));
        let mut next = Vec::from_iter(targets.map(|it| Reached::Node(it, is_called)));
        next.extend(
            self.processes
                .callees
                .get(&at)
                .map(|&it| Reached::Activity(it, true)),
        );
        next.extend((!is_called).then_some(Reached::Return(at.activity)));
        if activity[at.node].kind == NodeKind::Final && self.processes.threads[at.activity].aborts {
            next.push(Reached::Activity(at.activity, is_called));
        }
        for label in self.labels(at) {
            let signals = label
                .signals
                .iter()
                .filter(|it| !self.signals[it.signal].open);
            next.extend(signals.map(|it| Reached::Signal(it.signal)));
            next.extend(label.assignments().map(|it| Reached::Symbol(it.symbol)));
        }
        next
    }
}
