//! `tazo timed`: every run of timed UML activities.

use tazo_analysis::timed::Report;
use tazo_analysis::{Diagrams, Result, Status};

use crate::args::{ActivityArgs, Format, OutputArgs, SearchArgs};
use crate::output::Outputs;
use crate::progress;
use crate::report::{ReportArgs, diagrams::Report as Page};

/// Find stuck tokens, deadlocks and dead branches in timed UML activities, and answer queries
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tazo timed models/coffee/machine.puml models/coffee/environment.puml --times
  tazo timed models/coffee/machine.puml -q 'inf{CoffeeMachine.StrongCoffee}: time' --trace some")]
pub struct Args {
    #[command(flatten)]
    input: ActivityArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let report_file = (args.report).claim(&mut Outputs::sparing(args.input.paths()))?;
    let session = args.report.with_traces(&args.search).session();
    let mut activities = session.within(|| args.input.translate())??;
    let report = progress::shown(&session, |session| activities.check(session))?;
    report_file.write(|| {
        let none = Diagrams::default();
        let diagrams = (activities.translation()).map_or(&none, |it| it.diagrams());
        let page = Page::timed(diagrams, activities.translation(), &report.source);
        with_answers(page, &report).html(&args.input.files, report.summary())
    })?;
    if report.activities > 0 || args.output.format == Format::Json {
        args.output.print(&report)?;
    }
    Ok(report.verdict.status())
}

fn with_answers<'a>(mut page: Page<'a>, report: &Report) -> Page<'a> {
    report.fault.iter().for_each(|it| page.add_fault(it));
    report.queries.iter().for_each(|it| page.add_query(it));
    report.times.iter().for_each(|it| page.add_times(it));
    page.add_remarks(&report.doubts, &report.warnings);
    page
}
