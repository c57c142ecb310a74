//! Times `tazo crud` on generated use cases.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use clap::Parser;
use tazo_benches::{Result, run, tazo_binary};

/// Classes, use cases and actions: the largest case study of the method, and ten times that in two
/// ways.
const SIZES: [[usize; 3]; 3] = [[162, 8, 400], [1620, 80, 4000], [1620, 8, 4000]];

/// Checks use cases that read objects and later update them. After each read comes a branch that
/// tests no object, and every other update lacks its guard.
#[derive(Parser)]
struct Args {
    /// Runs of each model; the median is shown
    #[arg(long, default_value = "5")]
    repetitions: std::num::NonZeroUsize,
    /// The binary to measure [default: build this workspace's]
    #[arg(long)]
    tazo: Option<PathBuf>,
}

/// Also gives the number of violations.
fn generate([classes, use_cases, actions]: [usize; 3]) -> Result<(String, usize)> {
    let (mut text, mut violations) = (String::from("@startuml\n"), 0);
    for class in 0..classes {
        writeln!(text, "class Class{class} {{\nname : String\n}}")?;
    }
    text.push_str("@enduml\n");
    // Half of the actions are reads, and each use case holds all its objects at once.
    let reads = actions / use_cases / 2;
    for case in 0..use_cases {
        writeln!(text, "@startuml\ntitle Case {case}\nstart")?;
        if case > 0 {
            writeln!(text, "note right: pre: Done{}", (case - 1) / 2)?;
        }
        for object in 0..reads {
            let class = (case * reads + object) % classes;
            writeln!(text, ":get item{object};\n:item{object} : Class{class}]")?;
            text.push_str("if (cancelled?) then (yes)\nstop\nendif\n");
        }
        for object in 0..reads {
            let question = match object % 2 {
                0 => format!("item{object} is bound"),
                _ => "wanted".to_owned(),
            };
            violations += object % 2;
            writeln!(
                text,
                "if ({question}?) then (yes)\n:update item{object};\nendif"
            )?;
        }
        writeln!(text, "stop\nnote right: post: Done{case}\n@enduml")?;
    }
    Ok((text, violations))
}

fn main() -> Result<()> {
    let args = Args::parse();
    let tazo = tazo_binary(args.tazo)?;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("use-cases.puml");
    for size @ [classes, use_cases, actions] in SIZES {
        let (text, violations) = generate(size)?;
        fs::write(&path, text)?;
        let once = |_| run(Command::new(&tazo).arg("crud").arg(&path));
        let mut runs: Vec<_> = (0..args.repetitions.get())
            .map(once)
            .collect::<Result<_>>()?;
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let median = &runs[runs.len() / 2];
        let found = median.stdout.matches(": violation: ").count();
        if found != violations || median.stdout.contains("not checked") {
            return Err(format!("{found} of {violations} violations were found").into());
        }
        let (seconds, mebibytes) = (median.seconds, median.peak_bytes >> 20);
        println!(
            "{classes} classes, {use_cases} use cases, {actions} actions: \
             {violations} violations, {seconds:.2} s, {mebibytes} MiB"
        );
    }
    Ok(())
}
