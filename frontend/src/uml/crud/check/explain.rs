//! Runs and defects in the diagram's own words, with the likely mend.

use super::replay::{Run, Step};
use crate::uml::crud::automata::{Goal, Liveness};
use crate::uml::crud::lifecycle::Event;
use crate::uml::crud::use_case::{Object, ObjectId, Role, SpotId, UseCase, closure};
use crate::uml::{Diagrams, Node, Visit};

pub(super) struct Explainer<'e> {
    pub diagrams: &'e Diagrams,
    pub use_case: &'e UseCase,
    pub liveness: &'e Liveness,
}

/// An action that changed an object's state, or a read that found nothing.
#[derive(Clone, Copy)]
struct Change {
    spot: SpotId,
    event: Event,
}

impl Explainer<'_> {
    fn node(&self, spot: SpotId) -> &Node {
        self.use_case.spots[spot].place.of(self.diagrams)
    }

    /// `line 7`, with the file if that is not the one of the finding.
    fn line(&self, spot: SpotId, from: SpotId) -> String {
        let origin = &self.node(spot).origin;
        match origin.file == self.node(from).origin.file {
            true => format!("line {}", origin.line),
            false => format!("line {} of {}", origin.line, origin.file),
        }
    }

    fn access(&self, spot: SpotId) -> (&Object, ObjectId, Event) {
        match self.use_case.spots[spot].role {
            Role::Access(object, event) => (&self.use_case.objects[object], object, event),
            _ => unreachable!("only an action has an event"),
        }
    }

    pub fn visits(&self, run: &Run) -> Vec<Visit> {
        let visit = |spot: SpotId, edge| {
            let place = self.use_case.spots[spot].place;
            Visit {
                activity: place.activity,
                node: place.node,
                edge,
                time: None,
                event: String::new(),
                values: Vec::new(),
            }
        };
        let mut visits: Vec<Visit> = Vec::new();
        for &step in &run.steps {
            match step {
                Step::Arrow(arrow) => {
                    let arrow = &self.use_case.arrows[arrow];
                    visits.extend(arrow.enters.then(|| visit(arrow.target, arrow.edge)));
                }
                Step::Access {
                    spot,
                    before,
                    after,
                } => {
                    // Other tokens may have moved since this one entered the action.
                    let mut own = visit(spot, None);
                    let is_entry = |it: &Visit| {
                        (it.activity, it.node) == (own.activity, own.node) && it.values.is_empty()
                    };
                    if let Some(entry) = visits.iter().rposition(is_entry) {
                        own = visits.remove(entry);
                    }
                    let (object, _, event) = self.access(spot);
                    let lifecycle = &object.lifecycle;
                    if lifecycle.targets[before][event as usize] == 0 {
                        own.event = "not allowed".to_owned();
                    } else if event == Event::Read && lifecycle.absent >> after & 1 == 1 {
                        own.event = "finds nothing".to_owned();
                    }
                    own.values = vec![(object.name.clone(), lifecycle.states[after].clone())];
                    visits.push(own);
                }
            }
        }
        visits
    }

    pub fn message(&self, goal: Goal, run: &Run) -> String {
        let spot = goal.spot(self.use_case);
        let mut objects = goal.objects(self.use_case);
        objects.sort_unstable();
        objects.dedup();
        let states = objects.iter().map(|&id| {
            let object = &self.use_case.objects[id];
            let state = &object.lifecycle.states[run.states[id]];
            format!("{} is {state}", object.name)
        });
        let (states, title) = (
            Vec::from_iter(states).join(" and "),
            self.node(spot).title(),
        );
        match goal {
            Goal::Violation(_) => {
                format!("`{title}` can run while {states}: {}", self.mend(spot, run))
            }
            Goal::Claim(_, claim) => {
                let (claim, name) = (
                    &self.use_case.spots[spot].claims[claim].0,
                    &self.use_case.name,
                );
                let cause = match self.last_change(objects[0], run) {
                    Some(it) => format!(
                        "the {} on {} leaves it so",
                        it.event,
                        self.line(it.spot, spot)
                    ),
                    None => "nothing on this path changes it".to_owned(),
                };
                format!(
                    "{name} claims `{claim}`, but can end here while {states}: {cause}; \
                     end that case at a final node without the claim"
                )
            }
            Goal::Blocked(_) if objects.is_empty() => {
                "no branch leaves this decision: draw at least one".to_owned()
            }
            Goal::Blocked(_) => {
                format!("no way leads on from here while {states}: add an `else` branch")
            }
            _ => "this waits for a parallel branch that never arrives: lead every branch here, \
                  or merge alternatives before they are joined"
                .to_owned(),
        }
    }

    fn last_change(&self, id: ObjectId, run: &Run) -> Option<Change> {
        run.steps.iter().rev().find_map(|step| {
            let &Step::Access {
                spot,
                before,
                after,
            } = step
            else {
                return None;
            };
            let (object, own, event) = self.access(spot);
            let is_allowed = object.lifecycle.targets[before][event as usize] != 0;
            let finds_nothing = event == Event::Read && object.lifecycle.absent >> after & 1 == 1;
            (own == id && is_allowed && (before != after || finds_nothing))
                .then_some(Change { spot, event })
        })
    }

    fn mend(&self, spot: SpotId, run: &Run) -> String {
        let (object, id, event) = self.access(spot);
        let (name, lifecycle) = (&object.name, &object.lifecycle);
        let allowed = lifecycle.describe(lifecycle.allowing(event));
        let guard = format!("guard it with `{name} is {allowed}`");
        if let Some(origin) = lifecycle.origin.as_ref().filter(|_| allowed.is_empty()) {
            let class = &object.class;
            return format!(
                "the lifecycle of {class} at {origin} has no {event}; \
                 remove the action, or add the transition"
            );
        }
        let is_absent = lifecycle.absent >> run.states[id] & 1 == 1;
        let Some(last) = self.last_change(id, run) else {
            return match is_absent {
                true => self.mend_of_untouched(spot, &guard),
                false => format!("it is so from the start; {guard}"),
            };
        };
        let cause = format!("the {} on {}", last.event, self.line(last.spot, spot));
        let both = [spot, last.spot];
        match last.event {
            _ if last.spot == spot => {
                format!("a loop comes back to it; move it out of the loop, or {guard}")
            }
            Event::Read if is_absent => format!("{cause} may find nothing; {guard}"),
            _ if self.are_parallel(both) => {
                format!("{cause}, in a parallel branch, may come first; put them in sequence")
            }
            Event::Delete => format!("{cause} has removed it; change their order, or {guard}"),
            _ if event == Event::Create => {
                format!("{cause} leaves it so; {guard}, or name the new object in a node after it")
            }
            _ => format!("{cause} leaves it so; {guard}"),
        }
    }

    /// For an object that nothing has made or found.
    fn mend_of_untouched(&self, spot: SpotId, guard: &str) -> String {
        let (object, id, _) = self.access(spot);
        let mut spots = self.use_case.spots.iter().enumerate();
        let binder = spots.find_map(|(index, it)| match it.role {
            Role::Access(own, event) if own == id && event <= Event::Read && index != spot => {
                Some(format!("the {event} on {}", self.line(index, spot)))
            }
            _ => None,
        });
        match binder {
            Some(binder) => {
                format!(
                    "this path misses {binder}; move that to where every path passes, or {guard}"
                )
            }
            None => format!(
                "nothing creates or reads {}; do so first, or require it in a `pre:` note",
                object.name
            ),
        }
    }

    /// Whether two spots lie between a fork and its join, and neither leads to the other there.
    fn are_parallel(&self, [a, b]: [SpotId; 2]) -> bool {
        let use_case = self.use_case;
        let leads = |from: SpotId, to: SpotId| {
            closure(use_case.spots.len(), [from], |spot, stack| {
                let outgoing = use_case.spots[spot].outgoing.iter();
                let targets = outgoing.map(|&arrow| use_case.arrows[arrow].target);
                stack.extend(targets.filter(|&it| !self.liveness.is_alone(it)));
            })[to]
        };
        !(self.liveness.is_alone(a) || self.liveness.is_alone(b) || leads(a, b) || leads(b, a))
    }
}
