//! One process's worth of work: some queries on one model.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::reference::{Reference, Tool};
use super::supervise::Limits;
use super::worker;
use crate::answer::{Answer, Stop};
use crate::output;
use crate::sweep::Constants;

/// The command that checks a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Checker {
    #[default]
    Verify,
    Timed,
}

/// What the queries of a job are asked of.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Subject {
    pub model: String,
    #[serde(default)]
    pub command: Checker,
    #[serde(default, skip_serializing_if = "Constants::is_empty")]
    pub constants: Constants,
}

impl Subject {
    /// Such as `fischer.xml [N=5]`.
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
pub struct Record {
    #[serde(flatten)]
    pub subject: Subject,
    #[serde(flatten)]
    pub answer: Answer,
    /// Of the job's process.
    pub peak_bytes: u64,
    /// How many queries that process checked.
    pub shared: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<Reference>,
}

impl Record {
    /// A record of no process.
    pub fn bare(subject: &Subject, formula: &str, mut answer: Answer) -> Self {
        formula.clone_into(&mut answer.formula);
        Self {
            subject: subject.clone(),
            answer,
            peak_bytes: 0,
            shared: 1,
            reference: None,
        }
    }

    pub fn identity(&self) -> Identity {
        Identity {
            subject: self.subject.clone(),
            formula: self.answer.formula.clone(),
        }
    }

    /// Whether tazo or the reference was stopped in this way.
    pub fn met(&self, stop: Stop) -> bool {
        let reference = self.reference.as_ref();
        self.answer.stopped == Some(stop) || reference.is_some_and(|r| r.stopped == Some(stop))
    }
}

/// What all the jobs of a batch have in common.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    /// Arguments for the search.
    pub strategy: Vec<String>,
    /// The argument that gives automata a rule for overflow.
    pub overflow: Option<String>,
    /// Unless given, the scheduler chooses.
    pub threads: Option<usize>,
    pub keeps_traces: bool,
    pub limits: Limits,
    pub reference: Option<Tool>,
}

impl Settings {
    /// All that a result may depend on but the model and the limits, this build of tazo included.
    pub fn signature(&self) -> String {
        let stamp = |path: &Path| {
            let metadata = fs::metadata(path).ok()?;
            let age = (metadata.modified().ok()?).duration_since(SystemTime::UNIX_EPOCH);
            Some((metadata.len(), age.ok()?))
        };
        let tazo = std::env::current_exe().ok().and_then(|path| stamp(&path));
        let tool = (self.reference.as_ref()).map(|tool| (tool, stamp(tool.program())));
        let version = env!("CARGO_PKG_VERSION");
        let search = (&self.strategy, &self.overflow, self.threads);
        output::json_line(&(version, tazo, search, tool))
    }
}

/// Changes when the model's bytes or the [signature](Settings::signature) do.
pub fn key(model: &Path, signature: &str) -> String {
    /// Readers refuse a file long before this.
    const MAX_BYTES: u64 = 256 << 20;

    let mut bytes = Vec::new();
    if model.is_file() {
        // Its row will say why it cannot be read.
        let _ = File::open(model).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
    }
    let mut hash = Xxh3::new();
    hash.update(&xxh3_128(&bytes).to_le_bytes());
    hash.update(signature.as_bytes());
    format!("{:032x}", hash.digest128())
}

/// Queries on one model, to be checked in one process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub subject: Subject,
    /// Not a `PathBuf`, which JSON can carry only if it is UTF-8.
    pub path: OsString,
    pub key: String,
    pub formulas: Vec<String>,
}

/// The part of a command's JSON that a job reads.
#[derive(Deserialize)]
struct Verified {
    queries: Vec<Answer>,
    #[serde(default)]
    peak_bytes: u64,
}

impl Job {
    /// The same job for some of its queries.
    pub fn with_formulas(&self, formulas: Vec<String>) -> Self {
        Self {
            subject: self.subject.clone(),
            path: self.path.clone(),
            key: self.key.clone(),
            formulas,
        }
    }

    /// Runs it once. Gives a record for each formula.
    pub fn attempt(&self, settings: &Settings, threads: usize, limits: Limits) -> Vec<Record> {
        let arguments = self.arguments(settings, threads, limits);
        let mut records = match worker::command::<Verified>(arguments, limits) {
            Ok(verified) => self.records(verified),
            Err(answer) => self.failed(&answer),
        };
        for record in &mut records {
            record.answer.trace.take_if(|_| !settings.keeps_traces);
            let tool = settings.reference.as_ref();
            record.reference = tool.and_then(|tool| tool.run(self, &record.answer.formula, limits));
        }
        records
    }

    /// The records of an attempt that failed as a whole.
    pub fn failed(&self, answer: &Answer) -> Vec<Record> {
        let mut answer = answer.clone();
        if self.formulas.len() > 1 {
            // One query may be to blame, so none of them is settled yet.
            answer.stopped.get_or_insert(Stop::Aborted);
        }
        let record = |formula: &String| Record::bare(&self.subject, formula, answer.clone());
        self.formulas.iter().map(record).collect()
    }

    fn records(&self, mut verified: Verified) -> Vec<Record> {
        // A command may put queries of its own first.
        let Some(own) = verified.queries.len().checked_sub(self.formulas.len()) else {
            return self.failed(&Answer::aborted("the process left a query unanswered"));
        };
        let answers = verified.queries.drain(own..).zip(&self.formulas);
        let records = answers.map(|(answer, formula)| Record {
            peak_bytes: verified.peak_bytes,
            shared: self.formulas.len(),
            ..Record::bare(&self.subject, formula, answer)
        });
        records.collect()
    }

    fn arguments(&self, settings: &Settings, threads: usize, limits: Limits) -> Vec<OsString> {
        let (command, overflow) = match self.subject.command {
            Checker::Verify => ("verify", settings.overflow.clone()),
            Checker::Timed => ("timed", None),
        };
        let fixed = [
            command.to_owned(),
            "--format=json".to_owned(),
            format!("--threads={threads}"),
            format!("--time-limit={}", limits.seconds),
            format!("--memory-limit={}", limits.bytes),
        ];
        let constants = self.subject.constants.assignments();
        (fixed.into_iter().chain(settings.strategy.iter().cloned()))
            .chain(overflow)
            .chain(constants.map(|assignment| format!("--set={assignment}")))
            .chain(self.formulas.iter().map(|text| format!("--query={text}")))
            .map(OsString::from)
            .chain(["--".into(), self.path.clone()])
            .collect()
    }
}
