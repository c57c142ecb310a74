//! The page of `tazo verify`: processes, queries and traces.

use std::collections::HashMap;

use tazo_analysis::Answer;
use tazo_analysis::run::{EdgeView, Named, RunView, TraceView};
use tazo_analysis::sweep::Constants;
use tazo_checker::network::ProcessId;
use tazo_checker::trace::Time;
use tazo_frontend::Model;

use super::automaton::{self, edge_id, location_id};
use super::explorer::{Explorer, Item};
use super::page::Page;
use super::run::{Entry, EntryId, EntryKind, Move, Run, WrittenRun};
use crate::html::Html;

/// Collects the answers of a command, over all the points of a sweep.
#[derive(Default)]
pub struct Report(Explorer);

impl Report {
    /// Adds the answers about one model.
    pub fn add(&mut self, model: &Model, constants: &Constants, answers: &[&Answer]) {
        let mut scene = 0;
        if !self.0.has_scene() || answers.iter().any(|answer| answer.trace.is_some()) {
            scene = self.0.begin_scene(constants.to_string());
            add_drawings(&mut self.0, model, str::to_owned);
        }
        self.0.items.extend(answers.iter().map(|answer| Item {
            scene,
            run: (answer.trace.as_ref()).and_then(|trace| run(answer.trace_title(), trace)),
            ..item(constants, answer)
        }));
    }

    /// Adds the answer at a point of a sweep that has no model.
    pub fn add_unloaded(&mut self, constants: &Constants, answer: &Answer) {
        self.0.items.push(item(constants, answer));
    }

    pub fn html(self, title: &str, summary: String) -> Html {
        let page = Page {
            command: "verify",
            title: title.to_owned(),
            summary,
            explorer: self.0,
        };
        page.html()
    }
}

fn item(constants: &Constants, answer: &Answer) -> Item {
    let mut item = Item::query(answer);
    if !constants.is_empty() {
        item.details.insert(0, constants.to_string());
    }
    item
}

/// Adds a drawing for each process, in order.
pub(super) fn add_drawings(explorer: &mut Explorer, model: &Model, title: impl Fn(&str) -> String) {
    let mut figures = HashMap::new();
    for (id, process) in (0..).map(ProcessId).zip(&model.network().processes) {
        let draw = || automaton::draw(model, id).map(|it| explorer.add_figure(it));
        let figure = *figures.entry(model.template(id)).or_insert_with(draw);
        explorer.add_drawing(title(&process.name), figure);
    }
}

/// A trace, with a lifeline for each process. The scene starts with the drawings of those.
pub(super) fn run(title: &str, trace: &TraceView) -> Option<WrittenRun> {
    let (mut run, start) = (Run::new(title), &trace.initial);
    run.begin_start(Time::ZERO);
    let locations = add_entries(&mut run, &start.locations, EntryKind::Location);
    let variables = add_entries(&mut run, &start.variables, EntryKind::Variable);
    let clocks = add_entries(&mut run, &start.clocks, EntryKind::Clock);
    let mut processes = HashMap::new();
    for (index, (name, location)) in start.locations.iter().enumerate() {
        let lifeline = run.lifeline(name, Some(index));
        run.add_move(lifeline, arrival(location));
        processes.insert(name, (lifeline, locations[index]));
    }
    for moment in trace.moments() {
        let state = &moment.step.state;
        run.begin_step(moment.time, moment.starts_loop);
        // A trace from a batch's results file may have been edited, and name what its start lacks.
        for edge in &moment.step.edges {
            if let Some(&(lifeline, location)) = processes.get(&edge.process) {
                run.add_move(lifeline, along(edge));
                run.set(location, &edge.to);
            }
        }
        for index in (trace.changed_variables(moment.index)).filter(|&it| it < variables.len()) {
            run.set(variables[index], state.variables.values[index]);
        }
        for index in (trace.changed_clocks(moment.index)).filter(|&it| it < clocks.len()) {
            run.set(clocks[index], state.clocks.values[index]);
        }
    }
    run.ending = trace.ending.to_string();
    run.finish()
}

fn add_entries(run: &mut Run, named: &Named<impl ToString>, kind: EntryKind) -> Vec<EntryId> {
    let add = |(name, value): (&String, &_)| {
        let entry = run.entry(Entry::new(name, kind));
        run.set(entry, ToString::to_string(value));
        entry
    };
    named.iter().map(add).collect()
}

/// The move that leaves a process in a location.
pub(super) fn arrival(location: &str) -> Move {
    Move {
        place: location.to_owned(),
        held: vec![location_id(location)],
        ..Move::default()
    }
}

/// The move along an edge. The chart's arrow tells what a receiver takes.
pub(super) fn along(edge: &EdgeView) -> Move {
    let sync = edge.sync.iter().filter(|it| !it.ends_with('?')).cloned();
    let chosen = (edge.select.iter()).map(|(name, value)| format!("{name}: {value}"));
    Move {
        event: Vec::from_iter(sync.chain(chosen)).join(", "),
        taken: vec![edge_id(edge.index as usize)],
        ..arrival(&edge.to)
    }
}
