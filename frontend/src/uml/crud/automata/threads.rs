//! The processes of a use case: one from its start, from each branch of a fork and from each join.
//!
//! Each counts its tokens, and each join those that have arrived. This file names all of that;
//! `edges.rs` writes the templates.

use std::collections::BTreeMap;

use super::Builder;
use super::objects::Instance;
use super::slice::{Link, Slice};
use crate::uml::Diagrams;
use crate::uml::crud::condition::Condition;
use crate::uml::crud::use_case::{ObjectId, ROOT, Role, ScopeId, SpotId, closure};
use crate::uml::generated::any_of;
use crate::uml::generated::identifiers::Identifiers;

/// The most tokens that a port of a join counts.
pub(super) const CROWD: usize = 3;

pub(crate) struct Threads<'s> {
    pub slice: &'s Slice<'s>,
    pub list: Vec<Thread>,
    pub is_concurrent: bool,
    /// The channel on which objects go back to their first state.
    pub forget: String,
    /// For each tracked object.
    pub instances: Vec<Instance>,
    pub locations: BTreeMap<SpotId, Locations>,
    /// By join and port.
    counters: BTreeMap<(SpotId, usize), String>,
}

pub(crate) struct Thread {
    pub name: String,
    /// The variable that counts its tokens: the one that it moves, and any that wait for it.
    pub tokens: String,
    pub head: Head,
    /// The spot that it goes to first.
    pub first: Option<SpotId>,
    pub scope: ScopeId,
    pub spots: Vec<SpotId>,
}

/// What starts a [`Thread`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Head {
    Start,
    /// A fork, and the number of one of its links.
    Branch(SpotId, usize),
    Join(SpotId),
}

/// The locations of a spot, which have the same names in each thread that can come there.
pub(crate) struct Locations {
    /// One, or for a CRUD action those before, in and after its call.
    pub names: Vec<String>,
    threads: Vec<usize>,
}

impl Thread {
    pub fn join(&self) -> Option<SpotId> {
        match self.head {
            Head::Join(join) => Some(join),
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
        let (mut heads, mut names) = (vec![Head::Start], Identifiers::default());
        while let Some(&head) = heads.get(threads.list.len()) {
            let line = |spot: SpotId| use_case.spots[spot].place.of(diagrams).origin.line;
            let name = match head {
                Head::Start => name.clone(),
                Head::Branch(fork, link) => {
                    (builder.names).fresh(&format!("{name}_L{}_branch_{}", line(fork), link + 1))
                }
                Head::Join(join) => builder.names.fresh(&format!("{name}_L{}_on", line(join))),
            };
            let mut thread = threads.follow(head, name);
            thread.tokens = builder.names.fresh(&format!("tokens_{}", thread.name));
            for (join, port) in thread.join().into_iter().flat_map(|join| {
                let ports = slice.ports[join].iter();
                ports.map(move |&port| (join, port))
            }) {
                let counter = builder.names.fresh(&format!("at_{}_{port}", thread.name));
                builder.declare(format_args!("int[0, {CROWD}] {counter};"));
                threads.counters.insert((join, port), counter);
            }
            let mut ends = Vec::from_iter(thread.first);
            for &spot in &thread.spots {
                let locations = threads.locations.entry(spot).or_insert_with(|| Locations {
                    names: location_names(slice, spot, diagrams, &mut names),
                    threads: Vec::new(),
                });
                locations.threads.push(threads.list.len());
                let is_first = locations.threads.len() == 1;
                for (index, link) in slice.links[spot].iter().enumerate() {
                    if slice.roles[spot] != Role::Fork || threads.is_return(link) {
                        ends.push(link.target);
                    } else if is_first {
                        heads.push(Head::Branch(spot, index));
                    }
                }
            }
            for end in ends.into_iter().filter(|&it| threads.is_join(it)) {
                if !heads.contains(&Head::Join(end)) {
                    heads.push(Head::Join(end));
                }
            }
            threads.list.push(thread);
        }
        threads.is_concurrent = threads.list.len() > 1;
        threads
    }

    /// The thread from a head, as far as the next forks and joins.
    fn follow(&self, head: Head, name: String) -> Thread {
        let Slice {
            links,
            roles,
            use_case,
            ..
        } = self.slice;
        let (from, first) = match head {
            Head::Start => (ROOT, Some(ROOT)),
            Head::Branch(fork, link) => (fork, Some(links[fork][link].target)),
            Head::Join(join) => (join, links[join].first().map(|link| link.target)),
        };
        let mut spots = Vec::new();
        closure(roles.len(), first, |spot, stack| {
            if !self.is_join(spot) {
                spots.push(spot);
                let onward = links[spot].iter().filter(|_| roles[spot] != Role::Fork);
                stack.extend(onward.rev().map(|link| link.target));
            }
        });
        // A call's first spot lies deeper than the fork that makes it.
        let scopes = first.into_iter().chain([from]);
        Thread {
            name,
            tokens: String::new(),
            head,
            first,
            scope: scopes.map(|it| use_case.spots[it].scope).max().unwrap_or(0),
            spots,
        }
    }

    pub fn is_join(&self, spot: SpotId) -> bool {
        matches!(self.slice.roles[spot], Role::Join { .. })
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

    /// The spots that have locations.
    pub fn spots(&self) -> impl Iterator<Item = SpotId> {
        self.locations.keys().copied()
    }

    pub fn instance(&self, object: ObjectId) -> &Instance {
        let index = self.slice.tracked.binary_search(&object);
        &self.instances[index.expect("the object is tracked")]
    }

    pub fn counter(&self, link: &Link) -> &str {
        &self.counters[&(link.target, link.port)]
    }

    pub fn counters(&self, join: SpotId) -> impl Iterator<Item = &String> {
        (self.counters.range((join, 0)..(join + 1, 0))).map(|(_, counter)| counter)
    }

    /// The variables that count the tokens in a scope, and in those inside it.
    pub fn population(&self, scope: ScopeId) -> Vec<&String> {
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
    pub fn is_ready(&self, join: SpotId) -> String {
        let mut parts = Vec::from_iter(self.counters(join).map(|it| format!("{it} > 0")));
        if parts.is_empty() {
            return "false".to_owned();
        }
        if let Role::Join { awaits, .. } = self.slice.roles[join] {
            let awaited = awaits.into_iter().flat_map(|scope| self.population(scope));
            parts.extend(awaited.map(|counter| format!("{counter} == 0")));
        }
        parts.join(" && ")
    }

    fn at(&self, spot: SpotId, pick: impl Fn(&[String]) -> &String) -> String {
        let each = self.locations.get(&spot).into_iter().flat_map(|it| {
            let (threads, name) = (it.threads.iter(), pick(&it.names));
            threads.map(move |&thread| format!("{}.{name}", self.list[thread].name))
        });
        any_of(each)
    }

    /// Says that a token has just come to a spot.
    pub fn entered(&self, spot: SpotId) -> String {
        match self.is_join(spot) {
            true => any_of(self.counters(spot).map(|it| format!("{it} > 0"))),
            false => self.at(spot, |names| &names[0]),
        }
    }

    /// Says that a CRUD action is calling its object.
    pub fn calling(&self, spot: SpotId) -> String {
        self.at(spot, |names| &names[1])
    }

    /// Says that a token has done all that there is to do at a spot.
    pub fn leaving(&self, spot: SpotId) -> String {
        self.at(spot, |names| &names[names.len() - 1])
    }

    /// An expression that can stand as an operand of `&&`.
    pub fn condition(&self, condition: &Condition) -> String {
        let each = |parts: &[Condition]| Vec::from_iter(parts.iter().map(|it| self.condition(it)));
        let mut alternatives = match condition {
            Condition::Is(object, states) => {
                let Instance {
                    variable, mould, ..
                } = self.instance(*object);
                let lifecycle = &self.slice.use_case.objects[*object].lifecycle;
                let test = |state: usize| format!("{variable} == {}", mould.constants[state]);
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

/// Each starts with its line, and so hides no global name.
fn location_names(
    slice: &Slice,
    spot: SpotId,
    diagrams: &Diagrams,
    names: &mut Identifiers,
) -> Vec<String> {
    let node = slice.use_case.spots[spot].place.of(diagrams);
    let title = if spot == ROOT { "called" } else { node.title() };
    let mut all = vec![names.fresh(&format!("L{} {title}", node.origin.line))];
    if let Role::Access(..) = slice.roles[spot] {
        let others = ["calling", "done"].map(|it| names.fresh(&format!("{}_{it}", all[0])));
        all.extend(others);
    }
    all
}
