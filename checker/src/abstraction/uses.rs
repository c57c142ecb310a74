//! Where clocks are compared, and how far back each comparison matters.

use hashbrown::HashSet;

use super::{Assumptions, Demand};
use crate::compile::{Condition, System, Varying};
use crate::limits::checkpoint;
use crate::zone::{Axis, Constraint};

/// No comparison at all.
pub(crate) const UNUSED: i64 = -1;

/// A clock is compared with constants up to these.
#[derive(Clone, Copy, Debug)]
pub(super) struct Use {
    /// Where; or everywhere.
    pub spot: Option<u32>,
    pub axis: Axis,
    pub lower: i64,
    pub upper: i64,
}

/// All the comparisons of a network and a demand.
#[derive(Default)]
pub(super) struct Uses<'s> {
    pub clocks: Vec<Use>,
    pub diagonals: Vec<(Option<u32>, &'s Varying)>,
}

/// A location in which some process must be for the condition to hold.
fn required_spot(system: &System<'_>, condition: &Condition) -> Option<u32> {
    match condition {
        Condition::Within(test) if test.width == 0 => {
            let process = test.cell.checked_sub(system.location_cell(0))?;
            Some(system.first_spot[process as usize] + test.low as u32)
        }
        Condition::All(parts) => parts.iter().find_map(|part| required_spot(system, part)),
        _ => None,
    }
}

impl<'s> Uses<'s> {
    pub fn new(system: &'s System<'_>, assumptions: &Assumptions, demand: &Demand<'s>) -> Self {
        let mut uses = Self::default();
        // A transition that blocks another is tested for falsehood, target invariant and all.
        let both = demand.maximal || system.has_priorities;
        for (index, spot) in system.spots.iter().enumerate() {
            let here = Some(index as u32);
            spot.ceilings
                .iter()
                .for_each(|&ceiling| uses.constraint(here, ceiling, both));
            for part in &spot.invariant {
                uses.condition(system, assumptions, here, part, both);
            }
        }
        for action in &system.actions {
            let (here, both) = (Some(action.source), both || action.refutable);
            action
                .constraints
                .iter()
                .for_each(|&guard| uses.constraint(here, guard, both));
            for part in &action.tests {
                uses.condition(system, assumptions, here, part, both);
            }
        }
        for &(condition, refuted) in &demand.conditions {
            uses.condition(system, assumptions, None, condition, refuted);
        }
        for measured in &demand.clocks {
            let spot = measured
                .when
                .and_then(|condition| required_spot(system, condition));
            uses.clocks.push(Use {
                spot,
                axis: measured.axis,
                lower: measured.lower,
                upper: measured.upper,
            });
        }
        uses
    }

    pub fn add(&mut self, spot: Option<u32>, axis: Axis, value: i64, lower: bool, upper: bool) {
        let used = |side: bool| if side { value.max(UNUSED) } else { UNUSED };
        self.clocks.push(Use {
            spot,
            axis,
            lower: used(lower),
            upper: used(upper),
        });
    }

    fn constraint(&mut self, spot: Option<u32>, constraint: Constraint, both: bool) {
        let from_above = constraint.right == Axis::ZERO;
        let axis = if from_above {
            constraint.left
        } else {
            constraint.right
        };
        self.add(
            spot,
            axis,
            constraint.bound.value().abs(),
            both || !from_above,
            both || from_above,
        );
    }

    fn condition(
        &mut self,
        system: &System<'_>,
        assumptions: &Assumptions,
        spot: Option<u32>,
        condition: &'s Condition,
        both: bool,
    ) {
        checkpoint();
        match condition {
            Condition::Fixed(constraint) => self.constraint(spot, *constraint, both),
            Condition::Varying(varying) if varying.minus.is_some() => {
                self.diagonals.push((spot, varying))
            }
            Condition::Varying(varying) => {
                let value = varying
                    .values
                    .high
                    .min(assumptions.limits[varying.slot as usize]);
                for axis in varying.clock.span.clocks(system.network.clocks.len()) {
                    self.add(
                        spot,
                        axis,
                        value,
                        both || !varying.from_above,
                        both || varying.from_above,
                    );
                }
            }
            Condition::All(parts) | Condition::Any(parts) => {
                // In `P.a && x > 5` the clock matters only on the way to `P.a`.
                let spot = spot.or_else(|| required_spot(system, condition));
                parts
                    .iter()
                    .for_each(|part| self.condition(system, assumptions, spot, part, both));
            }
            _ => {}
        }
    }
}

/// The edges into each spot, by their source and their effect on clocks.
pub(super) struct Predecessors<'s> {
    system: &'s System<'s>,
    edges: Vec<Vec<(u32, u32)>>,
    seen: Vec<u32>,
    floods: u32,
}

impl<'s> Predecessors<'s> {
    pub fn new(system: &'s System<'s>) -> Self {
        let mut edges = vec![Vec::new(); system.spots.len()];
        let mut distinct = HashSet::new();
        for action in &system.actions {
            if distinct.insert((action.source, action.target, action.effects)) {
                edges[action.target as usize].push((action.source, action.effects));
            }
        }
        Self {
            system,
            edges,
            seen: vec![0; system.spots.len()],
            floods: 0,
        }
    }

    /// Spreads values backwards along the edges that set none of the axes, and reports the largest
    /// that reaches each spot (Behrmann, Bouyer, Fleury and Larsen, 2003).
    pub fn flood(
        &mut self,
        axes: &[Axis],
        mut sources: Vec<(i64, u32)>,
        mut reach: impl FnMut(u32, i64),
    ) {
        self.floods += 1;
        sources.sort_unstable_by(|a, b| b.cmp(a));
        let mut stack = Vec::new();
        for (value, spot) in sources.into_iter().take_while(|&(value, _)| value > UNUSED) {
            stack.push(spot);
            while let Some(spot) = stack.pop() {
                checkpoint();
                if std::mem::replace(&mut self.seen[spot as usize], self.floods) == self.floods {
                    continue;
                }
                reach(spot, value);
                for &(source, effects) in &self.edges[spot as usize] {
                    let kills = &self.system.effects[effects as usize].kills;
                    if !axes.iter().any(|axis| kills.contains(axis)) {
                        stack.push(source);
                    }
                }
            }
        }
    }
}
