//! What a reachability search looks for in each state.

use std::collections::BTreeMap;

use super::explorer::Inspector;
use crate::Fault;
use crate::abstraction::{Demand, Measured, UNUSED};
use crate::compile::{Condition, Operand};
use crate::halt::{Flow, Halt};
use crate::network::{Expr, Formula};
use crate::store::{NodeId, Waiting};
use crate::successor::{Cursor, Live, Position, Residual, Space, Stay};
use crate::symmetry::Subject;
use crate::zone::{Axis, Bound, Constraint, Dbm, Lane};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sense {
    Greatest,
    Least,
    Every,
}

/// What is wanted of the states in which a condition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aim {
    /// Any one of them.
    Witness,
    Integer(Operand, Sense),
    /// A clock's values, which are exact up to this horizon.
    Clock(Axis, Sense, i64),
}

/// A state formula, as given and as compiled.
pub(crate) struct Goal {
    pub formula: Formula,
    pub condition: Condition,
    /// The integers that are measured where it holds.
    pub integers: Vec<Expr>,
}

#[derive(Clone, Copy)]
pub(crate) struct Target<'q> {
    pub goal: &'q Goal,
    pub aim: Aim,
}

/// Disjoint runs of integers, by their first. A clock's value `v` counts as `2v`, and the open
/// interval above it as `2v + 1`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Runs(pub BTreeMap<i64, i64>);

impl Runs {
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
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub best: Option<(i64, NodeId)>,
    pub runs: Runs,
    /// The clock takes every value from this one up, counted as in [`Runs`].
    pub endless: Option<i64>,
}

pub(super) enum Sighting {
    Score(i64),
    Run(i64, i64),
    Endless(i64),
    /// In the target's own expressions.
    Fault(Fault),
}

pub(super) struct Note {
    pub target: usize,
    pub node: NodeId,
    pub sighting: Sighting,
}

impl Goal {
    pub fn subject(&self) -> Subject<'_> {
        Subject {
            formula: &self.formula,
            integers: &self.integers,
            clock: None,
        }
    }
}

impl<'q> Target<'q> {
    /// What is invalid about its own expressions in a position, if anything is.
    pub fn fault(&self, position: &mut Position<'_>) -> Option<Fault> {
        let evaluated = position
            .residual(&self.goal.condition)
            .and_then(|_| match self.aim {
                Aim::Integer(operand, _) => position.machine.evaluate(operand).map(drop),
                _ => Ok(()),
            });
        match *evaluated.err()? {
            Halt::Fault(fault) => Some(fault),
            _ => None,
        }
    }

    pub fn subject(&self) -> Subject<'q> {
        Subject {
            clock: match self.aim {
                Aim::Clock(axis, ..) => Some(axis),
                _ => None,
            },
            ..self.goal.subject()
        }
    }

    pub fn add_to(&self, demand: &mut Demand<'q>) {
        let condition = &self.goal.condition;
        demand.conditions.push((condition, false));
        if let Aim::Clock(axis, sense, horizon) = self.aim {
            let unless = |other| if sense == other { UNUSED } else { horizon };
            let (lower, upper) = (unless(Sense::Least), unless(Sense::Greatest));
            demand.clocks.push(Measured {
                axis,
                when: Some(condition),
                lower,
                upper,
            });
        }
    }
}

/// The score of a clock, from bounds on differences.
pub(super) fn clock_score(axis: Axis, sense: Sense, bound: impl Fn(Axis, Axis) -> Bound) -> i64 {
    if sense == Sense::Least {
        bound(Axis::ZERO, axis).0
    } else {
        bound(axis, Axis::ZERO).0
    }
}

/// Says that a clock has a score, or comes within one unit of it if that is not attained.
pub(super) fn attaining(axis: Axis, sense: Sense, score: i64) -> Constraint {
    let short = Bound(score - 1).negated();
    match sense {
        Sense::Least => Constraint::new(axis, Axis::ZERO, short),
        _ => Constraint::new(Axis::ZERO, axis, short),
    }
}

/// A condition, in the cursor's discrete state.
pub(super) struct Probe {
    residual: Residual,
    pub stay: Stay,
    live: Live,
}

impl Probe {
    /// The zones must be closed under delays.
    pub fn new<T: Lane>(cursor: &mut Cursor<'_, T>, residual: Residual) -> Flow<Self> {
        let stay = cursor.stay()?;
        let live = if residual.mentions_deadlock() {
            cursor.live(&stay, true)?
        } else {
            Live::new()
        };
        Ok(Self {
            residual,
            stay,
            live,
        })
    }

    /// The parts of a zone in which the condition holds.
    pub fn pieces<T: Lane>(
        &self,
        cursor: &Cursor<'_, T>,
        zone: usize,
    ) -> Option<(Space, Vec<Dbm>)> {
        if !cursor.may_hold(zone, &self.residual, &self.stay, &self.live) {
            return None;
        }
        let space = cursor.space();
        let pieces = space.restrict(
            cursor.region(zone, &space, &self.stay),
            &self.residual,
            &self.live,
        );
        (!pieces.is_empty()).then_some((space, pieces))
    }
}

/// The targets that are still open, each with its index and its tally at the start of the round.
pub(super) struct Lookout<'a, 'q> {
    pub targets: &'a [Target<'q>],
    pub tallies: &'a [Tally],
    pub open: &'a [usize],
}

impl<T: Lane> Inspector<T> for Lookout<'_, '_> {
    type Note = Note;

    #[inline]
    fn inspect(
        &self,
        cursor: &mut Cursor<'_, T>,
        group: &[Waiting],
        notes: &mut Vec<Note>,
    ) -> Flow {
        for &target in self.open {
            let mut note = |zone: usize, sighting| {
                notes.push(Note {
                    target,
                    node: group[zone].node,
                    sighting,
                })
            };
            let looked = match cursor
                .position
                .residual(&self.targets[target].goal.condition)
            {
                Ok(Residual::Constant(false)) => continue,
                Ok(residual) => self.look(target, residual, cursor, &mut note),
                Err(halt) => Err(halt),
            };
            match looked.map_err(|halt| *halt) {
                Ok(()) => {}
                Err(Halt::Fault(fault)) => note(0, Sighting::Fault(fault)),
                Err(halt) => return Err(Box::new(halt)),
            }
        }
        Ok(())
    }
}

impl Lookout<'_, '_> {
    fn look<T: Lane>(
        &self,
        target: usize,
        residual: Residual,
        cursor: &mut Cursor<'_, T>,
        note: &mut impl FnMut(usize, Sighting),
    ) -> Flow {
        let (aim, tally) = (self.targets[target].aim, &self.tallies[target]);
        let improves = |score: i64| tally.best.is_none_or(|(best, _)| score > best);
        let (axis, sense) = match aim {
            Aim::Clock(axis, sense, _) => (axis, sense),
            Aim::Witness | Aim::Integer(..) => {
                let holding = if residual == Residual::TRUE {
                    Some(0)
                } else {
                    let probe = Probe::new(cursor, residual)?;
                    (0..cursor.zones.len()).find(|&zone| probe.pieces(cursor, zone).is_some())
                };
                let Some(zone) = holding else { return Ok(()) };
                let Aim::Integer(operand, sense) = aim else {
                    note(zone, Sighting::Score(0));
                    return Ok(());
                };
                let value = i64::from(cursor.position.machine.evaluate(operand)?);
                let score = if sense == Sense::Least { -value } else { value };
                match sense {
                    Sense::Every if !tally.runs.covers(value, value) => {
                        note(zone, Sighting::Run(value, value))
                    }
                    Sense::Greatest | Sense::Least if improves(score) => {
                        note(zone, Sighting::Score(score))
                    }
                    _ => {}
                }
                return Ok(());
            }
        };
        let run = |bound: &dyn Fn(Axis, Axis) -> Bound| {
            (
                1 - bound(Axis::ZERO, axis).0,
                bound(axis, Axis::ZERO).0.saturating_sub(1),
            )
        };
        let mut probe = None;
        for zone in 0..cursor.zones.len() {
            let outer = |left, right| {
                cursor
                    .zones
                    .bound(zone, left, right)
                    .unwrap_or(Bound::INFINITY)
            };
            let known = match sense {
                Sense::Every => tally.runs.covers(run(&outer).0, run(&outer).1),
                _ => !improves(clock_score(axis, sense, outer)),
            };
            if known && (sense == Sense::Least || outer(axis, Axis::ZERO) != Bound::INFINITY) {
                continue;
            }
            let probe = match &mut probe {
                Some(probe) => probe,
                None => probe.insert(Probe::new(cursor, residual.clone())?),
            };
            let Some((space, pieces)) = probe.pieces(cursor, zone) else {
                continue;
            };
            for piece in pieces {
                let bound = |left, right| piece.bound(space.axis(left), space.axis(right));
                let (low, high) = run(&bound);
                let open = |axis| axis == Axis::ZERO || bound(axis, Axis::ZERO) == Bound::INFINITY;
                if sense != Sense::Least
                    && probe.stay.runs(axis)
                    && probe.stay.is_endless(&[])
                    && (residual == Residual::TRUE
                        || probe.stay.stopped.is_empty() && cursor.zones.axes().all(open))
                {
                    note(zone, Sighting::Endless(low));
                }
                match sense {
                    Sense::Every => note(zone, Sighting::Run(low, high)),
                    _ => note(zone, Sighting::Score(clock_score(axis, sense, bound))),
                }
            }
        }
        Ok(())
    }
}
