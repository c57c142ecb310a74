//! The discrete states with one hash remainder: their zones, the paths to them, and those that wait.
//!
//! A shard reads and writes nothing of another. All that reaches it is messages, and its part of the
//! plan for a round.

use std::collections::HashMap;

use borsh::{BorshDeserialize, BorshSerialize};

use super::antichain::ZoneId;
use super::frontier::{Frontier, Layer, Queue, Stacked, Waiting};
use super::outbox::{Message, Outbox};
use super::paths::{Link, NodeId, Paths};
use super::schedule::{Queueing, Selection};
use super::set::StateSet;
use super::statistics::{Sample, Samples, Statistics};
use crate::zone::{Block, Lane, prefetch};

/// How many messages, or waiting states, ahead each level of the set is fetched.
const LOOKAHEAD: usize = 8;
/// A batch takes at most this many states beyond its quota, to keep a discrete state's zones together.
const OVERRUN: usize = 64;

/// A stored state that is to be explored.
#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub(crate) struct Source {
    pub entry: usize,
    zone: u32,
    pub rank: u32,
    pub node: NodeId,
}

impl Source {
    #[inline(always)]
    pub fn zone(&self) -> ZoneId {
        ZoneId(self.zone)
    }
}

/// Aligned so that two workers never share a cache line.
#[derive(BorshSerialize, BorshDeserialize)]
#[repr(align(128))]
pub(crate) struct Shard<T: Lane> {
    pub states: StateSet<T>,
    pub(super) paths: Paths,
    pub(super) frontier: Frontier,
    /// The states that it gave to the last round in which it had a part.
    pub batch: Vec<Source>,
    #[borsh(skip)]
    taken: Vec<Waiting>,
    /// The attachments of the states that wait or are in the batch.
    attached: HashMap<Link, Box<[Block<T>]>>,
    /// Each state gets its node when it is stored, and that node's index as its label.
    is_labelled: bool,
    /// How many states waited when the store last asked, and what has happened since.
    pub(super) waiting: usize,
    pub(super) news: Statistics,
    pub(super) samples: Samples,
}

impl<T: Lane> Shard<T> {
    pub(super) fn new(number: usize, words: usize, is_labelled: bool) -> Self {
        Self {
            states: StateSet::new(words, is_labelled),
            paths: Paths::new(number),
            frontier: Frontier::default(),
            batch: Vec::new(),
            taken: Vec::new(),
            attached: HashMap::new(),
            is_labelled,
            waiting: 0,
            news: Statistics::default(),
            samples: Samples::default(),
        }
    }

    pub fn attachment(&self, source: &Source) -> Option<&[Block<T>]> {
        let link = self.paths.get(source.node.index());
        self.attached.get(&link).map(|blocks| &blocks[..])
    }

    /// A labelled state, as it would be explored.
    pub(super) fn labelled(&self, entry: usize, zone: ZoneId, label: u64) -> Source {
        let (zone, node) = (zone.0, NodeId::new(self.paths.shard, label));
        Source {
            entry,
            zone,
            rank: 0,
            node,
        }
    }

    fn clear_batch(&mut self) {
        if !self.attached.is_empty() {
            for source in &self.batch {
                self.attached.remove(&self.paths.get(source.node.index()));
            }
        }
        self.batch.clear();
    }

    /// Lets the states that are parked in a layer wait.
    pub(super) fn open_layer(&mut self, layer: Layer) {
        let states = self.frontier.parked.layers.remove(&layer);
        (states.into_iter().flatten()).for_each(|(it, rank)| self.frontier.push(it, rank));
    }

    /// Between two layers, forgets the discrete states that are neither roots nor parked.
    pub(super) fn forget(&mut self) {
        self.clear_batch();
        let kept = self.frontier.parked.renumber();
        self.news.abandoned += self.states.entries() - kept.len();
        self.news.forgotten += self.states.keep(&kept);
        self.states.collect(|rename| self.frontier.rename(rename));
    }

    /// Replaces the batch by about so many waiting states, less those that have been subsumed.
    pub(super) fn select(&mut self, selection: Selection, quota: usize) {
        self.clear_batch();
        let Selection::Rank {
            opens,
            sorts,
            is_strict,
        } = selection
        else {
            let mut stack = std::mem::take(&mut self.frontier.stack);
            let taken = &stack[stack.len() - quota..];
            self.take(taken.iter().map(|it| (it.waiting, it.rank)), false);
            stack.truncate(stack.len() - quota);
            self.frontier.stack = stack;
            return;
        };
        if opens {
            self.open_next_rank(sorts, is_strict);
        }
        let (mut taken, open) = (std::mem::take(&mut self.taken), &mut self.frontier.open);
        open.take(quota, &mut taken);
        let last = taken.last().map(Waiting::entry);
        while taken.len() < quota + OVERRUN
            && open.first().is_some_and(|it| Some(it.entry()) == last)
        {
            open.take(1, &mut taken);
        }
        let rank = self.frontier.open_rank;
        self.take(taken.iter().map(|&it| (it, rank)), is_strict);
        taken.clear();
        self.taken = taken;
    }

    fn open_next_rank(&mut self, sorts: bool, is_strict: bool) {
        self.frontier.open_next_rank();
        let (open, mut states) = (&mut self.frontier.open, Vec::new());
        if !is_strict && (!sorts || open.len() == 1) {
            return;
        }
        open.take(open.len(), &mut states);
        if is_strict {
            let before = states.len();
            states.retain(|it| {
                let is_member = self.states.contains(it.entry(), it.zone());
                if !is_member && !self.attached.is_empty() {
                    self.attached.remove(&it.link);
                }
                is_member
            });
            self.news.taken += before - states.len();
        }
        if sorts {
            states.sort_by_key(Waiting::entry);
        }
        *open = Queue::from(&states[..]);
    }

    /// Puts states into the batch, each with its rank. With `all`, subsumed ones too.
    #[inline]
    fn take(&mut self, states: impl Iterator<Item = (Waiting, u32)> + Clone, all: bool) {
        let [mut entries, mut zones] = [(); 2].map(|()| states.clone().map(|it| it.0.entry()));
        (entries.by_ref().take(2 * LOOKAHEAD)).for_each(|it| self.states.prefetch_entry(it));
        (zones.by_ref().take(LOOKAHEAD)).for_each(|it| self.states.prefetch_list(it));
        let mut likely = 0;
        for (waiting, rank) in states {
            entries.next().inspect(|&it| self.states.prefetch_entry(it));
            zones.next().inspect(|&it| self.states.prefetch_list(it));
            self.news.taken += 1;
            let (entry, zone) = (waiting.entry(), waiting.zone());
            if self.states.set_explored(entry, zone, &mut likely) || all {
                let node = match self.is_labelled {
                    true => NodeId::new(self.paths.shard, waiting.link.0),
                    false => self.paths.push(waiting.link),
                };
                let zone = zone.0;
                self.news.selected += 1;
                self.batch.push(Source {
                    entry,
                    zone,
                    rank,
                    node,
                });
            } else if !self.attached.is_empty() {
                self.attached.remove(&waiting.link);
            }
        }
    }

    /// Receives its messages from sorted outboxes, in order, fetching from memory ahead of each.
    /// The last outbox is that of the other ranks.
    pub(super) fn receive_all(
        &mut self,
        outboxes: &[Outbox<T>],
        inbound: Option<&Outbox<T>>,
        queueing: Queueing,
    ) {
        let shard = self.paths.shard;
        // Each shard's last outbox has a number of its own, so that a shuffle tells them apart.
        let senders =
            (outboxes.iter().enumerate()).chain(inbound.map(|it| (outboxes.len() + shard, it)));
        let outbox =
            |sender: u32| (outboxes.get(sender as usize).or(inbound)).expect("it has sent");
        let mut inbox =
            Vec::with_capacity(senders.clone().map(|it| it.1.for_shard(shard).len()).sum());
        for (sender, outbox) in senders {
            inbox.extend(outbox.for_shard(shard).iter().map(|&message| {
                let envelope = &outbox.envelopes[message as usize];
                prefetch(envelope);
                (sender as u32, message, envelope)
            }));
        }
        let mut likely = [None; 2 * LOOKAHEAD];
        for index in 0..inbox.len() + 3 * LOOKAHEAD {
            let behind = |stages: usize| inbox.get(index.wrapping_sub(stages * LOOKAHEAD));
            if let Some((.., envelope)) = behind(0) {
                self.states.prefetch_slot(envelope.hash);
            }
            if let Some(&(sender, message, envelope)) = behind(1) {
                let entry = self.states.guess_entry(envelope.hash);
                likely[index % likely.len()] = entry;
                entry.inspect(|&entry| self.states.prefetch_entry(entry));
                outbox(sender).prefetch(message as usize);
            }
            if let Some((.., envelope)) = behind(2)
                && let Some(entry) = likely[(index - LOOKAHEAD) % likely.len()]
            {
                self.states
                    .prefetch_zones(entry, envelope.key_size as usize);
            }
            if let Some(&(sender, message, _)) = behind(3) {
                let message = outbox(sender).message(message as usize);
                self.receive(&message, sender as usize, queueing);
            }
        }
    }

    /// Stores the zones of a message that no stored zone subsumes, and lets them wait.
    #[inline(always)]
    pub(super) fn receive(&mut self, message: &Message<'_, T>, sender: usize, queueing: Queueing) {
        let (entries, is_tracked) = (self.states.entries(), message.envelope.is_tracked);
        let entry = self.states.entry(message);
        self.news.entered += usize::from(entry == entries);
        let (mut wasted, crossing) = (0, message.crossing());
        if crossing.is_some_and(|layer| layer < queueing.layer) {
            self.frontier.parked.roots.insert(entry);
        }
        for (index, way) in message.ways.iter().enumerate() {
            let mut link = Link(0);
            let inserted = self.states.insert(entry, message.key(index), || {
                link = self.paths.link(way);
                if self.is_labelled {
                    link = Link(self.paths.push(link).index() as u64);
                }
                link.0
            });
            let zone = match inserted {
                Ok(member) => member.zone,
                Err(above) => {
                    if is_tracked {
                        self.paths.cover(way.node, above.label);
                    }
                    wasted += 1;
                    self.news.rejected += 1;
                    continue;
                }
            };
            let (retired, mut corrects) = (self.states.retired(), false);
            for old in retired {
                corrects |= old.is_explored;
                self.news.wasted += usize::from(old.is_explored);
                if is_tracked && !old.is_explored {
                    (self.paths).cover(NodeId::new(self.paths.shard, old.label), link.0);
                }
            }
            wasted += usize::from(!retired.is_empty());
            self.news.admitted += 1;
            self.news.retired += retired.len();
            if let Some(blocks) = message.attachment(index) {
                self.attached.insert(link, blocks.into());
            }
            let (waiting, rank) = (Waiting::new(entry, zone, link), way.rank);
            if let Some(layer) = crossing {
                let parked = self.frontier.parked.layers.entry(layer).or_default();
                parked.push((waiting, rank));
                continue;
            }
            match queueing.stamp(corrects, sender, message.place(index)) {
                Some(stamp) => self.frontier.stack.push(Stacked {
                    waiting,
                    rank,
                    stamp,
                }),
                None => self.frontier.push(waiting, rank),
            }
        }
        if message.envelope.is_sampled {
            let received = message.ways.len();
            (self.samples).add(message.envelope.class, Sample { received, wasted });
        }
    }

    /// Ends a round in which it has received messages.
    #[inline]
    pub(super) fn tidy(&mut self, queueing: Queueing, always_collects: bool) {
        let stack = &mut self.frontier.stack;
        let new = (stack.iter().rev()).take_while(|it| queueing.is_shuffled(it.stamp));
        let first = stack.len() - new.count();
        stack[first..].sort_unstable_by_key(|it| it.stamp);
        if always_collects || self.states.should_collect() {
            self.states.collect(|rename| {
                self.frontier.rename(rename);
                (self.batch.iter_mut()).for_each(|it| it.zone = rename(it.zone()).0);
            });
        }
    }
}
