//! What a step asks of the timelines that it is on.

use std::sync::Arc;

use bitvec::prelude::{BitVec, bitvec};

use super::timelines::{Timeline, Timelines};
use crate::compile::decided;
use crate::halt::Flow;
use crate::network::Urgency;
use crate::successor::Position;
use crate::zone::{Axis, Constraint};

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

    /// Starts on the position's source.
    pub fn enter(&mut self, position: &mut Position<'_>) -> Flow {
        position.stay()?;
        let (system, timelines) = (position.system, &*self.timelines);
        self.ceilings.clear();
        for (process, &home) in (0..).zip(&timelines.homes) {
            let spot = &system.spots[system.spot_of(process, &position.machine.memory)];
            (self.ceilings).extend(spot.ceilings.iter().map(|&ceiling| (home, ceiling)));
        }
        let ceilings = (position.step.invariant.iter()).filter(|it| it.right == Axis::ZERO);
        (self.ceilings).extend(ceilings.map(|&it| (timelines.keepers[it.left.index()], it)));
        stopped(timelines, position, &mut self.stopped);
        Ok(())
    }

    /// Takes in the position's step. Returns false if no valuation can take it.
    #[inline]
    pub fn step(&mut self, position: &Position<'_>) -> bool {
        for timeline in self.touched.drain(..) {
            self.is_touched.set(timeline, false);
        }
        for &action in &position.step.actions {
            for &timeline in self.timelines.of(&position.system.actions[action as usize]) {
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
        for &floor in &position.step.invariant {
            if floor.left == Axis::ZERO
                && self.is_touched[self.timelines.keepers[floor.right.index()]]
            {
                let before = position.pull_back(floor);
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

/// Lists, in order, the timelines on which no time may pass in the target of the position's step.
#[inline]
pub(super) fn stopped(timelines: &Timelines, position: &Position<'_>, list: &mut Vec<Timeline>) {
    list.clear();
    if position.step.can_delay {
        return;
    }
    if let Some(urgency) = timelines.urgency {
        return list.push(urgency);
    }
    let system = position.system;
    for (process, &home) in (0..).zip(&timelines.homes) {
        let spot = &system.spots[system.spot_of(process, &position.machine.memory)];
        list.extend((spot.urgency != Urgency::Normal).then_some(home));
    }
    list.sort_unstable();
    list.dedup();
}
