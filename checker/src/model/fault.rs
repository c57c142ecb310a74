//! Invalid evaluations and their wording, so that every evaluator reports them alike.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::network::{
    BinaryOp, Function, MAX_CLOCK_CONSTANT, MAX_LOOP_ITERATIONS, Site, UnaryOp, Variable,
};

/// An invalid evaluation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, BorshSerialize, BorshDeserialize)]
#[error("{message}")]
#[non_exhaustive]
pub struct Fault {
    /// The expression.
    pub site: Site,
    /// What went wrong, such as `4 is outside the range [0,3] of n`.
    pub message: String,
}

#[cold]
fn fault(site: Site, message: String) -> Fault {
    Fault { site, message }
}

/// An assignment or an argument that does not fit its cell.
pub(crate) fn out_of_range(site: Site, value: i32, cell: &Variable) -> Fault {
    let Variable { name, min, max, .. } = cell;
    let message = format!("{value} is outside the range [{min},{max}] of {name}");
    fault(site, message)
}

/// An index outside `low..low + len`. The message gives the first and the last valid index.
pub(crate) fn bad_index(site: Site, value: i32, low: i32, len: u32) -> Fault {
    let high = i64::from(low) + i64::from(len) - 1;
    fault(site, format!("index {value} is outside {low}..{high}"))
}

/// [`UnaryOp::apply`] gave no result.
pub(crate) fn invalid_unary(site: Site, operator: UnaryOp, a: i32) -> Fault {
    let name = match operator {
        UnaryOp::Negate => "-",
        UnaryOp::Not => "!",
        UnaryOp::Abs => "abs",
    };
    fault(site, format!("{name}({a}) does not fit in 32 bits"))
}

/// [`BinaryOp::apply`] gave no result.
pub(crate) fn invalid_binary(site: Site, operator: BinaryOp, a: i32, b: i32) -> Fault {
    let overflow = |symbol| format!("{a} {symbol} {b} does not fit in 32 bits");
    let message = match operator {
        BinaryOp::Divide | BinaryOp::Remainder if b == 0 => "division by zero".to_owned(),
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => format!("shift count {b} is outside 0..31"),
        BinaryOp::Power if b < 0 => format!("the exponent of {a} ** {b} is negative"),
        BinaryOp::Power => overflow("**"),
        BinaryOp::Add => overflow("+"),
        BinaryOp::Subtract => overflow("-"),
        BinaryOp::Multiply => overflow("*"),
        BinaryOp::Divide => overflow("/"),
        BinaryOp::Remainder => overflow("%"),
        _ => format!("the operation on {a} and {b} is invalid"),
    };
    fault(site, message)
}

/// A `return` of a value outside [`Function::result`].
pub(crate) fn bad_result(site: Site, value: i32, function: &Function) -> Fault {
    let (min, max) = function.result.unwrap_or_default();
    let name = &function.name;
    let message = format!("{value} is outside the range [{min},{max}] of the result of {name}");
    fault(site, message)
}

/// A function with a result ended without one. The site is the call's.
pub(crate) fn missing_result(site: Site, function: &Function) -> Fault {
    let message = format!("{} ends without returning a value", function.name);
    fault(site, message)
}

/// An `assert` of something false.
pub(crate) fn failed_assertion(site: Site) -> Fault {
    fault(site, "the assertion fails".to_owned())
}

/// More than [`MAX_LOOP_ITERATIONS`].
pub(crate) fn endless_loop(site: Site) -> Fault {
    let message = format!("the loop has not ended after {MAX_LOOP_ITERATIONS} iterations");
    fault(site, message)
}

/// A clock set to, or advanced by, less than zero.
pub(crate) fn negative_clock_value(site: Site, value: i32) -> Fault {
    let message = format!("a clock cannot be assigned the negative value {value}");
    fault(site, message)
}

/// A clock compared with, or set to, a magnitude above [`MAX_CLOCK_CONSTANT`].
pub(crate) fn clock_constant_too_large(site: Site, value: i32) -> Fault {
    let limit = MAX_CLOCK_CONSTANT;
    let message = format!("{value} is outside the range [-{limit},{limit}] of clock constants");
    fault(site, message)
}

/// A rate other than 0 or 1. The site is that of the clock's place.
pub(crate) fn bad_rate(site: Site, value: i32) -> Fault {
    fault(site, format!("a clock's rate must be 0 or 1, not {value}"))
}

/// A computed address that lies outside its space, or a write through one to a constant.
pub(crate) fn bad_address(site: Site) -> Fault {
    let message = "the reference is not to anything that can be used here".to_owned();
    fault(site, message)
}

/// A call, in a network that was not validated, of a function that is absent or recursive.
pub(crate) fn bad_call(site: Site) -> Fault {
    fault(site, "the function cannot be called here".to_owned())
}
