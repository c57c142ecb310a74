//! What each name in a label is: a clock, a variable, a constant, or something unknown.

use hashbrown::{HashMap, HashSet};
use tazo_checker::network::ProcessId;
use tazo_checker::trace::Time;

use super::condition::Data;
use super::literals::Literals;
pub(crate) use super::term::{Sort, SymbolId, TIME};
use crate::uml::timed::slot::Slot;
use crate::uml::timed::text::syntax::{Name, awaited_name, loosely};

/// A clock or a variable.
pub(crate) struct Symbol {
    pub name: String,
    /// The symbol's activity. The master clock has none.
    pub owner: Option<usize>,
    pub sort: Sort,
    pub initial: i32,
    pub identifier: String,
    /// The process that declares it, if no other uses it.
    pub process: Option<ProcessId>,
    /// The name of its declared type.
    pub type_name: Option<String>,
    /// The clock is left out of the network, as nothing reads it.
    pub is_dropped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    Symbol(SymbolId),
    Constant(Time),
    Truth(bool),
    /// A string or an enumeration's literal, by its code.
    Literal(i32),
    /// The name's value is not known, so a test of it can go either way.
    Unknown,
}

/// A name within an activity.
pub(crate) type Key = (usize, String);

pub(crate) struct Symbols {
    pub list: Vec<Symbol>,
    pub meanings: HashMap<Key, Meaning>,
    /// The names that are declared or assigned, and may be a length of time, known or not.
    pub numbers: HashSet<Key>,
    pub activities: HashMap<String, Vec<usize>>,
    pub literals: Literals,
    /// The slots whose values are known, each as its register.
    pub slots: HashMap<Slot, Data>,
    /// The sort of each of those slots, once it is worked out.
    pub slot_sorts: HashMap<Slot, Sort>,
}

impl Symbols {
    /// The activities that a name may stand for.
    pub fn activities(&self, name: &str) -> &[usize] {
        self.activities
            .get(&loosely(name))
            .map_or(&[], Vec::as_slice)
    }

    pub fn meaning(&self, activity: usize, name: &Name) -> Meaning {
        if let Some(code) = self.literals.named(name) {
            return Meaning::Literal(code);
        }
        if name.owner.is_none() && name.own == "time" {
            return Meaning::Symbol(TIME);
        }
        let found = self
            .key(activity, name)
            .and_then(|key| self.meanings.get(&key));
        found.copied().unwrap_or(Meaning::Unknown)
    }

    /// Whether a text starts by waiting for what may be a length of time. See [`awaited_name`].
    pub fn is_awaited_in(&self, activity: usize, text: &str, or_deadline: bool) -> bool {
        let key = awaited_name(text, or_deadline).and_then(|it| self.key(activity, &it));
        key.is_some_and(|it| self.numbers.contains(&it))
    }

    /// The names that are a clock, a variable or a constant in some activity.
    pub fn meaningful(&self) -> HashSet<&str> {
        let known = self.meanings.iter().filter(|it| *it.1 != Meaning::Unknown);
        known.map(|((_, name), _)| name.as_str()).collect()
    }

    pub fn key(&self, activity: usize, name: &Name) -> Option<Key> {
        let owner = match &name.owner {
            _ if self.literals.named(name).is_some() => return None,
            Some(owner) if owner != "self" && owner != "this" => *self.activities(owner).first()?,
            _ if name.own == "time" => return None,
            _ => activity,
        };
        Some((owner, name.own.clone()))
    }
}
