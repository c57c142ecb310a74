//! `FILE#NAME`, which picks one activity from a file.

use std::path::{Path, PathBuf};

use crate::uml::Diagrams;
use crate::{Diagnostic, DiagnosticKind};

/// A file, and the activity that is wanted of it, if not all are.
pub(super) struct Choice {
    pub path: PathBuf,
    name: Option<String>,
}

impl Choice {
    /// A `#` is part of the path if there is a file of that name.
    pub fn of(argument: &Path) -> Self {
        let (path, name) = match argument.to_str().and_then(|it| it.rsplit_once('#')) {
            Some((path, name)) if !argument.exists() => (path.into(), Some(name.to_owned())),
            _ => (argument.to_owned(), None),
        };
        Self { path, name }
    }
}

impl Diagrams {
    /// Keeps the activities that are named, those of the files without a name, and all that they
    /// call.
    pub(super) fn choose(&mut self, choices: &[Choice]) -> Result<(), Diagnostic> {
        if choices.iter().all(|it| it.name.is_none()) {
            return Ok(());
        }
        let (all, mut kept) = (&self.activities, Vec::new());
        for Choice { path, name } in choices {
            let file = path.display().to_string();
            let own = (0..all.len()).filter(|&it| *all[it].origin.file == file);
            let Some(name) = name else {
                kept.extend(own);
                continue;
            };
            let is_meant = |&it: &usize| all[it].name.to_lowercase() == name.to_lowercase();
            if !own.clone().any(|it| is_meant(&it)) {
                let known = Vec::from_iter(own.map(|it| all[it].name.as_str())).join(", ");
                let message = format!("no activity is named {name}; it has: {known}");
                return Err(Diagnostic::in_file(DiagnosticKind::Invalid, &file, message));
            }
            kept.extend(own.filter(is_meant));
        }
        self.select(kept);
        Ok(())
    }
}
