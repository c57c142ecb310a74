//! The successors that one task has computed, as messages to the shards that own them.

use std::ops::Range;

use borsh::{BorshDeserialize, BorshSerialize};

use super::SHARDS;
use super::frontier::Layer;
use super::paths::Way;
use super::statistics::Class;
use crate::support::hash::hash_words;
use crate::zone::{Block, Keys, LANES, Lane, prefetch};

/// All of a message but its contents, and where those are.
#[derive(Clone, Copy, Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct Envelope {
    /// Its lowest bits are the shard.
    pub hash: u64,
    ways: u32,
    keys: u32,
    pub(super) key_size: u32,
    count: u8,
    pub class: Class,
    /// The shard reports what becomes of the message, as a sample of its class.
    pub is_sampled: bool,
    /// The shard keeps the edges into the message's states, so that cycles can be found.
    pub is_tracked: bool,
}

/// The zones that one step leads to, all in one discrete state.
pub(crate) struct Message<'a, T> {
    pub hash: u64,
    pub state: &'a [u64],
    pub ways: &'a [Way],
    pub(super) envelope: &'a Envelope,
    outbox: &'a Outbox<T>,
}

impl<'a, T: Lane> Message<'a, T> {
    #[inline(always)]
    pub(super) fn key_size(&self) -> usize {
        self.envelope.key_size as usize
    }

    /// The key of one of its zones, and at least one more block.
    #[inline(always)]
    pub fn padded_key(&self, zone: usize) -> &'a [Block<T>] {
        (self.outbox.keys).from(self.envelope.keys as usize + zone * self.key_size())
    }

    #[inline(always)]
    pub fn key(&self, zone: usize) -> &'a [Block<T>] {
        &self.padded_key(zone)[..self.key_size()]
    }

    /// The place of one of its zones among all in the outbox.
    #[inline(always)]
    pub(super) fn place(&self, zone: usize) -> usize {
        self.envelope.ways as usize + zone
    }

    /// The layer of its states, unless that is the one being explored.
    #[inline(always)]
    pub fn crossing(&self) -> Option<Layer> {
        let crossings = &self.outbox.crossings;
        let found = crossings.binary_search_by_key(&self.envelope.ways, |it| it.0);
        found.ok().map(|index| crossings[index].1)
    }

    #[inline(always)]
    pub(super) fn attachment(&self, zone: usize) -> Option<&'a [Block<T>]> {
        let Attachments { blocks, places } = &self.outbox.attachments;
        let place = places.get(self.place(zone)).filter(|it| !it.is_empty())?;
        Some(&blocks[place.clone()])
    }
}

/// Blocks that stay with a successor for as long as it waits: its zone in local time. Either each
/// of an outbox's successors has a place, which may be empty, or none has.
#[derive(Default)]
pub(crate) struct Attachments<T> {
    pub blocks: Vec<Block<T>>,
    pub places: Vec<Range<usize>>,
}

impl<T> Attachments<T> {
    /// The number of blocks in use.
    pub fn len(&self) -> usize {
        self.places.last().map_or(0, |place| place.end)
    }
}

/// Aligned so that two workers never share a cache line.
#[derive(BorshSerialize, BorshDeserialize)]
#[repr(align(128))]
pub(crate) struct Outbox<T> {
    /// The words of a discrete state, as it is stored.
    words: usize,
    pub envelopes: Vec<Envelope>,
    /// How many ways and blocks of keys belong to the envelopes.
    sealed: (u32, u32),
    states: Vec<u64>,
    pub ways: Vec<Way>,
    pub keys: Keys<T>,
    #[borsh(skip)]
    pub attachments: Attachments<T>,
    /// The messages that leave the layer being explored: the first way of each, and its layer.
    #[borsh(skip)]
    crossings: Vec<(u32, Layer)>,
    /// The numbers of the envelopes, by shard, and where each shard's start.
    #[borsh(skip)]
    sorted: Vec<u32>,
    starts: [u32; SHARDS + 1],
}

#[inline(always)]
pub(super) fn shard_of(hash: u64) -> usize {
    hash as usize % SHARDS
}

/// The hash of a stored discrete state that belongs to this shard.
#[inline(always)]
pub(super) fn hash_in(shard: usize, state: &[u64]) -> u64 {
    hash_words(state) & !(SHARDS as u64 - 1) | shard as u64
}

impl<T: Lane> Outbox<T> {
    /// An empty outbox, for discrete states that are stored in this many words.
    pub fn new(words: usize) -> Self {
        Self {
            words,
            envelopes: Vec::new(),
            sealed: (0, 0),
            states: Vec::new(),
            ways: Vec::new(),
            keys: Keys::default(),
            attachments: Attachments::default(),
            crossings: Vec::new(),
            sorted: Vec::new(),
            starts: [0; SHARDS + 1],
        }
    }

    /// The number of messages.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.envelopes.len()
    }

    /// Keeps only the first messages, and nothing that is unsealed.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        if let Some(first) = self.envelopes.get(len) {
            self.sealed = (first.ways, first.keys);
            self.states.truncate(len * self.words);
            self.envelopes.truncate(len);
            while self.crossings.pop_if(|it| it.0 >= self.sealed.0).is_some() {}
        }
        self.ways.truncate(self.sealed.0 as usize);
        self.attachments.places.truncate(self.ways.len());
        self.keys.truncate(self.sealed.1 as usize);
    }

    /// Takes back one message. Those after it keep their numbers.
    #[inline]
    pub fn withdraw(&mut self, message: usize) {
        match message + 1 == self.len() {
            true => self.truncate(message),
            false => self.envelopes[message].count = 0,
        }
    }

    /// Takes back the messages to all shards but some.
    pub fn keep(&mut self, shards: Range<usize>) {
        let others = (self.envelopes.iter_mut()).filter(|it| !shards.contains(&shard_of(it.hash)));
        others.for_each(|it| it.count = 0);
    }

    /// Gives the last way an attachment of so many blocks, which are yet to be written.
    pub(super) fn attach(&mut self, count: usize) -> &mut [Block<T>] {
        let start = self.attachments.len();
        let Attachments { blocks, places } = &mut self.attachments;
        places.resize(self.ways.len() - 1, start..start);
        places.push(start..start + count);
        blocks.resize(start + count, [T::default(); LANES]);
        &mut blocks[start..]
    }

    /// The bytes that the messages take.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.envelopes[..])
            + size_of_val(&self.states[..])
            + size_of_val(&self.ways[..])
            + self.keys.bytes()
            + self.attachments.len() * size_of::<Block<T>>()
    }

    /// Whether ways and keys have been added since the last [seal](Self::seal).
    #[inline(always)]
    pub fn has_unsealed(&self) -> bool {
        self.ways.len() != self.sealed.0 as usize
    }

    /// Makes a message of the ways and keys that were added since the last, and gives its envelope.
    #[inline(always)]
    pub fn seal(&mut self, hash: u64, state: &[u64]) -> &mut Envelope {
        let (ways, keys) = self.sealed;
        self.sealed = (self.ways.len() as u32, self.keys.len() as u32);
        let (count, blocks) = (self.sealed.0 - ways, self.sealed.1 - keys);
        let envelope = Envelope {
            hash,
            ways,
            count: count.try_into().expect("a group has fewer zones"),
            keys,
            key_size: if count == 1 { blocks } else { blocks / count },
            class: 0,
            is_sampled: false,
            is_tracked: false,
        };
        match state {
            &[word] => self.states.push(word),
            _ => self.states.extend_from_slice(state),
        }
        self.envelopes.push_mut(envelope)
    }

    /// Notes that the messages from this one on are in another layer.
    pub fn cross(&mut self, first: usize, layer: Layer) {
        let envelopes = self.envelopes[first..].iter();
        self.crossings.extend(envelopes.map(|it| (it.ways, layer)));
    }

    /// Replaces the discrete state of a message, which stays with its shard.
    #[inline]
    pub(super) fn restate(&mut self, message: usize, state: &[u64]) {
        let envelope = &mut self.envelopes[message];
        envelope.hash = hash_in(shard_of(envelope.hash), state);
        self.states[message * self.words..][..state.len()].copy_from_slice(state);
    }

    /// Prepares for [`Self::for_shard`].
    pub fn sort(&mut self) {
        let sent = || (self.envelopes.iter().enumerate()).filter(|it| it.1.count != 0);
        self.starts.fill(0);
        sent().for_each(|(_, it)| self.starts[shard_of(it.hash)] += 1);
        for shard in 0..SHARDS {
            self.starts[shard + 1] += self.starts[shard];
        }
        self.sorted.resize(self.starts[SHARDS] as usize, 0);
        for (number, envelope) in sent().rev() {
            let start = &mut self.starts[shard_of(envelope.hash)];
            *start -= 1;
            self.sorted[*start as usize] = number as u32;
        }
    }

    /// Asks for the contents of a message.
    #[inline(always)]
    pub(super) fn prefetch(&self, message: usize) {
        let envelope = &self.envelopes[message];
        prefetch(self.states.as_ptr().wrapping_add(message * self.words));
        prefetch(self.ways.as_ptr().wrapping_add(envelope.ways as usize));
        let first = self.keys.from(envelope.keys as usize).as_ptr();
        let blocks = ((u32::from(envelope.count) * envelope.key_size) as usize).min(16);
        (0..=blocks / 2).for_each(|pair| prefetch(first.wrapping_add(2 * pair)));
    }

    #[inline(always)]
    pub fn message(&self, message: usize) -> Message<'_, T> {
        let envelope = &self.envelopes[message];
        Message {
            hash: envelope.hash,
            state: &self.states[message * self.words..][..self.words],
            ways: &self.ways[envelope.ways as usize..][..envelope.count as usize],
            envelope,
            outbox: self,
        }
    }

    pub(super) fn in_order(&self) -> impl Iterator<Item = Message<'_, T>> {
        let sent = (0..self.len()).filter(|&it| self.envelopes[it].count != 0);
        sent.map(|message| self.message(message))
    }

    /// The numbers of the messages to a shard.
    #[inline(always)]
    pub(super) fn for_shard(&self, shard: usize) -> &[u32] {
        &self.sorted[self.starts[shard] as usize..self.starts[shard + 1] as usize]
    }
}
