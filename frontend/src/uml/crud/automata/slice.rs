//! The part of a use case that bears on some goals, when only some objects are tracked.
//!
//! Guards on other objects are dropped, so a slice has every run of the use case and perhaps more.
//! Stretches that touch no tracked object shrink to one link, which keeps their shortest length.

use std::collections::BTreeSet;
use std::mem::take;

use hashbrown::HashMap;

use super::goal::Goal;
use super::inert::Inert;
use crate::graph::reachable;
use crate::ids::{IdSet, ids, with_ids};
use crate::uml::crud::model::condition::Condition;
use crate::uml::crud::model::object::ObjectId;
use crate::uml::crud::model::use_case::{ArrowId, PlaceId, ROOT, Role, SINK, UseCase};

/// A slice of a use case. Its places have the numbers that they have in the use case.
pub(crate) struct Slice<'u> {
    pub use_case: &'u UseCase,
    /// The objects whose states the slice follows, in ascending order.
    pub tracked: Vec<ObjectId>,
    pub roles: Vec<Role>,
    /// The links out of each place.
    pub links: Vec<Vec<Link>>,
    /// For each join, the ports that it waits at.
    pub ports: Vec<Vec<usize>>,
    /// The places that lie inside links only.
    pub skipped: IdSet<PlaceId>,
    /// Path `n + i`, with `n` arrows in the use case, is the two paths of entry `i` in turn.
    paths: Vec<(usize, usize)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub target: PlaceId,
    pub port: usize,
    pub guard: Option<Condition>,
    pub length: u32,
    path: usize,
}

impl<'u> Slice<'u> {
    /// The whole use case.
    pub fn whole(use_case: &'u UseCase) -> Self {
        let tracked = ids(&use_case.objects).collect();
        let roles = use_case.places.iter().map(|it| it.role).collect();
        let all = IdSet::from_fn(use_case.places.len(), |_| true);
        Self::of_places(use_case, tracked, roles, &all, false)
    }

    /// `tracked` is in ascending order.
    pub fn new(
        use_case: &'u UseCase,
        tracked: Vec<ObjectId>,
        goals: &[Goal],
        inert: &Inert,
    ) -> Self {
        let (places, arrows) = (&use_case.places, &use_case.arrows);
        let is_concurrent = use_case.is_concurrent();
        let is_tracked = |object: ObjectId| tracked.binary_search(&object).is_ok();
        let is_needed = |id| !inert.places[id] || goals.contains(&Goal::Violation(id));
        let roles = with_ids(places).map(|(id, place)| match place.role {
            Role::Access(object, _) if !is_tracked(object) || !is_needed(id) => Role::Pass,
            role => role,
        });
        let roles = Vec::from_iter(roles);
        let has_waits = goals.iter().any(|goal| matches!(goal, Goal::Waiting(_)));
        let has_blocks = goals.iter().any(|goal| matches!(goal, Goal::Blocked(_)));
        // Another token may change an object without ever coming near a goal.
        let interferes = |&place: &PlaceId| {
            has_waits || is_concurrent && matches!(roles[place], Role::Access(..))
        };
        let goal_places = goals.iter().map(|goal| goal.place(use_case));
        let members = is_concurrent.then(|| use_case.members());
        let seeds = goal_places
            .clone()
            .chain(use_case.place_ids().filter(interferes));
        let useful = reachable(places.len(), seeds, |place, stack| {
            stack.extend(places[place].incoming.iter().map(|&it| arrows[it].source));
            if let (Role::Join { awaits, .. }, Some(members)) = (places[place].role, &members) {
                stack.extend(awaits.into_iter().flat_map(|scope| &members[scope]));
            }
        });
        let reached = reachable(places.len(), [ROOT], |place, stack| {
            let outgoing = places[place].outgoing.iter().filter(|_| useful[place]);
            stack.extend(outgoing.map(|&it| arrows[it].target));
        });
        let useful = IdSet::from_fn(places.len(), |it| useful[it] && reached[it]);
        // Whether a token is stuck depends on the others being able to go elsewhere.
        let mut slice = Self::of_places(
            use_case,
            tracked,
            roles,
            &useful,
            is_concurrent && has_blocks,
        );
        let has_guard = |links: &Vec<Link>| links.iter().any(|link| link.guard.is_some());
        let mut kept = IdSet::from_fn(places.len(), |it: PlaceId| has_guard(&slice.links[it]));
        kept.extend(goal_places.chain([ROOT]));
        slice.shrink(&kept);
        slice
    }

    fn of_places(
        use_case: &'u UseCase,
        tracked: Vec<ObjectId>,
        roles: Vec<Role>,
        useful: &IdSet<PlaceId>,
        keeps_exits: bool,
    ) -> Self {
        let is_tracked = |object: ObjectId| tracked.binary_search(&object).is_ok();
        let (mut links, mut ports) = (Vec::new(), Vec::new());
        for (id, place) in with_ids(&use_case.places) {
            ports.push(match place.role {
                Role::Join { ports, .. } => (0..ports).collect(),
                _ => Vec::new(),
            });
            let link = |&id: &ArrowId| {
                let arrow = &use_case.arrows[id];
                let stays = useful[arrow.target];
                (stays || keeps_exits && place.role != Role::Fork).then(|| Link {
                    target: if stays { arrow.target } else { SINK },
                    port: if stays { arrow.port } else { 0 },
                    guard: (arrow.guard.as_ref()).and_then(|guard| guard.about(&is_tracked)),
                    length: arrow.length,
                    path: id.index(),
                })
            };
            let outgoing = place.outgoing.iter().filter(|_| useful[id]);
            links.push(outgoing.filter_map(link).collect());
        }
        Self {
            skipped: IdSet::new(roles.len()),
            use_case,
            tracked,
            roles,
            links,
            ports,
            paths: Vec::new(),
        }
    }

    /// The most tokens that the slice can hold, unless a loop makes more.
    pub fn most_tokens(&self) -> usize {
        let places = self.roles.iter().zip(&self.links);
        let forks = places.filter(|(role, _)| **role == Role::Fork);
        1 + (forks.map(|(_, links)| links.len().saturating_sub(1))).sum::<usize>()
    }

    /// The arrows that a link stands for, in an order in which they can be taken.
    pub fn path(&self, link: &Link) -> Vec<ArrowId> {
        let (mut arrows, mut stack) = (Vec::new(), vec![link.path]);
        while let Some(path) = stack.pop() {
            match path.checked_sub(self.use_case.arrows.len()) {
                Some(pair) => stack.extend([self.paths[pair].1, self.paths[pair].0]),
                None => arrows.push(ArrowId::new(path)),
            }
        }
        arrows
    }

    /// For each place, those with a link to it.
    pub fn sources(&self) -> Vec<Vec<PlaceId>> {
        let mut sources = vec![Vec::new(); self.links.len()];
        for (place, links) in with_ids(&self.links) {
            for link in links {
                if sources[link.target].last() != Some(&place) {
                    sources[link.target].push(place);
                }
            }
        }
        sources
    }

    fn shrink(&mut self, kept: &IdSet<PlaceId>) {
        let mut sources = self.sources();
        let places = self.use_case.place_ids().rev();
        let mut stack: Vec<_> = places.filter(|&it| !self.links[it].is_empty()).collect();
        while let Some(place) = stack.pop() {
            if self.roles[place] == Role::Fork {
                self.fuse_branches(place, &sources, &mut stack);
            }
            if self.roles[place] == Role::Pass && !kept[place] {
                self.skip(place, &mut sources, &mut stack);
            }
        }
    }

    /// Takes a place out, unless that would add links.
    fn skip(&mut self, place: PlaceId, sources: &mut [Vec<PlaceId>], stack: &mut Vec<PlaceId>) {
        self.links[place].retain(|link| link.target != place);
        sources[place].retain(|&source| source != place && !self.skipped[source]);
        let (ins, outs) = (sources[place].len(), self.links[place].len());
        let chooses = |&it: &PlaceId| matches!(self.roles[it], Role::Pass | Role::Access(..));
        if outs == 0 || outs > 1 && (ins * outs > ins + outs || !sources[place].iter().all(chooses))
        {
            return;
        }
        self.skipped.insert(place);
        let (onward, before) = (take(&mut self.links[place]), take(&mut sources[place]));
        for &source in &before {
            let leads_here = |link: &mut Link| link.target == place;
            for first in Vec::from_iter(self.links[source].extract_if(.., leads_here)) {
                for second in &onward {
                    let link = Link {
                        guard: first.guard.clone(),
                        ..self.both(&first, second)
                    };
                    self.add(source, link);
                }
            }
        }
        for link in &onward {
            let known = &mut sources[link.target];
            known.retain(|&it| it != place && !before.contains(&it));
            known.extend(&before);
            stack.push(link.target);
        }
        stack.extend(before);
    }

    fn both(&mut self, first: &Link, second: &Link) -> Link {
        self.paths.push((first.path, second.path));
        Link {
            length: first.length + second.length,
            path: self.use_case.arrows.len() + self.paths.len() - 1,
            ..second.clone()
        }
    }

    /// Adds a link. Of two alternatives that do the same, the shorter stays.
    fn add(&mut self, source: PlaceId, link: Link) {
        let chooses = self.roles[source] != Role::Fork;
        let is_twin = |it: &&mut Link| {
            chooses && (it.target, it.port, &it.guard) == (link.target, link.port, &link.guard)
        };
        match self.links[source].iter_mut().find(is_twin) {
            Some(twin) if link.length < twin.length => *twin = link,
            Some(_) => {}
            None => self.links[source].push(link),
        }
    }

    /// Branches that lead straight from a fork to its join need only one token between them.
    fn fuse_branches(&mut self, fork: PlaceId, sources: &[Vec<PlaceId>], stack: &mut Vec<PlaceId>) {
        let mut arrivals = HashMap::<_, usize>::new();
        let targets = BTreeSet::from_iter(self.links[fork].iter().map(|link| link.target));
        for &join in targets.iter().filter(|&&it| self.ports[it].len() > 1) {
            let links = sources[join].iter().flat_map(|&source| &self.links[source]);
            for link in links.filter(|link| link.target == join) {
                *arrivals.entry((join, link.port)).or_default() += 1;
            }
        }
        let is_sole = |link: &Link| arrivals.get(&(link.target, link.port)) == Some(&1);
        let mut fused: Vec<Link> = Vec::new();
        for link in take(&mut self.links[fork]) {
            let is_twin = |it: &Link| it.target == link.target && is_sole(it);
            match is_sole(&link).then(|| fused.iter().position(is_twin)) {
                Some(Some(twin)) => {
                    self.ports[link.target].retain(|&port| port != fused[twin].port);
                    fused[twin] = self.both(&fused[twin], &link);
                }
                _ => fused.push(link),
            }
        }
        for join in targets {
            let is_plain = matches!(self.roles[join], Role::Join { awaits: None, .. });
            if is_plain && self.ports[join].len() == 1 {
                self.ports[join].clear();
                self.roles[join] = Role::Pass;
                stack.push(join);
            }
        }
        // A call keeps a thread of its own, which its end can stop.
        let scope = |place: PlaceId| self.use_case.places[place].scope;
        if matches!(&fused[..], [only] if scope(only.target) <= scope(fork)) {
            self.roles[fork] = Role::Pass;
        }
        self.links[fork] = fused;
    }
}
