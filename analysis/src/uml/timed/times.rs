//! The best and the worst case for the end of an activity.

use std::fmt;

use serde::Serialize;
use tazo_frontend::uml::timed::EndTimes;
use tazo_support::text::Table;

use crate::answer::Answer;
use crate::status::Status;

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

impl Times {
    /// The end times of an activity, with what the answers to their two queries leave open.
    pub(super) fn new(activity: &str, times: &EndTimes, answers: [&Answer; 2]) -> Self {
        let open = answers.into_iter().find(|it| it.reason.is_some());
        Self {
            activity: activity.to_owned(),
            earliest: times.earliest.to_string(),
            latest: times.latest.to_string(),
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
