//! Puts in one order the moves that happen at the same instant and cannot affect each other.
//!
//! Twenty tokens that each take one step at once pass through a million states, to no purpose. A
//! location is *eager* if the process must leave it as soon as it can, no other process can change
//! how, and no query can tell. Its moves are then a persistent set, so giving them priority keeps
//! every finding and every verdict. No cycle that takes no time is wholly eager, lest one process
//! starve the others (the ample sets of Peled 1993).

use hashbrown::HashSet;

use super::Interleaving;
use super::automaton::{Automaton, Channel, ChannelKind, Move, Net, Phase, Stay};
use super::names::Names;
use super::symbols::SymbolId;
use crate::graph::DepthFirst;
use crate::uml::NodeId;

/// Below this many joint eager locations, [`Interleaving::Auto`] leaves the network plain.
const WORTHWHILE: f64 = 10_000.0;

/// What the queries can see.
#[derive(Default)]
pub(super) struct Visible {
    pub nodes: HashSet<(usize, NodeId)>,
    /// The activities whose end, or whose being stuck, they ask about.
    pub outcomes: HashSet<usize>,
    pub symbols: HashSet<SymbolId>,
}

/// The processes that do something.
#[derive(Clone, Copy, Default, PartialEq)]
enum Who {
    #[default]
    Nobody,
    Only(usize),
    Several,
}

impl Who {
    fn add(&mut self, process: usize) {
        *self = if self.is_at_most(process) {
            Self::Only(process)
        } else {
            Self::Several
        };
    }

    fn is_at_most(self, process: usize) -> bool {
        self == Self::Nobody || self == Self::Only(process)
    }
}

struct Usage<'v> {
    readers: Vec<Who>,
    writers: Vec<Who>,
    /// The receivers and the senders on each channel.
    parties: Vec<[Who; 2]>,
    visible: &'v Visible,
}

pub(super) fn order(
    net: &mut Net,
    symbols: usize,
    visible: &Visible,
    wish: Interleaving,
    names: &mut Names,
) {
    if wish == Interleaving::Every {
        return;
    }
    let usage = Usage::new(net, symbols, visible);
    let eager = net
        .automata
        .iter()
        .enumerate()
        .map(|(process, it)| usage.eager(process, it, &net.channels));
    let eager: Vec<_> = eager.collect();
    let sizes = eager
        .iter()
        .map(|own| own.iter().filter(|&&is_eager| is_eager).count() as f64 + 1.0);
    if wish == Interleaving::Auto && (eager.len() == 1 || sizes.product::<f64>() < WORTHWHILE) {
        return;
    }
    let mut ranked: Vec<_> = (net.channels.iter().zip(&usage.parties))
        .map(|(channel, &[receivers, senders])| {
            matches!(senders, Who::Only(_))
                && match channel.kind {
                    ChannelKind::Stop => false,
                    ChannelKind::Signal => matches!(receivers, Who::Only(_)),
                    _ => true,
                }
        })
        .collect();
    for (automaton, eager) in net.automata.iter_mut().zip(&eager) {
        let mut own = None;
        for step in &mut automaton.moves {
            match step.way.channel {
                Some((channel, _)) => ranked[channel] &= eager[step.source],
                None if eager[step.source] => {
                    let channel = own.get_or_insert_with(|| {
                        let name = names.global(&format!("{}_step", automaton.name));
                        net.channels.push(Channel {
                            name,
                            kind: ChannelKind::Broadcast,
                        });
                        ranked.push(true);
                        ranked.len() - 1
                    });
                    step.way.channel = Some((*channel, true));
                }
                None => {}
            }
        }
    }
    net.ranked = (0..ranked.len())
        .filter(|&channel| ranked[channel])
        .collect();
}

impl<'v> Usage<'v> {
    fn new(net: &Net, symbols: usize, visible: &'v Visible) -> Self {
        let mut usage = Self {
            readers: vec![Who::Nobody; symbols],
            writers: vec![Who::Nobody; symbols],
            parties: vec![[Who::Nobody; 2]; net.channels.len()],
            visible,
        };
        for (process, automaton) in net.automata.iter().enumerate() {
            for Move { way, .. } in &automaton.moves {
                way.reads()
                    .for_each(|symbol| usage.readers[symbol].add(process));
                way.writes()
                    .for_each(|symbol| usage.writers[symbol].add(process));
                if let Some((channel, sends)) = way.channel {
                    usage.parties[channel][usize::from(sends)].add(process);
                }
            }
        }
        usage
    }

    /// For each location, whether it is eager.
    fn eager(&self, process: usize, automaton: &Automaton, channels: &[Channel]) -> Vec<bool> {
        let exits = automaton.exits(channels);
        let is_eager = |(location, exits): (&super::automaton::Location, &Vec<&Move>)| {
            let is_alone = exits.len() == 1;
            let is_prompt = match location.stay {
                Stay::Instant => is_alone || exits.iter().all(|step| step.way.channel.is_none()),
                Stay::Until(..) | Stay::Passive | Stay::Blocked => is_alone,
                Stay::While(_) => false,
            };
            is_prompt
                && exits
                    .iter()
                    .all(|step| self.is_unnoticed(process, automaton, step))
        };
        let mut eager: Vec<_> = automaton
            .locations
            .iter()
            .zip(&exits)
            .map(is_eager)
            .collect();
        let next = |index: usize| {
            let location = &automaton.locations[index];
            // A process that is started again and again is driven by another's cycle.
            let ends_cycle = matches!(location.phase, Phase::Idle | Phase::Final)
                || matches!(location.stay, Stay::Until(_, true));
            let exits = exits[index].iter().filter(|_| eager[index] && !ends_cycle);
            exits.map(|step| step.target).collect::<Vec<_>>()
        };
        for (source, _) in DepthFirst::new(exits.len(), 0..exits.len(), next).back_edges {
            eager[source] = false;
        }
        eager
    }

    fn is_unnoticed(&self, process: usize, automaton: &Automaton, step: &Move) -> bool {
        let (way, activity) = (&step.way, automaton.activity);
        let ends = [step.source, step.target].map(|index| &automaton.locations[index]);
        let nodes = ends
            .iter()
            .flat_map(|end| end.node.iter().chain(&end.passed).copied());
        let is_outcome = ends
            .iter()
            .any(|end| matches!(end.phase, Phase::Final | Phase::Stuck(_)));
        let is_seen = nodes
            .chain(way.entered())
            .any(|node| self.visible.nodes.contains(&(activity, node)))
            || is_outcome && self.visible.outcomes.contains(&activity);
        let is_private = |symbol: SymbolId| {
            self.readers[symbol].is_at_most(process)
                && self.writers[symbol].is_at_most(process)
                && !self.visible.symbols.contains(&symbol)
        };
        // What a token does just before it is removed must leave no mark.
        let is_raced =
            automaton.stoppable && (way.channel.is_some() || way.writes().next().is_some());
        !is_seen
            && !is_raced
            && !matches!(way.target, Phase::Crowded(_))
            && way.writes().all(is_private)
            && way
                .reads()
                .all(|symbol| self.writers[symbol].is_at_most(process))
    }
}
