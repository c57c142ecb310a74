//! The results of checking timed activities.

use std::fmt;

use serde::Serialize;
use tazo_frontend::uml::{Finding, Visit};
use tazo_support::text;

use super::answer::TimedAnswer;
use super::signals::{OpenSignal, OpenSignals};
use super::times::{Times, TimesTable};
use crate::message::Message;
use crate::run::PathView;
use crate::session::Resources;
use crate::status::Status;
use crate::uml::conclusion::Conclusion;
use crate::uml::finding::{self, FindingView};
use crate::verdict::Verdict;

/// The results of the check. The fields are the JSON form; `Display` is the text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The verdict on the activities and the queries together.
    pub verdict: Conclusion,
    /// Stuck tokens, deadlocks and dead branches.
    pub findings: Vec<FindingView>,
    /// The invalid evaluation that ended the check, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<FaultView>,
    /// An answer for each formula.
    pub queries: Vec<TimedAnswer>,
    /// When each activity ends, if that was asked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub times: Vec<Times>,
    /// The signals without a counterpart.
    pub open_signals: Vec<OpenSignal>,
    /// The names of the activities that are not understood in full.
    pub incomplete: Vec<String>,
    /// What was not understood or decided.
    pub doubts: Vec<Message>,
    /// What was read but may not say what its author meant.
    pub warnings: Vec<Message>,
    /// How many activities were checked.
    pub activities: usize,
    /// What the check ran on and what it used.
    #[serde(flatten)]
    pub resources: Resources,
    /// The findings as the frontend gives them, by the ids of their nodes.
    #[serde(skip)]
    pub source: Vec<Finding>,
}

/// An invalid evaluation, such as a variable out of its range.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FaultView {
    /// What is invalid, and where.
    #[serde(flatten)]
    pub message: Message,
    /// A run that leads to the evaluation.
    pub trace: PathView,
    /// The run as the frontend gives it, with the steps that `trace` leaves out.
    #[serde(skip)]
    pub visits: Vec<Visit>,
}

impl Report {
    /// The report on diagrams without an activity.
    pub(super) fn empty(resources: Resources) -> Self {
        Self {
            verdict: Conclusion::NothingToCheck,
            findings: Vec::new(),
            fault: None,
            queries: Vec::new(),
            times: Vec::new(),
            open_signals: Vec::new(),
            incomplete: Vec::new(),
            doubts: Vec::new(),
            warnings: Vec::new(),
            activities: 0,
            resources,
            source: Vec::new(),
        }
    }

    /// Sets the verdict to the worst of all the results.
    pub(super) fn concluded(self) -> Self {
        let own = match &self.fault {
            Some(_) => Status::Invalid,
            None if self.doubts.is_empty() => Status::Success,
            None => Status::Undecided,
        };
        let findings = self.findings.iter().map(FindingView::status);
        let queries = self.queries.iter().map(|it| it.answer.verdict.status());
        let times = self.times.iter().map(|it| it.status);
        let verdict = match Status::of_all(findings.chain(queries).chain(times).chain([own])) {
            Status::Success => Conclusion::Pass,
            Status::Undecided => Conclusion::Unknown,
            Status::Failed => Conclusion::Fail,
            Status::Invalid => Conclusion::Error,
        };
        Self { verdict, ..self }
    }

    /// The last line of the text: the verdict, the counts and the resources.
    pub fn summary(&self) -> String {
        let activities = text::count(self.activities, "activity");
        let mut found = format!(
            "{} in {activities}",
            finding::summary(self.findings.iter().map(|it| it.warning))
        );
        if !self.incomplete.is_empty() {
            found += &format!(
                ", {} understood in full",
                self.activities - self.incomplete.len()
            );
        }
        if !self.queries.is_empty() {
            let verdicts: Vec<_> = self.queries.iter().map(|it| it.answer.verdict).collect();
            found += &format!("; {}", Verdict::summary(&verdicts));
        }
        format!("{}: {found} ({})", self.verdict, self.resources)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<_> = self.findings.iter().map(ToString::to_string).collect();
        parts.extend(self.fault.iter().map(|FaultView { message, trace, .. }| {
            format!(
                "error: {}\n{}",
                text::one_line(&message.message),
                text::indented(trace)
            )
        }));
        parts.push(self.queries.iter().map(ToString::to_string).collect());
        parts.extend((!self.times.is_empty()).then(|| TimesTable(&self.times).to_string()));
        parts.extend(
            (!self.open_signals.is_empty()).then(|| OpenSignals(&self.open_signals).to_string()),
        );
        let doubt = |it: &Message| format!("unknown: {}\n", text::one_line(&it.message));
        parts.push(self.doubts.iter().map(doubt).collect());
        for part in parts.iter().filter(|part| !part.is_empty()) {
            writeln!(f, "{}\n", part.trim_end())?;
        }
        writeln!(f, "{}", self.summary())
    }
}
