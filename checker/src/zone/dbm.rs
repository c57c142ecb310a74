//! The textbook difference-bound matrix, and subtraction.

mod motion;

use super::{Bound, ClockIndex, Constraint, Signature};
use crate::limits::{poll, reserve};

/// A non-empty zone over the clocks `0..dimension`, as a closed matrix.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Dbm {
    dimension: usize,
    bounds: Vec<Bound>,
}

impl Dbm {
    /// Every valuation.
    pub fn universe(dimension: usize) -> Self {
        let bound = |cell: usize| match (cell / dimension, cell % dimension) {
            (i, j) if i == 0 || i == j => Bound::ZERO,
            _ => Bound::INFINITY,
        };
        reserve(dimension * dimension * size_of::<Bound>());
        let bounds = (0..dimension * dimension).map(bound).collect();
        Self { dimension, bounds }
    }

    /// The valuations that meet all the bounds on `left - right`, if there are any.
    pub fn from_constraints(
        dimension: usize,
        constraints: impl IntoIterator<Item = Constraint>,
    ) -> Option<Self> {
        let mut zone = Self::universe(dimension);
        for Constraint { left, right, bound } in constraints {
            let cell = &mut zone.bounds[left.index() * dimension + right.index()];
            *cell = bound.min(*cell);
        }
        zone.close().then_some(zone)
    }

    fn close(&mut self) -> bool {
        for k in 0..self.dimension {
            poll();
            for i in 0..self.dimension {
                self.relax_row(i, self.at(i, k), k);
                if self.at(i, i) < Bound::ZERO {
                    return false;
                }
            }
        }
        true
    }

    /// Tightens row `i` by the paths that reach `k` with this weight and go on from there.
    fn relax_row(&mut self, i: usize, weight: Bound, k: usize) {
        if weight == Bound::INFINITY {
            return;
        }
        for j in 0..self.dimension {
            let through = weight + self.at(k, j);
            let cell = &mut self.bounds[i * self.dimension + j];
            *cell = through.min(*cell);
        }
    }

    #[inline]
    fn at(&self, i: usize, j: usize) -> Bound {
        self.bounds[i * self.dimension + j]
    }

    /// The tightest bound on `left - right`.
    pub fn bound(&self, left: ClockIndex, right: ClockIndex) -> Bound {
        self.at(left.index(), right.index())
    }

    /// Whether every valuation meets the constraint.
    pub fn implies(&self, constraint: Constraint) -> bool {
        self.bound(constraint.left, constraint.right) <= constraint.bound
    }

    /// Whether some valuation meets the constraint.
    pub fn admits(&self, constraint: Constraint) -> bool {
        !self.implies(constraint.negated())
    }

    /// The valuations that also meet all the constraints, if there are any.
    pub fn intersect(mut self, constraints: impl IntoIterator<Item = Constraint>) -> Option<Self> {
        for constraint in constraints {
            if !self.admits(constraint) {
                return None;
            }
            if !self.implies(constraint) {
                poll();
                for i in 0..self.dimension {
                    let weight = self.at(i, constraint.left.index()) + constraint.bound;
                    self.relax_row(i, weight, constraint.right.index());
                }
            }
        }
        Some(self)
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.bounds
            .iter()
            .zip(&other.bounds)
            .all(|(own, other)| own >= other)
    }

    /// A digest of which bounds are at least zero, and which are absent. Its bits are a subset of
    /// those of every zone that includes this one.
    pub fn signature(&self) -> Signature {
        let bits = |bound: Bound| {
            u64::from(bound >= Bound::ZERO) | u64::from(bound == Bound::INFINITY) << 1
        };
        let bounds = self.bounds.iter();
        bounds.fold(0, |signature: u64, &bound| {
            signature.rotate_left(2) | bits(bound)
        })
    }

    /// The zones of a list that no other includes.
    pub fn maximal(zones: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut kept: Vec<Self> = Vec::new();
        for zone in zones {
            poll();
            if !kept.iter().any(|other| other.includes(&zone)) {
                kept.retain(|other| !zone.includes(other));
                kept.push(zone);
            }
        }
        kept
    }

    /// Constraints that describe the zone, without those that the bounds on single clocks imply.
    /// Those bounds come first.
    pub fn constraints(&self) -> impl Iterator<Item = Constraint> + '_ {
        let clocks = 1..self.dimension;
        let single = clocks.clone().flat_map(|i| [(i, 0), (0, i)]);
        let pairs = clocks
            .clone()
            .flat_map(move |i| clocks.clone().map(move |j| (i, j)));
        let needed = move |&(i, j): &(usize, usize)| match (i, j) {
            (0, _) => self.at(0, j) < Bound::ZERO,
            (_, 0) => self.at(i, 0) < Bound::INFINITY,
            _ => i != j && self.at(i, j) < self.at(i, 0) + self.at(0, j),
        };
        single.chain(pairs).filter(needed).map(|(i, j)| {
            Constraint::new(ClockIndex(i as u32), ClockIndex(j as u32), self.at(i, j))
        })
    }

    /// Few constraints that describe the zone, given that no clock is negative (Larsen, Larsson,
    /// Pettersson and Yi, 1997). Of clocks whose differences are fixed, the first stands for all.
    pub fn fewest_constraints(&self) -> impl Iterator<Item = Constraint> + '_ {
        let is_tied = |i, j| self.at(i, j) + self.at(j, i) == Bound::ZERO;
        let first = |i| (0..i).find(|&j| is_tied(i, j)).unwrap_or(i);
        let firsts = Vec::from_iter((0..self.dimension).map(first));
        let is_needed = move |&(i, j): &(usize, usize)| {
            let is_detour = |k| {
                firsts[k] == k && k != i && k != j && self.at(i, k) + self.at(k, j) <= self.at(i, j)
            };
            let says_nothing = i == j
                || self.at(i, j) == Bound::INFINITY
                || (i, self.at(i, j)) == (0, Bound::ZERO);
            match (firsts[i], firsts[j]) {
                _ if says_nothing => false,
                own if own == (i, j) => !(0..self.dimension).any(is_detour),
                own => own == (i, i) || own == (j, j),
            }
        };
        let pairs = (0..self.dimension).flat_map(|i| (0..self.dimension).map(move |j| (i, j)));
        pairs.filter(is_needed).map(|(i, j)| {
            Constraint::new(ClockIndex(i as u32), ClockIndex(j as u32), self.at(i, j))
        })
    }

    /// Appends disjoint zones that hold the valuations that break some of the constraints.
    pub fn subtract(self, constraints: &[Constraint], rest: &mut Vec<Self>) {
        poll();
        if self
            .clone()
            .intersect(constraints.iter().copied())
            .is_none()
        {
            rest.push(self);
            return;
        }
        let mut inside = self;
        for &constraint in constraints {
            if !inside.implies(constraint) {
                rest.extend(inside.clone().intersect([constraint.negated()]));
                inside = inside
                    .intersect([constraint])
                    .expect("the intersection is not empty");
            }
        }
    }
}
