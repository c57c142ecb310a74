//! A symbolic run: what a search hands over to be given delays and replayed.

use std::borrow::Cow;

use crate::network::{ClockId, Expr, Formula, LocationId};
use crate::trace::Move;
use crate::zone::{Bound, ClockUpdate, Constraint};

/// A sequence of actions, with the constraints that their timing must meet.
#[derive(Clone, Debug, Default)]
pub(crate) struct Path {
    /// The initial location of each process.
    pub initial: Vec<LocationId>,
    /// Never empty. Unless the path loops, the last stage has no moves and its guard is the goal.
    pub stages: Vec<Stage>,
    /// The stages from this one on can be repeated any number of times.
    pub loop_start: Option<usize>,
}

impl Path {
    /// The same path with every bound multiplied. Its updates may only reset and copy clocks.
    pub fn stretched(&self, factor: i64) -> Cow<'_, Self> {
        let mut path = Cow::Borrowed(self);
        if factor != 1 {
            path.to_mut().stretch(factor);
        }
        path
    }

    /// As [`Self::stretched`], in place.
    pub fn stretch(&mut self, factor: i64) {
        self.bounds().for_each(|it| *it = it.times(factor));
    }

    /// The same path with no strict bound. If the path has a timing, those of this one are their limits.
    pub fn closure(&self) -> Self {
        let mut path = self.clone();
        (path.bounds()).for_each(|it| *it = Bound::new(it.value(), false));
        path
    }

    fn bounds(&mut self) -> impl Iterator<Item = &mut Bound> {
        let stages = self.stages.iter_mut();
        let constraints = stages.flat_map(|it| it.invariant.iter_mut().chain(&mut it.guard));
        constraints.map(|it| &mut it.bound)
    }

    /// The stay that the path ends with so far.
    pub fn last_stage(&mut self) -> &mut Stage {
        self.stages.last_mut().expect("a stay has begun")
    }
}

/// A stay in one discrete state, then an action.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stage {
    /// Holds at both ends of the stay.
    pub invariant: Vec<Constraint>,
    /// Whether the stay may take time.
    pub can_delay: bool,
    /// The clocks that stand still during the stay.
    pub stopped: Vec<ClockId>,
    /// Holds at the end of the stay.
    pub guard: Vec<Constraint>,
    /// The action. With none, the stay merely goes on under the next stage's invariant.
    pub moves: Vec<Move>,
    /// The action's effect on the clocks. They are simultaneous: each reads the old values.
    pub updates: Vec<ClockUpdate>,
    /// The stay may end before the last one does. Only its constraints, which all hold at its end,
    /// say when; the run takes the stages in the order of their ends.
    pub unordered: bool,
}

/// What a replay must confirm about a run, besides that it is one.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Claim<'a> {
    /// The last state satisfies the formula.
    Reaches(&'a Formula),
    /// The run is maximal, and `always` holds all through it: from the start, or with `from`,
    /// from the end of the stay of that stage, where that formula holds too.
    Stays {
        from: Option<(usize, &'a Formula)>,
        always: &'a Formula,
    },
    /// In the last state, trying these edges is an invalid evaluation. With no edges, it is in
    /// an invariant or in a formula of liveness, which the replay does not look at.
    Faults(&'a [Move]),
    /// In the last state the formula is an invalid evaluation; or it holds, and one of the integers is.
    IsInvalid(&'a Formula, &'a [Expr]),
}
