//! A quick proof, from the steps out of a discrete state, that it has no deadlock, or that no maximal
//! run ends in it.
//!
//! Time cannot pass for ever if the invariant has a ceiling. Then every delay can go on until it
//! meets one. So no valuation is a deadlock if some step asks nothing of the clocks beyond the
//! invariant, or if at each ceiling that the zones reach there is a step that asks only for what the
//! ceiling gives.

use super::discrete::DiscreteState;
use super::zones::Zones;
use crate::symbolic::halt::Fallible;
use crate::zone::{Bound, ClockIndex, Constraint, Lane};

#[derive(Default)]
pub(crate) struct Exits {
    /// The source's invariant; perhaps nothing if the source is urgent.
    invariant: Vec<Constraint>,
    /// The ceilings at which no step is known to be enabled, if a delay must end at one.
    ceilings: Vec<Constraint>,
    /// Time may pass for ever, for all that is known.
    may_wait: bool,
    is_proved: bool,
    enabling: Vec<Constraint>,
}

impl Exits {
    /// Starts on the source.
    #[inline]
    pub fn enter(&mut self, discrete: &mut DiscreteState<'_>) -> Fallible {
        self.invariant.clear();
        self.ceilings.clear();
        (self.may_wait, self.is_proved) = (false, false);
        if discrete.is_urgent() && discrete.system.watched.is_empty() {
            return Ok(());
        }
        discrete.stay_as_arrived()?;
        (discrete.invariant()).for_each(|constraint| self.invariant.push(constraint));
        if discrete.step.can_delay {
            let ceilings = self
                .invariant
                .iter()
                .filter(|it| it.right == ClockIndex::ZERO);
            (self.ceilings).extend(ceilings.filter(|_| discrete.step.stopped.is_empty()));
            self.may_wait = self.ceilings.is_empty();
        }
        Ok(())
    }

    /// Takes in the current step.
    #[inline]
    pub fn note(&mut self, discrete: &DiscreteState<'_>) {
        self.enabling.clear();
        if self.is_proved || !discrete.enabling(&mut self.enabling) {
            return;
        }
        let is_implied = |asked: &Constraint| {
            let is_tighter = |it: &Constraint| {
                (it.left, it.right) == (asked.left, asked.right) && it.bound <= asked.bound
            };
            self.invariant.iter().any(is_tighter)
        };
        let mut asked = self.enabling.iter().filter(|it| !is_implied(it));
        match (asked.next(), asked.next()) {
            (None, _) => self.is_proved = true,
            (Some(floor), None) if floor.left == ClockIndex::ZERO && !self.ceilings.is_empty() => {
                self.ceilings.retain(|ceiling| {
                    ceiling.left != floor.right
                        || ceiling.bound.is_strict()
                        || ceiling.bound + floor.bound < Bound::ZERO
                });
                self.is_proved = self.ceilings.is_empty();
            }
            _ => {}
        }
    }

    /// Whether the steps show that every run from some zones, which are closed under delays, goes on
    /// by an action.
    #[inline]
    pub fn is_proved<T: Lane>(&self, zones: &Zones<'_, T>) -> bool {
        !self.may_wait && self.rule_out_deadlock(zones)
    }

    /// Whether the steps show that some zones, which are closed under delays, have no deadlock.
    #[inline]
    pub fn rule_out_deadlock<T: Lane>(&self, zones: &Zones<'_, T>) -> bool {
        let is_out_of_reach = |ceiling: &Constraint| {
            let reached = Bound::new(-ceiling.bound.value(), false);
            let reached = Constraint::new(ClockIndex::ZERO, ceiling.left, reached);
            !ceiling.bound.is_strict()
                && !(0..zones.len()).any(|zone| zones.may_meet(zone, reached))
        };
        self.is_proved || !self.ceilings.is_empty() && self.ceilings.iter().all(is_out_of_reach)
    }
}
