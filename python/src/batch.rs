//! Batches.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use serde::Serialize;
use serde_json::json;
use tazo_analysis::Result;
use tazo_analysis::spelling::parse_threads;
use tazo_batch::{Batch, Event, Phase, Report, render};

use crate::item::Item;
use crate::options::{Reading, Search, parsed};
use crate::task::Task;

/// How the `tazo` command is started: the interpreter, its arguments, and the native module's file.
#[derive(FromPyObject)]
pub struct Program(PathBuf, Vec<OsString>, PathBuf);

impl From<Program> for tazo_batch::Program {
    fn from(Program(interpreter, arguments, library): Program) -> Self {
        Self::interpreted(interpreter, arguments, library)
    }
}

/// The fields of a [`Batch`], from a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Arguments {
    inputs: Vec<PathBuf>,
    formulas: Vec<String>,
    query_file: Option<PathBuf>,
    reading: Reading,
    exceptions: Option<PathBuf>,
    jobs: Option<String>,
    separate: bool,
    certify: bool,
    results: Option<PathBuf>,
    fresh: bool,
    reference: Option<PathBuf>,
    reference_arguments: Vec<OsString>,
    reference_log: Option<PathBuf>,
    slurm: Option<Vec<OsString>>,
    search: Search,
    program: Program,
}

impl Arguments {
    fn batch(self) -> Result<Batch> {
        let mut batch = Batch::new(self.inputs, self.program.into());
        batch.formulas = self.formulas;
        batch.query_file = self.query_file;
        batch.settings = self.reading.settings()?;
        batch.overflow = self.reading.overflow()?;
        batch.except = self.exceptions;
        batch.jobs = (self.jobs.map(|jobs| parsed("jobs", &jobs, parse_threads))).transpose()?;
        batch.separate = self.separate;
        batch.certify = self.certify;
        batch.results = self.results;
        batch.fresh = self.fresh;
        batch.reference = self.reference;
        batch.reference_arguments = self.reference_arguments;
        batch.reference_log = self.reference_log;
        batch.slurm = self.slurm;
        batch.search = self.search.options()?;
        Ok(batch)
    }
}

/// A report, with the exit status that the command would have.
#[derive(Serialize)]
struct Judged<'a> {
    #[serde(flatten)]
    report: &'a Report,
    status: u8,
}

/// Runs a batch.
#[pyfunction]
pub fn batch(arguments: Arguments) -> PyResult<Task> {
    Task::start(move |sink| {
        let mut batch = arguments.batch()?;
        batch.search.interrupt = Arc::clone(&sink.interrupt);
        let report = &batch.run(&|event| item(event).into_iter().for_each(|it| sink.send(it)))?;
        let (status, text) = (report.status().code(), render::text(report, false));
        sink.send(Item::new("result", &Judged { report, status }, text));
        Ok(())
    })
}

fn item(event: Event) -> Option<Item> {
    match event {
        Event::Warning(text) => Some(Item::new("warning", &(), text)),
        Event::Note(text) => Some(Item::new("note", &(), text)),
        Event::Progress {
            phase: Phase::Checking,
            done,
            total,
        } => Some(Item::new(
            "progress",
            &json!({ "done": done, "total": total }),
            "",
        )),
        _ => None,
    }
}
