//! Interned keys. Workers add to it at the same time, without locks.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::SHARDS;
use crate::support::hash::{fold, hash_words};
use crate::zone::{Block, LANES, Lane, prefetch};

/// A worker takes this many blocks at a time, so that it seldom touches the shared end.
const SLAB: usize = 64;

/// Where a key starts in its pool, in blocks. Only a pool makes one, and it stays valid in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ZoneId(pub(super) u32);

/// Blocks that only their owner writes to.
#[derive(Default)]
pub(super) struct Slab {
    next: usize,
    end: usize,
    /// How many keys were added through this slab.
    pub keys: usize,
}

#[derive(Default)]
pub(super) struct Pool<T> {
    /// Each key is followed by at least one more block.
    blocks: Vec<Block<T>>,
    /// Open addressing: the upper half of a key's hash, then its start plus one; or 0.
    table: Vec<AtomicU64>,
}

/// The pool, while keys are being added.
pub(super) struct Interner<'a, T> {
    blocks: &'a mut Vec<Block<T>>,
    start: *mut Block<T>,
    table: &'a [AtomicU64],
    /// The blocks before this have been handed out and initialised.
    end: AtomicUsize,
    lanes: PhantomData<T>,
}

// SAFETY: a block is written only by the worker whose slab holds it, before its key is published
// with `Release`; other workers read only the blocks of keys that they found with `Acquire`.
unsafe impl<T: Lane> Sync for Interner<'_, T> {}

/// The first slot to probe. It grows with the hash, so that rehashing is sequential.
#[inline(always)]
pub(super) fn home(slot: u64, slots: usize) -> usize {
    (((slot >> 32) * slots as u64) >> 32) as usize
}

impl<T: Lane> Pool<T> {
    /// The key, and all the blocks after it.
    #[inline(always)]
    pub fn from(&self, zone: ZoneId) -> &[Block<T>] {
        &self.blocks[zone.0 as usize..]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.blocks[..])
    }

    /// Whether this many more blocks of keys can be numbered.
    pub fn has_room(&self, blocks: usize) -> bool {
        self.blocks.len() + Self::worst_case(blocks) < u32::MAX as usize
    }

    fn worst_case(blocks: usize) -> usize {
        3 * blocks + 2 * SLAB * SHARDS.min(blocks)
    }

    /// The size of the table that must replace the current one to hold this many keys, if any.
    pub fn growth(&self, keys: usize) -> Option<usize> {
        (keys * 4 >= self.table.len() * 3).then_some(keys * 2 + 16)
    }

    /// Prepares for `keys` keys in all, of which the new ones have at most `blocks` blocks.
    pub fn open(&mut self, keys: usize, blocks: usize) -> Interner<'_, T> {
        if let Some(slots) = self.growth(keys) {
            let mut table: Vec<_> = std::iter::repeat_with(AtomicU64::default)
                .take(slots)
                .collect();
            for slot in self
                .table
                .iter_mut()
                .map(|slot| *slot.get_mut())
                .filter(|&slot| slot != 0)
            {
                let mut index = home(slot, slots);
                while *table[index].get_mut() != 0 {
                    index = if index + 1 == slots { 0 } else { index + 1 };
                }
                *table[index].get_mut() = slot;
            }
            self.table = table;
        }
        self.blocks.reserve(Self::worst_case(blocks));
        Interner {
            start: self.blocks.as_mut_ptr(),
            end: AtomicUsize::new(self.blocks.len()),
            blocks: &mut self.blocks,
            table: &self.table,
            lanes: PhantomData,
        }
    }
}

impl<T: Lane> Interner<'_, T> {
    /// The key with this id, without whatever follows it.
    ///
    /// # Safety
    ///
    /// The id was given by [`Self::intern`] for this same pool.
    #[inline(always)]
    pub unsafe fn key(&self, zone: ZoneId) -> &[Block<T>] {
        // SAFETY: the id is of a published key, whose first entry is its length, and whose blocks
        // nobody writes any more.
        unsafe {
            let first = self.start.add(zone.0 as usize);
            std::slice::from_raw_parts(first, (*first)[0].into() as usize)
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, zone: ZoneId, blocks: usize) {
        for block in (0..=blocks.min(8)).step_by(2) {
            prefetch(self.start.wrapping_add(zone.0 as usize + block));
        }
    }

    /// Takes blocks from the shared end, and gives the first.
    fn take(&self, blocks: usize) -> usize {
        let first = self.end.fetch_add(blocks, Relaxed);
        if first + blocks > self.blocks.capacity() {
            self.end.fetch_sub(blocks, Relaxed);
            panic!("more keys were added than the pool was opened for");
        }
        for block in first..first + blocks {
            // SAFETY: the blocks are within the capacity, and were handed to this worker alone.
            unsafe { self.start.add(block).write([T::default(); LANES]) };
        }
        first
    }

    /// Copies a key into blocks of this worker's own.
    ///
    /// # Safety
    ///
    /// As for [`Self::intern`].
    unsafe fn place(&self, key: &[Block<T>], slab: &mut Slab) -> usize {
        assert_eq!(
            key[0][0].into(),
            key.len() as i64,
            "a key starts with its length"
        );
        let start = if key.len() > SLAB / 4 {
            self.take(key.len() + 1)
        } else {
            if slab.next + key.len() >= slab.end {
                slab.next = self.take(SLAB + key.len());
                slab.end = slab.next + SLAB + key.len();
            }
            slab.next += key.len();
            slab.next - key.len()
        };
        // SAFETY: the blocks were taken from this pool by this slab, and are not yet published.
        unsafe {
            self.start
                .add(start)
                .copy_from_nonoverlapping(key.as_ptr(), key.len())
        };
        start
    }

    /// The id of a key, which is added unless the pool has it.
    ///
    /// # Safety
    ///
    /// The slab is new, or has only been used with this same pool.
    #[inline]
    pub unsafe fn intern(&self, key: &[Block<T>], slab: &mut Slab) -> ZoneId {
        let tag = hash_key(key) & !u64::from(u32::MAX);
        let (mut index, mut placed) = (home(tag, self.table.len()), None);
        loop {
            let mut slot = self.table[index].load(Acquire);
            if slot == 0 {
                // If another worker wins the race with the same key, this copy is never used.
                // SAFETY: the caller vouches for the slab.
                let start = *placed.get_or_insert_with(|| unsafe { self.place(key, slab) });
                match self.table[index].compare_exchange(
                    0,
                    tag | (start as u64 + 1),
                    Release,
                    Acquire,
                ) {
                    Ok(_) => {
                        slab.keys += 1;
                        return ZoneId(start as u32);
                    }
                    Err(winner) => slot = winner,
                }
            }
            let zone = ZoneId(slot as u32 - 1);
            // SAFETY: the id comes from this pool's own table.
            if (slot ^ tag) >> 32 == 0 && unsafe { self.key(zone) } == key {
                return zone;
            }
            index = if index + 1 == self.table.len() {
                0
            } else {
                index + 1
            };
        }
    }
}

impl<T> Drop for Interner<'_, T> {
    fn drop(&mut self) {
        let end = (*self.end.get_mut()).min(self.blocks.capacity());
        if !std::thread::panicking() {
            // SAFETY: `take` has initialised every block before the end.
            unsafe { self.blocks.set_len(end) };
        }
    }
}

#[inline]
fn hash_key<T: Lane>(key: &[Block<T>]) -> u64 {
    const SECRETS: [u64; 4] = [
        0x2d35_8dcc_aa6c_78a5,
        0x8bb8_4b93_962e_acc9,
        0x4b33_a62e_d433_d4a3,
        0x4d5a_2da5_1de1_aa47,
    ];
    let bytes: &[u8] = bytemuck::cast_slice(key.as_flattened());
    let mut halves = [0_u64; 2];
    for chunk in bytes.as_chunks::<32>().0 {
        let words: [u64; 4] = bytemuck::cast(*chunk);
        halves = [0, 1].map(|half| {
            fold(
                words[2 * half] ^ SECRETS[2 * half],
                words[2 * half + 1] ^ SECRETS[2 * half + 1] ^ halves[half],
            )
        });
    }
    hash_words(&halves)
}
