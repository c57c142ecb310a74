//! Lets one thread hold up the work of others, or end it, at their next poll.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::alarm::Alarm;
use crate::Undecided;

#[derive(Default)]
pub(crate) struct Reins {
    /// Raised until one thread has heeded a hold, since it slows down every poll in the process.
    /// The other threads of that work soon have to wait for that one.
    pub(super) alarm: Alarm,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    held_since: Option<Instant>,
    /// The length of the holds that are over.
    held: Duration,
    stopped: Option<Undecided>,
    /// How many threads do work that a hold must wait for.
    unheld: usize,
}

impl State {
    fn is_held(&self) -> bool {
        self.held_since.is_some() && self.unheld == 0
    }
}

impl Reins {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state();
        change(&mut state);
        self.alarm.set(state.is_held() || state.stopped.is_some());
        self.changed.notify_all();
    }

    pub fn hold(&self) {
        self.change(|state| _ = state.held_since.get_or_insert_with(Instant::now));
    }

    pub fn release(&self) {
        self.change(|state| {
            state.held += (state.held_since.take()).map_or(Duration::ZERO, |it| it.elapsed());
        });
    }

    pub fn stop(&self, why: Undecided) {
        self.change(|state| state.stopped = Some(why));
    }

    /// Puts off any hold until some work is done.
    pub(super) fn unheld<T>(&self, work: impl FnOnce() -> T) -> T {
        self.change(|state| state.unheld += 1);
        let result = work();
        self.change(|state| state.unheld -= 1);
        result
    }

    /// Waits out a hold, and gives whether the work may go on.
    pub(super) fn heed(&self) -> Result<(), Undecided> {
        let mut state = self.state();
        while state.is_held() && state.stopped.is_none() {
            self.alarm.set(false);
            state = (self.changed.wait(state)).unwrap_or_else(PoisonError::into_inner);
        }
        state.stopped.clone().map_or(Ok(()), Err)
    }

    /// The time, by a clock that stands still during a hold.
    pub(super) fn now(&self) -> Instant {
        let state = self.state();
        state.held_since.unwrap_or_else(Instant::now) - state.held
    }
}
