//! A partial-order reduction: steps that no other token can notice are taken at once, in one order.
//!
//! Such a step reads no object and ends no other token, so taking it early keeps every goal within
//! reach. The network gives each thread a channel for these steps, with a priority of its own.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};

use super::goal::Goal;
use super::slice::{Link, Slice};
use crate::uml::crud::use_case::{ROOT, Role};

/// For each spot, whether a token leaves it as soon as it can.
pub(super) fn spots(slice: &Slice, goals: &[Goal]) -> Vec<bool> {
    let mut graph = DiGraph::<(), ()>::new();
    slice.links.iter().for_each(|_| _ = graph.add_node(()));
    for (spot, links) in slice.links.iter().enumerate() {
        graph.extend_with_edges(links.iter().map(|it| (spot as u32, it.target as u32)));
    }
    let mut ranks = vec![0; slice.links.len()];
    let order = DfsPostOrder::new(&graph, NodeIndex::new(ROOT)).iter(&graph);
    order
        .enumerate()
        .for_each(|(at, it)| ranks[it.index()] = at);
    let is_eager = |(spot, links): (usize, &Vec<Link>)| {
        // Each loop keeps a step that can wait, or its token would starve the others.
        let is_free = |link: &Link| link.guard.is_none() && ranks[link.target] < ranks[spot];
        match slice.roles[spot] {
            Role::Finish => false,
            Role::Join { awaits, .. } if awaits.is_some() => false,
            _ => links.iter().all(is_free),
        }
    };
    let mut eager: Vec<_> = slice.links.iter().enumerate().map(is_eager).collect();
    for goal in goals {
        if matches!(goal, Goal::Claim(..) | Goal::Blocked(_) | Goal::Open(_)) {
            eager[goal.spot(slice.use_case)] = false;
        }
    }
    eager
}
