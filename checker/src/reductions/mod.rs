//! Ways to answer a query from fewer states, each with the analysis that permits it.

pub(crate) mod local_time;
pub(crate) mod partial_order;
pub(crate) mod symmetry;
pub(crate) mod walks;
