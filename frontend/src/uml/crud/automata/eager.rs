//! A partial-order reduction: steps that no other token can notice are taken at once, in one order.
//!
//! Such a step reads no object and ends no other token, so taking it early keeps every goal within
//! reach. The network gives each thread a channel for these steps, with a priority of its own.

use super::goal::Goal;
use super::slice::{Link, Slice};
use crate::graph::DepthFirst;
use crate::ids::IdSet;
use crate::uml::crud::model::use_case::{PlaceId, ROOT, Role};

/// The places that a token leaves as soon as it can.
pub(super) fn places(slice: &Slice, goals: &[Goal]) -> IdSet<PlaceId> {
    let count = slice.links.len();
    let search = DepthFirst::new(count, [ROOT], |place| {
        slice.links[place].iter().map(|it| it.target)
    });
    let mut ranks = vec![0; count];
    (search.postorder.iter().enumerate()).for_each(|(rank, &place)| ranks[place] = rank);
    let is_eager = |place: PlaceId| {
        // Each loop keeps a step that can wait, or its token would starve the others.
        let is_free = |link: &Link| link.guard.is_none() && ranks[link.target] < ranks[place];
        match slice.roles[place] {
            Role::Finish => false,
            Role::Join { awaits, .. } if awaits.is_some() => false,
            _ => slice.links[place].iter().all(is_free),
        }
    };
    let mut eager = IdSet::from_fn(count, is_eager);
    for goal in goals {
        if matches!(
            goal,
            Goal::Claim(..) | Goal::Ending(..) | Goal::Blocked(_) | Goal::Open(_)
        ) {
            eager.remove(goal.place(slice.use_case));
        }
    }
    eager
}
