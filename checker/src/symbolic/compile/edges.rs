//! Unrolls edges into edge instances, and indexes them by location, channel and vector.

use bitvec::prelude::bitvec;
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::code::Cell;
use super::fold::fixed_address;
use super::system::{EffectsId, LocationIndex, Part, VectorId, select_size, selection};
use super::{
    CompiledLocation, Compiler, Condition, EdgeInstance, Effects, InstanceId, Listener, Operand,
    Role, System, Usage, Within, dead, progress,
};
use crate::limits::poll;
use crate::network::{
    Edge, EdgeId, EventId, Expr, FunctionId, Network, Process, ProcessId, Site, Synchronisation,
    Urgency,
};
use crate::support::index::{Id, Ids};
use crate::zone::{ClockIndex, Constraint};

/// A system with more edge instances does not keep its [`Usage`].
const MOST_EDGES_WITH_USAGE: usize = 1 << 16;

fn event(edge: &Edge) -> Option<EventId> {
    match edge.synchronisation {
        Synchronisation::Event(event) => Some(event),
        _ => None,
    }
}

/// The tables under construction.
#[derive(Default)]
struct Tables {
    edges: Vec<EdgeInstance>,
    effects: Vec<Effects>,
    locations: Vec<CompiledLocation>,
    first_location: Vec<u32>,
    listeners: Vec<Vec<Listener>>,
    /// The events on which each process joins a vector only if it can.
    weak: HashSet<(ProcessId, EventId)>,
    usage: Usage,
}

impl<'a> Compiler<'a> {
    pub fn finish(mut self) -> System<'a> {
        let network = self.network;
        let members = network.vectors.iter().flat_map(|vector| &vector.members);
        let mut tables = Tables {
            effects: vec![Effects::default()],
            first_location: vec![0],
            listeners: vec![Vec::new(); network.channels.len()],
            weak: members
                .filter(|m| m.weak)
                .map(|m| (m.process, m.event))
                .collect(),
            ..Tables::default()
        };
        tables.usage.queries = std::mem::take(&mut self.reads);
        for (index, process) in network.processes.iter().enumerate() {
            self.process(ProcessId(index as u32), process, &mut tables);
            (self.slots).find_caps(&tables.locations[tables.first_location[index] as usize..]);
            tables.first_location.push(tables.locations.len() as u32);
        }
        let measures = self.measures();
        let has_priorities = network.has_priorities();
        let timed =
            |a: &EdgeInstance| !a.constraints.is_empty() || a.tests.iter().any(Condition::is_timed);
        let mut system = System {
            network,
            program: self.emitter.program,
            urgent_processes: Vec::new(),
            has_stopwatches: tables
                .locations
                .iter()
                .flat_map(|location| &location.invariant)
                .any(|part| part.stopwatches().next().is_some()),
            splits_zones: has_priorities || tables.edges.iter().any(|a| a.refutable && timed(a)),
            edges: tables.edges,
            effects: tables.effects,
            locations: tables.locations,
            first_location: tables.first_location,
            listeners: tables.listeners,
            vectors: Vec::new(),
            weak_vectors: Vec::new(),
            watched: Vec::new(),
            urgent_senders: Vec::new(),
            measures,
            unit: 1,
            has_priorities,
            unread: bitvec![0; network.variables.len()],
            privates: vec![Default::default(); network.processes.len()],
            usage: None,
            slots: self.slots.kinds,
        };
        let having = |wanted: fn(&CompiledLocation) -> bool| -> Vec<_> {
            let has = |&process: &ProcessId| {
                system.locations[system.locations_of(process).range()]
                    .iter()
                    .any(wanted)
            };
            system.processes().filter(has).collect()
        };
        (
            system.urgent_processes,
            system.watched,
            system.urgent_senders,
        ) = (
            having(|location| location.urgency != Urgency::Normal),
            having(|location| !location.invariant.is_empty()),
            having(|location| !location.urgent.is_empty()),
        );
        index_vectors(&mut system);
        if self.accesses.is_exact() {
            dead::mark(&mut system, &tables.usage);
            system.usage = Some(tables.usage).filter(|it| it.edges.len() <= MOST_EDGES_WITH_USAGE);
        }
        system
    }

    /// Compiles the progress measures. What they read is not kept in a state for their sake.
    fn measures(&mut self) -> Vec<Operand> {
        let mut measures = Vec::new();
        for (id, function) in (0..).map(FunctionId).zip(&self.network.functions) {
            if function.name != Network::PROGRESS_MEASURE
                || !function.parameters.is_empty()
                || function.result.is_none()
            {
                continue;
            }
            let call = Expr::Call(id, Vec::new(), Site::default());
            let access = self.accesses.of(&mut self.ranges, [&call]);
            if self.accesses.is_exact()
                && access.writes.is_empty()
                && !self.accesses.sets_clocks(&call)
            {
                measures.push(self.expression(&call));
            }
        }
        measures
    }

    fn process(&mut self, index: ProcessId, process: &Process, tables: &mut Tables) {
        let weights = progress::weights(process);
        let passive = |edge: &Edge| {
            !matches!(
                edge.synchronisation,
                Synchronisation::Internal | Synchronisation::Send(_)
            )
        };
        let mut edges: Vec<_> = process.edges.iter().enumerate().collect();
        edges.sort_by_key(|(_, edge)| (edge.source, passive(edge), event(edge)));
        let mut edges = edges.into_iter().peekable();
        for (number, location) in process.locations.iter().enumerate() {
            poll();
            let start = tables.edges.len();
            let mut compiled = CompiledLocation {
                urgency: location.urgency,
                leading: Ids::new(start..start),
                ..CompiledLocation::default()
            };
            for part in self.condition(&location.invariant, false).into_conjuncts() {
                match part {
                    Condition::Fixed(bound) if bound.right == ClockIndex::ZERO => {
                        compiled.ceilings.push(bound)
                    }
                    other => compiled.invariant.push(other),
                }
            }
            tables.usage.locations.push(std::mem::take(&mut self.reads));
            while let Some((id, edge)) = edges.next_if(|(_, edge)| edge.source.index() == number) {
                let count: u32 = edge
                    .select
                    .iter()
                    .map(|&cell| select_size(self.network, cell))
                    .product();
                let known: Vec<_> = edge
                    .select
                    .iter()
                    .map(|cell| self.folder.known[cell.index()])
                    .collect();
                for choice in 0..count {
                    poll();
                    for (cell, value) in
                        edge.select
                            .iter()
                            .zip(selection(self.network, edge, choice))
                    {
                        self.folder.known[cell.index()] = Some(value);
                    }
                    if let Some(instance) = self.instance(index, edge, &mut compiled, tables) {
                        let (origin, weight) = (EdgeId(id as u32), weights[id]);
                        tables.edges.push(EdgeInstance {
                            origin,
                            selection: choice,
                            weight,
                            ..instance
                        });
                    }
                }
                for (cell, known) in edge.select.iter().zip(known) {
                    self.folder.known[cell.index()] = known;
                }
                if !passive(edge) {
                    compiled.leading = Ids::new(start..tables.edges.len());
                }
            }
            compiled.edges = Ids::new(start..tables.edges.len());
            tables.locations.push(compiled);
        }
    }

    /// Compiles an edge whose `select` is bound, unless its guard is false. An edge with an event is kept even so,
    /// as its presence decides whether the guards before it in a vector are evaluated.
    fn instance(
        &mut self,
        process: ProcessId,
        edge: &Edge,
        compiled: &mut CompiledLocation,
        tables: &mut Tables,
    ) -> Option<EdgeInstance> {
        let guard = self.condition(&edge.guard, false);
        let is_false = matches!(guard, Condition::Constant(false));
        if is_false && event(edge).is_none() {
            self.reads.clear();
            return None;
        }
        let (mut first_test, mut tests, mut constraints) = (None, Vec::new(), SmallVec::new());
        let implied = |guard: Constraint| {
            compiled
                .ceilings
                .iter()
                .any(|ceiling| ceiling.left == guard.left && ceiling.bound <= guard.bound)
        };
        for part in guard.into_conjuncts() {
            match part {
                Condition::Within(test) if first_test.is_none() && tests.is_empty() => {
                    first_test = Some(test)
                }
                Condition::Fixed(constraint) if implied(constraint) => {}
                Condition::Fixed(constraint) => constraints.push(constraint),
                other => tests.push(other),
            }
        }
        let (role, refutable) = self.role(process, edge, compiled, tables);
        let mut update = self.folder.all(if is_false { &[] } else { &edge.update });
        self.compile_copies();
        let mut access = self.accesses.of(&mut self.ranges, &update);
        access.reads.extend(&self.reads);
        tables.usage.guards.push(std::mem::take(&mut self.reads));
        let effects = std::mem::take(&mut access.clocks);
        tables.usage.edges.push(access);
        let resets = self.take_resets(&mut update);
        if effects != Effects::default() && tables.effects.last() != Some(&effects) {
            tables.effects.push(effects.clone());
        }
        let first_location = tables.first_location[process.index()];
        let locations = &self.network.processes[process.index()].locations;
        let is_urgent = |location: usize| i8::from(locations[location].urgency != Urgency::Normal);
        let is_committed =
            |location: usize| i8::from(locations[location].urgency == Urgency::Committed);
        Some(EdgeInstance {
            process,
            source: LocationIndex(first_location + edge.source.0),
            target: LocationIndex(first_location + edge.target.0),
            target_location: edge.target.0 as i32,
            urgency_change: is_urgent(edge.target.index()) - is_urgent(edge.source.index()),
            commitment_change: is_committed(edge.target.index())
                - is_committed(edge.source.index()),
            first_test: first_test.unwrap_or(Within::ALWAYS),
            tests: tests.into(),
            constraints,
            role,
            code: (!update.is_empty()).then(|| self.emitter.effects(&update)),
            resets,
            dying: Box::default(),
            effects: if effects == Effects::default() {
                EffectsId::NONE
            } else {
                EffectsId::at(tables.effects.len() - 1)
            },
            refutable,
            weight: 0,
            origin: EdgeId::default(),
            selection: 0,
        })
    }

    /// Takes the plain resets out of an update, if the rest leaves the clocks alone.
    fn take_resets(&self, update: &mut Vec<Expr>) -> SmallVec<[ClockIndex; 4]> {
        let clocks = self.network.clocks.len();
        let reset = |expr: &Expr| match expr {
            Expr::SetClock {
                clock,
                from: None,
                value,
                ..
            } if **value == Expr::Constant(0) => fixed_address(clock)
                .filter(|&clock| (clock as usize) < clocks)
                .map(|clock| ClockIndex(clock + 1)),
            _ => None,
        };
        if (update.iter()).any(|expr| reset(expr).is_none() && self.accesses.sets_clocks(expr)) {
            return SmallVec::new();
        }
        let resets = update.iter().filter_map(reset).collect();
        update.retain(|expr| reset(expr).is_none());
        resets
    }

    /// Gives the next edge instance's role and whether it is refutable, and lists it under its
    /// channels.
    fn role(
        &mut self,
        process: ProcessId,
        edge: &Edge,
        compiled: &mut CompiledLocation,
        tables: &mut Tables,
    ) -> (Role, bool) {
        tables.usage.channels.push(None);
        let place = match &edge.synchronisation {
            Synchronisation::Internal => return (Role::Internal, false),
            Synchronisation::Event(event) => {
                return (Role::Event, tables.weak.contains(&(process, *event)));
            }
            Synchronisation::Send(place) | Synchronisation::Receive(place) => {
                self.fold_place(place)
            }
        };
        let (instance, channels) = (InstanceId::at(tables.edges.len()), &self.network.channels);
        let span = tables.usage.channels[instance].insert(self.ranges.channel_span(&place));
        let mut possible = span.within(channels.len());
        let (site, address) = (place.site, self.address(place));
        if matches!(edge.synchronisation, Synchronisation::Send(_)) {
            if possible.any(|channel| channels[channel].urgent) {
                compiled.urgent.push(instance);
            }
            return (Role::Send(address, site), false);
        }
        let cell = Cell::location_of(process, self.network);
        let listener = Listener {
            cell,
            location: edge.source.0 as i32,
            edge: instance,
        };
        possible
            .clone()
            .for_each(|channel| tables.listeners[channel].push(listener));
        (
            Role::Receive(address, site),
            possible.any(|channel| channels[channel].broadcast),
        )
    }
}

/// Lists each vector under the locations of the strong member that is least often ready.
fn index_vectors(system: &mut System<'_>) {
    let network = system.network;
    for (index, vector) in network.vectors.iter().enumerate() {
        poll();
        let part = |member: &crate::network::Member| {
            let edges = &network.processes[member.process.index()].edges;
            let with_event = |location: &CompiledLocation| {
                let first = location.leading.range().end;
                let passive = &system.edges[first..location.edges.range().end];
                let label = |edge: &EdgeInstance| event(&edges[edge.origin.index()]);
                let start = passive.partition_point(|edge| label(edge) < Some(member.event));
                let end = passive.partition_point(|edge| label(edge) <= Some(member.event));
                Ids::new(first + start..first + end)
            };
            let instances = system.locations[system.locations_of(member.process).range()]
                .iter()
                .map(with_event);
            Part {
                process: member.process,
                weak: member.weak,
                edges: instances.collect(),
            }
        };
        let parts: Vec<_> = vector.members.iter().map(part).collect();
        let readiness = |part: &&Part| {
            part.edges
                .iter()
                .filter(|instances| instances.len() > 0)
                .count()
                * 1024
                / part.edges.len()
        };
        match parts.iter().filter(|part| !part.weak).min_by_key(readiness) {
            Some(lead) => {
                for (location, instances) in system.locations_of(lead.process).zip(&lead.edges) {
                    system.locations[location]
                        .vectors
                        .extend((instances.len() > 0).then_some(VectorId::at(index)));
                }
            }
            None => system.weak_vectors.push(VectorId::at(index)),
        }
        system.vectors.push(parts);
    }
}
