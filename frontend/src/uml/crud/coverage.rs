//! What the translator made of each action, and which use case does what to which class.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::model::lifecycle::{CREATE, Event, SAVE};
use super::model::use_case::Role;
use super::reading::{Account, ActionReading, Effect, Side, UseCases, noun_of};
use crate::uml::model::NodeRef;
use crate::uml::{EdgeId, NodeId};

/// An action, and how it is read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Action {
    /// An index into [`Diagrams::activities`](crate::uml::Diagrams::activities).
    pub activity: usize,
    /// The action's node.
    pub node: NodeId,
    /// What the action does first.
    pub reading: Reading,
    /// All that the action does to objects, in order.
    pub effects: Vec<Effect>,
    /// Why it is read so.
    pub account: Account,
}

/// A decision's question or a branch's label, and how it is read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Guard {
    /// An index into [`Diagrams::activities`](crate::uml::Diagrams::activities).
    pub activity: usize,
    /// The node that the branches leave.
    pub node: NodeId,
    /// The branch, unless the guard is the question.
    pub edge: Option<EdgeId>,
    /// The guard as written.
    pub text: String,
    /// What the guard demands of objects, such as `order is bound`. `None` if it can go either way.
    pub condition: Option<String>,
    /// Why it is read so.
    pub account: Account,
}

/// What an [`Action`] does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The action acts on an object.
    Crud {
        /// What the action does to the object. For `save` or a lifecycle's own event, it is the
        /// nearest.
        event: Event,
        /// The object's name.
        object: String,
    },
    /// The action runs another activity.
    Call,
    /// The action is a person's, or lies in an interaction lane.
    Dialogue,
    /// The action has no CRUD verb, or no object.
    Unrecognised,
}

/// A class's part of the CRUD matrix.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// The class's name.
    pub class: String,
    /// For each use case, the events that it has for objects of the class.
    pub events: Vec<BTreeSet<Event>>,
    /// Whether its lifecycle has a create at all.
    pub is_creatable: bool,
}

impl Usage {
    /// Whether a use case reads the class, and none creates it although its lifecycle allows that.
    pub fn is_read_but_never_created(&self) -> bool {
        let has = |event| self.events.iter().any(|events| events.contains(&event));
        self.is_creatable && has(Event::Read) && !has(Event::Create)
    }
}

impl UseCases<'_> {
    /// Every action of every activity, in the order of the files.
    pub fn actions(&self) -> Vec<Action> {
        let mut actions = Vec::new();
        for (activity, drawn) in self.diagrams.activities.iter().enumerate() {
            for node in drawn.node_ids().filter(|&it| drawn[it].kind.is_action()) {
                let node_ref = NodeRef { activity, node };
                let known = self.actions.get(&node_ref).cloned();
                let read = known.unwrap_or_else(|| ActionReading {
                    is_dialogue: self.side(node_ref) != Side::System,
                    ..ActionReading::without_effect(match self.calls.contains_key(&node_ref) {
                        true => "it runs another activity",
                        false => "it is a signal or an event",
                    })
                });
                let reading = match read.effects.first() {
                    Some(effect) => Reading::Crud {
                        event: effect.kind,
                        object: effect.object.clone(),
                    },
                    None if self.calls.contains_key(&node_ref) => Reading::Call,
                    None if read.is_dialogue => Reading::Dialogue,
                    None => Reading::Unrecognised,
                };
                actions.push(Action {
                    activity,
                    node,
                    reading,
                    effects: read.effects,
                    account: read.account,
                });
            }
        }
        actions
    }

    /// Every question and every label of a branch other than yes and no, in the order of the files.
    pub fn guards(&self) -> Vec<Guard> {
        let guards = self.guards.iter().map(|(&(at, edge), read)| Guard {
            activity: at.activity,
            node: at.node,
            edge,
            text: read.text.clone(),
            condition: read.condition.clone(),
            account: read.account.clone(),
        });
        guards.collect()
    }

    /// The CRUD matrix: each class that an action acts on, in the order of first use.
    pub fn matrix(&self) -> Vec<Usage> {
        let (mut usages, mut rows) = (Vec::new(), HashMap::new());
        for (column, use_case) in self.list.iter().enumerate() {
            for place in &use_case.places {
                let Role::Access(object, event) = place.role else {
                    continue;
                };
                let object = &use_case.objects[object];
                let row = *rows.entry(noun_of(&object.class)).or_insert_with(|| {
                    usages.push(Usage {
                        class: object.class.clone(),
                        events: vec![BTreeSet::new(); self.list.len()],
                        is_creatable: !object.lifecycle.allowing(CREATE).is_empty(),
                    });
                    usages.len() - 1
                });
                let events = &mut usages[row].events[column];
                events.insert(object.lifecycle.kind(event));
                events.extend((event == SAVE).then_some(Event::Create));
            }
        }
        usages
    }
}
