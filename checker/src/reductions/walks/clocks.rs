//! Concrete clock values in whole ticks, and the delays after which they meet constraints.

use smallvec::SmallVec;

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

    /// How many ticks too late it opens, if it is empty.
    pub fn shortfall(self) -> i64 {
        (self.first - self.last + 1) >> 1
    }

    pub fn ends_before(self, other: Self) -> bool {
        self.last < other.last
    }

    /// The part of this window before the other has closed.
    pub fn cut_by(self, other: Self) -> Self {
        let last = self.last.min(other.last);
        Self { last, ..self }
    }

    /// From now until the end of this window or the other.
    pub fn until_either(self, other: Self) -> Self {
        Self {
            first: 0,
            last: self.last.max(other.last),
        }
    }

    pub fn contains(self, ticks: i64) -> bool {
        (self.first..=self.last).contains(&(2 * ticks))
    }

    /// The part of this window after the other has closed.
    pub fn after(self, other: Self) -> Self {
        Self {
            first: self.first.max(other.last + 1),
            ..self
        }
    }
}

/// The value of each clock. A delay costs the same however many there are.
#[derive(Clone, Default)]
pub(super) struct Clocks {
    /// The ticks in one unit of time, and those that have passed.
    grain: i64,
    now: i64,
    clocks: Vec<Clock>,
    stopped: Vec<ClockIndex>,
}

/// A value of `offset + rate * now`, where the rate is 1 or 0.
#[derive(Clone, Copy)]
struct Clock {
    offset: i64,
    rate: i64,
}

impl Clocks {
    pub fn restart(&mut self, dimension: usize, grain: i64) {
        (self.grain, self.now) = (grain, 0);
        self.stopped.clear();
        self.clocks.clear();
        self.clocks.resize(dimension, Clock { offset: 0, rate: 1 });
        self.clocks[ClockIndex::ZERO.index()].rate = 0;
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.clocks[..])
    }

    #[inline(always)]
    fn value(&self, clock: ClockIndex) -> i64 {
        let Clock { offset, rate } = self.clocks[clock.index()];
        offset + rate * self.now
    }

    #[inline(always)]
    fn set(&mut self, clock: ClockIndex, value: i64, rate: i64) {
        let offset = value - rate * self.now;
        self.clocks[clock.index()] = Clock { offset, rate };
    }

    /// Lets all but these clocks run.
    #[inline]
    pub fn stop(&mut self, stopped: &[ClockIndex]) {
        if self.stopped == stopped {
            return;
        }
        while let Some(clock) = self.stopped.pop() {
            self.set(clock, self.value(clock), 1);
        }
        (stopped.iter()).for_each(|&clock| self.set(clock, self.value(clock), 0));
        self.stopped.extend(stopped);
    }

    fn in_ticks(&self, units: i64) -> i64 {
        units.saturating_mul(self.grain).clamp(-FAR, FAR)
    }

    /// The delays in a window after which a constraint holds.
    #[inline]
    pub fn narrow(&self, mut window: Window, constraint: Constraint) -> Window {
        let Constraint { left, right, .. } = constraint;
        let room = self.in_ticks(constraint.bound.value()) - self.value(left) + self.value(right);
        let room = 2 * room - i64::from(constraint.bound.is_strict());
        match self.clocks[left.index()].rate - self.clocks[right.index()].rate {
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
    pub fn advance(&mut self, delay: i64, updates: &[ClockUpdate]) -> bool {
        self.now += delay;
        let new = |it: &ClockUpdate| self.value(it.from) + self.in_ticks(it.offset);
        let values: SmallVec<[i64; 8]> = updates.iter().map(new).collect();
        for (update, &value) in updates.iter().zip(&values) {
            self.set(update.clock, value, self.clocks[update.clock.index()].rate);
        }
        values.iter().chain([&self.now]).all(|&it| it < FAR / 32)
    }

    /// Whether a formula that is not about deadlocks holds now. If so, appends constraints that hold
    /// now and imply it.
    pub fn holds_now(&self, formula: &Residual, reasons: &mut Vec<Constraint>) -> bool {
        let mark = reasons.len();
        let holds = match formula {
            Residual::Constraint(constraint) => {
                reasons.push(*constraint);
                !self.narrow(Window::NOW, *constraint).is_empty()
            }
            Residual::All(parts) => parts.iter().all(|it| self.holds_now(it, reasons)),
            Residual::Any(parts) => parts.iter().any(|it| self.holds_now(it, reasons)),
            other => *other == Residual::TRUE,
        };
        reasons.truncate(if holds { usize::MAX } else { mark });
        holds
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
