//! The timed automata of the processes: their construction, reduction and export to UPPAAL.

pub(super) mod automaton;
pub(super) mod build;
pub(super) mod export;
mod fifo;
pub(super) mod formulas;
pub(super) mod ordering;
pub(super) mod routes;
pub(super) mod turns;
