//! What the translator made of each action, and which use case does what to which class.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::model::lifecycle::Event;
use super::model::use_case::Role;
use super::reading::{Side, UseCases, key_of};
use crate::uml::NodeId;
use crate::uml::model::NodeRef;

/// An action, and how it is read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Action {
    /// An index into [`Diagrams::activities`](crate::uml::Diagrams::activities).
    pub activity: usize,
    /// The action's node.
    pub node: NodeId,
    /// What the action does.
    pub reading: Reading,
}

/// What an [`Action`] does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The action acts on an object.
    Crud {
        /// What the action does to the object.
        event: Event,
        /// The object's name.
        object: String,
    },
    /// The action runs another activity.
    Call,
    /// The action lies in a user's or an interaction lane.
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
        let mut readings = HashMap::new();
        for use_case in &self.list {
            for place in &use_case.places {
                if let Role::Access(object, event) = place.role {
                    let object = use_case.objects[object].name.clone();
                    (readings.entry(place.node_ref)).or_insert(Reading::Crud { event, object });
                }
            }
        }
        let mut actions = Vec::new();
        for (activity, drawn) in self.diagrams.activities.iter().enumerate() {
            for node in drawn.node_ids().filter(|&it| drawn[it].kind.is_action()) {
                let node_ref = NodeRef { activity, node };
                let reading = readings
                    .remove(&node_ref)
                    .unwrap_or(match self.side(node_ref) {
                        _ if self.calls.contains_key(&node_ref) => Reading::Call,
                        Side::System => Reading::Unrecognised,
                        Side::User | Side::Interaction => Reading::Dialogue,
                    });
                actions.push(Action {
                    activity,
                    node,
                    reading,
                });
            }
        }
        actions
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
                let row = *rows.entry(key_of(&object.class)).or_insert_with(|| {
                    usages.push(Usage {
                        class: object.class.clone(),
                        events: vec![BTreeSet::new(); self.list.len()],
                        is_creatable: !object.lifecycle.allowing(Event::Create).is_empty(),
                    });
                    usages.len() - 1
                });
                usages[row].events[column].insert(event);
            }
        }
        usages
    }
}
