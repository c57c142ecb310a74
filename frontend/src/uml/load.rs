//! From files to diagrams.

use std::path::Path;

use super::Diagrams;
use crate::source::read_bytes;
use crate::{Diagnostic, DiagnosticKind};

impl Diagrams {
    /// Reads files, in PlantUML or XMI, into one model.
    pub fn load<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Result<Self, Diagnostic> {
        let mut all = Self::default();
        for path in paths {
            let path = path.as_ref();
            all.read(&path.display().to_string(), &read_bytes(path)?)?;
        }
        Ok(all)
    }

    /// Reads the content of a file. The name is used in messages and for untitled diagrams.
    pub fn parse(name: &str, content: impl AsRef<[u8]>) -> Result<Self, Diagnostic> {
        let mut all = Self::default();
        all.read(name, content.as_ref())?;
        Ok(all)
    }

    fn read(&mut self, name: &str, _: &[u8]) -> Result<(), Diagnostic> {
        let message = "no reader for this notation";
        Err(Diagnostic::in_file(
            DiagnosticKind::Unsupported,
            name,
            message,
        ))
    }
}
