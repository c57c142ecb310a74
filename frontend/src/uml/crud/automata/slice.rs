//! The part of a use case that bears on some goals, when only some objects are tracked.
//!
//! Guards on other objects are dropped, so a slice has every run of the use case and perhaps more.
//! Stretches that touch no tracked object shrink to one link, which keeps their shortest length.

use std::collections::BTreeSet;
use std::mem::take;

use hashbrown::HashMap;

use super::goal::Goal;
use crate::uml::crud::condition::Condition;
use crate::uml::crud::use_case::{ArrowId, ObjectId, ROOT, Role, SINK, SpotId, UseCase, closure};

/// Its spots have the numbers that they have in the use case.
pub(crate) struct Slice<'u> {
    pub use_case: &'u UseCase,
    /// In ascending order.
    pub tracked: Vec<ObjectId>,
    pub roles: Vec<Role>,
    /// The links out of each spot.
    pub links: Vec<Vec<Link>>,
    /// For each join, the ports that it waits at.
    pub ports: Vec<Vec<usize>>,
    /// Whether a spot lies inside links only.
    pub is_skipped: Vec<bool>,
    /// Path `n + i`, with `n` arrows in the use case, is the two paths of entry `i` in turn.
    paths: Vec<(usize, usize)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub target: SpotId,
    pub port: usize,
    pub guard: Option<Condition>,
    pub length: u32,
    path: usize,
}

impl<'u> Slice<'u> {
    /// The whole use case.
    pub fn whole(use_case: &'u UseCase) -> Self {
        let tracked = (0..use_case.objects.len()).collect();
        Self::of_spots(use_case, tracked, &vec![true; use_case.spots.len()], false)
    }

    /// `tracked` is in ascending order.
    pub fn new(use_case: &'u UseCase, tracked: Vec<ObjectId>, goals: &[Goal]) -> Self {
        let (spots, arrows) = (&use_case.spots, &use_case.arrows);
        let is_concurrent = use_case.is_concurrent();
        let is_tracked = |object: ObjectId| tracked.binary_search(&object).is_ok();
        let has_waits = goals.iter().any(|goal| matches!(goal, Goal::Waiting(_)));
        let has_blocks = goals.iter().any(|goal| matches!(goal, Goal::Blocked(_)));
        // Another token may change an object without ever coming near a goal.
        let interferes = |&spot: &SpotId| match spots[spot].role {
            _ if has_waits => true,
            Role::Access(object, _) => is_concurrent && is_tracked(object),
            _ => false,
        };
        let aims = goals.iter().map(|goal| goal.spot(use_case));
        let members = is_concurrent.then(|| use_case.members());
        let seeds = aims.clone().chain((0..spots.len()).filter(interferes));
        let mut is_useful = closure(spots.len(), seeds, |spot, stack| {
            stack.extend(spots[spot].incoming.iter().map(|&it| arrows[it].source));
            if let (Role::Join { awaits, .. }, Some(members)) = (spots[spot].role, &members) {
                stack.extend(awaits.into_iter().flat_map(|scope| &members[scope]));
            }
        });
        let is_reached = closure(spots.len(), [ROOT], |spot, stack| {
            let outgoing = spots[spot].outgoing.iter().filter(|_| is_useful[spot]);
            stack.extend(outgoing.map(|&it| arrows[it].target));
        });
        (is_useful.iter_mut().zip(is_reached)).for_each(|(it, reached)| *it &= reached);
        // Whether a token is stuck depends on the others being able to go elsewhere.
        let mut slice = Self::of_spots(use_case, tracked, &is_useful, is_concurrent && has_blocks);
        let has_guard = |links: &Vec<Link>| links.iter().any(|link| link.guard.is_some());
        let mut is_kept: Vec<_> = slice.links.iter().map(has_guard).collect();
        aims.chain([ROOT]).for_each(|spot| is_kept[spot] = true);
        slice.shrink(&is_kept);
        slice
    }

    fn of_spots(
        use_case: &'u UseCase,
        tracked: Vec<ObjectId>,
        is_useful: &[bool],
        keeps_exits: bool,
    ) -> Self {
        let is_tracked = |object: ObjectId| tracked.binary_search(&object).is_ok();
        let (mut roles, mut links, mut ports) = (Vec::new(), Vec::new(), Vec::new());
        for (spot, &is_wanted) in use_case.spots.iter().zip(is_useful) {
            roles.push(match spot.role {
                Role::Access(object, _) if !is_tracked(object) => Role::Pass,
                role => role,
            });
            ports.push(match spot.role {
                Role::Join { ports, .. } => (0..ports).collect(),
                _ => Vec::new(),
            });
            let link = |&path: &ArrowId| {
                let arrow = &use_case.arrows[path];
                let stays = is_useful[arrow.target];
                (stays || keeps_exits && spot.role != Role::Fork).then(|| Link {
                    target: if stays { arrow.target } else { SINK },
                    port: if stays { arrow.port } else { 0 },
                    guard: (arrow.guard.as_ref()).and_then(|guard| guard.about(&is_tracked)),
                    length: arrow.length,
                    path,
                })
            };
            let outgoing = spot.outgoing.iter().filter(|_| is_wanted);
            links.push(outgoing.filter_map(link).collect());
        }
        Self {
            is_skipped: vec![false; roles.len()],
            use_case,
            tracked,
            roles,
            links,
            ports,
            paths: Vec::new(),
        }
    }

    /// The most tokens that it can hold, unless a loop makes more.
    pub fn most_tokens(&self) -> usize {
        let spots = self.roles.iter().zip(&self.links);
        let forks = spots.filter(|(role, _)| **role == Role::Fork);
        1 + (forks.map(|(_, links)| links.len().saturating_sub(1))).sum::<usize>()
    }

    /// The arrows that a link stands for, in an order in which they can be taken.
    pub fn path(&self, link: &Link) -> Vec<ArrowId> {
        let (mut arrows, mut stack) = (Vec::new(), vec![link.path]);
        while let Some(path) = stack.pop() {
            match path.checked_sub(self.use_case.arrows.len()) {
                Some(pair) => stack.extend([self.paths[pair].1, self.paths[pair].0]),
                None => arrows.push(path),
            }
        }
        arrows
    }

    /// For each spot, those with a link to it.
    pub fn sources(&self) -> Vec<Vec<SpotId>> {
        let mut sources = vec![Vec::new(); self.links.len()];
        for (spot, links) in self.links.iter().enumerate() {
            for link in links {
                if sources[link.target].last() != Some(&spot) {
                    sources[link.target].push(spot);
                }
            }
        }
        sources
    }

    fn shrink(&mut self, is_kept: &[bool]) {
        let mut sources = self.sources();
        let spots = (0..self.links.len()).rev();
        let mut stack: Vec<_> = spots.filter(|&it| !self.links[it].is_empty()).collect();
        while let Some(spot) = stack.pop() {
            if self.roles[spot] == Role::Fork {
                self.fuse_branches(spot, &sources, &mut stack);
            }
            if self.roles[spot] == Role::Pass && !is_kept[spot] {
                self.skip(spot, &mut sources, &mut stack);
            }
        }
    }

    /// Takes a spot out, unless that would add links.
    fn skip(&mut self, spot: SpotId, sources: &mut [Vec<SpotId>], stack: &mut Vec<SpotId>) {
        self.links[spot].retain(|link| link.target != spot);
        sources[spot].retain(|&source| source != spot && !self.is_skipped[source]);
        let (ins, outs) = (sources[spot].len(), self.links[spot].len());
        let chooses = |&it: &SpotId| matches!(self.roles[it], Role::Pass | Role::Access(..));
        if outs == 0 || outs > 1 && (ins * outs > ins + outs || !sources[spot].iter().all(chooses))
        {
            return;
        }
        self.is_skipped[spot] = true;
        let (onward, before) = (take(&mut self.links[spot]), take(&mut sources[spot]));
        for &source in &before {
            let leads_here = |link: &mut Link| link.target == spot;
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
            known.retain(|&it| it != spot && !before.contains(&it));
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

    /// Of two alternatives that do the same, the shorter stays.
    fn add(&mut self, source: SpotId, link: Link) {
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
    fn fuse_branches(&mut self, fork: SpotId, sources: &[Vec<SpotId>], stack: &mut Vec<SpotId>) {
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
        let scope = |spot: SpotId| self.use_case.spots[spot].scope;
        if matches!(&fused[..], [only] if scope(only.target) <= scope(fork)) {
            self.roles[fork] = Role::Pass;
        }
        self.links[fork] = fused;
    }
}
