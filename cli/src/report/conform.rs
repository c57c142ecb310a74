//! The page of `tazo conform`: the models, and the signals that passed between the two sides.

use std::collections::HashMap;
use std::path::PathBuf;

use tazo_checker::trace::Time;

use super::page::{Drawing, Item, Page, Scene, tone};
use super::run::{self, Cell, Run, Step};
use super::{automata, diagrams};
use crate::conform::outcome::{Outcome, Verdict};
use crate::subject::Subject;
use crate::sweep::Constants;
use crate::timeline::{Kind, Moment};

/// The lifelines.
const ENVIRONMENT: usize = 0;
const IMPLEMENTATION: usize = 1;

/// `models` has each model that was given, after the name of its role.
pub fn html(specification: &[PathBuf], models: &[(&str, &Subject)], outcome: &Outcome) -> String {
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

fn chart(outcome: &Outcome) -> Option<Run> {
    let moments = &outcome.trace.steps;
    let (shown, mut ending) = run::shown(moments.len());
    if let Some(allowed) = &outcome.allowed {
        ending += &format!("Allowed instead:\n{allowed}");
    }
    let title = match outcome.verdict {
        Verdict::Fail => "Counter-example",
        _ => "Last run",
    };
    (!moments.is_empty()).then(|| Run {
        title: title.to_owned(),
        lifelines: ["Environment", "Implementation"].map(String::from).into(),
        steps: shown.map(|it| step(it + 1, &moments[it])).collect(),
        ending,
    })
}

fn step(number: usize, moment: &Moment) -> Step {
    let mut step = Step {
        number,
        time: moment.time.to_string(),
        cells: vec![Cell::default(); 2],
        state: run::state(&[]),
        ..Step::default()
    };
    if moment.delay.0 != Time::ZERO {
        step.delay = moment.delay.to_string();
    }
    let (sender, receiver) = match moment.kind {
        Kind::Input => (ENVIRONMENT, IMPLEMENTATION),
        _ => (IMPLEMENTATION, ENVIRONMENT),
    };
    match &moment.signal {
        Some(signal) => {
            step.cells[sender].event.clone_from(signal);
            step.send(sender, &[receiver]);
        }
        None => step.cells[sender].place = "no output".to_owned(),
    }
    step
}
