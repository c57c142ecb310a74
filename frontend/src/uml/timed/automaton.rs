//! The automata of a translation, while they still know what each of their parts stands for.

use tazo_checker::network::Urgency;

use super::condition::Case;
use super::labels::Effect;
use super::symbols::SymbolId;
use crate::uml::{EdgeId, NodeId};

/// What a process is doing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Phase {
    /// It has not been started, or its token has gone.
    Idle,
    /// The main strand's token has gone, while others go on.
    Resting,
    /// A called activity has ended, and its caller is about to go on.
    Returning,
    /// The activity has ended.
    Final,
    /// There is no room for another token at the node. The whole network stops.
    Crowded(NodeId),
    /// The carrier of a join waits for the other tokens.
    Gathering(NodeId),
    /// The token has come to a join by a counted edge.
    Counting(EdgeId),
    /// The token has entered the node.
    At(NodeId),
    /// It waits for the moment of a time event.
    Timing(NodeId),
    /// It waits for the end of the activity that the node calls.
    Calling(NodeId),
    /// The node has done its work.
    Done(NodeId),
    /// The token is at a fork, bound for this edge.
    Branch(EdgeId),
    /// It waits for the `after` or `when` of the edge.
    Waiting(EdgeId),
    /// It waits at a choice for the first event along these edges.
    Race(NodeId, Vec<EdgeId>),
    /// It has won a race along the edge, and is at the node of the event.
    Won(EdgeId, NodeId),
    Stuck(NodeId),
}

/// What a trace tells of a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Event {
    Enter(NodeId, Option<EdgeId>),
    Signal(NodeId, Exchange),
    Say(NodeId, &'static str),
}

/// The part that an edge of the network plays in a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exchange {
    /// An index into [`Translation::signals`](super::Translation::signals).
    pub signal: usize,
    /// Whether it sends the signal, rather than accepts it.
    pub sends: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Update {
    /// Of a clock or variable of the user's.
    Effect(Effect),
    /// Of one of the network's own, from these of the user's.
    Own(String, Vec<SymbolId>),
}

/// An edge of an automaton, with where it leads.
#[derive(Clone, Debug)]
pub(super) struct Way {
    pub target: Phase,
    pub guard: Case,
    /// An index into the network's channels, and whether it sends.
    pub channel: Option<(usize, bool)>,
    pub updates: Vec<Update>,
    pub events: Vec<Event>,
    /// Clocks that a trace shows here, besides those that it reads or writes.
    pub shown: Vec<SymbolId>,
}

/// How long a process stays in a location.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Stay {
    Instant,
    /// As long as the invariant allows, or until a signal from outside comes.
    While(Case),
    /// Exactly until the invariant ends. Tells whether that is certain to take time.
    Until(Case, bool),
    /// Until another process acts.
    Passive,
    /// Its token waits for another token.
    Blocked,
}

pub(super) struct Location {
    pub phase: Phase,
    pub name: String,
    /// Where the token is.
    pub node: Option<NodeId>,
    /// The merges that a token has just passed to get here.
    pub passed: Vec<NodeId>,
    pub stay: Stay,
}

pub(super) struct Move {
    pub source: usize,
    pub target: usize,
    pub way: Way,
}

/// A process. It starts in its first location.
pub(super) struct Automaton {
    pub name: String,
    pub activity: usize,
    pub declarations: Vec<String>,
    pub locations: Vec<Location>,
    pub moves: Vec<Move>,
    /// Whether the end of an activity may remove its token.
    pub stoppable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ChannelKind {
    /// Urgent, between two processes.
    Signal,
    /// Between two processes, one of which is in an urgent location.
    Handshake,
    /// Starts processes, or only ranks a move.
    Broadcast,
    /// Has no receivers, and makes a move happen as soon as its guard holds.
    Hurry,
    /// Removes an activity's tokens.
    Stop,
}

pub(super) struct Channel {
    pub name: String,
    pub kind: ChannelKind,
}

/// The number of tokens that have come to a join by one edge.
pub(super) struct Counter {
    pub name: String,
    pub activity: usize,
    pub join: NodeId,
}

/// All the automata, and what they share.
#[derive(Default)]
pub(super) struct Net {
    pub automata: Vec<Automaton>,
    pub channels: Vec<Channel>,
    pub counters: Vec<Counter>,
    pub declarations: Vec<String>,
    /// The channels that have a priority, from the lowest.
    pub ranked: Vec<usize>,
}

impl Way {
    pub fn to(target: Phase) -> Self {
        Self {
            target,
            guard: Case::default(),
            channel: None,
            updates: Vec::new(),
            events: Vec::new(),
            shown: Vec::new(),
        }
    }

    pub fn when(self, guard: Case) -> Self {
        Self { guard, ..self }
    }

    pub fn sending(self, channel: usize) -> Self {
        Self {
            channel: Some((channel, true)),
            ..self
        }
    }

    pub fn receiving(self, channel: usize) -> Self {
        Self {
            channel: Some((channel, false)),
            ..self
        }
    }

    pub fn telling(mut self, event: Event) -> Self {
        self.events.push(event);
        self
    }

    /// With updates of the network's own variables.
    pub fn doing(mut self, updates: impl IntoIterator<Item = String>) -> Self {
        self.updates.extend(
            updates
                .into_iter()
                .map(|text| Update::Own(text, Vec::new())),
        );
        self
    }

    pub fn with_effects(mut self, effects: &[Effect]) -> Self {
        self.updates
            .extend(effects.iter().cloned().map(Update::Effect));
        self
    }

    pub fn reads(&self) -> impl Iterator<Item = SymbolId> {
        let updates = self.updates.iter().flat_map(|update| match update {
            Update::Effect(effect) => &effect.value.reads,
            Update::Own(_, reads) => reads,
        });
        self.guard.reads().chain(updates.copied())
    }

    pub fn writes(&self) -> impl Iterator<Item = SymbolId> {
        self.updates.iter().filter_map(|update| match update {
            Update::Effect(effect) => Some(effect.symbol),
            Update::Own(..) => None,
        })
    }

    pub fn entered(&self) -> impl Iterator<Item = NodeId> {
        self.events.iter().filter_map(|event| match event {
            Event::Enter(node, _) => Some(*node),
            _ => None,
        })
    }
}

impl Location {
    pub fn urgency(&self) -> Urgency {
        match (&self.phase, &self.stay) {
            (Phase::Crowded(_), _) => Urgency::Committed,
            (_, Stay::Instant) => Urgency::Urgent,
            _ => Urgency::Normal,
        }
    }
}

impl Automaton {
    /// For each location, the moves out of it, but for those that remove its token.
    pub fn exits(&self, channels: &[Channel]) -> Vec<Vec<&Move>> {
        let mut exits = vec![Vec::new(); self.locations.len()];
        for step in &self.moves {
            if !matches!(step.way.channel, Some((channel, false)) if channels[channel].kind == ChannelKind::Stop)
            {
                exits[step.source].push(step);
            }
        }
        exits
    }

    /// `Process.location`.
    pub fn at(&self, location: usize) -> String {
        format!("{}.{}", self.name, self.locations[location].name)
    }
}
