//! State machines.

use std::ops::Index;

use super::{Geometry, Origin};
use crate::ids::id;

id! {
    /// An index into [`StateMachine::states`].
    pub StateId
}

/// A state diagram.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StateMachine {
    /// The state machine's title, or else the name of its file.
    pub name: String,
    /// The name of the class that owns it.
    pub context: Option<String>,
    /// The state machine's states and pseudostates. A state comes after the one that holds it.
    pub states: Vec<State>,
    /// The state machine's transitions.
    pub transitions: Vec<Transition>,
    /// The layout, if the file has one.
    pub geometry: Option<Geometry>,
    /// Where the state machine starts.
    pub origin: Origin,
}

/// A state or pseudostate.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct State {
    /// The state's name. That of a pseudostate may be empty.
    pub name: String,
    /// What the state is.
    pub kind: StateKind,
    /// The composite state that holds it.
    pub parent: Option<StateId>,
    /// Which of its parent's concurrent regions holds it, from 0.
    pub region: u32,
    /// Where the state first appears.
    pub origin: Origin,
}

/// What a [`State`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StateKind {
    /// A state, simple or composite.
    State,
    /// The initial pseudostate of a region.
    Initial,
    /// A final state.
    Final,
    /// A choice or junction.
    Choice,
    /// Another pseudostate, such as `fork` or `deepHistory`, or a `submachine` state.
    Other(String),
}

/// A transition: `triggers [guard] / effect`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transition {
    /// The state that the transition leaves.
    pub source: StateId,
    /// The state that the transition enters.
    pub target: StateId,
    /// The events, any of which fires it.
    pub triggers: Vec<String>,
    /// The transition's guard, without square brackets.
    pub guard: Option<String>,
    /// The transition's effect.
    pub effect: Option<String>,
    /// Where the transition is written.
    pub origin: Origin,
}

impl Index<StateId> for StateMachine {
    type Output = State;

    fn index(&self, id: StateId) -> &State {
        &self.states[id.index()]
    }
}
