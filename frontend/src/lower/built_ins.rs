//! The constants and functions on doubles that every UPPAAL model has.

use std::f64::consts;

use super::types::Sort;

pub(super) fn constant(name: &str) -> Option<f64> {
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

/// A built-in function, as an index into [`FUNCTIONS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct BuiltIn(usize);

#[derive(Clone, Copy)]
enum Meaning {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    Ternary(fn(f64, f64, f64) -> f64),
    /// An integer, which may not fit 32 bits.
    Integer(fn(f64) -> f64),
    Test(fn(f64) -> bool),
    /// Random, or different from one C library to the next, with this many arguments.
    Unknown(usize),
}

use Meaning::{Binary, Integer, Ternary, Test, Unary, Unknown};

/// The built-in functions. Each is the C function of its name, except `abs`, `ln`, `log` and
/// `fint`.
const FUNCTIONS: &[(&str, Meaning)] = &[
    ("abs", Unary(f64::abs)),
    ("fabs", Unary(f64::abs)),
    ("fmod", Binary(|a, b| a % b)),
    ("fma", Ternary(f64::mul_add)),
    ("fmax", Binary(f64::max)),
    ("fmin", Binary(f64::min)),
    ("fdim", Binary(libm::fdim)),
    ("exp", Unary(f64::exp)),
    ("exp2", Unary(f64::exp2)),
    ("expm1", Unary(f64::exp_m1)),
    ("ln", Unary(f64::ln)),
    ("log", Unary(f64::log10)),
    ("log10", Unary(f64::log10)),
    ("log2", Unary(f64::log2)),
    ("log1p", Unary(f64::ln_1p)),
    ("pow", Binary(f64::powf)),
    ("sqrt", Unary(f64::sqrt)),
    ("cbrt", Unary(f64::cbrt)),
    ("hypot", Binary(f64::hypot)),
    ("sin", Unary(f64::sin)),
    ("cos", Unary(f64::cos)),
    ("tan", Unary(f64::tan)),
    ("asin", Unary(f64::asin)),
    ("acos", Unary(f64::acos)),
    ("atan", Unary(f64::atan)),
    ("atan2", Binary(f64::atan2)),
    ("sinh", Unary(f64::sinh)),
    ("cosh", Unary(f64::cosh)),
    ("tanh", Unary(f64::tanh)),
    ("asinh", Unary(libm::asinh)),
    ("acosh", Unary(libm::acosh)),
    ("atanh", Unary(libm::atanh)),
    ("erf", Unary(libm::erf)),
    ("erfc", Unary(libm::erfc)),
    ("tgamma", Unary(libm::tgamma)),
    ("lgamma", Unary(libm::lgamma)),
    ("ceil", Unary(f64::ceil)),
    ("floor", Unary(f64::floor)),
    ("trunc", Unary(f64::trunc)),
    ("round", Unary(f64::round)),
    ("fint", Integer(f64::trunc)),
    ("ldexp", Binary(|a, b| libm::ldexp(a, b as i32))),
    ("ilogb", Integer(exponent)),
    ("logb", Unary(exponent)),
    ("nextafter", Binary(libm::nextafter)),
    ("copysign", Binary(f64::copysign)),
    ("signbit", Test(f64::is_sign_negative)),
    ("isfinite", Test(f64::is_finite)),
    ("isinf", Test(f64::is_infinite)),
    ("isnan", Test(f64::is_nan)),
    ("isnormal", Test(f64::is_normal)),
    // UPPAAL's parser gives it one argument.
    ("isunordered", Test(f64::is_nan)),
    ("fpclassify", Unknown(1)),
    ("random", Unknown(1)),
    ("random_poisson", Unknown(1)),
    ("normal", Unknown(2)),
    ("random_normal", Unknown(2)),
    ("random_arcsine", Unknown(2)),
    ("random_beta", Unknown(2)),
    ("random_gamma", Unknown(2)),
    ("random_weibull", Unknown(2)),
    ("random_tri", Unknown(3)),
];

/// C's `logb`.
fn exponent(value: f64) -> f64 {
    if value == 0.0 {
        f64::NEG_INFINITY
    } else if value.is_finite() {
        libm::ilogb(value).into()
    } else {
        value.abs()
    }
}

impl BuiltIn {
    pub fn named(name: &str) -> Option<Self> {
        FUNCTIONS.iter().position(|it| it.0 == name).map(Self)
    }

    pub fn name(self) -> &'static str {
        FUNCTIONS[self.0].0
    }

    pub fn arity(self) -> usize {
        match FUNCTIONS[self.0].1 {
            Unary(_) | Integer(_) | Test(_) => 1,
            Binary(_) => 2,
            Ternary(_) => 3,
            Unknown(arity) => arity,
        }
    }

    /// The sort of the result, unless that is a double.
    pub fn sort(self) -> Option<Sort> {
        match FUNCTIONS[self.0].1 {
            Integer(_) => Some(Sort::Number),
            Test(_) => Some(Sort::Boolean),
            _ => None,
        }
    }

    /// Whether the arguments determine the result.
    pub fn is_determined(self) -> bool {
        !matches!(FUNCTIONS[self.0].1, Unknown(_))
    }

    /// The result of a [determined](Self::is_determined) function.
    pub fn apply(self, arguments: &[f64]) -> Option<f64> {
        Some(match (FUNCTIONS[self.0].1, arguments) {
            (Unary(function) | Integer(function), &[a]) => function(a),
            (Test(function), &[a]) => function(a).into(),
            (Binary(function), &[a, b]) => function(a, b),
            (Ternary(function), &[a, b, c]) => function(a, b, c),
            _ => return None,
        })
    }
}
