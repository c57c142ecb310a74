//! The best and the worst case for the end of an activity.

use std::fmt;

use tazo_checker::{Outcome, Verdict};

use super::Translation;

/// When an activity ends.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EndTimes {
    /// The best case.
    pub earliest: EndTime,
    /// The worst case.
    pub latest: EndTime,
}

/// One of the two [`EndTimes`]. It is displayed as its bound, `never` or `unknown`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EndTime {
    /// A bound in the diagram's unit, as [`Translation::clock_bounds`] writes it.
    Bound(String),
    /// No run ends the activity.
    Never,
    /// The query was not decided.
    Unknown,
}

impl EndTimes {
    /// The two queries to put among [`Options::queries`](super::Options::queries) for an activity.
    ///
    /// An activity stays ended, so its latest end is the latest time at which it has not ended.
    pub fn formulas(activity: &str) -> [String; 2] {
        let ended = format!("\"{}\".final", activity.replace('"', ""));
        [
            format!("inf{{{ended}}}: time"),
            format!("sup{{not {ended}}}: time"),
        ]
    }
}

impl Translation {
    /// Reads the outcomes of the two [`formulas`](EndTimes::formulas), in their order. `None`
    /// stands for a query that was refused, or whose verdict is in doubt.
    pub fn end_times(&self, [earliest, latest]: [Option<&Outcome>; 2]) -> EndTimes {
        let read = |outcome: Option<&Outcome>, if_no_state| match outcome {
            Some(outcome) => match (&outcome.verdict, outcome.values.first()) {
                (Verdict::Satisfied, Some(value)) => EndTime::Bound(self.clock_bounds(value)),
                (Verdict::NotSatisfied, _) => if_no_state,
                _ => EndTime::Unknown,
            },
            None => EndTime::Unknown,
        };
        let earliest = read(earliest, EndTime::Never);
        let latest = match earliest {
            EndTime::Never => EndTime::Never,
            _ => read(latest, EndTime::Bound("<=0".to_owned())),
        };
        EndTimes { earliest, latest }
    }
}

impl fmt::Display for EndTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Bound(bound) => bound,
            Self::Never => "never",
            Self::Unknown => "unknown",
        })
    }
}
