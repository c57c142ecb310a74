//! The keys of one shard's zones. Equal keys are stored once.

use borsh::{BorshDeserialize, BorshSerialize};

use super::antichain::ZoneId;
use super::arena::Arena;
use super::slots::Slots;
use crate::support::hash::{fold, hash_words};
use crate::zone::{Block, Lane, trimmed};

/// A key's id is the block at which it starts.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Pool<T: Lane> {
    /// The keys, then the spare block that the kernels need after the last.
    blocks: Arena<Block<T>>,
    slots: Slots,
}

impl<T: Lane> Pool<T> {
    pub fn keys(&self) -> usize {
        self.slots.len()
    }

    pub fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// The key, and all the blocks after it.
    #[inline(always)]
    pub fn from(&self, zone: ZoneId) -> &[Block<T>] {
        &self.blocks[zone.0 as usize..]
    }

    /// Asks for the start of a key that has about this many blocks.
    #[inline(always)]
    pub fn prefetch(&self, zone: ZoneId, blocks: usize) {
        for block in (0..=blocks.min(8)).step_by(2) {
            self.blocks.prefetch(zone.0 as usize + block);
        }
    }

    /// The id of a key, which is added unless the pool has it.
    #[inline]
    pub fn intern(&mut self, key: &[Block<T>]) -> ZoneId {
        if self.slots.is_full(self.blocks.len()) {
            self.index(self.keys());
        }
        let hash = hash_key(key);
        let is_it = |start: usize| self.blocks[start..].starts_with(key);
        match self.slots.find(hash, is_it) {
            Ok(start) => ZoneId(start as u32),
            Err(vacancy) => {
                let zone = self.append(key);
                self.slots.insert(vacancy, hash, zone.0 as usize);
                zone
            }
        }
    }

    #[inline]
    fn append(&mut self, key: &[Block<T>]) -> ZoneId {
        let start = self.blocks.len().saturating_sub(1);
        (self.blocks).lengthen(start + key.len() + 1 - self.blocks.len());
        self.blocks[start..][..key.len()].copy_from_slice(key);
        ZoneId(start as u32)
    }

    /// Builds the index anew, for so many keys.
    #[cold]
    fn index(&mut self, keys: usize) {
        let mut end = 0;
        let hashes = (0..keys).map(|_| {
            let (start, key) = (end, trimmed(&self.blocks[end..]));
            end += key.len();
            (hash_key(key), start)
        });
        self.slots.rebuild(keys, self.blocks.len(), hashes);
    }

    /// Keeps only the keys whose ids `holders` has renamed.
    pub fn collect(&mut self, holders: impl FnOnce(&mut dyn FnMut(ZoneId) -> ZoneId)) {
        let old = std::mem::take(&mut self.blocks);
        let (mut renamed, mut keys) = (Arena::<u32>::default(), 0);
        let renamed = renamed.lengthen(old.len());
        holders(&mut |ZoneId(start)| {
            // The new id plus one; or 0.
            let new = &mut renamed[start as usize];
            if *new == 0 {
                *new = self.append(trimmed(&old[start as usize..])).0 + 1;
                keys += 1;
            }
            ZoneId(*new - 1)
        });
        self.index(keys);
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
