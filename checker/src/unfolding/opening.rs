//! Opens some channels of a network, by adding a process that is always ready on them.

use crate::network::{
    Base, ChannelId, Edge, Location, LocationId, Network, Place, Process, Site, Synchronisation,
};

/// An index into the signals that several networks share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SignalId(pub usize);

/// A channel that leads out of a network.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Door {
    pub channel: ChannelId,
    pub signal: SignalId,
    /// The network receives on it, rather than sends.
    pub inward: bool,
    /// The network sends on it as soon as the other side is ready, and waits until then.
    pub eager: bool,
}

/// A network whose last process stands for the outside, with an edge for each door.
pub(crate) struct Opened {
    pub network: Network,
    pub doors: Vec<Door>,
}

impl Opened {
    /// The outside is always ready, which must neither stop time nor outrank anything, but for an
    /// urgent send that waits for nobody.
    pub fn new(network: &Network, mut doors: Vec<Door>) -> Self {
        let mut network = network.clone();
        let outward = doors.iter().filter(|door| !door.inward);
        let outward: Vec<_> = outward.map(|door| door.channel).collect();
        for door in (doors.iter_mut()).filter(|it| it.inward && outward.contains(&it.channel)) {
            door.channel = divert_receivers(&mut network, door.channel);
        }
        let channels = || network.channels.iter().map(|it| it.priority);
        let processes = || network.processes.iter().map(|it| it.priority);
        let ranked = channels().any(|it| it != network.default_priority)
            || processes().min() != processes().max();
        let lowest = channels().fold(network.default_priority, i32::min);
        let priority = processes().min().unwrap_or(0);
        let mut edges = Vec::new();
        for door in &doors {
            let channel = &mut network.channels[door.channel.index()];
            channel.urgent &= !door.inward && !door.eager;
            if ranked && door.inward {
                channel.priority = lowest.saturating_sub(1);
            }
            let place = Place::fixed(door.channel.0, Site::default());
            edges.push(Edge {
                synchronisation: match door.inward {
                    true => Synchronisation::Send(place),
                    false => Synchronisation::Receive(place),
                },
                ..Edge::default()
            });
        }
        network.processes.push(Process {
            name: "outside".to_owned(),
            locations: vec![Location {
                name: "ready".to_owned(),
                ..Location::default()
            }],
            initial: vec![LocationId(0)],
            edges,
            priority,
        });
        Self { network, doors }
    }
}

/// Gives the receivers on a channel a new one, so that each direction has its own urgency.
fn divert_receivers(network: &mut Network, channel: ChannelId) -> ChannelId {
    let twin = ChannelId(network.channels.len() as u32);
    (network.channels).push(network.channels[channel.index()].clone());
    for edge in network.processes.iter_mut().flat_map(|it| &mut it.edges) {
        if let Synchronisation::Receive(place) = &mut edge.synchronisation
            && matches!(place.base, Base::Fixed(base) if base + place.offset == channel.0)
            && place.indices.is_empty()
        {
            *place = Place::fixed(twin.0, place.site);
        }
    }
    twin
}
