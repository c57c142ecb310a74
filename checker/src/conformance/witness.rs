//! Turns a symbolic path that fails into a timed trace, and confirms it.

use std::rc::Rc;

use num_traits::Zero;

use super::monitor::Monitor;
use super::parties::Parties;
use super::{Event, Failure, Observation};
use crate::limits::Limits;
use crate::replay::path::Stage;
use crate::replay::round_delays;
use crate::symbolic::product::{Automaton, SignalId, Stop};
use crate::trace::Time;
use crate::zone::{ClockIndex, ClockUpdate, Dbm};

/// How the search came to a node.
#[derive(Clone, Default)]
pub(super) struct Arrival {
    /// The way to the node before, and the part of that node's zone that the action starts from.
    before: Option<(Rc<Self>, Dbm)>,
    /// What the action does to the clocks, as for [`Dbm::mapped`].
    clocks: Vec<(ClockIndex, i64)>,
    pub signal: Option<SignalId>,
    /// The part of the action's result that the node's delays start from, if not all.
    start: Option<Dbm>,
    pub can_delay: bool,
}

impl Drop for Arrival {
    /// A long path must not unwind on the stack.
    fn drop(&mut self) {
        let mut before = self.before.take();
        while let Some(mut earlier) = before.and_then(|it| Rc::into_inner(it.0)) {
            before = earlier.before.take();
        }
    }
}

impl Arrival {
    pub fn after(
        before: &Rc<Self>,
        from: Dbm,
        clocks: Vec<(ClockIndex, i64)>,
        signal: Option<SignalId>,
    ) -> Self {
        Self {
            before: Some((Rc::clone(before), from)),
            clocks,
            signal,
            start: None,
            can_delay: false,
        }
    }

    pub fn starting_in(&self, start: Option<Dbm>) -> Self {
        let mut arrival = self.clone();
        arrival.start = start;
        arrival
    }

    /// The signals on the way, with their times in ticks. The end counts even if it has no signal.
    fn timed(&self) -> Option<Vec<(Time, Option<SignalId>)>> {
        let (mut stages, mut signals, mut arrival) = (Vec::new(), Vec::new(), self);
        while let Some((before, from)) = &arrival.before {
            // A zone lies within its invariants, and those are convex.
            stages.push(Stage {
                can_delay: before.can_delay,
                guard: from.constraints().collect(),
                updates: ClockUpdate::all_of(&arrival.clocks),
                ..Stage::default()
            });
            stages.push(Stage {
                guard: before.start.iter().flat_map(Dbm::constraints).collect(),
                ..Stage::default()
            });
            signals.extend([arrival.signal, None]);
            arrival = before;
        }
        stages.reverse();
        let (mut events, mut now) = (Vec::new(), Time::zero());
        for (delay, signal) in round_delays(&stages)
            .ok()?
            .into_iter()
            .zip(signals.into_iter().rev())
        {
            now += delay;
            events.extend(signal.map(|_| (now, signal)));
        }
        events.extend(self.signal.is_none().then_some((now, None)));
        Some(events)
    }
}

/// The trace along a path, if the path has one and the specification refuses its last event.
pub(super) fn confirm(
    end: &Arrival,
    specification: &mut Automaton<'_>,
    parties: &Parties,
    limits: &Limits,
) -> Result<Option<(Vec<Event>, Failure)>, Stop> {
    let Some(events) = end.timed() else {
        return Ok(None);
    };
    let result = replay(&events, specification, parties, limits);
    specification.place(0, parties.grains[0]);
    result
}

fn replay(
    events: &[(Time, Option<SignalId>)],
    specification: &mut Automaton<'_>,
    parties: &Parties,
    limits: &Limits,
) -> Result<Option<(Vec<Event>, Failure)>, Stop> {
    let (signals, start) = (&parties.signals, (Time::zero(), Time::zero()));
    let mut monitor = Monitor::new(specification, limits, parties.grain, start)?;
    let mut trace = Vec::new();
    for &(ticks, signal) in events {
        let time = ticks / i128::from(parties.grain);
        monitor.admit(time)?;
        let input = signal.filter(|&it| signals.is_input(it));
        let observation = match signal.map(|it| signals.name(it).to_owned()) {
            Some(name) if input.is_some() => Observation::Input(name),
            Some(name) => Observation::Output(name),
            None => Observation::Quiet,
        };
        trace.push(Event { time, observation });
        match input {
            Some(input) if !monitor.give(time, input)? => break,
            None if !monitor.observe(time, signal, &[])? => {
                let allowed = monitor.allowed(time, signals)?;
                return Ok(Some((trace, Failure::Unspecified(allowed))));
            }
            _ => {}
        }
    }
    Ok(None)
}
