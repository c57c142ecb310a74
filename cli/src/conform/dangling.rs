//! Which channels a network sends and receives on.

use tazo_checker::network::{Base, Expr, Network, Place, Synchronisation};

/// Whether some edge may send on a channel, and whether some edge may receive on it.
#[derive(Clone, Copy, Default)]
pub struct Use {
    pub sends: bool,
    pub receives: bool,
}

/// The use of each channel. An address that is computed in full is not followed.
pub fn uses(network: &Network) -> Vec<Use> {
    let mut uses = vec![Use::default(); network.channels.len()];
    for edge in network.processes.iter().flat_map(|it| &it.edges) {
        let (place, sends) = match &edge.synchronisation {
            Synchronisation::Send(place) => (place, true),
            Synchronisation::Receive(place) => (place, false),
            _ => continue,
        };
        for address in addresses(place) {
            if let Some(used) = usize::try_from(address)
                .ok()
                .and_then(|it| uses.get_mut(it))
            {
                used.sends |= sends;
                used.receives |= !sends;
            }
        }
    }
    uses
}

fn addresses(place: &Place) -> Vec<i64> {
    let Base::Fixed(base) = place.base else {
        return Vec::new();
    };
    let mut addresses = vec![i64::from(base) + i64::from(place.offset)];
    for index in &place.indices {
        let positions = match index.value {
            Expr::Constant(value) => vec![i64::from(value) - i64::from(index.low)],
            _ => (0..index.len.into()).collect(),
        };
        let stride = i64::from(index.stride);
        addresses = (addresses.iter())
            .flat_map(|first| positions.iter().map(move |it| first + it * stride))
            .collect();
    }
    addresses
}
