//! The page of the commands that check UML: diagrams, findings and their paths.

use std::collections::HashMap;
use std::path::PathBuf;

use indexmap::IndexMap;
use tazo_analysis::Message;
use tazo_analysis::run::{PathView, VisitView};
use tazo_analysis::timed::{FaultView, TimedAnswer, Times};
use tazo_frontend::uml::{Diagrams, Finding, NodeId, Visit};

use super::activity::{self, edge_id, node_id};
use super::chart::{self, Chart, Row};
use super::page::{self, Drawing, Item, Page, Scene};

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
    pub fn add_query(&mut self, TimedAnswer { answer, run, .. }: &TimedAnswer) {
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
    pub fn add_fault(&mut self, fault: &FaultView) {
        self.page.items.push(Item {
            tone: "bad",
            badge: "error".to_owned(),
            text: fault.message.message.clone(),
            run: chart(self.diagrams, "Path", &fault.visits),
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
fn chart(diagrams: &Diagrams, title: &str, visits: &[Visit]) -> Option<Chart> {
    let path = PathView::unabridged(diagrams, visits);
    let shown = path.steps[chart::first_shown(&path)..].iter();
    let activities: IndexMap<_, _> = shown.map(|it| (it.ids.0, it.at.activity.clone())).collect();
    let fill = |visit: &VisitView, row: &mut Row| {
        let (activity, node, edge) = visit.ids;
        let cell = &mut row.cells[activities.get_index_of(&activity).expect("it takes part")];
        (cell.place, cell.event) = (visit.at.node.clone(), visit.event.clone());
        row.lit.extend(edge.map(|edge| edge_id(activity, edge)));
        row.lit.push(node_id(activity, node));
        row.state = chart::state(&[("Values", visit.values.clone().into_iter().collect())]);
    };
    let lifelines = activities.values().cloned().collect();
    (!visits.is_empty()).then(|| Chart::new(title, lifelines, &path, fill))
}
