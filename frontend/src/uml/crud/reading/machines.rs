//! From state diagrams to lifecycles.

use std::collections::BTreeMap;

use super::phrase::{Word, key, key_of, noun, spelling, words};
use super::remarks::Remarks;
use super::settings::{Certainty, Meaning, Settings};
use crate::graph::reachable;
use crate::ids::with_ids;
use crate::input::limits::Limit;
use crate::uml::crud::model::lifecycle::{
    CASCADE, COMMON_EVENTS, CREATE, DELETE, EventId, Lifecycle, READ, SAVE, UPDATE,
};
use crate::uml::crud::model::states::States;
use crate::uml::{State, StateId, StateKind, StateMachine, Transition};
use crate::{Diagnostic, DiagnosticKind};

const STATES: Limit = Limit::new(States::CAPACITY - 1, "states in a lifecycle");

const EVENTS: Limit = Limit::new(250, "events in a lifecycle");

/// The classes that a state diagram may be about, by its name or as its owner: the [`noun`] of
/// each, and its name.
pub(super) fn subjects(machine: &StateMachine) -> impl Iterator<Item = (String, String)> {
    let name = words(&machine.name);
    let kinds = [
        "lifecycle",
        "states",
        "statediagram",
        "statemachine",
        "statechart",
    ];
    let short = (1..name.len()).filter_map(|at| {
        let (first, last) = name.split_at(at);
        let is_kind = |words: &[Word]| kinds.contains(&key(words).as_str());
        match first.split_last() {
            Some((of, kind)) if of.key == "of" && is_kind(kind) => Some(last.to_vec()),
            _ => is_kind(last).then(|| first.to_vec()),
        }
    });
    let names = (short.take(1).chain(machine.context.as_deref().map(words))).chain([name.clone()]);
    BTreeMap::from_iter(names.map(|it| (noun(&it), spelling(&it)))).into_iter()
}

/// The common event that a trigger names, or else the words of the lifecycle's own event. Those
/// leave out its arguments and the name of the class: `pay` in `payOrder(sum)`.
pub(super) fn event(
    machine: &StateMachine,
    trigger: &str,
    settings: &Settings,
) -> Result<EventId, Vec<Word>> {
    let mut words = settings.without_articles(&words(trigger.split('(').next().unwrap_or(trigger)));
    if let Some((verb, _)) = settings.verb(&words)
        && verb.certainty == Certainty::Definite
        && let Some(event) = common_event(verb.meaning)
    {
        return Ok(event);
    }
    for (class, name) in subjects(machine) {
        let length = self::words(&name).len().max(1);
        let at = words.windows(length).position(|it| noun(it) == class);
        if let Some(at) = at.filter(|_| length < words.len()) {
            words.drain(at..at + length);
        }
    }
    Err(words)
}

fn common_event(meaning: Meaning) -> Option<EventId> {
    match meaning {
        Meaning::Create => Some(CREATE),
        Meaning::Read => Some(READ),
        Meaning::Update | Meaning::Add => Some(UPDATE),
        Meaning::Delete => Some(DELETE),
        Meaning::Save => Some(SAVE),
        Meaning::None => None,
    }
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

    pub(super) fn own_event(&self, words: &[Word]) -> Option<EventId> {
        let key = key(words);
        self.own_events()
            .find(|&it| key_of(&self.events[it]) == key)
    }

    /// The one own event that leads to the state that some words end in, as `mark order as paid`
    /// does.
    pub(super) fn event_into(&self, words: &[Word]) -> Option<EventId> {
        self.own_events().next()?;
        let state = (1..words.len()).find_map(|at| self.state(&key(&words[at..])))?;
        let enters = |&event: &EventId| {
            let mut rows = self.targets.iter().enumerate();
            rows.any(|(from, row)| from != state && row[event].contains(state))
        };
        let mut events = self.own_events().chain([UPDATE]).filter(enters);
        (events.next()).filter(|&it| it != UPDATE && events.next().is_none())
    }
}

struct Reader {
    /// For each state of the diagram that an object can rest in, its place in the lifecycle.
    places: Vec<Option<usize>>,
    /// For each state, where an object goes on to as soon as it enters.
    onward: Vec<Vec<StateId>>,
}

/// The lifecycle that a diagram draws. There is none if it has no trigger.
pub(super) fn read(
    machine: &StateMachine,
    settings: &Settings,
    remarks: &mut Remarks,
) -> Result<Option<Lifecycle>, Diagnostic> {
    let name = &machine.name;
    let triggers = || machine.transitions.iter().flat_map(|it| &it.triggers);
    if triggers().next().is_none() {
        let message = format!("`{name}` has no trigger, so it is not a lifecycle");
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
    let rests_at_dot = starts.iter().any(|it| !it.triggers.is_empty());
    let (reader, states) = Reader::new(machine, rests_at_dot, remarks);
    let first = (starts.iter()).fold(States::NONE, |set, it| set | reader.entered(it.source));
    let &[initial] = &Vec::from_iter(first.iter())[..] else {
        let message = format!("the lifecycle `{name}` needs exactly one initial state");
        if triggers().any(|it| event(machine, it, settings).is_ok()) {
            return invalid(DiagnosticKind::Invalid, message);
        }
        // A diagram without one of the common events may be about something else than data.
        remarks.doubt(&machine.origin, message);
        return Ok(None);
    };
    let mut lifecycle = Lifecycle {
        name: name.clone(),
        initial,
        events: COMMON_EVENTS.map(String::from).into(),
        targets: Vec::new(),
        states,
        absent: States::NONE,
        origin: Some(machine.origin.clone()),
    };
    let mut drawn = vec![BTreeMap::<EventId, States>::new(); machine.states.len()];
    for transition in &machine.transitions {
        for trigger in &transition.triggers {
            let event = event(machine, trigger, settings).unwrap_or_else(|words| {
                lifecycle.own_event(&words).unwrap_or_else(|| {
                    lifecycle.events.push(spelling(&words));
                    EventId::new(lifecycle.events.len() - 1)
                })
            });
            if lifecycle.events.len() > EVENTS.max {
                return invalid(DiagnosticKind::Limit, EVENTS.exceeded());
            }
            *drawn[transition.source.index()].entry(event).or_default() |=
                reader.entered(transition.target);
        }
        if let Some(guard) = &transition.guard {
            let message = format!("the guard `{guard}` is not interpreted, and is taken to hold");
            remarks.warn(&transition.origin, message);
        }
    }
    lifecycle.targets = vec![vec![States::NONE; lifecycle.events.len()]; lifecycle.states.len()];
    for (index, place) in reader.places.iter().enumerate() {
        let Some(place) = *place else { continue };
        // A state's own transitions come before those of the states around it.
        for state in std::iter::successors(Some(StateId::new(index)), |&it| machine[it].parent) {
            for (&event, &own) in &drawn[state.index()] {
                let targets = &mut lifecycle.targets[place][event];
                *targets = if targets.is_empty() { own } else { *targets };
            }
        }
    }
    add_synonyms(&mut lifecycle, settings);
    lifecycle.absent = absent(&lifecycle, &reader, machine);
    add_undrawn_events(&mut lifecycle);
    Ok(Some(lifecycle))
}

/// A common event that is not drawn under its name is drawn by its synonyms, as `delete` is by
/// `remove`.
fn add_synonyms(lifecycle: &mut Lifecycle, settings: &Settings) {
    let is_undrawn = |&event: &EventId| lifecycle.allowing(event).is_empty();
    let pairs = lifecycle.own_events().filter_map(|own| {
        let (verb, _) = settings.verb(&words(&lifecycle.events[own]))?;
        let common = common_event(verb.meaning).filter(|_| verb.certainty == Certainty::Synonym);
        Some((own, common.filter(is_undrawn)?))
    });
    for (own, common) in Vec::from_iter(pairs) {
        for row in &mut lifecycle.targets {
            row[common] = row[common] | row[own];
        }
    }
}

/// The state called `Unbound`, or else the first if something can be created or read there; those
/// that only a delete leads to; and final states that only own events lead to.
fn absent(lifecycle: &Lifecycle, reader: &Reader, machine: &StateMachine) -> States {
    let mut entered = vec![States::NONE; lifecycle.events.len()];
    for (state, targets) in lifecycle.targets.iter().enumerate() {
        for (all, targets) in entered.iter_mut().zip(targets) {
            *all |= *targets & !States::only(state);
        }
    }
    let first = States::only(lifecycle.initial);
    let leaves = |event| lifecycle.after(first, event) != first;
    let unbound = match lifecycle.state("unbound") {
        Some(state) => States::only(state),
        None if leaves(CREATE) || leaves(READ) => first,
        None => States::NONE,
    };
    let is_end = |state: &State| state.kind == StateKind::Final && state.parent.is_none();
    let ends = (machine.states.iter().zip(&reader.places)).filter(|it| is_end(it.0));
    let ends = States::from_iter(ends.filter_map(|it| *it.1));
    let own = (lifecycle.own_events()).fold(States::NONE, |set, it| set | entered[it]);
    let kept = entered[CREATE] | entered[READ] | entered[UPDATE] | first;
    unbound | (entered[DELETE] | own & ends) & !kept
}

/// Adds `save` and `cascade`. A diagram with events of its own tells of business, and so takes for
/// granted that its objects are made, read and saved.
fn add_undrawn_events(lifecycle: &mut Lifecycle) {
    let is_undrawn = |event| lifecycle.allowing(event).is_empty();
    let [no_create, no_read, no_update, no_save] = [CREATE, READ, UPDATE, SAVE].map(is_undrawn);
    let is_business = lifecycle.own_events().next().is_some();
    let (absent, initial) = (lifecycle.absent, lifecycle.initial);
    let present = States::from_iter(lifecycle.members(!absent));
    let gone = lifecycle.members(absent).next().map(States::only);
    for (state, row) in lifecycle.targets.iter_mut().enumerate() {
        let (same, is_absent) = (States::only(state), absent.contains(state));
        if is_business && no_create && state == initial {
            let own = with_ids(row).filter(|&(event, _): &(EventId, _)| event > CASCADE);
            let born = own.fold(States::NONE, |set, (_, targets)| set | *targets);
            row[CREATE] = if is_absent { born } else { same };
        }
        if is_business && no_read {
            row[READ] = if is_absent && state == initial {
                same | present
            } else {
                same
            };
        }
        if no_save {
            row[SAVE] = match is_absent {
                true => row[CREATE],
                false if is_business && no_update => same,
                false => row[UPDATE],
            };
        }
        row[CASCADE] = match row[DELETE] {
            _ if is_absent => same,
            none if none.is_empty() => gone.unwrap_or(same),
            deleted => deleted,
        };
    }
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
