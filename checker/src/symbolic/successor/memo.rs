//! One worker's memory of the results of [costly tests](crate::symbolic::compile::Costly).
//!
//! Each view has a direct-mapped table, keyed by the bits of the packed state that it reads.

use crate::support::hash::hash_words;
use crate::symbolic::abstraction::Abstraction;
use crate::symbolic::compile::Costly;

/// What all of a worker's tables may take together.
const BUDGET_BYTES: usize = 16 << 20;
const SMALL_BUDGET_BYTES: usize = 128 << 10;
/// A table grows by this factor, once it has missed that many times for each of its rows.
const GROWTH: usize = 4;
/// So many hits make up for a miss, so that a table that serves well stays in the cache.
const HITS_PER_MISS: usize = 16;

#[derive(Default)]
struct Table {
    /// The words of the packed state that the view reads, each with its bits.
    masks: Vec<(usize, u64)>,
    /// A row is a key, then two bits for each test: whether it is known, and whether it holds.
    words: Vec<u64>,
    stride: usize,
    rows: usize,
    /// The misses, less the hits, in hits.
    pressure: usize,
    /// The source that was last looked up, and where its results start.
    source: u64,
    results: usize,
}

#[derive(Default)]
pub(super) struct Memo {
    tables: Vec<Table>,
    /// Counts the changes of source.
    source: u64,
    key: Vec<u64>,
    /// The tables take only a small part of the budget.
    pub is_small: bool,
}

/// The place of one test's result.
pub(super) struct Known<'m>(&'m mut u64, u32);

impl Known<'_> {
    #[inline(always)]
    pub fn get(&self) -> Option<bool> {
        let bits = *self.0 >> self.1;
        (bits & 1 != 0).then_some(bits & 2 != 0)
    }

    #[inline(always)]
    pub fn set(self, holds: bool) {
        *self.0 |= (1 | u64::from(holds) << 1) << self.1;
    }
}

impl Memo {
    #[inline(always)]
    pub fn next_source(&mut self) {
        self.source += 1;
    }

    /// What is known of a test in the current source, which is this packed state.
    #[inline]
    pub fn result(
        &mut self,
        abstraction: &Abstraction<'_>,
        state: &[u64],
        test: Costly,
    ) -> Known<'_> {
        let view = test.view as usize;
        let current = self.tables.get(view);
        if current.is_none_or(|table| table.rows == 0 || table.source != self.source) {
            self.look_up(abstraction, state, view);
        }
        let table = &mut self.tables[view];
        let word = &mut table.words[table.results + test.index as usize / 32];
        Known(word, test.index % 32 * 2)
    }

    fn look_up(&mut self, abstraction: &Abstraction<'_>, state: &[u64], view: usize) {
        let table = self.tables.get(view);
        if table.is_none_or(|table| table.pressure >= table.rows * GROWTH * HITS_PER_MISS) {
            self.grow(abstraction, view);
        }
        let table = &mut self.tables[view];
        self.key.clear();
        let masked = table.masks.iter().map(|&(word, mask)| state[word] & mask);
        self.key.extend(masked);
        let start = (hash_words(&self.key) as usize & (table.rows - 1)) * table.stride;
        (table.source, table.results) = (self.source, start + self.key.len());
        let (key, results) = table.words[start..][..table.stride].split_at_mut(self.key.len());
        let swap = |differs, (old, &new)| differs | (std::mem::replace(old, new) ^ new);
        if key.iter_mut().zip(&self.key).fold(0, swap) == 0 {
            table.pressure = table.pressure.saturating_sub(1);
        } else {
            results.fill(0);
            table.pressure += HITS_PER_MISS;
        }
    }

    #[cold]
    fn grow(&mut self, abstraction: &Abstraction<'_>, view: usize) {
        let views = &abstraction.system.program.views;
        self.tables.resize_with(views.len(), Table::default);
        let table = &mut self.tables[view];
        if table.rows == 0 {
            let (reads, size) = (&views[view].reads, abstraction.memory.len());
            let cells = reads.iter().flat_map(|touch| touch.cells(size));
            table.masks = abstraction.packing.masks(cells);
            table.stride = table.masks.len() + views[view].tests.div_ceil(32) as usize;
        }
        let rows = (table.rows * GROWTH).max(1);
        let budget = if self.is_small {
            SMALL_BUDGET_BYTES
        } else {
            BUDGET_BYTES
        };
        if table.rows == 0 || rows * table.stride * 8 <= budget / views.len() {
            (table.words, table.rows) = (vec![0; rows * table.stride], rows);
        }
        table.pressure = 0;
    }
}
