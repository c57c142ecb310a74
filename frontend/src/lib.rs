//! Reads model files into networks and queries.

mod diagnostic;
mod error;
mod limits;
mod lower;
mod model;
mod sites;
#[allow(dead_code)]
mod source;
mod syntax;
mod tchecker;
pub mod uml;
#[allow(dead_code)]
mod uppaal;
mod xml;

pub use diagnostic::{Diagnostic, DiagnosticKind, Element, Excerpt, Position};
pub use model::{
    Counts, EdgeSource, Format, Label, Loader, LocationSource, Model, ModelQuery, Point,
    SavedResult, list_queries,
};
