//! Results, summed up as an exit status.

use std::process::ExitCode;

/// How a check ended. Of several results, the greatest counts.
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

    /// The exit status of the `tazo` command.
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failed => 1,
            Self::Invalid => 2,
            Self::Undecided => 3,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status.code())
    }
}
