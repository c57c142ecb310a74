//! What the fuzz targets give their bytes to. Any panic is a finding.

use std::time::Duration;

use tazo_checker::Options;
use tazo_checker::conformance::{self, Breach, Program, Testing};
use tazo_checker::trace::Time;
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::timed::{self, Translation};

use crate::conform::wiring::Parties;
use crate::conform::{protocol, suite, transcript};
use crate::lines;
use crate::simulate::dialogue::Dialogue;
use crate::simulate::simulator::Simulator;
use crate::subject::Subject;

const SPECIFICATION: &str = "@startuml\ntitle Echo\nstart\nrepeat\n:Ask(n)<\n-> x = 0;\nsplit\n:Stop<
split again\n-> after 1..5/2;\nif (n > 2) then (yes)\n:Reply(n, big)>\nelse (no)\n:Reply(n / 2, small)>
endif\nend split\nrepeat while (x < 2)\nstop\n@enduml";

fn subject() -> Subject {
    let diagrams = Diagrams::parse("echo.puml", SPECIFICATION).expect("it is valid");
    let translation = Translation::new(diagrams, &timed::Options::default());
    Subject::Activities(Box::new(translation.expect("it is valid")))
}

fn options() -> Options {
    let mut options = Options::default();
    options.time_limit = Some(Duration::from_millis(100));
    options
}

fn parties(inputs: &transcript::Inputs) -> Option<Parties> {
    Parties::connect(
        [Some(subject()), None, None],
        [None, None],
        &inputs.messages(),
    )
    .ok()
}

/// A program that answers each wait with its next line, or with `quiet` if it has none left.
struct Canned<'a>(&'a [u8]);

impl Program for Canned<'_> {
    fn start(&mut self) -> Result<(), Breach> {
        Ok(())
    }

    fn input(&mut self, _: &str, now: Time) -> Result<Time, Breach> {
        Ok(now)
    }

    fn wait(&mut self, now: Time, until: Time) -> Result<Option<(String, Time)>, Breach> {
        let line = lines::read(&mut self.0).expect("memory can be read");
        let line = protocol::text(line.unwrap_or(b"quiet".to_vec()))?;
        Ok(protocol::answer(&line, until - now)?.map(|(name, after)| (name, now + after)))
    }

    fn finish(&mut self) -> Result<(), Breach> {
        Ok(())
    }
}

/// Tests a program whose answers are the lines.
pub fn protocol(bytes: &[u8]) {
    thread_local!(static PARTIES: Parties = parties(&Default::default()).expect("it is valid"));
    let mut testing = Testing::default();
    (testing.tests, testing.steps, testing.shrink_runs) = (2, 10, 5);
    PARTIES.with(|parties| {
        let specification = parties.specification.party();
        conformance::test(
            &specification,
            None,
            &mut Canned(bytes),
            &testing,
            &options(),
        )
        .expect("it is valid");
    });
}

/// Reads a log, and judges it.
pub fn log(bytes: &[u8]) {
    let Ok(Ok((events, inputs))) = transcript::decode(bytes).map(|it| transcript::log(&it)) else {
        return;
    };
    if let Some(parties) = parties(&inputs) {
        let specification = parties.specification.party();
        conformance::judge(
            &specification,
            None,
            &events,
            &Testing::default(),
            &options(),
        )
        .expect("it is valid");
    }
}

/// Reads a suite, writes its tests again, and runs them on a silent program.
pub fn suite(bytes: &[u8]) {
    let Ok(Ok(read)) = transcript::decode(bytes).map(|it| suite::SuiteFile::parse(&it)) else {
        return;
    };
    let written = read
        .tests
        .iter()
        .map(|it| suite::Test::new(&it.name, "", it.script.clone()));
    let written = suite::SuiteFile {
        tests: written.collect(),
        ..suite::SuiteFile::default()
    };
    match suite::SuiteFile::parse(&written.to_string()) {
        Ok(again) => assert_eq!(again.scripts(), read.scripts()),
        Err((_, why)) => assert!(why.contains("bytes"), "{why}"),
    }
    if let Some(parties) = parties(&read.inputs) {
        let (specification, testing) = (parties.specification.party(), Testing::default());
        conformance::run(
            &specification,
            None,
            &mut Canned(b""),
            &read.scripts(),
            &testing,
            &options(),
        )
        .expect("it is valid");
    }
}

/// Types the lines at the prompt of a simulation.
pub fn prompt(bytes: &[u8]) {
    thread_local!(static SUBJECT: Subject = subject());
    SUBJECT.with(|subject| {
        let mut run = Simulator::new(subject, 0).expect("it can start");
        Dialogue::new(&mut run, options(), true)
            .hold(bytes, false)
            .expect("memory can be read");
    });
}
