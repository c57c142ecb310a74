//! `tazo verify`.

use std::path::PathBuf;

use serde::Serialize;
use tazo_frontend::{Model, ModelQuery};

use crate::answer::{self, Answer, Stop, Verdict};
use crate::args::{Format, OutputArgs, OverflowArgs, SearchArgs};
use crate::error::{Error, Message, Result};
use crate::output::Outputs;
use crate::report::{ReportArgs, automata::Report};
use crate::search::{Resources, Search};
use crate::status::Status;
use crate::sweep::{self, Constants, SweepArgs};
use crate::{input, output};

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
    let queries = (args.queries.clone()).or_else(|| input::paired_queries(&args.model));
    let mut outputs = Outputs::sparing(queries.iter().chain([&args.model]));
    let report_file = args.report.claim(&mut outputs)?;
    let mut report = report_file.is_wanted().then(Report::default);
    let search = Search::new(&report_file.with_traces(&args.search));
    let is_text = args.output.format == Format::Text;
    let (mut entries, mut has_warned) = (Vec::new(), false);
    for (index, constants) in points.iter().enumerate() {
        let (model, mut answers) = match verify(args, &search, constants, index == 0) {
            Ok((model, answers)) => (Some(model), answers),
            Err(Error::Stopped(stop)) => (None, unread(args, stop)),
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
                    Some(_) => search.worded(answer, Answer::omit_trace, Answer::to_string),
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
        if let Some((stop, next)) = search.stop().zip(points.get(index + 1)) {
            output::note(format_args!("{} before {next}", stop.reason()));
            let (answer, constants) = (Answer::stopped(stop), next.clone());
            entries.push(Entry { answer, constants });
            break;
        }
    }

    let verdicts: Vec<_> = entries.iter().map(|entry| entry.answer.verdict).collect();
    let (model, resources) = (args.model.display().to_string(), search.resources());
    if verdicts.is_empty() {
        output::note(format_args!(
            "{model}: nothing to check: give a query with -q, or a query file"
        ));
    } else if is_text {
        let tally = answer::tally(&verdicts);
        // A trace ends in a blank line of its own.
        let traced = entries
            .last()
            .is_some_and(|last| last.answer.trace.is_some());
        let gap = if traced { "" } else { "\n" };
        output::print(format_args!("{gap}{tally} ({resources})\n"))?;
    }
    if let Some(report) = report {
        let summary = format!("{} ({resources})", answer::tally(&verdicts));
        report_file.write(|| report.html(&model, summary))?;
    }
    if !is_text {
        let omit_traces = |all: &mut [Entry]| all.iter_mut().for_each(|it| it.answer.omit_trace());
        output::print(search.worded(&mut entries[..], omit_traces, |queries| {
            output::json(&Document {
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
    search: &Search,
    constants: &Constants,
    warn: bool,
) -> Result<(Model, Vec<Answer>)> {
    let read = || {
        let mut model = input::load(&args.model, constants, args.overflow)?;
        if warn {
            model.warnings().iter().for_each(output::note);
        }
        queries(args, &mut model).map(|queries| (model, queries))
    };
    let (model, queries) = search.within(read)??;
    let mut answers = search.answers(&model, &queries)?;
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

/// The answers when a limit was reached before the model and its queries were read.
fn unread(args: &Args, stop: Stop) -> Vec<Answer> {
    let in_file = (args.queries.is_some() || args.formulas.is_empty()).then(String::new);
    let answer = |formula| {
        let mut answer = Answer::stopped(stop);
        answer.formula = formula;
        answer
    };
    in_file
        .into_iter()
        .chain(args.formulas.clone())
        .map(answer)
        .collect()
}

fn queries(args: &Args, model: &mut Model) -> Result<Vec<ModelQuery>> {
    if args.queries.is_none() && args.formulas.is_empty() {
        let own = model.own_queries();
        return match input::paired_queries(&args.model) {
            Some(paired) if own.is_empty() => Ok(model.load_queries(paired)?),
            _ => Ok(own),
        };
    }
    let mut queries = match &args.queries {
        Some(path) => model.load_queries(path)?,
        None => Vec::new(),
    };
    queries.extend(input::formulas(model, &args.formulas)?);
    Ok(queries)
}
