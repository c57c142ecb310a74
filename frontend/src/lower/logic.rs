//! Logical operators, on tests of integers and on formulas with clocks.

use tazo_checker::network::{BinaryOp, Expr, Formula, Site};

use super::Lowerer;
use super::operators::Operands;
use super::terms::{binary, is_harmless};
use super::types::Sort;
use super::value::Value;
use crate::input::error::Result;
use crate::syntax::tree::Operator;

/// `a && b` if `all`, and `a || b` if not, as one flat list.
fn join_tests(all: bool, a: Expr, b: Expr) -> Expr {
    let [mut list, more] = [a, b].map(|expr| match (expr, all) {
        (Expr::And(parts), true) | (Expr::Or(parts), false) => parts,
        (other, _) => vec![other],
    });
    append(&mut list, more);
    if all { Expr::And(list) } else { Expr::Or(list) }
}

/// As [`join_tests`].
fn join_formulas(all: bool, a: Formula, b: Formula) -> Formula {
    let [mut list, more] = [a, b].map(|formula| match (formula, all) {
        (Formula::And(parts), true) | (Formula::Or(parts), false) => parts,
        (other, _) => vec![other],
    });
    append(&mut list, more);
    if all {
        Formula::And(list)
    } else {
        Formula::Or(list)
    }
}

/// Most lists stay at two parts, and a vector would make room for four.
fn append<T>(list: &mut Vec<T>, more: Vec<T>) {
    if list.len() == 1 {
        list.reserve_exact(more.len());
    }
    list.extend(more);
}

impl Lowerer {
    pub(super) fn logical(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
        sites: Operands,
    ) -> Result<Value> {
        let left = self.condition(left, sites.left)?;
        let right = self.condition(right, sites.right)?;
        match operator {
            Operator::And => self.junction(true, left, right, sites),
            Operator::Imply => {
                let left = self.not(left, sites.left, sites.left)?;
                self.junction(false, left, right, sites)
            }
            Operator::Xor => {
                let (left, right) = (
                    self.number(left, sites.left)?,
                    self.number(right, sites.right)?,
                );
                let differ = binary(BinaryOp::NotEqual, left, right, sites.whole);
                Ok(Value::Integer(differ, Sort::Boolean))
            }
            _ => self.junction(false, left, right, sites),
        }
    }

    /// A value as a Boolean, a formula, or something opaque.
    pub(super) fn condition(&mut self, value: Value, site: Site) -> Result<Value> {
        match value {
            Value::Formula(_) => Ok(value),
            Value::Opaque(ref opaque) if opaque.constant.is_none() => {
                Ok(self.opaque([value], site))
            }
            other => Ok(Value::Integer(
                self.stored(other, Sort::Boolean, site)?,
                Sort::Boolean,
            )),
        }
    }

    /// `&&` if `all`, and `||` if not, of two [conditions](Self::condition).
    fn junction(&mut self, all: bool, left: Value, right: Value, sites: Operands) -> Result<Value> {
        match (left.known(), right.known()) {
            (Some(known), _) => return Ok(if known == all { right } else { left }),
            (_, Some(known)) if known == all => return Ok(left),
            _ => {}
        }
        Ok(match (left, right) {
            (Value::Integer(a, _), decided @ Value::Integer(Expr::Constant(_), _))
                if is_harmless(&a) =>
            {
                decided
            }
            (Value::Integer(a, _), Value::Integer(b, _)) => {
                Value::Integer(join_tests(all, a, b), Sort::Boolean)
            }
            (a @ Value::Opaque(_), b) | (a, b @ Value::Opaque(_)) => {
                let may_skip_effects = !self.side_effects(b.clone()).is_empty();
                match self.opaque([a, b], sites.whole) {
                    result if may_skip_effects => {
                        Value::Integer(self.number(result, sites.whole)?, Sort::Boolean)
                    }
                    result => result,
                }
            }
            (a, b) => {
                let (a, b) = (self.formula(a, sites.left)?, self.formula(b, sites.right)?);
                Value::Formula(join_formulas(all, a, b))
            }
        })
    }
}
