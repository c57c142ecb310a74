//! What keeps a run of the specification from an output, or from waiting until some time.

use std::ops::RangeInclusive;

use super::{Cause, Explanation, Replay};
use crate::network::{Base, ChannelId, Edge, EdgeId, Network, Place, ProcessId, Synchronisation};
use crate::symbolic::product::{OpenPort, SignalId};
use crate::trace::{Move, Time};

/// The deadline that ends the run before a time, or else the last guard on its way that was false
/// where its edge would have led to the output, after as many other signals as the run has had since.
pub(super) fn find(
    replay: &Replay<'_>,
    run: &Explanation,
    time: Time,
    output: Option<SignalId>,
) -> Option<Cause> {
    let (end, state) = run.before(run.steps.len());
    if end < time {
        let mut due = replay
            .stay(state)?
            .holding_back((time - end) * replay.scale);
        due.retain(|it| it.index() + 1 < state.locations.len());
        return Some(Cause::Deadline(due));
    }
    let ports = &replay.opened.ports;
    let port = ports
        .iter()
        .find(|it| Some(it.signal) == output && !it.inward)?;
    let (distances, mut signals_left) = (Distances::to(&replay.network, ports, port.channel), 0);
    for (index, step) in run.steps.iter().enumerate().rev() {
        signals_left += usize::from(step.event.is_some() && !step.moves.is_empty());
        let (before, state) = run.before(index);
        let state = replay
            .stay(state)?
            .after((step.time - before) * replay.scale);
        let stay = replay.stay(&state)?;
        // At the end any process could have moved, and earlier only those that chose another edge.
        let is_last = index + 1 == run.steps.len();
        let chose = |&id: &ProcessId| is_last || step.moves.iter().any(|it| it.process == id);
        let processes = (0..state.locations.len() as u32 - 1)
            .map(ProcessId)
            .filter(chose);
        let mut edges = processes.flat_map(|process| {
            let edges = (0..)
                .map(EdgeId)
                .zip(&replay.network.processes[process.index()].edges);
            edges.map(move |(id, edge)| (process, id, edge))
        });
        let signal = step
            .moves
            .iter()
            .find_map(|it| distances.observed(distances.edge(it)));
        let culprit = edges.find(|&(process, id, edge)| {
            edge.source == state.locations[process.index()]
                && distances.along(process, edge) == signals_left
                && (is_last || distances.observed(edge).is_none_or(|it| Some(it) == signal))
                && !stay.is_guard_true(process, id)
        });
        if let Some((process, edge, _)) = culprit {
            let selection = Vec::new();
            return Some(Cause::Guard {
                step: index,
                edge: Move {
                    process,
                    edge,
                    selection,
                },
                state: state.clone(),
            });
        }
    }
    None
}

/// The fewest other signals on the way from each location to an output, whatever the guards.
struct Distances<'a> {
    network: &'a Network,
    ports: &'a [OpenPort],
    output: ChannelId,
    /// By process and location.
    from_location: Vec<Vec<usize>>,
    /// By channel: the distance of the nearest edge that receives on it.
    from_channel: Vec<usize>,
}

impl<'a> Distances<'a> {
    fn to(network: &'a Network, ports: &'a [OpenPort], output: ChannelId) -> Self {
        let unknown = |count| vec![usize::MAX; count];
        let mut distances = Self {
            network,
            ports,
            output,
            from_location: (network
                .processes
                .iter()
                .map(|it| unknown(it.locations.len())))
            .collect(),
            from_channel: unknown(network.channels.len()),
        };
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (id, process) in (0..).map(ProcessId).zip(&network.processes) {
                for edge in process.edges.iter().rev() {
                    let distance = distances.along(id, edge);
                    let mut lower = |known: &mut usize| {
                        has_changed |= distance < *known;
                        *known = distance.min(*known);
                    };
                    lower(&mut distances.from_location[id.index()][edge.source.index()]);
                    if let Synchronisation::Receive(place) = &edge.synchronisation {
                        let channels = distances.channels(place);
                        distances.from_channel[channels].iter_mut().for_each(lower);
                    }
                }
            }
        }
        distances
    }

    fn edge(&self, taken: &Move) -> &'a Edge {
        &self.network.processes[taken.process.index()].edges[taken.edge.index()]
    }

    /// The distance if a process takes an edge. It goes on from there itself, or its receiver does.
    fn along(&self, process: ProcessId, edge: &Edge) -> usize {
        let mut onwards = self.from_location[process.index()][edge.target.index()];
        if let Synchronisation::Send(place) = &edge.synchronisation {
            let channels = self.channels(place);
            if channels.contains(&self.output.index()) {
                return 0;
            }
            onwards = (self.from_channel[channels].iter().copied()).fold(onwards, usize::min);
        }
        onwards.saturating_add(self.observed(edge).is_some().into())
    }

    /// The channels that an edge may use, if one of them leads to the outside.
    fn observed(&self, edge: &Edge) -> Option<RangeInclusive<usize>> {
        let (Synchronisation::Send(place) | Synchronisation::Receive(place)) =
            &edge.synchronisation
        else {
            return None;
        };
        let channels = self.channels(place);
        (self
            .ports
            .iter()
            .any(|it| channels.contains(&it.channel.index())))
        .then_some(channels)
    }

    /// The channels that a place may address.
    fn channels(&self, place: &Place) -> RangeInclusive<usize> {
        let Base::Fixed(base) = place.base else {
            return 0..=self.network.channels.len() - 1;
        };
        let spread: u32 = place
            .indices
            .iter()
            .map(|it| (it.len - 1) * it.stride)
            .sum();
        (base + place.offset) as usize..=(base + place.offset + spread) as usize
    }
}
