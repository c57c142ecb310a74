//! The semantics of a network on concrete states, as plainly as it can be written.
//!
//! This is what checks the searches, so it shares nothing with them but the data model. Every
//! question about a state is answered with the set of [`Delays`] after which the answer is yes.

mod actions;
mod choices;
mod condition;
mod delays;
mod explain;
mod initial;
mod interpreter;
mod offer;
mod stay;

pub(crate) use condition::Comparison;
pub(crate) use delays::Delays;
pub(crate) use interpreter::ClockSet;
pub(crate) use stay::Stay;
