//! A network as one automaton: the product of its processes, built on the fly.
//!
//! Conformance and the search in a simulation need exact zones over more clocks than one network
//! has. So they take only the discrete half of the successor function, and keep its steps, with
//! their constraints on the clocks, for each discrete state that they meet.

mod automaton;
mod opening;

pub(crate) use automaton::{Automaton, Mode, ProductStep, StateId};
pub(crate) use opening::{OpenPort, Opened, SignalId};

use crate::limits::Limits;
use crate::network::{MAX_CLOCK_CONSTANT, Network, Site};
use crate::symbolic::abstraction::{Abstraction, Assumptions, Requirements, Restart, restarting};
use crate::symbolic::compile::{Compiler, System};
use crate::symbolic::halt::{Halt, Refinement};
use crate::{Fault, Obstacle, Overflow, Undecided};

/// A time or a constant, in ticks, stays below this, so that sums of bounds cannot overflow.
pub(crate) const MAX_TICKS: i64 = 1 << 58;

/// The most ticks in one unit of a network's time.
pub(crate) const MAX_GRAIN: i64 = MAX_TICKS >> 30;

/// Why work on automata ends early. An index says which of them is the cause.
pub(crate) enum Stop {
    Undecided(Undecided),
    Fault(usize, Fault),
    /// The work must start again. This never leaves [`with_products`].
    Restart(usize, Option<Refinement>),
}

impl Stop {
    fn of(index: usize, halt: Halt) -> Self {
        match halt {
            Halt::Fault(fault) => Self::Fault(index, fault),
            Halt::Restart(refinement) => Self::Restart(index, refinement),
            Halt::Undecided(why) => Self::Undecided(why),
            Halt::Enough => unreachable!("every step is visited"),
        }
    }
}

impl From<Undecided> for Stop {
    fn from(why: Undecided) -> Self {
        Self::Undecided(why)
    }
}

impl From<Obstacle> for Stop {
    fn from(obstacle: Obstacle) -> Self {
        Self::Undecided(obstacle.into())
    }
}

/// What is assumed of clock bounds that are expressions.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum VaryingBounds {
    /// The bounds are small, until a state shows otherwise. The work then starts again.
    Learnt,
    /// The bounds only keep to their declared ranges.
    Declared,
}

fn abstraction<'s>(
    system: &'s System<'s>,
    assumptions: &Assumptions,
) -> Result<Abstraction<'s>, Undecided> {
    let requirements = Requirements {
        maximal: true,
        ..Requirements::default()
    };
    Abstraction::new(system, assumptions.clone(), &requirements)
}

fn largest_in(system: &System<'_>) -> i64 {
    abstraction(system, &Assumptions::new(system)).map_or(0, |it| it.bounds.largest)
}

/// The largest constant that a valid network compares a clock with. Expressions count as small.
pub(crate) fn largest_constant(network: &Network) -> i64 {
    largest_in(&Compiler::new(network, Overflow::Wrap, &[], &[]).finish())
}

/// How some work on automata ended.
pub(crate) struct Ended<T> {
    pub result: Result<T, Stop>,
    /// For each network whose arithmetic has wrapped, its index and an expression.
    pub wrapped: Vec<(usize, Site)>,
}

/// Does some work on the automata of valid networks, within limits.
pub(crate) fn with_products<T>(
    networks: &[Opened],
    bounds: VaryingBounds,
    overflow: Overflow,
    limits: &Limits,
    work: impl FnMut(&mut [Automaton<'_>]) -> Result<T, Stop>,
) -> Ended<T> {
    let mut systems = Vec::new();
    let result = limits.enforce(|| {
        systems.extend(
            (networks.iter()).map(|it| Compiler::new(&it.network, overflow, &[], &[]).finish()),
        );
        refine_until_done(networks, &systems, bounds, work)
    });
    let wrapped = (systems.iter().enumerate())
        .filter_map(|(index, system)| Some((index, system.program.arithmetic.wrapped()?)));
    Ended {
        result: result.unwrap_or_else(|why| Err(why.into())),
        wrapped: wrapped.collect(),
    }
}

/// Does the work again whenever an assumption falls.
fn refine_until_done<T>(
    networks: &[Opened],
    systems: &[System<'_>],
    bounds: VaryingBounds,
    mut work: impl FnMut(&mut [Automaton<'_>]) -> Result<T, Stop>,
) -> Result<T, Stop> {
    if systems.iter().any(|system| system.has_stopwatches) {
        return Err(Obstacle::Stopwatches.into());
    }
    let mut assumptions: Vec<_> = systems.iter().map(Assumptions::new).collect();
    for assumed in &mut assumptions {
        assumed.dropped.fill(false);
        if bounds == VaryingBounds::Declared {
            assumed.limits.fill(MAX_CLOCK_CONSTANT.into());
        }
    }
    let mut attempt = |assumptions: &[Assumptions]| {
        let abstractions = (systems.iter().zip(assumptions))
            .map(|(system, assumed)| abstraction(system, assumed))
            .collect::<Result<Vec<_>, _>>()?;
        let mut automata: Vec<_> = (abstractions.iter().zip(networks).enumerate())
            .map(|(index, (it, opened))| Automaton::new(index, it, opened, largest_in(it.system)))
            .collect();
        work(&mut automata)
    };
    restarting(systems, &mut assumptions, |assumptions| {
        match attempt(assumptions) {
            Err(Stop::Restart(index, refinement)) => Err(Restart {
                disproved: refinement.map(|it| (index, it)),
                explored: 0,
            }),
            ended => Ok(ended),
        }
    })?
}
