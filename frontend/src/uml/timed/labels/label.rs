//! What the texts on edges and nodes ask of a token: conditions, waits and assignments.

use super::condition::{Amount, Condition, Data};
use super::symbols::SymbolId;

/// `after` or `when`.
#[derive(Clone, Debug)]
pub(crate) struct Wait {
    /// The clock of a `when`.
    pub clock: Option<Data>,
    pub least: Amount,
    pub most: Option<Amount>,
    /// The clock that the label names, for traces to show.
    pub shown: Option<SymbolId>,
}

/// An assignment, or a reset.
#[derive(Clone, Debug)]
pub(crate) struct Effect {
    pub symbol: SymbolId,
    pub value: Data,
}

/// The meaning of the text on an edge, or in an action or a time event.
#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    /// What must hold on arrival. That includes that the moment of a `when` has not passed.
    pub tests: Vec<Condition>,
    pub wait: Option<Wait>,
    pub effects: Vec<Effect>,
}

/// The labels of one activity.
pub(crate) struct Labels {
    pub edges: Vec<Label>,
    pub nodes: Vec<Label>,
}

impl Label {
    pub fn condition(&self) -> Condition {
        Condition::All(self.tests.clone())
    }
}
