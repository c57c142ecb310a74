//! The options of `tazo conform`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::ArgGroup;
use tazo_analysis::{Error, Result};
use tazo_checker::conformance::Testing;
use tazo_checker::trace::Time;

use crate::args::{LimitArgs, OutputArgs, OverflowArgs, QueueArgs, parse_duration};
use crate::conform::protocol::in_units;
use crate::report::ReportArgs;

const REAL_TESTS: u64 = 3;
const REAL_STEPS: u64 = 20;
const TOLERANCE: Duration = Duration::from_millis(50);
const START_UP: Duration = Duration::from_millis(300);
const SHRINK_RUNS: u64 = 200;

/// Check that a model or a running program keeps to a timed specification (rtioco)
#[derive(clap::Args)]
#[command(group(ArgGroup::new("subject").args(["implementation", "command", "log"])))]
#[command(group(ArgGroup::new("observed").args(["command", "log"])))]
#[command(group(ArgGroup::new("work").args(["implementation", "command", "log", "write_suite"]).required(true).multiple(true)))]
#[command(after_help = "\
Examples:
  cd models/coffee
  tazo conform --spec machine.puml --env environment.puml --impl faulty-machine.puml
  tazo conform --spec machine.puml --env any-customer.puml -- python3 machine.py
  tazo conform --spec machine.puml --time-unit 10ms -- python3 machine.py --time-unit 0.01
  cd ../sender
  tazo conform --spec sender.puml --eager-inputs --write-suite sender.suite
  tazo conform --spec sender.puml --suite sender.suite --junit sender.xml -- python3 sender.py")]
pub struct Args {
    /// The specification: activities (FILE, or FILE#ACTIVITY) or automata; may be repeated
    #[arg(long, value_name = "FILE", required = true)]
    pub(super) spec: Vec<PathBuf>,
    /// The environment [default: any input at any time]
    #[arg(long, value_name = "FILE")]
    pub(super) env: Vec<PathBuf>,
    /// A model of the implementation, to check exhaustively
    #[arg(long = "impl", value_name = "FILE")]
    pub(super) implementation: Vec<PathBuf>,
    /// The input signals or channels [default: those that the specification only receives]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub(super) inputs: Option<Vec<String>>,
    /// The output signals or channels [default: those that the specification only sends]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub(super) outputs: Option<Vec<String>>,
    /// A recorded run, to judge
    #[arg(long, value_name = "FILE")]
    pub(super) log: Option<PathBuf>,
    /// Also give inputs that the specification is not ready for, and expect them to be ignored
    #[arg(long)]
    pub(super) eager_inputs: bool,
    /// The program to test, and its arguments
    #[arg(last = true, value_name = "COMMAND")]
    pub(super) command: Vec<OsString>,
    #[command(flatten)]
    pub(super) queue: QueueArgs,
    #[command(flatten)]
    pub(super) overflow: OverflowArgs,
    #[command(flatten)]
    pub(super) testing: TestingArgs,
    #[command(flatten)]
    pub(super) suites: SuiteArgs,
    #[command(flatten)]
    pub(super) limits: LimitArgs,
    #[command(flatten)]
    pub(super) output: OutputArgs,
    #[command(flatten)]
    pub(super) report: ReportArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Tests to keep")]
pub struct SuiteArgs {
    /// Write tests that cover the specification; the other tests in the file stay
    #[arg(long, value_name = "FILE")]
    pub write_suite: Option<PathBuf>,
    /// Run these tests on the program, in place of choosing tests at random
    #[arg(long, value_name = "FILE", requires = "command")]
    #[arg(conflicts_with_all = ["write_suite", "save_failure", "tests", "steps"])]
    pub suite: Option<PathBuf>,
    /// Add a failure to this suite, as a test
    #[arg(long, value_name = "FILE", requires = "subject")]
    pub save_failure: Option<PathBuf>,
    /// Write the result as JUnit XML, with a case for each test of a suite
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Testing a program")]
pub struct TestingArgs {
    /// How often the program is started [default: 100; in real time 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    tests: Option<u64>,
    /// The most waits in one test [default: 100; in real time 20]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    steps: Option<u64>,
    /// Seeds every random choice
    #[arg(long, value_name = "N", default_value_t)]
    pub seed: u64,
    /// In virtual time, how long an answer may take before the program counts as hung
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = parse_duration)]
    pub answer_limit: Duration,
    /// Test in real time, with this as one unit of the model's time, such as 10ms
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, requires = "observed")]
    pub time_unit: Option<Duration>,
    /// In real time, how far a signal may be from when it is seen [default: 50ms]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, requires = "time_unit")]
    tolerance: Option<Duration>,
    /// In real time, how long the program may take to start [default: 300ms]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, requires = "time_unit")]
    start_up: Option<Duration>,
    /// How often the program may be started again to shorten a failure [default: 200; in real time 0]
    #[arg(long, value_name = "N")]
    shrink_runs: Option<u64>,
}

impl TestingArgs {
    pub fn testing(&self) -> Result<Testing> {
        let mut testing = Testing::default();
        testing.shrink_runs = self.shrink_runs.unwrap_or(if self.time_unit.is_some() {
            0
        } else {
            SHRINK_RUNS
        });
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
