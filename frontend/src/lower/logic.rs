//! Logical operators, conditionals and quantifiers.

use tazo_checker::network::{BinaryOp, Expr, Formula, Quantifier, Site, UnaryOp};

use super::Lowerer;
use super::assignments::Want;
use super::computations::MAX_STEPS;
use super::objects::{Object, computed, fixed_address};
use super::operators::{Accumulator, Operands, binary, is_comparison};
use super::scope::Symbol;
use super::types::{Domain, Kind, Sort};
use super::value::{Value, conditional, sequence};
use crate::input::error::{Cause, Result};
use crate::syntax::tree::{self, Binding, Operator};

/// 1 if the expression is not zero, and 0 if it is.
pub(super) fn truth_of(expr: Expr) -> Expr {
    match expr {
        Expr::Constant(value) => Expr::Constant((value != 0).into()),
        other => Expr::And(vec![other]),
    }
}

pub(super) fn any(tests: Vec<Expr>) -> Expr {
    <[Expr; 1]>::try_from(tests).map_or_else(Expr::Or, |[only]| only)
}

pub(super) fn test(expr: Expr) -> Formula {
    match expr {
        Expr::And(mut parts) if parts.len() == 1 => Formula::Test(parts.remove(0)),
        other => Formula::Test(other),
    }
}

pub(super) fn negation(formula: Formula) -> Formula {
    match formula {
        Formula::Not(inner) => *inner,
        other => Formula::Not(Box::new(other)),
    }
}

/// Whether evaluating it can neither fail nor change anything. Long lists are not looked into.
pub(super) fn is_harmless(expr: &Expr) -> bool {
    match expr {
        Expr::Constant(_) | Expr::At(..) => true,
        Expr::Load(place) => fixed_address(place).is_some(),
        Expr::Unary(UnaryOp::Not, operand, _) => is_harmless(operand),
        Expr::Binary(operator, a, b, _) => {
            is_comparison(*operator) && is_harmless(a) && is_harmless(b)
        }
        Expr::And(parts) | Expr::Or(parts) => parts.len() <= 16 && parts.iter().all(is_harmless),
        _ => false,
    }
}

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
        if self.side_effects(a).is_empty() && self.side_effects(b).is_empty() {
            return Ok(self.opaque([condition], site));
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
                Expr::Constant(0) => b,
                Expr::Constant(_) => a,
                _ => Value::Choice(Box::new((condition, a, b))),
            },
        })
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

    /// A loop over integers where that will do, and otherwise one term for each value.
    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        binding: &Binding,
        body: &tree::Expr,
        site: Site,
    ) -> Result<Value> {
        let domain = self.domain(&binding.domain)?;
        let unrolled = |this: &mut Self| {
            this.pure("a quantifier", |this| {
                this.in_frame(|this| this.unrolled(quantifier, binding, domain, body, site))
            })
        };
        if self.here.running {
            return unrolled(self);
        }
        let (savepoint, effects) = (self.savepoint(), self.here.effects);
        let outer = std::mem::replace(&mut self.here.may_unroll, true);
        let attempt = self.pure("a quantifier", |this| {
            this.in_frame(|this| Ok((this.bind_cell(binding.name, domain)?, this.value(body)?)))
        });
        self.here.may_unroll = outer;
        match attempt {
            Ok((cell, value @ Value::Integer(..))) => {
                let body = Box::new(self.number(value, body.site)?);
                let sort = if quantifier == Quantifier::Sum {
                    Sort::Number
                } else {
                    Sort::Boolean
                };
                return Ok(Value::Integer(
                    Expr::Quantified(quantifier, cell, body, site),
                    sort,
                ));
            }
            Ok((_, value @ (Value::Opaque(_) | Value::Choice(_))))
                if domain.count() > MAX_STEPS || self.computation([&value], site).is_none() =>
            {
                return Ok(self.opaque([value], site));
            }
            Err(error) if error.cause != Cause::NotConstant => return Err(error),
            _ => self.roll_back(savepoint),
        }
        self.here.effects = effects;
        unrolled(self)
    }

    fn unrolled(
        &mut self,
        quantifier: Quantifier,
        binding: &Binding,
        domain: Domain,
        body: &tree::Expr,
        site: Site,
    ) -> Result<Value> {
        self.spend(domain.count(), site)?;
        let (operator, start) = match quantifier {
            Quantifier::Forall => (Operator::And, Value::truth(true)),
            Quantifier::Exists => (Operator::Or, Value::truth(false)),
            Quantifier::Sum => (
                Operator::Binary(BinaryOp::Add),
                Value::constant(0, Sort::Number),
            ),
        };
        let mut result = Accumulator::new(start, site);
        for value in domain.min..=domain.max {
            self.scope
                .bind(binding.name.name, Symbol::Constant(value, domain.sort));
            let term = self.dead_if(result.short_circuits(operator), |this| this.value(body))?;
            self.accumulate(&mut result, operator, term, (body.site, site))?;
        }
        Ok(result.finish())
    }
}
