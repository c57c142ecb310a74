//! The successors that one task has computed, on their way to the shards.

use super::{NodeId, SHARDS};
use crate::support::hash::hash_words;
use crate::zone::{Block, Keys, Lane};

/// How a successor was reached, and its place in the search order.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub parent: NodeId,
    pub tag: u32,
    pub rank: u32,
}

/// Where the parts of a batch are.
#[derive(Clone, Copy, Default)]
struct Record {
    hash: u64,
    state: u32,
    candidates: u32,
    count: u32,
    keys: u32,
    key_size: u32,
}

/// The zones that one step leads to, all in one discrete state.
pub(super) struct ZoneBatch<'a, T> {
    pub hash: u64,
    pub state: &'a [u64],
    pub candidates: &'a [Candidate],
    pub keys: &'a [Block<T>],
    pub key_size: usize,
}

/// Successors that are yet to be added to the store. Aligned so that two workers never share a
/// cache line.
#[repr(align(128))]
pub(crate) struct SuccessorBuffer<T> {
    words: usize,
    records: Vec<Record>,
    /// How many candidates and blocks of keys belong to the records.
    sealed: (u32, u32),
    states: Vec<u64>,
    pub candidates: Vec<Candidate>,
    pub keys: Keys<T>,
    /// The records, by shard, and where each shard's start.
    sorted: Vec<Record>,
    starts: [u32; SHARDS + 1],
}

#[inline(always)]
pub(super) fn shard_of(hash: u64) -> usize {
    hash as usize % SHARDS
}

impl<T: Lane> SuccessorBuffer<T> {
    /// An empty buffer, for packed states of this many words.
    pub fn new(words: usize) -> Self {
        Self {
            words,
            records: Vec::new(),
            sealed: (0, 0),
            states: Vec::new(),
            candidates: Vec::new(),
            keys: Keys::default(),
            sorted: Vec::new(),
            starts: [0; SHARDS + 1],
        }
    }

    pub fn clear(&mut self) {
        self.records.clear();
        self.sealed = (0, 0);
        self.states.clear();
        self.candidates.clear();
        self.keys.truncate(0);
    }

    /// The bytes of the keys and discrete states in the buffer.
    pub fn bytes(&self) -> usize {
        self.keys.bytes() + size_of_val(&self.states[..])
    }

    /// Assigns the candidates and keys that were added since the last call to a discrete state.
    #[inline]
    pub fn seal(&mut self, state: &[u64]) {
        let (candidates, keys) = self.sealed;
        self.sealed = (self.candidates.len() as u32, self.keys.len() as u32);
        let (count, blocks) = (self.sealed.0 - candidates, self.sealed.1 - keys);
        if count != 0 {
            self.records.push(Record {
                hash: hash_words(state),
                state: self.states.len() as u32,
                candidates,
                count,
                keys,
                key_size: if count == 1 { blocks } else { blocks / count },
            });
            match state {
                &[word] => self.states.push(word),
                _ => self.states.extend_from_slice(state),
            }
        }
    }

    /// Replaces the buffer's contents by one state, to which no path is kept.
    pub fn hold_only(&mut self, state: &[u64], key: &[Block<T>]) {
        self.clear();
        self.keys.push(key);
        self.candidates.push(Candidate {
            parent: NodeId::ROOT,
            tag: 0,
            rank: 0,
        });
        self.seal(state);
    }

    /// Prepares for [`Self::for_shard`].
    pub fn sort(&mut self) {
        let records = &self.records;
        self.starts.fill(0);
        records
            .iter()
            .for_each(|record| self.starts[shard_of(record.hash)] += 1);
        for shard in 0..SHARDS {
            self.starts[shard + 1] += self.starts[shard];
        }
        self.sorted.resize(records.len(), Record::default());
        for &record in records.iter().rev() {
            let start = &mut self.starts[shard_of(record.hash)];
            *start -= 1;
            self.sorted[*start as usize] = record;
        }
    }

    #[inline(always)]
    fn batch(&self, record: &Record) -> ZoneBatch<'_, T> {
        let (count, key_size) = (record.count as usize, record.key_size as usize);
        ZoneBatch {
            hash: record.hash,
            state: &self.states[record.state as usize..][..self.words],
            candidates: &self.candidates[record.candidates as usize..][..count],
            keys: &self.keys.from(record.keys as usize)[..count * key_size],
            key_size,
        }
    }

    pub(super) fn in_order(&self) -> impl Iterator<Item = ZoneBatch<'_, T>> {
        self.records.iter().map(|record| self.batch(record))
    }

    pub(super) fn for_shard(&self, shard: usize) -> impl Iterator<Item = ZoneBatch<'_, T>> {
        let records = &self.sorted[self.starts[shard] as usize..self.starts[shard + 1] as usize];
        records.iter().map(|record| self.batch(record))
    }
}
