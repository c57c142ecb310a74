//! What walks look for.

use super::compass::Terms;
use crate::network::Formula;
use crate::symbolic::compile::{Condition, Distance, System};
use crate::zone::{ClockIndex, Constraint};

/// A state formula: as given, as compiled, and the distance to it.
#[derive(Clone, Copy)]
pub(crate) struct Aim<'q> {
    pub formula: &'q Formula,
    pub condition: &'q Condition,
    pub distance: &'q Distance,
}

#[derive(Clone, Copy)]
pub(crate) enum Sought<'q> {
    State(Aim<'q>),
    /// A maximal run that keeps to the second formula: from a state where the first holds, or else
    /// from an initial state.
    Run(Option<Aim<'q>>, Aim<'q>),
}

impl<'q> Sought<'q> {
    pub fn conditions(self) -> impl Iterator<Item = &'q Condition> {
        let aims = match self {
            Self::State(goal) => [None, Some(goal)],
            Self::Run(from, always) => [from, Some(always)],
        };
        aims.into_iter().flatten().map(|aim| aim.condition)
    }

    /// Why no walk could find it.
    pub fn obstacle(self) -> Option<&'static str> {
        if self
            .conditions()
            .any(|it| matches!(it, Condition::Constant(false)))
        {
            return Some("no state could be a witness");
        }
        (matches!(self, Self::Run(..)) && self.conditions().any(Condition::mentions_deadlock))
            .then_some("a walk cannot keep to a formula about deadlocks")
    }
}

/// What is sought, made ready for walks.
pub(crate) struct Quarry<'q> {
    pub(super) sought: Sought<'q>,
    /// To the state that is sought, or to the start of the run.
    pub(super) distance: &'q Distance,
    pub(super) terms: Terms<'q>,
    /// What that state needs, and no later one meets once one has broken it.
    pub(super) deadlines: Vec<Constraint>,
}

impl<'q> Quarry<'q> {
    pub fn new(system: &System<'_>, sought: Sought<'q>) -> Self {
        static NOWHERE: Distance = Distance::NONE;
        let (distance, conjuncts) = match sought {
            Sought::State(goal) => match goal.condition {
                Condition::All(parts) => (goal.distance, &parts[..]),
                _ => (goal.distance, &[][..]),
            },
            Sought::Run(from, _) => (from.map_or(&NOWHERE, |it| it.distance), &[][..]),
        };
        let is_ever_set = |clock: ClockIndex| {
            let mut assignments = system.effects.iter().flat_map(|it| &it.assignments);
            assignments.any(|it| {
                it.clock
                    .clocks(system.network.clocks.len())
                    .any(|it| it == clock)
            })
        };
        let deadline = |part: &Condition| match *part {
            Condition::Fixed(it) if it.right == ClockIndex::ZERO && !is_ever_set(it.left) => {
                Some(it)
            }
            _ => None,
        };
        Self {
            sought,
            distance,
            terms: Terms::new(distance),
            deadlines: conjuncts.iter().filter_map(deadline).collect(),
        }
    }
}
