//! Processes, declarations and queries.

use super::draft::{Numeric, Part, PartId};
use super::order::Participant;
use super::places::{Reach, Usage};
use super::{Describer, Indescribable};
use crate::network::{Edge, EventId, Storage, Synchronisation};
use crate::reductions::symmetry::Subject;
use crate::reductions::symmetry::terms::{Atom, Head};

impl Describer<'_> {
    /// Gives the facts about the processes, and the part of each edge.
    pub(super) fn processes(&mut self) -> Result<(Vec<PartId>, Vec<Vec<PartId>>), Indescribable> {
        let (mut all_edges, mut faulty, mut refusing) = (Vec::new(), Vec::new(), Vec::new());
        for (index, process) in (0..).zip(&self.network.processes) {
            let (faults, refusals, mut locations) = (self.faults, self.refusals, Vec::new());
            for location in &process.locations {
                let invariant = self.condition(&location.invariant);
                locations.push(
                    self.draft
                        .node(Head::Location(location.urgency), &[invariant]),
                );
            }
            faulty.extend((faults != self.faults).then_some(index));
            refusing.extend((refusals != self.refusals).then_some(index));
            let mut edges = Vec::new();
            for edge in &process.edges {
                edges.push(self.edge(index, edge));
                self.check_budget()?;
            }
            let parts = [
                self.atom(self.layout.process(index)),
                self.draft.node(Head::List, &locations),
                self.draft.node(Head::Set, &edges),
            ];
            let part = self.draft.node(Head::Process(process.priority), &parts);
            self.draft.processes.push(part);
            all_edges.push(edges);
        }
        let mut facts = self.draft.processes.clone();
        // An invariant that is false hides an invalid one of a later process.
        if !faulty.is_empty() && !refusing.is_empty() {
            faulty.append(&mut refusing);
            faulty.sort_unstable();
            faulty.dedup();
            facts.push(self.order(None, &faulty));
        }
        Ok((facts, all_edges))
    }

    /// An event means something only together with its process.
    pub(super) fn event(&mut self, process: u32, event: EventId) -> (Atom, PartId) {
        let next = self.layout.events + self.events.len() as Atom;
        let atom = *self.events.entry((process, event)).or_insert(next);
        (atom, self.draft.add(Part::Atom(atom)))
    }

    fn edge(&mut self, process: u32, edge: &Edge) -> PartId {
        let select: Vec<_> = edge.select.iter().map(|&cell| self.binder(cell)).collect();
        let select = self.draft.node(Head::List, &select);
        let (faults, guard) = (self.faults, self.condition(&edge.guard));
        let guard_is_safe = faults == self.faults;
        let (label, on) = match &edge.synchronisation {
            Synchronisation::Internal => (self.draft.node(Head::List, &[]), None),
            Synchronisation::Send(place) => {
                let channel = self.place(place, Usage::Channel);
                (self.draft.node(Head::Send, &[channel.part]), None)
            }
            Synchronisation::Receive(place) => {
                let channel = self.place(place, Usage::Channel);
                (
                    self.draft.node(Head::Receive, &[channel.part]),
                    Some(channel.reach),
                )
            }
            Synchronisation::Event(event) => {
                let (atom, part) = self.event(process, *event);
                (part, Some(Reach::Atom(atom)))
            }
        };
        self.accesses.clear();
        let update = self.effects(&edge.update);
        if let Some(on) = on {
            let accesses = std::mem::take(&mut self.accesses);
            self.participants.push(Participant {
                process,
                on,
                guard_is_safe,
                accesses,
            });
        }
        let head = Head::Edge(edge.source.0, edge.target.0);
        self.draft.node(head, &[select, guard, label, update])
    }

    pub(super) fn subject(&mut self, subject: &Subject<'_>) -> PartId {
        let mut parts = vec![self.condition(subject.formula)];
        for integer in subject.integers {
            parts.push(self.number(integer, Numeric::Measured).part);
        }
        let clock = subject
            .clock
            .and_then(|clock| self.layout.clock_atom(clock));
        parts.extend(clock.map(|clock| self.atom(clock)));
        self.draft.node(Head::List, &parts)
    }

    /// Adds the facts about the cells and the channels that occur.
    pub(super) fn declarations(&mut self, facts: &mut Vec<PartId>) {
        for (cell, variable) in (0..).zip(&self.network.variables) {
            if !self.occurs[cell as usize] {
                continue;
            }
            let range = Part::Range(cell, variable.min, variable.max);
            let mut parts = vec![self.atom(cell), self.draft.add(range)];
            let (low, high) = self.interval(cell);
            if low == high && variable.storage != Storage::Local {
                parts.push(self.draft.add(Part::Value(cell, low as i32)));
            }
            facts.push(self.draft.node(Head::Variable(variable.storage), &parts));
        }
        for (atom, channel) in (self.layout.channels..).zip(&self.network.channels) {
            if self.occurs[atom as usize] {
                let head = Head::Channel(channel.broadcast, channel.urgent, channel.priority);
                let channel = self.atom(atom);
                facts.push(self.draft.node(head, &[channel]));
            }
        }
    }
}
