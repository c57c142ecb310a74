//! Whether the order of a loop's iterations, or of the processes in one step, matters.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::Describer;
use super::draft::{Numeric, PartId};
use super::places::Reach;
use crate::reductions::symmetry::terms::{Atom, Head};

/// What is done to a cell or a clock. But for `Write`, two of one kind commute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Touch {
    Read,
    Set(i32),
    /// An addition that cannot overflow, upwards or downwards. In one direction, leaving the range
    /// depends on no order.
    Shift(bool),
    Write,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Access {
    pub reach: Reach,
    pub touch: Touch,
}

/// The body of a loop over the values of a cell.
pub(super) struct Iteration {
    pub cell: Atom,
    pub accesses: Vec<Access>,
}

/// An edge that receives on a channel, or has an event.
pub(super) struct Participant {
    pub process: u32,
    /// The channel or the event.
    pub on: Reach,
    pub guard_is_safe: bool,
    /// The accesses of the edge's update.
    pub accesses: Vec<Access>,
}

/// Who has done what to each atom. An actor of `None` stands for several.
#[derive(Default)]
struct AccessLog(HashMap<Atom, (Option<i64>, Touch)>);

impl AccessLog {
    fn enter(&mut self, atom: Atom, actor: Option<i64>, touch: Touch) {
        let known = self.0.entry(atom).or_insert((actor, touch));
        known.0 = actor.filter(|_| known.0 == actor);
        known.1 = if known.1 == touch {
            touch
        } else {
            Touch::Write
        };
    }

    fn is_contested(&self, atom: Atom) -> bool {
        self.0.get(&atom) == Some(&(None, Touch::Write))
    }
}

impl Describer<'_> {
    pub(super) fn touch(&mut self, reach: Reach, touch: Touch) {
        self.risks += u32::from(touch != Touch::Read);
        self.accesses.push(Access { reach, touch });
    }

    /// Visits each atom that a place may be, with the values of the indices that lead to it.
    fn each_atom(&mut self, reach: &Reach, mut visit: impl FnMut(&[i32], Atom)) {
        match *reach {
            Reach::Atom(atom) if self.spend(1) => visit(&[], atom),
            Reach::Table(table, _) if self.spend(self.tables[table].len()) => {
                self.tables[table].each(visit);
            }
            _ => {}
        }
    }

    /// Makes numbers of the values of each loop whose iterations disturb each other.
    pub(super) fn order_iterations(&mut self) {
        for Iteration { cell, accesses } in std::mem::take(&mut self.iterations) {
            if self.draft.numeric(cell).is_some() {
                continue;
            }
            let mut ledger = AccessLog::default();
            for Access { reach, touch } in accesses {
                let index = match &reach {
                    Reach::Atom(_) => None,
                    Reach::Table(_, cells) => cells.iter().position(|&it| it == Some(cell)),
                };
                self.each_atom(&reach, |values, atom| {
                    ledger.enter(atom, index.map(|index| values[index].into()), touch);
                });
            }
            if ledger.0.keys().any(|&atom| ledger.is_contested(atom)) {
                self.draft.count(cell, Numeric::Iterated);
            }
        }
    }

    /// The processes, in order, whose updates on these edges may not commute with another's.
    fn rivals(&mut self, participants: &[&Participant]) -> Vec<u32> {
        let (mut ledger, mut touched) = (AccessLog::default(), Vec::new());
        for participant in participants {
            for access in &participant.accesses {
                self.each_atom(&access.reach, |_, atom| {
                    ledger.enter(atom, Some(participant.process.into()), access.touch);
                    touched.push((participant.process, atom));
                });
            }
        }
        touched.retain(|&(_, atom)| ledger.is_contested(atom) && !self.is_local(atom));
        let mut rivals: Vec<_> = touched.into_iter().map(|(process, _)| process).collect();
        rivals.sort_unstable();
        rivals.dedup();
        rivals
    }

    /// Says that these processes must keep their order, in whatever the first part stands for.
    pub(super) fn order(&mut self, first: Option<PartId>, processes: &[u32]) -> PartId {
        let mut parts = Vec::from_iter(first);
        parts.extend(
            processes
                .iter()
                .map(|&it| self.atom(self.layout.process(it))),
        );
        self.draft.node(Head::Order, &parts)
    }

    /// The receivers of a broadcast update in the order of their processes.
    pub(super) fn order_broadcasts(&mut self, facts: &mut Vec<PartId>) {
        let participants = std::mem::take(&mut self.participants);
        let (first, channels) = (self.layout.channels, &self.network.channels);
        let mut receivers: BTreeMap<Atom, Vec<_>> = BTreeMap::new();
        for participant in participants.iter().filter(|it| !it.accesses.is_empty()) {
            self.each_atom(&participant.on, |_, atom| {
                if channels
                    .get((atom - first) as usize)
                    .is_some_and(|it| it.broadcast)
                {
                    receivers.entry(atom).or_default().push(participant);
                }
            });
        }
        for (channel, receivers) in receivers {
            let rivals = self.rivals(&receivers);
            if !rivals.is_empty() {
                let channel = self.atom(channel);
                facts.push(self.order(Some(channel), &rivals));
            }
        }
        self.participants = participants;
    }

    /// Describes each vector. Its members update in the order in which it lists them, and their
    /// guards are evaluated in that order too, until one member cannot move.
    pub(super) fn vectors(&mut self) -> Vec<PartId> {
        let mut vectors = Vec::new();
        let participants = std::mem::take(&mut self.participants);
        let mut by_event: HashMap<_, Vec<_>> = HashMap::new();
        for participant in &participants {
            by_event
                .entry(&participant.on)
                .or_default()
                .push(participant);
        }
        for vector in &self.network.vectors {
            let (mut parts, mut edges) = (Vec::new(), Vec::new());
            for member in &vector.members {
                let (event, part) = self.event(member.process.0, member.event);
                let process = self.atom(self.layout.process(member.process.0));
                parts.push(self.draft.node(Head::Member(member.weak), &[process, part]));
                edges.extend(by_event.get(&Reach::Atom(event)).into_iter().flatten());
            }
            if !self.spend(edges.len()) {
                break;
            }
            let free = self.rivals(&edges).is_empty() && edges.iter().all(|it| it.guard_is_safe);
            let members = self
                .draft
                .node(if free { Head::Set } else { Head::List }, &parts);
            vectors.push(self.draft.node(Head::Vector, &[members]));
        }
        vectors
    }
}
