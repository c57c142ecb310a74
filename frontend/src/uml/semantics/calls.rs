//! The call graph: which activity each call runs.

use hashbrown::{HashMap, HashSet};

use crate::uml::model::{Activity, Diagrams, Node, NodeKind};

/// Resolves calls, which name their activity.
#[derive(Clone, Debug)]
pub(crate) struct CallGraph<'d> {
    activities: &'d [Activity],
    /// The first activity of each name that has nodes, or else the first of that name.
    named: HashMap<&'d str, usize>,
}

impl<'d> CallGraph<'d> {
    pub fn new(activities: &'d [Activity]) -> Self {
        let mut named = HashMap::new();
        for (index, activity) in activities.iter().enumerate() {
            let first = named.entry(activity.name.as_str()).or_insert(index);
            if activities[*first].nodes.is_empty() && !activity.nodes.is_empty() {
                *first = index;
            }
        }
        Self { activities, named }
    }

    /// The activity that a call names, if it is among those read.
    pub fn named_by(&self, node: &Node) -> Option<usize> {
        self.named.get(called_name(node)?).copied()
    }

    /// The activity that a call runs. One with no nodes, which tools make for every call, is not
    /// run.
    pub fn callee(&self, node: &Node) -> Option<usize> {
        (self.named_by(node)).filter(|&callee| !self.activities[callee].nodes.is_empty())
    }
}

fn called_name(node: &Node) -> Option<&str> {
    match &node.kind {
        NodeKind::Call { activity } => Some(activity),
        _ => None,
    }
}

impl Diagrams {
    /// The activities that have nodes, and whose name no call mentions. They run side by side.
    pub fn independent(&self) -> impl Iterator<Item = &Activity> {
        let nodes = self.activities.iter().flat_map(|it| &it.nodes);
        let called: HashSet<_> = nodes.filter_map(called_name).collect();
        (self.activities.iter())
            .filter(move |it| !it.nodes.is_empty() && !called.contains(it.name.as_str()))
    }

    /// Keeps the activities with these indices and all that they call, directly or not, in their
    /// order. An index that is no activity's selects nothing.
    pub fn select(&mut self, activities: impl IntoIterator<Item = usize>) {
        let (all, calls) = (&self.activities, CallGraph::new(&self.activities));
        let chosen = activities.into_iter().filter(|&index| index < all.len());
        let kept = crate::graph::reachable(all.len(), chosen, |index, ahead| {
            ahead.extend(all[index].nodes.iter().filter_map(|it| calls.named_by(it)));
        });
        drop(calls);
        let mut is_kept = (0..all.len()).map(|index| kept[index]);
        self.activities.retain(|_| is_kept.next() == Some(true));
    }
}
