//! Choosing a reader and running it.

use std::path::Path;

use crate::source::{Source, read_bytes};
use crate::{Diagnostic, DiagnosticKind, Model};

/// A file format for networks of timed automata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// UPPAAL's `.xml`.
    UppaalXml,
    /// UPPAAL's `.xta`.
    UppaalXta,
    /// UPPAAL's `.ta`: as `.xta`, but a text that fits both syntaxes is read in that of 3.x.
    UppaalTa,
    /// TChecker's `.tck`.
    TChecker,
}

impl Format {
    /// The format that a file's extension stands for, in upper or lower case.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?.to_str()?;
        match extension.to_ascii_lowercase().as_str() {
            "xml" => Some(Self::UppaalXml),
            "xta" => Some(Self::UppaalXta),
            "ta" => Some(Self::UppaalTa),
            "tck" => Some(Self::TChecker),
            _ => None,
        }
    }
}

/// Reads models, with some of their constants changed if need be.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    constants: Vec<(String, i32)>,
}

impl Loader {
    /// A loader that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the value of a global integer or Boolean constant. Loading fails if the model has
    /// no such constant.
    #[must_use]
    pub fn set(mut self, name: &str, value: i32) -> Self {
        self.constants.retain(|(other, _)| other != name);
        self.constants.push((name.to_owned(), value));
        self
    }

    /// Reads a file in the format that its extension stands for.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Model, Diagnostic> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let bytes = read_bytes(path)?;
        let format = Format::of(path).ok_or_else(|| {
            let message = "a model's file name must end in .xml, .xta, .ta or .tck";
            Diagnostic::in_file(DiagnosticKind::Unreadable, &name, message)
        })?;
        self.parse(&name, format, bytes)
    }

    /// Reads the contents of a file. Positions refer to the file as `name`.
    pub fn parse(
        &self,
        name: &str,
        format: Format,
        contents: impl AsRef<[u8]>,
    ) -> Result<Model, Diagnostic> {
        let (source, _) = Source::decode_lossy(name, contents.as_ref())?;
        let message = format!("there is no reader for {format:?} yet");
        Err(source.diagnostic(DiagnosticKind::Unsupported, 0..0, message))
    }
}
