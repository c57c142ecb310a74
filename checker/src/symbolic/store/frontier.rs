//! The waiting states of one shard, in the order in which they are explored.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use borsh::{BorshDeserialize, BorshSerialize};

use super::antichain::ZoneId;
use super::paths::Link;

/// The states in a full chunk of a queue.
const CHUNK: usize = 128;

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

/// The states of one rank. They lie in chunks of one size, so that the memory which one rank frees
/// serves the next.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Queue {
    /// The full chunks, and then the last.
    full: VecDeque<Vec<Waiting>>,
    last: Vec<Waiting>,
    /// How many states of the first chunk have been taken.
    taken: usize,
}

impl From<&[Waiting]> for Queue {
    fn from(states: &[Waiting]) -> Self {
        let (full, last) = states.as_chunks::<CHUNK>();
        Self {
            full: full.iter().map(Vec::from).collect(),
            last: last.to_vec(),
            taken: 0,
        }
    }
}

impl Queue {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.full.len() * CHUNK + self.last.len() - self.taken
    }

    #[inline(always)]
    fn push(&mut self, waiting: Waiting) {
        if self.last.len() == CHUNK {
            let full = std::mem::replace(&mut self.last, Vec::with_capacity(CHUNK));
            self.full.push_back(full);
        }
        self.last.push(waiting);
    }

    #[inline]
    pub fn first(&self) -> Option<&Waiting> {
        self.full.front().unwrap_or(&self.last).get(self.taken)
    }

    /// Moves the first states, at most so many, to the end of a list.
    #[inline]
    pub fn take(&mut self, count: usize, into: &mut Vec<Waiting>) {
        let end = into.len() + count.min(self.len());
        while into.len() < end {
            let rest = &self.full.front().unwrap_or(&self.last)[self.taken..];
            let taken = &rest[..rest.len().min(end - into.len())];
            into.extend_from_slice(taken);
            self.taken += taken.len();
            if self.taken == CHUNK && self.full.pop_front().is_some() {
                self.taken = 0;
            }
        }
    }

    fn iter(&self) -> impl Iterator<Item = &Waiting> {
        (self.full.iter().flatten().chain(&self.last)).skip(self.taken)
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut Waiting> {
        (self.full.iter_mut().flatten().chain(&mut self.last)).skip(self.taken)
    }
}

/// A value of the progress measure.
pub(crate) type Layer = i64;

/// What one shard holds for the other layers of a [sweep](super::sweep).
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Parked {
    /// The states that wait, each with its rank.
    pub layers: BTreeMap<Layer, Vec<(Waiting, u32)>>,
    /// The entries that are roots.
    pub roots: BTreeSet<usize>,
}

impl Parked {
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Waiting> {
        self.layers.values_mut().flatten().map(|it| &mut it.0)
    }

    /// Gives the entries that must be kept, in order, and from now on names each by its place
    /// among them.
    pub fn renumber(&mut self) -> Vec<usize> {
        let mut kept = self.roots.clone();
        kept.extend(self.iter_mut().map(|it| it.entry()));
        let kept = Vec::from_iter(kept);
        let place = |entry: usize| kept.partition_point(|&it| it < entry);
        self.roots = self.roots.iter().copied().map(place).collect();
        for waiting in self.iter_mut() {
            *waiting = Waiting::new(place(waiting.entry()), waiting.zone(), waiting.link);
        }
        kept
    }
}

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Frontier {
    pub stack: Vec<Stacked>,
    /// What is left of the rank that is open.
    pub open: Queue,
    pub open_rank: u32,
    ranks: BTreeMap<u32, Queue>,
    pub parked: Parked,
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
    }

    pub fn iter(&self) -> impl Iterator<Item = &Waiting> {
        let stacked = self.stack.iter().rev().map(|it| &it.waiting);
        (stacked.chain(self.open.iter())).chain(self.ranks.values().flat_map(Queue::iter))
    }

    pub fn rename(&mut self, rename: &mut dyn FnMut(ZoneId) -> ZoneId) {
        let stacked = self.stack.iter_mut().map(|it| &mut it.waiting);
        let queues = self.ranks.values_mut().chain([&mut self.open]);
        let others = stacked.chain(self.parked.iter_mut());
        for waiting in others.chain(queues.flat_map(Queue::iter_mut)) {
            *waiting = Waiting::new(waiting.entry(), rename(waiting.zone()), waiting.link);
        }
    }
}
