//! An observable trace: signals, and the silences between them.

use std::fmt;

use serde::Serialize;
use tazo_checker::trace::Time;
use tazo_support::text::Table;

use super::exact::Exact;
use super::moment::{Moment, RunView, Timing};

/// A run as an observer sees it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Timeline {
    /// The observations, in order.
    pub steps: Vec<Observation>,
}

/// A delay, and what is seen after it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Observation {
    /// The wait since the observation before.
    pub delay: Exact,
    /// The time since the start.
    pub time: Exact,
    /// What is seen.
    pub kind: ObservationKind,
    /// The name of the signal, if one is seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<String>,
    /// Who sends the signal to whom, in a simulation.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub parties: String,
}

/// What is seen after a delay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ObservationKind {
    /// A signal to the model.
    Input,
    /// A signal from the model.
    Output,
    /// A signal from one part of the model to another.
    Signal,
    /// Nothing but the delay.
    Quiet,
    /// Nothing more happens without an input.
    Quiescent,
}

impl Timeline {
    /// Adds an observation at this time since the start.
    pub fn push(
        &mut self,
        time: Time,
        kind: ObservationKind,
        signal: Option<&str>,
        parties: String,
    ) {
        self.steps.push(Observation {
            delay: Exact(time - self.end()),
            time: Exact(time),
            kind,
            signal: signal.map(str::to_owned),
            parties,
        });
    }
}

impl RunView for Timeline {
    type Action = Observation;

    fn steps(&self) -> &[Observation] {
        &self.steps
    }

    fn timing(step: &Observation) -> Timing {
        Timing::At(step.time.0)
    }

    fn end(&self) -> Time {
        self.steps.last().map_or(Time::ZERO, |last| last.time.0)
    }
}

impl fmt::Display for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&[">time", "event", ""]);
        for Moment { step, wait, .. } in self.moments() {
            if let Some(wait) = wait {
                let until = (step.kind == ObservationKind::Quiet).then(|| step.time.to_string());
                table.push([until.unwrap_or_default(), format!("wait {wait}")]);
            }
            let signal = step.signal.as_deref().unwrap_or_default();
            let event = match step.kind {
                ObservationKind::Input => format!("input {signal}"),
                ObservationKind::Output => format!("output {signal}"),
                ObservationKind::Signal => format!("signal {signal}"),
                ObservationKind::Quiescent => "quiescent".to_owned(),
                ObservationKind::Quiet => continue,
            };
            table.push([step.time.to_string(), event, step.parties.clone()]);
        }
        table.fmt(f)
    }
}
