//! `tazo batch`.

use std::cell::RefCell;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;
use tazo_analysis::spelling::parse_threads;
use tazo_analysis::{Result, Status, json};
use tazo_batch::{Batch, Program, Report, render};

use crate::args::{OverflowArgs, SearchArgs, SweepArgs};
use crate::interrupt;
use crate::output::{self, Outputs};
use crate::progress::BatchProgress;
use crate::report::{self, ReportArgs};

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
    inputs: Vec<PathBuf>,
    /// Ask this of each model, in place of its own queries; may be repeated
    #[arg(short = 'q', long = "query", value_name = "FORMULA")]
    formulas: Vec<String>,
    /// Each model's query file, such as '{dir}/{name}-query.q' [default: {dir}/{name}.q]
    ///
    /// {dir} stands for the model's folder, and {name} for its name without the extension.
    #[arg(long, value_name = "PATTERN")]
    query_file: Option<PathBuf>,
    #[command(flatten)]
    sweep: SweepArgs,
    #[command(flatten)]
    overflow: OverflowArgs,
    /// A table of rows to skip or to expect otherwise: model, query, expected and reason
    #[arg(long, value_name = "FILE.tsv")]
    except: Option<PathBuf>,
    /// Jobs at once [default: as many as the cores allow]
    #[arg(short, long, value_name = "N", value_parser = parse_threads)]
    jobs: Option<NonZeroUsize>,
    /// Give each query a process and an exploration of its own
    #[arg(long)]
    separate: bool,
    /// Have each verdict of A[] and E<> proved, and the proof checked, within the limits once more
    #[arg(long, conflicts_with = "checkpoint")]
    certify: bool,
    /// Where rows are written as they finish, and resumed from [default: in ./tazo-results]
    #[arg(long, value_name = "FILE.jsonl")]
    results: Option<PathBuf>,
    /// Redo the rows that the results file already has
    #[arg(long)]
    fresh: bool,
    /// Run this verifyta or tck-reach on each row too, and compare
    #[arg(long, value_name = "PROGRAM", help_heading = "Reference")]
    reference: Option<PathBuf>,
    /// An argument for that program; may be repeated
    #[arg(long, value_name = "ARG", help_heading = "Reference")]
    #[arg(requires = "reference", allow_hyphen_values = true)]
    reference_arg: Vec<OsString>,
    /// Compare with verifyta's logs: one file, a folder of MODEL.log, or such as '{dir}/{name}.txt'
    #[arg(long, value_name = "PATH|PATTERN", help_heading = "Reference")]
    #[arg(conflicts_with = "reference")]
    reference_log: Option<PathBuf>,
    /// Submit the jobs as Slurm job arrays, and wait for them
    #[arg(long, help_heading = "Cluster")]
    slurm: bool,
    /// An argument for sbatch, such as --partition=long; may be repeated
    #[arg(long, value_name = "ARG", help_heading = "Cluster")]
    #[arg(requires = "slurm", allow_hyphen_values = true)]
    slurm_arg: Vec<OsString>,
    #[command(flatten)]
    search: SearchArgs,
    /// Save each row's search under this folder, and go on with the rows that a limit has stopped
    #[arg(long, value_name = "DIR", help_heading = "Search")]
    checkpoint: Option<PathBuf>,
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
    junit: Option<PathBuf>,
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
    fn batch(&self, program: &Program) -> Batch {
        let mut batch = Batch::new(&self.inputs, program.clone());
        batch.formulas = self.formulas.clone();
        batch.query_file = self.query_file.clone();
        batch.settings = self.sweep.settings.clone();
        batch.overflow = self.overflow.overflow;
        batch.except = self.except.clone();
        batch.ignored = self.junit.clone();
        batch.jobs = self.jobs;
        batch.separate = self.separate;
        batch.certify = self.certify;
        batch.results = self.results.clone();
        batch.fresh = self.fresh;
        batch.reference = self.reference.clone();
        batch.reference_arguments = self.reference_arg.clone();
        batch.reference_log = self.reference_log.clone();
        batch.slurm = self.slurm.then(|| self.slurm_arg.clone());
        batch.search = self.search.options();
        batch.search.checkpoint = self.checkpoint.clone();
        batch.search.interrupt = interrupt::flag();
        batch
    }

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

pub fn run(args: &Args, program: &Program) -> Result<Status> {
    let (batch, progress) = (args.batch(program), RefCell::new(BatchProgress::default()));
    let notify = |event| progress.borrow_mut().show(event);
    let prepared = batch.prepare(&notify)?;
    // A batch resumes from its results, so the default file is an input too.
    let resumed = args.results.is_none().then(|| batch.results_file());
    let mut outputs = Outputs::sparing(prepared.files().iter().chain(&resumed));
    let mut files = Vec::new();
    for (path, format) in args.files() {
        files.push((outputs.claim(path)?, format));
    }
    let report_file = args.report.claim(&mut outputs)?;
    if let Some(results) = &args.results {
        outputs.claim(results)?;
    }
    let report = prepared.run()?;
    drop(progress);
    report_file.write(|| report::batch::html(&batch, &report))?;
    for (file, format) in files {
        file.write(rendered(&report, format, args.brief))?;
    }
    output::print(rendered(&report, args.format, args.brief))?;
    Ok(report.status())
}

fn rendered(report: &Report, format: Format, brief: bool) -> String {
    match format {
        Format::Text => render::text(report, brief),
        Format::Json => json::document(report),
        Format::Csv => render::csv(report),
        Format::Junit => render::junit(report),
    }
}
