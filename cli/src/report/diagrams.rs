//! The page of the commands that check UML: diagrams, findings and their paths.

use std::collections::HashMap;
use std::path::PathBuf;

use tazo_analysis::Message;
use tazo_analysis::timed::{FaultView, TimedAnswer, Times};
use tazo_frontend::uml::timed::Translation;
use tazo_frontend::uml::{Diagrams, Finding, NodeId};

use super::activity::{self, Decoration, node_id};
use super::explorer::{self, Explorer, Item, Mark};
use super::page::{self, Page};
use super::path::Paths;
use crate::html::Html;

/// What a page adds to nodes, each given with the index of its activity.
pub(super) type Decorations = HashMap<(usize, NodeId), Decoration>;

/// Collects what a command found in some diagrams.
pub struct Report<'a> {
    command: &'static str,
    paths: Paths<'a>,
    explorer: Explorer,
}

impl<'a> Report<'a> {
    /// The page of `tazo timed`. Diagrams without an activity have no translation.
    pub fn timed(
        diagrams: &'a Diagrams,
        translation: Option<&Translation>,
        findings: &[Finding],
    ) -> Self {
        Self::new(
            "timed",
            Paths::new(diagrams, translation),
            findings,
            Decorations::new(),
        )
    }

    /// Draws the diagrams, and lists the findings with the warnings last.
    pub(super) fn new(
        command: &'static str,
        paths: Paths<'a>,
        findings: &[Finding],
        mut decorations: Decorations,
    ) -> Self {
        let mut findings: Vec<_> = findings.iter().collect();
        findings.sort_by_key(|finding| finding.kind.is_warning());
        for finding in &findings {
            let decoration = decorations.entry((finding.activity, finding.node));
            decoration.or_default().classes.push(tone(finding));
        }
        let mut explorer = Explorer::default();
        explorer.begin_scene(String::new());
        add_drawings(&mut explorer, paths.diagrams, &decorations, str::to_owned);
        explorer.items = findings.iter().map(|it| item(&paths, it)).collect();
        Self {
            command,
            paths,
            explorer,
        }
    }

    /// Lists a query, with the run that shows its verdict.
    pub fn add_query(&mut self, TimedAnswer { answer, run, .. }: &TimedAnswer) {
        let run = run.as_ref().and_then(|run| {
            let mut written = self.paths.run(answer.trace_title(), &run.visits);
            written.ending.clone_from(&run.ending);
            written.finish()
        });
        self.explorer.items.push(Item {
            run,
            ..Item::query(answer)
        });
    }

    /// Lists an invalid evaluation, with the run that leads to it.
    pub fn add_fault(&mut self, fault: &FaultView) {
        self.explorer.items.push(Item {
            tone: "bad",
            badge: "error".to_owned(),
            text: fault.message.message.clone(),
            run: self.paths.run("Path", &fault.visits).finish(),
            ..Item::default()
        });
    }

    /// Lists when an activity ends.
    pub fn add_times(&mut self, times: &Times) {
        let (earliest, latest) = (&times.earliest, &times.latest);
        self.explorer.items.push(Item {
            tone: explorer::tone(times.status),
            badge: "end time".to_owned(),
            text: format!("{}: earliest {earliest}, latest {latest}", times.activity),
            details: times.reason.iter().cloned().collect(),
            ..Item::default()
        });
    }

    /// Lists what was not understood or decided, and what may not say what its author meant.
    pub fn add_remarks(&mut self, doubts: &[Message], warnings: &[Message]) {
        for (badge, messages) in [("unknown", doubts), ("warning", warnings)] {
            self.explorer.items.extend(messages.iter().map(|it| Item {
                tone: "warning",
                badge: badge.to_owned(),
                text: it.message.clone(),
                ..Item::default()
            }));
        }
    }

    pub fn html(self, files: &[PathBuf], summary: String) -> Html {
        self.page(files, summary).html()
    }

    pub(super) fn page(self, files: &[PathBuf], summary: String) -> Page {
        Page {
            command: self.command,
            title: page::title(files),
            summary,
            explorer: self.explorer,
        }
    }
}

/// Adds a drawing for each activity, in order, and then one for each state machine.
pub(super) fn add_drawings(
    explorer: &mut Explorer,
    diagrams: &Diagrams,
    decorations: &Decorations,
    title: impl Fn(&str) -> String,
) {
    let activities = (0..).zip(&diagrams.activities).map(|(index, activity)| {
        let decoration = |node| decorations.get(&(index, node)).cloned().unwrap_or_default();
        (activity.name.clone(), activity::draw(activity, decoration))
    });
    let machines = (diagrams.state_machines.iter())
        .map(|it| (format!("States of {}", it.name), activity::draw_machine(it)));
    for (name, figure) in activities.chain(machines) {
        let figure = figure.map(|it| explorer.add_figure(it));
        explorer.add_drawing(title(&name), figure);
    }
}

fn tone(finding: &Finding) -> &'static str {
    match finding.kind.is_warning() {
        true => "warning",
        false => "bad",
    }
}

fn item(paths: &Paths, finding: &Finding) -> Item {
    let activity = &paths.diagrams.activities[finding.activity];
    Item {
        tone: tone(finding),
        badge: finding.kind.name().to_owned(),
        text: finding.message.clone(),
        details: vec![
            activity.name.clone(),
            activity[finding.node].origin.to_string(),
        ],
        marks: vec![Mark {
            drawing: finding.activity,
            part: node_id(finding.node),
            class: "culprit",
        }],
        run: paths.run("Path", &finding.trace).finish(),
        ..Item::default()
    }
}
