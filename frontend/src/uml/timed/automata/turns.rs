//! Lets independent computations run one after the other.
//!
//! Some activities form a *computation* if they share nothing with the others, no query names them,
//! and they are sure to come to rest at once: they have no cycle and wait for no time. Their moves
//! are then a persistent set, as those of an [eager](super::ordering) location are. So a priority
//! for each computation keeps every finding, and their states add up where they would multiply.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;
use tazo_checker::network::{ChannelId, ProcessId};

use super::automaton::{Automata, Automaton, ChannelKind, Event, Sojourn};
use super::ordering::Visible;
use crate::ids::{ids, with_ids};
use crate::uml::timed::labels::symbols::SymbolId;
use crate::uml::timed::names::Names;
use crate::uml::timed::processes::Processes;
use crate::uml::timed::signals::Signal;

/// What ties processes together.
#[derive(PartialEq, Eq, Hash)]
enum Tie {
    /// The activity that runs on its own, and has called theirs.
    Root(usize),
    Signal(usize),
    Symbol(SymbolId),
}

/// Ranks the computations below the channels that have a priority already, if any have one.
pub(crate) fn take_turns(
    automata: &mut Automata,
    processes: &Processes,
    signals: &[Signal],
    visible: &Visible,
    names: &mut Names,
) {
    if automata.ranked.is_empty() || signals.iter().any(|it| it.is_external) {
        return;
    }
    let (eager, mut levels) = (automata.ranked.concat().into_iter().collect(), Vec::new());
    for group in groups(automata, processes) {
        let objects = || {
            group
                .iter()
                .map(|&it| &processes.objects[processes.activity_of(it)])
        };
        if objects().any(|it| it.computes)
            && objects().all(|it| !it.has_cycle())
            && group
                .iter()
                .all(|it| is_prompt_and_unseen(&automata.list[it.index()], visible))
        {
            levels.push(level(automata, &group, &eager, names));
        }
    }
    automata.ranked.splice(..0, levels);
}

/// The processes, in groups that have no tie with each other.
fn groups(automata: &Automata, processes: &Processes) -> Vec<Vec<ProcessId>> {
    let (mut sets, mut holders) = (UnionFind::new(automata.list.len()), HashMap::new());
    for (process, automaton) in with_ids(&automata.list) {
        let mut ties = vec![Tie::Root(processes.root_of(process))];
        for transition in automaton.edges.iter().map(|it| &it.transition) {
            ties.extend(
                transition
                    .reads()
                    .chain(transition.writes())
                    .map(Tie::Symbol),
            );
            ties.extend(transition.events.iter().filter_map(|event| match event {
                Event::Signal(_, exchange) => Some(Tie::Signal(exchange.signal)),
                _ => None,
            }));
        }
        for tie in ties {
            sets.union(
                process.index(),
                *holders.entry(tie).or_insert(process.index()),
            );
        }
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for process in ids::<ProcessId, _>(&automata.list) {
        groups
            .entry(sets.find(process.index()))
            .or_default()
            .push(process);
    }
    groups.into_values().collect()
}

fn is_prompt_and_unseen(automaton: &Automaton, visible: &Visible) -> bool {
    let mut written = automaton.edges.iter().flat_map(|it| it.transition.writes());
    let mut sojourns = automaton.locations.iter().map(|it| &it.sojourn);
    sojourns.all(|it| matches!(it, Sojourn::Instant | Sojourn::Passive | Sojourn::Blocked))
        && !visible.outcomes.contains(&automaton.activity)
        && visible
            .nodes
            .iter()
            .all(|it| it.activity != automaton.activity)
        && !written.any(|it| visible.symbols.contains(&it))
}

/// The channels of all the steps of some processes, but for the `eager` ones. A step that has no
/// channel gets one. Congestion is left below them, unless the order of their writes could matter.
fn level(
    automata: &mut Automata,
    group: &[ProcessId],
    eager: &HashSet<ChannelId>,
    names: &mut Names,
) -> Vec<ChannelId> {
    let name = names.global(&format!("{}_turn", automata.list[group[0].index()].name));
    let turn = automata.add_channel(name, ChannelKind::Broadcast);
    let mut level = BTreeSet::from([turn]);
    let mut edges = group.iter().flat_map(|it| &automata.list[it.index()].edges);
    let writes = edges.any(|it| it.transition.writes().next().is_some());
    for process in group {
        let edges = automata.list[process.index()].edges.iter_mut();
        for edge in edges.filter(|it| writes || !it.transition.is_congestion()) {
            let (channel, _) = *edge.transition.channel.get_or_insert((turn, true));
            level.extend((!eager.contains(&channel)).then_some(channel));
        }
    }
    level.into_iter().collect()
}
