//! The page of `tazo verify`: processes, queries and traces.

use std::collections::BTreeSet;

use tazo_checker::trace::Time;
use tazo_frontend::Model;

use super::automaton::{self, edge_id, location_id};
use super::page::{Drawing, Item, Page, Scene};
use super::run::{self, Cell, Run, Step};
use crate::answer::Answer;
use crate::sweep::Constants;
use crate::text;
use crate::trace::{EdgeView, EndingView, Named, StateView, TraceView};

/// A page shows at most this many processes, and as many variables and clocks.
const MAX_SHOWN: usize = 48;

/// Collects the answers of a command, over all the points of a sweep.
#[derive(Default)]
pub struct Report(Page);

impl Report {
    /// Adds the answers about one model.
    pub fn add(&mut self, model: &Model, constants: &Constants, answers: &[Answer]) {
        let traces: Vec<_> = answers.iter().flat_map(|answer| &answer.trace).collect();
        let processes = shown_processes(model, &traces);
        let mut scene_index = 0;
        if self.0.scenes.is_empty() || !traces.is_empty() {
            scene_index = self.0.scenes.len();
            self.0.scenes.push(scene(model, constants, &processes));
        }
        for answer in answers {
            let chart = |trace| Chart::new(model, trace, &processes).run(answer.trace_title());
            self.0.items.push(Item {
                scene: scene_index,
                run: answer.trace.as_ref().map(chart),
                ..item(constants, answer)
            });
        }
    }

    /// Adds the answer at a point of a sweep that has no model.
    pub fn add_unloaded(&mut self, constants: &Constants, answer: &Answer) {
        self.0.items.push(item(constants, answer));
    }

    pub fn html(self, title: &str, summary: String) -> String {
        let page = Page {
            command: "verify",
            title: title.to_owned(),
            summary,
            ..self.0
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

/// The first few of `0..count`, in order. Those in `preferred` are chosen before the others.
fn choose(count: usize, preferred: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut chosen = BTreeSet::new();
    for index in preferred.chain(0..count) {
        if chosen.len() == MAX_SHOWN.min(count) {
            break;
        }
        chosen.insert(index);
    }
    chosen.into_iter().collect()
}

/// Those that move towards the end of a trace matter most.
pub(super) fn shown_processes(model: &Model, traces: &[&TraceView]) -> Vec<usize> {
    let moving = traces.iter().flat_map(|trace| {
        let edges = trace.steps.iter().rev().flat_map(|step| &step.edges);
        edges.filter_map(|edge| trace.initial.locations.index_of(&edge.process))
    });
    choose(model.network().processes.len(), moving)
}

pub(super) fn scene(model: &Model, constants: &Constants, processes: &[usize]) -> Scene {
    let all = &model.network().processes;
    let drawing = |&index: &usize| Drawing {
        title: constants.label(&all[index].name),
        figure: automaton::draw(model, index),
    };
    Scene {
        drawings: processes.iter().map(drawing).collect(),
        remark: match all.len() - processes.len() {
            0 => String::new(),
            omitted => format!("Not shown: {}.", text::count(omitted, "more process")),
        },
    }
}

/// A trace, and the indices of what is shown of each state.
struct Chart<'a> {
    model: &'a Model,
    trace: &'a TraceView,
    processes: &'a [usize],
    variables: Vec<usize>,
    clocks: Vec<usize>,
}

impl<'a> Chart<'a> {
    fn new(model: &'a Model, trace: &'a TraceView, processes: &'a [usize]) -> Self {
        let changed = trace.transitions().flat_map(|(before, step)| {
            let pairs = before
                .variables
                .values
                .iter()
                .zip(&step.state.variables.values);
            (pairs.enumerate()).filter_map(|(index, (old, new))| (old != new).then_some(index))
        });
        let set = trace.transitions().flat_map(|(before, step)| {
            let pairs = before.clocks.values.iter().zip(&step.state.clocks.values);
            let pairs = pairs.enumerate();
            pairs.filter_map(|(index, (old, new))| (old.0 + step.delay.0 != new.0).then_some(index))
        });
        Self {
            model,
            trace,
            processes,
            variables: choose(trace.initial.variables.values.len(), changed),
            clocks: choose(trace.initial.clocks.values.len(), set),
        }
    }

    fn run(&self, title: &str) -> Run {
        let trace = self.trace;
        let (shown, omitted) = run::shown(trace.steps.len());
        let skipped = &trace.steps[..shown.start];
        let mut now: Time = skipped.iter().map(|step| step.delay.0).sum();
        let start = skipped.last().map_or(&trace.initial, |step| &step.state);
        let mut first = self.step(shown.start, now, start);
        for (cell, &process) in first.cells.iter_mut().zip(self.processes) {
            cell.place = start.locations.values[process].to_string();
        }
        let mut steps = vec![first];
        for index in shown {
            let taken = &trace.steps[index];
            now += taken.delay.0;
            let mut step = self.step(index + 1, now, &taken.state);
            if taken.delay.0 != Time::ZERO {
                step.delay = taken.delay.to_string();
            }
            step.starts_loop =
                matches!(trace.ending, EndingView::Loop { loop_start, .. } if loop_start == index);
            self.add_edges(&mut step, &taken.edges);
            steps.push(step);
        }
        let name = |&index: &usize| self.model.network().processes[index].name.clone();
        Run {
            title: title.to_owned(),
            lifelines: self.processes.iter().map(name).collect(),
            steps,
            ending: format!("{omitted}{}", trace.ending),
        }
    }

    fn step(&self, number: usize, now: Time, state: &StateView) -> Step {
        let occupied = self.processes.iter().filter_map(|&process| {
            let mut all = self.model.network().processes[process].locations.iter();
            let index = all.position(|it| it.name == *state.locations.values[process])?;
            Some(location_id(process, index))
        });
        Step {
            number,
            time: now.to_string(),
            lit: occupied.collect(),
            cells: vec![Cell::default(); self.processes.len()],
            state: run::state(&[
                ("Locations", pick(&state.locations, self.processes)),
                ("Variables", pick(&state.variables, &self.variables)),
                ("Clocks", pick(&state.clocks, &self.clocks)),
            ]),
            ..Step::default()
        }
    }

    /// The first edge is the sender's.
    fn add_edges(&self, step: &mut Step, edges: &[EdgeView]) {
        let mut columns = Vec::new();
        for edge in edges {
            let process = self.trace.initial.locations.index_of(&edge.process);
            let Some(column) = self.processes.iter().position(|&it| Some(it) == process) else {
                continue;
            };
            (step.lit).push(edge_id(self.processes[column], edge.index as usize));
            let cell = &mut step.cells[column];
            cell.place.clone_from(&edge.to);
            let sync = edge.sync.iter().filter(|it| !it.ends_with('?')).cloned();
            let chosen = (edge.select.iter()).map(|(name, value)| format!("{name}: {value}"));
            cell.event = sync.chain(chosen).collect::<Vec<_>>().join(", ");
            columns.push(column);
        }
        if let [sender, receivers @ ..] = &columns[..]
            && self.model.network().processes[self.processes[*sender]].name == edges[0].process
        {
            step.send(*sender, receivers);
        }
    }
}

fn pick(named: &Named<impl ToString>, indices: &[usize]) -> Vec<(String, String)> {
    let entry = |&index: &usize| (named.name(index).into(), named.values[index].to_string());
    indices.iter().map(entry).collect()
}
