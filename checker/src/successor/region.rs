//! Where in a zone a state formula holds.

use super::Cursor;
use super::position::{Position, Resolved};
use super::steps::Visitor;
use super::zones::Zones;
use crate::compile::{Condition, decided};
use crate::halt::{Flow, enough, stopped_early};
use crate::network::leaves;
use crate::zone::{Axis, Bound, Constraint, Dbm, Lane};

/// What is left of a condition once the discrete state is known.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Residual {
    Constant(bool),
    Constraint(Constraint),
    Deadlock(bool),
    All(Vec<Residual>),
    Any(Vec<Residual>),
}

impl Residual {
    pub const TRUE: Self = Self::Constant(true);

    pub fn mentions_deadlock(&self) -> bool {
        self.atoms().any(|atom| matches!(atom, Self::Deadlock(_)))
    }

    /// The parts of the formula that are neither conjunctions nor disjunctions.
    pub fn atoms(&self) -> impl Iterator<Item = &Self> {
        leaves(self, |formula| match formula {
            Self::All(parts) | Self::Any(parts) => Some(parts),
            _ => None,
        })
    }
}

impl Position<'_> {
    /// Evaluates a condition's integer parts in the memory.
    #[inline]
    pub fn residual(&mut self, condition: &Condition) -> Flow<Residual> {
        Ok(match condition {
            Condition::Constant(value) => Residual::Constant(*value),
            Condition::Within(test) => Residual::Constant(test.holds(&self.machine.memory)),
            Condition::Test(code) => Residual::Constant(self.test(*code)?),
            Condition::Fixed(constraint) => Residual::Constraint(*constraint),
            Condition::Varying(varying) => match self.resolve(varying)? {
                Resolved::Decided(value) => Residual::Constant(value),
                Resolved::Open(constraint) => Residual::Constraint(constraint),
            },
            Condition::Deadlock(wanted) => Residual::Deadlock(*wanted),
            Condition::All(parts) => self.junction(true, parts)?,
            Condition::Any(parts) => self.junction(false, parts)?,
            Condition::Rate(_) => unreachable!("queries were validated"),
        })
    }

    fn junction(&mut self, conjunction: bool, parts: &[Condition]) -> Flow<Residual> {
        let mut open = Vec::new();
        for part in parts {
            match self.residual(part)? {
                Residual::Constant(value) if value == conjunction => {}
                decided @ Residual::Constant(_) => return Ok(decided),
                other => open.push(other),
            }
        }
        Ok(match open.len() {
            0 => Residual::Constant(conjunction),
            1 => open.swap_remove(0),
            _ if conjunction => Residual::All(open),
            _ => Residual::Any(open),
        })
    }
}

/// How time passes in a discrete state.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stay {
    pub invariant: Vec<Constraint>,
    pub stopped: Vec<Axis>,
    pub can_delay: bool,
}

impl Stay {
    pub fn runs(&self, axis: Axis) -> bool {
        self.can_delay && axis != Axis::ZERO && !self.stopped.contains(&axis)
    }

    /// Whether time can pass for ever, while these constraints and the invariant go on holding.
    pub fn is_endless(&self, constraints: &[Constraint]) -> bool {
        let ends =
            |constraint: &Constraint| self.runs(constraint.left) && !self.runs(constraint.right);
        self.can_delay && !self.invariant.iter().chain(constraints).any(ends)
    }

    /// Among the valuations that meet the invariant, those from which some delay meets a guard that
    /// is not diagonal. It is exact: each upper bound must still hold when each lower bound is met.
    pub fn leading_to(&self, guard: &[Constraint]) -> Option<Vec<Constraint>> {
        let mut result = Vec::new();
        for &constraint in guard {
            if !self.runs(constraint.right) {
                let implied = |other: &Constraint| {
                    (other.left, other.right) == (constraint.left, constraint.right)
                        && other.bound <= constraint.bound
                };
                result.extend((!self.invariant.iter().any(implied)).then_some(constraint));
                continue;
            }
            for upper in guard
                .iter()
                .chain(&self.invariant)
                .filter(|upper| self.runs(upper.left))
            {
                let gap =
                    Constraint::new(upper.left, constraint.right, upper.bound + constraint.bound);
                match decided(gap) {
                    Some(true) => {}
                    Some(false) => return None,
                    None => result.push(gap),
                }
            }
        }
        // Splitting a zone along these in order then cuts no region in two: a difference is only
        // told apart where its clock is below its upper bound.
        result.sort_by_key(|it| it.left != Axis::ZERO && it.right != Axis::ZERO);
        Some(result)
    }
}

/// The valuations of a discrete state that are no deadlock: a union of conjunctions.
pub(crate) type Live = Vec<Vec<Constraint>>;

struct LiveSets<'a, 's, T> {
    zones: &'a mut Zones<'s, T>,
    stay: &'a Stay,
    prune: bool,
    guard: Vec<Constraint>,
    live: Live,
}

impl<'s, T: Lane> Visitor<'s> for LiveSets<'_, 's, T> {
    fn admits(&mut self, guard: &[Constraint]) -> bool {
        !self.prune || self.zones.admits(guard)
    }

    fn visit(&mut self, position: &mut Position<'s>) -> Flow {
        self.guard.clear();
        if position.step.fault.is_none()
            && position.enabling(&mut self.guard)
            && let Some(set) = self.stay.leading_to(&self.guard)
        {
            if set.is_empty() {
                self.live = vec![set];
                return enough();
            }
            self.live.push(set);
        }
        Ok(())
    }
}

/// The clocks that matter in one discrete state, numbered from 0 for a [`Dbm`].
pub(crate) struct Space(Vec<Axis>);

impl Space {
    pub fn axis(&self, axis: Axis) -> Axis {
        Axis(self.0.binary_search(&axis).expect("the clock is active") as u32)
    }

    pub fn local(&self, constraint: Constraint) -> Constraint {
        Constraint::new(
            self.axis(constraint.left),
            self.axis(constraint.right),
            constraint.bound,
        )
    }

    pub fn all_local(&self, constraints: &[Constraint]) -> Vec<Constraint> {
        constraints
            .iter()
            .map(|&constraint| self.local(constraint))
            .collect()
    }

    /// The valuations that meet some constraints.
    pub fn zone(&self, constraints: &[Constraint]) -> Option<Dbm> {
        Dbm::from_constraints(self.0.len(), self.all_local(constraints))
    }

    pub fn constraints(&self, zone: &Dbm) -> Vec<Constraint> {
        let global = |axis: Axis| self.0[axis.index()];
        zone.constraints()
            .map(|c| Constraint::new(global(c.left), global(c.right), c.bound))
            .collect()
    }

    /// The parts of some zones that lie in none of the sets.
    pub fn outside(&self, mut zones: Vec<Dbm>, sets: &[Vec<Constraint>]) -> Vec<Dbm> {
        for set in sets {
            let set = self.all_local(set);
            for zone in std::mem::take(&mut zones) {
                zone.subtract(&set, &mut zones);
            }
        }
        zones
    }

    /// Zones, which may overlap, that make up the part of some zones where a formula holds.
    pub fn restrict(&self, zones: Vec<Dbm>, formula: &Residual, live: &Live) -> Vec<Dbm> {
        let within = |set: &[Constraint]| {
            let set = self.all_local(set);
            zones
                .iter()
                .filter_map(move |zone| zone.clone().intersect(set.iter().copied()))
        };
        let all: Vec<_> = match formula {
            Residual::Constant(true) => return zones,
            Residual::Constant(false) => Vec::new(),
            Residual::Constraint(constraint) => within(&[*constraint]).collect(),
            Residual::Deadlock(true) => return self.outside(zones, live),
            Residual::Deadlock(false) => live.iter().flat_map(|set| within(set)).collect(),
            Residual::All(parts) => {
                return parts
                    .iter()
                    .fold(zones, |zones, part| self.restrict(zones, part, live));
            }
            Residual::Any(parts) => parts
                .iter()
                .flat_map(|part| self.restrict(zones.clone(), part, live))
                .collect(),
        };
        Dbm::maximal(all)
    }
}

impl<T: Lane> Cursor<'_, T> {
    /// How time passes in the source.
    pub fn stay(&mut self) -> Flow<Stay> {
        self.position.stay()?;
        let step = &self.position.step;
        Ok(Stay {
            invariant: self.position.invariant().collect(),
            stopped: step.stopped.clone(),
            can_delay: step.can_delay,
        })
    }

    /// The valuations that are no deadlock. With `prune`, that is only right within the zones, and
    /// only if they are closed under delays.
    pub fn live(&mut self, stay: &Stay, prune: bool) -> Flow<Live> {
        let (guard, live) = Default::default();
        let mut sets = LiveSets {
            zones: &mut self.zones,
            stay,
            prune,
            guard,
            live,
        };
        // A step that is blocked is blocked by one that can be taken.
        stopped_early((self.steps).each_ignoring_priority(&mut self.position, &mut sets))?;
        Ok(sets.live)
    }

    /// Whether a zone, within the invariant, is known at a glance to lie in one of the sets.
    pub fn is_plainly_live(&self, zone: usize, stay: &Stay, live: &Live) -> bool {
        let bound = |left, right| {
            self.zones
                .bound(zone, left, right)
                .unwrap_or(Bound::INFINITY)
        };
        let implied = |&Constraint {
                           left,
                           right,
                           bound: wanted,
                       }: &Constraint| {
            let floor = bound(Axis::ZERO, right).min(Bound::ZERO);
            let capped = |ceiling: &Constraint| {
                ceiling.left == left
                    && ceiling.right == Axis::ZERO
                    && ceiling.bound + floor <= wanted
            };
            bound(left, right) <= wanted || stay.invariant.iter().any(capped)
        };
        live.iter().any(|set| set.iter().all(implied))
    }

    /// False only if the formula holds nowhere in the zone.
    pub fn may_hold(&self, zone: usize, formula: &Residual, stay: &Stay, live: &Live) -> bool {
        match formula {
            Residual::Constant(value) => *value,
            Residual::Constraint(constraint) => self.zones.may_meet(zone, *constraint),
            Residual::Deadlock(wanted) => !wanted || !self.is_plainly_live(zone, stay, live),
            Residual::All(parts) => parts
                .iter()
                .all(|part| self.may_hold(zone, part, stay, live)),
            Residual::Any(parts) => parts
                .iter()
                .any(|part| self.may_hold(zone, part, stay, live)),
        }
    }

    pub fn space(&self) -> Space {
        Space(self.zones.axes().collect())
    }

    /// The part of a zone that meets the invariant: one matrix, or none.
    pub fn region(&self, zone: usize, space: &Space, stay: &Stay) -> Vec<Dbm> {
        let axes = || (0..).map(Axis).zip(&space.0);
        let entries = axes().flat_map(|(i, &left)| {
            axes().filter_map(move |(j, &right)| {
                Some(Constraint::new(i, j, self.zones.bound(zone, left, right)?))
            })
        });
        let invariant = space.all_local(&stay.invariant);
        Dbm::from_constraints(space.0.len(), entries.chain(invariant))
            .into_iter()
            .collect()
    }
}
