//! Symmetry reduction (Hendriks, Behrmann, Larsen, Niebert and Vaandrager, 2004), with the symmetry
//! discovered rather than declared.
//!
//! 1. [`describe`] writes the network and the queries as one term over atoms.
//! 2. [`discover`] guesses families of interchangeable members by colour refinement, and proves
//!    each: two permutations that generate all of the family's must map the term to itself.
//! 3. [`Quotient`] checks that the abstraction treats the members alike too.
//! 4. The [`Canonicaliser`] replaces each successor by the one with its members sorted. Any choice
//!    of a permutation is sound; a good one only saves more.
//! 5. The [`PathLifter`] undoes the permutations along a path, which makes it one of the network.
//!
//! The initial state need not be symmetric. Steps and goals are, so a goal can be reached from a
//! state exactly if it can from any renaming of that state, in as many steps and as much time.

mod canonicaliser;
mod colours;
mod describe;
mod discover;
mod explain;
mod group;
mod lifting;
mod quotient;
mod terms;
mod trigger;

pub(crate) use canonicaliser::Canonicaliser;
pub(crate) use lifting::PathLifter;
pub(crate) use quotient::Quotient;
pub(crate) use trigger::SymmetryTrigger;

use crate::network::{Expr, Formula};
use crate::symbolic::compile::System;
use crate::zone::ClockIndex;
use describe::{Description, Indescribable};
use group::Group;
use terms::Atom;

/// What a query looks at, and a renaming must leave as it is.
pub(crate) struct Subject<'q> {
    pub formula: &'q Formula,
    pub integers: &'q [Expr],
    pub clock: Option<ClockIndex>,
}

/// Renamings that are proved to preserve a network's steps and some queries.
pub(crate) struct Symmetry {
    description: Description,
    /// The renamings, with at least one family.
    group: Group,
}

impl Symmetry {
    /// The symmetry, or why there is none.
    pub fn find(system: &System<'_>, subjects: &[Subject<'_>]) -> Result<Self, String> {
        let (description, draft) =
            describe::describe(system, subjects).map_err(|why| match why {
                Indescribable::TooLarge => "the model is too large to analyse",
                Indescribable::Addresses => "the model computes with addresses",
            })?;
        let (group, colours) = discover::discover(&description);
        if group.families.is_empty() {
            return Err(explain::obstacle(
                system.network,
                &description,
                &draft,
                &colours,
            ));
        }
        let symmetry = Self { description, group };
        match symmetry.changes_states(system) {
            true => Ok(symmetry),
            false => Err("only values that no variable ever has are interchangeable".into()),
        }
    }

    /// Whether any renaming moves a part of a state, or a value that a variable may have.
    fn changes_states(&self, system: &System<'_>) -> bool {
        let Self { description, group } = self;
        let is_moved = |atom: Atom| !group.memberships(atom).is_empty();
        let changes = |&cell: &Atom| {
            let limits = &system.program.limits[cell as usize];
            let values = limits.min..=limits.max;
            let is_possible = |&it: &Atom| values.contains(&description.numerals[it as usize]);
            is_moved(cell)
                || description.sorts[cell as usize]
                    .clone()
                    .filter(is_possible)
                    .any(is_moved)
        };
        let clocks = (1..).map_while(|it| description.layout.clock_atom(ClockIndex(it)));
        description.layout.processes().chain(clocks).any(is_moved)
            || description.varying.iter().any(changes)
    }

    /// The binary logarithm of the number of renamings.
    fn bits(&self) -> f64 {
        let sizes = self.group.families.iter().map(|family| family.seeds.len());
        let factors = sizes.flat_map(|size| 2..=size);
        factors.map(|factor| (factor as f64).log2()).sum()
    }
}
