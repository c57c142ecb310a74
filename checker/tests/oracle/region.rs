//! Alur and Dill's regions, refined by the differences of clocks.
//!
//! Values are counted in halves: `2n` is the integer `n`, and `2n + 1` is anything between `n` and
//! `n + 1`, or anything above `n` where `n` is the limit.

use tazo_checker::network::Relation;
use tazo_checker::trace::Time;

use crate::eval::ClockSet;

/// How fine the regions are. An operation that needs finer ones raises the limits, and whoever
/// explores starts again, so no analysis of the network is needed.
#[derive(Clone, Debug, PartialEq)]
pub struct Limits {
    pub ceilings: Vec<i32>,
    /// The greatest magnitude that a difference of clocks is compared with.
    pub diagonal: Option<i32>,
}

impl Limits {
    pub fn new(clocks: usize) -> Self {
        Self {
            ceilings: vec![0; clocks],
            diagonal: None,
        }
    }

    pub fn raise(&mut self, clock: usize, ceiling: i32) {
        self.ceilings[clock] = ceiling.max(self.ceilings[clock]);
    }

    fn clamp(&self, difference: i32) -> i32 {
        let beyond = 2 * self.diagonal.unwrap_or(0) + 1;
        difference.clamp(-beyond, beyond)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// For each clock, its halves and the rank of its fraction: 0 if whole or above the ceiling.
    clocks: Vec<(i32, usize)>,
    /// The halves of `x - y`, row by row; empty unless there are diagonals.
    differences: Vec<i32>,
}

impl Region {
    pub fn around(values: &[Time], limits: &Limits) -> Self {
        let halves =
            |value: Time| (value.floor() + value.ceil()).to_integer().clamp(-999, 999) as i32;
        let rank = |value: Time| {
            1 + values
                .iter()
                .filter(|it| it.fract() < value.fract())
                .count()
        };
        let pairs = values
            .iter()
            .flat_map(|x| values.iter().map(move |y| x - y));
        let differences = pairs.filter(|_| limits.diagonal.is_some());
        let region = Self {
            clocks: values.iter().map(|&it| (halves(it), rank(it))).collect(),
            differences: differences.map(|it| limits.clamp(halves(it))).collect(),
        };
        region.normalised(limits)
    }

    pub fn halves(&self, clock: usize) -> i32 {
        self.clocks[clock].0
    }

    fn normalised(mut self, limits: &Limits) -> Self {
        let mut ranks = 0_u64;
        for ((halves, rank), ceiling) in self.clocks.iter_mut().zip(&limits.ceilings) {
            if *halves > 2 * ceiling || *halves % 2 == 0 {
                (*halves, *rank) = ((*halves).min(2 * ceiling + 1), 0);
            }
            ranks |= 1 << *rank;
        }
        for (_, rank) in &mut self.clocks {
            *rank = ((ranks | 1) & ((1 << *rank) - 1)).count_ones() as usize;
        }
        self
    }

    /// The region that time leads to next; itself if all clocks are above their ceilings.
    pub fn later(&self, limits: &Limits) -> Self {
        let any_whole = self.clocks.iter().any(|(halves, _)| halves % 2 == 0);
        let highest = self.clocks.iter().map(|&(_, rank)| rank).max();
        let mut next = self.clone();
        for (halves, rank) in &mut next.clocks {
            if any_whole {
                (*halves, *rank) = (*halves | 1, *rank + 1);
            } else if Some(*rank) == highest {
                *halves += 1;
            }
        }
        next.normalised(limits)
    }

    /// One whole unit later, from whole values and without diagonals.
    pub fn ticked(&self, stopped: &[usize], limits: &Limits) -> Self {
        let mut next = self.clone();
        for (clock, (halves, _)) in next.clocks.iter_mut().enumerate() {
            *halves += if stopped.contains(&clock) { 0 } else { 2 };
        }
        next.normalised(limits)
    }

    pub fn set(mut self, (x, from, offset): ClockSet, limits: &mut Limits) -> Self {
        let n = self.clocks.len();
        if let Some(y) = from {
            assert!(offset == 0 || limits.diagonal.is_none(), "undecidable");
            limits.raise(y, limits.ceilings[x] - offset);
        }
        if let Some(diagonal) = limits.diagonal.filter(|_| !self.differences.is_empty()) {
            for z in (0..n).filter(|&z| z != x) {
                let difference = match from {
                    Some(y) => self.differences[y * n + z],
                    None => {
                        limits.raise(z, diagonal + offset);
                        limits.clamp(2 * offset - self.halves(z))
                    }
                };
                self.differences[x * n + z] = difference;
                self.differences[z * n + x] = -difference;
            }
        }
        let (halves, rank) = from.map_or((0, 0), |y| self.clocks[y]);
        self.clocks[x] = (halves + 2 * offset, rank);
        self.normalised(limits)
    }

    pub fn satisfies(
        &self,
        (x, minus): (usize, Option<usize>),
        relation: Relation,
        bound: i32,
        limits: &mut Limits,
    ) -> bool {
        let halves = match minus {
            Some(y) => {
                limits.diagonal = limits.diagonal.max(Some(bound.abs()));
                *(self.differences.get(x * self.clocks.len() + y)).unwrap_or(&0)
            }
            None => {
                limits.raise(x, bound);
                self.halves(x)
            }
        };
        match relation {
            Relation::Less => halves < 2 * bound,
            Relation::LessEqual => halves <= 2 * bound,
            Relation::Equal => halves == 2 * bound,
            Relation::GreaterEqual => halves >= 2 * bound,
            Relation::Greater => halves > 2 * bound,
        }
    }
}
