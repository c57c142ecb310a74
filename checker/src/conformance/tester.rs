//! Tests a running program, choosing each move as it goes.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::estimate::Edges;
use super::parties::Parties;
use super::planner::{Plan, Planner};
use super::shrink::shrink;
use super::trial::{End, Setting, Trial};
use super::{Failure, InvalidParty, Observation, Outcome, Party, Program, Testing, Verdict};
use crate::Options;
use crate::limits::Limits;
use crate::symbolic::product::{Automaton, SignalId, Stop};
use crate::trace::Time;

/// A test ends once this much time has passed, well before times cease to be exact.
const LONGEST_TEST: i128 = 1 << 29;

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
    let (parties, limits) = (
        &Parties::new(specification, environment, None)?,
        &Limits::new(options),
    );
    let setting = Setting {
        parties,
        limits,
        testing,
    };
    let mut session = Session {
        setting,
        program,
        outcome: Outcome::default(),
        exchanged: BTreeSet::new(),
        withheld: BTreeSet::new(),
        covered: Edges::new(),
    };
    let work = |automata: &mut [Automaton<'_>]| session.run(automata, Rng::with_seed(options.seed));
    let ended = setting.with_automata(options.overflow, work);
    Ok(Outcome {
        exchanged: parties.signals.names(&session.exchanged),
        withheld: parties.signals.names(&session.withheld),
        covered: session.covered.into_iter().collect(),
        ..session.outcome
    }
    .ending(ended))
}

struct Session<'a> {
    setting: Setting<'a>,
    program: &'a mut dyn Program,
    outcome: Outcome,
    exchanged: BTreeSet<SignalId>,
    withheld: BTreeSet<SignalId>,
    covered: Edges,
}

impl Session<'_> {
    fn run(&mut self, automata: &mut [Automaton<'_>], mut seeds: Rng) -> Result<Verdict, Stop> {
        self.outcome = Outcome::default();
        while self.outcome.tests < self.setting.testing.tests {
            match self.test(automata, seeds.fork()) {
                Ok(()) | Err(End::Left(_)) => {}
                Err(End::Failed(mut failure)) => {
                    if let Failure::Unspecified(allowed) = &mut failure {
                        shrink(
                            self.setting,
                            automata,
                            self.program,
                            &mut self.outcome.trace,
                            allowed,
                        )?;
                    }
                    return Ok(Verdict::Fail(failure));
                }
                Err(End::Stopped(stop)) => return Err(stop),
            }
        }
        Ok(Verdict::Pass)
    }

    fn test(&mut self, automata: &mut [Automaton<'_>], random: Rng) -> Result<(), End> {
        let Setting {
            parties, testing, ..
        } = self.setting;
        let mut trial = Trial::new(self.setting, automata)?;
        trial.models.withheld.clone_from(&self.withheld);
        self.outcome.tests += 1;
        self.outcome.trace.clear();
        self.program.start()?;
        let result = self.play(
            &mut trial,
            Planner::new(random, parties.grain, testing.is_virtual),
        );
        self.covered.extend(trial.models.specification.taken());
        self.exchanged.extend(trial.exchanged);
        (self.outcome.trace, self.withheld) = (trial.trace, trial.models.withheld);
        match result {
            Ok(()) | Err(End::Left(_)) => Ok(self.program.finish()?),
            ended => ended,
        }
    }

    fn play(&mut self, trial: &mut Trial<'_, '_>, mut planner: Planner) -> Result<(), End> {
        for _ in 0..self.setting.testing.steps {
            self.setting.limits.check().map_err(Stop::from)?;
            let now = trial.models.specification.cell(trial.now);
            let Some(plan) = planner.plan(&mut trial.models, now)? else {
                break;
            };
            self.outcome.steps += 1;
            if !self.follow(trial, plan)? || trial.now.to_integer() > LONGEST_TEST {
                return Ok(());
            }
        }
        // The answer to a last input is still to be seen.
        if let Some(Observation::Input(_)) = trial.trace.last().map(|it| &it.observation) {
            trial.hear(
                self.program.wait(trial.now, trial.now)?,
                trial.now,
                &Vec::new(),
            )?;
        }
        Ok(())
    }

    /// Gives whether the test goes on.
    fn follow(&mut self, trial: &mut Trial<'_, '_>, plan: Plan) -> Result<bool, End> {
        let until = trial.models.specification.time_of(plan.until);
        let until = until.min(Time::from((1 << 31) - 1));
        let answer = self.program.wait(trial.now, until)?;
        if trial.hear(answer, until, &plan.ready)? {
            return Ok(true);
        }
        if let Some(signal) = plan.input {
            trial.give(signal, |name, now| self.program.input(name, now))?;
        }
        Ok(!plan.is_last)
    }
}
