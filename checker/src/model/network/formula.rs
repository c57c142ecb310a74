//! Conditions over clocks as well as integers: guards, invariants and state formulas.

use super::{Expr, Place, Site};

/// A condition on a state.
///
/// Integer tests short-circuit from left to right. So may a constraint on the difference of two
/// clocks, and one that its bound alone decides, as in `x < 0`. What follows any other clock constraint is
/// evaluated whatever the clocks' values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    /// True if the expression is not zero.
    Test(Expr),
    /// Compares a clock, or the difference of two.
    Clock(Box<ClockConstraint>),
    /// `clock' == rate`. It is true, and stops the clock if the rate is 0. A rate other than 0 or 1
    /// is invalid. In invariants only, and never negated.
    Rate(Box<(Place, Expr)>),
    /// No action is possible, now or after any delay. In queries only.
    Deadlock,
    /// Negation.
    Not(Box<Formula>),
    /// Conjunction; true if empty.
    And(Vec<Formula>),
    /// Disjunction; false if empty.
    Or(Vec<Formula>),
}

/// `clock - minus RELATION bound`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ClockConstraint {
    /// The clock compared.
    pub clock: Place,
    /// The clock subtracted, in a diagonal constraint.
    pub minus: Option<Place>,
    /// The comparison.
    pub relation: Relation,
    /// The bound. A magnitude above [`MAX_CLOCK_CONSTANT`](super::MAX_CLOCK_CONSTANT) is invalid.
    pub bound: Expr,
    /// The whole constraint.
    pub site: Site,
}

/// How a [`ClockConstraint`] compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// `<`
    Less,
    /// `<=`
    LessEqual,
    /// `==`
    Equal,
    /// `>=`
    GreaterEqual,
    /// `>`
    Greater,
}

impl Default for Formula {
    /// True.
    fn default() -> Self {
        Self::And(Vec::new())
    }
}

impl Formula {
    /// Whether the formula's truth may depend on more than locations and variables.
    pub fn is_timed(&self) -> bool {
        self.atoms().any(|atom| !matches!(atom, Self::Test(_)))
    }

    pub(crate) fn mentions_deadlock(&self) -> bool {
        self.atoms().any(|atom| matches!(atom, Self::Deadlock))
    }

    /// Whether the formula is a conjunction of clock constraints once the integers are known: with
    /// negations pushed inwards, no clock is compared by `!=`, and each disjunction has at most one
    /// timed operand.
    pub fn is_convex(&self) -> bool {
        self.convex(false)
    }

    fn convex(&self, negated: bool) -> bool {
        match self {
            Self::Test(_) => true,
            Self::Clock(constraint) => !(negated && constraint.relation == Relation::Equal),
            Self::Rate(_) => !negated,
            Self::Deadlock => false,
            Self::Not(inner) => inner.convex(!negated),
            Self::And(parts) | Self::Or(parts) => {
                let disjunction = matches!(self, Self::Or(_)) != negated;
                parts.iter().all(|part| part.convex(negated))
                    && (!disjunction || parts.iter().filter(|part| part.is_timed()).count() <= 1)
            }
        }
    }
}
