//! Another tool's results: from running it, or from a log of verifyta.

mod logs;
mod tchecker;
mod verifyta;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tazo_analysis::{Answer, Error, Format, Result, Verdict};

pub use self::logs::Logs;
use crate::process::{Finished, Launcher, Limits};
use crate::record::{Record, Reference};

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

    /// Asks the tool what tazo was asked for a record. Nothing if it does not read the model's format.
    pub fn run(
        &self,
        launcher: Launcher<'_>,
        model: &Path,
        record: &Record,
        limits: Limits,
    ) -> Option<Reference> {
        if (Format::of(model)? == Format::TChecker) != self.is_tchecker {
            return None;
        }
        let unsupported = |reason| Answer::without_search("", Verdict::Unsupported, reason).into();
        let mut reference = if record.subject.constants.is_empty() {
            (self.ask(launcher, model, &record.answer.formula, limits))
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

    /// Runs the tool, unless it cannot be asked this formula.
    fn ask(
        &self,
        launcher: Launcher<'_>,
        model: &Path,
        formula: &str,
        limits: Limits,
    ) -> io::Result<Option<Reference>> {
        let scratch = tempfile::tempdir()?;
        let model = std::path::absolute(model)?;
        let call = match self.is_tchecker {
            true => tchecker::call(&model, formula, &self.arguments, scratch.path())?,
            false => Some(verifyta::call(&model, formula, scratch.path())?),
        };
        Ok(call.map(|call| {
            let arguments = [self.arguments.clone(), call.arguments].concat();
            match launcher.supervise(self.program.clone(), arguments, limits) {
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
