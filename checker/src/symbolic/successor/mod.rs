//! The successor function, which every search calls.
//!
//! It has a discrete half, [`Steps`], which runs guards and updates once for all the zones of a
//! discrete state, and a symbolic half, [`Zones`], which applies each step to each zone.

mod discrete;
mod evaluation;
mod exits;
mod invariants;
mod memo;
mod steps;
mod zones;

pub(crate) use discrete::DiscreteState;
pub(crate) use evaluation::{NotDeadlocked, Residual, Space, Stay};
pub(crate) use exits::Exits;
pub(crate) use steps::{Opener, Steps, Visitor};
pub(crate) use zones::Zones;

use crate::limits::poll;
use crate::network::ProcessId;
use crate::symbolic::abstraction::Abstraction;
use crate::symbolic::halt::Fallible;
use crate::zone::{Constraint, Lane};

/// A discrete state with some of its zones. Each worker has one, and loads one state after another.
pub(crate) struct SymbolicState<'s, T> {
    pub discrete: DiscreteState<'s>,
    pub zones: Zones<'s, T>,
    steps: Steps,
}

struct Expansion<'a, 's, T, F> {
    zones: &'a mut Zones<'s, T>,
    visit: F,
}

impl<'s, T: Lane, F> Visitor<'s> for Expansion<'_, 's, T, F>
where
    F: FnMut(&mut DiscreteState<'s>, &mut Zones<'s, T>) -> Fallible,
{
    #[inline(always)]
    fn admits(&mut self, guard: &[Constraint]) -> bool {
        self.zones.admits(guard)
    }

    #[inline(always)]
    fn visit(&mut self, discrete: &mut DiscreteState<'s>) -> Fallible {
        (self.visit)(discrete, self.zones)
    }
}

impl<'s, T: Lane> SymbolicState<'s, T> {
    pub fn new(abstraction: &'s Abstraction<'s>) -> Self {
        Self {
            discrete: DiscreteState::new(abstraction),
            zones: Zones::new(abstraction),
            steps: Steps::default(),
        }
    }

    /// Moves to a discrete state, with no zones yet.
    #[inline]
    pub fn load(&mut self, state: &[u64]) {
        self.load_words(state, 0..state.len());
    }

    /// [Loads](Self::load) a state that differs from the last in at most these words.
    #[inline]
    pub fn load_words(&mut self, state: &[u64], words: impl Iterator<Item = usize>) {
        poll();
        self.discrete.load_words(state, words);
        self.zones.enter(&self.discrete);
    }

    /// Visits each step that the zones may be able to take. Where steps
    /// [split zones](Abstraction::splits_zones), the pieces depend on all the zones loaded.
    #[inline]
    pub fn expand(
        &mut self,
        visit: impl FnMut(&mut DiscreteState<'s>, &mut Zones<'s, T>) -> Fallible,
    ) -> Fallible {
        self.expand_from(None, visit)
    }

    /// As [`Self::expand`]; but with a leader, only for the steps that this process starts.
    #[inline]
    pub fn expand_from(
        &mut self,
        leader: Option<ProcessId>,
        visit: impl FnMut(&mut DiscreteState<'s>, &mut Zones<'s, T>) -> Fallible,
    ) -> Fallible {
        let zones = &mut self.zones;
        let visitor = &mut Expansion { zones, visit };
        self.steps.each_from(leader, &mut self.discrete, visitor)
    }

    /// Moves to the initial state with this number, counting the choices of initial locations, with
    /// its clocks at zero. Returns false if there are not that many.
    pub fn load_initial(&mut self, mut number: u64) -> bool {
        let abstraction = self.discrete.abstraction;
        let (system, mut memory) = (abstraction.system, abstraction.memory.clone());
        for (index, process) in system.processes().zip(&system.network.processes) {
            let choices = process.initial.len() as u64;
            memory[system.location_cell(index)] =
                process.initial[(number % choices) as usize].0 as i32;
            number /= choices;
        }
        for diagonal in abstraction.diagonals.iter() {
            if !diagonal.is_active(system, &memory) {
                memory[diagonal.cell] = 0;
            }
        }
        self.load(&abstraction.packing.pack(&memory));
        self.zones.push_origin();
        number == 0
    }
}
