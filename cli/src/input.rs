//! Loading a model and choosing its queries.

use std::path::{Path, PathBuf};

use tazo_frontend::{Loader, Model, ModelQuery};

use crate::args::OverflowArgs;
use crate::error::{Error, Result};
use crate::sweep::Constants;

/// Reads a model with some of its constants overridden.
pub fn load(path: &Path, constants: &Constants, overflow: OverflowArgs) -> Result<Model> {
    let loader = (overflow.rule().into_iter()).fold(Loader::new(), Loader::overflow);
    let set = |loader: Loader, (name, &value): (&String, &i32)| loader.set(name, value);
    Ok(constants.0.iter().fold(loader, set).load(path)?)
}

/// Whether a file's name ends in this extension, in upper or lower case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    (path.extension()).is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The `.q` file of the same name beside a model, which is where UPPAAL looks too.
pub fn paired_queries(model: &Path) -> Option<PathBuf> {
    let candidates = ["q", "Q"].map(|extension| model.with_extension(extension));
    candidates.into_iter().find(|path| path.is_file())
}

/// Compiles the formulas of `-q`.
pub fn formulas(model: &mut Model, formulas: &[String]) -> Result<Vec<ModelQuery>> {
    let compile = |formula: &String| {
        let empty = || Error::Usage(format!("the query `{formula}` is empty"));
        model.query(formula).ok_or_else(empty)
    };
    formulas.iter().map(compile).collect()
}
