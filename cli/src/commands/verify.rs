//! `tazo verify`.

use std::path::PathBuf;

use serde::Serialize;
use tazo_analysis::sweep::{self, Constants};
use tazo_analysis::{
    Answer, Error, Message, Queries, Resources, Result, Session, Status, Verdict, json,
};
use tazo_frontend::Model;

use crate::args::{Format, OutputArgs, OverflowArgs, SearchArgs, SweepArgs};
use crate::output::{self, Outputs};
use crate::progress;
use crate::report::{ReportArgs, automata::Report};

/// Check queries on a UPPAAL or TChecker model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tazo verify models/train-gate.xml
  tazo verify models/fischer-faulty.xta --trace shortest --report trace.html
  tazo verify models/fischer.xml --set N=2..8 -q 'A[] not deadlock'")]
pub struct Args {
    /// A .xml, .xta, .ta or .tck file
    model: PathBuf,
    /// A query file [default: the model's own queries, or else the .q file beside it]
    #[arg(value_name = "QUERIES.q")]
    queries: Option<PathBuf>,
    /// A query, such as 'A[] not deadlock'; may be repeated
    #[arg(short = 'q', long = "query", value_name = "FORMULA")]
    #[arg(allow_hyphen_values = true)]
    formulas: Vec<String>,
    /// Say why each reduction that was not used was not
    #[arg(long)]
    explain_reductions: bool,
    #[command(flatten)]
    sweep: SweepArgs,
    #[command(flatten)]
    overflow: OverflowArgs,
    #[command(flatten)]
    search: SearchArgs,
    /// Save the search in this folder, and go on from it when the same command is run again
    #[arg(long, value_name = "DIR", help_heading = "Search")]
    checkpoint: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(Serialize)]
struct Document<'a> {
    model: &'a str,
    #[serde(flatten)]
    resources: &'a Resources,
    queries: &'a [Entry],
}

/// An answer at one point of a sweep.
#[derive(Serialize)]
struct Entry {
    #[serde(flatten)]
    answer: Answer,
    #[serde(skip_serializing_if = "Constants::is_empty")]
    constants: Constants,
}

pub fn run(args: &Args) -> Result<Status> {
    let points = sweep::points(&args.sweep.settings)?;
    let queries = (args.queries.clone()).or_else(|| Queries::file_beside(&args.model));
    let mut outputs = Outputs::sparing([&args.model].into_iter().chain(&queries));
    let report_file = args.report.claim(&mut outputs)?;
    let mut report = report_file.is_wanted().then(Report::default);
    let session = report_file.with_traces(&args.search).session();
    let is_text = args.output.format == Format::Text;
    let (mut entries, mut has_warned) = (Vec::new(), false);
    for (index, constants) in points.iter().enumerate() {
        let checkpoint = args.checkpoint.as_ref().map(|folder| match points.len() {
            1 => folder.clone(),
            _ => folder.join(constants.to_string()),
        });
        let session = session.clone().with_checkpoint(checkpoint);
        let (model, mut answers) = match verify(args, &session, constants, index == 0) {
            Ok((model, answers)) => (Some(model), answers),
            Err(Error::Stopped(stop)) => (None, args.queries().unread(stop)),
            Err(error @ Error::Checkpoint(_)) => return Err(error),
            // The other points of a sweep keep their answers.
            Err(error) if points.len() > 1 => {
                let reason = Message::from(&error).message;
                // The same error from the start is not about the values.
                if matches!(&entries[..], [Entry { answer, .. }] if answer.reason.as_ref() == Some(&reason))
                {
                    return Err(error);
                }
                (
                    None,
                    vec![Answer::without_search("", Verdict::Error, &reason)],
                )
            }
            Err(error) => return Err(error),
        };
        if let Some(warning) = answers.iter().find_map(|answer| answer.warning.as_ref())
            && !std::mem::replace(&mut has_warned, true)
        {
            output::warn(&warning.message);
        }
        if is_text {
            if !constants.is_empty() {
                output::print(format_args!("== {constants}\n"))?;
            }
            for answer in &mut answers {
                // Only a trace is long enough to be worth a watchdog thread.
                output::print(match answer.trace {
                    Some(_) => session.worded(answer, Answer::omit_trace, Answer::to_string),
                    None => answer.to_string(),
                })?;
            }
        }
        match (&mut report, &model) {
            (Some(report), Some(model)) => report.add(model, constants, &answers),
            (Some(report), None) => report.add_unloaded(constants, &answers[0]),
            (None, _) => {}
        }
        entries.extend(answers.into_iter().map(|answer| Entry {
            answer,
            constants: constants.clone(),
        }));
        if let Some((stop, next)) = session.stopped().zip(points.get(index + 1)) {
            output::note(format_args!("{} before {next}", stop.reason()));
            let (answer, constants) = (Answer::stopped(stop), next.clone());
            entries.push(Entry { answer, constants });
            break;
        }
    }

    let verdicts: Vec<_> = entries.iter().map(|entry| entry.answer.verdict).collect();
    let (model, resources) = (args.model.display().to_string(), session.resources());
    if verdicts.is_empty() {
        output::note(format_args!(
            "{model}: nothing to check: give a query with -q, or a query file"
        ));
    } else if is_text {
        let counts = Verdict::summary(&verdicts);
        // A trace ends in a blank line of its own.
        let traced = entries
            .last()
            .is_some_and(|last| last.answer.trace.is_some());
        let gap = if traced { "" } else { "\n" };
        output::print(format_args!("{gap}{counts} ({resources})\n"))?;
    }
    if let Some(report) = report {
        let summary = format!("{} ({resources})", Verdict::summary(&verdicts));
        report_file.write(|| report.html(&model, summary))?;
    }
    if !is_text {
        let omit_traces = |all: &mut [Entry]| all.iter_mut().for_each(|it| it.answer.omit_trace());
        output::print(session.worded(&mut entries[..], omit_traces, |queries| {
            json::document(&Document {
                model: &model,
                resources: &resources,
                queries,
            })
        }))?;
    }
    Ok(Status::of_all(verdicts.into_iter().map(Verdict::status)))
}

fn verify(
    args: &Args,
    session: &Session,
    constants: &Constants,
    warn: bool,
) -> Result<(Model, Vec<Answer>)> {
    let read = || {
        let mut model = (constants.loader(args.overflow.overflow)).load(&args.model)?;
        if warn {
            model.warnings().iter().for_each(output::note);
        }
        let queries = args.queries().compile(&mut model, Some(&args.model));
        queries.map(|queries| (model, queries))
    };
    let (model, queries) = session.within(read)??;
    let mut answers = progress::shown(session, |it| it.answers(&model, &queries))?;
    if args.explain_reductions {
        answers.iter_mut().for_each(Answer::explain_reductions);
    }
    for answer in &answers {
        if answer.verdict == Verdict::Error && args.output.format == Format::Json {
            output::note(format_args!(
                "error: {}",
                answer.reason.as_deref().unwrap_or_default()
            ));
        }
    }
    Ok((model, answers))
}

impl Args {
    fn queries(&self) -> Queries {
        let mut queries = Queries::formulas(&self.formulas);
        queries.file = self.queries.clone();
        queries
    }
}
