//! Splits an activity into threads, each of which one token runs through at a time.
//!
//! At a fork the token goes on along one edge, and each other edge starts a thread. At a join one
//! edge is the carrier: its token waits there and goes on afterwards. A token that comes by another
//! edge is counted, and its thread is free again.
//!
//! A node that objects alone make run starts a thread of its own each time.

use hashbrown::{HashMap, HashSet};

use super::objects::ObjectFlows;
use crate::graph::reachable;
use crate::ids::{ids, list_id, with_ids};
use crate::uml::limits::TIMED_NODES;
use crate::uml::semantics::{Exit, TokenGame};
use crate::uml::{EdgeId, NodeId, NodeKind};
use crate::{Diagnostic, DiagnosticKind};

list_id! {
    /// An index into [`Threads::list`].
    ThreadId
}

/// The thread of an activity's first token.
pub(crate) const MAIN: ThreadId = ThreadId::new(0);

/// Where a thread begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Entry {
    /// The activity has nowhere to start.
    Nowhere,
    Start(NodeId),
    /// An edge out of a fork.
    Branch(EdgeId),
    /// A node that has an object at each of its inlets.
    Objects(NodeId),
}

pub(crate) struct Thread {
    pub entry: Entry,
    pub nodes: Vec<NodeId>,
    /// Whether the thread is certain never to be started while it runs.
    pub single: bool,
    /// The counted edges at which it may end.
    ends: Vec<EdgeId>,
}

impl Thread {
    /// Whether the thread has several processes. Objects wait in their queues for their one.
    pub fn has_copies(&self) -> bool {
        !self.single && !matches!(self.entry, Entry::Objects(_))
    }
}

/// The threads of one activity. The first is its main one.
pub(crate) struct Threads {
    pub list: Vec<Thread>,
    /// Whether a final node may be reached while there are other tokens.
    pub aborts: bool,
    /// The thread that each edge out of a fork starts, but for the edge that the token keeps to.
    pub branches: HashMap<EdgeId, ThreadId>,
    carriers: HashMap<NodeId, EdgeId>,
    /// For each counted edge, the threads that may end at it.
    pub counted: HashMap<EdgeId, Vec<ThreadId>>,
}

impl Threads {
    pub fn new(game: &TokenGame, objects: &ObjectFlows) -> Result<Self, Diagnostic> {
        let mut entries: Vec<_> = game.starts.iter().map(|&node| Entry::Start(node)).collect();
        if entries.is_empty() {
            entries.push(Entry::Nowhere);
        }
        let fed = game
            .activity
            .node_ids()
            .filter(|&it| objects.runs_on_objects(it));
        entries.extend(fed.map(Entry::Objects));
        let mut threads = Self {
            list: Vec::new(),
            aborts: false,
            branches: HashMap::new(),
            carriers: HashMap::new(),
            counted: HashMap::new(),
        };
        let kept = kept_edges(game);
        let mut size = 0;
        while let Some(&entry) = entries.get(threads.list.len()) {
            let thread = threads.follow(game, objects, entry, &kept, &mut entries);
            size += thread.nodes.len() + 1;
            if size > TIMED_NODES.max {
                return Err(game
                    .activity
                    .origin
                    .diagnostic(DiagnosticKind::Limit, TIMED_NODES.exceeded()));
            }
            threads.list.push(thread);
        }
        threads.find_overlaps(game);
        Ok(threads)
    }

    /// Whether at most one token is ever counted on the edge.
    pub fn counts_one(&self, edge: EdgeId) -> bool {
        matches!(self.counted[&edge][..], [thread] if self.list[thread].single)
    }

    /// Whether two tokens can be at a node at once.
    pub fn can_meet_at(&self, node: NodeId) -> bool {
        let mut hosts = self.list.iter().filter(|it| it.nodes.contains(&node));
        hosts.next().is_some_and(Thread::has_copies) || hosts.next().is_some()
    }

    fn follow(
        &mut self,
        game: &TokenGame,
        objects: &ObjectFlows,
        entry: Entry,
        kept: &HashMap<NodeId, EdgeId>,
        entries: &mut Vec<Entry>,
    ) -> Thread {
        let mut thread = Thread {
            entry,
            nodes: Vec::new(),
            single: true,
            ends: Vec::new(),
        };
        let mut ahead = match entry {
            Entry::Nowhere => Vec::new(),
            Entry::Start(node) | Entry::Objects(node) => vec![(None, node)],
            Entry::Branch(edge) => vec![(Some(edge), game.activity[edge].target)],
        };
        let mut seen = HashSet::new();
        while let Some((edge, node)) = ahead.pop() {
            if edge.is_some_and(|edge| objects.inlet_of(edge).is_some()) {
                continue;
            }
            if let Some(edge) = edge.filter(|_| game.is_join(node))
                && *self.carriers.entry(node).or_insert(edge) != edge
            {
                self.counted
                    .entry(edge)
                    .or_default()
                    .push(ThreadId::new(self.list.len()));
                thread.ends.push(edge);
                continue;
            }
            if !seen.insert(node) {
                continue;
            }
            thread.nodes.push(node);
            if matches!(game.exit(node), Exit::EndActivity | Exit::EndToken) {
                continue;
            }
            for &edge in game.outgoing(node) {
                if kept.get(&node).is_none_or(|&kept| kept == edge) {
                    ahead.push((Some(edge), game.activity[edge].target));
                } else if self
                    .branches
                    .try_insert(edge, ThreadId::new(entries.len()))
                    .is_ok()
                {
                    entries.push(Entry::Branch(edge));
                }
            }
        }
        thread
    }

    /// A thread has ended once a join has fired that needs its token. So it is single if one token
    /// at a time passes its fork, and every way back to the fork leads through such a join.
    fn find_overlaps(&mut self, game: &TokenGame) {
        let activity = game.activity;
        let mut hosts: HashMap<NodeId, Vec<ThreadId>> = HashMap::new();
        for (index, thread) in with_ids(&self.list) {
            thread
                .nodes
                .iter()
                .for_each(|&node| hosts.entry(node).or_default().push(index));
        }
        for index in ids::<ThreadId, _>(&self.list).skip(1) {
            let thread = &self.list[index];
            let ends = thread
                .ends
                .iter()
                .filter(|edge| self.counted[*edge].len() == 1);
            let mut seen: HashSet<_> = ends.map(|&edge| activity[edge].target).collect();
            let (fork, mut ahead) = match thread.entry {
                Entry::Branch(edge) => (
                    Some(activity[edge].source),
                    game.successors(activity[edge].source).collect(),
                ),
                _ => (None, game.starts.clone()),
            };
            let mut single = match fork {
                Some(fork) => matches!(hosts[&fork][..], [host] if self.list[host].single),
                None => !matches!(thread.entry, Entry::Objects(_)),
            };
            while let Some(node) = ahead.pop() {
                if seen.insert(node) {
                    single &= Some(node) != fork;
                    self.aborts |= activity[node].kind == NodeKind::Final;
                    ahead.extend(game.successors(node));
                }
            }
            self.list[index].single = single;
            self.aborts |= !single
                && activity
                    .nodes
                    .iter()
                    .any(|node| node.kind == NodeKind::Final);
        }
    }
}

/// The edge that a token keeps to at each fork: the first that leads to a join, or failing that to
/// a final node.
fn kept_edges(game: &TokenGame) -> HashMap<NodeId, EdgeId> {
    let activity = game.activity;
    let leading_to = |kind| {
        let goals = activity
            .node_ids()
            .filter(|&node| activity[node].kind == kind);
        reachable(activity.nodes.len(), goals, |node, ahead| {
            ahead.extend(game.predecessors(node))
        })
    };
    let (to_join, to_final) = (leading_to(NodeKind::Join), leading_to(NodeKind::Final));
    let rank = |edge: &EdgeId| {
        let target = activity[*edge].target;
        (!to_join[target], !to_final[target])
    };
    let forks = activity.node_ids().filter(|&node| game.is_fork(node));
    let kept = |node| Some((node, game.outgoing(node).iter().copied().min_by_key(rank)?));
    forks.filter_map(kept).collect()
}
