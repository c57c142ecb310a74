//! Where an object can be forgotten: nothing ahead uses it, and no other token is about.

use fixedbitset::FixedBitSet;

use crate::uml::crud::use_case::{ObjectId, ROOT, Role, SpotId, UseCase};

/// The share of a token that is the only one. A fork divides it, and a join adds it up.
const WHOLE: u64 = 1 << 62;

pub(crate) struct Liveness {
    /// For each spot, the objects that are used there or further on.
    live: Vec<FixedBitSet>,
    /// For each spot, a lower bound on its token's share.
    shares: Vec<Option<u64>>,
}

impl Liveness {
    pub fn new(use_case: &UseCase) -> Self {
        Self {
            live: live(use_case),
            shares: shares(use_case),
        }
    }

    pub fn is_live(&self, spot: SpotId, object: ObjectId) -> bool {
        self.live[spot].contains(object)
    }

    /// Whether a token there is surely the only one that can move.
    pub fn is_alone(&self, spot: SpotId) -> bool {
        self.shares[spot] == Some(WHOLE)
    }

    /// Whether guards may hold a token in a loop of CRUD actions while another token is about.
    pub fn may_circle(&self, use_case: &UseCase) -> bool {
        let (spots, arrows) = (&use_case.spots, &use_case.arrows);
        let mut can_rest = vec![false; spots.len()];
        let mut stack: Vec<_> = (0..spots.len()).collect();
        while let Some(index) = stack.pop() {
            let spot = &spots[index];
            let mut ways = spot.outgoing.iter().map(|&it| &arrows[it]);
            let rests = self.shares[index].is_none_or(|share| share == WHOLE)
                || ways.clone().all(|it| can_rest[it.target])
                || spot.role != Role::Fork
                    && ways.any(|it| it.guard.is_none() && can_rest[it.target]);
            if rests && !std::mem::replace(&mut can_rest[index], true) {
                stack.extend(spot.incoming.iter().map(|&it| arrows[it].source));
            }
        }
        let mut pairs = spots.iter().zip(can_rest);
        pairs.any(|(spot, rests)| !rests && matches!(spot.role, Role::Access(..)))
    }

    /// The most of some objects that are of use at one time, between their first action and their
    /// last use.
    pub fn width(&self, use_case: &UseCase, objects: &[ObjectId]) -> usize {
        let mut touched = vec![FixedBitSet::with_capacity(objects.len()); self.live.len()];
        let mut stack: Vec<_> = (0..touched.len()).rev().collect();
        while let Some(spot) = stack.pop() {
            let mut after = touched[spot].clone();
            if let Role::Access(object, _) = use_case.spots[spot].role {
                after.extend(objects.binary_search(&object));
            }
            for &arrow in &use_case.spots[spot].outgoing {
                let target = use_case.arrows[arrow].target;
                if !after.is_subset(&touched[target]) {
                    touched[target].union_with(&after);
                    stack.push(target);
                }
            }
        }
        let width = |(spot, touched): (SpotId, &FixedBitSet)| {
            let counts = |&it: &usize| !self.is_alone(spot) || self.is_live(spot, objects[it]);
            touched.ones().filter(counts).count()
        };
        touched.iter().enumerate().map(width).max().unwrap_or(0)
    }
}

fn live(use_case: &UseCase) -> Vec<FixedBitSet> {
    let members = use_case.members();
    let used = |spot| {
        let mut set = FixedBitSet::with_capacity(use_case.objects.len());
        set.extend(use_case.used_at(spot));
        set
    };
    let mut live: Vec<_> = (0..use_case.spots.len()).map(used).collect();
    let mut pending: std::collections::BTreeSet<_> = (0..live.len()).collect();
    while let Some(index) = pending.pop_last() {
        let (spot, ahead) = (&use_case.spots[index], live[index].clone());
        let sources = spot.incoming.iter().map(|&it| &use_case.arrows[it].source);
        let awaited = match spot.role {
            Role::Join { awaits, .. } => awaits,
            _ => None,
        };
        for &source in sources.chain(awaited.into_iter().flat_map(|scope| &members[scope])) {
            if !ahead.is_subset(&live[source]) {
                live[source].union_with(&ahead);
                pending.insert(source);
            }
        }
    }
    live
}

fn shares(use_case: &UseCase) -> Vec<Option<u64>> {
    let (spots, arrows) = (&use_case.spots, &use_case.arrows);
    let (mut shares, mut carried) = (vec![None; spots.len()], vec![None::<u64>; arrows.len()]);
    let is_return = |spot: SpotId| {
        matches!(
            spots[spot].role,
            Role::Join {
                awaits: Some(_),
                ..
            }
        )
    };
    let mut stack = vec![ROOT];
    while let Some(index) = stack.pop() {
        let spot = &spots[index];
        let at_port = |port: usize| {
            let incoming = spot.incoming.iter().filter(|&&it| arrows[it].port == port);
            incoming.filter_map(|&it| carried[it]).min()
        };
        let share = match spot.role {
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
        let is_call = spot.outgoing.iter().any(|&it| is_return(arrows[it].target));
        let parts = match spot.role {
            Role::Fork if !is_call => spot.outgoing.len() as u64,
            _ => 1,
        };
        let mut spare = if share < parts { 0 } else { share % parts };
        for &arrow in &spot.outgoing {
            carried[arrow] = Some(share / parts + std::mem::take(&mut spare));
            stack.push(arrows[arrow].target);
        }
    }
    shares
}
