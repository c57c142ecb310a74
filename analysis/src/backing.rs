//! Puts a certificate together from the outcomes of searches, and says what backs each verdict.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tazo_checker::Outcome;
use tazo_checker::evidence::{self, Recorder};
use tazo_frontend::Model;
use tazo_support::{file, text};

use crate::error::{Error, Result};
use crate::verdict::Stop;

/// A certificate that [sessions](crate::Session::with_certificate) add their verdicts to. It waits in
/// the folder for temporary files. A clone is the same certificate.
#[derive(Clone)]
pub struct Draft(Arc<tazo_certify::Draft>);

/// The kind of a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Evidence {
    /// Symbolic states that cover all the reachable ones.
    States,
    /// A witness or a counter-example.
    Trace,
}

/// What a certificate has for one verdict.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Backing {
    /// Absent if the verdict has no proof.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// How many states the proof has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub states: Option<u64>,
    /// The reductions that were allowed, but that a certificate cannot justify.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub switched_off: Vec<String>,
    /// In a batch: whether the proof was checked, and accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub certified: Option<bool>,
    /// Why there is no proof, or why it is not certified.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What ended the check of the proof early, if anything did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Stop>,
}

impl Draft {
    /// A certificate without verdicts.
    pub fn new() -> Result<Self> {
        let draft =
            tazo_certify::Draft::new().map_err(Error::io("write in", std::env::temp_dir()))?;
        Ok(Self(Arc::new(draft)))
    }

    /// Writes the certificate to a stream.
    pub fn write_to(&self, stream: &mut dyn Write) -> io::Result<()> {
        self.0.write_to(stream)
    }

    /// Creates or replaces a file, in one step.
    pub fn save(&self, path: &Path) -> Result<()> {
        file::replace_with(path, |it| self.write_to(it)).map_err(Error::io("write", path))
    }

    pub(crate) fn recorder(&self) -> Arc<dyn Recorder> {
        self.0.clone()
    }

    /// Adds the verdict of an outcome, if it has one.
    pub(crate) fn claim(&self, model: &Model, formula: &str, outcome: &Outcome) -> Backing {
        let mut backing = Backing {
            switched_off: outcome
                .switched_off
                .iter()
                .map(ToString::to_string)
                .collect(),
            ..Backing::default()
        };
        let claim = tazo_certify::Claim {
            formula: formula.to_owned(),
            satisfied: outcome.verdict == tazo_checker::Verdict::Satisfied,
        };
        let Some(evidence) = &outcome.evidence else {
            backing.reason = Some("the query is not decided".into());
            return backing;
        };
        let constants = model.overrides().iter().cloned().collect();
        match (self.0.claim(constants, claim, evidence), evidence) {
            (Err(why), _) => backing.reason = Some(why),
            (_, evidence::Evidence::States { count, .. }) => {
                (backing.evidence, backing.states) = (Some(Evidence::States), Some(*count))
            }
            _ => backing.evidence = Some(Evidence::Trace),
        }
        backing
    }
}

impl Backing {
    /// That of a batch's row which cannot be certified.
    #[doc(hidden)]
    pub fn lacking(reason: &str) -> Self {
        Self {
            certified: Some(false),
            reason: Some(reason.to_owned()),
            ..Self::default()
        }
    }
}

impl fmt::Display for Backing {
    /// Such as `certificate: 12 states; switched off for it: symmetry`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.reason, self.states) {
            (Some(reason), _) => write!(f, "no certificate: {}", text::one_line(reason))?,
            (None, Some(1)) => f.write_str("certificate: 1 state")?,
            (None, Some(states)) => write!(f, "certificate: {} states", text::number(states))?,
            (None, None) => f.write_str("certificate: the trace")?,
        }
        match &self.switched_off[..] {
            [] => Ok(()),
            names => write!(f, "; switched off for it: {}", names.join(", ")),
        }
    }
}
