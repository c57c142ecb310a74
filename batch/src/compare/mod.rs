//! Two runs of a batch compared, for changed verdicts and slow-downs.

mod alignment;

use std::fmt;
use std::time::Duration;

use indexmap::IndexMap;
use serde::Serialize;
use tazo_analysis::Status;
use tazo_support::text::{self, Table};

pub use crate::journal::Results;
use crate::record::{Identity, Record};

/// How far the times of a row may differ before that counts.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    /// The longer time must be more than this many times the shorter.
    pub factor: f64,
    /// The longer time must be more than this much longer.
    pub noise: Duration,
}

/// How a row differs, from the worst way to the most harmless.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Kind {
    /// The verdict or a value is another.
    Changed,
    /// The row takes longer.
    Slower,
    /// The row takes less time.
    Faster,
    /// Only the earlier run has the row.
    Removed,
    /// Only the later run has the row.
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

/// A row that is not the same in both runs.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// How the row differs.
    pub kind: Kind,
    /// The record of the earlier run.
    pub old: Option<Record>,
    /// The record of the later run.
    pub new: Option<Record>,
}

/// Two runs compared. The fields are the JSON form; `Display` is the text.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The number of rows that both runs have.
    pub common: usize,
    /// The rows that differ, the worst first.
    pub differences: Vec<Difference>,
}

impl Comparison {
    /// Compares two runs. If one was of a subfolder of the other's, only that subfolder counts.
    pub fn new(mut old: Results, mut new: Results, tolerance: Tolerance) -> Self {
        alignment::align(&mut old, &mut new);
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
                (Some(old), Some(new)) => tolerance.difference(old, new)?,
                (Some(_), None) => Kind::Removed,
                (None, _) => Kind::Added,
            };
            let (old, new) = (old.cloned(), new.cloned());
            Some(Difference { kind, old, new })
        });
        let mut comparison = Self {
            common: old.keys().filter(|row| new.contains_key(*row)).count(),
            differences: differences.collect(),
        };
        comparison.differences.sort_by_key(|found| found.kind);
        comparison
    }

    /// A changed or slower row fails, and runs without a row in common leave nothing to check.
    pub fn status(&self) -> Status {
        match self.differences.first() {
            Some(worst) if worst.kind <= Kind::Slower => Status::Failed,
            _ if self.common == 0 => Status::Undecided,
            _ => Status::Success,
        }
    }
}

impl Tolerance {
    fn difference(self, old: &Record, new: &Record) -> Option<Kind> {
        let (old, new) = (&old.answer, &new.answer);
        let exceeds = |long: f64, short: f64| {
            long > short * self.factor && long - short > self.noise.as_secs_f64()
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

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&["", "model", "query", "old", ">time", "new", ">time"]);
        for Difference { kind, old, new } in &self.differences {
            let Some(row) = old.as_ref().or(new.as_ref()) else {
                continue;
            };
            let side = |record: &Option<Record>| {
                let answer = record.as_ref().map(|record| &record.answer);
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
            true => writeln!(f, "{common} in common, and no difference"),
            false => writeln!(f, "{table}\n{common} in common; {}", counts.join(", ")),
        }
    }
}
