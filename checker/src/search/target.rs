//! What a reachability search looks for in each state.

use std::collections::BTreeMap;

use borsh::{BorshDeserialize, BorshSerialize};
use smallvec::SmallVec;

use super::successors::{Rules, Successors};
use crate::Fault;
use crate::network::{Expr, Formula};
use crate::reductions::partial_order::{Account, Observed, PartialOrder};
use crate::reductions::symmetry::Subject;
use crate::reductions::walks::Aim;
use crate::symbolic::abstraction::{Measured, Requirements, UNUSED};
use crate::symbolic::compile::{CellSpan, Condition, Distance, Operand, System};
use crate::symbolic::halt::{Fallible, Halt};
use crate::symbolic::store::Way;
use crate::symbolic::successor::{
    DiscreteState, NotDeadlocked, Residual, Space, Stay, SymbolicState,
};
use crate::zone::{Bound, ClockIndex, Constraint, Dbm, Lane, Subsumption};

/// Which values of a quantity are wanted: `sup`, `inf` or `bounds`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub(crate) enum Sense {
    Greatest,
    Least,
    Every,
}

/// What is wanted of the states in which a condition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub(crate) enum Objective {
    /// Any one such state.
    Witness,
    Integer(Operand, Sense),
    /// A clock's values, which are exact up to this horizon.
    Clock(ClockIndex, Sense, i64),
}

/// A state formula, as given and as compiled.
pub(crate) struct Goal {
    /// The index of the query that it is a part of.
    pub query: usize,
    pub formula: Formula,
    pub condition: Condition,
    pub distance: Distance,
    /// The integers that are measured where the formula holds.
    pub integers: Vec<Expr>,
    /// The cells that the formula and the integers may read.
    pub reads: Vec<CellSpan>,
}

/// A goal, and what is wanted of the states in which it holds.
#[derive(Clone, Copy)]
pub(crate) struct Target<'q> {
    pub goal: &'q Goal,
    pub objective: Objective,
}

/// Disjoint runs of integers, by their first. A clock's value `v` counts as `2v`, and the open
/// interval above it as `2v + 1`.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct Intervals(pub BTreeMap<i64, i64>);

impl Intervals {
    pub fn covers(&self, low: i64, high: i64) -> bool {
        self.0
            .range(..=low)
            .next_back()
            .is_some_and(|(_, &end)| end >= high)
    }

    pub fn add(&mut self, mut low: i64, mut high: i64) {
        while let Some((&start, &end)) = self.0.range(..=high.saturating_add(1)).next_back()
            && end >= low - 1
        {
            self.0.remove(&start);
            (low, high) = (low.min(start), high.max(end));
        }
        self.0.insert(low, high);
    }
}

/// What has been seen of a target. Greater scores are better: an integer is its own score or minus
/// that, and a clock's is the encoded bound on it or on its negation.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct BestValue {
    pub best: Option<(i64, Way)>,
    pub intervals: Intervals,
    /// The clock takes every value from this one up, counted as in [`Intervals`].
    pub endless: Option<i64>,
}

/// What a state in which a goal holds adds to what has been seen.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) enum Hit {
    Score(i64),
    Interval(i64, i64),
    Endless(i64),
    /// An invalid evaluation in the target's own expressions.
    Fault(Fault),
}

#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Note {
    pub target: usize,
    pub hit: Hit,
}

impl Goal {
    pub fn aim(&self) -> Aim<'_> {
        Aim {
            formula: &self.formula,
            condition: &self.condition,
            distance: &self.distance,
        }
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject {
            formula: &self.formula,
            integers: &self.integers,
            clock: None,
        }
    }
}

impl<'q> Target<'q> {
    /// What is invalid about its own expressions in a discrete state, if anything is.
    pub fn fault(&self, discrete: &mut DiscreteState<'_>) -> Option<Fault> {
        let evaluated =
            discrete
                .residual(&self.goal.condition)
                .and_then(|_| match self.objective {
                    Objective::Integer(operand, _) => discrete.machine.evaluate(operand).map(drop),
                    _ => Ok(()),
                });
        match *evaluated.err()? {
            Halt::Fault(fault) => Some(fault),
            _ => None,
        }
    }

    pub fn subject(&self) -> Subject<'q> {
        Subject {
            clock: match self.objective {
                Objective::Clock(clock, ..) => Some(clock),
                _ => None,
            },
            ..self.goal.subject()
        }
    }

    fn add_to(&self, requirements: &mut Requirements<'q>) {
        let condition = &self.goal.condition;
        requirements.conditions.push((condition, false));
        if let Objective::Clock(clock, sense, horizon) = self.objective {
            let unless = |other| if sense == other { UNUSED } else { horizon };
            let (lower, upper) = (unless(Sense::Least), unless(Sense::Greatest));
            requirements.clocks.push(Measured {
                clock,
                when: Some(condition),
                lower,
                upper,
            });
        }
    }
}

/// What a search must be able to tell, to serve some of its targets.
pub(super) fn requirements<'q>(
    targets: &[Target<'q>],
    served: &[usize],
    maximal: bool,
    is_symmetric: bool,
) -> Requirements<'q> {
    let mut requirements = Requirements {
        maximal,
        // Which bounds can do that is worked out by rules that need not be symmetric.
        follows_values: !is_symmetric,
        ..Requirements::default()
    };
    for target in served.iter().map(|&index| &targets[index]) {
        target.add_to(&mut requirements);
        if target.goal.condition.mentions_deadlock() && !maximal {
            requirements.subsumption = Subsumption::Inclusion;
        }
    }
    requirements
}

/// What a search looks at, while some of its targets are open.
pub(super) fn observed(system: &System<'_>, targets: &[Target<'_>], open: &[usize]) -> Observed {
    let mut observed = Observed::default();
    for target @ Target { goal, .. } in open.iter().map(|&index| &targets[index]) {
        observed.add_goal(
            system,
            (&goal.formula, &goal.condition, &goal.integers),
            &goal.reads,
            target.subject().clock,
        );
    }
    observed
}

/// The score of a clock, from bounds on differences.
pub(super) fn clock_score(
    clock: ClockIndex,
    sense: Sense,
    bound: impl Fn(ClockIndex, ClockIndex) -> Bound,
) -> i64 {
    if sense == Sense::Least {
        bound(ClockIndex::ZERO, clock).0
    } else {
        bound(clock, ClockIndex::ZERO).0
    }
}

/// Says that a clock has a score, or comes within one unit of it if that is not attained.
pub(super) fn attaining(clock: ClockIndex, sense: Sense, score: i64) -> Constraint {
    let short = Bound(score - 1).negated();
    match sense {
        Sense::Least => Constraint::new(clock, ClockIndex::ZERO, short),
        _ => Constraint::new(ClockIndex::ZERO, clock, short),
    }
}

/// A condition, in the current discrete state.
pub(super) struct Probe {
    residual: Residual,
    pub stay: Stay,
    not_deadlocked: NotDeadlocked,
}

impl Probe {
    /// The zones must be closed under delays.
    pub fn new<T: Lane>(symbolic: &mut SymbolicState<'_, T>, residual: Residual) -> Fallible<Self> {
        let stay = symbolic.stay()?;
        let not_deadlocked = if residual.mentions_deadlock() {
            symbolic.not_deadlocked(&stay, true)?
        } else {
            NotDeadlocked::new()
        };
        Ok(Self {
            residual,
            stay,
            not_deadlocked,
        })
    }

    /// The parts of a zone in which the condition holds.
    pub fn pieces<T: Lane>(
        &self,
        symbolic: &SymbolicState<'_, T>,
        zone: usize,
    ) -> Option<(Space, Vec<Dbm>)> {
        if !symbolic.may_hold(zone, &self.residual, &self.stay, &self.not_deadlocked) {
            return None;
        }
        let space = symbolic.space();
        let pieces = space.restrict(
            symbolic.within_invariant(zone, &space, &self.stay),
            &self.residual,
            &self.not_deadlocked,
        );
        (!pieces.is_empty()).then_some((space, pieces))
    }
}

/// Checks states against the targets that are still open, given what had been seen of each at the
/// start of the round.
pub(super) struct GoalCheck<'a, 'q> {
    pub targets: &'a [Target<'q>],
    pub best_values: &'a [BestValue],
    pub open: &'a [usize],
    pub partial_order: &'a PartialOrder<'a>,
    /// As they were at the start of the round too.
    pub stubborn_sets: Account,
    pub explored: u64,
}

impl<T: Lane> Rules<T> for GoalCheck<'_, '_> {
    type Note = Note;

    #[inline]
    fn expand<'s>(
        &self,
        symbolic: &mut SymbolicState<'s, T>,
        successors: &mut Successors<'_, 's, T, Note>,
    ) -> Fallible<bool> {
        // The steps mostly show at a glance that there is no deadlock, so those goals come after them.
        let mut later = SmallVec::<[_; 2]>::new();
        for &target in self.open {
            match symbolic
                .discrete
                .residual(&self.targets[target].goal.condition)
            {
                Ok(Residual::Constant(false)) => {}
                Ok(residual) if residual.needs_deadlock() => later.push((target, residual)),
                residual => self.check(target, residual, symbolic, successors)?,
            }
        }
        if !later.is_empty() {
            successors.watch_exits(&mut symbolic.discrete)?;
        }
        let explored = self.explored + successors.findings.explored;
        let examines = self.partial_order.examines(self.stubborn_sets, explored);
        successors.send_stubborn(self.partial_order, examines, symbolic)?;
        if !later.is_empty() && !successors.sender.exits.rule_out_deadlock(&symbolic.zones) {
            for (target, residual) in later {
                self.check(target, Ok(residual), symbolic, successors)?;
            }
        }
        Ok(true)
    }
}

impl GoalCheck<'_, '_> {
    /// Notes what the zones add to a target, given what is left of its goal in the discrete state.
    fn check<'s, T: Lane>(
        &self,
        target: usize,
        residual: Fallible<Residual>,
        symbolic: &mut SymbolicState<'s, T>,
        successors: &mut Successors<'_, 's, T, Note>,
    ) -> Fallible {
        let mut note = |zone: usize, hit| successors.note(zone, Note { target, hit });
        let looked = residual.and_then(|it| self.look(target, it, symbolic, &mut note));
        match looked.map_err(|halt| *halt) {
            Ok(()) => {}
            Err(Halt::Fault(fault)) => note(0, Hit::Fault(fault)),
            Err(halt) => return Err(Box::new(halt)),
        }
        Ok(())
    }

    fn look<T: Lane>(
        &self,
        target: usize,
        residual: Residual,
        symbolic: &mut SymbolicState<'_, T>,
        note: &mut impl FnMut(usize, Hit),
    ) -> Fallible {
        let (objective, seen) = (self.targets[target].objective, &self.best_values[target]);
        let improves = |score: i64| seen.best.is_none_or(|(best, _)| score > best);
        let (clock, sense, horizon) = match objective {
            Objective::Clock(clock, sense, horizon) => (clock, sense, horizon),
            Objective::Witness | Objective::Integer(..) => {
                let holding = if residual == Residual::TRUE {
                    Some(0)
                } else {
                    let probe = Probe::new(symbolic, residual)?;
                    (0..symbolic.zones.len()).find(|&zone| probe.pieces(symbolic, zone).is_some())
                };
                let Some(zone) = holding else { return Ok(()) };
                let Objective::Integer(operand, sense) = objective else {
                    note(zone, Hit::Score(0));
                    return Ok(());
                };
                let value = match symbolic
                    .discrete
                    .machine
                    .evaluate(operand)
                    .map_err(|it| *it)
                {
                    Ok(value) => i64::from(value),
                    Err(Halt::Fault(fault)) => {
                        note(zone, Hit::Fault(fault));
                        return Ok(());
                    }
                    Err(halt) => return Err(Box::new(halt)),
                };
                let score = if sense == Sense::Least { -value } else { value };
                match sense {
                    Sense::Every if !seen.intervals.covers(value, value) => {
                        note(zone, Hit::Interval(value, value))
                    }
                    Sense::Greatest | Sense::Least if improves(score) => {
                        note(zone, Hit::Score(score))
                    }
                    _ => {}
                }
                return Ok(());
            }
        };
        let run = |bound: &dyn Fn(ClockIndex, ClockIndex) -> Bound| {
            (
                1 - bound(ClockIndex::ZERO, clock).0,
                bound(clock, ClockIndex::ZERO).0.saturating_sub(1),
            )
        };
        let mut probe = None;
        for zone in 0..symbolic.zones.len() {
            let outer = |left, right| {
                symbolic
                    .zones
                    .bound(zone, left, right)
                    .unwrap_or(Bound::INFINITY)
            };
            let known = match sense {
                Sense::Every => seen.intervals.covers(run(&outer).0, run(&outer).1),
                _ => !improves(clock_score(clock, sense, outer)),
            };
            if known && (sense == Sense::Least || outer(clock, ClockIndex::ZERO) != Bound::INFINITY)
            {
                continue;
            }
            // Up to the horizon, a key has the very bound of a zone that lies within the invariant.
            let score = clock_score(clock, sense, outer);
            if sense == Sense::Greatest
                && residual == Residual::TRUE
                && score <= Bound::new(horizon, false).0
            {
                note(zone, Hit::Score(score));
                continue;
            }
            let probe = match &mut probe {
                Some(probe) => probe,
                None => probe.insert(Probe::new(symbolic, residual.clone())?),
            };
            let Some((space, pieces)) = probe.pieces(symbolic, zone) else {
                continue;
            };
            for piece in pieces {
                let bound = |left, right| piece.bound(space.index(left), space.index(right));
                let (low, high) = run(&bound);
                let open = |clock| {
                    clock == ClockIndex::ZERO || bound(clock, ClockIndex::ZERO) == Bound::INFINITY
                };
                if sense != Sense::Least
                    && probe.stay.runs(clock)
                    && probe.stay.is_endless(&[])
                    && (residual == Residual::TRUE
                        || probe.stay.stopped.is_empty() && symbolic.zones.clocks().all(open))
                {
                    note(zone, Hit::Endless(low));
                }
                match sense {
                    Sense::Every => note(zone, Hit::Interval(low, high)),
                    _ => note(zone, Hit::Score(clock_score(clock, sense, bound))),
                }
            }
        }
        Ok(())
    }
}
