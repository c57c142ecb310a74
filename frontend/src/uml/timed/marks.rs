//! State formulas, in UPPAAL's syntax, for what users ask about: nodes, ends and defects.

use std::collections::BTreeMap;

use super::automaton::{Automaton, ChannelKind, Net, Phase, Stay};
use crate::graph::DepthFirst;
use crate::uml::generated::any_of;
use crate::uml::{Activity, NodeId};

/// A node of an activity.
pub(super) type Spot = (usize, NodeId);

/// For some nodes, the formulas of which one holds.
pub(super) type Formulas = BTreeMap<Spot, Vec<String>>;

#[derive(Default)]
pub(super) struct Marks {
    /// A token is at the node.
    pub present: Formulas,
    pub stuck: Formulas,
    /// A token is in a loop that takes no time and has no way out.
    pub spinning: Formulas,
    pub crowded: Formulas,
    /// A token waits there for another.
    pub blocked: Formulas,
    /// By activity.
    pub ended: BTreeMap<usize, Vec<String>>,
    /// No token is stuck, and none can move, now or later.
    pub still: String,
}

impl Marks {
    pub fn new(net: &Net, activities: &[Activity]) -> Self {
        let mut marks = Self::default();
        let add =
            |formulas: &mut Formulas, spot, text| formulas.entry(spot).or_default().push(text);
        for automaton in &net.automata {
            let activity = automaton.activity;
            for (index, location) in automaton.locations.iter().enumerate() {
                let at = automaton.at(index);
                if location.phase == Phase::Final {
                    marks.ended.entry(activity).or_default().push(at.clone());
                }
                let Some(node) = location.node else { continue };
                for &node in location
                    .passed
                    .iter()
                    .filter(|&&passed| passed != node)
                    .chain([&node])
                {
                    add(&mut marks.present, (activity, node), at.clone());
                }
                match (&location.phase, &location.stay) {
                    (Phase::Stuck(_), _) => add(&mut marks.stuck, (activity, node), at),
                    (Phase::Crowded(_), _) => add(&mut marks.crowded, (activity, node), at),
                    (_, Stay::Blocked) => add(&mut marks.blocked, (activity, node), at),
                    _ => {}
                }
            }
            for (node, index) in endless_loops(net, automaton, &activities[activity]) {
                add(&mut marks.spinning, (activity, node), automaton.at(index));
            }
        }
        for counter in &net.counters {
            for formulas in [&mut marks.present, &mut marks.blocked] {
                add(
                    formulas,
                    (counter.activity, counter.join),
                    format!("({} > 0)", counter.name),
                );
            }
        }
        marks.still = still(net);
        marks
    }

    /// There is a deadlock, in which a token waits at one of the wanted nodes.
    pub fn deadlock(&self, wanted: impl Fn(&Spot) -> bool) -> Option<String> {
        let blocked = self.blocked.iter().filter(|(spot, _)| wanted(spot));
        let blocked: Vec<_> = blocked.flat_map(|(_, formulas)| formulas).collect();
        (!blocked.is_empty()).then(|| format!("({} && {})", self.still, any_of(blocked)))
    }
}

/// Nothing here depends on a clock: a token that waits for a time will move.
fn still(net: &Net) -> String {
    let mut parts = Vec::new();
    let mut ready = vec![[Vec::new(), Vec::new()]; net.channels.len()];
    for automaton in &net.automata {
        let mut rests = Vec::new();
        for (index, (location, exits)) in automaton
            .locations
            .iter()
            .zip(automaton.exits(&net.channels))
            .enumerate()
        {
            if !matches!(location.stay, Stay::Passive | Stay::Blocked)
                || matches!(location.phase, Phase::Stuck(_))
            {
                continue;
            }
            let mut rest = automaton.at(index);
            for step in exits {
                match step
                    .way
                    .channel
                    .map(|(channel, sends)| (net.channels[channel].kind, channel, sends))
                {
                    Some((ChannelKind::Signal, channel, sends)) => {
                        ready[channel][usize::from(sends)].push(automaton.at(index))
                    }
                    Some((ChannelKind::Hurry, ..)) => {
                        rest = format!("({rest} && !({}))", step.way.guard.text(1))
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
fn endless_loops(net: &Net, automaton: &Automaton, activity: &Activity) -> Vec<(NodeId, usize)> {
    let exits = automaton.exits(&net.channels);
    let mut sources = vec![Vec::new(); exits.len()];
    exits
        .iter()
        .flatten()
        .for_each(|step| sources[step.target].push(step.source));
    let is_way_out = |&index: &usize| {
        automaton.locations[index].stay != Stay::Instant || exits[index].is_empty()
    };
    let mut ahead: Vec<_> = (0..exits.len()).filter(is_way_out).collect();
    let mut escapes = vec![false; exits.len()];
    while let Some(index) = ahead.pop() {
        if !std::mem::replace(&mut escapes[index], true) {
            ahead.extend(&sources[index]);
        }
    }
    let next = |index: usize| {
        exits[index]
            .iter()
            .filter(|_| !escapes[index])
            .map(|step| step.target)
            .collect::<Vec<_>>()
    };
    let head = |(_, head): (usize, usize)| {
        // `repeat` starts with a merge that users do not see.
        let onwards =
            std::iter::successors(Some(head), |&index| Some(exits[index].first()?.target));
        let mut nodes = onwards
            .take(exits.len())
            .filter_map(|index| Some((automaton.locations[index].node?, index)));
        let first = nodes.clone().next();
        nodes.find(|&(node, _)| !activity[node].implicit).or(first)
    };
    let mut heads: Vec<_> = DepthFirst::new(exits.len(), 0..exits.len(), next)
        .back_edges
        .into_iter()
        .filter_map(head)
        .collect();
    heads.sort();
    heads.dedup();
    heads
}
