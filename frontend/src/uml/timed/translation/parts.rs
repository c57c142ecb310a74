//! Splits activities into parts that share nothing, so that each can be compared on its own.
//!
//! Activities that share no signal or variable are parts. So are the branches of a fork. A branch
//! then starts at a new input and tells of its end by a new output, and the activity around the
//! fork has the reverse of those two *milestones*. If each part of one system conforms to its
//! counterpart in another, with the milestones observed, the whole conforms: each trace of the
//! whole is an interleaving of traces of the parts that agree on their milestones.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;

use super::reading::Reading;
use super::{Options, Translation};
use crate::Diagnostic;
use crate::graph::reachable;
use crate::uml::model::NodeRef;
use crate::uml::timed::labels::label::Label;
use crate::uml::timed::labels::symbols::SymbolId;
use crate::uml::timed::signals::Signal;
use crate::uml::{Activity, Diagrams, Edge, EdgeId, Node, NodeId, NodeKind, Origin};

/// Some of the behaviour of activities, which shares nothing with the rest.
#[non_exhaustive]
pub struct Part {
    /// The external signals that the part uses, and its milestones, in lower case.
    pub signals: BTreeSet<String>,
    /// Whether the part is ready for an input just when the whole is. Otherwise the whole may be
    /// ready at more times, as it hides the milestones.
    pub is_exact: bool,
    /// Whether the part is a branch of a fork.
    pub is_branch: bool,
    diagrams: Diagrams,
    options: Options,
}

impl Part {
    /// The part's network, with channels for its milestones.
    pub fn translate(&self) -> Result<Translation, Diagnostic> {
        Translation::new(self.diagrams.clone(), &self.options)
    }
}

/// What two pieces of behaviour may have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Resource {
    Signal(usize),
    Symbol(SymbolId),
}

/// What one token runs through between a fork and its join.
struct Branch {
    first: EdgeId,
    last: Option<EdgeId>,
    nodes: Vec<NodeId>,
    resources: HashSet<Resource>,
    signals: BTreeSet<String>,
}

/// A fork whose branches all come to one join, or to none.
struct Block {
    fork: NodeId,
    join: Option<NodeId>,
    branches: Vec<Branch>,
    /// The fork is reached once, at time 0, so its start is no milestone.
    is_first: bool,
    /// Nothing follows the join, so its end is no milestone.
    is_last: bool,
}

struct Splitter<'s> {
    reading: &'s Reading<'s>,
    /// The symbols that are both set and read.
    shared: HashSet<SymbolId>,
}

impl Translation {
    /// The parts of an [exposed](Self::exposed) translation. There are none if it cannot be split.
    pub fn parts(&self) -> Result<Vec<Part>, Diagnostic> {
        let reading = &Reading::new(&self.diagrams, &self.options)?;
        let labels = reading.meanings.labels.iter();
        let labels = labels.flat_map(|it| it.nodes.iter().chain(&it.edges));
        let read: HashSet<_> = labels.clone().flat_map(Label::reads).collect();
        let written = labels.flat_map(Label::assignments).map(|it| it.symbol);
        let shared = written.filter(|it| read.contains(it)).collect();
        let splitter = Splitter { reading, shared };
        let roots = &reading.processes.roots;
        let (blocks, resources) = splitter.divide();

        let part =
            |diagrams, roots, mut signals: BTreeSet<_>, milestones: Vec<String>, is_exact| {
                let mut options = self.options.clone();
                signals.extend(milestones.iter().cloned());
                (options.roots, options.external) =
                    (Some(roots), [options.external, milestones].concat());
                Part {
                    signals,
                    is_exact,
                    is_branch: false,
                    diagrams,
                    options,
                }
            };
        let (mut parts, mut outline) = (Vec::new(), self.diagrams.clone());
        let mut milestones = vec![Vec::new(); roots.len()];
        for (index, &root) in roots.iter().enumerate() {
            for block in &blocks[index] {
                milestones[index].extend(block.hollow(&mut outline.activities[root]));
                for branch in &block.branches {
                    let mut diagrams = self.diagrams.clone();
                    let own = block.isolate(branch, &mut diagrams.activities[root]);
                    parts.push(Part {
                        is_branch: true,
                        ..part(
                            diagrams,
                            vec![root],
                            branch.signals.clone(),
                            own,
                            block.is_first,
                        )
                    });
                }
            }
        }
        for group in groups(&resources) {
            let signals = splitter.external(group.iter().flat_map(|&it| &resources[it]));
            let own = Vec::from_iter(group.iter().flat_map(|&it| milestones[it].clone()));
            match (signals.is_empty() && own.is_empty(), &group[..]) {
                (true, &[only]) if !blocks[only].is_empty() => {}
                (true, _) => return Ok(Vec::new()),
                (false, _) => {
                    let (is_exact, group) = (own.is_empty(), group.iter().map(|&it| roots[it]));
                    parts.push(part(
                        outline.clone(),
                        group.collect(),
                        signals,
                        own,
                        is_exact,
                    ));
                }
            }
        }
        // A signal that a token sends to itself blocks beside a fork, but would be open in a part without one.
        let is_inner = |it: &&Signal| it.sent && it.accepted;
        let closed = reading
            .signals
            .iter()
            .filter(is_inner)
            .filter(|it| !it.open);
        let closed = HashSet::<_>::from_iter(closed.map(|it| it.name.to_lowercase()));
        for part in parts.iter().filter(|_| !closed.is_empty()) {
            let signals = Reading::new(&part.diagrams, &part.options)?.signals;
            if (signals.iter().filter(is_inner))
                .any(|it| it.open && closed.contains(&it.name.to_lowercase()))
            {
                return Ok(Vec::new());
            }
        }
        Ok(parts)
    }
}

/// The indices of the sets, in groups of which no two have a resource in common.
fn groups(resources: &[HashSet<Resource>]) -> Vec<Vec<usize>> {
    let (mut sets, mut users) = (UnionFind::new(resources.len()), HashMap::new());
    for (index, own) in resources.iter().enumerate() {
        own.iter()
            .for_each(|it| _ = sets.union(index, *users.entry(it).or_insert(index)));
    }
    let mut order = Vec::from_iter(0..resources.len());
    order.sort_by_key(|&it| sets.find(it));
    order
        .chunk_by(|&a, &b| sets.equiv(a, b))
        .map(<[_]>::to_vec)
        .collect()
}

impl Splitter<'_> {
    /// For each root, its blocks, and the resources of what lies outside them.
    fn divide(&self) -> (Vec<Vec<Block>>, Vec<HashSet<Resource>>) {
        let (roots, games) = (&self.reading.processes.roots, &self.reading.processes.games);
        let whole = |root: usize| {
            self.resources(
                root,
                games[root].activity.node_ids(),
                games[root].activity.edge_ids(),
            )
        };
        let wholes = Vec::from_iter(roots.iter().map(|&it| whole(it)));
        let divided = roots.iter().enumerate().map(|(index, &root)| {
            let blocks = self.blocks(root).unwrap_or_default();
            let (activity, branches) = (games[root].activity, || {
                blocks.iter().flat_map(|it| &it.branches)
            });
            let inside: HashSet<_> = branches().flat_map(|it| it.nodes.iter().copied()).collect();
            let forks: HashSet<_> = blocks.iter().map(|it| it.fork).collect();
            let is_outside = |it: &EdgeId| {
                !inside.contains(&activity[*it].source) && !forks.contains(&activity[*it].source)
            };
            let nodes = activity.node_ids().filter(|it| !inside.contains(it));
            let outside = self.resources(root, nodes, activity.edge_ids().filter(is_outside));
            let others = wholes
                .iter()
                .enumerate()
                .filter(|it| it.0 != index)
                .flat_map(|it| it.1);
            let mut used: HashSet<_> = others.chain(&outside).copied().collect();
            match branches()
                .flat_map(|it| &it.resources)
                .all(|&it| used.insert(it))
            {
                true => (blocks, outside),
                false => (Vec::new(), wholes[index].clone()),
            }
        });
        divided.unzip()
    }

    /// The resources of some nodes and edges, with those of all that the nodes call.
    fn resources(
        &self,
        activity: usize,
        nodes: impl IntoIterator<Item = NodeId>,
        edges: impl IntoIterator<Item = EdgeId>,
    ) -> HashSet<Resource> {
        let (processes, all) = (&self.reading.processes, &self.reading.meanings.labels);
        let callee = |activity, node| processes.callees.get(&NodeRef { activity, node }).copied();
        let nodes = Vec::from_iter(nodes);
        let called = nodes.iter().filter_map(|&node| callee(activity, node));
        let called = reachable(all.len(), called, |it, ahead| {
            ahead.extend(
                processes.games[it]
                    .activity
                    .node_ids()
                    .filter_map(|node| callee(it, node)),
            );
        });
        let own = nodes.iter().map(|it| &all[activity].nodes[it.index()]);
        let own = own.chain(edges.into_iter().map(|it| &all[activity].edges[it.index()]));
        let mut found = HashSet::new();
        for label in own.chain(
            called
                .iter()
                .flat_map(|it| all[it].nodes.iter().chain(&all[it].edges)),
        ) {
            let symbols = label
                .reads()
                .into_iter()
                .chain(label.assignments().map(|it| it.symbol));
            found.extend(
                symbols
                    .filter(|it| self.shared.contains(it))
                    .map(Resource::Symbol),
            );
            found.extend(label.signals.iter().map(|it| Resource::Signal(it.signal)));
        }
        found
    }

    fn external<'r>(&self, resources: impl IntoIterator<Item = &'r Resource>) -> BTreeSet<String> {
        let signals = resources.into_iter().filter_map(|it| match *it {
            Resource::Signal(signal) => Some(&self.reading.signals[signal]),
            Resource::Symbol(_) => None,
        });
        signals
            .filter(|it| it.is_external)
            .map(|it| it.name.to_lowercase())
            .collect()
    }

    /// The blocks of an activity that holds one token outside them, if it is one.
    fn blocks(&self, index: usize) -> Option<Vec<Block>> {
        let (processes, game) = (
            &self.reading.processes,
            &self.reading.processes.games[index],
        );
        let &[start] = &game.starts[..] else {
            return None;
        };
        let is_usual =
            !processes.objects[index].computes && game.activity[start].kind == NodeKind::Initial;
        is_usual.then_some(())?;
        let forks = game.activity.node_ids().filter(|&it| game.is_fork(it));
        forks.map(|fork| self.block(index, start, fork)).collect()
    }

    fn block(&self, index: usize, start: NodeId, fork: NodeId) -> Option<Block> {
        let game = &self.reading.processes.games[index];
        let branches = game.outgoing(fork).iter().map(|&it| self.branch(index, it));
        let branches = branches.collect::<Option<Vec<_>>>()?;
        let end = |it: &Branch| it.last.map(|edge| game.activity[edge].target);
        let join = end(&branches[0]);
        let is_closed = |join: NodeId| {
            game.activity[join].kind == NodeKind::Join
                && game.incoming(join).len() == branches.len()
        };
        let is_block = game.activity[fork].kind == NodeKind::Fork
            && branches.iter().all(|it| end(it) == join)
            && join.is_none_or(is_closed);
        is_block.then(|| Block {
            is_first: self.plain_end(index, start) == Some(fork) && game.incoming(fork).len() == 1,
            is_last: join.is_none_or(|it| self.plain_end(index, it).is_none()),
            fork,
            join,
            branches,
        })
    }

    fn branch(&self, index: usize, first: EdgeId) -> Option<Branch> {
        let game = &self.reading.processes.games[index];
        let (activity, head) = (game.activity, game.activity[first].target);
        let inside = reachable(activity.nodes.len(), [head], |node, ahead| {
            ahead.extend(game.successors(node).filter(|&it| !game.is_join(it)));
        });
        let nodes = Vec::from_iter(inside.iter());
        let edges = Vec::from_iter(nodes.iter().flat_map(|&it| game.outgoing(it)).copied());
        let mut exits = edges
            .iter()
            .copied()
            .filter(|&it| !inside[activity[it].target]);
        let (last, other) = (exits.next(), exits.next());
        let is_sealed = |&node: &NodeId| {
            !game.is_fork(node)
                && !game.is_join(node)
                && activity[node].kind != NodeKind::Final
                && game
                    .incoming(node)
                    .iter()
                    .all(|&it| it == first || inside[activity[it].source])
        };
        let resources = self.resources(index, nodes.clone(), edges.iter().copied().chain([first]));
        let signals = self.external(&resources);
        (other.is_none() && !signals.is_empty() && nodes.iter().all(is_sealed)).then_some(Branch {
            first,
            last,
            nodes,
            resources,
            signals,
        })
    }

    /// Follows a token from a node for as long as it meets no text, call, choice or merge. Gives the
    /// node where it meets one, or nothing if it ends first.
    fn plain_end(&self, index: usize, first: NodeId) -> Option<NodeId> {
        let (game, labels) = (
            &self.reading.processes.games[index],
            &self.reading.meanings.labels[index],
        );
        let is_plain = |it: &Label| {
            it.tests.is_empty()
                && it.wait.is_none()
                && it.effects.is_empty()
                && it.signals.is_empty()
        };
        let mut node = first;
        loop {
            let is_met = !is_plain(&labels.nodes[node.index()])
                || matches!(
                    game.activity[node].kind,
                    NodeKind::Call { .. } | NodeKind::Decision
                )
                || node != first && game.incoming(node).len() > 1;
            match game.outgoing(node) {
                [] if !is_met => return None,
                &[edge]
                    if !is_met
                        && is_plain(&labels.edges[edge.index()])
                        && game.activity[edge].target != first =>
                {
                    node = game.activity[edge].target;
                }
                _ => return Some(node),
            }
        }
    }
}

impl Block {
    /// The names of the milestones of some branches, where they have them.
    fn milestones<'b>(
        &self,
        branches: impl IntoIterator<Item = &'b Branch>,
        what: &str,
    ) -> [Option<String>; 2] {
        let keys: BTreeSet<_> = branches
            .into_iter()
            .filter_map(|it| it.signals.first().cloned())
            .collect();
        let key = Vec::from_iter(keys).join(", ");
        [
            (!self.is_first).then(|| format!("the {what} of {key} starts")),
            (!self.is_last).then(|| format!("the {what} of {key} ends")),
        ]
    }

    /// Puts the two milestones in place of the branches, and gives their names.
    fn hollow(&self, activity: &mut Activity) -> Vec<String> {
        let [start, end] = self.milestones(&self.branches, "fork");
        let fork = &mut activity.nodes[self.fork.index()];
        (fork.kind, fork.outgoing) = (sending(&start), Vec::new());
        if let Some(join) = self.join {
            activity.nodes[join.index()].kind = accepting(&end);
            activity.add_edge(Edge::new(self.fork, join, Origin::default()));
        }
        start.into_iter().chain(end).collect()
    }

    /// Makes one branch all that the activity runs, and gives the names of its milestones. The other
    /// nodes stay, so that every name keeps its meaning.
    fn isolate(&self, branch: &Branch, activity: &mut Activity) -> Vec<String> {
        let [start, end] = self.milestones([branch], "branch");
        for node in activity
            .nodes
            .iter_mut()
            .filter(|it| it.kind == NodeKind::Initial)
        {
            node.kind = NodeKind::Merge;
        }
        let [initial, head, tail] = [NodeKind::Initial, accepting(&start), sending(&end)]
            .map(|kind| activity.add_node(Node::new(kind, "", Origin::default())));
        activity.add_edge(Edge::new(initial, head, Origin::default()));
        activity.nodes[self.fork.index()]
            .outgoing
            .retain(|&it| it != branch.first);
        activity.edges[branch.first.index()].source = head;
        activity.nodes[head.index()].outgoing.push(branch.first);
        if let Some(last) = branch.last {
            activity.edges[last.index()].target = tail;
            activity.nodes[tail.index()].incoming.push(last);
        }
        if start.is_some() {
            activity.add_edge(Edge::new(tail, head, Origin::default()));
        }
        start.into_iter().chain(end).collect()
    }
}

fn sending(milestone: &Option<String>) -> NodeKind {
    milestone
        .clone()
        .map_or(NodeKind::Action, |signal| NodeKind::Send { signal })
}

fn accepting(milestone: &Option<String>) -> NodeKind {
    milestone
        .clone()
        .map_or(NodeKind::Action, |it| NodeKind::Accept {
            signals: vec![it],
        })
}
