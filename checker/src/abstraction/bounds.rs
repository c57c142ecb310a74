//! The lower and upper bounds that each clock can still be compared with, by location.

use std::ops::Range;

use hashbrown::HashMap;

use super::uses::{Predecessors, UNUSED, Use};
use crate::compile::System;
use crate::limits::checkpoint;
use crate::zone::{Axis, Bound};

/// What one location, or a whole discrete state, asks of one clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Need {
    pub axis: Axis,
    /// Or [`UNUSED`].
    pub lower: i64,
    pub upper: i64,
    /// The invariant's known upper bound.
    pub ceiling: Bound,
}

impl Need {
    fn nothing(axis: Axis) -> Self {
        Self {
            axis,
            lower: UNUSED,
            upper: UNUSED,
            ceiling: Bound::INFINITY,
        }
    }

    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
        Self {
            axis: self.axis,
            lower: self.lower.max(other.lower),
            upper: self.upper.max(other.upper),
            ceiling: self.ceiling.min(other.ceiling),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Bounds {
    /// What is asked of each axis in every state.
    pub base: Vec<Need>,
    /// For each spot, in the order of the axes, and joined with the base.
    pub spots: Vec<Vec<Need>>,
    /// The processes that ask anything of each axis.
    pub users: Vec<Vec<u32>>,
    /// For each action, its part of `changed`: the needs at its target that differ from those at
    /// its source.
    changes: Vec<Range<u32>>,
    changed: Vec<Need>,
    /// The largest constant of all.
    pub largest: i64,
}

impl Bounds {
    pub(super) fn new(
        system: &System<'_>,
        mut uses: Vec<Use>,
        predecessors: &mut Predecessors<'_>,
    ) -> Self {
        add_copies(system, &mut uses);
        uses.sort_unstable_by_key(|used| used.axis);
        let mut bounds = Self {
            base: (0..system.axes() as u32)
                .map(|axis| Need::nothing(Axis(axis)))
                .collect(),
            spots: vec![Vec::new(); system.spots.len()],
            users: vec![Vec::new(); system.axes()],
            changes: Vec::with_capacity(system.actions.len()),
            changed: Vec::new(),
            largest: uses
                .iter()
                .map(|used| used.lower.max(used.upper))
                .fold(0, i64::max),
        };
        for uses in uses.chunk_by(|a, b| a.axis == b.axis) {
            bounds.spread(uses, predecessors);
        }
        for process in 0..system.processes() {
            for spot in system.spots_of(process) {
                for need in &mut bounds.spots[spot] {
                    let ceilings = system.spots[spot]
                        .ceilings
                        .iter()
                        .filter(|c| c.left == need.axis);
                    need.ceiling = ceilings.fold(need.ceiling, |least, c| least.min(c.bound));
                    let users = &mut bounds.users[need.axis.index()];
                    users.extend((users.last() != Some(&process)).then_some(process));
                }
            }
        }
        let mut known = HashMap::new();
        for action in &system.actions {
            let (source, target) = (action.source as usize, action.target as usize);
            let range = known
                .entry((source, target))
                .or_insert_with(|| bounds.compare(source, target));
            bounds.changes.push(range.clone());
        }
        bounds
    }

    /// Takes in all the uses of one axis.
    fn spread(&mut self, uses: &[Use], predecessors: &mut Predecessors<'_>) {
        let axis = uses[0].axis;
        let everywhere = uses.iter().filter(|used| used.spot.is_none());
        let base = everywhere.fold(Need::nothing(axis), |need, used| {
            need.join(Need {
                lower: used.lower,
                upper: used.upper,
                ..need
            })
        });
        self.base[axis.index()] = base;
        for lower in [true, false] {
            let source =
                |used: &Use| Some((if lower { used.lower } else { used.upper }, used.spot?));
            predecessors.flood(
                &[axis],
                uses.iter().filter_map(source).collect(),
                |spot, value| {
                    let needs = &mut self.spots[spot as usize];
                    let old = needs.pop_if(|need| need.axis == axis).unwrap_or(base);
                    let new = if lower {
                        Need {
                            lower: value,
                            ..old
                        }
                    } else {
                        Need {
                            upper: value,
                            ..old
                        }
                    };
                    needs.push(old.join(new));
                },
            );
        }
    }

    fn compare(&mut self, source: usize, target: usize) -> Range<u32> {
        checkpoint();
        let start = self.changed.len() as u32;
        let needs = self.spots[source].iter().chain(&self.spots[target]);
        let mut axes: Vec<_> = needs.map(|need| need.axis).collect();
        axes.sort_unstable();
        axes.dedup();
        for axis in axes {
            let after = self.at(target, axis);
            self.changed
                .extend((after != self.at(source, axis)).then_some(after));
        }
        start..self.changed.len() as u32
    }

    #[inline]
    pub fn at(&self, spot: usize, axis: Axis) -> Need {
        let needs = &self.spots[spot];
        let found = needs.binary_search_by_key(&axis, |need| need.axis);
        found.map_or(self.base[axis.index()], |index| needs[index])
    }

    #[inline(always)]
    pub fn changed_by(&self, action: u32) -> &[Need] {
        let range = &self.changes[action as usize];
        &self.changed[range.start as usize..range.end as usize]
    }
}

/// Before `x = y`, `y` must serve every comparison that `x` meets anywhere.
fn add_copies(system: &System<'_>, uses: &mut Vec<Use>) {
    let clocks = system.network.clocks.len();
    let mut copies = Vec::new();
    for action in &system.actions {
        for set in &system.effects[action.effects as usize].assignments {
            copies.extend(set.from.map(|from| (action.source, set.clock, from)));
        }
    }
    if copies.is_empty() {
        return;
    }
    copies.dedup();
    let join = |a: (i64, i64), b: (i64, i64)| (a.0.max(b.0), a.1.max(b.1));
    let mut anywhere = vec![(UNUSED, UNUSED); system.axes()];
    for used in uses.iter() {
        anywhere[used.axis.index()] = join(anywhere[used.axis.index()], (used.lower, used.upper));
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        checkpoint();
        for &(spot, to, from) in &copies {
            let needed = to
                .clocks(clocks)
                .fold((UNUSED, UNUSED), |all, to| join(all, anywhere[to.index()]));
            for axis in from.clocks(clocks) {
                let joined = join(anywhere[axis.index()], needed);
                changed |= std::mem::replace(&mut anywhere[axis.index()], joined) != joined;
                uses.push(Use {
                    spot: Some(spot),
                    axis,
                    lower: needed.0,
                    upper: needed.1,
                });
            }
        }
    }
}
