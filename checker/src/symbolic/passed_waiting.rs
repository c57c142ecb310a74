//! The textbook search, with a passed set and a waiting list, on one thread.
//!
//! It serves every search whose nodes are more than a packed state and a key: conformance, the
//! search in a simulation, and the test for an unbounded clock. Its passed set is the store's
//! [subsumption index](Antichains), over nodes in place of keys.

use std::collections::VecDeque;
use std::hash::Hash;

use hashbrown::HashMap;

use super::store::antichain::{Antichains, Member, Newcomer, ZoneId};
use crate::limits::Limits;
use crate::zone::{Order, Signature};
use crate::{Obstacle, Undecided};

/// A node of a search.
pub(crate) trait Node {
    /// The discrete part. Only nodes that agree in it can subsume each other.
    type Discrete: Hash + Eq;

    fn discrete(&self) -> Self::Discrete;
    fn subsumes(&self, other: &Self) -> bool;
    /// Its bits are a subset of those of every node that subsumes this one.
    fn signature(&self) -> Signature;
}

/// A new node, and the passed ones by number.
impl<N: Node> Newcomer for (&N, &[Option<N>]) {
    fn compare(&self, stored: ZoneId) -> Order {
        let stored = self.1[stored.0 as usize].as_ref().expect("it is a member");
        let below = stored.subsumes(self.0);
        let above = !below && self.0.subsumes(stored);
        Order { below, above }
    }

    fn signature(&self, _: ZoneId) -> Signature {
        self.0.signature()
    }

    fn signature_of(&self, pivot: ZoneId) -> Signature {
        self.1[pivot.0 as usize].as_ref().map_or(0, N::signature)
    }
}

/// Nodes of which none subsumes another, each with a number that it keeps.
pub(crate) struct Passed<N: Node> {
    /// The nodes, by number. One that has been subsumed leaves a gap.
    nodes: Vec<Option<N>>,
    heads: HashMap<N::Discrete, [u64; 1]>,
    antichains: Antichains,
}

impl<N: Node> Default for Passed<N> {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            heads: HashMap::new(),
            antichains: Antichains::default(),
        }
    }
}

impl<N: Node> Passed<N> {
    /// Adds a node as the last, in place of those that it subsumes, and gives how many its discrete
    /// part then has. Or else gives the number of one that subsumes it.
    fn insert(&mut self, node: N) -> Result<usize, usize> {
        let head = self.heads.entry(node.discrete()).or_default();
        let offered = self.antichains.offer(head, &(&node, &self.nodes[..]));
        let signature = offered.map_err(|above| above.zone.0 as usize)?;
        for retired in self.antichains.retired() {
            self.nodes[retired.zone.0 as usize] = None;
        }
        let member = Member {
            zone: ZoneId(self.nodes.len() as u32),
            is_explored: false,
            label: 0,
        };
        self.antichains.push(head, signature, member);
        self.nodes.push(Some(node));
        Ok(self.antichains.len(head))
    }

    /// The nodes, in the order of their numbers.
    pub fn into_nodes(self) -> Vec<N> {
        self.nodes.into_iter().flatten().collect()
    }
}

impl<N: Node> FromIterator<N> for Passed<N> {
    fn from_iter<I: IntoIterator<Item = N>>(nodes: I) -> Self {
        let mut passed = Self::default();
        nodes.into_iter().for_each(|it| _ = passed.insert(it));
        passed
    }
}

/// Nodes that are yet to be looked at, from the front, each with the way to it.
pub(crate) type Waiting<S> = VecDeque<(<S as Search>::Node, <S as Search>::Path)>;

/// A node that no passed one subsumed.
pub(crate) struct Visit<'a, S: Search> {
    pub node: &'a S::Node,
    pub path: S::Path,
    /// How many nodes were visited before it.
    pub number: usize,
    /// How many passed nodes have its discrete part, itself included.
    pub peers: usize,
}

/// What one search does with its nodes.
pub(crate) trait Search: Sized {
    type Node: Node;
    /// What is kept of the way to a node while it waits.
    type Path;
    type Found;
    type Error: From<Undecided>;

    /// Adds the successors of a node to the waiting list, or ends the search with what it has
    /// found.
    fn expand(
        &mut self,
        visit: Visit<'_, Self>,
        waiting: &mut Waiting<Self>,
    ) -> Result<Option<Self::Found>, Self::Error>;

    /// Hears of a way to a node that the one with this number subsumes.
    fn subsumed(&mut self, _path: Self::Path, _by: usize) {}
}

/// How a search ended.
pub(crate) enum Ended<S: Search> {
    Found(S::Found),
    /// Nothing waits any more.
    Exhausted(Passed<S::Node>),
}

/// Runs a search from some nodes, within limits.
pub(crate) fn explore<S: Search>(
    search: &mut S,
    mut waiting: Waiting<S>,
    limits: &Limits,
) -> Result<Ended<S>, S::Error> {
    let mut passed = Passed::default();
    while let Some((node, path)) = waiting.pop_front() {
        limits.check()?;
        let number = passed.nodes.len();
        if number >> ZoneId::BITS != 0 {
            return Err(Undecided::from(Obstacle::TooManyStates).into());
        }
        match passed.insert(node) {
            Err(by) => search.subsumed(path, by),
            Ok(peers) => {
                let node = passed.nodes[number].as_ref().expect("it is new");
                let visit = Visit {
                    node,
                    path,
                    number,
                    peers,
                };
                if let Some(found) = search.expand(visit, &mut waiting)? {
                    return Ok(Ended::Found(found));
                }
            }
        }
    }
    Ok(Ended::Exhausted(passed))
}
