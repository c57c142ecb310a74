//! `tazo timed`: every run of timed UML activities.

use std::fmt;

use serde::Serialize;
use tazo_checker::{Outcome, Query, verify};
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::timed::{self, Translation};

use crate::answer::{self, Verdict};
use crate::args::{Format, OutputArgs, SearchArgs};
use crate::error::{Error, Message, Result};
use crate::finding::{self, FindingView, RunView};
use crate::output::Outputs;
use crate::report::{ReportArgs, diagrams::Report as Page};
use crate::search::{Resources, Search};
use crate::status::Status;
use crate::timed::{ActivityArgs, TimedAnswer, Times, TimesTable, Translated};
use crate::{output, text};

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

#[derive(Default, Serialize)]
struct Results {
    findings: Vec<FindingView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<Fault>,
    queries: Vec<TimedAnswer>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    times: Vec<Times>,
    /// What was not understood or decided.
    doubts: Vec<Message>,
    warnings: Vec<Message>,
    activities: usize,
}

/// An invalid evaluation, such as a variable out of its range.
#[derive(Serialize)]
struct Fault {
    #[serde(flatten)]
    message: Message,
    trace: RunView,
}

#[derive(Serialize)]
struct Document {
    verdict: &'static str,
    #[serde(flatten)]
    results: Results,
    #[serde(flatten)]
    resources: Resources,
}

pub fn run(args: &Args) -> Result<Status> {
    let report_file = (args.report).claim(&mut Outputs::sparing(&args.input.files))?;
    let search = Search::new(&report_file.with_traces(&args.search));
    let mut checked = None;
    let results = match search.within(|| args.input.translate())?? {
        Some(mut translated) => {
            let report = findings(&mut translated.translation, &search)?;
            let results = Results::new(&translated, &report, &args.input.formulas, &search)?;
            checked = Some((translated.translation, report));
            results
        }
        None => Results::default(),
    };
    let status = results.status();
    let verdict = match status {
        _ if results.activities == 0 => "nothing-to-check",
        Status::Success => "pass",
        Status::Undecided => "unknown",
        Status::Failed => "fail",
        Status::Invalid => "error",
    };
    let resources = search.resources();
    let document = Document {
        verdict,
        results,
        resources,
    };
    report_file.write(|| {
        let none = Diagrams::default();
        let page = match &checked {
            Some((translation, report)) => document.results.page(translation.diagrams(), report),
            None => Page::new("timed", &none, &[]),
        };
        page.html(&args.input.files, document.summary())
    })?;
    match args.output.format {
        Format::Text if document.results.activities == 0 => {}
        Format::Text => output::print(document)?,
        Format::Json => output::print(output::json(&document))?,
    }
    Ok(status)
}

fn findings(translation: &mut Translation, search: &Search) -> Result<timed::Report> {
    let overflow = translation.model().overflow();
    let report = translation.check(|network, queries, trace| {
        search.with_options(|mut options| {
            (options.trace, options.overflow) = (trace, overflow);
            verify(network, queries, &options)
        })
    });
    report.map_err(|error| Error::Network(error.to_string()))
}

/// An answer for each query of the translation, under these formulas.
fn answers(
    translation: &Translation,
    report: &timed::Report,
    formulas: &[String],
    search: &Search,
) -> Result<Vec<TimedAnswer>> {
    let compiled: Vec<_> = translation.queries().iter().flatten().cloned().collect();
    let mut outcomes = (search.outcomes(translation.model(), &compiled)?).into_iter();
    let doubt = (translation.doubts().first()).map(|doubt| Message::from(doubt).message);
    let answer = |(query, formula): (&Result<Query, _>, &String)| {
        let query = match query {
            Ok(query) => query,
            Err(diagnostic) => return TimedAnswer::refused(formula, diagnostic),
        };
        let mut outcome = outcomes.next().expect("one outcome for each query");
        let view = |outcome: &_| TimedAnswer::new(translation, formula, query, outcome);
        let omit_trace = |it: &mut Outcome| it.trace_omitted |= it.trace.take().is_some();
        let mut answer = search.worded(&mut outcome, omit_trace, view);
        // A state that was reached stays reached, however many runs were cut short.
        let is_reached = matches!(
            (query, answer.answer.verdict),
            (Query::Possibly(_), Verdict::Satisfied)
                | (Query::Invariantly(_), Verdict::NotSatisfied)
        );
        let cut_short = report
            .undecided
            .as_ref()
            .filter(|_| report.crowded && !is_reached);
        if let Some(why) = doubt.as_ref().or(cut_short) {
            answer.doubt(why);
        }
        answer
    };
    Ok(translation
        .queries()
        .iter()
        .zip(formulas)
        .map(answer)
        .collect())
}

impl Results {
    fn new(
        translated: &Translated,
        report: &timed::Report,
        asked: &[String],
        search: &Search,
    ) -> Result<Self> {
        let Translated {
            translation,
            measured,
        } = translated;
        let diagrams = translation.diagrams();
        let added = measured.iter().flat_map(|name| Times::formulas(name));
        let formulas: Vec<_> = asked.iter().cloned().chain(added).collect();
        let mut queries = answers(translation, report, &formulas, search)?;
        let pairs = queries.split_off(asked.len());
        let times = measured.iter().zip(pairs.chunks(2));
        let undecided = report.undecided.clone().map(|message| Message {
            message,
            place: None,
        });
        let warnings = diagrams.warnings.iter().chain(translation.warnings());
        Ok(Self {
            findings: (report
                .findings
                .iter()
                .map(|it| FindingView::new(diagrams, it)))
            .collect(),
            fault: report.fault.as_ref().map(|(diagnostic, visits)| Fault {
                message: diagnostic.into(),
                trace: RunView::new(diagrams, visits),
            }),
            queries,
            times: (times.map(|(name, pair)| Times::new(name, &pair[0].answer, &pair[1].answer)))
                .collect(),
            doubts: (translation
                .doubts()
                .iter()
                .map(Message::from)
                .chain(undecided))
            .collect(),
            warnings: warnings.map(Message::from).collect(),
            activities: diagrams.activities.len(),
        })
    }

    fn page<'a>(&self, diagrams: &'a Diagrams, report: &timed::Report) -> Page<'a> {
        let mut page = Page::new("timed", diagrams, &report.findings);
        if let Some((fault, trace)) = &report.fault {
            page.add_fault(fault, trace);
        }
        self.queries.iter().for_each(|it| page.add_query(it));
        self.times.iter().for_each(|it| page.add_times(it));
        page.add_remarks(&self.doubts, &self.warnings);
        page
    }

    fn status(&self) -> Status {
        let own = match &self.fault {
            Some(_) => Status::Invalid,
            None if self.activities == 0 || !self.doubts.is_empty() => Status::Undecided,
            None => Status::Success,
        };
        let findings = self.findings.iter().map(FindingView::status);
        let queries = self.queries.iter().map(|it| it.answer.verdict.status());
        let times = self.times.iter().map(|it| it.status);
        Status::of_all(findings.chain(queries).chain(times).chain([own]))
    }
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let results = &self.results;
        let mut parts: Vec<_> = results.findings.iter().map(ToString::to_string).collect();
        parts.extend(results.fault.iter().map(|Fault { message, trace }| {
            format!(
                "error: {}\n{}",
                text::one_line(&message.message),
                text::indented(trace)
            )
        }));
        parts.push(results.queries.iter().map(ToString::to_string).collect());
        parts.extend((!results.times.is_empty()).then(|| TimesTable(&results.times).to_string()));
        let doubt = |it: &Message| format!("unknown: {}\n", text::one_line(&it.message));
        parts.push(results.doubts.iter().map(doubt).collect());
        for part in parts.iter().filter(|part| !part.is_empty()) {
            writeln!(f, "{}\n", part.trim_end())?;
        }
        writeln!(f, "{}", self.summary())
    }
}

impl Document {
    fn summary(&self) -> String {
        let results = &self.results;
        let activities = text::count(results.activities, "activity");
        let mut tally = format!(
            "{} in {activities}",
            finding::tally(results.findings.iter().map(|it| it.warning))
        );
        if !results.queries.is_empty() {
            let verdicts: Vec<_> = results.queries.iter().map(|it| it.answer.verdict).collect();
            tally += &format!("; {}", answer::tally(&verdicts));
        }
        format!("{}: {tally} ({})", self.verdict, self.resources)
    }
}
