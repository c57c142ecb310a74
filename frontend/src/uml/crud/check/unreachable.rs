//! Which nodes no run enters.

use std::collections::BTreeMap;

use super::refinement::Answer;
use crate::graph::reachable;
use crate::uml::crud::automata::Goal;
use crate::uml::crud::model::use_case::{ROOT, Role, UseCase};
use crate::uml::model::NodeRef;
use crate::uml::{Activity, EdgeId, NodeId, NodeKind};

/// The nodes that some run of a use case enters, or may enter.
pub(super) fn entered(use_case: &UseCase, answers: &BTreeMap<Goal, Answer>) -> Vec<NodeRef> {
    let is_barred = |goal| matches!(answers.get(&goal), Some(Ok(None)));
    let mut node_refs = Vec::new();
    reachable(use_case.places.len(), [ROOT], |index, stack| {
        let place = &use_case.places[index];
        if matches!(place.role, Role::Join { .. }) && is_barred(Goal::Reached(index)) {
            return;
        }
        for &id in place
            .outgoing
            .iter()
            .filter(|&&it| !is_barred(Goal::Open(it)))
        {
            let arrow = &use_case.arrows[id];
            node_refs.extend(
                arrow
                    .enters
                    .then_some(use_case.places[arrow.target].node_ref),
            );
            stack.push(arrow.target);
        }
    });
    node_refs
}

pub(super) fn message(activity: &Activity, node: NodeId, edge: Option<EdgeId>) -> String {
    let cause = match edge.map(|edge| (&activity[edge], &activity[activity[edge].source])) {
        None => "nothing leads to it from the start".to_owned(),
        Some((edge, source)) if edge.guard.is_some() || source.kind == NodeKind::Decision => {
            let place = source.origin.place();
            format!("its branch from {place} is never taken; remove it, or change the guard")
        }
        Some((_, source)) => {
            let (title, place) = (source.title(), source.origin.place());
            format!("no token gets past `{title}` on {place}")
        }
    };
    format!("no run reaches `{}`: {cause}", activity[node].title())
}
