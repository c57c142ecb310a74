//! The nodes of the trees that wide discrete states are [compressed](super::tree) to, each stored
//! once.
//!
//! The dictionary is cut into stripes by hash. Each has a *settled* part, which workers read without
//! a lock, and a small *fresh* one behind a lock. Between rounds the fresh nodes settle. Ids depend on
//! which worker came first, so nothing else may depend on them: no order, and no choice of a shard.

use std::io::{self, Read, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};

use borsh::{BorshDeserialize, BorshSerialize};

use super::SHARDS;
use super::outbox::shard_of;
use super::table::Table;
use crate::support::hash::hash_words;

/// Three ids fit a node.
pub(super) const ID_BITS: u32 = 42;
/// A fresh part with more nodes is freed once they have settled.
const LARGE_FRESH_PART: usize = 1 << 14;

/// Two words of a state, or the ids of three nodes.
pub(super) type Node = [u64; 2];

/// Aligned so that taking its lock disturbs no reader of the settled part.
#[repr(align(128))]
struct Fresh(Mutex<Table>);

pub(super) struct Stripe {
    settled: Table,
    /// Its nodes are numbered on from the settled ones.
    fresh: Fresh,
}

impl Stripe {
    fn new(settled: Table, fresh: Table) -> Self {
        let fresh = Fresh(Mutex::new(fresh));
        Self { settled, fresh }
    }

    fn fresh(&self) -> MutexGuard<'_, Table> {
        (self.fresh.0.lock()).expect("a worker that panics ends the search")
    }

    pub fn settle(&mut self) {
        let fresh = (self.fresh.0.get_mut()).expect("a worker that panics ends the search");
        let nodes = || (0..fresh.len()).map(|entry| fresh.key(entry));
        nodes().for_each(|node| self.settled.prefetch_slot(hash_words(node)));
        nodes().for_each(|node| _ = self.settled.entry(hash_words(node), node));
        match fresh.len() {
            0 => {}
            1..LARGE_FRESH_PART => fresh.clear(),
            _ => *fresh = Table::new(2, 0),
        }
    }
}

pub(crate) struct Dictionary {
    /// None, if the states are narrow.
    pub(super) stripes: Vec<Stripe>,
    /// An id has not fitted its bits, so what was encoded since must not be stored.
    is_full: AtomicBool,
}

impl Dictionary {
    pub(super) fn new(is_used: bool) -> Self {
        let stripe = |_| Stripe::new(Table::new(2, 0), Table::new(2, 0));
        Self {
            stripes: (0..if is_used { SHARDS } else { 0 }).map(stripe).collect(),
            is_full: AtomicBool::new(false),
        }
    }

    pub fn is_used(&self) -> bool {
        !self.stripes.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.is_full.load(Relaxed)
    }

    /// The id of a node, which is added unless it is there. That of the node of zeros is zero.
    #[inline]
    pub(super) fn intern(&self, node: Node) -> u64 {
        if node == [0, 0] {
            return 0;
        }
        let hash = hash_words(&node);
        let stripe = &self.stripes[shard_of(hash)];
        let entry = (stripe.settled.find(hash, &node))
            .unwrap_or_else(|| stripe.settled.len() + stripe.fresh().entry(hash, &node));
        let id = ((entry + 1) * SHARDS + shard_of(hash)) as u64;
        if id >> ID_BITS != 0 {
            self.is_full.store(true, Relaxed);
        }
        id % (1 << ID_BITS)
    }

    #[inline]
    pub(super) fn node(&self, id: u64) -> Node {
        let Some(entry) = (id as usize / SHARDS).checked_sub(1) else {
            return [0, 0];
        };
        let (stripe, node) = (&self.stripes[shard_of(id)], |key: &[u64]| [key[0], key[1]]);
        match entry.checked_sub(stripe.settled.len()) {
            None => node(stripe.settled.key(entry)),
            Some(entry) => node(stripe.fresh().key(entry)),
        }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, id: u64) {
        if let Some(entry) = (id as usize / SHARDS).checked_sub(1) {
            self.stripes[shard_of(id)].settled.prefetch(entry);
        }
    }
}

impl BorshSerialize for Dictionary {
    fn serialize<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        (self.is_full(), self.stripes.len() as u32).serialize(writer)?;
        (self.stripes.iter()).try_for_each(|it| (&it.settled, &*it.fresh()).serialize(writer))
    }
}

impl BorshDeserialize for Dictionary {
    fn deserialize_reader<R: Read>(reader: &mut R) -> io::Result<Self> {
        let (is_full, parts) = <(bool, Vec<(Table, Table)>)>::deserialize_reader(reader)?;
        let stripe = |(settled, fresh)| Stripe::new(settled, fresh);
        Ok(Self {
            stripes: parts.into_iter().map(stripe).collect(),
            is_full: AtomicBool::new(is_full),
        })
    }
}
