//! Many models against expected results.
//!
//! The inputs become a [`plan`]: one wanted row for each query. Rows that the [`journal`] lacks
//! are grouped into [`job`]s, which run here ([`local`]) or on a cluster ([`slurm`]), each in a
//! [`worker`] process under [`supervise`]d limits. The [`ledger`] takes their records and says
//! what must be tried again. Records and expectations then make the [`row`]s to [`render`].

mod alignment;
mod expected;
#[cfg(feature = "fuzzing")]
pub mod fuzz;
mod job;
pub mod journal;
mod ledger;
mod local;
mod manifest;
mod plan;
mod reference;
pub mod render;
mod row;
mod sheet;
pub mod slurm;
mod supervise;
pub mod worker;

use std::num::NonZeroUsize;
use std::path::{self, Path, PathBuf};
use std::time::{Duration, Instant};

pub use alignment::align;
use job::Settings;
pub use job::{Identity, Record};
use journal::Journal;
use ledger::Ledger;
pub use plan::Sources;
use reference::Tool;
pub use row::{Report, Row};
use supervise::Limits;
use xxhash_rust::xxh3::xxh3_64;

use crate::commands::batch::Args;
use crate::error::{Error, Result};
use crate::output::Outputs;
use crate::{interrupt, output};

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(3600);

/// Runs a batch to its end, or until Ctrl-C.
pub fn run(args: &Args, sources: &Sources, outputs: &mut Outputs) -> Result<Report> {
    let started = Instant::now();
    // Registers the handler before any row can finish.
    interrupt::flag();
    let settings = settings(args)?;
    let journal = open_journal(args, sources, outputs)?;
    let wanted = plan::rows(args, sources, settings.limits)?;
    let results = journal.as_ref().map(|journal| journal.path().to_owned());
    let mut ledger = Ledger::new(&wanted, &settings, journal, args.fresh)?;
    // States and times compare with a reference's only if each query has its own search.
    let separate = args.separate || settings.reference.is_some();
    match &results {
        Some(results) if args.slurm => slurm::run(args, results, separate, &mut ledger)?,
        _ => local::run(args.jobs, separate, &mut ledger)?,
    }
    Ok(Report::new(
        ledger.finish(),
        sources.root(),
        results,
        started.elapsed(),
    ))
}

fn settings(args: &Args) -> Result<Settings> {
    let default_bytes = match args.slurm {
        true => slurm::DEFAULT_MEMORY_LIMIT,
        false => local::memory_budget(),
    };
    let reference = args.reference.as_deref();
    Ok(Settings {
        strategy: args.search.strategy(),
        overflow: args.overflow.argument(),
        threads: args.search.threads.map(NonZeroUsize::get),
        keeps_traces: args.search.trace.is_some(),
        limits: Limits {
            seconds: (args.search.time_limit.unwrap_or(DEFAULT_TIME_LIMIT)).as_secs_f64(),
            bytes: args.search.memory_limit.unwrap_or(default_bytes),
        },
        reference: (reference.map(|program| Tool::new(program, &args.reference_arg)))
            .transpose()?,
    })
}

/// Without `--results`, a folder that cannot be written to costs only the ability to resume.
fn open_journal(args: &Args, sources: &Sources, outputs: &mut Outputs) -> Result<Option<Journal>> {
    let mut open = |path: &Path| Journal::open(outputs.claim(path)?.path(), sources.root());
    if let Some(path) = &args.results {
        return open(path).map(Some);
    }
    let folder = PathBuf::from("tazo-results");
    let opened = (std::fs::create_dir_all(&folder).map_err(Error::io("create", &folder)))
        .and_then(|()| open(&folder.join(default_name(args))));
    match opened {
        Err(error) if !args.slurm => {
            let cause = crate::error::Message::from(&error).message;
            output::warn(format_args!("this batch cannot be resumed: {cause}"));
            Ok(None)
        }
        opened => opened.map(Some),
    }
}

/// The same inputs give the same name, so that the same command resumes.
fn default_name(args: &Args) -> String {
    let inputs = args.inputs.iter().flat_map(path::absolute);
    let inputs: Vec<PathBuf> = inputs.map(|path| path.components().collect()).collect();
    let stem = inputs.first().and_then(|path| path.file_stem());
    let all: Vec<_> = inputs.iter().map(|path| path.to_string_lossy()).collect();
    let hash = xxh3_64(all.join("\n").as_bytes()) as u32;
    format!("{}-{hash:08x}.jsonl", stem.unwrap_or_default().display())
}

/// The candidate with the highest score, unless another ties with it.
fn sole_best<T>(mut scored: Vec<(usize, T)>) -> Option<T> {
    scored.sort_unstable_by_key(|&(score, _)| score);
    let (best, candidate) = scored.pop()?;
    (scored.last().is_none_or(|&(next, _)| next < best)).then_some(candidate)
}
