//! One job array, and its folder on the shared file system.
//!
//! The folder has the array's name. It holds the script, the names of the clusters that may have the
//! array, and for each task `N.task` (what to do), `N.done` (its records, which appear all at once)
//! and `N.log`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tazo_analysis::{Error, Result, Status, Stop, json};
use tazo_support::{file, text};

use super::client::{self, Clusters};
use crate::job::{Job, Settings};
use crate::process::{Launcher, Program, TASK_COMMAND};
use crate::record::Record;

const SCRIPT: &str = "task.sh";
const CLUSTERS: &str = "clusters";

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
pub fn serve(index: usize, launcher: Launcher<'_>) -> Result<Status> {
    let folder = std::env::current_dir().map_err(Error::io("find", "."))?;
    let path = folder.join(format!("{index}.task"));
    let task: Task = read(&path).ok_or_else(|| Error::in_file(&path, None, "no such task"))?;
    std::env::set_current_dir(&task.directory).map_err(Error::io("enter", &task.directory))?;
    let settings = &task.settings;
    let threads = settings.threads.unwrap_or(1);
    let records = task
        .job
        .attempt(launcher, settings, threads, settings.limits);
    // Slurm is ending the task, and its state will tell the batch why.
    let cut_short = |record: &Record| record.met(Stop::Interrupted);
    if records.iter().any(cut_short) {
        return Ok(Status::Undecided);
    }
    write(&path.with_extension("done"), json::line(&records))?;
    Ok(Status::Success)
}

fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    file::replace(path, contents.as_ref()).map_err(Error::io("write", path))
}

/// A task whose records have not been taken yet.
pub struct Open {
    pub job: Job,
    /// When the task was first seen to have ended without its records.
    pub missed: Option<Instant>,
    /// The task may never have been submitted, or may have ended long ago: this run has neither
    /// had sbatch accept it nor seen it in the queue.
    pub stale: bool,
}

pub struct Array {
    pub name: String,
    folder: PathBuf,
    pub clusters: Clusters,
    pub open: BTreeMap<usize, Open>,
}

impl Array {
    /// Writes a new folder under `parent`, for an array that is to go to one of `clusters`.
    pub fn write(
        parent: &Path,
        jobs: &[Job],
        settings: &Settings,
        program: &Program,
        clusters: &Clusters,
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
            write(&path, json::line(&task))?;
        }
        let folder = directory.join(scratch.path());
        write(&folder.join(SCRIPT), script(&folder, program)?)?;
        write(&folder.join(CLUSTERS), &clusters.0)?;
        let _ = scratch.keep();
        Ok(Self::new(&folder, jobs.iter().cloned().enumerate()))
    }

    /// Hands it to sbatch, with the user's `extra` arguments.
    pub fn submit(
        &mut self,
        settings: &Settings,
        throttle: Option<usize>,
        extra: &[OsString],
    ) -> Result<()> {
        let throttle = throttle.map(|most| format!("%{most}")).unwrap_or_default();
        let own = [
            format!("--job-name={}", self.name),
            format!("--array=0-{}{throttle}", self.open.len() - 1),
            // Slurm would expand a `%` in the folder's path, so the script opens the log.
            "--output=/dev/null".to_owned(),
        ];
        // The user's arguments may change the resources, but not how the tasks are found.
        let arguments = [&resources(settings, extra), extra, &own.map(OsString::from)].concat();
        let chosen = client::submit(&self.folder.join(SCRIPT), &arguments)?;
        self.open.values_mut().for_each(|task| task.stale = false);
        // Naming a cluster takes an accounting database, which the default one may lack.
        if let Some(cluster) = chosen.filter(|_| self.clusters != Clusters::default()) {
            write(&self.folder.join(CLUSTERS), &cluster.0)?;
            self.clusters = cluster;
        }
        Ok(())
    }

    pub fn cancel(&self) -> Result<()> {
        client::cancel(&self.clusters, &self.name)
    }

    /// Takes over a folder that an earlier run left, with the tasks that had these limits.
    pub fn adopt(folder: &Path, settings: &Settings) -> Self {
        let tasks = (0..).map_while(|index| read::<Task>(&folder.join(format!("{index}.task"))));
        let tasks = tasks.enumerate();
        let alike = tasks.filter(|(_, task)| task.settings.limits == settings.limits);
        Self::new(folder, alike.map(|(index, task)| (index, task.job)))
    }

    fn new(folder: &Path, jobs: impl Iterator<Item = (usize, Job)>) -> Self {
        let name = folder.file_name().unwrap_or_default();
        let (missed, stale) = (None, true);
        let open = jobs.map(|(index, job)| (index, Open { job, missed, stale }));
        Self {
            name: name.to_string_lossy().into_owned(),
            folder: folder.to_owned(),
            clusters: Clusters(fs::read_to_string(folder.join(CLUSTERS)).unwrap_or_default()),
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

/// The script enters the array's folder itself, as the user may give sbatch `--chdir`.
fn script(folder: &Path, program: &Program) -> Result<Vec<u8>> {
    let words = program.words().map_err(Error::io("find", "tazo"))?;
    let words = words.iter().map(|word| word.as_encoded_bytes());
    let quoted = shlex::bytes::try_quote(folder.as_os_str().as_encoded_bytes())
        .and_then(|folder| Ok((folder, shlex::bytes::try_join(words)?)));
    let (folder, tazo) = quoted.map_err(|error| Error::Usage(error.to_string()))?;
    let rest = format!(" {TASK_COMMAND} \"$task\" >\"$task.log\" 2>&1\n");
    let start = b"#!/bin/sh\ntask=$SLURM_ARRAY_TASK_ID\ncd ";
    Ok([start, &*folder, b" && exec ", &*tazo, rest.as_bytes()].concat())
}

/// What a task asks for, beside the user's `extra` arguments.
fn resources(settings: &Settings, extra: &[OsString]) -> Vec<OsString> {
    let limits = settings.limits.with_certifying(settings.strategy.certifies);
    let limits = (limits.with_saving(settings.checkpoints.is_some())).with_grace();
    let programs = if settings.reference.is_some() {
        2.0
    } else {
        1.0
    };
    let minutes = ((limits.seconds * programs + SPARE_SECONDS) / 60.0).ceil();
    let mut resources = vec![
        "--ntasks=1".to_owned(),
        format!("--cpus-per-task={}", settings.threads.unwrap_or(1)),
        format!("--time={minutes}"),
    ];
    // sbatch refuses --mem beside --mem-per-cpu or --mem-per-gpu.
    if !(extra.iter()).any(|argument| argument.as_encoded_bytes().starts_with(b"--mem-per-")) {
        resources.push(format!("--mem={}M", (limits.bytes >> 20) + SPARE_MEBIBYTES));
    }
    resources.into_iter().map(OsString::from).collect()
}
