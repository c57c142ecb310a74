//! Loading the UML files of a command.

use std::path::PathBuf;

use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::crud::Settings;
use tazo_frontend::{Diagnostic, DiagnosticKind};

use crate::error::Result;
use crate::output;

/// The files of use cases, and the words to read them with.
#[derive(clap::Args)]
pub struct UseCaseArgs {
    /// Activity, state and class diagrams, in PlantUML or XMI
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// More verbs, guard phrases and lane names, in TOML
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
}

impl UseCaseArgs {
    /// All the files that [`load`](Self::load) reads.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().chain(&self.settings)
    }

    pub fn load(&self) -> Result<(Diagrams, Settings)> {
        let settings = self.settings.as_ref().map(Settings::load).transpose()?;
        Ok((load(&self.files)?, settings.unwrap_or_default()))
    }
}

/// Reads files, and shows the readers' warnings.
pub fn load(files: &[PathBuf]) -> Result<Diagrams> {
    let diagrams = Diagrams::load(files)?;
    warn(&diagrams.warnings);
    Ok(diagrams)
}

/// Shows each as a warning, whatever its kind.
pub fn warn(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        let mut warning = diagnostic.clone();
        warning.kind = DiagnosticKind::Warning;
        output::note(warning);
    }
}
