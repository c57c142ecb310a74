//! Where tokens start, which edges carry them, and where they multiply and meet.

use super::syntax::{Clause, clauses};
use crate::uml::{Activity, EdgeId, Node, NodeId, NodeKind};

/// The control flow of one activity.
pub(super) struct Flow<'d> {
    pub activity: &'d Activity,
    /// The nodes that get a token when the activity starts.
    pub starts: Vec<NodeId>,
    outgoing: Vec<Vec<EdgeId>>,
    incoming: Vec<Vec<EdgeId>>,
    forks: Vec<bool>,
    joins: Vec<bool>,
}

impl<'d> Flow<'d> {
    pub fn new(activity: &'d Activity) -> Self {
        let starts = starts(activity);
        let carries = carriers(activity);
        let kept = |edges: &[EdgeId]| -> Vec<_> {
            edges
                .iter()
                .copied()
                .filter(|edge| carries[edge.index()])
                .collect()
        };
        let mut flow = Self {
            activity,
            starts,
            outgoing: activity
                .nodes
                .iter()
                .map(|node| kept(&node.outgoing))
                .collect(),
            incoming: activity
                .nodes
                .iter()
                .map(|node| kept(&node.incoming))
                .collect(),
            forks: Vec::new(),
            joins: Vec::new(),
        };
        // An object that nothing makes, such as a data store, holds nothing up.
        let fed = flow.spread(flow.starts.clone(), |node| flow.successors(node));
        for edges in &mut flow.incoming {
            edges.retain(|&edge| !activity[edge].object_flow || fed[activity[edge].source.index()]);
        }
        flow.forks = activity
            .node_ids()
            .map(|node| flow.multiplies(node))
            .collect();
        flow.joins = activity.node_ids().map(|node| flow.gathers(node)).collect();
        flow
    }

    pub fn outgoing(&self, node: NodeId) -> &[EdgeId] {
        &self.outgoing[node.index()]
    }

    pub fn incoming(&self, node: NodeId) -> &[EdgeId] {
        &self.incoming[node.index()]
    }

    pub fn successors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.outgoing(node)
            .iter()
            .map(|&edge| self.activity[edge].target)
    }

    pub fn predecessors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.incoming(node)
            .iter()
            .map(|&edge| self.activity[edge].source)
    }

    /// Whether a token leaves the node along every edge, of which it has several.
    pub fn is_fork(&self, node: NodeId) -> bool {
        self.forks[node.index()]
    }

    /// Whether the node waits for a token on every edge, of which it has several.
    pub fn is_join(&self, node: NodeId) -> bool {
        self.joins[node.index()]
    }

    /// For each node, whether `next` leads to it from one of `from`.
    pub fn spread<I: IntoIterator<Item = NodeId>>(
        &self,
        mut from: Vec<NodeId>,
        next: impl Fn(NodeId) -> I,
    ) -> Vec<bool> {
        let mut seen = vec![false; self.activity.nodes.len()];
        while let Some(node) = from.pop() {
            if !std::mem::replace(&mut seen[node.index()], true) {
                from.extend(next(node));
            }
        }
        seen
    }

    /// Several edges out of an action are a fork, unless they have conditions.
    fn multiplies(&self, node: NodeId) -> bool {
        let is_conditional = |&edge: &EdgeId| {
            let edge = &self.activity[edge];
            let tests = |guard| {
                clauses(guard)
                    .iter()
                    .any(|it| matches!(it.0, Clause::Test(_) | Clause::Prose))
            };
            edge.otherwise || edge.guard.as_deref().is_some_and(tests)
        };
        self.outgoing(node).len() > 1
            && match self.activity[node].kind {
                NodeKind::Fork | NodeKind::Join => true,
                NodeKind::Decision | NodeKind::Merge | NodeKind::Object { .. } => false,
                _ => !self.outgoing(node).iter().any(is_conditional),
            }
    }

    /// Several edges into an action are a merge, unless they bring objects that it needs.
    fn gathers(&self, node: NodeId) -> bool {
        let (edges, node) = (self.incoming(node), &self.activity[node]);
        let inputs = node.pins.iter().filter(|pin| !pin.output).count();
        let needs_all =
            inputs >= edges.len() && edges.iter().all(|&edge| self.activity[edge].object_flow);
        edges.len() > 1 && (node.kind == NodeKind::Join || needs_all)
    }
}

/// The initial nodes, or without one the nodes that nothing leads to. In XMI, an event that nothing
/// leads to is awaited from the start.
fn starts(activity: &Activity) -> Vec<NodeId> {
    let is_initial = |node: &Node| node.kind == NodeKind::Initial;
    let has_initial = activity.nodes.iter().any(is_initial);
    let starts = |node: &Node| {
        let is_event = matches!(node.kind, NodeKind::Accept { .. } | NodeKind::Time { .. });
        let leads_on = !node.outgoing.is_empty();
        node.incoming.is_empty()
            && match has_initial {
                true => is_event && leads_on && node.origin.id.is_some(),
                false => leads_on || node.kind.is_action(),
            }
    };
    let mut found: Vec<_> = activity
        .node_ids()
        .filter(|&node| is_initial(&activity[node]))
        .collect();
    found.extend(
        activity
            .node_ids()
            .filter(|&node| !is_initial(&activity[node]) && starts(&activity[node])),
    );
    found
}

/// For each edge, whether it carries control. An object flow does unless control reaches the action
/// at its end by another way, or it ends in an object that leads nowhere.
fn carriers(activity: &Activity) -> Vec<bool> {
    let is_object = |node: NodeId| matches!(activity[node].kind, NodeKind::Object { .. });
    let is_control = |&edge: &EdgeId| !activity[edge].object_flow;
    let controlled: Vec<_> = (activity.nodes.iter())
        .map(|node| node.kind.is_action() && node.incoming.iter().any(is_control))
        .collect();
    let mut carries: Vec<_> = (activity.edges.iter())
        .map(|edge| !edge.object_flow || !controlled[edge.target.index()])
        .collect();
    let leads_on = |carries: &[bool], node: NodeId| {
        activity[node]
            .outgoing
            .iter()
            .any(|edge| carries[edge.index()])
    };
    let dead_ends: Vec<_> = activity
        .node_ids()
        .map(|node| is_object(node) && !leads_on(&carries, node))
        .collect();
    for (edge, carries) in activity.edges.iter().zip(&mut carries) {
        let is_output = edge.object_flow && activity[edge.source].kind.is_action();
        *carries &= !(is_output && dead_ends[edge.target.index()]);
    }
    carries
}
