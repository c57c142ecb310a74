//! What the specification and the environment may do next, and when.

use std::collections::BTreeSet;

use super::Signals;
use super::estimate::{self, Member};
use super::monitor::Monitor;
use super::times::{HalfTick, Times, confine, span};
use crate::symbolic::product::{SignalId, Stop};
use crate::zone::{ClockIndex, Constraint};

/// The most zones of one discrete state in a look ahead. A nearer horizon is taken for more.
pub(super) const BUDGET: usize = 128;

/// For each input, when an environment that waits for the specification gives it.
pub(super) type Ready = Vec<(SignalId, Times)>;

/// The specification and the environment, which follow the same trace with the same ticks.
pub(super) struct Models<'a, 's> {
    pub specification: Monitor<'a, 's>,
    /// The environment keeps to the times planned, and the specification to those measured.
    pub environment: Monitor<'a, 's>,
    pub signals: &'a Signals,
    /// Inputs are also given where the specification ignores them.
    pub is_eager: bool,
    /// The inputs that the environment could have given while the specification would ignore them.
    pub withheld: BTreeSet<SignalId>,
}

/// When the environment can give an input.
pub(super) struct Offer {
    pub signal: SignalId,
    pub times: Times,
    /// The specification may take it then. Otherwise it ignores it.
    pub is_awaited: bool,
}

/// The possible futures of both models, up to a horizon.
pub(super) struct Outlook {
    pub horizon: HalfTick,
    pub specification: Vec<Member>,
    pub environment: Vec<Member>,
    pub ready: Ready,
    pub offers: Vec<Offer>,
}

/// [`Ready`], as constraints on a clock, after the ticks have been divided by `factor`.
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

impl Models<'_, '_> {
    /// There is no outlook if that takes more zones than the budget.
    pub fn outlook(
        &mut self,
        now: HalfTick,
        distance: HalfTick,
        budget: usize,
    ) -> Result<Option<Outlook>, Stop> {
        let Self {
            specification,
            environment,
            ..
        } = self;
        let horizon = now + distance;
        let Some(future) = specification.outlook(None, horizon, &[], budget)? else {
            return Ok(None);
        };
        let ahead = Times::from_iter([(now, horizon)]);
        let ports = environment.automaton.ports().iter();
        let waiting: BTreeSet<_> = ports.filter(|it| it.eager).map(|it| it.signal).collect();
        let (mut inputs, mut ready) = (Vec::new(), Vec::new());
        for signal in self.signals.inputs() {
            let accepted = specification.when(&future, signal)?.and(&ahead);
            let needs_deaf =
                self.is_eager || waiting.contains(&signal) || !self.withheld.contains(&signal);
            let deaf = match needs_deaf {
                true => specification.when_deaf(&future, signal)?.and(&ahead),
                false => Times::default(),
            };
            if waiting.contains(&signal) {
                ready.push((
                    signal,
                    if self.is_eager {
                        accepted.or(&deaf)
                    } else {
                        accepted.without(&deaf)
                    },
                ));
            }
            inputs.push((signal, deaf.without(&accepted), accepted));
        }
        let barriers = readiness(&ready, environment.time(), 1);
        let Some(around) = environment.outlook(None, horizon, &barriers, budget)? else {
            return Ok(None);
        };
        let mut offers = Vec::new();
        for (signal, ignored, accepted) in inputs {
            let possible = environment.when(&around, signal)?;
            for (times, is_awaited) in [
                (accepted.and(&possible), true),
                (ignored.and(&possible), false),
            ] {
                match is_awaited || self.is_eager {
                    _ if times.is_empty() => {}
                    true => offers.push(Offer {
                        signal,
                        times,
                        is_awaited,
                    }),
                    false => _ = self.withheld.insert(signal),
                }
            }
        }
        Ok(Some(Outlook {
            horizon,
            specification: future,
            environment: around,
            ready,
            offers,
        }))
    }

    /// The largest constant of either model, in ticks.
    pub fn largest(&self) -> i64 {
        (self.specification.automaton.largest()).max(self.environment.automaton.largest())
    }
}

impl Outlook {
    /// The last cell up to which the specification can be silent, and that for the environment.
    pub fn ends(&self, models: &Models<'_, '_>, now: HalfTick) -> [HalfTick; 2] {
        [
            (&models.specification, &self.specification),
            (&models.environment, &self.environment),
        ]
        .map(|(monitor, members)| {
            let times = monitor.times(members.iter().map(|it| &it.zone));
            times.nearest(self.horizon).unwrap_or(now)
        })
    }

    /// The times at which giving an input makes a difference to what follows it.
    ///
    /// A second outer clock starts at the input. Wherever a guard ahead cuts a zone, the difference
    /// of the two outer clocks ends at such a time.
    pub fn boundaries(
        &self,
        specification: &mut Monitor<'_, '_>,
        offer: &Offer,
    ) -> Result<Vec<HalfTick>, Stop> {
        let mut given =
            estimate::after(specification.automaton, &self.specification, offer.signal)?;
        (given.iter_mut()).for_each(|it| it.zone = estimate::stamped(&it.zone));
        let ahead = 4 * specification.automaton.largest();
        let later = specification.outlook(Some(&given), self.horizon + ahead, &[], BUDGET)?;
        let (first, last) = offer.times.ends().expect("it is offered");
        let (time, mut spans) = (specification.time(), vec![(first, last)]);
        for member in later.as_ref().unwrap_or(&given) {
            let mode = specification.automaton.mode(member.state)?;
            let span = |zone: &_| span(zone, time, ClockIndex(time.0 + 1));
            let guarded = mode.steps.iter().filter(|it| !it.guard.is_empty());
            spans.extend(guarded.filter_map(|it| Some(span(&member.zone.within(&it.guard)?))));
            spans.push(span(&member.zone));
        }
        // An input that is ignored in one state after another is tried in each.
        if !offer.is_awaited {
            spans.extend(offer.times.runs());
            spans.extend(
                self.specification
                    .iter()
                    .map(|it| span(&it.zone, time, ClockIndex::ZERO)),
            );
        }
        let cells = spans
            .into_iter()
            .flat_map(|(first, last)| [first & !1, (last + 1) & !1]);
        let cells = cells.filter(|it| (first & !1..=(last + 1) & !1).contains(it));
        Ok(BTreeSet::from_iter(cells).into_iter().collect())
    }
}
