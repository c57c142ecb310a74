//! Results go to stdout, and everything else to stderr. Nothing here panics on a closed pipe.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;

use crate::error::{Error, Result};

/// Every JSON document carries it. Fields are added, never renamed.
pub const SCHEMA: u32 = 1;

/// Writes to stdout. A reader that has left, as `head` does, changes no exit status.
pub fn print(text: impl Display) -> Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match write!(stdout, "{text}").and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("write to", "stdout")(error))
        }
        _ => Ok(()),
    }
}

/// A JSON document: `"schema"`, then the fields of `body`.
pub fn json(body: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Document<'a, T> {
        schema: u32,
        #[serde(flatten)]
        body: &'a T,
    }
    let document = Document {
        schema: SCHEMA,
        body,
    };
    json_line(&document)
}

/// A value as JSON on one line, which ends with a newline.
pub fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results hold only text, numbers and maps by name") + "\n"
}

/// Writes a line to stderr.
pub fn note(text: impl Display) {
    // There is nowhere left to report that stderr failed.
    let _ = writeln!(io::stderr().lock(), "{text}");
}

/// Writes a warning to stderr.
pub fn warn(text: impl Display) {
    note(format_args!("warning: {text}"));
}

/// Fails if a file could not be written, and leaves it as it is.
pub fn check_writable(path: &Path) -> Result<()> {
    let is_new = path.symlink_metadata().is_err();
    let opened = File::options().create(true).append(true).open(path);
    let removed = opened.and_then(|_| {
        if is_new {
            fs::remove_file(path)
        } else {
            Ok(())
        }
    });
    removed.map_err(Error::io("write", path))
}

/// Creates or replaces a file.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, contents).map_err(Error::io("write", path))
}
