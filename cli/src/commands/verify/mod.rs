//! `tazo verify`.

mod advice;
mod entry;
mod job;
mod listing;

use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde::Serialize;
use tazo_analysis::certificate::Draft;
use tazo_analysis::spelling::parse_seconds;
use tazo_analysis::sweep::{self, Constants};
use tazo_analysis::{
    Answer, Error, Message, Queries, Resources, Result, Session, Status, Verdict, json,
};
use tazo_frontend::{DiagnosticKind, Model, ModelQuery};

use crate::args::{Format, OutputArgs, OverflowArgs, QueryArg, SearchArgs, SweepArgs};
use crate::output::{self, Outputs};
use crate::report::{ReportArgs, automata::Report};
use crate::{mpi, progress};
use advice::Circumstances;
use entry::Entry;
use job::Job;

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
    /// A query, such as 'A[] not deadlock'; or the numbers of the only ones to check, such as 2,5..7;
    /// may be repeated
    #[arg(short = 'q', long, value_name = "FORMULA|NUMBERS")]
    #[arg(allow_hyphen_values = true)]
    query: Vec<QueryArg>,
    /// Say why each reduction that was not used was not
    #[arg(long)]
    explain_reductions: bool,
    #[command(flatten)]
    sweep: SweepArgs,
    #[command(flatten)]
    overflow: OverflowArgs,
    #[command(flatten)]
    search: SearchArgs,
    /// Answer a query `unknown` once it has had this much time
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, help_heading = "Search")]
    query_time_limit: Option<Duration>,
    /// Save the search in this folder, and go on from it when the same command is run again
    #[arg(long, value_name = "DIR", help_heading = "Search")]
    checkpoint: Option<PathBuf>,
    /// Spread each search over the ranks of mpirun or srun; threads and memory are then for each rank
    #[arg(long, help_heading = "Search")]
    mpi: bool,
    #[command(flatten)]
    output: OutputArgs,
    /// Write the proofs of the verdicts of A[] and E<>, for `tazo certify`
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    #[arg(conflicts_with_all = ["checkpoint", "mpi"])]
    certificate: Option<PathBuf>,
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

pub fn run(args: &Args) -> Result<Status> {
    match args.mpi {
        true => mpi::with_ranks(|ranks| job::take_part(args, ranks)),
        false => check(args, None),
    }
}

/// Checks the queries at each point of a sweep, and reports.
fn check(args: &Args, job: Option<&Job>) -> Result<Status> {
    let points = sweep::points(&args.sweep.settings)?;
    let queries = (args.queries.clone()).or_else(|| Queries::file_beside(&args.model));
    let mut outputs = Outputs::sparing([&args.model].into_iter().chain(&queries));
    let report_file = args.report.claim(&mut outputs)?;
    let mut report = report_file.is_wanted().then(Report::default);
    let claim = |path| Ok::<_, Error>((outputs.claim(path)?, Draft::new()?));
    let certificate = args.certificate.as_deref().map(claim).transpose()?;
    let session = (certificate.iter()).fold(args.session(job), |it, (_, draft)| {
        it.with_certificate(draft)
    });
    let is_text = args.output.format == Format::Text;
    let (mut entries, mut has_warned) = (Vec::new(), false);
    for (index, constants) in points.iter().enumerate() {
        let session = args.session_at(&session, constants, points.len());
        let read = || read(args, &session, constants, index == 0);
        let read = match job {
            Some(job) => job.read_together(index, read),
            None => read(),
        };
        let (model, found) = match read {
            Ok(read) => (Some(read), Vec::new()),
            Err(Error::Stopped(stop)) => (None, args.queries().unread(stop)),
            // The other points of a sweep keep their answers.
            Err(error) if points.len() > 1 => {
                let reason = Message::from(&error).message;
                // The values may be at fault for what has no meaning at some place in the model.
                let may_be_about_values = matches!(&error, Error::Input(it)
                    if it.kind != DiagnosticKind::Syntax && it.excerpt.is_some());
                if !may_be_about_values
                    && matches!(&entries[..], [Entry { answer, .. }] if answer.reason.as_ref() == Some(&reason))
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
        if is_text && !constants.is_empty() {
            output::print(format_args!("== {constants}\n"))?;
        }
        let first = entries.len();
        for answer in found {
            let mut entry = Entry::new(answer, constants);
            if is_text {
                listing::print(&session, &mut entry)?;
            }
            entries.push(entry);
        }
        if let Some((model, queries)) = &model {
            entries.extend(verify(args, &session, (model, queries), constants)?);
        }
        let answers = || entries[first..].iter().map(|entry| &entry.answer);
        if let Some(warning) = answers().find_map(|answer| answer.warning.as_ref())
            && !std::mem::replace(&mut has_warned, true)
        {
            output::warn(&warning.message);
        }
        match (&mut report, &model) {
            (Some(report), Some((model, _))) => {
                report.add(model, constants, &Vec::from_iter(answers()))
            }
            (Some(report), None) => report.add_unloaded(constants, &entries[first].answer),
            (None, _) => {}
        }
        if let Some((stop, next)) = session.stopped().zip(points.get(index + 1)) {
            output::note(format_args!("{} before {next}", stop.reason()));
            entries.push(Entry::new(Answer::stopped(stop), next));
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
    if let Some((file, draft)) = certificate {
        file.write_with(|stream| draft.write_to(stream))?;
    }
    if let Some(report) = report {
        let summary = format!("{} ({resources})", Verdict::summary(&verdicts));
        report_file.write(|| report.html(&model, summary))?;
    }
    if !is_text {
        let omit_traces = |all: &mut [Entry]| all.iter_mut().for_each(Entry::omit_trace);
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

/// The queries that are to be checked, with their numbers.
struct Chosen {
    numbers: Vec<usize>,
    queries: Vec<ModelQuery>,
}

fn read(
    args: &Args,
    session: &Session,
    constants: &Constants,
    warn: bool,
) -> Result<(Model, Chosen)> {
    session.within(|| {
        let mut model = (constants.loader(args.overflow.overflow)).load(&args.model)?;
        if warn {
            model.warnings().iter().for_each(output::note);
        }
        let all = args.queries().compile(&mut model, Some(&args.model))?;
        let numbers = QueryArg::chosen(&args.query, all.len())?;
        let is_chosen = |it: &(usize, _)| numbers.binary_search(&it.0).is_ok();
        let queries = (1..).zip(all).filter(is_chosen).map(|it| it.1).collect();
        Ok((model, Chosen { numbers, queries }))
    })?
}

/// Checks the queries at one point of a sweep, while another thread lists their answers.
fn verify(
    args: &Args,
    session: &Session,
    (model, chosen): (&Model, &Chosen),
    constants: &Constants,
) -> Result<Vec<Entry>> {
    let circumstances = Circumstances {
        search: &args.search,
        has_query_limit: args.query_time_limit.is_some(),
        has_checkpoint: args.checkpoint.is_some(),
        has_company: chosen.queries.len() > 1,
    };
    let is_text = args.output.format == Format::Text;
    let is_choice = args.query.iter().any(|it| it.formula().is_none());
    let entry = |index: usize, mut answer: Answer| {
        if args.explain_reductions {
            answer.explain_reductions();
        }
        let number = chosen.numbers[index];
        Entry {
            number: is_choice.then_some(number),
            advice: match answer.verdict {
                Verdict::Unknown => circumstances.advice(&answer, number),
                _ => Vec::new(),
            },
            ..Entry::new(answer, constants)
        }
    };
    let entries = progress::shown_beside(session, |session, line| {
        let (sender, received) = mpsc::channel();
        let mut list =
            Some(move || listing::list(&received, &chosen.numbers, session, line, is_text));
        let mut list = || list.take().map(|list| list());
        let listed = thread::scope(|scope| {
            // Where no thread can be started, the answers are listed at the end.
            let lister = thread::Builder::new().spawn_scoped(scope, &mut list);
            let take = move |index, answer| _ = sender.send((index, entry(index, answer)));
            let searched = session.answer_each(model, &chosen.queries, take);
            searched.map(|()| {
                lister
                    .ok()?
                    .join()
                    .unwrap_or_else(|panic| resume_unwind(panic))
            })
        })?;
        listed.or_else(list).expect("the answers are listed once")
    })?;
    for Entry { answer, .. } in entries
        .iter()
        .filter(|it| !is_text && it.answer.verdict == Verdict::Error)
    {
        output::note(format_args!(
            "error: {}",
            answer.reason.as_deref().unwrap_or_default()
        ));
    }
    Ok(entries)
}

impl Args {
    fn session(&self, job: Option<&Job>) -> Session {
        (self.report.with_traces(&self.search)).session_with(|options| {
            options.query_time_limit = self.query_time_limit;
            options.ranks = job.map(|it| it.0.clone());
        })
    }

    /// The session for one of so many points of a sweep.
    fn session_at(&self, session: &Session, constants: &Constants, points: usize) -> Session {
        let checkpoint = self.checkpoint.as_ref().map(|folder| match points {
            1 => folder.clone(),
            _ => folder.join(constants.to_string()),
        });
        session.clone().with_checkpoint(checkpoint)
    }

    fn queries(&self) -> Queries {
        let mut queries = Queries::formulas(self.query.iter().filter_map(QueryArg::formula));
        queries.file = self.queries.clone();
        queries
    }
}
