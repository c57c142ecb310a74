//! What a conformance check finds.

use std::time::Duration;

use super::Role;
use crate::network::{EdgeId, ProcessId, Site};
use crate::symbolic::product::{Ended, Stop};
use crate::trace::Time;
use crate::{Fault, Limit, Undecided, Window};

/// The result of [`check`](super::check) or [`test`](super::test).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether the implementation conforms.
    pub verdict: Verdict,
    /// The trace that fails. Otherwise that of the last test, if there was one.
    pub trace: Vec<Event>,
    /// The tests begun.
    pub tests: u64,
    /// The symbolic states explored, or the tester's decisions.
    pub steps: u64,
    /// The inputs and outputs that occurred, by name.
    pub exchanged: Vec<String>,
    /// The inputs that the environment could have given at some time when the specification was not
    /// ready for them, and that were not given then.
    pub withheld: Vec<String>,
    /// Why a written test ended before its last step, though nothing was wrong.
    pub cut_short: Option<String>,
    /// How long a written test took.
    pub elapsed: Duration,
    /// The edges on runs of the specification that explain the traces which were tried.
    pub covered: Vec<(ProcessId, EdgeId)>,
    /// An expression whose result has [wrapped](crate::Overflow::Wrap), for each party with one.
    pub wrapped: Vec<(Role, Site)>,
}

impl Outcome {
    pub(super) fn ending(self, ended: Ended<Verdict>) -> Self {
        let wrapped = ended.wrapped.into_iter();
        Self {
            verdict: ended.result.unwrap_or_else(Verdict::from),
            wrapped: wrapped
                .map(|(index, site)| (Role::ALL[index], site))
                .collect(),
            ..self
        }
    }
}

/// Whether an implementation conforms.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Verdict {
    /// The implementation conforms, or no test showed otherwise.
    #[default]
    Pass,
    /// The implementation does not conform.
    Fail(Failure),
    /// Conformance could not be decided.
    Inconclusive(Undecided),
    /// An evaluation in one of the networks is invalid.
    Error(Role, Fault),
}

/// What is wrong with the end of a trace.
#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// The specification does not allow the last event, an output or a silence.
    Unspecified(Allowed),
    /// The program broke the protocol, as this clause says.
    Protocol(String),
}

/// What the specification allows after a trace. Times count from the trace's start.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Allowed {
    /// Each output that may come next, and when.
    pub outputs: Vec<(String, Vec<Window>)>,
    /// When silence must end, if it must.
    pub deadline: Option<Limit>,
}

/// One entry of an observable trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The time since the start.
    pub time: Time,
    /// What is seen.
    pub observation: Observation,
}

/// What an observer sees.
#[derive(Clone, Debug, PartialEq)]
pub enum Observation {
    /// The implementation is given a signal.
    Input(String),
    /// The implementation sends a signal.
    Output(String),
    /// Nothing has happened since the event before. Only ever the last of a trace.
    Quiet,
}

impl From<Stop> for Verdict {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Undecided(why) => Self::Inconclusive(why),
            Stop::Fault(index, fault) => Self::Error(Role::ALL[index], fault),
            Stop::Restart(..) => unreachable!("a refinement restarts the work"),
        }
    }
}
