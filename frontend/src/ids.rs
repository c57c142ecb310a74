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

/// Defines an [`Id`] of the crate's own, by which vectors and slices can be indexed directly.
macro_rules! list_id {
    ($(#[$doc:meta])* $name:ident) => {
        $crate::ids::id!($(#[$doc])* pub(crate) $name);
        $crate::ids::list_id!($name, Vec<T>);
        $crate::ids::list_id!($name, [T]);
    };
    ($name:ident, $list:ty) => {
        impl<T> std::ops::Index<$name> for $list {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> std::ops::IndexMut<$name> for $list {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }
    };
}
pub(crate) use list_id;

/// The indices of a list.
pub(crate) fn ids<I: Id, T>(list: &[T]) -> impl DoubleEndedIterator<Item = I> + Clone + use<I, T> {
    (0..list.len()).map(I::from_index)
}

/// The elements of a list, each with its index.
pub(crate) fn with_ids<I: Id, T>(list: &[T]) -> impl Iterator<Item = (I, &T)> + Clone {
    ids(list).zip(list)
}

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

    /// Adds the members of a set with the same count, and tells whether any is new.
    pub fn union_with(&mut self, other: &Self) -> bool {
        let mut grew = false;
        for (own, other) in (self.bits.as_raw_mut_slice().iter_mut()).zip(other.bits.as_raw_slice())
        {
            grew |= other & !*own != 0;
            *own |= other;
        }
        grew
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

/// Makes the checker's own indices [`Id`]s.
macro_rules! network_ids {
    ($($name:ident),*) => {$(
        impl Id for tazo_checker::network::$name {
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            fn to_index(self) -> usize {
                self.index()
            }
        }
    )*};
}
network_ids!(ChannelId, LocationId, ProcessId);
