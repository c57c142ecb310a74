//! Results go to stdout, and everything else to stderr. Nothing here panics on a closed pipe.

mod file;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

pub use file::{OutputFile, Outputs};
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
