//! Follows a use case from one screen to the next.

use super::possible::Possible;
use crate::ids::IdSet;
use crate::uml::crud::model::use_case::{ArrowId, OUTERMOST, PlaceId, Role, UseCase};
use crate::uml::crud::reading::{Side, UseCases};
use crate::uml::{Activity, Diagrams, Node};

/// After this many unseen nodes the next one gets a screen, which also ends a loop of them.
const LONGEST_STRETCH: usize = 50;

/// A fork whose branches are being shown in turn.
#[derive(Clone, Copy)]
struct Parallel {
    fork: PlaceId,
    /// How many have been started.
    started: usize,
    /// Where those that have ended wait.
    join: Option<PlaceId>,
}

/// What a walk carries along.
#[derive(Clone)]
pub(super) struct Way {
    pub possible: Possible,
    forks: Vec<Parallel>,
}

impl Way {
    pub fn new(possible: Possible) -> Self {
        let forks = Vec::new();
        Self { possible, forks }
    }
}

/// What a walk does next.
#[derive(Clone, Copy)]
enum Move {
    Take(ArrowId),
    Enter(PlaceId),
    Leave(PlaceId),
    /// A branch has ended.
    Resume,
}

/// What ends a walk.
pub(super) enum Stop {
    Step(PlaceId),
    Decision(PlaceId),
    End(Option<PlaceId>),
}

pub(super) struct Walker<'w, 'd> {
    diagrams: &'d Diagrams,
    pub use_case: &'w UseCase,
    /// The places at which a token enters an action that is no call.
    steps: IdSet<PlaceId>,
    /// Those of the steps that the user sees.
    pub dialogue: IdSet<PlaceId>,
}

impl<'w, 'd> Walker<'w, 'd> {
    pub fn new(all: &UseCases<'d>, use_case: &'w UseCase) -> Self {
        let mut steps = IdSet::new(use_case.places.len());
        for arrow in use_case.arrows.iter().filter(|arrow| arrow.enters) {
            let node_ref = use_case.places[arrow.target].node_ref;
            let is_step =
                node_ref.of(all.diagrams).kind.is_action() && !all.calls.contains_key(&node_ref);
            steps.extend(is_step.then_some(arrow.target));
        }
        let is_seen =
            |id: PlaceId| steps[id] && all.side(use_case.places[id].node_ref) != Side::System;
        Self {
            dialogue: match use_case.place_ids().any(is_seen) {
                true => IdSet::from_fn(use_case.places.len(), is_seen),
                false => steps.clone(),
            },
            diagrams: all.diagrams,
            use_case,
            steps,
        }
    }

    pub fn activity(&self, place: PlaceId) -> &'d Activity {
        &self.diagrams.activities[self.use_case.places[place].node_ref.activity]
    }

    pub fn node(&self, place: PlaceId) -> &'d Node {
        self.use_case.places[place].node_ref.of(self.diagrams)
    }

    /// The arrows out of a place whose guards may hold.
    pub fn open_arrows(&self, place: PlaceId, way: &Way) -> impl Iterator<Item = ArrowId> {
        let arrows = self.use_case.places[place].outgoing.iter().copied();
        arrows.filter(|&it| {
            let guard = self.use_case.arrows[it].guard.as_ref();
            guard.is_none_or(|guard| way.possible.may_meet(guard))
        })
    }

    /// Walks on from a place. `actions` gets those that are passed unseen.
    pub fn leave(&self, place: PlaceId, way: &mut Way, actions: &mut Vec<&'d Node>) -> Stop {
        self.walk(Move::Leave(place), way, actions)
    }

    /// As [`Self::leave`], along one arrow.
    pub fn take(&self, arrow: ArrowId, way: &mut Way, actions: &mut Vec<&'d Node>) -> Stop {
        self.walk(Move::Take(arrow), way, actions)
    }

    fn walk(&self, mut next: Move, way: &mut Way, actions: &mut Vec<&'d Node>) -> Stop {
        let (places, mut length) = (&self.use_case.places, 0);
        loop {
            next = match next {
                Move::Take(arrow) => {
                    let arrow = &self.use_case.arrows[arrow];
                    let (target, guard) = (arrow.target, arrow.guard.as_ref());
                    if let Some(guard) = guard.filter(|_| arrow.enters) {
                        way.possible.narrow(guard);
                    }
                    match (places[target].role, way.forks.last_mut()) {
                        (Role::Join { .. }, Some(parallel)) => {
                            parallel.join = Some(target);
                            Move::Resume
                        }
                        _ => Move::Enter(target),
                    }
                }
                Move::Enter(place) => {
                    way.possible.pass(self.use_case, places[place].role);
                    if self.dialogue[place] || length >= LONGEST_STRETCH {
                        return Stop::Step(place);
                    }
                    length += 1;
                    actions.extend(self.steps[place].then(|| self.node(place)));
                    Move::Leave(place)
                }
                Move::Leave(place) => match (places[place].role, &places[place].outgoing[..]) {
                    (Role::Finish, _) if places[place].scope == OUTERMOST => {
                        return Stop::End(Some(place));
                    }
                    (Role::Finish, _) => {
                        way.forks
                            .retain(|it| places[it.fork].scope != places[place].scope);
                        Move::Resume
                    }
                    (Role::End, _) => Move::Resume,
                    (Role::Fork, _) => {
                        way.forks.push(Parallel {
                            fork: place,
                            started: 0,
                            join: None,
                        });
                        Move::Resume
                    }
                    (_, outgoing) => match self.open_arrows(place, way).next() {
                        // A choice inside one node is none of the user's.
                        Some(it) if outgoing.len() == 1 || !self.use_case.arrows[it].enters => {
                            Move::Take(it)
                        }
                        _ => return Stop::Decision(place),
                    },
                },
                Move::Resume => {
                    let Some(mut parallel) = way.forks.pop() else {
                        return Stop::End(None);
                    };
                    match places[parallel.fork].outgoing.get(parallel.started) {
                        Some(&arrow) => {
                            parallel.started += 1;
                            way.forks.push(parallel);
                            Move::Take(arrow)
                        }
                        None => parallel.join.map_or(Move::Resume, Move::Enter),
                    }
                }
            }
        }
    }
}
