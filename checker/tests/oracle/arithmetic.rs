//! The oracle's own arithmetic: the exact result in 128 bits, then the rule for overflow.

use tazo_checker::Overflow;
use tazo_checker::network::{BinaryOp, UnaryOp};

const MODULUS: i128 = 1 << 32;

fn narrow(exact: i128, overflow: Overflow) -> Option<i32> {
    let wrapped = (exact + MODULUS / 2).rem_euclid(MODULUS) - MODULUS / 2;
    (wrapped == exact || overflow == Overflow::Wrap).then_some(wrapped as i32)
}

pub fn unary(operator: UnaryOp, a: i32, overflow: Overflow) -> Option<i32> {
    let a = i128::from(a);
    let exact = match operator {
        UnaryOp::Negate => -a,
        UnaryOp::Not => (a == 0).into(),
        UnaryOp::Abs => a.abs(),
    };
    narrow(exact, overflow)
}

pub fn binary(operator: BinaryOp, a: i32, b: i32, overflow: Overflow) -> Option<i32> {
    use BinaryOp::*;
    let (a, b) = (i128::from(a), i128::from(b));
    let exact = match operator {
        Divide | Remainder if b == 0 => return None,
        Power | ShiftLeft | ShiftRight if b < 0 => return None,
        ShiftLeft | ShiftRight if b >= 32 && overflow == Overflow::Error => return None,
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        Divide => a / b,
        Remainder => a - b * i128::from(narrow(a / b, overflow)?),
        Power => (0..b).try_fold(1, |power, _| narrow(power * a, overflow).map(i128::from))?,
        // Bits that are shifted out are lost under either rule.
        ShiftLeft => return narrow(a << (b % 32), Overflow::Wrap),
        ShiftRight => a >> (b % 32),
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        Min => a.min(b),
        Max => a.max(b),
        Less => (a < b).into(),
        LessEqual => (a <= b).into(),
        Equal => (a == b).into(),
        NotEqual => (a != b).into(),
        GreaterEqual => (a >= b).into(),
        Greater => (a > b).into(),
    };
    narrow(exact, overflow)
}
