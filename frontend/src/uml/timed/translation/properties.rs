//! The queries that a translation asks of itself: one for each possible defect, and for each node.

use crate::uml::generated::{any_of, document};
use crate::uml::model::NodeRef;
use crate::uml::timed::automata::automaton::Shortage;
use crate::uml::timed::automata::formulas::StateFormulas;
use crate::uml::{Activity, FindingKind, NodeKind};

/// What one of a translation's own queries looks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Property {
    Defect(FindingKind, NodeRef),
    Deadlock,
    Crowding(NodeRef, Shortage),
    Entry(NodeRef),
}

/// The queries that find every defect and every unreachable node.
pub(super) fn properties(
    states: &StateFormulas,
    activities: &[Activity],
) -> Vec<(Property, document::Query)> {
    let mut properties = Vec::new();
    let place = |&NodeRef { activity, node }: &NodeRef| {
        let (activity, node) = (&activities[activity], &activities[activity][node]);
        format!("`{}` in {} ({})", node.title(), activity.name, node.origin)
    };
    let mut never = |property, formula: String, comment| {
        properties.push((
            property,
            document::Query {
                formula: format!("A[] not {formula}"),
                comment,
            },
        ))
    };
    for (at, formulas) in &states.stuck {
        never(
            Property::Defect(FindingKind::Stuck, *at),
            any_of(formulas),
            format!("No token is stuck at {}.", place(at)),
        );
    }
    for (at, formulas) in &states.timelocked {
        never(
            Property::Defect(FindingKind::Timelock, *at),
            any_of(formulas),
            format!("No token enters the endless loop at {}.", place(at)),
        );
    }
    for (at, formulas) in &states.overflowing {
        never(
            Property::Defect(FindingKind::FullQueue, *at),
            any_of(formulas),
            format!("The queue has room for each signal of {}.", place(at)),
        );
    }
    for (&shortage, nodes) in &states.crowded {
        for (at, formulas) in nodes {
            never(
                Property::Crowding(*at, shortage),
                any_of(formulas),
                format!("There is room for every token at {}.", place(at)),
            );
        }
    }
    if let Some(deadlock) = states.deadlock(|_| true) {
        never(
            Property::Deadlock,
            deadlock,
            "The tokens never all wait for each other.".to_owned(),
        );
    }
    for (at, formulas) in &states.present {
        let node = &activities[at.activity][at.node];
        if !node.implicit || node.kind == NodeKind::Initial {
            let query = document::Query {
                formula: format!("E<> {}", any_of(formulas)),
                comment: format!("A run enters {}.", place(at)),
            };
            properties.push((Property::Entry(*at), query));
        }
    }
    properties
}
