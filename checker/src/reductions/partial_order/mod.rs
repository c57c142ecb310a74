//! Stubborn sets for urgent behaviour (Larsen, Mikučionis, Muñiz and Srba, 2020).
//!
//! Where a process stops time, no delay comes before its next step. If several do, every order of
//! their steps is a path of the zone graph, and most orders lead to the same state. So the search
//! picks some processes, the *stubborn* ones, and takes only their steps. Three things make that
//! exact:
//!
//! - one of them stops time, and nothing that the others can do changes that;
//! - nothing that the others can do without a delay enables, disables or alters a stubborn step,
//!   or is altered by one: see [`stubborn`]. So the first stubborn step of any path can go first;
//! - one stubborn step is a [key](keys). A path without stubborn steps is still there after it,
//!   and ends in the same goal or invalid evaluation.

mod conflicts;
mod keys;
mod stubborn;

use std::sync::OnceLock;

use borsh::{BorshDeserialize, BorshSerialize};

pub(crate) use keys::Observed;
pub(crate) use stubborn::Stubborn;

use crate::symbolic::compile::System;
use crate::symbolic::store::{Choices, Strategy};
use crate::{Options, Reduction, ReductionUse};
use conflicts::Conflicts;
use keys::Keys;

/// The debt that a search may run into, and the most credit that it can have.
const MOST_DEBT: i64 = 1 << 13;
const MOST_CREDIT: i64 = 1 << 20;
/// Beyond that debt, one state in so many is still examined.
const SAMPLING: u64 = 32;
/// So is any with this many successors and as many processes that stop time, as all their orders would
/// cost far more.
pub(crate) const BURST: usize = 6;

/// What the search for stubborn sets has cost and saved. It goes by counts, so it is the same on any
/// number of threads.
#[derive(Clone, Copy, Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct Account {
    /// In units of the work to see that time can pass in a state.
    credit: i64,
    /// Whether any step has been left out.
    has_reduced: bool,
}

impl Account {
    /// Gives whether the other has the first state that was reduced.
    pub fn add(&mut self, other: Self) -> bool {
        self.credit = MOST_CREDIT.min(self.credit + other.credit);
        other.has_reduced && !std::mem::replace(&mut self.has_reduced, true)
    }
}

/// The part that stubborn sets have in one exploration.
pub(crate) struct PartialOrder<'s> {
    system: &'s System<'s>,
    /// Why there are none, if that is certain.
    obstacle: Option<&'static str>,
    /// See [`Options::forces_stubborn_sets`].
    is_forced: bool,
    is_symmetric: bool,
    observed: Observed,
    /// Both are worked out when they are first needed.
    conflicts: OnceLock<Option<Conflicts>>,
    keys: OnceLock<Keys>,
}

impl<'s> PartialOrder<'s> {
    /// With `is_symmetric`, the search renames processes.
    pub fn new(
        system: &'s System<'s>,
        options: &Options,
        strategy: Strategy,
        is_symmetric: bool,
    ) -> Self {
        let obstacles = [
            (!options.reductions.partial_order, "it is switched off"),
            (
                matches!(strategy, Strategy::Shortest | Strategy::Earliest),
                "a shortest or fastest trace needs every order",
            ),
            (system.has_priorities, "the model has priorities"),
            (system.has_stopwatches, "the model has stopwatches"),
            (
                !system.weak_vectors.is_empty(),
                "a synchronisation has only weak members",
            ),
            (
                system.usage.is_none() || system.processes().len() > Choices::MOST_LEADERS,
                "the model is too large to analyse",
            ),
        ];
        Self {
            system,
            obstacle: (obstacles.into_iter()).find_map(|(holds, why)| holds.then_some(why)),
            is_forced: options.forces_stubborn_sets,
            is_symmetric,
            observed: Observed::default(),
            conflicts: OnceLock::new(),
            keys: OnceLock::new(),
        }
    }

    /// Sets what the search is looking at from now on.
    pub fn observe(&mut self, observed: Observed) {
        (self.observed, self.keys) = (observed, OnceLock::new());
    }

    #[inline(always)]
    pub fn is_possible(&self) -> bool {
        self.obstacle.is_none() && !self.observed.needs_every_order
    }

    /// Whether to examine the state that is explored after so many.
    #[inline(always)]
    pub fn examines(&self, account: Account, explored: u64) -> bool {
        self.is_possible()
            && (account.credit > -MOST_DEBT || explored.is_multiple_of(SAMPLING) || self.is_forced)
    }

    fn analysis(&self) -> Option<(&Conflicts, &Keys)> {
        let conflicts = self.conflicts.get_or_init(|| Conflicts::new(self.system));
        let conflicts = conflicts.as_ref()?;
        let keys = || Keys::new(self.system, conflicts, &self.observed, self.is_symmetric);
        Some((conflicts, self.keys.get_or_init(keys)))
    }

    pub fn record(&self, account: Account) -> ReductionUse {
        let why = match self.obstacle {
            _ if account.has_reduced => {
                return Reduction::PartialOrder.used("stubborn sets where time cannot pass");
            }
            Some(obstacle) => obstacle,
            None if self.observed.needs_every_order => "the goal is a state without deadlock",
            None => "the search found no independent steps where time cannot pass",
        };
        Reduction::PartialOrder.unused(why)
    }
}
