//! A hash table whose keys and values are each a fixed number of words.

use borsh::{BorshDeserialize, BorshSerialize};

use super::arena::Arena;
use super::slots::Slots;
use crate::support::hash::hash_words;

/// The entries are numbered in the order in which they came. A key's hash is [`hash_words`], but
/// for the bits that choose a shard.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Table {
    /// The words of a key, and of a key with its value.
    key: usize,
    stride: usize,
    words: Arena<u64>,
    slots: Slots,
}

impl Table {
    pub fn new(key: usize, value: usize) -> Self {
        Self {
            key,
            stride: key + value,
            words: Arena::default(),
            slots: Slots::default(),
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline(always)]
    pub fn key(&self, entry: usize) -> &[u64] {
        &self.words[entry * self.stride..][..self.key]
    }

    #[inline(always)]
    pub fn value(&self, entry: usize) -> &[u64] {
        &self.words[entry * self.stride + self.key..(entry + 1) * self.stride]
    }

    #[inline(always)]
    pub fn value_mut(&mut self, entry: usize) -> &mut [u64] {
        &mut self.words[entry * self.stride + self.key..(entry + 1) * self.stride]
    }

    #[inline(always)]
    pub fn prefetch_slot(&self, hash: u64) {
        self.slots.prefetch(hash);
    }

    #[inline(always)]
    pub fn prefetch(&self, entry: usize) {
        self.words.prefetch(entry * self.stride);
        self.words.prefetch((entry + 1) * self.stride - 1);
    }

    /// The entry that a key with this hash most likely has, found without reading any key.
    #[inline(always)]
    pub fn guess(&self, hash: u64) -> Option<usize> {
        self.slots.find(hash, |_| true).ok()
    }

    #[inline(always)]
    fn has(&self, entry: usize, key: &[u64]) -> bool {
        // A key is a few words, for which this beats a call of `memcmp`.
        self.key(entry).iter().zip(key).all(|(a, b)| a == b)
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, key: &[u64]) -> Option<usize> {
        self.slots.find(hash, |entry| self.has(entry, key)).ok()
    }

    /// The entry of a key, which is added with a value of zeros unless it is there.
    #[inline(always)]
    pub fn entry(&mut self, hash: u64, key: &[u64]) -> usize {
        let len = self.len();
        if self.slots.is_full(len) {
            let keys = self.words.chunks_exact(self.stride);
            let hashes = keys.map(|entry| hash_words(&entry[..self.key]));
            self.slots.rebuild(len, len, hashes.zip(0..));
        }
        let found = self.slots.find(hash, |entry| self.has(entry, key));
        found.unwrap_or_else(|vacancy| {
            self.slots.insert(vacancy, hash, len);
            match (self.words.lengthen(self.stride), key) {
                ([first, ..], &[word]) => *first = word,
                (words, _) => words[..key.len()].copy_from_slice(key),
            }
            len
        })
    }

    /// A table of only these entries, in this order.
    pub fn only(&self, entries: &[usize]) -> Self {
        let mut table = Self::new(self.key, self.stride - self.key);
        for &entry in entries {
            let new = table.entry(hash_words(self.key(entry)), self.key(entry));
            table.value_mut(new).copy_from_slice(self.value(entry));
        }
        table
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.slots.clear();
    }
}
