//! The walks for each of the targets of one search, which any worker may take further.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::Undecided;
use crate::reductions::walks::{Ground, Hunt, Quarry, Rules, Sought, Witness};
use crate::search::Context;
use crate::support::team::Team;

/// A hunt is closing in until it has taken this many times the work at which it last came nearer. It has
/// gone stale after this many times the work at which it last met a new feature.
const CLOSING_IN: u64 = 2;
const STALE: u64 = 32;

/// How well a hunt is doing, from the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Promise {
    ClosingIn,
    /// A little more time, such as past a deadline, might reach the goal.
    Near,
    Fresh,
    Stale,
}

/// What hunts borrow. All is made on first use.
pub(super) struct Preserve<'s> {
    ground: OnceLock<Ground<'s>>,
    quarries: Vec<OnceLock<Quarry<'s>>>,
}

impl Preserve<'_> {
    pub fn new(targets: usize) -> Self {
        Self {
            ground: OnceLock::new(),
            quarries: (0..targets).map(|_| OnceLock::new()).collect(),
        }
    }
}

/// The walks for one target.
pub(super) struct Entry<'s> {
    /// Or what stands in the way of walks.
    pub sought: Result<Sought<'s>, String>,
    /// The target has its answer.
    is_closed: bool,
    hunt: Option<Box<Hunt<'s>>>,
    pub witness: Option<Witness>,
}

impl Entry<'_> {
    pub fn is_open(&self) -> bool {
        !self.is_closed && self.sought.is_ok() && self.witness.is_none()
    }

    pub fn work(&self) -> u64 {
        self.hunt.as_ref().map_or(0, |hunt| hunt.work)
    }

    pub fn walks(&self) -> u64 {
        self.hunt.as_ref().map_or(0, |hunt| hunt.walks)
    }

    pub fn promise(&self) -> Promise {
        match &self.hunt {
            Some(hunt) if hunt.work < CLOSING_IN * hunt.nearer_at => Promise::ClosingIn,
            Some(hunt) if hunt.missed.is_some_and(|it| hunt.work <= STALE * it.1) => Promise::Near,
            Some(hunt) if hunt.work > STALE * hunt.novel_at => Promise::Stale,
            _ => Promise::Fresh,
        }
    }

    pub fn close(&mut self) {
        (self.is_closed, self.hunt) = (true, None);
    }
}

pub(super) struct Hunts<'s> {
    pub context: &'s Context<'s>,
    preserve: &'s Preserve<'s>,
    /// All that is sought at the start.
    sought: Vec<Sought<'s>>,
    entries: Mutex<Vec<Entry<'s>>>,
    /// How many entries hold a witness.
    pub witnesses: AtomicUsize,
    /// Idle workers have been sent for, and are to stop.
    pub has_help: AtomicBool,
    pub recalls_help: AtomicBool,
}

impl<'s> Hunts<'s> {
    pub fn new(
        context: &'s Context<'s>,
        preserve: &'s Preserve<'s>,
        sought: &[Result<Sought<'s>, &str>],
    ) -> Self {
        let entry = |sought: &Result<_, &str>| Entry {
            sought: sought.map_err(String::from),
            is_closed: false,
            hunt: None,
            witness: None,
        };
        Self {
            context,
            preserve,
            sought: sought.iter().flatten().copied().collect(),
            entries: Mutex::new(sought.iter().map(entry).collect()),
            witnesses: AtomicUsize::new(0),
            has_help: AtomicBool::new(false),
            recalls_help: AtomicBool::new(false),
        }
    }

    /// For the search's own thread. Idle workers end their round, and leave.
    pub fn entries(&self) -> MutexGuard<'_, Vec<Entry<'s>>> {
        self.recalls_help.store(true, Relaxed);
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Walks on the idle workers, until the search has shared another phase than so many.
    pub fn help(&self, phases: u64) {
        let team = Team::new(self.context.threads, self.context.options).spare();
        while !self.recalls_help.load(Relaxed)
            && self.context.shared_phases.load(Relaxed) == phases
            && let Ok(mut entries) = self.entries.try_lock()
            && self.take_turn(&mut entries, team)
        {}
        self.has_help.store(false, Relaxed);
    }

    /// Takes a round of the hunt whose turn it is. Gives whether there was one.
    pub fn take_turn(&self, entries: &mut [Entry<'s>], team: Team<'_>) -> bool {
        let open = entries.iter().enumerate().filter(|it| it.1.is_open());
        let next = open.min_by_key(|(_, it)| (it.promise() != Promise::ClosingIn, it.work()));
        next.map(|it| it.0)
            .is_some_and(|target| self.round(target, &mut entries[target], team))
    }

    /// Takes the hunt for a target on to this much work, if it is open.
    pub fn walk_on(&self, target: usize, work: u64) {
        let (entry, team) = (&mut self.entries()[target], self.context.team());
        while entry.is_open() && entry.work() < work && self.round(target, entry, team) {}
    }

    /// Takes a round of an open hunt. Gives false if a limit forbids that.
    fn round(&self, target: usize, entry: &mut Entry<'s>, team: Team<'_>) -> bool {
        let Context {
            limits, options, ..
        } = self.context;
        let rules = Rules {
            team,
            limits,
            is_traced: options.trace.is_some(),
            most_work: options.walk_work.map_or(u64::MAX, |it| it / 8 + 1),
        };
        if limits.check().is_err() {
            return false;
        }
        match limits
            .enforce(|| self.hunt(target, entry)?.round(rules))
            .flatten()
        {
            Ok(witness) => {
                self.witnesses.fetch_add(witness.iter().len(), Relaxed);
                entry.witness = witness;
            }
            // The lanes were left in mid-step.
            Err(why) if why.is_limit() => entry.hunt.iter_mut().for_each(|it| it.drop_lanes()),
            Err(why) => {
                // The search goes on alone, so a defect of the walks changes no verdict.
                debug_assert!(!matches!(why, Undecided::Replay(_)), "{why}");
                entry.sought = Err(why.to_string());
            }
        }
        true
    }

    fn hunt<'e>(
        &self,
        target: usize,
        entry: &'e mut Entry<'s>,
    ) -> Result<&'e mut Hunt<'s>, Undecided> {
        let Context {
            system,
            options,
            horizon,
            ..
        } = *self.context;
        let ground = match self.preserve.ground.get() {
            Some(ground) => ground,
            None => {
                let ground = Ground::new(system, &self.sought, horizon, options.trace.is_some())?;
                self.preserve.ground.get_or_init(|| ground)
            }
        };
        let sought = *entry.sought.as_ref().expect("the hunt is open");
        let quarry = self.preserve.quarries[target].get_or_init(|| Quarry::new(system, sought));
        Ok((entry.hunt).get_or_insert_with(|| Box::new(Hunt::new(ground, quarry, options.seed))))
    }
}
