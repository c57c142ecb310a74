//! Invariants that depend on variables are evaluated again only if one of those has been written.

use super::discrete::DiscreteState;
use crate::symbolic::halt::Fallible;
use crate::zone::Constraint;

impl DiscreteState<'_> {
    /// Fills in the step's invariant and its stopped clocks, which must be empty. Gives whether the
    /// integer tests hold.
    pub(super) fn evaluate_invariants(&mut self) -> Fallible<bool> {
        let (watchers, log) = (&self.abstraction.watchers.of_cell, self.machine.log.iter());
        let written = log.fold(0, |all, &(cell, _)| all | watchers[cell]);
        self.stale |= written;
        let mut invariant = std::mem::take(&mut self.step.invariant);
        let holds = self.collect_invariants(&mut invariant);
        self.step.invariant = invariant;
        if matches!(holds, Ok(true)) {
            self.stale = written;
        }
        holds
    }

    #[inline(always)]
    fn collect_invariants(&mut self, invariant: &mut Vec<Constraint>) -> Fallible<bool> {
        for (index, &process) in self.system.watched.iter().enumerate() {
            let (parts, before) = (
                &self.location(process).invariant,
                (invariant.len(), self.step.stopped.len()),
            );
            if parts.is_empty() {
                continue;
            }
            let is_stale = self.stale >> (index % 64) & 1 != 0;
            if (is_stale || cfg!(debug_assertions)) && !self.all_hold(parts, invariant)? {
                debug_assert!(is_stale, "a watcher lacks a cell");
                return Ok(false);
            }
            let (constraints, stopped) = &mut self.invariants[index];
            let found = (&invariant[before.0..], &self.step.stopped[before.1..]);
            if is_stale {
                found.0.clone_into(constraints);
                found.1.clone_into(stopped);
            } else if cfg!(debug_assertions) {
                assert_eq!(
                    found,
                    (&constraints[..], &stopped[..]),
                    "a watcher lacks a cell"
                );
            } else {
                constraints.iter().for_each(|&it| invariant.push(it));
                self.step.stopped.extend(&*stopped);
            }
        }
        Ok(true)
    }
}
