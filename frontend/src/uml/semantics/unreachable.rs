//! Which of the nodes that no run enters are reported.

use std::collections::BTreeMap;

use super::token_game::TokenGame;
use crate::ids::IdSet;
use crate::uml::{EdgeId, NodeId};

impl TokenGame<'_> {
    /// The first drawn node of each stretch that no run enters, with the edge to it from the
    /// entered part if there is one.
    pub fn first_unreachable(&self, entered: &IdSet<NodeId>) -> BTreeMap<NodeId, Option<EdgeId>> {
        let activity = self.activity;
        let is_dead = |node: NodeId| !entered[node] && !self.passive[node];
        let borders = entered.iter().flat_map(|node| self.outgoing(node));
        let mut heads = Vec::from_iter(borders.map(|&it| (activity[it].target, Some(it))));
        let sources = activity
            .node_ids()
            .filter(|&it| self.incoming(it).is_empty());
        heads.extend(sources.map(|node| (node, None)));
        let (mut first, mut covered) = (BTreeMap::new(), IdSet::new(activity.nodes.len()));
        let (mut tried, mut rest) = (covered.clone(), activity.node_ids());
        // A loop that nothing leads to has no first node but the first in the file.
        while let Some((node, edge)) =
            (heads.pop()).or_else(|| Some((rest.find(|&it| is_dead(it) && !covered[it])?, None)))
        {
            if !is_dead(node) || !tried.insert(node) {
                continue;
            }
            if activity[node].implicit {
                heads.extend(self.successors(node).map(|next| (next, edge)));
            } else {
                first.insert(node, edge);
            }
            let mut stack = vec![node];
            while let Some(node) = stack.pop() {
                if is_dead(node) && covered.insert(node) {
                    stack.extend(self.successors(node));
                }
            }
        }
        first
    }
}
