//! What may happen to an object in each of its states.

use std::fmt;

use super::states::States;
use crate::uml::Origin;

/// What an action does to its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Event {
    /// Makes it.
    Create,
    /// Looks for it, or at it.
    Read,
    /// Changes it.
    Update,
    /// Removes it.
    Delete,
}

/// A state machine over the four events.
#[derive(Clone, Debug)]
pub(crate) struct Lifecycle {
    pub name: String,
    pub states: Vec<String>,
    pub initial: usize,
    /// For each state and event, where it may lead. Nowhere means a violation.
    pub targets: Vec<[States; 4]>,
    /// The states in which there is no such object.
    pub absent: States,
    /// Where the lifecycle is drawn, unless it is the default.
    pub origin: Option<Origin>,
}

impl Event {
    /// The events, in the order of the letters of CRUD.
    pub const ALL: [Self; 4] = [Self::Create, Self::Read, Self::Update, Self::Delete];

    /// `C`, `R`, `U` or `D`.
    pub fn letter(self) -> char {
        ['C', 'R', 'U', 'D'][self as usize]
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["create", "read", "update", "delete"][*self as usize])
    }
}

impl Default for Lifecycle {
    fn default() -> Self {
        let (unbound, bound, none) = (States::only(0), States::only(1), States::NONE);
        Self {
            name: "Default".into(),
            states: vec!["unbound".into(), "bound".into()],
            initial: 0,
            targets: vec![
                [bound, unbound | bound, none, none],
                [none, bound, bound, unbound],
            ],
            absent: unbound,
            origin: None,
        }
    }
}

impl Lifecycle {
    /// The states of a set, in order.
    pub fn members(&self, set: States) -> impl DoubleEndedIterator<Item = usize> + use<> {
        (0..self.states.len()).filter(move |state| set.contains(*state))
    }

    pub fn allows(&self, state: usize, event: Event) -> bool {
        !self.targets[state][event as usize].is_empty()
    }

    /// The states that allow an event.
    pub fn allowing(&self, event: Event) -> States {
        (0..self.states.len())
            .filter(|&state| self.allows(state, event))
            .collect()
    }

    /// The states that an event may lead to. A violation changes nothing.
    pub fn after(&self, before: States, event: Event) -> States {
        let after = |state: usize| match self.targets[state][event as usize] {
            none if none.is_empty() => States::only(state),
            targets => targets,
        };
        self.members(before)
            .fold(States::NONE, |set, state| set | after(state))
    }

    /// A set of states in words, such as `Draft or Placed`.
    pub fn describe(&self, set: States) -> String {
        let names = self.members(set).map(|state| self.states[state].as_str());
        names.collect::<Vec<_>>().join(" or ")
    }
}
