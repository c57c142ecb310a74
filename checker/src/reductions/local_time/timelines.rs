//! Which actions must keep their order in time.
//!
//! The actions on one timeline happen in the order in which a path takes them. Any two that do not
//! commute share one, so sorting a path by time, stably, makes it a run with the same end.

use std::collections::BTreeMap;

use bitvec::prelude::BitVec;

use super::resources::{Collector, Resource, Resources};
use crate::network::{Edge, Synchronisation, Urgency};
use crate::support::graph::UnionFind;
use crate::symbolic::abstraction::Abstraction;
use crate::symbolic::compile::{Condition, EdgeInstance, System};
use crate::zone::ClockIndex;

pub(super) type Timeline = usize;

/// Beyond this many, the timelines of shared variables and clocks are merged, which only orders
/// more.
const MAX_SHARED: usize = 127;

/// Why local time cannot serve a network.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Obstacle {
    #[error("a stopwatch runs or not by the locations of all the processes")]
    Stopwatches,
    #[error("with priorities, each action depends on all the processes")]
    Priorities,
    #[error("it does not combine with symmetry, which promises more")]
    Symmetry,
    #[error("the processes share too many variables to analyse")]
    TooLarge,
    #[error("no two actions are independent")]
    NothingCommutes,
}

#[derive(Debug)]
pub(super) struct Timelines {
    pub count: usize,
    /// The timeline of each process: of its edges, its invariants and its urgent locations.
    pub homes: Vec<Timeline>,
    /// For each clock, the home of the processes whose
    /// [invariants](crate::symbolic::compile::CompiledLocation::invariant) bound it, other than by
    /// known ceilings.
    pub keepers: Vec<Timeline>,
    /// With urgent channels, all that decides whether time may pass is on this timeline, and no
    /// other is ever stopped.
    pub urgency: Option<Timeline>,
    /// The number of each process's first edge among all edges.
    first_edges: Vec<usize>,
    /// For each edge, its timelines.
    edges: Vec<Vec<Timeline>>,
}

/// An edge, as the analysis sees it.
struct Footprint {
    process: usize,
    /// The resources that decide whether the edge is enabled.
    tests: Vec<Resource>,
    accesses: Resources,
    channels: Vec<usize>,
    timelines: Vec<Timeline>,
    /// The edge is on every timeline.
    global: bool,
}

struct Analysis<'a> {
    system: &'a System<'a>,
    collector: Collector<'a>,
    footprints: Vec<Footprint>,
    /// For each resource, the timelines of the conditions on it that hold at all times.
    watchers: BTreeMap<Resource, Vec<Timeline>>,
    result: Timelines,
}

impl Timelines {
    pub fn new(abstraction: &Abstraction<'_>) -> Result<Self, Obstacle> {
        let system = abstraction.system;
        if system.has_stopwatches {
            return Err(Obstacle::Stopwatches);
        }
        if system.has_priorities {
            return Err(Obstacle::Priorities);
        }
        let mut analysis = Analysis {
            system,
            collector: Collector::new(abstraction),
            footprints: Vec::new(),
            watchers: BTreeMap::new(),
            result: Self::of_processes(system),
        };
        analysis.read_processes();
        analysis.add_differences(abstraction);
        analysis.add_broadcasts();
        analysis.add_weak_vectors();
        analysis.add_urgency();
        analysis.add_conflicts();
        analysis.finish()
    }

    /// The timelines that an edge is on.
    #[inline]
    pub fn of(&self, edge: &EdgeInstance) -> &[Timeline] {
        &self.edges[self.number(edge)]
    }

    #[inline]
    fn number(&self, edge: &EdgeInstance) -> usize {
        self.first_edges[edge.process.index()] + edge.origin.index()
    }

    /// Gives each process its home, and no edge a timeline yet.
    fn of_processes(system: &System<'_>) -> Self {
        let processes = &system.network.processes;
        let (mut together, mut keepers) = (
            UnionFind::new(processes.len()),
            vec![None; system.dimension()],
        );
        for &process in &system.watched {
            let locations = &system.locations[system.locations_of(process).range()];
            let atoms = (locations.iter().flat_map(|location| &location.invariant))
                .flat_map(Condition::atoms);
            // Time does not change a difference, so it keeps no clock.
            let bounds =
                atoms.filter(|it| !matches!(it, Condition::Varying(it) if it.minus.is_some()));
            for clock in bounds.flat_map(|it| it.compared(system.network.clocks.len())) {
                together.union(*keepers[clock.index()].get_or_insert(process.0), process.0);
            }
        }
        let mut numbers = BTreeMap::new();
        let mut home = |leader| {
            let next = numbers.len();
            *numbers.entry(leader).or_insert(next)
        };
        let homes: Vec<_> = together.leaders().into_iter().map(&mut home).collect();
        let keeper = |process: Option<u32>| process.map_or(0, |process| homes[process as usize]);
        let sizes = processes.iter().map(|process| process.edges.len());
        Self {
            count: numbers.len(),
            keepers: keepers.into_iter().map(keeper).collect(),
            homes,
            urgency: None,
            first_edges: sizes
                .scan(0, |next, size| Some(std::mem::replace(next, *next + size)))
                .collect(),
            edges: Vec::new(),
        }
    }
}

impl<'a> Analysis<'a> {
    /// All the edges of the network, in the order of the footprints.
    fn edges(&self) -> impl Iterator<Item = &'a Edge> + use<'a> {
        (self.system.network.processes.iter()).flat_map(|process| &process.edges)
    }

    fn watch(&mut self, resources: &[Resource], timeline: Timeline) {
        for &resource in resources {
            let watchers = self.watchers.entry(resource).or_default();
            watchers.extend((watchers.last() != Some(&timeline)).then_some(timeline));
        }
    }

    fn read_processes(&mut self) {
        let network = self.system.network;
        for (index, process) in network.processes.iter().enumerate() {
            let home = self.result.homes[index];
            for location in &process.locations {
                self.collector.formula(&location.invariant);
            }
            let invariants = self.collector.take();
            self.watch(&invariants.reads, home);
            for edge in &process.edges {
                let (collector, mut channels) = (&mut self.collector, Vec::new());
                collector.formula(&edge.guard);
                if let Synchronisation::Send(place) | Synchronisation::Receive(place) =
                    &edge.synchronisation
                    && !collector.budget.is_spent()
                {
                    collector.code(place.children());
                    let span = collector.ranges.channel_span(place);
                    channels.extend(span.within(network.channels.len()));
                    collector.budget.spend(channels.len());
                }
                let tests = collector.take().reads;
                collector.code(&edge.update);
                let mut accesses = collector.take();
                accesses.reads.extend(&tests);
                self.footprints.push(Footprint {
                    process: index,
                    tests,
                    accesses,
                    channels,
                    timelines: vec![home],
                    global: false,
                });
            }
        }
    }

    /// Setting one clock of a tracked difference reads the other.
    fn add_differences(&mut self, abstraction: &Abstraction<'_>) {
        let resource = |clock: ClockIndex| self.system.network.variables.len() + clock.index() - 1;
        for diagonal in &abstraction.diagonals {
            if !self.collector.budget.spend(self.footprints.len()) {
                return;
            }
            let pair = [diagonal.x, diagonal.y].map(resource);
            for Footprint { accesses, .. } in &mut self.footprints {
                if (pair.iter()).any(|clock| accesses.writes.binary_search(clock).is_ok()) {
                    accesses.reads.extend(pair);
                }
            }
        }
    }

    /// Notes that an edge may fire because one of another process, which would have to join it,
    /// cannot.
    fn depend(&mut self, edge: usize, absent: &EdgeInstance) {
        let tests = &self.footprints[self.result.number(absent)].tests;
        if !self.collector.budget.spend(1 + tests.len()) {
            return;
        }
        let (tests, footprint) = (tests.clone(), &mut self.footprints[edge]);
        footprint.accesses.reads.extend(tests);
        (footprint.timelines).push(self.result.homes[absent.process.index()]);
        // Such a step's guard leaves out what its source's synchronised valuations imply.
        footprint.global |=
            !absent.constraints.is_empty() || absent.tests.iter().any(Condition::is_timed);
    }

    fn add_broadcasts(&mut self) {
        let system = self.system;
        for (number, edge) in self.edges().enumerate() {
            if !matches!(edge.synchronisation, Synchronisation::Send(_)) {
                continue;
            }
            let channels = self.footprints[number].channels.clone().into_iter();
            let broadcasts = channels.filter(|&channel| system.network.channels[channel].broadcast);
            for listener in broadcasts.flat_map(|channel| &system.listeners[channel]) {
                let receiver = &system.edges[listener.edge];
                if self.collector.budget.is_spent() {
                    return;
                }
                if receiver.process.index() != self.footprints[number].process {
                    self.depend(number, receiver);
                }
            }
        }
    }

    fn add_weak_vectors(&mut self) {
        let system = self.system;
        let edges = |part: &'a crate::symbolic::compile::Part| {
            let ids = part.edges.iter().flat_map(Clone::clone);
            ids.map(|id| &system.edges[id])
        };
        for parts in &system.vectors {
            for absent in parts.iter().filter(|part| part.weak).flat_map(edges) {
                if self.collector.budget.is_spent() {
                    return;
                }
                let others = parts.iter().filter(|part| part.process != absent.process);
                for present in others.flat_map(edges) {
                    self.depend(self.result.number(present), absent);
                }
            }
        }
    }

    fn add_urgency(&mut self) {
        let network = self.system.network;
        if self.system.urgent_senders.is_empty() {
            return;
        }
        let timeline = self.result.count;
        (self.result.urgency, self.result.count) = (Some(timeline), timeline + 1);
        for (index, process) in network.processes.iter().enumerate() {
            let locations = process.locations.iter();
            let mut is_urgent: BitVec = locations.map(|it| it.urgency != Urgency::Normal).collect();
            let edges = (self.result.first_edges[index]..).zip(&process.edges);
            for (number, edge) in edges.clone() {
                let footprint = &self.footprints[number];
                if (footprint.channels.iter()).any(|&channel| network.channels[channel].urgent) {
                    is_urgent.set(edge.source.index(), true);
                    self.watch(&footprint.tests.clone(), timeline);
                }
            }
            for (number, edge) in edges {
                if is_urgent[edge.source.index()] || is_urgent[edge.target.index()] {
                    self.footprints[number].timelines.push(timeline);
                }
            }
        }
    }

    /// Orders the writes of each resource among themselves and with its reads. The reads of each
    /// process get a timeline of their own, so those of different processes still commute.
    fn add_conflicts(&mut self) {
        // For each resource, the edges that write it and those that only read it.
        let mut users: BTreeMap<Resource, (Vec<usize>, Vec<usize>)> = BTreeMap::new();
        for (number, Footprint { accesses, .. }) in self.footprints.iter_mut().enumerate() {
            accesses.tidy();
            for &resource in &accesses.writes {
                users.entry(resource).or_default().0.push(number);
            }
            for resource in &accesses.reads {
                if accesses.writes.binary_search(resource).is_err() {
                    users.entry(*resource).or_default().1.push(number);
                }
            }
        }
        let processes: Vec<_> = self.footprints.iter().map(|it| it.process).collect();
        let mut groups = BTreeMap::new();
        for (resource, (writers, readers)) in &users {
            let watchers = self.watchers.get(resource).map_or(&[][..], Vec::as_slice);
            let mut readers: Vec<_> = readers
                .chunk_by(|&a, &b| processes[a] == processes[b])
                .collect();
            if readers.is_empty() {
                readers.push(&[]);
            }
            let work = writers.len() * (watchers.len() + readers.len());
            if writers.is_empty() || !self.collector.budget.spend(work) {
                continue;
            }
            for &writer in writers {
                self.footprints[writer].timelines.extend(watchers);
            }
            for readers in readers {
                let group = [writers, readers].concat();
                if group
                    .iter()
                    .any(|&edge| processes[edge] != processes[group[0]])
                {
                    let next = groups.len();
                    groups.entry(group).or_insert(next);
                }
            }
        }
        for (group, number) in &groups {
            for &edge in group {
                (self.footprints[edge].timelines).push(self.result.count + number % MAX_SHARED);
            }
        }
        self.result.count += groups.len().min(MAX_SHARED);
    }

    fn finish(mut self) -> Result<Timelines, Obstacle> {
        let count = self.result.count;
        let globals = self.footprints.iter().filter(|it| it.global).count();
        if !self.collector.budget.spend(globals * count) {
            return Err(Obstacle::TooLarge);
        }
        let mut crowds = vec![0; count];
        for mut footprint in self.footprints {
            if footprint.global {
                footprint.timelines = (0..count).collect();
            }
            footprint.timelines.sort_unstable();
            footprint.timelines.dedup();
            footprint
                .timelines
                .iter()
                .for_each(|&line| crowds[line] += 1);
            self.result.edges.push(footprint.timelines);
        }
        match count == 0 || crowds.contains(&self.result.edges.len()) {
            true => Err(Obstacle::NothingCommutes),
            false => Ok(self.result),
        }
    }
}
