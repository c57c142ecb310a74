//! The zone graph of a network.
//!
//! [`compile`] turns a network into tables and code, and an [`abstraction`] says what one search
//! may forget. [`successor`] gives the edges of the graph, and [`store`] keeps its nodes.
//! [`product`] is the same network as one automaton, and [`passed_waiting`] the loop, for
//! searches that bring their own zones.

pub(crate) mod abstraction;
pub(crate) mod compile;
pub(crate) mod halt;
pub(crate) mod passed_waiting;
pub(crate) mod product;
pub(crate) mod store;
pub(crate) mod successor;
