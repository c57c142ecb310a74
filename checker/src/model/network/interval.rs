//! Interval arithmetic.
//!
//! A result that may not fit 32 bits may be any value. That covers both rules for overflow.

use super::{BinaryOp, UnaryOp};

/// The integers `low..=high`. It is empty for an evaluation that never gives a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub const EMPTY: Self = Self { low: 1, high: 0 };
    pub const BOOLEAN: Self = Self { low: 0, high: 1 };
    pub const ANY: Self = Self {
        low: i32::MIN as i64,
        high: i32::MAX as i64,
    };

    pub fn new(low: impl Into<i64>, high: impl Into<i64>) -> Self {
        let (low, high) = (low.into(), high.into());
        if low > high {
            Self::EMPTY
        } else {
            Self { low, high }
        }
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    /// The only value, if there is exactly one.
    pub fn single(self) -> Option<i32> {
        (self.low == self.high).then_some(self.low as i32)
    }

    pub fn hull(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self::new(self.low.min(other.low), self.high.max(other.high)),
        }
    }

    pub fn meet(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// The greatest absolute value.
    pub fn magnitude(self) -> i64 {
        self.low.abs().max(self.high.abs())
    }

    /// The results of an operator on these values.
    pub fn apply(self, operator: UnaryOp) -> Self {
        match operator {
            UnaryOp::Negate => Self::new(0, 0).combine(BinaryOp::Subtract, self),
            UnaryOp::Not => Self::BOOLEAN,
            UnaryOp::Abs if self.is_empty() => self,
            UnaryOp::Abs => Self::new(0, self.magnitude()).wrapped(),
        }
    }

    /// The results of an operator on these values and those of `b`.
    pub fn combine(self, operator: BinaryOp, b: Self) -> Self {
        let a = self;
        if a.is_empty() || b.is_empty() {
            return Self::EMPTY;
        }
        if let (Some(a), Some(b)) = (a.single(), b.single()) {
            return operator
                .wrapping(a, b)
                .map_or(Self::EMPTY, |value| Self::new(value, value));
        }
        a.exact(operator, b).wrapped()
    }

    /// The results of an operator on these values and those of `b`, unless one may overflow or be invalid.
    pub fn checked(self, operator: BinaryOp, b: Self) -> Option<Self> {
        let is_defined = match operator {
            _ if self.is_empty() || b.is_empty() => false,
            BinaryOp::Divide | BinaryOp::Remainder => b.low > 0,
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => b.low >= 0 && b.high < 32,
            BinaryOp::Power => false,
            _ => true,
        };
        let results = is_defined.then(|| self.exact(operator, b));
        results.filter(|it| it.wrapped() == *it)
    }

    /// The results of an operator on two intervals that are not empty, past 32 bits if need be.
    fn exact(self, operator: BinaryOp, b: Self) -> Self {
        let a = self;
        let natural = a.low >= 0 && b.low >= 0;
        let corners = |apply: fn(i64, i64) -> i64| {
            let corners = [
                (a.low, b.low),
                (a.low, b.high),
                (a.high, b.low),
                (a.high, b.high),
            ];
            let values = corners.into_iter().map(|(a, b)| apply(a, b));
            values.fold(Self::EMPTY, |all, value| all.hull(Self::new(value, value)))
        };
        match operator {
            BinaryOp::Add => Self::new(a.low + b.low, a.high + b.high),
            BinaryOp::Subtract => Self::new(a.low - b.high, a.high - b.low),
            BinaryOp::Multiply => corners(|a, b| a * b),
            BinaryOp::Divide if b.low > 0 || b.high < 0 => corners(|a, b| a / b),
            BinaryOp::Divide if natural => Self::new(0, a.high),
            BinaryOp::Divide => Self::new(-a.magnitude(), a.magnitude()),
            BinaryOp::Remainder if b.magnitude() == 0 => Self::EMPTY,
            BinaryOp::Remainder => {
                let largest = b.magnitude() - 1;
                Self::new(a.low.clamp(-largest, 0), a.high.clamp(0, largest))
            }
            BinaryOp::Min => Self::new(a.low.min(b.low), a.high.min(b.high)),
            BinaryOp::Max => Self::new(a.low.max(b.low), a.high.max(b.high)),
            BinaryOp::BitAnd if natural => Self::new(0, a.high.min(b.high)),
            BinaryOp::BitAnd if a.low >= 0 => Self::new(0, a.high),
            BinaryOp::BitAnd if b.low >= 0 => Self::new(0, b.high),
            BinaryOp::BitOr | BinaryOp::BitXor if natural => Self::new(
                0,
                (a.high.max(b.high) as u64 + 1).next_power_of_two() as i64 - 1,
            ),
            BinaryOp::ShiftRight => a.hull(Self::new(0, 0)),
            BinaryOp::Less
            | BinaryOp::LessEqual
            | BinaryOp::Equal
            | BinaryOp::NotEqual
            | BinaryOp::GreaterEqual
            | BinaryOp::Greater => Self::BOOLEAN,
            _ => Self::ANY,
        }
    }

    /// The least and the greatest value; zero for an empty interval.
    fn ends(self) -> (i32, i32) {
        match self.is_empty() {
            true => (0, 0),
            false => (self.low as i32, self.high as i32),
        }
    }

    /// The values that these exact results may have in 32 bits.
    fn wrapped(self) -> Self {
        if self.meet(Self::ANY) == self {
            self
        } else {
            Self::ANY
        }
    }
}

impl UnaryOp {
    /// A least and a greatest value that hold every result for an operand in such a range.
    pub fn range(self, (min, max): (i32, i32)) -> (i32, i32) {
        Interval::new(min, max).apply(self).ends()
    }
}

impl BinaryOp {
    /// A least and a greatest value that hold every result for operands in such ranges.
    pub fn range(self, a: (i32, i32), b: (i32, i32)) -> (i32, i32) {
        (Interval::new(a.0, a.1).combine(self, Interval::new(b.0, b.1))).ends()
    }
}

#[cfg(test)]
mod tests {
    use super::BinaryOp::*;
    use super::*;

    #[test]
    fn a_range_holds_every_result() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut range = || {
            let around = [0, 0, 0, 31, 1 << 16, i32::MIN, i32::MAX][random.usize(..7)];
            let low = around.saturating_add(random.i32(-6..6));
            (low, low.saturating_add(random.i32(0..8)))
        };
        let holds = |(min, max): (i32, i32), value| (min..=max).contains(&value);
        for _ in 0..400 {
            let (a, b) = (range(), range());
            for (x, y) in (a.0..=a.1).flat_map(|x| (b.0..=b.1).map(move |y| (x, y))) {
                for operator in [UnaryOp::Negate, UnaryOp::Not, UnaryOp::Abs] {
                    assert!(holds(operator.range(a), operator.wrapping(x)));
                }
                let arithmetic = [Add, Subtract, Multiply, Divide, Remainder, Power, Min, Max];
                let others = [ShiftLeft, ShiftRight, BitAnd, BitOr, BitXor, Less, Equal];
                for operator in arithmetic.into_iter().chain(others) {
                    let result = operator.wrapping(x, y);
                    let is_held = result.is_none_or(|it| holds(operator.range(a, b), it));
                    assert!(is_held, "{x} {operator:?} {y} in {a:?} and {b:?}");
                    let [a, b] = [a, b].map(|(low, high)| Interval::new(low, high));
                    if let Some(results) = a.checked(operator, b) {
                        assert!(holds(results.ends(), operator.apply(x, y).unwrap()));
                    }
                }
            }
        }
    }
}
