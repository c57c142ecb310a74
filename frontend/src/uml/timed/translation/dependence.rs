//! Which nodes depend on something that the network leaves out.
//!
//! A gap reaches along edges, into and out of calls, to both ends of a signal, and from where a
//! variable is set to where it is read.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use crate::graph::reachable;
use crate::uml::NodeKind;
use crate::uml::model::NodeRef;
use crate::uml::timed::labels::Meanings;
use crate::uml::timed::labels::label::Label;
use crate::uml::timed::labels::remarks::{Gap, Scope};
use crate::uml::timed::labels::symbols::SymbolId;
use crate::uml::timed::processes::Processes;
use crate::uml::timed::signals::Signal;

/// Gaps are given by their indices.
#[derive(Default)]
pub(super) struct Dependence {
    /// For each node that depends on a gap, one such gap.
    pub nodes: HashMap<NodeRef, usize>,
    /// For each activity that depends on a doubt, one such doubt.
    pub activities: HashMap<usize, usize>,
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
}

impl Dependence {
    pub fn new(processes: &Processes, meanings: &Meanings, signals: &[Signal]) -> Self {
        let gaps = &meanings.remarks.gaps;
        if gaps.is_empty() {
            return Self::default();
        }
        let links = Links::new(processes, meanings, signals);
        let (mut activities, own) = (HashMap::new(), gaps.iter().map(|it| it.at.activity));
        for (at, gap) in links.spread(Gap::is_doubt) {
            activities
                .entry(at.activity)
                .and_modify(|it: &mut usize| *it = gap.min(*it))
                .or_insert(gap);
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
        };
        for (activity, game) in processes.games.iter().enumerate() {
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
        links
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
