//! What a suite tries to do at least once.

use hashbrown::HashMap;

use crate::conformance::estimate::{Member, remembers};
use crate::conformance::times::{HalfTick, span};
use crate::network::{EdgeId, ProcessId};
use crate::symbolic::product::{Mode, ProductStep, StateId};
use crate::zone::{Bound, ClockIndex, Constraint, Dbm};

/// The cells in a tick.
pub(super) const TICK: HalfTick = 2;

/// An index into [`Goals`].
pub(super) type GoalId = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Goal<'a> {
    pub subject: Subject<'a>,
    pub aim: Aim,
    /// The state of the specification in which it is to be done. A goal without one is *basic*.
    pub state: Option<StateId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject<'a> {
    /// To take an edge.
    Edge(ProcessId, EdgeId),
    /// To give an input where it is ignored. Without values in the name, any will do.
    Ignored(&'a str),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Aim {
    Any,
    /// With a clock as near to this bound of the guard as the bound allows.
    Bound(Constraint),
    /// With the input as early as it can come.
    Earliest,
    /// With the input just before it is too late.
    Latest,
}

/// The goals that have been seen, in that order.
#[derive(Default)]
pub(super) struct Goals<'a> {
    list: Vec<Goal<'a>>,
    numbers: HashMap<Goal<'a>, GoalId>,
}

impl<'a> Goals<'a> {
    pub fn iter(&self) -> impl Iterator<Item = (GoalId, &Goal<'a>)> {
        self.list.iter().enumerate()
    }

    pub fn is_basic(&self, goal: GoalId) -> bool {
        self.list[goal].state.is_none()
    }

    fn number(&mut self, subject: Subject<'a>, aim: Aim, state: Option<StateId>) -> GoalId {
        let goal = Goal {
            subject,
            aim,
            state,
        };
        *self.numbers.entry(goal).or_insert_with(|| {
            self.list.push(goal);
            self.list.len() - 1
        })
    }

    /// Adds the goals for each aim, both basic and in a state.
    pub fn add(
        &mut self,
        subject: Subject<'a>,
        aims: &[Aim],
        state: StateId,
        into: &mut Vec<GoalId>,
    ) {
        for &aim in aims {
            into.extend([None, Some(state)].map(|state| self.number(subject, aim, state)));
        }
    }

    /// Adds the goals that a step meets from some valuations, all within its guard. Every bound of
    /// the guard is seen, even if it is not met.
    pub fn add_step(
        &mut self,
        member: &Member,
        mode: &Mode,
        step: &ProductStep,
        zone: &Dbm,
        into: &mut Vec<GoalId>,
    ) {
        let mut edges = step
            .moves
            .iter()
            .map(|it| Subject::Edge(it.process, it.edge));
        edges
            .clone()
            .for_each(|edge| self.add(edge, &[Aim::Any], member.state, into));
        let Some(edge) = edges.next() else { return };
        let is_trivial = |it: &Constraint| it.left == ClockIndex::ZERO && it.bound >= Bound::ZERO;
        for &bound in step
            .guard
            .iter()
            .filter(|it| !mode.invariant.contains(it) && !is_trivial(it))
        {
            let nearest = bound.bound.value() - i64::from(bound.bound.is_strict());
            self.number(edge, Aim::Bound(bound), None);
            let beside = Constraint::new(bound.right, bound.left, Bound::new(-nearest, false));
            if zone.admits(beside) && remembers(zone, bound.right) {
                self.add(edge, &[Aim::Bound(bound)], member.state, into);
            }
        }
    }
}

/// Which ends of the times of a zone an input at a cell is at, or just beside.
pub(super) fn ends(zone: &Dbm, time: ClockIndex, cell: HalfTick, horizon: HalfTick) -> Vec<Aim> {
    let (first, last) = span(zone, time, ClockIndex::ZERO);
    let earliest = (cell - first < TICK).then_some(Aim::Earliest);
    let latest = (last - cell <= TICK && last < horizon).then_some(Aim::Latest);
    earliest.into_iter().chain(latest).collect()
}
