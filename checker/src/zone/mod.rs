//! Zones: convex sets of clock valuations.

mod bound;

pub(crate) use bound::{Axis, Bound, ClockUpdate, Constraint};
