//! What a row is about, and what was found for it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tazo_analysis::sweep::Constants;
use tazo_analysis::{Answer, Stop, Verdict};

/// The command that checks a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Checker {
    /// `tazo verify`, for automata.
    #[default]
    Verify,
    /// `tazo timed`, for UML activities.
    Timed,
}

/// What the queries of a job are asked of.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Subject {
    /// The model's path from the root of its batch.
    pub model: String,
    /// The command that checks the model.
    #[serde(default)]
    pub command: Checker,
    /// The constants that are overridden.
    #[serde(default, skip_serializing_if = "Constants::is_empty")]
    pub constants: Constants,
}

impl Subject {
    /// The model's name with its constants, such as `fischer.xml [N=5]`.
    pub fn label(&self) -> String {
        self.constants.label(&self.model)
    }
}

/// What makes a row the same row in another run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    pub subject: Subject,
    pub formula: String,
}

/// What was found for one row.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// The model that was asked.
    #[serde(flatten)]
    pub subject: Subject,
    /// tazo's answer.
    #[serde(flatten)]
    pub answer: Answer,
    /// The most memory that the job's process had resident; 0 if none ran.
    pub peak_bytes: u64,
    /// How many queries that process checked.
    pub shared: usize,
    /// Why the search could not be saved in its checkpoint, at some time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unsaved: Option<String>,
    /// Another tool's answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<Reference>,
}

/// How the reason starts where a model can be read, but has no queries.
pub(crate) const NOTHING_TO_CHECK: &str = "nothing to check";

impl Record {
    /// A record of no process.
    pub(crate) fn bare(subject: &Subject, formula: &str, mut answer: Answer) -> Self {
        formula.clone_into(&mut answer.formula);
        Self {
            subject: subject.clone(),
            answer,
            peak_bytes: 0,
            shared: 1,
            unsaved: None,
            reference: None,
        }
    }

    /// Whether it stands for all the rows of a model that cannot be read.
    pub(crate) fn is_unread_model(&self) -> bool {
        let reason = self.answer.reason.as_deref().unwrap_or_default();
        self.answer.formula.is_empty() && !reason.starts_with(NOTHING_TO_CHECK)
    }

    pub(crate) fn identity(&self) -> Identity {
        Identity {
            subject: self.subject.clone(),
            formula: self.answer.formula.clone(),
        }
    }

    /// Whether tazo or the reference was stopped in this way.
    pub(crate) fn met(&self, stop: Stop) -> bool {
        let reference = self.reference.as_ref().and_then(|it| it.stopped);
        let check = self.answer.certificate.as_ref().and_then(|it| it.stopped);
        [self.answer.stopped, reference, check].contains(&Some(stop))
    }
}

/// What another tool found for a row. Its figures are those that it reports.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reference {
    /// `verifyta` or `tck-reach`.
    pub tool: String,
    /// Whether the query holds.
    pub verdict: Verdict,
    /// The results of `sup` or `inf`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    /// Why the tool gave no verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What ended the tool early, if anything did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Stop>,
    /// The states that the tool explored.
    pub explored: Option<u64>,
    /// The states that the tool stored.
    pub stored: Option<u64>,
    /// The time that the tool took.
    pub seconds: Option<f64>,
    /// The most memory that the tool had resident.
    pub peak_bytes: Option<u64>,
    /// What the tool printed. A results file does not keep it.
    #[serde(skip)]
    pub quotation: Quotation,
}

/// The lines in which a tool names a query and gives its result.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Quotation {
    /// The log, unless the lines come from the tool itself.
    pub file: Option<PathBuf>,
    /// Each line after its number, from 1.
    pub lines: Vec<(usize, String)>,
}

impl Reference {
    /// The values, or else the verdict.
    pub fn result(&self) -> String {
        self.verdict.or_values(&self.values)
    }
}

impl From<Answer> for Reference {
    fn from(answer: Answer) -> Self {
        Self {
            verdict: answer.verdict,
            reason: answer.reason,
            stopped: answer.stopped,
            seconds: Some(answer.seconds).filter(|seconds| *seconds > 0.0),
            ..Self::default()
        }
    }
}
