//! What may happen to an object in each of its states.

use std::fmt;

use super::states::States;
use crate::ids::{ids, list_id};
use crate::uml::Origin;

list_id! {
    /// An index into [`Lifecycle::events`].
    EventId
}

pub(crate) const CREATE: EventId = EventId::new(0);
pub(crate) const READ: EventId = EventId::new(1);
pub(crate) const UPDATE: EventId = EventId::new(2);
pub(crate) const DELETE: EventId = EventId::new(3);
/// Creates an object that is absent, and updates any other.
pub(crate) const SAVE: EventId = EventId::new(4);
/// What happens to a part when its whole is deleted. No state refuses it.
pub(crate) const CASCADE: EventId = EventId::new(5);
/// The names of the events that every lifecycle has. Its own come after them.
pub(crate) const COMMON_EVENTS: [&str; 6] =
    ["create", "read", "update", "delete", "save", "cascade"];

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

/// A state machine over the common events and its own.
#[derive(Clone, Debug)]
pub(crate) struct Lifecycle {
    pub name: String,
    pub states: Vec<String>,
    pub initial: usize,
    pub events: Vec<String>,
    /// For each state and event, where it may lead. Nowhere means a violation.
    pub targets: Vec<Vec<States>>,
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
        f.pad(COMMON_EVENTS[*self as usize])
    }
}

impl Default for Lifecycle {
    fn default() -> Self {
        let (unbound, bound, none) = (States::only(0), States::only(1), States::NONE);
        Self {
            name: "Default".into(),
            states: vec!["unbound".into(), "bound".into()],
            initial: 0,
            events: COMMON_EVENTS.map(String::from).into(),
            targets: vec![
                vec![bound, unbound | bound, none, none, bound, unbound],
                vec![none, bound, bound, unbound, bound, unbound],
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

    pub fn allows(&self, state: usize, event: EventId) -> bool {
        !self.targets[state][event].is_empty()
    }

    /// The states that allow an event.
    pub fn allowing(&self, event: EventId) -> States {
        (0..self.states.len())
            .filter(|&state| self.allows(state, event))
            .collect()
    }

    /// The states that an event may lead to. A violation changes nothing.
    pub fn after(&self, before: States, event: EventId) -> States {
        let after = |state: usize| match self.targets[state][event] {
            none if none.is_empty() => States::only(state),
            targets => targets,
        };
        self.members(before)
            .fold(States::NONE, |set, state| set | after(state))
    }

    pub fn own_events(&self) -> impl Iterator<Item = EventId> + use<> {
        ids(&self.events).skip(COMMON_EVENTS.len())
    }

    /// The states in which an event surely removes the object.
    pub fn removing(&self, event: EventId) -> States {
        let removes = |&state: &usize| {
            let targets = self.targets[state][event];
            !targets.is_empty() && (event == DELETE || (targets & !self.absent).is_empty())
        };
        self.members(!self.absent).filter(removes).collect()
    }

    /// Whether an event can give an object that was absent.
    pub fn binds(&self, event: EventId) -> bool {
        event <= READ
            || event == SAVE
            || !(self.after(self.absent, event) & !self.absent).is_empty()
    }

    /// The one of the four events that an event is most like.
    pub fn kind(&self, event: EventId) -> Event {
        match Event::ALL.get(event.index()) {
            Some(&kind) => kind,
            None if event == SAVE => Event::Update,
            None if self.binds(event) => Event::Create,
            None if event == CASCADE || !self.removing(event).is_empty() => Event::Delete,
            None => Event::Update,
        }
    }

    /// `C`, `R`, `U` or `D`, or the name of any other event.
    pub fn short_name(&self, event: EventId) -> String {
        let letter = Event::ALL
            .get(event.index())
            .map(|it| it.letter().to_string());
        letter.unwrap_or_else(|| self.events[event].clone())
    }

    /// A set of states in words, such as `Draft or Placed`.
    pub fn describe(&self, set: States) -> String {
        let names = self.members(set).map(|state| self.states[state].as_str());
        names.collect::<Vec<_>>().join(" or ")
    }
}
