//! What a task hands to Python.

use std::fmt::Display;
use std::sync::Arc;
use std::thread::JoinHandle;

use pyo3::prelude::*;
use serde::Serialize;
use tazo_analysis::{Error, Message, json};
use tazo_frontend::DiagnosticKind;
use tazo_support::stack;

/// A result, an error, or news of the work.
#[pyclass(frozen, get_all, module = "tazo._native")]
pub struct Item {
    /// `result`, `progress`, `warning` or `note`, or else the name of an exception.
    kind: &'static str,
    /// The item's fields.
    json: String,
    /// The item as the command prints it.
    text: String,
    /// The model, if the item is the result of loading one.
    model: Option<Model>,
}

impl Item {
    pub fn new(kind: &'static str, fields: &impl Serialize, text: impl Display) -> Self {
        Self {
            kind,
            json: json::line(fields),
            text: text.to_string(),
            model: None,
        }
    }

    pub fn result(result: &(impl Serialize + Display)) -> Self {
        Self::new("result", result, result)
    }

    /// A model, with its warnings as the fields.
    pub fn loaded(model: tazo_analysis::Model) -> Self {
        let warnings = Self::new("result", &model.warnings(), "");
        Self {
            model: Some(Model(Arc::new(DeepDrop(Some(model))))),
            ..warnings
        }
    }

    pub fn error(error: &Error) -> Self {
        let exception = match error {
            Error::Input(diagnostic) => match diagnostic.kind {
                DiagnosticKind::Unreadable => "FileError",
                DiagnosticKind::Syntax => "ParseError",
                DiagnosticKind::Unsupported => "UnsupportedError",
                _ => "InputError",
            },
            Error::File { .. } | Error::Network(_) | Error::Checkpoint(_) => "InputError",
            Error::Io { .. } => "FileError",
            Error::Usage(_) => "UsageError",
            Error::Stopped(_) => "LimitError",
            _ => "Error",
        };
        let message = Message::from(error);
        let mut fields = serde_json::json!(message);
        // A message has a position only where it has a column too.
        match error {
            Error::Input(diagnostic) if message.place.is_none() => {
                fields["file"] = diagnostic.file.as_str().into();
            }
            Error::File { file, line, .. } => {
                (fields["file"], fields["line"]) = (file.to_string_lossy().into(), (*line).into());
            }
            Error::Io { path, .. } => fields["file"] = path.to_string_lossy().into(),
            _ => {}
        }
        match error {
            Error::Input(with_source_line) => Self::new(exception, &fields, with_source_line),
            _ => Self::new(exception, &fields, message.message),
        }
    }
}

/// A loaded model.
#[pyclass(frozen, from_py_object, module = "tazo._native")]
#[derive(Clone)]
pub struct Model(Arc<DeepDrop>);

impl Model {
    pub fn inner(&self) -> &tazo_analysis::Model {
        self.0.0.as_ref().expect("it is taken only when dropped")
    }
}

/// Drops a model on a large stack. Python may free it on any thread, and dropping recurses over
/// expressions.
struct DeepDrop(Option<tazo_analysis::Model>);

impl Drop for DeepDrop {
    fn drop(&mut self) {
        let model = self.0.take();
        // Where no thread can be started, the model is dropped here after all.
        let _ = stack::spawn(move || drop(model)).map(JoinHandle::join);
    }
}
