//! The ways in which a question can lie outside what the checker decides.

use borsh::{BorshDeserialize, BorshSerialize};

/// Why a question is [unsupported](crate::Undecided::Unsupported). More time or memory would not
/// help.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub enum Obstacle {
    /// The store has run out of numbers for states, or for the blocks of 16 bounds in their zones.
    #[error("the store is full: it can number 2^40 states, and 2^40 bounds of distinct zones")]
    TooManyStates,
    /// A liveness formula is a union of more than this many convex sets.
    #[error("the formula's clock constraints make more than {0} cases")]
    TooManyCases(usize),
    /// Diagonal constraints on one pair of clocks have more than this many bounds.
    #[error("the difference of two clocks is compared with more than {0} values")]
    TooManyDiagonalBounds(usize),
    /// The stopwatch of this name is compared with another clock.
    #[error("the stopwatch {0} is in a diagonal constraint")]
    StopwatchInDiagonal(String),
    /// The values of a measured clock above this one make no finite list of intervals.
    #[error("the clock's values above {0} cannot be listed")]
    UnlistableValues(i64),
    /// The times of a run do not fit the checker's exact numbers.
    #[error("the times are too large or too fine to be exact")]
    InexactTimes,
    /// A cycle of zones, unrolled this often, has no stretch that provably repeats.
    #[error("the loop that was found does not settle in {0} rounds, so it cannot be replayed")]
    UnsettledLoop(usize),
    /// A state of a simulation has more than this many actions.
    #[error("a state has more than {0} actions")]
    TooManyActions(usize),
    /// Conformance and the search in a simulation need exact zones.
    #[error("zones are not exact for stopwatches")]
    Stopwatches,
    /// A network has no initial state.
    #[error("an invariant is false in the initial state")]
    NoInitialState,
    /// The specification's internal steps cannot all be followed.
    #[error("internal steps lead to too many states between two observations")]
    TooManyInternalStates,
    /// The implementation has a time-lock.
    #[error("the implementation can stop time, which hides what would follow")]
    TimeLock,
    /// Extrapolated zones show a failure of conformance that no exact run confirms.
    #[error("the abstraction of large clock values is too coarse")]
    CoarseAbstraction,
    /// The specification cannot be made deterministic with boundedly many clocks.
    #[error("the specification's state depends on the times of ever more events")]
    UnboundedHistory,
    /// The environment's priorities let an input block its other steps where that input is not given.
    #[error("an input that has to wait may outrank the environment's other steps")]
    OutrankingInput,
}
