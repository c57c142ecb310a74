//! Items that come in any order, and leave in that of their indices.

use std::collections::BTreeMap;

/// Holds each item back until all those with lower indices, from 0 on, have left.
pub struct InOrder<T> {
    next: usize,
    held: BTreeMap<usize, T>,
}

impl<T> Default for InOrder<T> {
    fn default() -> Self {
        let held = BTreeMap::new();
        Self { next: 0, held }
    }
}

impl<T> InOrder<T> {
    /// Takes in an item, and gives those whose turn has come.
    pub fn push(&mut self, index: usize, item: T) -> Vec<T> {
        self.held.insert(index, item);
        let due = std::iter::from_fn(|| self.held.remove(&self.next).inspect(|_| self.next += 1));
        due.collect()
    }
}
