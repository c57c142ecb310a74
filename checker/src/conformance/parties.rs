//! The networks that take part, and the signals that they share.

use std::fmt;

use hashbrown::HashMap;

use crate::InvalidNetwork;
use crate::network::{
    Channel, ChannelId, Edge, Location, LocationId, Network, Place, Process, Site, Synchronisation,
};
use crate::symbolic::product::{MAX_GRAIN, OpenPort, Opened, SignalId};
use crate::trace::Time;

/// A specification, an environment or a model of an implementation.
#[derive(Clone, Debug)]
pub struct Party<'a> {
    /// The party's behaviour.
    pub network: &'a Network,
    /// How many of the network's units make one unit of the traces' time; usually 1.
    pub scale: u32,
    /// The channels that lead to the other parties. All others are internal.
    pub ports: Vec<Port>,
}

/// A channel that carries an observable signal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// The channel. One that serves both directions must be received on without an index. One on which
    /// the party waits for the others must not also carry an urgent or a prioritised step between its own processes.
    pub channel: ChannelId,
    /// The name by which all parties know the signal.
    pub signal: String,
    /// Which way the signal goes.
    pub direction: Direction,
}

/// Which way a signal goes. The environment sends inputs and receives outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// To the implementation.
    Input,
    /// From the implementation.
    Output,
}

/// The part that a [`Party`] plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// What is allowed.
    Specification,
    /// What is tried.
    Environment,
    /// What is judged.
    Implementation,
}

impl Role {
    pub(super) const ALL: [Self; 3] =
        [Self::Specification, Self::Environment, Self::Implementation];
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Specification => "specification",
            Self::Environment => "environment",
            Self::Implementation => "implementation",
        })
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Input => "input",
            Self::Output => "output",
        })
    }
}

/// Why parties cannot be compared.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidParty {
    /// A network is malformed.
    #[error(transparent)]
    Network(#[from] InvalidNetwork),
    /// A port has no channel, or shares it with another of its direction.
    #[error("the signal {0} has no channel of its own")]
    Port(String),
    /// A scale is zero, or the scales have no small common multiple.
    #[error("the units of time have no common measure that is coarse enough")]
    Scale,
}

/// The signals of all parties.
#[derive(Default)]
pub(super) struct Signals {
    list: Vec<(String, Direction)>,
    /// The inputs by name, and the outputs.
    numbers: [HashMap<String, SignalId>; 2],
}

impl Signals {
    pub fn name(&self, signal: SignalId) -> &str {
        &self.list[signal.0].0
    }

    pub fn find(&self, name: &str, direction: Direction) -> Option<SignalId> {
        self.numbers[direction as usize].get(name).copied()
    }

    pub fn is_input(&self, signal: SignalId) -> bool {
        self.list[signal.0].1 == Direction::Input
    }

    pub fn names<'s>(&self, signals: impl IntoIterator<Item = &'s SignalId>) -> Vec<String> {
        signals
            .into_iter()
            .map(|&it| self.name(it).to_owned())
            .collect()
    }

    pub fn inputs(&self) -> impl Iterator<Item = SignalId> {
        self.going(Direction::Input)
    }

    pub fn outputs(&self) -> impl Iterator<Item = SignalId> {
        self.going(Direction::Output)
    }

    fn going(&self, direction: Direction) -> impl Iterator<Item = SignalId> {
        let all = (0..self.list.len()).map(SignalId);
        all.filter(move |it| self.list[it.0].1 == direction)
    }

    fn add(&mut self, port: &Port) -> SignalId {
        let numbers = &mut self.numbers[port.direction as usize];
        *numbers.entry_ref(&port.signal).or_insert_with(|| {
            self.list.push((port.signal.clone(), port.direction));
            SignalId(self.list.len() - 1)
        })
    }
}

/// The parties, in the order of [`Role::ALL`], ready to be explored.
pub(super) struct Parties {
    pub networks: Vec<Opened>,
    pub signals: Signals,
    /// The least number of ticks to a unit of the traces' time that suits all.
    pub grain: i64,
    /// The ticks in a unit of each network's time.
    pub grains: Vec<i64>,
}

impl Parties {
    pub fn new(
        specification: &Party<'_>,
        environment: Option<&Party<'_>>,
        implementation: Option<&Party<'_>>,
    ) -> Result<Self, InvalidParty> {
        let (network, ports) = unconstrained(specification);
        let anything = Party {
            network: &network,
            scale: 1,
            ports,
        };
        let mut parties = vec![specification, environment.unwrap_or(&anything)];
        parties.extend(implementation);
        let (mut networks, mut signals, mut grain) = (Vec::new(), Signals::default(), 1);
        for (party, role) in parties.iter().zip(Role::ALL) {
            party.network.validate()?;
            networks.push(Opened::new(
                party.network,
                open_ports(party, role, &mut signals)?,
            ));
            grain *= *Time::new(grain, party.scale.max(1).into()).denom();
            if party.scale == 0 || grain > (MAX_GRAIN / 8).into() {
                return Err(InvalidParty::Scale);
            }
        }
        let grain = grain as i64;
        Ok(Self {
            networks,
            signals,
            grain,
            grains: parties
                .iter()
                .map(|it| grain / i64::from(it.scale))
                .collect(),
        })
    }
}

fn open_ports(
    party: &Party<'_>,
    role: Role,
    signals: &mut Signals,
) -> Result<Vec<OpenPort>, InvalidParty> {
    let mut opened: Vec<OpenPort> = Vec::new();
    for port in &party.ports {
        let is_environment = role == Role::Environment;
        let inward = is_environment == (port.direction == Direction::Output);
        let is_taken = |open: &OpenPort| (open.channel, open.inward) == (port.channel, inward);
        let channel = (party.network.channels.get(port.channel.index()))
            .filter(|_| !opened.iter().any(is_taken))
            .ok_or_else(|| InvalidParty::Port(port.signal.clone()))?;
        opened.push(OpenPort {
            channel: port.channel,
            signal: signals.add(port),
            inward,
            eager: is_environment && !inward && channel.urgent,
            outranks: false,
        });
    }
    Ok(opened)
}

/// The environment that may give any input at any time.
fn unconstrained(specification: &Party<'_>) -> (Network, Vec<Port>) {
    let inputs = (specification.ports.iter()).filter(|port| port.direction == Direction::Input);
    let own = |(port, channel): (&Port, u32)| Port {
        channel: ChannelId(channel),
        ..port.clone()
    };
    let ports: Vec<_> = inputs.zip(0..).map(own).collect();
    let channel = |port: &Port| Channel {
        name: port.signal.clone(),
        ..Channel::default()
    };
    let edge = |port: &Port| Edge {
        synchronisation: Synchronisation::Send(Place::fixed(port.channel.0, Site::default())),
        ..Edge::default()
    };
    let network = Network {
        channels: ports.iter().map(channel).collect(),
        processes: vec![Process {
            name: "anyone".to_owned(),
            locations: vec![Location {
                name: "idle".to_owned(),
                ..Location::default()
            }],
            initial: vec![LocationId(0)],
            edges: ports.iter().map(edge).collect(),
            priority: 0,
        }],
        ..Network::default()
    };
    (network, ports)
}
