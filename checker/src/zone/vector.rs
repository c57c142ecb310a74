//! The integers that bounds are narrowed to, and the vectors that the kernels work in.

use std::fmt::Debug;

use borsh::{BorshDeserialize, BorshSerialize};

use super::Bound;

/// The number of bounds in one [`Block`].
pub(crate) const LANES: usize = 16;

/// An integer that holds an encoded [`Bound`].
///
/// [`Scalar::INFINITY`] is only a large bound, and sums may saturate to it. That is exact: each
/// successor starts from a decoded key, no entry then falls below `-(4M + 2)` for the largest
/// constant `M`, and so a path through a saturated entry weighs more than `INFINITY - (6M + 4)`.
/// While `M <= MAX_CONSTANT`, that is above every bound that a key keeps.
pub(crate) trait Scalar:
    bytemuck::Pod
    + BorshSerialize
    + BorshDeserialize
    + std::hash::Hash
    + Ord
    + Debug
    + Default
    + Send
    + Sync
    + Into<i64>
{
    const INFINITY: Self;
    /// Below every bound.
    const BOTTOM: Self;
    const MAX_CONSTANT: i64;

    /// Precondition: the value fits.
    fn narrow(value: i64) -> Self;
    /// A sum that is exact up to [`Scalar::INFINITY`], and at least that beyond.
    fn plus(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;

    #[inline(always)]
    fn from_bound(bound: Bound) -> Self {
        Self::narrow(bound.0.min(Self::INFINITY.into()))
    }

    /// Reads anything that can only stem from a saturated entry as no bound.
    #[inline(always)]
    fn to_bound(self) -> Bound {
        let raw: i64 = self.into();
        if raw > Self::INFINITY.into() / 2 {
            Bound::INFINITY
        } else {
            Bound(raw)
        }
    }
}

macro_rules! scalar {
    ($int:ty, $infinity:expr, $max:expr, $plus:ident) => {
        impl Scalar for $int {
            const INFINITY: Self = $infinity;
            const BOTTOM: Self = -$infinity;
            const MAX_CONSTANT: i64 = $max;

            #[inline(always)]
            fn narrow(value: i64) -> Self {
                debug_assert!(Self::try_from(value).is_ok());
                value as Self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.$plus(other)
            }

            #[inline(always)]
            fn and(self, other: Self) -> Self {
                self & other
            }
        }
    };
}

// The wider types leave room for a sum of three infinities, so only padding lanes ever wrap.
scalar!(i16, i16::MAX, 2000, saturating_add);
scalar!(i32, 1 << 29, 1 << 24, wrapping_add);
scalar!(i64, 1 << 61, 1 << 50, wrapping_add);

/// Sixteen bounds in memory.
pub(crate) type Block<T> = [T; LANES];

/// The bound in one row of a column.
#[inline(always)]
pub(super) fn entry<T: Scalar>(column: &[Block<T>], row: usize) -> T {
    column[row / LANES][row % LANES]
}

/// Sixteen bounds in registers.
pub(super) trait Vector: Copy {
    type Lane: Scalar;
    /// A prepared choice of lanes, for [`Vector::pick`].
    type Selector: Copy;

    fn load(block: &Block<Self::Lane>) -> Self;
    fn store(self, block: &mut Block<Self::Lane>);
    fn splat(value: Self::Lane) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn plus(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    /// Bit `i` says whether lane `i` is greater than the other's.
    fn greater(self, other: Self) -> u16;
    /// Replaces each lane that is not below `limit` by infinity.
    fn release(self, limit: Self) -> Self;
    /// Selects the lanes `i` whose `sources[i]` lies in this block of a column, if there are any.
    fn selector(sources: &[u16; LANES], block: usize) -> Option<Self::Selector>;
    /// Replaces each selected lane by its source in `from`.
    fn pick(self, from: Self, selector: Self::Selector) -> Self;

    /// Adds a bound to each lane: the sum is strict if either is.
    #[inline(always)]
    fn add_bound(self, bound: Self::Lane) -> Self {
        let raw: i64 = bound.into();
        self.and(Self::splat(Scalar::narrow(raw | !1)))
            .plus(Self::splat(Scalar::narrow(raw & !1)))
    }
}

/// A vector as plain loops, which the compiler turns into the instructions that are enabled.
#[derive(Clone, Copy)]
pub(super) struct Portable<T>(Block<T>);

impl<T: Scalar> Portable<T> {
    #[inline(always)]
    fn zip(mut self, other: Self, combine: impl Fn(T, T) -> T) -> Self {
        for lane in 0..LANES {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }
}

impl<T: Scalar> Vector for Portable<T> {
    type Lane = T;
    /// For each lane, its source, or [`LANES`] or more to leave it.
    type Selector = [u16; LANES];

    #[inline(always)]
    fn load(block: &Block<T>) -> Self {
        Self(*block)
    }

    #[inline(always)]
    fn store(self, block: &mut Block<T>) {
        *block = self.0;
    }

    #[inline(always)]
    fn splat(value: T) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.zip(other, T::min)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.zip(other, T::max)
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.zip(other, T::plus)
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self.zip(other, T::and)
    }

    #[inline(always)]
    fn greater(self, other: Self) -> u16 {
        let mut mask = 0;
        for lane in 0..LANES {
            mask |= u16::from(self.0[lane] > other.0[lane]) << lane;
        }
        mask
    }

    #[inline(always)]
    fn release(self, limit: Self) -> Self {
        self.zip(limit, |a, limit| if a < limit { a } else { T::INFINITY })
    }

    #[inline(always)]
    fn selector(sources: &[u16; LANES], block: usize) -> Option<Self::Selector> {
        let local = sources.map(|source| source.wrapping_sub((block * LANES) as u16));
        local
            .iter()
            .any(|&lane| usize::from(lane) < LANES)
            .then_some(local)
    }

    #[inline(always)]
    fn pick(mut self, from: Self, selector: Self::Selector) -> Self {
        for (lane, source) in self.0.iter_mut().zip(selector) {
            if let Some(&value) = from.0.get(usize::from(source)) {
                *lane = value;
            }
        }
        self
    }
}
