//! The conditional operator, on numbers, formulas and objects.

use tazo_checker::network::{Expr, Site};

use super::Lowerer;
use super::assignments::Want;
use super::object::Object;
use super::operators::Operands;
use super::terms::{computed, conditional, sequence};
use super::types::{Kind, Sort};
use super::value::Value;
use crate::input::error::{Cause, Result};
use crate::syntax::tree::{self, Operator};

impl Lowerer {
    pub(super) fn conditional(
        &mut self,
        parts: &[tree::Expr; 3],
        want: Want,
        site: Site,
    ) -> Result<Value> {
        let [test, then, otherwise] = parts;
        let condition = match self.value(test)? {
            number @ Value::Integer(_, Sort::Number) => number,
            other => self.condition(other, test.site)?,
        };
        let known = condition.known();
        let mut branch = |expr: &tree::Expr, dead| {
            self.dead_if(dead, |this| match want {
                Want::Effects => this.effects([expr]).map(Value::Void),
                _ => this.term(expr, want),
            })
        };
        let (a, b) = (
            branch(then, known == Some(false))?,
            branch(otherwise, known == Some(true))?,
        );
        let sites = Operands::new(then.site, otherwise.site, site);
        if let Value::Integer(condition, _) = condition {
            return self.choose(condition, a, b, want, sites);
        }
        let (a, b) = (self.load(a, then.site), self.load(b, otherwise.site));
        let is_condition =
            |it: &Value| matches!(it, Value::Formula(_) | Value::Integer(_, Sort::Boolean));
        if matches!(condition, Value::Formula(_)) && is_condition(&a) && is_condition(&b) {
            // Lowered again rather than copied, so that nesting counts towards the limit.
            let again = self.value(test)?;
            return self.choose_formula([condition, again], a, b, sites);
        }
        let is_double = a.is_double() || b.is_double();
        if self.side_effects(a).is_empty() && self.side_effects(b).is_empty() {
            return Ok(self.opaque([condition], site).double_if(is_double));
        }
        self.number(condition, test.site)
            .map(|stand_in| Value::Integer(stand_in, Sort::Number))
    }

    /// `(c imply a) && (c || b)`, which is convex if `a` and `b` are and `c` tests only integers.
    fn choose_formula(
        &mut self,
        [c, again]: [Value; 2],
        a: Value,
        b: Value,
        sites: Operands,
    ) -> Result<Value> {
        let then = self.logical(Operator::Imply, c, a, sites)?;
        let otherwise = self.logical(Operator::Or, again, b, sites)?;
        self.logical(Operator::And, then, otherwise, sites)
    }

    /// `condition ? a : b` for an integer condition.
    pub(super) fn choose(
        &mut self,
        condition: Expr,
        a: Value,
        b: Value,
        want: Want,
        sites: Operands,
    ) -> Result<Value> {
        let (a, b) = match (a, b) {
            (Value::Object(a), Value::Object(b))
                if a.ty.admits(&b.ty)
                    && b.ty.admits(&a.ty)
                    && (want == Want::Place
                        || !matches!(a.ty.kind, Kind::Integer(_) | Kind::Real)) =>
            {
                return self
                    .choose_object(condition, *a, *b, sites.whole)
                    .map(Value::from);
            }
            (a, b) => (self.load(a, sites.left), self.load(b, sites.right)),
        };
        Ok(match (a, b) {
            (Value::Integer(a, first), b @ Value::Integer(_, second)) => {
                let b = self.of_sort(b, first, sites.right)?;
                let sort = if first == second { first } else { Sort::Number };
                Value::Integer(conditional(condition, a, b), sort)
            }
            (a @ Value::Formula(_), b) | (a, b @ Value::Formula(_)) => {
                let condition = Value::Integer(condition, Sort::Number);
                return self.choose_formula([condition.clone(), condition], a, b, sites);
            }
            (a @ Value::Void(_), b) | (a, b @ Value::Void(_)) => {
                let (a, b) = (self.side_effects(a), self.side_effects(b));
                Value::Void(match a.is_empty() && b.is_empty() {
                    true => self.side_effects(Value::Integer(condition, Sort::Number)),
                    false => vec![conditional(condition, sequence(a), sequence(b))],
                })
            }
            (a, b) if !a.is_real() || !b.is_real() => {
                return Err(self.mismatch(&b, &a.describe(), sites.right));
            }
            (a, b) => match condition {
                Expr::Constant(0) => self.promoted(b, &a, sites.right),
                Expr::Constant(_) => self.promoted(a, &b, sites.left),
                _ => Value::Choice(Box::new((condition, a, b))),
            },
        })
    }

    /// The side that a constant condition chooses. An integer is a double if the other side is one.
    fn promoted(&self, chosen: Value, other: &Value, site: Site) -> Value {
        match chosen {
            chosen if !other.is_double() => chosen,
            Value::Integer(Expr::Constant(value), _) => self.real(Some(value.into()), site),
            chosen @ Value::Integer(..) => {
                Value::Choice(Box::new((Expr::Constant(1), chosen.clone(), chosen)))
            }
            chosen => chosen,
        }
    }

    fn choose_object(
        &mut self,
        condition: Expr,
        mut a: Object,
        mut b: Object,
        site: Site,
    ) -> Result<Object> {
        if let Expr::Constant(value) = condition {
            return Ok(if value == 0 { b } else { a });
        }
        if (a.ty.spaces() != 1 || a.ty.has_reals()) && self.has_effects(&condition) {
            let message = "a side effect is not supported in a choice between such records";
            self.refuse(Cause::Unsupported.at(site, message))?;
        }
        for space in 0..a.places.len() {
            a.places[space] = a.take(space).zip(b.take(space)).map(|(a, b)| {
                computed(
                    conditional(condition.clone(), Expr::Address(a), Expr::Address(b)),
                    site,
                )
            });
        }
        a.reals = None;
        a.reach.join(b.reach);
        a.writable &= b.writable;
        Ok(a)
    }
}
