//! The data-lifecycle check, through the public API.

mod generate;
mod lifecycles;
mod navigation;
mod plain;
mod random;
mod rules;
mod storyboard;
mod wording;

use tazo_checker::Options;
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::crud::{Outcome, Settings, UseCases};

/// Wraps each text in a diagram. ` / ` starts a line, and the first statement is on line 2.
fn diagrams(bodies: &[&str]) -> Diagrams {
    let wrap = |body: &&str| format!("@startuml\n{}\n@enduml\n", body.replace(" / ", "\n"));
    Diagrams::parse("test", String::from_iter(bodies.iter().map(wrap))).unwrap()
}

fn options() -> Options {
    let mut options = Options::default();
    options.threads = 1;
    options
}

fn check(diagrams: &Diagrams, settings: &Settings) -> Outcome {
    UseCases::new(diagrams, settings).unwrap().check(&options())
}

/// Such as `violation@4 stuck@6`. Nothing may be in doubt.
#[track_caller]
fn findings_with(settings: &Settings, bodies: &[&str]) -> String {
    let diagrams = diagrams(bodies);
    let outcome = check(&diagrams, settings);
    assert_eq!(outcome.doubts, []);
    let each = outcome.findings.iter().map(|it| {
        format!(
            "{}@{}",
            it.kind, diagrams.activities[it.activity][it.node].origin.line
        )
    });
    Vec::from_iter(each).join(" ")
}

#[track_caller]
fn findings(bodies: &[&str]) -> String {
    findings_with(&Settings::default(), bodies)
}
