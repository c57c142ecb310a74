//! The signals that one party sends and receives, and which of them lead out of it.
//!
//! A computed channel counts as every channel that it might be.

use hashbrown::HashSet;

use crate::network::{Base, ChannelId, Expr, Interval, Network, Place, Synchronisation};
use crate::symbolic::compile::{Ranges, Span};

/// The signals of one party. An [`Interface`](super::Interface) makes ports of some.
#[derive(Clone, Debug)]
pub struct Alphabet {
    pub(super) signals: Vec<Signal>,
    /// Names from elsewhere match whatever their case.
    ignores_case: bool,
}

/// What one party does with a signal. Start from [`Signal::default`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Signal {
    /// The party's name for the signal.
    pub name: String,
    /// The channel that carries the signal, if any does.
    pub channel: Option<ChannelId>,
    /// The party may send the signal.
    pub sends: bool,
    /// The party may receive the signal.
    pub receives: bool,
    /// The signal passes between the party's own processes, and not to the outside.
    pub is_internal: bool,
    /// The signal belongs to the interface only if it is named.
    pub is_hidden: bool,
    pub(super) is_broadcast: bool,
    /// The signal may pass between the party's own processes, and is then urgent or subject to priorities.
    pub(super) is_pressing: bool,
    /// Every edge that may send it may as well mean another channel.
    pub(super) perhaps_sends: bool,
    /// Every edge that may receive the signal may as well mean another channel.
    pub(super) perhaps_receives: bool,
}

impl Signal {
    /// Whether the signal leads out of its party without being named.
    pub(super) fn is_observable(&self) -> bool {
        (self.sends || self.receives) && !self.is_internal && !self.is_hidden
    }
}

/// The edges that may send on a channel, or those that may receive.
#[derive(Clone, Copy, Default)]
struct Users {
    /// The first and the last of their processes.
    processes: Option<(usize, usize)>,
    /// One of the edges can mean no other channel.
    certain: bool,
}

impl Alphabet {
    /// Signals that were declared, as in a diagram. Their names match whatever their case.
    pub fn declared(signals: Vec<Signal>) -> Self {
        Self {
            signals,
            ignores_case: true,
        }
    }

    /// A signal for each channel of a [valid](Network::validate) network.
    ///
    /// A channel is internal if one process sends on it and another receives. But an edge with a
    /// computed channel may be meant for the outside on any of them, so where one of those is not
    /// internal, none is.
    pub fn of(network: &Network) -> Self {
        let mut ranges = Ranges::new(network, &[], &[]);
        let mut users = vec![[Users::default(); 2]; network.channels.len()];
        let mut choices = HashSet::new();
        for (number, process) in network.processes.iter().enumerate() {
            for edge in &process.edges {
                let (place, side) = match &edge.synchronisation {
                    Synchronisation::Send(place) => (place, 0),
                    Synchronisation::Receive(place) => (place, 1),
                    _ => continue,
                };
                let channels = addresses(&mut ranges, place, users.len());
                for &channel in &channels {
                    let users = &mut users[channel][side];
                    users.processes.get_or_insert((number, number)).1 = number;
                    users.certain |= channels.len() == 1;
                }
                choices.extend((channels.len() > 1).then_some(channels));
            }
        }
        let (mut signals, has_priorities) = (Vec::new(), network.has_priorities());
        for ((id, channel), [senders, receivers]) in (0..).zip(&network.channels).zip(users) {
            let both = senders.processes.zip(receivers.processes);
            let is_internal = both.is_some_and(|(a, b)| a != b || a.0 != a.1);
            signals.push(Signal {
                name: channel.name.clone(),
                channel: Some(ChannelId(id)),
                sends: senders.processes.is_some(),
                receives: receivers.processes.is_some(),
                is_internal,
                is_pressing: is_internal && (channel.urgent || has_priorities),
                is_hidden: false,
                is_broadcast: channel.broadcast,
                perhaps_sends: !senders.certain,
                perhaps_receives: !receivers.certain,
            });
        }
        let leads_out =
            |channels: &&Vec<usize>| channels.iter().any(|&it| !signals[it].is_internal);
        let open: Vec<_> = choices.iter().filter(leads_out).flatten().collect();
        (open.into_iter()).for_each(|&it| signals[it].is_internal = false);
        Self {
            signals,
            ignores_case: false,
        }
    }

    /// Whether a name that comes from elsewhere means one of its signals. The case of values counts.
    pub(super) fn means(&self, name: &str, own: &Signal) -> bool {
        let (stem, own_stem) = (stem(name), stem(&own.name));
        name[stem.len()..] == own.name[own_stem.len()..]
            && (stem == own_stem
                || self.ignores_case && stem.to_lowercase() == own_stem.to_lowercase())
    }
}

/// A signal's name without the values that follow it, as in `Data(0,true)`.
pub(super) fn stem(name: &str) -> &str {
    match name.split_once('(') {
        Some((stem, _)) if !stem.ends_with(' ') && name.ends_with(')') => stem,
        _ => name,
    }
}

/// The addresses below `count` that a place might have. Unlike its span, they leave out what lies
/// between two branches of a conditional, or between two rows of an array.
fn addresses(ranges: &mut Ranges<'_>, place: &Place, count: usize) -> Vec<usize> {
    let mut addresses = match &place.base {
        Base::Fixed(base) => vec![*base as usize],
        Base::Computed(base) => pointees(ranges, base, count),
    };
    (addresses.iter_mut()).for_each(|it| *it += place.offset as usize);
    for index in &place.indices {
        let low = i64::from(index.low);
        let valid = Interval::new(low, low + i64::from(index.len) - 1);
        let values = ranges.value(&index.value).meet(valid);
        let offsets =
            (values.low..=values.high).map(|it| (it - low) as usize * index.stride as usize);
        addresses = (addresses.iter())
            .flat_map(|first| offsets.clone().map(move |offset| first + offset))
            .collect();
    }
    addresses.retain(|&it| it < count);
    addresses.sort_unstable();
    addresses.dedup();
    addresses
}

/// The addresses below `count` that an expression might give.
fn pointees(ranges: &mut Ranges<'_>, pointer: &Expr, count: usize) -> Vec<usize> {
    match pointer {
        Expr::Address(place) => addresses(ranges, place, count),
        Expr::Conditional(_, a, b) => [a, b].map(|it| pointees(ranges, it, count)).concat(),
        Expr::Sequence(parts) if let Some(last) = parts.last() => pointees(ranges, last, count),
        _ => Span::from(ranges.value(pointer)).within(count).collect(),
    }
}
