//! What the other layers share, and that knows nothing of timed automata.

pub(crate) mod checkpoint;
pub(crate) mod collective;
pub(crate) mod graph;
pub(crate) mod hash;
pub(crate) mod index;
pub mod limits;
pub(crate) mod team;
