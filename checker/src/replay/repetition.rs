//! Proves that a finite run can be repeated for ever.
//!
//! States in one region (Alur and Dill) allow the same actions, into the same regions. So a run
//! that ends in the region it started in repeats. The regions need only be as fine as the
//! comparisons that replaying the run consulted.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use crate::concrete::{ClockSet, Comparison};
use crate::network::{ClockId, LocationId, Relation};
use crate::trace::{State, Time};

/// How one step used the clocks.
pub(super) struct Footprint {
    pub consulted: Vec<Comparison>,
    pub stopped: Vec<ClockId>,
    pub sets: Vec<ClockSet>,
}

/// The comparisons that the future can depend on.
#[derive(Clone, Default, PartialEq)]
struct Tests {
    /// The greatest constant for each clock.
    ceilings: BTreeMap<ClockId, i64>,
    /// `x - y` against a constant.
    diagonals: BTreeSet<(ClockId, ClockId, i64)>,
}

impl Tests {
    fn add(&mut self, comparison: Comparison) {
        let (clock, constant) = match (comparison.left, comparison.right) {
            (Some(x), Some(y)) if x != y => {
                self.diagonals.insert((x, y, comparison.bound));
                return;
            }
            (Some(x), None) => (x, comparison.bound),
            (None, Some(y)) => (y, -comparison.bound),
            _ => return,
        };
        if constant >= 0 {
            let ceiling = self.ceilings.entry(clock).or_default();
            *ceiling = constant.max(*ceiling);
        }
    }

    fn undo(&mut self, set: &ClockSet) {
        let ceiling = self.ceilings.remove(&set.clock);
        let mut affected = Vec::from_iter(ceiling.map(|bound| (set.clock, None, bound)));
        self.diagonals.retain(|&(x, y, bound)| {
            let reads = x == set.clock || y == set.clock;
            affected.extend(reads.then_some((x, Some(y), bound)));
            !reads
        });
        for (left, right, bound) in affected {
            let comparison = Comparison {
                left: Some(left),
                right,
                relation: Relation::Equal,
                bound,
            };
            self.add(comparison.before(set));
        }
    }

    fn reads(&self, clock: &ClockId) -> bool {
        self.ceilings.contains_key(clock)
            || (self.diagonals.iter()).any(|(x, y, _)| x == clock || y == clock)
    }
}

/// What matters about the clocks at the start of a loop.
pub(super) struct Relevance {
    tests: Tests,
    /// A stopwatch matters. Regions then prove nothing, but equal values do.
    exact: bool,
    /// The clocks whose values stem from resets in the loop, once it has run often enough.
    renewed: BTreeSet<ClockId>,
}

/// States of one class have the same future on a loop.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Class<'a> {
    locations: &'a [LocationId],
    variables: &'a [i32],
    /// For each clock not above its ceiling, a value in the same region.
    clocks: Vec<Option<Time>>,
    diagonals: Vec<(Ordering, Option<Time>)>,
}

impl Relevance {
    /// `None` if a diagonal drifts with each repetition, as under `x = x + 1`.
    pub fn of(steps: &[Footprint]) -> Option<Self> {
        let sets = || steps.iter().flat_map(|step| &step.sets);
        let copies = sets().filter(|set| set.from.is_some());
        let copied: BTreeSet<_> = copies.map(|set| set.clock).collect();
        // A pair of clocks passes through at most this many pairs by being copied.
        let rounds = (copied.len() + 2).pow(2);
        let (mut tests, mut exact) = (Tests::default(), false);
        (0..rounds).find(|_| {
            let before = tests.clone();
            for step in steps.iter().rev() {
                step.sets.iter().rev().for_each(|set| tests.undo(set));
                step.consulted.iter().for_each(|it| tests.add(*it));
                exact |= step.stopped.iter().any(|clock| tests.reads(clock));
            }
            tests == before
        })?;
        let mut renewed = BTreeSet::new();
        for set in (0..=copied.len()).flat_map(|_| sets()) {
            if set.from.is_none_or(|from| renewed.contains(&from)) {
                renewed.insert(set.clock);
            } else {
                renewed.remove(&set.clock);
            }
        }
        Some(Self {
            tests,
            exact,
            renewed,
        })
    }

    pub fn class<'a>(&self, state: &'a State) -> Class<'a> {
        let mut clocks: Vec<_> = self.capped(state).map(|(_, value)| value).collect();
        if !self.exact {
            let fractions = clocks.iter().flatten().map(Time::fract);
            let fractions: BTreeSet<_> = fractions.chain([Time::default()]).collect();
            for value in clocks.iter_mut().flatten() {
                let rank = fractions.range(..value.fract()).count();
                *value = value.trunc() + Time::new(rank as i128, fractions.len() as i128);
            }
        }
        let diagonals = self.tests.diagonals.iter().map(|&(x, y, bound)| {
            let difference = state.clocks[x.index()] - state.clocks[y.index()];
            let side = difference.cmp(&i128::from(bound).into());
            (side, self.exact.then_some(difference))
        });
        Class {
            locations: &state.locations,
            variables: &state.variables,
            clocks,
            diagonals: diagonals.collect(),
        }
    }

    /// Whether a clock that the loop never renews has to stay below its ceiling.
    pub fn bounds_time(&self, state: &State) -> bool {
        let mut capped = self.capped(state);
        !self.exact && capped.any(|(clock, value)| value.is_some() && !self.renewed.contains(clock))
    }

    fn capped(&self, state: &State) -> impl Iterator<Item = (&ClockId, Option<Time>)> {
        self.tests.ceilings.iter().map(|(clock, &ceiling)| {
            let value = state.clocks[clock.index()];
            let below = value <= i128::from(ceiling).into();
            (clock, below.then_some(value))
        })
    }
}
