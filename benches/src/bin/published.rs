//! Runs tazo on a table of queries for which UPPAAL's times have been published.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;
use serde::Deserialize;
use tazo_benches::{Measurement, Result, run, table, tazo_binary};

/// Prints a Markdown table of whole-process wall time and peak resident memory, with default options,
/// beside the published figures. Fails if an answer is not the expected one.
#[derive(Parser)]
struct Args {
    /// A table with the columns group, model, query, set, expected, uppaal_seconds, uppaal_states
    /// and target_seconds
    table: PathBuf,
    /// Only the rows of these groups
    #[arg(long, value_delimiter = ',')]
    group: Vec<String>,
    /// Only the rows whose model or query holds this text
    #[arg(long, default_value = "")]
    only: String,
    /// Only the rows whose target is above this, in seconds
    #[arg(long, default_value = "0")]
    above: f64,
    /// Only the rows whose target is at most this
    #[arg(long, default_value = "inf")]
    up_to: f64,
    /// Runs of each row, with the seeds from 0 on; the median counts
    #[arg(long, default_value = "1")]
    seeds: NonZeroUsize,
    /// The reductions
    #[arg(long, default_value = "auto")]
    reduce: String,
    /// The limit for each run, in seconds
    #[arg(long, default_value = "600")]
    time_limit: String,
    /// The limit for each row
    #[arg(long, default_value = "12GiB")]
    memory_limit: String,
    /// The binary to measure [default: build this workspace's]
    #[arg(long)]
    tazo: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Row {
    group: String,
    model: String,
    query: String,
    set: String,
    expected: String,
    uppaal_seconds: String,
    uppaal_states: String,
    target_seconds: Option<f64>,
}

#[derive(Deserialize)]
struct Report {
    queries: [Answer; 1],
}

#[derive(Deserialize)]
struct Answer {
    verdict: String,
    #[serde(default)]
    values: Vec<String>,
    stored: u64,
}

/// How a row came out, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Met,
    Missed,
    Unknown,
    Wrong,
}

fn run_once(
    args: &Args,
    tazo: &Path,
    (row, target): (&Row, f64),
    seed: usize,
) -> Result<(Standing, Measurement, Answer)> {
    let run = run(Command::new(tazo)
        .arg("verify")
        .arg(args.table.with_file_name(&row.model))
        .args(["-q", &row.query, "--format=json"])
        .args(["--reduce", &args.reduce, "--seed", &seed.to_string()])
        .args(["--time-limit", &args.time_limit])
        .args(["--memory-limit", &args.memory_limit])
        .args(row.set.split_whitespace().map(|it| format!("--set={it}"))))?;
    let Report { queries: [answer] } =
        serde_json::from_str(&run.stdout).map_err(|_| format!("no result for {}", row.model))?;
    let standing = match answer.verdict.as_str() {
        "unknown" => Standing::Unknown,
        verdict if verdict != row.expected && answer.values.join(",") != row.expected => {
            Standing::Wrong
        }
        _ if run.seconds <= target => Standing::Met,
        _ => Standing::Missed,
    };
    Ok((standing, run, answer))
}

fn measure(args: &Args, tazo: &Path, row: &Row, target: f64) -> Result<Standing> {
    let runs = (0..args.seeds.get()).map(|seed| run_once(args, tazo, (row, target), seed));
    let mut runs = runs.collect::<Result<Vec<_>>>()?;
    runs.sort_by(|a, b| (a.0.cmp(&b.0)).then(a.1.seconds.total_cmp(&b.1.seconds)));
    // A wrong answer counts, whichever run gave it.
    let wrong = runs.iter().position(|it| it.0 == Standing::Wrong);
    let (standing, run, answer) = runs.swap_remove(wrong.unwrap_or(runs.len() / 2));
    let query = String::from_iter(row.query.chars().take(80)).replace('|', "\\|");
    println!(
        "| {} {} | `{query}` | {} | {target} | {:.2} | {} | {} | {} | {standing:?} |",
        row.model,
        row.set,
        row.uppaal_seconds,
        run.seconds,
        row.uppaal_states,
        answer.stored,
        run.peak_bytes >> 20,
    );
    Ok(standing)
}

fn compare(args: &Args) -> Result<()> {
    let (rows, tazo) = (table::<Row>(&args.table)?, tazo_binary(args.tazo.clone())?);
    let is_chosen = |row: &&Row| {
        (args.group.is_empty() || args.group.contains(&row.group))
            && (row.model.contains(&args.only) || row.query.contains(&args.only))
    };
    println!(
        "| Model | Query | UPPAAL s | Target s | tazo s | UPPAAL stored | tazo stored | tazo MiB | |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|---|");
    let mut standings = Vec::new();
    for row in rows.iter().filter(is_chosen) {
        if let Some(target) = (row.target_seconds).filter(|&it| args.above < it && it <= args.up_to)
        {
            standings.push(measure(args, &tazo, row, target)?);
        }
    }
    let count = |wanted| standings.iter().filter(|&&it| it == wanted).count();
    println!(
        "\n{} of {} meet their target.",
        count(Standing::Met),
        standings.len()
    );
    match count(Standing::Wrong) {
        0 => Ok(()),
        wrong => Err(format!("{wrong} answers are not the expected ones").into()),
    }
}

fn main() -> ExitCode {
    tazo_benches::exit_code(compare(&Args::parse()))
}
