//! The zones of the state that is being checked, and the one way by which a constraint gets to them.

use super::layout::{Layout, Values};
use super::table::Entry;
use crate::actions::Clocks;
use crate::constraint::{Bound, Constraint};
use crate::interpreter::Valid;
use crate::names;
use crate::zone::Zone;

pub struct Source<'s> {
    pub layout: &'s Layout<'s>,
    pub values: &'s Values,
    pub entry: &'s Entry,
    /// What is [open](Self::open) of the invariant.
    pub invariant: Vec<Constraint>,
    /// The invariant's upper bound on each clock of the entry.
    ceilings: Vec<Bound>,
    /// The entry's zones, within the invariant.
    pub zones: Vec<Zone>,
}

impl<'s> Source<'s> {
    pub fn new(
        layout: &'s Layout<'s>,
        values: &'s Values,
        entry: &'s Entry,
        invariant: &[Constraint],
    ) -> Valid<Self> {
        let mut source = Self {
            layout,
            values,
            entry,
            invariant: Vec::new(),
            ceilings: vec![Bound::INFINITY; entry.clocks.len()],
            zones: Vec::new(),
        };
        if let Some(invariant) = source.open(invariant) {
            let located = source.locate(&invariant)?;
            for it in located.iter().filter(|it| it.right == 0) {
                source.ceilings[it.left] = it.bound.min(source.ceilings[it.left]);
            }
            source
                .zones
                .extend(entry.zones.iter().filter_map(|it| it.and(&located)));
            source.invariant = invariant;
        }
        Ok(source)
    }

    /// The truth of a constraint, if the discrete state and its ceilings settle it.
    pub fn truth(&self, it: Constraint) -> Option<bool> {
        let is_implied = |it: Constraint| {
            (self.entry.position(it.left)).is_some_and(|at| self.ceilings[at] <= it.bound)
        };
        it.decided().or_else(|| match (it.left, it.right) {
            (_, 0) => is_implied(it).then_some(true),
            (0, _) => is_implied(it.negated()).then_some(false),
            _ => self.layout.truth(self.values, it),
        })
    }

    /// The constraints of a conjunction that are not [settled](Self::truth); or nothing, if one is false.
    pub fn open(&self, constraints: &[Constraint]) -> Option<Vec<Constraint>> {
        let mut open = Vec::new();
        for &it in constraints {
            match self.truth(it) {
                Some(truth) => truth.then_some(())?,
                None => open.push(it),
            }
        }
        Some(open)
    }

    /// Constraints over the clocks of the zones. It is a flaw if one is not within the bounds.
    pub fn locate(&self, constraints: &[Constraint]) -> Valid<Vec<Constraint>> {
        let is_within = |it: &Constraint| match (it.left, it.right) {
            (clock, 0) => it.bound.value() <= self.entry.bounds[clock].upper,
            (0, clock) => -it.bound.value() <= self.entry.bounds[clock].lower,
            _ => false,
        };
        let locate = |&it: &Constraint| {
            self.entry.locate(it).filter(is_within).ok_or_else(|| {
                let name = names::constraint(self.layout.network, it);
                match it.is_diagonal() {
                    true => format!("{name} is tested, but the certificate lacks its truth"),
                    false => format!("{name} is tested, which is beyond the certificate's bounds"),
                }
            })
        };
        constraints.iter().map(locate).collect()
    }

    /// What a conjunction asks of the zones, unless it is false.
    pub fn cut(&self, constraints: &[Constraint]) -> Valid<Option<Vec<Constraint>>> {
        self.open(constraints)
            .map(|it| self.locate(&it))
            .transpose()
    }
}

impl Clocks for Source<'_> {
    fn admits(&self, guard: &[Constraint]) -> Valid<bool> {
        let meets = |cut: Vec<_>| match cut[..] {
            [] => true,
            [only] => self.zones.iter().any(|zone| zone.admits(only)),
            _ => self.zones.iter().any(|zone| zone.and(&cut).is_some()),
        };
        Ok(self.cut(guard)?.is_some_and(meets))
    }

    fn needs_all_valid(&self) -> bool {
        true
    }
}
