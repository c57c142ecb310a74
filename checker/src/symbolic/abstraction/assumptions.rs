//! Optimistic assumptions about a network, which a search checks as it goes.
//!
//! An abstraction needs to know the largest bound that each clock meets, the diagonal constraints,
//! and which meta variables carry information. Declared ranges say too little, so a search assumes
//! the least and starts again when a state proves it wrong. That is exact: until then it explores
//! a network that keeps to the assumptions, and which has so far behaved just like the real one.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Write};

use bitvec::prelude::BitVec;
use borsh::{BorshDeserialize, BorshSerialize};

use crate::network::{MAX_CLOCK_CONSTANT, Storage};
use crate::symbolic::compile::{SlotKind, System};
use crate::symbolic::halt::Refinement;
use crate::zone::{Bound, ClockIndex, Constraint, largest_in_lane_of};
use crate::{Obstacle, Undecided};

/// Bounds up to this are not worth a restart.
const FIRST_LIMIT: i64 = 8;
/// After this many restarts, or once they are costly, a limit at least doubles.
const EXACT_RESTARTS: u32 = 6;
const COSTLY_RESTART: u64 = 20_000;
/// A limit that costs no states is raised to this many times the value that passed it.
const HEADROOM: i64 = 16;
/// Clock copies with offsets can breed diagonal constraints without end.
const MAX_THRESHOLDS: usize = 2048;

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Assumptions {
    /// The largest value in each slot of bounds that vary.
    pub limits: Vec<i64>,
    /// For clocks `x < y`, the bounds on `x - y` that were found only by searching.
    pub diagonals: BTreeMap<(ClockIndex, ClockIndex), BTreeSet<Bound>>,
    /// The meta variables that no state needs.
    #[borsh(serialize_with = "write_bits", deserialize_with = "read_bits")]
    pub dropped: BitVec,
    restarts: u32,
}

fn write_bits(bits: &BitVec, writer: &mut impl Write) -> io::Result<()> {
    Vec::from_iter(bits.iter().by_vals()).serialize(writer)
}

fn read_bits(reader: &mut impl Read) -> io::Result<BitVec> {
    Vec::<bool>::deserialize_reader(reader).map(BitVec::from_iter)
}

/// A diagonal constraint as a bound on `x - y` with `x < y`, and whether that is its negation.
#[inline]
pub(crate) fn oriented(constraint: Constraint) -> (Constraint, bool) {
    let flipped = constraint.left > constraint.right;
    (
        if flipped {
            constraint.negated()
        } else {
            constraint
        },
        flipped,
    )
}

/// Why an attempt at a search is given up for another.
pub(crate) struct Restart {
    /// Which of the networks broke an assumption, and which assumption; if any did.
    pub disproved: Option<(usize, Refinement)>,
    /// How many states the attempt had explored.
    pub explored: u64,
}

/// Makes attempts at a search over some networks, each assuming what the last left, until one ends.
pub(crate) fn restarting<T>(
    systems: &[System<'_>],
    assumptions: &mut [Assumptions],
    mut attempt: impl FnMut(&[Assumptions]) -> Result<T, Restart>,
) -> Result<T, Undecided> {
    loop {
        let restart = match attempt(assumptions) {
            Ok(ended) => return Ok(ended),
            Err(restart) => restart,
        };
        if let Some((index, refinement)) = restart.disproved {
            assumptions[index].refine(&systems[index], refinement, restart.explored)?;
        }
    }
}

impl Assumptions {
    pub fn new(system: &System<'_>) -> Self {
        let variables = system.network.variables.iter();
        let first_limit = |kind: &SlotKind| match kind {
            SlotKind::Known => MAX_CLOCK_CONSTANT.into(),
            SlotKind::Open | SlotKind::Capped => FIRST_LIMIT,
        };
        Self {
            limits: system.slots.iter().map(first_limit).collect(),
            diagonals: BTreeMap::new(),
            dropped: variables
                .map(|cell| cell.storage == Storage::Meta)
                .collect(),
            restarts: 0,
        }
    }

    /// Whether any search has had to give one up.
    pub fn is_refined(&self) -> bool {
        self.restarts > 0
    }

    /// The most that a [capped](SlotKind::Capped) clock is assumed to reach.
    pub fn highest_cap(&self, system: &System<'_>) -> i64 {
        let slots = self.limits.iter().zip(&system.slots);
        let caps = slots.filter(|it| *it.1 == SlotKind::Capped);
        caps.fold(0, |highest, (&limit, _)| highest.max(limit))
    }

    /// Gives up what a search disproved after exploring this many states.
    pub fn refine(
        &mut self,
        system: &System<'_>,
        refinement: Refinement,
        explored: u64,
    ) -> Result<(), Undecided> {
        self.restarts += 1;
        match refinement {
            Refinement::Limit { slot, value } if system.slots[slot] == SlotKind::Capped => {
                self.limits[slot] = (HEADROOM * value).min(largest_in_lane_of(value));
            }
            Refinement::Limit { slot, value } => {
                let limit = &mut self.limits[slot];
                let cheap = self.restarts <= EXACT_RESTARTS && explored < COSTLY_RESTART;
                *limit = value.max(if cheap { *limit } else { 2 * *limit });
            }
            Refinement::Diagonal(constraint) => {
                let (constraint, _) = oriented(constraint);
                let thresholds = self
                    .diagonals
                    .entry((constraint.left, constraint.right))
                    .or_default();
                thresholds.insert(constraint.bound);
                if thresholds.len() > MAX_THRESHOLDS {
                    return Err(Obstacle::TooManyDiagonalBounds(MAX_THRESHOLDS).into());
                }
            }
            Refinement::Meta(variable) => {
                // The other elements of an array would follow, a restart each.
                let variables = &system.network.variables;
                let array = variables[variable.index()].array();
                for (variable, mut dropped) in variables.iter().zip(&mut self.dropped) {
                    *dropped &= variable.array() != array;
                }
            }
        }
        Ok(())
    }
}
