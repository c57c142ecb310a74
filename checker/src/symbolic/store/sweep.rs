//! The sweep-line method (Kristensen and Mailund, 2002).
//!
//! A progress measure puts each state in a *layer*, and the layers are explored one at a time, in
//! ascending order. A successor in another layer is *parked* until its turn. What lies behind the
//! line can then be forgotten, since it is met again only by a step that lowers the measure. The
//! targets of those steps are *roots*: they are never forgotten, and the next sweep starts from them.
//! So the search ends, and misses nothing, whatever the measure. Paths are all kept, for traces.

use std::collections::{BTreeMap, BTreeSet};

use borsh::{BorshDeserialize, BorshSerialize};

use super::frontier::Waiting;

/// A value of the progress measure.
pub(crate) type Layer = i64;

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

    /// Moves on to the nearest layer in which states are parked, in the next sweep if need be.
    pub fn advance<'p>(&mut self, shards: impl Iterator<Item = &'p Parked>) {
        let next = |parked: &Parked| {
            let mut ahead = parked.layers.range(self.layer..).chain(&parked.layers);
            ahead.next().map(|(&layer, _)| layer)
        };
        let nearest = (shards.filter_map(next)).min_by_key(|&it| (it < self.layer, it));
        self.layer = nearest.unwrap_or(self.layer);
    }

    /// Whether to forget some of the states, which take this much.
    pub fn is_crowded(&self, bytes: usize) -> bool {
        bytes > WORTH_FORGETTING.max(2 * self.kept_bytes)
    }
}

/// What one shard holds for other layers.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Parked {
    /// The states that wait, each with its rank.
    pub layers: BTreeMap<Layer, Vec<(Waiting, u32)>>,
    /// The entries that are roots.
    pub roots: BTreeSet<usize>,
}

impl Parked {
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Waiting> {
        self.layers.values_mut().flatten().map(|it| &mut it.0)
    }

    /// Gives the entries that must be kept, in order, and from now on names each by its place
    /// among them.
    pub fn renumber(&mut self) -> Vec<usize> {
        let mut kept = self.roots.clone();
        kept.extend(self.iter_mut().map(|it| it.entry()));
        let kept = Vec::from_iter(kept);
        let place = |entry: usize| kept.partition_point(|&it| it < entry);
        self.roots = self.roots.iter().copied().map(place).collect();
        for waiting in self.iter_mut() {
            *waiting = Waiting::new(place(waiting.entry()), waiting.zone(), waiting.link);
        }
        kept
    }
}
