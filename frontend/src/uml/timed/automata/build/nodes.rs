//! What a token does at each kind of node, and how it waits for a time.

use super::{Builder, Exits, Result};
use crate::uml::timed::automata::automaton::{Event, Phase, Sojourn, Transition, Update};
use crate::uml::timed::labels::condition::{Amount, Case, ClockTest, Data};
use crate::uml::timed::labels::label::Wait;
use crate::uml::timed::labels::symbols::SymbolId;
use crate::uml::{EdgeId, NodeId};

/// What a trace says where a token is stuck.
pub(super) const STUCK: &str = "no enabled edge";

/// A wait, as a process carries it out.
pub(super) struct Timer {
    /// The updates on arrival.
    pub updates: Vec<Update>,
    /// The invariant while waiting.
    pub limit: Option<ClockTest>,
    /// The guard that ends the wait.
    pub due: ClockTest,
    pub shown: Option<SymbolId>,
    is_exact: bool,
    takes_time: bool,
}

impl Timer {
    /// The transition, once the time has come.
    pub fn expiring(&self, mut transition: Transition) -> Transition {
        transition.shown.extend(self.shown);
        transition.when(Case::of_clocks(vec![self.due.clone()]))
    }

    fn exits(&self, transition: Transition) -> Exits {
        let invariant = Case::of_clocks(Vec::from_iter(self.limit.clone()));
        let sojourn = match self.is_exact {
            true => Sojourn::Until(invariant, self.takes_time),
            false => Sojourn::While(invariant),
        };
        (sojourn, vec![self.expiring(transition)])
    }
}

impl Builder<'_> {
    pub fn work(&mut self, node: NodeId) -> Result<Exits> {
        let label = &self.labels.nodes[node.index()];
        let done = Transition::to(Phase::Done(node));
        let transitions = match label.signals.first() {
            Some(used) if used.sends => return Ok(self.prepare(node, used)),
            Some(used) => {
                let transitions = self.acceptances(&done, node);
                // A parameter that nobody gives has its value from the start.
                let signal = &self.plan.signals[used.signal];
                if !(signal.parameter && signal.open && !signal.is_external) {
                    return Ok((waiting_for(&transitions, Vec::new()), transitions));
                }
                transitions
            }
            _ if let Some((call, _)) = self.call_channels(node) => {
                vec![self.with_arguments(Transition::to(Phase::Calling(node)).sending(call), node)]
            }
            _ if let Some(transition) = self.take_argument(node) => vec![transition],
            _ if let Some(wait) = &label.wait => {
                let transition = Transition {
                    updates: self.timer(wait, 0).updates,
                    ..Transition::to(Phase::Timing(node))
                };
                let mut transitions = self.guarded(node, &label.condition(), &transition)?;
                transitions.extend(self.stuck(node, label.condition())?);
                transitions
            }
            _ if !label.effects.is_empty() => vec![done.with_effects(&label.effects)],
            _ => self.leave(node)?,
        };
        Ok((Sojourn::Instant, transitions))
    }

    pub fn timing(&mut self, node: NodeId) -> Exits {
        let wait = self.labels.nodes[node.index()].wait.as_ref();
        let transition =
            Transition::to(Phase::Done(node)).with_event(Event::Remark(node, "the time has come"));
        self.timer(wait.expect("only a time event is timed"), 0)
            .exits(transition)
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

/// How a token stays while it waits for these transitions, within these limits.
pub(super) fn waiting_for(transitions: &[Transition], limits: Vec<ClockTest>) -> Sojourn {
    match transitions
        .iter()
        .all(|transition| transition.channel.is_some())
    {
        true => Sojourn::Blocked,
        false => Sojourn::While(Case::of_clocks(limits)),
    }
}
