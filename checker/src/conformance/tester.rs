//! Tests a running program.

use std::collections::BTreeSet;

use fastrand::Rng;
use num_traits::Zero;

use super::estimate::Edges;
use super::monitor::Monitor;
use super::parties::Parties;
use super::planner::{Plan, Planner, readiness};
use super::{Direction, Event, Failure, InvalidParty, Observation, Outcome, Party, Verdict};
use crate::limits::Limits;
use crate::symbolic::product::{Automaton, SignalId, Stop, VaryingBounds, with_products};
use crate::trace::Time;
use crate::{Options, Undecided};

/// The tester's finest choice of a delay is this fraction of the models' unit. As a power of two it
/// is exact in a program that counts in floating point.
const FINENESS: i64 = 8;

/// A test ends once this much time has passed, well before times cease to be exact.
const LONGEST_TEST: i128 = 1 << 29;

/// An implementation under test. All times count from the last [`start`](Self::start).
///
/// Each method fails if the program does not keep to its protocol, or if testing must end.
#[allow(clippy::missing_errors_doc)]
pub trait Program {
    /// Starts the program anew.
    fn start(&mut self) -> Result<(), Breach>;
    /// Gives the program an input, which is due `now`. The result is when that really happened.
    fn input(&mut self, signal: &str, now: Time) -> Result<Time, Breach>;
    /// Waits from `now` for its next output, and its time, but no longer than `until`.
    fn wait(&mut self, now: Time, until: Time) -> Result<Option<(String, Time)>, Breach>;
    /// Ends a test that the program has passed so far.
    fn finish(&mut self) -> Result<(), Breach>;
}

/// Why a [`Program`] cannot go on.
#[derive(Clone, Debug)]
pub enum Breach {
    /// The program is at fault, as this clause says.
    Protocol(String),
    /// The program is not at fault: a limit was reached, or the like.
    Stopped(Undecided),
}

/// How a [`Program`] is tested. Start from [`Testing::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Testing {
    /// The number of tests.
    pub tests: u64,
    /// The most waits in one test. Each may end in an input or an output.
    pub steps: u64,
    /// Waiting costs nothing, so some waits are long.
    pub is_virtual: bool,
    /// How much sooner or later than it is seen a signal may have been sent or received.
    pub tolerance: Time,
    /// How long the program may take to start. The environment starts after that.
    pub start_up: Time,
}

impl Default for Testing {
    /// 100 tests of 100 steps, in exact virtual time.
    fn default() -> Self {
        Self {
            tests: 100,
            steps: 100,
            is_virtual: true,
            tolerance: Time::zero(),
            start_up: Time::zero(),
        }
    }
}

/// Tests a program until one test fails. Without an environment, any input may come at any time.
///
/// Of the options, the seed, the limits and the rule for overflow count. The same seed gives the
/// same tests, as long as the program gives the same answers.
///
/// # Errors
///
/// If a party is malformed.
pub fn test(
    specification: &Party<'_>,
    environment: Option<&Party<'_>>,
    program: &mut dyn Program,
    testing: &Testing,
    options: &Options,
) -> Result<Outcome, InvalidParty> {
    let mut session = Session {
        parties: &Parties::new(specification, environment, None)?,
        limits: &Limits::new(options),
        testing,
        program,
        outcome: Outcome::default(),
        exchanged: BTreeSet::new(),
        covered: Edges::new(),
    };
    let networks = &session.parties.networks;
    let ended = with_products(
        networks,
        VaryingBounds::Declared,
        options.overflow,
        session.limits,
        |automata| {
            session.outcome = Outcome::default();
            let mut seeds = Rng::with_seed(options.seed);
            while session.outcome.tests < testing.tests {
                match session.test(automata, seeds.fork()) {
                    Ok(()) => {}
                    Err(End::Failed(failure)) => return Ok(Verdict::Fail(failure)),
                    Err(End::Stopped(stop)) => return Err(stop),
                }
            }
            Ok(Verdict::Pass)
        },
    );
    let signals = &session.parties.signals;
    Ok(Outcome {
        exchanged: (session
            .exchanged
            .iter()
            .map(|&it| signals.name(it).to_owned()))
        .collect(),
        covered: session.covered.into_iter().collect(),
        ..session.outcome
    }
    .ending(ended))
}

/// Why testing ends early.
enum End {
    Failed(Failure),
    Stopped(Stop),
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

struct Session<'a> {
    parties: &'a Parties,
    limits: &'a Limits,
    testing: &'a Testing,
    program: &'a mut dyn Program,
    outcome: Outcome,
    exchanged: BTreeSet<SignalId>,
    covered: Edges,
}

/// The state of one test.
struct Test<'a, 's> {
    specification: Monitor<'a, 's>,
    /// The environment keeps to the times planned, and the specification to those measured.
    environment: Monitor<'a, 's>,
    now: Time,
}

impl Test<'_, '_> {
    fn admit(&mut self, time: Time) -> Result<(), Stop> {
        self.specification.admit(time)?;
        self.environment.admit(time)
    }
}

impl Session<'_> {
    fn test(&mut self, automata: &mut [Automaton<'_>], random: Rng) -> Result<(), End> {
        let (parties, testing) = (self.parties, self.testing);
        for (automaton, grain) in automata.iter_mut().zip(&parties.grains) {
            automaton.place(0, grain * FINENESS);
        }
        let [specification, environment] = automata else {
            unreachable!("a program is no automaton")
        };
        let (grain, now) = (parties.grain * FINENESS, testing.start_up);
        let mut test = Test {
            specification: Monitor::new(specification, self.limits, grain, (Time::zero(), now))?,
            environment: Monitor::new(environment, self.limits, grain, (now, now))?,
            now,
        };
        test.admit(testing.tolerance)?;
        test.specification.tolerate(testing.tolerance)?;
        test.environment.be_patient();
        let planner = Planner::new(random, &parties.signals, parties.grain, testing.is_virtual);
        self.limits.check().map_err(Stop::from)?;
        self.outcome.tests += 1;
        self.outcome.trace.clear();
        self.program.start()?;
        let result = self.play(&mut test, planner);
        self.covered.extend(test.specification.taken());
        result?;
        Ok(self.program.finish()?)
    }

    fn play(&mut self, test: &mut Test<'_, '_>, mut planner: Planner<'_>) -> Result<(), End> {
        for _ in 0..self.testing.steps {
            self.limits.check().map_err(Stop::from)?;
            let now = test.specification.cell(test.now);
            let Some(plan) = planner.plan(&mut test.specification, &mut test.environment, now)?
            else {
                break;
            };
            self.outcome.steps += 1;
            if !self.follow(test, &plan)? || test.now.to_integer() > LONGEST_TEST {
                return Ok(());
            }
        }
        // The answer to a last input is still to be seen.
        if let Some(Observation::Input(_)) = self.outcome.trace.last().map(|it| &it.observation) {
            self.listen(test, test.now)?;
        }
        Ok(())
    }

    /// Gives whether the test goes on.
    fn follow(&mut self, test: &mut Test<'_, '_>, plan: &Plan) -> Result<bool, End> {
        let grain = test.specification.grain();
        let until = Time::new(plan.until.into(), (2 * grain).into());
        let until = until.min(Time::from((1 << 31) - 1));
        test.admit(until)?;
        let output = self.listen(test, until)?;
        test.now = output.map_or(until, |(_, time)| time.clamp(test.now, until));
        if output.is_none() && plan.is_last {
            return Ok(false);
        }
        let factor = test.environment.grain() / grain;
        let ready = readiness(&plan.ready, test.environment.time(), factor);
        let input = plan.input.filter(|_| output.is_none());
        if !test.environment.observe(test.now, input, &ready)? {
            return Ok(false);
        }
        if let Some((signal, _)) = output {
            return Ok(test.environment.give(test.now, signal)?);
        }
        let Some(signal) = input else {
            return Ok(true);
        };
        let name = self.parties.signals.name(signal);
        let time = self.program.input(name, until)?;
        test.admit(time)?;
        self.exchanged.insert(signal);
        self.record(time, Observation::Input(name.to_owned()));
        Ok(test.specification.give(time, signal)?)
    }

    /// Waits for an output, and judges it or the silence.
    fn listen(
        &mut self,
        test: &mut Test<'_, '_>,
        until: Time,
    ) -> Result<Option<(SignalId, Time)>, End> {
        let signals = &self.parties.signals;
        let answer = self.program.wait(test.now, until)?;
        let time = answer.as_ref().map_or(until, |it| it.1);
        test.admit(time)?;
        let signal = (answer.as_ref()).and_then(|it| signals.find(&it.0, Direction::Output));
        let is_known = answer.is_none() || signal.is_some();
        let seen = answer.map_or(Observation::Quiet, |it| Observation::Output(it.0));
        self.record(time, seen);
        if !is_known || !test.specification.observe(time, signal, &[])? {
            let allowed = test.specification.allowed(time, signals)?;
            return Err(End::Failed(Failure::Unspecified(allowed)));
        }
        self.exchanged.extend(signal);
        Ok(signal.map(|signal| (signal, time)))
    }

    fn record(&mut self, time: Time, observation: Observation) {
        let trace = &mut self.outcome.trace;
        trace.pop_if(|last| last.observation == Observation::Quiet);
        // Measured times may be out of order by a little.
        let time = trace.last().map_or(time, |last| time.max(last.time));
        trace.push(Event { time, observation });
    }
}
