//! Runs tazo and TChecker in turn on a suite of models, or tazo with two settings.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;
use serde::Deserialize;
use tazo_benches::{Measurement, Result, run, table, tazo_binary};

/// Compares whole-process wall time, peak resident memory and stored states. Each ratio is the
/// baseline's figure over tazo's, so above 1 tazo is ahead.
#[derive(Parser)]
struct Args {
    /// A table with the columns model, suite, algorithm and order (the last two for tck-reach)
    table: PathBuf,
    /// The rows to run, by their suite column
    #[arg(long, default_value = "standard")]
    suite: String,
    /// Only the models whose name holds this text
    #[arg(long, default_value = "")]
    only: String,
    /// tazo's threads [default: 1; with --scaling, every core]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    /// tazo's reductions
    #[arg(long, default_value = "none")]
    reduce: String,
    /// tazo's search order
    #[arg(long, default_value = "auto")]
    order: String,
    /// tazo's query. tck-reach always explores everything
    #[arg(short, long, default_value = "E<> false")]
    query: String,
    /// Runs of each program on each model; the median time counts
    #[arg(long, default_value = "1")]
    repetitions: NonZeroUsize,
    /// Take tazo on one thread as the baseline, instead of tck-reach
    #[arg(long)]
    scaling: bool,
    /// Take tazo without reductions as the baseline, instead of tck-reach
    #[arg(long, conflicts_with = "scaling", requires = "reduce")]
    gain: bool,
    /// The binary to measure [default: build this workspace's]
    #[arg(long)]
    tazo: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Row {
    model: String,
    suite: String,
    algorithm: String,
    order: String,
}

/// Seconds, peak MiB and stored states.
type Figures = [f64; 3];

fn figures(run: &Measurement, stored: Option<f64>, program: &str) -> Result<Figures> {
    let stored = stored.ok_or_else(|| format!("{program} gave no result: {}", run.stdout))?;
    let mebibytes = run.peak_bytes as f64 / f64::from(1 << 20);
    Ok([run.seconds, mebibytes, stored])
}

fn measure_tazo(
    args: &Args,
    tazo: &Path,
    model: &Path,
    threads: usize,
    reduce: &str,
) -> Result<Figures> {
    let run = run(Command::new(tazo)
        .arg("verify")
        .arg(model)
        .args(["-q", &args.query, "--format=json"])
        .args(["--reduce", reduce, "--order", &args.order])
        .arg(format!("--threads={threads}")))?;
    let document: serde_json::Value = serde_json::from_str(&run.stdout).unwrap_or_default();
    let decided = matches!(run.code, Some(0 | 1));
    let stored = document["queries"][0]["stored"].as_f64();
    figures(&run, stored.filter(|_| decided), "tazo")
}

fn measure_peer(row: &Row, model: &Path) -> Result<Figures> {
    let run = run(Command::new("tck-reach")
        .args(["-a", &row.algorithm, "-s", &row.order])
        .arg(model))?;
    let stored =
        (run.stdout.lines()).find_map(|line| line.strip_prefix("STORED_STATES ")?.parse().ok());
    figures(&run, stored, "tck-reach")
}

fn median(mut runs: Vec<Figures>) -> Figures {
    runs.sort_by(|a, b| a[0].total_cmp(&b[0]));
    runs[runs.len() / 2]
}

fn print_line(name: &str, cells: [[String; 3]; 3]) {
    let groups = cells.map(|[base, ours, ratio]| format!("{base:>10} {ours:>10} {ratio:>7}"));
    println!("{name:<24} {}", groups.join("  "));
}

fn compare(args: &Args) -> Result<()> {
    let mut rows = table::<Row>(&args.table)?;
    rows.retain(|row| row.suite == args.suite && row.model.contains(&args.only));
    if rows.is_empty() {
        return Err(format!("no such model in the suite {}", args.suite).into());
    }
    let tazo = tazo_binary(args.tazo.clone())?;
    let threads = match args.threads {
        Some(threads) => threads.get(),
        None if args.scaling => std::thread::available_parallelism()?.get(),
        None => 1,
    };
    let baseline = match args.scaling {
        true => "tazo --threads 1",
        false if args.gain => "tazo --reduce none",
        false => "tck-reach",
    };
    println!(
        "base: {baseline}; tazo: --threads {threads} --reduce {} --order {} -q '{}'; median of {}",
        args.reduce, args.order, args.query, args.repetitions
    );
    let titles = |unit| {
        [
            format!("base {unit}"),
            format!("tazo {unit}"),
            "ratio".into(),
        ]
    };
    print_line("model", ["s", "MiB", "kept"].map(titles));

    let mut log_sums = [0.0; 3];
    for row in &rows {
        let model = args.table.with_file_name(&row.model);
        let (mut base, mut ours) = (Vec::new(), Vec::new());
        // In turn, so that a machine whose speed drifts treats both alike.
        for _ in 0..args.repetitions.get() {
            base.push(match args.scaling {
                true => measure_tazo(args, &tazo, &model, 1, &args.reduce)?,
                false if args.gain => measure_tazo(args, &tazo, &model, threads, "none")?,
                false => measure_peer(row, &model)?,
            });
            ours.push(measure_tazo(args, &tazo, &model, threads, &args.reduce)?);
        }
        let (base, ours) = (median(base), median(ours));
        let cells = [(0, 3), (1, 1), (2, 0)].map(|(i, digits): (usize, usize)| {
            let ratio = base[i] / ours[i];
            log_sums[i] += ratio.ln();
            let show = |figure: f64| format!("{figure:.digits$}");
            [show(base[i]), show(ours[i]), format!("{ratio:.2}")]
        });
        print_line(&row.model, cells);
    }
    let mean = |sum: f64| format!("{:.2}", (sum / rows.len() as f64).exp());
    let means = log_sums.map(|sum| [String::new(), String::new(), mean(sum)]);
    print_line("geometric mean", means);
    Ok(())
}

fn main() -> ExitCode {
    tazo_benches::exit_code(compare(&Args::parse()))
}
