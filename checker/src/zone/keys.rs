//! Lists of keys, one after another in one buffer.

use borsh::{BorshDeserialize, BorshSerialize};

use super::vector::{Block, LANES, Scalar};
use crate::limits;

/// A list of keys grows by no more than this beyond its need.
const MAX_SPARE_BLOCKS: usize = 1 << 14;

/// A growing list of keys, with the spare block that the kernels need after the last.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct Keys<T> {
    blocks: Vec<Block<T>>,
    used: usize,
}

impl<T: Scalar> Keys<T> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.used
    }

    pub fn truncate(&mut self, used: usize) {
        self.used = used;
    }

    /// The key that starts at this block, and all after it.
    #[inline(always)]
    pub fn from(&self, start: usize) -> &[Block<T>] {
        &self.blocks[start..]
    }

    #[inline(always)]
    pub fn edit(&mut self, start: usize) -> &mut [Block<T>] {
        &mut self.blocks[start..]
    }

    pub fn bytes(&self) -> usize {
        self.used * size_of::<Block<T>>()
    }

    /// Lets a kernel write a key of this many blocks, and keeps the key if `is_kept` of its result.
    #[inline(always)]
    pub fn append<R: Copy>(
        &mut self,
        blocks: usize,
        write: impl FnOnce(&mut [Block<T>]) -> R,
        is_kept: impl FnOnce(R) -> bool,
    ) -> R {
        let result = write(self.reserve(blocks));
        self.used += if is_kept(result) { blocks } else { 0 };
        result
    }

    /// A copy of the key that starts at this block, with a spare block after it.
    pub fn copy(&self, start: usize) -> Box<[Block<T>]> {
        let key = trimmed(self.from(start)).iter().copied();
        key.chain([[T::default(); LANES]]).collect()
    }

    #[inline(always)]
    fn reserve(&mut self, blocks: usize) -> &mut [Block<T>] {
        let end = self.used + blocks + 1;
        if self.blocks.len() < end {
            grow(&mut self.blocks, end + (end / 4).min(MAX_SPARE_BLOCKS));
        }
        &mut self.blocks[self.used..end]
    }

    pub fn push(&mut self, key: &[Block<T>]) {
        self.reserve(key.len())[..key.len()].copy_from_slice(key);
        self.used += key.len();
    }
}

/// Lengthens a buffer, within the memory limit.
#[cold]
pub(crate) fn grow<T: Scalar>(blocks: &mut Vec<Block<T>>, len: usize) {
    limits::reserve((len - blocks.len()) * size_of::<Block<T>>());
    blocks.resize(len, [T::default(); LANES]);
}

/// A key, without whatever follows it.
#[inline(always)]
pub(crate) fn trimmed<T: Scalar>(key: &[Block<T>]) -> &[Block<T>] {
    &key[..key[0][0].into() as usize]
}
