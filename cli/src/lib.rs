//! The `tazo` command. The libraries to build on are `tazo-checker` and `tazo-frontend`.
//!
//! Each subcommand is a module of [`commands`]. They share the option groups in [`args`], the
//! [`search`] that shows progress and obeys Ctrl-C, the [`answer`]s and [`trace`]s that it gives,
//! and [`output`], [`error`] and [`status`].

mod answer;
mod args;
mod batch;
mod commands;
mod conform;
mod coverage;
mod diagrams;
mod error;
mod finding;
mod input;
mod interrupt;
mod output;
mod process_group;
mod prototype;
mod report;
mod search;
mod simulate;
mod status;
mod subject;
mod sweep;
mod text;
mod timed;
mod timeline;
mod trace;
mod usage;
mod verifyta;

use std::process::ExitCode;
use std::thread;

#[cfg(feature = "fuzzing")]
pub use batch::fuzz::read_as_everything;
use status::Status;

/// Readers and the checker recurse over expressions, up to the stated limit on nesting. Only the
/// pages that are touched take memory.
const STACK_BYTES: usize = 256 << 20;

/// What Rust's runtime exits with after a panic.
const PANIC_STATUS: u8 = 101;

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let work = thread::Builder::new()
        .name("tazo".to_owned())
        .stack_size(STACK_BYTES)
        .spawn(|| commands::run(std::env::args_os().collect()));
    match work.map(thread::JoinHandle::join) {
        Ok(Ok(status)) => status.into(),
        Ok(Err(_)) => ExitCode::from(PANIC_STATUS),
        Err(error) => {
            output::note(format_args!("error: cannot start a thread: {error}"));
            Status::Invalid.into()
        }
    }
}
