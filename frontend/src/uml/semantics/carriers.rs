//! Which edges carry a token, and which only pass data along.

use std::collections::VecDeque;

use hashbrown::HashSet;

use super::rules::ImplicitJoin;
use crate::uml::{Activity, EdgeId, Node, NodeId, NodeKind};

pub(super) fn is_object(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Object { .. })
}

/// Whether a node of an XMI file takes nothing in and gives only data, as a parameter, a data store
/// or a constant does.
pub(super) fn is_data_source(activity: &Activity, node: &Node) -> bool {
    node.origin.id.is_some()
        && node.incoming.is_empty()
        && !node.outgoing.is_empty()
        && node.outgoing.iter().all(|&edge| activity[edge].object_flow)
}

/// The edges out of a node that carry a token.
pub(super) fn carriers(activity: &Activity, node: &Node, joins: ImplicitJoin) -> Vec<EdgeId> {
    let target = |edge: EdgeId| &activity[activity[edge].target];
    let mut edges = node.outgoing.clone();
    edges.retain(|&it| !activity[it].is_decision_input);
    if node.kind.is_action() && edges.len() > 1 {
        let is_branch = |edge: EdgeId| activity[edge].guard.is_some() || activity[edge].otherwise;
        edges.retain(|&it| !is_data(activity, it) || is_branch(it) || is_needed(activity, it));
        if edges.is_empty() {
            edges.extend(
                node.outgoing
                    .iter()
                    .filter(|&&it| !activity[it].is_decision_input),
            );
        }
    } else if is_object(node) && node.incoming.is_empty() && node.origin.id.is_some() {
        // A parameter or a store starts only what nothing else leads to.
        let is_given = |&edge: &EdgeId| {
            let source = &activity[activity[edge].source];
            is_object(source) && source.incoming.is_empty()
        };
        edges.retain(|&edge| target(edge).incoming.iter().all(is_given));
    }
    // A node that a control flow leads to, and that does not wait for data, must not run twice.
    let is_source = is_data_source(activity, node);
    let ignores_data = |target: &Node| match target.kind {
        NodeKind::Decision => is_source,
        _ => target.kind.is_action() && joins == ImplicitJoin::ObjectsAtPins,
    };
    let has_control = |target: &Node| target.incoming.iter().any(|&it| !activity[it].object_flow);
    let is_required = |edge: &EdgeId| {
        activity[*edge].pins[1].is_none_or(|pin| !target(*edge).pins[pin].is_optional)
    };
    let starts_otherwise = |edge: EdgeId| {
        has_control(target(edge))
            || !is_required(&edge) && target(edge).incoming.iter().any(is_required)
    };
    // A decision keeps all its branches.
    edges.retain(|&it| {
        node.kind == NodeKind::Decision
            || !(activity[it].object_flow && ignores_data(target(it)) && starts_otherwise(it))
    });
    edges
}

/// Lets an object flow carry a token after all, where it is the only way from the starts to an action.
/// The control flows into that action then only loop back to it.
pub(super) fn add_only_ways(activity: &Activity, starts: &[NodeId], outgoing: &mut [Vec<EdgeId>]) {
    let (mut reached, mut ahead) = (vec![false; outgoing.len()], starts.to_vec());
    let mut spare = VecDeque::<EdgeId>::new();
    loop {
        while let Some(id) = ahead.pop() {
            if !std::mem::replace(&mut reached[id.index()], true) {
                ahead.extend(outgoing[id.index()].iter().map(|&it| activity[it].target));
                if !is_data_source(activity, &activity[id]) {
                    spare.extend(&activity[id].outgoing);
                }
            }
        }
        let Some(id) = spare.pop_front() else { return };
        let edge = &activity[id];
        if edge.object_flow
            && activity[edge.target].kind.is_action()
            && !reached[edge.target.index()]
        {
            outgoing[edge.source.index()].push(id);
            ahead.push(edge.target);
        }
    }
}

fn is_data(activity: &Activity, edge: EdgeId) -> bool {
    let edge = &activity[edge];
    edge.object_flow || is_object(&activity[edge.source]) || is_object(&activity[edge.target])
}

/// Whether an edge leads, through object nodes, to a join or to a node that only data can start.
fn is_needed(activity: &Activity, edge: EdgeId) -> bool {
    let (mut stack, mut seen) = (vec![edge], HashSet::new());
    while let Some(edge) = stack.pop() {
        let target = &activity[activity[edge].target];
        if is_object(target) {
            stack.extend(target.outgoing.iter().filter(|&&next| seen.insert(next)));
        } else if target.kind == NodeKind::Join
            || target.incoming.iter().all(|&it| is_data(activity, it))
        {
            return true;
        }
    }
    false
}
