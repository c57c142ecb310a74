//! Zones: convex sets of clock valuations.
//!
//! A search works on the narrow, vectorised matrices of [`kernel`], and stores their keys.
//! [`Dbm`] is the textbook matrix. It serves the rare operations that are not convex, and is the
//! kernels' twin in the tests.

mod bound;
mod dbm;
mod dispatch;
mod frame;
mod kernel;
mod key;
mod keys;
mod local;
#[cfg(test)]
mod tests;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use bound::{Bound, ClockIndex, ClockUpdate, Constraint};
pub(crate) use dbm::Dbm;
pub use dispatch::vector_kernel;
pub(crate) use dispatch::{
    Kernels, Lane, OnLanes, largest_in_lane_of, on_narrowest_lanes, prefetch,
};
pub(crate) use frame::{Cut, Delay, Frame, Plan, Subsumption};
pub(crate) use key::{Order, Signature, sift};
pub(crate) use keys::{Keys, grow, trimmed};
pub(crate) use local::{Advanced, LocalPlan};
pub(crate) use vector::{Block, LANES};
