//! Translating timed activities, and searching their network.

use tazo_checker::{Outcome, Query};
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::timed::{self, EndTimes, Interleaving, Translation};

use super::answer::TimedAnswer;
use super::report::{FaultView, Report};
use super::signals::OpenSignal;
use super::times::Times;
use crate::error::{Error, Result};
use crate::message::Message;
use crate::queries;
use crate::run::PathView;
use crate::session::Session;
use crate::uml::finding::FindingView;

/// What is asked of timed activities, besides their findings. Start from [`Request::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// Queries in the diagrams' names, such as `A<> Machine.final`.
    pub formulas: Vec<String>,
    /// Find the earliest and the latest time at which each activity ends.
    pub times: bool,
    /// Room for tokens in a branch that is started again while it runs, from 1 to
    /// [`Self::MAX_TOKENS`].
    pub tokens: u8,
    /// Explore independent steps at one instant in every order, however many there are.
    pub every_order: bool,
    /// The length of the queue of each signal, from 1 to [`Self::MAX_QUEUE`]. Without queues, a
    /// sender waits for its receiver.
    pub queue: Option<u8>,
}

impl Request {
    /// The most room for tokens in one branch.
    pub const MAX_TOKENS: u8 = 100;
    /// The longest queue of a signal.
    pub const MAX_QUEUE: u8 = 100;
}

impl Default for Request {
    fn default() -> Self {
        Self {
            formulas: Vec::new(),
            times: false,
            tokens: timed::Options::default().tokens as u8,
            every_order: false,
            queue: None,
        }
    }
}

/// Timed activities, translated with their queries.
pub struct Activities {
    /// The translation's queries are the `formulas`, and then two for each of `measured`.
    translation: Option<Translation>,
    formulas: Vec<String>,
    /// The activities whose [`Times`] are wanted.
    measured: Vec<String>,
}

impl Activities {
    /// Translates the activities of some diagrams. Those that no other calls run side by side.
    pub fn new(diagrams: Diagrams, request: &Request) -> Result<Self> {
        if let Some(empty) = request.formulas.iter().find(|it| it.trim().is_empty()) {
            return Err(queries::empty(empty));
        }
        if !(1..=Request::MAX_TOKENS).contains(&request.tokens) {
            let message = format!("tokens: give a number from 1 to {}", Request::MAX_TOKENS);
            return Err(Error::Usage(message));
        }
        if request
            .queue
            .is_some_and(|it| !(1..=Request::MAX_QUEUE).contains(&it))
        {
            let message = format!("queue: give a number from 1 to {}", Request::MAX_QUEUE);
            return Err(Error::Usage(message));
        }
        let measured = diagrams.independent().filter(|_| request.times);
        let measured: Vec<_> = measured.map(|activity| activity.name.clone()).collect();
        let mut options = timed::Options::default();
        options.queries = request.formulas.clone();
        (options.queries).extend(measured.iter().flat_map(|name| EndTimes::formulas(name)));
        options.tokens = request.tokens.into();
        options.queue = request.queue.map(usize::from);
        if request.every_order {
            options.interleaving = Interleaving::Every;
        }
        let translation =
            Translation::is_possible(&diagrams).then(|| Translation::new(diagrams, &options));
        Ok(Self {
            translation: translation.transpose()?,
            formulas: request.formulas.clone(),
            measured,
        })
    }

    /// The network, with the way back to the diagrams. There is none if they hold no activity.
    pub fn translation(&self) -> Option<&Translation> {
        self.translation.as_ref()
    }

    /// Looks for findings, and answers the queries.
    pub fn check(&mut self, session: &Session) -> Result<Report> {
        let Some(translation) = &mut self.translation else {
            return Ok(Report::empty(session.resources()));
        };
        let found = translation.check_with(&session.options());
        let found = found.map_err(|error| Error::Network(error.to_string()))?;
        let added = self
            .measured
            .iter()
            .flat_map(|name| EndTimes::formulas(name));
        let formulas: Vec<_> = self.formulas.iter().cloned().chain(added).collect();
        let mut queries = answers(translation, &found, &formulas, session)?;
        let pairs = queries.split_off(self.formulas.len());
        let times = self.measured.iter().zip(pairs.as_chunks::<2>().0);
        let times = times.map(|(name, pair)| {
            let times = translation.end_times(pair.each_ref().map(|it| it.1.as_ref()));
            Times::new(name, &times, pair.each_ref().map(|it| &it.0.answer))
        });

        let diagrams = translation.diagrams();
        let undecided = found.undecided.map(|message| Message {
            message,
            place: None,
        });
        let doubts = [translation.doubts(), found.withheld].concat();
        let warnings = diagrams.warnings.iter().chain(translation.warnings());
        let view = |finding| FindingView::new(diagrams, finding);
        let report = Report {
            findings: found.findings.iter().map(view).collect(),
            fault: found.fault.map(|(diagnostic, visits)| FaultView {
                message: Message::from(&diagnostic),
                trace: PathView::new(diagrams, &visits),
                visits,
            }),
            queries: queries.into_iter().map(|(answer, _)| answer).collect(),
            times: times.collect(),
            open_signals: OpenSignal::among(translation.signals()),
            incomplete: (translation.incomplete().iter())
                .map(|&it| diagrams.activities[it].name.clone())
                .collect(),
            doubts: doubts.iter().map(Message::from).chain(undecided).collect(),
            warnings: warnings.map(Message::from).collect(),
            activities: diagrams.activities.len(),
            source: found.findings,
            ..Report::empty(session.resources())
        };
        Ok(report.concluded())
    }
}

/// For each query of the translation its answer, and the outcome if that holds for the diagrams.
fn answers(
    translation: &Translation,
    report: &timed::Report,
    formulas: &[String],
    session: &Session,
) -> Result<Vec<(TimedAnswer, Option<Outcome>)>> {
    let answer = |index: usize, query: &Query, formula: &str, mut outcome: Outcome| {
        let doubt = translation
            .query_doubt(index)
            .map(|doubt| Message::from(&doubt).message);
        let view = |outcome: &_| TimedAnswer::new(translation, formula, query, outcome);
        let omit_trace = |it: &mut Outcome| it.trace_omitted |= it.trace.take().is_some();
        let mut answer = session.worded(&mut outcome, omit_trace, view);
        outcome.trace = None;
        let why = doubt.as_deref().or(report.doubt(query, &outcome.verdict));
        why.inspect(|why| answer.doubt(why));
        (answer, why.is_none().then_some(outcome))
    };
    let compiled: Vec<_> = translation.queries().iter().flatten().cloned().collect();
    let mut outcomes = vec![None; compiled.len()];
    session.search(translation.model(), &compiled, false, |index, it| {
        outcomes[index] = Some(it)
    })?;
    let mut outcomes = outcomes.into_iter().flatten();
    let queries = translation.queries().iter().zip(formulas).enumerate();
    let answers = queries.map(|(index, (query, formula))| match query {
        Ok(query) => answer(
            index,
            query,
            formula,
            outcomes.next().expect("each has an outcome"),
        ),
        Err(diagnostic) => (TimedAnswer::refused(formula, diagnostic), None),
    });
    Ok(answers.collect())
}
