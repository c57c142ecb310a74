//! What a call needs to know about its function.

use tazo_checker::network::FunctionId;

use super::reach::Effects;
use super::types::{Kind, Type};
use crate::input::error::Result;
use crate::syntax::tree::Identifier;

/// What a caller needs to know about a function.
#[derive(Debug)]
pub(super) struct Signature {
    /// The function in the network, or why it could not be lowered.
    pub body: Result<FunctionId>,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    /// What the function reads and writes, in the state and through reference parameters.
    pub effects: Effects,
    pub depth: usize,
    /// An index into [`Lowerer::definitions`](super::Lowerer::definitions), if it uses nothing but its arguments and constants.
    pub definition: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Parameter {
    pub name: Identifier,
    pub ty: Type,
    pub by_reference: bool,
}

impl Signature {
    pub fn writes(&self) -> bool {
        self.effects.writes.state || self.effects.writes.parameters.any()
    }

    /// Whether the function gives an integer that depends on nothing but integer arguments.
    pub fn is_arithmetic(&self) -> bool {
        matches!(self.result.kind, Kind::Integer(_))
            && !self.effects.reads.state
            && self
                .parameters
                .iter()
                .all(|it| !it.by_reference && !it.ty.is_aggregate())
    }
}
