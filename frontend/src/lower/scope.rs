//! What names mean.

use std::sync::Arc;

use hashbrown::HashMap;
use tazo_checker::network::{LocationId, ProcessId, Site, VariableId};

use super::object::Object;
use super::signature::Signature;
use super::types::{ANY_INTEGER, Domain, Sort, Type};
use super::{Lowerer, built_ins};
use crate::input::error::{Cause, Error, Result};
use crate::syntax::tree::Identifier;
use crate::syntax::{Dialect, Name};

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
    /// A type or a function with an empty range in it. Using it is this error.
    Empty(Error),
    /// An index into [`Lowerer::instances`].
    Instance(usize),
    Chart,
    /// A TChecker label or `process.location`: true in any of these locations.
    Locations(Arc<[(ProcessId, LocationId)]>),
    /// A TChecker name with several meanings.
    Ambiguous,
}

impl Symbol {
    /// Puts off the error of an empty range until the name that is being declared is used.
    pub fn unless_empty(symbol: Result<Self>) -> Result<Self> {
        match symbol {
            Err(error) if error.cause == Cause::Empty => Ok(Self::Empty(error)),
            other => other,
        }
    }
}

pub(super) type Frame = HashMap<Name, Symbol>;

/// The names that a function uses without declaring them.
#[derive(Clone, Debug)]
pub(super) struct Captured {
    /// How many frames lie outside the function.
    pub outer_frames: usize,
    pub symbols: Frame,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    /// The global names, each with the number of globals before it.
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

    pub(super) fn resolve(&mut self, name: Name, site: Site) -> Result<Symbol> {
        let found = self.scope.find(name).cloned();
        let symbol = found.or_else(|| built_in(self.name(name)));
        let symbol = symbol.ok_or_else(|| self.undeclared(name, site))?;
        if let Symbol::Empty(error) = symbol {
            return Err(error);
        }
        if let Some(captured) = &mut self.here.captured {
            let mut inner = self.scope.frames[captured.outer_frames..].iter();
            if !inner.any(|frame| frame.contains_key(&name)) {
                captured
                    .symbols
                    .entry(name)
                    .or_insert_with(|| symbol.clone());
            }
        }
        Ok(symbol)
    }

    fn undeclared(&self, name: Name, site: Site) -> Error {
        let (cause, complaint) = match self.name(name) {
            _ if self.scope.globals.contains_key(&name) => (
                Cause::Type,
                "is declared only later, and cannot be seen from here",
            ),
            "cost" if self.dialect != Dialect::TChecker => (
                Cause::Unsupported,
                "is not declared, and priced automata (UPPAAL CORA) are not supported",
            ),
            _ => (Cause::Type, "is not declared"),
        };
        cause.at(site, format!("`{}` {complaint}", self.name(name)))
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
        _ => return built_ins::constant(name).map(Symbol::Real),
    };
    Some(Symbol::Constant(value, Sort::Number))
}
