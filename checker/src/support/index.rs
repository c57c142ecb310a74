//! Indices that have their own types, so that one kind cannot stand in for another.

use std::marker::PhantomData;
use std::ops::Range;

/// Defines types that index slices and vectors.
macro_rules! indices {
    ($($(#[$doc:meta])* $visibility:vis $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(borsh::BorshSerialize, borsh::BorshDeserialize)]
        $visibility struct $name(pub u32);

        impl $crate::support::index::Id for $name {
            #[inline(always)]
            fn at(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline(always)]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        $crate::support::index::indices!(@into $name, [T]);
        $crate::support::index::indices!(@into $name, Vec<T>);
    )*};
    (@into $name:ident, $table:ty) => {
        impl<T> std::ops::Index<$name> for $table {
            type Output = T;

            #[inline(always)]
            fn index(&self, index: $name) -> &T {
                &self[index.0 as usize]
            }
        }

        impl<T> std::ops::IndexMut<$name> for $table {
            #[inline(always)]
            fn index_mut(&mut self, index: $name) -> &mut T {
                &mut self[index.0 as usize]
            }
        }
    };
}

pub(crate) use indices;

/// A type that [`indices`] has defined.
pub(crate) trait Id: Copy {
    fn at(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Consecutive indices of one type.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ids<I>(Range<u32>, PhantomData<I>);

impl<I: Id> Ids<I> {
    #[inline(always)]
    pub fn new(range: Range<usize>) -> Self {
        Self(range.start as u32..range.end as u32, PhantomData)
    }

    /// The same indices as plain numbers, to take a slice by.
    #[inline(always)]
    pub fn range(&self) -> Range<usize> {
        self.0.start as usize..self.0.end as usize
    }

    /// The index that is this far from the first.
    #[inline(always)]
    pub fn at(&self, offset: usize) -> I {
        I::at(self.0.start as usize + offset)
    }
}

impl<I: Id> Iterator for Ids<I> {
    type Item = I;

    #[inline(always)]
    fn next(&mut self) -> Option<I> {
        self.0.next().map(|index| I::at(index as usize))
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<I: Id> ExactSizeIterator for Ids<I> {}
