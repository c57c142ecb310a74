//! Running a batch, and serving as one of its processes.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use tazo_analysis::{Error, Message, Result, Status};
use xxhash_rust::xxh3::xxh3_64;

use crate::batch::Batch;
use crate::event::{Event, Notify};
use crate::job::Settings;
use crate::journal::Journal;
use crate::plan::{self, Sources};
use crate::process::{self, Launcher, Limits, Program, Strategy, TASK_COMMAND, WORKER_COMMAND};
use crate::reference::Tool;
use crate::row::Report;
use crate::schedule::{Ledger, local, slurm};

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(3600);

/// Where a results file goes that the user has not named.
const DEFAULT_FOLDER: &str = "tazo-results";

/// Does the work of a batch's worker or Slurm task, if the arguments ask for one. They are those
/// after the [`Program`]'s own. The process should then exit, with the status that this gives.
///
/// Setting `interrupt`, as on Ctrl-C, ends the work soon.
pub fn serve(
    arguments: &[OsString],
    program: &Program,
    interrupt: Arc<AtomicBool>,
) -> Option<Result<Status>> {
    match arguments {
        [command] if command == WORKER_COMMAND => Some(process::serve(interrupt)),
        [command, index] if command == TASK_COMMAND => {
            let (index, interrupt) = (index.to_str()?.parse().ok()?, &interrupt);
            Some(slurm::serve(index, Launcher { program, interrupt }))
        }
        _ => None,
    }
}

impl Batch {
    /// Runs the batch to its end, or until it is interrupted.
    pub fn run(&self, notify: &dyn Fn(Event)) -> Result<Report> {
        self.prepare(notify)?.run()
    }

    /// The file that the rows are appended to: the one that is named, or else the default.
    pub fn results_file(&self) -> PathBuf {
        (self.results.clone()).unwrap_or_else(|| Path::new(DEFAULT_FOLDER).join(default_name(self)))
    }

    /// Finds the models and reads the manifests and logs, but checks and writes nothing yet.
    pub fn prepare<'a>(&'a self, notify: &'a dyn Fn(Event)) -> Result<Prepared<'a>> {
        Ok(Prepared {
            batch: self,
            sources: Sources::find(self, notify)?,
            notify,
        })
    }
}

/// A batch whose files have been found.
pub struct Prepared<'a> {
    batch: &'a Batch,
    sources: Sources,
    notify: Notify<'a>,
}

impl Prepared<'_> {
    /// The files that the batch reads: every model, query file, table and log, and the reference.
    pub fn files(&self) -> &[PathBuf] {
        self.sources.files()
    }

    /// Runs the batch to its end, or until it is interrupted.
    pub fn run(self) -> Result<Report> {
        let (batch, started) = (self.batch, Instant::now());
        let settings = settings(batch)?;
        let journal = self.open_journal()?;
        let wanted = plan::rows(batch, &self.sources, settings.limits, self.notify)?;
        let results = journal.as_ref().map(|journal| journal.path().to_owned());
        let mut ledger = Ledger::new(batch, &wanted, &settings, journal, self.notify)?;
        match results.as_ref().zip(batch.slurm.as_ref()) {
            Some((results, arguments)) => slurm::run(arguments, results, &mut ledger)?,
            None => local::run(&mut ledger)?,
        }
        let (rows, root) = (ledger.finish(), self.sources.root());
        Ok(Report::new(rows, root, results, started.elapsed()))
    }

    /// Where the user names no results file, a folder that cannot be written to costs only the
    /// ability to resume.
    fn open_journal(&self) -> Result<Option<Journal>> {
        let open = |path: &Path| Journal::open(path, self.sources.root(), self.notify);
        let path = self.batch.results_file();
        if self.batch.results.is_some() {
            return open(&path).map(Some);
        }
        let created = std::fs::create_dir_all(DEFAULT_FOLDER);
        let opened = (created.map_err(Error::io("create", Path::new(DEFAULT_FOLDER))))
            .and_then(|()| open(&path));
        match opened {
            Err(error) if self.batch.slurm.is_none() => {
                let cause = Message::from(&error).message;
                (self.notify)(Event::Warning(format!(
                    "this batch cannot be resumed: {cause}"
                )));
                Ok(None)
            }
            opened => opened.map(Some),
        }
    }
}

pub(crate) fn settings(batch: &Batch) -> Result<Settings> {
    let default_bytes = match batch.slurm {
        Some(_) => slurm::DEFAULT_MEMORY_LIMIT,
        None => local::memory_budget(),
    };
    let (search, reference) = (&batch.search, batch.reference.as_deref());
    Ok(Settings {
        strategy: Strategy::new(search, batch.overflow).certifying(batch.certify),
        threads: Some(search.threads).filter(|&threads| threads > 0),
        limits: Limits {
            seconds: (search.time_limit.unwrap_or(DEFAULT_TIME_LIMIT)).as_secs_f64(),
            bytes: search.memory_limit.unwrap_or(default_bytes),
        },
        checkpoints: search.checkpoint.clone().map(OsString::from),
        reference: (reference.map(|program| Tool::new(program, &batch.reference_arguments)))
            .transpose()?,
    })
}

/// The same inputs give the same name, so that the same command resumes.
fn default_name(batch: &Batch) -> String {
    let inputs = batch.inputs.iter().flat_map(path::absolute);
    let inputs: Vec<PathBuf> = inputs.map(|path| path.components().collect()).collect();
    let stem = inputs.first().and_then(|path| path.file_stem());
    let all: Vec<_> = inputs.iter().map(|path| path.to_string_lossy()).collect();
    let hash = xxh3_64(all.join("\n").as_bytes()) as u32;
    format!("{}-{hash:08x}.jsonl", stem.unwrap_or_default().display())
}
