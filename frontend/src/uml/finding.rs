//! What a check of diagrams finds, in terms of their nodes and edges.

use std::fmt;

use tazo_checker::trace::Time;

use super::{EdgeId, Node, NodeId, NodeKind};

/// Why a check is undecided when the checker has reached a state but could not give the run.
pub(super) const TRACE_LOST: &str = "a run was found, but its trace does not fit within the limits";

/// A defect at one node.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of defect it is.
    pub kind: FindingKind,
    /// One sentence in the diagram's words, without the position.
    pub message: String,
    /// An index into [`Diagrams::activities`](super::Diagrams::activities).
    pub activity: usize,
    /// The node at fault.
    pub node: NodeId,
    /// A shortest run that shows it. Empty for an unreachable node.
    pub trace: Vec<Visit>,
}

/// The sort of a [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// An object meets an event that its state does not allow.
    Violation,
    /// A run ends in a state other than the one that its use case claims.
    Postcondition,
    /// A token is at a node, and no outgoing edge is or will be enabled.
    Stuck,
    /// A token waits, and so do all the others, for ever.
    Deadlock,
    /// A token goes round a loop in which no time can pass, and cannot leave it.
    Timelock,
    /// No run enters the node.
    Unreachable,
    /// An action may meet no object, but its words may mean no one stored object either.
    Suspect,
    /// A signal is sent while its queue has no room.
    FullQueue,
}

/// One step of a run: a token enters a node, or something happens to it there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Visit {
    /// An index into [`Diagrams::activities`](super::Diagrams::activities).
    pub activity: usize,
    /// The node.
    pub node: NodeId,
    /// The edge that the token came by, if this step enters the node by one.
    pub edge: Option<EdgeId>,
    /// The time since the start, in a timed run.
    pub time: Option<Time>,
    /// What happens, such as `sends Coin to Machine`. May be empty.
    pub event: String,
    /// The values that matter here, by name: clocks, variables or the states of objects.
    pub values: Vec<(String, String)>,
}

impl FindingKind {
    /// The kind's name, as reports spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Violation => "violation",
            Self::Postcondition => "postcondition",
            Self::Stuck => "stuck",
            Self::Deadlock => "deadlock",
            Self::Timelock => "timelock",
            Self::Unreachable => "unreachable",
            Self::Suspect => "suspect",
            Self::FullQueue => "full-queue",
        }
    }

    /// Whether a check passes in spite of it.
    pub fn is_warning(self) -> bool {
        matches!(self, Self::Unreachable | Self::Suspect)
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Node {
    /// What a report calls it: its name, or else what it is, such as `decision`.
    pub fn title(&self) -> &str {
        match &self.kind {
            _ if !self.name.is_empty() => &self.name,
            NodeKind::Initial => "start",
            NodeKind::Final => "final",
            NodeKind::FlowFinal => "flow final",
            NodeKind::Decision => "decision",
            NodeKind::Merge => "merge",
            NodeKind::Fork => "fork",
            NodeKind::Join => "join",
            NodeKind::Action => "action",
            NodeKind::Call { activity } => activity,
            NodeKind::Send { signal } => signal,
            NodeKind::Accept { signals } => &signals[0],
            NodeKind::Time { .. } => "time event",
            NodeKind::Object { .. } => "object",
            NodeKind::Unsupported { what } => what,
        }
    }
}
