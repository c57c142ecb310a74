//! The files that a batch reads.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use tazo_analysis::{Error, Queries, Result};
use tazo_support::text;

use super::inputs::{self, Names};
use super::pattern;
use crate::batch::Batch;
use crate::event::{Event, Notify};
use crate::input::manifest::{self, Entry, Exception};
use crate::listing::ModelFiles;
use crate::reference::Logs;

/// All that is known of a batch before a model is read.
pub struct Sources {
    pub(super) entries: Vec<Entry>,
    pub(super) exceptions: Vec<Exception>,
    pub(super) names: Names,
    /// The models, by their paths.
    pub(super) models: IndexMap<PathBuf, ModelFiles>,
    pub(super) logs: Logs,
    files: Vec<PathBuf>,
}

/// Rows are known by their model's name, so two files must not have the same.
fn refuse_namesakes(models: &[ModelFiles]) -> Result<()> {
    let mut firsts = HashMap::new();
    for ModelFiles { path, name, .. } in models {
        let first = *firsts.entry(name).or_insert(path);
        if first != path && first.canonicalize().ok() != path.canonicalize().ok() {
            let (first, path) = (first.display(), path.display());
            let message =
                format!("{first} and {path} are different files, but would both be named {name}");
            return Err(Error::Usage(message));
        }
    }
    Ok(())
}

impl Sources {
    /// Finds the models and their query files, and reads the manifests and the logs.
    pub fn find(batch: &Batch, notify: Notify<'_>) -> Result<Self> {
        let inputs::Found { entries, manifests } =
            inputs::find(&batch.inputs, batch.ignored.as_deref())?;
        let exceptions = batch.except.as_deref().map(manifest::read_exceptions);
        let exceptions = exceptions.transpose()?.unwrap_or_default();
        let names = Names::new(&batch.inputs);
        let paths: IndexSet<&Path> = entries.iter().map(|entry| entry.path.as_path()).collect();
        let model = |&path: &&Path| ModelFiles {
            path: path.to_owned(),
            name: names.of(path),
            queries: Queries::file_beside(path),
        };
        let mut models: Vec<_> = paths.iter().map(model).collect();
        refuse_namesakes(&models)?;
        if let Some(pattern) = &batch.query_file {
            for (index, file) in files_for("--query-file", pattern, &models, notify)? {
                models[index].queries = Some(file);
            }
        }
        let logs = match batch.reference_log.as_deref() {
            None => Logs::default(),
            Some(pattern) if pattern::is_pattern(pattern) => {
                let files = files_for("--reference-log", pattern, &models, notify)?.into_iter();
                Logs::of_each(files.map(|(index, log)| (&models[index], log)))?
            }
            Some(path) => Logs::find(path, &models, notify)?,
        };

        let mut files = manifests;
        files.extend(models.iter().map(|model| model.path.clone()));
        files.extend(models.iter().filter_map(|model| model.queries.clone()));
        files.extend(logs.files().iter().chain(&batch.except).cloned());
        files.extend(batch.reference.iter().flat_map(which::which));
        Ok(Self {
            entries,
            exceptions,
            names,
            models: models.into_iter().map(|it| (it.path.clone(), it)).collect(),
            logs,
            files,
        })
    }

    /// Every model, query file, table and log, and the reference's program.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The folder that the models' names start from.
    pub fn root(&self) -> String {
        self.names.root()
    }
}

/// The files that exist of those that the pattern of an option names, each with its model's index.
fn files_for(
    option: &str,
    pattern: &Path,
    models: &[ModelFiles],
    notify: Notify<'_>,
) -> Result<Vec<(usize, PathBuf)>> {
    let files = (models.iter()).map(|model| pattern::expand(pattern, &model.path));
    let (found, missing): (Vec<_>, Vec<_>) =
        files.enumerate().partition(|(_, file)| file.is_file());
    if let Some((_, first)) = missing.first() {
        let (count, first) = (text::count(missing.len(), "model"), first.display());
        let message = format!("{option} finds no file for {count}; the first would be {first}");
        if found.is_empty() {
            return Err(Error::Usage(message));
        }
        notify(Event::Warning(message));
    }
    Ok(found)
}
