//! Sets of the states of one lifecycle.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use bitvec::array::BitArray;

/// A set of states, by their numbers. A complement also holds numbers that are no state's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct States(BitArray<[u64; 2]>);

impl States {
    pub const CAPACITY: usize = 128;
    pub const NONE: Self = Self(BitArray::ZERO);

    pub fn only(state: usize) -> Self {
        Self::from_iter([state])
    }

    pub fn contains(self, state: usize) -> bool {
        self.0[state]
    }

    pub fn is_empty(self) -> bool {
        self.0.data == Self::NONE.0.data
    }

    /// The members, in ascending order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.0.iter_ones()
    }

    fn combine(self, other: Self, word: fn(u64, u64) -> u64) -> Self {
        Self(BitArray::new(
            [0, 1].map(|at| word(self.0.data[at], other.0.data[at])),
        ))
    }
}

impl FromIterator<usize> for States {
    fn from_iter<T: IntoIterator<Item = usize>>(states: T) -> Self {
        let mut set = Self::NONE;
        states.into_iter().for_each(|state| set.0.set(state, true));
        set
    }
}

impl BitAnd for States {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.combine(other, u64::bitand)
    }
}

impl BitOr for States {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.combine(other, u64::bitor)
    }
}

impl BitOrAssign for States {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for States {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
