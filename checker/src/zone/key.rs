//! Keys: zones in a normal form in which subsumption is `<=`, entry by entry.
//!
//! By Herbreteau, Srivathsan and Walukiewicz (*Better abstractions for timed automata*, 2012), `Z`
//! is not LU-simulated by `Z'` exactly if, for some `x` and `y`,
//!
//! ```text
//! Z[0,x] >= (<=,-U(x))   and   Z'[y,x] < Z[y,x]   and   Z'[y,x] + (<,-L(y)) < Z[0,x]
//! ```
//!
//! The last test reads `Z'[y,x] < T[y,x]`, for a threshold that depends on `Z` alone. The key of
//! `Z` is `min(Z, T)`, with the bottom element in each column that fails the first test. So `Z` is
//! simulated by `Z'` exactly if `key(Z) <= Z'`. That implies `Z[0,x] <= Z'[0,x]` and so `T <= T'`,
//! which makes it the same as `key(Z) <= key(Z')`.
//!
//! Reading each entry that reached its threshold as infinity gives a zone `W` that contains `Z` and
//! has the same key. Searches go on from `W`, so the key is all that they store.
//!
//! Columns follow each other without padding. The first entry, the reference against itself,
//! holds the key's length in blocks instead.

use smallvec::SmallVec;

use super::Bound;
use super::frame::{Frame, Subsumption};
use super::vector::{Block, LANES, Scalar, Vector, entry};

/// `T[y,x] - 2L(y)`, from `Z[0,x]`.
#[inline(always)]
fn threshold<V: Vector>(first: V::Lane) -> V {
    let one = V::splat(Scalar::narrow(1));
    V::splat(first).plus(one).and(V::splat(Scalar::narrow(!1)))
}

#[inline(always)]
fn window<T: Scalar>(key: &mut [T], start: usize) -> &mut Block<T> {
    key[start..]
        .first_chunk_mut()
        .expect("a key has a spare block")
}

/// Writes the key of a matrix whose first column is replaced by the tighter or looser `tops`.
#[inline(always)]
pub(super) fn encode<V: Vector>(
    matrix: &[Block<V::Lane>],
    tops: &[Block<V::Lane>],
    frame: &Frame<V::Lane>,
    height: usize,
    subsumption: Subsumption,
    key: &mut [Block<V::Lane>],
) {
    let (rows, key) = (frame.rows, key.as_flattened_mut());
    let lower = &frame.lower[..height];
    let columns = matrix.chunks_exact(height).zip(&frame.upper).enumerate();
    for (index, (column, &upper)) in columns {
        let column = if index == 0 { tops } else { column };
        let first = if index == 0 {
            Scalar::from_bound(Bound::ZERO)
        } else {
            column[0][0]
        };
        let beyond = first.into() <= -upper.into();
        let threshold = threshold::<V>(first);
        let floor = V::splat(if beyond {
            V::Lane::BOTTOM
        } else {
            V::Lane::INFINITY
        });
        for block in 0..height {
            let closed = V::load(&column[block]).min(V::load(&tops[block]).add_bound(first));
            let limit = threshold.plus(V::load(&lower[block])).min(floor);
            let keyed = match subsumption {
                Subsumption::Simulation => closed.min(limit),
                Subsumption::Inclusion => closed.release(limit),
            };
            keyed.store(window(key, index * rows + block * LANES));
        }
        if beyond && subsumption == Subsumption::Inclusion {
            key[index * rows] = Scalar::narrow(-upper.into());
        }
    }
    if subsumption == Subsumption::Inclusion {
        for &(row, column) in &frame.pivots {
            key[usize::from(column) * rows + usize::from(row)] = V::Lane::default();
        }
    }
    *window(key, rows * frame.columns) = [V::Lane::default(); LANES];
    key[0] = Scalar::narrow(frame.key_size() as i64);
}

/// Writes the closed matrix of the zone that a key stands for. `key` has a spare block at its end.
#[inline(always)]
pub(super) fn decode<V: Vector>(
    key: &[Block<V::Lane>],
    frame: &Frame<V::Lane>,
    matrix: &mut [Block<V::Lane>],
) {
    match frame.height() {
        1 => decode_tall::<V>(key, frame, 1, matrix),
        height => decode_tall::<V>(key, frame, height, matrix),
    }
}

#[inline(always)]
fn decode_tall<V: Vector>(
    key: &[Block<V::Lane>],
    frame: &Frame<V::Lane>,
    height: usize,
    matrix: &mut [Block<V::Lane>],
) {
    let (rows, key) = (frame.rows, key.as_flattened());
    let zero = V::Lane::from_bound(Bound::ZERO);
    let first = |index: usize| if index == 0 { zero } else { key[index * rows] };
    let beyond = |index: usize| first(index).into() <= -frame.upper[index].into();
    // The columns in which an entry was released. The others are as tight as they were in `Z`.
    let mut loose = SmallVec::<[u16; 64]>::new();
    for (index, column) in matrix.chunks_exact_mut(height).enumerate() {
        if beyond(index) {
            column.fill([V::Lane::INFINITY; LANES]);
            continue;
        }
        let (threshold, mut released) = (threshold::<V>(first(index)), 0);
        for (block, out) in column.iter_mut().enumerate() {
            let stored = key[index * rows + block * LANES..].first_chunk();
            let stored = V::load(stored.expect("a key has a spare block"));
            let limit = threshold.plus(V::load(&frame.lower[block]));
            stored.release(limit).store(out);
            let used = (1_u32 << (rows - block * LANES).min(LANES)) - 1;
            released |= u32::from(!limit.greater(stored)) & used;
        }
        if released != 0 {
            loose.push(index as u16);
        }
    }
    let clear_diagonal = |matrix: &mut [Block<V::Lane>]| {
        for &(row, column) in &frame.pivots {
            let row = usize::from(row);
            matrix[usize::from(column) * height + row / LANES][row % LANES] = zero;
        }
    };
    clear_diagonal(matrix);
    // Floyd and Warshall. A path can pass only through a clock that has a row and a column.
    for &(row, pivot) in &frame.pivots {
        for block in 0..height {
            let into = V::load(&matrix[usize::from(pivot) * height + block]);
            for &index in &loose {
                let column = &mut matrix[usize::from(index) * height..][..height];
                let through = into.add_bound(entry(column, usize::from(row)));
                V::load(&column[block])
                    .min(through)
                    .store(&mut column[block]);
            }
        }
    }
    // All that is known of a clock beyond its upper bound is that it is beyond it.
    let mut any_beyond = false;
    for index in (1..frame.columns).filter(|&index| beyond(index)) {
        any_beyond = true;
        for block in 0..height {
            let column =
                V::load(&matrix[block]).add_bound(Scalar::narrow(-frame.upper[index].into()));
            column.store(&mut matrix[index * height + block]);
        }
    }
    if any_beyond {
        clear_diagonal(matrix);
    }
}

/// How two keys of one frame compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Order {
    /// The first is subsumed by the second.
    pub below: bool,
    /// The first subsumes the second.
    pub above: bool,
}

#[inline(always)]
pub(super) fn compare<V: Vector>(a: &[Block<V::Lane>], b: &[Block<V::Lane>]) -> Order {
    let (mut greater, mut less) = (0, 0);
    for (a, b) in a.iter().zip(b) {
        let (a, b) = (V::load(a), V::load(b));
        greater |= a.greater(b);
        less |= b.greater(a);
    }
    Order {
        below: greater == 0,
        above: less == 0,
    }
}

/// A digest of a key, whose bits are a subset of those of every key that subsumes it.
pub(crate) type Signature = u64;

/// Digests where a key lies above and below a pivot. Any key of the frame serves as the pivot;
/// entries in which all the keys agree then take up no bits.
#[inline(always)]
pub(super) fn signature<V: Vector>(key: &[Block<V::Lane>], pivot: &[Block<V::Lane>]) -> Signature {
    let (mut greater, mut less) = (0_u32, 0_u32);
    for (key, pivot) in key.iter().zip(pivot) {
        let (key, pivot) = (V::load(key), V::load(pivot));
        greater = greater.rotate_left(15) | u32::from(key.greater(pivot));
        less = less.rotate_left(15) | u32::from(pivot.greater(key));
    }
    u64::from(greater) << 32 | u64::from(!less)
}

/// Among at most 64 signatures, marks those that may subsume `new`, and those that it may subsume.
#[inline(always)]
pub(crate) fn sift(signatures: &[Signature], new: Signature) -> (u64, u64) {
    debug_assert!(signatures.len() <= 64);
    let (mut above, mut below) = (0, 0);
    for (index, &old) in signatures.iter().enumerate() {
        above |= u64::from(new & !old == 0) << index;
        below |= u64::from(old & !new == 0) << index;
    }
    (above, below)
}
