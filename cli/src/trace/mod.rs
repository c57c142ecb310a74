//! A trace in the model's own names. Its fields are the JSON form; [`text`] is for people.

mod named;
mod text;

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tazo_checker::limits::checkpoint;
use tazo_checker::network::{EdgeId, Network, ProcessId, Storage, Variable};
use tazo_checker::trace::{Ending, Move, State, Time, Trace};
use tazo_frontend::{Label, Model};

pub use named::Named;

use crate::error::Place;

/// A run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TraceView {
    pub initial: StateView,
    #[serde(serialize_with = "serialize_steps")]
    pub steps: Vec<StepView>,
    #[serde(flatten)]
    pub ending: EndingView,
}

/// A concrete state, in the order of declaration.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StateView {
    pub locations: Named<Arc<str>>,
    pub variables: Named<i32>,
    pub clocks: Named<Exact>,
}

/// A delay, then edges taken together, and the result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepView {
    pub delay: Exact,
    pub edges: Vec<EdgeView>,
    pub state: StateView,
}

/// An edge, with its labels as they are written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EdgeView {
    pub process: String,
    pub from: String,
    pub to: String,
    /// The values chosen.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub select: IndexMap<String, i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sync: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update: Option<String>,
    #[serde(flatten)]
    pub place: Place,
    /// Its position among the edges of its process, from 0.
    pub index: u32,
}

/// What follows the last step.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "ending", rename_all = "kebab-case")]
pub enum EndingView {
    Reached,
    Deadlock {
        time_locked: bool,
        disabled: Vec<DisabledView>,
    },
    WaitsForever,
    Loop {
        /// An index into the steps.
        loop_start: usize,
        zeno: bool,
    },
    Error {
        /// The edges being tried.
        failing: Vec<EdgeView>,
    },
}

/// An edge that cannot be taken in a deadlock.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DisabledView {
    #[serde(flatten)]
    pub edge: EdgeView,
    pub reason: String,
}

/// An amount of time, written as `"3/2"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exact(pub Time);

impl TraceView {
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
            checkpoint();
            view.steps.push(StepView {
                delay: Exact(step.delay),
                edges: EdgeView::all(model, &step.moves),
                state: view.last().followed_by(model.network(), &step.state),
            });
        }
        view
    }

    /// Each step with the state that it starts from.
    pub fn transitions(&self) -> impl Iterator<Item = (&StateView, &StepView)> {
        let results = self.steps.iter().map(|step| &step.state);
        let sources = [&self.initial].into_iter().chain(results);
        sources.zip(&self.steps).inspect(|_| checkpoint())
    }

    /// The state that it ends in.
    pub fn last(&self) -> &StateView {
        self.steps.last().map_or(&self.initial, |step| &step.state)
    }
}

fn serialize_steps<S: Serializer>(steps: &[StepView], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(steps.iter().inspect(|_| checkpoint()))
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

impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Exact {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Exact {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let time = String::deserialize(deserializer)?.parse();
        time.map(Self).map_err(serde::de::Error::custom)
    }
}
