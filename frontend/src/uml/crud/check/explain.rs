//! Runs and defects in the diagram's own words, with the likely cure.

use hashbrown::HashSet;

use super::replay::{TraceEntry, UseCaseTrace};
use crate::graph::reachable;
use crate::ids::with_ids;
use crate::uml::crud::automata::{Goal, Liveness};
use crate::uml::crud::model::lifecycle::{CASCADE, CREATE, DELETE, EventId, READ};
use crate::uml::crud::model::object::{Object, ObjectId};
use crate::uml::crud::model::use_case::{Claim, PlaceId, Role, UseCase};
use crate::uml::{Diagrams, Node, Visit};

pub(super) struct Explainer<'e> {
    pub diagrams: &'e Diagrams,
    pub use_case: &'e UseCase,
    pub liveness: &'e Liveness,
}

/// An action that changed an object's state, or a read that found nothing.
#[derive(Clone, Copy)]
struct Change {
    place: PlaceId,
    event: EventId,
}

/// A message names at most this many guesses, the latest ones.
const MOST_GUESSES: usize = 3;

/// Adds to a finding's message the guesses that it rests on, if any.
pub(super) fn with_guesses<'g>(
    message: String,
    guesses: impl DoubleEndedIterator<Item = &'g str>,
) -> String {
    let mut seen = HashSet::new();
    let latest = guesses.rev().filter(|&it| seen.insert(it));
    let mut latest = Vec::from_iter(latest.take(MOST_GUESSES));
    latest.reverse();
    match latest.is_empty() {
        true => message,
        false => format!("{message} (a guess: {})", latest.join("; ")),
    }
}

impl Explainer<'_> {
    fn node(&self, place: PlaceId) -> &Node {
        self.use_case.places[place].node_ref.of(self.diagrams)
    }

    /// `line 7`, with the file if that is not the one of the finding.
    fn line(&self, place: PlaceId, from: PlaceId) -> String {
        let origin = &self.node(place).origin;
        match origin.file == self.node(from).origin.file {
            true => origin.place(),
            false => format!("{} of {}", origin.place(), origin.file),
        }
    }

    /// `the read on line 7`.
    fn cause(&self, place: PlaceId, from: PlaceId) -> String {
        let ((object, _, event), line) = (self.access(place), self.line(place, from));
        match event {
            CASCADE => format!("the delete of its whole on {line}"),
            _ if event > CASCADE => format!("`{}` on {line}", object.lifecycle.events[event]),
            _ => format!("the {} on {line}", object.lifecycle.events[event]),
        }
    }

    fn access(&self, place: PlaceId) -> (&Object, ObjectId, EventId) {
        match self.use_case.places[place].role {
            Role::Access(object, event) => (&self.use_case.objects[object], object, event),
            _ => unreachable!("only an action has an event"),
        }
    }

    pub fn visits(&self, run: &UseCaseTrace) -> Vec<Visit> {
        let visit = |place: PlaceId, edge| {
            let node_ref = self.use_case.places[place].node_ref;
            Visit {
                activity: node_ref.activity,
                node: node_ref.node,
                edge,
                time: None,
                event: String::new(),
                values: Vec::new(),
            }
        };
        let mut visits: Vec<Visit> = Vec::new();
        for &step in &run.steps {
            match step {
                TraceEntry::Arrow(arrow) => {
                    let arrow = &self.use_case.arrows[arrow];
                    visits.extend(arrow.enters.then(|| visit(arrow.target, arrow.edge)));
                }
                TraceEntry::Access {
                    place,
                    before,
                    after,
                } => {
                    let (object, _, event) = self.access(place);
                    let lifecycle = &object.lifecycle;
                    if event == CASCADE && before == after {
                        continue;
                    }
                    // Other tokens may have moved since this one entered the action.
                    let mut own = visit(place, None);
                    let is_entry = |it: &Visit| {
                        (it.activity, it.node) == (own.activity, own.node) && it.values.is_empty()
                    };
                    if let Some(entry) = visits.iter().rposition(is_entry) {
                        own = visits.remove(entry);
                    }
                    if !lifecycle.allows(before, event) {
                        own.event = "not allowed".to_owned();
                    } else if event == READ && lifecycle.absent.contains(after) {
                        own.event = "finds nothing".to_owned();
                    }
                    own.values = vec![(object.name.clone(), lifecycle.states[after].clone())];
                    visits.push(own);
                }
            }
        }
        visits
    }

    /// The defect, its likely cure, and the guesses that it rests on.
    pub fn message(&self, goal: Goal, run: &UseCaseTrace) -> String {
        let (places, objects) = (&self.use_case.places, goal.objects(self.use_case));
        let passed = run.steps.iter().filter_map(|step| match *step {
            TraceEntry::Arrow(arrow) => Some(self.use_case.arrows[arrow].target),
            TraceEntry::Access { .. } => None,
        });
        let guesses = passed.flat_map(|place| &places[place].guesses);
        let guesses = guesses.filter(|it| objects.contains(&it.0));
        with_guesses(self.defect(goal, run), guesses.map(|it| it.1.as_str()))
    }

    fn defect(&self, goal: Goal, run: &UseCaseTrace) -> String {
        let place = goal.place(self.use_case);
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
            self.node(place).title(),
        );
        match goal {
            Goal::Violation(_) if self.use_case.places[place].is_suspect => {
                let name = &self.access(place).0.name;
                match self.binder(place) {
                    Some(_) => format!(
                        "`{title}` can run while {states}: that is harmless if it acts on all \
                         that were found"
                    ),
                    None => format!(
                        "`{title}` changes {name}, which this use case never creates or reads; \
                         if that is a stored object, read it first"
                    ),
                }
            }
            Goal::Violation(_) => {
                format!(
                    "`{title}` can run while {states}: {}",
                    self.advice(place, run)
                )
            }
            Goal::Claim(_, claim) => {
                let Claim {
                    text, needed_by, ..
                } = &self.use_case.places[place].claims[claim];
                let name = &self.use_case.name;
                let cause = match self.last_change(objects[0], run) {
                    Some(change) => format!("{} leaves it so", self.cause(change.place, place)),
                    None => "nothing on this path changes it".to_owned(),
                };
                let note = match self.use_case.places[place].role {
                    Role::End => "end with a final node, and add",
                    _ => "add",
                };
                match needed_by {
                    Some(other) => format!(
                        "{other} relies on `{text}`, but {name} can end here while {states}: \
                         {cause}; if that is meant, {note} `not {text}` to a `post:` note here"
                    ),
                    None => format!(
                        "{name} claims `{text}`, but can end here while {states}: {cause}; \
                         end that case at a final node without the claim"
                    ),
                }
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

    fn last_change(&self, id: ObjectId, run: &UseCaseTrace) -> Option<Change> {
        run.steps.iter().rev().find_map(|step| {
            let &TraceEntry::Access {
                place,
                before,
                after,
            } = step
            else {
                return None;
            };
            let (object, own, event) = self.access(place);
            let is_allowed = object.lifecycle.allows(before, event);
            let finds_nothing = event == READ && object.lifecycle.absent.contains(after);
            (own == id && is_allowed && (before != after || finds_nothing))
                .then_some(Change { place, event })
        })
    }

    fn advice(&self, place: PlaceId, run: &UseCaseTrace) -> String {
        let (object, id, event) = self.access(place);
        let (name, lifecycle) = (&object.name, &object.lifecycle);
        let allowed = lifecycle.describe(lifecycle.allowing(event));
        let guard = format!("guard it with `{name} is {allowed}`");
        if let Some(origin) = lifecycle.origin.as_ref().filter(|_| allowed.is_empty()) {
            let (class, event) = (&object.class, &lifecycle.events[event]);
            return format!(
                "the lifecycle of {class} at {origin} has no {event}; \
                 remove the action, or add the transition"
            );
        }
        let is_absent = lifecycle.absent.contains(run.states[id]);
        let Some(last) = self.last_change(id, run) else {
            return match is_absent {
                true => self.advice_for_untouched(place, &guard),
                false => format!("it is so from the start; {guard}"),
            };
        };
        let cause = self.cause(last.place, place);
        let both = [place, last.place];
        match last.event {
            _ if last.place == place => {
                format!("a loop comes back to it; move it out of the loop, or {guard}")
            }
            READ if is_absent => format!("{cause} may find nothing; {guard}"),
            _ if self.are_parallel(both) => {
                format!("{cause}, in a parallel branch, may come first; put them in sequence")
            }
            DELETE | CASCADE => format!("{cause} has removed it; change their order, or {guard}"),
            _ if event == CREATE => {
                format!("{cause} leaves it so; {guard}, or name the new object in a node after it")
            }
            _ => format!("{cause} leaves it so; {guard}"),
        }
    }

    /// Another place that can make or find the object of a place.
    fn binder(&self, place: PlaceId) -> Option<PlaceId> {
        let (object, id, _) = self.access(place);
        let binds = |role| match role {
            Role::Access(own, event) => own == id && object.lifecycle.binds(event),
            _ => false,
        };
        let mut places = with_ids(&self.use_case.places);
        places
            .find(|&(index, it)| index != place && binds(it.role))
            .map(|(index, _)| index)
    }

    /// The advice for an object that nothing has made or found.
    fn advice_for_untouched(&self, place: PlaceId, guard: &str) -> String {
        let (object, ..) = self.access(place);
        match self.binder(place).map(|binder| self.cause(binder, place)) {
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

    /// Whether two places lie between a fork and its join, and neither leads to the other there.
    fn are_parallel(&self, [a, b]: [PlaceId; 2]) -> bool {
        let use_case = self.use_case;
        let leads = |from: PlaceId, to: PlaceId| {
            reachable(use_case.places.len(), [from], |place, stack| {
                let outgoing = use_case.places[place].outgoing.iter();
                let targets = outgoing.map(|&arrow| use_case.arrows[arrow].target);
                stack.extend(targets.filter(|&it| !self.liveness.is_alone(it)));
            })[to]
        };
        !(self.liveness.is_alone(a) || self.liveness.is_alone(b) || leads(a, b) || leads(b, a))
    }
}
