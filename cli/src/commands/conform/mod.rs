//! `tazo conform`.

mod args;
mod work;

use std::path::{Path, PathBuf};
use std::time::Instant;

use tazo_analysis::sweep::Constants;
use tazo_analysis::{Diagrams, Error, Result, Status};
use tazo_checker::conformance::{self, Failure, Script};
use tazo_support::text::shortened;

pub use self::args::Args;
use self::work::{Recording, Work};
use crate::conform::coverage::WrittenSuite;
use crate::conform::junit;
use crate::conform::outcome::{Effort, Outcome};
use crate::conform::suite::SuiteFile;
use crate::conform::wiring::{Parties, ROLES};
use crate::output::{OutputFile, Outputs};
use crate::subject::Subject;
use crate::{progress, report};

/// A suite that is written again, with the tests that it had.
struct Kept {
    file: OutputFile,
    suite: SuiteFile,
}

pub fn run(args: &Args) -> Result<Status> {
    let models = [&args.spec, &args.env, &args.implementation];
    let inputs = models.into_iter().flatten().map(Diagrams::file_of);
    let inputs = inputs.chain(args.log.iter().chain(&args.suites.suite).cloned());
    let outputs = &mut Outputs::sparing(inputs.chain(args.command.iter().map(PathBuf::from)));
    let report_file = args.report.claim(outputs)?;
    let junit_file = args
        .suites
        .junit
        .as_deref()
        .map(|it| outputs.claim(it))
        .transpose()?;
    let mut covering = Kept::claim(args.suites.write_suite.as_deref(), outputs)?;
    let failures = args.suites.save_failure.as_deref();
    let mut failures = Kept::claim(
        failures.filter(|&it| Some(it) != args.suites.write_suite.as_deref()),
        outputs,
    )?;

    let (session, recording) = (args.limits.search().session(), Recording::load(args)?);
    let parties = &session.within(|| connect(args, &recording))??;
    let started = Instant::now();
    let (found, effort, suite) = progress::shown(&session, |session| {
        let work = Work::new(args, parties, session)?;
        let suite = covering.as_mut().map(|it| it.cover(&work)).transpose()?;
        let (found, effort) = match (work.judge(&recording)?, &suite) {
            (Some(judged), None | Some((_, Some(_)))) => judged,
            (_, Some((written, _))) => (written.clone(), Effort::Written {}),
            (None, None) => unreachable!("some work is required"),
        };
        Ok::<_, Error>((found, effort, suite.and_then(|it| it.1)))
    })?;
    let seconds = started.elapsed().as_secs_f64();
    let mut outcome = Outcome::new(&found, parties.all(), &parties.signals, effort, seconds);
    outcome.withheld.retain(|_| !args.eager_inputs);
    outcome.suite = suite;
    if let (conformance::Verdict::Fail(Failure::Unspecified(_)), Some(_), None) =
        (&found.verdict, outcome.failure, &args.suites.suite)
    {
        let script = Script::repeating(&found.trace, args.eager_inputs);
        keep_failure(
            script,
            &mut outcome,
            covering.iter_mut().chain(&mut failures),
        )?;
    }

    let models = ROLES.into_iter().zip(parties.all());
    let models = Vec::from_iter(models.filter_map(|(role, party)| Some((role, &party?.subject))));
    for (role, subject) in &models {
        subject.warn_of_wrap(found.wrapped.iter().find(|it| it.0 == *role).map(|it| it.1));
    }
    report_file.write(|| {
        let run = (Work::new(args, parties, &session).ok()).and_then(|it| it.explain(&found));
        report::conform::html(&args.spec, &models, &outcome, &found.covered, run)
    })?;
    if let Some(file) = junit_file {
        let name = args.suites.suite.as_ref().unwrap_or(&args.spec[0]);
        file.write(junit::report(name.display().to_string(), &outcome))?;
    }
    args.output.print(&outcome)?;
    Ok(outcome.status())
}

/// Reads the models, and checks that the specification has the inputs of a log or a suite.
fn connect(args: &Args, recording: &Recording) -> Result<Parties> {
    let load = |files: &[PathBuf]| {
        let load = || {
            Subject::load(
                files,
                &Constants::default(),
                args.overflow.overflow,
                args.queue.length,
            )
        };
        (!files.is_empty()).then(load).transpose()
    };
    let subjects = [
        load(&args.spec)?,
        load(&args.env)?,
        load(&args.implementation)?,
    ];
    let (named, inputs) = (
        [args.inputs.as_deref(), args.outputs.as_deref()],
        recording.inputs(),
    );
    let parties = Parties::connect(
        subjects,
        named,
        &inputs.map(|it| it.1.messages()).unwrap_or_default(),
    )?;
    if let Some((file, inputs)) = inputs {
        let unknown = inputs
            .0
            .iter()
            .filter(|it| !parties.specification.has_input(it.0));
        if let Some((name, &line)) = unknown.min_by_key(|it| it.1) {
            let known = parties
                .signals
                .iter()
                .filter(|it| it.1 == conformance::Direction::Input);
            let known = Vec::from_iter(known.map(|it| it.0.as_str())).join(", ");
            let message = format!(
                "{} is no input of the specification, which has: {}",
                shortened(name, 60),
                shortened(&known, 200)
            );
            return Err(Error::in_file(file, Some(line), message));
        }
    }
    Ok(parties)
}

/// Gives the outcome its failure as a test, and adds that to each suite.
fn keep_failure<'k>(
    script: Script,
    outcome: &mut Outcome,
    suites: impl Iterator<Item = &'k mut Kept>,
) -> Result<()> {
    let reason = outcome.explanation().to_owned();
    outcome.test = Some(
        SuiteFile::default()
            .add_failure(&reason, script.clone())
            .text
            .clone(),
    );
    for Kept { file, suite } in suites {
        suite.add_failure(&reason, script.clone());
        file.write(suite.to_string())?;
        outcome.saved.push(file.path().display().to_string());
    }
    Ok(())
}

impl Kept {
    fn claim(path: Option<&Path>, outputs: &mut Outputs) -> Result<Option<Self>> {
        let claim = |path| {
            let file = outputs.claim(path)?;
            let suite = match file.has_contents() {
                true => SuiteFile::load(path)?,
                false => SuiteFile::default(),
            };
            Ok(Self { file, suite })
        };
        path.map(claim).transpose()
    }

    /// Writes the covering tests. If they could not be made, the file stays as it is.
    fn cover(&mut self, work: &Work) -> Result<(conformance::Outcome, Option<WrittenSuite>)> {
        let suite = work.generate()?;
        if suite.outcome.verdict != conformance::Verdict::Pass {
            return Ok((suite.outcome, None));
        }
        self.suite.cover_with(&suite.scripts);
        self.file.write(self.suite.to_string())?;
        let written = WrittenSuite::new(
            self.file.path(),
            &work.parties.specification.subject,
            &suite,
        );
        Ok((suite.outcome, Some(written)))
    }
}
