//! Doubles that are functions of integers, such as `sqrt(n) / 2`.

use tazo_checker::network::{Expr, Site, UnaryOp};

use super::Lowerer;
use super::postfix::{Computation, Instruction};
use super::terms::truth_of;
use super::value::Value;
use crate::input::error::{Cause, Result};

/// A double that takes more instructions than this counts as unknown, which keeps a long chain
/// linear.
pub(super) const MAX_INSTRUCTIONS: usize = 1000;

impl Lowerer {
    /// The computation of each value in turn, if all are functions of integers.
    pub(super) fn computation<'v>(
        &self,
        values: impl IntoIterator<Item = &'v Value>,
        site: Site,
    ) -> Option<Computation> {
        let mut all = Computation::default();
        for value in values {
            all = all.and(match (value.real_constant(), value) {
                (Some(constant), _) => Computation::constant(constant),
                (_, Value::Integer(expr, _)) => Computation::integer(expr.clone()),
                (_, Value::Opaque(opaque)) => opaque.computation.clone()?,
                (_, Value::Choice(choice)) => self.choice(choice, site)?,
                _ => return None,
            });
        }
        (all.instructions.len() < MAX_INSTRUCTIONS).then_some(all)
    }

    fn choice(&self, (test, a, b): &(Expr, Value, Value), site: Site) -> Option<Computation> {
        let (a, b) = (self.computation([a], site)?, self.computation([b], site)?);
        // The test is repeated for some operands, so none of them may change it.
        let mut operands = a.operands.iter().chain(&b.operands);
        if self.has_effects(test) || operands.any(|operand| self.has_effects(operand)) {
            return None;
        }
        let opposite = Expr::Unary(UnaryOp::Not, Box::new(test.clone()), site);
        let all = Computation::integer(truth_of(test.clone()));
        let all = all.and(a.only_if(test)).and(b.only_if(&opposite));
        Some(all.then(Instruction::Choose))
    }

    /// The result of some instructions, given a value for each [`Instruction::Operand`]. An invalid
    /// evaluation is an error with [`Cause::Value`].
    pub(super) fn compute(
        &mut self,
        instructions: &[Instruction],
        operands: impl IntoIterator<Item = i32>,
        site: Site,
    ) -> Result<f64> {
        let mut operands = operands.into_iter();
        // An invalid result is kept on the stack, since a later choice may not need it.
        let mut stack: Vec<Result<f64>> = Vec::new();
        for instruction in instructions {
            let first = stack.len() - instruction.arity();
            let result = match (instruction, &stack[first..]) {
                (Instruction::Choose, [Ok(test), a, b]) => if *test == 0.0 { b } else { a }.clone(),
                (Instruction::Operand, _) => Ok(operands.next().unwrap_or_default().into()),
                _ => (stack.drain(first..).collect::<Result<Vec<f64>>>())
                    .and_then(|arguments| self.execute_instruction(instruction, &arguments, site)),
            };
            stack.truncate(first);
            stack.push(result);
        }
        stack.swap_remove(0)
    }

    fn execute_instruction(
        &mut self,
        instruction: &Instruction,
        arguments: &[f64],
        site: Site,
    ) -> Result<f64> {
        match instruction {
            Instruction::Call(call) => self.compute_call(call, arguments, site),
            Instruction::Load => {
                self.reals[arguments[0] as usize].ok_or_else(|| self.floating(site))
            }
            _ => (instruction.apply(arguments))
                .ok_or_else(|| Cause::Value.at(site, "an index is outside its array")),
        }
    }
}
