//! Chooses the tester's next move.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::alphabet::stem;
use super::estimate::Member;
use super::monitor::{Monitor, too_many};
use super::outlook::{BUDGET, Models, Offer, Outlook, Ready};
use super::times::{HalfTick, span};
use crate::network::{EdgeId, ProcessId};
use crate::symbolic::product::{ProductStep, SignalId, Stop};
use crate::zone::ClockIndex;

/// How many internal steps after an input are looked at, to tell its values apart.
const DEPTH: usize = 8;

/// Wait until a cell, unless an output comes first, and then perhaps give an input.
pub(super) struct Plan {
    pub until: HalfTick,
    pub input: Option<SignalId>,
    /// Nothing can happen after this wait.
    pub is_last: bool,
    pub ready: Ready,
}

pub(super) struct Planner {
    random: Rng,
    /// The models' own unit is this fraction of the traces' unit.
    units: i64,
    /// Waiting costs nothing.
    is_virtual: bool,
    /// Of 16 chances to give an input, how many are let go. A test with none goes deep, and one with
    /// many sees what repeated timeouts lead to.
    idleness: u8,
    /// How often the horizon has had to be halved.
    halvings: u32,
}

impl Planner {
    pub fn new(mut random: Rng, units: i64, is_virtual: bool) -> Self {
        Self {
            idleness: [0, 1, 4, 10][random.usize(..if is_virtual { 4 } else { 3 })],
            random,
            units,
            is_virtual,
            halvings: 0,
        }
    }

    /// There is no plan if the environment can do nothing more.
    pub fn plan(
        &mut self,
        models: &mut Models<'_, '_>,
        now: HalfTick,
    ) -> Result<Option<Plan>, Stop> {
        let unit = 2 * models.specification.grain() / self.units;
        let near = 4 * models.largest() + 2 * unit;
        let stretch = self.is_virtual && self.halvings == 0 && self.random.u8(..8) == 0;
        let mut distance = if stretch { 4 * near } else { near };
        let outlook = loop {
            let reach = (distance >> self.halvings) / unit * unit;
            let budget = if reach > unit { BUDGET } else { 32 * BUDGET };
            match models.outlook(now, reach.max(unit), budget)? {
                Some(outlook) => break outlook,
                None if reach <= unit => return Err(too_many()),
                None if distance > near => distance = near,
                None => self.halvings += 1,
            }
        };
        let [silence, patience] = outlook.ends(models, now);
        let mut plan = Plan {
            until: patience,
            input: None,
            is_last: false,
            ready: Vec::new(),
        };
        if let Some(offer) = self.choose_input(models, &outlook, patience > now)? {
            let wish = self.choose_time(&mut models.specification, &outlook, offer, unit)?;
            plan.until = offer.times.nearest(wish).expect("it is offered");
            plan.input = Some(offer.signal);
        } else if plan.until <= now {
            // An output that is due now is missing even if the environment cannot wait for it.
            if silence > now {
                return Ok(None);
            }
            plan.until = now + unit;
        } else if plan.until == outlook.horizon && outlook.offers.is_empty() && self.halvings == 0 {
            let (inside, outside) = (&outlook.specification, &outlook.environment);
            let is_own = |step: &ProductStep| step.port.is_none_or(|port| !port.inward);
            plan.is_last = is_at_rest(&mut models.specification, inside, |_| true)?
                || is_at_rest(&mut models.specification, inside, is_own)?
                    && is_at_rest(&mut models.environment, outside, |step| step.port.is_none())?;
            if plan.is_last && self.is_virtual {
                plan.until = now + distance.saturating_mul(16).min(unit << 24).max(distance);
            }
        }
        plan.ready = outlook.ready;
        Ok(Some(plan))
    }

    /// Chooses a signal, then one of the effects that its values have, and then a value. So the one
    /// right sequence number among many is as likely as all the wrong ones together.
    fn choose_input<'o>(
        &mut self,
        models: &mut Models<'_, '_>,
        outlook: &'o Outlook,
        can_wait: bool,
    ) -> Result<Option<&'o Offer>, Stop> {
        let (awaited, ignored): (Vec<_>, Vec<_>) =
            outlook.offers.iter().partition(|it| it.is_awaited);
        let offers = match (awaited.is_empty(), ignored.is_empty()) {
            _ if can_wait && self.random.u8(..16) < self.idleness => return Ok(None),
            (true, true) => return Ok(None),
            (true, false) if can_wait && self.random.bool() => return Ok(None),
            (true, false) => ignored,
            (false, false) if self.random.u8(..4) == 0 => ignored,
            (false, _) => awaited,
        };
        let signals = models.signals;
        let mut offers = self.choose_group(offers, |it| Ok(stem(signals.name(it.signal))))?;
        if offers.len() > 1 {
            let effect = |it: &Offer| effect(&mut models.specification, outlook, it.signal);
            offers = self.choose_group(offers, effect)?;
        }
        Ok(self.random.choice(offers))
    }

    /// The offers that share one key, which is chosen at random.
    fn choose_group<'o, K: Ord>(
        &mut self,
        offers: Vec<&'o Offer>,
        mut key: impl FnMut(&Offer) -> Result<K, Stop>,
    ) -> Result<Vec<&'o Offer>, Stop> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for offer in offers {
            groups.entry(key(offer)?).or_default().push(offer);
        }
        Ok(self.random.choice(groups.into_values()).unwrap_or_default())
    }

    /// A time for an input: on a boundary, just beside one, or anywhere.
    fn choose_time(
        &mut self,
        specification: &mut Monitor<'_, '_>,
        outlook: &Outlook,
        offer: &Offer,
        unit: HalfTick,
    ) -> Result<HalfTick, Stop> {
        let (first, last) = offer.times.ends().expect("it is offered");
        let kind = self.random.u8(..8);
        if first == last || kind < 2 {
            let halves = (last - first) / (unit / 2);
            return Ok(first + self.random.i64(0..=halves) * (unit / 2));
        }
        let mut boundaries = outlook.boundaries(specification, offer)?;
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

/// The internal edges that follow an input without a wait, from the first state that takes it.
fn effect(
    specification: &mut Monitor<'_, '_>,
    outlook: &Outlook,
    signal: SignalId,
) -> Result<Vec<(ProcessId, EdgeId)>, Stop> {
    let (mut edges, mut state) = (Vec::new(), None);
    for member in &outlook.specification {
        if let Some(step) = specification
            .automaton
            .mode(member.state)?
            .steps_on(Some(signal))
            .next()
        {
            state = step.target().ok();
            break;
        }
    }
    for _ in 0..DEPTH {
        let Some(mode) = state
            .map(|it| specification.automaton.mode(it))
            .transpose()?
        else {
            break;
        };
        let steps = || mode.steps_on(None).filter(|_| !mode.can_delay);
        edges.extend(
            steps()
                .flat_map(|it| &it.moves)
                .map(|it| (it.process, it.edge)),
        );
        state = steps().next().and_then(|it| it.target().ok());
    }
    Ok(edges)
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
