//! Who reads and who writes each variable, clock and channel.
//!
//! A sender counts as a writer of its channel, and a receiver as a reader. All the members of a
//! vector read it.

use bitvec::prelude::BitVec;

use crate::limits::poll;
use crate::network::{ProcessId, Urgency};
use crate::support::index::{Id, indices};
use crate::symbolic::compile::{
    CellSpan, Condition, EdgeInstance, InstanceId, LocationIndex, Role, System, Usage,
};
use crate::zone::{ClockIndex, Constraint};

/// The analysis gives up after listing this many accesses.
const BUDGET: usize = 1 << 21;

indices! {
    /// An index into [`Conflicts::lists`].
    pub(super) ListId,
}

/// Something that processes share: the cells come first, then the clocks, the channels and the
/// vectors.
#[derive(Clone, Copy)]
pub(super) struct Resource(pub usize);

impl Resource {
    pub fn readers(self) -> ListId {
        ListId::at(2 * self.0)
    }

    pub fn writers(self) -> ListId {
        ListId::at(2 * self.0 + 1)
    }
}

/// An edge; or without one, the invariant of the location.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Use {
    pub process: ProcessId,
    pub location: LocationIndex,
    pub edge: Option<InstanceId>,
}

/// The lists of those who could interfere with an edge.
#[derive(Default)]
pub(super) struct Rivals {
    /// With the value of its guard, or of its channel's address.
    pub of_guard: Vec<ListId>,
    /// With taking it.
    pub of_update: Vec<ListId>,
    /// The members of its vectors.
    pub members: Vec<ListId>,
    /// The senders of the broadcasts that it receives.
    pub broadcasters: Vec<ListId>,
}

pub(super) struct Conflicts {
    pub lists: Vec<Vec<Use>>,
    pub edges: Vec<Rivals>,
    /// For each location, the writers of what its invariant reads.
    pub invariants: Vec<Vec<ListId>>,
    /// For each location, those whose steps a process that is there joins unasked.
    pub callers: Vec<Vec<ListId>>,
    /// What each edge may write.
    pub writes: Vec<Vec<Resource>>,
    /// The edges that enter a committed location.
    pub committing: ListId,
    /// See [`System::only_reset`].
    pub is_only_reset: BitVec,
    first_clock: usize,
    first_channel: usize,
}

impl Conflicts {
    pub fn clock(&self, clock: ClockIndex) -> Resource {
        Resource(self.first_clock + clock.index())
    }

    pub fn channel(&self, channel: usize) -> Resource {
        Resource(self.first_channel + channel)
    }

    /// Gives nothing if the network is too large.
    pub fn new(system: &System<'_>) -> Option<Self> {
        let (usage, network) = (system.usage.as_ref()?, system.network);
        let first_clock = system.program.memory.len();
        let first_channel = first_clock + system.dimension();
        let first_vector = first_channel + network.channels.len();
        let committing = Resource(first_vector + system.vectors.len()).readers();
        let mut conflicts = Self {
            lists: vec![Vec::new(); committing.index() + 1],
            edges: Vec::new(),
            invariants: Vec::new(),
            callers: vec![Vec::new(); system.locations.len()],
            writes: Vec::new(),
            committing,
            is_only_reset: system.only_reset(),
            first_clock,
            first_channel,
        };
        let mut listed = 0;
        for index in 0..system.locations.len() {
            listed += conflicts.add_invariant(system, usage, LocationIndex::at(index));
            (listed <= BUDGET).then_some(())?;
        }
        for index in 0..system.edges.len() {
            listed += conflicts.add_edge(system, usage, InstanceId::at(index));
            (listed <= BUDGET).then_some(())?;
        }
        for (index, parts) in system.vectors.iter().enumerate() {
            let members = Resource(first_vector + index).readers();
            for part in parts {
                for id in part.edges.iter().cloned().flatten() {
                    let edge = &system.edges[id];
                    conflicts.lists[members].push(Use::of(edge, id));
                    conflicts.edges[id].members.push(members);
                    conflicts.callers[edge.source].extend(part.weak.then_some(members));
                    listed += 1;
                }
                listed += part.edges.len();
            }
            (listed <= BUDGET).then_some(())?;
        }
        conflicts.tidy(system);
        Some(conflicts)
    }

    /// Drops repetitions, and the lists in which a process has no rival but itself.
    fn tidy(&mut self, system: &System<'_>) {
        self.lists.iter_mut().for_each(Vec::dedup);
        let owners = self.lists.iter().map(|list| {
            let first = list.first().map(|it| it.process);
            (first, list.iter().all(|it| Some(it.process) == first))
        });
        let owners: Vec<_> = owners.collect();
        let tidy = |lists: &mut Vec<ListId>, process: ProcessId| {
            lists.retain(|&it| !owners[it].1 || owners[it].0.is_some_and(|it| it != process));
            lists.sort_unstable();
            lists.dedup();
        };
        for (rivals, edge) in self.edges.iter_mut().zip(&system.edges) {
            tidy(&mut rivals.of_guard, edge.process);
            tidy(&mut rivals.of_update, edge.process);
        }
        for (location, lists) in self.invariants.iter_mut().enumerate() {
            tidy(lists, system.owner(LocationIndex::at(location)));
        }
    }

    /// The cells of some spans, and the clocks of some conditions and constraints.
    fn reads(
        &self,
        system: &System<'_>,
        spans: &[CellSpan],
        (conditions, constraints): (&[Condition], &[Constraint]),
    ) -> Vec<Resource> {
        let atoms = conditions.iter().flat_map(Condition::atoms);
        let clocks = (atoms.flat_map(|it| it.compared(system.network.clocks.len())))
            .chain(constraints.iter().map(|it| it.left.max(it.right)));
        let cells = spans.iter().flat_map(|it| it.cells(self.first_clock));
        (cells.map(Resource).chain(clocks.map(|it| self.clock(it)))).collect()
    }

    /// Gives how many accesses it has listed.
    fn add_invariant(&mut self, system: &System<'_>, usage: &Usage, at: LocationIndex) -> usize {
        poll();
        let location = &system.locations[at];
        let timed = (&location.invariant[..], &location.ceilings[..]);
        let reads = self.reads(system, &usage.locations[at], timed);
        for resource in &reads {
            self.lists[resource.readers()].push(Use {
                process: system.owner(at),
                location: at,
                edge: None,
            });
        }
        (self.invariants).push(reads.iter().map(|it| it.writers()).collect());
        reads.len()
    }

    /// Gives how many accesses it has listed.
    fn add_edge(&mut self, system: &System<'_>, usage: &Usage, id: InstanceId) -> usize {
        poll();
        let (edge, access, network) = (&system.edges[id], &usage.edges[id], system.network);
        let tested = self.reads(system, &usage.guards[id], (&edge.tests, &edge.constraints));
        let mut reads = self.reads(system, &access.reads, (&[], &[]));
        let cells = access.writes.iter();
        let cells = cells.flat_map(|it| it.cells(network.variables.len()));
        let mut writes: Vec<_> = (cells.filter(|&it| !system.unread[it]))
            .map(Resource)
            .collect();
        for assignment in &system.effects[edge.effects].assignments {
            let (from, count) = (assignment.from, network.clocks.len());
            reads.extend((from.iter().flat_map(|it| it.clocks(count))).map(|it| self.clock(it)));
            writes.extend(assignment.clock.clocks(count).map(|it| self.clock(it)));
        }
        let mut lists: Vec<_> = (tested.iter().chain(&reads).map(|it| it.readers()))
            .chain(writes.iter().map(|it| it.writers()))
            .collect();
        let (channels, mut broadcasters) = (usage.channels[id].iter(), Vec::new());
        for index in channels.flat_map(|it| it.within(network.channels.len())) {
            let channel = self.channel(index);
            if matches!(edge.role, Role::Send(..)) {
                lists.push(channel.writers());
            } else {
                lists.push(channel.readers());
                let is_broadcast = network.channels[index].broadcast;
                broadcasters.extend(is_broadcast.then_some(channel.writers()));
            }
        }
        self.callers[edge.source].extend(&broadcasters);
        let commits = system.locations[edge.target].urgency == Urgency::Committed;
        lists.extend(commits.then_some(self.committing));
        (lists.iter()).for_each(|&list| self.lists[list].push(Use::of(edge, id)));
        self.edges.push(Rivals {
            of_guard: tested.iter().map(|it| it.writers()).collect(),
            of_update: (reads.iter().map(|it| it.writers()))
                .chain(writes.iter().flat_map(|it| [it.readers(), it.writers()]))
                .collect(),
            members: Vec::new(),
            broadcasters,
        });
        self.writes.push(writes);
        lists.len()
    }
}

impl Use {
    fn of(edge: &EdgeInstance, id: InstanceId) -> Self {
        Self {
            process: edge.process,
            location: edge.source,
            edge: Some(id),
        }
    }
}
