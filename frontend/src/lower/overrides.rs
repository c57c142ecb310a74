//! The values that the user gives constants in place of their own.
//!
//! A global constant goes by its name. One of a template goes by `P(1).k` in one process, and by `P.k`
//! in all that are made from `P`. The most particular name counts.

use tazo_checker::network::Site;

use super::Lowerer;
use super::types::{Kind, Sort, Type};
use super::value::Value;
use crate::input::error::{Cause, Result};
use crate::syntax::tree::Identifier;

#[derive(Clone, Debug)]
pub(super) struct Override {
    /// Without spaces.
    name: String,
    value: i32,
    is_met: bool,
    /// The full name of a template's constant that it may have been meant for.
    likely: Option<String>,
}

impl Override {
    pub fn new((name, value): &(String, i32)) -> Self {
        Self {
            name: name.split_whitespace().collect(),
            value: *value,
            is_met: false,
            likely: None,
        }
    }
}

impl Lowerer {
    /// The value that the user gives a constant that is being declared, instead of its own.
    pub(super) fn overridden(&mut self, name: Identifier, ty: &Type) -> Option<Value> {
        let is_number = matches!(ty.kind, Kind::Integer(domain) if domain.sort.is_numeric());
        if self.overrides.is_empty() || !is_number || !ty.constant {
            return None;
        }
        let own = self.name(name.name).to_owned();
        let names = match (self.scope.frames.len(), self.here.template) {
            (0, _) => vec![own.clone()],
            (1, Some(template)) => {
                let process = self.here.prefix.trim_end_matches('.');
                let set = process.split('(').next().unwrap_or(process);
                let owners = [self.name(template), set, process];
                owners.map(|owner| format!("{owner}.{own}")).into()
            }
            _ => return None,
        };
        let mut value = None;
        for name in &names {
            for it in &mut self.overrides {
                if it.name == *name {
                    (it.is_met, value) = (true, Some(it.value));
                } else if it.name == own {
                    it.likely.get_or_insert_with(|| name.clone());
                }
            }
        }
        value.map(|it| Value::constant(it, Sort::Number))
    }

    /// Refuses a name that no constant has had.
    pub(super) fn check_overrides(&self) -> Result<()> {
        let Some(Override { name, likely, .. }) = (self.overrides.iter()).find(|it| !it.is_met)
        else {
            return Ok(());
        };
        let why = match likely {
            Some(full) => format!("it belongs to a template, so write `{full}`"),
            None if name.contains('.') => "no process has such an integer constant".to_owned(),
            None => "it is not a global integer constant of the model".to_owned(),
        };
        Err(Cause::Type.at(Site::default(), format!("`{name}` cannot be set: {why}")))
    }
}
