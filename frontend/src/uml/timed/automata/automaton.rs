//! The automata of a translation, while they still know what each of their parts stands for.

use hashbrown::HashSet;
use tazo_checker::network::{ChannelId, LocationId, Urgency};

use crate::ids::{Id, ids, with_ids};
use crate::uml::timed::labels::condition::{Case, Data};
use crate::uml::timed::labels::label::Effect;
use crate::uml::timed::labels::symbols::{Sort, SymbolId, Symbols};
use crate::uml::{EdgeId, NodeId};

/// What a process is doing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Phase {
    /// The process has not been started, or its token has gone.
    Idle,
    /// The main thread's token has gone, while others go on.
    Resting,
    /// A called activity has ended, and its caller is about to go on.
    Returning,
    /// The activity has ended.
    Final,
    /// The network has no room for what would happen at the node, and stops.
    Crowded(NodeId, Shortage),
    /// The carrier of a join waits for the other tokens.
    Gathering(NodeId),
    /// The token has come to a join by a counted edge.
    Counting(EdgeId),
    /// The token has entered the node.
    At(NodeId),
    /// The node has taken its objects.
    Ready(NodeId),
    /// The values of the node's signal are computed, and wait to be sent.
    Offering(NodeId),
    /// The token waits for the moment of a time event.
    Timing(NodeId),
    /// The token waits for the end of the activity that the node calls.
    Calling(NodeId),
    /// The node has done its work.
    Done(NodeId),
    /// The node has passed its objects on.
    Leaving(NodeId),
    /// The token is at a final node, while objects are still forwarded.
    Settling(NodeId),
    /// The token has taken an object flow, at whose end it leaves its object.
    Delivering(EdgeId),
    /// The token is at a fork, bound for this edge.
    Branch(EdgeId),
    /// The token waits for the `after` or `when` of the edge.
    Waiting(EdgeId),
    /// The token waits at a choice for the first event along these edges.
    Race(NodeId, Vec<EdgeId>),
    /// The token has won a race along the edge, and is at the node of the event.
    Won(EdgeId, NodeId),
    Stuck(NodeId),
    /// The node has sent a signal to a full queue. Its token stops.
    Overflowing(NodeId),
}

/// What the network has too little room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Shortage {
    /// The tokens in one branch.
    Tokens,
    /// The objects that wait for one node.
    Objects,
    /// A second run of a node on objects, while the token of the first still waits further on.
    Runs,
    /// The values that a signal takes to the outside.
    Values,
}

/// What a trace tells of an edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Event {
    Enter(NodeId, Option<EdgeId>),
    Signal(NodeId, Exchange),
    /// The node takes objects.
    Objects(NodeId),
    Remark(NodeId, &'static str),
}

/// The part that an edge of the network plays in a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exchange {
    /// An index into [`Translation::signals`](crate::uml::timed::Translation::signals).
    pub signal: usize,
    /// Whether the edge sends the signal, rather than accepts it.
    pub sends: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Update {
    /// An assignment to a clock or variable of the user's.
    Effect(Effect),
    /// An assignment to one of the network's own variables, with the user's symbols that it reads.
    Own(String, Vec<SymbolId>),
}

/// An edge of an automaton, with where it leads.
#[derive(Clone, Debug)]
pub(crate) struct Transition {
    pub target: Phase,
    pub guard: Case,
    /// A channel, and whether the transition sends on it.
    pub channel: Option<(ChannelId, bool)>,
    pub updates: Vec<Update>,
    pub events: Vec<Event>,
    /// Clocks that a trace shows here, besides those that it reads or writes.
    pub shown: Vec<SymbolId>,
    /// The registers that hold the values of its signal, or the objects that it takes.
    pub values: Vec<(String, Sort)>,
    /// Whether it matters if another process works on one of its queues just before or just after.
    pub is_contended: bool,
}

/// How long a process stays in a location.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Sojourn {
    Instant,
    /// As long as the invariant allows, or until a signal from outside comes.
    While(Case),
    /// Exactly until the invariant ends. Tells whether that is certain to take time.
    Until(Case, bool),
    /// Until another process acts.
    Passive,
    /// Until another token comes, which the process's token waits for.
    Blocked,
}

pub(crate) struct Location {
    pub phase: Phase,
    pub name: String,
    /// Where the token is.
    pub node: Option<NodeId>,
    /// The merges that a token has just passed to get here.
    pub passed: Vec<NodeId>,
    pub sojourn: Sojourn,
}

pub(crate) struct AutomatonEdge {
    pub source: LocationId,
    pub target: LocationId,
    pub transition: Transition,
}

/// A process. It starts in its first location.
pub(crate) struct Automaton {
    pub name: String,
    pub activity: usize,
    pub declarations: Vec<String>,
    pub locations: Vec<Location>,
    pub edges: Vec<AutomatonEdge>,
    /// Whether the end of an activity may remove its token.
    pub stoppable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChannelKind {
    /// Urgent, between two processes.
    Signal,
    /// Between two processes, one of which is in an urgent location.
    Handshake,
    /// Starts processes, or only ranks an edge.
    Broadcast,
    /// Has no receivers, and makes an edge fire as soon as its guard holds.
    UrgentBroadcast,
    /// Removes an activity's tokens.
    Stop,
}

pub(crate) struct Channel {
    pub name: String,
    pub kind: ChannelKind,
}

/// The number of tokens that have come to a join by one edge.
pub(crate) struct Counter {
    pub name: String,
    pub activity: usize,
    pub join: NodeId,
}

/// All the automata, and what they share.
#[derive(Default)]
pub(crate) struct Automata {
    pub list: Vec<Automaton>,
    pub channels: Vec<Channel>,
    pub counters: Vec<Counter>,
    pub declarations: Vec<String>,
    /// The channels of each priority, from the lowest.
    pub ranked: Vec<Vec<ChannelId>>,
    /// The type of the variables that hold the values of signals and objects.
    pub integer: String,
}

impl Transition {
    pub fn to(target: Phase) -> Self {
        Self {
            target,
            guard: Case::default(),
            channel: None,
            updates: Vec::new(),
            events: Vec::new(),
            shown: Vec::new(),
            values: Vec::new(),
            is_contended: false,
        }
    }

    pub fn when(self, guard: Case) -> Self {
        Self { guard, ..self }
    }

    pub fn sending(self, channel: ChannelId) -> Self {
        Self {
            channel: Some((channel, true)),
            ..self
        }
    }

    pub fn receiving(self, channel: ChannelId) -> Self {
        Self {
            channel: Some((channel, false)),
            ..self
        }
    }

    pub fn contended(mut self, is_contended: bool) -> Self {
        self.is_contended |= is_contended;
        self
    }

    /// The transition, with an assignment of a value to one of the network's own variables.
    pub fn with_value(mut self, variable: &str, value: &Data) -> Self {
        let text = format!("{variable} = {}", value.text);
        self.updates.push(Update::Own(text, value.reads.clone()));
        self
    }

    /// Whether the transition only tells that objects are more than there is room for. No order of
    /// steps need keep it, as those that avoid it are complete.
    pub fn is_congestion(&self) -> bool {
        matches!(
            self.target,
            Phase::Crowded(_, Shortage::Objects | Shortage::Runs)
        )
    }

    pub fn with_event(mut self, event: Event) -> Self {
        self.events.push(event);
        self
    }

    /// The transition, with updates of the network's own variables added.
    pub fn with_updates(mut self, updates: impl IntoIterator<Item = String>) -> Self {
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

impl Shortage {
    /// What has happened at a node, as a clause.
    pub fn describe(self, node: &str) -> String {
        match self {
            Self::Tokens => {
                "a branch holds more tokens at once than its translation has room for".to_owned()
            }
            Self::Objects => {
                format!("`{node}` passes on more objects than its translation has room for")
            }
            Self::Runs => format!(
                "objects come to `{node}` while the token of its last run still waits further on, which is not supported"
            ),
            Self::Values => format!(
                "`{node}` is sent with more different values than its translation has room for"
            ),
        }
    }
}

impl Phase {
    /// Whether a token has stopped for good.
    pub fn is_stopped(&self) -> bool {
        matches!(self, Self::Stuck(_) | Self::Overflowing(_))
    }
}

impl Location {
    pub fn urgency(&self) -> Urgency {
        match (&self.phase, &self.sojourn) {
            (Phase::Crowded(..), _) => Urgency::Committed,
            (_, Sojourn::Instant) => Urgency::Urgent,
            _ => Urgency::Normal,
        }
    }
}

impl Automata {
    pub fn add_channel(&mut self, name: String, kind: ChannelKind) -> ChannelId {
        self.channels.push(Channel { name, kind });
        ChannelId::from_index(self.channels.len() - 1)
    }

    /// Leaves out the clocks that nothing reads, as each makes every zone larger.
    pub fn drop_unread_clocks(&mut self, symbols: &mut Symbols) {
        let edges = self.list.iter().flat_map(|it| &it.edges);
        let read: HashSet<_> = edges.flat_map(|it| it.transition.reads()).collect();
        for (id, symbol) in ids::<SymbolId, _>(&symbols.list).zip(&mut symbols.list) {
            symbol.is_dropped = symbol.sort == Sort::Clock && !read.contains(&id);
        }
        for edge in self.list.iter_mut().flat_map(|it| &mut it.edges) {
            edge.transition
                .shown
                .retain(|&it| !symbols.list[it].is_dropped);
            edge.transition.updates.retain(
                |it| !matches!(it, Update::Effect(effect) if symbols.list[effect.symbol].is_dropped),
            );
        }
    }
}

impl Automaton {
    pub fn location(&self, id: LocationId) -> &Location {
        &self.locations[id.index()]
    }

    /// The locations, each with its index.
    pub fn numbered_locations(&self) -> impl Iterator<Item = (LocationId, &Location)> {
        with_ids(&self.locations)
    }

    /// For each location, the edges out of it, but for those that remove its token.
    pub fn exits(&self, channels: &[Channel]) -> Vec<Vec<&AutomatonEdge>> {
        let mut exits = vec![Vec::new(); self.locations.len()];
        for edge in &self.edges {
            if !matches!(edge.transition.channel, Some((channel, false)) if channels[channel.index()].kind == ChannelKind::Stop)
            {
                exits[edge.source.index()].push(edge);
            }
        }
        exits
    }

    /// `Process.location`.
    pub fn at(&self, location: LocationId) -> String {
        format!("{}.{}", self.name, self.locations[location.index()].name)
    }
}
