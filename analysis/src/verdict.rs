//! Whether a query holds, and what kept a search from telling.

use std::fmt;

use serde::{Deserialize, Serialize};
use tazo_checker::Undecided;
use tazo_support::text;

use crate::status::Status;

/// Whether a query holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The query holds, or its values were found.
    Satisfied,
    /// The query does not hold.
    NotSatisfied,
    /// A limit or an over-approximation left the query open.
    #[default]
    Unknown,
    /// The query is of a kind that tazo does not check.
    Unsupported,
    /// The query does not compile, or an evaluation in the model is invalid.
    Error,
}

impl Verdict {
    /// Every verdict.
    pub const ALL: [Self; 5] = [
        Self::Satisfied,
        Self::NotSatisfied,
        Self::Unknown,
        Self::Unsupported,
        Self::Error,
    ];

    /// The verdict of a query that is known to hold, or not to.
    pub fn of(holds: bool) -> Self {
        match holds {
            true => Self::Satisfied,
            false => Self::NotSatisfied,
        }
    }

    /// The verdict as JSON and manifests spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Satisfied => "satisfied",
            Self::NotSatisfied => "not-satisfied",
            Self::Unknown => "unknown",
            Self::Unsupported => "unsupported",
            Self::Error => "error",
        }
    }

    /// The exit status that the verdict stands for.
    pub fn status(self) -> Status {
        match self {
            Self::Satisfied => Status::Success,
            Self::NotSatisfied => Status::Failed,
            Self::Unknown | Self::Unsupported => Status::Undecided,
            Self::Error => Status::Invalid,
        }
    }

    /// A result as a manifest gives it: the values of a satisfied query, or else the verdict.
    pub fn or_values(self, values: &[String]) -> String {
        match self {
            Self::Satisfied if !values.is_empty() => values.join(","),
            _ => self.name().to_owned(),
        }
    }

    /// Some verdicts counted, such as `3 queries: 2 satisfied, 1 unknown`.
    pub fn summary(verdicts: &[Self]) -> String {
        let counts = Self::ALL.iter().filter_map(|kind| {
            let count = verdicts.iter().filter(|verdict| *verdict == kind).count();
            (count > 0).then(|| format!("{count} {kind}"))
        });
        let total = text::count(verdicts.len(), "query");
        format!("{total}: {}", counts.collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name().replace('-', " "))
    }
}

/// What ended a search early. Another run might get further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stop {
    /// The time limit was reached.
    TimeLimit,
    /// The memory limit was reached.
    MemoryLimit,
    /// The search was cancelled, as by Ctrl-C.
    Interrupted,
    /// In a batch: the job's process was killed, or crashed.
    Aborted,
}

impl Stop {
    /// The limit behind a reason, if there is one.
    pub(crate) fn of(why: &Undecided) -> Option<Self> {
        match why {
            Undecided::TimeLimit => Some(Self::TimeLimit),
            Undecided::MemoryLimit => Some(Self::MemoryLimit),
            Undecided::Interrupted => Some(Self::Interrupted),
            _ => None,
        }
    }

    /// The checker's reason for leaving a query open.
    pub fn reason(self) -> Undecided {
        match self {
            Self::TimeLimit => Undecided::TimeLimit,
            Self::MemoryLimit => Undecided::MemoryLimit,
            Self::Interrupted | Self::Aborted => Undecided::Interrupted,
        }
    }
}
