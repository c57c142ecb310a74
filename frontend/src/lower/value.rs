//! What an expression lowers to, before its use is known.

use tazo_checker::network::{Expr, Formula, Place};

use super::object::Object;
use super::postfix::Computation;
use super::types::Sort;
use crate::input::error::Error;

#[derive(Clone, Debug)]
pub(super) enum Value {
    Integer(Expr, Sort),
    /// Something with an address that has not been read: a variable, a clock, an array.
    Object(Box<Object>),
    Clocks(Box<ClockSum>),
    /// `condition ? a : b` with a clock or a double on some side. A clock can be set to it.
    Choice(Box<(Expr, Value, Value)>),
    /// `x'`. A hybrid clock has no place.
    Rate(Option<Place>),
    /// A condition on clocks.
    Formula(Formula),
    Opaque(Box<Opaque>),
    /// Effects without a value.
    Void(Vec<Expr>),
}

/// `plus - minus + offset`, with at least one clock.
#[derive(Clone, Debug, Default)]
pub(super) struct ClockSum {
    pub plus: Option<Place>,
    pub minus: Option<Place>,
    pub offset: Option<Expr>,
}

/// A value that only simulation knows, such as a double. It may flow into other doubles.
#[derive(Clone, Debug)]
pub(super) struct Opaque {
    /// Reported if anything else depends on it.
    pub refusal: Error,
    /// What computing it does to integers and clocks.
    pub effects: Vec<Expr>,
    /// An integer or a truth value that comes of doubles is opaque too, but no double.
    pub is_double: bool,
    /// The value of a constant double.
    pub constant: Option<f64>,
    /// How a double that is not constant follows from integers, if it does.
    pub computation: Option<Computation>,
}

impl From<Object> for Value {
    fn from(object: Object) -> Self {
        Self::Object(Box::new(object))
    }
}

impl Value {
    pub fn constant(value: i32, sort: Sort) -> Self {
        Self::Integer(Expr::Constant(value), sort)
    }

    pub fn truth(value: bool) -> Self {
        Self::constant(value.into(), Sort::Boolean)
    }

    /// The truth of the value, if it is a constant.
    pub fn known(&self) -> Option<bool> {
        match self {
            Self::Integer(Expr::Constant(value), _) => Some(*value != 0),
            _ => None,
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Integer(_, sort) => sort.describe().into(),
            Self::Object(object) => object.ty.describe(),
            Self::Clocks(_) => "a clock".into(),
            Self::Choice(_) => "a clock or a double".into(),
            Self::Rate(_) => "a clock rate".into(),
            Self::Formula(_) => "a condition on clocks".into(),
            Self::Opaque(_) => "a double".into(),
            Self::Void(_) => "without a value".into(),
        }
    }
}
