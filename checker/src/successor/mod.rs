//! The successor function, which every search calls.
//!
//! It has a discrete half, [`Steps`], which runs guards and updates once for all the zones of a
//! discrete state, and a symbolic half, [`Zones`], which applies each step to each zone.

mod memo;
mod position;
mod region;
mod steps;
mod zones;

pub(crate) use position::Position;
pub(crate) use region::{Live, Residual, Space, Stay};
pub(crate) use steps::{Steps, Visitor};
pub(crate) use zones::Zones;

use crate::abstraction::Abstraction;
use crate::halt::Flow;
use crate::limits::checkpoint;
use crate::zone::{Constraint, Lane};

/// One worker's view of a discrete state and some of its zones.
pub(crate) struct Cursor<'s, T> {
    pub position: Position<'s>,
    pub zones: Zones<'s, T>,
    steps: Steps,
}

struct Expansion<'a, 's, T, F> {
    zones: &'a mut Zones<'s, T>,
    visit: F,
}

impl<'s, T: Lane, F> Visitor<'s> for Expansion<'_, 's, T, F>
where
    F: FnMut(&mut Position<'s>, &mut Zones<'s, T>) -> Flow,
{
    #[inline(always)]
    fn admits(&mut self, guard: &[Constraint]) -> bool {
        self.zones.admits(guard)
    }

    #[inline(always)]
    fn visit(&mut self, position: &mut Position<'s>) -> Flow {
        (self.visit)(position, self.zones)
    }
}

impl<'s, T: Lane> Cursor<'s, T> {
    pub fn new(abstraction: &'s Abstraction<'s>) -> Self {
        Self {
            position: Position::new(abstraction),
            zones: Zones::new(abstraction),
            steps: Steps::default(),
        }
    }

    /// Moves to a discrete state, with no zones yet.
    #[inline]
    pub fn load(&mut self, state: &[u64]) {
        checkpoint();
        self.position.load(state);
        self.zones.enter(&self.position);
    }

    /// Visits each step that the zones may be able to take. Where steps
    /// [split zones](Abstraction::splits_zones), the pieces depend on all the zones loaded.
    #[inline]
    pub fn expand(
        &mut self,
        visit: impl FnMut(&mut Position<'s>, &mut Zones<'s, T>) -> Flow,
    ) -> Flow {
        self.steps.each(
            &mut self.position,
            &mut Expansion {
                zones: &mut self.zones,
                visit,
            },
        )
    }

    /// Moves to the initial state with this number, counting the choices of initial locations, with
    /// its clocks at zero. Returns false if there are not that many.
    pub fn load_initial(&mut self, mut number: u64) -> bool {
        let abstraction = self.position.abstraction;
        let (system, mut memory) = (abstraction.system, abstraction.memory.clone());
        for (index, process) in (0..).zip(&system.network.processes) {
            let choices = process.initial.len() as u64;
            memory[system.location_cell(index) as usize] =
                process.initial[(number % choices) as usize].0 as i32;
            number /= choices;
        }
        for diagonal in abstraction.diagonals.iter() {
            if !diagonal.is_active(system, &memory) {
                memory[diagonal.cell as usize] = 0;
            }
        }
        self.load(&abstraction.packing.pack(&memory));
        self.zones.push_origin();
        number == 0
    }
}
