//! The compiled network.

use std::ops::Range;

use bitvec::prelude::BitVec;
use smallvec::SmallVec;

use super::machine::Program;
use super::{Cell, Condition, Effects, Operand, Within};
use crate::network::{EdgeId, Network, ProcessId, Site, Urgency};
use crate::trace::Move;
use crate::zone::{ClockIndex, Constraint};

/// An index into [`System::edges`].
pub(crate) type InstanceId = u32;

/// An edge, with values chosen for its `select`.
#[derive(Debug)]
pub(crate) struct EdgeInstance {
    pub process: u32,
    /// Indices into [`System::locations`].
    pub source: u32,
    pub target: u32,
    /// The target's index within its process.
    pub target_location: i32,
    /// 1 if only its target is urgent or committed, and -1 if only its source is.
    pub urgency_change: i8,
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
    /// An index into [`System::effects`].
    pub effects: u32,
    /// The guard is also tested for falsehood.
    pub refutable: bool,
    /// How far it takes its process; see [`super::progress`].
    pub weight: u32,
    /// The edge, among those of its process.
    pub origin: EdgeId,
    /// Which choice of values it is, counting with the last `select` fastest.
    pub selection: u32,
}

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
    /// The internal and sending actions.
    pub leading: Range<InstanceId>,
    /// All the actions that start here.
    pub edges: Range<InstanceId>,
    /// The actions that may send on an urgent channel.
    pub urgent: Vec<InstanceId>,
    /// The vectors that are tried when the process is here.
    pub vectors: Vec<u32>,
}

/// An action that may receive on some channel.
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
    pub process: u32,
    pub weak: bool,
    /// The actions with the event, for each of the process's locations.
    pub edges: Vec<Range<InstanceId>>,
}

pub(crate) struct System<'a> {
    pub network: &'a Network,
    pub program: Program<'a>,
    pub edges: Vec<EdgeInstance>,
    pub effects: Vec<Effects>,
    pub locations: Vec<CompiledLocation>,
    /// The index of each process's first location, and at the end their number.
    pub first_location: Vec<u32>,
    /// For each channel, in the order of the processes.
    pub listeners: Vec<Vec<Listener>>,
    /// The parts of each vector, in the order of their updates.
    pub vectors: Vec<Vec<Part>>,
    /// The vectors that have no strong member, and so are always tried.
    pub weak_vectors: Vec<u32>,
    /// The processes with a [`CompiledLocation::invariant`] somewhere, and those with a [`CompiledLocation::urgent`].
    pub watched: Vec<u32>,
    pub urgent_senders: Vec<u32>,
    /// The processes with an urgent or a committed location.
    pub urgent_processes: Vec<u32>,
    pub has_stopwatches: bool,
    pub has_priorities: bool,
    /// Whether one choice of edges can split a zone into pieces.
    pub splits_zones: bool,
    /// The variables that every step and query writes before it reads them.
    pub unread: BitVec,
    /// For each process.
    pub privates: Vec<super::dead::Private>,
    /// The number of limits that bounds which vary are assumed to keep to.
    pub slots: usize,
}

impl System<'_> {
    /// The number of clocks: the reference, the clocks and the [observer](Self::observer).
    pub fn dimension(&self) -> usize {
        self.network.clocks.len() + 2
    }

    /// A clock that the network knows nothing of, for measuring runs.
    pub fn observer(&self) -> ClockIndex {
        ClockIndex(self.dimension() as u32 - 1)
    }

    pub fn processes(&self) -> u32 {
        self.network.processes.len() as u32
    }

    #[inline(always)]
    pub fn location_cell(&self, process: u32) -> Cell {
        self.program.limits.len() as Cell + process
    }

    /// Where a process is, as an index into [`Self::locations`].
    #[inline(always)]
    pub fn location_of(&self, process: u32, memory: &[i32]) -> usize {
        self.first_location[process as usize] as usize
            + memory[self.location_cell(process) as usize] as usize
    }

    pub fn locations_of(&self, process: u32) -> Range<usize> {
        self.first_location[process as usize] as usize
            ..self.first_location[process as usize + 1] as usize
    }

    /// The action in the network's terms.
    pub fn describe(&self, instance: InstanceId) -> Move {
        let instance = &self.edges[instance as usize];
        let edge =
            &self.network.processes[instance.process as usize].edges[instance.origin.index()];
        Move {
            process: ProcessId(instance.process),
            edge: instance.origin,
            selection: super::edges::selection(self.network, edge, instance.selection),
        }
    }
}
