//! Where an object can be forgotten: nothing ahead uses it, and no other token is about.

use crate::ids::{IdSet, with_ids};
use crate::uml::crud::model::object::ObjectId;
use crate::uml::crud::model::use_case::{PlaceId, ROOT, Role, UseCase};

/// The share of a token that is the only one. A fork divides it, and a join adds it up.
const WHOLE: u64 = 1 << 62;

pub(crate) struct Liveness {
    /// For each place, the objects that are used there or further on.
    live: Vec<IdSet<ObjectId>>,
    /// For each place, a lower bound on its token's share.
    shares: Vec<Option<u64>>,
}

impl Liveness {
    pub fn new(use_case: &UseCase) -> Self {
        Self {
            live: live(use_case),
            shares: shares(use_case),
        }
    }

    pub fn is_live(&self, place: PlaceId, object: ObjectId) -> bool {
        self.live[place][object]
    }

    /// Whether a token there is surely the only one that can move.
    pub fn is_alone(&self, place: PlaceId) -> bool {
        self.shares[place] == Some(WHOLE)
    }

    /// Whether guards may hold a token in a loop while another token is about.
    pub fn may_loop_for_ever(&self, use_case: &UseCase) -> bool {
        let (places, arrows) = (&use_case.places, &use_case.arrows);
        let mut can_rest = IdSet::new(places.len());
        let mut stack: Vec<_> = use_case.place_ids().collect();
        while let Some(index) = stack.pop() {
            let place = &places[index];
            let mut ways = place.outgoing.iter().map(|&it| &arrows[it]);
            let rests = self.shares[index].is_none_or(|share| share == WHOLE)
                || ways.clone().all(|it| can_rest[it.target])
                || place.role != Role::Fork
                    && ways.any(|it| it.guard.is_none() && can_rest[it.target]);
            if rests && can_rest.insert(index) {
                stack.extend(place.incoming.iter().map(|&it| arrows[it].source));
            }
        }
        use_case.place_ids().any(|it| !can_rest[it])
    }

    /// The most of some objects that are of use at one time, between their first action and their
    /// last use.
    pub fn width(&self, use_case: &UseCase, objects: &[ObjectId]) -> usize {
        let mut touched = vec![IdSet::new(objects.len()); self.live.len()];
        let mut stack: Vec<_> = use_case.place_ids().rev().collect();
        while let Some(place) = stack.pop() {
            let mut after = touched[place].clone();
            if let Role::Access(object, _) = use_case.places[place].role {
                after.extend(objects.binary_search(&object));
            }
            for &arrow in &use_case.places[place].outgoing {
                let target = use_case.arrows[arrow].target;
                if touched[target].union_with(&after) {
                    stack.push(target);
                }
            }
        }
        let width = |(place, touched): (PlaceId, &IdSet<usize>)| {
            let counts = |&it: &usize| !self.is_alone(place) || self.is_live(place, objects[it]);
            touched.iter().filter(counts).count()
        };
        with_ids(&touched).map(width).max().unwrap_or(0)
    }
}

fn live(use_case: &UseCase) -> Vec<IdSet<ObjectId>> {
    let members = use_case.members();
    let used = |place| {
        let mut set = IdSet::new(use_case.objects.len());
        set.extend(use_case.used_at(place));
        set
    };
    let mut live: Vec<_> = use_case.place_ids().map(used).collect();
    let mut pending: std::collections::BTreeSet<_> = use_case.place_ids().collect();
    while let Some(index) = pending.pop_last() {
        let (place, ahead) = (&use_case.places[index], live[index].clone());
        let sources = place.incoming.iter().map(|&it| &use_case.arrows[it].source);
        let awaited = match place.role {
            Role::Join { awaits, .. } => awaits,
            _ => None,
        };
        for &source in sources.chain(awaited.into_iter().flat_map(|scope| &members[scope])) {
            if live[source].union_with(&ahead) {
                pending.insert(source);
            }
        }
    }
    live
}

fn shares(use_case: &UseCase) -> Vec<Option<u64>> {
    let (places, arrows) = (&use_case.places, &use_case.arrows);
    let (mut shares, mut carried) = (vec![None; places.len()], vec![None::<u64>; arrows.len()]);
    let is_return = |place: PlaceId| {
        matches!(
            places[place].role,
            Role::Join {
                awaits: Some(_),
                ..
            }
        )
    };
    let mut stack = vec![ROOT];
    while let Some(index) = stack.pop() {
        let place = &places[index];
        let at_port = |port: usize| {
            let incoming = place.incoming.iter().filter(|&&it| arrows[it].port == port);
            incoming.filter_map(|&it| carried[it]).min()
        };
        let share = match place.role {
            _ if index == ROOT => Some(WHOLE),
            Role::Join { ports, .. } => (0..ports).try_fold(0, |sum: u64, port| {
                // Ports that can never be filled together may add up to more.
                Some(sum.saturating_add(at_port(port)?))
            }),
            _ => at_port(0),
        };
        // A share that shrinks in a loop would do so for ever.
        let share = match (shares[index], share) {
            (Some(old), Some(new)) if new != old => Some(0),
            (_, share) => share,
        };
        let Some(share) = share.filter(|_| share != shares[index]) else {
            continue;
        };
        shares[index] = Some(share);
        // A caller only waits, and so lends all of its share.
        let is_call = place
            .outgoing
            .iter()
            .any(|&it| is_return(arrows[it].target));
        let parts = match place.role {
            Role::Fork if !is_call => place.outgoing.len() as u64,
            _ => 1,
        };
        let mut spare = if share < parts { 0 } else { share % parts };
        for &arrow in &place.outgoing {
            carried[arrow] = Some(share / parts + std::mem::take(&mut spare));
            stack.push(arrows[arrow].target);
        }
    }
    shares
}
