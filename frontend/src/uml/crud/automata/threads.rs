//! The processes of a use case: one from its start, from each branch of a fork and from each join.
//!
//! Each counts its tokens, and each join those that have arrived. This file names all of that;
//! `edges.rs` writes the templates.

use std::collections::BTreeMap;

use super::Builder;
use super::objects::Instance;
use super::slice::{Link, Slice};
use crate::graph::reachable;
use crate::uml::Diagrams;
use crate::uml::crud::model::condition::Condition;
use crate::uml::crud::model::object::ObjectId;
use crate::uml::crud::model::use_case::{OUTERMOST, PlaceId, ROOT, Role, ScopeId};
use crate::uml::generated::any_of;
use crate::uml::generated::identifiers::Identifiers;

/// The most tokens that a port of a join counts.
pub(super) const PORT_CAPACITY: usize = 3;

pub(crate) struct Threads<'s> {
    pub slice: &'s Slice<'s>,
    pub list: Vec<Thread>,
    pub is_concurrent: bool,
    /// The channel on which objects go back to their first state.
    pub forget: String,
    /// The process of each tracked object.
    pub instances: Vec<Instance>,
    pub locations: BTreeMap<PlaceId, Locations>,
    /// The variable that counts the tokens at each join and port.
    counters: BTreeMap<(PlaceId, usize), String>,
}

pub(crate) struct Thread {
    pub name: String,
    /// The variable that counts its tokens: the one that it moves, and any that wait for it.
    pub tokens: String,
    pub start: ThreadStart,
    /// The place that the thread goes to first.
    pub first: Option<PlaceId>,
    pub scope: ScopeId,
    pub places: Vec<PlaceId>,
}

/// What starts a [`Thread`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ThreadStart {
    Start,
    /// A fork, and the number of one of its links.
    Branch(PlaceId, usize),
    Join(PlaceId),
}

/// The locations of a place, which have the same names in each thread that can come there.
pub(crate) struct Locations {
    /// One name, or for a CRUD action those of the locations before, in and after its call.
    pub names: Vec<String>,
    threads: Vec<usize>,
}

impl Thread {
    pub fn join(&self) -> Option<PlaceId> {
        match self.start {
            ThreadStart::Join(join) => Some(join),
            _ => None,
        }
    }
}

impl<'s> Threads<'s> {
    /// Declares the variables and adds the objects.
    pub fn new(builder: &mut Builder, slice: &'s Slice<'s>, diagrams: &Diagrams) -> Self {
        let use_case = slice.use_case;
        let name = builder.names.fresh(&use_case.name);
        let forget = builder.names.fresh(&format!("forget_{name}"));
        builder.declare(format_args!("\n// {name}\nbroadcast chan {forget};"));
        let objects = slice.tracked.iter().map(|&it| &use_case.objects[it]);
        let mut threads = Self {
            slice,
            list: Vec::new(),
            is_concurrent: false,
            instances: objects.map(|it| builder.add_object(it, &forget)).collect(),
            forget,
            locations: BTreeMap::new(),
            counters: BTreeMap::new(),
        };
        let (mut starts, mut names) = (vec![ThreadStart::Start], Identifiers::default());
        while let Some(&start) = starts.get(threads.list.len()) {
            let line = |place: PlaceId| use_case.places[place].node_ref.of(diagrams).origin.line;
            let name = match start {
                ThreadStart::Start => name.clone(),
                ThreadStart::Branch(fork, link) => {
                    (builder.names).fresh(&format!("{name}_L{}_branch_{}", line(fork), link + 1))
                }
                ThreadStart::Join(join) => {
                    builder.names.fresh(&format!("{name}_L{}_on", line(join)))
                }
            };
            let mut thread = threads.follow(start, name);
            thread.tokens = builder.names.fresh(&format!("tokens_{}", thread.name));
            for (join, port) in thread.join().into_iter().flat_map(|join| {
                let ports = slice.ports[join].iter();
                ports.map(move |&port| (join, port))
            }) {
                let counter = builder.names.fresh(&format!("at_{}_{port}", thread.name));
                builder.declare(format_args!("int[0, {PORT_CAPACITY}] {counter};"));
                threads.counters.insert((join, port), counter);
            }
            let mut ends = Vec::from_iter(thread.first);
            for &place in &thread.places {
                let locations = threads.locations.entry(place).or_insert_with(|| Locations {
                    names: location_names(slice, place, diagrams, &mut names),
                    threads: Vec::new(),
                });
                locations.threads.push(threads.list.len());
                let is_first = locations.threads.len() == 1;
                for (index, link) in slice.links[place].iter().enumerate() {
                    if slice.roles[place] != Role::Fork || threads.is_return(link) {
                        ends.push(link.target);
                    } else if is_first {
                        starts.push(ThreadStart::Branch(place, index));
                    }
                }
            }
            for end in ends.into_iter().filter(|&it| threads.is_join(it)) {
                if !starts.contains(&ThreadStart::Join(end)) {
                    starts.push(ThreadStart::Join(end));
                }
            }
            threads.list.push(thread);
        }
        threads.is_concurrent = threads.list.len() > 1;
        threads
    }

    /// The thread from a head, as far as the next forks and joins.
    fn follow(&self, start: ThreadStart, name: String) -> Thread {
        let Slice {
            links,
            roles,
            use_case,
            ..
        } = self.slice;
        let (from, first) = match start {
            ThreadStart::Start => (ROOT, Some(ROOT)),
            ThreadStart::Branch(fork, link) => (fork, Some(links[fork][link].target)),
            ThreadStart::Join(join) => (join, links[join].first().map(|link| link.target)),
        };
        let mut places = Vec::new();
        reachable(roles.len(), first, |place, stack| {
            if !self.is_join(place) {
                places.push(place);
                let onward = links[place].iter().filter(|_| roles[place] != Role::Fork);
                stack.extend(onward.rev().map(|link| link.target));
            }
        });
        // A call's first place lies deeper than the fork that makes it.
        let scopes = first.into_iter().chain([from]);
        Thread {
            name,
            tokens: String::new(),
            start,
            first,
            scope: scopes
                .map(|it| use_case.places[it].scope)
                .max()
                .unwrap_or(OUTERMOST),
            places,
        }
    }

    pub fn is_join(&self, place: PlaceId) -> bool {
        matches!(self.slice.roles[place], Role::Join { .. })
    }

    /// Whether a link leaves a caller to wait for the end of its call.
    pub fn is_return(&self, link: &Link) -> bool {
        matches!(
            self.slice.roles[link.target],
            Role::Join {
                awaits: Some(_),
                ..
            }
        )
    }

    /// The places that have locations.
    pub fn places(&self) -> impl Iterator<Item = PlaceId> {
        self.locations.keys().copied()
    }

    pub fn instance(&self, object: ObjectId) -> &Instance {
        let index = self.slice.tracked.binary_search(&object);
        &self.instances[index.expect("the object is tracked")]
    }

    pub fn counter(&self, link: &Link) -> &str {
        &self.counters[&(link.target, link.port)]
    }

    pub fn counters(&self, join: PlaceId) -> impl Iterator<Item = &String> {
        (self.counters.range((join, 0)..=(join, usize::MAX))).map(|(_, counter)| counter)
    }

    /// The variables that count the tokens in a scope, and in those inside it.
    pub fn token_counters(&self, scope: ScopeId) -> Vec<&String> {
        let inside = self.list.iter().filter(|it| self.is_within(it, scope));
        let counters = inside.flat_map(|thread| {
            let ports = thread.join().into_iter().flat_map(|it| self.counters(it));
            ports.chain([&thread.tokens])
        });
        counters.collect()
    }

    pub fn is_within(&self, thread: &Thread, scope: ScopeId) -> bool {
        let mut around = self.slice.use_case.around(thread.scope);
        around.any(|it| it == scope)
    }

    /// Says that a join can go on.
    pub fn is_ready(&self, join: PlaceId) -> String {
        let mut parts = Vec::from_iter(self.counters(join).map(|it| format!("{it} > 0")));
        if parts.is_empty() {
            return "false".to_owned();
        }
        if let Role::Join { awaits, .. } = self.slice.roles[join] {
            let awaited = awaits
                .into_iter()
                .flat_map(|scope| self.token_counters(scope));
            parts.extend(awaited.map(|counter| format!("{counter} == 0")));
        }
        parts.join(" && ")
    }

    fn at(&self, place: PlaceId, pick: impl Fn(&[String]) -> &String) -> String {
        let each = self.locations.get(&place).into_iter().flat_map(|it| {
            let (threads, name) = (it.threads.iter(), pick(&it.names));
            threads.map(move |&thread| format!("{}.{name}", self.list[thread].name))
        });
        any_of(each)
    }

    /// Says that a token has just come to a place.
    pub fn entered(&self, place: PlaceId) -> String {
        match self.is_join(place) {
            true => any_of(self.counters(place).map(|it| format!("{it} > 0"))),
            false => self.at(place, |names| &names[0]),
        }
    }

    /// Says that a CRUD action is calling its object.
    pub fn calling(&self, place: PlaceId) -> String {
        self.at(place, |names| &names[1])
    }

    /// Says that a token has done all that there is to do at a place.
    pub fn leaving(&self, place: PlaceId) -> String {
        self.at(place, |names| &names[names.len() - 1])
    }

    /// An expression that can stand as an operand of `&&`.
    pub fn condition(&self, condition: &Condition) -> String {
        let each = |parts: &[Condition]| Vec::from_iter(parts.iter().map(|it| self.condition(it)));
        let mut alternatives = match condition {
            Condition::Is(object, states) => {
                let Instance {
                    variable, template, ..
                } = self.instance(*object);
                let lifecycle = &self.slice.use_case.objects[*object].lifecycle;
                let test = |state: usize| format!("{variable} == {}", template.constants[state]);
                lifecycle.members(*states).map(test).collect()
            }
            Condition::All(parts) if !parts.is_empty() => vec![each(parts).join(" && ")],
            Condition::All(_) | Condition::Open => vec!["true".to_owned()],
            Condition::Any(parts) => each(parts),
        };
        match alternatives.len() {
            1 => alternatives.remove(0),
            _ => any_of(alternatives),
        }
    }
}

/// The names of a place's locations. Each starts with its line, and so hides no global name.
fn location_names(
    slice: &Slice,
    place: PlaceId,
    diagrams: &Diagrams,
    names: &mut Identifiers,
) -> Vec<String> {
    let node = slice.use_case.places[place].node_ref.of(diagrams);
    let title = if place == ROOT {
        "called"
    } else {
        node.title()
    };
    let mut all = vec![names.fresh(&format!("L{} {title}", node.origin.line))];
    if let Role::Access(..) = slice.roles[place] {
        let others = ["calling", "done"].map(|it| names.fresh(&format!("{}_{it}", all[0])));
        all.extend(others);
    }
    all
}
