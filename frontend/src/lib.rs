//! Reads model files into networks and queries.

mod diagnostic;
#[allow(dead_code)]
mod limits;
mod model;
#[allow(dead_code)]
mod sites;
#[allow(dead_code)]
mod source;
#[allow(dead_code)]
pub mod uml;
#[allow(dead_code)]
mod uppaal;

pub use diagnostic::{Diagnostic, DiagnosticKind, Element, Excerpt, Position};
pub use model::{
    Counts, EdgeSource, Format, Label, Loader, LocationSource, Model, ModelQuery, Point,
    SavedResult,
};
