//! Doubles that are functions of integers, such as `sqrt(n) / 2`.

use tazo_checker::network::{BinaryOp, Expr, Place, Site, UnaryOp};

use super::Lowerer;
use super::built_ins::BuiltIn;
use super::execution::Call;
use super::logic::{is_harmless, truth_of};
use super::objects::fixed_address;
use super::value::{Value, conditional};
use crate::input::error::{Cause, Result};

/// How to compute a double from integers that may depend on the state.
#[derive(Clone, Debug, Default)]
pub(super) struct Computation {
    /// The instructions, in postfix order.
    pub instructions: Vec<Instruction>,
    /// The expression of each [`Instruction::Operand`], in the same order.
    pub operands: Vec<Expr>,
}

/// Takes its arguments from a stack of doubles, and puts its result there. Integers, truth values
/// and addresses are exact as doubles.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Instruction {
    /// The bits of a double.
    Constant(u64),
    /// The next operand.
    Operand,
    Negate,
    Binary(BinaryOp),
    BuiltIn(BuiltIn),
    /// `condition ? a : b`
    Choose,
    /// Computes an element's address from the address of its array and an index.
    Index {
        low: i32,
        len: u32,
        stride: u32,
    },
    /// The constant double at an address.
    Load,
    Call(Call),
}

impl Instruction {
    pub fn arity(&self) -> usize {
        match self {
            Self::Constant(_) | Self::Operand => 0,
            Self::Negate | Self::Load => 1,
            Self::Binary(_) | Self::Index { .. } => 2,
            Self::Choose => 3,
            Self::BuiltIn(function) => function.arity(),
            Self::Call(call) => call.arity(),
        }
    }

    /// The result of an instruction that needs nothing but its arguments, unless it is invalid.
    pub fn apply(&self, arguments: &[f64]) -> Option<f64> {
        match (self, arguments) {
            (&Self::Constant(bits), []) => Some(f64::from_bits(bits)),
            (Self::Negate, &[a]) => Some(-a),
            (&Self::Binary(operator), &[a, b]) => apply_operator(operator, a, b),
            (Self::BuiltIn(function), _) => function.apply(arguments),
            (&Self::Index { low, len, stride }, &[array, index]) => {
                let position = index - f64::from(low);
                let is_inside = (0.0..f64::from(len)).contains(&position);
                is_inside.then(|| array + position * f64::from(stride))
            }
            _ => None,
        }
    }
}

/// `None` for an operator that takes only integers.
pub(super) fn apply_operator(operator: BinaryOp, a: f64, b: f64) -> Option<f64> {
    Some(match operator {
        BinaryOp::Less => (a < b).into(),
        BinaryOp::LessEqual => (a <= b).into(),
        BinaryOp::Equal => (a == b).into(),
        BinaryOp::NotEqual => (a != b).into(),
        BinaryOp::GreaterEqual => (a >= b).into(),
        BinaryOp::Greater => (a > b).into(),
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide => a / b,
        BinaryOp::Power => a.powf(b),
        BinaryOp::Min => a.min(b),
        BinaryOp::Max => a.max(b),
        _ => return None,
    })
}

impl Computation {
    fn constant(value: f64) -> Self {
        Self::default().then(Instruction::Constant(value.to_bits()))
    }

    fn integer(expr: Expr) -> Self {
        match expr {
            Expr::Constant(value) => Self::constant(value.into()),
            operand => Self {
                instructions: vec![Instruction::Operand],
                operands: vec![operand],
            },
        }
    }

    /// The element of a constant table that a place among the doubles stands for.
    pub fn element(mut place: Place) -> Option<Self> {
        let indices = std::mem::take(&mut place.indices);
        let mut address = Self::constant(fixed_address(&place)? as f64);
        for index in indices {
            let (low, len, stride) = (index.low, index.len, index.stride);
            address = address.and(Self::integer(index.value));
            address = address.then(Instruction::Index { low, len, stride });
        }
        Some(address.then(Instruction::Load))
    }

    /// A computation that leaves the results of both on the stack, for a further instruction.
    fn and(mut self, other: Self) -> Self {
        self.instructions.extend(other.instructions);
        self.operands.extend(other.operands);
        self
    }

    pub fn then(mut self, instruction: Instruction) -> Self {
        self.instructions.push(instruction);
        self
    }

    /// The same, but an operand that can fail or write is evaluated only if `condition` holds.
    fn only_if(mut self, condition: &Expr) -> Self {
        for operand in self.operands.iter_mut().filter(|it| !is_harmless(it)) {
            let guarded = std::mem::replace(operand, Expr::Constant(0));
            *operand = conditional(condition.clone(), guarded, Expr::Constant(0));
        }
        self
    }
}

/// A double that takes more instructions than this counts as unknown, which keeps a long chain
/// linear.
pub(super) const MAX_STEPS: usize = 1000;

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
        (all.instructions.len() < MAX_STEPS).then_some(all)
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
