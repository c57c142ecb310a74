//! How one walk makes its choices.
//!
//! No one way of choosing suits every model, so each walk draws its own.

use fastrand::Rng;
use hashbrown::HashMap;

use super::clocks::Window;
use crate::symbolic::compile::{Cell, Condition, Within};
use crate::symbolic::successor::DiscreteState;

/// The shortest walks take this many actions, and the longest this many doublings more.
const LEAST_DEPTH: usize = 16;
const DOUBLINGS: u32 = 12;

/// The ticks in one unit of time. Whole delays read best; strict bounds need finer ones.
const GRAINS: [i64; 6] = [1, 1, 1, 2, 10, 1000];

/// In percent, how often a delay is the least possible and how often the greatest. Otherwise it is
/// uniform. Rare states mostly lie at the ends of windows.
const DELAYS: [(u8, u8); 8] = [
    (100, 0),
    (95, 5),
    (80, 20),
    (60, 40),
    (10, 90),
    (0, 100),
    (40, 40),
    (0, 0),
];

/// Weights lie between 1 and the square of two to this power.
const MAX_FAVOUR: i32 = 12;

#[derive(Default)]
pub(super) struct Style {
    pub depth: usize,
    pub grain: i64,
    delays: (u8, u8),
    /// Favours the steps that need no delay.
    eager: bool,
    /// If not zero, decides which processes are favoured, and which neglected.
    salt: u64,
    /// Tests that a goal needs. Steps that make them true are favoured.
    hints: HashMap<Cell, Within>,
}

impl Style {
    /// The style of the walk with this number, from 1. Each depth gets an equal share of the steps.
    pub fn new(number: u64, deepest: usize, goal: &Condition, rng: &mut Rng) -> Self {
        let mut style = Self {
            depth: deepest.min(LEAST_DEPTH << number.trailing_zeros().min(DOUBLINGS)),
            grain: GRAINS[rng.usize(..GRAINS.len())],
            delays: DELAYS[rng.usize(..DELAYS.len())],
            eager: rng.u8(..4) == 0,
            salt: if rng.u8(..4) == 0 { rng.u64(..) } else { 0 },
            hints: HashMap::new(),
        };
        if rng.bool() {
            style.take_hints(goal, rng);
        }
        style
    }

    fn take_hints(&mut self, goal: &Condition, rng: &mut Rng) {
        match goal {
            Condition::Within(test) => _ = self.hints.insert(test.cell, *test),
            Condition::All(parts) => parts.iter().for_each(|part| self.take_hints(part, rng)),
            Condition::Any(parts) => {
                if let Some(part) = rng.choice(parts) {
                    self.take_hints(part, rng);
                }
            }
            _ => {}
        }
    }

    /// How likely the current step is to be taken, relative to the others.
    #[inline]
    pub fn weight(&self, discrete: &DiscreteState<'_>, earliest: i64) -> u64 {
        let mut favour = 4 * i32::from(self.eager && earliest == 0);
        if self.salt != 0 {
            let leader = discrete.system.edges[discrete.step.edges[0]].process;
            favour += Rng::with_seed(self.salt ^ u64::from(leader.0)).i32(-1..=1) * 4;
        }
        if !self.hints.is_empty() {
            for &(cell, old) in &discrete.machine.log {
                let Some(&test) = self.hints.get(&cell) else {
                    continue;
                };
                let held = Within {
                    cell: Cell(0),
                    ..test
                }
                .holds(&[old]);
                favour += match (held, test.holds(&discrete.machine.memory)) {
                    (false, _) => 4,
                    (true, false) => -5,
                    (true, true) => 0,
                };
            }
        }
        1 << (MAX_FAVOUR + favour.clamp(-MAX_FAVOUR, MAX_FAVOUR))
    }

    /// A whole delay in a window that has one. `horizon` stands in for a missing upper bound.
    pub fn delay(&self, window: Window, horizon: i64, rng: &mut Rng) -> i64 {
        let earliest = window.earliest().unwrap_or(0);
        let latest = (window.latest()).unwrap_or(earliest + (horizon + 1) * self.grain);
        match rng.u8(..100) {
            drawn if drawn < self.delays.0 => earliest,
            drawn if drawn < self.delays.0 + self.delays.1 => latest,
            _ => rng.i64(earliest..=latest),
        }
    }
}
