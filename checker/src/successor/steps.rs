//! Enumerates the steps out of a discrete state.

use std::ops::Range;

use super::position::Position;
use crate::compile::{ActionId, Role, decided};
use crate::halt::{Flow, Halt, Refinement};
use crate::limits::checkpoint;
use crate::network::Urgency;
use crate::zone::{Axis, Constraint};

/// Receives the steps.
pub(crate) trait Visitor<'s> {
    /// Whether a step with this guard could be of interest. Saying no saves work.
    fn admits(&mut self, guard: &[Constraint]) -> bool;
    /// Takes [`Position::step`], and must leave the position as it found it.
    fn visit(&mut self, position: &mut Position<'s>) -> Flow;
}

/// Lets a survey find the steps that block others outside the zones too.
struct Everywhere;

impl<'s> Visitor<'s> for Everywhere {
    fn admits(&mut self, _: &[Constraint]) -> bool {
        true
    }

    fn visit(&mut self, _: &mut Position<'s>) -> Flow {
        unreachable!("a survey visits nothing")
    }
}

/// The enabled actions by which one process can join a broadcast or a vector.
#[derive(Clone)]
struct Seat {
    process: u32,
    /// It stays behind wherever none of them is enabled.
    optional: bool,
    choices: Range<usize>,
}

/// By channel, then by process.
type Priority = (i32, i32);

/// What is done with a step, in a network with priorities.
#[derive(Clone, Copy, Default, PartialEq)]
enum Pass {
    /// Visit it, blocked or not.
    #[default]
    Plain,
    /// Note where it blocks others.
    Survey,
    /// Visit the parts of it that nothing blocks.
    Unblocked,
}

/// The working space of an enumeration.
#[derive(Default)]
pub(crate) struct Steps {
    seats: Vec<Seat>,
    /// Each with its part of `constraints`.
    choices: Vec<(ActionId, Range<usize>)>,
    constraints: Vec<Constraint>,
    channel_priority: i32,
    pass: Pass,
    blockers: Vec<(Priority, Vec<Constraint>)>,
}

/// Splits the step's guard into disjoint guards that each break all of the others.
fn excluding<'c, 's>(
    position: &Position<'s>,
    others: impl Iterator<Item = &'c [Constraint]>,
    visitor: &mut dyn Visitor<'s>,
) -> Vec<Vec<Constraint>> {
    let mut pieces = vec![position.step.guard.clone()];
    for other in others {
        for mut piece in std::mem::take(&mut pieces) {
            checkpoint();
            if !visitor.admits(&[&piece, other].concat()) {
                if !position.abstraction.repeats {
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
    /// Visits every step out of the position's source.
    pub fn each<'s>(&mut self, position: &mut Position<'s>, visitor: &mut dyn Visitor<'s>) -> Flow {
        if position.system.has_priorities {
            self.blockers.clear();
            match position.abstraction.repeats {
                true => self.run(Pass::Survey, position, &mut Everywhere)?,
                false => self.run(Pass::Survey, position, visitor)?,
            }
            return self.run(Pass::Unblocked, position, visitor);
        }
        self.run(Pass::Plain, position, visitor)
    }

    /// Visits every step, even where one of higher priority blocks it.
    pub fn each_ignoring_priority<'s>(
        &mut self,
        position: &mut Position<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Flow {
        self.run(Pass::Plain, position, visitor)
    }

    fn run<'s>(
        &mut self,
        pass: Pass,
        position: &mut Position<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Flow {
        self.pass = pass;
        position.rewind();
        let result = self.enumerate(position, visitor);
        position.rewind();
        result
    }

    fn enumerate<'s>(
        &mut self,
        position: &mut Position<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Flow {
        let system = position.system;
        for process in 0..system.processes() {
            let spot = position.spot(process);
            let may_lead = position.committed == 0 || spot.urgency == Urgency::Committed;
            for id in spot.leading.clone() {
                let action = position.action(id);
                if action.first_test.holds(&position.machine.memory)
                    && (may_lead || !matches!(action.role, Role::Internal))
                {
                    position.step.actions.push(id);
                    let led = self.lead(id, may_lead, position, visitor);
                    self.conclude(led, position, visitor)?;
                }
            }
            for &vector in &spot.vectors {
                let led = self.vector(vector, position, visitor);
                self.conclude(led, position, visitor)?;
            }
        }
        for &vector in &system.weak_vectors {
            let led = self.vector(vector, position, visitor);
            self.conclude(led, position, visitor)?;
        }
        Ok(())
    }

    /// Turns a fault in a guard or a channel's address into a step, and clears the step.
    #[inline(always)]
    fn conclude<'s>(
        &mut self,
        led: Flow,
        position: &mut Position<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Flow {
        if let Err(halt) = led {
            let Halt::Fault(fault) = *halt else {
                return Err(halt);
            };
            if self.pass != Pass::Survey {
                position.step.guard.clear();
                position.step.fault = Some(fault);
                visitor.visit(position)?;
            }
            position.rewind();
        }
        position.step.actions.clear();
        position.step.guard.clear();
        Ok(())
    }

    /// Tries an internal or a sending action, which is already in the step.
    #[inline]
    fn lead<'s>(
        &mut self,
        id: ActionId,
        may_lead: bool,
        position: &mut Position<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Flow {
        let action = position.action(id);
        if !position.with_guard(|position, guard| position.enables(action, guard))? {
            return Ok(());
        }
        let Role::Send(address, site) = action.role else {
            self.channel_priority = position.system.network.default_priority;
            return self.fire(position, visitor);
        };
        let (index, channel) = position.channel(address, site)?;
        self.channel_priority = channel.priority;
        let (listeners, mark) = (&position.system.listeners[index], position.step.guard.len());
        self.clear_seats();
        for listener in listeners {
            if position.machine.memory[listener.cell as usize] != listener.location {
                continue;
            }
            let receiver = position.action(listener.action);
            position.step.actions.push(listener.action);
            if channel.broadcast {
                let start = self.constraints.len();
                if position.receives(
                    listener.action,
                    action.process,
                    index,
                    &mut self.constraints,
                )? {
                    self.offer(receiver.process, true, listener.action, start);
                }
            } else if (may_lead || position.is_committed(listener.action))
                && position.with_guard(|position, guard| {
                    position.receives(listener.action, action.process, index, guard)
                })?
            {
                self.fire(position, visitor)?;
                position.step.guard.truncate(mark);
            }
            position.step.actions.pop();
        }
        if channel.broadcast {
            self.fill(0, position, visitor)
        } else {
            Ok(())
        }
    }

    #[inline]
    fn vector<'s>(
        &mut self,
        vector: u32,
        position: &mut Position<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Flow {
        let system = position.system;
        let parts = &system.vectors[vector as usize];
        let ready = |position: &Position<'s>, part: &crate::compile::Part| {
            part.actions
                [position.machine.memory[system.location_cell(part.process) as usize] as usize]
                .clone()
        };
        let mut has_choice = false;
        for part in parts {
            match ready(position, part).len() {
                0 if !part.weak => return Ok(()),
                actions => has_choice |= part.weak || actions > 1,
            }
        }
        self.channel_priority = system.network.default_priority;
        position.step.vector = vector;
        if !has_choice {
            for part in parts {
                let id = ready(position, part).start;
                position.step.actions.push(id);
                if !position
                    .with_guard(|position, guard| position.enables(position.action(id), guard))?
                {
                    return Ok(());
                }
            }
            return self.fire_if_allowed(position, visitor);
        }
        self.clear_seats();
        for part in parts {
            let seats = self.seats.len();
            for id in ready(position, part) {
                let start = self.constraints.len();
                position.step.actions.push(id);
                if position.enables(position.action(id), &mut self.constraints)? {
                    self.offer(part.process, part.weak, id, start);
                }
                position.step.actions.pop();
            }
            if self.seats.len() == seats && !part.weak {
                return Ok(());
            }
        }
        self.fill(0, position, visitor)
    }

    #[inline]
    fn clear_seats(&mut self) {
        self.seats.clear();
        self.choices.clear();
        self.constraints.clear();
    }

    /// Adds an enabled action, whose constraints are those from `start` on, to its process's seat.
    #[inline]
    fn offer(&mut self, process: u32, optional: bool, action: ActionId, start: usize) {
        let choice = self.choices.len();
        self.choices.push((action, start..self.constraints.len()));
        match self.seats.last_mut() {
            Some(seat) if seat.process == process => seat.choices.end += 1,
            _ => self.seats.push(Seat {
                process,
                optional,
                choices: choice..choice + 1,
            }),
        }
    }

    #[inline]
    fn choose(&self, choice: usize, position: &mut Position<'_>) {
        let (action, constraints) = self.choices[choice].clone();
        position.step.actions.push(action);
        for &constraint in &self.constraints[constraints] {
            position.step.guard.push(constraint);
        }
    }

    /// Fires every way of filling the seats from this one on. The caller restores the step.
    fn fill<'s>(
        &mut self,
        mut index: usize,
        position: &mut Position<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Flow {
        checkpoint();
        while let Some(seat) = self.seats.get(index)
            && seat.choices.len() == 1
            && (!seat.optional || self.choices[seat.choices.start].1.is_empty())
        {
            self.choose(seat.choices.start, position);
            index += 1;
        }
        let Some(seat) = self.seats.get(index).cloned() else {
            return self.fire_if_allowed(position, visitor);
        };
        let (actions, guard) = (position.step.actions.len(), position.step.guard.len());
        for choice in seat.choices.clone() {
            self.choose(choice, position);
            if position.step.guard.len() == guard || visitor.admits(&position.step.guard) {
                self.fill(index + 1, position, visitor)?;
            }
            position.step.actions.truncate(actions);
            position.step.guard.truncate(guard);
        }
        let guards = self.choices[seat.choices]
            .iter()
            .map(|(_, range)| &self.constraints[range.clone()]);
        if seat.optional && guards.clone().all(|guard| !guard.is_empty()) {
            for piece in excluding(position, guards, visitor) {
                position.step.guard = piece;
                self.fill(index + 1, position, visitor)?;
                position.step.actions.truncate(actions);
            }
        }
        Ok(())
    }

    /// While a process is committed, a step must move one that is.
    #[inline(always)]
    fn fire_if_allowed<'s>(
        &mut self,
        position: &mut Position<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Flow {
        let actions = &position.step.actions;
        let allowed = match position.committed {
            0 => !actions.is_empty(),
            _ => actions.iter().any(|&action| position.is_committed(action)),
        };
        if allowed {
            self.fire(position, visitor)
        } else {
            Ok(())
        }
    }

    /// Runs the updates of the step's actions, visits the results, and undoes them.
    #[inline]
    fn fire<'s>(&mut self, position: &mut Position<'s>, visitor: &mut dyn Visitor<'s>) -> Flow {
        checkpoint();
        if !position.step.guard.is_empty() && !visitor.admits(&position.step.guard) {
            return Ok(());
        }
        match position.update() {
            Ok(()) if position.abstraction.diagonals.is_empty() => {
                self.arrive(position, visitor)?
            }
            Ok(()) => self.classify(0, &mut Vec::new(), position, visitor)?,
            Err(halt) => self.fail(halt, position, visitor)?,
        }
        position.machine.undo(0);
        position.machine.updates.clear();
        Ok(())
    }

    #[cold]
    fn fail<'s>(
        &mut self,
        halt: Box<Halt>,
        position: &mut Position<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Flow {
        let Halt::Fault(fault) = *halt else {
            return Err(halt);
        };
        position.step.fault = Some(fault);
        let visited = self.deliver(position, visitor);
        position.step.fault = None;
        visited
    }

    #[inline]
    fn arrive<'s>(&mut self, position: &mut Position<'s>, visitor: &mut dyn Visitor<'s>) -> Flow {
        match position.arrive() {
            Ok(true) => self.deliver(position, visitor),
            Ok(false) => Ok(()),
            Err(halt) => self.fail(halt, position, visitor),
        }
    }

    /// Splits the step by the class that each tracked difference, from this one on, falls in.
    /// The memory keeps the source's classes until all the new ones are chosen.
    fn classify<'s>(
        &mut self,
        index: usize,
        classes: &mut Vec<i32>,
        position: &mut Position<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Flow {
        checkpoint();
        let abstraction = position.abstraction;
        let Some(diagonal) = abstraction.diagonals.get(index) else {
            let mark = position.machine.log.len();
            for (diagonal, &class) in abstraction.diagonals.iter().zip(&*classes) {
                position.machine.set(diagonal.cell, class);
            }
            self.arrive(position, visitor)?;
            position.machine.undo(mark);
            return Ok(());
        };
        let (x, y) = (
            position.machine.origin(diagonal.x),
            position.machine.origin(diagonal.y),
        );
        let thresholds = diagonal.thresholds.iter();
        let before: Vec<_> = match (x, y) == ((diagonal.x, 0), (diagonal.y, 0)) {
            true => Vec::new(),
            false => thresholds
                .map(|&bound| position.pull_back(Constraint::new(diagonal.x, diagonal.y, bound)))
                .collect(),
        };
        let memory = &position.machine.memory;
        let possible = if !diagonal.is_active(position.system, memory) {
            0..=0
        } else if before.is_empty() {
            let class = memory[diagonal.cell as usize] as usize;
            class..=class
        } else if x.0 != y.0 && x.0 != Axis::ZERO && y.0 != Axis::ZERO {
            let mut class = 0;
            for &threshold in &before {
                class += usize::from(!position.diagonal(threshold, memory)?);
            }
            class..=class
        } else if x.0 != y.0 && x.1.max(y.1) > abstraction.assumptions.limits[0] {
            return Err(Refinement::Limit {
                slot: 0,
                value: x.1.max(y.1),
            }
            .into());
        } else {
            let least = before.partition_point(|&threshold| decided(threshold) == Some(false));
            least..=before.partition_point(|&threshold| decided(threshold) != Some(true))
        };
        let guard = position.step.guard.len();
        for class in possible.clone() {
            position
                .step
                .guard
                .extend((class > *possible.start()).then(|| before[class - 1].negated()));
            position
                .step
                .guard
                .extend((class < *possible.end()).then(|| before[class]));
            if position.step.guard.len() == guard || visitor.admits(&position.step.guard) {
                classes.push(class as i32);
                self.classify(index + 1, classes, position, visitor)?;
                classes.pop();
            }
            position.step.guard.truncate(guard);
        }
        Ok(())
    }

    #[inline(always)]
    fn deliver<'s>(&mut self, position: &mut Position<'s>, visitor: &mut dyn Visitor<'s>) -> Flow {
        match self.pass {
            Pass::Plain => visitor.visit(position),
            _ => self.deliver_by_priority(position, visitor),
        }
    }

    fn deliver_by_priority<'s>(
        &mut self,
        position: &mut Position<'s>,
        visitor: &mut dyn Visitor<'s>,
    ) -> Flow {
        let processes = &position.system.network.processes;
        let movers = position
            .step
            .actions
            .iter()
            .map(|&action| position.action(action).process);
        let highest = movers
            .map(|process| processes[process as usize].priority)
            .max();
        let priority = (self.channel_priority, highest.unwrap_or(0));
        if self.pass == Pass::Survey {
            let mut enabling = Vec::new();
            if position.enabling(&mut enabling) {
                self.blockers.push((priority, enabling));
            }
            return Ok(());
        }
        let higher = self.blockers.iter().filter(|blocker| blocker.0 > priority);
        for mut piece in excluding(position, higher.map(|blocker| &blocker.1[..]), visitor) {
            std::mem::swap(&mut position.step.guard, &mut piece);
            visitor.visit(position)?;
            position.step.guard = piece;
        }
        Ok(())
    }
}

impl Position<'_> {
    #[inline(always)]
    fn with_guard<R>(&mut self, evaluate: impl FnOnce(&mut Self, &mut Vec<Constraint>) -> R) -> R {
        let mut guard = std::mem::take(&mut self.step.guard);
        let result = evaluate(self, &mut guard);
        self.step.guard = guard;
        result
    }

    #[inline]
    fn is_committed(&self, action: ActionId) -> bool {
        self.system.spots[self.action(action).source as usize].urgency == Urgency::Committed
    }

    #[inline]
    fn update(&mut self) -> Flow {
        for &action in &self.step.actions {
            let action = &self.system.actions[action as usize];
            if let Some(code) = action.code {
                self.machine.evaluate(code)?;
            }
            for &cell in &action.dying {
                self.machine
                    .set(cell, self.abstraction.memory[cell as usize]);
            }
            for &clock in &action.resets {
                self.machine.set_clock(clock, Axis::ZERO, 0);
            }
            self.machine.set(
                self.system.location_cell(action.process),
                action.target_location,
            );
        }
        Ok(())
    }
}
