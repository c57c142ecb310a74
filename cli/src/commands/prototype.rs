//! `tazo prototype`: use cases as web pages to click through.

use std::path::PathBuf;

use tazo_analysis::{Result, Status};
use tazo_frontend::uml::crud::UseCases;
use tazo_support::text;

use crate::args::UseCaseArgs;
use crate::output::Outputs;
use crate::{output, prototype};

/// Write UML use cases as web pages to click through
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tazo prototype models/library/library.puml -o library")]
pub struct Args {
    #[command(flatten)]
    input: UseCaseArgs,
    /// The folder for the pages
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(args: &Args) -> Result<Status> {
    let (diagrams, settings) = args.input.load()?;
    let use_cases = UseCases::new(&diagrams, &settings)?;
    output::warn_of(use_cases.warnings());
    output::warn_of(use_cases.doubts());
    let board = use_cases.storyboard();
    if board.entries.is_empty() {
        output::warn("there is no activity, and so nothing to show");
        return Ok(Status::Undecided);
    }
    let outputs = Outputs::sparing(args.input.paths());
    let start = prototype::write(&diagrams, &board, &args.output, outputs)?;
    let pages = text::count(board.screens.len() + 1, "page");
    let use_cases = text::count(board.entries.len(), "use case");
    output::print(format_args!(
        "{pages} for {use_cases}; open {}\n",
        start.display()
    ))?;
    Ok(Status::Success)
}
