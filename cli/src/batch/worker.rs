//! The process that does a job's work, and the way to start one.
//!
//! It reads one request from stdin. When stdin then closes, the batch has gone, even if by
//! `kill -9`, and the worker stops too.

use std::ffi::OsString;
use std::io;
use std::process::{self, Command};
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::supervise::{self, Finished, Limits, Scope};
use crate::answer::{Answer, Stop, Verdict};
use crate::error::{Error, Message, Result};
use crate::status::Status;
use crate::{commands, interrupt, output};

/// The hidden subcommand that calls [`serve`].
pub const COMMAND: &str = "batch-worker";

/// How long an abandoned worker has to stop what it started.
const WIND_DOWN: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
enum Request {
    /// Run this `tazo` command line. On stdin, it has no limit on its length.
    Command(Vec<OsString>),
    /// Supervise another program, and print how it [`Finished`].
    Program(OsString, Vec<OsString>, Limits),
}

/// What a command prints when it fails as a whole.
#[derive(Deserialize)]
struct Failure {
    error: Message,
    stopped: Option<Stop>,
}

/// Serves one request.
pub fn serve() -> Result<Status> {
    let mut line = String::new();
    (io::stdin().read_line(&mut line)).map_err(Error::io("read", "stdin"))?;
    let misuse = |_| Error::Usage(format!("only `tazo batch` starts `tazo {COMMAND}`"));
    let request = serde_json::from_str(&line).map_err(misuse)?;
    let interrupt = interrupt::flag();
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        interrupt.store(true, Ordering::Relaxed);
        thread::sleep(WIND_DOWN);
        process::exit(3);
    });
    match request {
        Request::Command(arguments) => {
            let program = OsString::from("tazo");
            Ok(commands::run([vec![program], arguments].concat()))
        }
        Request::Program(program, arguments, limits) => {
            let mut command = Command::new(&program);
            let finished = supervise::run(command.args(arguments), None, limits, Scope::Tree);
            let finished = finished.map_err(Error::io("run", program));
            match finished {
                Ok(finished) => output::print(output::json(&finished))?,
                Err(error) => output::print(error.to_json())?,
            }
            Ok(Status::Success)
        }
    }
}

/// Runs a `tazo` command that prints JSON and watches `limits` itself. Gives its document, or else
/// the answer to put in its place.
pub fn command<T: DeserializeOwned>(
    arguments: Vec<OsString>,
    limits: Limits,
) -> Result<T, Box<Answer>> {
    request(&Request::Command(arguments), limits.with_grace())
}

/// Runs another program, which is killed at `limits`.
pub fn program(
    program: OsString,
    arguments: Vec<OsString>,
    limits: Limits,
) -> Result<Finished, Box<Answer>> {
    let wish = Request::Program(program, arguments, limits);
    request(&wish, limits.with_grace())
}

fn request<T: DeserializeOwned>(request: &Request, limits: Limits) -> Result<T, Box<Answer>> {
    let input = output::json_line(request);
    let finished = itself()
        .and_then(|mut tazo| {
            let input = Some(input.as_bytes());
            supervise::run(tazo.arg(COMMAND), input, limits, Scope::Process)
        })
        .map_err(|error| Answer::aborted(&format!("cannot start a process: {error}")))?;
    if let Ok(document) = serde_json::from_str(&finished.stdout) {
        return Ok(document);
    }
    Err(Box::new(match serde_json::from_str(&finished.stdout) {
        Ok(Failure {
            stopped: Some(stop),
            ..
        }) if finished.stopped.is_none() => Answer::stopped(stop),
        // After an interrupt, an error need not be the model's.
        Ok(Failure { error, .. }) if finished.stopped.is_none() => {
            Answer::without_search("", Verdict::Error, &error.message)
        }
        _ => finished.failure(),
    }))
}

fn itself() -> io::Result<Command> {
    let path = std::env::current_exe()?;
    // tazo may be installed anew during the night. Linux keeps a way to the old one.
    let replaced = cfg!(target_os = "linux") && !path.exists();
    Ok(Command::new(if replaced {
        "/proc/self/exe".into()
    } else {
        path
    }))
}
