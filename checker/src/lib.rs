//! A model checker for networks of timed automata.

mod abstraction;
mod compile;
mod concrete;
mod fault;
mod local_time;
pub mod network;
mod options;
mod outcome;
mod query;
mod reduction;
mod search;
mod store;
mod successor;
mod symmetry;
pub mod trace;
mod verify;
mod zone;

pub use network::validate::InvalidNetwork;
pub use options::{Options, Order, Progress, Reductions, TraceKind};
pub use outcome::{Endpoint, Fault, Outcome, Undecided, Value, Verdict};
pub use query::{Quantity, Query};
pub use reduction::{Reduction, ReductionUse};
pub use verify::verify;
pub use zone::vector_kernel;
