//! What is asked of a use case.

use crate::ids::with_ids;
use crate::uml::FindingKind;
use crate::uml::crud::model::condition::Condition;
use crate::uml::crud::model::object::ObjectId;
use crate::uml::crud::model::states::States;
use crate::uml::crud::model::use_case::{ArrowId, Literal, PlaceId, ROOT, Role, UseCase};

/// Guards over more joint states than this are not proved to cover them all.
const MOST_JOINT_STATES: usize = 1 << 12;

/// A state to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Goal {
    /// The object's lifecycle refuses the place's event.
    Violation(PlaceId),
    /// One of the place's claims, by its number, is false.
    Claim(PlaceId, usize),
    /// No guard out of the place holds, and no token can change that.
    Blocked(PlaceId),
    /// A token waits at the join, and all others do at joins too.
    Waiting(PlaceId),
    /// The arrow can be taken.
    Open(ArrowId),
    /// A token is at the place. A join has all of its tokens.
    Reached(PlaceId),
    /// A run ends at the place in one of its endings, by its number.
    Ending(PlaceId, usize),
    /// There are more tokens in one place than the network can follow.
    Crowded,
}

impl Goal {
    /// The defects that a use case may have.
    pub fn defects(use_case: &UseCase) -> Vec<Self> {
        let mut goals = Vec::new();
        for (index, place) in with_ids(&use_case.places) {
            if let Role::Access(object, event) = place.role {
                let lifecycle = &use_case.objects[object].lifecycle;
                let refusing = lifecycle.members(!lifecycle.allowing(event)).next();
                goals.extend(refusing.map(|_| Self::Violation(index)));
            }
            goals.extend((0..place.claims.len()).map(|claim| Self::Claim(index, claim)));
            match place.role {
                Role::Pass | Role::Access(..) if may_block(use_case, index) => {
                    goals.push(Self::Blocked(index))
                }
                Role::Join { awaits: None, .. } => goals.push(Self::Waiting(index)),
                _ => {}
            }
        }
        goals
    }

    /// The kind of defect that the goal shows.
    pub fn kind(self, use_case: &UseCase) -> Option<FindingKind> {
        match self {
            Self::Violation(place) if use_case.places[place].is_suspect => {
                Some(FindingKind::Suspect)
            }
            Self::Violation(_) => Some(FindingKind::Violation),
            Self::Claim(..) => Some(FindingKind::Postcondition),
            Self::Blocked(_) | Self::Waiting(_) => Some(FindingKind::Stuck),
            Self::Open(_) | Self::Reached(_) | Self::Ending(..) | Self::Crowded => None,
        }
    }

    /// What becomes of the labels, if the goal is an end of the use case that changes them.
    pub fn post(self, use_case: &UseCase) -> Option<&[Literal]> {
        let place = &use_case.places[self.place(use_case)];
        match self {
            Self::Ending(_, ending) => Some(&place.endings[ending].post),
            Self::Reached(_) if !place.post.is_empty() => Some(&place.post),
            _ => None,
        }
    }

    pub fn place(self, use_case: &UseCase) -> PlaceId {
        match self {
            Self::Violation(place)
            | Self::Claim(place, _)
            | Self::Ending(place, _)
            | Self::Blocked(place)
            | Self::Waiting(place)
            | Self::Reached(place) => place,
            Self::Open(arrow) => use_case.arrows[arrow].source,
            Self::Crowded => ROOT,
        }
    }

    /// The objects that the goal speaks of, perhaps repeatedly.
    pub fn objects(self, use_case: &UseCase) -> Vec<ObjectId> {
        let place = &use_case.places[self.place(use_case)];
        let condition = match (self, place.role) {
            (Self::Violation(_), Role::Access(object, _)) => return vec![object],
            (Self::Claim(_, claim), _) => Some(place.claims[claim].condition.clone()),
            (Self::Ending(_, ending), _) => Some(place.endings[ending].condition.clone()),
            (Self::Blocked(place), _) => use_case.way_out(place),
            (Self::Open(arrow), _) => use_case.arrows[arrow].guard.clone(),
            _ => None,
        };
        condition.iter().flat_map(Condition::objects).collect()
    }
}

/// Whether the guards out of a place may all be false at once.
fn may_block(use_case: &UseCase, place: PlaceId) -> bool {
    let Some(way_out) = use_case.way_out(place) else {
        return false;
    };
    let mut objects = way_out.objects();
    objects.sort_unstable();
    objects.dedup();
    let count = |&object: &ObjectId| use_case.objects[object].lifecycle.states.len();
    let joint = objects.iter().map(count).fold(1, usize::saturating_mul);
    let mut states = vec![States::NONE; use_case.objects.len()];
    joint > MOST_JOINT_STATES
        || (0..joint).any(|mut number| {
            for object in &objects {
                states[*object] = States::only(number % count(object));
                number /= count(object);
            }
            !way_out.assume(&mut states)
        })
}
