//! Doubles and other values that only simulation knows.
//!
//! They have no cells. What is assigned to them is dropped, and a model is refused only if an
//! integer, a clock or a condition depends on one. Constant doubles are computed.

use std::f64::consts;

use tazo_checker::network::{BinaryOp, Expr, Site};

use super::Lowerer;
use super::operators::Operands;
use super::types::Sort;
use super::value::{Opaque, Value};
use crate::error::{Cause, Result};

const FLOATING: &str = "is a floating-point value; that is supported only where no guard, \
                        invariant, integer, clock or query depends on it";
const NONLINEAR: &str = "is not supported: a clock, or the difference of two, can only be \
                         compared with an integer, in a guard, an invariant or a query";

pub(super) fn built_in_constant(name: &str) -> Option<f64> {
    Some(match name {
        "FLT_MIN" => f32::MIN_POSITIVE.into(),
        "FLT_MAX" => f32::MAX.into(),
        "DBL_MIN" => f64::MIN_POSITIVE,
        "DBL_MAX" => f64::MAX,
        "M_PI" => consts::PI,
        "M_PI_2" => consts::FRAC_PI_2,
        "M_PI_4" => consts::FRAC_PI_4,
        "M_E" => consts::E,
        "M_LOG2E" => consts::LOG2_E,
        "M_LOG10E" => consts::LOG10_E,
        "M_LN2" => consts::LN_2,
        "M_LN10" => consts::LN_10,
        "M_1_PI" => consts::FRAC_1_PI,
        "M_2_PI" => consts::FRAC_2_PI,
        "M_2_SQRTPI" => consts::FRAC_2_SQRT_PI,
        "M_SQRT2" => consts::SQRT_2,
        "M_SQRT1_2" => consts::FRAC_1_SQRT_2,
        _ => return None,
    })
}

/// How many arguments a built-in function on doubles takes.
pub(super) fn built_in_arity(name: &str) -> Option<usize> {
    const BY_ARITY: [&str; 3] = [
        "fabs exp exp2 expm1 ln log log10 log2 log1p sqrt cbrt sin cos tan asin acos atan sinh \
         cosh tanh asinh acosh atanh erf erfc tgamma lgamma ceil floor trunc round fint ilogb logb \
         fpclassify isfinite isinf isnan isnormal signbit isunordered random random_poisson",
        "fmod fmax fmin fdim pow hypot atan2 ldexp nextafter copysign random_arcsine random_beta \
         random_gamma random_normal random_weibull",
        "fma random_tri",
    ];
    let found = BY_ARITY
        .iter()
        .position(|names| names.split(' ').any(|it| it == name));
    found.map(|index| index + 1)
}

/// The value of a built-in function, for those that size and time a model.
fn apply(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("fabs", [a]) => a.abs(),
        ("exp", [a]) => a.exp(),
        ("exp2", [a]) => a.exp2(),
        ("ln", [a]) => a.ln(),
        ("log10", [a]) => a.log10(),
        ("log2", [a]) => a.log2(),
        ("sqrt", [a]) => a.sqrt(),
        ("cbrt", [a]) => a.cbrt(),
        ("sin", [a]) => a.sin(),
        ("cos", [a]) => a.cos(),
        ("tan", [a]) => a.tan(),
        ("ceil", [a]) => a.ceil(),
        ("floor", [a]) => a.floor(),
        ("trunc" | "fint", [a]) => a.trunc(),
        ("round", [a]) => a.round(),
        ("fmod", [a, b]) => a % b,
        ("fmax", &[a, b]) => a.max(b),
        ("fmin", &[a, b]) => a.min(b),
        ("pow", &[a, b]) => a.powf(b),
        ("hypot", &[a, b]) => a.hypot(b),
        _ => return None,
    })
}

impl Value {
    /// Whether it can be converted to a double.
    pub fn is_real(&self) -> bool {
        match self {
            Self::Integer(_, sort) => sort.is_numeric(),
            Self::Opaque(_) | Self::Clocks(_) | Self::Choice(_) | Self::Formula(_) => true,
            Self::Object(_) | Self::Rate(_) | Self::Void(_) => false,
        }
    }

    pub fn real_constant(&self) -> Option<f64> {
        match self {
            Self::Integer(Expr::Constant(value), sort) if sort.is_numeric() => {
                Some((*value).into())
            }
            Self::Opaque(opaque) => opaque.constant,
            _ => None,
        }
    }
}

impl Lowerer {
    /// A double, with its value if that is constant.
    pub(super) fn real(&self, constant: Option<f64>, site: Site) -> Value {
        Value::Opaque(Box::new(Opaque {
            refusal: self.complain(Cause::Unsupported, site, FLOATING),
            effects: Vec::new(),
            constant,
        }))
    }

    /// Something unknown that is computed from these operands. The first unknown one is blamed.
    pub(super) fn opaque(&self, operands: impl IntoIterator<Item = Value>, site: Site) -> Value {
        let (mut refusal, mut effects, mut complaint) = (None, Vec::new(), FLOATING);
        for operand in operands {
            match &operand {
                Value::Opaque(opaque) if refusal.is_none() && opaque.constant.is_none() => {
                    refusal = Some(opaque.refusal.clone());
                }
                Value::Clocks(_) | Value::Formula(_) => complaint = NONLINEAR,
                _ => {}
            }
            // Taking over the first list keeps a long chain linear.
            match self.side_effects(operand) {
                first if effects.is_empty() => effects = first,
                more => effects.extend(more),
            }
        }
        Value::Opaque(Box::new(Opaque {
            refusal: refusal.unwrap_or_else(|| self.complain(Cause::Unsupported, site, complaint)),
            effects,
            constant: None,
        }))
    }

    pub(super) fn check_real(&self, value: &Value, site: Site) -> Result<()> {
        if value.is_real() {
            return Ok(());
        }
        Err(self.mismatch(value, "a number", site))
    }

    pub(super) fn real_operation(
        &self,
        operator: BinaryOp,
        left: Value,
        right: Value,
        sites: Operands,
    ) -> Result<Value> {
        self.check_real(&left, sites.left)?;
        self.check_real(&right, sites.right)?;
        let Some((a, b)) = left.real_constant().zip(right.real_constant()) else {
            return Ok(self.opaque([left, right], sites.whole));
        };
        let result = match operator {
            BinaryOp::Less => return Ok(Value::truth(a < b)),
            BinaryOp::LessEqual => return Ok(Value::truth(a <= b)),
            BinaryOp::Equal => return Ok(Value::truth(a == b)),
            BinaryOp::NotEqual => return Ok(Value::truth(a != b)),
            BinaryOp::GreaterEqual => return Ok(Value::truth(a >= b)),
            BinaryOp::Greater => return Ok(Value::truth(a > b)),
            BinaryOp::Add => a + b,
            BinaryOp::Subtract => a - b,
            BinaryOp::Multiply => a * b,
            BinaryOp::Divide => a / b,
            BinaryOp::Power => a.powf(b),
            BinaryOp::Min => a.min(b),
            BinaryOp::Max => a.max(b),
            _ => return Err(self.blame(sites.whole, "applies an integer operator to a double")),
        };
        Ok(self.real(Some(result), sites.whole))
    }

    /// A call of a function that [`built_in_arity`] knows.
    pub(super) fn real_call(&self, name: &str, arguments: Vec<Value>, site: Site) -> Result<Value> {
        let constants: Option<Vec<f64>> = arguments.iter().map(Value::real_constant).collect();
        match constants.and_then(|constants| apply(name, &constants)) {
            Some(whole) if name == "fint" && f64::from(whole as i32) == whole => {
                Ok(Value::constant(whole as i32, Sort::Number))
            }
            Some(_) if name == "fint" => {
                Err(self.complain(Cause::Value, site, "does not fit 32 bits"))
            }
            Some(result) => Ok(self.real(Some(result), site)),
            None => Ok(self.opaque(arguments, site)),
        }
    }
}
