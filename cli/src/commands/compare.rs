//! `tazo compare`.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Serialize;

use crate::args::{Format, OutputArgs};
use crate::batch::{self, Identity, Record, journal};
use crate::error::Result;
use crate::output;
use crate::status::Status;
use crate::text::{self, Table};

/// Compare two runs of a batch, for changed verdicts and slow-downs
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tazo compare monday.jsonl tuesday.jsonl --slower 2")]
pub struct Args {
    /// The earlier run: its results file, or its output as JSON
    old: PathBuf,
    /// The later run
    new: PathBuf,
    /// A row is slower if it takes this many times as long
    #[arg(long, value_name = "FACTOR", default_value = "1.5", value_parser = parse_factor)]
    slower: f64,
    /// Differences in time below this are noise
    #[arg(long, value_name = "SECONDS", default_value = "0.1")]
    #[arg(value_parser = crate::args::parse_seconds)]
    noise: std::time::Duration,
    #[command(flatten)]
    output: OutputArgs,
}

fn parse_factor(text: &str) -> Result<f64, &'static str> {
    let factor = text.parse().ok().filter(|factor| *factor >= 1.0);
    factor.ok_or("give a number of at least 1")
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
enum Kind {
    Changed,
    Slower,
    Faster,
    Removed,
    Added,
}

impl From<Kind> for &str {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Changed => "changed",
            Kind::Slower => "slower",
            Kind::Faster => "faster",
            Kind::Removed => "removed",
            Kind::Added => "added",
        }
    }
}

#[derive(Serialize)]
struct Difference<'a> {
    kind: Kind,
    old: Option<&'a Record>,
    new: Option<&'a Record>,
}

#[derive(Serialize)]
struct Comparison<'a> {
    /// The number of rows that both runs have.
    common: usize,
    differences: Vec<Difference<'a>>,
}

pub fn run(args: &Args) -> Result<Status> {
    let (mut old, mut new) = (journal::read(&args.old)?, journal::read(&args.new)?);
    batch::align(&mut old, &mut new);
    let [old, new] = [old, new].map(|results| {
        let rows = results.rows.into_iter().map(|row| (row.identity(), row));
        rows.collect::<IndexMap<_, _>>()
    });
    let added = new.keys().filter(|identity| !old.contains_key(*identity));
    let differences = old.keys().chain(added).filter_map(|identity| {
        // A model that cannot be read has one row, with no formula, for all its queries.
        let whole = Identity {
            subject: identity.subject.clone(),
            formula: String::new(),
        };
        let (old, new) = (old.get(identity), new.get(identity).or(new.get(&whole)));
        let kind = match (old, new) {
            (Some(old), Some(new)) => args.difference(old, new)?,
            (Some(_), None) => Kind::Removed,
            (None, _) => Kind::Added,
        };
        Some(Difference { kind, old, new })
    });
    let mut comparison = Comparison {
        common: old.keys().filter(|row| new.contains_key(*row)).count(),
        differences: differences.collect(),
    };
    comparison.differences.sort_by_key(|found| found.kind);
    output::print(match args.output.format {
        Format::Text => comparison.text(),
        Format::Json => output::json(&comparison),
    })?;
    Ok(match comparison.differences.first() {
        Some(worst) if worst.kind <= Kind::Slower => Status::Failed,
        _ if comparison.common == 0 => Status::Undecided,
        _ => Status::Success,
    })
}

impl Args {
    fn difference(&self, old: &Record, new: &Record) -> Option<Kind> {
        let (old, new) = (&old.answer, &new.answer);
        let exceeds = |long: f64, short: f64| {
            long > short * self.slower && long - short > self.noise.as_secs_f64()
        };
        if old.result() != new.result() {
            Some(Kind::Changed)
        } else if old.stopped.is_some() || new.stopped.is_some() {
            // The time only tells what the limit was.
            None
        } else if exceeds(new.seconds, old.seconds) {
            Some(Kind::Slower)
        } else {
            exceeds(old.seconds, new.seconds).then_some(Kind::Faster)
        }
    }
}

impl Comparison<'_> {
    fn text(&self) -> String {
        let mut table = Table::new(&["", "model", "query", "old", ">time", "new", ">time"]);
        for Difference { kind, old, new } in &self.differences {
            let Some(row) = old.or(*new) else { continue };
            let side = |record: &Option<&Record>| {
                let answer = record.map(|record| &record.answer);
                answer.map_or_else(Default::default, |a| [a.result(), text::seconds(a.seconds)])
            };
            let formula = text::shortened(&row.answer.formula, 60);
            let name = [<&str>::from(*kind).into(), row.subject.label(), formula];
            table.push(name.into_iter().chain(side(old)).chain(side(new)));
        }
        let groups = self.differences.chunk_by(|a, b| a.kind == b.kind);
        let counts = groups.map(|group| format!("{} {}", group.len(), <&str>::from(group[0].kind)));
        let counts: Vec<_> = counts.collect();
        let common = text::count(self.common, "row");
        match counts.is_empty() {
            true => format!("{common} in common, and no difference\n"),
            false => format!("{table}\n{common} in common; {}\n", counts.join(", ")),
        }
    }
}
