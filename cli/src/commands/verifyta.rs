//! `tazo verifyta`: UPPAAL's flags. The module [`verifyta`] has its output.

use std::ops::Range;
use std::path::PathBuf;

use clap::value_parser;
use tazo_analysis::run::TraceView;
use tazo_analysis::spelling::parse_threads;
use tazo_analysis::{
    Answer, Error, Order, Reductions, Result, Session, Status, TraceKind, Verdict,
};
use tazo_checker::network::Network;
use tazo_frontend::Model;
use tazo_support::order::InOrder;
use tazo_support::usage;

use crate::args::SearchArgs;
use crate::interrupt;
use crate::output::{self, OutputFile, Outputs};
use crate::progress::{self, Line};
use crate::verifyta::{self, Version};

/// Verify a model with the flags and the output of UPPAAL's verifyta
///
/// tazo acts as this command when it is called through a link or a copy named verifyta.
#[derive(clap::Args)]
#[command(args_override_self = true, args = verifyta::ignored_flags())]
#[command(after_help = "\
The flags for storage, approximation, symbolic traces, statistics, learning and the licence, such as
-S, -C, -A, -Z, -y, --alpha and --key, are accepted and change nothing: the answer is exact, and a
trace is concrete.

Example:
  tazo verifyta -squ -t1 models/fischer-faulty.xta models/fischer-faulty.q")]
pub struct Args {
    /// The model
    #[arg(required_unless_present = "version")]
    model: Option<PathBuf>,
    /// A query file [default: the model's own queries]
    queries: Option<PathBuf>,
    /// Check only this query, counted from 0
    #[arg(long, value_name = "N")]
    query_index: Option<usize>,
    /// Give some (0), the shortest (1) or the fastest (2) trace
    #[arg(short = 't', long, value_name = "0|1|2", allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(i8).range(-1..=2))]
    diagnostic: Option<i8>,
    /// Breadth first (0), depth first (1), random depth first (2), or tazo's choice (3, 4)
    #[arg(short = 'o', long, value_name = "0..4")]
    #[arg(value_parser = value_parser!(u8).range(0..=4))]
    search_order: Option<u8>,
    /// Print statistics after each query
    #[arg(short = 'u', long)]
    summary: bool,
    /// Show no progress
    #[arg(short, long)]
    silence_progress: bool,
    /// Do not list the options
    #[arg(short = 'q', long = "no-options-summary", visible_alias = "nosummary")]
    quiet: bool,
    /// Seed every random choice
    #[arg(short = 'r', long, value_name = "N", default_value_t)]
    seed: u64,
    /// Write the trace of query N to the file PREFIX-N, in the XTR format
    #[arg(short = 'f', value_name = "PREFIX")]
    xtr_prefix: Option<String>,
    #[arg(short = 'X', hide = true)]
    xml_prefix: Option<String>,
    /// The version of UPPAAL to write as; 4 sends traces to stderr
    #[arg(long, value_name = "N", value_enum, default_value = "5")]
    #[arg(env = "TAZO_UPPAAL_VERSION")]
    uppaal_version: Version,
    /// Workers for one search [default: every core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<std::num::NonZeroUsize>,
    /// Print the version
    #[arg(short, long)]
    version: bool,
}

/// Errors take verifyta's form, and no verdict changes the exit status.
pub fn run(args: &Args) -> Result<Status> {
    verify(args).or_else(|error| match error {
        Error::Input(diagnostic) => {
            let (file, at) = (&diagnostic.file, diagnostic.excerpt.as_deref());
            output::note(verifyta::error(file, at, &diagnostic.message));
            Ok(Status::Invalid)
        }
        other => Err(other),
    })
}

fn verify(args: &Args) -> Result<Status> {
    let Some(path) = args.model.as_ref().filter(|_| !args.version) else {
        output::print(args.uppaal_version.banner())?;
        return Ok(Status::Success);
    };
    if std::env::var_os("UPPAAL_COMPILE_ONLY").is_some_and(|set| !set.is_empty()) {
        return Err(Error::Usage(
            "UPPAAL_COMPILE_ONLY is set, but tazo does not write UPPAAL's intermediate format"
                .to_owned(),
        ));
    }
    // Warnings are left to `tazo check`, as wrappers take any stderr for a failure.
    let mut model = Model::load(path)?;
    let queries = match &args.queries {
        Some(path) => model.load_queries(path)?,
        None => model.own_queries(),
    };
    let chosen = args.chosen(queries.len())?;
    let mut numbers = chosen.start + 1..chosen.end + 1;
    let mut trace_files = args.trace_files(numbers.clone())?.into_iter();
    let options = args.search_args();
    if !args.quiet {
        output::print(verifyta::options(&options))?;
    }
    let session = options.session();
    // Statistics are a query's own only if it has its own search.
    let together = if args.summary { 1 } else { usize::MAX };
    let mut status = Status::Success;
    for group in queries[chosen].chunks(together) {
        let before = usage::user_time();
        let mut queries = group.iter().zip(&mut numbers);
        let mut show = |answer: Answer| {
            let (query, number) = queries.next().expect("each answer is of a query");
            output::print(verifyta::result(number, query, &answer))?;
            if answer.verdict == Verdict::Error {
                output::note(verifyta::failure(query, &answer));
                status = Status::Invalid;
            }
            let trace_file = trace_files.next();
            if let Some(trace) = answer.trace.as_ref().filter(|_| args.trace().is_some()) {
                show_trace(args, model.network(), trace, answer.verdict, trace_file)?;
            }
            let spent = usage::user_time().saturating_sub(before);
            match args.summary {
                true => output::print(verifyta::statistics(&answer, spent)),
                false => Ok(()),
            }
        };
        let mut search = |session: &Session, line: &Line| {
            let (mut in_order, mut shown) = (InOrder::default(), Ok(()));
            session.answer_each(&model, group, |index, answer| {
                if shown.is_ok() {
                    shown = line.aside(|| {
                        in_order
                            .push(index, answer)
                            .into_iter()
                            .try_for_each(&mut show)
                    });
                    _ = shown.as_ref().inspect_err(|_| session.cancel());
                }
            })?;
            shown
        };
        match args.silence_progress {
            true => search(&session, &Line::default())?,
            false => progress::shown_beside(&session, search)?,
        }
    }
    Ok(match status {
        Status::Success if interrupt::requested() => Status::Undecided,
        status => status,
    })
}

fn show_trace(
    args: &Args,
    network: &Network,
    trace: &TraceView,
    verdict: Verdict,
    file: Option<OutputFile>,
) -> Result<()> {
    if args.xml_prefix.is_some() {
        output::warn("-X writes no file, as tazo has no XML traces; -f writes XTR");
    }
    if let Some(file) = file {
        file.write(verifyta::xtr(network, trace))?;
        let path = file.path().display();
        return output::print(format_args!(" -- Writing witness trace to {path}\n"));
    }
    let version = args.uppaal_version;
    output::print(version.trace_heading(verdict))?;
    let blocks = verifyta::trace(network, trace, version);
    match version {
        Version::Four => output::note(blocks),
        Version::Five => output::print(blocks)?,
    }
    Ok(())
}

impl Args {
    fn trace(&self) -> Option<TraceKind> {
        let kinds = [TraceKind::Some, TraceKind::Shortest, TraceKind::Fastest];
        kinds.get(usize::try_from(self.diagnostic?).ok()?).copied()
    }

    /// The indices of the queries to check, of so many.
    fn chosen(&self, queries: usize) -> Result<Range<usize>> {
        match self.query_index {
            None => Ok(0..queries),
            Some(index) if index < queries => Ok(index..index + 1),
            Some(index) => Err(Error::Usage(format!(
                "--query-index {index} names no query: it counts from 0, and there are {queries}"
            ))),
        }
    }

    /// With `-f`, a file for each of the queries with these numbers.
    fn trace_files(&self, numbers: Range<usize>) -> Result<Vec<OutputFile>> {
        let Some(prefix) = self.xtr_prefix.as_ref().filter(|_| self.trace().is_some()) else {
            return Ok(Vec::new());
        };
        let mut outputs = Outputs::sparing(self.model.iter().chain(&self.queries));
        let claim = |number| outputs.claim(format!("{prefix}-{number}").as_ref());
        numbers.map(claim).collect()
    }

    fn search_args(&self) -> SearchArgs {
        SearchArgs {
            threads: self.threads,
            order: match self.search_order {
                Some(0) => Order::BreadthFirst,
                Some(1) => Order::DepthFirst,
                Some(2) => Order::Random,
                _ => Order::Auto,
            },
            reduce: Reductions::default(),
            trace: self.trace(),
            time_limit: None,
            memory_limit: None,
            seed: self.seed,
        }
    }
}
