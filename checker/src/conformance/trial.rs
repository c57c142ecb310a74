//! One run of an implementation, as the specification and the environment follow it.

use std::collections::BTreeSet;

use num_traits::Zero;

use super::monitor::{Monitor, too_many};
use super::outlook::{BUDGET, Models, Ready, readiness};
use super::parties::Parties;
use super::{Breach, Direction, Event, Failure, Observation, Outcome, Testing, Verdict};
use crate::Overflow;
use crate::limits::Limits;
use crate::symbolic::product::{Automaton, Ended, SignalId, Stop, VaryingBounds, with_products};
use crate::trace::Time;

/// The tester's finest choice of a delay is this fraction of the models' unit. As a power of two it
/// is exact in a program that counts in floating point.
const FINENESS: i64 = 8;

/// Why a run ends early.
pub(super) enum End {
    Failed(Failure),
    Stopped(Stop),
    /// The run has left what the models speak of, as this clause says. Nothing is wrong so far.
    Left(String),
}

impl From<Stop> for End {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl From<Breach> for End {
    fn from(breach: Breach) -> Self {
        match breach {
            Breach::Protocol(why) => Self::Failed(Failure::Protocol(why)),
            Breach::Stopped(why) => Self::Stopped(why.into()),
        }
    }
}

/// What all the runs of one command have in common.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub parties: &'a Parties,
    pub limits: &'a Limits,
    pub testing: &'a Testing,
}

impl Setting<'_> {
    /// Does some work on the parties' automata.
    pub fn with_automata<T>(
        self,
        overflow: Overflow,
        work: impl FnMut(&mut [Automaton<'_>]) -> Result<T, Stop>,
    ) -> Ended<T> {
        let (networks, bounds) = (&self.parties.networks, VaryingBounds::Declared);
        with_products(networks, bounds, overflow, self.limits, work)
    }
}

pub(super) struct Trial<'a, 's> {
    pub models: Models<'a, 's>,
    pub now: Time,
    pub trace: Vec<Event>,
    pub exchanged: BTreeSet<SignalId>,
}

impl<'a, 's> Trial<'a, 's> {
    /// The automata are the specification and the environment.
    pub fn new(setting: Setting<'a>, automata: &'a mut [Automaton<'s>]) -> Result<Self, Stop> {
        let Setting {
            parties,
            limits,
            testing,
        } = setting;
        limits.check()?;
        for (automaton, grain) in automata.iter_mut().zip(&parties.grains) {
            automaton.place(0, grain * FINENESS);
        }
        let [specification, environment] = automata else {
            unreachable!("a program is no automaton")
        };
        let (grain, now) = (parties.grain * FINENESS, testing.start_up);
        let mut trial = Self {
            models: Models {
                specification: Monitor::new(specification, limits, grain, (Time::zero(), now))?,
                environment: Monitor::new(environment, limits, grain, (now, now))?,
                signals: &parties.signals,
                is_eager: testing.eager_inputs,
                withheld: BTreeSet::new(),
            },
            now,
            trace: Vec::new(),
            exchanged: BTreeSet::new(),
        };
        trial.admit(testing.tolerance)?;
        trial.models.specification.tolerate(testing.tolerance)?;
        trial.models.environment.be_patient();
        Ok(trial)
    }

    /// Makes the ticks of both models fine enough for a time.
    pub fn admit(&mut self, time: Time) -> Result<(), Stop> {
        self.models.specification.admit(time)?;
        self.models.environment.admit(time)
    }

    /// When the environment gives each input that it waits with, up to a time.
    pub fn ready_until(&mut self, until: Time) -> Result<Ready, Stop> {
        if !self
            .models
            .environment
            .automaton
            .ports()
            .iter()
            .any(|it| it.eager)
        {
            return Ok(Vec::new());
        }
        let [now, until] = [self.now, until].map(|it| self.models.specification.cell(it));
        let outlook = self
            .models
            .outlook(now, (until - now).max(0), 32 * BUDGET)?;
        Ok(outlook.ok_or_else(too_many)?.ready)
    }

    /// Judges an output with its time, or else silence up to `until`, and lets the environment
    /// follow. `ready` is in the ticks from before the call. Gives whether there was an output.
    pub fn hear(
        &mut self,
        answer: Option<(String, Time)>,
        until: Time,
        ready: &Ready,
    ) -> Result<bool, End> {
        let (signals, grain) = (self.models.signals, self.models.environment.grain());
        let time = answer.as_ref().map_or(until, |it| it.1);
        self.admit(until)?;
        self.admit(time)?;
        let signal = (answer.as_ref()).and_then(|it| signals.find(&it.0, Direction::Output));
        let is_known = answer.is_none() || signal.is_some();
        self.record(
            time,
            answer.map_or(Observation::Quiet, |it| Observation::Output(it.0)),
        );
        let Models {
            specification,
            environment,
            ..
        } = &mut self.models;
        let ready = readiness(ready, environment.time(), environment.grain() / grain);
        let now = time.clamp(self.now, until.max(self.now));
        let left = || End::Left(format!("the environment does not wait until time {now}"));
        if !is_known || !specification.observe(time, signal, &[])? {
            let allowed = specification.allowed(time, signals)?;
            // It is no failure if the environment had to act before anything was wrong.
            let due = allowed
                .deadline
                .map_or(now, |it| it.time.clamp(self.now, now));
            let is_wrong_only_after =
                due < now && (allowed.deadline).is_some_and(|it| it.time == due && !it.strict);
            let mut had_to_act = !environment.observe(due, None, &ready)?;
            if is_wrong_only_after && !had_to_act && !environment.outlasts(due, &ready)? {
                for input in signals.inputs() {
                    had_to_act |= environment.awaits(due, input)?;
                }
            }
            return Err(match had_to_act {
                true => left(),
                false => End::Failed(Failure::Unspecified(allowed)),
            });
        }
        self.exchanged.extend(signal);
        self.now = now;
        if !environment.observe(now, None, &ready)? {
            return Err(left());
        }
        match signal {
            Some(signal) if !environment.give(now, signal)? => Err(End::Left(format!(
                "the environment cannot take an output at time {now}"
            ))),
            _ => Ok(signal.is_some()),
        }
    }

    /// Gives an input now, if the models allow that. `send` does it, and tells when.
    pub fn give(
        &mut self,
        signal: SignalId,
        send: impl FnOnce(&str, Time) -> Result<Time, Breach>,
    ) -> Result<(), End> {
        let (name, now) = (self.models.signals.name(signal), self.now);
        if !self.models.environment.observe(now, Some(signal), &[])? {
            return Err(End::Left(format!(
                "the environment does not give {name} at time {now}"
            )));
        }
        let time = send(name, now)?;
        self.admit(time)?;
        self.exchanged.insert(signal);
        self.record(time, Observation::Input(name.to_owned()));
        match self.models.specification.give(time, signal)? {
            true => Ok(()),
            false => Err(End::Left(format!(
                "an output is due before {name} at time {now}"
            ))),
        }
    }

    /// The input of this name, if it may be given now.
    pub fn expect(&mut self, name: &str) -> Result<SignalId, End> {
        let Some(signal) = self.models.signals.find(name, Direction::Input) else {
            return Err(End::Left(format!("{name} is no input")));
        };
        if self.models.is_eager || self.models.specification.awaits(self.now, signal)? {
            return Ok(signal);
        }
        self.models.withheld.insert(signal);
        Err(End::Left(format!(
            "the specification is not ready for {name} at time {}",
            self.now
        )))
    }

    fn record(&mut self, time: Time, observation: Observation) {
        self.trace
            .pop_if(|last| last.observation == Observation::Quiet);
        // Measured times may be out of order by a little.
        let time = self.trace.last().map_or(time, |last| time.max(last.time));
        self.trace.push(Event { time, observation });
    }

    /// The outcome of this run alone. Only a restart of the work is passed on.
    pub fn outcome(self, result: Result<(), End>) -> Result<Outcome, Stop> {
        let signals = self.models.signals;
        let mut outcome = Outcome {
            tests: 1,
            steps: self.trace.len() as u64,
            trace: self.trace,
            exchanged: signals.names(&self.exchanged),
            withheld: signals.names(&self.models.withheld),
            covered: self.models.specification.taken().into_iter().collect(),
            ..Outcome::default()
        };
        match result {
            Ok(()) => {}
            Err(End::Left(why)) => outcome.cut_short = Some(why),
            Err(End::Failed(failure)) => outcome.verdict = Verdict::Fail(failure),
            Err(End::Stopped(restart @ Stop::Restart(..))) => return Err(restart),
            Err(End::Stopped(stop)) => outcome.verdict = stop.into(),
        }
        Ok(outcome)
    }
}
