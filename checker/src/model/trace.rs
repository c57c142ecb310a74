//! Concrete runs, with exact delays.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::Overflow;
use crate::network::{EdgeId, LocationId, Network, ProcessId};

/// An exact amount of time.
pub type Time = num_rational::Ratio<i128>;

/// A run of a network from an initial state.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct Trace {
    /// The initial state.
    pub initial: State,
    /// What happens.
    pub steps: Vec<Step>,
    /// What follows the last step.
    pub ending: Ending,
    /// The rule for arithmetic under which it is a run.
    pub overflow: Overflow,
}

impl Trace {
    /// About the memory that a trace of so many steps takes, and as much again to show it.
    pub(crate) fn bytes(network: &Network, steps: usize) -> usize {
        const STEP_BYTES: usize = 512;
        let state = network.clocks.len() * size_of::<Time>()
            + (network.variables.len() + 3 * network.processes.len()) * size_of::<i32>();
        2 * steps * (STEP_BYTES + state)
    }
}

/// A concrete state.
#[derive(Clone, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct State {
    /// The location of each process.
    pub locations: Vec<LocationId>,
    /// The value of each cell of [`Network::variables`](crate::network::Network::variables).
    /// Those of local cells mean nothing.
    pub variables: Vec<i32>,
    /// The value of each clock.
    #[borsh(
        serialize_with = "times::write_all",
        deserialize_with = "times::read_all"
    )]
    pub clocks: Vec<Time>,
}

/// A delay, then an action.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct Step {
    /// The time that passes first.
    #[borsh(serialize_with = "times::write", deserialize_with = "times::read")]
    pub delay: Time,
    /// The edges taken together, in the order of their updates. Empty only in a last step.
    pub moves: Vec<Move>,
    /// The result.
    pub state: State,
}

/// One edge of an action.
#[derive(Clone, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct Move {
    /// The process that moves.
    pub process: ProcessId,
    /// Along which edge.
    pub edge: EdgeId,
    /// The values chosen for the edge's [`select`](crate::network::Edge::select).
    pub selection: Vec<i32>,
}

/// What follows the last step of a [`Trace`].
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub enum Ending {
    /// Nothing: the last state is the one sought.
    Reached,
    /// No action is possible in the last state, now or later.
    Deadlock {
        /// Time cannot pass without bound either.
        time_locked: bool,
        /// Why each edge out of the current locations cannot be taken.
        edges: Vec<DisabledEdge>,
    },
    /// Time passes for ever in the last state.
    WaitsForever,
    /// The actions from `steps[start]` on repeat for ever, perhaps with other delays.
    Loop {
        /// The first step of the loop.
        start: usize,
        /// The repetitions take only a bounded amount of time together.
        zeno: bool,
    },
    /// An evaluation in the last state is invalid.
    Fault {
        /// The edges being tried; none if a query or an initial invariant is at fault.
        moves: Vec<Move>,
    },
}

/// An edge that cannot be taken in a deadlock.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct DisabledEdge {
    /// The process that has the edge.
    pub process: ProcessId,
    /// The edge.
    pub edge: EdgeId,
    /// Why, as a clause such as `its guard is false` or `no process can receive on go[2]`.
    pub reason: String,
}

/// Why a [`Trace`] is not a run of a network.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidTrace(pub(crate) String);

/// Times in a checkpoint, as pairs of a numerator and a denominator.
mod times {
    use std::io::{Read, Result, Write};

    use borsh::{BorshDeserialize, BorshSerialize};

    use super::Time;

    pub fn write(time: &Time, writer: &mut impl Write) -> Result<()> {
        time.into_raw().serialize(writer)
    }

    pub fn read(reader: &mut impl Read) -> Result<Time> {
        <(i128, i128)>::deserialize_reader(reader).map(Time::from)
    }

    pub fn write_all(times: &[Time], writer: &mut impl Write) -> Result<()> {
        Vec::from_iter(times.iter().map(|time| time.into_raw())).serialize(writer)
    }

    pub fn read_all(reader: &mut impl Read) -> Result<Vec<Time>> {
        let pairs = Vec::<(i128, i128)>::deserialize_reader(reader)?;
        Ok(pairs.into_iter().map(Time::from).collect())
    }
}
