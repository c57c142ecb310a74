//! Which files, options and version made a page, and when.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use indexmap::IndexSet;
use serde::Serialize;
use tazo_support::text;

/// The command line. Under Python it is not that of the process.
static ARGUMENTS: OnceLock<Vec<OsString>> = OnceLock::new();

/// Keeps the command line, whose first word is the program's name, for the pages to tell.
pub fn remember_arguments(arguments: &[OsString]) {
    ARGUMENTS.get_or_init(|| arguments.to_vec());
}

#[derive(Serialize)]
pub struct Provenance {
    version: &'static str,
    /// When the command started its work.
    time: String,
    /// The command line, quoted for a shell.
    command: String,
    /// The folder that the command ran in.
    folder: String,
    files: Vec<InputFile>,
}

#[derive(Serialize)]
struct InputFile {
    path: String,
    bytes: String,
    modified: String,
}

impl Provenance {
    /// The provenance of the pages of this process, given the paths that it may read.
    pub fn new(inputs: &[PathBuf]) -> Self {
        let arguments = ARGUMENTS.get().into_iter().flatten().skip(1);
        let words = arguments.map(|it| it.to_string_lossy().into_owned());
        let words = Vec::from_iter(["tazo".to_owned()].into_iter().chain(words));
        let command = shlex::try_join(words.iter().map(String::as_str));
        let folder = std::env::current_dir().unwrap_or_default();
        let inputs: IndexSet<_> = inputs.iter().map(PathBuf::as_path).collect();
        Self {
            version: env!("CARGO_PKG_VERSION"),
            time: in_utc(SystemTime::now()),
            command: command.unwrap_or_default(),
            folder: folder.display().to_string(),
            files: inputs.into_iter().filter_map(InputFile::at).collect(),
        }
    }
}

impl InputFile {
    fn at(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(|it| !it.is_dir())?;
        Some(Self {
            path: path.display().to_string(),
            bytes: text::number(metadata.len()),
            modified: metadata.modified().map(in_utc).unwrap_or_default(),
        })
    }
}

/// Such as `2026-03-01T09:30:00Z`. Empty for a time before 1970 or after 9999.
fn in_utc(time: SystemTime) -> String {
    const YEAR_10000: u64 = 253_402_300_800;
    match time.duration_since(SystemTime::UNIX_EPOCH) {
        Ok(age) if age.as_secs() < YEAR_10000 => {
            humantime::format_rfc3339_seconds(time).to_string()
        }
        _ => String::new(),
    }
}
