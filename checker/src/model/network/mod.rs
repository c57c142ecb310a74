//! A network of timed automata, with every template instantiated and every record and array
//! flattened.
//!
//! There are three address spaces, each a plain vector: integer [`Variable`]s, [`Clock`]s and
//! [`Channel`]s. An array or a record is a run of consecutive cells, and a [`Place`] computes an
//! address in one of the spaces. The name of an element is that of its array, then its index in
//! square brackets. Functions cannot recurse, so their parameters and locals are ordinary cells
//! too, marked [`Storage::Local`].

mod expr;
mod formula;
mod ids;
mod interval;
mod traverse;

pub use expr::{Base, BinaryOp, Expr, Function, Index, Place, Quantifier, Statement, UnaryOp};
pub use formula::{ClockConstraint, Formula, Relation};
pub use ids::{
    ChannelId, ClockId, EdgeId, EventId, FunctionId, LocationId, ProcessId, Site, VariableId,
};
pub(crate) use interval::Interval;
pub(crate) use traverse::leaves;

/// The largest constant that a clock may be compared with or set to.
pub const MAX_CLOCK_CONSTANT: i32 = (1 << 30) - 2;

/// How many loop iterations one guard or update may run before it counts as an endless loop.
pub const MAX_LOOP_ITERATIONS: u64 = 100_000_000;

/// How many edges a network may have once each value of each `select` counts as one.
pub const MAX_EDGE_INSTANCES: u64 = 1 << 22;

/// How deeply formulas, expressions, statements and calls may nest, all counted together.
pub const MAX_DEPTH: usize = 1024;

/// Timed automata that run in parallel over shared clocks and variables.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Network {
    /// The integer cells.
    pub variables: Vec<Variable>,
    /// The clocks, which all start at zero.
    pub clocks: Vec<Clock>,
    /// The channels.
    pub channels: Vec<Channel>,
    /// The functions. Each calls only those before it.
    pub functions: Vec<Function>,
    /// The automata. Broadcast receivers update in this order.
    pub processes: Vec<Process>,
    /// The synchronisation vectors, over edges labelled [`Synchronisation::Event`].
    pub vectors: Vec<Vector>,
    /// The channel priority of transitions that use no channel.
    pub default_priority: i32,
}

impl Network {
    /// Whether one step can outrank another.
    pub(crate) fn has_priorities(&self) -> bool {
        let differ = |pair: &[Process]| pair[0].priority != pair[1].priority;
        (self.channels.iter()).any(|it| it.priority != self.default_priority)
            || self.processes.windows(2).any(differ)
    }

    /// A function of this name, with a result and neither parameters nor side effects, is a progress
    /// measure: it should seldom decrease along a run. The sum of all of them leads the
    /// [sweep line](crate::Reductions::sweep_line). No answer depends on it.
    pub const PROGRESS_MEASURE: &str = "(progress)";
}

/// One integer cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The full name, such as `Gate.list[2]`.
    pub name: String,
    /// The least value. Storing less is an invalid evaluation.
    pub min: i32,
    /// The greatest value. Storing more is an invalid evaluation.
    pub max: i32,
    /// The value at the start. For [`Storage::Local`] it means nothing.
    pub initial: i32,
    /// How long the value lives.
    pub storage: Storage,
}

impl Variable {
    /// The name of the outermost array that it is in, or else its own.
    pub(crate) fn array(&self) -> &str {
        array_of(&self.name)
    }
}

/// The name of the outermost array that a variable, a clock or a channel of this full name is in;
/// or else that name itself.
pub fn array_of(name: &str) -> &str {
    name.split_once('[').map_or(name, |(array, _)| array)
}

/// How long the value of a [`Variable`] lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// Part of the state.
    State,
    /// Behaves as [`Storage::State`], but is expected to be scratch space within one transition.
    Meta,
    /// Never written: an element of a constant array or record.
    Constant,
    /// A parameter or local of a function, or bound by a quantifier or a `select`. It is always
    /// written before it is read, and is no part of the state.
    Local,
}

/// A real-valued clock.
#[derive(Clone, Debug, PartialEq)]
pub struct Clock {
    /// The full name, such as `P(1).x`.
    pub name: String,
}

/// A channel that edges synchronise on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Channel {
    /// The full name, such as `appr[3]`.
    pub name: String,
    /// One sender moves with every enabled receiver, rather than with exactly one.
    pub broadcast: bool,
    /// Time stops while a synchronisation on it is enabled. Its edges have no clock guards.
    pub urgent: bool,
    /// An enabled transition blocks those of lower channel priority.
    pub priority: i32,
}

/// One timed automaton.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Process {
    /// The full name, such as `Train(3)`.
    pub name: String,
    /// The locations.
    pub locations: Vec<Location>,
    /// The locations that the process may start in; at least one.
    pub initial: Vec<LocationId>,
    /// The edges.
    pub edges: Vec<Edge>,
    /// Decides between transitions of equal channel priority. A transition has the highest
    /// priority of its processes.
    pub priority: i32,
}

/// A control state of a [`Process`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Location {
    /// The name; never empty.
    pub name: String,
    /// Whether time may pass here.
    pub urgency: Urgency,
    /// Holds for as long as the process is here. It is [convex](Formula::is_convex).
    pub invariant: Formula,
}

/// Whether time may pass in a [`Location`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Urgency {
    /// Time may pass.
    #[default]
    Normal,
    /// Time may not pass.
    Urgent,
    /// Time may not pass, and the next transition moves some process out of a committed location.
    Committed,
}

/// A move of one [`Process`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edge {
    /// The location that the edge leaves.
    pub source: LocationId,
    /// The location that the edge enters.
    pub target: LocationId,
    /// [`Storage::Local`] cells that nothing writes or takes the address of. The edge exists once
    /// for each choice of values in their ranges.
    pub select: Vec<VariableId>,
    /// When the edge may be taken. A guard is [convex](Formula::is_convex) and writes only local
    /// cells.
    pub guard: Formula,
    /// Who moves with it. A channel's address is evaluated only if the guard's tests hold.
    pub synchronisation: Synchronisation,
    /// Evaluated in order, for their effects.
    pub update: Vec<Expr>,
}

/// Who moves together with an [`Edge`].
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Synchronisation {
    /// The edge is taken alone.
    #[default]
    Internal,
    /// Sends on a channel. The sender updates before its receivers.
    Send(Place),
    /// Receives on a channel.
    Receive(Place),
    /// Moves only as a member of a [`Vector`].
    Event(EventId),
}

/// Processes that move together, each on an edge labelled with its event.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vector {
    /// At most one for each process, in the order of their updates. At least one must move.
    pub members: Vec<Member>,
}

/// The part that one process plays in a [`Vector`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// The process.
    pub process: ProcessId,
    /// The label of the process's edges.
    pub event: EventId,
    /// A weak member joins if it has an enabled edge, and is left behind otherwise.
    pub weak: bool,
}
