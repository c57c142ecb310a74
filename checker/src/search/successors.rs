//! Turns the steps out of a symbolic state into messages.

use std::ops::Range;

use borsh::{BorshDeserialize, BorshSerialize};

use super::spacing::class;
use crate::Fault;
use crate::network::ProcessId;
use crate::reductions::local_time::Stepper;
use crate::reductions::partial_order::{Account, BURST, PartialOrder, Stubborn};
use crate::reductions::symmetry::Canonicaliser;
use crate::support::hash::hash_words;
use crate::symbolic::halt::{Fallible, enough};
use crate::symbolic::store::{Choices, Class, Cursor, Layer, Outbox, Strategy, Way};
use crate::symbolic::successor::{DiscreteState, Exits, SymbolicState, Zones};
use crate::zone::Lane;

/// What a search does in each state.
pub(super) trait Rules<T: Lane>: Sync {
    type Note: Send;

    /// Whether several zones of one discrete state may be expanded together.
    fn takes_groups(&self) -> bool {
        true
    }

    /// Looks at a symbolic state, and sends its successors. Gives false if it lies outside what is
    /// searched.
    fn expand<'s>(
        &self,
        symbolic: &mut SymbolicState<'s, T>,
        successors: &mut Successors<'_, 's, T, Self::Note>,
    ) -> Fallible<bool>;
}

/// What a round, or a part of one, came across.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Findings<N> {
    /// Each note, with the way to the state that it is about.
    pub notes: Vec<(Way, N)>,
    /// The first state from which a step is an invalid evaluation. It ends the exploration.
    pub fault: Option<(Way, Fault)>,
    pub explored: u64,
    pub stubborn_sets: Account,
}

impl<N> Default for Findings<N> {
    fn default() -> Self {
        Self {
            notes: Vec::new(),
            fault: None,
            explored: 0,
            stubborn_sets: Account::default(),
        }
    }
}

/// What one worker keeps, to make messages with.
pub(super) struct Sender<'s, T> {
    pub strategy: Strategy,
    /// For each zone that is being expanded: the way to it, and its successors so far.
    pub sources: Vec<(Way, Choices)>,
    pub cursor: Option<Cursor>,
    pub canonicaliser: Option<Canonicaliser<'s, T>>,
    /// Present while rounds are in local time.
    pub stepper: Option<Stepper<T>>,
    /// The layer that is being explored, if the search sweeps.
    pub layer: Option<Layer>,
    pub exits: Exits,
    /// Made on first use.
    pub stubborn: Option<Box<Stubborn>>,
}

impl<T: Lane> Sender<'_, T> {
    /// Seals what is new in an outbox, with a discrete state that differs from the source in at
    /// most some words. A wide one is only [held](Cursor::hold).
    #[inline(always)]
    pub fn seal(
        cursor: &mut Option<Cursor>,
        outbox: &mut Outbox<T>,
        state: &[u64],
        changed: impl Iterator<Item = usize>,
        marks: (Class, bool),
    ) {
        let envelope = match cursor {
            None => outbox.seal(hash_words(state), state),
            Some(cursor) => {
                let (hash, held) = cursor.hold(state, changed);
                outbox.seal(hash, &held)
            }
        };
        (envelope.class, envelope.is_tracked) = marks;
    }
}

/// Where the [rules](Rules) put what they make of one symbolic state.
pub(super) struct Successors<'a, 's, T, N> {
    pub sender: &'a mut Sender<'s, T>,
    pub outbox: &'a mut Outbox<T>,
    pub findings: &'a mut Findings<N>,
    /// Cycles are sought among the successors that are sent from now on.
    pub are_tracked: bool,
    /// Whether any that was sent may be committed.
    pub any_committed: bool,
    /// The steps that are sent are not all there are, so none can stand in for a renaming of itself.
    pub are_partial: bool,
    /// The steps that are sent are noted as [exits](Sender::exits).
    pub are_exits: bool,
}

impl<'s, T: Lane, N> Successors<'_, 's, T, N> {
    /// The source that a zone is, or that it is a part of: the rules may add such parts if they take
    /// no groups.
    #[inline(always)]
    fn source(&self, zone: usize) -> usize {
        zone.min(self.sender.sources.len() - 1)
    }

    pub fn note(&mut self, zone: usize, note: N) {
        let way = self.sender.sources[self.source(zone)].0;
        self.findings.notes.push((way, note));
    }

    /// Takes the steps that are sent from now on as [exits](Sender::exits) of the source.
    #[inline]
    pub fn watch_exits(&mut self, discrete: &mut DiscreteState<'s>) -> Fallible {
        self.are_exits = true;
        self.sender.exits.enter(discrete)
    }

    /// Sends what every step makes of every zone.
    #[inline(always)]
    pub fn send_all(&mut self, symbolic: &mut SymbolicState<'s, T>) -> Fallible {
        symbolic.expand(|discrete, zones| self.send(discrete, zones, 0..zones.len(), false))
    }

    /// Sends the steps of a stubborn set, or else all. Unless the state is one to examine, a set is
    /// sought only if it turns out to have [many](BURST) successors, which are then taken back.
    #[inline]
    pub fn send_stubborn(
        &mut self,
        order: &PartialOrder<'_>,
        examines: bool,
        symbolic: &mut SymbolicState<'s, T>,
    ) -> Fallible {
        let first = self.outbox.len();
        if !examines {
            self.send_all(symbolic)?;
            if self.outbox.len() - first < BURST || !order.is_possible() {
                return Ok(());
            }
        }
        let mut stubborn = self.sender.stubborn.take().unwrap_or_default();
        let sent = if stubborn.find(order, !examines, symbolic, &mut self.findings.stubborn_sets) {
            self.outbox.truncate(first);
            self.send_found(order, &mut stubborn, symbolic)
        } else if examines {
            self.send_all(symbolic)
        } else {
            Ok(())
        };
        self.sender.stubborn = Some(stubborn);
        sent
    }

    /// Sends the steps of the stubborn processes. If none is a key, the others follow.
    fn send_found(
        &mut self,
        order: &PartialOrder<'_>,
        stubborn: &mut Stubborn,
        symbolic: &mut SymbolicState<'s, T>,
    ) -> Fallible {
        let mut has_key = false;
        self.are_partial = true;
        for index in 0..stubborn.processes.len() {
            self.send_led_by(
                stubborn.processes[index],
                symbolic,
                &mut |discrete, zones| {
                    has_key = has_key || stubborn.is_key(order, discrete, zones);
                },
            )?;
        }
        if has_key {
            stubborn.credit(&mut self.findings.stubborn_sets);
            return Ok(());
        }
        (symbolic.discrete.system.processes())
            .filter(|it| !stubborn.processes.contains(it))
            .try_for_each(|leader| self.send_led_by(leader, symbolic, &mut |_, _| {}))
    }

    /// Looks at each step that a process starts, and sends it.
    fn send_led_by(
        &mut self,
        leader: ProcessId,
        symbolic: &mut SymbolicState<'s, T>,
        look: &mut dyn FnMut(&DiscreteState<'s>, &Zones<'s, T>),
    ) -> Fallible {
        (self.sender.sources.iter_mut()).for_each(|it| it.1 = Choices::of(Some(leader)));
        symbolic.expand_from(Some(leader), |discrete, zones| {
            look(discrete, zones);
            self.send(discrete, zones, 0..zones.len(), false)
        })
    }

    /// Sends what the current step makes of some zones, by [special](Choices) choices or not. Ends
    /// the enumeration if it is an invalid evaluation in one of them.
    #[inline(always)]
    pub fn send(
        &mut self,
        discrete: &DiscreteState<'s>,
        zones: &mut Zones<'s, T>,
        from: Range<usize>,
        is_special: bool,
    ) -> Fallible {
        let step = &discrete.step;
        if let Some(fault) = &step.fault {
            return self.fail(fault, discrete, zones, from);
        }
        if self.are_exits {
            self.sender.exits.note(discrete);
        }
        if !self.are_tracked && !is_special && !discrete.leads_on() {
            return Ok(());
        }
        let last = self.source(usize::MAX);
        let (sender, outbox) = (&mut *self.sender, &mut *self.outbox);
        let needless = (sender.canonicaliser.as_mut()).map_or(0, |it| it.begin(discrete));
        let needless = if self.are_partial { 0 } else { needless };
        if needless != 0 && needless.count_ones() as usize == sender.sources.len() {
            return Ok(());
        }
        zones.plan(discrete);
        let edges = step.edges.iter().map(|&edge| &discrete.system.edges[edge]);
        let weight = match sender.strategy {
            Strategy::Progress => edges.map(|edge| edge.weight).sum(),
            _ => 1,
        };
        self.any_committed |= step.is_committed;
        let (marks, first) = ((class(discrete), self.are_tracked), outbox.len());
        if let Some(stepper) = &mut sender.stepper {
            stepper.plan(discrete, zones);
            for zone in from {
                stepper.send(
                    zone,
                    discrete,
                    zones,
                    &mut sender.sources[zone],
                    weight,
                    outbox,
                );
            }
        } else {
            for zone in from {
                let (source, key) = (zone.min(last), outbox.keys.len());
                if needless >> source & 1 != 0 || !zones.advance(zone, &mut outbox.keys) {
                    continue;
                }
                let (way, choices) = &mut sender.sources[source];
                let mut way = way.then(choices.next(is_special), weight);
                if sender.strategy == Strategy::Earliest {
                    let earliest = zones.earliest(outbox.keys.from(key));
                    way.rank = earliest.try_into().unwrap_or(u32::MAX);
                }
                outbox.ways.push(way);
                if let Some(canonicaliser) = &mut sender.canonicaliser {
                    let state = canonicaliser.canonicalise(discrete, zones, outbox.keys.edit(key));
                    Sender::seal(&mut sender.cursor, outbox, state, 0..state.len(), marks);
                }
            }
        }
        if outbox.has_unsealed() {
            let changed = step.changed.iter().copied();
            Sender::seal(&mut sender.cursor, outbox, &step.target, changed, marks);
        }
        if let (Some(here), Some(there)) = (sender.layer, step.progress)
            && here != there
        {
            outbox.cross(first, there);
        }
        Ok(())
    }

    #[cold]
    fn fail(
        &mut self,
        fault: &Fault,
        discrete: &DiscreteState<'s>,
        zones: &mut Zones<'s, T>,
        mut from: Range<usize>,
    ) -> Fallible {
        let Some(zone) = from.find(|&zone| zones.meets(zone, &discrete.step.guard)) else {
            return Ok(());
        };
        self.findings.fault = Some((self.sender.sources[self.source(zone)].0, fault.clone()));
        enough()
    }
}
