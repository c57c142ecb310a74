//! Guards, invariants and state formulas, compiled to negation normal form.

use super::code::{Cell, Operand};
use super::fold::{fixed_address, junction, negate};
use super::ranges::Span;
use super::{CellSpan, Compiler};
use crate::network::{
    BinaryOp, ClockConstraint, Expr, Formula, Interval, MAX_CLOCK_CONSTANT, Place, Relation, Site,
    UnaryOp, leaves,
};
use crate::symbolic::halt::SlotId;
use crate::zone::{Bound, ClockIndex, Constraint};

/// A compiled [`Formula`], with its negations pushed inwards.
#[derive(Clone, Debug)]
pub(crate) enum Condition {
    Constant(bool),
    /// Most integer tests are one of these, and need no code.
    Within(Within),
    Test(Operand),
    /// A known bound on one known clock, which some valuations meet and some do not.
    Fixed(Constraint),
    /// Any other clock constraint.
    Varying(Box<Varying>),
    Rate(Box<(ClockPlace, Operand)>),
    /// `deadlock`, or with false its negation.
    Deadlock(bool),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

/// A cell is at most `width` above `low`, counting round the 32-bit circle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Within {
    pub cell: Cell,
    pub low: i32,
    pub width: u32,
}

impl Within {
    /// True in every memory.
    pub const ALWAYS: Self = Self {
        cell: Cell(0),
        low: 0,
        width: u32::MAX,
    };

    #[inline(always)]
    pub fn holds(self, memory: &[i32]) -> bool {
        self.admits(memory[self.cell])
    }

    #[inline(always)]
    pub fn admits(self, value: i32) -> bool {
        value.wrapping_sub(self.low) as u32 <= self.width
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ClockPlace {
    pub address: Operand,
    pub span: Span,
    pub site: Site,
}

/// `clock - minus` against a bound, from above or from below.
#[derive(Clone, Debug)]
pub(crate) struct Varying {
    pub clock: ClockPlace,
    pub minus: Option<ClockPlace>,
    pub from_above: bool,
    pub strict: bool,
    pub bound: Operand,
    /// The bound as an expression, the cells that it may read, and the values that it may have.
    pub folded: Expr,
    pub reads: Vec<CellSpan>,
    pub values: Interval,
    /// Which assumed limit covers the bound.
    pub slot: SlotId,
    pub site: Site,
}

impl Varying {
    pub fn constraint(&self, clock: ClockIndex, minus: ClockIndex, value: i64) -> Constraint {
        match self.from_above {
            true => Constraint::new(clock, minus, Bound::new(value, self.strict)),
            false => Constraint::new(minus, clock, Bound::new(-value, self.strict)),
        }
    }
}

/// The truth of a constraint that is not diagonal, if it is the same for all valuations.
#[inline]
pub(crate) fn decided(constraint: Constraint) -> Option<bool> {
    let at_zero = constraint.bound >= Bound::ZERO;
    let decided = constraint.left == constraint.right
        || (constraint.left == ClockIndex::ZERO && at_zero)
        || (constraint.right == ClockIndex::ZERO && !at_zero);
    decided.then_some(at_zero)
}

impl Condition {
    /// Whether the condition's truth may depend on more than locations and variables.
    pub fn is_timed(&self) -> bool {
        let is_integer =
            |it: &Self| matches!(it, Self::Constant(_) | Self::Within(_) | Self::Test(_));
        !self.atoms().all(is_integer)
    }

    pub fn mentions_deadlock(&self) -> bool {
        self.atoms().any(|atom| matches!(atom, Self::Deadlock(_)))
    }

    /// The clocks that the condition may stop.
    pub fn stopwatches(&self) -> impl Iterator<Item = &ClockPlace> {
        self.atoms().filter_map(|atom| match atom {
            Self::Rate(rate) => Some(&rate.0),
            _ => None,
        })
    }

    /// The parts of the condition that are neither conjunctions nor disjunctions.
    pub fn atoms(&self) -> impl Iterator<Item = &Self> {
        leaves(self, |condition| match condition {
            Self::All(parts) | Self::Any(parts) => Some(parts),
            _ => None,
        })
    }

    /// The clocks that an [atom](Self::atoms) may compare, in a network with this many.
    pub fn compared(&self, count: usize) -> impl Iterator<Item = ClockIndex> {
        let (fixed, varying) = match self {
            Self::Fixed(constraint) => (Some(constraint.left.max(constraint.right)), None),
            Self::Varying(varying) => (None, Some(varying)),
            _ => (None, None),
        };
        let places = (varying.into_iter()).flat_map(|it| it.minus.iter().chain([&it.clock]));
        (fixed.into_iter()).chain(places.flat_map(move |place| place.span.clocks(count)))
    }

    pub(super) fn into_conjuncts(self) -> Vec<Self> {
        match self {
            Self::All(parts) => parts,
            Self::Constant(true) => Vec::new(),
            other => vec![other],
        }
    }

    pub(super) fn junction(conjunction: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::Constant(value) if value == conjunction => {}
                Self::Constant(_) => {
                    // What cannot fail no longer matters, unless it guards something that can.
                    while matches!(kept.last(), Some(Self::Within(_) | Self::Fixed(_))) {
                        kept.pop();
                    }
                    kept.push(part);
                    break;
                }
                Self::All(inner) if conjunction => kept.extend(inner),
                Self::Any(inner) if !conjunction => kept.extend(inner),
                other => kept.push(other),
            }
        }
        match kept.len() {
            0 => Self::Constant(conjunction),
            1 => kept.swap_remove(0),
            _ if conjunction => Self::All(kept),
            _ => Self::Any(kept),
        }
    }
}

impl Compiler<'_> {
    pub(super) fn condition(&mut self, formula: &Formula, negated: bool) -> Condition {
        if !formula.is_timed() {
            let expr = self.untimed(formula);
            return self.test(if negated { negate(expr) } else { expr });
        }
        match formula {
            Formula::Clock(constraint) => self.clock_constraint(constraint, negated),
            Formula::Rate(rate) => {
                let value = self.fold(&rate.1);
                let clock = self.clock_place(&rate.0);
                match value {
                    Expr::Constant(1) if matches!(clock.address, Operand::Constant(_)) => {
                        Condition::Constant(true)
                    }
                    _ => Condition::Rate(Box::new((clock, self.emitter.operand(&value)))),
                }
            }
            Formula::Not(inner) => self.condition(inner, !negated),
            Formula::And(parts) | Formula::Or(parts) => {
                let conjunction = matches!(formula, Formula::And(_)) != negated;
                let parts: Vec<_> = parts
                    .iter()
                    .map(|part| self.condition(part, negated))
                    .collect();
                Condition::junction(conjunction, parts)
            }
            Formula::Deadlock | Formula::Test(_) => Condition::Deadlock(!negated),
        }
    }

    fn untimed(&mut self, formula: &Formula) -> Expr {
        match formula {
            Formula::Test(expr) => self.fold(expr),
            Formula::Not(inner) => negate(self.untimed(inner)),
            Formula::And(parts) | Formula::Or(parts) => {
                let conjunction = matches!(formula, Formula::And(_));
                junction(conjunction, parts.iter().map(|part| self.untimed(part)))
            }
            _ => unreachable!("the formula is not timed"),
        }
    }

    fn test(&mut self, expr: Expr) -> Condition {
        if let Some(within) = self.within(&expr) {
            return Condition::Within(within);
        }
        match expr {
            Expr::And(parts) => {
                let (mut tests, mut rest) = (Vec::new(), Vec::new());
                for part in parts {
                    // Leading simple tests reject most states without running any code.
                    if let Some(within) = self.within(&part).filter(|_| rest.is_empty()) {
                        tests.push(Condition::Within(within));
                    } else if let Some(costly) = self.costly(&part) {
                        tests.push(self.code(junction(true, rest.drain(..))));
                        tests.push(Condition::Test(costly));
                    } else {
                        rest.push(part);
                    }
                }
                tests.push(self.code(junction(true, rest.into_iter())));
                Condition::junction(true, tests)
            }
            other => match self.costly(&other) {
                Some(costly) => Condition::Test(costly),
                None => self.code(other),
            },
        }
    }

    fn code(&mut self, test: Expr) -> Condition {
        match test {
            Expr::Constant(value) => Condition::Constant(value != 0),
            _ => Condition::Test(Operand::Code(self.emitter.test(&test))),
        }
    }

    pub(super) fn within(&self, expr: &Expr) -> Option<Within> {
        let cell_of = |expr: &Expr| match expr {
            Expr::Load(place) => self.emitter.plain_cell(place),
            _ => None,
        };
        let (operator, cell, value) = match expr {
            Expr::At(process, location) => {
                let cell = Cell::location_of(*process, self.network);
                (BinaryOp::Equal, cell, location.0 as i32)
            }
            Expr::Unary(UnaryOp::Not, operand, _) => {
                let Within { cell, low, width } = self.within(operand)?;
                let low = low.wrapping_add(width as i32).wrapping_add(1);
                return Some(Within {
                    cell,
                    low,
                    width: (!width).checked_sub(1)?,
                });
            }
            Expr::Binary(operator, a, b, _) => match **b {
                Expr::Constant(value) => (*operator, cell_of(a)?, value),
                _ => return None,
            },
            _ => (BinaryOp::NotEqual, cell_of(expr)?, 0),
        };
        let (low, high) = match operator {
            BinaryOp::Less => (i32::MIN, value.checked_sub(1)?),
            BinaryOp::LessEqual => (i32::MIN, value),
            BinaryOp::Equal => (value, value),
            BinaryOp::NotEqual => (value.wrapping_add(1), value.wrapping_sub(1)),
            BinaryOp::GreaterEqual => (value, i32::MAX),
            BinaryOp::Greater => (value.checked_add(1)?, i32::MAX),
            _ => return None,
        };
        Some(Within {
            cell,
            low,
            width: high.wrapping_sub(low) as u32,
        })
    }

    fn clock_place(&mut self, place: &Place) -> ClockPlace {
        let place = self.fold_place(place);
        ClockPlace {
            span: self.ranges.span(&place),
            site: place.site,
            address: self.address(place),
        }
    }

    pub(super) fn address(&mut self, folded: Place) -> Operand {
        match fixed_address(&folded) {
            Some(address) => Operand::Constant(address as i32),
            None => self.emitter.operand(&Expr::Address(folded)),
        }
    }

    fn clock_constraint(&mut self, constraint: &ClockConstraint, negated: bool) -> Condition {
        let first_read = self.reads.len();
        let bound = self.fold(&constraint.bound);
        let clock = self.clock_place(&constraint.clock);
        let reads = self.reads[first_read..].to_vec();
        let operands = (clock.span, reads.clone());
        let template = Varying {
            clock,
            minus: constraint
                .minus
                .as_ref()
                .map(|place| self.clock_place(place)),
            from_above: false,
            strict: false,
            bound: self.emitter.operand(&bound),
            values: self.ranges.value(&bound),
            slot: self.slot(constraint.site, &bound, operands),
            site: constraint.site,
            folded: bound,
            reads,
        };
        let sides: &[(bool, bool)] = match constraint.relation {
            Relation::Less => &[(true, true)],
            Relation::LessEqual => &[(true, false)],
            Relation::Equal => &[(false, false), (true, false)],
            Relation::GreaterEqual => &[(false, false)],
            Relation::Greater => &[(false, true)],
        };
        let clocks = self.network.clocks.len();
        let side = |&(from_above, strict): &(bool, bool)| {
            let (from_above, strict) = (from_above != negated, strict != negated);
            let varying = Varying {
                from_above,
                strict,
                ..template.clone()
            };
            match (varying.clock.address, &varying.minus, varying.bound) {
                (Operand::Constant(clock), None, Operand::Constant(value))
                    if (clock as usize) < clocks
                        && value.unsigned_abs() <= MAX_CLOCK_CONSTANT as u32 =>
                {
                    let fixed = varying.constraint(
                        ClockIndex(clock as u32 + 1),
                        ClockIndex::ZERO,
                        value.into(),
                    );
                    decided(fixed).map_or(Condition::Fixed(fixed), Condition::Constant)
                }
                _ => Condition::Varying(Box::new(varying)),
            }
        };
        Condition::junction(!negated, sides.iter().map(side))
    }
}
