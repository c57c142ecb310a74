//! How a plain matrix moves: delays, assignments, projections and extrapolation.

use super::Dbm;
use crate::zone::{Bound, ClockIndex, ClockUpdate, Constraint};

impl Dbm {
    /// The valuation with every clock at zero.
    pub fn origin(dimension: usize) -> Self {
        let bounds = vec![Bound::ZERO; dimension * dimension];
        Self { dimension, bounds }
    }

    /// The number of clocks, with the reference.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The valuations that a delay leads to.
    pub fn delayed(mut self) -> Self {
        for i in 1..self.dimension {
            self.bounds[i * self.dimension] = Bound::INFINITY;
        }
        self
    }

    /// The valuations that a delay greater than zero leads to.
    pub fn strictly_delayed(mut self) -> Self {
        for bound in &mut self.bounds[1..self.dimension] {
            *bound = Bound::new(bound.value(), true);
        }
        self.delayed()
    }

    /// The zone whose clock `i` is `clocks[i].0 + clocks[i].1` of this one. This assigns, adds,
    /// drops and reorders clocks. The first is the reference, and no clock may become negative.
    pub fn mapped(&self, clocks: &[(ClockIndex, i64)]) -> Self {
        let mut bounds = Vec::with_capacity(clocks.len() * clocks.len());
        for &(left, added) in clocks {
            let bound = |&(right, taken): &(ClockIndex, i64)| {
                self.bound(left, right) + Bound::new(added - taken, false)
            };
            bounds.extend(clocks.iter().map(bound));
        }
        let dimension = clocks.len();
        Self { dimension, bounds }
    }

    /// The map for [`Self::mapped`] that changes nothing.
    pub fn identity(&self) -> Vec<(ClockIndex, i64)> {
        (0..self.dimension as u32)
            .map(|i| (ClockIndex(i), 0))
            .collect()
    }

    /// Forgets all about each of some clocks, in ascending order, but a bound on its negation.
    pub fn release(&mut self, floors: &[(ClockIndex, Bound)]) {
        debug_assert!(floors.is_sorted_by_key(|it| it.0));
        let mut released = floors.iter().map(|it| it.0.index()).peekable();
        for (i, row) in self.bounds.chunks_exact_mut(self.dimension).enumerate() {
            if released.next_if_eq(&i).is_some() {
                row.fill(Bound::INFINITY);
                row[i] = Bound::ZERO;
            } else {
                let ceiling = row[0];
                for &(clock, floor) in floors {
                    row[clock.index()] = ceiling + floor;
                }
            }
        }
    }

    /// Forgets what no comparison up to each clock's limit can tell: `Extra_M` of Behrmann, Bouyer,
    /// Larsen and Pelánek (2006). A negative limit counts as zero.
    pub fn extrapolate(&mut self, limits: &[i64]) {
        let (n, mut changed) = (self.dimension, false);
        for (cell, bound) in self.bounds.iter_mut().enumerate() {
            let ceiling = Bound::new(limits[cell / n].max(0), false);
            let floor = Bound::new(-limits[cell % n].max(0), true);
            let wider = match *bound > ceiling {
                true => Bound::INFINITY,
                false => floor.max(*bound),
            };
            changed |= std::mem::replace(bound, wider) != wider;
        }
        if changed {
            self.close();
        }
    }

    /// Measures time in a unit that is this many times shorter.
    pub fn scale(&mut self, factor: i64) {
        for bound in self.bounds.iter_mut().filter(|it| **it != Bound::INFINITY) {
            *bound = Bound::new(bound.value() * factor, bound.is_strict());
        }
    }

    /// The greatest magnitude of a finite bound.
    pub fn largest_constant(&self) -> i64 {
        let finite = self.bounds.iter().filter(|it| **it != Bound::INFINITY);
        finite.map(|it| it.value().abs()).max().unwrap_or(0)
    }

    /// The valuations that also meet all the constraints, if there are any.
    pub fn within(&self, constraints: &[Constraint]) -> Option<Self> {
        let is_possible = constraints.iter().all(|&it| self.admits(it));
        is_possible.then(|| self.clone().intersect(constraints.iter().copied()))?
    }

    /// Disjoint zones that hold the valuations outside all the holes.
    pub fn outside<H: AsRef<[Constraint]>>(self, holes: impl IntoIterator<Item = H>) -> Vec<Self> {
        let mut pieces = vec![self];
        for hole in holes {
            for piece in std::mem::take(&mut pieces) {
                piece.subtract(hole.as_ref(), &mut pieces);
            }
        }
        pieces
    }
}

impl ClockUpdate {
    /// What a map for [`Dbm::mapped`] changes.
    pub fn all_of(clocks: &[(ClockIndex, i64)]) -> Vec<Self> {
        let update = |(&(from, offset), clock)| Self {
            clock: ClockIndex(clock),
            from,
            offset,
        };
        let updates = clocks.iter().zip(0..).map(update);
        (updates.filter(|it| it.clock != it.from || it.offset != 0)).collect()
    }
}
