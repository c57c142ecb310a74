//! UML diagrams: one model of them, read from PlantUML, XMI, draw.io, StarUML and Astah.
//!
//! ```
//! use tazo_frontend::uml::{Diagrams, NodeKind};
//!
//! let text = "@startuml\ntitle Lend\nstart\n:search book;\nstop\n@enduml";
//! let diagrams = Diagrams::parse("lend.puml", text)?;
//! let search = &diagrams.activities[0].nodes[1];
//! assert_eq!((&search.kind, search.origin.line), (&NodeKind::Action, 4));
//! # Ok::<(), tazo_frontend::Diagnostic>(())
//! ```

pub mod crud;
mod finding;
mod generated;
mod limits;
mod model;
mod readers;
mod semantics;
pub mod timed;
mod words;

pub use finding::{Finding, FindingKind, Visit};
pub use model::{
    Activity, Attribute, Bounds, Class, Diagrams, Edge, EdgeId, Geometry, Lane, LaneId, Node,
    NodeId, NodeKind, Note, Origin, Pin, State, StateId, StateKind, StateMachine, Stereotypes,
    Transition,
};
