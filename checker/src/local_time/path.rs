//! Rebuilds a path that was taken, in part, in local time.
//!
//! Its stages are [unordered](Stage::unordered). Each timeline becomes one more clock, which the
//! actions on it reset. Asking that it be at least zero keeps those actions in order, and at most
//! zero stops it.

use super::LocalTime;
use super::stepper::{LOCAL_TAG, Satchel, Stepper};
use super::timelines::Timeline;
use super::timing::Timing;
use crate::halt::{Flow, enough};
use crate::successor::{Cursor, Position};
use crate::trace::path::{Path, Stage};
use crate::zone::Keys;
use crate::zone::{Axis, Bound, ClockUpdate, Constraint, Lane};

/// A stage that ends on some timelines, under some bounds.
fn stage(
    position: &Position<'_>,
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
        let clock = Axis((position.system.axes() + timeline) as u32);
        let after = Constraint::new(Axis::ZERO, clock, Bound::ZERO);
        let at_once = Constraint::new(clock, Axis::ZERO, Bound::ZERO);
        stage.invariant.push(after);
        (stage.invariant).extend(timing.stopped.contains(&timeline).then_some(at_once));
        stage.updates.push(ClockUpdate {
            clock,
            from: Axis::ZERO,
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

    /// Follows the tags of some steps from the cursor's only zone, which has no local zone, and
    /// ends the path with a stay at which all timelines agree. Returns false if a step is not found.
    pub fn follow(&self, tags: &[u32], cursor: &mut Cursor<'_, T>, path: &mut Path) -> Flow<bool> {
        let timelines = self.timelines.clone().expect("local time has begun");
        let all = 0..timelines.count;
        let mut stepper = Stepper::new(timelines, cursor.position.abstraction);
        let (mut local, mut satchel, mut keys) = (Vec::new(), Satchel::default(), Keys::default());
        for tag in tags.iter().copied().map(Some).chain([None]) {
            let source = (!local.is_empty()).then_some(&local[..]);
            stepper.enter(cursor, [source].into_iter())?;
            let invariant = cursor.position.invariant().collect();
            let agreeing = stage(&cursor.position, &stepper.timing, all.clone(), invariant);
            let Some(tag) = tag else {
                path.stages.push(agreeing);
                break;
            };
            path.stages
                .extend(source.is_none().then(|| agreeing.clone()));
            satchel.clear();
            keys.truncate(0);
            let mut target = None;
            let searched = cursor.expand(|position, zones| {
                let is_local = position.tag() ^ LOCAL_TAG == tag;
                if position.step.fault.is_some() || !is_local && position.tag() != tag {
                    return Ok(());
                }
                zones.plan(position);
                stepper.plan(position, zones);
                let timing = &stepper.timing;
                let mut stage = if !is_local && zones.advance(0, &mut keys) {
                    agreeing.clone()
                } else if is_local && stepper.advance(0, position, zones, &mut keys, &mut satchel) {
                    let touched = timing.touched.iter().copied();
                    stage(position, timing, touched, timing.bounds.clone())
                } else {
                    return Ok(());
                };
                let resets = std::mem::take(&mut stage.updates);
                position.finish_stage(&mut stage);
                stage.updates.extend(resets);
                stage
                    .invariant
                    .extend(timing.bounds.iter().filter(|_| !is_local));
                path.stages.push(stage);
                target = Some(position.step.target.clone());
                enough()
            });
            let Some(target) = target else {
                return searched.map(|()| false);
            };
            satchel.blocks[..satchel.len()].clone_into(&mut local);
            cursor.load(&target);
            cursor.zones.push(keys.from(0));
        }
        Ok(true)
    }
}
