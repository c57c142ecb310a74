//! Running a program under limits of time and memory.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tazo_analysis::{Answer, Stop};
use tazo_support::process_group::ProcessGroup;
use tazo_support::text;
use tazo_support::usage::{Monitor, Scope};

/// How often a running program is looked at.
const POLL: Duration = Duration::from_millis(50);

/// How much of a program's output is read back.
const MAX_OUTPUT_BYTES: u64 = 256 << 20;

/// The slowest disk that a checkpoint is given time for.
const SAVED_BYTES_PER_SECOND: f64 = 50e6;
const LEAST_SAVE_SECONDS: f64 = 10.0;

/// What one row may take.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub seconds: f64,
    pub bytes: u64,
}

impl Limits {
    /// These limits, with time to save a search that fills the memory if `saves`.
    pub fn with_saving(self, saves: bool) -> Self {
        let more = if saves {
            LEAST_SAVE_SECONDS + self.bytes as f64 / SAVED_BYTES_PER_SECOND
        } else {
            0.0
        };
        Self {
            seconds: self.seconds + more,
            ..self
        }
    }

    /// These limits, with time to check a certificate if `certifies`.
    pub fn with_certifying(self, certifies: bool) -> Self {
        let seconds = self.seconds * if certifies { 2.0 } else { 1.0 };
        Self { seconds, ..self }
    }

    /// Where to kill a program that watches these limits itself, and needs a little more to stop
    /// and say how far it came.
    pub fn with_grace(self) -> Self {
        Self {
            seconds: self.seconds * 1.05 + 2.0,
            bytes: self.bytes + self.bytes / 10 + (32 << 20),
        }
    }
}

/// How a program ended.
#[derive(Debug, Serialize, Deserialize)]
pub struct Finished {
    /// Why the program was killed here, if it was.
    pub stopped: Option<Stop>,
    /// The program's exit status, unless a signal ended it.
    pub code: Option<i32>,
    /// The status in words, such as `signal: 9 (SIGKILL)`.
    pub status: String,
    pub stdout: String,
    pub stderr: String,
    pub seconds: f64,
    /// The most memory that the program was seen to have resident.
    pub peak_bytes: u64,
}

impl Finished {
    /// The answer to give for a program that gave none.
    pub fn failure(&self) -> Answer {
        let mut answer = match self.stopped {
            Some(stop) => Answer::stopped(stop),
            None => {
                let said = text::shortened(&self.stderr, 400);
                let colon = if said.is_empty() { "" } else { ": " };
                let status = &self.status;
                Answer::aborted(&format!(
                    "the process ended without a result ({status}){colon}{said}"
                ))
            }
        };
        answer.seconds = self.seconds;
        answer
    }
}

/// Runs a program to its end, or kills it at a limit or on an interrupt. Its stdin gets `input`, and
/// then stays open for as long as this process lives.
///
/// The `scope` says which processes count towards the limits, and are killed at one: a worker alone,
/// as it ends by itself when this process has gone, or all of another tool, which may be a script.
pub fn run(
    command: &mut Command,
    input: Option<&[u8]>,
    limits: Limits,
    scope: Scope,
    interrupt: &AtomicBool,
) -> io::Result<Finished> {
    // Files, as a full pipe would block it, and one that a stray descendant holds would block us.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let started = Instant::now();
    command
        .stdin(input.map_or_else(Stdio::null, |_| Stdio::piped()))
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    let (mut child, _group) = match scope {
        Scope::Process => (command.spawn()?, None),
        Scope::Tree => ProcessGroup::spawn(command).map(|(child, group)| (child, Some(group)))?,
    };
    let mut stdin = child.stdin.take();
    if let (Some(stdin), Some(input)) = (&mut stdin, input) {
        // If it has died already, its status will say so.
        let _ = stdin.write_all(input);
    }
    let mut monitor = Monitor::new(child.id(), scope);
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(child.wait()))?;

    let mut stopped = None;
    let status = loop {
        match receiver.recv_timeout(POLL) {
            Ok(status) => break status?,
            Err(RecvTimeoutError::Timeout) => {}
            Err(error) => return Err(io::Error::other(error)),
        }
        let resident = monitor.resident_bytes();
        if interrupt.load(Ordering::Relaxed) {
            stopped.get_or_insert(Stop::Interrupted);
        } else if resident > limits.bytes {
            stopped.get_or_insert(Stop::MemoryLimit);
        } else if started.elapsed().as_secs_f64() > limits.seconds {
            stopped.get_or_insert(Stop::TimeLimit);
        }
        // On an interrupt, closing stdin lets a worker stop whatever it has started.
        let asked = stopped == Some(Stop::Interrupted) && input.is_some();
        if asked && started.elapsed().as_secs_f64() <= limits.seconds {
            stdin = None;
        } else if stopped.is_some() {
            monitor.kill();
        }
    };
    drop(stdin);
    Ok(Finished {
        stopped: stopped.or(interrupt
            .load(Ordering::Relaxed)
            .then_some(Stop::Interrupted)),
        code: status.code(),
        status: status.to_string(),
        seconds: started.elapsed().as_secs_f64(),
        peak_bytes: monitor.peak_bytes(),
        stdout: read_back(stdout)?,
        stderr: read_back(stderr)?,
    })
}

fn read_back(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
