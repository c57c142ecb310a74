//! Errors and warnings with their positions, as JSON gives them.

use serde::{Deserialize, Serialize};
use tazo_frontend::{Diagnostic, Position};

/// A position, as JSON gives it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Place {
    /// The file's name as it was given, or `<query>` for a query given as text.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, in characters, from 1.
    pub column: u32,
}

impl From<&Position> for Place {
    fn from(position: &Position) -> Self {
        Self {
            file: position.file.clone(),
            line: position.line,
            column: position.column,
        }
    }
}

/// An error or a warning, as JSON gives it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// One sentence, which starts with its position if it has one.
    pub message: String,
    /// Where the fault is, if it has a position.
    #[serde(flatten)]
    pub place: Option<Place>,
}

impl From<&Diagnostic> for Message {
    fn from(diagnostic: &Diagnostic) -> Self {
        let position = diagnostic.excerpt.as_ref().map(|at| &at.position);
        let origin = position.map_or_else(|| diagnostic.file.clone(), ToString::to_string);
        Self {
            message: format!("{origin}: {}", diagnostic.message),
            place: position.map(Place::from),
        }
    }
}
