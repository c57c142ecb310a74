//! Random choices of an action and its delay.

use super::{Choice, Refusal, Simulation};
use crate::Window;
use crate::trace::Time;

impl Simulation<'_> {
    /// A random action and a delay for it; none in a deadlock. The ends of a window, where guards
    /// change, are as likely as all its inside.
    ///
    /// # Errors
    ///
    /// As [`Self::choices`].
    pub fn draw(&mut self) -> Result<Option<(Choice, Time)>, Refusal> {
        let choices = self.choices()?;
        let Some(choice) = self.random.choice(choices) else {
            return Ok(None);
        };
        let window = choice.delays[self.random.usize(..choice.delays.len())];
        let (now, patience) = (self.now(), self.patience);
        let (first, last, grain) = instants(window, now, patience);
        let tick = match self.random.u8(..4) {
            0 => first,
            1 if window.to.is_some() => last,
            _ => self.random.i128(first..=last),
        };
        Ok(Some((choice, Time::new(tick, grain) - now)))
    }
}

impl Choice {
    /// The least delay; or if there is no least, an early and round one.
    pub fn earliest(&self) -> Time {
        let window = self.delays[0];
        if !window.from.strict {
            return window.from.time;
        }
        let (first, _, grain) = instants(window, Time::ZERO, 1);
        Time::new(first, grain)
    }
}

/// The first and last tick in a window of delays, counted from the start of the run, and the ticks
/// in a unit. They are as coarse as the window allows, so that denominators stay small.
fn instants(window: Window, now: Time, patience: i128) -> (i128, i128, i128) {
    let window = window.map(|delay| now + delay);
    let (from, to) = (window.from.time, window.to.map(|it| it.time));
    if to == Some(from) {
        return (*from.numer(), *from.numer(), *from.denom());
    }
    let to = to.unwrap_or(from + patience);
    let ticks = |grain: i128| {
        let is_out = |tick: i128| i128::from(!window.contains(Time::new(tick, grain)));
        let first = (from * grain).ceil().to_integer();
        let last = (to * grain).floor().to_integer();
        let (first, last) = (first + is_out(first), last - is_out(last));
        (first <= last).then_some((first, last, grain))
    };
    let mut grains = (0..).map(|doublings| 1 << doublings);
    grains.find_map(ticks).expect("the window has a length")
}
