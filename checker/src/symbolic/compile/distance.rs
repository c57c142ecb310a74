//! How far a discrete state is from meeting a formula, as a guide for walks.
//!
//! It is zero if the formula's integer tests allow it to hold. Otherwise it is only a guess: the edges
//! that a process has yet to take, and how far a value is off.

use std::collections::VecDeque;
use std::sync::Arc;

use hashbrown::HashMap;

use super::code::Label;
use super::fold::{negate, opposite};
use super::{Cell, Compiler, InstanceId, Machine, Operand, System, Within};
use crate::limits::poll;
use crate::network::{BinaryOp, Expr, Formula, Process};
use crate::support::index::Id;

/// What one edge, or one test that fails, adds to a distance.
const UNIT: u64 = 8;
/// No value is further off than this.
const MOST_OFF: u64 = 1 << 10;
/// Beyond so many instructions, a test that fails is no nearer.
const MOST_INSTRUCTIONS: u64 = 1 << 14;

/// How far a value is from the one wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Metric {
    Difference,
    /// The bits that differ, for a value that is a set.
    Hamming,
}

#[derive(Clone, Debug)]
pub(crate) enum Distance {
    Constant(u64),
    /// For each location of the process with this cell.
    Location(Cell, Arc<[u64]>),
    Within(Within),
    Comparison(BinaryOp, Operand, Operand),
    /// Any other test, such as a call. Most give up at the first thing that is wrong, so the longer
    /// one runs, the nearer it is to holding.
    Code(Label),
    Sum(Vec<Distance>),
    Least(Vec<Distance>),
}

impl Metric {
    fn between(self, a: i32, b: i32) -> u64 {
        match self {
            Self::Difference => a.abs_diff(b).into(),
            Self::Hamming => (a ^ b).count_ones().into(),
        }
    }
}

impl Distance {
    pub const NONE: Self = Self::Constant(0);
    /// The distance of a location that no edges lead to.
    pub const HOPELESS: u64 = 1 << 40;

    /// An operand that has no value counts as a test that fails.
    pub fn measure(&self, machine: &mut Machine<'_>, metric: Metric) -> u64 {
        let off = |by: u64| UNIT + by.min(MOST_OFF);
        match self {
            Self::Constant(distance) => *distance,
            Self::Location(cell, table) => table[machine.memory[*cell] as usize],
            Self::Within(test) if test.holds(&machine.memory) => 0,
            Self::Within(Within {
                cell,
                low,
                width: 0,
            }) => off(metric.between(machine.memory[*cell], *low)),
            Self::Within(Within { cell, low, width }) => {
                let (value, high) = (machine.memory[*cell], low.wrapping_add_unsigned(*width));
                off(value.abs_diff(*low).min(value.abs_diff(high)).into())
            }
            Self::Comparison(operator, a, b) => {
                match (machine.evaluate(*a), machine.evaluate(*b)) {
                    (Ok(a), Ok(b)) if operator.apply(a, b) == Some(1) => 0,
                    (Ok(a), Ok(b)) if *operator == BinaryOp::Equal => off(metric.between(a, b)),
                    (Ok(a), Ok(b)) => off(a.abs_diff(b).into()),
                    _ => UNIT,
                }
            }
            Self::Code(entry) => match machine.evaluate_counting(*entry) {
                Ok((0, instructions)) => UNIT + MOST_INSTRUCTIONS.saturating_sub(instructions),
                Ok(_) => 0,
                Err(_) => UNIT + MOST_INSTRUCTIONS,
            },
            Self::Sum(parts) => parts.iter().map(|it| it.measure(machine, metric)).sum(),
            Self::Least(parts) => {
                let distances = parts.iter().map(|it| it.measure(machine, metric));
                distances.fold(Self::HOPELESS, u64::min)
            }
        }
    }

    /// The parts that it is the sum of.
    pub fn terms(&self) -> &[Self] {
        match self {
            Self::Sum(terms) => terms,
            only => std::slice::from_ref(only),
        }
    }

    /// The one cell that it depends on, if it is that simple.
    pub fn cell(&self) -> Option<Cell> {
        match self {
            Self::Location(cell, _) | Self::Within(Within { cell, .. }) => Some(*cell),
            _ => None,
        }
    }

    /// Whether an edge may pass one of its simple tests: by its target, or by what it writes.
    pub fn may_fall_by(&self, system: &System<'_>, id: InstanceId) -> bool {
        let (edge, size) = (&system.edges[id], system.network.variables.len());
        match self {
            Self::Location(cell, table) => {
                *cell == system.location_cell(edge.process)
                    && table[edge.target_location as usize] == 0
            }
            Self::Within(test) => {
                let writes = system.usage.iter().flat_map(|it| &it.edges[id].writes);
                writes
                    .flat_map(|it| it.cells(size))
                    .any(|it| it == test.cell.index())
            }
            Self::Sum(parts) | Self::Least(parts) => {
                parts.iter().any(|it| it.may_fall_by(system, id))
            }
            _ => false,
        }
    }

    /// About the work of measuring it, in simple tests.
    pub fn size(&self) -> u64 {
        match self {
            Self::Sum(parts) | Self::Least(parts) => parts.iter().map(Self::size).sum(),
            Self::Code(_) => 8,
            _ => 1,
        }
    }

    fn of_junction(conjunction: bool, parts: Vec<Self>) -> Self {
        match conjunction {
            true => Self::Sum(parts.iter().flat_map(Self::terms).cloned().collect()),
            false => Self::Least(parts),
        }
    }
}

/// For each location, the distance to the nearest one that passes a test.
fn table(process: &Process, test: Within) -> Arc<[u64]> {
    let mut sources = vec![Vec::new(); process.locations.len()];
    for edge in &process.edges {
        sources[edge.target.index()].push(edge.source.index());
    }
    let mut table = vec![Distance::HOPELESS; sources.len()];
    let mut queue: VecDeque<_> = (0..sources.len())
        .filter(|&it| test.admits(it as i32))
        .collect();
    queue.iter().for_each(|&location| table[location] = 0);
    while let Some(location) = queue.pop_front() {
        for &source in &sources[location] {
            if table[source] == Distance::HOPELESS {
                table[source] = table[location] + UNIT;
                queue.push_back(source);
            }
        }
    }
    table.into()
}

/// The tables so far, by their tests.
pub(super) type Tables = HashMap<Within, Arc<[u64]>>;

impl Compiler<'_> {
    /// The distance to a state formula that has been [compiled](Self::formula), or to its negation.
    pub fn distance(&mut self, formula: &Formula, negated: bool) -> Distance {
        match formula {
            Formula::Test(expr) => {
                let test = self.folder.expr(expr);
                self.compile_copies();
                self.distance_to(if negated { negate(test) } else { test })
            }
            Formula::Not(inner) => self.distance(inner, !negated),
            Formula::And(parts) | Formula::Or(parts) => {
                let conjunction = matches!(formula, Formula::And(_)) != negated;
                let parts = parts.iter().map(|part| self.distance(part, negated));
                Distance::of_junction(conjunction, parts.collect())
            }
            Formula::Clock(_) | Formula::Rate(_) | Formula::Deadlock => Distance::NONE,
        }
    }

    fn distance_to(&mut self, test: Expr) -> Distance {
        poll();
        if let Some(within) = self.within(&test) {
            let Some(process) = (within.cell.index()).checked_sub(self.network.variables.len())
            else {
                return Distance::Within(within);
            };
            let known = self.distance_tables.entry(within);
            let known = known.or_insert_with(|| table(&self.network.processes[process], within));
            return Distance::Location(within.cell, Arc::clone(known));
        }
        let conjunction = matches!(test, Expr::And(_));
        match test {
            Expr::Constant(0) => Distance::Constant(Distance::HOPELESS),
            Expr::Constant(_) => Distance::NONE,
            Expr::And(parts) | Expr::Or(parts) => {
                let parts = parts.into_iter().map(|part| self.distance_to(part));
                Distance::of_junction(conjunction, parts.collect())
            }
            Expr::Binary(operator, a, b, _) if opposite(operator).is_some() => {
                Distance::Comparison(operator, self.emitter.operand(&a), self.emitter.operand(&b))
            }
            other => Distance::Code(self.emitter.test(&other)),
        }
    }
}
