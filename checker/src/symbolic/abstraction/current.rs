//! Clock bounds from the current values of variables (Jensen, Jensen and Larsen, 2023).
//!
//! In `x <= d`, the largest value that `d` ever has is more than is needed wherever `d` keeps its
//! present value for as long as `x` is not set. That is known of the variables which no other process
//! writes.

use hashbrown::HashSet;

use super::uses::{LuBounds, Use};
use crate::limits::poll;
use crate::network::{Base, BinaryOp, Expr, Network, Storage};
use crate::support::index::Id;
use crate::symbolic::compile::{CellSpan, InstanceId, LocationIndex, System, Users, Varying};

/// The analysis gives up after so many steps, and the remaining bounds are taken at their largest.
const BUDGET: usize = 1 << 22;

/// A comparison that a clock may still meet, with a bound that has its final value.
#[derive(Clone, Debug)]
pub(crate) struct CurrentBound {
    /// The comparison, with the largest value of the bound.
    pub most: LuBounds,
    bound: Expr,
}

impl CurrentBound {
    #[inline]
    pub fn in_memory(&self, memory: &[i32]) -> LuBounds {
        let value = value(&self.bound, memory).map_or(i64::MAX, |it| i64::from(it).max(0));
        LuBounds {
            lower: self.most.lower.min(value),
            upper: self.most.upper.min(value),
            ..self.most
        }
    }
}

/// Whether [`value`] knows every part of an expression, and it reads only what states hold.
fn is_plain(expr: &Expr, reads: &[CellSpan], network: &Network) -> bool {
    use BinaryOp::{Add, Divide, Multiply, Subtract};
    let is_stored = |cell: usize| {
        matches!(
            network.variables[cell].storage,
            Storage::State | Storage::Constant
        )
    };
    let is_other = |part: &Expr| match part {
        Expr::Constant(_) | Expr::Binary(Add | Subtract | Multiply | Divide, ..) => false,
        Expr::Load(place) => {
            !matches!(place.base, Base::Fixed(first) if is_stored((first + place.offset) as usize))
        }
        _ => true,
    };
    !expr.contains(&is_other)
        && (reads
            .iter()
            .flat_map(|it| it.cells(network.variables.len())))
        .all(is_stored)
}

/// The value of a [plain](is_plain) expression, unless it is invalid or wraps.
fn value(expr: &Expr, memory: &[i32]) -> Option<i32> {
    match expr {
        Expr::Constant(value) => Some(*value),
        Expr::Load(place) if let Base::Fixed(first) = place.base => {
            let mut cell = first as usize + place.offset as usize;
            for index in &place.indices {
                let position = value(&index.value, memory)?.checked_sub(index.low)?;
                let position = u32::try_from(position).ok().filter(|&it| it < index.len)?;
                cell += position as usize * index.stride as usize;
            }
            memory.get(cell).copied()
        }
        Expr::Binary(operator, a, b, _) => {
            let (a, b) = (value(a, memory)?, value(b, memory)?);
            match operator {
                BinaryOp::Add => a.checked_add(b),
                BinaryOp::Subtract => a.checked_sub(b),
                BinaryOp::Multiply => a.checked_mul(b),
                _ => a.checked_div(b),
            }
        }
        _ => None,
    }
}

/// Sorts the uses of bounds that vary into those that follow the current values, and the others.
pub(super) struct Currents<'s> {
    system: &'s System<'s>,
    writers: Vec<Users>,
    incoming: Vec<Vec<InstanceId>>,
    budget: usize,
    /// For each location; or nothing, while there are none.
    pub found: Vec<Vec<CurrentBound>>,
}

impl<'s> Currents<'s> {
    /// Gives nothing if no bound could follow the current values.
    pub fn new(system: &'s System<'s>) -> Option<Self> {
        let (usage, size) = (system.usage.as_ref()?, system.network.variables.len());
        let mut assignments = system.effects.iter().flat_map(|it| &it.assignments);
        let writes = usage.edges.iter().flat_map(|it| &it.writes);
        let budget = BUDGET.checked_sub(writes.map(|it| it.size(size)).sum())?;
        assignments.all(|it| it.from.is_none()).then_some(())?;
        let mut writers = vec![Users::None; size];
        let mut incoming = vec![Vec::new(); system.locations.len()];
        for (index, (edge, access)) in system.edges.iter().zip(&usage.edges).enumerate() {
            incoming[edge.target].push(InstanceId::at(index));
            for cell in access.writes.iter().flat_map(|it| it.cells(size)) {
                writers[cell].add(edge.process);
            }
        }
        Some(Self {
            system,
            writers,
            incoming,
            budget,
            found: Vec::new(),
        })
    }

    /// Takes in a use of a bound in a location, and adds to `fixed` what must be asked whatever the
    /// values.
    pub fn add(&mut self, used: Use, varying: &Varying, fixed: &mut Vec<Use>) {
        let Some((current, changing)) = self.spread(used, varying) else {
            return fixed.push(used);
        };
        // The clock keeps its row and its column, even where the bound is negative.
        fixed.push(Use {
            lower: used.lower.min(0),
            upper: used.upper.min(0),
            ..used
        });
        fixed.extend(changing.into_iter().map(|it| Use {
            location: Some(it),
            ..used
        }));
        self.found.resize(self.system.locations.len(), Vec::new());
        let most = LuBounds {
            lower: used.lower,
            upper: used.upper,
            ..LuBounds::nothing(used.clock)
        };
        for location in current {
            self.found[location].push(CurrentBound {
                most,
                bound: varying.folded.clone(),
            });
        }
    }

    /// The locations from which the use is reached with the bound and the clock left alone, and those
    /// from which an edge leads there that may change the bound.
    fn spread(
        &mut self,
        used: Use,
        varying: &Varying,
    ) -> Option<(Vec<LocationIndex>, Vec<LocationIndex>)> {
        let (system, start) = (self.system, used.location?);
        let (usage, size) = (system.usage.as_ref()?, system.network.variables.len());
        self.budget =
            (self.budget).checked_sub(varying.reads.iter().map(|it| it.size(size)).sum())?;
        let reads: HashSet<_> = varying.reads.iter().flat_map(|it| it.cells(size)).collect();
        let owner = system.owner(start);
        (used.lower.max(used.upper) > 0
            && varying.clock.span.single().is_some()
            && is_plain(&varying.folded, &varying.reads, system.network)
            && reads
                .iter()
                .all(|&cell| self.writers[cell].has_none_but(owner)))
        .then_some(())?;
        let (mut current, mut changing, mut seen) =
            (vec![start], Vec::new(), HashSet::<_>::from_iter([start]));
        let mut done = 0;
        while let Some(&location) = current.get(done) {
            poll();
            for &id in &self.incoming[location] {
                let (edge, writes) = (&system.edges[id], &usage.edges[id].writes);
                let work: usize = writes.iter().map(|it| it.size(size)).sum();
                self.budget = self.budget.checked_sub(1 + work)?;
                if system.effects[edge.effects].kills.contains(&used.clock) {
                    continue;
                }
                if (writes.iter().flat_map(|it| it.cells(size))).any(|it| reads.contains(&it)) {
                    changing.push(edge.source);
                } else if seen.insert(edge.source) {
                    current.push(edge.source);
                }
            }
            done += 1;
        }
        Some((current, changing))
    }
}
