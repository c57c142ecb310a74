//! Queries as a user wrote them.

use tazo_checker::Query;

use crate::{Diagnostic, Position};

/// A query, its origin, and what it compiled to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelQuery {
    /// The formula on one line, without comments.
    pub text: String,
    /// The author's comment; may be empty.
    pub comment: String,
    /// Where the formula starts.
    pub position: Position,
    /// In an XML file, such as `/nta/queries/query[1]/formula`.
    pub path: Option<String>,
    /// The result that UPPAAL saved with it.
    pub saved: Option<SavedResult>,
    /// The query, or why there is none. A statistical, strategy or chart query is a diagnostic of
    /// the kind [`Unsupported`](crate::DiagnosticKind::Unsupported).
    pub query: Result<Query, Diagnostic>,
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
