//! Applies steps to local zones.

use std::ops::Range;
use std::sync::Arc;

use super::policy::Samples;
use super::timelines::{Timeline, Timelines};
use super::timing::{Timing, stopped};
use crate::symbolic::abstraction::Abstraction;
use crate::symbolic::halt::Fallible;
use crate::symbolic::store::{Candidate, SuccessorBuffer, Waiting};
use crate::symbolic::successor::{DiscreteState, SymbolicState, Zones};
use crate::zone::{
    Advanced, Block, Bound, ClockIndex, Keys, LANES, Lane, LocalPlan, Subsumption, trimmed,
};

/// Tells the tag of a step in local time from that of the same step in global time.
pub(super) const LOCAL_TAG: u32 = 0x2545_f491;
/// How many of a task's successors are compared with the ordinary ones.
const SAMPLES_PER_TASK: u32 = 16;

/// The local zones of the successors in one buffer. Aligned so that two workers never share a cache
/// line.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Payloads<T> {
    pub(super) blocks: Vec<Block<T>>,
    /// The blocks of each candidate's local zone; none if it has none.
    pub(super) places: Vec<Range<usize>>,
    pub(super) samples: Samples,
}

impl<T> Payloads<T> {
    pub fn clear(&mut self) {
        self.places.clear();
        self.samples = Samples::default();
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.blocks[..self.len()])
    }

    /// The number of blocks in use.
    pub(super) fn len(&self) -> usize {
        self.places.last().map_or(0, |place| place.end)
    }
}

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
        }
    }

    /// Starts on the symbolic state's zones, given the local zone of each that has one.
    pub(super) fn enter<'z>(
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
    pub(super) fn plan(&mut self, discrete: &DiscreteState<'_>, zones: &Zones<'_, T>) {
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
        payloads: &mut Payloads<T>,
    ) -> bool {
        // What the synchronised valuations cannot do now, another order of the actions does.
        if !self.possible || !(discrete.step.guard.iter()).all(|&it| zones.may_meet(zone, it)) {
            return false;
        }
        let start = payloads.len();
        let place = start..start + self.plan.target_size(zones.planned());
        if payloads.blocks.len() < place.end {
            (payloads.blocks).resize(place.end + place.end / 4, [T::default(); LANES]);
        }
        let (source, target) = (&self.sources[zone].0, &mut payloads.blocks[place.clone()]);
        match zones.advance_locally(source, &self.plan, target, keys) {
            Advanced::Empty => return false,
            Advanced::Drifted => payloads.places.push(start..start),
            Advanced::Whole => payloads.places.push(place),
        }
        true
    }

    /// Applies the current step, which has this tag and weight, to each zone of a group.
    pub fn send(
        &mut self,
        discrete: &DiscreteState<'_>,
        zones: &mut Zones<'_, T>,
        group: &[Waiting],
        (tag, weight): (u32, u32),
        buffer: &mut SuccessorBuffer<T>,
        payloads: &mut Payloads<T>,
    ) {
        self.plan(discrete, zones);
        for (zone, source) in group.iter().enumerate() {
            let candidate = Candidate {
                parent: source.node,
                tag,
                rank: source.rank.saturating_add(weight),
            };
            self.send_one(zone, discrete, zones, candidate, buffer, payloads);
        }
        buffer.seal(&discrete.step.target);
    }

    /// Under [`Subsumption::Inclusion`] the stored zones must also cover what extrapolation added
    /// to the source, so the ordinary successor follows unless the local one includes it.
    fn send_one(
        &self,
        zone: usize,
        discrete: &DiscreteState<'_>,
        zones: &mut Zones<'_, T>,
        candidate: Candidate,
        buffer: &mut SuccessorBuffer<T>,
        payloads: &mut Payloads<T>,
    ) {
        let keys = &mut buffer.keys;
        let local = keys.len();
        let advanced = self.advance(zone, discrete, zones, keys, payloads);
        let (ordinary, covers) = (keys.len(), self.subsumption == Subsumption::Inclusion);
        if advanced {
            let tag = candidate.tag ^ LOCAL_TAG;
            buffer.candidates.push(Candidate { tag, ..candidate });
        }
        let sampled = advanced && self.sources[zone].1 && payloads.samples.taken < SAMPLES_PER_TASK;
        if !sampled && !covers {
            return;
        }
        let (larger, included) = match (advanced, zones.advance(zone, keys)) {
            (_, false) => (true, true),
            (false, true) => (false, false),
            (true, true) => {
                let [local, ordinary] = [local, ordinary].map(|key| trimmed(keys.from(key)));
                let order = (zones.kernels.compare)(ordinary, local);
                (order.below && !order.above, order.below)
            }
        };
        payloads.samples.taken += u32::from(sampled);
        payloads.samples.larger += u32::from(sampled && larger);
        debug_assert!(included || covers, "a local successor misses valuations");
        if included {
            keys.truncate(ordinary);
        } else {
            buffer.candidates.push(candidate);
            payloads.places.push(payloads.len()..payloads.len());
        }
    }
}
