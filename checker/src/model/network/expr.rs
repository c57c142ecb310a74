//! Integer expressions, statements and functions.
//!
//! Values are 32-bit integers; zero is false and anything else is true. Operands are evaluated
//! from left to right. Chains of `&&`, `||` and `,` are lists, so a long one is not deep.

use super::{FunctionId, LocationId, ProcessId, Site, VariableId};

/// An integer expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A literal.
    Constant(i32),
    /// The value of a variable.
    Load(Place),
    /// The address of a variable, clock or channel: what a reference parameter holds.
    Address(Place),
    /// 1 if the process is in the location, and 0 otherwise. In queries only.
    At(ProcessId, LocationId),
    /// A unary operation.
    Unary(UnaryOp, Box<Expr>, Site),
    /// A binary operation.
    Binary(BinaryOp, Box<Expr>, Box<Expr>, Site),
    /// 1 if all are true. Stops at the first that is false.
    And(Vec<Expr>),
    /// 1 if any is true. Stops at the first that is true.
    Or(Vec<Expr>),
    /// `condition ? then : otherwise`.
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Evaluates all, and has the value of the last, or 0.
    Sequence(Vec<Expr>),
    /// Binds a local cell to each value in its range, upwards. Nothing writes it or takes its address.
    Quantified(Quantifier, VariableId, Box<Expr>, Site),
    /// Evaluates all arguments, stores them in the parameters, and runs the body.
    Call(FunctionId, Vec<Expr>, Site),
    /// Evaluates the address, then `value`, and only then reads the old value and stores the new.
    Assign {
        /// The variable.
        place: Place,
        /// With an operator, stores `old operator value`.
        operator: Option<BinaryOp>,
        /// The right-hand side.
        value: Box<Expr>,
        /// The expression has the old value, as in `i++`, rather than the new.
        postfix: bool,
        /// The whole assignment.
        site: Site,
    },
    /// Assigns a record or an array, checking the range of each cell. Has the value 0.
    Copy {
        /// The first cell written.
        to: Place,
        /// The first cell read.
        from: Place,
        /// The number of cells.
        len: u32,
    },
    /// 1 if two runs of this many cells hold the same values.
    Equal(Place, Place, u32),
    /// Sets `clock` to `value`, or to `from + value`. A negative `value` is invalid. Has the
    /// value 0.
    SetClock {
        /// The clock written.
        clock: Place,
        /// The clock read.
        from: Option<Place>,
        /// The integer part.
        value: Box<Expr>,
        /// The whole assignment.
        site: Site,
    },
}

/// An operation on one integer. See [`Overflow`](crate::Overflow) for results past 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `-a`
    Negate,
    /// `!a`
    Not,
    /// `abs(a)`
    Abs,
}

/// An operation on two integers, as in C. See [`Overflow`](crate::Overflow) for results past 32
/// bits, and for shifts by 32 or more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// `a + b`
    Add,
    /// `a - b`
    Subtract,
    /// `a * b`
    Multiply,
    /// `a / b`, rounded towards zero.
    Divide,
    /// `a % b`, with the sign of `a`.
    Remainder,
    /// `a ** b`, for `b >= 0`.
    Power,
    /// `a << b`, for `b >= 0`. Bits shifted out are lost.
    ShiftLeft,
    /// `a >> b`, for `b >= 0`.
    ShiftRight,
    /// `a & b`
    BitAnd,
    /// `a | b`
    BitOr,
    /// `a ^ b`
    BitXor,
    /// `a <? b`
    Min,
    /// `a >? b`
    Max,
    /// `a < b`
    Less,
    /// `a <= b`
    LessEqual,
    /// `a == b`
    Equal,
    /// `a != b`
    NotEqual,
    /// `a >= b`
    GreaterEqual,
    /// `a > b`
    Greater,
}

impl UnaryOp {
    /// The result, or `None` if it overflows or the evaluation is invalid.
    #[inline]
    pub fn apply(self, a: i32) -> Option<i32> {
        match self {
            Self::Negate => a.checked_neg(),
            Self::Not => Some(i32::from(a == 0)),
            Self::Abs => a.checked_abs(),
        }
    }
}

impl BinaryOp {
    /// The result, or `None` if it overflows or the evaluation is invalid.
    #[inline(always)]
    pub fn apply(self, a: i32, b: i32) -> Option<i32> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b),
            Self::Remainder => a.checked_rem(b),
            Self::Power => a.checked_pow(u32::try_from(b).ok()?),
            Self::ShiftLeft => a.checked_shl(u32::try_from(b).ok()?),
            Self::ShiftRight => a.checked_shr(u32::try_from(b).ok()?),
            Self::BitAnd => Some(a & b),
            Self::BitOr => Some(a | b),
            Self::BitXor => Some(a ^ b),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::Less => Some(i32::from(a < b)),
            Self::LessEqual => Some(i32::from(a <= b)),
            Self::Equal => Some(i32::from(a == b)),
            Self::NotEqual => Some(i32::from(a != b)),
            Self::GreaterEqual => Some(i32::from(a >= b)),
            Self::Greater => Some(i32::from(a > b)),
        }
    }
}

/// How [`Expr::Quantified`] combines the values of its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    /// 1 if all the values are true. Stops at the first that is false.
    Forall,
    /// 1 if any value is true. Stops at the first that is true.
    Exists,
    /// The sum of the values.
    Sum,
}

/// An address: `base + offset`, plus `(value - low) * stride` for each index.
///
/// Its use says whether it addresses a variable, a clock or a channel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The first cell of the whole array or record.
    pub base: Base,
    /// The sum of the offsets of the fields selected.
    pub offset: u32,
    /// The array indices, outermost first.
    pub indices: Vec<Index>,
    /// The whole access.
    pub site: Site,
}

/// Where a [`Place`] starts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// At a known address.
    Fixed(u32),
    /// At the value of an expression that passes on an [`Expr::Address`]: a reference parameter
    /// (which its function never writes), a conditional, or a function's result.
    Computed(Box<Expr>),
}

/// One array index of a [`Place`]. A value outside `low..low + len` is invalid.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Index {
    /// The index.
    pub value: Expr,
    /// The index of the first element.
    pub low: i32,
    /// The number of elements.
    pub len: u32,
    /// The number of cells in one element.
    pub stride: u32,
}

impl Place {
    /// The cell at a known address.
    pub fn fixed(address: u32, site: Site) -> Self {
        Self {
            base: Base::Fixed(address),
            offset: 0,
            indices: Vec::new(),
            site,
        }
    }
}

/// A function over integers. Records and arrays go in and out by address.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// The full name, such as `Gate.enqueue`.
    pub name: String,
    /// The local cells that receive the arguments. An argument out of range is invalid.
    pub parameters: Vec<VariableId>,
    /// The least and greatest result, if it has one. A result out of range is invalid, and so is
    /// reaching the end without one.
    pub result: Option<(i32, i32)>,
    /// The statements.
    pub body: Vec<Statement>,
}

/// A statement of a [`Function`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Statement {
    /// Evaluates an expression for its effects.
    Evaluate(Expr),
    /// `if (condition) { then } else { otherwise }`.
    If(Expr, Vec<Statement>, Vec<Statement>),
    /// C's `for`, `while` and `do`.
    Loop {
        /// The loop goes on while it is true.
        condition: Expr,
        /// The body runs once before the condition is first tested.
        body_first: bool,
        /// The statements repeated.
        body: Vec<Statement>,
        /// Evaluated after the body, and after [`Statement::Continue`].
        step: Option<Expr>,
        /// Blamed for an endless loop.
        site: Site,
    },
    /// Binds a local cell, which the body does not write, to each value in its range, upwards.
    ForEach(VariableId, Vec<Statement>),
    /// Leaves the innermost loop.
    Break,
    /// Starts the next iteration of the innermost loop.
    Continue,
    /// Leaves the function.
    Return(Option<Expr>, Site),
    /// An invalid evaluation unless the expression is true.
    Assert(Expr, Site),
}
