//! The distance to a goal, kept up to date from what the steps write.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::symbolic::compile::{Cell, Distance, Machine, Metric};

/// The terms of a distance, by what they read.
pub(super) struct Terms<'q> {
    all: &'q [Distance],
    by_cell: HashMap<Cell, SmallVec<[usize; 1]>>,
    /// Those that may read anything.
    others: Vec<usize>,
    /// The work of measuring the others, and all.
    pub step_work: u64,
    pub whole_work: u64,
}

impl<'q> Terms<'q> {
    pub fn new(distance: &'q Distance) -> Self {
        let (all, mut by_cell, mut others) = (distance.terms(), HashMap::new(), Vec::new());
        for (index, term) in all.iter().enumerate() {
            match term.cell() {
                Some(cell) => by_cell
                    .entry(cell)
                    .or_insert_with(SmallVec::new)
                    .push(index),
                None => others.push(index),
            }
        }
        Self {
            step_work: others.iter().map(|&it| all[it].size()).sum::<u64>() / 4,
            whole_work: distance.size() / 4,
            all,
            by_cell,
            others,
        }
    }

    /// Puts the terms that writes to some cells may change in a list, each once.
    fn list(&self, cells: impl Iterator<Item = Cell>, touched: &mut Vec<usize>) {
        touched.clear();
        touched.extend(cells.filter_map(|cell| self.by_cell.get(&cell)).flatten());
        touched.sort_unstable();
        touched.dedup();
        touched.extend(&self.others);
    }
}

pub(super) struct Compass<'q> {
    pub terms: &'q Terms<'q>,
    /// It holds from the next [reset](Self::reset) on.
    pub metric: Metric,
    values: Vec<u64>,
    pub distance: u64,
    touched: Vec<usize>,
}

impl<'q> Compass<'q> {
    pub fn new(terms: &'q Terms<'q>) -> Self {
        Self {
            terms,
            metric: Metric::Difference,
            values: Vec::new(),
            distance: 0,
            touched: Vec::new(),
        }
    }

    pub fn reset(&mut self, machine: &mut Machine<'_>) {
        self.values.clear();
        let terms = self.terms.all.iter();
        (self.values).extend(terms.map(|term| term.measure(machine, self.metric)));
        self.distance = self.values.iter().sum();
    }

    /// The distance after the step that the machine has logged.
    pub fn foresee(&mut self, machine: &mut Machine<'_>) -> u64 {
        (self.terms).list(machine.log.iter().map(|it| it.0), &mut self.touched);
        self.touched.iter().fold(self.distance, |distance, &term| {
            distance - self.values[term] + self.terms.all[term].measure(machine, self.metric)
        })
    }

    /// Takes in a step that has written these cells.
    pub fn update(&mut self, machine: &mut Machine<'_>, cells: &[Cell]) {
        self.terms.list(cells.iter().copied(), &mut self.touched);
        for &term in &self.touched {
            let value = self.terms.all[term].measure(machine, self.metric);
            self.distance =
                self.distance - std::mem::replace(&mut self.values[term], value) + value;
        }
        debug_assert_eq!(
            self.distance,
            (self
                .terms
                .all
                .iter()
                .map(|it| it.measure(machine, self.metric)))
            .sum()
        );
    }
}
