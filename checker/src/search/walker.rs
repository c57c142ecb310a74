//! Decides when random walks run beside a search, and for how long.

use std::time::{Duration, Instant};

use super::target::{Objective, Target};
use super::{Context, Effort};
use crate::reductions::walks::{Sought, Walks};
use crate::symbolic::compile::Condition;
use crate::trace::Trace;
use crate::{Reduction, ReductionUse, TraceKind, Undecided};

/// A search has proved long once it has taken this long, and has handled this many states.
const LONG_TIME: Duration = Duration::from_millis(250);
const LONG_STATES: u64 = 2_000;

/// From then on, the walks get one part in this many of the time.
const SHARE: u32 = 12;

/// The walks wait until they are owed this much, so that they seldom disturb the caches.
const BURST: Duration = Duration::from_millis(4);

/// The time and the limits are checked once in so much [work](Walks::work).
const WORK_PER_CHECK: u64 = 2_000;

/// The work that walks get when a search ends undecided. It is not a time, so that the verdict is
/// the same on every machine.
const LAST_RESORT: u64 = 2_000_000;

/// A witness that is to be shown is shortened with as much work as it took to find, and this much.
const SHORTENING: u64 = 20_000;

/// Looks for the witnesses among the targets of one search.
pub(super) struct Walker<'s> {
    context: &'s Context<'s>,
    targets: &'s [Target<'s>],
    /// Made on first use.
    walks: Option<Walks<'s>>,
    /// Why there are to be no more walks.
    obstacle: Option<String>,
    /// When the search began, and how much of the time since the walks have had.
    start: Instant,
    spent: Duration,
    /// The work that had been done when the last witness was ready.
    settled_work: u64,
}

/// A target that a walk has reached.
pub(super) struct Witness {
    pub target: usize,
    pub trace: Trace,
    pub record: ReductionUse,
}

/// Why no walk could settle a target.
fn unfit(target: &Target<'_>) -> Option<&'static str> {
    match (target.objective, &target.goal.condition) {
        (Objective::Witness, Condition::Constant(false)) => Some("no state could be a witness"),
        (Objective::Witness, _) => None,
        _ => Some("a walk cannot find a bound"),
    }
}

impl<'s> Walker<'s> {
    pub fn new(context: &'s Context<'s>, targets: &'s [Target<'s>]) -> Self {
        let obstacle = match context.options.trace {
            _ if !context.options.reductions.walks => Some("it is switched off"),
            Some(TraceKind::Shortest) => Some("a walk does not give the shortest trace"),
            Some(TraceKind::Fastest) => Some("a walk does not give the fastest trace"),
            _ => None,
        };
        Self {
            context,
            targets,
            walks: None,
            obstacle: obstacle.map(String::from),
            start: Instant::now(),
            spent: Duration::ZERO,
            settled_work: 0,
        }
    }

    /// Why the answer for a target is not a walk's.
    pub fn why_unused(&self, target: usize) -> ReductionUse {
        let obstacle = unfit(&self.targets[target]).or(self.obstacle.as_deref());
        Reduction::Walks.unused(match (obstacle, &self.walks) {
            (Some(obstacle), _) => obstacle.into(),
            (_, None) => "the search was short".into(),
            (_, Some(walks)) => format!("{} walks found no witness", walks.count()),
        })
    }

    /// Walks for the time that is owed, between two rounds of a search.
    pub fn walk_if_due(&mut self, open: &[usize], effort: &Effort) -> Vec<Witness> {
        if let Some(work) = self.context.options.walk_work {
            return self.seek(open, |done| done < work);
        }
        if self.obstacle.is_some() || effort.explored + effort.stored < LONG_STATES {
            return Vec::new();
        }
        let earned = self.start.elapsed().saturating_sub(LONG_TIME) / SHARE;
        let (owed, start) = (earned.saturating_sub(self.spent), Instant::now());
        if owed < BURST {
            return Vec::new();
        }
        let witnesses = self.seek(open, |_| start.elapsed() < owed);
        self.spent += start.elapsed();
        witnesses
    }

    /// Walks for targets that a search has left undecided.
    pub fn last_resort(&mut self, undecided: &[usize]) -> Vec<Witness> {
        let more = self.context.options.walk_work.unwrap_or(LAST_RESORT);
        let mark = self.walks.as_ref().map_or(0, Walks::work) + more;
        self.seek(undecided, |done| done < mark)
    }

    fn seek(&mut self, open: &[usize], goes_on: impl Fn(u64) -> bool) -> Vec<Witness> {
        let (mut open, mut witnesses) = (open.to_vec(), Vec::new());
        open.retain(|&target| unfit(&self.targets[target]).is_none());
        while self.obstacle.is_none()
            && !open.is_empty()
            && goes_on(self.walks.as_ref().map_or(0, Walks::work))
            && self.context.limits.check().is_ok()
        {
            let limits = &self.context.limits;
            match limits.enforce(|| self.stretch(&mut open)).flatten() {
                Ok(found) => witnesses.extend(found),
                Err(why) => {
                    // The search goes on alone, so a defect of the walks changes no verdict.
                    debug_assert!(!matches!(why, Undecided::Replay(_)), "{why}");
                    self.obstacle = Some(why.to_string());
                }
            }
        }
        witnesses
    }

    /// Walks a little, and takes a target that is reached off the list.
    fn stretch(&mut self, open: &mut Vec<usize>) -> Result<Option<Witness>, Undecided> {
        let (context, targets) = (self.context, self.targets);
        let walks = match &mut self.walks {
            Some(walks) => walks,
            none => {
                let goals = targets.iter().map(|target| &target.goal.condition);
                let seed = context.options.seed;
                none.insert(Walks::new(&context.system, goals, context.horizon, seed)?)
            }
        };
        let goals = open.iter().map(|&target| targets[target].goal);
        let goals: Vec<_> = goals.map(|it| (&it.condition, &it.formula)).collect();
        let work = (context.options.walk_work).map_or(WORK_PER_CHECK, |it| it.min(WORK_PER_CHECK));
        let Some((index, mut trace)) = walks.seek(&goals, walks.work() + work)? else {
            return Ok(None);
        };
        let record = Reduction::Walks.used(format!("walk {} found a witness", walks.count()));
        if context.options.trace.is_some() {
            let least = (context.options.walk_work).map_or(SHORTENING, |it| it.min(SHORTENING));
            let mark = 2 * walks.work() - self.settled_work + least;
            trace = shorten(context, walks, goals[index], trace, mark);
        }
        self.settled_work = walks.work();
        Ok(Some(Witness {
            target: open.remove(index),
            trace,
            record,
        }))
    }
}

/// The witness with the fewest actions among this one and those that walks find up to a mark.
fn shorten(
    context: &Context<'_>,
    walks: &mut Walks<'_>,
    goal: Sought<'_>,
    mut best: Trace,
    mark: u64,
) -> Trace {
    let fewer = |trace: &Trace| {
        let actions = trace.steps.iter().filter(|step| !step.moves.is_empty());
        actions.count().checked_sub(1)
    };
    let mut depth = fewer(&best);
    walks.limit_depth(depth);
    while depth.is_some() && walks.work() < mark && context.limits.check().is_ok() {
        let stretch = || walks.seek(&[goal], mark.min(walks.work() + WORK_PER_CHECK));
        match context.limits.enforce(stretch).flatten() {
            Ok(None) => {}
            Ok(Some((_, trace))) => {
                (depth, best) = (fewer(&trace), trace);
                walks.limit_depth(depth);
            }
            Err(_) => break,
        }
    }
    walks.limit_depth(None);
    best
}
