//! Random concrete runs, which find witnesses in networks too large to exhaust (Kiviriga, Larsen
//! and Nyman, "Randomized reachability analysis in UPPAAL", 2021).
//!
//! A walk draws one of the steps that some delay enables, and then a delay that enables it. It
//! takes its steps from the discrete half of the successor function and keeps one value for each
//! clock in place of a zone, so it is exact for stopwatches too. It can never show that a state is
//! unreachable.

mod clocks;
mod style;
mod walk;

use fastrand::Rng;

use crate::network::{Formula, MAX_CLOCK_CONSTANT, Network};
use crate::replay::{Replay, Unrealised, confirm};
use crate::symbolic::abstraction::{Abstraction, Assumptions, Requirements};
use crate::symbolic::compile::{Condition, System};
use crate::symbolic::halt::{Fallible, Halt};
use crate::symbolic::successor::{DiscreteState, Steps, SymbolicState};
use crate::trace::{Step, Time, Trace};
use crate::{TraceKind, Undecided};
use style::Style;
use walk::Walk;

/// Walks start from a sample of this many of the initial states.
const STARTS: usize = 64;

/// A trace holds every state in full. Walks end before it would outgrow this many bytes, unless
/// they are shorter than this many actions.
const TRACE_BYTES: usize = 64 << 20;
const ALWAYS_AFFORDABLE: usize = 2_048;

/// A state formula that is sought, as compiled and as given.
pub(crate) type Sought<'q> = (&'q Condition, &'q Formula);

/// An endless sequence of walks, which depends only on the seed and on what is sought.
pub(crate) struct Walks<'s> {
    abstraction: Abstraction<'s>,
    requirements: Requirements<'s>,
    starts: Vec<Vec<u64>>,
    course: Course,
}

/// How far the walks have come.
struct Course {
    rng: Rng,
    /// About as long as any delay needs to be.
    horizon: i64,
    /// No walk takes more actions.
    deepest: usize,
    walk: Walk,
    under_way: bool,
    /// How many walks have begun.
    count: u64,
    /// How many states and steps have been looked at.
    work: u64,
}

fn starts(abstraction: &Abstraction<'_>, rng: &mut Rng) -> Vec<Vec<u64>> {
    let mut symbolic = SymbolicState::<i64>::new(abstraction);
    let start = |_| {
        symbolic.load_initial(rng.u64(..));
        symbolic.discrete.source.clone()
    };
    (0..STARTS).map(start).collect()
}

fn affordable_depth(network: &Network) -> usize {
    let cells = network.processes.len() + network.variables.len();
    let bytes =
        size_of::<Step>() + cells * size_of::<i32>() + network.clocks.len() * size_of::<Time>();
    ALWAYS_AFFORDABLE.max(TRACE_BYTES / bytes)
}

impl<'s> Walks<'s> {
    /// Only these goals may be sought later.
    pub fn new(
        system: &'s System<'s>,
        goals: impl Iterator<Item = &'s Condition>,
        horizon: i64,
        seed: u64,
    ) -> Result<Self, Undecided> {
        // Walks store no states and extrapolate nothing, so they gain nothing by assuming little.
        let mut assumptions = Assumptions::new(system);
        assumptions.limits.fill(MAX_CLOCK_CONSTANT.into());
        assumptions.dropped.fill(false);
        let requirements = Requirements {
            conditions: goals.map(|goal| (goal, false)).collect(),
            ..Requirements::default()
        };
        let abstraction = Abstraction::new(system, assumptions, &requirements)?;
        let mut rng = Rng::with_seed(seed);
        Ok(Self {
            starts: starts(&abstraction, &mut rng),
            abstraction,
            requirements,
            course: Course {
                rng,
                horizon,
                deepest: affordable_depth(system.network),
                walk: Walk::default(),
                under_way: false,
                count: 0,
                work: 0,
            },
        })
    }

    /// How many walks have begun.
    pub fn count(&self) -> u64 {
        self.course.count
    }

    /// How many states and steps have been looked at.
    pub fn work(&self) -> u64 {
        self.course.work
    }

    /// Ends the walk that is under way. Later ones take at most this many actions, if any is given.
    pub fn limit_depth(&mut self, actions: Option<usize>) {
        let affordable = || affordable_depth(self.abstraction.system.network);
        self.course.deepest = actions.unwrap_or_else(affordable);
        self.course.under_way = false;
    }

    /// Walks on until [`Self::work`] reaches a mark, or one of the goals is met. Gives its index,
    /// and a trace that the plain interpreter has replayed.
    pub fn seek(
        &mut self,
        goals: &[Sought<'_>],
        mark: u64,
    ) -> Result<Option<(usize, Trace)>, Undecided> {
        let system = self.abstraction.system;
        while self.course.work < mark {
            let (mut discrete, mut steps) =
                (DiscreteState::new(&self.abstraction), Steps::default());
            let mut stepped = Ok(None);
            while self.course.work < mark && matches!(stepped, Ok(None)) {
                stepped = (self.course).step(goals, &self.starts, &mut discrete, &mut steps);
            }
            match stepped.map_err(|halt| *halt) {
                Ok(found) => return Ok(found),
                Err(Halt::Restart(Some(refinement))) => {
                    let mut assumptions = self.abstraction.assumptions.clone();
                    assumptions.refine(system, refinement, 0)?;
                    self.abstraction = Abstraction::new(system, assumptions, &self.requirements)?;
                    self.starts = starts(&self.abstraction, &mut self.course.rng);
                }
                Err(Halt::Undecided(why)) => return Err(why),
                // An invalid evaluation only ends the walk: it is for the search to report.
                Err(Halt::Fault(_) | Halt::Enough | Halt::Restart(None)) => {}
            }
        }
        Ok(None)
    }
}

impl Course {
    fn step(
        &mut self,
        goals: &[Sought<'_>],
        starts: &[Vec<u64>],
        discrete: &mut DiscreteState<'_>,
        steps: &mut Steps,
    ) -> Fallible<Option<(usize, Trace)>> {
        let (system, walk, rng) = (discrete.system, &mut self.walk, &mut self.rng);
        if !std::mem::take(&mut self.under_way) {
            self.count += 1;
            let (goal, _) = goals[rng.usize(..goals.len())];
            let style = Style::new(self.count, self.deepest, goal, rng);
            walk.restart(style, &starts[rng.usize(..starts.len())], discrete);
        }
        self.work += 1;
        let Some(prospect) = walk.survey(discrete, steps, rng)? else {
            return Ok(None);
        };
        self.work += prospect.work;
        for (index, (condition, formula)) in goals.iter().enumerate() {
            if let Some(delay) = walk.meets(condition, discrete, prospect)? {
                let mut run = walk.steps(system, delay);
                run.iter_mut()
                    .for_each(|step| step.0 *= i128::from(system.unit));
                let replay = Replay {
                    network: system.network,
                    arithmetic: &system.program.arithmetic,
                    trace: Some(TraceKind::Some),
                    sightings: &[],
                };
                return match confirm(replay, walk.initial(), run, formula) {
                    Err(Unrealised::Rejected(why)) => Err(Undecided::Replay(why).into()),
                    confirmed => Ok(confirmed.ok().flatten().map(|trace| (index, trace))),
                };
            }
        }
        self.under_way = walk.advance(self.horizon, rng);
        Ok(None)
    }
}
