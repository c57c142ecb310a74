//! The steps of a walk, from which it can be taken again.

use crate::symbolic::compile::InstanceId;
use crate::symbolic::successor::Opener;

/// Where a walk begins: in one of the [starts](super::ground::Ground::starts), and with so many ticks
/// in one unit of time.
#[derive(Clone, Copy, Default)]
pub(super) struct Origin {
    pub start: usize,
    pub grain: i64,
}

/// A delay in ticks, and then a step.
#[derive(Clone, Copy)]
pub(super) struct Action<'r> {
    pub delay: i64,
    pub opener: Opener,
    pub edges: &'r [InstanceId],
}

#[derive(Clone, Default)]
pub(super) struct Run {
    pub origin: Origin,
    /// Each action, with the end of its part of `edges`.
    actions: Vec<(i64, Opener, usize)>,
    edges: Vec<InstanceId>,
}

impl Run {
    pub fn len(&self) -> usize {
        self.actions.len()
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.actions[..]) + size_of_val(&self.edges[..])
    }

    /// The number of edges in the first so many actions.
    fn edges_before(&self, actions: usize) -> usize {
        (actions.checked_sub(1)).map_or(0, |last| self.actions[last].2)
    }

    pub fn action(&self, index: usize) -> Action<'_> {
        let (delay, opener, end) = self.actions[index];
        let edges = &self.edges[self.edges_before(index)..end];
        Action {
            delay,
            opener,
            edges,
        }
    }

    /// A copy of the first so many actions.
    pub fn prefix(&self, actions: usize) -> Self {
        Self {
            origin: self.origin,
            actions: self.actions[..actions].to_vec(),
            edges: self.edges[..self.edges_before(actions)].to_vec(),
        }
    }

    /// How many of the first so many actions lie within so many ticks of the last of them.
    pub fn actions_within(&self, actions: usize, mut ticks: i64) -> usize {
        let is_within = |action: &&(i64, Opener, usize)| {
            ticks -= action.0;
            ticks >= 0
        };
        self.actions[..actions]
            .iter()
            .rev()
            .take_while(is_within)
            .count()
    }

    pub fn push(&mut self, action: Action<'_>) {
        self.edges.extend(action.edges);
        (self.actions).push((action.delay, action.opener, self.edges.len()));
    }

    pub fn truncate(&mut self, actions: usize) {
        self.edges.truncate(self.edges_before(actions));
        self.actions.truncate(actions);
    }
}
