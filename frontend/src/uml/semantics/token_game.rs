//! The token game of an activity: where tokens start, which edges carry them, and where they
//! multiply, meet and end. Whether a guard holds, and how long a token waits, is the translators'.

use super::carriers::{add_only_ways, carriers, is_data_source, is_object};
use super::rules::Rules;
use crate::graph::reachable;
use crate::ids::IdSet;
use crate::uml::words::DATA_STORE;
use crate::uml::{Activity, EdgeId, NodeId, NodeKind};

/// How a token leaves a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    /// Along one enabled edge. Where there is none, it is stuck.
    Choice,
    /// Along every edge, of which there are several.
    Fork,
    /// The token ends.
    EndToken,
    /// The activity ends, with all its tokens.
    EndActivity,
}

#[derive(Clone, Debug)]
pub(crate) struct TokenGame<'d> {
    pub activity: &'d Activity,
    /// The nodes that get a token when the activity starts. The initial nodes come first.
    pub starts: Vec<NodeId>,
    nodes: Vec<Behaviour>,
    /// For each edge, the port of its target that it leads to, if the target joins it.
    ports: Vec<Option<usize>>,
    /// The object nodes that only hold data, so that no token need enter them.
    pub(super) passive: IdSet<NodeId>,
}

/// What one node does with tokens.
#[derive(Clone, Debug)]
struct Behaviour {
    incoming: Vec<EdgeId>,
    outgoing: Vec<EdgeId>,
    exit: Exit,
    ports: usize,
}

impl<'d> TokenGame<'d> {
    pub fn new(activity: &'d Activity, rules: Rules) -> Self {
        let (count, nodes) = (activity.nodes.len(), activity.nodes.iter());
        let mut outgoing =
            Vec::from_iter(nodes.map(|it| carriers(activity, it, rules.implicit_join)));
        let starts = starts(activity, &outgoing);
        add_only_ways(activity, &starts, &mut outgoing);
        // An object is active if a token can come to it from a start or from a node of another
        // kind.
        let others = activity.node_ids().filter(|&it| !is_object(&activity[it]));
        let active = reachable(count, others.chain(starts.clone()), |node, ahead| {
            ahead.extend(outgoing[node.index()].iter().map(|&it| activity[it].target));
        });
        for (node, edges) in activity.node_ids().zip(&mut outgoing) {
            edges.retain(|_| active[node]);
        }
        let passive = IdSet::from_fn(count, |node| !active[node]);
        Self::over(activity, rules, starts, outgoing, passive, |_| true)
    }

    /// The game of the control tokens, where objects travel apart from them. A token that leaves
    /// by an object flow ends there.
    pub fn of_control(
        activity: &'d Activity,
        rules: Rules,
        starts: Vec<NodeId>,
        outgoing: Vec<Vec<EdgeId>>,
    ) -> Self {
        let passive = IdSet::from_fn(activity.nodes.len(), |node| is_object(&activity[node]));
        let arrives = |edge: EdgeId| !activity[edge].object_flow;
        Self::over(activity, rules, starts, outgoing, passive, arrives)
    }

    fn over(
        activity: &'d Activity,
        rules: Rules,
        starts: Vec<NodeId>,
        outgoing: Vec<Vec<EdgeId>>,
        passive: IdSet<NodeId>,
        arrives: impl Fn(EdgeId) -> bool,
    ) -> Self {
        let arriving = Vec::from_iter(outgoing.iter().flatten().copied().filter(|&it| arrives(it)));
        let behaviour = |(node, outgoing): (NodeId, Vec<EdgeId>)| Behaviour {
            exit: exit(activity, node, &outgoing, rules),
            outgoing,
            incoming: Vec::new(),
            ports: 0,
        };
        let mut game = Self {
            activity,
            starts,
            nodes: activity.node_ids().zip(outgoing).map(behaviour).collect(),
            ports: vec![None; activity.edges.len()],
            passive,
        };
        for edge in arriving {
            game.nodes[activity[edge].target.index()]
                .incoming
                .push(edge);
        }
        for (edge, port) in game.ports_of_edges(rules.implicit_join) {
            let target = &mut game.nodes[activity[edge].target.index()];
            target.ports = target.ports.max(port + 1);
            game.ports[edge.index()] = Some(port);
        }
        game
    }

    /// The edges out of a node that carry a token.
    pub fn outgoing(&self, node: NodeId) -> &[EdgeId] {
        &self.nodes[node.index()].outgoing
    }

    /// The edges into a node that carry a token.
    pub fn incoming(&self, node: NodeId) -> &[EdgeId] {
        &self.nodes[node.index()].incoming
    }

    pub fn successors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        (self.outgoing(node).iter()).map(|&edge| self.activity[edge].target)
    }

    pub fn predecessors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        (self.incoming(node).iter()).map(|&edge| self.activity[edge].source)
    }

    pub fn exit(&self, node: NodeId) -> Exit {
        self.nodes[node.index()].exit
    }

    pub fn is_fork(&self, node: NodeId) -> bool {
        self.exit(node) == Exit::Fork
    }

    /// Whether a node waits for a token at each of several [`ports`](Self::ports).
    pub fn is_join(&self, node: NodeId) -> bool {
        self.ports(node) > 1
    }

    /// How many tokens a join waits for.
    pub fn ports(&self, join: NodeId) -> usize {
        self.nodes[join.index()].ports
    }

    /// The port of a join that an edge leads to. An edge without one passes the join by.
    pub fn port(&self, edge: EdgeId) -> Option<usize> {
        self.ports[edge.index()]
    }

    /// Whether the activity can hold several tokens, leaving aside the activities that it calls.
    pub fn is_concurrent(&self) -> bool {
        let mut nodes = self.activity.node_ids();
        self.starts.len() > 1 || nodes.any(|node| self.is_fork(node) || self.is_join(node))
    }
}

/// The initial nodes, or without one the nodes that nothing leads to. In XMI, an event, a source
/// of data, or an action with an edge out that nothing leads to starts as well.
fn starts(activity: &Activity, outgoing: &[Vec<EdgeId>]) -> Vec<NodeId> {
    let is_initial = |&id: &NodeId| activity[id].kind == NodeKind::Initial;
    let (mut starts, others): (Vec<_>, Vec<_>) = activity.node_ids().partition(is_initial);
    let has_initial = !starts.is_empty();
    starts.extend(others.into_iter().filter(|&id| {
        let (node, leads_on) = (&activity[id], !outgoing[id.index()].is_empty());
        let is_event = matches!(node.kind, NodeKind::Accept { .. } | NodeKind::Time { .. });
        let is_awaited = is_event && node.origin.id.is_some();
        let is_enabled = node.needs_no_token && leads_on;
        node.incoming.is_empty()
            && (leads_on || node.kind.is_action())
            && (!has_initial || is_awaited || is_enabled || is_data_source(activity, node))
    }));
    starts
}

/// Several edges out of an action, an initial node or a data store are a fork, unless one has a condition.
fn exit(activity: &Activity, node: NodeId, edges: &[EdgeId], rules: Rules) -> Exit {
    let is_conditional = |&edge: &EdgeId| {
        let edge = &activity[edge];
        edge.otherwise || edge.guard.as_deref().is_some_and(rules.is_condition)
    };
    let node = &activity[node];
    match (&node.kind, edges) {
        (NodeKind::Final, _) => Exit::EndActivity,
        (NodeKind::Decision, _) if node.outgoing.is_empty() => Exit::Choice,
        (NodeKind::FlowFinal, _) | (_, []) => Exit::EndToken,
        (NodeKind::Object { .. }, [_, _, ..])
            if node.stereotypes.has(DATA_STORE) && !edges.iter().any(is_conditional) =>
        {
            Exit::Fork
        }
        (_, [_]) | (NodeKind::Decision | NodeKind::Merge | NodeKind::Object { .. }, _) => {
            Exit::Choice
        }
        (NodeKind::Fork | NodeKind::Join, _) => Exit::Fork,
        _ if edges.iter().any(is_conditional) => Exit::Choice,
        _ => Exit::Fork,
    }
}
