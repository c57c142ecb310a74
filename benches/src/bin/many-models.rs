//! Times `tazo batch` on a folder of many small models.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use clap::Parser;
use tazo_benches::{Result, run, tazo_binary};

const FISCHER: &str = include_str!("../../../models/fischer.xml");

/// Checks copies of Fischer's protocol, each with its own constants and four queries, and then
/// runs the same command again, which finds every row in the results file.
#[derive(Parser)]
struct Args {
    /// The number of models
    #[arg(long, default_value_t = 2000)]
    models: usize,
    /// The binary to measure [default: build this workspace's]
    #[arg(long)]
    tazo: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let tazo = tazo_binary(args.tazo)?;
    let folder = tempfile::tempdir()?;
    for i in 0..args.models {
        let model = FISCHER
            .replace("N = 6;", &format!("N = {};", 2 + i % 3))
            .replace("K = 10;", &format!("K = {};", 1 + i));
        fs::write(folder.path().join(format!("fischer-{i}.xml")), model)?;
    }
    for name in ["first run", "resumed"] {
        let batch = run(Command::new(&tazo)
            .args(["batch", "--format=json", "--results"])
            .arg(folder.path().join("results.jsonl"))
            .arg(folder.path()))?;
        let document: serde_json::Value = serde_json::from_str(&batch.stdout)?;
        let rows = document["rows"].as_array().into_iter().flatten();
        let satisfied = rows.filter(|row| row["verdict"] == "satisfied").count();
        if satisfied != 4 * args.models {
            return Err(format!("only {satisfied} queries were satisfied").into());
        }
        let (models, seconds) = (args.models, batch.seconds);
        println!("{name}: {models} models, {satisfied} queries, {seconds:.2} s");
    }
    Ok(())
}
