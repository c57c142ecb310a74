//! The syntax tree of a whole model: its top-level items, its processes and its queries' texts.

use std::ops::Range;
use std::sync::Arc;

use tazo_checker::network::{LocationId, ProcessId, Site, Vector};

use super::Name;
use super::template::Template;
use super::tree::{Declaration, Expr, Identifier, Parameters, Statement};
use crate::Diagnostic;
use crate::input::sites::FragmentId;

/// What may stand at the top level.
#[derive(Debug)]
pub(crate) enum Item {
    Declaration(Declaration),
    Template(Arc<Template>),
    Instantiation(Arc<Instantiation>),
    /// Channels, or `None` for `default`, with their levels.
    ChannelPriorities(Vec<(Option<Expr>, i32)>, Site),
    BeforeUpdate(Vec<Statement>, Site),
    AfterUpdate(Vec<Statement>, Site),
    /// A function that an `import` names.
    External(Identifier),
    /// A live sequence chart.
    Chart(Identifier),
}

/// `name(parameters) = template(arguments);`
#[derive(Debug)]
pub(crate) struct Instantiation {
    pub name: Identifier,
    pub parameters: Vec<Parameters>,
    pub template: Identifier,
    pub arguments: Vec<Expr>,
}

/// A whole UPPAAL model.
#[derive(Debug, Default)]
pub(crate) struct System {
    pub items: Vec<Item>,
    /// The `system` line, with the priority of each name.
    pub processes: Vec<(Identifier, i32)>,
    pub progress: Vec<Expr>,
    pub queries: Vec<QueryText>,
    pub warnings: Vec<Diagnostic>,
}

/// A whole TChecker model.
#[derive(Debug, Default)]
pub(crate) struct FlatSystem {
    pub variables: Vec<Declaration>,
    pub processes: Vec<Template>,
    pub vectors: Vec<Vector>,
    /// Each label with a location that has it.
    pub labels: Vec<(Name, ProcessId, LocationId)>,
}

/// A query that has been found but not parsed, since a bad one spoils only itself.
#[derive(Clone, Debug)]
pub(crate) struct QueryText {
    pub fragment: FragmentId,
    /// The query's bytes, from its first token to its last.
    pub range: Range<usize>,
    pub comment: String,
    pub saved: Option<SavedResult>,
}

/// A result that UPPAAL saved in a file. The model may have been edited since.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedResult {
    /// The verdict, if it was definite.
    pub satisfied: Option<bool>,
    /// The value of a `sup`, `inf` or `bounds` query, as UPPAAL wrote it.
    pub value: Option<String>,
}
