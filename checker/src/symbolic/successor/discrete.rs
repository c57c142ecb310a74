//! A discrete state, unpacked, and the step that is being tried from it.

use std::num::NonZeroU64;

use super::memo::Memo;
use crate::Fault;
use crate::model::fault;
use crate::network::{Channel, LocationId, MAX_CLOCK_CONSTANT, ProcessId, Site, Urgency};
use crate::replay::path::Stage;
use crate::symbolic::abstraction::{Abstraction, oriented};
use crate::symbolic::compile::{
    Cell, ClockPlace, Condition, EdgeInstance, InstanceId, Machine, Operand, Role, System, Varying,
    VectorId, decided,
};
use crate::symbolic::halt::{Fallible, Halt, Refinement};
use crate::zone::{Bound, ClockIndex, Constraint};

/// The discrete part of a transition, and what it asks of the clocks.
#[derive(Debug, Default)]
pub(crate) struct DiscreteStep {
    /// The edges that are taken together, in the order of their updates.
    pub edges: Vec<InstanceId>,
    /// The vector that the edges form, if they are labelled with events.
    pub vector: VectorId,
    /// On the clocks before the step. None is diagonal.
    pub guard: Vec<Constraint>,
    /// The target's invariant, but for the [known
    /// ceilings](crate::symbolic::compile::CompiledLocation::ceilings).
    pub invariant: Vec<Constraint>,
    pub stopped: Vec<ClockIndex>,
    pub can_delay: bool,
    /// A process is in a committed location at the target.
    pub is_committed: bool,
    /// The progress measure at the target, if there is one and it has a value.
    pub progress: Option<i64>,
    /// The packed target, and the only words in which it may differ from the source.
    pub target: Vec<u64>,
    pub changed: Vec<usize>,
    /// The step is an invalid evaluation wherever the guard holds, and has no target.
    pub fault: Option<Fault>,
}

/// A clock constraint, once the discrete state is known.
pub(super) enum Resolved {
    Decided(bool),
    Open(Constraint),
}

/// The locations and variables of a state, unpacked, and the step that is being tried from it.
/// While a step is being visited, the machine's memory holds its target.
pub(crate) struct DiscreteState<'s> {
    pub system: &'s System<'s>,
    pub abstraction: &'s Abstraction<'s>,
    pub machine: Machine<'s>,
    pub source: Vec<u64>,
    /// How many processes are in a committed location at the source, and in an urgent or a
    /// committed one.
    pub committed: u32,
    urgent: u32,
    pub step: DiscreteStep,
    /// The step's invariant, rates and urgency are still those of its packed target.
    has_arrived: bool,
    drops_variables: bool,
    memo: Memo,
    /// What the invariant of each [watched](System::watched) process asked when it was last evaluated,
    /// and the [watchers](crate::symbolic::abstraction::Watchers) for which the source may differ.
    pub(super) invariants: Vec<(Vec<Constraint>, Vec<ClockIndex>)>,
    pub(super) stale: u64,
}

impl<'s> DiscreteState<'s> {
    pub fn new(abstraction: &'s Abstraction<'s>) -> Self {
        let system = abstraction.system;
        let memory = abstraction.memory.clone();
        let source = abstraction.packing.pack(&memory);
        let step = DiscreteStep {
            target: source.clone(),
            changed: vec![0],
            ..DiscreteStep::default()
        };
        Self {
            system,
            abstraction,
            source,
            machine: Machine::new(&system.program, memory, &abstraction.assumptions.dropped),
            committed: 0,
            urgent: 0,
            step,
            has_arrived: false,
            drops_variables: abstraction.assumptions.dropped.any(),
            memo: Memo::default(),
            invariants: vec![Default::default(); system.watched.len()],
            stale: u64::MAX,
        }
    }

    /// One that remembers few results of tests, for where there are many such states.
    pub fn small(abstraction: &'s Abstraction<'s>) -> Self {
        let mut discrete = Self::new(abstraction);
        discrete.memo.is_small = true;
        discrete
    }

    /// Makes a packed state the source.
    pub fn load(&mut self, state: &[u64]) {
        self.load_words(state, 0..state.len());
    }

    /// [Loads](Self::load) a state that differs from the source in at most these words.
    #[inline]
    pub fn load_words(&mut self, state: &[u64], words: impl Iterator<Item = usize>) {
        self.rewind();
        let (target, mut was_target) = (&mut self.step.target, self.has_arrived);
        for word in words {
            let value = state[word];
            let changed = std::mem::replace(&mut self.source[word], value) ^ value;
            if let Some(changed) = NonZeroU64::new(changed) {
                self.stale |= self.abstraction.watchers.of_word[word];
                was_target &= std::mem::replace(&mut target[word], value) == value;
                (self.abstraction.packing).unpack(word, value, changed, &mut self.machine.memory);
            }
        }
        self.has_arrived = was_target;
        self.memo.next_source();
        (self.committed, self.urgent) = (0, 0);
        for &process in &self.system.urgent_processes {
            let urgency = self.location(process).urgency;
            self.committed += u32::from(urgency == Urgency::Committed);
            self.urgent += u32::from(urgency != Urgency::Normal);
        }
    }

    /// Abandons the step.
    #[inline]
    pub fn rewind(&mut self) {
        self.machine.undo(0);
        self.machine.updates.clear();
        self.step.edges.clear();
        self.step.guard.clear();
        self.step.fault = None;
    }

    /// Makes the step one that takes no edge. Gives whether the invariant's integer tests hold.
    pub fn stay(&mut self) -> Fallible<bool> {
        self.rewind();
        self.arrive()
    }

    /// As [`Self::stay`] in a valid state, but at no cost if the source was the target of the last
    /// step. The caller must have left that step's invariant and urgency alone.
    #[inline]
    pub fn stay_as_arrived(&mut self) -> Fallible {
        if !self.has_arrived || !self.is_back() {
            self.stay()?;
        }
        Ok(())
    }

    /// Whether the step's target is sure to be the source, with the same invariant. That may have read
    /// a meta variable which the step wrote, and the state lacks.
    #[inline(always)]
    fn is_back(&self) -> bool {
        let is_source = |&word: &usize| self.step.target[word] == self.source[word];
        self.step.changed.iter().all(is_source) && !self.drops_variables
    }

    /// Whether the step is valid and changes something. Only such a step can reach a new state, and
    /// only those are counted among the choices by which a path is rebuilt.
    #[inline(always)]
    pub fn leads_on(&self) -> bool {
        self.step.fault.is_none() && !(self.machine.updates.is_empty() && self.is_back())
    }

    /// As [`Self::stay`], but the step sets the [phase](Abstraction::phase), if there is one.
    pub fn enter_phase(&mut self) -> Fallible<bool> {
        self.rewind();
        if let Some(cell) = self.abstraction.phase {
            self.machine.set(cell, 1);
        }
        self.arrive()
    }

    /// Whether a process is in an urgent or a committed location at the source.
    #[inline(always)]
    pub(super) fn is_urgent(&self) -> bool {
        self.urgent != 0
    }

    #[inline(always)]
    pub fn location(&self, process: ProcessId) -> &'s crate::symbolic::compile::CompiledLocation {
        &self.system.locations[self.system.location_of(process, &self.machine.memory)]
    }

    #[inline(always)]
    pub fn edge(&self, edge: InstanceId) -> &'s EdgeInstance {
        &self.system.edges[edge]
    }

    pub fn locations(&self) -> Vec<LocationId> {
        let location = |process| self.machine.memory[self.system.location_cell(process)];
        self.system
            .processes()
            .map(|process| LocationId(location(process) as u32))
            .collect()
    }

    /// Completes the step from the memory: its invariant, its urgency and its packed target. Gives
    /// whether the invariant's integer tests hold.
    #[inline]
    pub(super) fn arrive(&mut self) -> Fallible<bool> {
        self.has_arrived = false;
        self.step.invariant.clear();
        self.step.stopped.clear();
        if !self.system.watched.is_empty() && !self.evaluate_invariants()? {
            return Ok(false);
        }
        let (mut urgent, mut committed) = (self.urgent, self.committed);
        if !self.system.urgent_processes.is_empty() {
            for edge in self.step.edges.iter().map(|&edge| self.edge(edge)) {
                urgent = urgent.wrapping_add_signed(edge.urgency_change.into());
                committed = committed.wrapping_add_signed(edge.commitment_change.into());
            }
        }
        self.step.is_committed = committed != 0;
        self.step.can_delay =
            urgent == 0 && (self.system.urgent_senders.is_empty() || self.may_wait()?);
        if !self.system.measures.is_empty() {
            let value = |&it: &Operand| self.machine.evaluate(it).ok().map(i64::from);
            self.step.progress = self.system.measures.iter().map(value).sum();
        }
        self.pack_target();
        self.has_arrived = true;
        Ok(true)
    }

    /// Brings the packed target up to date, at a cost that follows what the steps wrote.
    #[inline(always)]
    fn pack_target(&mut self) {
        let (packing, source) = (&self.abstraction.packing, &self.source[..]);
        let DiscreteStep {
            target, changed, ..
        } = &mut self.step;
        let (log, memory) = (&self.machine.log, &self.machine.memory);
        if let [source] = *source {
            let write = |word, &(cell, _): &(Cell, _)| packing.written(word, cell, memory[cell]);
            target[0] = log.iter().fold(source, write);
            return;
        }
        (changed.drain(..)).for_each(|word| target[word] = source[word]);
        for &(cell, _) in log {
            let word = packing.word_of(cell);
            let (old, new) = (
                target[word],
                packing.written(target[word], cell, memory[cell]),
            );
            target[word] = new;
            if old == source[word] && new != old {
                changed.push(word);
            }
        }
        debug_assert_eq!(*target, packing.pack(memory));
    }

    /// Whether no urgent synchronisation is enabled. An invalid evaluation stops time too, and is
    /// reported when the state is explored.
    fn may_wait(&mut self) -> Fallible<bool> {
        match self.urgent_synchronisation() {
            Err(halt) if matches!(*halt, Halt::Fault(_)) => Ok(false),
            other => Ok(!other?),
        }
    }

    fn urgent_synchronisation(&mut self) -> Fallible<bool> {
        for &process in &self.system.urgent_senders {
            if self.sends_urgently(process)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a process is the sender of an urgent synchronisation that is enabled.
    #[inline]
    pub fn sends_urgently(&mut self, process: ProcessId) -> Fallible<bool> {
        // Edges on urgent channels have no clock guards, so this stays empty.
        let mut guard = Vec::new();
        for &sender in &self.location(process).urgent {
            let sender = self.edge(sender);
            let Role::Send(address, site) = sender.role else {
                continue;
            };
            if !self.enables(sender, &mut guard)? {
                continue;
            }
            let (index, channel) = self.channel(address, site)?;
            if !channel.urgent {
                continue;
            }
            if channel.broadcast {
                return Ok(true);
            }
            for listener in &self.system.listeners[index] {
                if self.machine.memory[listener.cell] == listener.location
                    && self.receives(listener.edge, process, index, &mut guard)?
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    #[inline]
    pub fn channel(&mut self, address: Operand, site: Site) -> Fallible<(usize, &'s Channel)> {
        let index = self.machine.evaluate(address)? as usize;
        match self.system.network.channels.get(index) {
            Some(channel) => Ok((index, channel)),
            None => Err(fault::bad_address(site).into()),
        }
    }

    /// Whether an edge, whose process is at its source, can receive from this sender on this
    /// channel. If so, appends its clock constraints.
    #[inline]
    pub(super) fn receives(
        &mut self,
        edge: InstanceId,
        sender: ProcessId,
        channel: usize,
        guard: &mut Vec<Constraint>,
    ) -> Fallible<bool> {
        let (edge, mark) = (self.edge(edge), guard.len());
        let Role::Receive(address, site) = edge.role else {
            return Ok(false);
        };
        if edge.process == sender {
            return Ok(false);
        }
        let receives = match self.enables(edge, guard) {
            Ok(false) => return Ok(false),
            Ok(true) => {
                address == Operand::Constant(channel as i32)
                    || self.channel(address, site)?.0 == channel
            }
            // An invalid guard is nothing to a sender on another channel.
            Err(halt) => match self.channel(address, site) {
                Ok((other, _)) if other != channel && matches!(*halt, Halt::Fault(_)) => false,
                _ => return Err(halt),
            },
        };
        if !receives {
            guard.truncate(mark);
        }
        Ok(receives)
    }

    /// Evaluates the guard of an edge. Gives whether its integer tests hold, and if so appends its
    /// clock constraints.
    #[inline(always)]
    pub fn enables(&mut self, edge: &EdgeInstance, guard: &mut Vec<Constraint>) -> Fallible<bool> {
        if !edge.first_test.holds(&self.machine.memory)
            || (!edge.tests.is_empty() && !self.all_hold(&edge.tests, guard)?)
        {
            return Ok(false);
        }
        for &constraint in &edge.constraints {
            guard.push(constraint);
        }
        Ok(true)
    }

    /// As [`Self::holds`], for a conjunction.
    pub fn all_hold(
        &mut self,
        parts: &[Condition],
        constraints: &mut Vec<Constraint>,
    ) -> Fallible<bool> {
        let (mark, stopped) = (constraints.len(), self.step.stopped.len());
        for part in parts {
            if !self.holds(part, constraints)? {
                constraints.truncate(mark);
                self.step.stopped.truncate(stopped);
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Evaluates a convex condition. If it can hold, appends what that asks of the clocks.
    #[inline]
    pub(super) fn holds(
        &mut self,
        condition: &Condition,
        constraints: &mut Vec<Constraint>,
    ) -> Fallible<bool> {
        Ok(match condition {
            Condition::Constant(value) => *value,
            Condition::Within(test) => test.holds(&self.machine.memory),
            Condition::Test(code) => self.test(*code)?,
            Condition::Fixed(constraint) => {
                constraints.push(*constraint);
                true
            }
            Condition::Varying(varying) => match self.resolve(varying)? {
                Resolved::Decided(value) => value,
                Resolved::Open(constraint) => {
                    constraints.push(constraint);
                    true
                }
            },
            Condition::Rate(rate) => {
                let clock = self.clock(&rate.0)?;
                match self.machine.evaluate(rate.1)? {
                    0 => self.step.stopped.push(clock),
                    1 => {}
                    other => return Err(fault::bad_rate(rate.0.site, other).into()),
                }
                true
            }
            Condition::All(parts) => self.all_hold(parts, constraints)?,
            Condition::Any(parts) => self.any_holds(parts, constraints)?,
            Condition::Deadlock(_) => unreachable!("guards and invariants were validated"),
        })
    }

    /// Evaluates an integer test. The result of a costly one at the source is remembered.
    #[inline]
    pub(super) fn test(&mut self, code: Operand) -> Fallible<bool> {
        match code {
            Operand::Costly(index) if self.machine.log.is_empty() => {
                let test = self.system.program.costly[index as usize];
                let known = self.memo.result(self.abstraction, &self.source, test);
                let mut plain = || self.machine.evaluate(code).map(|value| value != 0);
                let holds = known.get().map_or_else(&mut plain, Ok)?;
                debug_assert_eq!(plain().ok(), Some(holds), "a view lacks a cell");
                known.set(holds);
                Ok(holds)
            }
            _ => Ok(self.machine.evaluate(code)? != 0),
        }
    }

    /// At most one part is timed, and it asks nothing if an integer test holds.
    fn any_holds(
        &mut self,
        parts: &[Condition],
        constraints: &mut Vec<Constraint>,
    ) -> Fallible<bool> {
        let (mark, stopped) = (constraints.len(), self.step.stopped.len());
        let mut any = false;
        for part in parts {
            let before = (constraints.len(), self.step.stopped.len());
            if self.holds(part, constraints)? {
                any = true;
                if before == (constraints.len(), self.step.stopped.len()) {
                    constraints.truncate(mark);
                    self.step.stopped.truncate(stopped);
                    break;
                }
            }
        }
        Ok(any)
    }

    #[inline(always)]
    fn clock(&mut self, place: &ClockPlace) -> Fallible<ClockIndex> {
        let address = self.machine.evaluate(place.address)?;
        self.machine.clock(address, place.site)
    }

    #[inline(always)]
    pub(super) fn resolve(&mut self, varying: &Varying) -> Fallible<Resolved> {
        let clock = self.clock(&varying.clock)?;
        let minus = varying
            .minus
            .as_ref()
            .map_or(Ok(ClockIndex::ZERO), |minus| self.clock(minus))?;
        let value = self.machine.evaluate(varying.bound)?;
        if value.unsigned_abs() > MAX_CLOCK_CONSTANT as u32 {
            return Err(fault::clock_constant_too_large(varying.site, value).into());
        }
        let (slot, value) = (varying.slot, i64::from(value));
        let constraint = varying.constraint(clock, minus, value);
        if let Some(truth) = decided(constraint) {
            Ok(Resolved::Decided(truth))
        } else if minus != ClockIndex::ZERO {
            Ok(Resolved::Decided(
                self.diagonal(constraint, &self.machine.memory)?,
            ))
        } else if value > self.abstraction.assumptions.limits[slot] {
            Err(Refinement::Limit { slot, value }.into())
        } else {
            Ok(Resolved::Open(constraint))
        }
    }

    /// The truth of a diagonal constraint, as a memory records it.
    pub(super) fn diagonal(&self, constraint: Constraint, memory: &[i32]) -> Fallible<bool> {
        let (wanted, flipped) = oriented(constraint);
        let diagonals = &self.abstraction.diagonals;
        let found =
            diagonals.binary_search_by_key(&(wanted.left, wanted.right), |pair| (pair.x, pair.y));
        let truth = found.ok().and_then(|index| {
            let rank = diagonals[index]
                .thresholds
                .binary_search(&wanted.bound)
                .ok()?;
            Some(rank as i32 >= memory[diagonals[index].cell])
        });
        Ok(truth.ok_or(Refinement::Diagonal(constraint))? != flipped)
    }

    /// The whole invariant of the step's target.
    pub fn invariant(&self) -> impl Iterator<Item = Constraint> {
        let ceilings = self
            .system
            .processes()
            .flat_map(|process| &self.location(process).ceilings);
        ceilings.chain(&self.step.invariant).copied()
    }

    /// Restates a constraint on the clocks after the step as one on the clocks before it.
    pub fn pull_back(&self, constraint: Constraint) -> Constraint {
        let (left, added) = self.machine.origin(constraint.left);
        let (right, subtracted) = self.machine.origin(constraint.right);
        Constraint::new(
            left,
            right,
            constraint.bound + Bound::new(subtracted - added, false),
        )
    }

    /// Appends what the step asks of clocks that meet the source's invariant. Returns false if
    /// that is impossible.
    pub fn enabling(&self, constraints: &mut Vec<Constraint>) -> bool {
        constraints.extend(&self.step.guard);
        if self.step.fault.is_some() {
            return true;
        }
        let entered = self.step.edges.iter().map(|&edge| self.edge(edge).target);
        let entered = entered.flat_map(|location| &self.system.locations[location].ceilings);
        let users = |clock: ClockIndex| &self.abstraction.bounds.users[clock.index()];
        let changed = self.machine.updates.iter().flat_map(|update| {
            let ceilings = users(update.clock)
                .iter()
                .flat_map(|&process| &self.location(process).ceilings);
            ceilings.filter(|ceiling| ceiling.left == update.clock)
        });
        for &constraint in entered.chain(changed).chain(&self.step.invariant) {
            let before = self.pull_back(constraint);
            match decided(before) {
                Some(true) => {}
                Some(false) => return false,
                None => constraints.push(before),
            }
        }
        true
    }

    /// A stay in the step's target, for a path.
    pub fn stage(&self) -> Stage {
        Stage {
            invariant: self.invariant().collect(),
            can_delay: self.step.can_delay,
            stopped: self
                .step
                .stopped
                .iter()
                .filter_map(|clock| clock.clock())
                .collect(),
            ..Stage::default()
        }
    }

    /// Ends a stay in the source with the step.
    pub fn finish_stage(&self, stage: &mut Stage) {
        stage.guard.extend(&self.step.guard);
        stage.moves = self
            .step
            .edges
            .iter()
            .map(|&edge| self.system.describe(edge))
            .collect();
        stage.updates.clone_from(&self.machine.updates);
    }
}
