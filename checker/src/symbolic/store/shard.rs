//! The discrete states with one hash remainder, their zones, and the paths to them.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::buffer::{Candidate, ZoneBatch};
use super::lists::{ListId, Lists, Member};
use super::pool::{Interner, Pool, Slab, ZoneId, home};
use super::{NodeId, SHARDS, Waiting};
use crate::zone::{Block, Kernels, Lane, prefetch};

/// In place of a zone, marks an entry whose zones are in a list.
const LIST: u64 = (u32::MAX as u64) << 32;
const SUBSUMED: u32 = 1 << 31;
const EXPLORED: u32 = 1 << 30;
/// How many batches ahead each level of the store is fetched.
const LOOKAHEAD: usize = 8;

/// How a symbolic state was reached. It outlives the state's zone.
pub(super) struct Node {
    pub parent: NodeId,
    /// The step's tag, under two flags.
    marks: AtomicU32,
}

impl Node {
    pub fn tag(&self) -> u32 {
        self.marks.load(Relaxed) & !(SUBSUMED | EXPLORED)
    }

    #[inline(always)]
    pub fn is_subsumed(&self) -> bool {
        self.marks.load(Relaxed) & SUBSUMED != 0
    }

    /// Only the one worker that explores the node calls this, and nothing is added meanwhile.
    #[inline(always)]
    pub fn set_explored(&self) {
        self.marks
            .store(self.marks.load(Relaxed) | EXPLORED, Relaxed);
    }
}

/// Aligned so that two workers never share a cache line.
#[repr(align(128))]
pub(super) struct Shard {
    number: u32,
    /// The words of one entry: the packed state, then its [`Member`] or its list.
    stride: usize,
    /// Open addressing: the upper half of a state's hash, then its entry's index plus one; or 0.
    slots: Vec<u64>,
    entries: Vec<u64>,
    pub states: usize,
    pub nodes: Vec<Node>,
    lists: Lists,
    pub slab: Slab,
    /// How many nodes have been subsumed.
    pub subsumed: usize,
    /// The states stored since the last round, each with whether it replaces an explored one.
    pub fresh: Vec<(Waiting, bool)>,
    doomed: Vec<usize>,
}

/// What adding to a shard needs.
pub(super) struct Tools<'a, 'p, T> {
    pub pool: &'a Interner<'p, T>,
    pub kernels: &'a Kernels<T>,
}

/// The last word of an entry whose zones are in this list.
#[inline(always)]
fn head_of(list: ListId) -> u64 {
    LIST | u64::from(list.0)
}

/// The bits that are set, from the highest.
#[inline(always)]
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let highest = bits.checked_ilog2()?;
        bits ^= 1 << highest;
        Some(highest as usize)
    })
}

impl Shard {
    pub fn new(number: usize, words: usize) -> Self {
        Self {
            number: number as u32,
            stride: words + 1,
            slots: Vec::new(),
            entries: Vec::new(),
            states: 0,
            nodes: Vec::new(),
            lists: Lists::default(),
            slab: Slab::default(),
            subsumed: 0,
            fresh: Vec::new(),
            doomed: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn state(&self, entry: u32) -> &[u64] {
        &self.entries[entry as usize * self.stride..][..self.stride - 1]
    }

    #[inline(always)]
    pub fn prefetch_state(&self, entry: u32) {
        prefetch(
            self.entries
                .as_ptr()
                .wrapping_add(entry as usize * self.stride),
        );
    }

    #[inline(always)]
    fn head(&self, entry: usize) -> usize {
        entry * self.stride + self.stride - 1
    }

    /// Shards start at different sizes and grow by half, so that memory use rises smoothly.
    #[cold]
    fn grow(&mut self) {
        let size = (self.slots.len() * 3 / 2).max(16 + self.number as usize / 8);
        for slot in std::mem::replace(&mut self.slots, vec![0; size])
            .into_iter()
            .filter(|&slot| slot != 0)
        {
            let mut index = home(slot, size);
            while self.slots[index] != 0 {
                index = if index + 1 == size { 0 } else { index + 1 };
            }
            self.slots[index] = slot;
        }
    }

    /// The entry of a state with this hash that passes the test, or else the vacant slot for it.
    #[inline(always)]
    fn probe(&self, hash: u64, is_it: impl Fn(u32) -> bool) -> Result<u32, usize> {
        let mut index = home(hash, self.slots.len());
        loop {
            match self.slots[index] {
                0 => return Err(index),
                slot if (slot ^ hash) >> 32 == 0 && is_it(slot as u32 - 1) => {
                    return Ok(slot as u32 - 1);
                }
                _ => {
                    index = if index + 1 == self.slots.len() {
                        0
                    } else {
                        index + 1
                    }
                }
            }
        }
    }

    /// The entry of a state with this hash, or else the vacant slot for it.
    #[inline(always)]
    fn find(&self, hash: u64, state: &[u64]) -> Result<u32, usize> {
        // Most states are a word or two, for which this beats a call of `memcmp`.
        self.probe(hash, |entry| {
            self.state(entry).iter().zip(state).all(|(a, b)| a == b)
        })
    }

    /// Whether a zone that it holds for a state with this hash subsumes a key.
    pub fn subsumes<T: Lane>(
        &self,
        hash: u64,
        state: &[u64],
        key: &[Block<T>],
        pool: &Pool<T>,
        kernels: &Kernels<T>,
    ) -> bool {
        let Some(Ok(entry)) = (self.states > 0).then(|| self.find(hash, state)) else {
            return false;
        };
        let is_above = |member| (kernels.compare)(key, pool.from(Member(member).zone())).below;
        let list = match self.entries[self.head(entry as usize)] {
            list if list >= LIST => ListId(list as u32),
            only => return is_above(only),
        };
        let header = self.lists.header(list);
        let signature = (kernels.signature)(key, pool.from(header.pivot));
        let (signatures, members) = self.lists.parts(list, header);
        let mut chunks = signatures.chunks(64).zip(members.chunks(64)).rev();
        chunks.any(|(signatures, members)| {
            ones((kernels.sift)(signatures, signature).0).any(|index| is_above(members[index]))
        })
    }

    /// Adds batches in order, fetching from memory ahead of each.
    pub fn add_all<T: Lane>(&mut self, batches: &[ZoneBatch<'_, T>], tools: &Tools<'_, '_, T>) {
        if self.slots.is_empty() {
            self.grow();
        }
        let mut likely = [None; 2 * LOOKAHEAD];
        for index in 0..batches.len() + 3 * LOOKAHEAD {
            let behind = |stages: usize| batches.get(index.wrapping_sub(stages * LOOKAHEAD));
            if let Some(batch) = behind(0) {
                prefetch(&self.slots[home(batch.hash, self.slots.len())]);
                prefetch(batch.state.as_ptr());
            }
            if let Some(batch) = behind(1) {
                let entry = self.probe(batch.hash, |_| true).ok();
                likely[index % likely.len()] = entry;
                entry.inspect(|&entry| {
                    self.prefetch_state(entry);
                    prefetch(&self.entries[self.head(entry as usize)]);
                });
                prefetch(batch.candidates.as_ptr());
                batch
                    .keys
                    .iter()
                    .step_by(2)
                    .take(8)
                    .for_each(|block| prefetch(block));
            }
            if let Some(batch) = behind(2)
                && let Some(entry) = likely[(index - LOOKAHEAD) % likely.len()]
            {
                match self.entries[self.head(entry as usize)] {
                    head if head >= LIST => self.lists.prefetch(ListId(head as u32)),
                    head => tools.pool.prefetch(Member(head).zone(), batch.key_size),
                }
            }
            if let Some(batch) = behind(3) {
                self.add(batch, tools);
            }
        }
    }

    /// Adds the zones of a batch that no stored zone subsumes.
    #[inline]
    pub fn add<T: Lane>(&mut self, batch: &ZoneBatch<'_, T>, tools: &Tools<'_, '_, T>) {
        if self.states * 5 >= self.slots.len() * 4 {
            self.grow();
        }
        // Unlike `chunks_exact`, this does not divide.
        let key = |index: usize| &batch.keys[index * batch.key_size..][..batch.key_size];
        let zones = batch.candidates.iter().enumerate();
        let mut zones = zones.map(|(index, candidate)| (candidate, key(index)));
        let entry = self.find(batch.hash, batch.state).unwrap_or_else(|vacant| {
            let (entry, (candidate, key)) = (
                self.states as u32,
                zones.next().expect("a batch has a zone"),
            );
            self.states += 1;
            self.slots[vacant] = batch.hash >> 32 << 32 | self.states as u64;
            let member = self.admit(entry, candidate, key, false, tools);
            self.entries
                .extend(batch.state.iter().copied().chain([member.0]));
            entry
        });
        for (candidate, key) in zones {
            let head = self.head(entry as usize);
            self.entries[head] = match self.entries[head] {
                list if list >= LIST => {
                    head_of(self.add_to_list(entry, ListId(list as u32), candidate, key, tools))
                }
                only => self.add_beside(entry, Member(only), candidate, key, tools),
            };
        }
    }

    /// Stores a zone that is to be kept, with the way to it.
    #[inline]
    fn admit<T: Lane>(
        &mut self,
        entry: u32,
        candidate: &Candidate,
        key: &[Block<T>],
        corrects: bool,
        tools: &Tools<'_, '_, T>,
    ) -> Member {
        // SAFETY: a shard's slab belongs to its store's pool.
        let zone = unsafe { tools.pool.intern(key, &mut self.slab) };
        let index = self.nodes.len() as u32;
        self.nodes.push(Node {
            parent: candidate.parent,
            marks: AtomicU32::new(candidate.tag),
        });
        let node = NodeId(index * SHARDS as u32 + self.number);
        self.fresh.push((
            Waiting {
                node,
                entry,
                zone,
                rank: candidate.rank,
            },
            corrects,
        ));
        Member::new(zone, index)
    }

    /// Marks a member as subsumed, and gives whether it had been explored.
    #[inline]
    fn retire(&mut self, member: Member) -> bool {
        self.subsumed += 1;
        let marks = self.nodes[member.node() as usize].marks.get_mut();
        *marks |= SUBSUMED;
        *marks & EXPLORED != 0
    }

    /// Offers a zone to an entry that has one, and gives the entry's new head.
    #[inline]
    fn add_beside<T: Lane>(
        &mut self,
        entry: u32,
        only: Member,
        candidate: &Candidate,
        key: &[Block<T>],
        tools: &Tools<'_, '_, T>,
    ) -> u64 {
        // SAFETY: a shard's zone ids belong to its store's pool.
        let pivot = unsafe { tools.pool.key(only.zone()) };
        let order = (tools.kernels.compare)(key, pivot);
        if order.below {
            return only.0;
        }
        let corrects = order.above && self.retire(only);
        let member = self.admit(entry, candidate, key, corrects, tools);
        if order.above {
            return member.0;
        }
        let list = self.lists.create(only.zone());
        let list = self
            .lists
            .push(list, (tools.kernels.signature)(pivot, pivot), only);
        head_of(
            self.lists
                .push(list, (tools.kernels.signature)(key, pivot), member),
        )
    }

    /// Offers a zone to an entry that has a list: it is dropped if one there subsumes it, and
    /// otherwise replaces those that it subsumes. Gives the list, which may have moved.
    fn add_to_list<T: Lane>(
        &mut self,
        entry: u32,
        list: ListId,
        candidate: &Candidate,
        key: &[Block<T>],
        tools: &Tools<'_, '_, T>,
    ) -> ListId {
        let header = self.lists.header(list);
        // SAFETY: a shard's zone ids belong to its store's pool.
        let stored = |zone| unsafe { tools.pool.key(zone) };
        let signature = (tools.kernels.signature)(key, stored(header.pivot));
        let (signatures, members) = self.lists.parts(list, header);
        let order =
            |index: usize| (tools.kernels.compare)(key, stored(Member(members[index]).zone()));
        self.doomed.clear();
        // The newest come first: they are the likeliest to subsume, and the last to be removed.
        for (chunk, signatures) in signatures.chunks(64).enumerate().rev() {
            let (above, below) = (tools.kernels.sift)(signatures, signature);
            if ones(above).any(|index| order(chunk * 64 + index).below) {
                return list;
            }
            self.doomed
                .extend(ones(below).map(|index| chunk * 64 + index));
        }
        self.doomed.retain(|&index| order(index).above);
        let mut corrects = false;
        for index in 0..self.doomed.len() {
            let member = self.lists.remove(list, self.doomed[index]);
            corrects |= self.retire(member);
        }
        let member = self.admit(entry, candidate, key, corrects, tools);
        self.lists.push(list, signature, member)
    }

    /// Every stored zone, by its entry.
    pub fn members(&self) -> impl Iterator<Item = (u32, Member)> {
        (0..self.states).flat_map(move |entry| {
            let head = &self.entries[self.head(entry)];
            let members = match *head {
                list if list >= LIST => {
                    self.lists
                        .parts(ListId(list as u32), self.lists.header(ListId(list as u32)))
                        .1
                }
                _ => std::slice::from_ref(head),
            };
            members
                .iter()
                .map(move |&member| (entry as u32, Member(member)))
        })
    }

    pub fn rename(&mut self, rename: &mut impl FnMut(ZoneId) -> ZoneId) {
        for entry in 0..self.states {
            let head = self.head(entry);
            match self.entries[head] {
                list if list >= LIST => self.lists.rename(ListId(list as u32), rename),
                only => {
                    self.entries[head] =
                        Member::new(rename(Member(only).zone()), Member(only).node()).0
                }
            }
        }
    }
}
