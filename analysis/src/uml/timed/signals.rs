//! The signals that have no counterpart among the activities.

use std::fmt;

use serde::Serialize;
use tazo_frontend::uml::timed::Signal;
use tazo_support::text::{self, Table};

/// A signal that comes from the outside, or goes there.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OpenSignal {
    /// The name of the signal.
    pub name: String,
    /// Whether an activity accepts it.
    pub accepted: bool,
    /// Whether an activity sends it.
    pub sent: bool,
    /// The messages that it is taken to bring, if it has values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<String>,
    /// The open signal that is likely its counterpart, misspelt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub likely: Option<String>,
}

/// A row for each open signal.
pub(super) struct OpenSignals<'s>(pub &'s [OpenSignal]);

impl OpenSignal {
    /// The open ones among some signals. A parameter is not meant to have a counterpart.
    pub(super) fn among(signals: &[Signal]) -> Vec<Self> {
        let view = |signal: &Signal| {
            let messages = signal.messages.iter().map(|it| it.0.to_string());
            Self {
                name: signal.name.clone(),
                accepted: signal.accepted,
                sent: signal.sent,
                messages: messages.filter(|it| *it != signal.name).collect(),
                likely: signal.likely.clone(),
            }
        };
        signals
            .iter()
            .filter(|it| it.open && !it.parameter)
            .map(view)
            .collect()
    }
}

impl fmt::Display for OpenSignals<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&["signal without a counterpart", "", ""]);
        for signal in self.0 {
            let way = match (signal.accepted, signal.sent) {
                (true, true) => "may come at any time, and is sent at once",
                (true, false) => "may come at any time",
                (false, _) => "is sent at once",
            };
            let remark = match (&signal.likely, &signal.messages[..]) {
                (Some(likely), _) => format!("is {} meant?", text::one_line(likely)),
                (None, []) => String::new(),
                (None, messages) => format!("as {}", text::shortened(&messages.join(" "), 60)),
            };
            table.push([text::one_line(&signal.name), way.to_owned(), remark]);
        }
        table.fmt(f)
    }
}
