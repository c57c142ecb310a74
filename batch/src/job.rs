//! One process's worth of work: some queries on one model.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tazo_analysis::{Answer, Stop, json};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::process::{Check, Checked, Launcher, Limits, Program, Strategy};
use crate::record::{Record, Subject};
use crate::reference::Tool;

/// What all the jobs of a batch have in common.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub strategy: Strategy,
    /// The threads of each search. Unless they are given, the scheduler chooses.
    pub threads: Option<usize>,
    pub limits: Limits,
    pub reference: Option<Tool>,
    /// The folder that holds the checkpoint of each job.
    #[serde(default)]
    pub checkpoints: Option<OsString>,
}

impl Settings {
    /// All that a result may depend on but the model and the limits, this build of tazo included.
    pub fn signature(&self, program: &Program) -> String {
        let stamp = |path: &Path| {
            let metadata = fs::metadata(path).ok()?;
            let age = (metadata.modified().ok()?).duration_since(SystemTime::UNIX_EPOCH);
            Some((metadata.len(), age.ok()?))
        };
        let tazo = program.build().and_then(|path| stamp(&path));
        let tool = (self.reference.as_ref()).map(|tool| (tool, stamp(tool.program())));
        let version = env!("CARGO_PKG_VERSION");
        let search = (&self.strategy, self.threads);
        json::line(&(version, tazo, search, tool))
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

    /// The job's checkpoint, if the batch keeps any. It depends on no limit and no number of threads.
    pub fn checkpoint(&self, settings: &Settings) -> Option<PathBuf> {
        let folder = Path::new(settings.checkpoints.as_ref()?);
        let search = json::line(&(&self.subject, &self.formulas, &settings.strategy));
        Some(folder.join(key(Path::new(&self.path), &search)))
    }

    pub fn remove_checkpoint(&self, settings: &Settings) {
        // One that stays only takes room.
        _ = self.checkpoint(settings).map(fs::remove_dir_all);
    }

    /// Runs the job once. Gives a record for each formula.
    pub fn attempt(
        &self,
        launcher: Launcher<'_>,
        settings: &Settings,
        threads: usize,
        limits: Limits,
    ) -> Vec<Record> {
        let check = Check {
            subject: self.subject.clone(),
            path: self.path.clone(),
            formulas: self.formulas.clone(),
            strategy: settings.strategy.clone(),
            threads,
            limits,
            checkpoint: self.checkpoint(settings).map(OsString::from),
        };
        let mut records = match launcher.check(check) {
            Ok(checked) => self.records(checked),
            Err(answer) => self.failed(&answer),
        };
        for record in &mut records {
            record
                .answer
                .trace
                .take_if(|_| !settings.strategy.wants_traces());
            let (tool, path) = (settings.reference.as_ref(), Path::new(&self.path));
            record.reference = tool.and_then(|tool| tool.run(launcher, path, record, limits));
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

    fn records(&self, checked: Checked) -> Vec<Record> {
        if checked.queries.len() != self.formulas.len() {
            return self.failed(&Answer::aborted("the process left a query unanswered"));
        }
        let answers = checked.queries.into_iter().zip(&self.formulas);
        let records = answers.map(|(answer, formula)| Record {
            peak_bytes: checked.peak_bytes,
            shared: self.formulas.len(),
            unsaved: checked.unsaved.clone(),
            ..Record::bare(&self.subject, formula, answer)
        });
        records.collect()
    }
}
