//! The best and the worst case for the end of an activity.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;
use tazo_frontend::uml::{Diagrams, NodeKind};
use tazo_support::text::Table;

use crate::answer::Answer;
use crate::status::Status;
use crate::verdict::Verdict;

/// When an activity ends. Each time is a bound as queries give it, `never` or `unknown`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Times {
    /// The name of the activity.
    pub activity: String,
    /// The best case.
    pub earliest: String,
    /// The worst case.
    pub latest: String,
    /// Why a time is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The exit status that the times stand for.
    #[serde(skip)]
    pub status: Status,
}

/// A row for each activity.
pub struct TimesTable<'t>(pub &'t [Times]);

/// The names of the activities that no other calls.
pub fn independent(diagrams: &Diagrams) -> Vec<String> {
    let nodes = diagrams.activities.iter().flat_map(|it| &it.nodes);
    let called = nodes.filter_map(|node| match &node.kind {
        NodeKind::Call { activity } => Some(activity),
        _ => None,
    });
    let called: HashSet<_> = called.collect();
    (diagrams.activities.iter())
        .filter(|it| !it.nodes.is_empty() && !called.contains(&it.name))
        .map(|it| it.name.clone())
        .collect()
}

impl Times {
    /// An activity stays ended, so its latest end is the latest time at which it has not.
    pub(super) fn formulas(activity: &str) -> [String; 2] {
        let ended = format!("\"{}\".final", activity.replace('"', ""));
        [
            format!("inf{{{ended}}}: time"),
            format!("sup{{not {ended}}}: time"),
        ]
    }

    /// From the answers to its [`formulas`](Self::formulas).
    pub(super) fn new(activity: &str, earliest: &Answer, latest: &Answer) -> Self {
        let word = |answer: &Answer, none: &str| match answer.verdict {
            Verdict::Satisfied => answer.result(),
            Verdict::NotSatisfied => none.to_owned(),
            _ => "unknown".to_owned(),
        };
        let open = [earliest, latest]
            .into_iter()
            .find(|it| it.reason.is_some());
        Self {
            activity: activity.to_owned(),
            earliest: word(earliest, "never"),
            latest: match earliest.verdict {
                Verdict::NotSatisfied => "never".to_owned(),
                _ => word(latest, "<=0"),
            },
            reason: open.and_then(|answer| answer.reason.clone()),
            status: open.map_or(Status::Success, |answer| answer.verdict.status()),
        }
    }
}

impl fmt::Display for TimesTable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&["activity", "earliest end", "latest end", ""]);
        for times in self.0 {
            let reason = times.reason.clone().unwrap_or_default();
            table.push([
                times.activity.clone(),
                times.earliest.clone(),
                times.latest.clone(),
                reason,
            ]);
        }
        table.fmt(f)
    }
}
