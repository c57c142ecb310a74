//! What the texts on edges and nodes ask of a token: conditions, waits, assignments and the
//! values to pass on.

use super::condition::{Amount, Condition, Data};
use super::symbols::SymbolId;
use crate::uml::timed::slot::Slot;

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

/// A signal that a node sends or accepts.
#[derive(Clone, Debug)]
pub(crate) struct SignalUse {
    pub signal: usize,
    pub sends: bool,
    /// The values that are sent, or the constants that an accept asks for. It takes any value
    /// where it has none.
    pub values: Vec<Option<Data>>,
    /// The assignments of the accepted values to variables.
    pub bindings: Vec<Effect>,
    /// The node names values that are not known, so the signal is read without any.
    pub hides_values: bool,
}

/// A value on its way into a slot. It is absent if it is not known.
pub(crate) type Transfer = (Slot, Option<Data>);

/// The meaning of the text on an edge, or in an action or a time event.
#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    /// What must hold on arrival. That includes that the moment of a `when` has not passed.
    pub tests: Vec<Condition>,
    pub wait: Option<Wait>,
    pub effects: Vec<Effect>,
    pub signals: Vec<SignalUse>,
    /// The objects that an edge carries, the arguments of a call, or an activity's result.
    pub transfers: Vec<Transfer>,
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

    /// The user's clocks and variables that it reads.
    pub fn reads(&self) -> Vec<SymbolId> {
        let mut reads = self.condition().reads();
        reads.extend(self.wait.iter().flat_map(|wait| wait.least.reads()));
        let sent = self.signals.iter().flat_map(|it| &it.values);
        let passed = sent.chain(self.transfers.iter().map(|it| &it.1)).flatten();
        let assigned = self.effects.iter().map(|it| &it.value);
        reads.extend(passed.chain(assigned).flat_map(|it| &it.reads));
        reads
    }

    /// The assignments, with those of accepted values.
    pub fn assignments(&self) -> impl Iterator<Item = &Effect> {
        (self.effects.iter()).chain(self.signals.iter().flat_map(|it| &it.bindings))
    }
}
