//! Running jobs on this machine.
//!
//! Jobs run side by side, each with a share of the cores and of the memory. A row that outgrows
//! its share, but not its limit, runs again at the end with fewer neighbours.

use std::num::NonZeroUsize;

use tazo_analysis::{Result, Stop};
use tazo_support::usage;

use super::ledger::Ledger;
use crate::job::Job;
use crate::process::Limits;
use crate::record::Record;

/// What all jobs together may take: most of the machine's memory, or of its container's.
pub fn memory_budget() -> u64 {
    (usage::machine_bytes() / 5 * 4).max(256 << 20)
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
    /// Shares the machine among some jobs. With `whole`, each job gets all of `limit`.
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
pub fn run(ledger: &mut Ledger) -> Result<()> {
    let (settings, launcher) = (ledger.settings, ledger.batch.launcher());
    let machine = Machine {
        cores: usage::cores().get(),
        memory: memory_budget(),
        jobs: ledger.batch.jobs.map(NonZeroUsize::get),
        threads: settings.threads,
    };
    let (mut waiting, mut large) = (ledger.jobs(), Vec::new());
    let mut whole = false;
    while !launcher.is_interrupted() && (!waiting.is_empty() || !large.is_empty()) {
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
        let work = |job: &Job| job.attempt(launcher, settings, shares.threads, limits);
        launcher.in_parallel(&round, shares.slots, work, |job, records| {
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
