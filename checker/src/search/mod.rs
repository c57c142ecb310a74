//! The searches, and what they share.

mod divergence;
mod explorer;
mod frontier;
mod horizon;
mod lasso;
mod liveness;
mod reach;
mod route;
mod segments;
mod target;
mod value;
mod walker;

use std::slice::{from_mut, from_ref};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub(crate) use frontier::Strategy;
pub(crate) use horizon::widen_horizon;
pub(crate) use liveness::{Found, liveness};
pub(crate) use reach::{Answer, End, reach};
pub(crate) use target::{Goal, Objective, Sense, Target};
pub(crate) use value::value;

use crate::limits::Limits;
use crate::reductions::symmetry::{Canonicaliser, Quotient, Symmetry};
use crate::symbolic::abstraction::{Abstraction, Assumptions, Requirements, Restart, restarting};
use crate::symbolic::compile::System;
use crate::symbolic::halt::{Fallible, Halt};
use crate::zone::{Lane, OnLanes, on_narrowest_lanes};
use crate::{Options, Order, TraceKind, Undecided};

/// The work spent on an answer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    /// The states explored in all attempts together.
    pub explored: u64,
    /// The states stored in the last attempt.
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

/// The graph that one attempt explores: the abstraction's, perhaps up to a symmetry.
struct ZoneGraph<'s> {
    abstraction: Abstraction<'s>,
    /// With a quotient, each successor is made canonical before it is stored.
    quotient: Option<Quotient>,
}

impl<'s> ZoneGraph<'s> {
    fn canonicaliser<T: Lane>(&'s self) -> Option<Canonicaliser<'s, T>> {
        (self.quotient.as_ref()).map(|quotient| Canonicaliser::new(&self.abstraction, quotient))
    }
}

/// A search that may have to [start again](Halt::Restart), on another zone graph.
trait Job {
    type Output;

    /// What the next attempt must be able to tell.
    fn requirements(&self) -> Requirements<'_>;
    fn effort(&mut self) -> &mut Effort;
    fn attempt<T: Lane>(
        &mut self,
        context: &Context<'_>,
        graph: &ZoneGraph<'_>,
    ) -> Fallible<Self::Output>;

    /// The renamings by which the next attempt need not tell states apart.
    fn symmetry(&self) -> Option<Arc<Symmetry>> {
        None
    }

    /// Whether zones meet constants beyond the abstraction's.
    fn needs_widest(&self) -> bool {
        false
    }
}

/// An attempt that only waits for the width of its bounds.
struct Prepared<'a, J>(&'a mut J, &'a Context<'a>, &'a ZoneGraph<'a>);

impl<J: Job> OnLanes for Prepared<'_, J> {
    type Output = Fallible<J::Output>;

    fn run<T: Lane>(self) -> Self::Output {
        self.0.attempt::<T>(self.1, self.2)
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
    /// The assumptions that no search so far has disproved.
    assumptions: Mutex<Assumptions>,
}

impl<'s> Context<'s> {
    pub fn new(system: System<'s>, options: &'s Options, limits: Limits, threads: usize) -> Self {
        let ceilings = system
            .locations
            .iter()
            .flat_map(|location| &location.ceilings);
        let constraints = ceilings.chain(system.edges.iter().flat_map(|edge| &edge.constraints));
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

    /// Runs a job within the limits, as often as it starts again.
    fn run<J: Job>(&self, job: &mut J) -> Result<J::Output, Undecided> {
        let mut assumptions = self.assumptions.lock().expect("searches run one at a time");
        let attempt = |assumptions: &[Assumptions]| {
            let before = job.effort().explored;
            let ended = (self.limits.check())
                .and_then(|()| self.limits.enforce(|| self.attempt(job, &assumptions[0])));
            match ended
                .unwrap_or_else(|why| Err(why.into()))
                .map_err(|halt| *halt)
            {
                Ok(output) => Ok(Ok(output)),
                Err(Halt::Restart(refinement)) => Err(Restart {
                    disproved: refinement.map(|it| (0, it)),
                    explored: job.effort().explored - before,
                }),
                Err(Halt::Undecided(why)) => Ok(Err(why)),
                Err(Halt::Fault(fault)) => Ok(Err(Undecided::Replay(format!(
                    "{fault}, in a state that was valid before"
                )))),
                Err(Halt::Enough) => unreachable!("whoever stops an enumeration handles it"),
            }
        };
        restarting(from_ref(&self.system), from_mut(&mut assumptions), attempt)?
    }

    /// Runs a job once.
    fn attempt<J: Job>(&self, job: &mut J, assumptions: &Assumptions) -> Fallible<J::Output> {
        let abstraction = Abstraction::new(&self.system, assumptions.clone(), &job.requirements())?;
        let graph = ZoneGraph {
            quotient: (job.symmetry()).and_then(|it| Quotient::new(it, &abstraction)),
            abstraction,
        };
        let least_bits = match job.needs_widest() {
            true => u64::BITS,
            false => self.options.least_width,
        };
        let (dimension, largest) = (self.system.dimension(), graph.abstraction.bounds.largest);
        on_narrowest_lanes(dimension, largest, least_bits, Prepared(job, self, &graph))
    }
}
