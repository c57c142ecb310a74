//! `forall`, `exists` and `sum`: kept as loops, or unrolled.

use tazo_checker::network::{BinaryOp, Expr, Quantifier, Site};

use super::Lowerer;
use super::computations::MAX_INSTRUCTIONS;
use super::operators::Accumulator;
use super::scope::Symbol;
use super::types::{Domain, Sort};
use super::value::Value;
use crate::input::error::{Cause, Result};
use crate::syntax::tree::{self, Binding, Operator};

impl Lowerer {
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
                if domain.count() > MAX_INSTRUCTIONS
                    || self.computation([&value], site).is_none() =>
            {
                let is_double = quantifier == Quantifier::Sum && value.is_double();
                return Ok(self.opaque([value], site).double_if(is_double));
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
