//! The state formula of each goal in a network.

use super::goal::Goal;
use super::slice::Slice;
use super::threads::{PORT_CAPACITY, Threads};
use crate::graph::reachable;
use crate::uml::crud::model::use_case::{PlaceId, Role};
use crate::uml::generated::any_of;

impl Threads<'_> {
    /// A state formula that holds where the goal is met. Its objects must be tracked.
    pub fn formula(&self, goal: Goal) -> String {
        let use_case = self.slice.use_case;
        let place = goal.place(use_case);
        let is_join = matches!(self.slice.roles[place], Role::Join { .. });
        match goal {
            Goal::Violation(_) => {
                let Role::Access(object, event) = use_case.places[place].role else {
                    unreachable!("only an action can be refused");
                };
                let errors = self.instance(object).errors(event);
                format!("{} && {}", self.calling(place), any_of(errors))
            }
            Goal::Claim(_, claim) => {
                let claim = self.condition(&use_case.places[place].claims[claim].condition);
                format!("{} && !({claim})", self.leaving(place))
            }
            Goal::Ending(_, ending) => {
                let ending = self.condition(&use_case.places[place].endings[ending].condition);
                format!("{} && {ending}", self.leaving(place))
            }
            Goal::Blocked(_) => {
                let stopped = format!("{} && !({})", self.leaving(place), self.way_out(place));
                match &self.unblocking_steps(place)[..] {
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
                format!("{} && !{}", self.entered(place), any_of(moving))
            }
            Goal::Open(arrow) => {
                let guard = use_case.arrows[arrow].guard.as_ref();
                let guard = guard.map_or("true".to_owned(), |guard| self.condition(guard));
                format!("{} && {guard}", self.leaving(place))
            }
            Goal::Reached(_) if is_join => self.is_ready(place),
            Goal::Reached(_) => self.entered(place),
            Goal::Crowded => any_of(self.crowds()),
        }
    }

    fn way_out(&self, place: PlaceId) -> String {
        let way_out = self.slice.use_case.way_out(place);
        let way_out = way_out.and_then(|it| it.about(&|it| self.slice.tracked.contains(&it)));
        way_out.map_or("true".to_owned(), |it| self.condition(&it))
    }

    /// The ways in which a token can move that may yet act on a tracked object.
    fn unblocking_steps(&self, blocked: PlaceId) -> Vec<String> {
        if !self.is_concurrent {
            return Vec::new();
        }
        let Slice {
            use_case, roles, ..
        } = self.slice;
        let (sources, members) = (self.slice.sources(), use_case.members());
        // To end a call that the token is in is not to free it.
        let around: Vec<_> = use_case.around(use_case.places[blocked].scope).collect();
        let acts = use_case
            .place_ids()
            .filter(|&place| matches!(roles[place], Role::Access(..)));
        let matters = reachable(roles.len(), acts, |place, stack| {
            stack.extend(&sources[place]);
            if let Role::Join { awaits, .. } = roles[place] {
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
        for place in self.places().filter(|&place| matters[place]) {
            if let Role::Access(..) = roles[place] {
                ways.extend([self.entered(place), self.calling(place)]);
            }
            ways.push(match roles[place] {
                Role::Pass | Role::Access(..) if self.slice.links[place].is_empty() => continue,
                Role::Pass | Role::Access(..) => {
                    format!("{} && {}", self.leaving(place), self.way_out(place))
                }
                _ => self.leaving(place),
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
                crowds.extend(counters.map(|counter| format!("{counter} == {PORT_CAPACITY}")));
            }
        }
        for place in self.places() {
            for link in self.slice.links[place]
                .iter()
                .filter(|it| self.is_return(it))
            {
                let waits = self.counter(link);
                crowds.push(format!("{} && {waits} > 0", self.leaving(place)));
            }
        }
        crowds
    }
}
