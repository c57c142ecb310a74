//! Decides when walks run beside a search, and whose witness counts.
//!
//! Walks have a small share of the time on all workers, between two rounds of the search. While those
//! rounds are too small to share, the idle workers walk all the time.
//!
//! Which of the two finds a witness first depends on the machine. So where a trace is to be shown, the
//! one counts that has taken less *work*, and the other side catches up to tell.

mod hunts;

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::{Context, Effort};
use crate::limits::now;
use crate::reductions::walks::{Sought, Witness};
use crate::support::team::Team;
use crate::trace::Trace;
use crate::{Reduction, ReductionUse, TraceKind};
use hunts::{Entry, Hunts, Preserve, Promise};

/// A search of no more [cost](Portfolio::cost) than this, about a millisecond's, has no walks.
const SHORT: u64 = 4_000;
/// A state costs one, and one more for so many processes. So do so many bytes of successors. That takes
/// several times as long as one unit of the walks' work, so they soon catch up.
const PROCESSES_PER_COST: u64 = 64;
const BYTES_PER_COST: u64 = 512;

/// The other workers count as idle once they have had nothing to do for this long.
const IDLE: Duration = Duration::from_micros(500);

/// The work that a hunt gets in all when a search ends undecided. It is not a time, so that the verdict
/// is the same on every machine.
const LAST_RESORT: u64 = 4_000_000;

/// The time that walks get for each second of the search: as a rule, after a narrow miss, once they are
/// stale, and at the most while they are closing in.
const SHARE: f64 = 1.0 / 16.0;
const NEAR_SHARE: f64 = 1.0 / 2.0;
const STALE_SHARE: f64 = 1.0 / 64.0;
const LARGEST_SHARE: f64 = 2.0;

/// The walks beside one search.
pub(super) struct Portfolio<'p, 's> {
    hunts: &'p Hunts<'s>,
    /// Sets the idle workers to walk, given how many phases have been shared.
    call_help: &'p (dyn Fn(u64) + Sync),
    /// Of the best hunt that is open, if any is.
    promise: Option<Promise>,
    /// The seconds that walks are owed, and the most that they could take.
    owed: f64,
    most: f64,
    /// When that was last worked out.
    reckoned: Instant,
    /// How many phases the search has shared between the workers, and since when that has been so.
    phases: (u64, Instant),
    /// How far the search has come, by counts that do not depend on the machine.
    cost: u64,
}

/// A target that a walk has reached.
pub(super) struct Find {
    pub target: usize,
    pub trace: Option<Trace>,
    pub tally: Tally,
}

/// How many walks were taken for a target, and what became of them.
pub(super) type Tally = (u64, ReductionUse);

/// Runs a search with walks beside it, given for each target what they are to seek, or why nothing.
pub(super) fn with_portfolio<'q, R>(
    context: &Context<'_>,
    sought: impl Iterator<Item = Result<Sought<'q>, &'static str>>,
    search: impl FnOnce(Portfolio<'_, '_>) -> R,
) -> R {
    let obstacle = match context.options.trace {
        _ if !context.options.reductions.walks => Some("it is switched off"),
        Some(TraceKind::Shortest) => Some("a walk does not give the shortest trace"),
        Some(TraceKind::Fastest) => Some("a walk does not give the fastest trace"),
        _ => None,
    };
    let sought = sought.map(|it| it.and_then(|it| it.obstacle().or(obstacle).map_or(Ok(it), Err)));
    let sought: Vec<_> = sought.collect();
    let preserve = Preserve::new(sought.len());
    let hunts = &Hunts::new(context, &preserve, &sought);
    let run = |call_help: &(dyn Fn(u64) + Sync)| {
        search(Portfolio {
            hunts,
            call_help,
            promise: sought.iter().any(Result::is_ok).then_some(Promise::Fresh),
            most: 0.0,
            owed: 0.0,
            reckoned: now(),
            phases: (0, now()),
            cost: 0,
        })
    };
    if context.threads == 1 {
        return run(&|_| {});
    }
    rayon::in_place_scope(|scope| run(&|phases| scope.spawn(move |_| hunts.help(phases))))
}

impl Drop for Portfolio<'_, '_> {
    fn drop(&mut self) {
        self.hunts.recalls_help.store(true, Relaxed);
    }
}

impl Portfolio<'_, '_> {
    /// Lets walks have what they are owed, between two rounds of the search. Gives the witnesses that
    /// count by now.
    pub fn between_rounds(&mut self, effort: &Effort) -> Vec<Find> {
        let context = self.hunts.context;
        if let Some(work) = context.options.walk_work {
            let targets = self.hunts.entries().len();
            (0..targets).for_each(|target| self.hunts.walk_on(target, work));
            return self.take_finds(|_, _| true);
        }
        let size = 1 + context.system.processes().len() as u64 / PROCESSES_PER_COST;
        let cost = (effort.explored + effort.stored) * size + effort.sent_bytes / BYTES_PER_COST;
        self.cost = self.cost.max(cost);
        if self.cost <= SHORT {
            return Vec::new();
        }
        if self.promise.is_some() {
            self.take_share();
        }
        if self.hunts.witnesses.load(Relaxed) == 0 {
            return Vec::new();
        }
        let is_traced = context.options.trace.is_some();
        self.take_finds(|_, entry| !is_traced || entry.work() <= self.cost)
    }

    fn take_share(&mut self) {
        let (hunts, context, start) = (self.hunts, self.hunts.context, now());
        let (passed, phases) = (start - self.reckoned, context.shared_phases.load(Relaxed));
        self.reckoned = start;
        if phases != self.phases.0 {
            self.phases = (phases, start);
        }
        if hunts.has_help.load(Relaxed) {
            return;
        }
        let share = match self.promise {
            Some(Promise::Near) => NEAR_SHARE,
            Some(Promise::Stale) => STALE_SHARE,
            _ => SHARE,
        };
        self.owed += passed.as_secs_f64() * share;
        self.most += passed.as_secs_f64() * LARGEST_SHARE;
        if context.threads > 1 && start - self.phases.1 > IDLE {
            self.phases.1 = start;
            hunts.has_help.store(true, Relaxed);
            hunts.recalls_help.store(false, Relaxed);
            return (self.call_help)(phases);
        }
        if !self.is_due() {
            return;
        }
        let (mut entries, team) = (hunts.entries(), Team::new(context.threads, context.options));
        let found = hunts.witnesses.load(Relaxed);
        while self.is_due() && hunts.witnesses.load(Relaxed) == found {
            let (was_owed, has_walked) = (self.owed > 0.0, hunts.take_turn(&mut entries, team));
            let spent = (now() - self.reckoned).as_secs_f64();
            self.owed -= if was_owed { spent } else { 0.0 };
            self.most -= spent;
            self.reckoned = now();
            self.promise = (entries.iter().filter(|it| it.is_open()).map(Entry::promise)).min();
            if !has_walked {
                break;
            }
        }
    }

    fn is_due(&self) -> bool {
        match self.promise {
            Some(Promise::ClosingIn) => self.most > 0.0,
            Some(_) => self.owed > 0.0,
            None => false,
        }
    }

    fn take_finds(&self, counts: impl Fn(usize, &Entry<'_>) -> bool) -> Vec<Find> {
        let mut finds = Vec::new();
        for (target, entry) in self.hunts.entries().iter_mut().enumerate() {
            if counts(target, entry)
                && let Some(Witness(trace)) = entry.witness.take()
            {
                let record =
                    Reduction::Walks.used(format!("walk {} found a witness", entry.walks()));
                finds.push(Find {
                    target,
                    trace,
                    tally: (entry.walks(), record),
                });
                self.hunts.witnesses.fetch_sub(1, Relaxed);
                entry.close();
            }
        }
        finds
    }

    /// The witness that counts in place of one that the search has just found, if any does.
    pub fn rival(&mut self, target: usize) -> Option<Find> {
        let (hunts, work) = (self.hunts, self.cost);
        if hunts.context.options.trace.is_none() || self.cost <= SHORT {
            return None;
        }
        hunts.walk_on(target, work);
        self.take_finds(|it, entry| it == target && entry.work() <= work)
            .pop()
    }

    /// The witnesses that have been found when a search ends, and those that more walks find for the
    /// targets that it has left undecided.
    pub fn last_resort(&mut self, undecided: &[usize]) -> Vec<Find> {
        let work = (self.hunts.context.options.walk_work).map_or(LAST_RESORT, |it| 2 * it);
        (undecided.iter()).for_each(|&target| self.hunts.walk_on(target, work));
        self.take_finds(|_, _| true)
    }

    /// Ends the walks for a target, and says why its answer is not a walk's.
    pub fn close(&mut self, target: usize) -> Tally {
        let entry = &mut self.hunts.entries()[target];
        let walks = entry.walks();
        let why = match (&entry.sought, walks) {
            (Err(obstacle), _) => obstacle.clone(),
            (_, 0) => "the search was short".into(),
            _ if entry.witness.is_some() => "the search came first".into(),
            (_, walks) => format!("{walks} walks found no witness"),
        };
        (self.hunts.witnesses).fetch_sub(entry.witness.take().iter().len(), Relaxed);
        entry.close();
        (walks, Reduction::Walks.unused(why))
    }
}
