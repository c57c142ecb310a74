//! Tests that are written down, and traces that were recorded.

use std::time::Instant;

use super::parties::Parties;
use super::trial::{End, Setting, Trial};
use super::{Event, InvalidParty, Observation, Outcome, Party, Program, Testing, Verdict};
use crate::limits::Limits;
use crate::symbolic::product::{Automaton, Stop};
use crate::trace::Time;
use crate::{Options, Undecided};

/// The most outputs that a test hears during one of its waits.
const MAX_OUTPUTS: usize = 100_000;

/// A written test. Start from [`Script::default`].
///
/// Only the specification judges a program. The outputs of a script are those to wait for: each
/// step comes as long after the one before as it does in the script, whenever that came.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Script {
    /// The steps, with the times of one run that the specification allows.
    pub events: Vec<Event>,
    /// An input is given even if the specification is not ready for it.
    pub eager_inputs: bool,
}

impl Script {
    /// The test that gives the inputs of a trace at their times, and listens until its end.
    pub fn repeating(trace: &[Event], eager_inputs: bool) -> Self {
        let inputs = trace
            .iter()
            .filter(|it| matches!(it.observation, Observation::Input(_)));
        let end = trace.last().map(|last| Event {
            time: last.time,
            observation: Observation::Quiet,
        });
        Self {
            events: inputs.cloned().chain(end).collect(),
            eager_inputs,
        }
    }

    /// Runs the test on a program.
    pub(super) fn perform(
        &self,
        setting: Setting<'_>,
        automata: &mut [Automaton<'_>],
        program: &mut dyn Program,
    ) -> Result<Outcome, Stop> {
        let mut trial = Trial::new(setting, automata)?;
        trial.models.is_eager |= self.eager_inputs;
        let mut result = program
            .start()
            .map_err(End::from)
            .and_then(|()| self.play(&mut trial, program));
        if let Ok(()) | Err(End::Left(_)) = result {
            result = program.finish().map_err(End::from).and(result);
        }
        trial.outcome(result)
    }

    fn play(&self, trial: &mut Trial<'_, '_>, program: &mut dyn Program) -> Result<(), End> {
        let mut before = Time::ZERO;
        for Event { time, observation } in &self.events {
            let due = trial.now + (time - std::mem::replace(&mut before, *time)).max(Time::ZERO);
            match observation {
                Observation::Output(name) => {
                    let slack = trial
                        .models
                        .specification
                        .time_of(4 * trial.models.largest())
                        + 1;
                    if !listen(trial, program, due + slack)? {
                        return Err(End::Left(format!("{name} has not come, and need not")));
                    }
                }
                Observation::Input(name) => {
                    wait(trial, program, due)?;
                    let signal = trial.expect(name)?;
                    trial.give(signal, |name, now| program.input(name, now))?;
                }
                Observation::Quiet => wait(trial, program, due)?,
            }
        }
        // The answer to a last input is still to be seen.
        match self.events.last().map(|it| &it.observation) {
            Some(Observation::Input(_)) => wait(trial, program, trial.now),
            _ => Ok(()),
        }
    }
}

/// Waits for one output, and gives whether it came in time.
fn listen(trial: &mut Trial<'_, '_>, program: &mut dyn Program, until: Time) -> Result<bool, End> {
    trial.admit(until)?;
    let ready = trial.ready_until(until)?;
    trial.hear(program.wait(trial.now, until)?, until, &ready)
}

/// Waits until a time, whatever outputs come.
fn wait(trial: &mut Trial<'_, '_>, program: &mut dyn Program, until: Time) -> Result<(), End> {
    for _ in 0..MAX_OUTPUTS {
        if !listen(trial, program, until)? {
            return Ok(());
        }
    }
    Err(End::Left(format!(
        "more than {MAX_OUTPUTS} outputs come in one wait"
    )))
}

/// Runs written tests on a program, and gives an outcome for each. A failure does not end the run,
/// but a limit does: the last outcome is then inconclusive, and later tests have none.
///
/// # Errors
///
/// If a party is malformed.
pub fn run(
    specification: &Party<'_>,
    environment: Option<&Party<'_>>,
    program: &mut dyn Program,
    scripts: &[Script],
    testing: &Testing,
    options: &Options,
) -> Result<Vec<Outcome>, InvalidParty> {
    let mut outcomes = Vec::new();
    let last = with_setting(
        specification,
        environment,
        testing,
        options,
        |setting, automata| {
            outcomes.clear();
            for script in scripts {
                let started = Instant::now();
                let outcome = script.perform(setting, automata, program)?;
                let elapsed = started.elapsed();
                outcomes.push(Outcome { elapsed, ..outcome });
                if let Some(Verdict::Inconclusive(_) | Verdict::Error(..)) =
                    outcomes.last().map(|it| &it.verdict)
                {
                    break;
                }
            }
            Ok(Verdict::Pass)
        },
    )?;
    match outcomes.last_mut() {
        Some(outcome) if last.verdict == Verdict::Pass => outcome.wrapped = last.wrapped,
        _ => outcomes.push(last),
    }
    Ok(outcomes)
}

/// Judges a recorded trace. The verdict is inconclusive if the trace has an input that the
/// environment does not give or, unless inputs are eager, that the specification is not ready for.
///
/// # Errors
///
/// If a party is malformed.
pub fn judge(
    specification: &Party<'_>,
    environment: Option<&Party<'_>>,
    trace: &[Event],
    testing: &Testing,
    options: &Options,
) -> Result<Outcome, InvalidParty> {
    let mut outcome = Outcome::default();
    let ended = with_setting(
        specification,
        environment,
        testing,
        options,
        |setting, automata| {
            let mut trial = Trial::new(setting, automata)?;
            let result = trace.iter().try_for_each(|event| replay(&mut trial, event));
            outcome = trial.outcome(result)?;
            Ok(match outcome.cut_short.take() {
                Some(why) => Verdict::Inconclusive(Undecided::Beyond(format!(
                    "{why}, so the rest is not judged"
                ))),
                None => outcome.verdict.clone(),
            })
        },
    )?;
    (outcome.verdict, outcome.wrapped) = (ended.verdict, ended.wrapped);
    Ok(outcome)
}

fn replay(trial: &mut Trial<'_, '_>, Event { time, observation }: &Event) -> Result<(), End> {
    let output = match observation {
        Observation::Output(name) => Some((name.clone(), *time)),
        _ => None,
    };
    trial.admit(*time)?;
    let ready = trial.ready_until(*time)?;
    trial.hear(output, *time, &ready)?;
    if let Observation::Input(name) = observation {
        let signal = trial.expect(name)?;
        trial.give(signal, |_, _| Ok(*time))?;
    }
    Ok(())
}

/// Does some work on the specification and the environment. The outcome has only its verdict, and
/// what has wrapped.
pub(super) fn with_setting(
    specification: &Party<'_>,
    environment: Option<&Party<'_>>,
    testing: &Testing,
    options: &Options,
    mut work: impl FnMut(Setting<'_>, &mut [Automaton<'_>]) -> Result<Verdict, Stop>,
) -> Result<Outcome, InvalidParty> {
    let (parties, limits) = (
        &Parties::new(specification, environment, None)?,
        &Limits::new(options),
    );
    let setting = Setting {
        parties,
        limits,
        testing,
    };
    let work = |automata: &mut [Automaton<'_>]| work(setting, automata);
    let ended = setting.with_automata(options.overflow, work);
    Ok(Outcome::default().ending(ended))
}
