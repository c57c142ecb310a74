//! What all the walks in one network share.

use std::sync::OnceLock;

use fastrand::Rng;

use super::quarry::Sought;
use crate::Undecided;
use crate::network::{MAX_CLOCK_CONSTANT, Network};
use crate::symbolic::abstraction::{Abstraction, Assumptions, Requirements};
use crate::symbolic::compile::System;
use crate::symbolic::halt::Refinement;
use crate::symbolic::successor::SymbolicState;
use crate::trace::Trace;

/// Walks start from a sample of this many of the initial states, if there are several.
const STARTS: usize = 64;

/// No walk takes more actions than this. If traces are wanted, it ends before its trace would outgrow
/// so many bytes, but may always take so many actions, and so many for each process.
const MOST_DEPTH: usize = 1 << 18;
const TRACE_BYTES: usize = 512 << 20;
const LEAST_DEPTH: usize = 2_048;
const DEPTH_PER_PROCESS: usize = 16;

pub(crate) struct Ground<'s> {
    pub(super) abstraction: Abstraction<'s>,
    requirements: Requirements<'s>,
    pub(super) starts: Vec<Vec<u64>>,
    /// About as long as any delay needs to be.
    pub(super) horizon: i64,
    /// No walk takes more actions.
    pub(super) deepest: usize,
    /// What takes its place, once a walk has met a difference of clocks that it does not track.
    successor: OnceLock<Box<Ground<'s>>>,
}

fn deepest(network: &Network, is_traced: bool) -> usize {
    if !is_traced {
        return MOST_DEPTH;
    }
    (TRACE_BYTES / Trace::bytes(network, 1))
        .max(LEAST_DEPTH)
        .max(DEPTH_PER_PROCESS * network.processes.len())
        .min(MOST_DEPTH)
}

impl<'s> Ground<'s> {
    /// Only these things may be sought later.
    pub fn new(
        system: &'s System<'s>,
        sought: &[Sought<'s>],
        horizon: i64,
        is_traced: bool,
    ) -> Result<Self, Undecided> {
        // Walks store no states and extrapolate nothing, so they gain nothing by assuming little.
        let mut assumptions = Assumptions::new(system);
        assumptions.limits.fill(MAX_CLOCK_CONSTANT.into());
        assumptions.dropped.fill(false);
        let requirements = Requirements {
            conditions: (sought.iter().flat_map(|it| it.conditions()))
                .map(|it| (it, false))
                .collect(),
            repeats: sought.iter().any(|it| matches!(it, Sought::Run(..))),
            ..Requirements::default()
        };
        Self::assuming(
            system,
            assumptions,
            requirements,
            (horizon, deepest(system.network, is_traced)),
        )
    }

    fn assuming(
        system: &'s System<'s>,
        assumptions: Assumptions,
        requirements: Requirements<'s>,
        (horizon, deepest): (i64, usize),
    ) -> Result<Self, Undecided> {
        let abstraction = Abstraction::new(system, assumptions, &requirements)?;
        let (mut symbolic, mut rng) = (SymbolicState::<i64>::new(&abstraction), Rng::with_seed(0));
        let has_choice = (system.network.processes.iter()).any(|it| it.initial.len() > 1);
        let start = |_| {
            symbolic.load_initial(rng.u64(..));
            symbolic.discrete.source.clone()
        };
        let starts = (0..if has_choice { STARTS } else { 1 })
            .map(start)
            .collect();
        Ok(Self {
            abstraction,
            requirements,
            starts,
            horizon,
            deepest,
            successor: OnceLock::new(),
        })
    }

    /// The ground that has taken its place: one with this refinement, unless there already is one.
    pub(super) fn refined(&self, refinement: Refinement) -> Result<&Self, Undecided> {
        if let Some(successor) = self.successor.get() {
            return Ok(successor);
        }
        let (system, mut assumptions) = (
            self.abstraction.system,
            self.abstraction.assumptions.clone(),
        );
        assumptions.refine(system, refinement, 0)?;
        let refined = Self::assuming(
            system,
            assumptions,
            self.requirements.clone(),
            (self.horizon, self.deepest),
        )?;
        Ok(self.successor.get_or_init(|| Box::new(refined)))
    }
}
