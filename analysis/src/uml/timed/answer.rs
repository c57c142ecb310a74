//! The answer to a query about activities, in their names and their unit of time.

use std::fmt;

use serde::Serialize;
use tazo_checker::trace::{Ending, Trace};
use tazo_checker::{Outcome, Quantity, Query};
use tazo_frontend::Diagnostic;
use tazo_frontend::uml::Visit;
use tazo_frontend::uml::timed::Translation;
use tazo_support::text;

use crate::answer::Answer;
use crate::message::Place;
use crate::run::{EndingView, PathView, TraceView};
use crate::verdict::Verdict;

/// An [`Answer`], with its trace told a second time through the diagrams.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TimedAnswer {
    /// The answer, whose trace is one of the network.
    #[serde(flatten)]
    pub answer: Answer,
    /// The trace as a run of the activities.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<TimedPath>,
}

/// A run of activities, and how it goes on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TimedPath {
    /// The steps.
    #[serde(flatten)]
    pub path: PathView,
    /// The first of the steps that repeat for ever.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loop_start: Option<usize>,
    /// How the run ends, in words.
    #[serde(skip)]
    pub ending: String,
    /// The steps as the frontend gives them, with those that the path leaves out.
    #[serde(skip)]
    pub visits: Vec<Visit>,
}

impl TimedAnswer {
    pub(super) fn new(
        translation: &Translation,
        formula: &str,
        query: &Query,
        outcome: &Outcome,
    ) -> Self {
        let mut answer = Answer::new(translation.model(), formula, query, outcome);
        if let Query::Supremum(_, quantities)
        | Query::Infimum(_, quantities)
        | Query::Bounds(_, quantities) = query
        {
            let measured = quantities.iter().zip(&outcome.values);
            for (text, (quantity, value)) in answer.values.iter_mut().zip(measured) {
                if matches!(quantity, Quantity::Clock(_)) {
                    *text = translation.clock_bounds(value);
                }
            }
        }
        let trace = outcome.trace.as_ref();
        if let tazo_checker::Verdict::Error(fault) = &outcome.verdict {
            let origin = trace.and_then(|trace| translation.culprit(trace));
            let place = origin.map_or(String::new(), |origin| format!("{origin}: "));
            answer.reason = Some(format!("{place}{fault}"));
            (answer.excerpt, answer.expression, answer.position) = (None, None, None);
        }
        let Some(trace) = trace else {
            return Self::from(answer);
        };
        let view = (answer.trace).insert(TraceView::new(translation.model(), trace));
        relocate(translation, trace, view);
        let (visits, repeated) = translation.visits_and_loop(trace);
        let view = |visits| PathView::new(translation.diagrams(), visits);
        let loop_start = repeated.map(|start| view(&visits[..start]).steps.len());
        let view = view(&visits);
        let ending = ending(
            translation,
            trace,
            view.steps.len() - loop_start.unwrap_or(0),
        );
        Self {
            answer,
            run: Some(TimedPath {
                path: view,
                loop_start,
                ending,
                visits,
            }),
        }
    }

    pub(super) fn refused(formula: &str, diagnostic: &Diagnostic) -> Self {
        let mut answer = Answer::refused(formula, diagnostic);
        answer.reason = Some(diagnostic.message.clone());
        answer.into()
    }

    /// Withdraws a verdict that may not hold for the diagrams.
    pub(super) fn doubt(&mut self, why: &str) {
        if self.answer.reason.is_none() {
            *self = Answer::without_search(&self.answer.formula, Verdict::Unknown, why).into();
        }
    }
}

impl From<Answer> for TimedAnswer {
    fn from(answer: Answer) -> Self {
        Self { answer, run: None }
    }
}

/// Gives a trace of the network the diagrams' times and positions. Its labels would be in neither.
fn relocate(translation: &Translation, trace: &Trace, view: &mut TraceView) {
    let network = translation.model().network();
    for (step, shown) in trace.steps.iter().zip(&mut view.steps) {
        let times = shown
            .state
            .clocks
            .values
            .iter_mut()
            .chain([&mut shown.delay]);
        times.for_each(|time| time.0 = translation.unscaled(time.0));
        for (step, shown) in step.moves.iter().zip(&mut shown.edges) {
            let edge = &network.processes[step.process.index()].edges[step.edge.index()];
            let origin = translation.origin(step.process, edge.source);
            shown.place = Place {
                file: origin.file.to_string(),
                line: origin.line,
                column: 1,
            };
            (shown.guard, shown.sync, shown.update) = (None, None, None);
        }
    }
    match &mut view.ending {
        EndingView::Deadlock { disabled, .. } => disabled.clear(),
        EndingView::Error { failing } => failing.clear(),
        _ => {}
    }
}

fn ending(translation: &Translation, trace: &Trace, repeated: usize) -> String {
    let state = trace
        .steps
        .last()
        .map_or(&trace.initial, |step| &step.state);
    let values = translation.values(state).into_iter();
    let values: Vec<_> = values
        .map(|(name, value)| format!("{name} = {value}"))
        .collect();
    let steps = text::count(repeated, "step");
    match trace.ending {
        Ending::Loop { zeno: true, .. } => {
            format!("and the last {steps} again for ever, in a bounded time")
        }
        Ending::Loop { .. } => format!("and the last {steps} again for ever"),
        Ending::WaitsForever | Ending::Deadlock { .. } => "and nothing more, for ever".to_owned(),
        _ => format!("ending with {}", values.join(", ")),
    }
}

impl fmt::Display for TimedAnswer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut answer = self.answer.clone();
        answer.trace = None;
        answer.fmt(f)?;
        match &self.run {
            Some(TimedPath { path, ending, .. }) => {
                let told = format!(
                    "{}:\n{path}{}",
                    answer.trace_title(),
                    text::one_line(ending)
                );
                write!(f, "\n{}\n", text::indented(told))
            }
            None => Ok(()),
        }
    }
}
