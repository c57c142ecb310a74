//! What rank 0 asks of the others.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::reductions::local_time::LocalTime;
use crate::reductions::partial_order::Account;
use crate::search::explorer::Opening;
use crate::search::target::{BestValue, Objective};
use crate::symbolic::abstraction::Assumptions;
use crate::symbolic::store::Way;

/// Several explorations may be open at once, as their searches take turns. Each has a number.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) enum Call {
    Open(u64, Box<Brief>),
    Order(u64, Order),
    /// Say whether you have been interrupted.
    Roll,
    /// Remove your [parts](Part) of a search that has ended.
    Forget(u64),
    End,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub(super) enum Order {
    Expand(Round),
    Commit,
    /// Help to find the choices along a way.
    Trace(Way),
    Save(Part),
    Close,
}

/// All that a rank needs to build the zone graph of an attempt, and its own part of the store.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(in crate::search) struct Brief {
    pub assumptions: Assumptions,
    /// Each with the index of its query.
    pub targets: Vec<(usize, Objective)>,
    /// The targets that the abstraction serves, and those whose symmetry is used, if any is.
    pub served: Vec<usize>,
    pub symmetric: Option<Vec<usize>>,
    pub maximal: bool,
    /// The digest of the abstraction's layout.
    pub layout: u128,
    pub start: Start,
}

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub(in crate::search) enum Start {
    New(Opening),
    Saved(Part),
}

/// What one of the other ranks saves of a search. It counts once rank 0 has saved its own file, which
/// names the generation. Until then the part before it must stay, so two files take turns.
#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub(in crate::search) struct Part {
    pub search: u64,
    pub generation: u64,
}

impl Part {
    pub const FILES: u64 = 2;

    /// The part that goes into the other file. Its generation is otherwise random, so that what a killed
    /// job has left on some node cannot pass for it.
    pub fn next(self) -> Self {
        let turn = (self.generation % Self::FILES + 1) % Self::FILES;
        let generation = fastrand::u64(..u64::MAX / Self::FILES) * Self::FILES + turn;
        Self { generation, ..self }
    }

    pub fn file(self) -> (u64, u64) {
        (self.search, self.generation % Self::FILES)
    }
}

/// What rank 0 has found and decided since the last round.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Round {
    pub open: Vec<usize>,
    pub best_values: Vec<BestValue>,
    pub stubborn_sets: Account,
    pub local: LocalTime,
    /// See [`Store::probe_end`](crate::symbolic::store::Store::probe_end).
    pub probe_end: usize,
}
