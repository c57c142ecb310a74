//! Runs in the user's names.
//!
//! A run is a list of steps of one of three kinds: the edges of automata in a [`TraceView`], the
//! nodes of activities in a [`PathView`], or the signals that an observer sees in a [`Timeline`].
//! Their fields are their JSON. Text, UPPAAL's trace formats and the charts of automata show the
//! [`Moment`]s of a [`RunView`], so that time, waiting and loops are worked out once.

mod exact;
mod moment;
#[cfg(feature = "uml")]
mod path;
mod timeline;
mod trace;

pub use exact::Exact;
pub use moment::{Moment, RunView, Timing};
#[cfg(feature = "uml")]
pub use path::{NodeView, PathView, VisitView};
pub use timeline::{Observation, ObservationKind, Timeline};
pub use trace::{DisabledView, EdgeView, EndingView, Named, StateView, StepView, TraceView};
