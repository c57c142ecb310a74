//! The declared types whose values signals and object flows can carry.

use hashbrown::HashMap;

use super::text::message::Datum;
use crate::uml::limits::SIGNAL_VALUES;
use crate::uml::{Class, Diagrams};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ValueType<'d> {
    Boolean,
    Integer,
    /// `0..7`.
    Range(i32, i32),
    String,
    Enumeration(&'d [String]),
}

/// The classes of some diagrams, by their names in lower case.
pub(crate) struct Types<'d>(HashMap<String, &'d Class>);

impl<'d> Types<'d> {
    pub fn new(diagrams: &'d Diagrams) -> Self {
        let classes = diagrams.classes.iter().rev();
        Self(classes.map(|it| (it.name.to_lowercase(), it)).collect())
    }

    pub fn named(&self, name: &str) -> Option<ValueType<'d>> {
        let name = name.to_lowercase();
        if let Some((low, high)) = name.split_once("..") {
            let (low, high) = (low.trim().parse().ok()?, high.trim().parse().ok()?);
            return (low <= high).then_some(ValueType::Range(low, high));
        }
        Some(match name.as_str() {
            "bool" | "boolean" | "eboolean" => ValueType::Boolean,
            "int" | "integer" | "eint" | "long" | "short" | "natural" | "unlimitednatural" => {
                ValueType::Integer
            }
            "string" | "estring" => ValueType::String,
            _ => {
                let class = self.0.get(&name).filter(|it| !it.literals.is_empty())?;
                ValueType::Enumeration(&class.literals)
            }
        })
    }

    /// The name of the type of each attribute that a signal's class declares, if it gives one.
    pub fn of_signal(&self, signal: &str) -> Vec<Option<&'d str>> {
        let attributes = self.0.get(&signal.to_lowercase()).map(|it| &it.attributes);
        let types = attributes.into_iter().flatten();
        types.map(|it| it.type_name.as_deref()).collect()
    }
}

impl ValueType<'_> {
    /// All values of the type, if they are few enough to try each.
    pub fn values(self) -> Option<Vec<Datum>> {
        let values: Vec<_> = match self {
            Self::Boolean => [false, true].map(Datum::Boolean).into(),
            Self::Range(low, high) => {
                let values = (low..=high).take(SIGNAL_VALUES.max + 1);
                values.map(Datum::Integer).collect()
            }
            Self::Enumeration(literals) => literals.iter().cloned().map(Datum::Literal).collect(),
            Self::Integer | Self::String => return None,
        };
        (values.len() <= SIGNAL_VALUES.max).then_some(values)
    }

    pub fn contains(self, datum: &Datum) -> bool {
        match (self, datum) {
            (Self::Range(low, high), Datum::Integer(value)) => (low..=high).contains(value),
            (Self::Enumeration(literals), Datum::Literal(text)) => literals.contains(text),
            (Self::Boolean, Datum::Boolean(_))
            | (Self::Integer, Datum::Integer(_))
            | (Self::String, Datum::Literal(_)) => true,
            _ => false,
        }
    }
}
