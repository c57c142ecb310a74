//! Hands what a walk has found to the plain interpreter.

use fastrand::Rng;

use super::quarry::Sought;
use super::run::Run;
use super::walk::{Finding, Walk};
use crate::network::LocationId;
use crate::replay::path::{Claim, Path, Stage};
use crate::replay::{Realised, Replay, confirm, realise};
use crate::symbolic::halt::Fallible;
use crate::trace::Time;

/// Replays a run, and confirms the finding.
pub(super) fn replay(
    walk: &mut Walk<'_>,
    run: &Run,
    finding: Finding,
    replay: Replay<'_>,
) -> Fallible<Realised> {
    let (system, rng) = (walk.runner.discrete.system, &mut Rng::with_seed(0));
    walk.restart(run.origin, rng)?;
    let initial = walk.runner.discrete.locations();
    let (premise, last_delay) = match finding {
        Finding::State(delay) => (None, delay),
        Finding::Ending { premise } | Finding::Loop { premise, .. } => (Some(premise), 0),
    };
    let claim = match walk.quarry.sought {
        Sought::State(goal) => Claim::Reaches(goal.formula),
        Sought::Run(from, always) => Claim::Stays {
            from: premise.zip(from.map(|it| it.formula)),
            always: always.formula,
        },
    };
    if let Finding::Loop { premise, start } = finding {
        let path = lasso(walk, run, initial, (premise, start), rng)?;
        return Ok(realise(replay, &path.stretched(system.unit), claim));
    }
    let time = |ticks: i64| {
        Time::new(
            i128::from(ticks) * i128::from(system.unit),
            run.origin.grain.into(),
        )
    };
    let step = |index| {
        let action = run.action(index);
        let moves = action
            .edges
            .iter()
            .map(|&edge| system.describe(edge))
            .collect();
        (
            Stage {
                moves,
                ..Stage::default()
            },
            time(action.delay),
        )
    };
    let mut steps: Vec<_> = (0..run.len()).map(step).collect();
    steps.push((Stage::default(), time(last_delay)));
    if let Some(premise) = premise {
        steps.insert(premise, Default::default());
    }
    let (stages, delays): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
    Ok(confirm(
        replay,
        &initial,
        &Vec::from_iter(&stages),
        &delays,
        claim,
    ))
}

/// The constraints of a run whose actions repeat from one on, so that it can be timed anew. The walk
/// must be at its origin. The premise has a stage of its own, which takes no time.
fn lasso(
    walk: &mut Walk<'_>,
    run: &Run,
    initial: Vec<LocationId>,
    (premise, start): (usize, usize),
    rng: &mut Rng,
) -> Fallible<Path> {
    let (system, mut stages) = (walk.runner.discrete.system, Vec::new());
    for index in 0..run.len() {
        walk.runner.discrete.stay()?;
        let mut stage = walk.runner.discrete.stage();
        stage
            .invariant
            .extend(walk.reasons.iter().filter(|_| index >= premise));
        if index == premise {
            let mut first = Stage {
                can_delay: false,
                ..stage.clone()
            };
            if let Sought::Run(Some(from), _) = walk.quarry.sought {
                walk.holds(from, &mut first.guard)?;
            }
            stages.push(first);
        }
        let Some(delay) = walk.runner.choose_again(run.action(index), rng)? else {
            unreachable!("a walk has taken these very actions");
        };
        let draw = &walk.runner.draw;
        stage.moves = draw
            .edges
            .iter()
            .map(|&edge| system.describe(edge))
            .collect();
        (stage.guard, stage.updates) = (draw.guard.clone(), draw.updates.clone());
        stages.push(stage);
        walk.advance(delay, rng)?;
    }
    let loop_start = Some(start + 1);
    Ok(Path {
        initial,
        stages,
        loop_start,
    })
}
