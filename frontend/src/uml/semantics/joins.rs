//! Which nodes wait for several tokens, and on which edges.

use indexmap::IndexSet;
use petgraph::algo::dominators::{Dominators, simple_fast};
use petgraph::graph::{DiGraph, NodeIndex};

use super::rules::ImplicitJoin;
use super::token_game::TokenGame;
use crate::graph::reachable;
use crate::uml::{EdgeId, NodeId, NodeKind};

impl TokenGame<'_> {
    /// Each edge that a node waits on, with its port. The edges of one port are alternatives.
    pub(super) fn ports_of_edges(&self, rule: ImplicitJoin) -> Vec<(EdgeId, usize)> {
        let activity = self.activity;
        let reached = reachable(activity.nodes.len(), self.starts.clone(), |node, ahead| {
            ahead.extend(self.successors(node));
        });
        let (mut found, mut dominators) = (Vec::new(), None);
        for id in activity
            .node_ids()
            .filter(|&it| self.incoming(it).len() > 1)
        {
            let (node, mut edges) = (&activity[id], self.incoming(id).to_vec());
            if node.kind == NodeKind::Join {
                found.extend(edges.into_iter().zip(0..));
                continue;
            }
            if !node.kind.is_action() && !matches!(node.kind, NodeKind::Unsupported { .. }) {
                continue;
            }
            match rule {
                ImplicitJoin::ParallelBranches => {
                    let dominators = dominators.get_or_insert_with(|| self.dominators());
                    found.extend(self.parallel_inputs(id, dominators));
                }
                ImplicitJoin::ObjectsAtPins => {
                    // An object that no run makes holds nothing up.
                    edges.retain(|&it| !activity[it].object_flow || reached[activity[it].source]);
                    if edges.iter().all(|&it| activity[it].object_flow) {
                        found.extend(self.pin_inputs(id, edges));
                    }
                }
            }
        }
        found
    }

    /// Object flows into an action, with a port for each pin. Flows that name no pin take one each, if
    /// there are enough.
    fn pin_inputs(&self, node: NodeId, edges: Vec<EdgeId>) -> Vec<(EdgeId, usize)> {
        let named: Option<Vec<_>> = edges.iter().map(|&it| self.activity[it].pins[1]).collect();
        let inputs = self.activity[node].pins.iter().filter(|pin| !pin.output);
        let pins = match named {
            Some(pins) => pins,
            None if inputs.count() >= edges.len() => (0..edges.len()).collect(),
            None => Vec::new(),
        };
        let mut ports = IndexSet::new();
        let port = |pin| ports.insert_full(pin).0;
        edges.into_iter().zip(pins.into_iter().map(port)).collect()
    }

    /// The dominator tree. Its root comes after all the nodes, and leads to each start.
    fn dominators(&self) -> Dominators<NodeIndex> {
        let vertex = |node: NodeId| NodeIndex::new(node.index());
        let mut graph = DiGraph::<(), ()>::new();
        self.activity
            .node_ids()
            .for_each(|_| _ = graph.add_node(()));
        let root = graph.add_node(());
        for node in self.activity.node_ids() {
            graph.extend_with_edges(self.successors(node).map(|it| (vertex(node), vertex(it))));
        }
        graph.extend_with_edges(self.starts.iter().map(|&start| (root, vertex(start))));
        simple_fast(&graph, root)
    }

    /// If a fork, or the start, immediately dominates a node: the edges into it, with a port for
    /// each branch that they come from.
    fn parallel_inputs(
        &self,
        node: NodeId,
        dominators: &Dominators<NodeIndex>,
    ) -> Vec<(EdgeId, usize)> {
        let above = |node: &NodeId| {
            let above = dominators.immediate_dominator(NodeIndex::new(node.index()))?;
            Some(NodeId::new(above.index()))
        };
        let splits = |&it: &NodeId| it.index() == dominators.root().index() || self.is_fork(it);
        let Some(fork) = above(&node).filter(splits) else {
            return Vec::new();
        };
        let (mut found, mut branches) = (Vec::new(), Vec::new());
        for &edge in self.incoming(node) {
            let source = self.activity[edge].source;
            let chain = std::iter::successors(Some(source), above);
            let branch = chain.take_while(|&it| it != fork).last();
            // An edge that closes a loop, or that no token reaches, joins nothing.
            if branch != Some(node) && above(&source).is_some() {
                let known = branches.iter().position(|&it| it == branch);
                found.push((edge, known.unwrap_or(branches.len())));
                branches.extend(known.is_none().then_some(branch));
            }
        }
        found
    }
}
