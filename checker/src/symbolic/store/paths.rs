//! How each state was reached.
//!
//! A path is a list of *choices*. The first is the number of an initial state. Each later one names
//! a successor by its place among those of its source, so following a path computes it again.
//!
//! A state that is explored from the store has a *node* of one word: its parent's node, and the
//! choices since. There are several where states in between were not stored.

use std::num::NonZeroU32;

use borsh::{BorshDeserialize, BorshSerialize};

use super::SHARDS;
use super::arena::Arena;
use crate::network::ProcessId;

const LENGTH_BITS: u32 = 6;
const CHOICE_BITS: u32 = 64 - NodeId::BITS - LENGTH_BITS;

/// A node's index in its shard, then the shard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub(crate) struct NodeId(u64);

impl NodeId {
    pub const BITS: u32 = 40;
    /// The parent of the initial states.
    const ROOT: Self = Self((1 << Self::BITS) - 1);

    #[inline(always)]
    pub(super) fn new(shard: usize, index: u64) -> Self {
        Self(index * SHARDS as u64 + shard as u64)
    }

    #[inline(always)]
    pub fn shard(self) -> usize {
        self.0 as usize % SHARDS
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize / SHARDS
    }
}

/// Numbers the successors of one zone: all of them, or only those that one process starts.
///
/// Steps in global time have the even choices. The odd ones are *special*: steps in local time, or
/// else starts of a run. The next bit says whether the number of a leader follows.
#[derive(Clone, Copy)]
pub(crate) struct Choices {
    next: [u32; 2],
    stride: u32,
}

impl Default for Choices {
    #[inline(always)]
    fn default() -> Self {
        Self::of(None)
    }
}

impl Choices {
    pub const MOST_LEADERS: usize = 1 << 12;

    #[inline(always)]
    pub fn of(leader: Option<ProcessId>) -> Self {
        let first = leader.map_or(0, |it| it.0 << 2 | 2);
        Self {
            next: [first, first + 1],
            stride: leader.map_or(1, |_| Self::MOST_LEADERS as u32) << 2,
        }
    }

    #[inline(always)]
    pub fn next(&mut self, is_special: bool) -> u32 {
        let next = &mut self.next[usize::from(is_special)];
        std::mem::replace(next, next.wrapping_add(self.stride))
    }

    pub fn is_special(choice: u32) -> bool {
        choice & 1 != 0
    }

    /// The process among whose steps a choice is counted, unless it is among all.
    #[inline(always)]
    pub fn leader(choice: u32) -> Option<ProcessId> {
        (choice & 2 != 0).then_some(ProcessId((choice >> 2) % Self::MOST_LEADERS as u32))
    }
}

/// A path that may go on beyond its last node: by `length` choices, of which all but the first are
/// 0, and perhaps by one more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub(crate) struct Way {
    pub(super) node: NodeId,
    first: u32,
    length: u8,
    last: Option<NonZeroU32>,
    /// Lower ranks are explored first.
    pub rank: u32,
}

impl Default for Way {
    /// The way of no choices.
    fn default() -> Self {
        Self::to(NodeId::ROOT, 0)
    }
}

impl Way {
    #[inline(always)]
    pub fn to(node: NodeId, rank: u32) -> Self {
        Self {
            node,
            first: 0,
            length: 0,
            last: None,
            rank,
        }
    }

    /// Whether [`Self::then`] has room for any choice.
    #[inline(always)]
    pub fn can_go_on(&self) -> bool {
        self.last.is_none() && self.length < (1 << LENGTH_BITS) - 1
    }

    /// The way on to a successor, which ranks this much higher.
    #[inline(always)]
    pub fn then(mut self, choice: u32, weight: u32) -> Self {
        debug_assert!(self.can_go_on());
        match (self.length, NonZeroU32::new(choice)) {
            (0, _) => (self.first, self.length) = (choice, 1),
            (_, None) => self.length += 1,
            (_, last) => self.last = last,
        }
        self.rank = self.rank.saturating_add(weight);
        self
    }
}

/// The word of a node: its parent, a length and a choice, as in a [`Way`]. With no length, it holds
/// the upper bits of its child's choice.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, BorshSerialize, BorshDeserialize,
)]
pub(super) struct Link(pub u64);

impl Link {
    #[inline(always)]
    fn new(parent: NodeId, length: u8, choice: u32) -> Self {
        let choice = u64::from(choice) % (1 << CHOICE_BITS);
        Self((parent.0 << LENGTH_BITS | u64::from(length)) << CHOICE_BITS | choice)
    }

    #[inline(always)]
    pub fn parent(self) -> Option<NodeId> {
        Some(NodeId(self.0 >> (64 - NodeId::BITS))).filter(|&it| it != NodeId::ROOT)
    }

    fn length(self) -> usize {
        (self.0 >> CHOICE_BITS) as usize % (1 << LENGTH_BITS)
    }

    fn choice(self) -> u32 {
        self.0 as u32 % (1 << CHOICE_BITS)
    }
}

/// An edge that is no link: the index of its target in the shard, above the node of its source. The
/// target subsumes a successor of the source; or the source itself, if that was never explored.
pub(super) type Cover = [u8; 10];

#[inline(always)]
pub(super) fn ends(cover: &Cover) -> (usize, NodeId) {
    let mut bytes = [0; 16];
    bytes[..cover.len()].copy_from_slice(cover);
    let bits = u128::from_le_bytes(bytes);
    let source = NodeId(bits as u64 % (1 << NodeId::BITS));
    ((bits >> NodeId::BITS) as usize, source)
}

/// The nodes of one shard, and the edges into them.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Paths {
    pub shard: usize,
    links: Arena<u64>,
    pub covers: Arena<Cover>,
}

impl Paths {
    pub fn new(shard: usize) -> Self {
        Self {
            shard,
            links: Arena::default(),
            covers: Arena::default(),
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.links.len()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Link {
        Link(self.links[index])
    }

    #[inline(always)]
    pub fn push(&mut self, link: Link) -> NodeId {
        self.links.push(link.0);
        NodeId::new(self.shard, self.links.len() as u64 - 1)
    }

    /// The word for the node at the end of a way. What does not fit it goes into nodes before it.
    #[inline(always)]
    pub fn link(&mut self, way: &Way) -> Link {
        let link = self.leg(way.node, way.length, way.first);
        let Some(last) = way.last else { return link };
        let parent = self.push(link);
        self.leg(parent, 1, last.get())
    }

    #[inline(always)]
    fn leg(&mut self, mut parent: NodeId, length: u8, choice: u32) -> Link {
        if choice >> CHOICE_BITS != 0 {
            parent = self.push(Link::new(parent, 0, choice >> CHOICE_BITS));
        }
        Link::new(parent, length, choice)
    }

    /// Adds an edge to the node with this index.
    #[inline]
    pub fn cover(&mut self, source: NodeId, target: u64) {
        if source != NodeId::ROOT {
            let bytes = (u128::from(target) << NodeId::BITS | u128::from(source.0)).to_le_bytes();
            (self.covers).push(*bytes.first_chunk().expect("a cover is shorter"));
        }
    }
}

/// All the choices of a way, given the link of each node.
pub(super) fn choices(way: &Way, link: impl Fn(NodeId) -> Link) -> Vec<u32> {
    let mut reversed = Vec::from_iter(way.last.map(NonZeroU32::get));
    let leg = |reversed: &mut Vec<u32>, length: usize, choice: u32| {
        reversed.extend((1..=length).map(|step| if step == length { choice } else { 0 }));
    };
    leg(&mut reversed, way.length.into(), way.first);
    let last = (way.node != NodeId::ROOT).then(|| link(way.node));
    for link in std::iter::successors(last, |it| it.parent().map(&link)) {
        match (link.length(), reversed.last_mut()) {
            (0, Some(choice)) => *choice |= link.choice() << CHOICE_BITS,
            (length, _) => leg(&mut reversed, length, link.choice()),
        }
    }
    reversed.reverse();
    reversed
}
