//! `tazo verify`.

use std::path::PathBuf;

use serde::Serialize;
use tazo_frontend::{Model, ModelQuery};

use crate::answer::{self, Answer, Stop, Verdict};
use crate::args::{Format, OutputArgs, SearchArgs};
use crate::error::{Message, Result};
use crate::output::Outputs;
use crate::report::{ReportArgs, automata::Report};
use crate::search::{Resources, Search};
use crate::status::Status;
use crate::sweep::{self, Constants, SweepArgs};
use crate::{input, interrupt, output};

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
    search: SearchArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(Serialize)]
struct Document<'a> {
    model: String,
    #[serde(flatten)]
    resources: Resources,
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
    let mut entries = Vec::new();
    for (index, constants) in points.iter().enumerate() {
        let answers = match verify(args, &search, constants, index == 0) {
            // The other points of a sweep keep their answers.
            Err(error) if points.len() > 1 => {
                let reason = Message::from(&error).message;
                // The same error from the start is not about the values.
                if matches!(&entries[..], [Entry { answer, .. }] if answer.reason.as_ref() == Some(&reason))
                {
                    return Err(error);
                }
                let answer = Answer::without_search("", Verdict::Error, &reason);
                if let Some(report) = &mut report {
                    report.add_unloaded(constants, &answer);
                }
                vec![answer]
            }
            verified => {
                let (model, answers) = verified?;
                if let Some(report) = &mut report {
                    report.add(&model, constants, &answers);
                }
                answers
            }
        };
        if is_text {
            if !constants.is_empty() {
                output::print(format_args!("== {constants}\n"))?;
            }
            answers.iter().try_for_each(output::print)?;
        }
        entries.extend(answers.into_iter().map(|answer| Entry {
            answer,
            constants: constants.clone(),
        }));
        if interrupt::requested() && index + 1 < points.len() {
            let answer = Answer::stopped(Stop::Interrupted);
            let constants = points[index + 1].clone();
            output::note(format_args!("interrupted before {constants}"));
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
        output::print(output::json(&Document {
            model,
            resources,
            queries: &entries,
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
    let mut model = input::load(&args.model, constants)?;
    if warn {
        model.warnings().iter().for_each(output::note);
    }
    let queries = queries(args, &mut model)?;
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
