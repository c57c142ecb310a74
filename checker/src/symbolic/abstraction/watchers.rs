//! Whose invariants read each part of a state.

use super::Diagonal;
use super::packing::Packing;
use crate::support::index::Id;
use crate::symbolic::compile::{Cell, System};

/// Beyond this many reads, every invariant is taken to read everything.
const MAX_READS: usize = 1 << 22;

/// Sets of [watched](System::watched) processes, with one bit for those whose places in that list
/// are equal modulo 64.
pub(crate) struct Watchers {
    pub of_cell: Vec<u64>,
    /// For each word of a packed state.
    pub of_word: Vec<u64>,
}

impl Watchers {
    /// The memory has this many cells.
    pub(super) fn new(
        system: &System<'_>,
        diagonals: &[Diagonal],
        packing: &Packing,
        size: usize,
    ) -> Self {
        let usage = system.usage.as_ref().map(|it| &it.locations);
        let usage = usage
            .filter(|it| it.iter().flatten().map(|it| it.size(size)).sum::<usize>() <= MAX_READS);
        let mut of_cell = vec![usage.map_or(u64::MAX, |_| 0); size];
        for (index, &process) in system.watched.iter().enumerate() {
            let reads = usage
                .iter()
                .flat_map(|it| &it[system.locations_of(process).range()]);
            let cells = reads.flatten().flat_map(|it| it.cells(size));
            for cell in cells.chain([system.location_cell(process).index()]) {
                of_cell[cell] |= 1 << (index % 64);
            }
        }
        diagonals.iter().for_each(|it| of_cell[it.cell] = u64::MAX);
        let mut of_word = vec![0; packing.words()];
        for (cell, watchers) in of_cell.iter().enumerate() {
            of_word[packing.word_of(Cell::at(cell))] |= watchers;
        }
        Self { of_cell, of_word }
    }
}
