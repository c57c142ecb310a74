//! `tazo verifyta`: UPPAAL's flags. The module [`verifyta`] has its output.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgAction, value_parser};
use tazo_checker::Reductions;
use tazo_frontend::{Model, ModelQuery};

use crate::answer::{Answer, Verdict};
use crate::args::{OrderArg, SearchArgs, TraceArg, parse_threads};
use crate::error::{Error, Result};
use crate::output::{OutputFile, Outputs};
use crate::search::Search;
use crate::status::Status;
use crate::sweep::Constants;
use crate::{input, output, usage, verifyta};

/// PyUPPAAL reads the version from the word after `UPPAAL`.
const VERSION: &str = concat!(
    "tazo ",
    env!("CARGO_PKG_VERSION"),
    ", compatible with the command line of UPPAAL 5.0.0\n"
);

/// Verify a model with the flags and the output of UPPAAL's verifyta
///
/// tazo acts as this command when it is called through a link or a copy named verifyta.
#[derive(clap::Args)]
#[command(args_override_self = true)]
#[command(after_help = "\
-A, -C, -T, -U, -Z, -y, -Y, -H N, -n N, -S N and --state-representation N are accepted and change
nothing: the answer is exact, and a trace is concrete.

Example:
  tazo verifyta -squ -t1 models/fischer-faulty.xta models/fischer-faulty.q")]
pub struct Args {
    /// The model
    #[arg(required_unless_present = "version")]
    model: Option<PathBuf>,
    /// A query file [default: the model's own queries]
    queries: Option<PathBuf>,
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
    #[arg(short = 'q', long = "no-options-summary")]
    quiet: bool,
    /// Seed every random choice
    #[arg(short = 'r', long, value_name = "N", default_value_t)]
    seed: u64,
    /// Write the trace of query N to the file PREFIX-N, in the XTR format
    #[arg(short = 'f', value_name = "PREFIX")]
    xtr_prefix: Option<String>,
    #[arg(short = 'X', hide = true)]
    xml_prefix: Option<String>,
    /// Workers for one search [default: every core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<std::num::NonZeroUsize>,
    /// Print the version
    #[arg(short, long)]
    version: bool,
    #[arg(short = 'A', short_aliases = ['C', 'T', 'U', 'Z', 'y', 'Y'])]
    #[arg(hide = true, action = ArgAction::Count)]
    _storage_flags: u8,
    #[arg(short = 'S', short_aliases = ['H', 'n'], long = "state-representation")]
    #[arg(hide = true, value_name = "N")]
    _storage_settings: Vec<u64>,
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
        output::print(VERSION)?;
        return Ok(Status::Success);
    };
    refuse_what_is_not_written(args)?;
    // Warnings are left to `tazo check`, as wrappers take any stderr for a failure.
    let mut model = input::load(path, &Constants::default())?;
    let queries = match &args.queries {
        Some(path) => model.load_queries(path)?,
        None => model.own_queries(),
    };
    let trace_files = args.trace_files(queries.len())?;
    let options = args.search_args();
    if !args.quiet {
        output::print(verifyta::options(&options))?;
    }
    let mut search = Search::new(&options);
    if args.silence_progress {
        search.silence();
    }
    // Statistics are a query's own only if it has its own search.
    let together = if args.summary { 1 } else { usize::MAX };
    let (mut status, mut numbers) = (Status::Success, 1..);
    for group in queries.chunks(together) {
        let before = usage::user_time();
        let answers = search.answers(&model, group)?;
        let spent = usage::user_time().saturating_sub(before);
        for ((query, answer), number) in group.iter().zip(&answers).zip(&mut numbers) {
            let trace_file = trace_files.get(number - 1);
            report(args, &model, (number, query), answer, spent, trace_file)?;
            if answer.verdict == Verdict::Error {
                status = Status::Invalid;
            }
        }
    }
    Ok(status)
}

fn refuse_what_is_not_written(args: &Args) -> Result<()> {
    let compile_only = std::env::var_os("UPPAAL_COMPILE_ONLY").is_some_and(|set| !set.is_empty());
    let refusal = if compile_only {
        "UPPAAL_COMPILE_ONLY is set, but tazo does not write UPPAAL's intermediate format"
    } else if args.xml_prefix.is_some() {
        "-X: tazo does not write XML traces; use -f, or `tazo verify --format json`"
    } else {
        return Ok(());
    };
    Err(Error::Usage(refusal.to_owned()))
}

fn report(
    args: &Args,
    model: &Model,
    (number, query): (usize, &ModelQuery),
    answer: &Answer,
    spent: Duration,
    trace_file: Option<&OutputFile>,
) -> Result<()> {
    output::print(verifyta::result(number, query, answer))?;
    if answer.verdict == Verdict::Error {
        output::note(verifyta::failure(query, answer));
    }
    match (&answer.trace, trace_file) {
        (Some(_), _) if args.trace().is_none() => {}
        (Some(trace), Some(file)) => {
            file.write(verifyta::xtr(model.network(), trace))?;
            let path = file.path().display();
            output::print(format_args!(" -- Writing witness trace to {path}\n"))?;
        }
        (Some(trace), None) => output::print(verifyta::trace(model.network(), trace))?,
        (None, _) => {}
    }
    if args.summary {
        output::print(verifyta::statistics(answer, spent))?;
    }
    Ok(())
}

impl Args {
    fn trace(&self) -> Option<TraceArg> {
        let kinds = [TraceArg::Some, TraceArg::Shortest, TraceArg::Fastest];
        kinds.get(usize::try_from(self.diagnostic?).ok()?).copied()
    }

    /// With `-f`, a file for each query.
    fn trace_files(&self, queries: usize) -> Result<Vec<OutputFile>> {
        let Some(prefix) = self.xtr_prefix.as_ref().filter(|_| self.trace().is_some()) else {
            return Ok(Vec::new());
        };
        let mut outputs = Outputs::sparing(self.model.iter().chain(&self.queries));
        let claim = |number| outputs.claim(format!("{prefix}-{number}").as_ref());
        (1..=queries).map(claim).collect()
    }

    fn search_args(&self) -> SearchArgs {
        SearchArgs {
            threads: self.threads,
            order: match self.search_order {
                Some(0) => OrderArg::Bfs,
                Some(1) => OrderArg::Dfs,
                Some(2) => OrderArg::Random,
                _ => OrderArg::Auto,
            },
            reduce: Reductions::default(),
            trace: self.trace(),
            time_limit: None,
            memory_limit: None,
            seed: self.seed,
        }
    }
}
