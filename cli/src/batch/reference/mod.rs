//! Another tool's results: from running it, or from a log of verifyta.

mod logs;
mod tchecker;
mod verifyta;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

pub use logs::Logs;
use serde::{Deserialize, Serialize};
use tazo_frontend::Format;

use super::job::Job;
use super::supervise::{Finished, Limits};
use super::worker;
use crate::answer::{self, Answer, Stop, Verdict};
use crate::error::{Error, Result};

/// What another tool found for a row. Its figures are those that it reports.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub tool: String,
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Stop>,
    pub explored: Option<u64>,
    pub stored: Option<u64>,
    pub seconds: Option<f64>,
    pub peak_bytes: Option<u64>,
}

impl Reference {
    /// The values, or else the verdict.
    pub fn result(&self) -> String {
        answer::result(self.verdict, &self.values)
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

/// A verifyta or tck-reach to run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tool {
    program: OsString,
    arguments: Vec<OsString>,
    is_tchecker: bool,
}

/// One way of asking a tool: its arguments, and how to read what it prints.
struct Call {
    arguments: Vec<OsString>,
    read: Box<Reader>,
}

type Reader = dyn Fn(&str) -> Option<Reference>;

impl Tool {
    /// A program whose name holds `tck` is TChecker's, and any other is taken for verifyta.
    pub fn new(program: &Path, arguments: &[OsString]) -> Result<Self> {
        let found: PathBuf = which::which(program).map_err(|error| Error::Program {
            program: program.display().to_string(),
            message: error.to_string(),
        })?;
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self {
            program: found.into(),
            arguments: arguments.to_vec(),
            is_tchecker: name.contains("tck"),
        })
    }

    pub fn program(&self) -> &Path {
        Path::new(&self.program)
    }

    /// Nothing if the tool does not read the model's format.
    pub fn run(&self, job: &Job, formula: &str, limits: Limits) -> Option<Reference> {
        let model = Path::new(&job.path);
        if (Format::of(model)? == Format::TChecker) != self.is_tchecker {
            return None;
        }
        let unsupported = |reason| Answer::without_search("", Verdict::Unsupported, reason).into();
        let mut reference = if job.subject.constants.is_empty() {
            (self.ask(model, formula, limits))
                .unwrap_or_else(|error| Some(Answer::aborted(&error.to_string()).into()))
                .unwrap_or_else(|| unsupported("it checks only whether locations are reached"))
        } else {
            unsupported("it cannot override constants")
        };
        let name = if self.is_tchecker {
            "tck-reach"
        } else {
            "verifyta"
        };
        name.clone_into(&mut reference.tool);
        Some(reference)
    }

    /// Nothing if the tool cannot be asked this formula.
    fn ask(&self, model: &Path, formula: &str, limits: Limits) -> io::Result<Option<Reference>> {
        let scratch = tempfile::tempdir()?;
        let model = std::path::absolute(model)?;
        let call = match self.is_tchecker {
            true => tchecker::call(&model, formula, &self.arguments, scratch.path())?,
            false => Some(verifyta::call(&model, formula, scratch.path())?),
        };
        Ok(call.map(|call| {
            let arguments = [self.arguments.clone(), call.arguments].concat();
            match worker::program(self.program.clone(), arguments, limits) {
                Ok(finished) => {
                    let found = (call.read)(&finished.stdout);
                    let mut reference = found.unwrap_or_else(|| no_result(&finished));
                    reference.peak_bytes.get_or_insert(finished.peak_bytes);
                    reference
                }
                Err(answer) => (*answer).into(),
            }
        }))
    }
}

fn no_result(finished: &Finished) -> Reference {
    let mut reference = Reference::from(finished.failure());
    // It refused the input of its own accord, and would again.
    if finished.stopped.is_none() && finished.code.is_some() {
        (reference.verdict, reference.stopped) = (Verdict::Error, None);
    }
    reference
}
