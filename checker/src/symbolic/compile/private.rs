//! Sets of the variables that are private to one process.

use bitvec::prelude::BitVec;

use super::code::Cell;
use crate::support::index::Id;

/// The variables that only one process reads, and where each is live.
#[derive(Clone, Default)]
pub(crate) struct Private {
    pub cells: Vec<Cell>,
    pub(super) live: Sets,
}

impl Private {
    /// Whether the cell with this index is dead at a location of the process.
    #[inline]
    pub fn is_dead(&self, location: usize, index: usize) -> bool {
        !self.live.bits[self.live.place(location, index)]
    }
}

/// A set of one process's private cells for each of its locations or edges.
#[derive(Clone, Default)]
pub(super) struct Sets {
    /// The words in each set. Liveness is worked out a word at a time.
    pub words: usize,
    bits: BitVec,
}

pub(super) const WORD_BITS: usize = usize::BITS as usize;

impl Sets {
    pub fn new(sets: usize, cells: usize) -> Self {
        let words = cells.div_ceil(WORD_BITS);
        let bits = BitVec::repeat(false, sets * words * WORD_BITS);
        Self { words, bits }
    }

    #[inline]
    fn place(&self, set: usize, index: usize) -> usize {
        set * self.words * WORD_BITS + index
    }

    pub fn word(&mut self, set: usize, word: usize) -> &mut usize {
        &mut self.bits.as_raw_mut_slice()[set * self.words + word]
    }

    pub fn add(&mut self, set: usize, private: &[Cell], cells: impl Iterator<Item = usize>) {
        for index in cells.filter_map(|cell| private.binary_search(&Cell::at(cell)).ok()) {
            let place = self.place(set, index);
            self.bits.set(place, true);
        }
    }
}
