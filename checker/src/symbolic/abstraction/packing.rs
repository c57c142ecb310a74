//! Discrete states as bit fields.

use std::num::NonZeroU64;

use smallvec::SmallVec;

use crate::symbolic::compile::Cell;

/// Where one cell lies in a packed state. A cell that is not stored has an empty mask.
#[derive(Clone, Copy, Debug, Default)]
struct Field {
    mask: u64,
    word: u32,
    shift: u32,
    min: i32,
    cell: Cell,
}

/// The fields of one word, and which of them has each bit.
#[derive(Debug, Default)]
struct Word {
    fields: Vec<Field>,
    by_bit: SmallVec<[u8; 64]>,
}

#[derive(Debug)]
pub(crate) struct Packing {
    by_cell: Vec<Field>,
    by_word: Vec<Word>,
}

impl Packing {
    /// Lays out cells, each given with its least and greatest value, of a memory of this size.
    pub fn new(memory: usize, cells: impl Iterator<Item = (Cell, i32, i32)>) -> Self {
        let mut packing = Self {
            by_cell: vec![Field::default(); memory],
            by_word: vec![Word::default()],
        };
        let mut shift = 0;
        for (cell, min, max) in cells.filter(|(_, min, max)| min < max) {
            let bits = u32::BITS - max.abs_diff(min).leading_zeros();
            if shift + bits > u64::BITS {
                packing.by_word.push(Word::default());
                shift = 0;
            }
            let word = packing.by_word.len() - 1;
            let mask = ((1 << bits) - 1) << shift;
            let field = Field {
                mask,
                word: word as u32,
                shift,
                min,
                cell,
            };
            let Word { fields, by_bit } = &mut packing.by_word[word];
            by_bit.resize((shift + bits) as usize, fields.len() as u8);
            fields.push(field);
            packing.by_cell[cell] = field;
            shift += bits;
        }
        packing
    }

    /// The length of a packed state; at least 1.
    #[inline(always)]
    pub fn words(&self) -> usize {
        self.by_word.len()
    }

    /// The word that holds a cell.
    #[inline(always)]
    pub fn word_of(&self, cell: Cell) -> usize {
        self.by_cell[cell].word as usize
    }

    #[inline(always)]
    pub fn write(&self, state: &mut [u64], cell: Cell, value: i32) {
        let word = &mut state[self.word_of(cell)];
        *word = self.written(*word, cell, value);
    }

    /// The word that holds a cell, with a new value for it.
    #[inline(always)]
    pub fn written(&self, word: u64, cell: Cell, value: i32) -> u64 {
        let field = &self.by_cell[cell];
        let bits = u64::from(value.wrapping_sub(field.min) as u32) << field.shift;
        word & !field.mask | bits & field.mask
    }

    /// The words that hold some cells, each with the bits that do.
    pub fn masks(&self, cells: impl Iterator<Item = usize>) -> Vec<(usize, u64)> {
        let mut masks = vec![0; self.words()];
        for field in cells.map(|cell| &self.by_cell[cell]) {
            masks[field.word as usize] |= field.mask;
        }
        let masks = masks.into_iter().enumerate();
        masks.filter(|&(_, mask)| mask != 0).collect()
    }

    pub fn pack(&self, memory: &[i32]) -> Vec<u64> {
        let mut state = vec![0; self.words()];
        for field in self.by_word.iter().flat_map(|word| &word.fields) {
            self.write(&mut state, field.cell, memory[field.cell]);
        }
        state
    }

    /// Brings a memory up to date with one word of a state, in which these bits have changed.
    #[inline]
    pub fn unpack(&self, word: usize, value: u64, changed: NonZeroU64, memory: &mut [i32]) {
        let Word { fields, by_bit } = &self.by_word[word];
        let [first, last] = [changed.trailing_zeros(), changed.ilog2()]
            .map(|bit| usize::from(by_bit[bit as usize]));
        for field in &fields[first..last + 1] {
            let bits = (value & field.mask) >> field.shift;
            memory[field.cell] = field.min.wrapping_add(bits as i32);
        }
    }
}
