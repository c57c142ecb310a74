//! The actions of a concrete state: who may move together, when, and with what effect.

use num_traits::Zero;

use super::condition::Condition;
use super::delays::Delays;
use super::interpreter::{ClockSet, Interpreter};
use super::offer::{Label, Offer};
use super::stay::{Stay, locations};
use crate::Fault;
use crate::limits::poll;
use crate::network::{
    ChannelId, Edge, EdgeId, ProcessId, Storage, Synchronisation, Urgency, Vector,
};
use crate::trace::{Move, State, Time};

/// A part in an action, and the offers that can play it.
#[derive(Clone)]
pub(super) struct Role<'o> {
    pub offers: Vec<&'o Offer>,
    /// The role stays empty when none of its offers is enabled.
    pub optional: bool,
}

/// The outcome of an action's updates.
pub(super) struct Effect {
    /// The new locations and variables, with no clocks.
    pub state: State,
    pub sets: Vec<ClockSet>,
}

/// Judges a choice of offers, given the delays after which just those are chosen.
pub(super) type Judge<'j, T> = &'j dyn Fn(&[&Offer], &Delays) -> Option<T>;

impl<'a> Stay<'a> {
    /// Waits, then takes the edges together. Gives the result and the assignments to clocks, or
    /// why that is not an action. The delay must be possible.
    pub fn act(&self, delay: Time, moves: &[Move]) -> Result<(State, Vec<ClockSet>), String> {
        let invalid = |fault: Fault| format!("an evaluation is invalid: {fault}");
        let offers = self.offers_of(moves)?.map_err(invalid)?;
        let offers: Vec<&Offer> = offers.iter().flatten().collect();
        if offers.len() < moves.len() || !offers.iter().all(|it| self.enabled(it).contains(delay)) {
            return Err("a guard is false".into());
        }
        if !self.synchronise(&offers, delay) {
            return Err("the edges do not form a whole synchronisation".into());
        }
        if !self.respects_commitment(&offers) {
            return Err("a process in a committed location must move first".into());
        }
        let effect = self.effect(&offers).map_err(invalid)?;
        if (self
            .arrives(&effect, &Delays::exactly(delay))
            .map_err(invalid)?)
        .is_empty()
        {
            return Err("an invariant is false afterwards".into());
        }
        if self.is_outranked(self.priority(&offers), delay) {
            return Err("an action of higher priority is possible".into());
        }
        let Effect { mut state, sets } = effect;
        state.clocks = self.after(delay).clocks;
        for set in &sets {
            let from = set.from.map(|from| state.clocks[from.index()]);
            state.clocks[set.clock.index()] = from.unwrap_or_default() + i128::from(set.offset);
        }
        Ok((state, sets))
    }

    /// The invalid evaluation that trying these edges now runs into, or why there is none.
    pub fn fault_of(&self, moves: &[Move]) -> Result<Fault, String> {
        let offers = match self.offers_of(moves)? {
            Ok(offers) => offers,
            Err(fault) => return Ok(fault),
        };
        let enabled = |offer: &&Offer| self.enabled(offer).contains(Time::zero());
        let offers: Vec<&Offer> = offers.iter().flatten().filter(enabled).collect();
        if offers.len() < moves.len() {
            return Err("a guard is false before the invalid evaluation".into());
        }
        let now = Delays::exactly(Time::zero());
        let tried = self.effect(&offers).and_then(|it| self.arrives(&it, &now));
        tried.err().ok_or("every evaluation is valid".into())
    }

    /// The possible delays after which no action is possible any more. Priorities play no part,
    /// as only an action can block another.
    pub fn deadlocked(&self) -> Delays {
        let mut remaining = self.delays();
        for roles in self.synchronisations() {
            while let Some(acts) = self.choose(&roles, &remaining, &|it, at| self.possible(it, at))
            {
                remaining = remaining.and(&acts.later());
            }
        }
        remaining
    }

    pub(super) fn has_urgent_synchronisation(&self) -> bool {
        let channels = &self.network.channels;
        let is_urgent = |offer: &&Offer| match offer.label {
            Label::Send(channel) => channels[channel.index()].urgent,
            _ => false,
        };
        let now = Delays::exactly(Time::zero());
        channels.iter().any(|channel| channel.urgent)
            && (self.offers().iter().filter(is_urgent))
                .filter_map(|sender| self.roles_led_by(sender, self.offers()))
                .any(|roles| self.choose(&roles, &now, &|_, _| Some(())).is_some())
    }

    pub(super) fn enabled(&self, offer: &Offer) -> Delays {
        self.when(&offer.guard, &[])
    }

    /// The offers of all processes. An edge whose guard or channel is invalid makes none.
    pub(super) fn offers(&self) -> &[Offer] {
        self.offers.get_or_init(|| {
            (self.outgoing())
                .flat_map(|(process, edge)| self.instances(process, edge))
                .filter_map(|edge| self.offer(&edge).ok().flatten())
                .collect()
        })
    }

    /// Those of the offers that receive on a channel. The guards of no others are evaluated.
    fn receptions(&self, channel: ChannelId) -> Vec<Offer> {
        let (mut receptions, mut interpreter) = (Vec::new(), self.interpreter());
        for (process, id) in self.outgoing() {
            let edge = self.edge(process, id);
            let Synchronisation::Receive(place) = &edge.synchronisation else {
                continue;
            };
            self.each_selection(edge, |selection| {
                interpreter.restart();
                interpreter.select(&edge.select, selection);
                if interpreter.channel(place).is_ok_and(|it| it == channel) {
                    let (edge, selection) = (id, selection.to_vec());
                    receptions.extend(
                        self.offer(&Move {
                            process,
                            edge,
                            selection,
                        })
                        .ok()
                        .flatten(),
                    );
                }
            });
        }
        receptions
    }

    /// The edges out of the current locations.
    pub(super) fn outgoing(&self) -> impl Iterator<Item = (ProcessId, EdgeId)> {
        let processes = self.network.processes.iter().zip(&self.state.locations);
        processes.zip(0..).flat_map(|((process, current), id)| {
            (process.edges.iter().zip(0..))
                .filter(move |(edge, _)| edge.source == *current)
                .map(move |(_, edge)| (ProcessId(id), EdgeId(edge)))
        })
    }

    /// The roles of each action that the current locations allow.
    pub(super) fn synchronisations(&self) -> impl Iterator<Item = Vec<Role<'_>>> {
        let led = self
            .offers()
            .iter()
            .filter_map(|it| self.roles_led_by(it, self.offers()));
        led.chain(self.network.vectors.iter().map(|it| self.roles_in(it)))
    }

    /// The first verdict of `judge` on a way to fill the roles after a delay in `within`.
    pub(super) fn choose<T>(&self, roles: &[Role], within: &Delays, judge: Judge<T>) -> Option<T> {
        let mut pending = vec![(0, Vec::new(), within.clone())];
        while let Some((next, chosen, delays)) = pending.pop() {
            poll();
            if delays.is_empty() {
                continue;
            }
            let Some(role) = roles.get(next) else {
                match (!chosen.is_empty()).then(|| judge(&chosen, &delays)) {
                    Some(Some(verdict)) => return Some(verdict),
                    _ => continue,
                }
            };
            let mut unfilled = delays.clone();
            for &offer in &role.offers {
                let enabled = self.enabled(offer);
                unfilled = unfilled.without(&enabled);
                let longer = [&chosen[..], &[offer]].concat();
                pending.push((next + 1, longer, delays.and(&enabled)));
            }
            if role.optional {
                pending.push((next + 1, chosen, unfilled));
            }
        }
        None
    }

    pub(super) fn respects_commitment(&self, offers: &[&Offer]) -> bool {
        let committed = Urgency::Committed;
        (offers.iter()).any(|offer| self.location(offer.edge.process).urgency == committed)
            || locations(self.network, self.state).all(|it| it.urgency != committed)
    }

    pub(super) fn effect(&self, offers: &[&Offer]) -> Result<Effect, Fault> {
        let mut state = State {
            locations: self.state.locations.clone(),
            variables: self.state.variables.clone(),
            clocks: Vec::new(),
        };
        let mut sets = Vec::new();
        for offer in offers {
            let edge = self.edge(offer.edge.process, offer.edge.edge);
            let mut interpreter =
                Interpreter::new(self.network, self.arithmetic, &[], &state.variables);
            interpreter.select(&edge.select, &offer.edge.selection);
            for update in &edge.update {
                interpreter.value(update)?;
            }
            sets.append(&mut interpreter.clock_sets);
            for (cell, value) in interpreter.written {
                if self.network.variables[cell.index()].storage != Storage::Local {
                    state.variables[cell.index()] = value;
                }
            }
            state.locations[offer.edge.process.index()] = edge.target;
        }
        Ok(Effect { state, sets })
    }

    /// Those of some delays after which the effect leaves every invariant true.
    pub(super) fn arrives(&self, effect: &Effect, within: &Delays) -> Result<Delays, Fault> {
        let invariant =
            self.evaluate(within, &effect.sets, |diagonals| {
                let invariants = locations(self.network, &effect.state).map(|it| &it.invariant);
                Interpreter::new(self.network, self.arithmetic, &[], &effect.state.variables)
                    .junction(invariants, false, diagonals, &mut Vec::new())
            })?;
        Ok(within.and(&self.when(&invariant, &effect.sets)))
    }

    /// The delays in `within` after which these enabled offers are an action, priorities aside.
    fn possible(&self, offers: &[&Offer], within: &Delays) -> Option<Delays> {
        self.respects_commitment(offers).then_some(())?;
        let arrives = self.arrives(&self.effect(offers).ok()?, within).ok();
        arrives.filter(|delays| !delays.is_empty())
    }

    /// The priority of an action: that of its channel, then that of its processes.
    pub(super) fn priority(&self, offers: &[&Offer]) -> (i32, Option<i32>) {
        let network = self.network;
        let channel = match offers.first().map(|offer| offer.label) {
            Some(Label::Send(channel)) => network.channels[channel.index()].priority,
            _ => network.default_priority,
        };
        let processes = offers.iter().map(|offer| offer.edge.process.index());
        let highest = processes.map(|it| network.processes[it].priority).max();
        (channel, highest)
    }

    fn is_outranked(&self, priority: (i32, Option<i32>), delay: Time) -> bool {
        let network = self.network;
        let any_higher = network.default_priority > priority.0
            || network.channels.iter().any(|it| it.priority > priority.0)
            || (network.processes.iter()).any(|it| Some(it.priority) > priority.1);
        let outranks = |offers: &[&Offer]| self.priority(offers) > priority;
        let may_outrank = |roles: &Vec<Role>| {
            let everyone = roles.iter().flat_map(|role| role.offers.iter().copied());
            outranks(&everyone.collect::<Vec<_>>())
        };
        let judge: Judge<_> = &|offers, at| outranks(offers).then(|| self.possible(offers, at))?;
        let now = Delays::exactly(delay);
        any_higher
            && (self.synchronisations().filter(may_outrank))
                .any(|it| self.choose(&it, &now, judge).is_some())
    }

    /// Whether these enabled offers, in this order, fill the roles of one action.
    fn synchronise(&self, offers: &[&Offer], delay: Time) -> bool {
        let fill = |roles: Vec<Role>| {
            let mut rest = offers.iter().peekable();
            let filled = roles.iter().all(|role| {
                let plays = |offer: &&&Offer| role.offers.iter().any(|it| it.edge == offer.edge);
                let idle = |offer: &&Offer| !self.enabled(offer).contains(delay);
                rest.next_if(plays).is_some() || role.optional && role.offers.iter().all(idle)
            });
            filled && rest.next().is_none()
        };
        match offers {
            [] => false,
            [first, ..] if matches!(first.label, Label::Event(_)) => {
                let involved = |vector: &&Vector| {
                    (vector.members.iter()).any(|member| {
                        member.process == first.edge.process
                            && Label::Event(member.event) == first.label
                    })
                };
                (self.network.vectors.iter().filter(involved)).any(|it| fill(self.roles_in(it)))
            }
            [first, ..] => {
                // Only in a broadcast does it matter who else could receive.
                let receptions = match first.label {
                    Label::Send(it) if self.network.channels[it.index()].broadcast => {
                        self.receptions(it)
                    }
                    _ => Vec::new(),
                };
                let known = if receptions.is_empty() {
                    offers.to_vec()
                } else {
                    receptions.iter().collect()
                };
                self.roles_led_by(first, known).is_some_and(fill)
            }
        }
    }

    /// The roles of the actions that start with an internal or a sending edge, given at least the offers
    /// that receive from it.
    fn roles_led_by<'o>(
        &self,
        leader: &'o Offer,
        offers: impl IntoIterator<Item = &'o Offer>,
    ) -> Option<Vec<Role<'o>>> {
        let needed = |offers| Role {
            offers,
            optional: false,
        };
        let mut roles = vec![needed(vec![leader])];
        match leader.label {
            Label::Internal => {}
            Label::Receive(_) | Label::Event(_) => return None,
            Label::Send(channel) => {
                let receivers: Vec<&Offer> = (offers.into_iter())
                    .filter(|offer| offer.label == Label::Receive(channel))
                    .filter(|offer| offer.edge.process != leader.edge.process)
                    .collect();
                if self.network.channels[channel.index()].broadcast {
                    let by_process = receivers.chunk_by(|a, b| a.edge.process == b.edge.process);
                    roles.extend(by_process.map(|offers| Role {
                        offers: offers.to_vec(),
                        optional: true,
                    }));
                } else {
                    roles.push(needed(receivers));
                }
            }
        }
        Some(roles)
    }

    fn roles_in(&self, vector: &Vector) -> Vec<Role<'_>> {
        let roles = vector.members.iter().map(|member| Role {
            offers: (self.offers().iter())
                .filter(|offer| offer.edge.process == member.process)
                .filter(|offer| offer.label == Label::Event(member.event))
                .collect(),
            optional: member.weak,
        });
        roles.collect()
    }

    fn edge(&self, process: ProcessId, edge: EdgeId) -> &'a Edge {
        &self.network.processes[process.index()].edges[edge.index()]
    }

    /// Visits each choice of an edge's `select`.
    fn each_selection(&self, edge: &Edge, mut visit: impl FnMut(&[i32])) {
        let cell = |at: usize| &self.network.variables[edge.select[at].index()];
        let cells = 0..edge.select.len();
        if cells.clone().any(|at| cell(at).min > cell(at).max) {
            return;
        }
        let mut selection: Vec<_> = cells.clone().map(|at| cell(at).min).collect();
        loop {
            poll();
            visit(&selection);
            let Some(raised) = cells.clone().rfind(|&at| selection[at] < cell(at).max) else {
                return;
            };
            selection[raised] += 1;
            (raised + 1..cells.end).for_each(|at| selection[at] = cell(at).min);
        }
    }

    /// One move for each choice of the edge's `select`.
    pub(super) fn instances(&self, process: ProcessId, edge: EdgeId) -> impl Iterator<Item = Move> {
        let mut moves = Vec::new();
        self.each_selection(self.edge(process, edge), |selection| {
            let selection = selection.to_vec();
            moves.push(Move {
                process,
                edge,
                selection,
            });
        });
        moves.into_iter()
    }

    /// The offers of edges that come from outside, and so may not exist.
    fn offers_of(&self, moves: &[Move]) -> Result<Result<Vec<Option<Offer>>, Fault>, String> {
        let exists = |it: &Move| {
            let process = self.network.processes.get(it.process.index());
            let edge = process.and_then(|process| process.edges.get(it.edge.index()));
            edge.is_some_and(|edge| {
                let cells = edge.select.iter();
                let cells = cells.map(|cell| &self.network.variables[cell.index()]);
                edge.source == self.state.locations[it.process.index()]
                    && cells.len() == it.selection.len()
                    && (cells.zip(&it.selection)).all(|(cell, v)| (cell.min..=cell.max).contains(v))
            })
        };
        if !moves.iter().all(exists) {
            return Err("an edge does not leave the current location".into());
        }
        Ok(moves.iter().map(|edge| self.offer(edge)).collect())
    }

    pub(super) fn offer(&self, instance: &Move) -> Result<Option<Offer>, Fault> {
        let edge = self.edge(instance.process, instance.edge);
        let (guard, mut interpreter) = self.evaluate(&Delays::all(), &[], |diagonals| {
            let mut interpreter = self.interpreter();
            interpreter.select(&edge.select, &instance.selection);
            Ok((
                interpreter.condition(&edge.guard, diagonals, &mut Vec::new())?,
                interpreter,
            ))
        })?;
        if matches!(guard, Condition::Known(false)) {
            return Ok(None);
        }
        let label = match &edge.synchronisation {
            Synchronisation::Internal => Label::Internal,
            Synchronisation::Send(channel) => Label::Send(interpreter.channel(channel)?),
            Synchronisation::Receive(channel) => Label::Receive(interpreter.channel(channel)?),
            Synchronisation::Event(event) => Label::Event(*event),
        };
        let edge = instance.clone();
        Ok(Some(Offer { edge, guard, label }))
    }
}
