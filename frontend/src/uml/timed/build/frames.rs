//! How the processes of an activity start, fork, join and end.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::Builder;
use crate::uml::semantics::Exit;
use crate::uml::timed::automaton::{Channel, ChannelKind, Counter, Event, Net, Phase, Way};
use crate::uml::timed::cast::{Cast, Frame, Role};
use crate::uml::timed::condition::Case;
use crate::uml::timed::names::Names;
use crate::uml::timed::strands::Entry;
use crate::uml::{EdgeId, NodeId, NodeKind};

/// The channels and variables that the processes of one frame share.
#[derive(Default)]
pub(super) struct Wiring {
    /// For a called activity: to start it, and to say that it has ended.
    call: Option<(usize, usize)>,
    stop: Option<usize>,
    /// Whether a strand other than the main one has a final node.
    stops_aside: bool,
    /// If tokens can end one by one: their number, and the channel to notice that none is left.
    live: Option<(String, usize)>,
    forks: HashMap<NodeId, usize>,
    joins: HashMap<NodeId, usize>,
    /// Each with its greatest value.
    counters: BTreeMap<EdgeId, (String, usize)>,
    /// For each strand that is not single, the array that tells which of its processes run.
    busy: HashMap<usize, String>,
}

impl Wiring {
    pub fn new(cast: &Cast, frame: &Frame, net: &mut Net, names: &mut Names) -> Self {
        let (game, strands) = (&cast.games[frame.activity], &cast.strands[frame.activity]);
        let mut name = |what: &str| {
            names.fresh_for_labels(&format!("{}_{what}", cast.roles[frame.main()].name))
        };
        let mut channel = |name, kind| {
            net.channels.push(Channel { name, kind });
            net.channels.len() - 1
        };
        let mut wiring = Self::default();
        if frame.caller.is_some() {
            wiring.call = Some((
                channel(name("call"), ChannelKind::Broadcast),
                channel(name("return"), ChannelKind::Handshake),
            ));
        }
        wiring.stop = strands
            .aborts
            .then(|| channel(name("stop"), ChannelKind::Stop));
        let mut can_end = false;
        for (index, strand) in strands.list.iter().enumerate() {
            for &node in &strand.nodes {
                wiring.stops_aside |= index > 0 && game.exit(node) == Exit::EndActivity;
                can_end |= game.exit(node) == Exit::EndToken;
                if game.is_fork(node) {
                    wiring
                        .forks
                        .entry(node)
                        .or_insert_with(|| channel(name("fork"), ChannelKind::Broadcast));
                }
                if game.is_join(node) {
                    wiring
                        .joins
                        .entry(node)
                        .or_insert_with(|| channel(name("join"), ChannelKind::Hurry));
                }
            }
            if !strand.single {
                let busy = name("busy");
                net.declarations
                    .push(format!("bool {busy}[{}];", cast.tokens));
                wiring.busy.insert(index, busy);
            }
        }
        if can_end && strands.list.len() > 1 {
            let live = name("tokens");
            let initial = if frame.caller.is_some() {
                0
            } else {
                game.starts.len()
            };
            net.declarations.push(format!("int {live} = {initial};"));
            wiring.live = Some((live, channel(name("empty"), ChannelKind::Hurry)));
        }
        for (&edge, sources) in BTreeMap::from_iter(&strands.counted) {
            let counter = name("arrived");
            let most = if strands.counts_one(edge) {
                1
            } else {
                cast.tokens.max(sources.len())
            };
            net.declarations.push(format!("int[0,{most}] {counter};"));
            net.counters.push(Counter {
                name: counter.clone(),
                activity: frame.activity,
                join: game.activity[edge].target,
            });
            wiring.counters.insert(edge, (counter, most));
        }
        wiring
    }

    fn add_tokens(&self, count: isize) -> Option<String> {
        let sign = if count < 0 { '-' } else { '+' };
        (self.live.as_ref()).map(|(live, _)| format!("{live} {sign}= {}", count.abs()))
    }

    fn resets(&self) -> impl Iterator<Item = String> {
        let names = self.counters.values().chain(&self.live);
        names.map(|(name, _)| format!("{name} = 0"))
    }
}

impl Builder<'_> {
    fn role(&self) -> &Role {
        &self.plan.cast.roles[self.process]
    }

    fn entry(&self) -> Entry {
        self.strands.list[self.role().strand].entry
    }

    fn is_main(&self) -> bool {
        self.role().strand == 0
    }

    /// Where the main process goes when the activity ends.
    fn ended(&self) -> Phase {
        match self.frame.caller {
            Some(_) => Phase::Returning,
            None => Phase::Final,
        }
    }

    /// Where the process goes when its token has gone.
    fn vacant(&self) -> Phase {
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

    /// The ways in which it gets a token.
    pub fn beginnings(&self) -> Vec<Way> {
        let way = match (self.entry(), self.wiring.call) {
            (Entry::Branch(edge), _) => {
                let way = Way::to(Phase::Branch(edge))
                    .receiving(self.wiring.forks[&self.game.activity[edge].source]);
                let (copy, busy) = (self.role().copy, self.wiring.busy.get(&self.role().strand));
                match busy {
                    // The first process that is free takes the token.
                    Some(busy) => way
                        .when(Case::of_texts(
                            (0..copy).map(|other| format!("{busy}[{other}]")),
                        ))
                        .doing([format!("{busy}[{copy}] = true")]),
                    None => way,
                }
            }
            (Entry::Start(node), Some((call, _))) => Way::to(Phase::At(node))
                .receiving(call)
                .telling(Event::Enter(node, None))
                .doing(self.wiring.add_tokens(1)),
            (Entry::Nowhere, Some((call, _))) => Way::to(Phase::Returning).receiving(call),
            (_, None) => return Vec::new(),
        };
        vec![way]
    }

    /// Marks the process as free, if the way leaves it idle.
    pub fn freeing(&self, way: Way) -> Way {
        let busy = self
            .wiring
            .busy
            .get(&self.role().strand)
            .filter(|_| way.target == Phase::Idle);
        way.doing(busy.map(|busy| format!("{busy}[{}] = false", self.role().copy)))
    }

    pub fn fork(&self, node: NodeId) -> Vec<Way> {
        let edges = self.game.outgoing(node);
        let kept = edges
            .iter()
            .find(|edge| !self.strands.branches.contains_key(*edge));
        let kept = *kept.expect("the token keeps to one edge of a fork");
        let pools = edges
            .iter()
            .filter_map(|edge| self.wiring.busy.get(self.strands.branches.get(edge)?));
        let full = pools.map(|busy| {
            let copies = (0..self.plan.cast.tokens).map(|copy| format!("{busy}[{copy}]"));
            format!("({})", Vec::from_iter(copies).join(" && "))
        });
        let full: Vec<_> = full.collect();
        let way = Way::to(Phase::Branch(kept))
            .when(Case::of_texts(full.iter().map(|full| format!("!{full}"))))
            .sending(self.wiring.forks[&node])
            .doing(self.wiring.add_tokens(edges.len() as isize - 1));
        let crowded = full
            .into_iter()
            .map(|full| Way::to(Phase::Crowded(node)).when(Case::of_texts([full])));
        [way].into_iter().chain(crowded).collect()
    }

    pub fn count(&self, edge: EdgeId) -> Vec<Way> {
        let (counter, most) = &self.wiring.counters[&edge];
        let way = Way::to(self.vacant()).doing([format!("{counter}++")]);
        if self.strands.counts_one(edge) {
            return vec![way];
        }
        let crowded = Way::to(Phase::Crowded(self.game.activity[edge].target));
        vec![
            way.when(Case::of_texts([format!("{counter} < {most}")])),
            crowded.when(Case::of_texts([format!("{counter} == {most}")])),
        ]
    }

    pub fn gather(&self, node: NodeId) -> Vec<Way> {
        let edges = self.game.incoming(node);
        let counters: Vec<_> = edges
            .iter()
            .filter_map(|edge| Some(&self.wiring.counters.get(edge)?.0))
            .collect();
        if counters.len() + 1 < self.game.ports(node) {
            return Vec::new();
        }
        let is_bar = self.game.activity[node].kind == NodeKind::Join;
        let way = Way::to(if is_bar {
            Phase::Done(node)
        } else {
            Phase::At(node)
        })
        .when(Case::of_texts(
            counters.iter().map(|counter| format!("{counter} > 0")),
        ))
        .sending(self.wiring.joins[&node])
        .doing(counters.iter().map(|counter| format!("{counter}--")))
        .doing(self.wiring.add_tokens(-(counters.len() as isize)));
        vec![way]
    }

    /// The token ends, and with the last one the activity does.
    pub fn end_token(&self) -> Way {
        match self.strands.list.len() {
            1 => Way::to(self.ended()),
            _ => Way::to(self.vacant()).doing(self.wiring.add_tokens(-1)),
        }
    }

    pub fn last_token(&self) -> Vec<Way> {
        let way = |(live, empty): &(String, usize)| {
            Way::to(self.ended())
                .when(Case::of_texts([format!("{live} == 0")]))
                .sending(*empty)
        };
        self.wiring.live.iter().map(way).collect()
    }

    /// The token has reached a final node.
    pub fn end_activity(&self) -> Way {
        let way = match self.is_main() {
            true => Way::to(self.ended()).doing(
                self.wiring
                    .resets()
                    .filter(|_| self.strands.aborts || self.wiring.live.is_some()),
            ),
            false => Way::to(Phase::Idle),
        };
        Way {
            channel: self.wiring.stop.map(|stop| (stop, true)),
            ..way
        }
    }

    /// The ways in which the end of this activity, or of one that has called it, removes the token.
    pub fn stops(&self, phase: &Phase) -> Vec<Way> {
        if matches!(phase, Phase::Idle | Phase::Final | Phase::Crowded(_)) {
            return Vec::new();
        }
        let way = |&frame: &usize| {
            let target = match self.is_main() && frame == self.role().frame {
                true if *phase == Phase::Returning || !self.wiring.stops_aside => return None,
                true => self.ended(),
                false => Phase::Idle,
            };
            let resets = self.wiring.resets().filter(|_| self.is_main());
            Some(
                Way::to(target)
                    .receiving(self.wirings[frame].stop?)
                    .doing(resets),
            )
        };
        self.frame.stoppers.iter().filter_map(way).collect()
    }

    /// The channels to call the node's activity and to hear of its end, if it is a call.
    pub fn call_channels(&self, node: NodeId) -> Option<(usize, usize)> {
        let callee = *self.plan.cast.callees.get(&(self.activity, node))?;
        self.wirings[self.plan.cast.calls[&(self.process, callee)]].call
    }

    pub fn await_return(&self, node: NodeId) -> Vec<Way> {
        let way = |(_, back)| {
            Way::to(Phase::Done(node))
                .receiving(back)
                .telling(Event::Say(node, "returns"))
        };
        self.call_channels(node).map(way).into_iter().collect()
    }

    pub fn returning(&self) -> Vec<Way> {
        let way = |(_, back)| Way::to(Phase::Final).sending(back);
        self.wiring.call.map(way).into_iter().collect()
    }
}
