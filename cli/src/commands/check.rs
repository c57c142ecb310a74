//! `tazo check`.

use std::path::PathBuf;

use serde::Serialize;
use tazo_analysis::contents::{Contents, Reader};
use tazo_analysis::{Result, Status, json, sweep};

use crate::args::{Format, OutputArgs, SweepArgs};
use crate::output;

/// Read and type-check files, and say what is in them
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tazo check models/train-gate.xml models/fddi.xta models/fddi.q")]
pub struct Args {
    /// Models, query files (each after its model), and UML diagrams
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// For `tazo batch`: a FILE that holds queries, whatever its extension
    #[arg(long, hide = true)]
    query_file: Vec<PathBuf>,
    #[command(flatten)]
    sweep: SweepArgs,
    #[command(flatten)]
    output: OutputArgs,
}

/// The JSON document.
#[derive(Serialize)]
struct Document {
    files: Vec<Contents>,
}

pub fn run(args: &Args) -> Result<Status> {
    let mut files = Vec::new();
    for constants in sweep::points(&args.sweep.settings)? {
        let mut reader = Reader::new(constants);
        for path in &args.files {
            let contents = reader.read(path, args.query_file.contains(path));
            contents.diagnostics.iter().for_each(output::note);
            if args.output.format == Format::Text && contents.error.is_none() {
                output::print(&contents)?;
            }
            files.push(contents);
        }
    }
    let status = match files.iter().any(|file| file.error.is_some()) {
        true => Status::Invalid,
        false => Status::Success,
    };
    if args.output.format == Format::Json {
        output::print(json::document(&Document { files }))?;
    }
    Ok(status)
}
