//! The waiting states of one shard, in the order in which they are explored.

use std::collections::BTreeMap;

use borsh::{BorshDeserialize, BorshSerialize};

use super::antichain::ZoneId;
use super::paths::Link;

/// A rank keeps at most this much room, in states, beyond twice what it holds.
const SPARE: usize = 256;

/// All that is needed to explore a stored state.
#[derive(Clone, Copy, Debug, BorshSerialize, BorshDeserialize)]
pub(super) struct Waiting {
    /// Its entry, then its zone.
    place: u64,
    /// The word for its node; or the node's index, if it has one already.
    pub link: Link,
}

impl Waiting {
    #[inline(always)]
    pub fn new(entry: usize, zone: ZoneId, link: Link) -> Self {
        let place = (entry as u64) << ZoneId::BITS | u64::from(zone.0);
        Self { place, link }
    }

    #[inline(always)]
    pub fn entry(&self) -> usize {
        (self.place >> ZoneId::BITS) as usize
    }

    #[inline(always)]
    pub fn zone(&self) -> ZoneId {
        ZoneId(self.place as u32 % (1 << ZoneId::BITS))
    }
}

/// A state that goes before the ranked ones. Of all the shards' stacks, the highest stamp is next.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Stacked {
    pub waiting: Waiting,
    pub rank: u32,
    pub stamp: u64,
}

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Frontier {
    pub stack: Vec<Stacked>,
    /// What is left of the rank that is open, from the end.
    pub open: Vec<Waiting>,
    pub open_rank: u32,
    ranks: BTreeMap<u32, Vec<Waiting>>,
}

impl Frontier {
    #[inline(always)]
    pub fn push(&mut self, waiting: Waiting, rank: u32) {
        self.ranks.entry(rank).or_default().push(waiting);
    }

    #[inline(always)]
    pub fn has_ranks(&self) -> bool {
        !self.ranks.is_empty()
    }

    /// The lowest rank that is not open, and how many states have it.
    #[inline]
    pub fn next_rank(&self) -> Option<(u32, usize)> {
        let (&rank, states) = self.ranks.first_key_value()?;
        Some((rank, states.len()))
    }

    pub fn open_next_rank(&mut self) {
        (self.open_rank, self.open) = self.ranks.pop_first().unwrap_or_default();
        self.open.reverse();
    }

    /// Drops the open states from this one on.
    #[inline]
    pub fn close(&mut self, first: usize) {
        self.open.truncate(first);
        if self.open.capacity() > 2 * first + SPARE {
            self.open.shrink_to_fit();
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Waiting> {
        let stacked = self.stack.iter().rev().map(|it| &it.waiting);
        (stacked.chain(self.open.iter().rev())).chain(self.ranks.values().flatten())
    }

    pub fn rename(&mut self, rename: &mut dyn FnMut(ZoneId) -> ZoneId) {
        let stacked = self.stack.iter_mut().map(|it| &mut it.waiting);
        for waiting in (stacked.chain(&mut self.open)).chain(self.ranks.values_mut().flatten()) {
            *waiting = Waiting::new(waiting.entry(), rename(waiting.zone()), waiting.link);
        }
    }
}
