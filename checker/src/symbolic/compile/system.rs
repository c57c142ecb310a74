//! The compiled network.

use bitvec::prelude::BitVec;
use smallvec::SmallVec;

use super::machine::Program;
use super::{Cell, Condition, Effects, Operand, Usage, Within};
use crate::limits::poll;
use crate::network::{Edge, EdgeId, Network, ProcessId, Site, Urgency, VariableId};
use crate::support::index::{Id, Ids, indices};
use crate::trace::Move;
use crate::zone::{ClockIndex, Constraint};

indices! {
    /// An index into [`System::edges`].
    pub(crate) InstanceId,
    /// An index into [`System::locations`], which has those of all the processes.
    pub(crate) LocationIndex,
    /// An index into [`System::effects`].
    pub(crate) EffectsId,
    /// An index into [`System::vectors`].
    pub(crate) VectorId,
}

impl EffectsId {
    /// The effects of an edge that sets no clock.
    pub const NONE: Self = Self(0);
}

/// An edge, with values chosen for its `select`.
#[derive(Debug)]
pub(crate) struct EdgeInstance {
    pub process: ProcessId,
    pub source: LocationIndex,
    pub target: LocationIndex,
    /// The target's index within its process.
    pub target_location: i32,
    /// 1 if only its target is urgent or committed, and -1 if only its source is.
    pub urgency_change: i8,
    /// The same for committed locations alone.
    pub commitment_change: i8,
    /// The guard is the conjunction of these three.
    pub first_test: Within,
    pub tests: Box<[Condition]>,
    pub constraints: SmallVec<[Constraint; 2]>,
    pub role: Role,
    /// The update, but for `resets`.
    pub code: Option<Operand>,
    /// Clocks set to zero, when the update does nothing else to clocks.
    pub resets: SmallVec<[ClockIndex; 4]>,
    /// The variables that get back their initial values; see [`super::dead`].
    pub dying: Box<[Cell]>,
    pub effects: EffectsId,
    /// The guard is also tested for falsehood.
    pub refutable: bool,
    /// How far the edge takes its process; see [`super::progress`].
    pub weight: u32,
    /// The edge, among those of its process.
    pub origin: EdgeId,
    /// Which choice of values it is, counting with the last `select` fastest.
    pub selection: u32,
}

/// How an edge synchronises. The operand is the address of its channel.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Role {
    Internal,
    Send(Operand, Site),
    Receive(Operand, Site),
    Event,
}

/// A location of one process.
#[derive(Debug, Default)]
pub(crate) struct CompiledLocation {
    pub urgency: Urgency,
    /// The invariant: its known upper bounds, and the rest.
    pub ceilings: Vec<Constraint>,
    pub invariant: Vec<Condition>,
    /// The internal and sending edges, which can start a step.
    pub leading: Ids<InstanceId>,
    /// All the edges that leave the location.
    pub edges: Ids<InstanceId>,
    /// The edges that may send on an urgent channel.
    pub urgent: Vec<InstanceId>,
    /// The vectors that are tried when the process is here.
    pub vectors: Vec<VectorId>,
}

/// An edge that may receive on some channel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Listener {
    /// The cell that holds its process's location, and the value that it needs there.
    pub cell: Cell,
    pub location: i32,
    pub edge: InstanceId,
}

/// A process's part in a vector.
#[derive(Debug)]
pub(crate) struct Part {
    pub process: ProcessId,
    pub weak: bool,
    /// The edges with the event, for each of the process's locations.
    pub edges: Vec<Ids<InstanceId>>,
}

/// What it would cost to assume a high limit for a [slot](super::slots).
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SlotKind {
    /// Perhaps many states.
    Open,
    /// No state, as the bound is a ceiling in every location of a process: its clock never gets
    /// beyond it.
    Capped,
    /// Nothing, as the range of each bound is known well enough.
    Known,
}

/// A network as the tables and code that successors are computed from.
pub(crate) struct System<'a> {
    pub network: &'a Network,
    pub program: Program<'a>,
    pub edges: Vec<EdgeInstance>,
    pub effects: Vec<Effects>,
    pub locations: Vec<CompiledLocation>,
    /// The index of each process's first location, and at the end their number.
    pub first_location: Vec<u32>,
    /// The edges that may receive on each channel, in the order of the processes.
    pub listeners: Vec<Vec<Listener>>,
    /// The parts of each vector, in the order of their updates.
    pub vectors: Vec<Vec<Part>>,
    /// The vectors that have no strong member, and so are always tried.
    pub weak_vectors: Vec<VectorId>,
    /// The processes with a [`CompiledLocation::invariant`] somewhere, and those with a
    /// [`CompiledLocation::urgent`].
    pub watched: Vec<ProcessId>,
    pub urgent_senders: Vec<ProcessId>,
    /// The processes with an urgent or a committed location.
    pub urgent_processes: Vec<ProcessId>,
    /// The [progress measures](Network::PROGRESS_MEASURE).
    pub measures: Vec<Operand>,
    /// How many of the network's units of time make one of the compiled constraints'.
    pub unit: i64,
    pub has_stopwatches: bool,
    pub has_priorities: bool,
    /// Whether one choice of edges can split a zone into pieces.
    pub splits_zones: bool,
    /// The variables that every step and query writes before it reads them.
    pub unread: BitVec,
    /// The private variables of each process.
    pub privates: Vec<super::private::Private>,
    /// Unless the network is too large for that to be worked out, or to be worth its memory.
    pub usage: Option<Usage>,
    /// The groups of clock bounds that vary.
    pub slots: Vec<SlotKind>,
}

impl System<'_> {
    /// The dimension of a full DBM: the reference, the clocks and the [observer](Self::observer).
    pub fn dimension(&self) -> usize {
        self.network.clocks.len() + 2
    }

    /// A clock that the network knows nothing of, for measuring runs.
    pub fn observer(&self) -> ClockIndex {
        ClockIndex(self.dimension() as u32 - 1)
    }

    /// The clocks that are only ever set to zero, and so do not grow without a delay.
    pub fn only_reset(&self) -> BitVec {
        let mut only_reset = BitVec::repeat(true, self.dimension());
        let assignments = self.effects.iter().flat_map(|it| &it.assignments);
        for assignment in assignments.filter(|it| it.from.is_some() || it.largest > 0) {
            poll();
            let clocks = assignment.clock.clocks(self.network.clocks.len());
            clocks.for_each(|clock| only_reset.set(clock.index(), false));
        }
        only_reset
    }

    #[inline(always)]
    pub fn processes(&self) -> impl ExactSizeIterator<Item = ProcessId> + Clone + use<> {
        (0..self.network.processes.len() as u32).map(ProcessId)
    }

    /// The cell that holds where a process is.
    #[inline(always)]
    pub fn location_cell(&self, process: ProcessId) -> Cell {
        Cell::at(self.program.limits.len() + process.index())
    }

    /// Where a process is, in a memory.
    #[inline(always)]
    pub fn location_of(&self, process: ProcessId, memory: &[i32]) -> LocationIndex {
        let first = self.first_location[process.index()];
        LocationIndex(first + memory[self.location_cell(process)] as u32)
    }

    /// All the locations of a process.
    pub fn locations_of(&self, process: ProcessId) -> Ids<LocationIndex> {
        let first = |index: usize| self.first_location[index] as usize;
        Ids::new(first(process.index())..first(process.index() + 1))
    }

    /// The process that has a location.
    pub fn owner(&self, location: LocationIndex) -> ProcessId {
        ProcessId(
            self.first_location
                .partition_point(|&first| first <= location.0) as u32
                - 1,
        )
    }

    /// An edge instance in the network's terms.
    pub fn describe(&self, instance: InstanceId) -> Move {
        let instance = &self.edges[instance];
        let edges = &self.network.processes[instance.process.index()].edges;
        Move {
            process: instance.process,
            edge: instance.origin,
            selection: selection(
                self.network,
                &edges[instance.origin.index()],
                instance.selection,
            ),
        }
    }
}

/// The number of values that a cell of a `select` takes.
pub(super) fn select_size(network: &Network, cell: VariableId) -> u32 {
    let variable = &network.variables[cell.index()];
    (i64::from(variable.max) - i64::from(variable.min) + 1).max(0) as u32
}

/// The values of an edge's `select` in its instance with this number.
pub(super) fn selection(network: &Network, edge: &Edge, mut number: u32) -> Vec<i32> {
    let mut values = vec![0; edge.select.len()];
    for (value, &cell) in values.iter_mut().zip(&edge.select).rev() {
        let size = select_size(network, cell);
        *value = network.variables[cell.index()].min + (number % size) as i32;
        number /= size;
    }
    values
}
