//! The textbook search, with a passed set and a waiting list, on one thread.
//!
//! It serves every search whose nodes are more than a packed state and a key: conformance, the
//! search in a simulation, and the test for an unbounded clock.

use std::collections::VecDeque;
use std::hash::Hash;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::Undecided;
use crate::limits::Limits;

/// A node of a search.
pub(crate) trait Node {
    /// The discrete part. Only nodes that agree in it can subsume each other.
    type Discrete: Hash + Eq;

    fn discrete(&self) -> Self::Discrete;
    fn subsumes(&self, other: &Self) -> bool;
}

/// Nodes of which none subsumes another, each with a number that it keeps.
pub(crate) struct Passed<N: Node> {
    /// The nodes, by number. One that has been subsumed leaves a gap.
    nodes: Vec<Option<N>>,
    by_discrete: HashMap<N::Discrete, SmallVec<[usize; 2]>>,
}

impl<N: Node> Default for Passed<N> {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            by_discrete: HashMap::new(),
        }
    }
}

impl<N: Node> Passed<N> {
    /// Adds a node as the last, in place of those that it subsumes, and gives how many its discrete
    /// part then has. Or else gives the number of one that subsumes it.
    fn insert(&mut self, node: N) -> Result<usize, usize> {
        let (peers, nodes) = (
            self.by_discrete.entry(node.discrete()).or_default(),
            &mut self.nodes,
        );
        let subsumes_it =
            |&&peer: &&usize| nodes[peer].as_ref().is_some_and(|it| it.subsumes(&node));
        if let Some(&peer) = peers.iter().find(subsumes_it) {
            return Err(peer);
        }
        peers.retain(|peer| nodes[*peer].take_if(|it| node.subsumes(it)).is_none());
        peers.push(nodes.len());
        nodes.push(Some(node));
        Ok(peers.len())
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
