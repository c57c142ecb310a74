//! The passed and waiting states, in shards.
//!
//! A round has three phases. Each shard [selects](Store::select) a batch of its waiting states. The
//! workers compute their successors into [outboxes](Outbox), while the store is only read. Then each
//! shard [receives](Store::receive) its messages, in an order that does not depend on the workers. So
//! the contents are the same for any number of threads.

pub(crate) mod antichain;
mod arena;
mod cycles;
mod dictionary;
mod frontier;
mod outbox;
mod parcel;
mod paths;
mod pool;
mod schedule;
mod set;
mod shard;
mod slots;
mod spread;
mod statistics;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod tree;

use borsh::{BorshDeserialize, BorshSerialize};

pub(crate) use arena::trim_heap;
pub(crate) use cycles::Residue;
pub(crate) use dictionary::Dictionary;
pub(crate) use frontier::Layer;
pub(crate) use outbox::{Attachments, Message, Outbox};
pub(crate) use paths::{Choices, NodeId, Way};
pub(crate) use schedule::Strategy;
pub(crate) use set::StateSet;
pub(crate) use shard::{Shard, Source};
pub(crate) use spread::shards_of;
pub(crate) use statistics::{CLASSES, Class, Sample, Statistics};
pub(crate) use tree::Cursor;

use crate::limits::Limits;
use crate::support::team::Team;
use crate::zone::{Lane, trimmed};
use crate::{Obstacle, Undecided};
use schedule::{Outlook, Schedule};
use spread::Spread;
use statistics::Samples;

pub(crate) const SHARDS: usize = 64;
/// A discrete state of more words is [compressed](tree).
const WIDEST_PLAIN_STATE: usize = 4;
/// Fewer states than this are selected on one thread.
const WORTH_SHARING: usize = 128;
/// A way takes at most this many nodes.
const NODES_PER_STATE: usize = 4;

/// A set of shards, or of classes. It iterates in ascending order.
#[derive(Clone, Copy, Default, BorshSerialize, BorshDeserialize)]
struct Ones(u64);

impl Ones {
    #[inline(always)]
    fn set(&mut self, number: usize, is_member: bool) {
        self.0 = self.0 & !(1 << number) | u64::from(is_member) << number;
    }

    #[inline(always)]
    fn contains(self, number: usize) -> bool {
        self.0 >> number & 1 != 0
    }

    /// The number after the highest member.
    #[inline(always)]
    fn end(self) -> usize {
        (u64::BITS - self.0.leading_zeros()) as usize
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl Iterator for Ones {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lowest = self.0.trailing_zeros() as usize;
        self.0 &= self.0.checked_sub(1)?;
        Some(lowest)
    }
}

/// What a store is for.
#[derive(Clone, Copy)]
pub(crate) struct Purpose {
    /// The words of a packed state.
    pub words: usize,
    pub strategy: Strategy,
    /// How many states are explored depth first at the start, whatever the ranks.
    pub probe: usize,
    /// Cycles will be sought among the states of [tracked](outbox::Envelope::is_tracked) messages.
    pub seeks_cycles: bool,
    /// The states are explored [layer by layer](sweep), by the network's progress measure.
    pub sweeps: bool,
    /// Compress every state, collect in every round, and forget after every layer. For tests.
    pub is_stressed: bool,
}

/// Symbolic states of which none subsumes another, the paths to them, and which of them wait.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Store<T: Lane> {
    shards: Vec<Shard<T>>,
    pub dictionary: Dictionary,
    /// The words of a packed state.
    words: usize,
    schedule: Schedule,
    statistics: Statistics,
    most_stored: usize,
    samples: Samples,
    /// The shards that gave states to the current round, each with how many it was asked for.
    quotas: Vec<(usize, usize)>,
    /// How many more nodes can be numbered in the fullest shard, and how many blocks of keys.
    room: (usize, usize),
    is_stressed: bool,
    /// Present if other ranks have some of the shards.
    #[borsh(skip, bound(deserialize = ""))]
    spread: Option<Box<Spread<T>>>,
}

impl<T: Lane> Store<T> {
    pub fn new(purpose: Purpose) -> Self {
        let is_wide = purpose.words > WIDEST_PLAIN_STATE || purpose.is_stressed;
        let words = if is_wide {
            tree::ROOT_WORDS
        } else {
            purpose.words
        };
        let shard = |number| Shard::new(number, words, purpose.seeks_cycles);
        Self {
            shards: (0..SHARDS).map(shard).collect(),
            dictionary: Dictionary::new(is_wide),
            words: purpose.words,
            schedule: Schedule::new(purpose),
            statistics: Statistics::default(),
            most_stored: 0,
            samples: Samples::default(),
            quotas: Vec::new(),
            room: (Self::NODES_PER_SHARD, usize::MAX),
            is_stressed: purpose.is_stressed,
            spread: None,
        }
    }

    /// The last id of all is the root's.
    const NODES_PER_SHARD: usize = (1 << NodeId::BITS) / SHARDS - 1;

    pub fn strategy(&self) -> Strategy {
        self.schedule.strategy
    }

    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// The samples that have grown since the last call.
    pub fn take_samples(&mut self) -> impl Iterator<Item = (Class, Sample)> {
        self.samples.take_grown().map(|(class, it)| (class, *it))
    }

    /// What a worker needs to read and write the discrete states, if they are compressed.
    pub fn cursor(&self) -> Option<Cursor> {
        Cursor::over(&self.dictionary, self.words)
    }

    /// The words of a discrete state as it is stored.
    pub fn stored_words(&self) -> usize {
        match self.dictionary.is_used() {
            true => tree::ROOT_WORDS,
            false => self.words,
        }
    }

    pub fn outbox(&self) -> Outbox<T> {
        Outbox::new(self.stored_words())
    }

    #[inline(always)]
    pub fn shard(&self, number: usize) -> &Shard<T> {
        &self.shards[number]
    }

    /// The shards that have a batch in the current round.
    pub fn selected(&self) -> impl Iterator<Item = usize> {
        self.quotas.iter().map(|quota| quota.0)
    }

    /// The lowest rank of any waiting state that is ranked.
    pub fn lowest_rank(&self) -> Option<u32> {
        match &self.spread {
            Some(spread) => spread
                .outlooks
                .iter()
                .filter_map(Outlook::lowest_rank)
                .min(),
            None => self
                .schedule
                .outlook(|it| &self.shards[it].frontier)
                .lowest_rank(),
        }
    }

    /// The choices along a way, starting with the number of its initial state.
    pub fn choices(&self, way: &Way) -> Vec<u32> {
        let own = |node: NodeId| self.shards[node.shard()].paths.get(node.index());
        paths::choices(way, |node| match &self.spread {
            Some(spread) => spread.link(node, own),
            None => own(node),
        })
    }

    /// Takes in what has happened in a shard.
    #[inline]
    fn review(&mut self, number: usize) {
        let shard = &mut self.shards[number];
        shard.waiting = shard.waiting + shard.news.admitted - shard.news.taken;
        let mut report = self.spread.as_mut().map(|it| &mut it.report);
        report.iter_mut().for_each(|it| it.news.add(shard.news));
        self.statistics.add(std::mem::take(&mut shard.news));
        for (class, sample) in shard.samples.take_grown() {
            (report.iter_mut()).for_each(|it| it.samples.push((class, *sample)));
            self.samples.add(class, std::mem::take(sample));
        }
        self.schedule.review(number, &shard.frontier);
        let promised = shard.paths.len() + shard.waiting;
        self.room.0 = (self.room.0).min(Self::NODES_PER_SHARD.saturating_sub(promised));
        self.room.1 = self.room.1.min(shard.states.room());
    }

    /// The layer that is being explored, if the search sweeps.
    pub fn layer(&self) -> Option<Layer> {
        self.schedule.layer()
    }

    /// Moves the [sweep line](sweep) to the next layer.
    #[cold]
    fn sweep(&mut self, team: Team<'_>) {
        let bytes = |shards: &[Shard<T>]| shards.iter().map(|it| it.states.bytes()).sum();
        let line = (self.schedule.line.as_mut()).expect("only a sweep parks states");
        if line.is_crowded(bytes(&self.shards)) || self.is_stressed {
            team.map(&mut self.shards, |_, shard| shard.forget());
            line.kept_bytes = bytes(&self.shards);
        }
        let nearest = match &self.spread {
            Some(spread) => line.first_of(spread.parked.iter().copied()),
            None => line.nearest(self.shards.iter().map(|it| &it.frontier.parked)),
        };
        line.layer = nearest.unwrap_or(line.layer);
        let (layer, before) = (line.layer, self.statistics);
        for number in 0..SHARDS {
            self.shards[number].open_layer(layer);
            self.review(number);
        }
        self.confer();
        if self.statistics.forgotten > before.forgotten {
            self.most_stored = self.most_stored.max(before.stored());
        }
    }

    /// Goes [depth first](Purpose::probe) for at least so many more states.
    pub fn probe(&mut self, states: usize) {
        self.probe_until(self.statistics.selected + states);
    }

    /// How many states will have been explored when the search stops going depth first.
    pub fn probe_end(&self) -> usize {
        self.schedule.probe
    }

    pub fn probe_until(&mut self, end: usize) {
        self.schedule.probe = self.schedule.probe.max(end);
    }

    /// The states that it holds; or the most that it held before it forgot some.
    pub fn most_stored(&self) -> usize {
        self.most_stored.max(self.statistics.stored())
    }

    /// Begins a round: the shards put about `size` waiting states into their batches.
    pub fn select(&mut self, size: usize, team: Team<'_>) {
        let is_idle = match &self.spread {
            Some(spread) => spread.outlooks.iter().all(Outlook::is_idle),
            None => self.schedule.is_idle(),
        };
        if is_idle && self.statistics.waiting() > 0 {
            self.sweep(team);
        }
        let size = self.schedule.batch(size, &self.statistics);
        let size = self.spread.as_ref().map_or(size, |it| it.share(size));
        let frontier = |shard: usize| &self.shards[shard].frontier;
        let selection = (self.schedule).plan(size, &self.statistics, frontier, &mut self.quotas);
        let quotas = std::mem::take(&mut self.quotas);
        if quotas.iter().map(|quota| quota.1).sum::<usize>() < WORTH_SHARING && !self.is_stressed {
            (quotas.iter()).for_each(|&(shard, quota)| self.shards[shard].select(selection, quota));
        } else {
            let mut by_shard = [None; SHARDS];
            (quotas.iter()).for_each(|&(shard, quota)| by_shard[shard] = Some(quota));
            team.map(&mut self.shards, |number, shard| {
                by_shard[number].inspect(|&quota| shard.select(selection, quota));
            });
        }
        quotas.iter().for_each(|&(shard, _)| self.review(shard));
        self.quotas = quotas;
        self.confer();
    }

    /// Ends a round: stores the successors that nothing subsumes, and lets them wait. If there are
    /// several outboxes or several ranks, the outboxes must be sorted, and the team does it.
    pub fn receive(&mut self, outboxes: &[Outbox<T>], team: Team<'_>) -> Result<(), Undecided> {
        match (outboxes, &self.spread) {
            (_, Some(_)) => self.receive_from_all(outboxes, team),
            ([], None) => Ok(()),
            _ => self.admit(outboxes, &[], team),
        }
    }

    /// Lets this rank's shards receive their messages. `inbound` has those from the other ranks, if
    /// there are any, in an outbox for each shard.
    fn admit(
        &mut self,
        outboxes: &[Outbox<T>],
        inbound: &[Outbox<T>],
        team: Team<'_>,
    ) -> Result<(), Undecided> {
        let all = || outboxes.iter().chain(inbound);
        let ways: usize = all().map(|outbox| outbox.ways.len()).sum();
        let blocks: usize = all().map(|outbox| outbox.keys.len()).sum();
        if NODES_PER_STATE * ways > self.room.0
            || blocks >= self.room.1
            || self.dictionary.is_full()
        {
            return Err(Obstacle::TooManyStates.into());
        }
        let (queueing, collects) = (self.schedule.queueing(&self.statistics), self.is_stressed);
        let mut receivers = Ones::default();
        if let ([only], []) = (outboxes, inbound) {
            for message in only.in_order() {
                let number = outbox::shard_of(message.hash);
                self.shards[number].receive(&message, 0, queueing);
                receivers.set(number, true);
            }
            receivers.for_each(|number| self.shards[number].tidy(queueing, collects));
        } else {
            let stripes = self.dictionary.stripes.iter_mut().map(Some);
            let stripes = stripes.chain(std::iter::repeat_with(|| None));
            let mut owned: Vec<_> = self.shards.iter_mut().zip(stripes).collect();
            let own = (self.spread.as_ref()).map_or(0..SHARDS, |it| it.shards.clone());
            team.map(&mut owned, |number, (shard, stripe)| {
                stripe.iter_mut().for_each(|stripe| stripe.settle());
                if own.contains(&number) {
                    shard.receive_all(outboxes, inbound.get(number - own.start), queueing);
                    shard.tidy(queueing, collects);
                }
            });
            own.for_each(|number| receivers.set(number, true));
        }
        receivers.for_each(|number| self.review(number));
        Ok(())
    }

    /// Makes a stored state the last message of an outbox.
    pub fn copy(&self, source: &Source, outbox: &mut Outbox<T>) {
        let states = &self.shards[source.node.shard()].states;
        let state = states.state(source.entry);
        outbox.keys.push(trimmed(states.key(source.zone())));
        outbox.ways.push(Way::to(source.node, 0));
        outbox.seal(outbox::hash_in(source.node.shard(), state), state);
    }
}

/// What only a store that [seeks cycles](Purpose::seeks_cycles) can tell, between two rounds.
impl<T: Lane> Store<T> {
    /// The nodes that lead to a cycle, if those that wait are taken to lead nowhere.
    pub fn residue(&mut self, team: Team<'_>, limits: &Limits) -> Result<Residue, Undecided> {
        let mut paths: Vec<_> = self.shards.iter_mut().map(|it| &mut it.paths).collect();
        Residue::of(&mut paths, team, limits)
    }

    /// Whether a stored state outside a residue subsumes the first zone of a message.
    pub fn is_eliminated(&self, message: &Message<'_, T>, residue: &Residue) -> bool {
        let number = outbox::shard_of(message.hash);
        let is_outside = |it: antichain::Member| !residue.contains(NodeId::new(number, it.label));
        self.shards[number].states.subsumes(message, is_outside)
    }

    /// The stored states.
    pub fn members(&self) -> impl Iterator<Item = Source> {
        self.shards.iter().flat_map(|shard| {
            (0..shard.states.entries()).flat_map(move |entry| {
                let members = shard.states.members(entry);
                members.map(move |it| shard.labelled(entry, it.zone, it.label))
            })
        })
    }

    /// The waiting states.
    pub fn waiting(&self) -> impl Iterator<Item = Source> {
        self.shards.iter().flat_map(|shard| {
            (shard.frontier.iter()).map(|it| shard.labelled(it.entry(), it.zone(), it.link.0))
        })
    }
}
