//! What keeps a check from giving results.

use std::io;
use std::path::{Path, PathBuf};

use tazo_frontend::Diagnostic;

use crate::json;
use crate::message::Message;
use crate::status::Status;
use crate::verdict::Stop;

/// The result of a check or of one of its steps.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a check could not do its work.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A model, a diagram or a query file is at fault.
    #[error(transparent)]
    Input(#[from] Diagnostic),
    /// A table, a log or a results file is at fault.
    #[error("{}{}: error: {message}", file.display(), line.map_or(String::new(), |n| format!(":{n}")))]
    File {
        /// The file at fault.
        file: PathBuf,
        /// The line at fault, from 1, unless the whole file is.
        line: Option<u64>,
        /// What is wrong with the file.
        message: String,
    },
    /// The options do not fit together, or do not fit the input.
    #[error("error: {0}")]
    Usage(String),
    /// The checker refuses the network.
    #[error("error: the model cannot be checked: {0}")]
    Network(String),
    /// A checkpoint is refused, and left as it is.
    #[error("error: {0}")]
    Checkpoint(String),
    /// A limit or Ctrl-C ended the work outside a search.
    #[error("unknown: {}", .0.reason())]
    Stopped(Stop),
    /// Another program failed.
    #[error("error: {program} failed: {message}")]
    Program {
        /// The name of the program.
        program: String,
        /// What the program said.
        message: String,
    },
    /// The operating system refused.
    #[error("error: cannot {action} {}: {source}", path.display())]
    Io {
        /// What was refused, such as `read`.
        action: &'static str,
        /// The file or program that it was refused for.
        path: PathBuf,
        /// The operating system's reason.
        source: io::Error,
    },
}

impl Error {
    /// Makes, for `map_err`, the error "cannot ACTION PATH".
    pub fn io(action: &'static str, path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io {
            action,
            path: path.as_ref().to_owned(),
            source,
        }
    }

    /// The JSON document that stands in for the results.
    pub fn to_json(&self) -> String {
        let mut document = serde_json::json!({ "error": Message::from(self) });
        if let Self::Stopped(stop) = self {
            document["stopped"] = serde_json::json!(stop);
        }
        json::document(&document)
    }

    /// The exit status that the error stands for.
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
