//! Spreads the searches for states over several [ranks](crate::Ranks).
//!
//! Rank 0 *leads*: it does all that a process on its own does, and so takes every decision. The
//! others *follow*: they hold their shards of each store, and do only what rank 0 [calls](calls) for.
//! Whatever befalls a rank is told to all at the end of that call, so none is ever left waiting.

mod calls;
mod follow;
mod lead;

pub(super) use calls::{Brief, Part, Start};
pub(crate) use follow::follow;
pub(crate) use lead::Cluster;
pub(super) use lead::Lead;
