//! Which channels a network sends and receives on, and which of them lead out of it.
//!
//! A computed channel counts as every channel that it might be.

use std::collections::HashSet;

use tazo_checker::network::{Base, Expr, Network, Place, Synchronisation};

/// What the edges of a network may do on one channel.
#[derive(Clone, Copy, Default)]
pub struct Use {
    pub sends: bool,
    pub receives: bool,
    /// It passes between the network's own processes, and not to the outside.
    pub is_closed: bool,
    /// Whether every edge that may send on it, and every one that may receive, may as well mean
    /// another channel.
    pub only_perhaps: [bool; 2],
}

/// The first and the last process that do something.
type Doers = Option<(usize, usize)>;

/// The use of each channel.
///
/// A channel is closed if one process sends on it and another receives. But an edge with a computed
/// channel may be meant for the outside on any of them, so where one is open, all of them are.
pub fn uses(network: &Network) -> Vec<Use> {
    let mut doers: Vec<[Doers; 2]> = vec![[None; 2]; network.channels.len()];
    let mut only_perhaps = vec![[true; 2]; network.channels.len()];
    let mut choices = HashSet::new();
    for (process, automaton) in network.processes.iter().enumerate() {
        for edge in &automaton.edges {
            let (place, way) = match &edge.synchronisation {
                Synchronisation::Send(place) => (place, 0),
                Synchronisation::Receive(place) => (place, 1),
                _ => continue,
            };
            let channels = candidates(network, place);
            for &channel in &channels {
                doers[channel][way].get_or_insert((process, process)).1 = process;
                only_perhaps[channel][way] &= channels.len() > 1;
            }
            choices.extend((channels.len() > 1).then_some(channels));
        }
    }
    let mut uses: Vec<_> = (doers.into_iter().zip(only_perhaps))
        .map(|([senders, receivers], only_perhaps)| Use {
            only_perhaps,
            sends: senders.is_some(),
            receives: receivers.is_some(),
            is_closed: (senders.zip(receivers)).is_some_and(|(a, b)| a != b || a.0 != a.1),
        })
        .collect();
    let is_open = |channels: &&Vec<usize>| channels.iter().any(|&it| !uses[it].is_closed);
    let open: Vec<_> = choices.iter().filter(is_open).flatten().collect();
    open.into_iter().for_each(|&it| uses[it].is_closed = false);
    uses
}

/// The channels that a place might be.
fn candidates(network: &Network, place: &Place) -> Vec<usize> {
    let all = 0..network.channels.len();
    match addresses(network, place) {
        Some(addresses) => (addresses.into_iter())
            .filter_map(|it| usize::try_from(it).ok().filter(|it| all.contains(it)))
            .collect(),
        None => all.collect(),
    }
}

/// `None` if it might be anywhere.
fn addresses(network: &Network, place: &Place) -> Option<Vec<i64>> {
    let mut addresses = match &place.base {
        Base::Fixed(base) => vec![i64::from(*base)],
        Base::Computed(base) => bases(network, base)?,
    };
    addresses
        .iter_mut()
        .for_each(|it| *it += i64::from(place.offset));
    for index in &place.indices {
        let (min, max) = range(network, &index.value);
        let [min, max] = [min, max].map(|it| i64::from(it) - i64::from(index.low));
        let positions = min.max(0)..=max.min(i64::from(index.len) - 1);
        let stride = i64::from(index.stride);
        addresses = (addresses.iter())
            .flat_map(|first| positions.clone().map(move |it| first + it * stride))
            .collect();
    }
    Some(addresses)
}

fn bases(network: &Network, base: &Expr) -> Option<Vec<i64>> {
    match base {
        Expr::Address(place) => addresses(network, place),
        Expr::Conditional(_, a, b) => Some([bases(network, a)?, bases(network, b)?].concat()),
        Expr::Sequence(parts) => bases(network, parts.last()?),
        _ => None,
    }
}

/// The least and the greatest value that an index can have, as far as its form shows.
fn range(network: &Network, index: &Expr) -> (i32, i32) {
    match index {
        &Expr::Constant(value) => (value, value),
        Expr::Load(Place {
            base: Base::Fixed(base),
            offset,
            ..
        }) => {
            // The elements of an array share their range.
            let cell = &network.variables[(base + offset) as usize];
            (cell.min, cell.max)
        }
        _ => (i32::MIN, i32::MAX),
    }
}
