//! Which nodes no run enters.

use std::collections::BTreeMap;

use super::search::Answer;
use crate::uml::crud::automata::Goal;
use crate::uml::crud::use_case::{Place, ROOT, Role, UseCase, closure};
use crate::uml::{Activity, EdgeId, NodeId, NodeKind};

/// The nodes that some run of a use case enters, or may enter.
pub(super) fn entered(use_case: &UseCase, answers: &BTreeMap<Goal, Answer>) -> Vec<Place> {
    let is_barred = |goal| matches!(answers.get(&goal), Some(Ok(None)));
    let mut places = Vec::new();
    closure(use_case.spots.len(), [ROOT], |index, stack| {
        let spot = &use_case.spots[index];
        if matches!(spot.role, Role::Join { .. }) && is_barred(Goal::Reached(index)) {
            return;
        }
        for &id in spot
            .outgoing
            .iter()
            .filter(|&&it| !is_barred(Goal::Open(it)))
        {
            let arrow = &use_case.arrows[id];
            places.extend(arrow.enters.then_some(use_case.spots[arrow.target].place));
            stack.push(arrow.target);
        }
    });
    places
}

pub(super) fn message(activity: &Activity, node: NodeId, edge: Option<EdgeId>) -> String {
    let cause = match edge.map(|edge| (&activity[edge], &activity[activity[edge].source])) {
        None => "nothing leads to it from the start".to_owned(),
        Some((edge, source)) if edge.guard.is_some() || source.kind == NodeKind::Decision => {
            let line = source.origin.line;
            format!("its branch from line {line} is never taken; remove it, or change the guard")
        }
        Some((_, source)) => {
            let (title, line) = (source.title(), source.origin.line);
            format!("no token gets past `{title}` on line {line}")
        }
    };
    format!("no run reaches `{}`: {cause}", activity[node].title())
}
