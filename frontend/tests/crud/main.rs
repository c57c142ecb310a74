//! The data-lifecycle check, through the public API.

mod generate;
mod plain;
mod random;
mod rules;
mod storyboard;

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
