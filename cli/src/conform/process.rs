//! A program that speaks lines. It never blocks the caller, and does not outlive this value.

use std::ffi::OsString;
use std::io::{self, BufReader, Write};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use tazo_support::process_group::ProcessGroup;

use crate::interrupt;
use crate::lines::{self, MAX_LINE};

/// How many lines are read ahead. A program that writes more has to wait.
const BACKLOG: usize = 1024;

/// How often a wait looks at Ctrl-C.
const POLL: Duration = Duration::from_millis(20);

pub struct Process {
    child: Child,
    _group: ProcessGroup,
    /// The way to the program's stdin, until that is closed.
    orders: Option<Sender<String>>,
    lines: Receiver<(Vec<u8>, Instant)>,
}

/// What a wait for a line gives.
pub enum Heard {
    /// A line without its line break, and when it came.
    Line(Vec<u8>, Instant),
    Nothing,
    /// The program's stdout is closed.
    End,
    Interrupted,
}

impl Process {
    /// Starts a program, which shares this process's stderr.
    pub fn spawn(words: &[OsString]) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let (mut child, group) = ProcessGroup::spawn(&mut command)?;
        let mut stdin = child.stdin.take().expect("it is piped");
        let stdout = child.stdout.take().expect("it is piped");
        let (orders, to_write) = mpsc::channel::<String>();
        let (heard, lines) = mpsc::sync_channel(BACKLOG);
        let process = Self {
            child,
            _group: group,
            orders: Some(orders),
            lines,
        };
        let write = move || {
            to_write
                .iter()
                .try_for_each(|it| stdin.write_all(it.as_bytes()))
        };
        thread::Builder::new().spawn(write)?;
        thread::Builder::new().spawn(move || read(stdout, &heard))?;
        Ok(process)
    }

    /// A program that no longer reads shows that by its answers.
    pub fn say(&self, line: &str) {
        if let Some(orders) = &self.orders {
            let _ = orders.send(format!("{line}\n"));
        }
    }

    pub fn close(&mut self) {
        self.orders = None;
    }

    pub fn hear(&self, deadline: Instant) -> Heard {
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            match self.lines.recv_timeout(left.min(POLL)) {
                _ if interrupt::requested() => return Heard::Interrupted,
                Ok((line, at)) => return Heard::Line(line, at),
                Err(RecvTimeoutError::Disconnected) => return Heard::End,
                Err(RecvTimeoutError::Timeout) if left <= POLL => return Heard::Nothing,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    /// How it ended, if it does by the deadline.
    pub fn status(&mut self, deadline: Instant) -> Option<ExitStatus> {
        loop {
            match self.child.try_wait() {
                Ok(None) if Instant::now() < deadline => thread::sleep(Duration::from_micros(200)),
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for Process {
    /// The kill fails only if the program has ended.
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A line past the limit is the last that is read.
fn read(stdout: ChildStdout, heard: &SyncSender<(Vec<u8>, Instant)>) -> Option<()> {
    let mut stdout = BufReader::new(stdout);
    loop {
        let line = lines::read(&mut stdout).ok()??;
        let is_whole = line.len() <= MAX_LINE;
        heard.send((line, Instant::now())).ok()?;
        is_whole.then_some(())?;
    }
}
