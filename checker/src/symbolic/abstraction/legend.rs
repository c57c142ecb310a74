//! A discrete state in the network's own terms, for a certificate.

use super::{Abstraction, Diagonal};
use crate::evidence::{Difference, Kept, Legend};
use crate::network::Storage;
use crate::support::index::Id;
use crate::symbolic::compile::Cell;
use crate::zone::{Bound, Constraint};

impl Abstraction<'_> {
    /// Which variables and diagonal constraints a state holds, and where.
    pub fn legend(&self) -> Legend {
        let (system, mut legend) = (self.system, Legend::default());
        let mut kept = vec![None; system.network.variables.len()];
        for (process, private) in system.processes().zip(&system.privates) {
            let locations = system.locations_of(process).len();
            for (index, cell) in private.cells.iter().enumerate() {
                let live = (0..locations).filter(|&it| !private.is_dead(it, index));
                let live = Vec::from_iter(live.map(|it| it as u32));
                kept[cell.index()] = (live.len() < locations).then(|| vec![(process.0, live)]);
            }
        }
        for (cell, (variable, kept)) in system.network.variables.iter().zip(kept).enumerate() {
            let limits = &system.program.limits[cell];
            if !matches!(variable.storage, Storage::State | Storage::Meta)
                || limits.min >= limits.max
            {
                continue;
            }
            match system.unread[cell] || self.assumptions.dropped[cell] {
                true => legend.forgotten.push(cell as u32),
                false => legend.variables.push((cell as u32, kept)),
            }
        }
        for diagonal in &self.diagonals {
            let constraints = diagonal
                .thresholds
                .iter()
                .map(|&it| Constraint::new(diagonal.x, diagonal.y, it));
            let kept = self.kept(diagonal);
            (legend.diagonals).extend(constraints.map(|it| (self.difference(it), kept.clone())));
        }
        legend
    }

    fn kept(&self, diagonal: &Diagonal) -> Kept {
        let (system, active) = (self.system, diagonal.active.as_ref()?);
        let by_process = active.chunk_by(|&a, &b| system.owner(a) == system.owner(b));
        let kept = by_process.map(|locations| {
            let process = system.owner(locations[0]);
            let first = system.first_location[process.index()];
            (process.0, locations.iter().map(|it| it.0 - first).collect())
        });
        Some(kept.collect())
    }

    /// A constraint in the network's unit of time.
    pub fn difference(&self, it: Constraint) -> Difference {
        let bound = Bound::new(it.bound.value() * self.system.unit, it.bound.is_strict());
        (it.left.0, it.right.0, bound.0)
    }

    /// The values of the state in a memory, as its [legend](Self::legend) lists them.
    pub fn values(&self, legend: &Legend, memory: &[i32]) -> Vec<i32> {
        let system = self.system;
        let mut values = Vec::from_iter(
            system
                .processes()
                .map(|it| memory[system.location_cell(it)]),
        );
        for (cell, kept) in &legend.variables {
            let is_at = |(process, at): &(u32, Vec<u32>)| {
                at.binary_search(&(values[*process as usize] as u32))
                    .is_ok()
            };
            let is_kept = kept.as_ref().is_none_or(|it| it.iter().any(is_at));
            values.push(if is_kept { memory[Cell(*cell)] } else { 0 });
        }
        for diagonal in &self.diagonals {
            let (is_active, class) = (diagonal.is_active(system, memory), memory[diagonal.cell]);
            let ranks = 0..diagonal.thresholds.len() as i32;
            values.extend(ranks.map(|rank| i32::from(is_active && rank >= class)));
        }
        values
    }
}
