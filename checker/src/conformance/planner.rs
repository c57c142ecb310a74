//! Chooses the tester's next move.

use fastrand::Rng;

use super::Signals;
use super::estimate::{self, Member};
use super::monitor::{Monitor, too_many};
use super::times::{HalfTick, Times, confine, span};
use crate::symbolic::product::{ProductStep, SignalId, Stop};
use crate::zone::{ClockIndex, Constraint};

/// The most zones of one discrete state in a look ahead. A nearer horizon is taken for more.
const BUDGET: usize = 128;

/// Wait until a cell, unless an output comes first, and then perhaps give an input.
pub(super) struct Plan {
    pub until: HalfTick,
    pub input: Option<SignalId>,
    /// Nothing can happen after this wait.
    pub is_last: bool,
    /// When the specification is sure to be ready for each input.
    pub ready: Vec<(SignalId, Times)>,
}

/// [`Plan::ready`], as constraints on a clock, after the ticks have been divided by `factor`.
pub(super) fn readiness(
    ready: &[(SignalId, Times)],
    clock: ClockIndex,
    factor: i64,
) -> Vec<(SignalId, Vec<Constraint>)> {
    let finer = |&(first, last): &(HalfTick, HalfTick)| {
        let (low, high) = (first & 1, last & 1);
        ((first - low) * factor + low, (last + high) * factor - high)
    };
    (ready.iter())
        .flat_map(|(signal, times)| times.runs().iter().map(move |run| (*signal, run)))
        .map(|(signal, run)| (signal, confine(clock, finer(run)).to_vec()))
        .collect()
}

/// The possible futures of both models, up to a horizon.
struct Outlook {
    horizon: HalfTick,
    specification: Vec<Member>,
    environment: Vec<Member>,
    ready: Vec<(SignalId, Times)>,
    /// The inputs that the environment can give and the specification may take, and when.
    offers: Vec<(SignalId, Times)>,
}

pub(super) struct Planner<'a> {
    random: Rng,
    signals: &'a Signals,
    /// The models' own unit is this fraction of the traces' unit.
    units: i64,
    /// Waiting costs nothing.
    is_virtual: bool,
    /// Of 16 chances to give an input, how many are let go. A test with none goes deep.
    idleness: u8,
    /// How often the horizon has had to be halved.
    halvings: u32,
}

impl<'a> Planner<'a> {
    pub fn new(mut random: Rng, signals: &'a Signals, units: i64, is_virtual: bool) -> Self {
        Self {
            idleness: [0, 1, 4][random.usize(..3)],
            random,
            signals,
            units,
            is_virtual,
            halvings: 0,
        }
    }

    /// The monitors have the same ticks. There is no plan if the environment can do nothing more.
    pub fn plan(
        &mut self,
        specification: &mut Monitor<'_, '_>,
        environment: &mut Monitor<'_, '_>,
        now: HalfTick,
    ) -> Result<Option<Plan>, Stop> {
        let unit = 2 * specification.grain() / self.units;
        let largest = (specification.automaton.largest()).max(environment.automaton.largest());
        let near = 4 * largest + 2 * unit;
        let stretch = self.is_virtual && self.halvings == 0 && self.random.u8(..8) == 0;
        let mut distance = if stretch { 4 * near } else { near };
        let outlook = loop {
            let reach = (distance >> self.halvings) / unit * unit;
            let budget = if reach > unit { BUDGET } else { 32 * BUDGET };
            match self.outlook(specification, environment, now, reach.max(unit), budget)? {
                Some(outlook) => break outlook,
                None if reach <= unit => return Err(too_many()),
                None if distance > near => distance = near,
                None => self.halvings += 1,
            }
        };
        let latest = |monitor: &Monitor<'_, '_>, members: &[Member]| {
            let times = monitor.times(members.iter().map(|it| &it.zone));
            times.nearest(outlook.horizon).unwrap_or(now)
        };
        let mut plan = Plan {
            until: latest(environment, &outlook.environment),
            input: None,
            is_last: false,
            ready: Vec::new(),
        };
        let idles = plan.until > now && self.random.u8(..16) < self.idleness;
        if !outlook.offers.is_empty() && !idles {
            let (signal, times) = &outlook.offers[self.random.usize(..outlook.offers.len())];
            let wish = self.choose_time(specification, &outlook, *signal, times, unit)?;
            plan.until = times.nearest(wish).expect("it is offered");
            plan.input = Some(*signal);
        } else if plan.until <= now {
            // An output that is due now is missing even if the environment cannot wait for it.
            if latest(specification, &outlook.specification) > now {
                return Ok(None);
            }
            plan.until = now + unit;
        } else if plan.until == outlook.horizon && outlook.offers.is_empty() && self.halvings == 0 {
            let (inside, outside) = (&outlook.specification, &outlook.environment);
            let is_own = |step: &ProductStep| step.port.is_none_or(|port| !port.inward);
            plan.is_last = is_at_rest(specification, inside, |_| true)?
                || is_at_rest(specification, inside, is_own)?
                    && is_at_rest(environment, outside, |step| step.port.is_none())?;
            if plan.is_last && self.is_virtual {
                plan.until = now + distance.saturating_mul(16).min(unit << 24).max(distance);
            }
        }
        plan.ready = outlook.ready;
        Ok(Some(plan))
    }

    fn outlook(
        &self,
        specification: &mut Monitor<'_, '_>,
        environment: &mut Monitor<'_, '_>,
        now: HalfTick,
        distance: HalfTick,
        budget: usize,
    ) -> Result<Option<Outlook>, Stop> {
        let horizon = now + distance;
        let Some(future) = specification.outlook(None, horizon, &[], budget)? else {
            return Ok(None);
        };
        let ahead = Times::from_iter([(now, horizon)]);
        let (mut accepted, mut ready) = (Vec::new(), Vec::new());
        for signal in self.signals.inputs() {
            let times = specification.when(&future, signal)?.and(&ahead);
            let ports = environment.automaton.ports();
            if !times.is_empty() && ports.iter().any(|it| it.signal == signal && it.eager) {
                let deaf = estimate::unmoved(specification.automaton, &future, signal, false)?;
                let deaf = specification.times(deaf.iter().map(|it| &it.zone));
                ready.push((signal, times.without(&deaf)));
            }
            accepted.push((signal, times));
        }
        let barriers = readiness(&ready, environment.time(), 1);
        let Some(around) = environment.outlook(None, horizon, &barriers, budget)? else {
            return Ok(None);
        };
        let mut offers = Vec::new();
        for (signal, accepted) in accepted.into_iter().filter(|it| !it.1.is_empty()) {
            let times = environment.when(&around, signal)?.and(&accepted);
            offers.extend((!times.is_empty()).then_some((signal, times)));
        }
        Ok(Some(Outlook {
            horizon,
            specification: future,
            environment: around,
            ready,
            offers,
        }))
    }

    /// A time for an input: on a boundary, just beside one, or anywhere.
    fn choose_time(
        &mut self,
        specification: &mut Monitor<'_, '_>,
        outlook: &Outlook,
        signal: SignalId,
        times: &Times,
        unit: HalfTick,
    ) -> Result<HalfTick, Stop> {
        let (first, last) = times.ends().expect("it is offered");
        let kind = self.random.u8(..8);
        if first == last || kind < 2 {
            let halves = (last - first) / (unit / 2);
            return Ok(first + self.random.i64(0..=halves) * (unit / 2));
        }
        let mut boundaries = boundaries(specification, outlook, signal)?;
        boundaries.retain(|it| (first..=last).contains(it));
        boundaries.extend([first & !1, (last + 1) & !1]);
        boundaries.sort_unstable();
        boundaries.dedup();
        boundaries.pop_if(|it| *it == outlook.horizon && first < outlook.horizon);
        let boundary = boundaries[self.random.usize(..boundaries.len())];
        let beside = unit / [1, 2, 8][self.random.usize(..3)];
        Ok(match kind {
            2..6 => boundary,
            6 => boundary - beside,
            _ => boundary + beside,
        })
    }
}

/// The times at which giving an input makes a difference to what follows it.
///
/// A second outer clock starts at the input. Wherever a guard ahead cuts a zone, the difference of
/// the two outer clocks ends at such a time.
fn boundaries(
    specification: &mut Monitor<'_, '_>,
    outlook: &Outlook,
    signal: SignalId,
) -> Result<Vec<HalfTick>, Stop> {
    let mut given = estimate::after(specification.automaton, &outlook.specification, signal)?;
    (given.iter_mut()).for_each(|it| it.zone = estimate::stamped(&it.zone));
    let ahead = 4 * specification.automaton.largest();
    let later = specification.outlook(Some(&given), outlook.horizon + ahead, &[], BUDGET)?;
    let (time, mut cells) = (specification.time(), Vec::new());
    for member in later.as_ref().unwrap_or(&given) {
        let mode = specification.automaton.mode(member.state)?;
        let cut = mode
            .steps
            .iter()
            .filter_map(|it| member.zone.within(&it.guard));
        for zone in cut.chain([member.zone.clone()]) {
            let (first, last) = span(&zone, time, ClockIndex(time.0 + 1));
            cells.extend([first & !1, (last + 1) & !1]);
        }
    }
    Ok(cells)
}

/// Whether none of the members that last longest has a deadline, or a step that counts.
fn is_at_rest(
    monitor: &mut Monitor<'_, '_>,
    members: &[Member],
    counts: fn(&ProductStep) -> bool,
) -> Result<bool, Stop> {
    let time = monitor.time();
    let end = |member: &Member| span(&member.zone, time, ClockIndex::ZERO).1;
    let last = members.iter().map(end).max();
    for member in members.iter().filter(|it| Some(end(it)) == last) {
        let mode = monitor.automaton.mode(member.state)?;
        if !mode.can_delay || !mode.invariant.is_empty() || mode.steps.iter().any(counts) {
            return Ok(false);
        }
    }
    Ok(true)
}
