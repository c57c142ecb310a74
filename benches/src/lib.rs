//! Times whole processes, for the side-by-side benchmarks in `src/bin`.

use std::error::Error;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use serde::de::DeserializeOwned;
use wait4::Wait4;

/// Whatever stops a benchmark is shown to the person who started it.
pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Shows what stopped a benchmark, if anything did.
pub fn exit_code(result: Result<()>) -> ExitCode {
    let shown = result.inspect_err(|error| eprintln!("error: {error}"));
    shown.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// The rows of a file of tab-separated values, with a header.
pub fn table<Row: DeserializeOwned>(path: &Path) -> Result<Vec<Row>> {
    let mut table = (csv::ReaderBuilder::new().delimiter(b'\t').quoting(false))
        .from_path(path)
        .map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(table.deserialize().collect::<csv::Result<_>>()?)
}

/// One run of a program.
pub struct Measurement {
    /// Wall time from start to exit.
    pub seconds: f64,
    /// Peak resident memory.
    pub peak_bytes: u64,
    /// The exit status, unless a signal ended it.
    pub code: Option<i32>,
    /// What it printed.
    pub stdout: String,
}

/// Runs a program to its end.
pub fn run(command: &mut Command) -> Result<Measurement> {
    let start = Instant::now();
    let mut child = (command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn())
        .map_err(|error| format!("cannot run {:?}: {error}", command.get_program()))?;
    let mut stdout = String::new();
    if let Some(mut pipe) = child.stdout.take() {
        pipe.read_to_string(&mut stdout)?;
    }
    let used = child.wait4()?;
    Ok(Measurement {
        seconds: start.elapsed().as_secs_f64(),
        peak_bytes: used.rusage.maxrss,
        code: used.status.code(),
        stdout,
    })
}

/// The binary to measure: the one given, or else this workspace's, built now in release mode.
pub fn tazo_binary(given: Option<PathBuf>) -> Result<PathBuf> {
    if let Some(path) = given {
        return Ok(path);
    }
    let build = run(Command::new(env!("CARGO"))
        .args(["build", "--release", "--package=tazo"])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(env!("CARGO_MANIFEST_DIR")))?;
    let executable = |line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    let binary = build.stdout.lines().find_map(executable);
    Ok(binary.ok_or("tazo did not build")?)
}
