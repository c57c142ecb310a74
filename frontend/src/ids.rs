//! Indices that have a type of their own, and sets of them.

use std::marker::PhantomData;
use std::ops::Index;

use bitvec::bitvec;
use bitvec::vec::BitVec;

/// An index into a list.
pub(crate) trait Id: Copy {
    fn from_index(index: usize) -> Self;

    fn to_index(self) -> usize;
}

impl Id for usize {
    fn from_index(index: usize) -> Self {
        index
    }

    fn to_index(self) -> usize {
        self
    }
}

/// Defines an [`Id`].
macro_rules! id {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

        impl $name {
            /// The index of a place in the list.
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// The place in the list.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl $crate::ids::Id for $name {
            fn from_index(index: usize) -> Self {
                Self::new(index)
            }

            fn to_index(self) -> usize {
                self.index()
            }
        }
    };
}
pub(crate) use id;

/// A set of the indices below some count. `set[id]` tells whether it holds one.
#[derive(Clone, Debug)]
pub(crate) struct IdSet<I> {
    bits: BitVec,
    id: PhantomData<I>,
}

impl<I: Id> IdSet<I> {
    /// The empty set.
    pub fn new(count: usize) -> Self {
        Self {
            bits: bitvec![0; count],
            id: PhantomData,
        }
    }

    /// The indices below a count that pass a test.
    pub fn from_fn(count: usize, holds: impl FnMut(I) -> bool) -> Self {
        let mut set = Self::new(count);
        let members = (0..count).map(I::from_index).map(holds).enumerate();
        set.extend(members.filter(|it| it.1).map(|it| I::from_index(it.0)));
        set
    }

    /// Adds an index, and tells whether it is new.
    pub fn insert(&mut self, id: I) -> bool {
        !self.bits.replace(id.to_index(), true)
    }

    pub fn remove(&mut self, id: I) {
        self.bits.set(id.to_index(), false);
    }

    /// The members, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = I> {
        self.bits.iter_ones().map(I::from_index)
    }
}

impl<I: Id> Extend<I> for IdSet<I> {
    fn extend<T: IntoIterator<Item = I>>(&mut self, ids: T) {
        ids.into_iter().for_each(|id| _ = self.insert(id));
    }
}

impl<I: Id> Index<I> for IdSet<I> {
    type Output = bool;

    fn index(&self, id: I) -> &bool {
        &self.bits[id.to_index()]
    }
}
