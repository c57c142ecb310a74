//! The steps for which others may be put off.
//!
//! A *key* is a step that every valuation of the zones can take, that changes nothing which the search
//! looks at, and that cannot be repeated for ever without a delay. The last keeps a cycle of keys from
//! putting the other steps off for good. It holds if the step resets a clock that it needs above zero,
//! or else moves its processes only forwards, in a fixed order of their locations.

use bitvec::prelude::bitvec;
use hashbrown::{HashMap, HashSet};

use super::conflicts::{Conflicts, Resource};
use crate::network::{Expr, Formula, LocationId, ProcessId};
use crate::support::graph::postorder;
use crate::symbolic::compile::{CellSpan, Condition, EdgeInstance, InstanceId, System};
use crate::zone::ClockIndex;

/// What the goals of a search depend on.
#[derive(Default)]
pub(crate) struct Observed {
    cells: Vec<CellSpan>,
    clocks: Vec<ClockIndex>,
    locations: HashSet<(ProcessId, LocationId)>,
    pub(super) deadlocks: bool,
    /// A goal needs some step to be enabled, which a key might be the last to be.
    pub(super) needs_every_order: bool,
}

impl Observed {
    /// Adds a goal: as it was given, as it was compiled, and what is measured in it.
    pub fn add_goal(
        &mut self,
        system: &System<'_>,
        (formula, condition, integers): (&Formula, &Condition, &[Expr]),
        reads: &[CellSpan],
        clock: Option<ClockIndex>,
    ) {
        // No key stays enabled on the way to a deadlock, so every deadlock is reached in any case.
        if matches!(condition, Condition::Deadlock(true)) {
            self.deadlocks = true;
            return;
        }
        self.cells.extend(reads);
        self.clocks.extend(clock);
        for atom in condition.atoms() {
            (self.clocks).extend(atom.compared(system.network.clocks.len()));
            self.deadlocks |= matches!(atom, Condition::Deadlock(_));
            self.needs_every_order |= matches!(atom, Condition::Deadlock(false));
        }
        let mut rest: Vec<_> = integers.iter().collect();
        for (clocks, integer) in formula.atoms().map(Formula::operands) {
            rest.extend(clocks.flat_map(|it| it.children()).chain(integer));
        }
        while let Some(expr) = rest.pop() {
            if let Expr::At(process, location) = *expr {
                self.locations.insert((process, location));
            }
            rest.extend(expr.children());
        }
    }
}

/// What an edge does to the step that it is in. The greatest of a step's edges counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Stays,
    Advances,
    Returns,
    /// It resets a clock that it needs above zero.
    SpendsTime,
    IsObserved,
}

pub(super) struct Keys(Vec<Effect>);

impl Keys {
    /// With `is_symmetric`, processes that might be renamed to each other share their order.
    pub fn new(
        system: &System<'_>,
        conflicts: &Conflicts,
        observed: &Observed,
        is_symmetric: bool,
    ) -> Self {
        let spends_time = |edge: &EdgeInstance| {
            let floors = edge.constraints.iter();
            (floors.filter(|it| it.left == ClockIndex::ZERO)).any(|floor| {
                conflicts.is_only_reset[floor.right.index()]
                    && system.effects[edge.effects].kills.contains(&floor.right)
            })
        };
        let ends = |edge: &EdgeInstance| {
            let first = system.first_location[edge.process.index()];
            [edge.source, edge.target].map(|it| (it.0 - first) as usize)
        };
        let kind = |process: ProcessId| match is_symmetric {
            true => system.locations_of(process).len(),
            false => process.index(),
        };
        let mut graphs = HashMap::new();
        for edge in &system.edges {
            let process = &system.network.processes[edge.process.index()];
            let (_, successors) = (graphs.entry(kind(edge.process))).or_insert_with(|| {
                let locations = process.locations.len();
                (process.initial[0].index(), vec![Vec::new(); locations])
            });
            let [source, target] = ends(edge);
            successors[source].extend((!spends_time(edge)).then_some(target));
        }
        let ranks: HashMap<_, _> = (graphs.into_iter())
            .map(|(kind, (initial, successors))| (kind, ranks(initial, &successors)))
            .collect();

        let mut is_seen = bitvec![0; conflicts.channel(0).0];
        let size = system.network.variables.len();
        let clocks = observed.clocks.iter().map(|&it| conflicts.clock(it).0);
        for resource in (observed.cells.iter().flat_map(|it| it.cells(size))).chain(clocks) {
            is_seen.set(resource, true);
        }
        let effect = |(edge, writes): (&EdgeInstance, &Vec<Resource>)| {
            let is_named =
                |it| (observed.locations).contains(&(edge.process, LocationId(it as u32)));
            let ([source, target], ranks) = (ends(edge), &ranks[&kind(edge.process)]);
            if writes.iter().any(|it| is_seen[it.0])
                || source != target && (is_named(source) || is_named(target))
            {
                return Effect::IsObserved;
            }
            match ranks[source].cmp(&ranks[target]) {
                _ if spends_time(edge) => Effect::SpendsTime,
                std::cmp::Ordering::Less => Effect::Advances,
                std::cmp::Ordering::Equal => Effect::Stays,
                std::cmp::Ordering::Greater => Effect::Returns,
            }
        };
        Self((system.edges.iter().zip(&conflicts.writes).map(effect)).collect())
    }

    /// Whether a step of these edges is a key, if every valuation can take it.
    pub fn admits(&self, edges: &[InstanceId]) -> bool {
        let effect = edges.iter().map(|&edge| self.0[edge]).max();
        matches!(effect, Some(Effect::Advances | Effect::SpendsTime))
    }
}

/// A rank for each location. Only an edge that closes a cycle leads to a lower one.
fn ranks(initial: usize, successors: &[Vec<usize>]) -> Vec<usize> {
    let roots = [initial].into_iter().chain(0..successors.len());
    let mut ranks = vec![0; successors.len()];
    for (rank, location) in postorder(successors, roots).into_iter().rev().enumerate() {
        ranks[location] = rank;
    }
    ranks
}
