//! `tazo batch`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;

use crate::args::{OverflowArgs, SearchArgs, parse_threads};
use crate::batch::{self, Report, Sources, render};
use crate::error::Result;
use crate::output::{self, Outputs};
use crate::report::{self, ReportArgs};
use crate::status::Status;
use crate::sweep::SweepArgs;

/// Check many models against expected results, each in a process of its own
///
/// The search options hold for each row. Unless given, a row's limits are an hour and 80% of the
/// machine's memory (on Slurm, 4G), and the cores are shared between the jobs.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tazo batch models
  tazo batch expected.tsv --time-limit 600 --results tonight.jsonl --junit tonight.xml
  tazo batch models --reference verifyta
  tazo batch models --slurm --slurm-arg=--partition=long")]
pub struct Args {
    /// Folders, models, and manifests with the columns model, query and expected
    #[arg(required = true, value_name = "DIR|MANIFEST.tsv")]
    pub inputs: Vec<PathBuf>,
    /// Ask this of each model, in place of its own queries; may be repeated
    #[arg(short = 'q', long = "query", value_name = "FORMULA")]
    pub formulas: Vec<String>,
    /// Each model's query file, such as '{dir}/{name}-query.q' [default: {dir}/{name}.q]
    ///
    /// {dir} stands for the model's folder, and {name} for its name without the extension.
    #[arg(long, value_name = "PATTERN")]
    pub query_file: Option<PathBuf>,
    #[command(flatten)]
    pub sweep: SweepArgs,
    #[command(flatten)]
    pub overflow: OverflowArgs,
    /// A table of rows to skip or to expect otherwise: model, query, expected and reason
    #[arg(long, value_name = "FILE.tsv")]
    pub except: Option<PathBuf>,
    /// Jobs at once [default: as many as the cores allow]
    #[arg(short, long, value_name = "N", value_parser = parse_threads)]
    pub jobs: Option<NonZeroUsize>,
    /// Give each query a process and an exploration of its own
    #[arg(long)]
    pub separate: bool,
    /// Where rows are written as they finish, and resumed from [default: in ./tazo-results]
    #[arg(long, value_name = "FILE.jsonl")]
    pub results: Option<PathBuf>,
    /// Redo the rows that the results file already has
    #[arg(long)]
    pub fresh: bool,
    /// Run this verifyta or tck-reach on each row too, and compare
    #[arg(long, value_name = "PROGRAM", help_heading = "Reference")]
    pub reference: Option<PathBuf>,
    /// An argument for that program; may be repeated
    #[arg(long, value_name = "ARG", help_heading = "Reference")]
    #[arg(requires = "reference", allow_hyphen_values = true)]
    pub reference_arg: Vec<OsString>,
    /// Compare with verifyta's logs: one file, a folder of MODEL.log, or such as '{dir}/{name}.txt'
    #[arg(long, value_name = "PATH|PATTERN", help_heading = "Reference")]
    #[arg(conflicts_with = "reference")]
    pub reference_log: Option<PathBuf>,
    /// Submit the jobs as Slurm job arrays, and wait for them
    #[arg(long, help_heading = "Cluster")]
    pub slurm: bool,
    /// An argument for sbatch, such as --partition=long; may be repeated
    #[arg(long, value_name = "ARG", help_heading = "Cluster")]
    #[arg(requires = "slurm", allow_hyphen_values = true)]
    pub slurm_arg: Vec<OsString>,
    #[command(flatten)]
    pub search: SearchArgs,
    /// The form of the results on stdout
    #[arg(long, value_enum, default_value = "text", help_heading = "Output")]
    format: Format,
    /// Leave the table of all rows out of the text
    #[arg(long, help_heading = "Output")]
    brief: bool,
    /// Also write the results as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    json: Option<PathBuf>,
    /// Also write the results as CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    csv: Option<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub junit: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
    Junit,
}

impl Args {
    /// The files that get the results besides stdout.
    fn files(&self) -> impl Iterator<Item = (&PathBuf, Format)> {
        let files = [
            (&self.json, Format::Json),
            (&self.csv, Format::Csv),
            (&self.junit, Format::Junit),
        ];
        (files.into_iter()).filter_map(|(path, format)| Some((path.as_ref()?, format)))
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let sources = Sources::find(args)?;
    let mut outputs = Outputs::sparing(sources.files());
    let mut files = Vec::new();
    for (path, format) in args.files() {
        files.push((outputs.claim(path)?, format));
    }
    let report_file = args.report.claim(&mut outputs)?;
    let report = batch::run(args, &sources, &mut outputs)?;
    report_file.write(|| report::batch::html(&args.inputs, &report))?;
    for (file, format) in files {
        file.write(rendered(&report, format, args.brief))?;
    }
    output::print(rendered(&report, args.format, args.brief))?;
    Ok(report.status())
}

fn rendered(report: &Report, format: Format, brief: bool) -> String {
    match format {
        Format::Text => render::text(report, brief),
        Format::Json => output::json(report),
        Format::Csv => render::csv(report),
        Format::Junit => render::junit(report),
    }
}
