//! One worker's memory of the results of [costly tests](crate::compile::Costly).
//!
//! Each view has a direct-mapped table, keyed by the bits of the packed state that it reads.

use crate::abstraction::Abstraction;
use crate::compile::Costly;
use crate::store::hash_words;

/// What all of a worker's tables may take together.
const BUDGET_BYTES: usize = 16 << 20;
/// A table grows by this factor, once it has missed that many times for each of its rows.
const GROWTH: usize = 4;

#[derive(Default)]
struct Table {
    /// The words of the packed state that the view reads, each with its bits.
    masks: Vec<(usize, u64)>,
    /// Each row is a key and then the results. An unused one knows no result, whatever its key.
    keys: Vec<u64>,
    results: Vec<Option<bool>>,
    rows: usize,
    misses: usize,
    /// The source that was last looked up, and its row.
    source: u64,
    row: usize,
}

#[derive(Default)]
pub(super) struct Memo {
    tables: Vec<Table>,
    /// Counts the changes of source.
    source: u64,
    key: Vec<u64>,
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
    ) -> &mut Option<bool> {
        let (view, views) = (test.view as usize, &abstraction.system.program.views);
        let current = self.tables.get(view);
        if current.is_none_or(|table| table.rows == 0 || table.source != self.source) {
            self.look_up(abstraction, state, view);
        }
        let table = &mut self.tables[view];
        &mut table.results[table.row * views[view].tests as usize + test.index as usize]
    }

    fn look_up(&mut self, abstraction: &Abstraction<'_>, state: &[u64], view: usize) {
        let views = &abstraction.system.program.views;
        self.tables.resize_with(views.len(), Table::default);
        let (table, tests) = (&mut self.tables[view], views[view].tests as usize);
        if table.rows == 0 {
            let (reads, size) = (&views[view].reads, abstraction.memory.len());
            let cells = reads.iter().flat_map(|touch| touch.cells(size));
            table.masks = abstraction.packing.masks(cells);
        }
        let (words, rows) = (table.masks.len(), (table.rows * GROWTH).max(1));
        let fits = rows * (8 * words + tests) <= BUDGET_BYTES / views.len();
        if table.rows == 0 || (fits && table.misses >= rows) {
            (table.keys, table.results) = (vec![0; rows * words], vec![None; rows * tests]);
            (table.rows, table.misses) = (rows, 0);
        }
        self.key.clear();
        let masked = table.masks.iter().map(|&(word, mask)| state[word] & mask);
        self.key.extend(masked);
        table.row = hash_words(&self.key) as usize & (table.rows - 1);
        table.source = self.source;
        let key = &mut table.keys[table.row * words..][..words];
        if key != self.key {
            key.copy_from_slice(&self.key);
            table.results[table.row * tests..][..tests].fill(None);
            table.misses += 1;
        }
    }
}
