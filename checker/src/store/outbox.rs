//! The successors that one task has computed, on their way to the shards.

use super::{NodeId, SHARDS, hash_words};
use crate::successor::Keys;
use crate::zone::{Block, Lane};

/// How a successor was reached, and its place in the search order.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub parent: NodeId,
    pub tag: u32,
    pub rank: u32,
}

#[derive(Clone, Copy)]
struct Record {
    hash: u64,
    /// Where its candidates and keys start; those of the next record end them.
    candidates: u32,
    keys: u32,
}

/// The zones that one step leads to, all in one discrete state.
pub(super) struct Parcel<'a, T> {
    pub hash: u64,
    pub state: &'a [u64],
    pub candidates: &'a [Candidate],
    pub keys: &'a [Block<T>],
    pub key_size: usize,
}

#[repr(align(128))]
pub(crate) struct Outbox<T> {
    words: usize,
    /// The last one is open.
    records: Vec<Record>,
    states: Vec<u64>,
    pub candidates: Vec<Candidate>,
    pub keys: Keys<T>,
    /// The records, by shard, and where each shard's start.
    sorted: Vec<u32>,
    starts: [u32; SHARDS + 1],
}

#[inline(always)]
pub(super) fn shard_of(hash: u64) -> usize {
    hash as usize % SHARDS
}

impl<T: Lane> Outbox<T> {
    /// For states of this many words.
    pub fn new(words: usize) -> Self {
        Self {
            words,
            records: vec![Record {
                hash: 0,
                candidates: 0,
                keys: 0,
            }],
            states: Vec::new(),
            candidates: Vec::new(),
            keys: Keys::default(),
            sorted: Vec::new(),
            starts: [0; SHARDS + 1],
        }
    }

    pub fn clear(&mut self) {
        self.records.truncate(1);
        self.states.clear();
        self.candidates.clear();
        self.keys.truncate(0);
    }

    pub fn parcels(&self) -> usize {
        self.records.len() - 1
    }

    /// Assigns the candidates and keys that were added since the last call to a discrete state.
    #[inline]
    pub fn seal(&mut self, state: &[u64]) {
        let open = self.records.last_mut().expect("one record is open");
        let candidates = self.candidates.len() as u32;
        if candidates != open.candidates {
            open.hash = hash_words(state);
            self.states.extend(state.iter().copied());
            self.records.push(Record {
                hash: 0,
                candidates,
                keys: self.keys.len() as u32,
            });
        }
    }

    /// Prepares for [`Self::for_shard`].
    pub fn sort(&mut self) {
        let records = &self.records[..self.records.len() - 1];
        self.starts.fill(0);
        records
            .iter()
            .for_each(|record| self.starts[shard_of(record.hash)] += 1);
        for shard in 0..SHARDS {
            self.starts[shard + 1] += self.starts[shard];
        }
        self.sorted.resize(records.len(), 0);
        for (index, record) in records.iter().enumerate().rev() {
            let start = &mut self.starts[shard_of(record.hash)];
            *start -= 1;
            self.sorted[*start as usize] = index as u32;
        }
    }

    #[inline(always)]
    pub(super) fn parcel(&self, index: usize) -> Parcel<'_, T> {
        let (record, next) = (self.records[index], self.records[index + 1]);
        let (count, blocks) = (next.candidates - record.candidates, next.keys - record.keys);
        Parcel {
            hash: record.hash,
            state: &self.states[index * self.words..][..self.words],
            candidates: &self.candidates[record.candidates as usize..][..count as usize],
            keys: &self.keys.from(record.keys as usize)[..blocks as usize],
            key_size: if count == 1 { blocks } else { blocks / count } as usize,
        }
    }

    pub(super) fn for_shard(&self, shard: usize) -> impl Iterator<Item = Parcel<'_, T>> {
        let indices = &self.sorted[self.starts[shard] as usize..self.starts[shard + 1] as usize];
        indices.iter().map(|&index| self.parcel(index as usize))
    }
}
