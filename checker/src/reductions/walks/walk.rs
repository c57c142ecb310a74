//! One concrete run, which grows by a step at a time.

use fastrand::Rng;

use super::clocks::{Clocks, Window};
use super::style::Style;
use crate::network::LocationId;
use crate::symbolic::compile::{Condition, InstanceId, System};
use crate::symbolic::halt::{Fallible, Halt};
use crate::symbolic::successor::{DiscreteState, Residual, Steps, Visitor};
use crate::trace::{Move, Time};
use crate::zone::{ClockUpdate, Constraint};

/// The step drawn so far from those seen, each with a chance in proportion to its weight.
#[derive(Default)]
struct Draw {
    total_weight: u64,
    edges: Vec<InstanceId>,
    updates: Vec<ClockUpdate>,
    target: Vec<u64>,
    window: Option<Window>,
}

#[derive(Default)]
pub(super) struct Walk {
    style: Style,
    state: Vec<u64>,
    clocks: Clocks,
    initial: Vec<LocationId>,
    /// The delay of each step, and the end of its part of `edges`.
    history: Vec<(i64, usize)>,
    edges: Vec<InstanceId>,
    draw: Draw,
    constraints: Vec<Constraint>,
}

/// What [`Walk::survey`] saw.
#[derive(Clone, Copy)]
pub(super) struct Prospect {
    /// The possible delays.
    stay: Window,
    /// The delays after which an action is still to come.
    not_deadlocked: Window,
    /// How many steps were tried.
    pub work: u64,
}

struct Survey<'a> {
    walk: &'a mut Walk,
    rng: &'a mut Rng,
    prospect: Prospect,
}

impl<'s> Visitor<'s> for Survey<'_> {
    #[inline]
    fn admits(&mut self, guard: &[Constraint]) -> bool {
        let window = self.walk.clocks.narrow_by_all(self.prospect.stay, guard);
        !window.is_empty()
    }

    #[inline]
    fn visit(&mut self, discrete: &mut DiscreteState<'s>) -> Fallible {
        let (walk, prospect) = (&mut *self.walk, &mut self.prospect);
        prospect.work += 1;
        walk.constraints.clear();
        if !discrete.enabling(&mut walk.constraints) {
            return Ok(());
        }
        let window = walk.clocks.narrow_by_all(prospect.stay, &walk.constraints);
        if window.is_empty() {
            return Ok(());
        }
        if let Some(fault) = discrete.step.fault.clone() {
            return Err(Box::new(Halt::Fault(fault)));
        }
        prospect.not_deadlocked = prospect.not_deadlocked.until_either(window);
        let Some(earliest) = window.earliest() else {
            return Ok(());
        };
        let (weight, draw) = (walk.style.weight(discrete, earliest), &mut walk.draw);
        draw.total_weight += weight;
        if self.rng.u64(..draw.total_weight) < weight {
            draw.edges.clone_from(&discrete.step.edges);
            draw.updates.clone_from(&discrete.machine.updates);
            draw.target.clone_from(&discrete.step.target);
            draw.window = Some(window);
        }
        Ok(())
    }
}

impl Walk {
    /// Starts again from an initial state.
    pub fn restart(&mut self, style: Style, state: &[u64], discrete: &mut DiscreteState<'_>) {
        self.clocks
            .restart(discrete.system.dimension(), style.grain);
        self.style = style;
        state.clone_into(&mut self.state);
        discrete.load(state);
        self.initial = discrete.locations();
        self.history.clear();
        self.edges.clear();
    }

    /// Loads the walk's last state, and draws a step out of it. Gives nothing if the
    /// state breaks its invariant, as only an initial one can.
    pub fn survey(
        &mut self,
        discrete: &mut DiscreteState<'_>,
        steps: &mut Steps,
        rng: &mut Rng,
    ) -> Fallible<Option<Prospect>> {
        discrete.load(&self.state);
        if !discrete.stay()? {
            return Ok(None);
        }
        self.clocks.stop(&discrete.step.stopped);
        let longest = match discrete.step.can_delay {
            true => Window::ALWAYS,
            false => Window::NOW,
        };
        let narrow = |window, constraint| self.clocks.narrow(window, constraint);
        let stay = discrete.invariant().fold(longest, narrow);
        if stay.earliest() != Some(0) {
            return Ok(None);
        }
        (self.draw.total_weight, self.draw.window) = (0, None);
        let mut survey = Survey {
            walk: self,
            rng,
            prospect: Prospect {
                stay,
                not_deadlocked: Window::NEVER,
                work: 0,
            },
        };
        steps.each(discrete, &mut survey)?;
        Ok(Some(survey.prospect))
    }

    /// The least delay after which a goal holds in the state surveyed.
    pub fn meets(
        &self,
        goal: &Condition,
        discrete: &mut DiscreteState<'_>,
        Prospect {
            stay,
            not_deadlocked,
            ..
        }: Prospect,
    ) -> Fallible<Option<i64>> {
        Ok(match discrete.residual(goal)? {
            Residual::Constant(false) => None,
            formula => self.clocks.first_meeting(&formula, stay, not_deadlocked),
        })
    }

    /// Takes the step drawn. Gives whether the walk goes on.
    pub fn advance(&mut self, horizon: i64, rng: &mut Rng) -> bool {
        let Some(window) = self.draw.window else {
            return false;
        };
        let delay = self.style.delay(window, horizon, rng);
        self.edges.extend(&self.draw.edges);
        self.history.push((delay, self.edges.len()));
        std::mem::swap(&mut self.state, &mut self.draw.target);
        self.clocks.advance(delay, &mut self.draw.updates) && self.history.len() <= self.style.depth
    }

    pub fn initial(&self) -> &[LocationId] {
        &self.initial
    }

    /// The steps so far in the network's terms, and then a last delay.
    pub fn steps(&self, system: &System<'_>, last: i64) -> Vec<(Time, Vec<Move>)> {
        let mut start = 0;
        let ends = (self.history.iter().copied()).chain([(last, self.edges.len())]);
        let step = |(delay, end): (i64, usize)| {
            let edges = &self.edges[std::mem::replace(&mut start, end)..end];
            let moves = edges.iter().map(|&edge| system.describe(edge));
            let delay = Time::new(delay.into(), self.style.grain.into());
            (delay, moves.collect())
        };
        ends.map(step).collect()
    }
}
