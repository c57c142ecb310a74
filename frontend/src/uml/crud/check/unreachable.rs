//! Which nodes no run enters.

use std::collections::BTreeMap;

use super::search::Answer;
use crate::uml::crud::automata::Goal;
use crate::uml::crud::reading::Control;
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

/// The first node of each dead stretch, with the edge to it from the live part if there is one.
pub(super) fn first_dead(
    activity: &Activity,
    control: &Control,
    is_live: &[bool],
) -> BTreeMap<NodeId, Option<EdgeId>> {
    let is_dead = |node: NodeId| !is_live[node.index()] && !control.is_passive[node.index()];
    let onward = |node: NodeId| control.outgoing[node.index()].iter().copied();
    let mut has_source = vec![false; is_live.len()];
    for &edge in control.outgoing.iter().flatten() {
        has_source[activity[edge].target.index()] = true;
    }
    let live = activity.node_ids().filter(|node| is_live[node.index()]);
    let entries = live
        .flat_map(onward)
        .map(|it| (activity[it].target, Some(it)));
    let sources = activity.node_ids().filter(|node| !has_source[node.index()]);
    let mut heads: Vec<_> = entries.chain(sources.map(|node| (node, None))).collect();
    let (mut first, mut is_covered) = (BTreeMap::new(), vec![false; is_live.len()]);
    let (mut is_tried, mut rest) = (is_covered.clone(), activity.node_ids());
    loop {
        // A loop that nothing leads to has no first node but the first in the file.
        let head = heads.pop();
        let uncovered = || rest.find(|&it| is_dead(it) && !is_covered[it.index()]);
        let Some((node, edge)) = head.or_else(|| Some(({ uncovered }()?, None))) else {
            return first;
        };
        if !is_dead(node) || std::mem::replace(&mut is_tried[node.index()], true) {
            continue;
        }
        if activity[node].implicit {
            heads.extend(onward(node).map(|next| (activity[next].target, edge)));
        } else {
            first.insert(node, edge);
        }
        let mut stack = vec![node];
        while let Some(node) = stack.pop() {
            if is_dead(node) && !std::mem::replace(&mut is_covered[node.index()], true) {
                stack.extend(onward(node).map(|next| activity[next].target));
            }
        }
    }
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
