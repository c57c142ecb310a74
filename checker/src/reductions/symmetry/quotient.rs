//! A symmetry, as it acts on the states of one abstraction.

use std::ops::Range;
use std::sync::Arc;

use bitvec::prelude::bitvec;
use hashbrown::HashMap;

use super::group::{Family, Shuffle};
use super::terms::Atom;
use super::{Symmetry, explain};
use crate::network::{Network, ProcessId};
use crate::symbolic::abstraction::{Abstraction, Diagonal, LuBounds};
use crate::symbolic::compile::{Cell, LocationIndex, System};
use crate::zone::{ClockIndex, Constraint};

/// Just under the renamings of four members.
const SLIGHT_BITS: f64 = 4.5;

/// A location or a variable that a renaming may move or change.
pub(super) struct Item {
    pub atom: Atom,
    pub cell: Cell,
    /// The atoms of its values, unless every renaming leaves its integer as it is.
    pub values: Option<Range<Atom>>,
    /// For a variable that may be dead: its process, and its place among that process's private
    /// cells.
    private: Option<(ProcessId, usize)>,
}

impl Item {
    /// A dead variable holds its initial value, which stands for no member.
    #[inline(always)]
    pub fn is_dead(&self, system: &System<'_>, memory: &[i32]) -> bool {
        self.private.is_some_and(|(process, index)| {
            let location = memory[system.location_cell(process)];
            system.privates[process.index()].is_dead(location as usize, index)
        })
    }
}

pub(crate) struct Quotient {
    pub(super) symmetry: Arc<Symmetry>,
    /// The families whose members the abstraction treats alike.
    families: Vec<usize>,
    pub(super) items: Vec<Item>,
    /// For each atom, a number that no renaming changes.
    pub(super) leaders: Vec<Atom>,
}

/// Where the image of a tracked difference is tracked, and whether with its clocks exchanged.
fn image_of<'a>(
    diagonal: &Diagonal,
    diagonals: &'a [Diagonal],
    clock: impl Fn(ClockIndex) -> ClockIndex,
) -> Option<(&'a Diagonal, bool)> {
    let (x, y) = (clock(diagonal.x), clock(diagonal.y));
    let index = diagonals.binary_search_by_key(&(x.min(y), x.max(y)), |it| (it.x, it.y));
    Some((&diagonals[index.ok()?], x > y))
}

/// Whether what the abstraction forgets of a renamed state is the renaming of what it forgets.
/// It is computed from the compiled network, by rules that need not be symmetric.
fn commutes(symmetry: &Symmetry, abstraction: &Abstraction<'_>, shuffle: &Shuffle) -> bool {
    let (system, bounds) = (abstraction.system, &abstraction.bounds);
    let (description, layout) = (&symmetry.description, symmetry.description.layout);
    let image = |atom| symmetry.group.image(atom, shuffle);
    let clock = |clock| layout.renamed_clock(clock, image);
    let lu = |lu: &LuBounds| LuBounds {
        clock: clock(lu.clock),
        ..*lu
    };
    let mut locations = Vec::new();
    for process in layout.processes() {
        locations.extend(system.locations_of(ProcessId(image(process) - layout.process(0))));
    }
    let same_bounds = |(per_clock, &location): (&Vec<LuBounds>, &LocationIndex)| {
        per_clock
            .iter()
            .map(lu)
            .all(|lu| bounds.at(location, lu.clock) == lu)
            && per_clock.len() == bounds.locations[location].len()
    };
    let same_diagonal = |diagonal: &Diagonal| {
        image_of(diagonal, &abstraction.diagonals, clock).is_some_and(|(other, flipped)| {
            let mut thresholds = diagonal.thresholds.clone();
            if flipped {
                let negated = |&bound| {
                    Constraint::new(diagonal.x, diagonal.y, bound)
                        .negated()
                        .bound
                };
                thresholds = thresholds.iter().rev().map(negated).collect();
            }
            let active = diagonal.active.as_ref().map(|active| {
                let mut active: Vec<_> = active.iter().map(|&it| locations[it]).collect();
                active.sort_unstable();
                active
            });
            thresholds == other.thresholds && active == other.active
        })
    };
    let dropped = |cell: Atom| abstraction.assumptions.dropped[cell as usize];
    (description.varying.iter()).all(|&cell| dropped(cell) == dropped(image(cell)))
        && (bounds.base.iter().map(lu)).all(|lu| bounds.base[lu.clock.index()] == lu)
        && bounds.locations.iter().zip(&locations).all(same_bounds)
        && abstraction.diagonals.iter().all(same_diagonal)
}

impl Quotient {
    /// The quotient by the families that suit the abstraction, if any do.
    pub fn new(symmetry: Arc<Symmetry>, abstraction: &Abstraction<'_>) -> Option<Self> {
        let Symmetry { description, group } = &*symmetry;
        let suits = |&family: &usize| {
            let shuffles = group.generators(&group.families[family]);
            shuffles
                .iter()
                .all(|it| commutes(&symmetry, abstraction, it))
        };
        let families: Vec<_> = (0..group.families.len()).filter(suits).collect();
        let leaders = group.leaders();
        let mut renumbered = bitvec![0; leaders.len()];
        for (&leader, &numeral) in leaders.iter().zip(&description.numerals) {
            if numeral != description.numerals[leader as usize] {
                renumbered.set(leader as usize, true);
            }
        }
        // How many of the atoms before each may get another integer.
        let mut before = vec![0_u32];
        for &leader in &leaders {
            before.push(before[before.len() - 1] + u32::from(renumbered[leader as usize]));
        }
        let kept = |&&cell: &&Atom| !abstraction.assumptions.dropped[cell as usize];
        let atoms = description.layout.processes();
        let atoms = atoms.chain(description.varying.iter().filter(kept).copied());
        let mut private = HashMap::new();
        for (process, cells) in abstraction
            .system
            .processes()
            .zip(&abstraction.system.privates)
        {
            private.extend(
                (cells.cells.iter().enumerate()).map(|(index, &cell)| (cell, (process, index))),
            );
        }
        let item = |atom: Atom| Item {
            atom,
            private: private.get(&Cell(atom)).copied(),
            cell: cell_of(&symmetry, abstraction.system, atom),
            values: (description.sorts.get(atom as usize).cloned())
                .filter(|values| before[values.start as usize] != before[values.end as usize]),
        };
        let matters =
            |item: &Item| item.values.is_some() || !group.memberships(item.atom).is_empty();
        let items = atoms.map(item).filter(matters).collect();
        (!families.is_empty()).then_some(Self {
            symmetry,
            families,
            items,
            leaders,
        })
    }

    pub(super) fn families(&self) -> impl Iterator<Item = &Family> {
        let families = &self.symmetry.group.families;
        self.families.iter().map(|&family| &families[family])
    }

    /// Whether the symmetry has few renamings, and leaves most of the processes alone.
    pub fn is_slight(&self) -> bool {
        let Symmetry { description, group } = &*self.symmetry;
        let processes = description.layout.processes();
        let moved = processes
            .clone()
            .filter(|&it| !group.memberships(it).is_empty());
        self.symmetry.bits() < SLIGHT_BITS && 2 * moved.count() < processes.len()
    }

    pub(super) fn summary(&self, network: &Network) -> String {
        let family = |it: &Family| explain::family(network, &self.symmetry.description, &it.seeds);
        let families: Vec<_> = self.families().map(family).collect();
        format!("{} are interchangeable", families.join(" and "))
    }

    /// Turns the packed form of a memory into that of its renaming. Fails if a value leaves the
    /// range that its cell was compiled for, which takes an initial state that is not symmetric.
    #[inline]
    pub(super) fn rename(
        &self,
        abstraction: &Abstraction<'_>,
        image: impl Fn(Atom) -> Atom + Copy,
        memory: &[i32],
        state: &mut [u64],
    ) -> Option<()> {
        let (system, description) = (abstraction.system, &self.symmetry.description);
        for item in &self.items {
            let (atom, mut value) = (image(item.atom), memory[item.cell]);
            if item.is_dead(system, memory) {
                value = system.program.memory[atom as usize];
            } else if let Some(values) = &item.values {
                value = description.numerals[image(description.value(values, value)?) as usize];
            } else if atom == item.atom {
                continue;
            }
            let limits = system.program.limits.get(atom as usize);
            if limits.is_some_and(|limits| value < limits.min || value > limits.max) {
                return None;
            }
            let cell = cell_of(&self.symmetry, system, atom);
            abstraction.packing.write(state, cell, value);
        }
        for diagonal in &abstraction.diagonals {
            let clock = |clock| description.layout.renamed_clock(clock, image);
            let (other, flipped) = image_of(diagonal, &abstraction.diagonals, clock)?;
            let mut class = memory[diagonal.cell];
            if flipped && diagonal.is_active(system, memory) {
                class = diagonal.thresholds.len() as i32 - class;
            }
            abstraction.packing.write(state, other.cell, class);
        }
        Some(())
    }
}

/// Where a memory holds a variable, or the location of a process.
#[inline(always)]
fn cell_of(symmetry: &Symmetry, system: &System<'_>, atom: Atom) -> Cell {
    let process = atom.checked_sub(symmetry.description.layout.process(0));
    process.map_or(Cell(atom), |process| {
        system.location_cell(ProcessId(process))
    })
}
