//! How one name is declared and used, and what that makes it.

use super::literals::Literals;
use super::symbols::{Meaning, Sort};
use crate::uml::timed::text::syntax::{Expr, expression};
use crate::uml::timed::types::{Types, ValueType};
use crate::uml::{Attribute, Origin};

/// What the declaration of a name says.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub is_clock: bool,
    pub type_name: Option<&'a str>,
    value_type: Option<ValueType<'a>>,
    initial: Option<Meaning>,
}

/// How a name is used.
#[derive(Clone, Default)]
pub(super) struct Use<'a> {
    /// Used as the clock of a wait.
    pub timed: bool,
    pub compared: Option<&'a Origin>,
    /// Given a value that does not depend on its own.
    pub initialised: bool,
    /// Set to something other than 0, or computed with.
    pub counted: bool,
    /// Sent with a signal, or passed on as an object.
    pub passed: bool,
    pub logical: bool,
    /// The values assigned, each with the activity that assigns it.
    pub values: Vec<(usize, Expr)>,
    pub users: Vec<usize>,
    pub declared: Option<Declared<'a>>,
}

impl<'a> Declared<'a> {
    pub fn new(attribute: &'a Attribute, types: &Types<'a>, literals: &Literals) -> Self {
        let type_name = attribute.type_name.as_deref();
        let initial = |text: &str| match expression(text) {
            Some(Expr::Number(value)) => Meaning::Constant(value),
            Some(Expr::Truth(value)) => Meaning::Truth(value),
            Some(Expr::Name(name)) => literals
                .named(&name)
                .map_or(Meaning::Unknown, Meaning::Literal),
            Some(Expr::Binary("-", left, right)) => match (*left, *right) {
                (Expr::Number(left), Expr::Number(right)) => Meaning::Constant(left - right),
                _ => Meaning::Unknown,
            },
            _ => Meaning::Unknown,
        };
        Self {
            is_clock: attribute.stereotypes.has("clock")
                || type_name.is_some_and(|it| it.eq_ignore_ascii_case("clock")),
            type_name,
            value_type: type_name.and_then(|it| types.named(it)),
            initial: attribute.default.as_deref().map(initial),
        }
    }
}

/// Whether a value is no truth value by its shape.
fn is_number(value: &Expr) -> bool {
    match value {
        Expr::Number(number) => *number != 0.into() && *number != 1.into(),
        Expr::Binary(..) => !value.is_logical(),
        _ => false,
    }
}

impl Use<'_> {
    /// Whether the name is declared or assigned, and may be a length of time, known or not.
    pub fn may_be_number(&self) -> bool {
        const REALS: [&str; 5] = ["real", "double", "float", "time", "duration"];
        match self.declared.map(|it| (it.value_type, it.type_name)) {
            Some((Some(ValueType::Integer | ValueType::Range(..)), _)) => true,
            Some((_, Some(name))) => REALS.contains(&name.to_lowercase().as_str()),
            declared => !self.logical && (declared.is_some() || !self.values.is_empty()),
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.timed |= other.timed;
        self.compared = self.compared.or(other.compared);
        self.initialised |= other.initialised;
        self.counted |= other.counted;
        self.passed |= other.passed;
        self.logical |= other.logical;
        self.values.extend_from_slice(&other.values);
        self.users.extend(&other.users);
        self.declared = self.declared.or(other.declared);
    }

    pub fn is_own(&self) -> bool {
        self.timed || self.initialised || self.declared.is_some()
    }

    pub fn is_only_compared(&self) -> bool {
        !self.is_own() && self.values.is_empty()
    }

    /// The declared first value, as the network holds it.
    pub fn initial_value(&self) -> Option<i32> {
        match self.declared?.initial? {
            Meaning::Constant(value) if value.is_integer() => value.to_integer().try_into().ok(),
            Meaning::Truth(value) => Some(value.into()),
            Meaning::Literal(code) => Some(code),
            _ => None,
        }
    }

    /// The name's sort, or else what it is in place of a clock or variable.
    pub fn kind(&self) -> Result<Sort, Meaning> {
        let (declared, assigned) = (self.declared, !self.values.is_empty());
        let (type_name, initial) = declared.map_or((None, None), |it| (it.type_name, it.initial));
        let is_data = self.counted || self.passed && self.compared.is_none();
        let is_only_reset = type_name.is_none() && initial.is_none() && assigned && !is_data;
        if declared.is_some_and(|it| it.is_clock) || self.timed || is_only_reset {
            return Ok(Sort::Clock);
        }
        if !assigned {
            let is_clock = declared.is_none() && self.compared.is_some();
            return is_clock
                .then_some(Sort::Clock)
                .ok_or(initial.unwrap_or(Meaning::Unknown));
        }
        match declared.and_then(|it| it.value_type) {
            _ if initial.is_some() && self.initial_value().is_none() => Err(Meaning::Unknown),
            Some(ValueType::Boolean) => Ok(Sort::Boolean),
            Some(ValueType::Integer | ValueType::Range(..)) => Ok(Sort::Integer),
            Some(ValueType::String | ValueType::Enumeration(_)) => Ok(Sort::Literal),
            None if type_name.is_some() => Err(Meaning::Unknown),
            None if matches!(initial, Some(Meaning::Literal(_))) => Ok(Sort::Literal),
            None if self.logical && !self.values.iter().any(|it| is_number(&it.1)) => {
                Ok(Sort::Boolean)
            }
            None => Ok(Sort::Integer),
        }
    }
}
