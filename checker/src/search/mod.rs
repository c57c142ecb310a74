//! The searches, and what they share.

mod cluster;
mod divergence;
mod effort;
mod expander;
mod explorer;
mod horizon;
mod liveness;
mod pace;
mod portfolio;
mod reach;
mod recording;
mod route;
mod saving;
mod spacing;
mod successors;
mod target;
mod value;

use std::fmt::Debug;
use std::io;
use std::slice::{from_mut, from_ref};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use borsh::{BorshDeserialize, BorshSerialize};

pub(crate) use cluster::{Cluster, follow};
pub(crate) use effort::Effort;
pub(crate) use horizon::widen_horizons;
pub(crate) use liveness::{Found, liveness};
pub(crate) use reach::{Answer, End, reach, reach_each};
pub(crate) use target::{Goal, Objective, Sense, Target};
pub(crate) use value::value;

use crate::limits::Limits;
use crate::reductions::symmetry::{Canonicaliser, Quotient, Symmetry};
use crate::support::checkpoint::{Checkpoint, Reader, Writer};
use crate::support::team::Team;
use crate::symbolic::abstraction::{Abstraction, Assumptions, Requirements, Restart, restarting};
use crate::symbolic::compile::System;
use crate::symbolic::halt::{Fallible, Halt};
use crate::symbolic::store::Strategy;
use crate::zone::{Lane, OnLanes, on_narrowest_lanes};
use crate::{Options, Order, TraceKind, Undecided};
use saving::Saver;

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
    type Output: BorshSerialize + BorshDeserialize;

    /// Tells it from the other searches for one list of queries.
    fn description(&self) -> impl Debug;
    /// Writes what it keeps across attempts.
    fn save(&mut self, writer: &mut Writer) -> io::Result<()>;
    fn load(&mut self, context: &Context<'_>, reader: &mut Reader) -> io::Result<()>;

    /// Takes in what the next attempt assumes.
    fn assume(&mut self, _: &Context<'_>, _: &Assumptions) {}
    /// Prepares for an attempt that is new, and not from a checkpoint.
    fn begin(&mut self) {}
    /// What the next attempt must be able to tell.
    fn requirements(&self) -> Requirements<'_>;
    fn effort(&mut self) -> &mut Effort;
    fn attempt<T: Lane>(
        &mut self,
        context: &Context<'_>,
        graph: &ZoneGraph<'_>,
        saver: &mut Saver<'_>,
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
struct Prepared<'a, 'c, J>(
    &'a mut J,
    &'a Context<'a>,
    &'a ZoneGraph<'a>,
    &'a mut Saver<'c>,
);

impl<J: Job> OnLanes for Prepared<'_, '_, J> {
    type Output = Fallible<J::Output>;

    fn run<T: Lane>(self) -> Self::Output {
        self.0.attempt::<T>(self.1, self.2, self.3)
    }
}

/// What the searches for one query share, or for some that are answered together.
pub(crate) struct Context<'s> {
    pub system: &'s System<'s>,
    pub options: &'s Options,
    pub limits: Limits,
    pub threads: usize,
    pub checkpoint: Option<&'s Checkpoint>,
    /// On rank 0 of several.
    pub cluster: Option<&'s Cluster<'s>>,
    /// A first guess at how far the values of clocks reach.
    pub horizon: i64,
    /// The assumptions that no search so far has disproved.
    assumptions: Mutex<Assumptions>,
    /// How many phases have been shared between the workers.
    shared_phases: AtomicU64,
}

impl<'s> Context<'s> {
    pub fn new(system: &'s System<'s>, options: &'s Options, limits: Limits) -> Self {
        let ceilings = system
            .locations
            .iter()
            .flat_map(|location| &location.ceilings);
        let constraints = ceilings.chain(system.edges.iter().flat_map(|edge| &edge.constraints));
        let horizon = constraints
            .map(|constraint| constraint.bound.value().abs())
            .fold(1, i64::max);
        Self {
            assumptions: Mutex::new(Assumptions::new(system)),
            shared_phases: AtomicU64::new(0),
            system,
            options,
            limits,
            threads: 1,
            checkpoint: None,
            cluster: None,
            horizon,
        }
    }

    /// A context for other searches, which start from what this one assumes now.
    pub fn fork(&self) -> Self {
        Self {
            limits: self.limits.for_part(),
            assumptions: Mutex::new(self.assumptions().clone()),
            shared_phases: AtomicU64::new(0),
            ..*self
        }
    }

    /// A context for the searches that follow up some answers. It starts from what the last of them assumed,
    /// also if they come from a checkpoint.
    pub fn after(&self, answers: &[Answer]) -> Self {
        let context = self.fork();
        if let Some(last) = answers.iter().max_by_key(|it| it.effort.explored) {
            context.assumptions().clone_from(&last.assumptions);
        }
        context
    }

    fn assumptions(&self) -> MutexGuard<'_, Assumptions> {
        (self.assumptions.lock()).unwrap_or_else(PoisonError::into_inner)
    }

    fn team(&self) -> Team<'_> {
        Team::new(self.threads, self.options).counting(&self.shared_phases)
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
        let mut assumptions = self.assumptions().clone();
        let mut saver = Saver::new(self, job);
        if let Some(output) = (self.limits).enforce(|| saver.load(job, &mut assumptions))?? {
            *self.assumptions() = assumptions;
            return Ok(output);
        }
        let attempt = |assumptions: &[Assumptions]| {
            self.assumptions().clone_from(&assumptions[0]);
            job.assume(self, &assumptions[0]);
            if !saver.has_attempt() {
                job.effort().begin_attempt();
                job.begin();
            }
            let attempt = || self.attempt(job, &assumptions[0], &mut saver);
            let ended = (self.limits.check()).and_then(|()| self.limits.enforce(attempt));
            match ended
                .unwrap_or_else(|why| Err(why.into()))
                .map_err(|halt| *halt)
            {
                Ok(output) => Ok(Ok(output)),
                Err(Halt::Restart(refinement)) => Err(Restart {
                    disproved: refinement.map(|it| (0, it)),
                    explored: job.effort().in_attempt(),
                }),
                Err(Halt::Undecided(why)) => Ok(Err(why)),
                Err(Halt::Fault(fault)) => Ok(Err(Undecided::Replay(format!(
                    "{fault}, in a state that was valid before"
                )))),
                Err(Halt::Enough) => unreachable!("whoever stops an enumeration handles it"),
            }
        };
        let output = restarting(from_ref(self.system), from_mut(&mut assumptions), attempt)??;
        saver.save_result(job, &assumptions, &output);
        Ok(output)
    }

    /// Runs a job once.
    fn attempt<J: Job>(
        &self,
        job: &mut J,
        assumptions: &Assumptions,
        saver: &mut Saver<'_>,
    ) -> Fallible<J::Output> {
        let graph = self.zone_graph(assumptions, &job.requirements(), job.symmetry())?;
        let needs_widest = job.needs_widest();
        self.on_lanes(&graph, needs_widest, Prepared(job, self, &graph, saver))
    }

    fn zone_graph(
        &self,
        assumptions: &Assumptions,
        requirements: &Requirements<'_>,
        symmetry: Option<Arc<Symmetry>>,
    ) -> Result<ZoneGraph<'s>, Undecided> {
        let abstraction = Abstraction::new(self.system, assumptions.clone(), requirements)?;
        Ok(ZoneGraph {
            quotient: symmetry.and_then(|it| Quotient::new(it, &abstraction)),
            abstraction,
        })
    }

    /// Does some work with bounds of the width that a graph needs.
    fn on_lanes<W: OnLanes>(
        &self,
        graph: &ZoneGraph<'_>,
        needs_widest: bool,
        work: W,
    ) -> W::Output {
        let least_bits = match needs_widest {
            true => u64::BITS,
            false => self.options.least_width,
        };
        let (dimension, largest) = (self.system.dimension(), graph.abstraction.bounds.largest);
        on_narrowest_lanes(dimension, largest, least_bits, work)
    }
}
