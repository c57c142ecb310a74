//! The sweep-line method (Kristensen and Mailund, 2002).
//!
//! A progress measure puts each state in a *layer*, and the layers are explored one at a time, in
//! ascending order. A successor in another layer is *parked* until its turn. What lies behind the
//! line can then be forgotten, since it is met again only by a step that lowers the measure. The
//! targets of those steps are *roots*: they are never forgotten, and the next sweep starts from them.
//! So the search ends, and misses nothing, whatever the measure. Paths are all kept, for traces.

use borsh::{BorshDeserialize, BorshSerialize};

use super::frontier::{Layer, Parked};

/// States are forgotten only once they take this much, as they may have to be explored again.
const WORTH_FORGETTING: usize = 128 << 20;

/// Where the line is.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Line {
    pub layer: Layer,
    /// The bytes of the states that were left when some were last forgotten.
    pub kept_bytes: usize,
}

impl Line {
    /// Before all layers, with the initial states.
    pub const START: Self = Self {
        layer: Layer::MIN,
        kept_bytes: 0,
    };

    /// The nearest layer in which states are parked.
    pub fn nearest<'p>(&self, shards: impl Iterator<Item = &'p Parked>) -> Option<Layer> {
        let next = |parked: &Parked| {
            let mut ahead = parked.layers.range(self.layer..).chain(&parked.layers);
            ahead.next().map(|(&layer, _)| layer)
        };
        self.first_of(shards.filter_map(next))
    }

    /// Which of some layers the line comes to first, in the next sweep if need be.
    pub fn first_of(&self, layers: impl Iterator<Item = Layer>) -> Option<Layer> {
        layers.min_by_key(|&it| (it < self.layer, it))
    }

    /// Whether to forget some of the states, which take this much.
    pub fn is_crowded(&self, bytes: usize) -> bool {
        bytes > WORTH_FORGETTING.max(2 * self.kept_bytes)
    }
}
