//! Successors of working matrices, written once for every width and instruction set.
//!
//! All matrices here are closed and not empty, unless a function says otherwise.

use super::frame::{Cut, Delay, Plan};
use super::vector::{Block, LANES, Scalar, Vector, entry};
use super::{Bound, key};

/// Whether some valuation of the matrix meets the constraint.
#[inline(always)]
fn admits<T: Scalar>(matrix: &[Block<T>], height: usize, cut: Cut<T>) -> bool {
    let opposite = entry(
        &matrix[usize::from(cut.column) * height..],
        usize::from(cut.row),
    );
    let (a, b): (i64, i64) = (opposite.into(), cut.bound.into());
    a + b - ((a | b) & 1) >= Bound::ZERO.0
}

/// Intersects with one constraint and restores closure, in quadratic time: a new shortest path
/// uses the new edge once. Returns false if nothing is left.
#[inline(always)]
pub(super) fn constrain<V: Vector>(
    matrix: &mut [Block<V::Lane>],
    height: usize,
    cut: Cut<V::Lane>,
) -> bool {
    if !admits(matrix, height, cut) {
        return false;
    }
    for block in 0..height {
        let into = V::load(&matrix[usize::from(cut.column) * height + block]).add_bound(cut.bound);
        for column in matrix.chunks_exact_mut(height) {
            let onward = entry(column, usize::from(cut.row));
            let tightened = V::load(&column[block]).min(into.add_bound(onward));
            tightened.store(&mut column[block]);
        }
    }
    true
}

/// Resets, copies, drops and adds clocks, all as one choice of rows and columns.
#[inline(always)]
pub(super) fn gather<V: Vector>(
    source: &[Block<V::Lane>],
    source_height: usize,
    plan: &Plan<V::Lane>,
    target: &mut [Block<V::Lane>],
    height: usize,
) {
    for block in 0..height {
        for source_block in 0..source_height {
            let Some(selector) = V::selector(&plan.row_sources[block], source_block) else {
                continue;
            };
            for (column, &from) in target.chunks_exact_mut(height).zip(&plan.column_sources) {
                let from = V::load(&source[usize::from(from) * source_height + source_block]);
                let old = if source_height == 1 {
                    from
                } else {
                    V::load(&column[block])
                };
                old.pick(from, selector).store(&mut column[block]);
            }
        }
    }
    for &(row, offset) in &plan.row_offsets {
        let row = usize::from(row);
        for column in target.chunks_exact_mut(height) {
            let cell = &mut column[row / LANES][row % LANES];
            *cell = cell.plus(offset);
        }
    }
    for &(column, offset) in &plan.column_offsets {
        let back = V::splat(Scalar::narrow(-offset.into()));
        for block in &mut target[usize::from(column) * height..][..height] {
            V::load(block).plus(back).store(block);
        }
    }
}

/// Computes the first column under the invariant's upper bounds, into `tops`. Returns false if
/// they leave nothing. The other columns are closed again by [`key::encode`].
#[inline(always)]
pub(super) fn cap<V: Vector>(
    matrix: &[Block<V::Lane>],
    height: usize,
    ceilings: &[V::Lane],
    delays: bool,
    tops: &mut [Block<V::Lane>],
) -> bool {
    for (block, top) in tops.iter_mut().enumerate() {
        let mut least = if delays {
            V::splat(V::Lane::INFINITY)
        } else {
            V::load(&matrix[block])
        };
        for (column, &ceiling) in matrix.chunks_exact(height).zip(ceilings).skip(1) {
            least = least.min(V::load(&column[block]).add_bound(ceiling));
        }
        least.store(top);
    }
    tops[0][0].into() >= Bound::ZERO.0
}

/// Lets time pass while some clocks stand still, as the least zone that holds the result: a
/// running clock loses its bounds against the reference and against each stopped clock.
#[inline(always)]
fn run_some<V: Vector>(
    matrix: &mut [Block<V::Lane>],
    height: usize,
    plan: &Plan<V::Lane>,
    running: &mut [Block<V::Lane>],
) -> bool {
    // Each upper bound is an edge into the reference, so a new shortest path uses at most one.
    let tops = &mut *running;
    if !cap::<V>(matrix, height, &plan.ceilings, false, tops) {
        return false;
    }
    for column in matrix.chunks_exact_mut(height) {
        let onward = column[0][0];
        for (block, top) in column.iter_mut().zip(&*tops) {
            let through = V::load(top).add_bound(onward);
            V::load(block).min(through).store(block);
        }
    }
    running.fill([V::Lane::INFINITY; LANES]);
    for row in plan.stopped.iter().filter_map(|&(row, _)| row).chain([0]) {
        running.as_flattened_mut()[usize::from(row)] = V::Lane::BOTTOM;
    }
    for column in plan
        .stopped
        .iter()
        .filter_map(|&(_, column)| column)
        .chain([0])
    {
        for (block, free) in matrix[usize::from(column) * height..]
            .iter_mut()
            .zip(&*running)
        {
            V::load(block).max(V::load(free)).store(block);
        }
    }
    true
}

/// Carries out a plan, and writes the key of the result. Returns false if the result is empty.
///
/// `scratch` has [`Plan::scratch_size`] blocks, and `key` one more than the target's keys.
#[inline(always)]
pub(super) fn advance<V: Vector>(
    source: &[Block<V::Lane>],
    plan: &Plan<V::Lane>,
    scratch: &mut [Block<V::Lane>],
    key: &mut [Block<V::Lane>],
) -> bool {
    // With the heights known, the loops over the blocks of a column disappear.
    match (plan.source_height, plan.target.height()) {
        (1, 1) => advance_tall::<V>(source, 1, plan, 1, scratch, key),
        (from, to) => advance_tall::<V>(source, from, plan, to, scratch, key),
    }
}

#[inline(always)]
fn advance_tall<V: Vector>(
    source: &[Block<V::Lane>],
    source_height: usize,
    plan: &Plan<V::Lane>,
    height: usize,
    scratch: &mut [Block<V::Lane>],
    key: &mut [Block<V::Lane>],
) -> bool {
    let (guarded, rest) = scratch.split_at_mut(source.len());
    let (target, rest) = rest.split_at_mut(plan.target.columns * height);
    let tops = &mut rest[..height];
    let mut source = source;
    if !plan.guard.is_empty() {
        if !plan
            .guard
            .iter()
            .all(|&cut| admits(source, source_height, cut))
        {
            return false;
        }
        guarded.copy_from_slice(source);
        for &cut in &plan.guard {
            if !constrain::<V>(guarded, source_height, cut) {
                return false;
            }
        }
        source = guarded;
    }
    gather::<V>(source, source_height, plan, target, height);
    for &cut in &plan.floors {
        if !constrain::<V>(target, height, cut) {
            return false;
        }
    }
    if plan.delay == Delay::Some && !run_some::<V>(target, height, plan, tops) {
        return false;
    }
    // Upper bounds that hold after a delay held before it, so applying them once is enough.
    if !cap::<V>(
        target,
        height,
        &plan.ceilings,
        plan.delay == Delay::All,
        tops,
    ) {
        return false;
    }
    key::encode::<V>(target, tops, &plan.target, height, plan.subsumption, key);
    true
}
