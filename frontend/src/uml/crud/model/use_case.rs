//! A use case as the translator sees it: objects, and a graph with every call expanded.

use super::condition::Condition;
use super::lifecycle::EventId;
use super::object::{Object, ObjectId};
use crate::ids::{ids, list_id, with_ids};
use crate::uml::EdgeId;
use crate::uml::model::NodeRef;

list_id! {
    /// An index into [`UseCase::places`].
    PlaceId
}
list_id! {
    /// An index into [`UseCase::arrows`].
    ArrowId
}
list_id! {
    /// An index into [`UseCase::scopes`].
    ScopeId
}

/// The place where the first token starts.
pub(crate) const ROOT: PlaceId = PlaceId::new(0);
/// A place that no arrow leads to, for a slice to end the tokens that it has no use for.
pub(crate) const SINK: PlaceId = PlaceId::new(1);
/// The scope of the use case itself.
pub(crate) const OUTERMOST: ScopeId = ScopeId::new(0);

#[derive(Clone, Debug)]
pub(crate) struct UseCase {
    pub activity: usize,
    pub name: String,
    pub objects: Vec<Object>,
    /// The labels that the use case needs to start.
    pub pre: Vec<Literal>,
    pub places: Vec<Place>,
    pub arrows: Vec<Arrow>,
    /// The use case itself, then each call of an activity that can hold several tokens. Each has
    /// the join at which its caller waits.
    pub scopes: Vec<Option<PlaceId>>,
}

/// A label of the navigation model, or its absence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Literal {
    pub label: usize,
    pub held: bool,
}

/// Where a token can be. A node has one for each of its roles, in each call of its activity.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub node_ref: NodeRef,
    pub role: Role,
    pub scope: ScopeId,
    pub incoming: Vec<ArrowId>,
    pub outgoing: Vec<ArrowId>,
    pub claims: Vec<Claim>,
    /// The labels that a `post:` note grants and takes away.
    pub post: Vec<Literal>,
    /// The cases in which a run can end here, if labels depend on the states of its objects.
    pub endings: Vec<Ending>,
    /// What was guessed about objects in reading the node.
    pub guesses: Vec<(ObjectId, String)>,
    /// Whether a violation here is only a warning, as the words may mean no one stored object.
    pub is_suspect: bool,
}

/// What a final node demands of the objects.
#[derive(Clone, Debug)]
pub(crate) struct Claim {
    /// The label, as a note has it.
    pub text: String,
    pub condition: Condition,
    /// For a label that no note here speaks of, another use case that needs it.
    pub needed_by: Option<String>,
}

/// Some states of the objects at a final node, and what becomes of the labels in them.
#[derive(Clone, Debug)]
pub(crate) struct Ending {
    pub condition: Condition,
    /// The `post:` note, and the labels that are lost.
    pub post: Vec<Literal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The token takes one arrow whose guard holds.
    Pass,
    /// As `Pass`, after an event.
    Access(ObjectId, EventId),
    /// A token takes each arrow. None has a guard.
    Fork,
    /// Waits for a token at each port, and for a scope to empty. It has one arrow, with no guard.
    Join {
        ports: usize,
        awaits: Option<ScopeId>,
    },
    /// Ends every token of its scope.
    Finish,
    /// Ends the token.
    End,
}

#[derive(Clone, Debug)]
pub(crate) struct Arrow {
    pub source: PlaceId,
    pub target: PlaceId,
    /// The port of a join that the arrow leads to.
    pub port: usize,
    pub guard: Option<Condition>,
    /// Whether the arrow enters a node, rather than joining two places of one.
    pub enters: bool,
    pub edge: Option<EdgeId>,
    /// What the arrow adds to the length of a trace: 1 if it enters a node that the user drew.
    pub length: u32,
}

impl UseCase {
    /// Whether the use case can hold several tokens.
    pub fn is_concurrent(&self) -> bool {
        let is_bar = |place: &Place| matches!(place.role, Role::Fork | Role::Join { .. });
        self.places.iter().any(is_bar)
    }

    pub fn place_ids(&self) -> impl DoubleEndedIterator<Item = PlaceId> + Clone + use<> {
        ids(&self.places)
    }

    /// The places that stand for nodes: all but [`ROOT`] and [`SINK`].
    pub fn drawn_places(&self) -> impl Iterator<Item = (PlaceId, &Place)> {
        with_ids(&self.places).skip(SINK.index() + 1)
    }

    /// A scope and those around it.
    pub fn around(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&it| Some(self.places[self.scopes[it]?].scope))
    }

    /// What lets a token leave a place of a choice, unless it always can.
    pub fn way_out(&self, place: PlaceId) -> Option<Condition> {
        let arrows = self.places[place].outgoing.iter();
        let guards = arrows.map(|&arrow| self.arrows[arrow].guard.clone());
        guards.collect::<Option<_>>().map(Condition::Any)
    }

    /// The objects that a place acts on, tests or makes a claim about.
    pub fn used_at(&self, place: PlaceId) -> Vec<ObjectId> {
        let place = &self.places[place];
        let guards = (place.outgoing.iter()).flat_map(|&arrow| &self.arrows[arrow].guard);
        let conditions = (guards.chain(place.claims.iter().map(|it| &it.condition)))
            .chain(place.endings.iter().map(|it| &it.condition));
        let mut objects: Vec<_> = conditions.flat_map(Condition::objects).collect();
        if let Role::Access(object, _) = place.role {
            objects.push(object);
        }
        objects
    }

    /// For each scope, its own places.
    pub fn members(&self) -> Vec<Vec<PlaceId>> {
        let mut members = vec![Vec::new(); self.scopes.len()];
        for (index, place) in self.drawn_places() {
            members[place.scope].push(index);
        }
        members
    }
}
