//! State formulas, in UPPAAL's syntax, for what users ask about: nodes, ends and defects.

use std::collections::BTreeMap;

use tazo_checker::network::LocationId;

use super::automaton::{Automata, Automaton, ChannelKind, Phase, Shortage, Sojourn};
use crate::graph::{DepthFirst, reachable};
use crate::ids::ids;
use crate::uml::generated::any_of;
use crate::uml::model::NodeRef;
use crate::uml::{Activity, NodeId};

/// For some nodes, formulas whose disjunction says something of the node.
pub(crate) type NodeFormulas = BTreeMap<NodeRef, Vec<String>>;

#[derive(Default)]
pub(crate) struct StateFormulas {
    /// A token is at the node.
    pub present: NodeFormulas,
    pub stuck: NodeFormulas,
    /// A token is in a loop that takes no time and has no way out.
    pub timelocked: NodeFormulas,
    /// The node has sent a signal to a full queue.
    pub overflowing: NodeFormulas,
    pub crowded: BTreeMap<Shortage, NodeFormulas>,
    /// A token waits there for another.
    pub blocked: NodeFormulas,
    /// For each activity, the formulas that say that it has ended.
    pub ended: BTreeMap<usize, Vec<String>>,
    /// No token is stuck, and none can move, now or later.
    pub quiescent: String,
}

impl StateFormulas {
    pub fn new(automata: &Automata, activities: &[Activity]) -> Self {
        let mut formulas = Self::default();
        let add = |formulas: &mut NodeFormulas, node_ref, text| {
            formulas.entry(node_ref).or_default().push(text)
        };
        for automaton in &automata.list {
            let activity = automaton.activity;
            for (id, location) in automaton.numbered_locations() {
                let at = automaton.at(id);
                if location.phase == Phase::Final {
                    formulas.ended.entry(activity).or_default().push(at.clone());
                }
                let Some(node) = location.node else { continue };
                for &node in location
                    .passed
                    .iter()
                    .filter(|&&passed| passed != node)
                    .chain([&node])
                {
                    add(
                        &mut formulas.present,
                        NodeRef { activity, node },
                        at.clone(),
                    );
                }
                match (&location.phase, &location.sojourn) {
                    (Phase::Stuck(_), _) => {
                        add(&mut formulas.stuck, NodeRef { activity, node }, at)
                    }
                    (Phase::Overflowing(_), _) => {
                        add(&mut formulas.overflowing, NodeRef { activity, node }, at)
                    }
                    (Phase::Crowded(_, shortage), _) => {
                        let own = formulas.crowded.entry(*shortage).or_default();
                        add(own, NodeRef { activity, node }, at)
                    }
                    (_, Sojourn::Blocked) => {
                        add(&mut formulas.blocked, NodeRef { activity, node }, at)
                    }
                    _ => {}
                }
            }
            for (node, id) in endless_loops(automata, automaton, &activities[activity]) {
                add(
                    &mut formulas.timelocked,
                    NodeRef { activity, node },
                    automaton.at(id),
                );
            }
        }
        for counter in &automata.counters {
            for formulas in [&mut formulas.present, &mut formulas.blocked] {
                add(
                    formulas,
                    NodeRef::new(counter.activity, counter.join),
                    format!("({} > 0)", counter.name),
                );
            }
        }
        formulas.quiescent = quiescent(automata);
        formulas
    }

    /// There is a deadlock, in which a token waits at one of the wanted nodes.
    pub fn deadlock(&self, wanted: impl Fn(&NodeRef) -> bool) -> Option<String> {
        let blocked = self.blocked.iter().filter(|(node_ref, _)| wanted(node_ref));
        let blocked: Vec<_> = blocked.flat_map(|(_, formulas)| formulas).collect();
        (!blocked.is_empty()).then(|| format!("({} && {})", self.quiescent, any_of(blocked)))
    }
}

/// Nothing here depends on a clock: a token that waits for a time will move.
fn quiescent(automata: &Automata) -> String {
    let mut parts = Vec::new();
    let mut ready = vec![[Vec::new(), Vec::new()]; automata.channels.len()];
    for automaton in &automata.list {
        let mut rests = Vec::new();
        for ((id, location), exits) in automaton
            .numbered_locations()
            .zip(automaton.exits(&automata.channels))
        {
            if !matches!(location.sojourn, Sojourn::Passive | Sojourn::Blocked)
                || location.phase.is_stopped()
            {
                continue;
            }
            let mut rest = automaton.at(id);
            for edge in exits {
                match edge.transition.channel.map(|(channel, sends)| {
                    (automata.channels[channel.index()].kind, channel, sends)
                }) {
                    Some((ChannelKind::Signal, channel, sends)) => {
                        // Only the outside hears a send that has a guard.
                        let (at, guard) = (automaton.at(id), &edge.transition.guard);
                        ready[channel.index()][usize::from(sends)].push(
                            match sends || guard.is_true() {
                                true => at,
                                false => format!("({at} && {})", guard.text(1)),
                            },
                        );
                    }
                    Some((ChannelKind::UrgentBroadcast, ..)) => {
                        rest = format!("({rest} && !({}))", edge.transition.guard.text(1))
                    }
                    _ => {}
                }
            }
            rests.push(rest);
        }
        parts.push(any_of(&rests));
    }
    let pairs = ready
        .iter()
        .filter(|sides| sides.iter().all(|side| !side.is_empty()));
    parts
        .extend(pairs.map(|[receivers, senders]| {
            format!("!({} && {})", any_of(senders), any_of(receivers))
        }));
    parts.join(" && ")
}

/// A node of each loop from which every way leads only to further instantaneous moves, with its
/// location.
fn endless_loops(
    automata: &Automata,
    automaton: &Automaton,
    activity: &Activity,
) -> Vec<(NodeId, LocationId)> {
    let exits = automaton.exits(&automata.channels);
    let mut sources = vec![Vec::new(); exits.len()];
    exits
        .iter()
        .flatten()
        .for_each(|edge| sources[edge.target.index()].push(edge.source));
    let is_way_out = |&id: &LocationId| {
        automaton.location(id).sojourn != Sojourn::Instant || exits[id.index()].is_empty()
    };
    let escapes = reachable(exits.len(), ids(&exits).filter(is_way_out), |id, ahead| {
        ahead.extend(&sources[id.index()])
    });
    let next = |id: LocationId| {
        exits[id.index()]
            .iter()
            .filter(|_| !escapes[id])
            .map(|edge| edge.target)
            .collect::<Vec<_>>()
    };
    let head = |(_, head): (LocationId, LocationId)| {
        // `repeat` starts with a merge that users do not see.
        let onwards =
            std::iter::successors(Some(head), |&id| Some(exits[id.index()].first()?.target));
        let mut nodes = onwards
            .take(exits.len())
            .filter_map(|id| Some((automaton.location(id).node?, id)));
        let first = nodes.clone().next();
        nodes.find(|&(node, _)| !activity[node].implicit).or(first)
    };
    let mut heads: Vec<_> = DepthFirst::new(exits.len(), ids(&exits), next)
        .back_edges
        .into_iter()
        .filter_map(head)
        .collect();
    heads.sort();
    heads.dedup();
    heads
}
