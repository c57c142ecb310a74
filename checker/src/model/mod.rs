//! What is asked and what is answered: networks, queries and options, outcomes and traces.
//!
//! These are the types of the public API. They depend on nothing else in the crate.

pub(crate) mod arithmetic;
pub mod evidence;
pub(crate) mod fault;
pub mod network;
pub(crate) mod obstacle;
pub(crate) mod options;
pub(crate) mod outcome;
pub(crate) mod query;
pub(crate) mod ranks;
pub(crate) mod reduction;
pub mod trace;
pub(crate) mod validate;
pub(crate) mod window;
