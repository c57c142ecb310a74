//! Starting workers, and reading their replies.

use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use serde::de::DeserializeOwned;
use tazo_analysis::contents::Contents;
use tazo_analysis::{Answer, Verdict, json};
use tazo_support::usage::Scope;

use super::program::{Program, WORKER_COMMAND};
use super::request::{Check, Checked, Failure, Request};
use super::supervise::{self, Finished, Limits};

/// A worker's reply, or else the answer to put in its place.
type Reply<T> = Result<T, Box<Answer>>;

/// Starts workers, and stops them on an interrupt.
#[derive(Clone, Copy)]
pub struct Launcher<'a> {
    pub program: &'a Program,
    pub interrupt: &'a AtomicBool,
}

impl Launcher<'_> {
    pub fn is_interrupted(self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    /// Has a worker answer queries.
    pub fn check(self, check: Check) -> Reply<Checked> {
        let limits = check.limits.with_certifying(check.strategy.certifies);
        let limits = limits.with_saving(check.checkpoint.is_some());
        self.request(&Request::Check(check), limits)
    }

    /// Has a worker read files, each with whether it holds queries.
    pub fn read(self, files: Vec<(OsString, bool)>, limits: Limits) -> Reply<Vec<Contents>> {
        self.request(&Request::Read(files), limits)
    }

    /// Has a worker run another program, which is killed at `limits`.
    pub fn supervise(
        self,
        program: OsString,
        arguments: Vec<OsString>,
        limits: Limits,
    ) -> Reply<Finished> {
        self.request(&Request::Supervise(program, arguments, limits), limits)
    }

    fn request<T: DeserializeOwned>(self, request: &Request, limits: Limits) -> Reply<T> {
        let (input, limits) = (json::line(request), limits.with_grace());
        let finished = (self.program.command())
            .and_then(|mut tazo| {
                let (worker, input) = (tazo.arg(WORKER_COMMAND), Some(input.as_bytes()));
                supervise::run(worker, input, limits, Scope::Process, self.interrupt)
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

    /// Does `work` on the items, `slots` at a time, and calls `take` on this thread as each ends.
    /// Starts no more after an interrupt, or once `take` has returned false.
    pub fn in_parallel<'a, T: Sync, R: Send>(
        self,
        items: &'a [T],
        slots: usize,
        work: impl Fn(&T) -> R + Sync,
        mut take: impl FnMut(&'a T, R) -> bool,
    ) {
        let next = AtomicUsize::new(0);
        thread::scope(|scope| {
            // No result waits in a queue, where a kill would lose it.
            let (sender, receiver) = mpsc::sync_channel(0);
            for _ in 0..slots.min(items.len()) {
                let (sender, next, work) = (sender.clone(), &next, &work);
                scope.spawn(move || {
                    while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
                        if self.is_interrupted() || sender.send((item, work(item))).is_err() {
                            break;
                        }
                    }
                });
            }
            drop(sender);
            receiver
                .into_iter()
                .all(|(item, result)| take(item, result));
        });
    }
}
