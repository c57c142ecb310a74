//! The choice of one step, from those that are tried.

use fastrand::Rng;

use super::clocks::{Clocks, Window};
use crate::symbolic::compile::{Cell, InstanceId};
use crate::symbolic::halt::{Fallible, Halt, enough};
use crate::symbolic::successor::{DiscreteState, Opener, Visitor};
use crate::zone::{ClockUpdate, Constraint};

/// Tells how much is wrong with the current step, which these delays enable. With nothing, it must
/// not be taken.
pub(super) type Judge<'a, 's> = &'a mut dyn FnMut(&mut DiscreteState<'s>, Window) -> Option<u64>;

/// The best step so far. Of equal ones, each has the same chance.
#[derive(Default)]
pub(super) struct Draw {
    /// Its opener, its penalty and its delays; or nothing, while there is no step.
    pub best: Option<(Opener, u64, Window)>,
    ties: u32,
    pub edges: Vec<InstanceId>,
    pub guard: Vec<Constraint>,
    pub updates: Vec<ClockUpdate>,
    /// The words of the packed state that it changes, and the cells that it writes.
    pub words: Vec<(usize, u64)>,
    pub cells: Vec<Cell>,
    constraints: Vec<Constraint>,
}

/// When the other steps of an opener need not be looked at.
#[derive(Clone, Copy)]
pub(super) enum Enough {
    Steps(u32),
    /// One has no penalty.
    Faultless,
}

/// Visits steps for a [`Draw`].
pub(super) struct Trial<'a, 's> {
    pub draw: &'a mut Draw,
    pub clocks: &'a Clocks,
    pub stay: Window,
    pub judge: Judge<'a, 's>,
    pub rng: &'a mut Rng,
    pub opener: Opener,
    /// How many of its steps could be taken, and when that is enough.
    pub steps: u32,
    pub enough: Enough,
    pub work: &'a mut u64,
}

impl<'s> Visitor<'s> for Trial<'_, 's> {
    #[inline]
    fn admits(&mut self, guard: &[Constraint]) -> bool {
        !self.clocks.narrow_by_all(self.stay, guard).is_empty()
    }

    fn visit(&mut self, discrete: &mut DiscreteState<'s>) -> Fallible {
        let draw = &mut *self.draw;
        *self.work += 2 + discrete.machine.log.len() as u64 / 4;
        draw.constraints.clear();
        if !discrete.enabling(&mut draw.constraints) {
            return Ok(());
        }
        let window = self.clocks.narrow_by_all(self.stay, &draw.constraints);
        if window.is_empty() {
            return Ok(());
        }
        if let Some(fault) = discrete.step.fault.clone() {
            return Err(Box::new(Halt::Fault(fault)));
        }
        let Some(penalty) = (self.judge)(discrete, window) else {
            return Ok(());
        };
        let least = draw.best.map_or(u64::MAX, |best| best.1);
        draw.ties = if penalty < least {
            1
        } else {
            draw.ties + u32::from(penalty == least)
        };
        if penalty < least || penalty == least && self.rng.u32(..draw.ties) == 0 {
            draw.best = Some((self.opener, penalty, window));
            draw.keep(discrete);
        }
        self.steps += 1;
        let is_enough = match self.enough {
            Enough::Steps(most) => self.steps >= most,
            Enough::Faultless => penalty == 0,
        };
        if is_enough { enough() } else { Ok(()) }
    }
}

impl Draw {
    fn keep(&mut self, discrete: &DiscreteState<'_>) {
        let (step, machine) = (&discrete.step, &discrete.machine);
        self.edges.clone_from(&step.edges);
        self.guard.clone_from(&step.guard);
        self.updates.clone_from(&machine.updates);
        self.words.clear();
        (self.words).extend(step.changed.iter().map(|&word| (word, step.target[word])));
        self.cells.clear();
        self.cells.extend(machine.log.iter().map(|it| it.0));
    }
}
