//! The searches, and what they share.

mod divergence;
mod explorer;
mod frontier;
mod hunt;
mod legs;
mod liveness;
mod measure;
mod reach;
mod route;
mod target;
mod walker;

use std::sync::Mutex;
use std::time::{Duration, Instant};

pub(crate) use frontier::Strategy;
pub(crate) use liveness::{Found, liveness};
pub(crate) use measure::{pursue, value};
pub(crate) use reach::{Answer, End, reach};
pub(crate) use target::{Aim, Goal, Sense, Target};

use crate::abstraction::{Abstraction, Assumptions, Demand};
use crate::compile::{Flow, Halt, System};
use crate::limits::Limits;
use crate::zone::{LANES, Lane};
use crate::{Options, Order, TraceKind, Undecided};

/// The work spent on an answer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    /// In all attempts together.
    pub explored: u64,
    /// In the last attempt.
    pub stored: u64,
    start: Instant,
    pub elapsed: Duration,
}

impl Default for Effort {
    fn default() -> Self {
        Self {
            explored: 0,
            stored: 0,
            start: Instant::now(),
            elapsed: Duration::ZERO,
        }
    }
}

impl Effort {
    fn update(&mut self, explored: u64, stored: u64) {
        (self.explored, self.stored) = (explored, stored);
    }

    fn stopped(self) -> Self {
        Self {
            elapsed: self.start.elapsed(),
            ..self
        }
    }

    /// This effort, together with one that came before it.
    pub fn after(self, earlier: Self) -> Self {
        let (explored, elapsed) = (
            earlier.explored + self.explored,
            earlier.elapsed + self.elapsed,
        );
        Self {
            explored,
            elapsed,
            start: self.start - earlier.elapsed,
            ..self
        }
    }
}

/// A search that may have to start again under another abstraction.
trait Job<'q> {
    type Output;

    fn demand(&self) -> Demand<'q>;
    fn effort(&mut self) -> &mut Effort;
    fn run<T: Lane>(
        &mut self,
        context: &Context<'_>,
        abstraction: &Abstraction<'_>,
    ) -> Flow<Self::Output>;

    /// Whether zones meet constants beyond the abstraction's.
    fn needs_widest(&self) -> bool {
        false
    }
}

/// What all the searches of one verification share.
pub(crate) struct Context<'s> {
    pub system: System<'s>,
    pub options: &'s Options,
    pub limits: Limits,
    pub threads: usize,
    /// A first guess at how far the values of clocks reach.
    pub horizon: i64,
    /// What earlier searches have left of them.
    assumptions: Mutex<Assumptions>,
}

impl<'s> Context<'s> {
    pub fn new(system: System<'s>, options: &'s Options, limits: Limits, threads: usize) -> Self {
        let ceilings = system.spots.iter().flat_map(|spot| &spot.ceilings);
        let constraints =
            ceilings.chain(system.actions.iter().flat_map(|action| &action.constraints));
        let horizon = constraints
            .map(|constraint| constraint.bound.value().abs())
            .fold(1, i64::max);
        Self {
            assumptions: Mutex::new(Assumptions::new(&system)),
            system,
            options,
            limits,
            threads,
            horizon,
        }
    }

    /// The order for a search, which may be for a witness.
    pub fn strategy(&self, witness: bool) -> Strategy {
        match self.options.order {
            _ if witness && self.options.trace == Some(TraceKind::Shortest) => Strategy::Shortest,
            Order::Auto => Strategy::Progress,
            Order::BreadthFirst => Strategy::Breadth,
            Order::DepthFirst => Strategy::Depth(None),
            Order::Random => Strategy::Depth(Some(self.options.seed)),
        }
    }

    /// Runs a job within the limits, as often as its assumptions fail.
    fn run<'q, J: Job<'q>>(&self, job: &mut J) -> Result<J::Output, Undecided> {
        let mut assumptions = self.assumptions.lock().expect("searches run one at a time");
        loop {
            self.limits.check()?;
            let before = job.effort().explored;
            let result = self.limits.enforce(|| self.attempt(job, &assumptions))?;
            match result.map_err(|halt| *halt) {
                Ok(output) => return Ok(output),
                Err(Halt::Refine(refinement)) => {
                    assumptions.refine(&self.system, refinement, job.effort().explored - before)?
                }
                Err(Halt::Undecided(why)) => return Err(why),
                Err(Halt::Fault(fault)) => {
                    return Err(Undecided::Replay(format!(
                        "{fault}, in a state that was valid before"
                    )));
                }
                Err(Halt::Enough) => unreachable!("whoever stops an enumeration handles it"),
            }
        }
    }

    /// Runs a job once, with the narrowest bounds that are safe.
    fn attempt<'q, J: Job<'q>>(&self, job: &mut J, assumptions: &Assumptions) -> Flow<J::Output> {
        let abstraction = Abstraction::new(&self.system, assumptions.clone(), &job.demand())?;
        let least = if job.needs_widest() {
            64
        } else {
            self.options.least_width
        };
        let largest = abstraction.bounds.largest;
        // A key's first entry holds its length.
        let short = self.system.axes().pow(2) / LANES < i16::MAX as usize;
        if least <= 16 && largest <= i16::MAX_CONSTANT && short {
            job.run::<i16>(self, &abstraction)
        } else if least <= 32 && largest <= i32::MAX_CONSTANT {
            job.run::<i32>(self, &abstraction)
        } else {
            job.run::<i64>(self, &abstraction)
        }
    }
}
