//! `tazo compare`.

use std::path::PathBuf;

use tazo_analysis::spelling::parse_seconds;
use tazo_analysis::{Result, Status};
use tazo_batch::compare::{Comparison, Results, Tolerance};

use crate::args::OutputArgs;
use crate::progress::BatchProgress;

/// Compare two runs of a batch, for changed verdicts and slow-downs
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tazo compare monday.jsonl tuesday.jsonl --slower 2")]
pub struct Args {
    /// The earlier run: its results file, or its output as JSON
    old: PathBuf,
    /// The later run
    new: PathBuf,
    /// A row is slower if it takes this many times as long
    #[arg(long, value_name = "FACTOR", default_value = "1.5", value_parser = parse_factor)]
    slower: f64,
    /// Differences in time below this are noise
    #[arg(long, value_name = "SECONDS", default_value = "0.1")]
    #[arg(value_parser = parse_seconds)]
    noise: std::time::Duration,
    #[command(flatten)]
    output: OutputArgs,
}

fn parse_factor(text: &str) -> Result<f64, &'static str> {
    let factor = text.parse().ok().filter(|factor| *factor >= 1.0);
    factor.ok_or("give a number of at least 1")
}

pub fn run(args: &Args) -> Result<Status> {
    let read = |path| Results::read(path, &|event| BatchProgress::default().show(event));
    let tolerance = Tolerance {
        factor: args.slower,
        noise: args.noise,
    };
    let comparison = Comparison::new(read(&args.old)?, read(&args.new)?, tolerance);
    args.output.print(&comparison)?;
    Ok(comparison.status())
}
