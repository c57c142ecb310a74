//! The passed and waiting states.
//!
//! A search alternates between reading the store and adding to it. While it adds, each shard
//! belongs to one worker, and takes its successors in an order that does not depend on the workers.
//! So there are no locks, and the contents are the same for any number of threads.
//!
//! The unsafe calls of the pool rest on one invariant: every zone id and every slab in a store's
//! shards belongs to that store's pool. Only [`Store::collect`] replaces the pool, and it renews
//! them all.
#![allow(unsafe_code)]

mod buffer;
mod lists;
mod pool;
mod shard;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

pub(crate) use buffer::{Candidate, SuccessorBuffer};
pub(crate) use pool::ZoneId;

use crate::limits::Limits;
use crate::support::hash::hash_words;
use crate::zone::{Block, Kernels, Lane, prefetch, trimmed};
use crate::{Obstacle, Undecided};
use pool::{Pool, Slab};
use shard::{Node, Shard, Tools};

const SHARDS: usize = 64;
/// A smaller pool is not worth collecting.
const SMALL_POOL_BYTES: usize = 1 << 22;

/// A symbolic state that is or was stored: its index in its shard, then the shard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(u32);

impl NodeId {
    /// The parent of the initial states.
    pub const ROOT: Self = Self(u32::MAX);

    #[inline(always)]
    fn shard(self) -> usize {
        self.0 as usize % SHARDS
    }

    #[inline(always)]
    fn index(self) -> usize {
        self.0 as usize / SHARDS
    }
}

/// All that is needed to explore a stored state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Waiting {
    pub node: NodeId,
    entry: u32,
    pub zone: ZoneId,
    /// Lower ranks are explored first.
    pub rank: u32,
}

impl Waiting {
    /// Is the same exactly for the zones of one discrete state.
    #[inline(always)]
    pub fn discrete(&self) -> u64 {
        (self.node.shard() as u64) << 32 | u64::from(self.entry)
    }
}

/// How the successors of a round are added.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Insertion {
    /// Successor by successor, in the order in which they were computed.
    InOrder,
    /// Shard by shard, from sorted buffers; with true, by all the workers.
    ByShard(bool),
}

/// How much a store holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Statistics {
    pub discrete: usize,
    pub stored: usize,
    pub subsumed: usize,
    keys: usize,
    fullest: usize,
}

impl Statistics {
    #[inline(always)]
    fn include(&mut self, shard: &Shard) {
        self.discrete += shard.states;
        self.stored += shard.nodes.len() - shard.subsumed;
        self.subsumed += shard.subsumed;
        self.keys += shard.slab.keys;
        self.fullest = self.fullest.max(shard.nodes.len());
    }

    /// Takes out a shard that is about to grow.
    #[inline(always)]
    fn exclude(&mut self, shard: &Shard) {
        self.discrete -= shard.states;
        self.stored -= shard.nodes.len() - shard.subsumed;
        self.subsumed -= shard.subsumed;
        self.keys -= shard.slab.keys;
    }

    fn of(shards: &[Shard]) -> Self {
        let mut statistics = Self::default();
        shards.iter().for_each(|shard| statistics.include(shard));
        statistics
    }
}

/// How many nodes each shard had at some time.
pub(crate) struct Mark([usize; SHARDS]);

impl Default for Mark {
    fn default() -> Self {
        Self([0; SHARDS])
    }
}

/// Symbolic states of which none subsumes another, and the paths to them.
pub(crate) struct Store<T> {
    shards: Vec<Shard>,
    pool: Pool<T>,
    kernels: Kernels<T>,
    statistics: Statistics,
    /// [`Statistics::subsumed`] when the pool was last collected.
    collected: usize,
}

impl<T: Lane> Store<T> {
    /// An empty store, for packed states of this many words.
    pub fn new(words: usize) -> Self {
        Self {
            shards: (0..SHARDS)
                .map(|number| Shard::new(number, words))
                .collect(),
            pool: Pool::default(),
            kernels: Kernels::fastest(),
            statistics: Statistics::default(),
            collected: 0,
        }
    }

    pub fn statistics(&self) -> Statistics {
        self.statistics
    }

    #[inline(always)]
    fn node(&self, node: NodeId) -> &Node {
        &self.shards[node.shard()].nodes[node.index()]
    }

    #[inline(always)]
    pub fn state(&self, waiting: &Waiting) -> &[u64] {
        self.shards[waiting.node.shard()].state(waiting.entry)
    }

    /// The key, and at least one more block.
    #[inline(always)]
    pub fn key(&self, waiting: &Waiting) -> &[Block<T>] {
        self.pool.from(waiting.zone)
    }

    #[inline(always)]
    pub fn prefetch(&self, waiting: &Waiting) {
        self.shards[waiting.node.shard()].prefetch_state(waiting.entry);
        prefetch(self.node(waiting.node));
        self.key(waiting)
            .iter()
            .step_by(2)
            .take(4)
            .for_each(|block| prefetch(block));
    }

    #[inline(always)]
    pub fn is_subsumed(&self, node: NodeId) -> bool {
        self.node(node).is_subsumed()
    }

    #[inline(always)]
    pub fn set_explored(&self, node: NodeId) {
        self.node(node).set_explored();
    }

    /// The tags that lead to a node, starting with the number of its initial state.
    pub fn route(&self, node: NodeId) -> Vec<u32> {
        let parent =
            |&node: &NodeId| Some(self.node(node).parent).filter(|&parent| parent != NodeId::ROOT);
        let mut tags: Vec<_> = std::iter::successors(Some(node), parent)
            .map(|node| self.node(node).tag())
            .collect();
        tags.reverse();
        tags
    }

    /// The states stored since a mark, which moves to the present.
    pub fn since(&self, mark: &mut Mark) -> impl Iterator<Item = Waiting> {
        let old = std::mem::replace(
            mark,
            Mark(std::array::from_fn(|shard| self.shards[shard].nodes.len())),
        );
        self.shards
            .iter()
            .enumerate()
            .flat_map(move |(number, shard)| {
                let first = old.0[number];
                shard
                    .members()
                    .filter(move |(_, member)| member.node() as usize >= first)
                    .map(move |(entry, member)| {
                        let node = NodeId(member.node() * SHARDS as u32 + number as u32);
                        Waiting {
                            node,
                            entry,
                            zone: member.zone(),
                            rank: 0,
                        }
                    })
            })
    }

    /// Whether a stored state subsumes this one.
    pub fn subsumes(&self, state: &[u64], key: &[Block<T>]) -> bool {
        let hash = hash_words(state);
        self.shards[buffer::shard_of(hash)].subsumes(hash, state, key, &self.pool, &self.kernels)
    }

    /// Checks that these successors can be numbered, and that the pool may grow for them.
    pub fn has_room(
        &self,
        buffers: &[SuccessorBuffer<T>],
        limits: &Limits,
    ) -> Result<(), Undecided> {
        let (keys, blocks) = volume(buffers);
        if self.statistics.fullest + keys >= u32::MAX as usize / SHARDS
            || !self.pool.has_room(blocks)
        {
            return Err(Obstacle::TooManyStates.into());
        }
        let slots = self.pool.growth(self.statistics.keys + keys);
        slots.map_or(Ok(()), |slots| limits.afford(slots * size_of::<u64>()))
    }

    /// Stores the successors that nothing subsumes, and reports each with whether it replaces a
    /// state that had been explored.
    pub fn add(
        &mut self,
        buffers: &[SuccessorBuffer<T>],
        insertion: Insertion,
        mut stored: impl FnMut(Waiting, bool),
    ) {
        let (keys, blocks) = volume(buffers);
        let pool = self.pool.open(self.statistics.keys + keys, blocks);
        let tools = Tools {
            pool: &pool,
            kernels: &self.kernels,
        };
        let mut report = |shard: &mut Shard| {
            shard
                .fresh
                .drain(..)
                .for_each(|(waiting, corrects)| stored(waiting, corrects))
        };
        let fill = |batches: &mut Vec<_>, (number, shard): (usize, &mut Shard)| {
            batches.clear();
            buffers
                .iter()
                .for_each(|buffer| batches.extend(buffer.for_shard(number)));
            shard.add_all(batches, &tools);
        };
        match insertion {
            Insertion::InOrder => {
                for batch in buffers.iter().flat_map(SuccessorBuffer::in_order) {
                    let shard = &mut self.shards[buffer::shard_of(batch.hash)];
                    self.statistics.exclude(shard);
                    shard.add(&batch, &tools);
                    self.statistics.include(shard);
                    report(shard);
                }
                // A narrow search has a round for every few states, and cannot visit each shard.
                debug_assert_eq!(self.statistics, Statistics::of(&self.shards));
                return;
            }
            Insertion::ByShard(true) => {
                self.shards
                    .par_iter_mut()
                    .enumerate()
                    .with_max_len(2)
                    .for_each_init(Vec::new, fill);
            }
            Insertion::ByShard(false) => {
                let mut batches = Vec::new();
                self.shards
                    .iter_mut()
                    .enumerate()
                    .for_each(|shard| fill(&mut batches, shard));
            }
        }
        self.shards.iter_mut().for_each(report);
        self.statistics = Statistics::of(&self.shards);
    }

    /// Whether to [collect](Self::collect): the pool is a large part of the store, half of it may
    /// belong to subsumed states, and the limits leave room for a copy.
    pub fn should_collect(&self, limits: &Limits) -> bool {
        let (statistics, bytes) = (self.statistics, self.pool.bytes());
        bytes > SMALL_POOL_BYTES.max(32 * statistics.stored)
            && 2 * (statistics.subsumed - self.collected) > statistics.keys.max(statistics.stored)
            && limits.afford(bytes + 16 * statistics.keys).is_ok()
    }

    /// Frees the zones of subsumed states, except those of the given waiting ones.
    pub fn collect<'w>(&mut self, waiting: impl Iterator<Item = &'w mut Waiting>) {
        let (old, mut slab) = (std::mem::take(&mut self.pool), Slab::default());
        let pool = self
            .pool
            .open(self.statistics.keys, old.bytes() / size_of::<Block<T>>());
        // SAFETY: the slab is new.
        let mut rename = |zone| unsafe { pool.intern(trimmed(old.from(zone)), &mut slab) };
        for shard in &mut self.shards {
            shard.rename(&mut rename);
            shard.slab = Slab::default();
        }
        waiting.for_each(|waiting| waiting.zone = rename(waiting.zone));
        (self.statistics.keys, self.collected) = (slab.keys, self.statistics.subsumed);
        self.shards[0].slab = slab;
    }
}

/// How many keys the buffers hold, and how many blocks.
fn volume<T: Lane>(buffers: &[SuccessorBuffer<T>]) -> (usize, usize) {
    buffers.iter().fold((0, 0), |(keys, blocks), buffer| {
        (keys + buffer.candidates.len(), blocks + buffer.keys.len())
    })
}
