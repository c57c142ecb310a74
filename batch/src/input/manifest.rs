//! Manifests, and the exceptions to them.

use std::path::{Path, PathBuf};

use tazo_analysis::Result;
use tazo_analysis::sweep::Setting;

use super::expected::Expected;
use super::sheet::{Cells, Sheet};
use crate::record::Checker;

/// A row of a manifest, or a model found in a folder.
#[derive(Default)]
pub struct Entry {
    pub path: PathBuf,
    /// Without a formula, the entry stands for all the model's own queries.
    pub formula: Option<String>,
    /// The manifest that the entry is a row of.
    pub manifest: PathBuf,
    /// The row's line there.
    pub line: u64,
    pub expected: Option<Expected>,
    pub evidence: Option<String>,
    pub checker: Checker,
    /// The constants of the `set` column.
    pub settings: Vec<Setting>,
}

/// Reads a manifest. Its models are relative to it.
pub fn read(path: &Path) -> Result<Vec<Entry>> {
    let sheet = Sheet::read(path)?;
    // A misspelt header would otherwise leave every row without an expectation, and so passing.
    if sheet.has("expected") || sheet.width() > 1 + usize::from(sheet.has("set")) {
        sheet.require("query")?;
    }
    let known = ["model", "query", "set", "command"];
    if sheet.width() > known.iter().filter(|column| sheet.has(column)).count() {
        sheet.require("expected")?;
    }
    sheet.rows().map(|row| entry(path, &row)).collect()
}

fn entry(manifest: &Path, row: &Cells) -> Result<Entry> {
    let folder = manifest.parent().unwrap_or(Path::new(""));
    let expected = expected(row)?;
    if expected.is_some() {
        row.require("query")?;
    }
    let checker = match row.get("command").map(str::to_lowercase).as_deref() {
        None | Some("verify") => Checker::Verify,
        Some("timed") => Checker::Timed,
        Some(other) => {
            return Err(row.fault(format!("the command is `verify` or `timed`, not `{other}`")));
        }
    };
    let settings = row.get("set").unwrap_or("").split_whitespace();
    let settings: Result<_, String> = settings.map(str::parse).collect();
    Ok(Entry {
        path: folder.join(model(row)?),
        formula: row.get("query").map(String::from),
        manifest: manifest.to_owned(),
        line: row.line,
        expected,
        evidence: row.get("evidence").map(String::from),
        checker,
        settings: settings.map_err(|message| row.fault(message))?,
    })
}

/// A manifest written on Windows works anywhere.
fn model(row: &Cells) -> Result<PathBuf> {
    Ok(row.require("model")?.replace('\\', "/").into())
}

fn expected(row: &Cells) -> Result<Option<Expected>> {
    let expected = row.get("expected").map(str::parse).transpose();
    expected.map_err(|message| row.fault(message))
}

/// Rows to skip, or to expect something else of.
pub struct Exception {
    /// The end of the model's path.
    pub model: PathBuf,
    /// Without a formula, the exception is for all the model's rows.
    pub formula: Option<String>,
    /// Without an expectation, the rows are skipped.
    pub expected: Option<Expected>,
    pub reason: String,
}

/// Reads the table of `--except`.
pub fn read_exceptions(path: &Path) -> Result<Vec<Exception>> {
    let sheet = Sheet::read(path)?;
    sheet.require("reason")?;
    let exception = |row: Cells| {
        Ok(Exception {
            model: model(&row)?,
            formula: row.get("query").map(String::from),
            expected: expected(&row)?,
            reason: row.require("reason")?.to_owned(),
        })
    };
    sheet.rows().map(exception).collect()
}

/// Whether two formulas differ only in spacing.
pub fn same_formula(left: &str, right: &str) -> bool {
    let is_mark = |c: &char| !c.is_whitespace();
    (left.chars().filter(is_mark)).eq(right.chars().filter(is_mark))
}
