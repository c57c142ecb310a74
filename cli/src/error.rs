//! What stops a command.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tazo_frontend::{Diagnostic, Position};

use crate::answer::Stop;
use crate::status::Status;

/// The result of a command or of one of its steps.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a command could not do its work.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A model, a diagram or a query file is at fault.
    #[error(transparent)]
    Input(#[from] Diagnostic),
    /// A table, a log or a results file is at fault.
    #[error("{}{}: error: {message}", file.display(), line.map_or(String::new(), |n| format!(":{n}")))]
    File {
        file: PathBuf,
        line: Option<u64>,
        message: String,
    },
    /// The options do not fit together, or do not fit the input.
    #[error("error: {0}")]
    Usage(String),
    /// The checker refuses the network.
    #[error("error: the model cannot be checked: {0}")]
    Network(String),
    /// A limit or Ctrl-C ended the work outside a search.
    #[error("unknown: {}", .0.reason())]
    Stopped(Stop),
    /// Another program failed.
    #[error("error: {program} failed: {message}")]
    Program { program: String, message: String },
    /// The operating system refused.
    #[error("error: cannot {action} {}: {source}", path.display())]
    Io {
        action: &'static str,
        path: PathBuf,
        source: io::Error,
    },
}

impl Error {
    /// For `map_err`: "cannot ACTION PATH".
    pub fn io(action: &'static str, path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io {
            action,
            path: path.as_ref().to_owned(),
            source,
        }
    }

    /// The document that stands in for a command's own.
    pub fn to_json(&self) -> String {
        let mut document = serde_json::json!({ "error": Message::from(self) });
        if let Self::Stopped(stop) = self {
            document["stopped"] = serde_json::json!(stop);
        }
        crate::output::json(&document)
    }

    /// How the command ends.
    pub fn status(&self) -> Status {
        match self {
            Self::Stopped(_) => Status::Undecided,
            _ => Status::Invalid,
        }
    }

    /// A fault in a file that is no model.
    pub fn in_file(file: &Path, line: Option<u64>, message: impl Into<String>) -> Self {
        Self::File {
            file: file.to_owned(),
            line,
            message: message.into(),
        }
    }
}

/// A position, as JSON gives it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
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
pub struct Message {
    /// One sentence, which starts with its position if it has one.
    pub message: String,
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

impl From<&Error> for Message {
    fn from(error: &Error) -> Self {
        match error {
            Error::Input(diagnostic) => diagnostic.into(),
            other => Self {
                message: other.to_string().replacen("error: ", "", 1),
                place: None,
            },
        }
    }
}
