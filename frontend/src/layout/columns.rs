//! Places the cells of one lane from left to right, so that links run straight where they can.
//!
//! After Brandes and Köpf, "Fast and simple horizontal coordinate assignment" (2001): align cells
//! with their median neighbours from each of the four corners, and balance the four results.

use super::rows::{Cell, Grid};

/// The least room between two cells of a row.
const GAP: f64 = 22.0;

/// The axis of each cell of the lane, measured from the left of all of them, and their width.
pub fn place(grid: &Grid, lane: usize) -> (Vec<(usize, f64)>, f64) {
    let members = (0..grid.cells.len()).filter(|&cell| grid.cells[cell].lane == lane);
    let members: Vec<_> = members.collect();
    if members.is_empty() {
        return (Vec::new(), 0.0);
    }
    let extent = |x: &dyn Fn(usize) -> f64| {
        let lefts = members.iter().map(|&cell| x(cell) - grid.cells[cell].left);
        let rights = members.iter().map(|&cell| x(cell) + grid.cells[cell].right);
        (
            lefts.fold(f64::MAX, f64::min),
            rights.fold(f64::MIN, f64::max),
        )
    };
    let corners = [(0, false), (0, true), (1, false), (1, true)].map(|(side, mirrored)| {
        let xs = from_corner(grid, lane, side, mirrored);
        let (left, right) = extent(&|cell| xs[cell]);
        (xs, (left + right) / 2.0)
    });
    let balanced = |cell: usize| {
        let mut xs = corners.each_ref().map(|(xs, middle)| xs[cell] - middle);
        xs.sort_by(f64::total_cmp);
        (xs[1] + xs[2]) / 2.0
    };
    let (left, right) = extent(&balanced);
    let placed = members.iter().map(|&cell| (cell, balanced(cell) - left));
    (placed.collect(), right - left)
}

/// `side` is 0 to start from the top, and 1 from the bottom.
fn from_corner(grid: &Grid, lane: usize, side: usize, mirrored: bool) -> Vec<f64> {
    let in_lane = |row: &Vec<usize>| {
        let mut row = row.clone();
        row.retain(|&cell| grid.cells[cell].lane == lane);
        if mirrored {
            row.reverse();
        }
        row
    };
    let mut rows: Vec<_> = grid.rows.iter().map(in_lane).collect();
    if side == 1 {
        rows.reverse();
    }
    let blocks = blocks(grid, &rows, side);
    let distance = |a: &Cell, b: &Cell| match mirrored {
        false => a.right + GAP + b.left,
        true => a.left + GAP + b.right,
    };
    let mut after = vec![Vec::new(); blocks.len()];
    for pair in rows.iter().flat_map(|row| row.windows(2)) {
        let distance = distance(&grid.cells[pair[0]], &grid.cells[pair[1]]);
        after[blocks[pair[0]]].push((blocks[pair[1]], distance));
    }
    let xs = packed(&after);
    let sign = if mirrored { -1.0 } else { 1.0 };
    blocks.iter().map(|&block| sign * xs[block]).collect()
}

/// For each cell, the first of those that share its axis. No two such columns cross.
fn blocks(grid: &Grid, rows: &[Vec<usize>], side: usize) -> Vec<usize> {
    let mut blocks: Vec<_> = (0..grid.cells.len()).collect();
    let mut places = vec![None; grid.cells.len()];
    for row in rows {
        let mut free = 0;
        for (place, &cell) in row.iter().enumerate() {
            places[cell] = Some(place);
            let hops = grid.cells[cell].hops[side]
                .iter()
                .map(|&hop| &grid.hops[hop]);
            let neighbours = hops.filter(|hop| hop.aligns).map(|hop| hop.cells[side]);
            let neighbours = neighbours.filter_map(|other| Some((places[other]?, other)));
            let mut neighbours: Vec<_> = neighbours.collect();
            neighbours.sort_unstable();
            let count = neighbours.len();
            let mut medians = neighbours
                .iter()
                .take(count / 2 + 1)
                .skip(count.saturating_sub(1) / 2);
            if let Some(&(at, other)) = medians.find(|(at, _)| *at >= free) {
                blocks[cell] = blocks[other];
                free = at + 1;
            }
        }
    }
    blocks
}

/// Places blocks as closely as the least distances to those after them allow.
fn packed(after: &[Vec<(usize, f64)>]) -> Vec<f64> {
    let mut waiting = vec![0; after.len()];
    for &(next, _) in after.iter().flatten() {
        waiting[next] += 1;
    }
    let mut order: Vec<_> = (0..after.len())
        .filter(|&block| waiting[block] == 0)
        .collect();
    let mut xs = vec![0.0_f64; after.len()];
    let mut done = 0;
    while let Some(&block) = order.get(done) {
        done += 1;
        for &(next, distance) in &after[block] {
            xs[next] = xs[next].max(xs[block] + distance);
            waiting[next] -= 1;
            if waiting[next] == 0 {
                order.push(next);
            }
        }
    }
    for &block in order.iter().rev() {
        let latest = after[block]
            .iter()
            .map(|&(next, distance)| xs[next] - distance);
        xs[block] = latest.reduce(f64::min).unwrap_or(xs[block]);
    }
    xs
}
