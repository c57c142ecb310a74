//! A model checker for networks of timed automata.

mod concrete;
mod fault;
pub mod network;
mod options;
mod outcome;
mod query;
pub mod trace;
mod zone;

pub use network::validate::InvalidNetwork;
pub use options::{Options, Order, Progress, Reductions, TraceKind};
pub use outcome::{Endpoint, Fault, Outcome, Undecided, Value, Verdict};
pub use query::{Quantity, Query};
