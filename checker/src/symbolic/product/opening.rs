//! Opens some channels of a network, by adding a process that is always ready on them.

use crate::network::{
    Base, BinaryOp, ChannelId, Edge, Expr, Location, LocationId, Network, Place, Process, Site,
    Synchronisation,
};

/// An index into the signals that several networks share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SignalId(pub usize);

/// A channel that leads out of a network.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenPort {
    pub channel: ChannelId,
    pub signal: SignalId,
    /// The network receives on the channel, rather than sends.
    pub inward: bool,
    /// The network sends on it as soon as the other side is ready, and waits until then.
    pub eager: bool,
    /// The network's priorities may let a send on it block other steps, as if the other side were always ready.
    pub outranks: bool,
}

/// A network whose last process stands for the outside, with an edge for each port.
pub(crate) struct Opened {
    pub network: Network,
    pub ports: Vec<OpenPort>,
}

impl Opened {
    /// The outside is always ready, which must neither stop time nor outrank anything, but for an
    /// urgent send that waits for nobody.
    pub fn new(network: &Network, mut ports: Vec<OpenPort>) -> Self {
        let mut network = network.clone();
        let outward = ports.iter().filter(|port| !port.inward);
        let outward: Vec<_> = outward.map(|port| port.channel).collect();
        let two_way = (ports.iter_mut()).filter(|it| it.inward && outward.contains(&it.channel));
        divert_receivers(&mut network, two_way.collect());
        let channels = network.channels.iter().map(|it| it.priority);
        let lowest = channels.fold(network.default_priority, i32::min);
        let priority = (network.processes.iter().map(|it| it.priority).min()).unwrap_or(0);
        let ranks_processes = network.processes.iter().any(|it| it.priority > priority);
        let ranked = network.has_priorities();
        let mut edges = Vec::new();
        for port in &mut ports {
            let channel = &mut network.channels[port.channel.index()];
            port.outranks = !port.inward && (ranks_processes || channel.priority > lowest);
            channel.urgent &= !port.inward && !port.eager;
            if ranked && port.inward {
                channel.priority = lowest.saturating_sub(1);
            }
            let place = Place::fixed(port.channel.0, Site::default());
            edges.push(Edge {
                synchronisation: match port.inward {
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
        Self { network, ports }
    }
}

/// Moves these ports, and the receivers on their channels, to twins of the channels, so that each
/// direction has its own urgency.
fn divert_receivers(network: &mut Network, ports: Vec<&mut OpenPort>) {
    if ports.is_empty() {
        return;
    }
    let diverted: Vec<_> = ports.iter().map(|port| port.channel.0).collect();
    let to_twin = network.channels.len() as u32;
    network.channels.extend_from_within(..);
    ports.into_iter().for_each(|it| it.channel.0 += to_twin);
    for edge in network.processes.iter_mut().flat_map(|it| &mut it.edges) {
        let Synchronisation::Receive(place) = &mut edge.synchronisation else {
            continue;
        };
        match place.base {
            Base::Fixed(base) if place.indices.is_empty() => {
                place.offset += to_twin * u32::from(diverted.contains(&(base + place.offset)));
            }
            _ => *place = diverted_when_run(place, &diverted, to_twin),
        }
    }
}

/// A computed channel, or its twin whenever it is one of those diverted.
fn diverted_when_run(place: &Place, diverted: &[u32], to_twin: u32) -> Place {
    let address = |more| {
        let offset = place.offset + more;
        Box::new(Expr::Address(Place {
            offset,
            ..place.clone()
        }))
    };
    let is = |&channel: &u32| {
        let channel = Box::new(Expr::Constant(channel as i32));
        Expr::Binary(BinaryOp::Equal, address(0), channel, place.site)
    };
    let is_diverted = Box::new(Expr::Or(diverted.iter().map(is).collect()));
    let choice = Expr::Conditional(is_diverted, address(to_twin), address(0));
    Place {
        base: Base::Computed(Box::new(choice)),
        ..Place::fixed(0, place.site)
    }
}
