//! Enumerates the steps out of a discrete state.

mod diagonals;
mod priorities;

use std::ops::Range;

use super::discrete::DiscreteState;
use crate::limits::poll;
use crate::network::{ProcessId, Urgency};
use crate::symbolic::compile::{InstanceId, Part, Role, VectorId};
use crate::symbolic::halt::{Fallible, Halt};
use crate::zone::{ClockIndex, Constraint};
use priorities::{Pass, Priority};

/// Receives the steps.
pub(crate) trait Visitor<'s> {
    /// Whether a step with this guard could be of interest. Saying no saves work.
    fn admits(&mut self, guard: &[Constraint]) -> bool;
    /// Takes [`DiscreteState::step`], and must leave the discrete state as it found it.
    fn visit(&mut self, discrete: &mut DiscreteState<'s>) -> Fallible;
}

/// What starts a step: an internal or a sending edge, or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opener {
    Edge(InstanceId),
    Vector(VectorId),
}

/// A process that can join a broadcast or a vector, with the enabled edges by which it can.
#[derive(Clone)]
struct Participant {
    process: ProcessId,
    /// The process stays behind wherever none of its edges is enabled.
    optional: bool,
    choices: Range<usize>,
}

/// The working space of an enumeration.
#[derive(Default)]
pub(crate) struct Steps {
    participants: Vec<Participant>,
    /// The participants' enabled edges, each with its part of `constraints`.
    choices: Vec<(InstanceId, Range<usize>)>,
    constraints: Vec<Constraint>,
    channel_priority: i32,
    pass: Pass,
    blockers: Vec<(Priority, Vec<Constraint>)>,
}

/// Splits the step's guard into disjoint guards that each break all of the others.
fn excluding<'c, 's>(
    discrete: &DiscreteState<'s>,
    others: impl Iterator<Item = &'c [Constraint]>,
    visitor: &mut dyn Visitor<'s>,
) -> Vec<Vec<Constraint>> {
    let mut pieces = vec![discrete.step.guard.clone()];
    for other in others {
        for mut piece in std::mem::take(&mut pieces) {
            poll();
            if !visitor.admits(&[&piece, other].concat()) {
                if !discrete.abstraction.repeats {
                    pieces.push(piece);
                    continue;
                }
                let is_broken = |&&it: &&Constraint| !visitor.admits(&[&piece[..], &[it]].concat());
                if let Some(broken) = other.iter().find(is_broken) {
                    piece.push(broken.negated());
                    pieces.push(piece);
                    continue;
                }
            }
            for &constraint in other {
                let outside = [&piece[..], &[constraint.negated()]].concat();
                if visitor.admits(&outside) {
                    pieces.push(outside);
                    piece.push(constraint);
                }
            }
        }
    }
    pieces
}

impl Steps {
    /// Visits every step out of the current discrete state.
    pub fn each<'s>(
        &mut self,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        self.each_from(None, discrete, visitor)
    }

    /// As [`Self::each`]; but with a leader, only the steps that this process starts.
    pub fn each_from<'s>(
        &mut self,
        leader: Option<ProcessId>,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        self.prepare(discrete, visitor)?;
        self.run(self.pass, leader, discrete, visitor)
    }

    /// Gets ready to visit the steps out of the current discrete state.
    #[inline]
    pub fn prepare<'s>(
        &mut self,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        self.pass = Pass::Plain;
        if discrete.system.has_priorities {
            self.survey(discrete, visitor)?;
            self.pass = Pass::Unblocked;
        }
        Ok(())
    }

    /// Visits the steps of one opener, once [prepared](Self::prepare). The process of an edge must be
    /// at its source.
    pub fn each_of<'s>(
        &mut self,
        opener: Opener,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        discrete.rewind();
        let led = match opener {
            Opener::Edge(id) => {
                let may_lead = discrete.committed == 0 || discrete.is_committed(id);
                self.open(id, may_lead, discrete, visitor)
            }
            Opener::Vector(vector) => self.open_vector(vector, discrete, visitor),
        };
        discrete.rewind();
        led
    }

    /// Visits every step, even where one of higher priority blocks it.
    pub fn each_ignoring_priority<'s>(
        &mut self,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        self.run(Pass::Plain, None, discrete, visitor)
    }

    fn run<'s>(
        &mut self,
        pass: Pass,
        leader: Option<ProcessId>,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        self.pass = pass;
        discrete.rewind();
        let result = match leader {
            Some(leader) => self.enumerate_from(leader, discrete, visitor),
            None => self.enumerate(discrete, visitor),
        };
        discrete.rewind();
        result
    }

    fn enumerate<'s>(
        &mut self,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        let system = discrete.system;
        for process in system.processes() {
            self.enumerate_from(process, discrete, visitor)?;
        }
        for &vector in &system.weak_vectors {
            self.open_vector(vector, discrete, visitor)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn enumerate_from<'s>(
        &mut self,
        process: ProcessId,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        let location = discrete.location(process);
        let may_lead = discrete.committed == 0 || location.urgency == Urgency::Committed;
        for id in location.leading.clone() {
            self.open(id, may_lead, discrete, visitor)?;
        }
        for &vector in &location.vectors {
            self.open_vector(vector, discrete, visitor)?;
        }
        Ok(())
    }

    /// Visits the steps that an internal or a sending edge starts. Unless it may lead, another
    /// process of the step must be committed.
    #[inline(always)]
    fn open<'s>(
        &mut self,
        id: InstanceId,
        may_lead: bool,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        let edge = discrete.edge(id);
        if !edge.first_test.holds(&discrete.machine.memory)
            || !may_lead && matches!(edge.role, Role::Internal)
        {
            return Ok(());
        }
        discrete.step.edges.push(id);
        let led = self.lead(id, may_lead, discrete, visitor);
        self.conclude(led, discrete, visitor)
    }

    /// Visits the steps of a synchronisation vector.
    #[inline(always)]
    fn open_vector<'s>(
        &mut self,
        vector: VectorId,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        let led = self.vector(vector, discrete, visitor);
        self.conclude(led, discrete, visitor)
    }

    /// Turns a fault in a guard or a channel's address into a step, and clears the step.
    #[inline(always)]
    fn conclude<'s>(
        &mut self,
        led: Fallible,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        if let Err(halt) = led {
            let Halt::Fault(fault) = *halt else {
                return Err(halt);
            };
            if self.pass != Pass::Survey {
                discrete.step.guard.clear();
                discrete.step.fault = Some(fault);
                visitor.visit(discrete)?;
            }
            discrete.rewind();
        }
        discrete.step.edges.clear();
        discrete.step.guard.clear();
        Ok(())
    }

    /// Tries an internal or a sending edge, which is already in the step.
    #[inline]
    fn lead<'s>(
        &mut self,
        id: InstanceId,
        may_lead: bool,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        let edge = discrete.edge(id);
        if !discrete.with_guard(|discrete, guard| discrete.enables(edge, guard))? {
            return Ok(());
        }
        let Role::Send(address, site) = edge.role else {
            self.channel_priority = discrete.system.network.default_priority;
            return self.fire(discrete, visitor);
        };
        let (index, channel) = discrete.channel(address, site)?;
        self.channel_priority = channel.priority;
        let (listeners, mark) = (&discrete.system.listeners[index], discrete.step.guard.len());
        self.clear_participants();
        for listener in listeners {
            if discrete.machine.memory[listener.cell] != listener.location {
                continue;
            }
            let receiver = discrete.edge(listener.edge);
            discrete.step.edges.push(listener.edge);
            if channel.broadcast {
                let start = self.constraints.len();
                if discrete.receives(listener.edge, edge.process, index, &mut self.constraints)? {
                    self.offer(receiver.process, true, listener.edge, start);
                }
            } else if (may_lead || discrete.is_committed(listener.edge))
                && discrete.with_guard(|discrete, guard| {
                    discrete.receives(listener.edge, edge.process, index, guard)
                })?
            {
                self.fire(discrete, visitor)?;
                discrete.step.guard.truncate(mark);
            }
            discrete.step.edges.pop();
        }
        if channel.broadcast {
            self.fill(0, discrete, visitor)
        } else {
            Ok(())
        }
    }

    #[inline]
    fn vector<'s>(
        &mut self,
        vector: VectorId,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        let system = discrete.system;
        let parts = &system.vectors[vector];
        let ready = |discrete: &DiscreteState<'s>, part: &Part| {
            part.edges[discrete.machine.memory[system.location_cell(part.process)] as usize].clone()
        };
        let mut has_choice = false;
        for part in parts {
            match ready(discrete, part).len() {
                0 if !part.weak => return Ok(()),
                edges => has_choice |= part.weak || edges > 1,
            }
        }
        let may_lead = |part| ready(discrete, part).any(|id| discrete.is_committed(id));
        if discrete.committed != 0 && !parts.iter().any(may_lead) {
            return Ok(());
        }
        self.channel_priority = system.network.default_priority;
        discrete.step.vector = vector;
        if !has_choice {
            for part in parts {
                let id = ready(discrete, part).at(0);
                discrete.step.edges.push(id);
                if !discrete
                    .with_guard(|discrete, guard| discrete.enables(discrete.edge(id), guard))?
                {
                    return Ok(());
                }
            }
            return self.fire_if_allowed(discrete, visitor);
        }
        self.clear_participants();
        for part in parts {
            let participants = self.participants.len();
            for id in ready(discrete, part) {
                let start = self.constraints.len();
                discrete.step.edges.push(id);
                if discrete.enables(discrete.edge(id), &mut self.constraints)? {
                    self.offer(part.process, part.weak, id, start);
                }
                discrete.step.edges.pop();
            }
            if self.participants.len() == participants && !part.weak {
                return Ok(());
            }
        }
        self.fill(0, discrete, visitor)
    }

    #[inline]
    fn clear_participants(&mut self) {
        self.participants.clear();
        self.choices.clear();
        self.constraints.clear();
    }

    /// Adds an enabled edge, whose constraints are those from `start` on, to the choices of its
    /// process.
    #[inline]
    fn offer(&mut self, process: ProcessId, optional: bool, edge: InstanceId, start: usize) {
        let choice = self.choices.len();
        self.choices.push((edge, start..self.constraints.len()));
        match self.participants.last_mut() {
            Some(participant) if participant.process == process => participant.choices.end += 1,
            _ => self.participants.push(Participant {
                process,
                optional,
                choices: choice..choice + 1,
            }),
        }
    }

    #[inline]
    fn choose(&self, choice: usize, discrete: &mut DiscreteState<'_>) {
        let (edge, constraints) = self.choices[choice].clone();
        discrete.step.edges.push(edge);
        for &constraint in &self.constraints[constraints] {
            discrete.step.guard.push(constraint);
        }
    }

    /// Fires every way in which the participants from this one on can join. The caller restores the
    /// step.
    fn fill<'s>(
        &mut self,
        mut index: usize,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        poll();
        while let Some(participant) = self.participants.get(index)
            && participant.choices.len() == 1
            && (!participant.optional || self.choices[participant.choices.start].1.is_empty())
        {
            self.choose(participant.choices.start, discrete);
            index += 1;
        }
        let Some(participant) = self.participants.get(index).cloned() else {
            return self.fire_if_allowed(discrete, visitor);
        };
        let (edges, guard) = (discrete.step.edges.len(), discrete.step.guard.len());
        let mut may_join = false;
        for choice in participant.choices.clone() {
            self.choose(choice, discrete);
            if discrete.step.guard.len() == guard || visitor.admits(&discrete.step.guard) {
                may_join = true;
                self.fill(index + 1, discrete, visitor)?;
            }
            discrete.step.edges.truncate(edges);
            discrete.step.guard.truncate(guard);
        }
        if participant.optional && !may_join && !discrete.abstraction.repeats {
            return self.fill(index + 1, discrete, visitor);
        }
        let guards = self.choices[participant.choices]
            .iter()
            .map(|(_, range)| &self.constraints[range.clone()]);
        if participant.optional && guards.clone().all(|guard| !guard.is_empty()) {
            for piece in excluding(discrete, guards, visitor) {
                discrete.step.guard = piece;
                self.fill(index + 1, discrete, visitor)?;
                discrete.step.edges.truncate(edges);
            }
        }
        Ok(())
    }

    /// While a process is committed, a step must move one that is.
    #[inline(always)]
    fn fire_if_allowed<'s>(
        &mut self,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        let edges = &discrete.step.edges;
        let allowed = match discrete.committed {
            0 => !edges.is_empty(),
            _ => edges.iter().any(|&edge| discrete.is_committed(edge)),
        };
        if allowed {
            self.fire(discrete, visitor)
        } else {
            Ok(())
        }
    }

    /// Runs the updates of the step's edges, visits the results, and undoes them.
    #[inline]
    fn fire<'s>(
        &mut self,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        poll();
        if !discrete.step.guard.is_empty() && !visitor.admits(&discrete.step.guard) {
            return Ok(());
        }
        match discrete.update() {
            Ok(()) if discrete.abstraction.diagonals.is_empty() => {
                self.arrive(discrete, visitor)?
            }
            Ok(()) => self.classify(0, &mut Vec::new(), discrete, visitor)?,
            Err(halt) => self.fail(halt, discrete, visitor)?,
        }
        discrete.machine.undo(0);
        discrete.machine.updates.clear();
        Ok(())
    }

    #[cold]
    fn fail<'s>(
        &mut self,
        halt: Box<Halt>,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        let Halt::Fault(fault) = *halt else {
            return Err(halt);
        };
        discrete.step.fault = Some(fault);
        let visited = self.deliver(discrete, visitor);
        discrete.step.fault = None;
        visited
    }

    #[inline]
    fn arrive<'s>(
        &mut self,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        match discrete.arrive() {
            Ok(true) => self.deliver(discrete, visitor),
            Ok(false) => Ok(()),
            Err(halt) => self.fail(halt, discrete, visitor),
        }
    }

    #[inline(always)]
    fn deliver<'s>(
        &mut self,
        discrete: &mut DiscreteState<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Fallible {
        match self.pass {
            Pass::Plain => visitor.visit(discrete),
            _ => self.deliver_by_priority(discrete, visitor),
        }
    }
}

impl DiscreteState<'_> {
    #[inline(always)]
    fn with_guard<R>(&mut self, evaluate: impl FnOnce(&mut Self, &mut Vec<Constraint>) -> R) -> R {
        let mut guard = std::mem::take(&mut self.step.guard);
        let result = evaluate(self, &mut guard);
        self.step.guard = guard;
        result
    }

    #[inline]
    fn is_committed(&self, edge: InstanceId) -> bool {
        self.system.locations[self.edge(edge).source].urgency == Urgency::Committed
    }

    #[inline]
    fn update(&mut self) -> Fallible {
        for &edge in &self.step.edges {
            let edge = &self.system.edges[edge];
            if let Some(code) = edge.code {
                self.machine.evaluate(code)?;
            }
            for &cell in &edge.dying {
                self.machine.set(cell, self.abstraction.memory[cell]);
            }
            for &clock in &edge.resets {
                self.machine.set_clock(clock, ClockIndex::ZERO, 0);
            }
            self.machine.set(
                self.system.location_cell(edge.process),
                edge.target_location,
            );
        }
        Ok(())
    }
}
