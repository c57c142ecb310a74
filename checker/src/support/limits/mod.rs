//! The limits on time and memory, and interruption, in every phase of the work.
//!
//! A watchdog thread raises an alarm when a limit is reached. Every loop that can run long passes a
//! [`poll`], which costs one load while there is no alarm. When there is one, it unwinds the
//! stack to where the limits are enforced, so that no half-finished result can pass for an answer.
//!
//! [`verify`](crate::verify) and the other functions that take [`Options`] enforce them by
//! themselves. [`within`] puts other work under the same limits, such as loading a model.
//!
//! In a program built with `panic = "abort"` polls do nothing, and limits hold only between
//! the steps of a search.

mod alarm;
mod reins;

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use crate::{Options, Progress, Undecided};
use alarm::Alarm;
pub(crate) use reins::Reins;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// The watchdog sleeps for as long as the free memory would last at this many bytes a second,
/// within the two bounds.
const FASTEST_GROWTH: f64 = 16e9;
const SHORTEST_SLEEP: Duration = Duration::from_millis(1);
const LONGEST_SLEEP: Duration = Duration::from_millis(20);

/// A smaller allocation than this is not worth a measurement, and is left to the watchdog.
const LARGE_ALLOCATION: usize = 256 << 10;

thread_local! {
    /// The limits that this thread's polls answer to.
    static ENFORCED: RefCell<Option<Limits>> = const { RefCell::new(None) };
}

/// Does some work under the time limit, the memory limit and the interrupt flag of the options.
///
/// The work is abandoned at its first [`poll`] past a limit. Whatever it was changing is then
/// half changed. Calls may nest, and only the innermost limits count.
///
/// ```
/// use std::time::Duration;
/// use tazo_checker::{Options, Undecided, limits};
///
/// let mut options = Options::default();
/// options.time_limit = Some(Duration::from_millis(10));
/// let endless = limits::within(&options, || loop {
///     limits::poll();
/// });
/// assert_eq!(endless, Err::<(), _>(Undecided::TimeLimit));
/// ```
///
/// # Errors
///
/// The limit that ended the work.
pub fn within<T>(options: &Options, work: impl FnOnce() -> T) -> Result<T, Undecided> {
    Limits::new(options).enforce(work)
}

/// Abandons the work of the innermost [`within`] on this thread, if one of its limits is reached.
#[inline(always)]
pub fn poll() {
    if Alarm::is_any_raised() {
        abandon_unless(Limits::heed_alarm);
    }
}

/// Makes work that will run on another thread answer to this thread's limits. It is abandoned by
/// unwinding, which whoever joins that thread must [resume](resume_unwind).
pub fn inherited<T>(work: impl FnOnce() -> T + Send) -> impl FnOnce() -> T + Send {
    let limits = ENFORCED.with_borrow(Clone::clone);
    move || {
        ENFORCED.set(limits);
        work()
    }
}

/// Does some work that must not be abandoned, unless it enforces limits itself.
pub(crate) fn unenforced<T>(work: impl FnOnce() -> T) -> T {
    let outer = ENFORCED.take();
    let result = work();
    ENFORCED.set(outer);
    result
}

/// A [`poll`] before an allocation, which must fit the memory limit too.
pub(crate) fn reserve(bytes: usize) {
    if bytes >= LARGE_ALLOCATION {
        abandon_unless(|limits| limits.afford(bytes));
    }
    poll();
}

/// The time, by a clock that stands still while this thread's work is [held up](Reins::hold).
pub(crate) fn now() -> Instant {
    ENFORCED.with_borrow(|limits| {
        limits
            .as_ref()
            .map_or_else(Instant::now, |it| it.reins.now())
    })
}

/// What a poll unwinds with.
struct Abandoned(Undecided);

#[cold]
#[inline(never)]
fn abandon_unless(allowed: impl FnOnce(&Limits) -> Result<(), Undecided>) {
    if let Some(Err(why)) = ENFORCED.with_borrow(|limits| limits.as_ref().map(allowed))
        && cfg!(panic = "unwind")
    {
        resume_unwind(Box::new(Abandoned(why)));
    }
}

/// The memory that this process has resident, in bytes: what the memory limit is held against.
pub fn resident_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64)
}

/// The limits of one piece of work, whose time runs from their creation.
#[derive(Clone)]
pub(crate) struct Limits {
    budget: Arc<Budget>,
    pub reins: Arc<Reins>,
}

struct Budget {
    options: Options,
    start: Instant,
    /// When progress was last shown, and how many states had been explored by then.
    shown: Mutex<Option<(Instant, u64)>>,
    /// The watchdog has seen a limit reached. Memory may have been freed since.
    alarm: Alarm,
    /// Dropping this sender ends the watchdog.
    _watchdog: Sender<()>,
}

impl Limits {
    pub fn new(options: &Options) -> Self {
        let (sender, dropped) = mpsc::channel();
        let budget = Arc::new(Budget {
            options: options.clone(),
            start: Instant::now(),
            shown: Mutex::default(),
            alarm: Alarm::default(),
            _watchdog: sender,
        });
        let watched = Arc::downgrade(&budget);
        // Where no thread can be started, the limits still hold between the steps of a search.
        _ = std::thread::Builder::new().spawn(move || watch(&watched, &dropped));
        let reins = Arc::default();
        Self { budget, reins }
    }

    /// The same limits, for a part of the work that has reins of its own.
    pub fn for_part(&self) -> Self {
        let (budget, reins) = (Arc::clone(&self.budget), Arc::default());
        Self { budget, reins }
    }

    pub fn time_left(&self) -> Option<Duration> {
        let limit = self.budget.options.time_limit?;
        Some(limit.saturating_sub(self.budget.start.elapsed()))
    }

    /// Does some work on this thread, up to its first [`poll`] past a limit.
    pub fn enforce<T>(&self, work: impl FnOnce() -> T) -> Result<T, Undecided> {
        let outer = ENFORCED.replace(Some(self.clone()));
        let result = catch_unwind(AssertUnwindSafe(work));
        ENFORCED.set(outer);
        result.map_err(|payload| match payload.downcast::<Abandoned>() {
            Ok(abandoned) => abandoned.0,
            Err(panic) => resume_unwind(panic),
        })
    }

    /// Does some work that others wait for: it is [not abandoned](unenforced), and not held up.
    pub fn undisturbed<T>(&self, work: impl FnOnce() -> T) -> T {
        self.reins.unheld(|| unenforced(work))
    }

    /// Whether the work may go on. It reads the time, so call it once in many states.
    pub fn check(&self) -> Result<(), Undecided> {
        self.reins.heed()?;
        self.budget.check_time()?;
        self.heed_alarm()
    }

    /// Whether this many more bytes stay within the limit.
    pub fn afford(&self, bytes: usize) -> Result<(), Undecided> {
        match self.budget.free_bytes() {
            Some(free) if free < bytes as i64 => Err(Undecided::MemoryLimit),
            _ => Ok(()),
        }
    }

    /// Shows progress now and then, and [checks](Self::check) the limits.
    pub fn report(&self, explored: u64, stored: u64, waiting: u64) -> Result<(), Undecided> {
        if let Some(show) = &self.budget.options.progress
            && let Some(states_per_second) = self.budget.pace_if_due(explored)
        {
            show(Progress {
                explored,
                stored,
                waiting,
                states_per_second,
                resident_bytes: resident_bytes(),
            });
        }
        self.check()
    }

    /// The limit that the alarm is about, if it is raised and the limit is still reached.
    fn heed_alarm(&self) -> Result<(), Undecided> {
        if self.reins.alarm.is_raised() {
            self.reins.heed()?;
        }
        if self.budget.alarm.is_raised() {
            self.budget.check_time()?;
            self.afford(0)?;
            self.budget.alarm.set(false);
        }
        Ok(())
    }
}

impl Budget {
    fn check_time(&self) -> Result<(), Undecided> {
        if self.options.interrupt.load(Relaxed) {
            return Err(Undecided::Interrupted);
        }
        match self.options.time_limit {
            Some(limit) if self.start.elapsed() >= limit => Err(Undecided::TimeLimit),
            _ => Ok(()),
        }
    }

    /// How far the process is below its memory limit, if it has one.
    fn free_bytes(&self) -> Option<i64> {
        let limit = i64::try_from(self.options.memory_limit?).ok()?;
        Some(limit - resident_bytes() as i64)
    }

    /// The states explored in a second, if it is time to show progress.
    fn pace_if_due(&self, explored: u64) -> Option<u64> {
        let (now, mut shown) = (Instant::now(), self.shown.lock().ok()?);
        // The first count may be that of a checkpoint.
        let (then, before) = *shown.get_or_insert((now, explored));
        (now - then >= PROGRESS_INTERVAL).then(|| {
            *shown = Some((now, explored));
            // A count that has fallen is that of a new search.
            let since = explored.checked_sub(before).unwrap_or(explored);
            (since as f64 / (now - then).as_secs_f64()) as u64
        })
    }
}

/// Keeps a budget's alarm up to date until the budget is dropped.
fn watch(budget: &Weak<Budget>, dropped: &Receiver<()>) {
    let mut sleep = SHORTEST_SLEEP;
    while dropped.recv_timeout(sleep) == Err(RecvTimeoutError::Timeout)
        && let Some(budget) = budget.upgrade()
    {
        let free = budget.free_bytes().unwrap_or(i64::MAX);
        budget.alarm.set(free < 0 || budget.check_time().is_err());
        sleep = Duration::from_secs_f64(free.max(0) as f64 / FASTEST_GROWTH)
            .clamp(SHORTEST_SLEEP, LONGEST_SLEEP);
    }
}
