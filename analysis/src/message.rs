//! Errors and warnings with their positions, as JSON gives them.

use serde::{Deserialize, Serialize};
use tazo_checker::Fault;
use tazo_frontend::{Diagnostic, Model, Position};
use tazo_support::text;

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

impl Message {
    /// An invalid evaluation in automata, with the expression at fault and its position.
    pub fn of_fault(model: &Model, fault: &Fault) -> Self {
        let excerpt = model.excerpt(fault.site);
        Self {
            place: excerpt.as_ref().map(|at| Place::from(&at.position)),
            message: match excerpt {
                Some(at) => {
                    let expression = text::shortened(&at.text, 80);
                    format!("{}: {fault}, in `{expression}`", at.position)
                }
                None => fault.to_string(),
            },
        }
    }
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
