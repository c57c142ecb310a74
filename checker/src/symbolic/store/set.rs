//! A set of symbolic states of which none subsumes another.

use borsh::{BorshDeserialize, BorshSerialize};

use super::antichain::{Antichains, Member, Newcomer, ZoneId};
use super::outbox::Message;
use super::pool::Pool;
use super::table::Table;
use crate::zone::{Block, Kernels, Lane, Order, Signature};

/// Less than this is not worth collecting.
const LEAST_BYTES: usize = 32 << 10;
/// Nor is a pool with fewer bytes than this for each member, or vacant lists with fewer than that.
const POOL_BYTES_PER_MEMBER: usize = 3;
const VACANT_BYTES_PER_MEMBER: usize = 4;

/// A key, beside those of a pool.
struct Offered<'a, T: Lane> {
    key: &'a [Block<T>],
    pool: &'a Pool<T>,
    kernels: &'a Kernels<T>,
}

impl<T: Lane> Newcomer for Offered<'_, T> {
    #[inline(always)]
    fn compare(&self, stored: ZoneId) -> Order {
        (self.kernels.compare)(self.key, self.pool.from(stored))
    }

    #[inline(always)]
    fn signature(&self, pivot: ZoneId) -> Signature {
        (self.kernels.signature)(self.key, self.pool.from(pivot))
    }

    /// Every key has the same signature against itself.
    #[inline(always)]
    fn signature_of(&self, _: ZoneId) -> Signature {
        (self.kernels.signature)(&[], &[])
    }

    #[inline(always)]
    fn sift(&self, signatures: &[Signature], own: Signature) -> (u64, u64) {
        (self.kernels.sift)(signatures, own)
    }
}

/// Discrete states, each with an antichain of zones. An *entry* is a discrete state's number.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct StateSet<T: Lane> {
    table: Table,
    antichains: Antichains,
    pool: Pool<T>,
    len: usize,
    /// How many blocks the pool had when it was last collected, and how many members have been
    /// retired since.
    collected: usize,
    retired: usize,
    #[borsh(skip)]
    kernels: Kernels<T>,
}

impl<T: Lane> StateSet<T> {
    /// An empty set, for discrete states of this many words.
    pub fn new(words: usize, is_labelled: bool) -> Self {
        Self {
            table: Table::new(words, 1 + usize::from(is_labelled)),
            antichains: Antichains::default(),
            pool: Pool::default(),
            len: 0,
            collected: 0,
            retired: 0,
            kernels: Kernels::fastest(),
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn entries(&self) -> usize {
        self.table.len()
    }

    /// How many more blocks of keys can be numbered.
    #[inline(always)]
    pub fn room(&self) -> usize {
        (1 << ZoneId::BITS) - self.pool.blocks()
    }

    #[inline(always)]
    pub fn state(&self, entry: usize) -> &[u64] {
        self.table.key(entry)
    }

    /// The key, and at least one more block.
    #[inline(always)]
    pub fn key(&self, zone: ZoneId) -> &[Block<T>] {
        self.pool.from(zone)
    }

    pub(super) fn members(&self, entry: usize) -> impl Iterator<Item = Member> {
        self.antichains.members(self.table.value(entry))
    }

    pub(super) fn contains(&self, entry: usize, zone: ZoneId) -> bool {
        self.antichains.contains(self.table.value(entry), zone)
    }

    /// See [`Antichains::set_explored`].
    #[inline(always)]
    pub(super) fn set_explored(&mut self, entry: usize, zone: ZoneId, likely: &mut usize) -> bool {
        (self.antichains).set_explored(self.table.value_mut(entry), zone, likely)
    }

    #[inline(always)]
    pub(super) fn prefetch_slot(&self, hash: u64) {
        self.table.prefetch_slot(hash);
    }

    #[inline(always)]
    pub(super) fn guess_entry(&self, hash: u64) -> Option<usize> {
        self.table.guess(hash)
    }

    #[inline(always)]
    pub fn prefetch_entry(&self, entry: usize) {
        self.table.prefetch(entry);
    }

    #[inline(always)]
    pub(super) fn prefetch_list(&self, entry: usize) {
        self.antichains.prefetch(self.table.value(entry));
    }

    /// Asks for an entry's list, or for so many blocks of its only key.
    #[inline(always)]
    pub(super) fn prefetch_zones(&self, entry: usize, blocks: usize) {
        if let Some(zone) = self.antichains.prefetch(self.table.value(entry)) {
            self.pool.prefetch(zone, blocks);
        }
    }

    #[inline(always)]
    pub fn prefetch_key(&self, zone: ZoneId) {
        self.pool.prefetch(zone, 6);
    }

    /// Whether a member that passes the test subsumes the first zone of a message.
    pub fn subsumes(&self, message: &Message<'_, T>, counts: impl Fn(Member) -> bool) -> bool {
        let (key, pool, kernels) = (message.key(0), &self.pool, &self.kernels);
        let entry = self.table.find(message.hash, message.state);
        entry.is_some_and(|entry| {
            let head = self.table.value(entry);
            (self.antichains).subsumes(head, &Offered { key, pool, kernels }, counts)
        })
    }

    /// The entry of a message's discrete state, which may be new.
    #[inline(always)]
    pub fn entry(&mut self, message: &Message<'_, T>) -> usize {
        self.table.entry(message.hash, message.state)
    }

    /// Adds a zone to an entry, in place of [those that it subsumes](Self::retired). Or else gives
    /// a member that subsumes it.
    #[inline(always)]
    pub fn insert(
        &mut self,
        entry: usize,
        key: &[Block<T>],
        label: impl FnOnce() -> u64,
    ) -> Result<Member, Member> {
        let (head, pool, kernels) = (self.table.value_mut(entry), &self.pool, &self.kernels);
        let signature = (self.antichains).offer(head, &Offered { key, pool, kernels })?;
        let member = Member {
            zone: self.pool.intern(key),
            is_explored: false,
            label: label(),
        };
        self.antichains.push(head, signature, member);
        self.retired += self.retired().len();
        self.len = self.len + 1 - self.retired().len();
        Ok(member)
    }

    /// The members that the last zone to be added subsumed.
    #[inline(always)]
    pub(super) fn retired(&self) -> &[Member] {
        self.antichains.retired()
    }

    /// About what the states take.
    pub(super) fn bytes(&self) -> usize {
        self.table.bytes() + self.pool.blocks() * size_of::<Block<T>>() + 16 * self.len
    }

    /// Keeps only some entries, numbered by their places in the list. Gives how many states are
    /// gone. Their memory is free once the set is [collected](Self::collect).
    pub(super) fn keep(&mut self, entries: &[usize]) -> usize {
        self.table = self.table.only(entries);
        let zones = (0..entries.len()).map(|entry| self.antichains.len(self.table.value(entry)));
        let left = zones.sum();
        std::mem::replace(&mut self.len, left) - left
    }

    /// Whether to [collect](Self::collect): the pool is a large part of the set, has grown by a third,
    /// and may owe much of that to states that have been retired. Or else many lists are vacant.
    #[inline]
    pub fn should_collect(&self) -> bool {
        let is_large =
            |bytes: usize, per_member: usize| bytes > LEAST_BYTES.max(per_member * self.len);
        let (blocks, vacant) = (self.pool.blocks(), self.antichains.vacant_bytes());
        let pool_bytes = blocks * size_of::<Block<T>>();
        is_large(pool_bytes, POOL_BYTES_PER_MEMBER)
            && 3 * blocks > 4 * self.collected
            && 4 * self.retired > self.pool.keys()
            || is_large(vacant, VACANT_BYTES_PER_MEMBER) && 4 * vacant > pool_bytes
    }

    /// Frees the vacant lists, and the keys of retired states but for those whose ids `others`
    /// renames.
    #[cold]
    pub fn collect(&mut self, others: impl FnOnce(&mut dyn FnMut(ZoneId) -> ZoneId)) {
        let old = std::mem::take(&mut self.antichains);
        self.pool.collect(|rename| {
            for entry in 0..self.table.len() {
                (self.antichains).adopt(self.table.value_mut(entry), &old, rename);
            }
            others(rename);
        });
        (self.collected, self.retired) = (self.pool.blocks(), 0);
    }
}
