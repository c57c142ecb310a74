//! Records judged against what was expected.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::expected::Expected;
use super::job::Record;
use super::plan::Wanted;
use crate::answer::{Stop, Verdict};
use crate::status::Status;

/// How a row turned out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Judgement {
    /// It was decided against an expectation or a reference.
    Mismatch,
    /// Bad input or an invalid evaluation, which was not expected.
    Error,
    /// Unknown or unsupported, which was not expected; or interrupted.
    Undecided,
    /// It is as expected.
    Match,
    /// It was decided, and nothing was expected.
    Unchecked,
    /// An exception left it out.
    Skipped,
}

impl Judgement {
    /// As JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mismatch => "mismatch",
            Self::Error => "error",
            Self::Undecided => "undecided",
            Self::Match => "match",
            Self::Unchecked => "unchecked",
            Self::Skipped => "skipped",
        }
    }

    /// What it makes the exit status, if it counts.
    pub fn status(self) -> Option<Status> {
        match self {
            Self::Mismatch => Some(Status::Failed),
            Self::Error => Some(Status::Invalid),
            Self::Undecided => Some(Status::Undecided),
            Self::Match | Self::Unchecked => Some(Status::Success),
            Self::Skipped => None,
        }
    }
}

/// One query on one model.
#[derive(Debug, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub record: Record,
    /// The file that the formula comes from, or `--query`.
    pub query_source: Option<String>,
    pub expected: Option<String>,
    /// Absent if nothing was expected.
    pub matches: Option<bool>,
    pub result: Judgement,
    /// Where the expectation comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    /// It comes from the results file of an earlier run.
    pub resumed: bool,
}

impl Row {
    pub fn new(wanted: &Wanted, mut record: Record, resumed: bool) -> Self {
        record.reference = record.reference.or_else(|| wanted.logged.clone());
        let reference = record.reference.as_ref();
        let referred = reference.and_then(|found| Expected::of(found.verdict, &found.values));
        let all: Vec<_> = wanted.expected.iter().chain(&referred).collect();
        let met = all.iter().all(|one| one.is_met_by(&record.answer));
        let matches = (!all.is_empty() && !wanted.skipped).then_some(met);
        // A verdict that still awaits the reference's has not passed.
        let is_open = record.met(Stop::Interrupted) && met;
        let matches = matches.filter(|_| !is_open);
        let result = match (record.answer.verdict, matches) {
            _ if wanted.skipped => Judgement::Skipped,
            _ if is_open => Judgement::Undecided,
            (_, Some(true)) => Judgement::Match,
            (Verdict::Error, _) => Judgement::Error,
            (Verdict::Unknown | Verdict::Unsupported, _) => Judgement::Undecided,
            (_, Some(false)) => Judgement::Mismatch,
            (_, None) => Judgement::Unchecked,
        };
        let evidence = match wanted.expected {
            Some(_) => wanted.evidence.clone(),
            None => (referred.as_ref().and(reference)).map(|found| found.tool.clone()),
        };
        Self {
            query_source: wanted.source.clone(),
            expected: all.first().map(ToString::to_string),
            matches,
            result,
            evidence,
            resumed,
            record,
        }
    }

    /// Whether tazo or the reference was kept from finishing it.
    pub fn is_interrupted(&self) -> bool {
        self.record.met(Stop::Interrupted)
    }

    /// Whether someone should look at it.
    pub fn needs_attention(&self) -> bool {
        (self.result.status()).is_some_and(|status| status != Status::Success)
    }

    /// What was found, and what was expected or why nothing was found.
    pub fn explanation(&self) -> String {
        let answer = &self.record.answer;
        let mut text = answer.result();
        if let Some(reason) = &answer.reason {
            text += &format!(": {reason}");
        }
        if let Some(expected) = &self.expected {
            text += &format!("; expected {expected}");
        }
        if let Some(evidence) = self.evidence.as_ref().filter(|_| self.expected.is_some()) {
            text += &format!(" ({evidence})");
        }
        let reference = self.record.reference.as_ref();
        if let Some(found) = reference.filter(|found| Some(found.result()) != self.expected) {
            text += &format!("; {} says {}", found.tool, found.result());
        }
        text
    }
}

/// The results of a batch.
#[derive(Serialize)]
pub struct Report {
    /// The results file.
    pub results: Option<String>,
    /// The folder that the models' names start from.
    pub root: String,
    /// Wall time.
    pub seconds: f64,
    /// No row was interrupted.
    pub complete: bool,
    pub rows: Vec<Row>,
}

impl Report {
    pub fn new(rows: Vec<Row>, root: String, results: Option<PathBuf>, elapsed: Duration) -> Self {
        Self {
            results: results.map(|path| path.display().to_string()),
            root,
            seconds: elapsed.as_secs_f64(),
            complete: !rows.iter().any(Row::is_interrupted),
            rows,
        }
    }

    pub fn status(&self) -> Status {
        Status::of_all(self.rows.iter().filter_map(|row| row.result.status()))
    }
}
