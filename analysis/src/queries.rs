//! Choosing the queries to ask of a model.

use std::path::{Path, PathBuf};

use tazo_frontend::{Model, ModelQuery};

use crate::answer::Answer;
use crate::error::{Error, Result};
use crate::verdict::Stop;

/// The queries of a file, and then some formulas.
///
/// With neither, which is the default, it stands for the model's own queries, and if the model has
/// none, for those of the [file beside it](Self::file_beside).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Queries {
    /// A query file.
    pub file: Option<PathBuf>,
    /// Queries as text, such as `A[] not deadlock`.
    pub formulas: Vec<String>,
}

impl Queries {
    /// These formulas.
    pub fn formulas(formulas: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            file: None,
            formulas: formulas.into_iter().map(Into::into).collect(),
        }
    }

    /// The `.q` file of the same name beside a model, which is where UPPAAL looks too.
    pub fn file_beside(model: &Path) -> Option<PathBuf> {
        let candidates = ["q", "Q"].map(|extension| model.with_extension(extension));
        candidates.into_iter().find(|path| path.is_file())
    }

    /// Compiles the queries against a model of the frontend, which was read from `path`.
    pub fn compile(&self, model: &mut Model, path: Option<&Path>) -> Result<Vec<ModelQuery>> {
        if self.file.is_none() && self.formulas.is_empty() {
            let own = model.own_queries();
            return match path.and_then(Self::file_beside) {
                Some(paired) if own.is_empty() => Ok(model.load_queries(paired)?),
                _ => Ok(own),
            };
        }
        let mut queries = match &self.file {
            Some(path) => model.load_queries(path)?,
            None => Vec::new(),
        };
        for formula in &self.formulas {
            queries.push(model.query(formula).ok_or_else(|| empty(formula))?);
        }
        Ok(queries)
    }

    /// The answers when a limit was reached before the queries were read: one for each formula,
    /// and one without a formula for all those of a file.
    pub fn unread(&self, stop: Stop) -> Vec<Answer> {
        let in_file = (self.file.is_some() || self.formulas.is_empty()).then(String::new);
        let answer = |formula| {
            let mut answer = Answer::stopped(stop);
            answer.formula = formula;
            answer
        };
        let formulas = in_file.into_iter().chain(self.formulas.clone());
        formulas.map(answer).collect()
    }
}

/// The error for a formula that holds no query.
pub(crate) fn empty(formula: &str) -> Error {
    Error::Usage(format!("the query `{formula}` is empty"))
}
