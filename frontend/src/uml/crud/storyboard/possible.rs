//! The states that the objects of a use case may be in, on the way to a screen.

use hashbrown::HashSet;

use crate::ids::with_ids;
use crate::uml::crud::model::condition::Condition;
use crate::uml::crud::model::object::{Object, ObjectId};
use crate::uml::crud::model::states::States;
use crate::uml::crud::model::use_case::{Role, UseCase};

/// For each object, some of its states. It never lacks one that a run along the way can have.
#[derive(Clone, PartialEq)]
pub(super) struct Possible(Vec<States>);

fn every_state(object: &Object) -> States {
    (0..object.lifecycle.states.len()).collect()
}

impl Possible {
    pub fn anything(use_case: &UseCase) -> Self {
        Self(use_case.objects.iter().map(every_state).collect())
    }

    /// An object that no action creates or reads comes from words that were not understood, so
    /// nothing is known of it.
    pub fn at_start(use_case: &UseCase) -> Self {
        let sought = use_case.places.iter().filter_map(|place| match place.role {
            Role::Access(id, event) => use_case.objects[id].lifecycle.binds(event).then_some(id),
            _ => None,
        });
        let sought = HashSet::<_>::from_iter(sought);
        let first = |(id, object): (ObjectId, &Object)| match sought.contains(&id)
            || !object.lifecycle.absent.contains(object.first)
        {
            true => States::only(object.first),
            false => every_state(object),
        };
        Self(with_ids(&use_case.objects).map(first).collect())
    }

    /// Whether there may be such an object.
    pub fn may_exist(&self, use_case: &UseCase, object: ObjectId) -> bool {
        !(self.0[object] & !use_case.objects[object].lifecycle.absent).is_empty()
    }

    pub fn may_meet(&self, condition: &Condition) -> bool {
        match condition {
            Condition::Is(object, states) => !(self.0[*object] & *states).is_empty(),
            Condition::All(parts) => parts.iter().all(|it| self.may_meet(it)),
            Condition::Any(parts) => parts.iter().any(|it| self.may_meet(it)),
            Condition::Open => true,
        }
    }

    /// Keeps the states in which a condition may hold.
    pub fn narrow(&mut self, condition: &Condition) {
        for object in condition.objects() {
            self.0[object] = self.0[object] & condition.admitted(object);
        }
    }

    /// Applies the event of a place, if it has one.
    pub fn pass(&mut self, use_case: &UseCase, role: Role) {
        if let Role::Access(object, event) = role {
            self.0[object] = (use_case.objects[object].lifecycle).after(self.0[object], event);
        }
    }

    /// Adds the states of another way, and tells whether any is new.
    pub fn widen(&mut self, other: &Self) -> bool {
        let both = Self((self.0.iter().zip(&other.0).map(|(&a, &b)| a | b)).collect());
        std::mem::replace(self, both) != *self
    }
}
