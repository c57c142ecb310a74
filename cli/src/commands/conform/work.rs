//! The kinds of work that `tazo conform` gives the checker.

use std::path::{Path, PathBuf};

use tazo_analysis::run::Exact;
use tazo_analysis::{Error, Result, Session};
use tazo_checker::conformance::{self, Event, InvalidParty, Party, Suite, Testing};
use tazo_checker::{Options, Overflow};

use super::args::Args;
use crate::conform::outcome::{CaseView, Coverage, Effort, Outcome, Verdict};
use crate::conform::parts::Comparison;
use crate::conform::protocol::Runner;
use crate::conform::suite::SuiteFile;
use crate::conform::transcript::{self, Inputs};
use crate::conform::wiring::{Parties, Wired, invalid};

/// The file of runs that was given, if one was.
pub enum Recording {
    None,
    Log(PathBuf, Vec<Event>, Inputs),
    Suite(PathBuf, SuiteFile),
}

impl Recording {
    pub fn load(args: &Args) -> Result<Self> {
        if let Some(path) = &args.log {
            let (events, inputs) = transcript::load(path, transcript::log)?;
            return Ok(Self::Log(path.clone(), events, inputs));
        }
        let Some(path) = &args.suites.suite else {
            return Ok(Self::None);
        };
        match SuiteFile::load(path)? {
            suite if suite.tests.is_empty() => {
                Err(Error::in_file(path, None, "the suite has no test"))
            }
            suite => Ok(Self::Suite(path.clone(), suite)),
        }
    }

    /// The file, and the inputs that it names.
    pub fn inputs(&self) -> Option<(&Path, &Inputs)> {
        match self {
            Self::None => None,
            Self::Log(path, _, inputs) | Self::Suite(path, SuiteFile { inputs, .. }) => {
                Some((path, inputs))
            }
        }
    }
}

pub struct Work<'a> {
    args: &'a Args,
    pub parties: &'a Parties,
    session: &'a Session,
    specification: Party<'a>,
    environment: Option<Party<'a>>,
    testing: Testing,
}

impl<'a> Work<'a> {
    pub fn new(args: &'a Args, parties: &'a Parties, session: &'a Session) -> Result<Self> {
        let mut testing = args.testing.testing()?;
        testing.eager_inputs = args.eager_inputs;
        if args.log.is_some() {
            testing.start_up = 0.into();
        }
        Ok(Self {
            args,
            parties,
            session,
            specification: parties.specification.party(),
            environment: parties.environment.as_ref().map(Wired::party),
            testing,
        })
    }

    /// The options for the next search. The parties run under one rule for overflow, so results
    /// wrap only if they do in each.
    fn options(&self) -> Options {
        let mut rules = self
            .parties
            .all()
            .into_iter()
            .flatten()
            .map(|it| it.subject.model().overflow());
        let overflow = (rules.find(|&it| it != Overflow::Wrap)).unwrap_or(Overflow::Wrap);
        let mut options = self.session.options();
        options.overflow = self.args.overflow.overflow.unwrap_or(overflow);
        options.seed = self.args.testing.seed;
        options
    }

    /// How the specification follows the trace of an outcome.
    pub fn explain(&self, found: &conformance::Outcome) -> Option<conformance::Explanation> {
        conformance::explain(&self.specification, found, &self.testing, &self.options())
    }

    pub fn generate(&self) -> Result<Suite> {
        conformance::generate(
            &self.specification,
            self.environment.as_ref(),
            &self.testing,
            &self.options(),
        )
        .map_err(invalid)
    }

    /// Judges the model, the log or the program, if one was given.
    pub fn judge(&self, recording: &Recording) -> Result<Option<(conformance::Outcome, Effort)>> {
        Ok(Some(match (&self.parties.implementation, recording) {
            (Some(implementation), _) => self.compare(implementation)?,
            (_, Recording::Log(_, events, _)) => self.judge_log(events)?,
            (_, Recording::Suite(_, suite)) => self.run_suite(suite)?,
            _ if self.args.command.is_empty() => return Ok(None),
            _ => self.test_online()?,
        }))
    }

    fn compare(&self, implementation: &Wired) -> Result<(conformance::Outcome, Effort)> {
        let comparison = Comparison {
            parties: self.parties,
            implementation,
            is_eager: self.args.eager_inputs,
            options: &|| self.options(),
        };
        let found = comparison.run()?;
        let explored = found.steps;
        Ok((found, Effort::Exhaustive { explored }))
    }

    fn judge_log(&self, events: &[Event]) -> Result<(conformance::Outcome, Effort)> {
        let found = conformance::judge(
            &self.specification,
            self.environment.as_ref(),
            events,
            &self.testing,
            &self.options(),
        );
        let found = found.map_err(invalid)?;
        let effort = Effort::Recorded {
            steps: found.steps,
            coverage: self.coverage(&found),
        };
        Ok((found, effort))
    }

    fn test_online(&self) -> Result<(conformance::Outcome, Effort)> {
        let found = self.with_program(|runner, options| {
            conformance::test(
                &self.specification,
                self.environment.as_ref(),
                runner,
                &self.testing,
                options,
            )
        })?;
        let effort = Effort::Online {
            seed: self.args.testing.seed,
            tests: found.tests,
            steps: found.steps,
            tolerance: self
                .args
                .testing
                .time_unit
                .map(|_| Exact(self.testing.tolerance)),
            coverage: self.coverage(&found),
        };
        Ok((found, effort))
    }

    /// The outcome is that of the first test that fails, or else of the last that was run.
    fn run_suite(&self, suite: &SuiteFile) -> Result<(conformance::Outcome, Effort)> {
        let outcomes = self.with_program(|runner, options| {
            conformance::run(
                &self.specification,
                self.environment.as_ref(),
                runner,
                &suite.scripts(),
                &self.testing,
                options,
            )
        })?;
        let is_failure =
            |it: &&conformance::Outcome| matches!(it.verdict, conformance::Verdict::Fail(_));
        let mut found = outcomes
            .iter()
            .find(is_failure)
            .or(outcomes.last())
            .cloned()
            .unwrap_or_default();
        found.covered = outcomes.iter().flat_map(|it| it.covered.clone()).collect();
        found.exchanged = outcomes
            .iter()
            .flat_map(|it| it.exchanged.clone())
            .collect();
        found.withheld = outcomes.iter().flat_map(|it| it.withheld.clone()).collect();
        found.wrapped = outcomes.iter().flat_map(|it| it.wrapped.clone()).collect();
        let cases = suite
            .tests
            .iter()
            .enumerate()
            .map(|(index, it)| self.case(&it.name, outcomes.get(index), &found));
        let effort = Effort::Suite {
            tests: suite.tests.len() as u64,
            steps: outcomes.iter().map(|it| it.steps).sum(),
            cases: cases.collect(),
            coverage: self.coverage(&found),
        };
        Ok((found, effort))
    }

    /// A test that only shows silence has checked something, if `all` tests together have.
    fn case(
        &self,
        name: &str,
        outcome: Option<&conformance::Outcome>,
        all: &conformance::Outcome,
    ) -> CaseView {
        let mut case = CaseView {
            name: name.to_owned(),
            verdict: Verdict::Inconclusive,
            reason: Some("it was not run".to_owned()),
            cut_short: None,
            seconds: 0.0,
            details: String::new(),
        };
        if let Some(mut outcome) = outcome.cloned() {
            outcome.exchanged = Vec::from_iter(all.exchanged.first().cloned());
            let view = Outcome::new(
                &outcome,
                self.parties.all(),
                &self.parties.signals,
                Effort::Written {},
                0.0,
            );
            (case.details, case.verdict, case.reason) =
                (view.evidence(), view.verdict, view.reason);
            (case.cut_short, case.seconds) = (outcome.cut_short, outcome.elapsed.as_secs_f64());
        }
        case
    }

    fn with_program<T>(
        &self,
        work: impl FnOnce(&mut Runner<'_>, &Options) -> Result<T, InvalidParty>,
    ) -> Result<T> {
        let (command, settings, options) = (&self.args.command, &self.args.testing, self.options());
        let mut runner = Runner::new(
            command,
            settings.time_unit,
            settings.answer_limit,
            options.time_limit,
        );
        let found = work(&mut runner, &options);
        match runner.failure.take() {
            Some(error) => Err(Error::io("start", &command[0])(error)),
            None => found.map_err(invalid),
        }
    }

    fn coverage(&self, found: &conformance::Outcome) -> Coverage {
        Coverage::new(&self.parties.specification.subject, &found.covered)
    }
}
