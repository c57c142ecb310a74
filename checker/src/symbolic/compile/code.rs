//! Register code.
//!
//! Every operand is a cell of one memory: the network's variables, then the locations, then
//! literals and temporaries.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::network::{BinaryOp, Network, ProcessId, UnaryOp, VariableId};
use crate::support::index::{Id, indices};

indices! {
    /// An index into the machine's memory.
    pub(crate) Cell,
    /// An index into the code.
    pub(crate) Label,
}

impl Cell {
    /// The cell that holds where a process is.
    #[inline(always)]
    pub fn location_of(process: ProcessId, network: &Network) -> Self {
        Self::at(network.variables.len() + process.index())
    }
}

impl From<VariableId> for Cell {
    fn from(variable: VariableId) -> Self {
        Self(variable.0)
    }
}

/// An instruction.
#[derive(Clone, Copy, Debug)]
pub(super) enum Op {
    Move {
        to: Cell,
        from: Cell,
    },
    Add {
        to: Cell,
        a: Cell,
        b: Cell,
    },
    Subtract {
        to: Cell,
        a: Cell,
        b: Cell,
    },
    Binary {
        operator: BinaryOp,
        to: Cell,
        a: Cell,
        b: Cell,
    },
    Unary {
        operator: UnaryOp,
        to: Cell,
        a: Cell,
    },
    Jump {
        to: Label,
    },
    JumpIfEqual {
        a: Cell,
        b: Cell,
        to: Label,
    },
    JumpIfUnequal {
        a: Cell,
        b: Cell,
        to: Label,
    },
    JumpIfLess {
        a: Cell,
        b: Cell,
        to: Label,
    },
    JumpIfAtMost {
        a: Cell,
        b: Cell,
        to: Label,
    },
    /// Jumps back while the cell is below `last`, counting it up.
    Next {
        cell: Cell,
        last: i32,
        to: Label,
    },
    /// Counts one iteration of a loop.
    Tick,
    /// Computes an address.
    Index {
        to: Cell,
        base: Cell,
        index: Cell,
        low: i32,
        len: u32,
        stride: u32,
    },
    /// Reads an element of an array at a known address that holds no meta variable.
    Element {
        to: Cell,
        base: u32,
        index: Cell,
        low: i32,
        len: u32,
        stride: u32,
    },
    Load {
        to: Cell,
        address: Cell,
    },
    /// Writes a local cell, whose analysed range is given.
    SetLocal {
        cell: Cell,
        value: Cell,
        min: i32,
        max: i32,
    },
    Store {
        address: Cell,
        value: Cell,
    },
    Copy {
        to: Cell,
        from: Cell,
        len: u32,
    },
    Same {
        to: Cell,
        a: Cell,
        b: Cell,
        len: u32,
    },
    /// `from` holds -1 for none.
    SetClock {
        clock: Cell,
        from: Cell,
        value: Cell,
    },
    /// A `Return` goes on after the next instruction; a function that ends without one, at it.
    Call {
        entry: Label,
        to: Cell,
    },
    Return {
        value: Cell,
        min: i32,
        max: i32,
        function: u32,
    },
    FallOff,
    MissingResult {
        function: u32,
    },
    FailAssertion,
    Halt {
        value: Cell,
    },
}

/// A value that may need evaluating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub(crate) enum Operand {
    Constant(i32),
    Cell(Cell),
    Code(Label),
    /// An index into [`Program::costly`](super::machine::Program::costly).
    Costly(u32),
}
