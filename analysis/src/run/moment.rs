//! The steps of any run, placed in time.

use tazo_checker::limits::poll;
use tazo_checker::trace::Time;

/// What a step says of when it happens.
#[derive(Clone, Copy, Debug)]
pub enum Timing {
    /// This long after the step before.
    After(Time),
    /// This long after the start.
    At(Time),
    /// Nothing, as the run has no time.
    Untimed,
}

/// A step, with its place in its run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Moment<'a, S> {
    /// The step itself.
    pub step: &'a S,
    /// How many steps come before this one.
    pub index: usize,
    /// The time since the start, unless the run has no time.
    pub time: Option<Time>,
    /// The wait before the step, unless there is none.
    pub wait: Option<Time>,
    /// Whether this is the first of the steps that repeat for ever.
    pub starts_loop: bool,
}

/// A run in the user's names.
pub trait RunView {
    /// What happens in one step.
    type Action;

    /// The steps, in order.
    fn steps(&self) -> &[Self::Action];

    /// When a step happens.
    fn timing(step: &Self::Action) -> Timing;

    /// The index of the first step that repeats for ever, if the run ends in a loop.
    fn loop_start(&self) -> Option<usize> {
        None
    }

    /// Each step with its time, the wait before it, and whether it starts the loop.
    fn moments(&self) -> impl Iterator<Item = Moment<'_, Self::Action>> {
        let mut before = Time::ZERO;
        self.steps().iter().enumerate().map(move |(index, step)| {
            poll();
            let (time, wait) = match Self::timing(step) {
                Timing::After(delay) => (Some(before + delay), delay),
                Timing::At(time) => (Some(time), time - before),
                Timing::Untimed => (None, Time::ZERO),
            };
            before = time.unwrap_or(Time::ZERO);
            Moment {
                step,
                index,
                time,
                wait: Some(wait).filter(|&wait| wait != Time::ZERO),
                starts_loop: self.loop_start() == Some(index),
            }
        })
    }

    /// The time of the last step.
    fn end(&self) -> Time {
        let last = self.moments().last();
        last.and_then(|last| last.time).unwrap_or(Time::ZERO)
    }
}
