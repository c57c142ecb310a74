//! What names mean.

use std::sync::Arc;

use hashbrown::HashMap;
use tazo_checker::network::{LocationId, ProcessId, Site, VariableId};

use super::calls::Signature;
use super::objects::Object;
use super::types::{ANY_INTEGER, Domain, Sort, Type};
use super::{Lowerer, reals};
use crate::error::{Cause, Result};
use crate::syntax::Name;
use crate::syntax::tree::Identifier;

#[derive(Clone, Debug)]
pub(super) enum Symbol {
    Constant(i32, Sort),
    Real(f64),
    /// A cell that a `select`, a quantifier or a loop binds.
    Bound(VariableId, Sort),
    Object(Box<Object>),
    Type(Type),
    Function(Arc<Signature>),
    /// The function whose body is being lowered.
    Unfinished,
    /// A function from a library.
    External,
    /// An index into [`Lowerer::instances`].
    Instance(usize),
    Chart,
    /// A TChecker label or `process.location`: true in any of these locations.
    Locations(Arc<[(ProcessId, LocationId)]>),
    /// A TChecker name with several meanings.
    Ambiguous,
}

pub(super) type Frame = HashMap<Name, Symbol>;

#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    /// Each with the number of globals before it.
    pub globals: HashMap<Name, (usize, Symbol)>,
    /// How many globals are visible, if not all: a template sees those declared before it.
    pub horizon: Option<usize>,
    /// The innermost is last.
    pub frames: Vec<Frame>,
}

impl Scope {
    /// Gives a name a meaning in the innermost frame, and says whether it had one there.
    pub fn bind(&mut self, name: Name, symbol: Symbol) -> bool {
        match self.frames.last_mut() {
            Some(frame) => frame.insert(name, symbol).is_some(),
            None => {
                let order = self
                    .globals
                    .get(&name)
                    .map_or(self.globals.len(), |known| known.0);
                self.globals.insert(name, (order, symbol)).is_some()
            }
        }
    }

    pub fn find(&self, name: Name) -> Option<&Symbol> {
        let local = self.frames.iter().rev().find_map(|frame| frame.get(&name));
        local.or_else(|| {
            let (order, symbol) = self.globals.get(&name)?;
            self.horizon
                .is_none_or(|horizon| *order < horizon)
                .then_some(symbol)
        })
    }
}

impl Lowerer {
    pub(super) fn declare(&mut self, name: Identifier, symbol: Symbol) -> Result<()> {
        if self.scope.bind(name.name, symbol) {
            return Err(self.blame(name.site, "is already declared"));
        }
        Ok(())
    }

    pub(super) fn resolve(&self, name: Name, site: Site) -> Result<Symbol> {
        let text = self.name(name);
        let found = self.scope.find(name).cloned().or_else(|| built_in(text));
        found.ok_or_else(|| {
            let message = match self.scope.globals.contains_key(&name) {
                true => format!("`{text}` is declared only later, and cannot be seen from here"),
                false => format!("`{text}` is not declared"),
            };
            Cause::Type.at(site, message)
        })
    }

    /// Lowers something in a frame of its own.
    pub(super) fn in_frame<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.scope.frames.push(Frame::new());
        let result = lower(self);
        self.scope.frames.pop();
        result
    }

    /// Declares a name that takes each value of a domain.
    pub(super) fn bind_cell(&mut self, name: Identifier, domain: Domain) -> Result<VariableId> {
        let text = self.name(name.name).to_owned();
        let cell = self.local(&text, domain.range(), name.site)?;
        self.declare(name, Symbol::Bound(cell, domain.sort))?;
        Ok(cell)
    }
}

/// A name that every model has, unless it declares its own.
fn built_in(name: &str) -> Option<Symbol> {
    let ty = |range| Some(Symbol::Type(Type::integer(Sort::Number, range)));
    let value = match name {
        "int8_t" => return ty((-128, 127)),
        "uint8_t" => return ty((0, 255)),
        "int16_t" => return ty((-32768, 32767)),
        "uint16_t" => return ty((0, 65535)),
        "int32_t" => return ty(ANY_INTEGER),
        "INT8_MIN" => -128,
        "INT8_MAX" => 127,
        "UINT8_MAX" => 255,
        "INT16_MIN" => -32768,
        "INT16_MAX" => 32767,
        "UINT16_MAX" => 65535,
        "INT32_MIN" => i32::MIN,
        "INT32_MAX" => i32::MAX,
        _ => return reals::built_in_constant(name).map(Symbol::Real),
    };
    Some(Symbol::Constant(value, Sort::Number))
}
