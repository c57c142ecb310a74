//! The statements of functions.

use tazo_checker::network::{Expr, Site, Statement};

use super::Lowerer;
use super::terms::sequence;
use super::types::{INTEGERS, Kind, Sort};
use super::value::Value;
use crate::input::error::{Cause, Result};
use crate::syntax::tree;

/// A lowered condition: what is evaluated first, and what decides.
struct Condition {
    before: Vec<Expr>,
    value: Value,
    site: Site,
}

impl Condition {
    /// Whether the condition depends on doubles or clocks. That is harmless if it governs nothing.
    fn is_unknown(&self) -> bool {
        !matches!(self.value, Value::Integer(..))
    }
}

fn evaluations(effects: Vec<Expr>) -> impl Iterator<Item = Statement> {
    effects.into_iter().map(Statement::Evaluate)
}

impl Lowerer {
    /// Statements in a frame of their own. `site` is blamed if they lie too deep.
    pub(super) fn block(
        &mut self,
        statements: &[tree::Statement],
        site: Site,
    ) -> Result<Vec<Statement>> {
        let mut block = Vec::new();
        self.deeper(1, site, |this| {
            this.in_frame(|this| {
                statements
                    .iter()
                    .try_for_each(|it| this.statement(it, site, &mut block))
            })
        })?;
        Ok(block)
    }

    fn statement(
        &mut self,
        statement: &tree::Statement,
        site: Site,
        block: &mut Vec<Statement>,
    ) -> Result<()> {
        self.spend(1, site)?;
        match statement {
            tree::Statement::Declare(declaration) => {
                block.extend(evaluations(self.declaration(declaration)?))
            }
            tree::Statement::Block(inner) => block.extend(self.block(inner, site)?),
            tree::Statement::Evaluate(expr) => block.extend(evaluations(self.effects([expr])?)),
            tree::Statement::If(condition, then, otherwise) => {
                let condition = self.condition_list(condition, site)?;
                self.if_statement(condition, then, otherwise, block)?;
            }
            tree::Statement::Loop(looped) => {
                block.extend(evaluations(self.effects(&looped.start)?));
                block.extend(self.c_loop(looped)?);
            }
            tree::Statement::ForEach(binding, body) => {
                let domain = self.domain(&binding.domain)?;
                let (cell, body) = self.in_frame(|this| {
                    let cell = this.bind_cell(binding.name, domain)?;
                    Ok((cell, this.loop_body(body, binding.name.site)?))
                })?;
                block.extend((!body.is_empty()).then_some(Statement::ForEach(cell, body)));
            }
            &tree::Statement::Break(site) => block.push(self.jump(Statement::Break, site)?),
            &tree::Statement::Continue(site) => block.push(self.jump(Statement::Continue, site)?),
            tree::Statement::Return(value, site) => {
                self.return_statement(value.as_ref(), *site, block)?
            }
            tree::Statement::Assert(expr) => {
                let value = self.pure("an assertion", |this| this.value(expr))?;
                let test = self.of_sort(value, Sort::Boolean, expr.site)?;
                block.push(Statement::Assert(test, expr.site));
            }
        }
        Ok(())
    }

    fn if_statement(
        &mut self,
        condition: Condition,
        then: &[tree::Statement],
        otherwise: &[tree::Statement],
        block: &mut Vec<Statement>,
    ) -> Result<()> {
        let (known, site) = (condition.value.known(), condition.site);
        let then = self.dead_if(known == Some(false), |this| this.block(then, site))?;
        let otherwise = self.dead_if(known == Some(true), |this| this.block(otherwise, site))?;
        if let Some(known) = known {
            block.extend(evaluations(condition.before));
            block.extend(if known { then } else { otherwise });
        } else if then.is_empty() && otherwise.is_empty() {
            block.extend(evaluations(condition.before));
            block.extend(evaluations(self.side_effects(condition.value)));
        } else {
            block.push(Statement::If(self.decision(condition)?, then, otherwise));
        }
        Ok(())
    }

    fn condition_list(&mut self, exprs: &[tree::Expr], site: Site) -> Result<Condition> {
        let Some((last, before)) = exprs.split_last() else {
            let (before, value) = (Vec::new(), Value::truth(true));
            return Ok(Condition {
                before,
                value,
                site,
            });
        };
        let (before, site) = (self.effects(before)?, last.site);
        let value = match self.value(last)? {
            number @ Value::Integer(_, Sort::Number) => number,
            other => self.condition(other, site)?,
        };
        Ok(Condition {
            before,
            value,
            site,
        })
    }

    fn decision(&mut self, mut condition: Condition) -> Result<Expr> {
        condition
            .before
            .push(self.number(condition.value, condition.site)?);
        Ok(sequence(condition.before))
    }

    fn c_loop(&mut self, looped: &tree::Loop) -> Result<Option<Statement>> {
        let condition = self.condition_list(&looped.condition, looped.site)?;
        let step = self.effects(&looped.step)?;
        let body = self.loop_body(&looped.body, looped.site)?;
        let idle = body.is_empty() && step.is_empty() && condition.before.is_empty();
        if idle && condition.is_unknown() && self.side_effects(condition.value.clone()).is_empty() {
            return Ok(None);
        }
        Ok(Some(Statement::Loop {
            condition: self.decision(condition)?,
            body_first: looped.body_first,
            body,
            step: (!step.is_empty()).then(|| sequence(step)),
            site: looped.site,
        }))
    }

    fn loop_body(&mut self, body: &[tree::Statement], site: Site) -> Result<Vec<Statement>> {
        self.here
            .function
            .iter_mut()
            .for_each(|function| function.loops += 1);
        let body = self.block(body, site);
        self.here
            .function
            .iter_mut()
            .for_each(|function| function.loops -= 1);
        body
    }

    fn jump(&self, jump: Statement, site: Site) -> Result<Statement> {
        match &self.here.function {
            Some(function) if function.loops > 0 => Ok(jump),
            _ => Err(self.blame(site, "is not in a loop")),
        }
    }

    fn return_statement(
        &mut self,
        value: Option<&tree::Expr>,
        site: Site,
        block: &mut Vec<Statement>,
    ) -> Result<()> {
        let Some(function) = &self.here.function else {
            return Err(self.blame(site, "is not in a function"));
        };
        let (ty, cells) = (function.result.clone(), function.result_cells.clone());
        let value = value
            .map(|expr| Ok((self.value(expr)?, expr.site)))
            .transpose()?;
        let (effects, result) = match (value, &ty.kind, cells) {
            (None, Kind::Void, _) => (Vec::new(), None),
            (None, ..) => {
                return Err(Cause::Type.at(site, format!("this must return {}", ty.describe())));
            }
            (Some((Value::Void(effects), _)), Kind::Void, _) => (effects, None),
            (Some((_, from)), Kind::Void, _) => {
                return Err(self.blame(from, "is returned from a `void` function"));
            }
            (Some((value, from)), Kind::Integer(domain), _) => {
                (Vec::new(), Some(self.stored(value, domain.sort, from)?))
            }
            (Some((value, from)), _, Some(mut cells)) => {
                let copy = self.store(cells.clone(), value, (from, site))?;
                (copy, cells.take(INTEGERS).map(Expr::Address))
            }
            (Some((value, from)), _, None) => {
                self.check_real(&value, from)?;
                (self.side_effects(value), None)
            }
        };
        block.extend(evaluations(effects));
        block.push(Statement::Return(result, site));
        Ok(())
    }
}
