//! How far each edge takes its process, for the search order.
//!
//! When a short and a long path lead to one location, breadth-first search explores the short
//! one's zone and all that follows it, only to find it subsumed (Herbreteau and Tran, 2015). These
//! weights make all the paths between two locations, in one lap, equally long. Exploring states by
//! the weight of their paths then lets all the zones of a discrete state arrive before any leaves.

use crate::network::Process;
use crate::support::graph::postorder;

/// The weight of each edge; at least 1.
pub(super) fn weights(process: &Process) -> Vec<u32> {
    let count = process.locations.len();
    let mut successors = vec![Vec::new(); count];
    for edge in &process.edges {
        successors[edge.source.index()].push(edge.target.index());
    }
    // Only the edges that close a cycle go backwards in this order.
    let mut order = postorder(&successors, process.initial.iter().map(|it| it.index()));
    order.reverse();
    let mut position = vec![usize::MAX; count];
    order
        .iter()
        .enumerate()
        .for_each(|(index, &location)| position[location] = index);
    // The longest way to each location, and to the end of a lap that returns to it.
    let (mut level, mut lap) = (vec![0_u32; count], vec![0_u32; count]);
    for &source in &order {
        for &target in &successors[source] {
            let reached = level[source] + 1;
            let longest = if position[source] < position[target] {
                &mut level
            } else {
                &mut lap
            };
            longest[target] = longest[target].max(reached);
        }
    }
    let weight = |source: usize, target: usize| match position[source].cmp(&position[target]) {
        std::cmp::Ordering::Less => level[target] - level[source],
        std::cmp::Ordering::Equal => 1,
        std::cmp::Ordering::Greater => lap[target].saturating_sub(level[source]),
    };
    let edges = process.edges.iter();
    edges
        .map(|edge| weight(edge.source.index(), edge.target.index()).max(1))
        .collect()
}
