//! The order of a search across the shards: which of them give how many states to a round.

use std::collections::BinaryHeap;

use borsh::{BorshDeserialize, BorshSerialize};

use super::frontier::{Frontier, Layer};
use super::statistics::Statistics;
use super::sweep::Line;
use super::{Ones, Purpose, SHARDS};
use crate::support::hash::hash_words;

/// A batch from the stacks is put together from at most about this many pieces.
const STACK_PIECES: usize = 128;
/// A stamp is the round, then the outbox, then the place in it.
const PLACE_BITS: u32 = 22;
const SENDER_BITS: u32 = 10;

/// How successors are ranked, and which waiting states go first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub(crate) enum Strategy {
    /// By the [weight](crate::symbolic::compile::EdgeInstance::weight) of their paths. While most
    /// explored states turn out to be subsumed, a state that replaces an explored one goes first, to
    /// overtake that one's descendants (Herbreteau and Tran, 2015). Otherwise that costs more than
    /// it saves.
    Progress,
    /// Breadth first: by the number of actions.
    Breadth,
    /// Breadth first, and a state is not dropped for a deeper one: the first witness is a shortest.
    Shortest,
    /// By the earliest value of the observer clock.
    Earliest,
    /// The newest first; with a seed, shuffled among their siblings.
    Depth(Option<u64>),
}

/// Where the shards take a batch from.
#[derive(Clone, Copy)]
pub(super) enum Selection {
    Stack,
    Rank {
        /// The next rank must be opened first.
        opens: bool,
        /// It is then sorted, so that the zones of one discrete state share its discrete steps.
        sorts: bool,
        /// A state is dropped only if it was subsumed before its rank was opened.
        is_strict: bool,
    },
}

/// Where the states that a round stores go to wait.
#[derive(Clone, Copy)]
pub(super) struct Queueing {
    strategy: Strategy,
    is_wasteful: bool,
    is_probe: bool,
    round: u32,
    pub layer: Layer,
}

impl Queueing {
    /// The stamp of a state that goes on the stack, given where it was in the round's outboxes.
    #[inline(always)]
    pub fn stamp(self, corrects: bool, sender: usize, place: usize) -> Option<u64> {
        let sent = ((sender << PLACE_BITS) + place) as u64;
        let within_round = match self.strategy {
            Strategy::Depth(Some(seed)) => hash_words(&[seed, self.round.into(), sent]) >> 32,
            Strategy::Depth(None) => sent,
            Strategy::Progress if self.is_probe || corrects && self.is_wasteful => sent,
            _ => return None,
        };
        Some(u64::from(self.round) << (SENDER_BITS + PLACE_BITS) | within_round)
    }

    /// Whether a stamp is a random one of this round.
    #[inline(always)]
    pub fn is_shuffled(self, stamp: u64) -> bool {
        matches!(self.strategy, Strategy::Depth(Some(_)))
            && stamp >> (SENDER_BITS + PLACE_BITS) == u64::from(self.round)
    }
}

/// What waits in the shards of one process.
#[derive(Clone, Copy, Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Outlook {
    /// The highest stamp on the stacks.
    top: Option<u64>,
    /// The rank that is open, and the lowest other, each with how many states have it.
    open: Option<(u32, usize)>,
    next: Option<(u32, usize)>,
}

impl Outlook {
    pub fn is_idle(&self) -> bool {
        self.top.is_none() && self.lowest_rank().is_none()
    }

    /// The lowest rank of any state that is ranked.
    pub fn lowest_rank(&self) -> Option<u32> {
        self.open.iter().chain(&self.next).map(|it| it.0).min()
    }

    /// How many states one of several processes gives to a batch, so that their
    /// [plans](Schedule::plan) together are much like one.
    pub fn share(all: &[Self], own: usize, size: usize) -> usize {
        let tops = || (all.iter().enumerate()).filter_map(|(index, it)| Some((it.top?, index)));
        if let givers @ 1.. = tops().count() {
            let higher = |top| tops().filter(|&it| it > (top, own)).count();
            return (all[own].top).map_or(0, |top| (size + givers - 1 - higher(top)) / givers);
        }
        let is_open = all.iter().any(|it| it.open.is_some());
        let first = |it: &Self| if is_open { it.open } else { it.next };
        let lowest = all.iter().filter_map(first).map(|it| it.0).min();
        let states = |it: &Self| {
            first(it)
                .filter(|it| Some(it.0) == lowest)
                .map_or(0, |it| it.1)
        };
        let rounds = all.iter().map(states).sum::<usize>().div_ceil(size);
        states(&all[own]).div_ceil(rounds.max(1))
    }
}

/// Knows which shards have states of each kind waiting, so that a round of a few states need not
/// visit them all.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Schedule {
    pub strategy: Strategy,
    round: u32,
    stacked: Ones,
    open: Ones,
    ranked: Ones,
    /// Present if the search sweeps.
    pub line: Option<Line>,
    /// The search goes depth first until it has explored this many states.
    pub probe: usize,
}

impl Schedule {
    pub fn new(purpose: Purpose) -> Self {
        let [stacked, open, ranked] = [Ones::default(); 3];
        Self {
            strategy: purpose.strategy,
            round: 0,
            stacked,
            open,
            ranked,
            line: purpose.sweeps.then_some(Line::START),
            probe: purpose.probe,
        }
    }

    pub fn layer(&self) -> Option<Layer> {
        self.line.as_ref().map(|line| line.layer)
    }

    /// Whether no state waits, unless it is parked.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.stacked.is_empty() && self.open.is_empty() && self.ranked.is_empty()
    }

    /// Takes note of a shard's frontier, which may have changed.
    #[inline]
    pub fn review(&mut self, shard: usize, frontier: &Frontier) {
        self.stacked.set(shard, !frontier.stack.is_empty());
        self.open.set(shard, frontier.open.first().is_some());
        self.ranked.set(shard, frontier.has_ranks());
    }

    /// Begins the second half of a round.
    pub fn queueing(&mut self, statistics: &Statistics) -> Queueing {
        self.round = self.round.wrapping_add(1);
        Queueing {
            strategy: self.strategy,
            is_wasteful: 2 * statistics.wasted > statistics.selected,
            is_probe: statistics.selected < self.probe,
            round: self.round,
            layer: self.layer().unwrap_or(Layer::MIN),
        }
    }

    pub fn outlook<'f>(&self, frontier: impl Fn(usize) -> &'f Frontier) -> Outlook {
        let lowest = |a: (u32, usize), b: (u32, usize)| match a.0 == b.0 {
            true => (a.0, a.1 + b.1),
            false => a.min(b),
        };
        let [stacked, open, ranked] =
            [self.stacked, self.open, self.ranked].map(|it| it.map(&frontier));
        Outlook {
            top: stacked.filter_map(|it| Some(it.stack.last()?.stamp)).max(),
            open: open.map(|it| (it.open_rank, it.open.len())).reduce(lowest),
            next: ranked.filter_map(Frontier::next_rank).reduce(lowest),
        }
    }

    /// How many states a batch should have, if the workers could do with so many.
    pub fn batch(&self, size: usize, statistics: &Statistics) -> usize {
        let is_deep =
            statistics.selected < self.probe || matches!(self.strategy, Strategy::Depth(_));
        // A long search gives up strict depth for work to share.
        if is_deep {
            size.min(1 + statistics.selected / 1024)
        } else {
            size
        }
    }

    /// Plans a batch of about `size` states, all from the stacks or all of one rank. Fills in the
    /// quota of each shard that has a part in it.
    pub fn plan<'f>(
        &self,
        size: usize,
        statistics: &Statistics,
        frontier: impl Fn(usize) -> &'f Frontier,
        quotas: &mut Vec<(usize, usize)>,
    ) -> Selection {
        quotas.clear();
        if size == 0 || !self.stacked.is_empty() {
            self.plan_from_stacks(size, frontier, quotas);
            return Selection::Stack;
        }
        let opens = self.open.is_empty();
        quotas.extend(self.open.map(|shard| (shard, frontier(shard).open.len())));
        let mut lowest = u32::MAX;
        for shard in self.ranked.filter(|_| opens) {
            let (rank, states) = frontier(shard).next_rank().expect("it has a rank");
            if rank < lowest {
                lowest = rank;
                quotas.clear();
            }
            quotas.extend((rank == lowest).then_some((shard, states)));
        }
        // Each shard gives the same part of its states, so all finish the rank together.
        let total: usize = quotas.iter().map(|quota| quota.1).sum();
        if total > size {
            let rounds = total.div_ceil(size);
            (quotas.iter_mut()).for_each(|quota| quota.1 = quota.1.div_ceil(rounds));
        }
        Selection::Rank {
            opens,
            sorts: statistics.stored() * 2 > statistics.discrete() * 3,
            is_strict: self.strategy == Strategy::Shortest,
        }
    }

    /// Merges the stacks by stamp, from their tops: exactly in a small batch, and else in pieces.
    fn plan_from_stacks<'f>(
        &self,
        size: usize,
        frontier: impl Fn(usize) -> &'f Frontier,
        quotas: &mut Vec<(usize, usize)>,
    ) {
        let (piece, mut taken, mut total) = (size.div_ceil(STACK_PIECES), [0; SHARDS], 0);
        let top = |shard: usize, taken: usize| {
            let stacked = frontier(shard).stack.iter().nth_back(taken)?;
            Some((stacked.stamp, shard))
        };
        let mut tops: BinaryHeap<_> = self.stacked.filter_map(|shard| top(shard, 0)).collect();
        while total < size
            && let Some((_, shard)) = tops.pop()
        {
            let more = piece.min(frontier(shard).stack.len() - taken[shard]);
            (taken[shard], total) = (taken[shard] + more, total + more);
            tops.extend(top(shard, taken[shard]));
        }
        let giving = self.stacked.filter(|&shard| taken[shard] > 0);
        quotas.extend(giving.map(|shard| (shard, taken[shard])));
    }
}
