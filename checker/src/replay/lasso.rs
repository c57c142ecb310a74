//! Unrolls the loop of a path until a concrete loop provably repeats.
//!
//! The earliest timing of a loop often takes no time at all, though it could. So an extra clock
//! first sets a pace, and only a loop that cannot keep any is left to be Zeno.

use std::collections::{BTreeSet, HashMap};

use super::finite::{exact_delays, follow};
use super::path::{Claim, Path, Stage};
use super::run::{CheckedRun, Replay};
use super::timing::{Preference, dimension};
use super::{Realised, Unrealised};
use crate::Obstacle;
use crate::network::MAX_CLOCK_CONSTANT;
use crate::trace::Ending;
use crate::zone::{Bound, ClockIndex, ClockUpdate, Constraint};

/// No more rounds are tried once the unrolled loop has this many stages.
const MAX_UNROLLED: usize = 1 << 17;
/// The same where a clock is stopped. The timing then takes quadratic time, and a search may bring up
/// many loops that no run takes.
const MAX_UNROLLED_WITH_STOPWATCHES: usize = 1 << 10;

/// Every `rounds` rounds of the loop take at least `time`.
#[derive(Clone, Copy)]
struct Pace {
    rounds: usize,
    time: i64,
}

/// A run that ends in a loop.
type Closed<'a> = (CheckedRun<'a>, Ending);

struct Lasso<'a> {
    replay: Replay<'a>,
    path: &'a Path,
    claim: Claim<'a>,
    /// The stages that are not repeated. They reach past the claim's premise.
    stem: Vec<&'a Stage>,
    cycle: &'a [Stage],
    most_rounds: usize,
}

pub(super) fn realise(
    replay: Replay<'_>,
    path: &Path,
    loop_start: usize,
    claim: Claim<'_>,
) -> Realised {
    let cycle = &path.stages[loop_start..];
    if actions(cycle) == 0 {
        return Err(Unrealised::Rejected("its loop has no action".into()));
    }
    let stem = match claim {
        Claim::Stays {
            from: Some((from, _)),
            ..
        } if from >= loop_start => &path.stages[..],
        Claim::Stays { .. } => &path.stages[..loop_start],
        _ => return Err(Unrealised::Rejected("its loop has no last state".into())),
    };
    let most_stages = match path.stages.iter().all(|it| it.stopped.is_empty()) {
        true => MAX_UNROLLED,
        false => MAX_UNROLLED_WITH_STOPWATCHES,
    };
    let lasso = Lasso {
        replay,
        path,
        claim,
        stem: stem.iter().collect(),
        cycle,
        most_rounds: most_stages / cycle.len(),
    };
    let (run, ending) = lasso.divergent()?.map_or_else(|| lasso.unpaced(), Ok)?;
    Ok(run.into_trace(ending))
}

fn actions<'a>(stages: impl IntoIterator<Item = &'a Stage>) -> usize {
    let acts = |stage: &&Stage| !stage.moves.is_empty();
    stages.into_iter().filter(acts).count()
}

impl<'a> Lasso<'a> {
    fn divergent(&self) -> Result<Option<Closed<'a>>, Unrealised> {
        let updates = self.cycle.iter().flat_map(|stage| &stage.updates);
        let set: BTreeSet<ClockIndex> = updates.map(|update| update.clock).collect();
        if self.is_plainly_zeno(&set) {
            return Ok(None);
        }
        // The bounds that limit the pace form a cycle through the clocks that are set. Unless it
        // allows no time at all, it allows a whole unit in about as many rounds as it has clocks.
        let patient = 2 * set.len() + 3;
        'slower: for rounds in [1, 2, patient] {
            // A brisker pace takes a clock that is never set past its constants sooner.
            let times = std::iter::successors(Some(1), |time| Some(time * 8));
            for time in times.take_while(|&time| time / 8 <= i64::from(MAX_CLOCK_CONSTANT)) {
                for laps in [4, 32] {
                    if laps > 4 && rounds * laps > self.most_rounds {
                        continue;
                    }
                    let pace = Some(Pace { rounds, time });
                    match self.attempt(rounds * laps, pace, Preference::Round) {
                        Err(
                            Unrealised::Infeasible
                            | Unrealised::GaveUp(_)
                            | Unrealised::TooMuchWork,
                        ) => continue 'slower,
                        Ok(None) => {}
                        found => return found,
                    }
                }
            }
        }
        Ok(None)
    }

    /// Whether the loop bounds from above a clock that it neither sets nor stops.
    fn is_plainly_zeno(&self, set: &BTreeSet<ClockIndex>) -> bool {
        let stopped = self.cycle.iter().flat_map(|stage| &stage.stopped);
        let stopped: BTreeSet<ClockIndex> = stopped.map(|&clock| clock.into()).collect();
        let grows =
            |clock| clock != ClockIndex::ZERO && !set.contains(&clock) && !stopped.contains(&clock);
        (self.cycle.iter())
            .flat_map(|stage| stage.invariant.iter().chain(&stage.guard))
            .any(|constraint| constraint.right == ClockIndex::ZERO && grows(constraint.left))
    }

    fn unpaced(&self) -> Result<Closed<'a>, Unrealised> {
        let mut rounds = 4;
        while rounds <= self.most_rounds.max(16) {
            for preference in [Preference::Round, Preference::Fine] {
                if let Some(closed) = self.attempt(rounds, None, preference)? {
                    return Ok(closed);
                }
            }
            rounds *= 4;
        }
        Err(Unrealised::GaveUp(Obstacle::UnsettledLoop(rounds / 4)))
    }

    /// Looks for a concrete loop within so many rounds; with a pace, for one that diverges.
    fn attempt(
        &self,
        rounds: usize,
        pace: Option<Pace>,
        preference: Preference,
    ) -> Result<Option<Closed<'a>>, Unrealised> {
        let whole: Vec<&Stage> = self.path.stages.iter().collect();
        let pacer = ClockIndex(dimension(&whole).max(self.replay.network.clocks.len() + 1) as u32);
        let checkpoint = |time: i64| Stage {
            guard: vec![Constraint::new(
                ClockIndex::ZERO,
                pacer,
                Bound::new(-time, false),
            )],
            updates: vec![ClockUpdate {
                clock: pacer,
                from: ClockIndex::ZERO,
                offset: 0,
            }],
            ..Stage::default()
        };
        let (start, lap) = (checkpoint(0), checkpoint(pace.map_or(0, |it| it.time)));
        let mut stages = self.stem.clone();
        stages.push(&start);
        for round in 1..=rounds {
            stages.extend(self.cycle);
            stages.extend(pace.filter(|it| round % it.rounds == 0).map(|_| &lap));
        }
        // The last action must lead somewhere too.
        let arrival = Stage {
            invariant: self.cycle[0].invariant.clone(),
            ..Stage::default()
        };
        stages.push(&arrival);
        let delays = exact_delays(&stages, preference)?;
        let mut run =
            CheckedRun::start(self.replay, &self.path.initial).map_err(Unrealised::Rejected)?;
        run.footprints_from = self.first_repeatable_step(&delays);
        follow(&mut run, &stages, &delays, self.claim).map_err(Unrealised::Rejected)?;
        let found = self.find_loop(&run, pace.is_some());
        Ok(found.map(|(start, end, diverges)| {
            run.truncate(end);
            let zeno = !diverges;
            (run, Ending::Loop { start, zeno })
        }))
    }

    /// The first step of the cycle all through whose delay the claim's formula is checked.
    fn first_repeatable_step(&self, delays: &[crate::trace::Time]) -> usize {
        let first = actions(self.stem.iter().copied());
        let Claim::Stays {
            from: Some((from, _)),
            ..
        } = self.claim
        else {
            return first;
        };
        let waiting = self.stem.iter().rev().take_while(|it| it.moves.is_empty());
        let unchecked = self.stem.len() - waiting.count()..=from;
        let late = unchecked.into_iter().any(|it| delays[it] > 0.into());
        first + usize::from(late)
    }

    /// The first stretch of whole rounds that repeats, and whether time can diverge on it.
    fn find_loop(&self, run: &CheckedRun, must_diverge: bool) -> Option<(usize, usize, bool)> {
        let (length, last) = (actions(self.cycle), run.len());
        let relevance = run.relevance(last - length..last)?;
        let mut seen = HashMap::new();
        for end in (run.footprints_from..=last).step_by(length) {
            let class = relevance.class(run.state_before(end));
            if let Some(start) = seen.insert(class, end)
                && let Some(diverges) = run.repeats(start..end)
                && (diverges || !must_diverge)
            {
                return Some((start, end, diverges));
            }
        }
        None
    }
}
