//! Evaluates state formulas: where in a zone one holds.

use super::SymbolicState;
use super::discrete::{DiscreteState, Resolved};
use super::steps::Visitor;
use super::zones::Zones;
use crate::network::leaves;
use crate::symbolic::compile::{Condition, decided};
use crate::symbolic::halt::{Fallible, enough, stopped_early};
use crate::zone::{ClockIndex, Constraint, Dbm, Lane};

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

    /// Whether the formula is known to hold only in deadlocks.
    pub fn needs_deadlock(&self) -> bool {
        match self {
            Self::All(parts) => parts.iter().any(Self::needs_deadlock),
            Self::Any(parts) => parts.iter().all(Self::needs_deadlock),
            other => *other == Self::Deadlock(true),
        }
    }

    /// The parts of the formula that are neither conjunctions nor disjunctions.
    pub fn atoms(&self) -> impl Iterator<Item = &Self> {
        leaves(self, |formula| match formula {
            Self::All(parts) | Self::Any(parts) => Some(parts),
            _ => None,
        })
    }
}

impl DiscreteState<'_> {
    /// Evaluates a condition's integer parts in the memory.
    #[inline]
    pub fn residual(&mut self, condition: &Condition) -> Fallible<Residual> {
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

    fn junction(&mut self, conjunction: bool, parts: &[Condition]) -> Fallible<Residual> {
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
    pub stopped: Vec<ClockIndex>,
    pub can_delay: bool,
}

impl Stay {
    pub fn runs(&self, clock: ClockIndex) -> bool {
        self.can_delay && clock != ClockIndex::ZERO && !self.stopped.contains(&clock)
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
        result.sort_by_key(|it| it.left != ClockIndex::ZERO && it.right != ClockIndex::ZERO);
        Some(result)
    }
}

/// The valuations of a discrete state that are no deadlock: a union of conjunctions.
pub(crate) type NotDeadlocked = Vec<Vec<Constraint>>;

struct EnablingSets<'a, 's, T> {
    zones: &'a mut Zones<'s, T>,
    stay: &'a Stay,
    prune: bool,
    guard: Vec<Constraint>,
    not_deadlocked: NotDeadlocked,
}

impl<'s, T: Lane> Visitor<'s> for EnablingSets<'_, 's, T> {
    fn admits(&mut self, guard: &[Constraint]) -> bool {
        !self.prune || self.zones.admits(guard)
    }

    fn visit(&mut self, discrete: &mut DiscreteState<'s>) -> Fallible {
        self.guard.clear();
        if discrete.step.fault.is_none()
            && discrete.enabling(&mut self.guard)
            && let Some(set) = self.stay.leading_to(&self.guard)
        {
            if set.is_empty() {
                self.not_deadlocked = vec![set];
                return enough();
            }
            self.not_deadlocked.push(set);
        }
        Ok(())
    }
}

/// The clocks that matter in one discrete state, numbered from 0 for a [`Dbm`].
pub(crate) struct Space(Vec<ClockIndex>);

impl Space {
    pub fn index(&self, clock: ClockIndex) -> ClockIndex {
        ClockIndex(self.0.binary_search(&clock).expect("the clock is active") as u32)
    }

    pub fn local(&self, constraint: Constraint) -> Constraint {
        Constraint::new(
            self.index(constraint.left),
            self.index(constraint.right),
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

    pub fn global(&self, it: Constraint) -> Constraint {
        Constraint::new(self.0[it.left.index()], self.0[it.right.index()], it.bound)
    }

    pub fn constraints(&self, zone: &Dbm) -> Vec<Constraint> {
        zone.constraints().map(|it| self.global(it)).collect()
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
    pub fn restrict(
        &self,
        zones: Vec<Dbm>,
        formula: &Residual,
        not_deadlocked: &NotDeadlocked,
    ) -> Vec<Dbm> {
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
            Residual::Deadlock(true) => return self.outside(zones, not_deadlocked),
            Residual::Deadlock(false) => {
                not_deadlocked.iter().flat_map(|set| within(set)).collect()
            }
            Residual::All(parts) => {
                return parts.iter().fold(zones, |zones, part| {
                    self.restrict(zones, part, not_deadlocked)
                });
            }
            Residual::Any(parts) => parts
                .iter()
                .flat_map(|part| self.restrict(zones.clone(), part, not_deadlocked))
                .collect(),
        };
        Dbm::maximal(all)
    }
}

impl<T: Lane> SymbolicState<'_, T> {
    /// How time passes in the source.
    pub fn stay(&mut self) -> Fallible<Stay> {
        self.discrete.stay()?;
        let step = &self.discrete.step;
        Ok(Stay {
            invariant: self.discrete.invariant().collect(),
            stopped: step.stopped.clone(),
            can_delay: step.can_delay,
        })
    }

    /// The valuations that are no deadlock. With `prune`, that is only right within the zones, and
    /// only if they are closed under delays.
    pub fn not_deadlocked(&mut self, stay: &Stay, prune: bool) -> Fallible<NotDeadlocked> {
        let (guard, not_deadlocked) = Default::default();
        let mut sets = EnablingSets {
            zones: &mut self.zones,
            stay,
            prune,
            guard,
            not_deadlocked,
        };
        // A step that is blocked is blocked by one that can be taken.
        stopped_early((self.steps).each_ignoring_priority(&mut self.discrete, &mut sets))?;
        Ok(sets.not_deadlocked)
    }

    /// Whether a zone, within the invariant, is known at a glance to lie in one of the sets.
    pub fn plainly_has_no_deadlock(
        &self,
        zone: usize,
        stay: &Stay,
        not_deadlocked: &NotDeadlocked,
    ) -> bool {
        let implied = |&it: &Constraint| self.zones.implies(zone, &stay.invariant, it);
        not_deadlocked.iter().any(|set| set.iter().all(implied))
    }

    /// False only if the formula holds nowhere in the zone.
    pub fn may_hold(
        &self,
        zone: usize,
        formula: &Residual,
        stay: &Stay,
        not_deadlocked: &NotDeadlocked,
    ) -> bool {
        match formula {
            Residual::Constant(value) => *value,
            Residual::Constraint(constraint) => self.zones.may_meet(zone, *constraint),
            Residual::Deadlock(wanted) => {
                !wanted || !self.plainly_has_no_deadlock(zone, stay, not_deadlocked)
            }
            Residual::All(parts) => parts
                .iter()
                .all(|part| self.may_hold(zone, part, stay, not_deadlocked)),
            Residual::Any(parts) => parts
                .iter()
                .any(|part| self.may_hold(zone, part, stay, not_deadlocked)),
        }
    }

    pub fn space(&self) -> Space {
        Space(self.zones.clocks().collect())
    }

    /// The part of a zone that meets the invariant: one matrix, or none.
    pub fn within_invariant(&self, zone: usize, space: &Space, stay: &Stay) -> Vec<Dbm> {
        let clocks = || (0..).map(ClockIndex).zip(&space.0);
        let entries = clocks().flat_map(|(i, &left)| {
            clocks().filter_map(move |(j, &right)| {
                Some(Constraint::new(i, j, self.zones.bound(zone, left, right)?))
            })
        });
        let invariant = space.all_local(&stay.invariant);
        Dbm::from_constraints(space.0.len(), entries.chain(invariant))
            .into_iter()
            .collect()
    }
}
