//! Says why a state has no action, or cannot wait.

use num_traits::Zero;

use super::actions::Role;
use super::delays::Delays;
use super::interpreter::Interpreter;
use super::offer::{Label, Offer};
use super::stay::{Stay, locations};
use crate::network::{EdgeId, ProcessId, Urgency};
use crate::trace::{DisabledEdge, State, Time};

impl Stay<'_> {
    /// Why each edge out of the current locations cannot be taken. The state is deadlocked.
    pub fn disabled_edges(&self) -> Vec<DisabledEdge> {
        let (delays, synchronisations) =
            (self.delays(), self.synchronisations().collect::<Vec<_>>());
        let disabled = |(process, edge)| DisabledEdge {
            process,
            edge,
            reason: self.reason(process, edge, &delays, &synchronisations),
        };
        self.outgoing().map(disabled).collect()
    }

    /// Whether the guard of an edge out of the current locations holds now, for some selection.
    pub fn is_guard_true(&self, process: ProcessId, edge: EdgeId) -> bool {
        let mut offers = self
            .instances(process, edge)
            .filter_map(|it| self.offer(&it).ok()?);
        offers.any(|it| self.enabled(&it).contains(Time::zero()))
    }

    /// The processes that keep the state from waiting this long: by their invariants, by their
    /// urgent locations, or by being ready to send on an urgent channel.
    pub fn holding_back(&self, delay: Time) -> Vec<ProcessId> {
        let is_urgent = |offer: &&Offer| matches!(offer.label, Label::Send(it) if self.network.channels[it.index()].urgent);
        let offers = self
            .offers()
            .iter()
            .filter(|_| self.has_urgent_synchronisation());
        let senders = Vec::from_iter(offers.filter(is_urgent).map(|it| it.edge.process));
        let holds_back = |&process: &ProcessId| {
            let location = self.location(process);
            let alone = Stay::under(self.network, self.arithmetic, self.state, [location]);
            location.urgency != Urgency::Normal
                || senders.contains(&process)
                || alone.is_ok_and(|it| !it.keeps_invariant(delay))
        };
        let processes = (0..self.state.locations.len() as u32).map(ProcessId);
        processes.filter(holds_back).collect()
    }

    /// The obstacle met by the instance of the edge that gets furthest.
    fn reason(
        &self,
        id: ProcessId,
        edge: EdgeId,
        delays: &Delays,
        synchronisations: &[Vec<Role>],
    ) -> String {
        let is_own = |offer: &&Offer| (offer.edge.process, offer.edge.edge) == (id, edge);
        let own: Vec<&Offer> = self.offers().iter().filter(is_own).collect();
        let ready: Vec<&Offer> = (own.iter().copied())
            .filter(|offer| !self.enabled(offer).and(delays).is_empty())
            .collect();
        if own.is_empty() {
            let mut instances = self.instances(id, edge);
            return match instances.find_map(|instance| self.offer(&instance).err()) {
                Some(fault) => format!("its evaluation is invalid: {fault}"),
                None => "its guard is false".into(),
            };
        }
        if own.iter().all(|offer| self.enabled(offer).is_empty()) {
            return "its clock guard is false, and waiting does not make it true".into();
        }
        if ready.is_empty() {
            return "time cannot pass until its clock guard is true".into();
        }
        let synchronisations: Vec<_> = (synchronisations.iter())
            .filter_map(|roles| {
                let part = roles.iter().position(|it| it.offers.iter().any(is_own))?;
                let mut roles = roles.clone();
                roles[part].offers.retain(is_own);
                roles[part].optional = false;
                Some(roles)
            })
            .collect();
        let first = |judge| {
            synchronisations
                .iter()
                .find_map(|it| self.choose(it, delays, judge))
        };
        let arrival = |offers: &[&Offer], at: &Delays| {
            (self.respects_commitment(offers)).then(|| self.failed_arrival(offers, at))
        };
        let commitment = |_: &[&Offer], _: &Delays| Some(self.commitment());
        (first(&arrival).or_else(|| first(&commitment))).unwrap_or_else(|| self.no_partner(&ready))
    }

    fn no_partner(&self, ready: &[&Offer]) -> String {
        const NAMED: usize = 3;
        let mut names = Vec::new();
        for offer in ready {
            if let Label::Send(channel) | Label::Receive(channel) = offer.label {
                let name = self.network.channels[channel.index()].name.as_str();
                if names.len() <= NAMED && !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        if let Some(more) = names.get_mut(NAMED) {
            *more = "its other channels";
        }
        let names = names.join(" or ");
        match ready[0].label {
            Label::Send(_) => format!("no process can receive on {names}"),
            Label::Receive(_) => format!("no process can send on {names}"),
            _ => "the processes that it synchronises with cannot join".into(),
        }
    }

    fn commitment(&self) -> String {
        let committed = locations(self.network, self.state)
            .position(|location| location.urgency == Urgency::Committed);
        let name = self.name(self.state, committed);
        format!("{name} is committed, and must be left first")
    }

    fn failed_arrival(&self, offers: &[&Offer], at: &Delays) -> String {
        let effect = match self.effect(offers) {
            Ok(effect) => effect,
            Err(fault) => return format!("its update is invalid: {fault}"),
        };
        let mut remaining = at.clone();
        let broken = locations(self.network, &effect.state).position(|location| {
            let mut interpreter =
                Interpreter::new(self.network, self.arithmetic, &[], &effect.state.variables);
            let invariant = interpreter.condition(&location.invariant, &|_| None, &mut Vec::new());
            let holds = invariant.map_or(Delays::NONE, |it| self.when(&it, &effect.sets));
            remaining = remaining.and(&holds);
            remaining.is_empty()
        });
        let name = self.name(&effect.state, broken);
        format!("the invariant of {name} would be false afterwards")
    }

    /// The name of the location that a process is in.
    fn name(&self, state: &State, process: Option<usize>) -> String {
        process.map_or("a location".into(), |index| {
            let process = &self.network.processes[index];
            let location = &process.locations[state.locations[index].index()];
            format!("{}.{}", process.name, location.name)
        })
    }
}
