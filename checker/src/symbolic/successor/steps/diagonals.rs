//! Steps in a network that compares clock differences: the discrete state holds the class of each.

use super::{Steps, Visitor};
use crate::limits::poll;
use crate::symbolic::compile::decided;
use crate::symbolic::halt::{Fallible, Refinement, SlotId};
use crate::symbolic::successor::DiscreteState;
use crate::zone::{ClockIndex, Constraint};

impl Steps {
    /// Splits the step by the class that each tracked difference, from this one on, falls in.
    /// The memory keeps the source's classes until all the new ones are chosen.
    pub(super) fn classify<'s>(
        &mut self,
        index: usize,
        classes: &mut Vec<i32>,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        poll();
        let abstraction = discrete.abstraction;
        let Some(diagonal) = abstraction.diagonals.get(index) else {
            let mark = discrete.machine.log.len();
            for (diagonal, &class) in abstraction.diagonals.iter().zip(&*classes) {
                discrete.machine.set(diagonal.cell, class);
            }
            self.arrive(discrete, visitor)?;
            discrete.machine.undo(mark);
            return Ok(());
        };
        let (x, y) = (
            discrete.machine.origin(diagonal.x),
            discrete.machine.origin(diagonal.y),
        );
        let thresholds = diagonal.thresholds.iter();
        let before: Vec<_> = match (x, y) == ((diagonal.x, 0), (diagonal.y, 0)) {
            true => Vec::new(),
            false => thresholds
                .map(|&bound| discrete.pull_back(Constraint::new(diagonal.x, diagonal.y, bound)))
                .collect(),
        };
        let memory = &discrete.machine.memory;
        let possible = if !diagonal.is_active(discrete.system, memory) {
            0..=0
        } else if before.is_empty() {
            let class = memory[diagonal.cell] as usize;
            class..=class
        } else if x.0 != y.0 && x.0 != ClockIndex::ZERO && y.0 != ClockIndex::ZERO {
            let mut class = 0;
            for &threshold in &before {
                class += usize::from(!discrete.diagonal(threshold, memory)?);
            }
            class..=class
        } else if x.0 != y.0 && x.1.max(y.1) > abstraction.assumptions.limits[SlotId::ASSIGNED] {
            return Err(Refinement::Limit {
                slot: SlotId::ASSIGNED,
                value: x.1.max(y.1),
            }
            .into());
        } else {
            let least = before.partition_point(|&threshold| decided(threshold) == Some(false));
            least..=before.partition_point(|&threshold| decided(threshold) != Some(true))
        };
        let guard = discrete.step.guard.len();
        for class in possible.clone() {
            discrete
                .step
                .guard
                .extend((class > *possible.start()).then(|| before[class - 1].negated()));
            discrete
                .step
                .guard
                .extend((class < *possible.end()).then(|| before[class]));
            if discrete.step.guard.len() == guard || visitor.admits(&discrete.step.guard) {
                classes.push(class as i32);
                self.classify(index + 1, classes, discrete, visitor)?;
                classes.pop();
            }
            discrete.step.guard.truncate(guard);
        }
        Ok(())
    }
}
