//! The ways in which an evaluation or a search ends early.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::network::VariableId;
use crate::support::index::indices;
use crate::zone::Constraint;
use crate::{Fault, Obstacle, Undecided};

/// Why an evaluation, or a search, cannot go on.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) enum Halt {
    Fault(Fault),
    /// The search must start again: without an assumption, or else with settings that it has
    /// changed.
    Restart(Option<Refinement>),
    Undecided(Undecided),
    /// The caller has seen enough.
    Enough,
}

impl Halt {
    pub fn undecided(self) -> Option<Undecided> {
        match self {
            Self::Undecided(why) => Some(why),
            _ => None,
        }
    }
}

/// An assumption that a reachable state breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub(crate) enum Refinement {
    /// A clock is compared with, or set to, a value above the limit in this slot.
    Limit { slot: SlotId, value: i64 },
    /// A diagonal constraint that is not being tracked.
    Diagonal(Constraint),
    /// This meta variable carries a value from one transition to another.
    Meta(VariableId),
}

/// The result of work that may halt. The box keeps it to one register where `T` is small.
pub(crate) type Fallible<T = ()> = Result<T, Box<Halt>>;

/// Starts the search again, with the settings that it now has.
pub(crate) fn restart<T>() -> Fallible<T> {
    Err(Box::new(Halt::Restart(None)))
}

/// Ends an enumeration from within. Whoever began it asks [`stopped_early`].
pub(crate) fn enough() -> Fallible {
    Err(Box::new(Halt::Enough))
}

/// Whether an enumeration was ended by [`enough`].
#[inline]
pub(crate) fn stopped_early(enumeration: Fallible) -> Fallible<bool> {
    match enumeration {
        Ok(()) => Ok(false),
        Err(halt) if matches!(*halt, Halt::Enough) => Ok(true),
        Err(halt) => Err(halt),
    }
}

impl From<Fault> for Box<Halt> {
    #[cold]
    fn from(fault: Fault) -> Self {
        Box::new(Halt::Fault(fault))
    }
}

impl From<Refinement> for Box<Halt> {
    #[cold]
    fn from(refinement: Refinement) -> Self {
        Box::new(Halt::Restart(Some(refinement)))
    }
}

impl From<Undecided> for Box<Halt> {
    #[cold]
    fn from(why: Undecided) -> Self {
        Box::new(Halt::Undecided(why))
    }
}

impl From<Obstacle> for Box<Halt> {
    #[cold]
    fn from(obstacle: Obstacle) -> Self {
        Undecided::from(obstacle).into()
    }
}

indices! {
    /// An index into [`System::slots`](super::compile::System::slots).
    pub(crate) SlotId,
}

impl SlotId {
    /// The values that clocks are set to.
    pub const ASSIGNED: Self = Self(0);
    /// The bounds that are looked up in tables of constants.
    pub const TABLED: Self = Self(1);
}
