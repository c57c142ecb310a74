//! Rebuilds a path that was taken, in part, in local time.
//!
//! Its stages are [unordered](Stage::unordered). Each timeline becomes one more clock, which the
//! actions on it reset. Asking that it be at least zero keeps those actions in order, and at most
//! zero stops it.

use super::LocalTime;
use super::stepper::{LOCAL_TAG, Payloads, Stepper};
use super::timelines::Timeline;
use super::timing::Timing;
use crate::replay::path::{Path, Stage};
use crate::symbolic::halt::{Fallible, enough};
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

impl<T: Lane> LocalTime<T> {
    /// Whether any step may have been taken in local time.
    pub fn has_begun(&self) -> bool {
        self.timelines.is_some()
    }

    /// Follows the tags of some steps from the symbolic state's only zone, which has no local zone,
    /// and ends the path with a stay at which all timelines agree. Returns false if a step is not
    /// found.
    pub fn follow(
        &self,
        tags: &[u32],
        symbolic: &mut SymbolicState<'_, T>,
        path: &mut Path,
    ) -> Fallible<bool> {
        let timelines = self.timelines.clone().expect("local time has begun");
        let all = 0..timelines.count;
        let mut stepper = Stepper::new(timelines, symbolic.discrete.abstraction);
        let (mut local, mut payloads, mut keys) =
            (Vec::new(), Payloads::default(), Keys::default());
        for tag in tags.iter().copied().map(Some).chain([None]) {
            let source = (!local.is_empty()).then_some(&local[..]);
            stepper.enter(symbolic, [source].into_iter())?;
            let invariant = symbolic.discrete.invariant().collect();
            let agreeing = stage(&symbolic.discrete, &stepper.timing, all.clone(), invariant);
            let Some(tag) = tag else {
                path.stages.push(agreeing);
                break;
            };
            path.stages
                .extend(source.is_none().then(|| agreeing.clone()));
            payloads.clear();
            keys.truncate(0);
            let mut target = None;
            let searched = symbolic.expand(|discrete, zones| {
                let is_local = discrete.tag() ^ LOCAL_TAG == tag;
                if discrete.step.fault.is_some() || !is_local && discrete.tag() != tag {
                    return Ok(());
                }
                zones.plan(discrete);
                stepper.plan(discrete, zones);
                let timing = &stepper.timing;
                let mut stage = if !is_local && zones.advance(0, &mut keys) {
                    agreeing.clone()
                } else if is_local && stepper.advance(0, discrete, zones, &mut keys, &mut payloads)
                {
                    let touched = timing.touched.iter().copied();
                    stage(discrete, timing, touched, timing.bounds.clone())
                } else {
                    return Ok(());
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
            payloads.blocks[..payloads.len()].clone_into(&mut local);
            symbolic.load(&target);
            symbolic.zones.push(keys.from(0));
        }
        Ok(true)
    }
}
