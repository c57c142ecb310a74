//! What a step asks of the timelines that it is on.

use std::sync::Arc;

use bitvec::prelude::{BitVec, bitvec};

use super::timelines::{Timeline, Timelines};
use crate::network::Urgency;
use crate::symbolic::compile::decided;
use crate::symbolic::halt::Fallible;
use crate::symbolic::successor::DiscreteState;
use crate::zone::{ClockIndex, Constraint};

/// A discrete state and a step out of it, in terms of timelines.
pub(super) struct Timing {
    pub timelines: Arc<Timelines>,
    /// The upper bounds of the source's invariant, each with the timeline that must keep to it.
    ceilings: Vec<(Timeline, Constraint)>,
    /// The timelines on which no time may pass in the source, in order.
    pub stopped: Vec<Timeline>,
    /// The timelines that the step is on, as a list and as a set.
    pub touched: Vec<Timeline>,
    is_touched: BitVec,
    /// What their invariants ask of the clocks before the step.
    pub bounds: Vec<Constraint>,
}

impl Timing {
    pub fn new(timelines: Arc<Timelines>) -> Self {
        Self {
            is_touched: bitvec![0; timelines.count],
            timelines,
            ceilings: Vec::new(),
            stopped: Vec::new(),
            touched: Vec::new(),
            bounds: Vec::new(),
        }
    }

    #[inline]
    pub fn is_touched(&self, timeline: Timeline) -> bool {
        self.is_touched[timeline]
    }

    /// Starts on the current discrete state.
    pub fn enter(&mut self, discrete: &mut DiscreteState<'_>) -> Fallible {
        discrete.stay()?;
        let (system, timelines) = (discrete.system, &*self.timelines);
        self.ceilings.clear();
        for (process, &home) in system.processes().zip(&timelines.homes) {
            let location = &system.locations[system.location_of(process, &discrete.machine.memory)];
            (self.ceilings).extend(location.ceilings.iter().map(|&ceiling| (home, ceiling)));
        }
        let ceilings = (discrete.step.invariant.iter()).filter(|it| it.right == ClockIndex::ZERO);
        (self.ceilings).extend(ceilings.map(|&it| (timelines.keepers[it.left.index()], it)));
        stopped(timelines, discrete, &mut self.stopped);
        Ok(())
    }

    /// Takes in the current step. Returns false if no valuation can take it.
    #[inline]
    pub fn step(&mut self, discrete: &DiscreteState<'_>) -> bool {
        for timeline in self.touched.drain(..) {
            self.is_touched.set(timeline, false);
        }
        for &edge in &discrete.step.edges {
            for &timeline in self.timelines.of(&discrete.system.edges[edge]) {
                if !self.is_touched.replace(timeline, true) {
                    self.touched.push(timeline);
                }
            }
        }
        self.bounds.clear();
        for &(timeline, ceiling) in &self.ceilings {
            if self.is_touched[timeline] {
                self.bounds.push(ceiling);
            }
        }
        // A lower bound in an invariant holds for good once it holds on arrival.
        for &floor in &discrete.step.invariant {
            if floor.left == ClockIndex::ZERO
                && self.is_touched[self.timelines.keepers[floor.right.index()]]
            {
                let before = discrete.pull_back(floor);
                match decided(before) {
                    Some(true) => {}
                    Some(false) => return false,
                    None => self.bounds.push(before),
                }
            }
        }
        true
    }
}

/// Lists, in order, the timelines on which no time may pass in the target of the current step.
#[inline]
pub(super) fn stopped(
    timelines: &Timelines,
    discrete: &DiscreteState<'_>,
    list: &mut Vec<Timeline>,
) {
    list.clear();
    if discrete.step.can_delay {
        return;
    }
    if let Some(urgency) = timelines.urgency {
        return list.push(urgency);
    }
    let system = discrete.system;
    for (process, &home) in system.processes().zip(&timelines.homes) {
        let location = &system.locations[system.location_of(process, &discrete.machine.memory)];
        list.extend((location.urgency != Urgency::Normal).then_some(home));
    }
    list.sort_unstable();
    list.dedup();
}
