//! A simulation of a subject, and what is printed of it.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;
use tazo_analysis::run::{Exact, PathView, Timeline, TraceView};
use tazo_analysis::{Error, Result, Status};
use tazo_checker::simulation::{Choice, Refusal, Simulation};
use tazo_checker::trace::{Ending, Time};
use tazo_checker::{Fault, Options, Undecided, limits};
use tazo_support::text::{count, indented, one_line};

use super::observable;
use super::wording::{self, TokenView};
use crate::subject::Subject;

/// A simulation, with the subject that gives it the user's words.
pub struct Simulator<'a> {
    pub subject: &'a Subject,
    pub simulation: Simulation<'a>,
    seed: u64,
    /// The action that was tried last, if it was an invalid evaluation.
    failing: Option<(Choice, Fault)>,
    /// Why random steps could not go on.
    obstacle: Option<String>,
}

/// Why a run ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum End {
    /// The run could go on.
    Stopped,
    /// Every activity has ended.
    Finished,
    /// No action is possible.
    Deadlock,
    /// A token has no enabled edge.
    Stuck,
    Unknown,
    Error,
}

/// The JSON form of a run; `Display` is the text.
#[derive(Serialize)]
pub struct Document {
    seed: u64,
    pub ending: End,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    time: Exact,
    trace: RunForm,
    /// The nodes that hold a token at the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    tokens: Option<Vec<TokenView>>,
    /// The activities' clocks and variables at the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<IndexMap<String, String>>,
}

/// A run, in whichever form suits its subject.
#[derive(Serialize)]
#[serde(untagged)]
enum RunForm {
    Automata(Box<TraceView>),
    Activities(PathView),
    Observable(Timeline),
}

impl<'a> Simulator<'a> {
    pub fn new(subject: &'a Subject, seed: u64) -> Result<Self> {
        let (network, overflow) = (subject.model().network(), subject.model().overflow());
        let simulation = Simulation::with_overflow(network, seed, overflow).map_err(|refusal| {
            Error::Usage(format!(
                "the model cannot start: {}",
                explain(subject, &refusal)
            ))
        })?;
        Ok(Self {
            subject,
            simulation,
            seed,
            failing: None,
            obstacle: None,
        })
    }

    /// A time in the user's unit, in the network's.
    pub fn ticks(&self, time: Time) -> Time {
        time * i128::from(self.subject.scale())
    }

    /// Takes an action after a delay. At an invalid evaluation, the run ends just before it.
    pub fn take(&mut self, choice: &Choice, delay: Time) -> Result<(), Refusal> {
        self.failing = None;
        let Some(fault) = &choice.fault else {
            return self.simulation.step(delay, &choice.moves);
        };
        if delay != Time::ZERO {
            self.simulation.step(delay, &[])?;
        }
        self.failing = Some((choice.clone(), fault.clone()));
        Err(fault.clone().into())
    }

    pub fn truncate(&mut self, steps: usize) {
        self.simulation.truncate(steps);
        (self.failing, self.obstacle) = (None, None);
    }

    /// Keeps only the start of a run that is too long to print within the limits.
    pub fn cut_short(&mut self, why: Undecided) {
        const SHOWN: usize = 100;
        let steps = count(self.simulation.steps().len(), "step");
        self.truncate(SHOWN.min(self.simulation.steps().len()));
        self.obstacle = Some(format!("{why}, so only the start of its {steps} is shown"));
    }

    /// Takes random actions, but none after a time of the network.
    pub fn wander(
        &mut self,
        actions: u64,
        until: Option<Time>,
        options: &Options,
    ) -> Result<(), Refusal> {
        let wandered = limits::within(options, || self.draw(actions, until));
        let result = wandered.unwrap_or_else(|why| Err(why.into()));
        self.obstacle = result.as_ref().err().map(ToString::to_string);
        result
    }

    fn draw(&mut self, actions: u64, until: Option<Time>) -> Result<(), Refusal> {
        for _ in 0..actions {
            let Some((choice, delay)) = self.simulation.draw()? else {
                break;
            };
            match until.map(|until| until - self.simulation.now()) {
                Some(left) if delay > left && left > Time::ZERO => {
                    return self.simulation.step(left, &[]);
                }
                Some(left) if delay > left => break,
                _ => self.take(&choice, delay)?,
            }
        }
        Ok(())
    }

    /// The invalid evaluation that the run ends in, if it does.
    pub fn failure(&self) -> Option<String> {
        (self.failing.as_ref()).map(|(_, fault)| self.subject.blame(fault))
    }

    /// The whole run; or with `observed`, its signals: those that are named, or else all.
    pub fn document(&self, observed: Option<&[String]>) -> Document {
        let trace = self.simulation.trace(self.failing.as_ref().map(|it| &it.0));
        let (state, is_over) = (
            self.simulation.state(),
            matches!(trace.ending, Ending::Deadlock { .. }),
        );
        let mut document = Document {
            seed: self.seed,
            ending: if is_over { End::Deadlock } else { End::Stopped },
            reason: None,
            time: Exact(self.subject.shown(self.simulation.now())),
            trace: match (observed, self.subject) {
                (Some(names), _) => RunForm::Observable(observable::timeline(
                    self.subject,
                    self.simulation.steps(),
                    self.seed,
                    names,
                )),
                (_, Subject::Automata(model)) => {
                    RunForm::Automata(Box::new(TraceView::new(model, &trace)))
                }
                (_, Subject::Activities(it)) => {
                    RunForm::Activities(PathView::new(it.diagrams(), &it.visits(&trace)))
                }
            },
            tokens: None,
            values: None,
        };
        let mut obstacle = self.obstacle.clone();
        if let Subject::Activities(translation) = self.subject {
            let tokens = wording::tokens(translation, state);
            if tokens.iter().any(|token| token.stuck) {
                document.ending = End::Stuck;
            } else if is_over && tokens.is_empty() {
                document.ending = End::Finished;
            }
            let mut ends = translation.dead_ends().into_iter();
            let end = ends.find(|(process, at, _)| state.locations[process.index()] == *at);
            match translation.is_crowded(&state.locations) {
                true => obstacle = end.map(|it| it.2),
                false => document.reason = end.map(|it| it.2),
            }
            document.tokens = Some(tokens);
            document.values = Some(translation.values(state).into_iter().collect());
        }
        if let Some(failure) = self.failure() {
            (document.ending, document.reason) = (End::Error, Some(failure));
        } else if obstacle.is_some() {
            (document.ending, document.reason) = (End::Unknown, obstacle);
        }
        document
    }
}

pub fn explain(subject: &Subject, refusal: &Refusal) -> String {
    match refusal {
        Refusal::Fault(fault) => subject.blame(fault),
        other => other.to_string(),
    }
}

impl Document {
    /// Automata that can do no more may simply have finished, so only activities fail by that.
    pub fn status(&self) -> Status {
        match self.ending {
            End::Stuck | End::Deadlock if self.tokens.is_some() => Status::Failed,
            End::Unknown => Status::Undecided,
            End::Error => Status::Invalid,
            _ => Status::Success,
        }
    }
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.trace {
            RunForm::Automata(trace) => write!(f, "{}", trace.titled("Run"))?,
            RunForm::Activities(run) => writeln!(f, "{run}")?,
            RunForm::Observable(timeline) => writeln!(f, "{timeline}")?,
        }
        let (time, reason) = (self.time, self.reason.as_deref().unwrap_or_default());
        match self.ending {
            End::Stopped => writeln!(f, "Stopped at time {time}; the run could go on.")?,
            End::Finished => writeln!(f, "Every activity has ended, at time {time}.")?,
            End::Deadlock if matches!(self.trace, RunForm::Automata(_)) => {}
            End::Deadlock => writeln!(f, "Deadlock at time {time}: no step is possible any more.")?,
            End::Stuck if !reason.is_empty() => {
                writeln!(f, "{}. The run ends at time {time}.", one_line(reason))?
            }
            End::Stuck => writeln!(f, "A token is stuck. The run ends at time {time}.")?,
            End::Unknown => writeln!(f, "The run cannot go on: {reason}")?,
            End::Error => writeln!(f, "error: {}", one_line(reason))?,
        }
        match (&self.tokens, &self.values) {
            (Some(tokens), Some(values)) if !tokens.is_empty() => {
                f.write_str(&indented(wording::marking(tokens, values)))
            }
            _ => Ok(()),
        }
    }
}
