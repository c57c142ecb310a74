//! Puts in one order the moves that happen at the same instant and cannot affect each other.
//!
//! Twenty tokens that each take one step at once pass through a million states, to no purpose. A
//! location is *eager* if the process must leave it as soon as it can, no other process can change
//! how, and no query can tell. Its moves are then a persistent set, so giving them priority keeps
//! every finding and every verdict. No cycle that takes no time is wholly eager, lest one process
//! starve the others (the ample sets of Peled 1993).

use hashbrown::HashSet;
use tazo_checker::network::{ChannelId, LocationId, ProcessId};

use super::automaton::{Automata, Automaton, AutomatonEdge, Channel, ChannelKind, Phase, Sojourn};
use crate::graph::DepthFirst;
use crate::ids::{IdSet, ids, with_ids};
use crate::uml::model::NodeRef;
use crate::uml::timed::labels::symbols::SymbolId;
use crate::uml::timed::names::Names;
use crate::uml::timed::processes::Processes;

/// Below this many joint eager locations, [`Interleaving::Auto`] leaves the network plain.
const WORTHWHILE: f64 = 10_000.0;

/// Whether steps that happen at one instant, and cannot affect each other, are explored in every
/// order. No finding depends on it, nor does the answer to any of
/// [`Options::queries`](crate::uml::timed::Options::queries).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interleaving {
    /// In one order if there are many such steps.
    #[default]
    Auto,
    /// In every order.
    Every,
    /// In one order, which channel priorities fix.
    One,
}

/// What the queries can see.
#[derive(Default)]
pub(crate) struct Visible {
    pub nodes: HashSet<NodeRef>,
    /// The activities whose end, or whose being stuck, they ask about.
    pub outcomes: HashSet<usize>,
    pub symbols: HashSet<SymbolId>,
    /// A query can tell a state in which some token can still move from the one in which all rest.
    pub motion: bool,
}

/// The processes that do something.
#[derive(Clone, Copy, Default, PartialEq)]
enum Accessors {
    #[default]
    Nobody,
    Only(ProcessId),
    Several,
}

impl Accessors {
    fn add(&mut self, process: ProcessId) {
        *self = if self.is_at_most(process) {
            Self::Only(process)
        } else {
            Self::Several
        };
    }

    fn is_at_most(self, process: ProcessId) -> bool {
        self == Self::Nobody || self == Self::Only(process)
    }
}

struct Usage<'v> {
    readers: Vec<Accessors>,
    writers: Vec<Accessors>,
    /// The receivers and the senders on each channel.
    parties: Vec<[Accessors; 2]>,
    visible: &'v Visible,
    /// For each activity, whether it passes objects on.
    computes: Vec<bool>,
}

pub(crate) fn order(
    automata: &mut Automata,
    processes: &Processes,
    symbols: usize,
    visible: &Visible,
    wish: Interleaving,
    names: &mut Names,
) {
    if wish == Interleaving::Every || visible.motion {
        return;
    }
    let usage = Usage::new(automata, processes, symbols, visible);
    let eager =
        with_ids(&automata.list).map(|(process, it)| usage.eager(process, it, &automata.channels));
    let eager: Vec<_> = eager.collect();
    let sizes = eager.iter().map(|own| own.iter().count() as f64 + 1.0);
    if wish == Interleaving::Auto && (eager.len() == 1 || sizes.product::<f64>() < WORTHWHILE) {
        return;
    }
    let mut ranked = IdSet::from_fn(automata.channels.len(), |channel: ChannelId| {
        let [receivers, senders] = usage.parties[channel.index()];
        matches!(senders, Accessors::Only(_))
            && match automata.channels[channel.index()].kind {
                ChannelKind::Stop => false,
                ChannelKind::Signal => matches!(receivers, Accessors::Only(_)),
                _ => true,
            }
    });
    // A process gets a channel of its own for the eager edges that have none.
    let mut added = Vec::new();
    for (process, eager) in eager.iter().enumerate() {
        let is_bare = |it: &AutomatonEdge| {
            it.transition.channel.is_none() && eager[it.source] && !it.transition.is_congestion()
        };
        let own = automata.list[process].edges.iter().any(is_bare).then(|| {
            let name = names.global(&format!("{}_step", automata.list[process].name));
            automata.add_channel(name, ChannelKind::Broadcast)
        });
        for edge in &mut automata.list[process].edges {
            let is_eager = eager[edge.source] && !edge.transition.is_congestion();
            match edge.transition.channel {
                Some((channel, _)) if !is_eager => ranked.remove(channel),
                None if is_eager => edge.transition.channel = own.map(|own| (own, true)),
                _ => {}
            }
        }
        added.extend(own);
    }
    automata.ranked = ranked.iter().chain(added).map(|it| vec![it]).collect();
}

impl<'v> Usage<'v> {
    fn new(
        automata: &Automata,
        processes: &Processes,
        symbols: usize,
        visible: &'v Visible,
    ) -> Self {
        let mut usage = Self {
            readers: vec![Accessors::Nobody; symbols],
            writers: vec![Accessors::Nobody; symbols],
            parties: vec![[Accessors::Nobody; 2]; automata.channels.len()],
            visible,
            computes: processes.objects.iter().map(|it| it.computes).collect(),
        };
        for (process, automaton) in with_ids(&automata.list) {
            for AutomatonEdge { transition, .. } in &automaton.edges {
                transition
                    .reads()
                    .for_each(|symbol| usage.readers[symbol].add(process));
                transition
                    .writes()
                    .for_each(|symbol| usage.writers[symbol].add(process));
                if let Some((channel, sends)) = transition.channel {
                    usage.parties[channel.index()][usize::from(sends)].add(process);
                }
            }
        }
        usage
    }

    /// The eager locations of a process.
    fn eager(
        &self,
        process: ProcessId,
        automaton: &Automaton,
        channels: &[Channel],
    ) -> IdSet<LocationId> {
        let mut exits = automaton.exits(channels);
        (exits.iter_mut()).for_each(|own| own.retain(|it| !it.transition.is_congestion()));
        let is_eager = |id: LocationId| {
            let (location, exits) = (automaton.location(id), &exits[id.index()]);
            let is_alone = exits.len() == 1;
            let is_prompt = match location.sojourn {
                Sojourn::Instant => {
                    is_alone || exits.iter().all(|edge| edge.transition.channel.is_none())
                }
                Sojourn::Until(..) | Sojourn::Passive | Sojourn::Blocked => is_alone,
                Sojourn::While(_) => false,
            };
            is_prompt
                && exits
                    .iter()
                    .all(|edge| self.is_unnoticed(process, automaton, edge))
        };
        let mut eager = IdSet::from_fn(exits.len(), is_eager);
        let next = |index: LocationId| {
            let location = automaton.location(index);
            // A process that is started again and again is driven by another's cycle.
            let ends_cycle = matches!(location.phase, Phase::Idle | Phase::Final)
                || matches!(location.sojourn, Sojourn::Until(_, true));
            let exits = exits[index.index()]
                .iter()
                .filter(|_| eager[index] && !ends_cycle);
            exits.map(|edge| edge.target).collect::<Vec<_>>()
        };
        for (source, _) in DepthFirst::new(exits.len(), ids(&exits), next).back_edges {
            eager.remove(source);
        }
        eager
    }

    fn is_unnoticed(
        &self,
        process: ProcessId,
        automaton: &Automaton,
        edge: &AutomatonEdge,
    ) -> bool {
        let (transition, activity) = (&edge.transition, automaton.activity);
        let ends = [edge.source, edge.target].map(|index| automaton.location(index));
        let nodes = ends
            .iter()
            .flat_map(|end| end.node.iter().chain(&end.passed).copied());
        let is_outcome = ends
            .iter()
            .any(|end| end.phase == Phase::Final || end.phase.is_stopped());
        let is_seen = nodes
            .chain(transition.entered())
            .any(|node| self.visible.nodes.contains(&NodeRef { activity, node }))
            || is_outcome && self.visible.outcomes.contains(&activity);
        let is_private = |symbol: SymbolId| {
            self.readers[symbol].is_at_most(process)
                && self.writers[symbol].is_at_most(process)
                && !self.visible.symbols.contains(&symbol)
        };
        // What a token does just before it is removed must leave no mark, such as an object in a queue.
        let leaves_mark = transition.channel.is_some()
            || transition.writes().next().is_some()
            || self.computes[activity] && !transition.updates.is_empty();
        let is_raced = automaton.stoppable && leaves_mark;
        !is_seen
            && !is_raced
            && !transition.is_contended
            && !matches!(transition.target, Phase::Crowded(..))
            && transition.writes().all(is_private)
            && transition
                .reads()
                .all(|symbol| self.writers[symbol].is_at_most(process))
    }
}
