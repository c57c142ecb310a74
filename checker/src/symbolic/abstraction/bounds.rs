//! The lower and upper bounds that each clock can still be compared with, by location.

use std::ops::Range;

use hashbrown::HashMap;

use super::current::CurrentBound;
use super::uses::{LuBounds, Predecessors, UNUSED, Use};
use crate::limits::poll;
use crate::network::ProcessId;
use crate::symbolic::compile::{InstanceId, LocationIndex, System};
use crate::zone::ClockIndex;

/// The LU bounds of every clock, in every location.
#[derive(Debug)]
pub(crate) struct Bounds {
    /// The LU bounds of each clock that hold in every state.
    pub base: Vec<LuBounds>,
    /// The LU bounds of each location, in the order of the clocks, joined with `base`.
    pub locations: Vec<Vec<LuBounds>>,
    /// What each location adds to those by the values of variables; or nothing, if none does.
    pub current: Vec<Vec<CurrentBound>>,
    /// The processes that give each clock a bound somewhere.
    pub users: Vec<Vec<ProcessId>>,
    /// For each edge, its part of `changed`: the bounds at its target that may differ from those at
    /// its source.
    changes: Vec<Range<u32>>,
    changed: Vec<LuBounds>,
    /// The largest constant of all.
    pub largest: i64,
}

impl Bounds {
    pub(super) fn new(
        system: &System<'_>,
        mut uses: Vec<Use>,
        current: Vec<Vec<CurrentBound>>,
        predecessors: &mut Predecessors<'_>,
    ) -> Self {
        add_copies(system, &mut uses);
        uses.sort_unstable_by_key(|used| used.clock);
        let mut bounds = Self {
            base: (0..system.dimension() as u32)
                .map(|clock| LuBounds::nothing(ClockIndex(clock)))
                .collect(),
            locations: vec![Vec::new(); system.locations.len()],
            users: vec![Vec::new(); system.dimension()],
            changes: Vec::with_capacity(system.edges.len()),
            changed: Vec::new(),
            largest: uses
                .iter()
                .map(|used| used.lower.max(used.upper))
                .chain(
                    current
                        .iter()
                        .flatten()
                        .map(|it| it.most.lower.max(it.most.upper)),
                )
                .fold(0, i64::max),
            current,
        };
        for uses in uses.chunk_by(|a, b| a.clock == b.clock) {
            bounds.spread(uses, predecessors);
        }
        for process in system.processes() {
            for location in system.locations_of(process) {
                for lu in &mut bounds.locations[location] {
                    let ceilings = system.locations[location]
                        .ceilings
                        .iter()
                        .filter(|c| c.left == lu.clock);
                    lu.ceiling = ceilings.fold(lu.ceiling, |least, c| least.min(c.bound));
                    let users = &mut bounds.users[lu.clock.index()];
                    users.extend((users.last() != Some(&process)).then_some(process));
                }
            }
        }
        let mut known = HashMap::new();
        for edge in &system.edges {
            let (source, target) = (edge.source, edge.target);
            let range = known
                .entry((source, target))
                .or_insert_with(|| bounds.compare(source, target));
            bounds.changes.push(range.clone());
        }
        bounds
    }

    /// Takes in all the uses of one clock.
    fn spread(&mut self, uses: &[Use], predecessors: &mut Predecessors<'_>) {
        let clock = uses[0].clock;
        let everywhere = uses.iter().filter(|used| used.location.is_none());
        let base = everywhere.fold(LuBounds::nothing(clock), |lu, used| {
            lu.join(LuBounds {
                lower: used.lower,
                upper: used.upper,
                ..lu
            })
        });
        self.base[clock.index()] = base;
        for lower in [true, false] {
            let source =
                |used: &Use| Some((if lower { used.lower } else { used.upper }, used.location?));
            predecessors.flood(
                &[clock],
                uses.iter().filter_map(source).collect(),
                |location, value| {
                    let per_clock = &mut self.locations[location];
                    let old = per_clock.pop_if(|lu| lu.clock == clock).unwrap_or(base);
                    let new = if lower {
                        LuBounds {
                            lower: value,
                            ..old
                        }
                    } else {
                        LuBounds {
                            upper: value,
                            ..old
                        }
                    };
                    per_clock.push(old.join(new));
                },
            );
        }
    }

    fn compare(&mut self, source: LocationIndex, target: LocationIndex) -> Range<u32> {
        poll();
        let start = self.changed.len() as u32;
        let per_clock = self.locations[source].iter().chain(&self.locations[target]);
        let mut clocks: Vec<_> = per_clock.map(|lu| lu.clock).collect();
        clocks.sort_unstable();
        clocks.dedup();
        for clock in clocks {
            let after = self.at(target, clock);
            let mut current = [source, target]
                .into_iter()
                .filter_map(|it| self.current.get(it.0 as usize))
                .flatten();
            let may_differ =
                after != self.at(source, clock) || current.any(|it| it.most.clock == clock);
            self.changed.extend(may_differ.then_some(after));
        }
        start..self.changed.len() as u32
    }

    #[inline]
    pub fn at(&self, location: LocationIndex, clock: ClockIndex) -> LuBounds {
        let per_clock = &self.locations[location];
        let found = per_clock.binary_search_by_key(&clock, |lu| lu.clock);
        found.map_or(self.base[clock.index()], |index| per_clock[index])
    }

    #[inline(always)]
    pub fn changed_by(&self, edge: InstanceId) -> &[LuBounds] {
        let range = &self.changes[edge];
        &self.changed[range.start as usize..range.end as usize]
    }
}

/// Before `x = y`, `y` must serve every comparison that `x` meets anywhere.
fn add_copies(system: &System<'_>, uses: &mut Vec<Use>) {
    let clocks = system.network.clocks.len();
    let mut copies = Vec::new();
    for edge in &system.edges {
        for set in &system.effects[edge.effects].assignments {
            copies.extend(set.from.map(|from| (edge.source, set.clock, from)));
        }
    }
    if copies.is_empty() {
        return;
    }
    copies.dedup();
    let join = |a: (i64, i64), b: (i64, i64)| (a.0.max(b.0), a.1.max(b.1));
    let mut anywhere = vec![(UNUSED, UNUSED); system.dimension()];
    for used in uses.iter() {
        anywhere[used.clock.index()] = join(anywhere[used.clock.index()], (used.lower, used.upper));
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        poll();
        for &(location, to, from) in &copies {
            let needed = to
                .clocks(clocks)
                .fold((UNUSED, UNUSED), |all, to| join(all, anywhere[to.index()]));
            for clock in from.clocks(clocks) {
                let joined = join(anywhere[clock.index()], needed);
                changed |= std::mem::replace(&mut anywhere[clock.index()], joined) != joined;
                uses.push(Use {
                    location: Some(location),
                    clock,
                    lower: needed.0,
                    upper: needed.1,
                });
            }
        }
    }
}
