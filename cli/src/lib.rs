//! The `tazo` command. The libraries to build on are `tazo-analysis` and `tazo-batch`.
//!
//! Each subcommand is a module of `commands`, which turns its arguments into calls of those
//! libraries, and their results into output. The commands share the option groups in `args`, and
//! `output`, `progress` and `interrupt`.

mod args;
mod commands;
mod conform;
#[cfg(feature = "fuzzing")]
pub mod fuzz;
mod html;
mod interrupt;
mod lines;
mod mpi;
mod output;
mod progress;
mod prototype;
mod report;
mod simulate;
mod subject;
mod verifyta;

use std::ffi::OsString;
use std::process::ExitCode;
use std::thread::JoinHandle;

use tazo_analysis::Status;
use tazo_batch::Program;
use tazo_support::stack;

#[doc(hidden)]
pub use output::{OutputFile, Outputs};

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    run(std::env::args_os().collect(), Program::current()).into()
}

/// Runs a command line, whose first word is the program's name, and gives its exit status.
///
/// `program` is how a batch starts this command again. As the command takes over Ctrl-C and may
/// end the process, this is for a process that does nothing else.
pub fn run(arguments: Vec<OsString>, program: Program) -> u8 {
    html::remember_arguments(&arguments);
    let work = stack::spawn(move || commands::run(arguments, &program));
    match work.map(JoinHandle::join) {
        Ok(Ok(status)) => status.code(),
        Ok(Err(_)) => stack::PANIC_STATUS,
        Err(error) => {
            output::note(format_args!("error: cannot start a thread: {error}"));
            Status::Invalid.code()
        }
    }
}

/// Reads one file as each kind that a batch takes, for the fuzz target `batch_files`.
#[cfg(feature = "fuzzing")]
pub fn read_as_everything(path: &std::path::Path) {
    tazo_batch::fuzz::read_as_everything(path);
}
