//! Steps in a network with priorities: each is taken only where none of higher priority is enabled.

use super::{Opener, Steps, Visitor, excluding};
use crate::symbolic::halt::Fallible;
use crate::symbolic::successor::DiscreteState;
use crate::zone::Constraint;

/// The priority of a step: that of its channel, then that of its processes.
pub(super) type Priority = (i32, i32);

/// What is done with a step, in a network with priorities.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Pass {
    /// Visit the step, blocked or not.
    #[default]
    Plain,
    /// Note where the step blocks others.
    Survey,
    /// Visit the parts of the step that nothing blocks.
    Unblocked,
}

/// Lets a survey find the steps that block others outside the zones too.
struct Everywhere;

impl<'s> Visitor<'s> for Everywhere {
    fn admits(&mut self, _: &[Constraint]) -> bool {
        true
    }

    fn visit(&mut self, _: &mut DiscreteState<'s>) -> Fallible {
        unreachable!("a survey visits nothing")
    }
}

impl Steps {
    /// Notes where each step blocks others.
    pub(super) fn survey<'s>(
        &mut self,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        self.blockers.clear();
        match discrete.abstraction.repeats {
            true => self.run(Pass::Survey, None, discrete, &mut Everywhere),
            false => self.run(Pass::Survey, None, discrete, visitor),
        }
    }

    /// Visits the steps of one opener, which only block each other.
    pub fn each_of_alone<'s>(
        &mut self,
        opener: Opener,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        self.blockers.clear();
        for pass in [Pass::Survey, Pass::Unblocked] {
            self.pass = pass;
            self.each_of(opener, discrete, visitor)?;
        }
        Ok(())
    }

    /// Does with the step what the [pass](Pass) asks.
    pub(super) fn deliver_by_priority<'s>(
        &mut self,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        let processes = &discrete.system.network.processes;
        let movers = discrete
            .step
            .edges
            .iter()
            .map(|&edge| discrete.edge(edge).process);
        let highest = movers
            .map(|process| processes[process.index()].priority)
            .max();
        let priority = (self.channel_priority, highest.unwrap_or(0));
        if self.pass == Pass::Survey {
            let mut enabling = Vec::new();
            if discrete.enabling(&mut enabling) {
                self.blockers.push((priority, enabling));
            }
            return Ok(());
        }
        let higher = self.blockers.iter().filter(|blocker| blocker.0 > priority);
        for mut piece in excluding(discrete, higher.map(|blocker| &blocker.1[..]), visitor) {
            std::mem::swap(&mut discrete.step.guard, &mut piece);
            visitor.visit(discrete)?;
            discrete.step.guard = piece;
        }
        Ok(())
    }
}
