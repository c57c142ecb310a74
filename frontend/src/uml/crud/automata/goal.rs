//! What is asked of a use case, and its formula in a network.

use super::slice::Slice;
use super::threads::{CROWD, Threads};
use crate::uml::FindingKind;
use crate::uml::crud::condition::Condition;
use crate::uml::crud::lifecycle::States;
use crate::uml::crud::use_case::{ArrowId, ObjectId, ROOT, Role, SpotId, UseCase, closure};
use crate::uml::generated::any_of;

/// Guards over more joint states than this are not proved to cover them all.
const MOST_JOINT_STATES: usize = 1 << 12;

/// A state to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Goal {
    /// The object's lifecycle refuses the spot's event.
    Violation(SpotId),
    /// One of the spot's claims, by its number, is false.
    Claim(SpotId, usize),
    /// No guard out of the spot holds, and no token can change that.
    Blocked(SpotId),
    /// A token waits at the join, and all others do at joins too.
    Waiting(SpotId),
    /// The arrow can be taken.
    Open(ArrowId),
    /// A token is at the spot. A join has all of its tokens.
    Reached(SpotId),
    /// There are more tokens in one place than the network can follow.
    Crowded,
}

impl Goal {
    /// The defects that a use case may have.
    pub fn defects(use_case: &UseCase) -> Vec<Self> {
        let mut goals = Vec::new();
        for (index, spot) in use_case.spots.iter().enumerate() {
            if let Role::Access(object, event) = spot.role {
                let lifecycle = &use_case.objects[object].lifecycle;
                let refusing = lifecycle.members(!lifecycle.allowing(event)).next();
                goals.extend(refusing.map(|_| Self::Violation(index)));
            }
            goals.extend((0..spot.claims.len()).map(|claim| Self::Claim(index, claim)));
            match spot.role {
                Role::Pass | Role::Access(..) if may_block(use_case, index) => {
                    goals.push(Self::Blocked(index))
                }
                Role::Join { awaits: None, .. } => goals.push(Self::Waiting(index)),
                _ => {}
            }
        }
        goals
    }

    /// The kind of defect that it shows.
    pub fn kind(self) -> Option<FindingKind> {
        match self {
            Self::Violation(_) => Some(FindingKind::Violation),
            Self::Claim(..) => Some(FindingKind::Postcondition),
            Self::Blocked(_) | Self::Waiting(_) => Some(FindingKind::Stuck),
            Self::Open(_) | Self::Reached(_) | Self::Crowded => None,
        }
    }

    pub fn spot(self, use_case: &UseCase) -> SpotId {
        match self {
            Self::Violation(spot)
            | Self::Claim(spot, _)
            | Self::Blocked(spot)
            | Self::Waiting(spot)
            | Self::Reached(spot) => spot,
            Self::Open(arrow) => use_case.arrows[arrow].source,
            Self::Crowded => ROOT,
        }
    }

    /// The objects that it speaks of, perhaps repeatedly.
    pub fn objects(self, use_case: &UseCase) -> Vec<ObjectId> {
        let spot = &use_case.spots[self.spot(use_case)];
        let condition = match (self, spot.role) {
            (Self::Violation(_), Role::Access(object, _)) => return vec![object],
            (Self::Claim(_, claim), _) => Some(spot.claims[claim].1.clone()),
            (Self::Blocked(spot), _) => use_case.way_out(spot),
            (Self::Open(arrow), _) => use_case.arrows[arrow].guard.clone(),
            _ => None,
        };
        condition.iter().flat_map(Condition::objects).collect()
    }
}

/// Whether the guards out of a spot may all be false at once.
fn may_block(use_case: &UseCase, spot: SpotId) -> bool {
    let Some(way_out) = use_case.way_out(spot) else {
        return false;
    };
    let mut objects = way_out.objects();
    objects.sort_unstable();
    objects.dedup();
    let count = |&object: &ObjectId| use_case.objects[object].lifecycle.states.len();
    let joint = objects.iter().map(count).fold(1, usize::saturating_mul);
    let mut states: Vec<States> = vec![0; use_case.objects.len()];
    joint > MOST_JOINT_STATES
        || (0..joint).any(|mut number| {
            for object in &objects {
                states[*object] = 1 << (number % count(object));
                number /= count(object);
            }
            !way_out.assume(&mut states)
        })
}

impl Threads<'_> {
    /// A state formula that holds where the goal is met. Its objects must be tracked.
    pub fn formula(&self, goal: Goal) -> String {
        let use_case = self.slice.use_case;
        let spot = goal.spot(use_case);
        let is_join = matches!(self.slice.roles[spot], Role::Join { .. });
        match goal {
            Goal::Violation(_) => {
                let Role::Access(object, event) = use_case.spots[spot].role else {
                    unreachable!("only an action can be refused");
                };
                let errors = self.instance(object).errors(event);
                format!("{} && {}", self.calling(spot), any_of(errors))
            }
            Goal::Claim(_, claim) => {
                let claim = self.condition(&use_case.spots[spot].claims[claim].1);
                format!("{} && !({claim})", self.leaving(spot))
            }
            Goal::Blocked(_) => {
                let stopped = format!("{} && !({})", self.leaving(spot), self.way_out(spot));
                match &self.rescuers(spot)[..] {
                    [] => stopped,
                    others => format!("{stopped} && !{}", any_of(others)),
                }
            }
            Goal::Waiting(_) if !is_join => "false".to_owned(),
            Goal::Waiting(_) => {
                let moving = self.list.iter().flat_map(|thread| {
                    let joins = thread.join().map(|join| self.is_ready(join));
                    joins.into_iter().chain([format!("{} > 0", thread.tokens)])
                });
                format!("{} && !{}", self.entered(spot), any_of(moving))
            }
            Goal::Open(arrow) => {
                let guard = use_case.arrows[arrow].guard.as_ref();
                let guard = guard.map_or("true".to_owned(), |guard| self.condition(guard));
                format!("{} && {guard}", self.leaving(spot))
            }
            Goal::Reached(_) if is_join => self.is_ready(spot),
            Goal::Reached(_) => self.entered(spot),
            Goal::Crowded => any_of(self.crowds()),
        }
    }

    fn way_out(&self, spot: SpotId) -> String {
        let way_out = self.slice.use_case.way_out(spot);
        let way_out = way_out.and_then(|it| it.about(&|it| self.slice.tracked.contains(&it)));
        way_out.map_or("true".to_owned(), |it| self.condition(&it))
    }

    /// The ways in which a token can move that may yet act on a tracked object.
    fn rescuers(&self, blocked: SpotId) -> Vec<String> {
        if !self.is_concurrent {
            return Vec::new();
        }
        let Slice {
            use_case, roles, ..
        } = self.slice;
        let (sources, members) = (self.slice.sources(), use_case.members());
        // To end a call that the token is in is not to free it.
        let around: Vec<_> = use_case.around(use_case.spots[blocked].scope).collect();
        let acts = (0..roles.len()).filter(|&spot| matches!(roles[spot], Role::Access(..)));
        let matters = closure(roles.len(), acts, |spot, stack| {
            stack.extend(&sources[spot]);
            if let Role::Join { awaits, .. } = roles[spot] {
                let awaited = awaits.filter(|scope| !around.contains(scope));
                stack.extend(awaited.into_iter().flat_map(|scope| &members[scope]));
            }
        });
        let mut ways = Vec::new();
        for thread in &self.list {
            if let Some(join) = thread.join().filter(|&join| matters[join]) {
                ways.push(self.is_ready(join));
            } else if thread.first.is_some_and(|first| matters[first]) {
                ways.push(format!("{}.Idle && {} > 0", thread.name, thread.tokens));
            }
        }
        for spot in self.spots().filter(|&spot| matters[spot]) {
            if let Role::Access(..) = roles[spot] {
                ways.extend([self.entered(spot), self.calling(spot)]);
            }
            ways.push(match roles[spot] {
                Role::Pass | Role::Access(..) if self.slice.links[spot].is_empty() => continue,
                Role::Pass | Role::Access(..) => {
                    format!("{} && {}", self.leaving(spot), self.way_out(spot))
                }
                _ => self.leaving(spot),
            });
        }
        ways
    }

    fn crowds(&self) -> Vec<String> {
        let mut crowds = Vec::new();
        for thread in self.list.iter().filter(|_| self.is_concurrent) {
            crowds.push(format!("{} > 1", thread.tokens));
            if let Some(join) = thread.join() {
                crowds.push(format!("{} > 0 && {}", thread.tokens, self.is_ready(join)));
                let counters = self.counters(join);
                crowds.extend(counters.map(|counter| format!("{counter} == {CROWD}")));
            }
        }
        for spot in self.spots() {
            for link in self.slice.links[spot]
                .iter()
                .filter(|it| self.is_return(it))
            {
                let waits = self.counter(link);
                crowds.push(format!("{} && {waits} > 0", self.leaving(spot)));
            }
        }
        crowds
    }
}
