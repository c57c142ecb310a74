//! Follows one timed trace through an automaton.
//!
//! The only outer clock is the time since the start. With a tolerance, each observation may have
//! happened that much sooner or later, so an output may have crossed an input on its way.

use num_traits::Zero;

use super::estimate::{self, Edges, Member, Reach, Readiness};
use super::times::{HalfTick, Times, confine, span};
use super::{Allowed, Signals};
use crate::Obstacle;
use crate::limits::Limits;
use crate::symbolic::product::{Automaton, MAX_GRAIN, MAX_TICKS, SignalId, Stop};
use crate::trace::Time;
use crate::zone::{ClockIndex, Dbm};

/// The most zones of one discrete state that following a trace may take.
const BUDGET: usize = 4096;

pub(super) struct Monitor<'a, 's> {
    pub automaton: &'a mut Automaton<'s>,
    limits: &'a Limits,
    /// The ticks in a unit of the observer's time.
    grain: i64,
    tolerance: Time,
    /// See [`estimate::ignoring`].
    patient: bool,
    /// The states after all that was observed.
    members: Vec<Member>,
    /// The signals given that may not have arrived yet, each with the states before it.
    travelling: Vec<(Vec<Member>, SignalId, Time)>,
    /// The states just after the last signal.
    last: Vec<Member>,
}

impl<'a, 's> Monitor<'a, 's> {
    /// The automaton is placed at the start of the zones, with `grain` ticks to the observer's
    /// unit. It starts at some time from `earliest` to `latest`.
    pub fn new(
        automaton: &'a mut Automaton<'s>,
        limits: &'a Limits,
        grain: i64,
        (earliest, latest): (Time, Time),
    ) -> Result<Self, Stop> {
        let mut monitor = Self {
            automaton,
            limits,
            grain,
            tolerance: Time::zero(),
            patient: false,
            members: Vec::new(),
            travelling: Vec::new(),
            last: Vec::new(),
        };
        monitor.admit(earliest)?;
        monitor.admit(latest)?;
        let mut clocks = vec![(ClockIndex::ZERO, 0); monitor.time().index()];
        clocks.push((ClockIndex(1), 0));
        let begun = confine(
            ClockIndex(1),
            (monitor.cell(earliest), monitor.cell(latest)),
        );
        let origin = Dbm::from_constraints(2, begun).expect("the times are in order");
        monitor.members = estimate::start(monitor.automaton, &origin.mapped(&clocks))?;
        monitor.last.clone_from(&monitor.members);
        Ok(monitor)
    }

    pub fn tolerate(&mut self, tolerance: Time) -> Result<(), Stop> {
        self.tolerance = tolerance;
        self.admit(tolerance)
    }

    pub fn be_patient(&mut self) {
        self.patient = true;
    }

    pub fn time(&self) -> ClockIndex {
        ClockIndex(self.automaton.clocks() as u32 + 1)
    }

    pub fn grain(&self) -> i64 {
        self.grain
    }

    /// Makes the ticks fine enough for a time.
    pub fn admit(&mut self, time: Time) -> Result<(), Stop> {
        let factor = *Time::new(self.grain.into(), *time.denom()).denom();
        if factor > i128::from(MAX_GRAIN / self.grain) || time.to_integer() >= 1 << 31 {
            return Err(Obstacle::InexactTimes.into());
        }
        let factor = factor as i64;
        if factor > 1 {
            self.grain *= factor;
            self.automaton.place(0, self.automaton.grain() * factor);
            let before = self.travelling.iter_mut().flat_map(|it| &mut it.0);
            let all = before.chain(&mut self.members).chain(&mut self.last);
            all.for_each(|member| member.zone.scale(factor));
        }
        Ok(())
    }

    /// The cell of a time that has been admitted.
    pub fn cell(&self, time: Time) -> HalfTick {
        2 * (time * i128::from(self.grain)).to_integer() as HalfTick
    }

    /// The time of a cell that is a tick.
    pub fn time_of(&self, cell: HalfTick) -> Time {
        Time::new(cell.into(), (2 * self.grain).into())
    }

    /// When the zones can be.
    pub fn times<'z>(&self, zones: impl IntoIterator<Item = &'z Dbm>) -> Times {
        let (zones, time) = (zones.into_iter(), self.time());
        zones
            .map(|zone| span(zone, time, ClockIndex::ZERO))
            .collect()
    }

    /// What time and internal steps lead to up to a cell, unless that is more than the budget.
    pub fn outlook(
        &mut self,
        from: Option<&[Member]>,
        until: HalfTick,
        ready: &Readiness,
        budget: usize,
    ) -> Result<Option<Vec<Member>>, Stop> {
        let reach = Reach {
            horizon: &confine(self.time(), (0, until.min(4 * MAX_TICKS))),
            ready,
            budget,
            limits: self.limits,
        };
        estimate::close(self.automaton, from.unwrap_or(&self.members), reach)
    }

    /// When some of the members can take a step with the signal.
    pub fn when(&mut self, members: &[Member], signal: SignalId) -> Result<Times, Stop> {
        let zones = estimate::enabled(self.automaton, members, signal)?;
        Ok(self.times(&zones))
    }

    /// When some of the members would ignore a signal.
    pub fn when_deaf(&mut self, members: &[Member], signal: SignalId) -> Result<Times, Stop> {
        let deaf = estimate::unmoved(self.automaton, members, signal, false)?;
        Ok(self.times(deaf.iter().map(|it| &it.zone)))
    }

    /// Whether the automaton may be ready for a signal at an admitted time.
    pub fn awaits(&mut self, time: Time, signal: SignalId) -> Result<bool, Stop> {
        let members = self.at(&self.members.clone(), time, &[])?;
        Ok(!self.when(&members, signal)?.is_empty())
    }

    /// Whether the automaton may be silent for longer than up to an admitted time.
    pub fn outlasts(&mut self, time: Time, ready: &Readiness) -> Result<bool, Stop> {
        let after = self.cell(time) + 1;
        let reached = self
            .outlook(None, after, ready, BUDGET)?
            .ok_or_else(too_many)?;
        let then = confine(self.time(), (after, after));
        Ok(reached.iter().any(|it| it.within(&then).is_some()))
    }

    /// The current states as a new start: the time is 0, no edge has been taken, and the clocks that
    /// no longer matter are forgotten. Equal situations give equal lists.
    pub fn snapshot(&mut self) -> Result<Vec<Member>, Stop> {
        let (time, mut members) = (self.time(), Vec::new());
        for member in &self.members {
            let mut clocks = member.zone.identity();
            clocks[time.index()] = (ClockIndex::ZERO, 0);
            let (state, mut zone) = (member.state, member.zone.mapped(&clocks));
            estimate::forget(&*self.automaton.mode(state)?, &mut zone);
            members.push(Member::new(state, zone));
        }
        let mut members = estimate::reduced(members);
        members.sort_by_key(|it| it.state);
        Ok(members)
    }

    /// Goes on from a [`snapshot`](Self::snapshot).
    pub fn restore(&mut self, members: &[Member]) {
        self.members = members.to_vec();
    }

    /// The states at a time, if nothing is observed until then.
    fn at(&mut self, from: &[Member], time: Time, ready: &Readiness) -> Result<Vec<Member>, Stop> {
        let first = self.cell(time - self.tolerance).max(0);
        let last = self.cell(time + self.tolerance);
        let reached = self.outlook(Some(from), last, ready, BUDGET)?;
        let reached = reached.ok_or_else(too_many)?;
        let now = confine(self.time(), (first, last));
        Ok(estimate::reduced(
            reached.iter().filter_map(|it| it.within(&now)),
        ))
    }

    fn received(
        &mut self,
        from: &[Member],
        signal: SignalId,
        time: Time,
    ) -> Result<Vec<Member>, Stop> {
        let ready = self.at(from, time, &[])?;
        let mut results = estimate::after(self.automaton, &ready, signal)?;
        results.extend(estimate::unmoved(
            self.automaton,
            &ready,
            signal,
            self.patient,
        )?);
        Ok(results)
    }

    /// Lets time pass up to an admitted time, and then the automaton send a signal if one is given.
    /// If it cannot, nothing changes and the answer is false.
    pub fn observe(
        &mut self,
        time: Time,
        sent: Option<SignalId>,
        ready: &Readiness,
    ) -> Result<bool, Stop> {
        let mut travelling = self.travelling.clone();
        travelling.retain(|(_, _, given)| time <= given + self.tolerance * 2);
        let mut members = self.members.clone();
        let mut crossed = Vec::new();
        let layers = travelling
            .iter_mut()
            .map(|it| (&mut it.0, Some((it.1, it.2))));
        for (layer, next) in layers.chain([(&mut members, None)]) {
            *layer = self.at(layer, time, ready)?;
            if let Some(signal) = sent {
                *layer = estimate::after(self.automaton, layer, signal)?;
                layer.append(&mut crossed);
                if let Some((signal, given)) = next {
                    crossed = self.received(layer, signal, given)?;
                }
            }
        }
        if members.is_empty() && travelling.iter().all(|it| it.0.is_empty()) {
            return Ok(false);
        }
        if sent.is_some() {
            self.last.clone_from(&members);
        }
        (self.members, self.travelling) = (members, travelling);
        Ok(true)
    }

    /// Gives the automaton a signal at an admitted time. If no state is left to take it or to
    /// ignore it, nothing changes and the answer is false.
    pub fn give(&mut self, time: Time, signal: SignalId) -> Result<bool, Stop> {
        let before = self.members.clone();
        let members = self.received(&before, signal, time)?;
        if members.is_empty() {
            return Ok(false);
        }
        if !self.tolerance.is_zero() {
            self.travelling.push((before, signal, time));
        }
        self.last.clone_from(&members);
        self.members = members;
        Ok(true)
    }

    /// The edges of runs that explain the trace so far.
    pub fn taken(&self) -> Edges {
        let edges = self.members.iter().flat_map(|it| it.taken.iter());
        edges.copied().collect()
    }

    /// What could follow the last signal, up to well after a time.
    pub fn allowed(&mut self, time: Time, signals: &Signals) -> Result<Allowed, Stop> {
        let (last, now) = (self.last.clone(), self.cell(time + self.tolerance));
        let ahead = 8 * self.automaton.largest() + 2 * self.grain;
        let mut seen = None;
        for (from, horizon) in [(Some(&last[..]), now + ahead), (None, now + 2), (None, now)] {
            let horizon = horizon.min(4 * MAX_TICKS);
            if let Some(future) = self.outlook(from, horizon, &[], BUDGET)? {
                seen = Some((future, horizon));
                break;
            }
        }
        let (future, horizon) = seen.ok_or_else(too_many)?;
        let alive = self.times(future.iter().map(|it| &it.zone));
        let mut allowed = Allowed {
            outputs: Vec::new(),
            deadline: (alive.windows(self.grain, horizon).last()).and_then(|it| it.to),
        };
        for signal in signals.outputs() {
            let windows = self.when(&future, signal)?.windows(self.grain, horizon);
            if !windows.is_empty() {
                (allowed.outputs).push((signals.name(signal).to_owned(), windows));
            }
        }
        Ok(allowed)
    }
}

pub(super) fn too_many() -> Stop {
    Obstacle::TooManyInternalStates.into()
}
