//! The messages of one round for a shard on another rank, as bytes.
//!
//! A zone is left out if one before it in the parcel subsumes it, as its shard would drop it. Each
//! rank has a dictionary of its own, so a wide state travels as the words in which it differs from
//! the state before.

use std::io::{self, Read};

use borsh::{BorshDeserialize, BorshSerialize};
use bytemuck::{cast_slice, cast_slice_mut};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::dictionary::Dictionary;
use super::frontier::Layer;
use super::outbox::{Message, Outbox, hash_in};
use super::paths::Way;
use super::statistics::{Class, Sample};
use super::tree::Cursor;
use crate::zone::{Block, Kernels, Lane};

/// A zone is compared with at most so many of its discrete state, from the last.
const MOST_COMPARED: usize = 8;

/// The start of a message. Then come its discrete state, and for each zone its way, its key and
/// perhaps its attachment.
#[derive(BorshSerialize, BorshDeserialize)]
struct Label {
    zones: u8,
    class: Class,
    is_sampled: bool,
    has_attachments: bool,
    key_size: u32,
    crossing: Option<Layer>,
}

/// A zone that is in the parcel, and the one before it with the same hash.
struct Sent<'a, T> {
    state: &'a [u64],
    key: &'a [Block<T>],
    previous: Option<usize>,
}

/// What a parcel holds so far.
struct Filter<'a, T: Lane> {
    sent: Vec<Sent<'a, T>>,
    last_by_hash: HashMap<u64, Option<usize>>,
    kernels: Kernels<T>,
}

impl<'a, T: Lane> Filter<'a, T> {
    /// The zones of a message that must be sent.
    fn admit(&mut self, message: &Message<'a, T>) -> SmallVec<[usize; 8]> {
        let last = self.last_by_hash.entry(message.hash).or_default();
        let is_new = |&zone: &usize| {
            let (state, key, sent) = (message.state, message.key(zone), &self.sent);
            let before = std::iter::successors(*last, |&it| sent[it].previous);
            let is_subsumed = (before.take(MOST_COMPARED).map(|it| &sent[it]))
                .any(|it| (self.kernels.compare)(key, it.key).below && it.state == state);
            if !is_subsumed {
                let previous = last.replace(sent.len());
                self.sent.push(Sent {
                    state,
                    key,
                    previous,
                });
            }
            !is_subsumed
        };
        (0..message.ways.len()).filter(is_new).collect()
    }
}

/// The zones that were left out of a parcel: their number, and what they add to the samples.
#[derive(Default)]
pub(super) struct Dropped {
    pub zones: usize,
    pub samples: Vec<(Class, Sample)>,
}

/// How the discrete states of a store are written and read.
#[derive(Clone, Copy)]
pub(super) struct Packer<'a> {
    pub dictionary: &'a Dictionary,
    /// The words of a packed state.
    pub words: usize,
}

impl Packer<'_> {
    /// Writes the messages that sorted outboxes have for a shard.
    pub fn pack<T: Lane>(
        self,
        outboxes: &[Outbox<T>],
        shard: usize,
        parcel: &mut Vec<u8>,
    ) -> io::Result<Dropped> {
        let count = outboxes.iter().map(|it| it.for_shard(shard).len()).sum();
        let mut dropped = Dropped::default();
        if count == 0 {
            return Ok(dropped);
        }
        let mut filter = Filter {
            sent: Vec::with_capacity(count),
            last_by_hash: HashMap::with_capacity(count),
            kernels: Kernels::fastest(),
        };
        let (mut cursor, mut changes) = (Cursor::over(self.dictionary, self.words), Vec::new());
        for outbox in outboxes {
            let numbers = outbox.for_shard(shard);
            numbers.iter().for_each(|&it| outbox.prefetch(it as usize));
            for message in numbers.iter().map(|&it| outbox.message(it as usize)) {
                let (zones, envelope) = (filter.admit(&message), message.envelope);
                let (wasted, class) = (message.ways.len() - zones.len(), envelope.class);
                dropped.zones += wasted;
                if wasted > 0 && envelope.is_sampled {
                    let received = wasted;
                    dropped.samples.push((class, Sample { received, wasted }));
                }
                if zones.is_empty() {
                    continue;
                }
                let label = Label {
                    zones: zones.len() as u8,
                    class,
                    is_sampled: envelope.is_sampled,
                    has_attachments: !outbox.attachments.places.is_empty(),
                    key_size: envelope.key_size,
                    crossing: message.crossing(),
                };
                label.serialize(parcel)?;
                if let Some(cursor) = &mut cursor {
                    cursor.decode(self.dictionary, message.state);
                    let (words, changed) = cursor.take_changed();
                    changes.clear();
                    changes.extend(changed.map(|word| (word as u32, words[word])));
                    changes.serialize(parcel)?;
                } else {
                    parcel.extend_from_slice(cast_slice(message.state));
                }
                for zone in zones {
                    message.ways[zone].serialize(parcel)?;
                    parcel.extend_from_slice(cast_slice(message.key(zone)));
                    if label.has_attachments {
                        let blocks = message.attachment(zone).unwrap_or_default();
                        (blocks.len() as u32).serialize(parcel)?;
                        parcel.extend_from_slice(cast_slice(blocks));
                    }
                }
            }
        }
        Ok(dropped)
    }

    /// Adds the messages of a parcel for a shard to an outbox.
    pub fn unpack<T: Lane>(
        self,
        mut parcel: &[u8],
        shard: usize,
        outbox: &mut Outbox<T>,
    ) -> io::Result<()> {
        if parcel.is_empty() {
            return Ok(());
        }
        let (parcel, mut cursor) = (&mut parcel, Cursor::over(self.dictionary, self.words));
        let mut state = SmallVec::<[u64; 4]>::new();
        while !parcel.is_empty() {
            let label = Label::deserialize(parcel)?;
            if let Some(cursor) = &mut cursor {
                for _ in 0..u32::deserialize(parcel)? {
                    let (word, value) = BorshDeserialize::deserialize(parcel)?;
                    cursor.set(word, value);
                }
                state = SmallVec::from_slice(&cursor.encode(self.dictionary));
            } else {
                state.resize(self.words, 0);
                parcel.read_exact(cast_slice_mut(&mut state))?;
            }
            for _ in 0..label.zones {
                outbox.ways.push(Way::deserialize(parcel)?);
                let (blocks, mut read) = (label.key_size as usize, Ok(()));
                let write = |key: &mut [Block<T>]| {
                    read = parcel.read_exact(cast_slice_mut(&mut key[..blocks]));
                };
                outbox.keys.append(blocks, write, |()| true);
                read?;
                if label.has_attachments {
                    let blocks = u32::deserialize(parcel)? as usize;
                    parcel.read_exact(cast_slice_mut(outbox.attach(blocks)))?;
                }
            }
            let envelope = outbox.seal(hash_in(shard, &state), &state);
            (envelope.class, envelope.is_sampled) = (label.class, label.is_sampled);
            (label.crossing).inspect(|&layer| outbox.cross(outbox.len() - 1, layer));
        }
        Ok(())
    }
}
