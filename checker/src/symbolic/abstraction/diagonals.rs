//! Removes diagonal constraints, by keeping their truth in the discrete state.
//!
//! The difference of two clocks changes only when one of them is set, and then it is a constant
//! minus the other clock. So which of its thresholds the difference meets can be settled at that
//! moment, by a guard that is not diagonal (Bérard, Diekert, Gastin and Petit, 1998). The result is
//! bisimilar to the network, and every abstraction for diagonal-free automata is sound for it.

use super::Assumptions;
use super::assumptions::oriented;
use super::uses::{Predecessors, Uses};
use crate::network::ProcessId;
use crate::symbolic::compile::{Cell, Condition, EffectsId, LocationIndex, System, Varying};
use crate::zone::{Bound, ClockIndex};
use crate::{Obstacle, Undecided};

/// Constraints with more cases than this are tracked only as the search meets them.
const SEEDED_CASES: usize = 16;

/// Two clocks, `x < y`, whose difference is compared.
#[derive(Debug)]
pub(crate) struct Diagonal {
    pub x: ClockIndex,
    pub y: ClockIndex,
    /// Ascending bounds on `x - y`.
    pub thresholds: Vec<Bound>,
    /// Holds the number of thresholds that the difference breaks; or 0 while it does not matter.
    pub cell: Cell,
    /// The locations at which it matters, in order; or `None` if it always does.
    pub active: Option<Vec<LocationIndex>>,
    processes: Vec<ProcessId>,
}

impl Diagonal {
    pub fn is_active(&self, system: &System<'_>, memory: &[i32]) -> bool {
        let at = |locations: &[LocationIndex], &process| {
            locations
                .binary_search(&system.location_of(process, memory))
                .is_ok()
        };
        self.active
            .as_ref()
            .is_none_or(|locations| self.processes.iter().any(|process| at(locations, process)))
    }

    /// The class of a known difference.
    pub fn class_of(&self, difference: i64) -> i32 {
        self.thresholds
            .partition_point(|&bound| bound < Bound::new(difference, false)) as i32
    }
}

fn pairs(
    system: &System<'_>,
    varying: &Varying,
) -> impl Iterator<Item = (ClockIndex, ClockIndex)> + Clone {
    let clocks = system.network.clocks.len();
    let minus = varying
        .minus
        .iter()
        .flat_map(move |minus| minus.span.clocks(clocks));
    let all = varying
        .clock
        .span
        .clocks(clocks)
        .flat_map(move |x| minus.clone().map(move |y| (x, y)));
    all.filter(|(x, y)| x != y)
}

/// Finds the pairs to track, with cells from `first_cell` on, and adds the guards that settle them.
pub(super) fn track(
    system: &System<'_>,
    assumptions: &Assumptions,
    uses: &mut Uses<'_>,
    predecessors: &mut Predecessors<'_>,
    first_cell: Cell,
) -> Result<Vec<Diagonal>, Undecided> {
    let mut thresholds = assumptions.diagonals.clone();
    for (_, varying) in &uses.diagonals {
        let values = varying.values.low..=varying.values.high;
        let cases =
            pairs(system, varying).flat_map(|pair| values.clone().map(move |value| (pair, value)));
        if cases.clone().nth(SEEDED_CASES).is_none() {
            for ((clock, minus), value) in cases {
                let (constraint, _) = oriented(varying.constraint(clock, minus, value));
                thresholds
                    .entry((constraint.left, constraint.right))
                    .or_default()
                    .insert(constraint.bound);
            }
        }
    }
    let mut locations = vec![Vec::new(); thresholds.len()];
    let keys: Vec<_> = thresholds.keys().copied().collect();
    for &(location, varying) in &uses.diagonals {
        for (a, b) in pairs(system, varying) {
            if let Ok(index) = keys.binary_search(&(a.min(b), a.max(b))) {
                locations[index].push(location);
            }
        }
    }
    // A copy takes the class of one pair from that of another, wherever it happens.
    let copies = system
        .effects
        .iter()
        .flat_map(|effects| &effects.assignments)
        .any(|set| set.from.is_some());
    let mut diagonals = Vec::new();
    for (((x, y), thresholds), locations) in thresholds.into_iter().zip(locations) {
        let sources: Option<Vec<_>> = locations
            .into_iter()
            .map(|location| Some((0, location?)))
            .collect();
        let active = sources.filter(|_| !copies).map(|sources| {
            let mut active = Vec::new();
            predecessors.flood(&[x, y], sources, |location, _| active.push(location));
            active.sort_unstable();
            active
        });
        let process = |&location| system.owner(location);
        let mut processes: Vec<_> = active.iter().flatten().map(process).collect();
        processes.dedup();
        let (thresholds, cell) = (
            thresholds.into_iter().collect(),
            Cell(first_cell.0 + diagonals.len() as u32),
        );
        diagonals.push(Diagonal {
            x,
            y,
            thresholds,
            cell,
            active,
            processes,
        });
    }
    for diagonal in &diagonals {
        refuse_stopwatch(system, diagonal)?;
        add_guards(system, assumptions, diagonal, uses);
    }
    Ok(diagonals)
}

fn add_guards(
    system: &System<'_>,
    assumptions: &Assumptions,
    diagonal: &Diagonal,
    uses: &mut Uses<'_>,
) {
    let clocks = system.network.clocks.len();
    let mut assignments = system.effects.iter().flat_map(|it| &it.assignments);
    let limit = match assignments.any(|it| it.largest > 0) {
        true => assumptions.limits[0],
        false => 0,
    };
    let largest = diagonal
        .thresholds
        .iter()
        .map(|bound| bound.value().abs())
        .max()
        .unwrap_or(0);
    for edge in system
        .edges
        .iter()
        .filter(|edge| edge.effects != EffectsId::NONE)
    {
        let ends_it =
            |locations: &Vec<LocationIndex>| locations.binary_search(&edge.target).is_err();
        if diagonal.processes == [edge.process] && diagonal.active.as_ref().is_some_and(ends_it) {
            continue;
        }
        let effects = &system.effects[edge.effects];
        // Offsets add up along a chain of copies, so there the assumed limit is all that is known.
        let copies = diagonal.active.is_none();
        for assignment in &effects.assignments {
            let value = largest
                + if copies {
                    limit
                } else {
                    assignment.largest.clamp(0, limit)
                };
            let sets = |clock| assignment.clock.clocks(clocks).any(|set| set == clock);
            for (set, other) in [(diagonal.x, diagonal.y), (diagonal.y, diagonal.x)] {
                if !sets(set) {
                    continue;
                }
                if copies || !effects.kills.contains(&other) {
                    // With copies, the clock compared may be one that `other` is taken from.
                    uses.add(
                        Some(edge.source).filter(|_| !copies),
                        other,
                        value,
                        true,
                        true,
                    );
                }
            }
        }
    }
}

fn refuse_stopwatch(system: &System<'_>, diagonal: &Diagonal) -> Result<(), Undecided> {
    let clocks = &system.network.clocks;
    let invariants = system
        .locations
        .iter()
        .flat_map(|location| &location.invariant);
    let stopwatches = invariants.flat_map(Condition::stopwatches);
    for clock in stopwatches.flat_map(|place| place.span.clocks(clocks.len())) {
        if clock == diagonal.x || clock == diagonal.y {
            let name = &clocks[clock.index() - 1].name;
            return Err(Obstacle::StopwatchInDiagonal(name.clone()).into());
        }
    }
    Ok(())
}
