//! Turns a finite symbolic path into a concrete run that has been replayed.

use num_traits::Zero;

use super::path::{Claim, Path, Stage};
use super::run::{CheckedRun, Replay, is_exactly_computable, satisfying};
use super::timing::{self, Preference};
use super::{Realised, Unrealised};
use crate::TraceKind;
use crate::concrete::{Delays, Stay};
use crate::network::{Formula, LocationId};
use crate::trace::{Ending, Time};

/// Realises a path that does not loop. For a fastest trace it takes the least time it can, or just
/// more than an infimum that it cannot attain.
pub(super) fn realise(replay: Replay<'_>, path: &Path, claim: Claim<'_>) -> Realised {
    let stages: Vec<&Stage> = path.stages.iter().collect();
    let preference = match replay.trace {
        Some(TraceKind::Fastest) => Preference::Fastest,
        _ => Preference::Round,
    };
    let delays = exact_delays(&stages, preference)?;
    let (stages, delays) = chronological(stages, delays);
    confirm(replay, &path.initial, &stages, &delays, claim)
}

/// Sorts stages, stably, by when they end. That removes the negative delays of unordered ones.
fn chronological(stages: Vec<&Stage>, delays: Vec<Time>) -> (Vec<&Stage>, Vec<Time>) {
    if !stages.iter().any(|stage| stage.unordered) {
        return (stages, delays);
    }
    let ends = delays.iter().scan(Time::zero(), |now, delay| {
        *now += delay;
        Some(*now)
    });
    let mut timed: Vec<_> = stages.into_iter().zip(ends).collect();
    timed.sort_by_key(|&(_, end)| end);
    let mut now = Time::zero();
    let since = |(stage, end)| (stage, end - std::mem::replace(&mut now, end));
    timed.into_iter().map(since).unzip()
}

/// How long each stage lasts, in a timing that is early and has small denominators.
pub(crate) fn round_delays(stages: &[Stage]) -> Result<Vec<Time>, Unrealised> {
    exact_delays(&stages.iter().collect::<Vec<_>>(), Preference::Round)
}

/// Replays the moves of some stages whose delays are known, and confirms the claim.
pub(crate) fn confirm(
    replay: Replay<'_>,
    initial: &[LocationId],
    stages: &[&Stage],
    delays: &[Time],
    claim: Claim<'_>,
) -> Realised {
    if !is_exactly_computable(delays.iter().copied()) {
        return Err(Unrealised::too_large());
    }
    let replayed = CheckedRun::start(replay, initial).and_then(|mut run| {
        let rest = follow(&mut run, stages, delays, claim)?;
        let ending = finish(&mut run, rest, claim)?;
        Ok(run.into_trace(ending))
    });
    replayed.map_err(Unrealised::Rejected)
}

pub(super) fn exact_delays(stages: &[&Stage], wish: Preference) -> Result<Vec<Time>, Unrealised> {
    let delays = timing::delays(stages, wish)?;
    let computable = is_exactly_computable(delays.iter().copied());
    (computable.then_some(delays)).ok_or_else(Unrealised::too_large)
}

/// What follows the last action of a path.
pub(super) struct Rest<'a> {
    delay: Time,
    /// The formula that must hold from that far into the delay on.
    always: Option<(Time, &'a Formula)>,
}

/// Replays the stages up to their last action.
pub(super) fn follow<'a>(
    run: &mut CheckedRun,
    stages: &[&Stage],
    delays: &[Time],
    claim: Claim<'a>,
) -> Result<Rest<'a>, String> {
    let mut delay = Time::zero();
    let mut always = match claim {
        Claim::Stays { from: None, always } => Some((delay, always)),
        _ => None,
    };
    for (index, (stage, stay)) in stages.iter().zip(delays).enumerate() {
        delay += stay;
        if let Claim::Stays {
            from: Some((from, premise)),
            always: formula,
        } = claim
            && from == index
        {
            if !satisfying(&run.stay()?, premise)?.contains(delay) {
                return Err("the premise is false where it should hold".into());
            }
            always = Some((delay, formula));
        }
        if !stage.moves.is_empty() {
            run.step(delay, &stage.moves, always)?;
            delay = Time::zero();
            always = always.map(|(_, formula)| (delay, formula));
        }
    }
    Ok(Rest { delay, always })
}

/// Takes the last delay, and confirms what is claimed of the end.
fn finish(run: &mut CheckedRun, mut rest: Rest, claim: Claim) -> Result<Ending, String> {
    if let Claim::Stays { .. } = claim {
        rest.delay = delay_to_maximal(&run.stay()?, &rest)?;
    }
    if !rest.delay.is_zero() {
        run.step(rest.delay, &[], None)?;
    }
    match claim {
        Claim::Faults(moves) => run.confirm_fault(moves).map(|()| Ending::Fault {
            moves: moves.to_vec(),
        }),
        Claim::IsInvalid(formula, integers) => {
            let stay = run.stay()?;
            let is_invalid = stay.satisfying(formula).map_or(true, |holds| {
                holds.contains(Time::zero()) && integers.iter().any(|it| stay.value(it).is_err())
            });
            (is_invalid.then_some(Ending::Fault { moves: Vec::new() }))
                .ok_or("the query is valid in the last state".into())
        }
        Claim::Stays { .. } => Ok(deadlock(&run.stay()?).unwrap_or(Ending::WaitsForever)),
        Claim::Reaches(goal) => {
            let stay = run.stay()?;
            if !satisfying(&stay, goal)?.contains(Time::zero()) {
                return Err("the formula is false in the last state".into());
            }
            let ending = goal.mentions_deadlock().then(|| deadlock(&stay));
            Ok(ending.flatten().unwrap_or(Ending::Reached))
        }
    }
}

/// The last delay, drawn out if need be until the run can only wait.
fn delay_to_maximal(stay: &Stay, rest: &Rest) -> Result<Time, String> {
    let (from, always) = rest.always.ok_or("the premise is never reached")?;
    let delays = stay.delays();
    let onwards = |start| delays.and(&Delays::exactly(start).or(&Delays::exactly(start).later()));
    if !delays.contains(rest.delay) {
        return Err(format!("a last delay of {} is not possible", rest.delay));
    }
    if !satisfying(stay, always)?.covers(&onwards(from)) {
        return Err("the formula does not hold all through the last delay".into());
    }
    if !delays.is_bounded() {
        return Ok(rest.delay);
    }
    let stuck = stay.deadlocked().and(&onwards(rest.delay)).early_member();
    stuck.ok_or("the run is not maximal: time runs out, but an action is possible".into())
}

fn deadlock(stay: &Stay) -> Option<Ending> {
    let deadlocked = stay.deadlocked().contains(Time::zero());
    deadlocked.then(|| Ending::Deadlock {
        time_locked: stay.delays().is_bounded(),
        edges: stay.disabled_edges(),
    })
}
