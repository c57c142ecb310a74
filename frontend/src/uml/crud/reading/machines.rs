//! From state diagrams to lifecycles.

use std::collections::BTreeSet;

use super::phrase::{Word, key, key_of};
use super::remarks::Remarks;
use super::settings::Settings;
use crate::graph::reachable;
use crate::input::limits::Limit;
use crate::uml::crud::model::lifecycle::{Event, Lifecycle};
use crate::uml::crud::model::states::States;
use crate::uml::{StateId, StateKind, StateMachine, Transition};
use crate::{Diagnostic, DiagnosticKind};

const STATES: Limit = Limit::new(States::CAPACITY - 1, "states in a lifecycle");

/// The keys of the classes that a state diagram may be about: by its name, or as its owner.
pub(super) fn subjects(machine: &StateMachine) -> impl Iterator<Item = String> {
    let name = key_of(&machine.name);
    let short = (name.strip_suffix("lifecycle")).or_else(|| name.strip_prefix("lifecycleof"));
    let short = short.map(str::to_owned);
    let keys = [Some(name), short, machine.context.as_deref().map(key_of)];
    BTreeSet::from_iter(keys.into_iter().flatten()).into_iter()
}

impl Lifecycle {
    /// The states that some words stand for: a state's name, or an everyday word.
    pub(super) fn named(&self, words: &[Word]) -> Option<States> {
        self.with_key(&key(words))
    }

    pub(super) fn with_key(&self, key: &str) -> Option<States> {
        match (self.state(key), key) {
            (Some(state), _) => Some(States::only(state)),
            (None, "bound" | "found" | "exists" | "exist") => Some(!self.absent),
            (None, "unbound") => Some(self.absent),
            _ => None,
        }
    }

    pub(super) fn state(&self, key: &str) -> Option<usize> {
        self.states.iter().position(|name| key_of(name) == key)
    }
}

struct Reader {
    /// For each state of the diagram that an object can rest in, its place in the lifecycle.
    places: Vec<Option<usize>>,
    /// For each state, where an object goes on to as soon as it enters.
    onward: Vec<Vec<StateId>>,
}

/// The lifecycle that a diagram draws. There is none if no trigger is a CRUD verb.
pub(super) fn read(
    machine: &StateMachine,
    settings: &Settings,
    remarks: &mut Remarks,
) -> Result<Option<Lifecycle>, Diagnostic> {
    let name = &machine.name;
    let event = |trigger: &String| Some(settings.verb(trigger, "")?.0);
    let events = |it: &Transition| Vec::from_iter(it.triggers.iter().filter_map(event));
    if machine.transitions.iter().all(|it| events(it).is_empty()) {
        let message = format!("no trigger of `{name}` is a CRUD verb, so it is not a lifecycle");
        remarks.warn(&machine.origin, message);
        return Ok(None);
    }
    let invalid = |kind, message| Err(machine.origin.diagnostic(kind, message));
    if machine.states.len() > STATES.max {
        return invalid(DiagnosticKind::Limit, STATES.exceeded());
    }
    let is_start = |it: &&Transition| {
        machine[it.source].kind == StateKind::Initial && machine[it.source].parent.is_none()
    };
    let starts: Vec<_> = machine.transitions.iter().filter(is_start).collect();
    // With `[*] --> Draft : create`, the dot itself stands for no object.
    let rests_at_dot = starts.iter().any(|it| !events(it).is_empty());
    let (reader, states) = Reader::new(machine, rests_at_dot, remarks);
    let first = (starts.iter()).fold(States::NONE, |set, it| set | reader.entered(it.source));
    let &[initial] = &Vec::from_iter(first.iter())[..] else {
        let message = format!("the lifecycle `{name}` needs exactly one initial state");
        return invalid(DiagnosticKind::Invalid, message);
    };
    let mut lifecycle = Lifecycle {
        name: name.clone(),
        initial,
        targets: vec![[States::NONE; 4]; states.len()],
        states,
        absent: States::NONE,
        origin: Some(machine.origin.clone()),
    };
    let mut drawn = vec![[States::NONE; 4]; machine.states.len()];
    for transition in &machine.transitions {
        for trigger in &transition.triggers {
            match event(trigger) {
                Some(event) => {
                    drawn[transition.source.index()][event as usize] |=
                        reader.entered(transition.target)
                }
                None => remarks.warn(
                    &transition.origin,
                    format!("`{trigger}` is not a CRUD verb, so it never fires this transition"),
                ),
            }
        }
        if let Some(guard) = &transition.guard {
            let message = format!("the guard `{guard}` is not interpreted, and is taken to hold");
            remarks.warn(&transition.origin, message);
        }
    }
    for (index, place) in reader.places.iter().enumerate() {
        let Some(place) = *place else { continue };
        // A state's own transitions come before those of the states around it.
        for state in std::iter::successors(Some(StateId::new(index)), |&it| machine[it].parent) {
            let pairs = lifecycle.targets[place]
                .iter_mut()
                .zip(drawn[state.index()]);
            for (targets, own) in pairs.filter(|(targets, _)| targets.is_empty()) {
                *targets = own;
            }
        }
    }
    lifecycle.absent = absent(&lifecycle);
    Ok(Some(lifecycle))
}

/// The state called `Unbound`, or else the first if something can be created or read there, and
/// those that only a delete leads to.
fn absent(lifecycle: &Lifecycle) -> States {
    let mut entered = [States::NONE; 4];
    for (state, targets) in lifecycle.targets.iter().enumerate() {
        for (all, targets) in entered.iter_mut().zip(targets) {
            *all |= *targets & !States::only(state);
        }
    }
    let [created, read, updated, deleted] = entered;
    let first = States::only(lifecycle.initial);
    let leaves = |event| lifecycle.after(first, event) != first;
    let unbound = match lifecycle.state("unbound") {
        Some(state) => States::only(state),
        None if leaves(Event::Create) || leaves(Event::Read) => first,
        None => States::NONE,
    };
    unbound | deleted & !(created | read | updated | first)
}

impl Reader {
    /// The reader, and the names of the lifecycle's states.
    fn new(
        machine: &StateMachine,
        rests_at_dot: bool,
        remarks: &mut Remarks,
    ) -> (Self, Vec<String>) {
        let mut onward = vec![Vec::new(); machine.states.len()];
        for (index, state) in machine.states.iter().enumerate() {
            if let (StateKind::Initial, Some(parent)) = (&state.kind, state.parent) {
                onward[parent.index()].push(StateId::new(index));
            }
            match &state.kind {
                StateKind::Other(what) => remarks.unsupported(&state.origin, what),
                _ if state.region > 0 => remarks.unsupported(&state.origin, "concurrent region"),
                _ => {}
            }
        }
        for transition in (machine.transitions.iter()).filter(|it| it.triggers.is_empty()) {
            match (
                &machine[transition.source].kind,
                &machine[transition.target].kind,
            ) {
                (StateKind::State, StateKind::Final) => {}
                (StateKind::State, _) => {
                    remarks.unsupported(&transition.origin, "transition without a trigger")
                }
                _ => onward[transition.source.index()].push(transition.target),
            }
        }
        let (mut names, mut dot) = (Vec::new(), None);
        let mut add = |name: &str| {
            names.push(name.to_owned());
            names.len() - 1
        };
        let places = (machine.states.iter().zip(&onward)).map(|(state, onward)| {
            let is_dot = matches!(state.kind, StateKind::Initial | StateKind::Final);
            match state.name.as_str() {
                _ if is_dot && rests_at_dot && state.parent.is_none() => {
                    Some(*dot.get_or_insert_with(|| add("unbound")))
                }
                _ if !onward.is_empty() => None,
                "" => Some(add("final")),
                name => Some(add(name)),
            }
        });
        let reader = Self {
            places: places.collect(),
            onward,
        };
        (reader, names)
    }

    /// Where an object may come to rest after it enters a state.
    fn entered(&self, state: StateId) -> States {
        let passed = reachable(self.onward.len(), [state], |state, ahead| {
            ahead.extend(&self.onward[state.index()]);
        });
        passed
            .iter()
            .filter_map(|state| self.places[state.index()])
            .collect()
    }
}
