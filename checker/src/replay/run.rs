//! Checks, from its moves and delays alone, that a trace is a run.

use std::cell::Cell;

use num_traits::{Signed, Zero};

use super::repetition::{Footprint, Relevance};
use crate::concrete::{Delays, Stay};
use crate::model::arithmetic::Arithmetic;
use crate::network::{ClockId, Formula, LocationId, Network};
use crate::trace::{Ending, InvalidTrace, Move, State, Step, Time, Trace};
use crate::{Fault, TraceKind};

impl Trace {
    /// Checks that every step is possible and leads to the state recorded, and that the ending is
    /// true. The query that the trace answers plays no part.
    ///
    /// # Errors
    ///
    /// The first thing that is wrong with the trace, or with the network.
    pub fn replay(&self, network: &Network) -> Result<(), InvalidTrace> {
        let valid = network.validate().map_err(|error| error.to_string());
        (valid.and_then(|()| self.check(network))).map_err(InvalidTrace)
    }

    fn check(&self, network: &Network) -> Result<(), String> {
        if !is_exactly_computable(self.steps.iter().map(|step| step.delay)) {
            return Err("its delays are too large or too fine".into());
        }
        let replay = Replay {
            network,
            arithmetic: &Arithmetic::new(self.overflow),
            trace: None,
            sightings: &[],
        };
        let mut run = CheckedRun::start(replay, &self.initial.locations)?;
        if *run.state() != self.initial {
            return Err("it does not start in an initial state".into());
        }
        if let Ending::Loop { start, .. } = self.ending {
            run.footprints_from = start;
        }
        for (step, number) in self.steps.iter().zip(1..) {
            if step.moves.is_empty() && number < self.steps.len() {
                return Err(format!("step {number} has no action"));
            }
            run.step(step.delay, &step.moves, None)?;
            if *run.state() != step.state {
                return Err(format!("step {number} leads to another state"));
            }
        }
        let holds = match &self.ending {
            Ending::Fault { moves } => return run.confirm_fault(moves),
            Ending::Reached => run.stay().map(|_| true)?,
            Ending::WaitsForever => !run.stay()?.delays().is_bounded(),
            Ending::Deadlock { time_locked, .. } => {
                let stay = run.stay()?;
                stay.deadlocked().contains(Time::zero())
                    && stay.delays().is_bounded() == *time_locked
            }
            Ending::Loop { start, zeno } => {
                let diverges = run.repeats(*start..self.steps.len());
                diverges.is_some_and(|diverges| diverges || *zeno)
            }
        };
        holds.then_some(()).ok_or("its ending is untrue".into())
    }
}

/// Whether no clock value or difference, over the delays' common denominator, can overflow.
pub(crate) fn is_exactly_computable(mut delays: impl Iterator<Item = Time>) -> bool {
    const LIMIT: i128 = 1 << 58;
    let summary = delays.try_fold((1, 0), |(denominator, total): (i128, i128), delay| {
        let missing = *Time::new(denominator, *delay.denom()).denom();
        let denominator = denominator.checked_mul(missing)?;
        let total = total.checked_add(delay.to_integer().checked_abs()?)?;
        (denominator < LIMIT && total < LIMIT).then_some((denominator, total))
    });
    summary.is_some()
}

/// What a run is replayed on, and what is wanted of it.
#[derive(Clone, Copy)]
pub(crate) struct Replay<'a> {
    pub network: &'a Network,
    pub arithmetic: &'a Arithmetic,
    /// With `None` the run is checked, but its steps are not kept.
    pub trace: Option<TraceKind>,
    pub sightings: &'a [Sighting<'a>],
}

/// A value of a clock, where a formula holds, that a replay looks out for on its way.
pub(crate) struct Sighting<'a> {
    pub clock: ClockId,
    pub value: Time,
    pub formula: &'a Formula,
    pub is_seen: Cell<bool>,
}

impl Sighting<'_> {
    /// Looks at both ends of a delay, which must be possible.
    fn look(&self, stay: &Stay, delay: Time) {
        let is_there = |delay| {
            stay.value_after(self.clock, delay) == self.value
                && stay
                    .satisfying(self.formula)
                    .is_ok_and(|it| it.contains(delay))
        };
        (self.is_seen).update(|is_seen| is_seen || is_there(delay) || is_there(Time::zero()));
    }
}

/// A run, checked step by step as it grows.
pub(super) struct CheckedRun<'a> {
    replay: Replay<'a>,
    /// How many steps have been forgotten, and the state after them.
    forgotten: usize,
    first: State,
    steps: Vec<Step>,
    /// The first step that may be part of a loop. No step from it on is forgotten.
    pub footprints_from: usize,
    footprints: Vec<Footprint>,
}

impl<'a> CheckedRun<'a> {
    pub fn start(replay: Replay<'a>, locations: &[LocationId]) -> Result<Self, String> {
        let network = replay.network;
        let mut processes = network.processes.iter().zip(locations);
        if locations.len() != network.processes.len()
            || !processes.all(|(process, location)| process.initial.contains(location))
        {
            return Err("it does not start in initial locations".into());
        }
        Ok(Self {
            replay,
            forgotten: 0,
            first: State::initial(network, locations.to_vec()),
            steps: Vec::new(),
            footprints_from: usize::MAX,
            footprints: Vec::new(),
        })
    }

    /// The number of steps taken.
    pub fn len(&self) -> usize {
        self.forgotten + self.steps.len()
    }

    /// Goes back to just after this many steps.
    pub fn truncate(&mut self, len: usize) {
        self.steps.truncate(len - self.forgotten);
    }

    pub fn state(&self) -> &State {
        self.state_before(self.len())
    }

    pub fn state_before(&self, step: usize) -> &State {
        ((step - self.forgotten).checked_sub(1))
            .map_or(&self.first, |previous| &self.steps[previous].state)
    }

    fn last_stay(&self) -> Result<Stay<'_>, Fault> {
        Stay::new(self.replay.network, self.replay.arithmetic, self.state())
    }

    /// The last state, which must meet its invariant.
    pub fn stay(&self) -> Result<Stay<'_>, String> {
        let stay = self.last_stay();
        let stay = stay.map_err(|fault| format!("an invariant is invalid: {fault}"))?;
        // Every later state has been checked by the action that led to it.
        if self.len() == 0 && !stay.is_allowed() {
            return Err("the initial state violates its invariant".into());
        }
        Ok(stay)
    }

    /// Waits, then acts unless there are no moves. With `always`, its formula must hold from that
    /// far into the delay until the action.
    pub fn step(
        &mut self,
        delay: Time,
        moves: &[Move],
        always: Option<(Time, &Formula)>,
    ) -> Result<(), String> {
        let number = self.len() + 1;
        let at_step = |reason: &str| format!("at step {number}, {reason}");
        let stay = self.stay()?;
        if !stay.delays().contains(delay) {
            return Err(at_step(&format!("a delay of {delay} is not possible")));
        }
        (self.replay.sightings.iter()).for_each(|it| it.look(&stay, delay));
        if let Some((from, formula)) = always
            && !satisfying(&stay, formula)?.covers(&Delays::between(from, delay))
        {
            return Err(at_step("the formula does not hold all through the delay"));
        }
        let (state, sets) = match moves {
            [] => (stay.after(delay), Vec::new()),
            _ => stay.act(delay, moves).map_err(|reason| at_step(&reason))?,
        };
        let footprint = (self.len() >= self.footprints_from).then(|| Footprint {
            consulted: stay.take_consulted(),
            stopped: stay.stopped().to_vec(),
            sets,
        });
        if footprint.is_none() && self.replay.trace.is_none() {
            (self.forgotten, self.first) = (number, state);
            return Ok(());
        }
        self.footprints.extend(footprint);
        self.steps.push(Step {
            delay,
            moves: moves.to_vec(),
            state,
        });
        Ok(())
    }

    /// With no moves, the fault is in the initial invariant or in a query, which is not seen here.
    pub fn confirm_fault(&self, moves: &[Move]) -> Result<(), String> {
        match moves {
            [] if self.len() == 0 && self.last_stay().is_err() => Ok(()),
            [] => self.stay().map(drop),
            _ => self.stay()?.fault_of(moves).map(drop),
        }
    }

    /// What matters about the clocks if these steps are repeated for ever.
    pub fn relevance(&self, steps: std::ops::Range<usize>) -> Option<Relevance> {
        let first = steps.start.checked_sub(self.footprints_from)?;
        Relevance::of(self.footprints.get(first..first + steps.len())?)
    }

    /// If these steps can be repeated for ever, whether time can then diverge.
    pub fn repeats(&self, range: std::ops::Range<usize>) -> Option<bool> {
        let kept =
            range.start.checked_sub(self.forgotten)?..range.end.checked_sub(self.forgotten)?;
        let steps = self.steps.get(kept)?;
        steps.last().filter(|last| !last.moves.is_empty())?;
        let (start, end) = (self.state_before(range.start), self.state_before(range.end));
        let relevance = self.relevance(range)?;
        let takes_time = steps.iter().any(|step| step.delay.is_positive());
        (relevance.class(start) == relevance.class(end))
            .then(|| takes_time && !relevance.bounds_time(start))
    }

    /// The trace, if one is wanted.
    pub fn into_trace(self, ending: Ending) -> Option<Trace> {
        self.replay.trace.map(|_| Trace {
            initial: self.first,
            steps: self.steps,
            ending,
            overflow: self.replay.arithmetic.overflow,
        })
    }
}

pub(super) fn satisfying(stay: &Stay, formula: &Formula) -> Result<Delays, String> {
    (stay.satisfying(formula)).map_err(|fault| format!("the formula is invalid: {fault}"))
}
