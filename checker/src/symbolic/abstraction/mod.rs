//! What a search may forget about a state, given what it is asked.

mod assumptions;
mod bounds;
mod current;
mod diagonals;
mod legend;
mod packing;
mod uses;
mod watchers;

pub(crate) use assumptions::{Assumptions, Restart, oriented, restarting};
pub(crate) use bounds::Bounds;
pub(crate) use diagonals::Diagonal;
pub(crate) use uses::{LuBounds, UNUSED};
pub(crate) use watchers::Watchers;

use crate::Undecided;
use crate::network::Storage;
use crate::support::index::Id;
use crate::symbolic::compile::{Cell, Condition, System, UNWRITTEN};
use crate::zone::{ClockIndex, Subsumption};
use current::Currents;
use packing::Packing;
use uses::{Predecessors, Uses};

/// What a search must be able to tell about the states that it finds.
#[derive(Clone, Default)]
pub(crate) struct Requirements<'s> {
    /// Conditions that are tested, each with whether it is also tested for falsehood.
    pub conditions: Vec<(&'s Condition, bool)>,
    pub clocks: Vec<Measured<'s>>,
    /// Treat each of the network's constants as both a lower and an upper bound. Simulation then
    /// is bisimulation, which preserves deadlocks.
    pub maximal: bool,
    pub subsumption: Subsumption,
    /// LU bounds may follow the [current](current) values of variables.
    pub follows_values: bool,
    /// A step may be taken again from valuations outside the zone that it was found for, as in a
    /// loop. Its guard then cannot leave out what that zone implies.
    pub repeats: bool,
    /// Each discrete state has a [flag](Abstraction::phase) that the search can set.
    pub has_phases: bool,
}

/// A clock whose value must be known up to these constants, wherever a condition holds.
#[derive(Clone, Copy)]
pub(crate) struct Measured<'s> {
    pub clock: ClockIndex,
    pub when: Option<&'s Condition>,
    pub lower: i64,
    pub upper: i64,
}

/// A system, with all that its symbolic states are built from.
pub(crate) struct Abstraction<'s> {
    pub system: &'s System<'s>,
    pub assumptions: Assumptions,
    pub bounds: Bounds,
    /// The differences that are tracked, in the order of their clocks.
    pub diagonals: Vec<Diagonal>,
    /// A cell that starts as 0, and that no step reads or writes.
    pub phase: Option<Cell>,
    pub packing: Packing,
    pub watchers: Watchers,
    /// The memory at the start, with each process in its first initial location.
    pub memory: Vec<i32>,
    pub subsumption: Subsumption,
    /// See [`Requirements::repeats`].
    pub repeats: bool,
}

impl<'s> Abstraction<'s> {
    pub fn new(
        system: &'s System<'s>,
        assumptions: Assumptions,
        requirements: &Requirements<'_>,
    ) -> Result<Self, Undecided> {
        let mut memory = system.program.memory.clone();
        let mut uses = Uses::new(system, &assumptions, requirements);
        let mut predecessors = Predecessors::new(system);
        let diagonals = diagonals::track(
            system,
            &assumptions,
            &mut uses,
            &mut predecessors,
            Cell::at(memory.len()),
        )?;
        let follows_values = requirements.follows_values && !uses.varying.is_empty();
        let mut currents = follows_values.then(|| Currents::new(system)).flatten();
        for (used, varying) in uses.varying {
            match &mut currents {
                Some(currents) => currents.add(used, varying, &mut uses.clocks),
                None => uses.clocks.push(used),
            }
        }
        let current = currents.map_or(Vec::new(), |it| it.found);
        let bounds = Bounds::new(system, uses.clocks, current, &mut predecessors);
        memory.extend(diagonals.iter().map(|diagonal| diagonal.class_of(0)));

        let mut stored = Vec::new();
        for (index, process) in system.processes().zip(&system.network.processes) {
            let cell = system.location_cell(index);
            memory[cell] = process.initial[0].0 as i32;
            stored.push((cell, 0, process.locations.len() as i32 - 1));
        }
        for (cell, (variable, limits)) in system
            .network
            .variables
            .iter()
            .zip(&system.program.limits)
            .enumerate()
        {
            if assumptions.dropped[cell] {
                memory[cell] = UNWRITTEN;
            } else if matches!(variable.storage, Storage::State | Storage::Meta)
                && !system.unread[cell]
            {
                stored.push((Cell::at(cell), limits.min, limits.max));
            }
        }
        stored.extend(
            diagonals
                .iter()
                .map(|diagonal| (diagonal.cell, 0, diagonal.thresholds.len() as i32)),
        );
        let phase = requirements.has_phases.then(|| Cell::at(memory.len()));
        memory.extend(phase.map(|_| 0));
        stored.extend(phase.map(|cell| (cell, 0, 1)));
        let packing = Packing::new(memory.len(), stored.into_iter());
        Ok(Self {
            watchers: Watchers::new(system, &diagonals, &packing, memory.len()),
            system,
            assumptions,
            bounds,
            diagonals,
            phase,
            packing,
            memory,
            subsumption: requirements.subsumption,
            repeats: requirements.repeats,
        })
    }

    /// All that the meaning of a packed state and of a key depends on.
    pub fn layout(&self) -> impl std::fmt::Debug {
        (
            &self.packing,
            &self.bounds,
            &self.diagonals,
            self.subsumption,
        )
    }

    /// Whether one choice of edges can split a zone into pieces.
    pub fn splits_zones(&self) -> bool {
        self.system.splits_zones || !self.diagonals.is_empty()
    }
}
