//! A hash index of items that lie elsewhere, with open addressing.
//!
//! A slot holds an item's position plus one, under some bits of its hash. It has as few bytes as
//! that needs, from four to eight.

use borsh::{BorshDeserialize, BorshSerialize};

use super::arena::Arena;

/// The bits of a hash that count. The store's own tests keep a few, so that most items collide.
const HASH_BITS: u64 = if cfg!(test) { 0xf << 60 | 1 << 31 } else { !0 };
/// A slot holds at least this many bits of the hash.
const TAG_BITS: u32 = 6;
/// The lowest bits of a hash choose the shard, and so tell no two of its items apart.
const LEAST_POSITION_BITS: u32 = 8;
/// How many items ahead a slot is fetched, when the index is built again.
const LOOKAHEAD: usize = 16;

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Slots {
    /// The slots, then enough spare bytes to read the last as a word.
    bytes: Arena<u8>,
    slots: usize,
    width: usize,
    /// The bits of a slot that hold the position, and those that hold the hash.
    position: u64,
    tag: u64,
    len: usize,
}

/// The slot at which a search has ended.
pub(super) struct Vacancy(usize);

impl Slots {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash & HASH_BITS) * self.slots as u128) >> 64) as usize * self.width
    }

    #[inline(always)]
    fn word(&self, at: usize) -> u64 {
        let bytes = self.bytes.get(at..at + 8).and_then(<[u8]>::first_chunk);
        bytes.map_or(0, |&bytes| u64::from_le_bytes(bytes))
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        self.bytes.prefetch(self.home(hash));
    }

    /// The position of an item with this hash that passes the test.
    #[inline(always)]
    pub fn find(&self, hash: u64, is_it: impl Fn(usize) -> bool) -> Result<usize, Vacancy> {
        let (mut at, end) = (self.home(hash), self.slots * self.width);
        loop {
            let slot = self.word(at);
            let Some(position) = ((slot & self.position) as usize).checked_sub(1) else {
                return Err(Vacancy(at));
            };
            if (slot ^ hash & HASH_BITS) & self.tag == 0 && is_it(position) {
                return Ok(position);
            }
            at += self.width;
            at = if at == end { 0 } else { at };
        }
    }

    /// Whether the index must be [rebuilt](Self::rebuild) before an item at this position is sought
    /// a vacancy.
    #[inline(always)]
    pub fn is_full(&self, position: usize) -> bool {
        self.len * 5 >= self.slots * 4 || position as u64 >= self.position
    }

    #[inline(always)]
    pub fn insert(&mut self, Vacancy(at): Vacancy, hash: u64, position: usize) {
        let word = self.word(at) | hash & HASH_BITS & self.tag | (position as u64 + 1);
        self.bytes[at..at + 8].copy_from_slice(&word.to_le_bytes());
        self.len += 1;
    }

    /// Replaces the contents by `count` items, each a hash and a position below `end`, and leaves
    /// room for half as many again.
    #[cold]
    pub fn rebuild(&mut self, count: usize, end: usize, items: impl Iterator<Item = (u64, usize)>) {
        let position_bits = ((end + 1).ilog2() + 2).max(LEAST_POSITION_BITS);
        self.width = (position_bits + TAG_BITS).div_ceil(8).clamp(4, 8) as usize;
        self.position = (1 << position_bits) - 1;
        self.tag = u64::MAX >> (64 - 8 * self.width) & !self.position;
        // A small index grows faster, as its memory does not matter.
        self.slots = (count * 15 / 8).max(4 * count.min(1 << 10) + 16);
        self.clear();
        let (mut items, mut ahead) = (items, [(0, 0); LOOKAHEAD]);
        for index in 0..count + LOOKAHEAD {
            let next = items.next().unwrap_or_default();
            self.prefetch(next.0);
            let (hash, position) = std::mem::replace(&mut ahead[index % LOOKAHEAD], next);
            if index >= LOOKAHEAD
                && let Err(vacancy) = self.find(hash, |_| false)
            {
                self.insert(vacancy, hash, position);
            }
        }
    }

    /// Forgets the items, and keeps the room.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.bytes.lengthen(self.slots * self.width + 8);
        self.len = 0;
    }
}
