//! Results go to stdout, and everything else to stderr. Nothing here panics on a closed pipe.

mod file;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

pub use file::{OutputFile, Outputs};
use tazo_analysis::{Error, Result};
use tazo_frontend::{Diagnostic, DiagnosticKind};

/// Writes to stdout. A reader that has left, as `head` does, changes no exit status.
pub fn print(text: impl Display) -> Result<()> {
    print_with(|stdout| write!(stdout, "{text}"))
}

fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("write to", "stdout")(error))
        }
        _ => Ok(()),
    }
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

/// Shows each diagnostic as a warning, whatever its kind.
pub fn warn_of(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        let mut warning = diagnostic.clone();
        warning.kind = DiagnosticKind::Warning;
        note(warning);
    }
}
