//! Bounds on the difference of two clocks.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::network::ClockId;

/// `< c`, `<= c` or no bound, encoded as `2c` or `2c + 1` so that tighter bounds compare less.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, BorshSerialize, BorshDeserialize,
)]
pub(crate) struct Bound(pub i64);

impl Bound {
    /// No bound.
    pub const INFINITY: Self = Self(i64::MAX);
    /// `<= 0`.
    pub const ZERO: Self = Self(1);

    #[inline]
    pub fn new(value: i64, strict: bool) -> Self {
        Self(2 * value + i64::from(!strict))
    }

    #[inline]
    pub fn value(self) -> i64 {
        self.0 >> 1
    }

    #[inline]
    pub fn is_strict(self) -> bool {
        self.0 & 1 == 0
    }

    /// This finite bound, in a unit of time that is so many times smaller.
    pub fn times(self, factor: i64) -> Self {
        Self::new(self.value() * factor, self.is_strict())
    }

    /// The bound on `y - x` that holds exactly when this finite one on `x - y` does not.
    #[inline]
    pub fn negated(self) -> Self {
        Self(1 - self.0)
    }
}

impl std::ops::Add for Bound {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        if self == Self::INFINITY || other == Self::INFINITY {
            Self::INFINITY
        } else {
            Self(self.0 + other.0 - ((self.0 | other.0) & 1))
        }
    }
}

/// A row or a column of a full DBM: 0 for the reference clock that is always zero, then the clocks.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    BorshSerialize,
    BorshDeserialize,
)]
pub(crate) struct ClockIndex(pub u32);

impl ClockIndex {
    /// The reference clock.
    pub const ZERO: Self = Self(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The clock, unless this is the reference.
    #[inline]
    pub fn clock(self) -> Option<ClockId> {
        self.0.checked_sub(1).map(ClockId)
    }
}

impl From<ClockId> for ClockIndex {
    #[inline]
    fn from(clock: ClockId) -> Self {
        Self(clock.0 + 1)
    }
}

/// `left - right` meets a finite bound.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, BorshSerialize, BorshDeserialize,
)]
pub(crate) struct Constraint {
    pub left: ClockIndex,
    pub right: ClockIndex,
    pub bound: Bound,
}

impl Constraint {
    #[inline]
    pub fn new(left: ClockIndex, right: ClockIndex, bound: Bound) -> Self {
        Self { left, right, bound }
    }

    /// The constraint that holds exactly when this one does not.
    #[inline]
    pub fn negated(self) -> Self {
        Self::new(self.right, self.left, self.bound.negated())
    }
}

/// `clock := from + offset`, with `offset >= 0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ClockUpdate {
    pub clock: ClockIndex,
    pub from: ClockIndex,
    pub offset: i64,
}
