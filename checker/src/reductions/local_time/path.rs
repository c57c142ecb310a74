//! Rebuilds a path that was taken, in part, in local time.
//!
//! Its stages are [unordered](Stage::unordered). Each timeline becomes one more clock, which the
//! actions on it reset. Asking that it be at least zero keeps those actions in order, and at most
//! zero stops it.

use super::LocalTime;
use super::timelines::Timeline;
use super::timing::Timing;
use crate::replay::path::{Path, Stage};
use crate::symbolic::halt::{Fallible, enough};
use crate::symbolic::store::{Attachments, Choices};
use crate::symbolic::successor::{DiscreteState, SymbolicState};
use crate::zone::{Bound, ClockIndex, ClockUpdate, Constraint, Keys, Lane};

/// A stage that ends on some timelines, under some bounds.
fn stage(
    discrete: &DiscreteState<'_>,
    timing: &Timing,
    timelines: impl Iterator<Item = Timeline>,
    bounds: Vec<Constraint>,
) -> Stage {
    let mut stage = Stage {
        unordered: true,
        invariant: bounds,
        ..Stage::default()
    };
    for timeline in timelines {
        let clock = ClockIndex((discrete.system.dimension() + timeline) as u32);
        let after = Constraint::new(ClockIndex::ZERO, clock, Bound::ZERO);
        let at_once = Constraint::new(clock, ClockIndex::ZERO, Bound::ZERO);
        stage.invariant.push(after);
        (stage.invariant).extend(timing.stopped.contains(&timeline).then_some(at_once));
        stage.updates.push(ClockUpdate {
            clock,
            from: ClockIndex::ZERO,
            offset: 0,
        });
    }
    stage
}

impl LocalTime {
    /// Follows some choices from the symbolic state's only zone, which has no local zone, and ends
    /// the path with a stay at which all timelines agree. Returns false if a step is not found.
    pub fn follow<T: Lane>(
        &self,
        choices: &[u32],
        symbolic: &mut SymbolicState<'_, T>,
        path: &mut Path,
    ) -> Fallible<bool> {
        let mut stepper = self.stepper(symbolic.discrete.abstraction);
        let all = 0..stepper.timing.timelines.count;
        let (mut local, mut locals, mut keys) =
            (Vec::new(), Attachments::default(), Keys::default());
        for choice in choices.iter().copied().map(Some).chain([None]) {
            let source = (!local.is_empty()).then_some(&local[..]);
            stepper.enter(symbolic, [source].into_iter())?;
            let invariant = symbolic.discrete.invariant().collect();
            let agreeing = stage(&symbolic.discrete, &stepper.timing, all.clone(), invariant);
            let Some(choice) = choice else {
                path.stages.push(agreeing);
                break;
            };
            path.stages
                .extend(source.is_none().then(|| agreeing.clone()));
            let (mut target, mut seen) = (None, Choices::of(Choices::leader(choice)));
            let is_local = Choices::is_special(choice);
            let searched = symbolic.expand_from(Choices::leader(choice), |discrete, zones| {
                if !discrete.leads_on() {
                    return Ok(());
                }
                locals.places.clear();
                keys.truncate(0);
                zones.plan(discrete);
                stepper.plan(discrete, zones);
                let advanced = match is_local {
                    true => stepper.advance(0, discrete, zones, &mut keys, &mut locals),
                    false => zones.advance(0, &mut keys),
                };
                if !advanced || seen.next(is_local) != choice {
                    return Ok(());
                }
                let (timing, touched) = (&stepper.timing, stepper.timing.touched.iter().copied());
                let mut stage = match is_local {
                    true => stage(discrete, timing, touched, timing.bounds.clone()),
                    false => agreeing.clone(),
                };
                let resets = std::mem::take(&mut stage.updates);
                discrete.finish_stage(&mut stage);
                stage.updates.extend(resets);
                stage
                    .invariant
                    .extend(timing.bounds.iter().filter(|_| !is_local));
                path.stages.push(stage);
                target = Some(discrete.step.target.clone());
                enough()
            });
            let Some(target) = target else {
                return searched.map(|()| false);
            };
            locals.blocks[..locals.len()].clone_into(&mut local);
            symbolic.load(&target);
            symbolic.zones.push(keys.from(0));
        }
        Ok(true)
    }
}
