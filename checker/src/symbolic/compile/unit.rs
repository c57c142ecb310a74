//! Divides all clock constants by their common factor, where zones then fit narrower lanes.
//!
//! That only changes the unit of time. Searches and walks count in the [system's](System::unit), and
//! all that leaves them is multiplied back.

use num_integer::Integer;

use super::{Condition, System};
use crate::zone::{Bound, Constraint, largest_in_lane_of};

impl System<'_> {
    /// The goals must be all that will be tested.
    pub fn enlarge_unit<'g>(&mut self, goals: impl Iterator<Item = &'g mut Condition>) {
        let mut assignments = self.effects.iter().flat_map(|it| &it.assignments);
        if assignments.any(|it| it.largest > 0) {
            return;
        }
        let mut constraints = Vec::new();
        let mut are_known = true;
        for location in &mut self.locations {
            constraints.extend(&mut location.ceilings);
            are_known &= collect(&mut location.invariant, &mut constraints);
        }
        for edge in &mut self.edges {
            constraints.extend(&mut edge.constraints);
            are_known &= collect(&mut edge.tests, &mut constraints);
        }
        for goal in goals {
            are_known &= collect(std::slice::from_mut(goal), &mut constraints);
        }
        let constants = constraints.iter().map(|it| it.bound.value().abs());
        if let Some(unit) = useful_factor(constants).filter(|_| are_known) {
            for Constraint { bound, .. } in constraints {
                *bound = Bound::new(bound.value() / unit, bound.is_strict());
            }
            self.unit = unit;
        }
    }
}

/// Lists the constraints of some conditions. Gives whether they are all known ones.
fn collect<'c>(conditions: &'c mut [Condition], into: &mut Vec<&'c mut Constraint>) -> bool {
    conditions.iter_mut().all(|condition| match condition {
        Condition::Fixed(constraint) => {
            into.push(constraint);
            true
        }
        Condition::All(parts) | Condition::Any(parts) => collect(parts, into),
        other => !matches!(other, Condition::Varying(_)),
    })
}

fn useful_factor(constants: impl Iterator<Item = i64>) -> Option<i64> {
    let (factor, largest) = constants.fold((0, 0), |all: (i64, i64), it| {
        (all.0.gcd(&it), all.1.max(it))
    });
    let divided = largest.checked_div(factor)?;
    (largest_in_lane_of(divided) < largest_in_lane_of(largest)).then_some(factor)
}

#[test]
fn a_factor_is_used_only_for_a_narrower_lane() {
    let factor = |constants: &[i64]| useful_factor(constants.iter().copied());
    assert_eq!(factor(&[0, 15_000, 25_000]), Some(5_000));
    assert_eq!(factor(&[0, 15_000, 25_002]), None);
    assert_eq!(factor(&[150, 250]), None);
    assert_eq!(factor(&[0]), None);
}
