//! The waiting states, in the order in which they are explored.

use std::collections::BTreeMap;

use crate::symbolic::store::{Store, Waiting};
use crate::zone::Lane;

/// How successors are ranked, and which waiting states go first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strategy {
    /// By the [weight](crate::symbolic::compile::EdgeInstance::weight) of their paths. While most
    /// of the work turns out to be wasted, a state that replaces an explored one goes first, to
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

pub(super) struct Frontier {
    strategy: Strategy,
    ranks: BTreeMap<u32, Vec<Waiting>>,
    /// The lowest rank, whose states before `taken` are gone.
    current: Vec<Waiting>,
    taken: usize,
    /// The states that go before all others, from the end. Those after `settled` are from the last
    /// round.
    stack: Vec<Waiting>,
    settled: usize,
    random: fastrand::Rng,
    len: usize,
    /// How many states have been taken out, and how many came in to replace an explored one.
    left: usize,
    corrections: usize,
}

impl Frontier {
    pub fn new(strategy: Strategy) -> Self {
        let seed = if let Strategy::Depth(Some(seed)) = strategy {
            seed
        } else {
            0
        };
        let (ranks, current, stack) = Default::default();
        Self {
            strategy,
            ranks,
            current,
            taken: 0,
            stack,
            settled: 0,
            random: fastrand::Rng::with_seed(seed),
            len: 0,
            left: 0,
            corrections: 0,
        }
    }

    /// The number of states, including those that have been subsumed since they were added.
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn push(&mut self, waiting: Waiting, corrects: bool) {
        self.len += 1;
        self.corrections += usize::from(corrects);
        match self.strategy {
            Strategy::Depth(_) => self.stack.push(waiting),
            Strategy::Progress if corrects && self.is_wasteful() => self.stack.push(waiting),
            _ => self.ranks.entry(waiting.rank).or_default().push(waiting),
        }
    }

    fn is_wasteful(&self) -> bool {
        2 * self.corrections > self.left
    }

    /// The lowest rank of any state that is ranked.
    pub fn lowest_rank(&self) -> Option<u32> {
        let current = self.current.get(self.taken).map(|waiting| waiting.rank);
        current
            .into_iter()
            .chain(self.ranks.keys().next().copied())
            .min()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Waiting> {
        self.ranks
            .values_mut()
            .flatten()
            .chain(&mut self.current[self.taken..])
            .chain(&mut self.stack)
    }

    /// Replaces a batch by the next states, at most `size` of them, and all of one rank.
    pub fn take<T: Lane>(&mut self, store: &Store<T>, size: usize, batch: &mut Vec<Waiting>) {
        batch.clear();
        if !self.stack.is_empty() {
            if matches!(self.strategy, Strategy::Depth(Some(_))) {
                self.random.shuffle(&mut self.stack[self.settled..]);
            }
            self.settled = self.stack.len().saturating_sub(size);
            batch.extend(self.stack.drain(self.settled..));
        } else {
            if self.taken == self.current.len() {
                self.next_rank(store);
            }
            let end = self.current.len().min(self.taken + size);
            batch.extend(&self.current[std::mem::replace(&mut self.taken, end)..end]);
        }
        self.len -= batch.len();
        self.left += batch.len();
    }

    fn next_rank<T: Lane>(&mut self, store: &Store<T>) {
        (self.current, self.taken) = (self.ranks.pop_first().unwrap_or_default().1, 0);
        if self.strategy == Strategy::Shortest {
            self.len -= self.current.len();
            self.current
                .retain(|waiting| !store.is_subsumed(waiting.node));
            self.len += self.current.len();
        }
        // Zones of one discrete state that are explored together share its discrete steps.
        let statistics = store.statistics();
        if statistics.stored * 2 > statistics.discrete * 3 {
            self.current.sort_unstable_by_key(Waiting::discrete);
        }
    }
}
