//! Running jobs on this machine.
//!
//! Jobs run side by side, each with a share of the cores and of the memory. A row that outgrows
//! its share, but not its limit, runs again at the end with fewer neighbours.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use sysinfo::{MemoryRefreshKind, System};

use super::job::{Job, Record};
use super::ledger::Ledger;
use super::supervise::Limits;
use crate::answer::Stop;
use crate::args::cores;
use crate::error::Result;
use crate::interrupt;

/// What all jobs together may take: most of the machine's memory, or of its container's.
pub fn memory_budget() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let container = system.cgroup_limits().map(|limits| limits.total_memory);
    let total = system.total_memory().min(container.unwrap_or(u64::MAX));
    (total / 5 * 4).max(256 << 20)
}

/// How one round of jobs shares the machine.
#[derive(Debug, PartialEq, Eq)]
struct Shares {
    slots: usize,
    threads: usize,
    bytes: u64,
}

struct Machine {
    cores: usize,
    memory: u64,
    /// `--jobs`
    jobs: Option<usize>,
    /// `--threads`
    threads: Option<usize>,
}

impl Machine {
    /// With `whole`, each job gets all of `limit`.
    fn share(&self, jobs: usize, limit: u64, whole: bool) -> Shares {
        let by_cores = self.jobs.unwrap_or(self.cores / self.threads.unwrap_or(1));
        let least_bytes = if whole { limit } else { limit.min(64 << 20) };
        let by_memory = usize::try_from(self.memory / least_bytes).unwrap_or(usize::MAX);
        let slots = by_cores.min(by_memory).min(jobs).max(1);
        Shares {
            slots,
            threads: self.threads.unwrap_or((self.cores / slots).max(1)),
            bytes: match slots {
                1 => limit,
                _ => limit.min(self.memory / slots as u64),
            },
        }
    }
}

/// Runs the ledger's open rows.
pub fn run(jobs: Option<NonZeroUsize>, separate: bool, ledger: &mut Ledger) -> Result<()> {
    let settings = ledger.settings;
    let machine = Machine {
        cores: cores().get(),
        memory: memory_budget(),
        jobs: jobs.map(NonZeroUsize::get),
        threads: settings.threads,
    };
    let (mut waiting, mut large) = (ledger.jobs(separate), Vec::new());
    let mut whole = false;
    while !interrupt::requested() && (!waiting.is_empty() || !large.is_empty()) {
        whole |= waiting.is_empty();
        let round = std::mem::take(if waiting.is_empty() {
            &mut large
        } else {
            &mut waiting
        });
        let shares = machine.share(round.len(), settings.limits.bytes, whole);
        let limits = Limits {
            bytes: shares.bytes,
            ..settings.limits
        };
        let cramped = |record: &Record| limits != settings.limits && record.met(Stop::MemoryLimit);
        let mut failure = None;
        let work = |job: &Job| job.attempt(settings, shares.threads, limits);
        in_parallel(&round, shares.slots, work, |job, records| {
            let (outgrown, records): (Vec<_>, _) = records.into_iter().partition(cramped);
            if !outgrown.is_empty() {
                let formulas = outgrown.into_iter().map(|record| record.answer.formula);
                large.push(job.with_formulas(formulas.collect()));
            }
            match ledger.settle(job, records) {
                Ok(again) => waiting.extend(again),
                Err(error) => failure = Some(error),
            }
            failure.is_none()
        });
        failure.map_or(Ok(()), Err)?;
    }
    Ok(())
}

/// Does `work` on the items, `slots` at a time, and calls `take` on this thread as each ends.
/// Starts no more after Ctrl-C, or once `take` has returned false.
pub fn in_parallel<'a, T: Sync, R: Send>(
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
                    if interrupt::requested() || sender.send((item, work(item))).is_err() {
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

#[cfg(test)]
mod tests {
    use super::*;

    const GIB: u64 = 1 << 30;

    fn share(threads: Option<usize>, jobs: usize, limit: u64, whole: bool) -> (usize, usize, u64) {
        let machine = Machine {
            cores: 8,
            memory: 32 * GIB,
            jobs: None,
            threads,
        };
        let shares = machine.share(jobs, limit * GIB, whole);
        (shares.slots, shares.threads, shares.bytes / GIB)
    }

    #[test]
    fn cores_and_memory_are_shared_out_and_never_overdrawn() {
        assert_eq!(share(None, 100, 32, false), (8, 1, 4));
        assert_eq!(share(None, 100, 2, false), (8, 1, 2));
        assert_eq!(share(None, 2, 32, false), (2, 4, 16));
        assert_eq!(share(Some(4), 100, 32, false), (2, 4, 16));
        assert_eq!(share(Some(16), 100, 32, false), (1, 16, 32));
    }

    #[test]
    fn large_jobs_get_their_whole_limit() {
        assert_eq!(share(None, 100, 10, true), (3, 2, 10));
        assert_eq!(share(None, 100, 64, true), (1, 8, 64));
    }
}
