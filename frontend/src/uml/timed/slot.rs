//! The places, other than variables, through which values pass from node to node.

use crate::uml::model::NodeRef;

/// Holds one value at a time, or a queue of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Slot {
    /// A signal, and a position among its values.
    Signal(usize, usize),
    /// A node, and one of the inlets by which objects come to it.
    Inlet(NodeRef, usize),
    /// An activity, and a position among its input parameters.
    Argument(usize, usize),
    /// An activity, and a position among its output parameters.
    Result(usize, usize),
}

impl Slot {
    /// The variable in which a process holds the slot's value while it works with it.
    pub fn register(self) -> Register {
        match self {
            Self::Signal(_, position) => Register::Value(position),
            Self::Inlet(_, inlet) => Register::Operand(inlet),
            Self::Argument(..) | Self::Result(..) => Register::Operand(0),
        }
    }
}

/// A variable of one process, which each of its nodes uses in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Register {
    /// A value of the signal that is sent or accepted.
    Value(usize),
    /// An object that has been taken.
    Operand(usize),
}

impl Register {
    /// What its identifier is made from. The space keeps it apart from the user's names.
    pub fn title(self) -> String {
        match self {
            Self::Value(position) => format!("value {position}"),
            Self::Operand(position) => format!("operand {position}"),
        }
    }
}
