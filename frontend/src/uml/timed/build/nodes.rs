//! What a token does at each kind of node, and how it waits for a time.

use super::{Builder, Exits, Result};
use crate::uml::timed::automaton::{Event, Exchange, Phase, Stay, Update, Way};
use crate::uml::timed::condition::{Amount, Case, ClockTest, Data};
use crate::uml::timed::labels::Wait;
use crate::uml::{EdgeId, NodeId, NodeKind};

/// What a trace says where a token is stuck.
pub(super) const STUCK: &str = "no enabled edge";

/// A wait, as a process carries it out.
pub(super) struct Timer {
    /// On arrival.
    pub updates: Vec<Update>,
    /// While waiting.
    pub limit: Option<ClockTest>,
    /// To go on.
    pub due: ClockTest,
    pub shown: Option<usize>,
    is_exact: bool,
    takes_time: bool,
}

impl Timer {
    /// The way, once the time has come.
    pub fn expiring(&self, mut way: Way) -> Way {
        way.shown.extend(self.shown);
        way.when(Case::of_clocks(vec![self.due.clone()]))
    }

    fn exits(&self, way: Way) -> Exits {
        let invariant = Case::of_clocks(Vec::from_iter(self.limit.clone()));
        let stay = match self.is_exact {
            true => Stay::Until(invariant, self.takes_time),
            false => Stay::While(invariant),
        };
        (stay, vec![self.expiring(way)])
    }
}

impl Builder<'_> {
    pub fn work(&mut self, node: NodeId) -> Result<Exits> {
        let label = &self.labels.nodes[node.index()];
        let done = Way::to(Phase::Done(node));
        let ways = match &self.game.activity[node].kind {
            NodeKind::Send { signal } => {
                let way = self.exchange(done, node, signal, true);
                let stay = if way.channel.is_some() {
                    Stay::Blocked
                } else {
                    Stay::Instant
                };
                return Ok((stay, vec![way]));
            }
            NodeKind::Accept { .. } => {
                let ways = self.acceptances(&done, node);
                return Ok((waiting_for(&ways, Vec::new()), ways));
            }
            _ if let Some((call, _)) = self.call_channels(node) => {
                vec![Way::to(Phase::Calling(node)).sending(call)]
            }
            _ if let Some(wait) = &label.wait => {
                let way = Way {
                    updates: self.timer(wait, 0).updates,
                    ..Way::to(Phase::Timing(node))
                };
                let mut ways = self.guarded(node, &label.condition(), &way)?;
                ways.extend(self.stuck(node, label.condition())?);
                ways
            }
            _ if !label.effects.is_empty() => vec![done.with_effects(&label.effects)],
            _ => self.leave(node)?,
        };
        Ok((Stay::Instant, ways))
    }

    /// The way, for each signal that the node accepts.
    pub fn acceptances(&self, way: &Way, node: NodeId) -> Vec<Way> {
        let NodeKind::Accept { signals } = &self.game.activity[node].kind else {
            return Vec::new();
        };
        signals
            .iter()
            .map(|signal| self.exchange(way.clone(), node, signal, false))
            .collect()
    }

    fn exchange(&self, way: Way, node: NodeId, name: &str, sends: bool) -> Way {
        let signal = self.plan.signals.number(name);
        let channel = self.plan.signals.list[signal]
            .channel
            .map(|channel| (channel.index(), sends));
        Way {
            channel,
            ..way.telling(Event::Signal(node, Exchange { signal, sends }))
        }
    }

    pub fn timing(&mut self, node: NodeId) -> Exits {
        let wait = self.labels.nodes[node.index()].wait.as_ref();
        let way = Way::to(Phase::Done(node)).telling(Event::Say(node, "the time has come"));
        self.timer(wait.expect("only a time event is timed"), 0)
            .exits(way)
    }

    pub fn waiting(&mut self, edge: EdgeId) -> Exits {
        let wait = self.labels.edges[edge.index()].wait.as_ref();
        self.timer(wait.expect("only an edge with a wait is waited at"), 0)
            .exits(self.cross(edge))
    }

    /// `after` uses a clock of the process, so that the user's runs on. A time that depends on
    /// variables is computed on arrival, and kept in the given slot.
    pub fn timer(&mut self, wait: &Wait, slot: usize) -> Timer {
        let mut updates = Vec::new();
        let clock = wait.clock.clone().unwrap_or_else(|| {
            let timer = self.local("clock", "waited");
            updates.push(Update::Own(format!("{timer} = 0"), Vec::new()));
            Data::own(timer)
        });
        let (least, most) = match &wait.least {
            Amount::Fixed(_) => (wait.least.clone(), wait.most.clone()),
            Amount::Varying(data) => {
                let due = self.local("int[0,1000000000]", &format!("due{slot}"));
                updates.push(Update::Own(
                    format!("{due} = {}", data.text),
                    data.reads.clone(),
                ));
                let due = Amount::Varying(Data::own(due));
                (due.clone(), Some(due))
            }
        };
        let test = |relation, bound| ClockTest {
            clock: clock.clone(),
            relation,
            bound,
        };
        Timer {
            updates,
            is_exact: most.as_ref() == Some(&least),
            takes_time: wait.clock.is_none()
                && matches!(least, Amount::Fixed(time) if time > 0.into()),
            limit: most.map(|most| test("<=", most)),
            due: test(">=", least),
            shown: wait.shown,
        }
    }
}

/// How a token stays while it waits for these ways, within these limits.
pub(super) fn waiting_for(ways: &[Way], limits: Vec<ClockTest>) -> Stay {
    match ways.iter().all(|way| way.channel.is_some()) {
        true => Stay::Blocked,
        false => Stay::While(Case::of_clocks(limits)),
    }
}
