//! The files that a batch reads.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::inputs::{self, Names};
use crate::batch::manifest::{self, Entry, Exception};
use crate::batch::reference::Logs;
use crate::commands::batch::Args;
use crate::error::Result;
use crate::input;

/// All that is known of a batch before a model is read.
pub struct Sources {
    pub(super) entries: Vec<Entry>,
    pub(super) exceptions: Vec<Exception>,
    pub(super) names: Names,
    pub(super) logs: Logs,
    files: Vec<PathBuf>,
}

impl Sources {
    /// Finds the models, and reads the manifests and the logs.
    pub fn find(args: &Args) -> Result<Self> {
        let inputs::Found { entries, manifests } =
            inputs::find(&args.inputs, args.junit.as_deref())?;
        let exceptions = args.except.as_deref().map(manifest::read_exceptions);
        let exceptions = exceptions.transpose()?.unwrap_or_default();
        let names = Names::new(&args.inputs);
        let models: IndexSet<&Path> = entries.iter().map(|entry| entry.path.as_path()).collect();
        let named: Vec<_> = models.iter().map(|&path| (path, names.of(path))).collect();
        let logs = Logs::find(args.reference_log.as_deref(), &named)?;

        let mut files = manifests;
        files.extend(models.iter().map(PathBuf::from));
        files.extend(models.iter().copied().filter_map(input::paired_queries));
        files.extend(logs.files().iter().chain(&args.except).cloned());
        files.extend(args.reference.iter().flat_map(which::which));
        Ok(Self {
            entries,
            exceptions,
            names,
            logs,
            files,
        })
    }

    /// Every model, query file, table and log, and the reference's program.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}
