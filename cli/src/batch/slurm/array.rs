//! One job array, and its folder on the shared file system.
//!
//! The folder has the array's name. It holds the script, and for each task `N.task` (what to do),
//! `N.done` (its records, which appear all at once) and `N.log`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::client;
use crate::batch::job::{Job, Record, Settings};
use crate::error::{Error, Result};
use crate::output::OutputFile;
use crate::status::Status;
use crate::{interrupt, output, text};

/// The hidden subcommand that calls [`serve`].
pub const COMMAND: &str = "batch-task";

const SCRIPT: &str = "task.sh";

/// What a task needs besides its row's limits: to start, to supervise and to write.
const SPARE_SECONDS: f64 = 60.0;
const SPARE_MEBIBYTES: u64 = 64;

#[derive(Serialize, Deserialize)]
struct Task {
    /// Where the batch was started, which its paths are relative to.
    directory: OsString,
    settings: Settings,
    job: Job,
}

/// Runs one task, in its array's folder.
pub fn serve(index: usize) -> Result<Status> {
    let folder = std::env::current_dir().map_err(Error::io("find", "."))?;
    let path = folder.join(format!("{index}.task"));
    let task: Task = read(&path).ok_or_else(|| Error::in_file(&path, None, "no such task"))?;
    std::env::set_current_dir(&task.directory).map_err(Error::io("enter", &task.directory))?;
    interrupt::flag();
    let settings = &task.settings;
    let threads = settings.threads.unwrap_or(1);
    let records = task.job.attempt(settings, threads, settings.limits);
    // Slurm is ending the task, and its state will tell the batch why.
    let cut_short = |record: &Record| record.met(crate::answer::Stop::Interrupted);
    if records.iter().any(cut_short) {
        return Ok(Status::Undecided);
    }
    OutputFile::new(&path.with_extension("done")).write(output::json_line(&records))?;
    Ok(Status::Success)
}

fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// A task whose records have not been taken yet.
pub struct Open {
    pub job: Job,
    /// When it was first seen to have ended without them.
    pub missed: Option<Instant>,
    /// An earlier run submitted it, or was about to, and this one has not seen it in the queue.
    pub stale: bool,
}

pub struct Array {
    pub name: String,
    folder: PathBuf,
    pub open: BTreeMap<usize, Open>,
}

impl Array {
    /// Writes a new folder under `parent`, and submits it.
    pub fn submit(
        parent: &Path,
        jobs: &[Job],
        settings: &Settings,
        throttle: Option<usize>,
        extra: &[OsString],
    ) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        let scratch = builder.prefix("tazo-").rand_bytes(10).tempdir_in(parent);
        let scratch = scratch.map_err(Error::io("write to", parent))?;
        let directory = std::env::current_dir().map_err(Error::io("find", "."))?;
        for (index, job) in jobs.iter().enumerate() {
            let task = Task {
                directory: directory.clone().into(),
                settings: settings.clone(),
                job: job.clone(),
            };
            let path = scratch.path().join(format!("{index}.task"));
            OutputFile::new(&path).write(output::json_line(&task))?;
        }
        OutputFile::new(&scratch.path().join(SCRIPT)).write(script()?)?;

        let array = Self::new(scratch.path(), jobs.iter().cloned().enumerate(), false);
        let throttle = throttle.map(|most| format!("%{most}")).unwrap_or_default();
        let own = [
            format!("--job-name={}", array.name),
            format!("--array=0-{}{throttle}", jobs.len() - 1),
            // Slurm would expand a `%` in the folder's path, so the script opens the log.
            "--output=/dev/null".to_owned(),
        ];
        // The user's arguments may change the resources, but not how the tasks are found.
        let resources = resources(settings).map(OsString::from);
        let arguments = [&resources, extra, &own.map(OsString::from)].concat();
        client::submit(scratch.path(), SCRIPT, &arguments)?;
        let _ = scratch.keep();
        Ok(array)
    }

    /// Takes over a folder that an earlier run left, with the tasks that had these limits.
    pub fn adopt(folder: &Path, settings: &Settings) -> Self {
        let tasks = (0..).map_while(|index| read::<Task>(&folder.join(format!("{index}.task"))));
        let tasks = tasks.enumerate();
        let alike = tasks.filter(|(_, task)| task.settings.limits == settings.limits);
        Self::new(folder, alike.map(|(index, task)| (index, task.job)), true)
    }

    fn new(folder: &Path, jobs: impl Iterator<Item = (usize, Job)>, stale: bool) -> Self {
        let name = folder.file_name().unwrap_or_default();
        let missed = None;
        let open = jobs.map(|(index, job)| (index, Open { job, missed, stale }));
        Self {
            name: name.to_string_lossy().into_owned(),
            folder: folder.to_owned(),
            open: open.collect(),
        }
    }

    /// A task's records, once it has written them.
    pub fn records(&self, index: usize) -> Option<Vec<Record>> {
        read(&self.folder.join(format!("{index}.done")))
    }

    /// What a task printed, in short.
    pub fn log(&self, index: usize) -> String {
        let log = fs::read(self.folder.join(format!("{index}.log"))).unwrap_or_default();
        text::shortened(&String::from_utf8_lossy(&log), 400)
    }

    /// Removes its folder. One that is left is adopted, and found useless, by the next run.
    pub fn remove(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// The script holds nothing of the user's but the path of tazo.
fn script() -> Result<Vec<u8>> {
    let tazo = std::env::current_exe().map_err(Error::io("find", "tazo"))?;
    let quoted = shlex::bytes::try_quote(tazo.as_os_str().as_encoded_bytes());
    let quoted = quoted.expect("a path holds no NUL");
    let rest = format!(" {COMMAND} \"$task\" >\"$task.log\" 2>&1\n");
    let start = b"#!/bin/sh\ntask=$SLURM_ARRAY_TASK_ID\nexec ";
    Ok([start, &*quoted, rest.as_bytes()].concat())
}

fn resources(settings: &Settings) -> [String; 4] {
    let limits = settings.limits.with_grace();
    let programs = if settings.reference.is_some() {
        2.0
    } else {
        1.0
    };
    let minutes = ((limits.seconds * programs + SPARE_SECONDS) / 60.0).ceil();
    [
        "--ntasks=1".to_owned(),
        format!("--cpus-per-task={}", settings.threads.unwrap_or(1)),
        format!("--time={minutes}"),
        format!("--mem={}M", (limits.bytes >> 20) + SPARE_MEBIBYTES),
    ]
}
