//! The textbook difference-bound matrix.

use tazo_checker::limits::poll;

use crate::constraint::{Bound, Constraint};

/// The largest constants that a clock is compared with from below and from above, or -1 for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lu {
    pub lower: i64,
    pub upper: i64,
}

/// A convex set of valuations that is not empty. Each entry is the tightest bound on its difference.
#[derive(Clone, Debug)]
pub struct Zone {
    /// The number of clocks, with clock 0.
    size: usize,
    bounds: Box<[Bound]>,
}

impl Zone {
    fn from_fn(size: usize, bound: impl Fn(usize, usize) -> Bound) -> Self {
        let mut bounds = Vec::with_capacity(size * size);
        for left in 0..size {
            bounds.extend((0..size).map(|right| bound(left, right)));
        }
        let bounds = bounds.into();
        Self { size, bounds }
    }

    /// Every valuation.
    pub fn universe(size: usize) -> Self {
        Self::from_fn(size, |left, right| match left == 0 || left == right {
            true => Bound::ZERO,
            false => Bound::INFINITY,
        })
    }

    pub fn at(&self, left: usize, right: usize) -> Bound {
        self.bounds[left * self.size + right]
    }

    /// Whether every valuation meets a constraint.
    pub fn implies(&self, it: Constraint) -> bool {
        self.at(it.left, it.right) <= it.bound
    }

    /// Whether some valuation does.
    pub fn admits(&self, it: Constraint) -> bool {
        !self.implies(it.negated())
    }

    /// The valuations that meet some constraints, if there are any.
    pub fn and(&self, constraints: &[Constraint]) -> Option<Self> {
        constraints
            .iter()
            .all(|&it| self.admits(it))
            .then_some(())?;
        let mut zone = self.clone();
        for &it in constraints {
            zone.admits(it).then_some(())?;
            if !zone.implies(it) {
                zone.tighten(it);
            }
        }
        Some(zone)
    }

    /// Takes in the paths through a constraint that the zone admits.
    fn tighten(&mut self, it: Constraint) {
        poll();
        for left in 0..self.size {
            let into = self.at(left, it.left) + it.bound;
            if into >= self.at(left, it.right) {
                continue;
            }
            for right in 0..self.size {
                let through = into + self.at(it.right, right);
                let entry = &mut self.bounds[left * self.size + right];
                *entry = through.min(*entry);
            }
        }
    }

    /// Disjoint zones of the valuations that break one of some constraints.
    pub fn without(self, constraints: &[Constraint]) -> Vec<Self> {
        if self.and(constraints).is_none() {
            return vec![self];
        }
        let (mut inside, mut pieces) = (self, Vec::new());
        for &it in constraints {
            if !inside.implies(it) {
                pieces.extend(inside.and(&[it.negated()]));
                inside.tighten(it);
            }
        }
        pieces
    }

    /// The zone over new clocks, each of which is one of these plus an offset.
    pub fn image(&self, origins: &[(usize, i64)]) -> Self {
        Self::from_fn(origins.len(), |left, right| {
            let ((left, added), (right, taken)) = (origins[left], origins[right]);
            self.at(left, right) + Bound::at_most(added - taken)
        })
    }

    /// Lets time pass, up to bounds on single clocks that the zone implies.
    pub fn delay(&mut self, ceilings: &[Constraint]) {
        for clock in 1..self.size {
            let tops = ceilings.iter().map(|it| self.at(clock, it.left) + it.bound);
            self.bounds[clock * self.size] = tops.min().unwrap_or(Bound::INFINITY);
        }
    }

    /// All its finite bounds. Without those on `0 - x`, they describe the valuations from which a delay
    /// leads into the zone.
    pub fn constraints(&self) -> impl Iterator<Item = Constraint> {
        let pairs = (0..self.size).flat_map(|left| (0..self.size).map(move |right| (left, right)));
        let all = pairs.map(|(left, right)| Constraint::new(left, right, self.at(left, right)));
        all.filter(|it| it.bound != Bound::INFINITY && it.decided().is_none())
    }

    /// Whether each valuation is LU-simulated by one of the other zone. `v'` simulates `v` if, for each
    /// clock, `v' < v` only where `v' > L`, and `v' > v` only where `v > U`. Clock 0 has the bounds 0.
    ///
    /// The test is Herbreteau, Srivathsan and Walukiewicz's (*Better abstractions for timed automata*).
    pub fn is_simulated_by(&self, other: &Self, bounds: &[Lu]) -> bool {
        (0..self.size).all(|x| {
            let floor = self.at(0, x);
            floor < Bound::at_most(-bounds[x].upper)
                || (0..self.size).all(|y| {
                    other.at(y, x) >= self.at(y, x)
                        || other.at(y, x) + Bound::below(-bounds[y].lower) >= floor
                })
        })
    }
}

#[cfg(test)]
mod tests;
