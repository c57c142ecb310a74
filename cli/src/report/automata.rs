//! The page of `tazo verify`: processes, queries and traces.

use std::collections::BTreeSet;

use tazo_analysis::Answer;
use tazo_analysis::run::{EdgeView, Named, RunView, StateView, TraceView};
use tazo_analysis::sweep::Constants;
use tazo_checker::trace::Time;
use tazo_frontend::Model;
use tazo_support::text;

use super::automaton::{self, edge_id, location_id};
use super::chart::{self, Cell, Chart, Row};
use super::page::{Drawing, Item, Page, Scene};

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
            let chart =
                |trace| Selection::new(model, trace, &processes).chart(answer.trace_title());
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

/// The processes to draw. Those that move towards the end of a trace matter most.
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
struct Selection<'a> {
    model: &'a Model,
    trace: &'a TraceView,
    processes: &'a [usize],
    variables: Vec<usize>,
    clocks: Vec<usize>,
}

impl<'a> Selection<'a> {
    fn new(model: &'a Model, trace: &'a TraceView, processes: &'a [usize]) -> Self {
        let changed = (0..trace.steps.len()).flat_map(|index| trace.changed_variables(index));
        let set = (0..trace.steps.len()).flat_map(|index| trace.changed_clocks(index));
        Self {
            model,
            trace,
            processes,
            variables: choose(trace.initial.variables.values.len(), changed),
            clocks: choose(trace.initial.clocks.values.len(), set),
        }
    }

    /// A row for the state that the shown steps start from, and then a row for each.
    fn chart(&self, title: &str) -> Chart {
        let name = |&index: &usize| self.model.network().processes[index].name.clone();
        let (trace, lifelines) = (self.trace, self.processes.iter().map(name).collect());
        let mut chart = Chart::new(title, lifelines, trace, |step, row| {
            self.add_state(row, &step.state);
            self.add_edges(row, &step.edges);
        });
        let first = chart::first_shown(trace);
        let (start, before) = (
            trace.state_before(first),
            trace.moments().take(first).last(),
        );
        let cell = |&process: &usize| Cell {
            place: start.locations.values[process].to_string(),
            ..Cell::default()
        };
        let mut row = Row {
            number: first,
            time: (before.and_then(|it| it.time).unwrap_or(Time::ZERO)).to_string(),
            cells: self.processes.iter().map(cell).collect(),
            ..Row::default()
        };
        self.add_state(&mut row, start);
        chart.steps.insert(0, row);
        chart.ending += &trace.ending.to_string();
        chart
    }

    fn add_state(&self, row: &mut Row, state: &StateView) {
        let occupied = self.processes.iter().filter_map(|&process| {
            let mut all = self.model.network().processes[process].locations.iter();
            let index = all.position(|it| it.name == *state.locations.values[process])?;
            Some(location_id(process, index))
        });
        row.lit.extend(occupied);
        row.state = chart::state(&[
            ("Locations", pick(&state.locations, self.processes)),
            ("Variables", pick(&state.variables, &self.variables)),
            ("Clocks", pick(&state.clocks, &self.clocks)),
        ]);
    }

    /// The first edge is the sender's.
    fn add_edges(&self, row: &mut Row, edges: &[EdgeView]) {
        let mut columns = Vec::new();
        for edge in edges {
            let process = self.trace.initial.locations.index_of(&edge.process);
            let Some(column) = self.processes.iter().position(|&it| Some(it) == process) else {
                continue;
            };
            row.lit
                .push(edge_id(self.processes[column], edge.index as usize));
            let cell = &mut row.cells[column];
            cell.place.clone_from(&edge.to);
            let sync = edge.sync.iter().filter(|it| !it.ends_with('?')).cloned();
            let chosen = (edge.select.iter()).map(|(name, value)| format!("{name}: {value}"));
            cell.event = sync.chain(chosen).collect::<Vec<_>>().join(", ");
            columns.push(column);
        }
        if let [sender, receivers @ ..] = &columns[..]
            && self.model.network().processes[self.processes[*sender]].name == edges[0].process
        {
            row.send(*sender, receivers);
        }
    }
}

fn pick(named: &Named<impl ToString>, indices: &[usize]) -> Vec<(String, String)> {
    let entry = |&index: &usize| (named.name(index).into(), named.values[index].to_string());
    indices.iter().map(entry).collect()
}
