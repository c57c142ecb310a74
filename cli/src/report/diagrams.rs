//! The page of the commands that check UML: diagrams, findings and their paths.

use std::collections::HashMap;
use std::path::PathBuf;

use indexmap::IndexSet;
use tazo_checker::trace::Time;
use tazo_frontend::Diagnostic;
use tazo_frontend::uml::{Diagrams, Finding, NodeId, Visit};

use super::activity::{self, edge_id, node_id};
use super::page::{self, Drawing, Item, Page, Scene};
use super::run::{self, Cell, Run, Step};
use crate::error::Message;
use crate::timed::{TimedAnswer, Times};

/// Collects what a command found in some diagrams.
pub struct Report<'a> {
    diagrams: &'a Diagrams,
    page: Page,
}

impl<'a> Report<'a> {
    /// Draws the diagrams, and lists the findings with the warnings last.
    pub fn new(command: &'static str, diagrams: &'a Diagrams, findings: &[Finding]) -> Self {
        let mut findings: Vec<_> = findings.iter().collect();
        findings.sort_by_key(|finding| finding.kind.is_warning());
        let mut tones = HashMap::new();
        for finding in &findings {
            (tones.entry((finding.activity, finding.node))).or_insert(tone(finding));
        }
        let scene = Scene {
            drawings: drawings(diagrams, &tones),
            ..Scene::default()
        };
        let page = Page {
            command,
            scenes: vec![scene],
            items: findings.iter().map(|it| item(diagrams, it)).collect(),
            ..Page::default()
        };
        Self { diagrams, page }
    }

    /// Lists a query, with the run that shows its verdict.
    pub fn add_query(&mut self, TimedAnswer { answer, run }: &TimedAnswer) {
        let run = run.as_ref().and_then(|run| {
            let mut chart = chart(self.diagrams, answer.trace_title(), &run.visits)?;
            chart.ending += &run.ending;
            Some(chart)
        });
        self.page.items.push(Item {
            run,
            ..Item::query(answer)
        });
    }

    /// Lists an invalid evaluation, with the run that leads to it.
    pub fn add_fault(&mut self, fault: &Diagnostic, trace: &[Visit]) {
        self.page.items.push(Item {
            tone: "bad",
            badge: "error".to_owned(),
            text: Message::from(fault).message,
            run: chart(self.diagrams, "Path", trace),
            ..Item::default()
        });
    }

    /// Lists when an activity ends.
    pub fn add_times(&mut self, times: &Times) {
        let (earliest, latest) = (&times.earliest, &times.latest);
        self.page.items.push(Item {
            tone: page::tone(times.status),
            badge: "end time".to_owned(),
            text: format!("{}: earliest {earliest}, latest {latest}", times.activity),
            details: times.reason.iter().cloned().collect(),
            ..Item::default()
        });
    }

    /// Lists what was not understood or decided, and what may not say what its author meant.
    pub fn add_remarks(&mut self, doubts: &[Message], warnings: &[Message]) {
        for (badge, messages) in [("unknown", doubts), ("warning", warnings)] {
            self.page.items.extend(messages.iter().map(|it| Item {
                tone: "warning",
                badge: badge.to_owned(),
                text: it.message.clone(),
                ..Item::default()
            }));
        }
    }

    pub fn html(self, files: &[PathBuf], summary: String) -> String {
        let page = Page {
            title: super::title(files),
            summary,
            ..self.page
        };
        page.html()
    }
}

/// `tones` has the CSS class of each defective node.
pub(super) fn drawings(
    diagrams: &Diagrams,
    tones: &HashMap<(usize, NodeId), &'static str>,
) -> Vec<Drawing> {
    let activities = diagrams.activities.iter().enumerate();
    let activities = activities.map(|(index, activity)| Drawing {
        title: activity.name.clone(),
        figure: activity::draw(index, activity, |node| tones.get(&(index, node)).copied()),
    });
    let machines = diagrams.state_machines.iter().map(|machine| Drawing {
        title: format!("States of {}", machine.name),
        figure: activity::draw_machine(machine),
    });
    activities.chain(machines).collect()
}

fn tone(finding: &Finding) -> &'static str {
    match finding.kind.is_warning() {
        true => "warning",
        false => "bad",
    }
}

fn item(diagrams: &Diagrams, finding: &Finding) -> Item {
    let activity = &diagrams.activities[finding.activity];
    Item {
        tone: tone(finding),
        badge: finding.kind.name().to_owned(),
        text: finding.message.clone(),
        details: vec![
            activity.name.clone(),
            activity[finding.node].origin.to_string(),
        ],
        culprit: node_id(finding.activity, finding.node),
        run: chart(diagrams, "Path", &finding.trace),
        ..Item::default()
    }
}

/// A lifeline for each activity that takes part.
fn chart(diagrams: &Diagrams, title: &str, trace: &[Visit]) -> Option<Run> {
    let (shown, ending) = run::shown(trace.len());
    let activities = trace[shown.clone()].iter().map(|visit| visit.activity);
    let activities: IndexSet<_> = activities.collect();
    let step = |index: usize| {
        let visit = &trace[index];
        let before = trace[..index].last().and_then(|before| before.time);
        let delay = visit.time.map(|now| now - before.unwrap_or(Time::ZERO));
        let cell = |&activity: &usize| match activity == visit.activity {
            true => Cell {
                place: diagrams.activities[activity][visit.node].title().to_owned(),
                event: visit.event.clone(),
                ..Cell::default()
            },
            false => Cell::default(),
        };
        let edge = visit.edge.map(|edge| edge_id(visit.activity, edge));
        let shown = |time: Option<Time>| time.map(|it| it.to_string()).unwrap_or_default();
        Step {
            number: index + 1,
            time: shown(visit.time),
            delay: shown(delay.filter(|&delay| delay != Time::ZERO)),
            lit: edge
                .into_iter()
                .chain([node_id(visit.activity, visit.node)])
                .collect(),
            cells: activities.iter().map(cell).collect(),
            state: run::state(&[("Values", visit.values.clone())]),
            ..Step::default()
        }
    };
    let name = |&activity: &usize| diagrams.activities[activity].name.clone();
    (!trace.is_empty()).then(|| Run {
        title: title.to_owned(),
        lifelines: activities.iter().map(name).collect(),
        steps: shown.map(step).collect(),
        ending,
    })
}
