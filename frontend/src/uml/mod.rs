//! UML diagrams: one model of them, read from PlantUML and from XMI.

mod load;
mod model;
mod plantuml;
mod words;
mod xmi;

pub use model::{
    Activity, Attribute, Class, Diagrams, Edge, EdgeId, Lane, LaneId, Node, NodeId, NodeKind, Note,
    Origin, Pin, State, StateId, StateKind, StateMachine, Stereotypes, Transition,
};
