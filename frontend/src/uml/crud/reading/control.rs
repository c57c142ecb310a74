//! How tokens move through an activity, where its drawing leaves that to UML's rules.

use hashbrown::HashSet;
use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::uml::{Activity, EdgeId, Node, NodeId, NodeKind};

#[derive(Clone, Debug)]
pub(crate) struct Control {
    /// Each gets a token at the start.
    pub starts: Vec<NodeId>,
    /// For each node, the edges out of it that carry control, and not just data.
    pub outgoing: Vec<Vec<EdgeId>>,
    /// For each node, whether it puts a token on all of those.
    pub splits: Vec<bool>,
    /// For each node, how many tokens it waits for. 0 unless it joins.
    pub ports: Vec<usize>,
    /// For each edge, which of them it brings.
    pub port: Vec<Option<usize>>,
    /// For each node, whether it only holds data, so that no token need enter it.
    pub is_passive: Vec<bool>,
}

fn is_object(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Object { .. })
}

fn is_data(activity: &Activity, edge: EdgeId) -> bool {
    let edge = &activity[edge];
    edge.object_flow || is_object(&activity[edge.source]) || is_object(&activity[edge.target])
}

/// Whether an edge leads, through object nodes, to a node that has no control flow to wait for.
fn is_needed(activity: &Activity, edge: EdgeId) -> bool {
    let (mut stack, mut seen) = (vec![edge], HashSet::new());
    while let Some(edge) = stack.pop() {
        let target = &activity[activity[edge].target];
        if is_object(target) {
            stack.extend(target.outgoing.iter().filter(|&&next| seen.insert(next)));
        } else if target.incoming.iter().all(|&it| is_data(activity, it)) {
            return true;
        }
    }
    false
}

/// The edges out of a node that carry control.
fn carriers(activity: &Activity, node: &Node) -> Vec<EdgeId> {
    let is_branch = |edge: EdgeId| activity[edge].guard.is_some() || activity[edge].otherwise;
    let mut edges = node.outgoing.clone();
    if node.kind.is_action() && edges.len() > 1 {
        edges.retain(|&it| !is_data(activity, it) || is_branch(it) || is_needed(activity, it));
        if edges.is_empty() {
            edges.clone_from(&node.outgoing);
        }
    } else if is_object(node) && node.incoming.is_empty() && node.origin.id.is_some() {
        // A parameter or a store starts only what nothing else leads to.
        let is_given = |&edge: &EdgeId| {
            let source = &activity[activity[edge].source];
            is_object(source) && source.incoming.is_empty()
        };
        edges.retain(|&edge| {
            activity[activity[edge].target]
                .incoming
                .iter()
                .all(is_given)
        });
    }
    edges
}

impl Control {
    pub fn new(activity: &Activity) -> Self {
        let nodes = &activity.nodes;
        let mut outgoing: Vec<_> = nodes.iter().map(|it| carriers(activity, it)).collect();
        let has_initial = nodes.iter().any(|node| node.kind == NodeKind::Initial);
        let starts = activity.node_ids().filter(|&id| {
            let (node, edges) = (&activity[id], &outgoing[id.index()]);
            let only_gives_data = node.origin.id.is_some()
                && !edges.is_empty()
                && edges.iter().all(|&edge| activity[edge].object_flow);
            match node.kind {
                NodeKind::Initial => true,
                _ if !node.incoming.is_empty() => false,
                _ if only_gives_data => true,
                NodeKind::Accept { .. } | NodeKind::Time { .. } => node.origin.id.is_some(),
                NodeKind::Object { .. } => !has_initial && !edges.is_empty(),
                _ => !has_initial,
            }
        });
        let starts: Vec<_> = starts.collect();
        // An object is active if a token can come to it from a start or from a node of another kind.
        let mut is_passive: Vec<_> = nodes.iter().map(is_object).collect();
        let mut stack = Vec::from_iter((activity.node_ids()).filter(|it| !is_passive[it.index()]));
        stack.extend((starts.iter()).filter(|it| std::mem::take(&mut is_passive[it.index()])));
        while let Some(node) = stack.pop() {
            let targets = outgoing[node.index()].iter().map(|&it| activity[it].target);
            stack.extend(targets.filter(|it| std::mem::take(&mut is_passive[it.index()])));
        }
        for (edges, _) in outgoing.iter_mut().zip(&is_passive).filter(|it| *it.1) {
            edges.clear();
        }
        let splits = nodes.iter().zip(&outgoing).map(|(node, edges)| {
            let is_bare = |&it: &EdgeId| activity[it].guard.is_none() && !activity[it].otherwise;
            edges.len() > 1
                && match node.kind {
                    NodeKind::Fork | NodeKind::Join => true,
                    _ => node.kind.is_action() && edges.iter().all(is_bare),
                }
        });
        let mut control = Self {
            starts,
            splits: splits.collect(),
            outgoing,
            ports: vec![0; nodes.len()],
            port: vec![None; activity.edges.len()],
            is_passive,
        };
        control.find_joins(activity);
        control
    }

    /// Whether it can hold several tokens, leaving aside the activities that it calls.
    pub fn is_concurrent(&self) -> bool {
        self.starts.len() > 1 || self.splits.contains(&true) || self.ports.iter().any(|&it| it > 0)
    }

    /// UML has an action wait for all its inputs, but people draw alternatives in the same way. So
    /// an action joins just those inputs that come from different branches of a fork.
    fn find_joins(&mut self, activity: &Activity) {
        let root = activity.nodes.len();
        let mut incoming = vec![Vec::new(); root];
        let mut graph = DiGraph::<(), ()>::new();
        (0..=root).for_each(|_| _ = graph.add_node(()));
        for &edge in self.outgoing.iter().flatten() {
            let (source, target) = (activity[edge].source.index(), activity[edge].target.index());
            graph.add_edge(NodeIndex::new(source), NodeIndex::new(target), ());
            incoming[target].push(edge);
        }
        for start in &self.starts {
            graph.add_edge(NodeIndex::new(root), NodeIndex::new(start.index()), ());
        }
        let dominators = simple_fast(&graph, NodeIndex::new(root));
        let above = |&node: &usize| {
            Some(
                dominators
                    .immediate_dominator(NodeIndex::new(node))?
                    .index(),
            )
        };
        for (index, edges) in incoming.iter().enumerate().filter(|it| it.1.len() > 1) {
            let kind = &activity.nodes[index].kind;
            if *kind == NodeKind::Join {
                self.ports[index] = edges.len();
                (edges.iter().enumerate()).for_each(|(at, it)| self.port[it.index()] = Some(at));
            } else if (kind.is_action() || matches!(kind, NodeKind::Unsupported { .. }))
                && let Some(fork) = above(&index).filter(|&it| it == root || self.splits[it])
            {
                let mut branches = Vec::new();
                for edge in edges {
                    let source = activity[*edge].source.index();
                    let chain = std::iter::successors(Some(source), above);
                    let branch = chain.take_while(|&node| node != fork).last();
                    // An edge that closes a loop, or that no token reaches, joins nothing.
                    if branch != Some(index) && above(&source).is_some() {
                        let known = branches.iter().position(|&it| it == branch);
                        self.port[edge.index()] = known.or(Some(branches.len()));
                        branches.extend(known.is_none().then_some(branch));
                    }
                }
                self.ports[index] = if branches.len() > 1 {
                    branches.len()
                } else {
                    0
                };
            }
        }
    }
}
