//! `tazo conform`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::ArgGroup;
use tazo_analysis::run::Exact;
use tazo_analysis::sweep::Constants;
use tazo_analysis::{Error, Result, Status};
use tazo_checker::conformance::{self, InvalidParty, Party, Role, Testing};
use tazo_checker::trace::Time;
use tazo_checker::{Options, Overflow};

use crate::args::{LimitArgs, OutputArgs, OverflowArgs, parse_duration};
use crate::conform::outcome::{Coverage, Effort, Outcome};
use crate::conform::protocol::{Runner, in_units};
use crate::conform::wiring::{self, Wired};
use crate::output::Outputs;
use crate::progress;
use crate::report::{self, ReportArgs};
use crate::subject::{self, Subject};

const REAL_TESTS: u64 = 3;
const REAL_STEPS: u64 = 20;
const TOLERANCE: Duration = Duration::from_millis(50);
const START_UP: Duration = Duration::from_millis(300);

/// Check that a model or a running program keeps to a timed specification (rtioco)
#[derive(clap::Args)]
#[command(group(ArgGroup::new("subject").required(true)))]
#[command(after_help = "\
Examples:
  cd models/coffee
  tazo conform --spec machine.puml --env environment.puml --impl faulty-machine.puml
  tazo conform --spec machine.puml --env any-customer.puml -- python3 machine.py
  tazo conform --spec machine.puml --time-unit 10ms -- python3 machine.py --time-unit 0.01")]
pub struct Args {
    /// The specification: activities (FILE, or FILE#ACTIVITY) or automata; may be repeated
    #[arg(long, value_name = "FILE", required = true)]
    spec: Vec<PathBuf>,
    /// The environment [default: any input at any time]
    #[arg(long, value_name = "FILE")]
    env: Vec<PathBuf>,
    /// A model of the implementation, to check exhaustively
    #[arg(long = "impl", value_name = "FILE", group = "subject")]
    implementation: Vec<PathBuf>,
    /// The input signals or channels [default: those that the specification only receives]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    inputs: Option<Vec<String>>,
    /// The output signals or channels [default: those that the specification only sends]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    outputs: Option<Vec<String>>,
    /// The program to test, and its arguments
    #[arg(last = true, value_name = "COMMAND", group = "subject")]
    command: Vec<OsString>,
    #[command(flatten)]
    overflow: OverflowArgs,
    #[command(flatten)]
    testing: TestingArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Testing a program")]
struct TestingArgs {
    /// How often the program is started [default: 100; in real time 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    tests: Option<u64>,
    /// The most waits in one test [default: 100; in real time 20]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    steps: Option<u64>,
    /// Seeds every random choice
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    /// In virtual time, how long an answer may take before the program counts as hung
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = parse_duration)]
    answer_limit: Duration,
    /// Test in real time, with this as one unit of the model's time, such as 10ms
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, requires = "command")]
    time_unit: Option<Duration>,
    /// In real time, how far a signal may be from when it is seen [default: 50ms]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, requires = "time_unit")]
    tolerance: Option<Duration>,
    /// In real time, how long the program may take to start [default: 300ms]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, requires = "time_unit")]
    start_up: Option<Duration>,
}

impl TestingArgs {
    fn testing(&self) -> Result<Testing> {
        let mut testing = Testing::default();
        if let Some(unit) = self.time_unit {
            if !(Duration::from_micros(1)..=Duration::from_secs(86_400)).contains(&unit) {
                return Err(Error::Usage(
                    "--time-unit must be from 1us to a day".to_owned(),
                ));
            }
            (testing.tests, testing.steps, testing.is_virtual) = (REAL_TESTS, REAL_STEPS, false);
            let least = Time::new(1, 1000);
            testing.tolerance = in_units(self.tolerance.unwrap_or(TOLERANCE), unit).max(least);
            testing.start_up = in_units(self.start_up.unwrap_or(START_UP), unit);
        }
        testing.tests = self.tests.unwrap_or(testing.tests);
        testing.steps = self.steps.unwrap_or(testing.steps);
        Ok(testing)
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let models = [&args.spec, &args.env, &args.implementation].into_iter();
    let models = models.flatten().map(|it| subject::split(it).0);
    let inputs = models.chain(args.command.iter().map(PathBuf::from));
    let report_file = args.report.claim(&mut Outputs::sparing(inputs))?;
    let session = args.limits.search().session();
    let load =
        |files: &[PathBuf]| Subject::load(files, &Constants::default(), args.overflow.overflow);
    let specification = session.within(|| load(&args.spec))??;
    let interface = wiring::interface(
        &specification,
        args.inputs.as_deref(),
        args.outputs.as_deref(),
    )?;
    let specification =
        session.within(|| Wired::new(specification, Role::Specification, &interface))??;
    let wire = |files: &[PathBuf], role| {
        let wired = || Wired::new(load(files)?, role, &interface);
        (!files.is_empty())
            .then(|| session.within(wired)?)
            .transpose()
    };
    let environment = wire(&args.env, Role::Environment)?;
    let implementation = wire(&args.implementation, Role::Implementation)?;
    let parties = [
        Some(&specification),
        environment.as_ref(),
        implementation.as_ref(),
    ];
    // The parties run under one rule, so results wrap only if they do in each.
    let mut rules = parties
        .iter()
        .flatten()
        .map(|it| it.subject.model().overflow());
    let overflow = (rules.find(|&it| it != Overflow::Wrap)).unwrap_or(Overflow::Wrap);
    let overflow = args.overflow.overflow.unwrap_or(overflow);

    let (started, outside) = (Instant::now(), environment.as_ref().map(Wired::party));
    let (found, effort) = match &implementation {
        Some(implementation) => {
            let (allowed, judged) = (specification.party(), implementation.party());
            let found = progress::shown(&session, |session| {
                let mut options = session.options();
                options.overflow = overflow;
                conformance::check(&allowed, outside.as_ref(), &judged, &options).map_err(refused)
            })?;
            let explored = found.steps;
            (found, Effort::Exhaustive { explored })
        }
        None => progress::shown(&session, |session| {
            let mut options = session.options();
            (options.overflow, options.seed) = (overflow, args.testing.seed);
            test(args, &specification, outside.as_ref(), &options)
        })?,
    };
    let outcome = Outcome::new(
        &found,
        parties,
        interface.signals(),
        effort,
        started.elapsed().as_secs_f64(),
    );
    let roles = [Role::Specification, Role::Environment, Role::Implementation];
    let models =
        (roles.into_iter().zip(parties)).filter_map(|(role, party)| Some((role, &party?.subject)));
    let models: Vec<_> = models.collect();
    for (role, party) in roles.into_iter().zip(parties) {
        let wrapped = found.wrapped.iter().find(|it| it.0 == role).map(|it| it.1);
        party.inspect(|party| party.subject.warn_of_wrap(wrapped));
    }
    report_file.write(|| {
        let (testing, mut options) = (
            args.testing.testing().unwrap_or_default(),
            session.options(),
        );
        options.overflow = overflow;
        let run = conformance::explain(&specification.party(), &found, &testing, &options);
        report::conform::html(&args.spec, &models, &outcome, &found.covered, run)
    })?;
    args.output.print(&outcome)?;
    Ok(outcome.status())
}

fn test(
    args: &Args,
    specification: &Wired,
    environment: Option<&Party<'_>>,
    options: &Options,
) -> Result<(conformance::Outcome, Effort)> {
    let (testing, settings) = (args.testing.testing()?, &args.testing);
    let (unit, patience) = (settings.time_unit, settings.answer_limit);
    let mut runner = Runner::new(&args.command, unit, patience, options.time_limit);
    let allowed = specification.party();
    let found = conformance::test(&allowed, environment, &mut runner, &testing, options);
    if let Some(error) = runner.failure.take() {
        return Err(Error::io("start", &args.command[0])(error));
    }
    let found = found.map_err(refused)?;
    let effort = Effort::Online {
        seed: settings.seed,
        tests: found.tests,
        steps: found.steps,
        tolerance: settings.time_unit.map(|_| Exact(testing.tolerance)),
        coverage: Coverage::new(&specification.subject, &found.covered),
    };
    Ok((found, effort))
}

fn refused(error: InvalidParty) -> Error {
    Error::Network(error.to_string())
}
