//! A double as a postfix program over integer operands.

use tazo_checker::network::{BinaryOp, Expr, Place};

use super::built_ins::BuiltIn;
use super::terms::{conditional, fixed_address, is_harmless};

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
    pub fn constant(value: f64) -> Self {
        Self::default().then(Instruction::Constant(value.to_bits()))
    }

    pub fn integer(expr: Expr) -> Self {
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
    pub fn and(mut self, other: Self) -> Self {
        self.instructions.extend(other.instructions);
        self.operands.extend(other.operands);
        self
    }

    pub fn then(mut self, instruction: Instruction) -> Self {
        self.instructions.push(instruction);
        self
    }

    /// The same, but an operand that can fail or write is evaluated only if `condition` holds.
    pub fn only_if(mut self, condition: &Expr) -> Self {
        for operand in self.operands.iter_mut().filter(|it| !is_harmless(it)) {
            let guarded = std::mem::replace(operand, Expr::Constant(0));
            *operand = conditional(condition.clone(), guarded, Expr::Constant(0));
        }
        self
    }
}

/// A call of a [`Definition`](super::execution::Definition), without its scalar arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Call {
    /// An index into [`Lowerer::definitions`](super::Lowerer::definitions).
    pub definition: usize,
    /// For each argument that is a constant array or record, where its integers and doubles lie.
    pub aggregates: Vec<Option<[Option<Place>; 2]>>,
}

impl Call {
    /// The number of scalar arguments.
    pub fn arity(&self) -> usize {
        self.aggregates.iter().filter(|it| it.is_none()).count()
    }
}
