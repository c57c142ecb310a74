//! Applies steps to local zones.

use std::sync::Arc;

use super::policy::Samples;
use super::timelines::{Timeline, Timelines};
use super::timing::{Timing, stopped};
use crate::symbolic::abstraction::Abstraction;
use crate::symbolic::halt::Fallible;
use crate::symbolic::store::{Attachments, Choices, Outbox, Way};
use crate::symbolic::successor::{DiscreteState, SymbolicState, Zones};
use crate::zone::{
    Advanced, Block, Bound, ClockIndex, Keys, LANES, Lane, LocalPlan, Subsumption, trimmed,
};

/// How many of a task's successors are compared with the ordinary ones.
const SAMPLES_PER_TASK: u32 = 16;

/// One worker's local zones, which go with the zones in its symbolic state.
pub(crate) struct Stepper<T> {
    pub(super) timing: Timing,
    plan: LocalPlan<T>,
    /// Whether the step may have a successor.
    possible: bool,
    subsumption: Subsumption,
    /// The local zones, each with whether it is more than its synchronised valuations.
    sources: Vec<(Vec<Block<T>>, bool)>,
    stopped: Vec<Timeline>,
    /// The samples of the current task.
    pub samples: Samples,
}

impl<T: Lane> Stepper<T> {
    pub(super) fn new(timelines: Arc<Timelines>, abstraction: &Abstraction<'_>) -> Self {
        Self {
            plan: LocalPlan {
                timelines: timelines.count,
                reach: 2 * abstraction.bounds.largest + 3,
                ..LocalPlan::default()
            },
            timing: Timing::new(timelines),
            possible: false,
            subsumption: abstraction.subsumption,
            sources: Vec::new(),
            stopped: Vec::new(),
            samples: Samples::default(),
        }
    }

    /// Starts on the symbolic state's zones, given the local zone of each that has one.
    pub fn enter<'z>(
        &mut self,
        symbolic: &mut SymbolicState<'_, T>,
        locals: impl Iterator<Item = Option<&'z [Block<T>]>>,
    ) -> Fallible {
        self.timing.enter(&mut symbolic.discrete)?;
        let frame = symbolic.zones.frame();
        self.plan.source_columns = frame.columns + self.timing.stopped.len();
        if self.sources.len() < symbolic.zones.len() {
            self.sources
                .resize_with(symbolic.zones.len(), Default::default);
        }
        for (zone, (local, (source, is_local))) in locals.zip(&mut self.sources).enumerate() {
            *is_local = local.is_some();
            match local {
                Some(local) => local.clone_into(source),
                None => {
                    (self.plan).synchronised(symbolic.zones.matrix(zone), frame.height(), source)
                }
            }
        }
        Ok(())
    }

    /// Prepares for the current step, which the zones have planned.
    pub fn plan(&mut self, discrete: &DiscreteState<'_>, zones: &Zones<'_, T>) {
        self.possible = self.timing.step(discrete);
        let (timing, plan) = (&self.timing, &mut self.plan);
        plan.touched.clone_from(&timing.touched);
        plan.lower.clear();
        plan.upper.clear();
        for &constraint in discrete.step.guard.iter().chain(&timing.bounds) {
            let cut = zones.locate(constraint);
            match constraint.left {
                ClockIndex::ZERO => plan.lower.push((cut.row.into(), cut.bound)),
                _ => plan.upper.push((cut.column.into(), cut.bound)),
            }
        }
        let first = plan.source_columns - timing.stopped.len();
        for (column, &timeline) in (first..).zip(&timing.stopped) {
            if timing.is_touched(timeline) {
                plan.upper.push((column, T::from_bound(Bound::ZERO)));
            }
        }
        stopped(&timing.timelines, discrete, &mut self.stopped);
        plan.stops.clear();
        for &timeline in &self.stopped {
            plan.stops.push(match timing.is_touched(timeline) {
                true => 0,
                false => {
                    let index = timing.stopped.binary_search(&timeline);
                    (first + index.expect("only a step on a timeline stops it")) as u16
                }
            });
        }
    }

    /// Appends the key of a zone's successor, and its local zone, unless it is empty.
    pub(super) fn advance(
        &self,
        zone: usize,
        discrete: &DiscreteState<'_>,
        zones: &mut Zones<'_, T>,
        keys: &mut Keys<T>,
        locals: &mut Attachments<T>,
    ) -> bool {
        // What the synchronised valuations cannot do now, another order of the actions does.
        if !self.possible || !(discrete.step.guard.iter()).all(|&it| zones.may_meet(zone, it)) {
            return false;
        }
        let start = locals.len();
        let place = start..start + self.plan.target_size(zones.planned());
        if locals.blocks.len() < place.end {
            (locals.blocks).resize(place.end + place.end / 4, [T::default(); LANES]);
        }
        let (source, target) = (&self.sources[zone].0, &mut locals.blocks[place.clone()]);
        match zones.advance_locally(source, &self.plan, target, keys) {
            Advanced::Empty => return false,
            Advanced::Drifted => locals.places.push(start..start),
            Advanced::Whole => locals.places.push(place),
        }
        true
    }

    /// Appends to an outbox what the planned step, of this weight, makes of a zone.
    ///
    /// Under [`Subsumption::Inclusion`] the stored zones must also cover what extrapolation added
    /// to the source, so the ordinary successor follows unless the local one includes it.
    pub fn send(
        &mut self,
        zone: usize,
        discrete: &DiscreteState<'_>,
        zones: &mut Zones<'_, T>,
        (way, choices): &mut (Way, Choices),
        weight: u32,
        outbox: &mut Outbox<T>,
    ) {
        let (keys, locals) = (&mut outbox.keys, &mut outbox.attachments);
        let local = keys.len();
        let advanced = self.advance(zone, discrete, zones, keys, locals);
        let (ordinary, covers) = (keys.len(), self.subsumption == Subsumption::Inclusion);
        if advanced {
            outbox.ways.push(way.then(choices.next(true), weight));
        }
        let sampled = advanced && self.sources[zone].1 && self.samples.taken < SAMPLES_PER_TASK;
        if !sampled && !covers {
            return;
        }
        let choice = zones.advance(zone, keys).then(|| choices.next(false));
        let (larger, included) = match (advanced, choice) {
            (_, None) => (true, true),
            (false, Some(_)) => (false, false),
            (true, Some(_)) => {
                let [local, ordinary] = [local, ordinary].map(|key| trimmed(keys.from(key)));
                let order = (zones.kernels.compare)(ordinary, local);
                (order.below && !order.above, order.below)
            }
        };
        self.samples.taken += u32::from(sampled);
        self.samples.larger += u32::from(sampled && larger);
        debug_assert!(included || covers, "a local successor misses valuations");
        match choice.filter(|_| !included) {
            None => keys.truncate(ordinary),
            Some(choice) => {
                outbox.ways.push(way.then(choice, weight));
                locals.places.push(locals.len()..locals.len());
            }
        }
    }
}
