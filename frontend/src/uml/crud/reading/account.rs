//! How an action or a guard was read, in words for its author.

use super::topic::Topic;
use crate::uml::crud::model::lifecycle::Event;

/// The reasons for a reading.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Account {
    /// The rules that gave the reading.
    pub rule: String,
    /// A line of a settings file that would change the reading, if one can.
    pub setting: Option<String>,
    /// Whether the words could well mean something else.
    pub is_guess: bool,
}

/// An event that an action has for an object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effect {
    /// The event's name: one of the four, `save`, or a lifecycle's own.
    pub event: String,
    /// The nearest of the four events.
    pub kind: Event,
    /// The object's name.
    pub object: String,
}

/// What was made of an action.
#[derive(Clone, Debug, Default)]
pub(crate) struct ActionReading {
    pub effects: Vec<Effect>,
    pub is_dialogue: bool,
    pub topics: Vec<Topic>,
    pub account: Account,
}

/// What was made of a decision's question or a branch's label.
#[derive(Clone, Debug)]
pub(crate) struct GuardReading {
    pub text: String,
    /// The condition in words, unless it can go either way.
    pub condition: Option<String>,
    pub account: Account,
}

impl ActionReading {
    pub fn without_effect(rule: &str) -> Self {
        Self {
            account: Account::new(rule, None),
            ..Self::default()
        }
    }
}

impl Account {
    pub(super) fn new(rule: impl Into<String>, setting: Option<String>) -> Self {
        Self {
            rule: rule.into(),
            setting,
            is_guess: false,
        }
    }
}
