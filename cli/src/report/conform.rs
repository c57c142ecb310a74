//! The page of `tazo conform`: the models, and the signals that passed between the two sides.

use std::collections::HashMap;
use std::path::PathBuf;

use tazo_analysis::run::{Observation, ObservationKind};
use tazo_analysis::sweep::Constants;
use tazo_checker::conformance::Role;

use super::chart::{Chart, Row};
use super::page::{Drawing, Item, Page, Scene, tone};
use super::{automata, diagrams};
use crate::conform::outcome::{Outcome, Verdict};
use crate::subject::Subject;

/// The lifelines.
const ENVIRONMENT: usize = 0;
const IMPLEMENTATION: usize = 1;

/// `models` has each model that was given, after its role.
pub fn html(specification: &[PathBuf], models: &[(Role, &Subject)], outcome: &Outcome) -> String {
    let mut all = Scene::default();
    for (role, subject) in models {
        let Scene { drawings, remark } = scene(subject);
        all.drawings.extend(drawings.into_iter().map(|it| Drawing {
            title: format!("{} ({role})", it.title),
            ..it
        }));
        all.remark += &remark;
    }
    let item = Item {
        tone: tone(outcome.status()),
        badge: outcome.verdict.name().to_owned(),
        text: outcome.explanation().to_owned(),
        details: vec![
            format!("inputs: {}", outcome.inputs.join(", ")),
            format!("outputs: {}", outcome.outputs.join(", ")),
        ],
        run: chart(outcome),
        ..Item::default()
    };
    let mut summary = outcome.verdict.name().to_owned();
    if outcome.verdict != Verdict::Fail && !outcome.unused.is_empty() {
        summary += &format!("; never occurred: {}", outcome.unused.join(", "));
    }
    let page = Page {
        command: "conform",
        title: super::title(specification),
        summary,
        scenes: vec![all],
        items: vec![item],
    };
    page.html()
}

fn scene(subject: &Subject) -> Scene {
    match subject {
        Subject::Automata(model) => {
            let processes = automata::shown_processes(model, &[]);
            automata::scene(model, &Constants::default(), &processes)
        }
        Subject::Activities(translation) => Scene {
            drawings: diagrams::drawings(translation.diagrams(), &HashMap::new()),
            ..Scene::default()
        },
    }
}

fn chart(outcome: &Outcome) -> Option<Chart> {
    let title = match outcome.verdict {
        Verdict::Fail => "Counter-example",
        _ => "Last run",
    };
    let lifelines = ["Environment", "Implementation"].map(String::from).into();
    let mut chart = Chart::new(title, lifelines, &outcome.trace, fill);
    if let Some(allowed) = &outcome.allowed {
        chart.ending += &format!("Allowed instead:\n{allowed}");
    }
    (!chart.steps.is_empty()).then_some(chart)
}

fn fill(seen: &Observation, row: &mut Row) {
    let (sender, receiver) = match seen.kind {
        ObservationKind::Input => (ENVIRONMENT, IMPLEMENTATION),
        _ => (IMPLEMENTATION, ENVIRONMENT),
    };
    match &seen.signal {
        Some(signal) => {
            row.cells[sender].event.clone_from(signal);
            row.send(sender, &[receiver]);
        }
        None => row.cells[sender].place = "no output".to_owned(),
    }
}
