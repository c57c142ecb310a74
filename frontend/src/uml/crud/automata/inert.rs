//! The actions in parallel branches that cannot change their object's state.
//!
//! No other token can notice such an action, so a slice needs it only to ask whether it is refused.
//! The states that an object may have at each place are found by a data-flow analysis.

use std::collections::{BTreeMap, BTreeSet};

use super::liveness::Liveness;
use crate::ids::{IdSet, with_ids};
use crate::uml::crud::model::lifecycle::EventId;
use crate::uml::crud::model::object::ObjectId;
use crate::uml::crud::model::states::States;
use crate::uml::crud::model::use_case::{PlaceId, ROOT, Role, UseCase};

pub(crate) struct Inert {
    pub places: IdSet<PlaceId>,
    /// Those of the places whose event is surely allowed.
    pub allowed: IdSet<PlaceId>,
}

impl Inert {
    pub fn new(use_case: &UseCase, liveness: &Liveness) -> Self {
        let mut parallel = BTreeMap::<_, Vec<_>>::new();
        for (id, place) in with_ids(&use_case.places).filter(|it| !liveness.is_alone(it.0)) {
            if let Role::Access(object, event) = place.role {
                parallel.entry(object).or_default().push((id, event));
            }
        }
        let none = IdSet::new(use_case.places.len());
        let (mut places, mut allowed) = (none.clone(), none);
        for (object, accesses) in parallel {
            let lifecycle = &use_case.objects[object].lifecycle;
            let events = accesses.iter().map(|it| it.1).collect();
            let possible = possible_states(use_case, liveness, object, &events);
            for (place, event) in accesses {
                let mut states = lifecycle.members(possible[place]).map(States::only);
                if states.all(|it| lifecycle.after(it, event) == it) {
                    places.insert(place);
                    let refusing = possible[place] & !lifecycle.allowing(event);
                    allowed.extend(refusing.is_empty().then_some(place));
                }
            }
        }
        Self { places, allowed }
    }
}

/// For each place, at least the states that an object can have while a token is about to act there.
/// Wherever the token is not alone, any of the `parallel` events may happen at any time.
fn possible_states(
    use_case: &UseCase,
    liveness: &Liveness,
    id: ObjectId,
    parallel: &BTreeSet<EventId>,
) -> Vec<States> {
    let object = &use_case.objects[id];
    let widened = |mut states: States, place: PlaceId| {
        let mut known = States::NONE;
        while known != states && !liveness.is_alone(place) {
            known = states;
            for &event in parallel {
                states |= object.lifecycle.after(known, event);
            }
        }
        states
    };
    let mut possible = vec![States::NONE; use_case.places.len()];
    let mut stack = vec![(ROOT, States::only(object.first))];
    while let Some((index, arriving)) = stack.pop() {
        let before = widened(possible[index] | arriving, index);
        if std::mem::replace(&mut possible[index], before) == before {
            continue;
        }
        let place = &use_case.places[index];
        let after = match place.role {
            Role::Access(own, event) if own == id => object.lifecycle.after(before, event),
            _ => before,
        };
        let after = widened(after, index);
        if matches!(place.role, Role::Finish | Role::End) {
            stack.extend(use_case.scopes[place.scope].map(|caller| (caller, after)));
        }
        for arrow in place.outgoing.iter().map(|&it| &use_case.arrows[it]) {
            let passing = (arrow.guard.as_ref()).map_or(after, |it| after & it.admitted(id));
            stack.push((arrow.target, widened(passing, index)));
        }
    }
    possible
}
