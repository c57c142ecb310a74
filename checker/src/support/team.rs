//! Does the parts of one phase of a search, on all the workers or on the calling thread.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::limits::unenforced;
use crate::Options;

/// Who does the work.
#[derive(Clone, Copy)]
pub(crate) struct Team<'a> {
    threads: usize,
    options: &'a Options,
    /// Counts the phases that have been shared between the workers.
    phases: Option<&'a AtomicU64>,
    /// Its work only fills the gaps in another team's.
    is_spare: bool,
}

impl<'a> Team<'a> {
    /// With several threads, it must be used from within their pool.
    pub fn new(threads: usize, options: &'a Options) -> Self {
        let phases = None;
        Self {
            threads,
            options,
            phases,
            is_spare: false,
        }
    }

    /// The same team without one thread, for work that [gives way](Self::give_way) to that thread's.
    pub fn spare(self) -> Self {
        Self {
            threads: self.threads - 1,
            is_spare: true,
            ..self
        }
    }

    /// In a [spare](Self::spare) team: does a part of another phase, if one is waiting for a worker.
    pub fn give_way(self) {
        if self.is_spare {
            unenforced(rayon::yield_now);
        }
    }

    /// The same team, which counts the phases that it shares between its workers.
    pub fn counting(self, phases: &'a AtomicU64) -> Self {
        let phases = Some(phases);
        Self { phases, ..self }
    }

    /// The same team, but with only the calling thread unless the work is large.
    pub fn only_if(self, is_large: bool) -> Self {
        let shares = is_large || self.options.always_share;
        let threads = if shares { self.threads } else { 1 };
        Self { threads, ..self }
    }

    /// Works on each part, given its index, and gives the results in order.
    pub fn map<P: Send, R: Send>(
        self,
        parts: &mut [P],
        work: impl Fn(usize, &mut P) -> R + Sync,
    ) -> Vec<R> {
        let work = |(index, part)| work(index, part);
        if let Some(observe) = &self.options.observe_phase {
            let timed = |part| {
                let start = Instant::now();
                (work(part), start.elapsed())
            };
            let (results, times): (_, Vec<Duration>) =
                parts.iter_mut().enumerate().map(timed).unzip();
            observe(&times, 0);
            results
        } else if self.threads > 1 {
            self.phases.inspect(|it| _ = it.fetch_add(1, Relaxed));
            let parts = parts.par_iter_mut().enumerate();
            parts.with_max_len(1).map(work).collect()
        } else {
            parts.iter_mut().enumerate().map(work).collect()
        }
    }

    /// Tells whoever [observes](Options::observe_phase) that this many bytes pass between workers.
    pub fn count_traffic(self, bytes: usize) {
        if let Some(observe) = &self.options.observe_phase {
            observe(&[], bytes);
        }
    }
}
