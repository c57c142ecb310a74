//! The exit status.

use std::process::ExitCode;

/// How a command ended. Of several results, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// All is as it should be.
    Success,
    /// A limit, an unsupported query, an over-approximation, or nothing to check.
    Undecided,
    /// A query is not satisfied, or there is a finding, a failed test or a mismatch.
    Failed,
    /// Bad input or usage, or an invalid evaluation in the model.
    Invalid,
}

impl Status {
    /// The status of several results together. With none there was nothing to check.
    pub fn of_all(statuses: impl IntoIterator<Item = Self>) -> Self {
        statuses.into_iter().max().unwrap_or(Self::Undecided)
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Success => 0,
            Status::Failed => 1,
            Status::Invalid => 2,
            Status::Undecided => 3,
        })
    }
}
