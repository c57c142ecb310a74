//! States, steps and constraints in the model's own names, for a rejection.

use tazo_checker::network::{Network, Process};

use crate::constraint::Constraint;

/// A longer list is cut.
const MOST_ITEMS: usize = 40;

/// Joins items by commas.
pub fn list(items: impl Iterator<Item = String>) -> String {
    let mut items = Vec::from_iter(items.take(MOST_ITEMS + 1));
    if let Some(last) = items.get_mut(MOST_ITEMS) {
        *last = "...".into();
    }
    items.join(", ")
}

pub fn location(process: &Process, location: usize) -> String {
    format!("{}.{}", process.name, process.locations[location].name)
}

pub fn edge(process: &Process, edge: usize, selection: &[i32]) -> String {
    let edge = &process.edges[edge];
    let source = location(process, edge.source.index());
    let target = &process.locations[edge.target.index()].name;
    match selection {
        [] => format!("{source} -> {target}"),
        _ => format!("{source} -> {target} with {selection:?}"),
    }
}

pub fn constraint(network: &Network, it: Constraint) -> String {
    let name = |clock: usize| &network.clocks[clock - 1].name;
    let (or_equal, value) = (
        if it.bound.is_strict() { "" } else { "=" },
        it.bound.value(),
    );
    match (it.left, it.right) {
        (0, 0) => format!("0 <{or_equal} {value}"),
        (0, right) => format!("{} >{or_equal} {}", name(right), -value),
        (left, 0) => format!("{} <{or_equal} {value}", name(left)),
        (left, right) => format!("{} - {} <{or_equal} {value}", name(left), name(right)),
    }
}
