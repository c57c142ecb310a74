//! What a verification finds.

use std::fmt;
use std::time::Duration;

use borsh::{BorshDeserialize, BorshSerialize};

use super::evidence::Evidence;
use crate::network::Site;
use crate::trace::Trace;
use crate::{Fault, Obstacle, Reduction, ReductionUse, Traffic};

/// The answer to one [`Query`](crate::Query).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether the query holds. `sup`, `inf` and `bounds` are satisfied when they have values, and
    /// not satisfied when no reachable state meets their condition.
    pub verdict: Verdict,
    /// For `sup`, `inf` and `bounds`: one value for each quantity.
    pub values: Vec<Value>,
    /// A witness or a counter-example, or the run that leads to a fault. It has been replayed.
    /// Its absence says nothing about the verdict.
    pub trace: Option<Trace>,
    /// The verdict has a trace that was asked for, but that did not fit within the limits.
    pub trace_omitted: bool,
    /// An expression whose result has [wrapped](crate::Overflow::Wrap), in the searches for this
    /// query or for another.
    pub wrapped: Option<Site>,
    /// States whose successors had been computed when the answer was known.
    pub explored: u64,
    /// States kept at that point.
    pub stored: u64,
    /// States that were yet to be explored, if a limit ended the search.
    pub waiting: u64,
    /// The random [walks](crate::Reductions::walks) that were taken for it.
    pub walks: u64,
    /// The time spent on it. Queries that share an exploration each count all of it.
    pub elapsed: Duration,
    /// For each reduction, how it was used or why it was not.
    pub reductions: Vec<ReductionUse>,
    /// Present if its last search was spread over [ranks](crate::Options::ranks).
    #[doc(hidden)]
    pub traffic: Option<Traffic>,
    /// Present if the query is decided, and there is a [recorder](crate::Options::recorder).
    #[doc(hidden)]
    pub evidence: Option<Evidence>,
    /// The reductions that were allowed, but were switched off for the sake of evidence.
    #[doc(hidden)]
    pub switched_off: Vec<Reduction>,
}

/// Whether a query holds.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Verdict {
    /// The query holds.
    Satisfied,
    /// The query does not hold.
    NotSatisfied,
    /// The query could not be decided.
    Unknown(Undecided),
    /// The search met an invalid evaluation first.
    Error(Fault),
}

impl fmt::Display for Verdict {
    /// `satisfied` or `not satisfied`; or else `unknown` or `error`, a colon and the reason.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Satisfied => f.pad("satisfied"),
            Self::NotSatisfied => f.pad("not satisfied"),
            Self::Unknown(why) => f.pad(&format!("unknown: {why}")),
            Self::Error(fault) => f.pad(&format!("error: {fault}")),
        }
    }
}

/// Why a query could not be decided.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub enum Undecided {
    /// [`Options::time_limit`](crate::Options::time_limit) was reached.
    #[error("the time limit was reached")]
    TimeLimit,
    /// [`Options::memory_limit`](crate::Options::memory_limit) was reached.
    #[error("the memory limit was reached")]
    MemoryLimit,
    /// [`Options::interrupt`](crate::Options::interrupt) was set.
    #[error("the search was interrupted")]
    Interrupted,
    /// Zones over-approximate stopwatches, and no concrete run confirmed what they found.
    #[error("zones over-approximate stopwatches, and no concrete run confirms {0}")]
    OverApproximation(String),
    /// The model or the query lies outside what can be decided.
    #[error(transparent)]
    Unsupported(#[from] Obstacle),
    /// A reason from outside the checker, such as a [program](crate::conformance::Program)'s.
    #[error("{0}")]
    Beyond(String),
    /// A run that the search found did not replay: a defect of the checker.
    #[error("the run found does not replay, which is a defect in tazo: {0}")]
    Replay(String),
    /// A check of the checker's own reasoning failed.
    #[error("{0}, which is a defect in tazo")]
    Defect(String),
    /// The [checkpoint](crate::Options::checkpoint) is refused, and left as it is. The text is a
    /// path and the cause.
    #[error("cannot go on from {0}")]
    Checkpoint(String),
    /// The processes that were to share the search do not agree on it. The text says how.
    #[error("the ranks refuse to start: {0}")]
    Ranks(String),
}

impl Undecided {
    /// Whether a concrete run may still settle what zones could not.
    pub(crate) fn leaves_room_for_walks(&self) -> bool {
        matches!(
            self,
            Self::OverApproximation(_) | Self::Unsupported(_) | Self::MemoryLimit
        )
    }

    /// Whether a limit or an interruption ended the work, so that another run might get further.
    pub fn is_limit(&self) -> bool {
        matches!(
            self,
            Self::TimeLimit | Self::MemoryLimit | Self::Interrupted
        )
    }
}

/// One result of `sup`, `inf` or `bounds`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// The greatest or least value of an integer. Shown as `7`.
    Integer(i32),
    /// The supremum of a clock. Shown as `<=5` or `<5`.
    AtMost(Endpoint),
    /// The infimum of a clock. Shown as `>=2` or `>2`.
    AtLeast(Endpoint),
    /// A clock has no supremum. Shown as `unbounded`.
    Unbounded,
    /// The maximal intervals of values taken, in ascending order, each from its lower to its
    /// upper end, if it has one. Shown as `[0,2] (3,unbounded)`.
    Intervals(Vec<(Endpoint, Option<Endpoint>)>),
}

/// One end of an interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Endpoint {
    /// The value at the end.
    pub value: i64,
    /// Whether the interval excludes that value.
    pub strict: bool,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let or_equal = |end: &Endpoint| if end.strict { "" } else { "=" };
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::AtMost(end) => write!(f, "<{}{}", or_equal(end), end.value),
            Self::AtLeast(end) => write!(f, ">{}{}", or_equal(end), end.value),
            Self::Unbounded => f.write_str("unbounded"),
            Self::Intervals(intervals) => {
                for (i, (low, high)) in intervals.iter().enumerate() {
                    let gap = if i == 0 { "" } else { " " };
                    let open = if low.strict { '(' } else { '[' };
                    write!(f, "{gap}{open}{},", low.value)?;
                    match high {
                        Some(end) => {
                            write!(f, "{}{}", end.value, if end.strict { ')' } else { ']' })
                        }
                        None => f.write_str("unbounded)"),
                    }?;
                }
                Ok(())
            }
        }
    }
}
