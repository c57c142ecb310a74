//! Concrete clock values in whole ticks, and the delays after which they meet constraints.

use crate::symbolic::successor::Residual;
use crate::zone::{ClockIndex, ClockUpdate, Constraint};

/// Stands for an endless delay. No sum of a few values below it overflows.
const FAR: i64 = 1 << 58;

/// An interval of delays, in halves: `2n` is `n` ticks, and `2n + 1` is anything between `n` and
/// `n + 1`. So it is empty only if no real delay lies in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Window {
    first: i64,
    last: i64,
}

impl Window {
    pub const NOW: Self = Self { first: 0, last: 0 };
    pub const ALWAYS: Self = Self {
        first: 0,
        last: FAR,
    };
    pub const NEVER: Self = Self { first: 0, last: -1 };

    pub fn is_empty(self) -> bool {
        self.first > self.last
    }

    /// The least whole delay, if there is one.
    pub fn earliest(self) -> Option<i64> {
        let ticks = (self.first + 1) >> 1;
        (2 * ticks <= self.last).then_some(ticks)
    }

    /// The greatest whole delay, unless there is no bound.
    pub fn latest(self) -> Option<i64> {
        (self.last < FAR).then_some(self.last >> 1)
    }

    /// From now until the end of this window or the other.
    pub fn until_either(self, other: Self) -> Self {
        Self {
            first: 0,
            last: self.last.max(other.last),
        }
    }

    fn contains(self, ticks: i64) -> bool {
        (self.first..=self.last).contains(&(2 * ticks))
    }

    /// The part of this window after the other has closed.
    fn after(self, other: Self) -> Self {
        Self {
            first: self.first.max(other.last + 1),
            ..self
        }
    }
}

/// The value of each clock.
#[derive(Default)]
pub(super) struct Clocks {
    /// The ticks in one unit of time.
    grain: i64,
    ticks: Vec<i64>,
    /// 1 for a clock that runs, and 0 for one that is stopped.
    rates: Vec<i64>,
}

impl Clocks {
    pub fn restart(&mut self, dimension: usize, grain: i64) {
        self.grain = grain;
        self.ticks.clear();
        self.ticks.resize(dimension, 0);
        self.rates.resize(dimension, 1);
    }

    /// Lets all but these clocks run.
    pub fn stop(&mut self, stopped: &[ClockIndex]) {
        self.rates.fill(1);
        for clock in stopped.iter().chain([&ClockIndex::ZERO]) {
            self.rates[clock.index()] = 0;
        }
    }

    fn in_ticks(&self, units: i64) -> i64 {
        units.saturating_mul(self.grain).clamp(-FAR, FAR)
    }

    /// The delays in a window after which a constraint holds.
    #[inline]
    pub fn narrow(&self, mut window: Window, constraint: Constraint) -> Window {
        let (left, right) = (constraint.left.index(), constraint.right.index());
        let room = self.in_ticks(constraint.bound.value()) - self.ticks[left] + self.ticks[right];
        let room = 2 * room - i64::from(constraint.bound.is_strict());
        match self.rates[left] - self.rates[right] {
            1 => window.last = window.last.min(room),
            -1 => window.first = window.first.max(-room),
            _ if room < 0 => window.last = -1,
            _ => {}
        }
        window
    }

    #[inline]
    pub fn narrow_by_all(&self, window: Window, constraints: &[Constraint]) -> Window {
        let narrow = |window, &constraint| self.narrow(window, constraint);
        constraints.iter().fold(window, narrow)
    }

    /// Waits, then sets clocks. Gives whether the values are still small enough to go on with.
    pub fn advance(&mut self, delay: i64, updates: &mut [ClockUpdate]) -> bool {
        for (ticks, rate) in self.ticks.iter_mut().zip(&self.rates) {
            *ticks += delay * rate;
        }
        // Each update reads the old values, so its offset holds the new one for a moment.
        for update in updates.iter_mut() {
            update.offset = self.ticks[update.from.index()] + self.in_ticks(update.offset);
        }
        for update in updates {
            self.ticks[update.clock.index()] = update.offset;
        }
        self.ticks.iter().all(|&ticks| ticks < FAR / 16)
    }

    /// The least whole delay of a stay after which a formula holds. An action is still to come
    /// during `not_deadlocked`.
    pub fn first_meeting(
        &self,
        formula: &Residual,
        stay: Window,
        not_deadlocked: Window,
    ) -> Option<i64> {
        // Nothing is negated, so the formula can only begin to hold where one of its parts does.
        let windows = formula
            .atoms()
            .map(|atom| self.window(atom, (stay, not_deadlocked)));
        let mut starts: Vec<_> = windows.filter_map(Window::earliest).collect();
        starts.sort_unstable();
        starts.dedup();
        (starts.into_iter()).find(|&delay| self.holds(formula, (stay, not_deadlocked), delay))
    }

    fn window(&self, leaf: &Residual, (stay, not_deadlocked): (Window, Window)) -> Window {
        match leaf {
            Residual::Constant(true) => stay,
            Residual::Constraint(constraint) => self.narrow(stay, *constraint),
            Residual::Deadlock(true) => stay.after(not_deadlocked),
            Residual::Deadlock(false) => not_deadlocked,
            _ => Window::NEVER,
        }
    }

    fn holds(&self, formula: &Residual, windows: (Window, Window), delay: i64) -> bool {
        match formula {
            Residual::All(parts) => parts.iter().all(|part| self.holds(part, windows, delay)),
            Residual::Any(parts) => parts.iter().any(|part| self.holds(part, windows, delay)),
            leaf => self.window(leaf, windows).contains(delay),
        }
    }
}
