//! Finds the nodes from which the edges of a store lead to a cycle, on all threads.
//!
//! A node with no edge out is eliminated, which takes an edge from each node before it, and so on.
//! What remains is the *residue*. An infinite run of the zone graph follows links and
//! [covers](super::paths::Cover) for ever, so it starts from no state that was explored to the end
//! and eliminated. The converse fails: a cycle through a cover may be one of shrinking zones.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::paths::{NodeId, Paths, ends};
use crate::Undecided;
use crate::limits::Limits;
use crate::support::team::Team;

/// Beside a node's count of edges out, marks one that covers lead to.
const IS_COVERED: u32 = 1 << 31;
/// The limits are checked once in this many nodes.
const NODES_PER_CHECK: usize = 1 << 16;

/// For each node, by shard, how many of its edges lead to nodes that remain.
pub(crate) struct Residue {
    degrees: Vec<Vec<AtomicU32>>,
    len: usize,
}

impl Residue {
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        self.degree(node).load(Relaxed) & !IS_COVERED != 0
    }

    #[inline(always)]
    fn degree(&self, node: NodeId) -> &AtomicU32 {
        &self.degrees[node.shard()][node.index()]
    }

    pub(super) fn of(
        shards: &mut [&mut Paths],
        team: Team<'_>,
        limits: &Limits,
    ) -> Result<Self, Undecided> {
        let len = shards.iter().map(|paths| paths.len()).sum();
        limits.afford(len * size_of::<AtomicU32>())?;
        let degrees = team.map(shards, |_, paths| {
            limits.check()?;
            paths.covers.sort_unstable_by_key(|cover| ends(cover).0);
            // Each node starts with one edge too many, which its own shard takes away. So exactly
            // one worker sees a count reach zero.
            let mut degrees: Vec<_> = (0..paths.len()).map(|_| AtomicU32::new(1)).collect();
            for cover in paths.covers.iter() {
                *degrees[ends(cover).0].get_mut() |= IS_COVERED;
            }
            Ok(degrees)
        });
        let degrees = degrees.into_iter().collect::<Result<_, Undecided>>()?;
        let mut residue = Self { degrees, len };
        let all: Vec<&Paths> = shards.iter().map(|paths| &**paths).collect();
        let counted = team.map(&mut all.clone(), |_, paths| residue.count(paths, limits));
        counted.into_iter().collect::<Result<(), _>>()?;
        let eliminate = |_, paths: &mut &Paths| residue.eliminate(paths, &all, limits);
        for eliminated in team.map(&mut all.clone(), eliminate) {
            residue.len -= eliminated?;
        }
        Ok(residue)
    }

    /// Counts each edge into a shard at its source.
    fn count(&self, paths: &Paths, limits: &Limits) -> Result<(), Undecided> {
        let parents = (0..paths.len()).filter_map(|index| paths.get(index).parent());
        let sources = parents.chain(paths.covers.iter().map(|cover| ends(cover).1));
        for (index, source) in sources.enumerate() {
            if index.is_multiple_of(NODES_PER_CHECK) {
                limits.check()?;
            }
            self.degree(source).fetch_add(1, Relaxed);
        }
        Ok(())
    }

    /// Eliminates what it can, starting from a shard's nodes, and gives how many that were.
    fn eliminate(&self, own: &Paths, all: &[&Paths], limits: &Limits) -> Result<usize, Undecided> {
        let (mut losing, mut eliminated) = (Vec::new(), 0_usize);
        for index in (0..own.len()).rev() {
            losing.push(NodeId::new(own.shard, index as u64));
            while let Some(node) = losing.pop() {
                let degree = self.degree(node).fetch_sub(1, Relaxed);
                if degree & !IS_COVERED != 1 {
                    continue;
                }
                if eliminated.is_multiple_of(NODES_PER_CHECK) {
                    limits.check()?;
                }
                eliminated += 1;
                let paths = all[node.shard()];
                losing.extend(paths.get(node.index()).parent());
                if degree & IS_COVERED != 0 {
                    let first = paths.covers.partition_point(|it| ends(it).0 < node.index());
                    let covers = paths.covers[first..].iter().map(ends);
                    losing.extend(covers.take_while(|it| it.0 == node.index()).map(|it| it.1));
                }
            }
        }
        Ok(eliminated)
    }
}
