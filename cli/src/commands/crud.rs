//! `tazo crud`: the data-lifecycle check of UML use cases.

use std::fmt;

use serde::{Serialize, Serializer};
use tazo_frontend::uml::crud::UseCases;
use tazo_frontend::uml::{Diagrams, Finding};

use crate::args::{Format, LimitArgs, OutputArgs};
use crate::coverage::Coverage;
use crate::diagrams::{self, UseCaseArgs};
use crate::error::{Message, Result};
use crate::finding::{self, FindingView};
use crate::output::Outputs;
use crate::report::{ReportArgs, diagrams::Report as Page};
use crate::search::{Resources, Search};
use crate::status::Status;
use crate::{output, text};

/// Find actions in UML use cases that break the lifecycle of their data
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tazo crud models/library/library.puml
  tazo crud models/library/faulty.puml --settings words.toml --format json")]
pub struct Args {
    #[command(flatten)]
    input: UseCaseArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    verdict: Verdict,
    findings: Findings<'a>,
    /// What was not understood or decided.
    doubts: Vec<Message>,
    warnings: Vec<Message>,
    #[serde(flatten)]
    coverage: Coverage,
    #[serde(flatten)]
    resources: Resources,
}

/// Their paths may be many and long, so only one at a time is put into words.
struct Findings<'a>(&'a Diagrams, &'a [Finding]);

impl Findings<'_> {
    fn views(&self) -> impl Iterator<Item = FindingView> {
        self.1.iter().map(|it| FindingView::new(self.0, it))
    }
}

impl Serialize for Findings<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.views())
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Verdict {
    Pass,
    Fail,
    Unknown,
    NothingToCheck,
}

pub fn run(args: &Args) -> Result<Status> {
    let report_file = (args.report).claim(&mut Outputs::sparing(args.input.paths()))?;
    let search = Search::new(&args.limits.search());
    let (diagrams, settings) = search.within(|| args.input.load())??;
    let use_cases = search.within(|| UseCases::new(&diagrams, &settings))??;
    diagrams::warn(use_cases.warnings());
    let coverage = Coverage::new(&diagrams, &use_cases);
    let outcome = (coverage.recognised > 0).then(|| search.with_options(|it| use_cases.check(&it)));
    let (findings, doubts) = (outcome.map(|it| (it.findings, it.doubts))).unwrap_or_default();
    let verdict = match findings.iter().any(|finding| !finding.kind.is_warning()) {
        true => Verdict::Fail,
        false if coverage.recognised == 0 => Verdict::NothingToCheck,
        false if doubts.is_empty() => Verdict::Pass,
        false => Verdict::Unknown,
    };
    let warnings = diagrams.warnings.iter().chain(use_cases.warnings());
    let report = Report {
        verdict,
        findings: Findings(&diagrams, &findings),
        doubts: doubts.iter().map(Message::from).collect(),
        warnings: warnings.map(Message::from).collect(),
        coverage,
        resources: search.resources(),
    };
    report_file.write(|| {
        let mut page = Page::new("crud", &diagrams, &findings);
        page.add_remarks(&report.doubts, &report.warnings);
        page.html(&args.input.files, report.summary())
    })?;
    match args.output.format {
        Format::Text => output::print(report)?,
        Format::Json => output::print(output::json(&report))?,
    }
    Ok(match verdict {
        Verdict::Pass => Status::Success,
        Verdict::Fail => Status::Failed,
        Verdict::Unknown | Verdict::NothingToCheck => Status::Undecided,
    })
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding in self.findings.views() {
            write!(f, "{finding}")?;
            if finding.trace.is_none() {
                writeln!(f)?;
            }
        }
        writeln!(f, "{}", self.coverage)?;
        for doubt in &self.doubts {
            writeln!(f, "{}", text::one_line(&doubt.message))?;
        }
        writeln!(f, "{}", self.summary())
    }
}

impl Report<'_> {
    fn summary(&self) -> String {
        let tally = finding::tally(self.findings.1.iter().map(|it| it.kind.is_warning()));
        let use_cases = text::count(self.coverage.use_cases.len(), "use case");
        match self.verdict {
            Verdict::Pass => format!("pass: {tally} in {use_cases}"),
            Verdict::Fail => format!("fail: {tally} in {use_cases}"),
            Verdict::Unknown => format!("unknown: {tally}, but not all could be checked"),
            Verdict::NothingToCheck => {
                "nothing to check: no action starts with a CRUD verb; --settings adds verbs"
                    .to_owned()
            }
        }
    }
}
