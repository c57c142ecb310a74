//! The words in which the major versions of verifyta differ.

use clap::ValueEnum;
use tazo_analysis::Verdict;

/// The version of UPPAAL whose output a script expects.
#[derive(Clone, Copy, ValueEnum)]
pub enum Version {
    #[value(name = "4")]
    Four,
    #[value(name = "5")]
    Five,
}

impl Version {
    /// What `-v` prints. PyUPPAAL reads the version from the word after `UPPAAL`.
    pub fn banner(self) -> String {
        let ours = env!("CARGO_PKG_VERSION");
        let theirs = match self {
            Self::Four => "4.1.26",
            Self::Five => "5.0.0",
        };
        format!("tazo {ours}, compatible with the command line of UPPAAL {theirs}\n")
    }

    /// The line on stdout that announces the trace of a query with this verdict.
    pub fn trace_heading(self, verdict: Verdict) -> &'static str {
        match (self, verdict) {
            (Self::Four, Verdict::Satisfied) => "Showing example trace.\n",
            (Self::Four, _) => "Showing counter example.\n",
            (Self::Five, _) => " -- Showing witness trace:\n",
        }
    }

    /// The line above the edges of one step.
    pub(super) fn transition_heading(self) -> &'static str {
        match self {
            Self::Four => "\nTransitions:\n",
            Self::Five => "\nTransition:\n",
        }
    }
}
