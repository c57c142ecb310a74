//! How the processes of an activity start, fork, join and end.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use tazo_checker::network::ChannelId;

use super::Builder;
use super::stores::Stores;
use crate::ids::with_ids;
use crate::uml::model::NodeRef;
use crate::uml::semantics::Exit;
use crate::uml::timed::automata::automaton::{
    Automata, ChannelKind, Counter, Event, Phase, Shortage, Transition,
};
use crate::uml::timed::labels::condition::Case;
use crate::uml::timed::names::Names;
use crate::uml::timed::processes::threads::{Entry, MAIN, ThreadId};
use crate::uml::timed::processes::{Frame, FrameId, Process, Processes};
use crate::uml::{EdgeId, NodeId, NodeKind};

/// The channels and variables that the processes of one frame share.
#[derive(Default)]
pub(super) struct Shared {
    /// The channels that start a called activity, and that say that it has ended.
    call: Option<(ChannelId, ChannelId)>,
    stop: Option<ChannelId>,
    /// Whether a thread other than the main one has a final node.
    stops_aside: bool,
    /// If tokens can end one by one: their number, and the channel to notice that none is left.
    live: Option<(String, ChannelId)>,
    forks: HashMap<NodeId, ChannelId>,
    joins: HashMap<NodeId, ChannelId>,
    /// The variable that counts the tokens on each counted edge, with its greatest value.
    counters: BTreeMap<EdgeId, (String, usize)>,
    /// For each thread that is not single, the array that tells which of its processes run.
    busy: HashMap<ThreadId, String>,
    pub stores: Stores,
}

impl Shared {
    pub fn new(
        processes: &Processes,
        frame: &Frame,
        stores: Stores,
        automata: &mut Automata,
        names: &mut Names,
    ) -> Self {
        let (game, threads) = (
            &processes.games[frame.activity],
            &processes.threads[frame.activity],
        );
        let mut name = |what: &str| {
            names.fresh_for_labels(&format!(
                "{}_{what}",
                processes.list[frame.main().index()].name
            ))
        };
        let mut shared = Self {
            stores,
            ..Self::default()
        };
        if frame.caller.is_some() {
            shared.call = Some((
                automata.add_channel(name("call"), ChannelKind::Broadcast),
                automata.add_channel(name("return"), ChannelKind::Handshake),
            ));
        }
        shared.stop = threads
            .aborts
            .then(|| automata.add_channel(name("stop"), ChannelKind::Stop));
        let mut can_end = processes.objects[frame.activity].computes;
        for (index, thread) in with_ids(&threads.list) {
            for &node in &thread.nodes {
                shared.stops_aside |= index != MAIN && game.exit(node) == Exit::EndActivity;
                can_end |= game.exit(node) == Exit::EndToken;
                if game.is_fork(node) {
                    shared.forks.entry(node).or_insert_with(|| {
                        automata.add_channel(name("fork"), ChannelKind::Broadcast)
                    });
                }
                if game.is_join(node) {
                    shared.joins.entry(node).or_insert_with(|| {
                        automata.add_channel(name("join"), ChannelKind::UrgentBroadcast)
                    });
                }
            }
            if thread.has_copies() {
                let busy = name("busy");
                automata
                    .declarations
                    .push(format!("bool {busy}[{}];", processes.tokens));
                shared.busy.insert(index, busy);
            }
        }
        if can_end && threads.list.len() > 1 {
            let live = name("tokens");
            let initial = if frame.caller.is_some() {
                0
            } else {
                game.starts.len()
            };
            automata
                .declarations
                .push(format!("int {live} = {initial};"));
            shared.live = Some((
                live,
                automata.add_channel(name("empty"), ChannelKind::UrgentBroadcast),
            ));
        }
        for (&edge, sources) in BTreeMap::from_iter(&threads.counted) {
            let counter = name("arrived");
            let most = if threads.counts_one(edge) {
                1
            } else {
                processes.tokens.max(sources.len())
            };
            automata
                .declarations
                .push(format!("int[0,{most}] {counter};"));
            automata.counters.push(Counter {
                name: counter.clone(),
                activity: frame.activity,
                join: game.activity[edge].target,
            });
            shared.counters.insert(edge, (counter, most));
        }
        shared
    }

    fn add_tokens(&self, count: isize) -> Option<String> {
        let sign = if count < 0 { '-' } else { '+' };
        (self.live.as_ref()).map(|(live, _)| format!("{live} {sign}= {}", count.abs()))
    }

    fn resets(&self) -> impl Iterator<Item = String> {
        let names = self.counters.values().map(|it| &it.0);
        names
            .chain(self.live.iter().map(|it| &it.0))
            .map(|name| format!("{name} = 0"))
            .chain(self.stores.clear.clone())
    }
}

impl<'b> Builder<'b> {
    fn this_process(&self) -> &Process {
        &self.plan.processes.list[self.process.index()]
    }

    pub fn entry(&self) -> Entry {
        self.threads.list[self.this_process().thread].entry
    }

    fn is_main(&self) -> bool {
        self.this_process().thread == MAIN
    }

    /// Where the main process goes when the activity ends.
    fn ended(&self) -> Phase {
        match self.frame.caller {
            Some(_) => Phase::Returning,
            None => Phase::Final,
        }
    }

    /// Where the process goes when its token has gone.
    fn without_token(&self) -> Phase {
        if self.is_main() {
            Phase::Resting
        } else {
            Phase::Idle
        }
    }

    pub fn first_phase(&self) -> Phase {
        match (self.frame.caller, self.entry()) {
            (None, Entry::Start(node)) => Phase::At(node),
            (None, Entry::Nowhere) => Phase::Final,
            _ => Phase::Idle,
        }
    }

    /// The transitions by which it gets a token.
    pub fn beginnings(&mut self) -> Vec<Transition> {
        let transition = match (self.entry(), self.shared.call) {
            (Entry::Branch(edge), _) => {
                let transition = Transition::to(Phase::Branch(edge))
                    .receiving(self.shared.forks[&self.game.activity[edge].source]);
                let (copy, busy) = (
                    self.this_process().copy,
                    self.shared.busy.get(&self.this_process().thread),
                );
                match busy {
                    // The first process that is free takes the token.
                    Some(busy) => transition
                        .when(Case::of_texts(
                            (0..copy).map(|other| format!("{busy}[{other}]")),
                        ))
                        .with_updates([format!("{busy}[{copy}] = true")]),
                    None => transition,
                }
            }
            (Entry::Objects(node), _) => self
                .start_on_objects(node)
                .with_updates(self.shared.add_tokens(1)),
            (Entry::Start(node), Some((call, _))) => Transition::to(Phase::At(node))
                .receiving(call)
                .with_event(Event::Enter(node, None))
                .with_updates(self.shared.add_tokens(1)),
            (Entry::Nowhere, Some((call, _))) => Transition::to(Phase::Returning).receiving(call),
            (_, None) => return Vec::new(),
        };
        vec![transition]
    }

    /// Marks the process as free, if the transition leaves it idle.
    pub fn freeing(&self, transition: Transition) -> Transition {
        let busy = self
            .shared
            .busy
            .get(&self.this_process().thread)
            .filter(|_| transition.target == Phase::Idle);
        transition
            .with_updates(busy.map(|busy| format!("{busy}[{}] = false", self.this_process().copy)))
    }

    pub fn fork(&self, node: NodeId) -> Vec<Transition> {
        let edges = self.game.outgoing(node);
        let kept = edges
            .iter()
            .find(|edge| !self.threads.branches.contains_key(*edge));
        let kept = *kept.expect("the token keeps to one edge of a fork");
        let pools = edges
            .iter()
            .filter_map(|edge| self.shared.busy.get(self.threads.branches.get(edge)?));
        let full = pools.map(|busy| {
            let copies = (0..self.plan.processes.tokens).map(|copy| format!("{busy}[{copy}]"));
            format!("({})", Vec::from_iter(copies).join(" && "))
        });
        let full: Vec<_> = full.collect();
        let transition = Transition::to(Phase::Branch(kept))
            .when(Case::of_texts(full.iter().map(|full| format!("!{full}"))))
            .sending(self.shared.forks[&node])
            .with_updates(self.shared.add_tokens(edges.len() as isize - 1));
        let crowded = full.into_iter().map(|full| {
            Transition::to(Phase::Crowded(node, Shortage::Tokens)).when(Case::of_texts([full]))
        });
        [transition].into_iter().chain(crowded).collect()
    }

    pub fn count(&self, edge: EdgeId) -> Vec<Transition> {
        let (counter, most) = &self.shared.counters[&edge];
        let transition =
            Transition::to(self.without_token()).with_updates([format!("{counter}++")]);
        if self.threads.counts_one(edge) {
            return vec![transition];
        }
        let crowded = Transition::to(Phase::Crowded(
            self.game.activity[edge].target,
            Shortage::Tokens,
        ));
        vec![
            transition.when(Case::of_texts([format!("{counter} < {most}")])),
            crowded.when(Case::of_texts([format!("{counter} == {most}")])),
        ]
    }

    pub fn gather(&self, node: NodeId) -> Vec<Transition> {
        let edges = self.game.incoming(node);
        let counters: Vec<_> = edges
            .iter()
            .filter_map(|edge| Some(&self.shared.counters.get(edge)?.0))
            .collect();
        if counters.len() + 1 < self.game.ports(node) {
            return Vec::new();
        }
        let is_bar =
            self.game.activity[node].kind == NodeKind::Join && !self.objects.awaits_objects(node);
        let transition = Transition::to(if is_bar {
            Phase::Done(node)
        } else {
            Phase::At(node)
        })
        .when(Case::of_texts(
            counters.iter().map(|counter| format!("{counter} > 0")),
        ))
        .sending(self.shared.joins[&node])
        .with_updates(counters.iter().map(|counter| format!("{counter}--")))
        .with_updates(self.shared.add_tokens(-(counters.len() as isize)));
        vec![transition]
    }

    /// The transition that ends the token. With the last token, the activity ends too.
    pub fn end_token(&self) -> Transition {
        match self.threads.list.len() {
            1 => Transition::to(self.ended()).with_updates(self.shared.stores.clear.clone()),
            _ => Transition::to(self.without_token())
                .with_updates(self.shared.add_tokens(-1))
                .with_updates(self.forwarding("--")),
        }
    }

    /// The activity ends when it has no token left, and no objects that make a node run.
    pub fn last_token(&self) -> Vec<Transition> {
        let transition = |(live, empty): &(String, ChannelId)| {
            Transition::to(self.ended())
                .when(Case::of_texts(
                    [format!("{live} == 0")]
                        .into_iter()
                        .chain(self.none_starts(|_| true)),
                ))
                .sending(*empty)
                .with_updates(self.shared.stores.clear.clone())
        };
        self.shared.live.iter().map(transition).collect()
    }

    /// The token has reached a final node.
    pub fn end_activity(&self) -> Transition {
        let transition = match self.is_main() {
            true => Transition::to(self.ended()).with_updates(self.shared.resets().filter(|_| {
                self.threads.aborts || self.shared.live.is_some() || self.objects.computes
            })),
            false => Transition::to(Phase::Idle),
        };
        Transition {
            channel: self.shared.stop.map(|stop| (stop, true)),
            ..transition
        }
    }

    /// The transitions by which the end of this activity, or of one that has called it, removes the
    /// token.
    pub fn stops(&self, phase: &Phase) -> Vec<Transition> {
        if matches!(phase, Phase::Idle | Phase::Final | Phase::Crowded(..)) {
            return Vec::new();
        }
        let transition = |&frame: &FrameId| {
            let target = match self.is_main() && frame == self.this_process().frame {
                true if *phase == Phase::Returning || !self.shared.stops_aside => return None,
                true => self.ended(),
                false => Phase::Idle,
            };
            let resets = self.shared.resets().filter(|_| self.is_main());
            Some(
                Transition::to(target)
                    .receiving(self.all_shared[frame].stop?)
                    .with_updates(resets),
            )
        };
        self.frame
            .aborting_frames
            .iter()
            .filter_map(transition)
            .collect()
    }

    /// What the processes of the activity that a node calls share, if it is a call.
    pub fn callee(&self, node: NodeId) -> Option<&'b Shared> {
        let processes = self.plan.processes;
        let callee = *processes.callees.get(&NodeRef::new(self.activity, node))?;
        Some(&self.all_shared[processes.calls[&(self.process, callee)]])
    }

    /// The channels to call the node's activity and to hear of its end, if it is a call.
    pub fn call_channels(&self, node: NodeId) -> Option<(ChannelId, ChannelId)> {
        self.callee(node)?.call
    }

    pub fn await_return(&self, node: NodeId) -> Vec<Transition> {
        let transition = |(_, back)| {
            Transition::to(Phase::Done(node))
                .receiving(back)
                .with_event(Event::Remark(node, "returns"))
        };
        self.call_channels(node)
            .map(transition)
            .into_iter()
            .collect()
    }

    pub fn returning(&self) -> Vec<Transition> {
        let transition = |(_, back)| Transition::to(Phase::Final).sending(back);
        self.shared.call.map(transition).into_iter().collect()
    }
}
