//! `tazo completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use tazo_analysis::{Result, Status};

use super::Cli;
use crate::output;

/// Print a script that completes tazo's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tazo completions bash > ~/.local/share/bash-completion/completions/tazo
  tazo completions fish > ~/.config/fish/completions/tazo.fish")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: &Args) -> Result<Status> {
    // The generator panics on a failed write, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "tazo", &mut script);
    output::print(String::from_utf8_lossy(&script))?;
    Ok(Status::Success)
}
