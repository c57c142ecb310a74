//! Running jobs as Slurm job arrays. Slurm does the scheduling; this submits, waits and collects.
//!
//! An array is known by its name, which is on disk before it is submitted. So a batch that was
//! killed finds its arrays again, whenever the kill came.

mod array;
mod client;

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{slice, thread};

use tazo_analysis::{Answer, Error, Message, Result, Stop};
use tazo_support::text;

use self::array::Array;
pub use self::array::serve;
use self::client::{Clusters, States};
use super::ledger::Ledger;
use crate::event::Event;
use crate::job::Job;

/// The login node's memory says nothing of the other nodes'.
pub const DEFAULT_MEMORY_LIMIT: u64 = 4 << 30;

/// Polls start often, and thin out to spare the controller.
const FIRST_POLL: Duration = Duration::from_millis(500);
const LAST_POLL: Duration = Duration::from_secs(30);

/// How long a file that one node wrote may take to show on another.
const FILE_LAG: Duration = Duration::from_secs(90);

/// How long the controller may be out of reach.
const OUTAGE: Duration = Duration::from_secs(1800);

struct Cluster<'a, 'b> {
    /// The user's arguments for sbatch.
    arguments: &'a [OsString],
    ledger: &'a mut Ledger<'b>,
    folder: PathBuf,
    /// Where new arrays go.
    clusters: Clusters,
    array_size: usize,
    arrays: Vec<Array>,
    waiting: Vec<Job>,
    /// sbatch has failed, and no task has ended since.
    held: bool,
}

/// Runs the ledger's open rows, with the arrays' folders beside `results`.
pub fn run(arguments: &[OsString], results: &Path, ledger: &mut Ledger) -> Result<()> {
    let mut folder = results.as_os_str().to_owned();
    folder.push(".slurm");
    let clusters = Clusters::chosen_by(arguments);
    let mut cluster = Cluster {
        arguments,
        ledger,
        folder: folder.into(),
        array_size: client::max_array_size(&clusters)?,
        clusters,
        arrays: Vec::new(),
        waiting: Vec::new(),
        held: false,
    };
    fs::create_dir_all(&cluster.folder).map_err(Error::io("create", &cluster.folder))?;
    cluster.adopt()?;
    loop {
        cluster.drain()?;
        cluster.waiting = cluster.ledger.jobs();
        if cluster.waiting.is_empty() || cluster.is_interrupted() {
            break;
        }
    }
    // Only if it is empty.
    let _ = fs::remove_dir(&cluster.folder);
    Ok(())
}

impl Cluster<'_, '_> {
    fn is_interrupted(&self) -> bool {
        self.ledger.batch.launcher().is_interrupted()
    }

    /// Takes over the arrays of an earlier run, and cancels those that are of no use.
    fn adopt(&mut self) -> Result<()> {
        let found = fs::read_dir(&self.folder).map_err(Error::io("read", &self.folder))?;
        for entry in found.flatten() {
            let mut array = Array::adopt(&entry.path(), self.ledger.settings);
            if !array.name.starts_with("tazo-") {
                continue;
            }
            array.open.retain(|_, task| self.ledger.wants(&task.job));
            if array.open.is_empty() || self.ledger.batch.fresh {
                array.cancel()?;
                array.remove();
            } else {
                self.arrays.push(array);
            }
        }
        Ok(())
    }

    /// Submits and collects until nothing is left, or until an interrupt.
    fn drain(&mut self) -> Result<()> {
        let (started, mut answered) = (Instant::now(), Instant::now());
        while !self.is_interrupted() {
            self.submit()?;
            if self.arrays.is_empty() {
                return Ok(());
            }
            let wake = Instant::now() + (started.elapsed() / 10).clamp(FIRST_POLL, LAST_POLL);
            while Instant::now() < wake && !self.is_interrupted() {
                thread::sleep(FIRST_POLL / 5);
            }
            // States first: a task that had ended by then had also written what it would.
            match states(&self.arrays) {
                Ok(states) => {
                    answered = Instant::now();
                    self.collect(&states)?;
                }
                Err(error) if answered.elapsed() > OUTAGE => return Err(error),
                Err(error) => (self.ledger.notify)(Event::Status(Message::from(&error).message)),
            }
        }
        for array in self.arrays.drain(..) {
            // The folder stays, for what its tasks have finished since the last poll.
            if let Err(error) = array.cancel() {
                (self.ledger.notify)(Event::Note(error.to_string()));
            }
        }
        Ok(())
    }

    /// A site may also cap the jobs that a user has queued, and only a refusal tells: then wait
    /// for our own tasks to end, or if there are none, offer fewer.
    fn submit(&mut self) -> Result<()> {
        while !self.waiting.is_empty() && !self.held && !self.is_interrupted() {
            let size = self.array_size.min(self.waiting.len());
            let throttle = self.ledger.batch.jobs.map(NonZeroUsize::get);
            // --jobs holds within an array, so it allows one array at a time.
            if throttle.is_some() && !self.arrays.is_empty() {
                break;
            }
            let (jobs, settings) = (&self.waiting[..size], self.ledger.settings);
            let program = &self.ledger.batch.program;
            let mut array = Array::write(&self.folder, jobs, settings, program, &self.clusters)?;
            let tasks = text::count(size, "task");
            let note = match array.submit(settings, throttle, self.arguments) {
                Ok(()) => format!("submitted {}: {tasks}", array.name),
                // The controller may have taken the array, and its answer been lost.
                Err(error @ Error::Program { .. })
                    if !states(slice::from_ref(&array)).is_ok_and(|found| found.is_empty()) =>
                {
                    self.held = true;
                    let cause = Message::from(&error).message;
                    format!("{} may have been submitted: {cause}", array.name)
                }
                Err(error) => {
                    array.remove();
                    match error {
                        Error::Program { .. } if !self.arrays.is_empty() => self.held = true,
                        Error::Program { .. } if size > 1 => self.array_size = size / 2,
                        _ => return Err(error),
                    }
                    continue;
                }
            };
            (self.ledger.notify)(Event::Note(note));
            self.arrays.push(array);
            self.waiting.drain(..size);
        }
        Ok(())
    }

    fn collect(&mut self, states: &States) -> Result<()> {
        for array in &mut self.arrays {
            for (index, mut task) in std::mem::take(&mut array.open) {
                let state = states.get(&(array.name.clone(), index)).map(String::as_str);
                let records = match (array.records(index), state) {
                    (_, Some(state)) if !client::has_ended(state) => {
                        (task.stale, task.missed) = (false, None);
                        None
                    }
                    (Some(records), _) => Some(records),
                    // Its rows stay open, and are submitted anew.
                    (None, _) if task.stale => Some(Vec::new()),
                    (None, None | Some("COMPLETED"))
                        if task.missed.get_or_insert_with(Instant::now).elapsed() < FILE_LAG =>
                    {
                        None
                    }
                    (None, _) => Some(task.job.failed(&lost(state, &array.log(index)))),
                };
                let Some(records) = records else {
                    array.open.insert(index, task);
                    continue;
                };
                self.held = false;
                let again = self.ledger.settle(&task.job, records)?;
                self.waiting.extend(again);
            }
            if array.open.is_empty() {
                array.remove();
            }
        }
        self.arrays.retain(|array| !array.open.is_empty());
        Ok(())
    }
}

/// Asks each cluster for the tasks of its arrays.
fn states(arrays: &[Array]) -> Result<States> {
    let mut names: HashMap<&Clusters, Vec<&str>> = HashMap::new();
    for array in arrays {
        names.entry(&array.clusters).or_default().push(&array.name);
    }
    let mut states = States::new();
    for (clusters, names) in names {
        states.extend(client::states(clusters, &names)?);
    }
    Ok(states)
}

/// The answer for a task that ended without records.
fn lost(state: Option<&str>, log: &str) -> Answer {
    let how = state.map_or("left the queue".into(), |state| format!("ended as {state}"));
    let colon = if log.is_empty() { "" } else { ": " };
    let mut answer = Answer::aborted(&format!("its Slurm task {how} with no result{colon}{log}"));
    // Whoever cancelled it does not want it back before the batch is run again.
    if state == Some("CANCELLED") {
        answer.stopped = Some(Stop::Interrupted);
    }
    answer
}
