//! The verdict on diagrams as a whole.

use std::fmt;

use serde::Serialize;

use crate::status::Status;

/// How a check of UML diagrams ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Conclusion {
    /// There are no findings but warnings, and every query is satisfied.
    Pass,
    /// There is a finding, or a query is not satisfied.
    Fail,
    /// Something was not understood or not decided.
    Unknown,
    /// An evaluation is invalid, or a query does not compile.
    Error,
    /// The diagrams hold nothing that the check is about.
    NothingToCheck,
}

impl Conclusion {
    /// The exit status that the conclusion stands for.
    pub fn status(self) -> Status {
        match self {
            Self::Pass => Status::Success,
            Self::Fail => Status::Failed,
            Self::Unknown | Self::NothingToCheck => Status::Undecided,
            Self::Error => Status::Invalid,
        }
    }
}

impl From<Conclusion> for &str {
    fn from(conclusion: Conclusion) -> Self {
        match conclusion {
            Conclusion::Pass => "pass",
            Conclusion::Fail => "fail",
            Conclusion::Unknown => "unknown",
            Conclusion::Error => "error",
            Conclusion::NothingToCheck => "nothing-to-check",
        }
    }
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad((*self).into())
    }
}
