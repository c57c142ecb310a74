//! Sums and comparisons of clocks, their rates, and assignments to them.

use tazo_checker::network::{
    BinaryOp, ClockConstraint, Expr, Formula, Place, Relation, Site, UnaryOp,
};

use super::operators::Operands;
use super::rounding::as_integer;
use super::terms::{binary, conditional, fixed_address, is_comparison, sequence, unary};
use super::types::{CLOCKS, Kind};
use super::value::{ClockSum, Value};
use super::{Lowerer, Usage, terms};
use crate::input::error::{Cause, Result};
use crate::syntax::tree;

/// A constant double such as `2.0`, which may time a clock as an integer does.
fn whole_constant(value: &Value) -> Option<i32> {
    let Value::Opaque(opaque) = value else {
        return None;
    };
    as_integer(opaque.constant?)
}

/// How many clocks a value adds and subtracts, if it can be part of a [`ClockSum`].
fn clock_counts(value: &Value) -> Option<(u8, u8)> {
    match value {
        Value::Clocks(sum) => Some((sum.plus.is_some().into(), sum.minus.is_some().into())),
        Value::Integer(_, sort) => sort.is_numeric().then_some((0, 0)),
        other => whole_constant(other).map(|_| (0, 0)),
    }
}

/// A value that has [`clock_counts`], as a sum that may have no clock.
fn as_sum(value: Value) -> ClockSum {
    let offset = match value {
        Value::Clocks(sum) => return *sum,
        Value::Integer(expr, _) => Some(expr),
        other => whole_constant(&other).map(Expr::Constant),
    };
    ClockSum {
        offset,
        ..ClockSum::default()
    }
}

/// `a + b` or `a - b`, where an absent operand is 0.
fn combine(operator: BinaryOp, a: Option<Expr>, b: Option<Expr>, site: Site) -> Option<Expr> {
    match (a, b) {
        (Some(a), Some(b)) => Some(binary(operator, a, b, site)),
        (None, Some(b)) if operator == BinaryOp::Subtract => Some(unary(UnaryOp::Negate, b, site)),
        (a, b) => a.or(b),
    }
}

impl Lowerer {
    /// An operation of which at least one operand has a clock.
    pub(super) fn clock_operation(
        &mut self,
        operator: BinaryOp,
        left: Value,
        right: Value,
        sites: Operands,
    ) -> Result<Value> {
        let subtracts = operator == BinaryOp::Subtract || is_comparison(operator);
        let fits = clock_counts(&left)
            .zip(clock_counts(&right))
            .is_some_and(|(a, b)| {
                let b = if subtracts { (b.1, b.0) } else { b };
                a.0 + b.0 <= 1 && a.1 + b.1 <= 1
            });
        if !fits || !(subtracts || operator == BinaryOp::Add) {
            return self.real_operation(operator, left, right, sites);
        }
        let (a, b) = (as_sum(left), as_sum(right));
        let (plus, minus) = match subtracts {
            true => (a.plus.or(b.minus), a.minus.or(b.plus)),
            false => (a.plus.or(b.plus), a.minus.or(b.minus)),
        };
        let site = sites.whole;
        let (relation, mirrored) = match operator {
            BinaryOp::Less => (Relation::Less, Relation::Greater),
            BinaryOp::LessEqual => (Relation::LessEqual, Relation::GreaterEqual),
            BinaryOp::Equal | BinaryOp::NotEqual => (Relation::Equal, Relation::Equal),
            BinaryOp::GreaterEqual => (Relation::GreaterEqual, Relation::LessEqual),
            BinaryOp::Greater => (Relation::Greater, Relation::Less),
            _ => {
                let offset = combine(operator, a.offset, b.offset, site);
                return Ok(Value::Clocks(Box::new(ClockSum {
                    plus,
                    minus,
                    offset,
                })));
            }
        };
        // The clocks go to the side that has no integer, so that a bound keeps its sign.
        let (clock, minus, relation, bound, moved) = match (plus, minus) {
            (plus, Some(minus)) if plus.is_none() || (a.offset.is_some() && b.offset.is_none()) => {
                (minus, plus, mirrored, a.offset, b.offset)
            }
            (Some(plus), minus) => (plus, minus, relation, b.offset, a.offset),
            (None, _) => return Err(self.blame(site, "has no clock")),
        };
        let bound = combine(BinaryOp::Subtract, bound, moved, site).unwrap_or(Expr::Constant(0));
        let formula = Formula::Clock(Box::new(ClockConstraint {
            clock,
            minus,
            relation,
            bound,
            site,
        }));
        Ok(Value::Formula(match operator {
            BinaryOp::NotEqual => terms::negation(formula),
            _ => formula,
        }))
    }

    /// `clock'`
    pub(super) fn rate(&mut self, clock: &tree::Expr, site: Site) -> Result<Value> {
        if self.here.usage != Usage::Invariant {
            return Err(self.blame(site, "is a clock rate, which only an invariant may set"));
        }
        let mut object = self.object(clock)?;
        match object.ty.kind {
            Kind::Clock | Kind::Real => Ok(Value::Rate(object.take(CLOCKS))),
            _ => Err(self.mismatch(&object.into(), "a clock", clock.site)),
        }
    }

    /// `clock' == rate`
    pub(super) fn rate_equation(
        &mut self,
        clock: Option<Place>,
        rate: Value,
        site: Site,
    ) -> Result<Value> {
        let Some(clock) = clock else {
            return Ok(Value::truth(true));
        };
        let rate = match (whole_constant(&rate), rate) {
            (Some(whole), _) => Some(Expr::Constant(whole)),
            (_, Value::Opaque(_) | Value::Clocks(_) | Value::Choice(_)) => None,
            (_, other) => Some(self.number(other, site)?),
        };
        match rate {
            None | Some(Expr::Constant(..=-1 | 2..)) => {
                let message = "hybrid models are not supported: a clock's rate must be 0 or 1, \
                               unless it is a `hybrid clock` that no guard or invariant compares";
                self.refuse(Cause::Unsupported.at(site, message))
                    .map(|()| Value::truth(true))
            }
            // Every clock has this rate unless something stops it.
            Some(Expr::Constant(1)) => Ok(Value::truth(true)),
            Some(rate) => Ok(Value::Formula(Formula::Rate(Box::new((clock, rate))))),
        }
    }

    /// `clock = value`, given the sites of the value and of the whole.
    pub(super) fn set_clock(
        &mut self,
        clock: Place,
        value: Value,
        (from, site): (Site, Site),
    ) -> Result<Vec<Expr>> {
        let (source, mut offset) = match (whole_constant(&value), value) {
            (Some(whole), _) => (None, Expr::Constant(whole)),
            (_, Value::Choice(choice)) => {
                let (condition, a, b) = *choice;
                let mut effects = Vec::new();
                let clock = self.pin_place(clock, &mut effects)?;
                let mut branch = |value| {
                    self.set_clock(clock.clone(), value, (from, site))
                        .map(sequence)
                };
                effects.push(conditional(condition, branch(a)?, branch(b)?));
                return Ok(effects);
            }
            (_, Value::Clocks(sum)) => {
                if sum.minus.is_some() || matches!(sum.offset, Some(Expr::Constant(..0))) {
                    let message = "subtraction is not supported in what a clock is set to";
                    self.refuse(Cause::Unsupported.at(from, message))?;
                }
                (sum.plus, sum.offset.unwrap_or(Expr::Constant(0)))
            }
            (_, Value::Opaque(opaque)) => return self.refuse(opaque.refusal).map(|()| Vec::new()),
            (_, other) => (None, self.number(other, from)?),
        };
        let address = fixed_address(&clock);
        let to_itself = address.is_some() && address == source.as_ref().and_then(fixed_address);
        if to_itself && offset == Expr::Constant(0) {
            return Ok(Vec::new());
        }
        // In `x = y = 0` the checker should see that `x` is set to a constant.
        let mut effects = Vec::new();
        if let Expr::Sequence(parts) = &mut offset
            && let Some(&Expr::Constant(value)) = parts.last()
            && address.is_some()
            && source.is_none()
        {
            parts.pop();
            effects = std::mem::take(parts);
            offset = Expr::Constant(value);
        }
        effects.push(Expr::SetClock {
            clock,
            from: source,
            value: Box::new(offset),
            site,
        });
        Ok(effects)
    }
}
