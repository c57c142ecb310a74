//! Bounds on the differences of clocks, and what assignments make of them.

/// No constant in a certificate is larger, and no step adds more to a clock. So no sum overflows.
pub const LARGEST: i64 = 1 << 42;

/// `< c` as `2c`, and `<= c` as `2c + 1`, so that tighter bounds are less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bound(pub i64);

impl Bound {
    pub const INFINITY: Self = Self(i64::MAX);
    pub const ZERO: Self = Self::at_most(0);

    pub const fn at_most(value: i64) -> Self {
        Self(2 * value + 1)
    }

    pub const fn below(value: i64) -> Self {
        Self(2 * value)
    }

    pub fn value(self) -> i64 {
        self.0 >> 1
    }

    pub fn is_strict(self) -> bool {
        self.0 & 1 == 0
    }
}

impl std::ops::Add for Bound {
    type Output = Self;

    /// The sum is strict unless neither bound is.
    fn add(self, other: Self) -> Self {
        match self == Self::INFINITY || other == Self::INFINITY {
            true => Self::INFINITY,
            false => Self(self.0 + other.0 - ((self.0 | other.0) & 1)),
        }
    }
}

/// `left - right` meets a finite bound. Clock 0 is always zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    pub left: usize,
    pub right: usize,
    pub bound: Bound,
}

impl Constraint {
    pub fn new(left: usize, right: usize, bound: Bound) -> Self {
        Self { left, right, bound }
    }

    pub fn negated(self) -> Self {
        Self::new(self.right, self.left, Bound(1 - self.bound.0))
    }

    /// Whether it holds with every clock at zero.
    pub fn holds_at_zero(self) -> bool {
        self.bound >= Bound::ZERO
    }

    pub fn is_diagonal(self) -> bool {
        self.left != 0 && self.right != 0
    }

    /// Its truth, if that is the same for all valuations.
    pub fn decided(self) -> Option<bool> {
        let at_zero = self.bound >= Bound::ZERO;
        let never_changes = if at_zero { self.left } else { self.right } == 0;
        (self.left == self.right || never_changes).then_some(at_zero)
    }
}

/// Simultaneous assignments: each clock that is set, the clock that it is taken from, and what is added.
#[derive(Clone, Debug, Default)]
pub struct Resets(Vec<(usize, usize, i64)>);

impl Resets {
    /// Sets all of so many clocks to zero.
    pub fn all(clocks: usize) -> Self {
        Self((1..=clocks).map(|clock| (clock, 0, 0)).collect())
    }

    /// The clock that this one is taken from, and what is added.
    pub fn origin(&self, clock: usize) -> (usize, i64) {
        let found = self.0.binary_search_by_key(&clock, |it| it.0);
        found.map_or((clock, 0), |at| (self.0[at].1, self.0[at].2))
    }

    /// Adds `clock = from + offset` after the others. Gives false if the sum is too large.
    pub fn then(&mut self, clock: usize, from: usize, offset: i64) -> bool {
        let (from, earlier) = self.origin(from);
        let reset = (clock, from, earlier + offset);
        match self.0.binary_search_by_key(&clock, |it| it.0) {
            Ok(at) => self.0[at] = reset,
            Err(at) => self.0.insert(at, reset),
        }
        reset.2 <= LARGEST
    }

    /// What must hold before the assignments for a constraint to hold after them.
    pub fn before(&self, after: Constraint) -> Constraint {
        let ((left, added), (right, taken)) = (self.origin(after.left), self.origin(after.right));
        Constraint::new(left, right, after.bound + Bound::at_most(taken - added))
    }
}
