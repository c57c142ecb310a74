//! Records judged against what was expected.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use tazo_analysis::{Status, Stop, Verdict};

use crate::input::expected::Expected;
use crate::plan::Wanted;
use crate::record::Record;

/// How a row turned out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Judgement {
    /// The row was decided against an expectation or a reference.
    Mismatch,
    /// Bad input or an invalid evaluation, which was not expected.
    Error,
    /// Unknown or unsupported, which was not expected; or interrupted.
    Undecided,
    /// The row is as expected.
    Match,
    /// The row was decided, and nothing was expected.
    Unchecked,
    /// An exception left the row out.
    Skipped,
}

impl Judgement {
    /// The judgement as JSON spells it.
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

    /// The exit status that the judgement stands for, if it counts.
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
#[non_exhaustive]
pub struct Row {
    /// What was found.
    #[serde(flatten)]
    pub record: Record,
    /// The file that the formula comes from, or `--query`.
    pub query_source: Option<String>,
    /// The expected verdict or values.
    pub expected: Option<String>,
    /// Whether the row is as expected. Absent if nothing was expected.
    pub matches: Option<bool>,
    /// How the row turned out.
    pub result: Judgement,
    /// Where the expectation comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    /// The row comes from the results file of an earlier run.
    pub resumed: bool,
    /// The model's path from the folder that the batch ran in.
    #[serde(skip)]
    pub path: PathBuf,
    /// The manifest's line that has the expectation, as `FILE:LINE`.
    #[serde(skip)]
    pub expected_at: Option<String>,
}

impl Row {
    pub(crate) fn new(wanted: &Wanted, mut record: Record, resumed: bool) -> Self {
        record.reference = record.reference.or_else(|| wanted.logged.clone());
        let reference = record.reference.as_ref();
        let referred = reference.and_then(|found| Expected::of(found.verdict, &found.values));
        let all: Vec<_> = wanted.expected.iter().chain(&referred).collect();
        // `error` is not to be expected of a model that is gone.
        let is_gone = record.answer.verdict == Verdict::Error && !wanted.path.exists();
        let met = !is_gone && all.iter().all(|one| one.is_met_by(&record.answer));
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
            path: wanted.path.clone(),
            expected_at: wanted.expected_at.clone(),
            record,
        }
    }

    /// Whether tazo or the reference was kept from finishing the row.
    pub(crate) fn is_interrupted(&self) -> bool {
        self.record.met(Stop::Interrupted)
    }

    /// Whether the verdict's proof was checked and accepted, if one was asked for.
    pub fn is_certified(&self) -> Option<bool> {
        self.record.answer.certificate.as_ref()?.certified
    }

    /// Whether someone should look at the row.
    pub fn needs_attention(&self) -> bool {
        (self.result.status()).is_some_and(|status| status != Status::Success)
    }

    /// What was found, and what was expected or why nothing was found.
    pub(crate) fn explanation(&self) -> String {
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
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The results file.
    pub results: Option<String>,
    /// The folder that the models' names start from.
    pub root: String,
    /// The wall time of this run.
    pub seconds: f64,
    /// No row was interrupted.
    pub complete: bool,
    /// A row for each query on each model.
    pub rows: Vec<Row>,
}

impl Report {
    pub(crate) fn new(
        rows: Vec<Row>,
        root: String,
        results: Option<PathBuf>,
        elapsed: Duration,
    ) -> Self {
        Self {
            results: results.map(|path| path.display().to_string()),
            root,
            seconds: elapsed.as_secs_f64(),
            complete: !rows.iter().any(Row::is_interrupted),
            rows,
        }
    }

    /// The worst status of the rows.
    pub fn status(&self) -> Status {
        Status::of_all(self.rows.iter().filter_map(|row| row.result.status()))
    }
}
