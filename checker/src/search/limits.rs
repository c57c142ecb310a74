//! Time, memory, interruption and progress.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::{Options, Progress, Undecided};

const MEMORY_INTERVAL: Duration = Duration::from_millis(1);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct Limits<'o> {
    options: &'o Options,
    start: Instant,
    /// When memory is next measured and progress next shown, in microseconds from the start.
    measure_at: AtomicU64,
    show_at: AtomicU64,
}

fn resident_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64)
}

impl<'o> Limits<'o> {
    pub fn new(options: &'o Options) -> Self {
        let show_at = AtomicU64::new(PROGRESS_INTERVAL.as_micros() as u64);
        Self {
            options,
            start: Instant::now(),
            measure_at: AtomicU64::new(0),
            show_at,
        }
    }

    fn is_due(&self, at: &AtomicU64, interval: Duration) -> bool {
        let now = self.start.elapsed();
        let due = now.as_micros() as u64 >= at.load(Relaxed);
        if due {
            at.store((now + interval).as_micros() as u64, Relaxed);
        }
        due
    }

    /// Whether the search may go on. It reads the time, so call it once in many states.
    pub fn check(&self) -> Result<(), Undecided> {
        if self.options.interrupt.load(Relaxed) {
            return Err(Undecided::Interrupted);
        }
        if self
            .options
            .time_limit
            .is_some_and(|limit| self.start.elapsed() >= limit)
        {
            return Err(Undecided::TimeLimit);
        }
        if self.options.memory_limit.is_some() && self.is_due(&self.measure_at, MEMORY_INTERVAL) {
            return self.afford(0);
        }
        Ok(())
    }

    /// Whether this many more bytes stay within the limit.
    pub fn afford(&self, bytes: usize) -> Result<(), Undecided> {
        match self.options.memory_limit {
            Some(limit) if resident_bytes() + bytes as u64 > limit => Err(Undecided::MemoryLimit),
            _ => Ok(()),
        }
    }

    /// As [`Self::check`], and shows progress now and then.
    pub fn report(&self, explored: u64, stored: u64, waiting: u64) -> Result<(), Undecided> {
        if let Some(show) = &self.options.progress
            && self.is_due(&self.show_at, PROGRESS_INTERVAL)
        {
            show(Progress {
                explored,
                stored,
                waiting,
                resident_bytes: resident_bytes(),
            });
        }
        self.check()
    }
}
