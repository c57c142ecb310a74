//! Rebuilds the path of a run from its choices, and confirms how it ends.

use super::rules::RunRules;
use super::segments::DelaySegments;
use crate::replay::path::{Claim, Stage};
use crate::replay::{Realised, Unrealised};
use crate::search::route::{Route, lost};
use crate::search::{Context, ZoneGraph};
use crate::symbolic::halt::{Fallible, enough, stopped_early};
use crate::symbolic::store::Choices;
use crate::symbolic::successor::{DiscreteState, SymbolicState, Zones};
use crate::trace::Trace;
use crate::zone::{Keys, Lane};
use crate::{Fault, Verdict};

/// A path up to the arrival in a state of a run, which is the route's symbolic state.
pub(super) struct Run<'s, 'q, T> {
    rules: RunRules<'q>,
    route: Route<'s, T>,
    /// The stage at whose end the premise holds, if there is one.
    premise: Option<usize>,
    /// The first stage of each state of the run before the last.
    arrivals: Vec<usize>,
}

impl<'s, 'q, T: Lane> Run<'s, 'q, T> {
    /// Which of some choices starts a run; none if they end on the way to one.
    pub fn start(rules: RunRules<'_>, choices: &[u32]) -> Option<usize> {
        let is_start = |&index: &usize| Choices::is_special(choices[index]);
        rules
            .from
            .map_or(Some(0), |_| (1..choices.len()).find(is_start))
    }

    /// Follows choices that [start](Self::start) a run. The graph must be without symmetry.
    pub fn follow(
        rules: RunRules<'q>,
        graph: &'s ZoneGraph<'s>,
        choices: &[u32],
    ) -> Fallible<Self> {
        let (start, mut keys) = (
            Self::start(rules, choices).ok_or_else(lost)?,
            Keys::default(),
        );
        let (mut route, guards, wanted) = if rules.from.is_some() {
            let mut route = Route::follow(graph, &choices[..start])?;
            let guards = rules.starts(&mut route.symbolic)?;
            (route, guards, choices[start])
        } else {
            let only = Choices::default().next(true);
            (Route::at_origin(graph, choices[0]), vec![Vec::new()], only)
        };
        let (
            SymbolicState {
                discrete, zones, ..
            },
            mut seen,
        ) = (&mut route.symbolic, Choices::default());
        let mut guards = guards.into_iter();
        let guard = loop {
            let guard = guards.next().ok_or_else(lost)?;
            rules.start(discrete, &guard)?;
            zones.plan(discrete);
            keys.truncate(0);
            if zones.advance(0, &mut keys) && seen.next(true) == wanted {
                break guard;
            }
        };
        let target = discrete.step.target.clone();
        let premise = rules.from.map(|_| {
            route.path.last_stage().guard = guard;
            route.path.stages.len() - 1
        });
        route.load(&target, &keys);
        let arrivals = Vec::new();
        let mut run = Self {
            rules,
            route,
            premise,
            arrivals,
        };
        for &choice in &choices[start + 1..] {
            let (mut seen, mut target) = (Choices::default(), Vec::new());
            run.arrivals.push(run.route.path.stages.len());
            run.take(|discrete, zones, zone| {
                keys.truncate(0);
                let is_it = discrete.step.fault.is_none() && {
                    zones.plan(discrete);
                    zones.advance(zone, &mut keys) && seen.next(false) == choice
                };
                target.extend(
                    discrete
                        .step
                        .target
                        .iter()
                        .take(if is_it { usize::MAX } else { 0 }),
                );
                is_it
            })?;
            run.route.load(&target, &keys);
        }
        Ok(run)
    }

    /// The stay in the last state, and its segments.
    fn stay(&mut self) -> Fallible<(Stage, DelaySegments)> {
        let symbolic = &mut self.route.symbolic;
        symbolic.discrete.stay()?;
        Ok((symbolic.discrete.stage(), self.rules.segments(symbolic)?))
    }

    /// Adds a stay in the last state, which ends with the first step that is wanted from a zone.
    fn take(
        &mut self,
        mut wanted: impl FnMut(&DiscreteState<'s>, &mut Zones<'s, T>, usize) -> bool,
    ) -> Fallible {
        let (stay, segments) = self.stay()?;
        let Route { symbolic, path } = &mut self.route;
        let searched = self
            .rules
            .each_step(symbolic, &segments, |discrete, zones, segment| {
                if !wanted(discrete, zones, segments.all[segment].zone) {
                    return Ok(());
                }
                segments.stages(segment, &stay, &mut path.stages);
                // The step's guard has the segment's piece in it.
                path.last_stage().guard.clear();
                discrete.finish_stage(path.last_stage());
                enough()
            });
        stopped_early(searched)?.then_some(()).ok_or_else(lost)
    }

    fn realise(&self, context: &Context<'_>) -> Realised {
        let from = self.premise.zip(self.rules.from.map(|from| &from.formula));
        let always = &self.rules.always.formula;
        context.realise(&self.route.path, Claim::Stays { from, always })
    }

    /// Confirms that so many of the last steps can be taken for ever.
    pub fn repeat(mut self, context: &Context<'_>, steps: usize) -> Realised {
        self.route.path.loop_start = Some(self.arrivals[self.arrivals.len() - steps]);
        self.realise(context)
    }

    /// Confirms that a maximal run ends in the last state.
    pub fn end(mut self, context: &Context<'_>) -> Fallible<Realised> {
        let (stay, segments) = self.stay()?;
        let (stages, mut realised) = (self.route.path.stages.len(), Err(Unrealised::Infeasible));
        for ending in segments.endings(&mut self.route.symbolic)? {
            let path = &mut self.route.path;
            path.stages.truncate(stages);
            segments.stages(ending.segment, &stay, &mut path.stages);
            path.last_stage().guard.extend(ending.guard);
            realised = self.realise(context);
            if realised.is_ok() {
                break;
            }
        }
        Ok(realised)
    }

    /// The verdict for a last state from which some step is an invalid evaluation.
    pub fn into_step_fault(mut self, context: &Context<'_>) -> Fallible<(Verdict, Option<Trace>)> {
        let mut fault = None;
        self.take(|discrete, zones, zone| {
            let step = &discrete.step;
            fault = (step.fault.clone()).filter(|_| zones.meets(zone, &step.guard));
            fault.is_some()
        })?;
        Ok(self.route.blame(context, fault.ok_or_else(lost)?))
    }

    /// The verdict for a last state in which the formula is an invalid evaluation.
    pub fn into_fault(
        mut self,
        context: &Context<'_>,
        fault: Fault,
    ) -> Fallible<(Verdict, Option<Trace>)> {
        let Route { symbolic, path } = &mut self.route;
        symbolic.discrete.stay()?;
        path.stages.push(symbolic.discrete.stage());
        Ok(self.route.blame(context, fault))
    }
}
