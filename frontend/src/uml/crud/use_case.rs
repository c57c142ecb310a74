//! A use case as the translator sees it: objects, and a graph with every call expanded.

use std::sync::Arc;

use super::condition::Condition;
use super::lifecycle::{Event, Lifecycle};
use crate::uml::{Diagrams, EdgeId, Node, NodeId};

/// An index into [`UseCase::objects`].
pub(super) type ObjectId = usize;
/// An index into [`UseCase::spots`].
pub(super) type SpotId = usize;
/// An index into [`UseCase::arrows`].
pub(super) type ArrowId = usize;
/// An index into [`UseCase::scopes`].
pub(super) type ScopeId = usize;

/// The spot where the first token starts.
pub(super) const ROOT: SpotId = 0;
/// A spot that no arrow leads to, for a slice to end the tokens that it has no use for.
pub(super) const SINK: SpotId = 1;

#[derive(Clone, Debug)]
pub(super) struct UseCase {
    pub activity: usize,
    pub name: String,
    pub objects: Vec<Object>,
    /// The labels that it needs to start.
    pub pre: Vec<Literal>,
    pub spots: Vec<Spot>,
    pub arrows: Vec<Arrow>,
    /// The use case itself, then each call of an activity that can hold several tokens. Each has
    /// the join at which its caller waits.
    pub scopes: Vec<Option<SpotId>>,
}

#[derive(Clone, Debug)]
pub(super) struct Object {
    pub name: String,
    pub class: String,
    pub lifecycle: Arc<Lifecycle>,
    /// Its state at the start.
    pub first: usize,
}

/// A label of the navigation model, or its absence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Literal {
    pub label: usize,
    pub held: bool,
}

/// A node of one of the activities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place {
    pub activity: usize,
    pub node: NodeId,
}

/// Where a token can be. A node has one for each of its roles, in each call of its activity.
#[derive(Clone, Debug)]
pub(super) struct Spot {
    pub place: Place,
    pub role: Role,
    pub scope: ScopeId,
    pub incoming: Vec<ArrowId>,
    pub outgoing: Vec<ArrowId>,
    /// What a `post:` note claims, with its words.
    pub claims: Vec<(String, Condition)>,
    /// What it grants and takes away.
    pub post: Vec<Literal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// The token takes one arrow whose guard holds.
    Pass,
    /// As `Pass`, after an event.
    Access(ObjectId, Event),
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
pub(super) struct Arrow {
    pub source: SpotId,
    pub target: SpotId,
    /// Which port of a join it leads to.
    pub port: usize,
    pub guard: Option<Condition>,
    /// Whether it enters a node, rather than joining two spots of one.
    pub enters: bool,
    pub edge: Option<EdgeId>,
    /// What it adds to the length of a trace: 1 if it enters a node that the user drew.
    pub length: u32,
}

impl Place {
    pub fn of(self, diagrams: &Diagrams) -> &Node {
        &diagrams.activities[self.activity][self.node]
    }
}

impl UseCase {
    /// Whether it can hold several tokens.
    pub fn is_concurrent(&self) -> bool {
        let is_bar = |spot: &Spot| matches!(spot.role, Role::Fork | Role::Join { .. });
        self.spots.iter().any(is_bar)
    }

    /// A scope and those around it.
    pub fn around(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&it| Some(self.spots[self.scopes[it]?].scope))
    }

    /// What lets a token leave a spot of a choice, unless it always can.
    pub fn way_out(&self, spot: SpotId) -> Option<Condition> {
        let arrows = self.spots[spot].outgoing.iter();
        let guards = arrows.map(|&arrow| self.arrows[arrow].guard.clone());
        guards.collect::<Option<_>>().map(Condition::Any)
    }

    /// The objects that a spot acts on, tests or makes a claim about.
    pub fn used_at(&self, spot: SpotId) -> Vec<ObjectId> {
        let spot = &self.spots[spot];
        let guards = (spot.outgoing.iter()).flat_map(|&arrow| &self.arrows[arrow].guard);
        let conditions = guards.chain(spot.claims.iter().map(|(_, claim)| claim));
        let mut objects: Vec<_> = conditions.flat_map(Condition::objects).collect();
        if let Role::Access(object, _) = spot.role {
            objects.push(object);
        }
        objects
    }

    /// For each scope, its own spots.
    pub fn members(&self) -> Vec<Vec<SpotId>> {
        let mut members = vec![Vec::new(); self.scopes.len()];
        for (index, spot) in self.spots.iter().enumerate().skip(SINK + 1) {
            members[spot.scope].push(index);
        }
        members
    }
}

/// Marks the spots that `next` leads to from the first ones, in any number of steps.
pub(super) fn closure(
    count: usize,
    first: impl IntoIterator<Item = SpotId>,
    mut next: impl FnMut(SpotId, &mut Vec<SpotId>),
) -> Vec<bool> {
    let (mut marked, mut stack) = (vec![false; count], Vec::from_iter(first));
    while let Some(spot) = stack.pop() {
        if !std::mem::replace(&mut marked[spot], true) {
            next(spot, &mut stack);
        }
    }
    marked
}
