//! A trace in the model's own names. Its fields are the JSON form; [`text`] is for people.

mod named;
mod text;

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize, Serializer};
use tazo_checker::limits::poll;
use tazo_checker::network::{EdgeId, Network, ProcessId, Storage, Variable};
use tazo_checker::trace::{Ending, Move, State, Trace};
use tazo_frontend::{Label, Model};

pub use self::named::Named;
use super::exact::Exact;
use super::moment::{RunView, Timing};
use crate::message::Place;

/// A run of automata.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TraceView {
    /// The state that the run starts in.
    pub initial: StateView,
    /// The steps, in order.
    #[serde(serialize_with = "serialize_steps")]
    pub steps: Vec<StepView>,
    /// What follows the last step.
    #[serde(flatten)]
    pub ending: EndingView,
}

/// A concrete state, in the order of declaration.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StateView {
    /// The location of each process.
    pub locations: Named<Arc<str>>,
    /// The value of each variable.
    pub variables: Named<i32>,
    /// The value of each clock.
    pub clocks: Named<Exact>,
}

/// A delay, then edges taken together, and the result.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepView {
    /// The wait before the edges are taken.
    pub delay: Exact,
    /// The edges, the sender's first. A last step that only waits has none.
    pub edges: Vec<EdgeView>,
    /// The state after the step.
    pub state: StateView,
}

/// An edge, with its labels as they are written.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EdgeView {
    /// The name of the process that moves.
    pub process: String,
    /// The location that the edge leaves.
    pub from: String,
    /// The location that the edge enters.
    pub to: String,
    /// The values chosen for the edge's `select`.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub select: IndexMap<String, i32>,
    /// The guard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard: Option<String>,
    /// The synchronisation, such as `go[i]!`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sync: Option<String>,
    /// The update.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update: Option<String>,
    /// Where the edge is written.
    #[serde(flatten)]
    pub place: Place,
    /// The edge's position among the edges of its process, from 0.
    pub index: u32,
}

/// What follows the last step.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "ending", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EndingView {
    /// The last state is the one that was looked for.
    Reached,
    /// No step is possible, now or later.
    Deadlock {
        /// Time cannot pass for ever either.
        time_locked: bool,
        /// The edges that leave the last locations.
        disabled: Vec<DisabledView>,
    },
    /// Time passes for ever, and nothing happens.
    WaitsForever,
    /// The last steps repeat for ever.
    Loop {
        /// The index of the first step that repeats.
        loop_start: usize,
        /// All the rounds of the loop fit in a bounded time.
        zeno: bool,
    },
    /// An evaluation is invalid.
    Error {
        /// The edges being tried.
        failing: Vec<EdgeView>,
    },
}

/// An edge that cannot be taken in a deadlock.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DisabledView {
    /// The edge.
    #[serde(flatten)]
    pub edge: EdgeView,
    /// Why the edge cannot be taken.
    pub reason: String,
}

impl TraceView {
    /// Gives a trace of the model's network the model's names.
    pub fn new(model: &Model, trace: &Trace) -> Self {
        let ending = match &trace.ending {
            Ending::Deadlock { time_locked, edges } => EndingView::Deadlock {
                time_locked: *time_locked,
                disabled: (edges.iter())
                    .map(|disabled| DisabledView {
                        edge: EdgeView::new(model, disabled.process, disabled.edge, &[]),
                        reason: disabled.reason.clone(),
                    })
                    .collect(),
            },
            Ending::WaitsForever => EndingView::WaitsForever,
            &Ending::Loop { start, zeno } => EndingView::Loop {
                loop_start: start,
                zeno,
            },
            Ending::Fault { moves } => EndingView::Error {
                failing: EdgeView::all(model, moves),
            },
            _ => EndingView::Reached,
        };
        let mut view = Self {
            initial: StateView::new(model.network(), &trace.initial),
            steps: Vec::with_capacity(trace.steps.len()),
            ending,
        };
        for step in &trace.steps {
            poll();
            view.steps.push(StepView {
                delay: Exact(step.delay),
                edges: EdgeView::all(model, &step.moves),
                state: view.last().followed_by(model.network(), &step.state),
            });
        }
        view
    }

    /// The state that the step with this index starts from. After the last step, the final state.
    pub fn state_before(&self, index: usize) -> &StateView {
        let earlier = self.steps[..index].last();
        earlier.map_or(&self.initial, |step| &step.state)
    }

    /// The state that the trace ends in.
    pub fn last(&self) -> &StateView {
        self.state_before(self.steps.len())
    }

    /// The indices of the variables that the step with this index changes.
    pub fn changed_variables(&self, index: usize) -> impl Iterator<Item = usize> {
        let before = &self.state_before(index).variables.values;
        let after = &self.steps[index].state.variables.values;
        (0..before.len().min(after.len())).filter(|&it| before[it] != after[it])
    }

    /// The indices of the clocks that the step with this index sets, or that stand still before it.
    pub fn changed_clocks(&self, index: usize) -> impl Iterator<Item = usize> {
        let (before, step) = (&self.state_before(index).clocks.values, &self.steps[index]);
        let after = &step.state.clocks.values;
        (0..before.len().min(after.len())).filter(|&it| before[it].0 + step.delay.0 != after[it].0)
    }
}

impl RunView for TraceView {
    type Action = StepView;

    fn steps(&self) -> &[StepView] {
        &self.steps
    }

    fn timing(step: &StepView) -> Timing {
        Timing::After(step.delay.0)
    }

    fn loop_start(&self) -> Option<usize> {
        match self.ending {
            EndingView::Loop { loop_start, .. } => Some(loop_start),
            _ => None,
        }
    }
}

fn serialize_steps<S: Serializer>(steps: &[StepView], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(steps.iter().inspect(|_| poll()))
}

/// The variables that are part of a state, with their values.
fn stored<'a>(network: &'a Network, state: &'a State) -> impl Iterator<Item = (&'a Variable, i32)> {
    let variables = network
        .variables
        .iter()
        .zip(state.variables.iter().copied());
    variables.filter(|(variable, _)| matches!(variable.storage, Storage::State | Storage::Meta))
}

/// The name of each process's location.
fn places<'a>(network: &'a Network, state: &'a State) -> impl Iterator<Item = &'a str> {
    let locations = network.processes.iter().zip(&state.locations);
    locations.map(|(process, at)| process.locations[at.index()].name.as_str())
}

impl StateView {
    /// Gives a state the network's names.
    pub fn new(network: &Network, state: &State) -> Self {
        let locations = network.processes.iter().zip(places(network, state));
        let clocks = network.clocks.iter().zip(&state.clocks);
        Self {
            locations: locations
                .map(|(process, location)| (process.name.clone(), location.into()))
                .collect(),
            variables: stored(network, state)
                .map(|(variable, value)| (variable.name.clone(), value))
                .collect(),
            clocks: clocks
                .map(|(clock, &value)| (clock.name.clone(), Exact(value)))
                .collect(),
        }
    }

    /// As [`Self::new`], but sharing this state's names.
    fn followed_by(&self, network: &Network, state: &State) -> Self {
        let locations = self.locations.values.iter().zip(places(network, state));
        let locations = locations.map(|(old, new)| match **old == *new {
            true => Arc::clone(old),
            false => new.into(),
        });
        Self {
            locations: self.locations.with(locations),
            variables: (self.variables).with(stored(network, state).map(|(_, value)| value)),
            clocks: self.clocks.with(state.clocks.iter().copied().map(Exact)),
        }
    }
}

impl EdgeView {
    /// The edges of one action.
    pub fn all(model: &Model, moves: &[Move]) -> Vec<Self> {
        let view = |step: &Move| Self::new(model, step.process, step.edge, &step.selection);
        moves.iter().map(view).collect()
    }

    fn new(model: &Model, process: ProcessId, id: EdgeId, selection: &[i32]) -> Self {
        let network = model.network();
        let automaton = &network.processes[process.index()];
        let edge = &automaton.edges[id.index()];
        let source = model.edge(process, id);
        let label = |label: Option<Label>| label.map(|label| label.text);
        let select = edge.select.iter().zip(selection).map(|(cell, &value)| {
            let name = &network.variables[cell.index()].name;
            (name.rsplit('.').next().unwrap_or(name).to_owned(), value)
        });
        Self {
            process: automaton.name.clone(),
            from: automaton.locations[edge.source.index()].name.clone(),
            to: automaton.locations[edge.target.index()].name.clone(),
            select: select.collect(),
            guard: label(source.guard),
            sync: label(source.synchronisation),
            update: label(source.update),
            place: Place::from(&source.position),
            index: id.0,
        }
    }
}
