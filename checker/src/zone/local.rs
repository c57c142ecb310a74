//! Successors of local zones, in which each timeline has its own present.
//!
//! A local zone bounds the differences between points in time: the last reset of each clock, and
//! the last action on each timeline. Later actions only ever come after a timeline's point, so it
//! has a row, as a clock with lower bounds does, and a column only while it is stopped.
//!
//! The layout is two matrices, one after the other: the rows of a [`Frame`](super::Frame), and
//! those of the timelines. Both have the frame's columns, then those of the stopped timelines. The
//! reference's row and column are spare: they stand for the point of the action being taken.

use super::frame::{Delay, Plan};
use super::kernel::{cap, gather};
use super::vector::{Block, LANES, Scalar, Vector, entry};
use super::{Bound, key};

/// The row of the latest of all the timelines' points. The timelines' own follow it.
const LATEST: usize = 0;

/// What a transition does to a local zone, besides its [`Plan`].
#[derive(Debug, Default)]
pub(crate) struct LocalPlan<T> {
    /// The number of timelines.
    pub timelines: usize,
    /// The columns of the source, with those of the stopped timelines.
    pub source_columns: usize,
    /// The timelines that the action is on.
    pub touched: Vec<usize>,
    /// Bounds that hold at the action, by their source row or column.
    pub lower: Vec<(usize, T)>,
    pub upper: Vec<(usize, T)>,
    /// The source column of each timeline that is stopped afterwards: 0 if it is touched.
    pub stops: Vec<u16>,
    /// The magnitude of any bound or offset is less than this.
    pub reach: i64,
}

/// What became of a local zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Advanced {
    /// The successor has no synchronised valuation.
    Empty,
    /// Only the key is of use: some points are too far apart for this width.
    Drifted,
    Whole,
}

/// The magnitude that an entry plus a bound may have. Then no sum of two such can be mistaken for
/// the sum of one and infinity.
fn span<T: Scalar>() -> i64 {
    T::INFINITY.into() / 3 - 2
}

#[inline(always)]
fn sum<T: Scalar>(a: T, b: T) -> i64 {
    let (a, b): (i64, i64) = (a.into(), b.into());
    a + b - ((a | b) & 1)
}

impl<T: Scalar> LocalPlan<T> {
    /// The blocks in a column of the timelines' matrix.
    #[inline(always)]
    fn height(&self) -> usize {
        (self.timelines + 1).div_ceil(LANES)
    }

    /// The magnitude that an entry may have.
    fn limit(&self) -> i64 {
        span::<T>() - self.reach
    }

    #[inline(always)]
    pub fn target_size(&self, plan: &Plan<T>) -> usize {
        (plan.target.height() + self.height()) * (plan.target.columns + self.stops.len())
    }

    #[inline(always)]
    pub fn scratch_size(&self, plan: &Plan<T>) -> usize {
        (plan.source_height + self.height()) * self.source_columns + plan.target.height()
    }

    /// Writes the local zone of a decoded key, with every timeline at its present. The entries
    /// that this drops are above every constant, so they refuse no action.
    pub fn synchronised(&self, matrix: &[Block<T>], height: usize, zone: &mut Vec<Block<T>>) {
        let limit = self.limit();
        let kept = |bound: T| match bound.into() > limit {
            true => T::INFINITY,
            false => bound,
        };
        let columns = matrix.chunks_exact(height);
        let columns =
            (columns.chain(std::iter::repeat(&matrix[..height]))).take(self.source_columns);
        zone.clear();
        for column in columns.clone() {
            let start = zone.len();
            zone.extend(column.iter().map(|block| block.map(kept)));
            zone[start][0] = T::INFINITY;
        }
        for column in columns {
            let start = zone.len();
            zone.resize(start + self.height(), [T::INFINITY; LANES]);
            zone[start..].as_flattened_mut()[..=self.timelines].fill(kept(column[0][0]));
        }
    }
}

/// Writes the column of the action's point: the shortest paths through its upper bounds.
#[inline(always)]
fn towards<V: Vector>(
    matrix: &[Block<V::Lane>],
    upper: &[(usize, V::Lane)],
    column: &mut [Block<V::Lane>],
) {
    let (height, beyond) = (column.len(), Scalar::narrow(span::<V::Lane>() + 1));
    for (block, out) in column.iter_mut().enumerate() {
        let mut least = V::splat(V::Lane::INFINITY);
        for &(from, bound) in upper {
            least = least.min(V::load(&matrix[from * height + block]).add_bound(bound));
        }
        least.release(V::splat(beyond)).store(out);
    }
}

/// Writes a column, tightened by the paths through the action's point, whose column is the first.
#[inline(always)]
fn tighten<V: Vector>(
    old: &[Block<V::Lane>],
    onward: i64,
    matrix: &mut [Block<V::Lane>],
    start: usize,
) {
    let span = span::<V::Lane>();
    let beyond = V::splat(Scalar::narrow(2 * span + 1));
    for (block, old) in old.iter().enumerate() {
        let mut new = V::load(old);
        if onward <= span {
            let through = V::load(&matrix[block]).add_bound(Scalar::narrow(onward));
            new = new.min(through.release(beyond));
        }
        new.store(&mut matrix[start + block]);
    }
}

/// Makes infinite all but these rows, and what offsets have made of infinity. Gives whether each
/// entry is then infinite or within the limit. The first column is spare, and is left alone.
#[inline(always)]
fn tidy<V: Vector>(
    matrix: &mut [Block<V::Lane>],
    height: usize,
    rows: std::ops::Range<usize>,
    local: &LocalPlan<V::Lane>,
) -> bool {
    let splat = |value: i64| V::splat(Scalar::narrow(value));
    let (low, high) = (splat(-local.limit()), splat(local.limit() + 1));
    let (infinite, mut strays) = (splat(V::Lane::INFINITY.into() - local.reach), 0);
    for block in 0..height {
        let spare = V::load(&std::array::from_fn(|lane| {
            match rows.contains(&(block * LANES + lane)) {
                true => V::Lane::BOTTOM,
                false => V::Lane::INFINITY,
            }
        }));
        for column in matrix.chunks_exact_mut(height).skip(1) {
            let bounds = V::load(&column[block]).max(spare).release(infinite);
            strays |= low.greater(bounds) | bounds.release(high).greater(bounds);
            bounds.store(&mut column[block]);
        }
    }
    strays == 0
}

/// Carries out both plans, and writes the local zone that results and the key of its synchronised
/// valuations. The plan's column sources go on with [`LocalPlan::stops`].
///
/// The action adds one point, and a new shortest path passes it once: that is one quadratic update,
/// however many bounds the action has.
#[inline(always)]
pub(super) fn advance<V: Vector>(
    source: &[Block<V::Lane>],
    plan: &Plan<V::Lane>,
    local: &LocalPlan<V::Lane>,
    [scratch, target, key]: [&mut [Block<V::Lane>]; 3],
) -> Advanced {
    let (height, lines, columns) = (plan.source_height, local.height(), local.source_columns);
    let zero = V::Lane::from_bound(Bound::ZERO);
    let (old_clocks, old_times) = source.split_at(height * columns);
    let (clocks, rest) = scratch.split_at_mut(height * columns);
    let (times, tops) = rest.split_at_mut(lines * columns);
    towards::<V>(old_clocks, &local.upper, &mut clocks[..height]);
    towards::<V>(old_times, &local.upper, &mut times[..lines]);
    let onward = |clocks: &[Block<V::Lane>], times: &[Block<V::Lane>]| {
        let mut least = i64::MAX;
        for &line in &local.touched {
            least = least.min(entry(times, line + 1).into());
        }
        for &(row, bound) in &local.lower {
            least = least.min(sum(entry(clocks, row), bound));
        }
        least
    };
    if onward(clocks, times) < Bound::ZERO.0 {
        return Advanced::Empty;
    }
    clocks[0][0] = zero;
    times[0][LATEST] = times[0][LATEST].min(zero);
    for &line in &local.touched {
        times.as_flattened_mut()[line + 1] = zero;
    }
    for column in 1..columns {
        let old_clocks = &old_clocks[column * height..][..height];
        let old_times = &old_times[column * lines..][..lines];
        let onward = onward(old_clocks, old_times);
        tighten::<V>(old_clocks, onward, clocks, column * height);
        tighten::<V>(old_times, onward, times, column * lines);
    }

    let (frame, tall) = (&plan.target, plan.target.height());
    let (new_clocks, new_times) = target.split_at_mut(tall * (frame.columns + local.stops.len()));
    gather::<V>(clocks, height, plan, new_clocks, tall);
    for (column, &from) in new_times.chunks_exact_mut(lines).zip(&plan.column_sources) {
        for (block, out) in column.iter_mut().enumerate() {
            *out = times[usize::from(from) * lines + block];
        }
    }
    for &(column, offset) in &plan.column_offsets {
        let back = V::splat(Scalar::narrow(-offset.into()));
        for block in &mut new_times[usize::from(column) * lines..][..lines] {
            V::load(block).plus(back).store(block);
        }
    }

    // A synchronised present is no earlier than any timeline's point, and no later than that of
    // one that is stopped.
    let pairs = (new_clocks.chunks_exact_mut(tall)).zip(new_times.chunks_exact(lines));
    pairs.for_each(|(clocks, times)| clocks[0][0] = times[0][LATEST]);
    let (framed, stopped) = new_clocks.split_at_mut(tall * frame.columns);
    for (block, out) in framed[..tall].iter_mut().enumerate() {
        let mut least = V::splat(V::Lane::INFINITY);
        for column in stopped.chunks_exact(tall) {
            least = least.min(V::load(&column[block]));
        }
        least.store(out);
    }
    let (tops, delays) = (&mut tops[..tall], plan.delay == Delay::All);
    if !cap::<V>(framed, tall, &plan.ceilings, delays, tops) {
        return Advanced::Empty;
    }
    key::encode::<V>(framed, tops, frame, tall, plan.subsumption, key);
    match tidy::<V>(new_clocks, tall, 1..frame.rows, local)
        && tidy::<V>(new_times, lines, 0..local.timelines + 1, local)
    {
        true => Advanced::Whole,
        false => Advanced::Drifted,
    }
}
