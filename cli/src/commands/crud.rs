//! `tazo crud`: the data-lifecycle check of UML use cases.

use tazo_analysis::crud::{self, UseCases};
use tazo_analysis::{Result, Status};

use crate::args::{Format, LimitArgs, OutputArgs, UseCaseArgs};
use crate::output::{self, Outputs};
use crate::progress;
use crate::report::{ReportArgs, use_cases};

/// Find actions in UML use cases that break the lifecycle of their data
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tazo crud models/library/library.puml
  tazo crud models/library/renew.puml --explain
  tazo crud models/library/faulty.puml --settings words.toml --format json")]
pub struct Args {
    #[command(flatten)]
    input: UseCaseArgs,
    /// Show how each action and guard is read, and the line of settings that would change that
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let report_file = (args.report).claim(&mut Outputs::sparing(args.input.paths()))?;
    let session = args.limits.search().session();
    let (diagrams, settings) = session.within(|| args.input.load())??;
    let use_cases = session.within(|| UseCases::new(&diagrams, &settings))??;
    output::warn_of(use_cases.warnings());
    let report = progress::shown(&session, |it| crud::check(&diagrams, &use_cases, it));
    report_file.write(|| use_cases::html(&args.input.files, &diagrams, &report))?;
    if args.explain && args.output.format == Format::Text {
        output::print(report.coverage.explanation())?;
    }
    args.output.print(&report)?;
    Ok(report.verdict.status())
}
