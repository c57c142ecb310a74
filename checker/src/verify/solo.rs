//! Gives a query a short trial on its own, before a limit leaves it undecided in company.
//!
//! Company can make a cheap query hard. The other queries may read variables that would be dead, tell
//! like processes apart, see steps that would be independent, or take the time of the walks.

use std::collections::BTreeSet;
use std::time::Duration;

use super::question::Question;
use crate::limits::Limits;
use crate::search::Context;
use crate::symbolic::compile::Compiler;
use crate::symbolic::store::trim_heap;
use crate::{Options, Outcome, Undecided, Verdict};

/// A trial takes at most this long, and at most one part in so many of a time limit.
const LONGEST: Duration = Duration::from_secs(1);
const PART_FOR_ONE: u32 = 16;
/// All the trials together take at most one part in so many of the time limit.
const PART_FOR_ALL: u32 = 3;

/// Those of some questions, each with a search of its own, that would have the same search without the
/// others: those read no variable that could be dead for it.
pub(super) fn unaffected(
    context: &Context<'_>,
    questions: &[Question],
    mut lone: Vec<usize>,
) -> Vec<usize> {
    let (network, overflow) = (context.system.network, context.options.overflow);
    let mortal = || Compiler::new(network, overflow, &[], &[]).finish().mortal();
    let Ok(mortal) = context.limits.enforce(mortal) else {
        return Vec::new();
    };
    let kept_alive = |question: &Question| {
        let reads = question.goal().reads.iter();
        let cells = reads.flat_map(|it| it.cells(mortal.len()));
        BTreeSet::from_iter(cells.filter(|&cell| mortal[cell]))
    };
    let by_all: BTreeSet<_> = questions.iter().flat_map(kept_alive).collect();
    lone.retain(|&question| kept_alive(&questions[question]) == by_all);
    lone
}

/// Stands between the searches and whoever takes their outcomes.
pub(super) struct SoloTrials<'t> {
    limits: &'t Limits,
    /// The queries without an outcome, and those of them that have not had a trial.
    open: BTreeSet<usize>,
    untried: BTreeSet<usize>,
    /// The most time for one trial, and for all.
    length: Duration,
    total: Duration,
    /// Verifies one query, for at most so long.
    alone: &'t dyn Fn(usize, Duration) -> Option<Outcome>,
    take: &'t mut dyn FnMut(usize, Outcome),
}

impl<'t> SoloTrials<'t> {
    pub fn new(
        (options, limits): (&Options, &'t Limits),
        queries: usize,
        alone: &'t dyn Fn(usize, Duration) -> Option<Outcome>,
        take: &'t mut dyn FnMut(usize, Outcome),
    ) -> Self {
        let time_limits = options.time_limit.iter().chain(&options.query_time_limit);
        Self {
            limits,
            open: (0..queries).collect(),
            untried: (0..queries).filter(|_| queries > 1).collect(),
            length: time_limits.fold(LONGEST, |most, it| most.min(*it / PART_FOR_ONE)),
            total: options.time_limit.unwrap_or_default() / PART_FOR_ALL,
            alone,
            take,
        }
    }

    /// Leaves the time for these queries' trials to the searches.
    pub fn waive(&mut self, queries: &[usize]) {
        self.untried.retain(|query| !queries.contains(query));
    }

    pub fn are_all_answered(&self) -> bool {
        self.open.is_empty()
    }

    /// The time that the searches have, until the trials must begin or the limit is reached.
    pub fn time_left(&self) -> Option<Duration> {
        let kept = self.total.min(self.length * self.untried.len() as u32);
        Some(self.limits.time_left()?.saturating_sub(kept))
    }

    pub fn are_due(&self) -> bool {
        !self.untried.is_empty() && self.time_left() == Some(Duration::ZERO)
    }

    /// Tries each open query. The searches must be held up meanwhile.
    pub fn try_all(&mut self) {
        while let Some(query) = self.untried.pop_first() {
            if let Some(outcome) = self.trial(query, self.untried.len() + 1) {
                self.take(query, outcome);
            }
        }
    }

    /// Passes on a query's first outcome, unless a limit caused it and a trial does better.
    pub fn take(&mut self, query: usize, outcome: Outcome) {
        let is_limited = matches!(
            outcome.verdict,
            Verdict::Unknown(Undecided::TimeLimit | Undecided::MemoryLimit)
        );
        let better = (self.untried.remove(&query) && is_limited).then(|| self.trial(query, 1));
        if self.open.remove(&query) {
            (self.take)(query, better.flatten().unwrap_or(outcome));
        }
    }

    /// What a query's trial decides, in an equal part of the time that is left for so many.
    fn trial(&self, query: usize, trials: usize) -> Option<Outcome> {
        let share = self.limits.time_left().unwrap_or(Duration::MAX) / trials as u32;
        (!share.is_zero()).then(trim_heap)?;
        let outcome = (self.alone)(query, share.min(self.length))?;
        (!matches!(outcome.verdict, Verdict::Unknown(_))).then_some(outcome)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::search::Effort;

    const HOUR: Duration = Duration::from_secs(3600);

    #[test]
    fn each_open_query_has_one_trial_and_one_outcome() {
        let options = Options {
            time_limit: Some(HOUR),
            ..Options::default()
        };
        let outcome = |verdict| Outcome::plain(&options, verdict, Effort::default(), &[]);
        let (late, large) = (
            Verdict::Unknown(Undecided::TimeLimit),
            Verdict::Unknown(Undecided::MemoryLimit),
        );
        let (limits, tried, mut taken) = (Limits::new(&options), RefCell::new(vec![]), vec![]);
        let alone = |query: usize, time| {
            tried.borrow_mut().push((query, time));
            let verdicts = [late.clone(), Verdict::Satisfied];
            Some(outcome(verdicts[query % 2].clone()))
        };
        let mut take = |query, it: Outcome| taken.push((query, it.verdict));
        let mut trials = SoloTrials::new((&options, &limits), 5, &alone, &mut take);
        assert!(!trials.are_due() && trials.time_left().unwrap() <= HOUR - 5 * LONGEST);

        trials.take(4, outcome(Verdict::NotSatisfied));
        (0..2).for_each(|query| trials.take(query, outcome(large.clone())));
        trials.try_all();
        assert!(!trials.are_all_answered());
        (2..4).for_each(|query| trials.take(query, outcome(late.clone())));
        assert!(trials.are_all_answered());

        assert_eq!(tried.take(), [0, 1, 2, 3].map(|it| (it, LONGEST)));
        let expected = [
            (4, Verdict::NotSatisfied),
            (0, large),
            (1, Verdict::Satisfied),
            (3, Verdict::Satisfied),
            (2, late.clone()),
        ];
        assert_eq!(taken, expected);
    }
}
