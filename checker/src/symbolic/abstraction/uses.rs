//! Where clocks are compared, and how far back each comparison matters.

use hashbrown::HashSet;

use super::{Assumptions, Requirements};
use crate::limits::poll;
use crate::network::ProcessId;
use crate::support::index::Id;
use crate::symbolic::compile::{Condition, EffectsId, LocationIndex, Operand, System, Varying};
use crate::zone::{Bound, ClockIndex, Constraint};

/// No comparison at all.
pub(crate) const UNUSED: i64 = -1;

/// A clock is compared with constants up to these.
#[derive(Clone, Copy, Debug)]
pub(super) struct Use {
    /// The location of the comparison; `None` for all.
    pub location: Option<LocationIndex>,
    pub clock: ClockIndex,
    pub lower: i64,
    pub upper: i64,
}

/// The LU bounds of one clock, in one location or in a whole discrete state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LuBounds {
    pub clock: ClockIndex,
    /// The largest lower and upper bound that the clock may still meet, or [`UNUSED`].
    pub lower: i64,
    pub upper: i64,
    /// The invariant's known upper bound.
    pub ceiling: Bound,
}

impl LuBounds {
    pub(super) fn nothing(clock: ClockIndex) -> Self {
        Self {
            clock,
            lower: UNUSED,
            upper: UNUSED,
            ceiling: Bound::INFINITY,
        }
    }

    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
        Self {
            clock: self.clock,
            lower: self.lower.max(other.lower),
            upper: self.upper.max(other.upper),
            ceiling: self.ceiling.min(other.ceiling),
        }
    }
}

/// All the comparisons of a network and of a search's [`Requirements`].
#[derive(Default)]
pub(super) struct Uses<'s> {
    pub clocks: Vec<Use>,
    /// The uses of bounds that vary, which are not among those.
    pub varying: Vec<(Use, &'s Varying)>,
    pub diagonals: Vec<(Option<LocationIndex>, &'s Varying)>,
}

/// A location in which some process must be for the condition to hold.
fn required_location(system: &System<'_>, condition: &Condition) -> Option<LocationIndex> {
    match condition {
        Condition::Within(test) if test.width == 0 => {
            let process = test
                .cell
                .0
                .checked_sub(system.location_cell(ProcessId(0)).0)?;
            Some(
                system
                    .locations_of(ProcessId(process))
                    .at(test.low as usize),
            )
        }
        Condition::All(parts) => parts
            .iter()
            .find_map(|part| required_location(system, part)),
        _ => None,
    }
}

/// Whether the evaluation of a condition is valid in every state.
fn cannot_fail(condition: &Condition) -> bool {
    match condition {
        Condition::Within(_) | Condition::Fixed(_) => true,
        Condition::Varying(it) => {
            let clocks = std::iter::once(&it.clock).chain(&it.minus);
            (clocks.map(|clock| clock.address).chain([it.bound]))
                .all(|operand| matches!(operand, Operand::Constant(_)))
        }
        Condition::All(parts) | Condition::Any(parts) => parts.iter().all(cannot_fail),
        _ => false,
    }
}

/// A location outside which a part of a condition does not matter.
#[derive(Clone, Copy)]
struct Confinement {
    /// To the truth of the whole, as `P.a` in `x > 5 && P.a`.
    truth: Option<LocationIndex>,
    /// To that, nor to whether the whole is invalid: a diagonal constraint can spare an invalid part after it.
    validity: Option<LocationIndex>,
}

impl Confinement {
    fn to(location: Option<LocationIndex>) -> Self {
        Self {
            truth: location,
            validity: location,
        }
    }
}

impl<'s> Uses<'s> {
    pub fn new(
        system: &'s System<'_>,
        assumptions: &Assumptions,
        requirements: &Requirements<'s>,
    ) -> Self {
        let mut uses = Self::default();
        // A transition that blocks another is tested for falsehood, target invariant and all.
        let both = requirements.maximal || system.has_priorities;
        for (index, location) in system.locations.iter().enumerate() {
            let here = Some(LocationIndex::at(index));
            location
                .ceilings
                .iter()
                .for_each(|&ceiling| uses.constraint(here, ceiling, both));
            for part in &location.invariant {
                uses.condition(system, assumptions, Confinement::to(here), part, both);
            }
        }
        for edge in &system.edges {
            let (here, both) = (Some(edge.source), both || edge.refutable);
            edge.constraints
                .iter()
                .for_each(|&guard| uses.constraint(here, guard, both));
            for part in &edge.tests {
                uses.condition(system, assumptions, Confinement::to(here), part, both);
            }
        }
        for &(condition, refuted) in &requirements.conditions {
            uses.condition(
                system,
                assumptions,
                Confinement::to(None),
                condition,
                refuted,
            );
        }
        for measured in &requirements.clocks {
            let location = measured
                .when
                .and_then(|condition| required_location(system, condition));
            uses.clocks.push(Use {
                location,
                clock: measured.clock,
                lower: measured.lower,
                upper: measured.upper,
            });
        }
        uses
    }

    pub fn add(
        &mut self,
        location: Option<LocationIndex>,
        clock: ClockIndex,
        value: i64,
        lower: bool,
        upper: bool,
    ) {
        let used = |side: bool| if side { value.max(UNUSED) } else { UNUSED };
        self.clocks.push(Use {
            location,
            clock,
            lower: used(lower),
            upper: used(upper),
        });
    }

    fn constraint(&mut self, location: Option<LocationIndex>, constraint: Constraint, both: bool) {
        let from_above = constraint.right == ClockIndex::ZERO;
        let clock = if from_above {
            constraint.left
        } else {
            constraint.right
        };
        self.add(
            location,
            clock,
            constraint.bound.value().abs(),
            both || !from_above,
            both || from_above,
        );
    }

    fn condition(
        &mut self,
        system: &System<'_>,
        assumptions: &Assumptions,
        mut confinement: Confinement,
        condition: &'s Condition,
        both: bool,
    ) {
        poll();
        let location = (confinement.truth).or_else(|| required_location(system, condition));
        match condition {
            Condition::Fixed(constraint) => self.constraint(location, *constraint, both),
            Condition::Varying(varying) if varying.minus.is_some() => {
                self.diagonals.push((confinement.validity, varying))
            }
            Condition::Varying(varying) => {
                let value = varying.values.high.min(assumptions.limits[varying.slot]);
                for clock in varying.clock.span.clocks(system.network.clocks.len()) {
                    self.add(
                        location,
                        clock,
                        value,
                        both || !varying.from_above,
                        both || varying.from_above,
                    );
                    self.varying
                        .extend(self.clocks.pop().map(|used| (used, &**varying)));
                }
            }
            Condition::All(parts) | Condition::Any(parts) => {
                confinement.truth = location;
                if confinement.validity.is_none() && cannot_fail(condition) {
                    confinement.validity = required_location(system, condition);
                }
                for part in parts {
                    self.condition(system, assumptions, confinement, part, both);
                    if confinement.validity.is_none() && matches!(condition, Condition::All(_)) {
                        confinement.validity = required_location(system, part);
                    }
                }
            }
            _ => {}
        }
    }
}

/// The edges into each location, by their source and their effect on clocks.
pub(super) struct Predecessors<'s> {
    system: &'s System<'s>,
    edges: Vec<Vec<(LocationIndex, EffectsId)>>,
    seen: Vec<u32>,
    floods: u32,
}

impl<'s> Predecessors<'s> {
    pub fn new(system: &'s System<'s>) -> Self {
        let mut edges = vec![Vec::new(); system.locations.len()];
        let mut distinct = HashSet::new();
        for edge in &system.edges {
            if distinct.insert((edge.source, edge.target, edge.effects)) {
                edges[edge.target].push((edge.source, edge.effects));
            }
        }
        Self {
            system,
            edges,
            seen: vec![0; system.locations.len()],
            floods: 0,
        }
    }

    /// Spreads values backwards along the edges that set none of the clocks, and reports the
    /// largest that reaches each location (Behrmann, Bouyer, Fleury and Larsen, 2003).
    pub fn flood(
        &mut self,
        clocks: &[ClockIndex],
        mut sources: Vec<(i64, LocationIndex)>,
        mut reach: impl FnMut(LocationIndex, i64),
    ) {
        self.floods += 1;
        sources.sort_unstable_by(|a, b| b.cmp(a));
        let mut stack = Vec::new();
        for (value, location) in sources.into_iter().take_while(|&(value, _)| value > UNUSED) {
            stack.push(location);
            while let Some(location) = stack.pop() {
                poll();
                if std::mem::replace(&mut self.seen[location], self.floods) == self.floods {
                    continue;
                }
                reach(location, value);
                for &(source, effects) in &self.edges[location] {
                    let kills = &self.system.effects[effects].kills;
                    if !clocks.iter().any(|clock| kills.contains(clock)) {
                        stack.push(source);
                    }
                }
            }
        }
    }
}
