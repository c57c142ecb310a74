//! `E[]`, `A<>` and `-->`: each asks for a maximal run that keeps to a formula.
//!
//! LU-simulation preserves infinite runs and endless delays. It does not preserve runs that end in
//! a deadlock, so the search starts with zones that cover all reachable valuations, and turns to
//! maximal bounds only if a deadlock that it finds in them is not real.
//!
//! Symmetry preserves all three kinds of run. But a cycle of canonical states is no cycle of the
//! network, and every run is replayed, so one that is found is sought again without it.

use std::sync::Arc;

use super::explorer::Explorer;
use super::lasso::{CandidateRun, LassoSearch};
use super::route::{Route, lost};
use super::segments::pieces;
use super::target::Goal;
use super::{Context, Effort, Job, ZoneGraph};
use crate::reductions::symmetry::{Symmetry, SymmetryTrigger};
use crate::replay::Unrealised;
use crate::replay::path::Claim;
use crate::symbolic::abstraction::Requirements;
use crate::symbolic::halt::{Fallible, Halt, restart};
use crate::symbolic::store::Mark;
use crate::symbolic::successor::SymbolicState;
use crate::trace::Trace;
use crate::zone::{Constraint, Lane, Subsumption};
use crate::{Fault, Reduction, ReductionUse, Undecided, Verdict};

/// For `-->`, runs are sought from the states found so far whenever their number has grown so much.
const GROWTH_BETWEEN_SEARCHES: u64 = 8;

/// Whether a maximal run keeps to the formula.
pub(crate) enum Found {
    Yes,
    No,
    /// An error, or unknown.
    Failed(Verdict),
}

struct Liveness<'q> {
    /// The run starts in a reachable state that meets this; or else in an initial state.
    from: Option<&'q Goal>,
    always: &'q Goal,
    /// See [`Requirements::maximal`].
    maximal: bool,
    effort: Effort,
    /// Why a run that stopwatch zones gave could not be confirmed.
    doubt: Option<Undecided>,
    trigger: SymmetryTrigger,
    /// Symmetry is set aside, to find a real run.
    without_symmetry: bool,
    /// See [`Requirements::repeats`]. It costs states, so without a trace it waits for a first
    /// cycle.
    repeats: bool,
    /// An invalid evaluation that is yet to be traced.
    fault: Option<Fault>,
    record: Option<ReductionUse>,
}

/// Whether there is such a run, and the trace of that run or of a fault.
type Conclusion = (Found, Option<Trace>);

pub(crate) fn liveness(
    context: &Context<'_>,
    from: Option<&Goal>,
    always: &Goal,
) -> (Found, Option<Trace>, Effort, Option<ReductionUse>) {
    let mut search = Liveness {
        from,
        always,
        maximal: false,
        effort: Effort::default(),
        doubt: None,
        trigger: SymmetryTrigger::new(&context.system, context.options.reductions),
        without_symmetry: false,
        repeats: context.options.trace.is_some() || context.system.has_stopwatches,
        fault: None,
        record: None,
    };
    search.maximal = context.system.has_priorities
        || context.system.has_stopwatches
        || search.mentions_deadlock();
    // A limit that ends this ends the search too, or else leaves it without symmetry.
    _ = context.limits.enforce(|| search.finds_symmetry(context));
    let (found, trace) = (context.run(&mut search))
        .unwrap_or_else(|why| (Found::Failed(context.stopped(why, search.fault)), None));
    (found, trace, search.effort.stopped(), search.record)
}

fn failed((verdict, trace): (Verdict, Option<Trace>)) -> Conclusion {
    (Found::Failed(verdict), trace)
}

impl Job for Liveness<'_> {
    type Output = Conclusion;

    fn requirements(&self) -> Requirements<'_> {
        let from = self.from.map(|from| (&from.condition, self.maximal));
        Requirements {
            conditions: from
                .into_iter()
                .chain([(&self.always.condition, true)])
                .collect(),
            maximal: self.maximal,
            repeats: self.repeats,
            subsumption: if self.maximal {
                Subsumption::Simulation
            } else {
                Subsumption::Inclusion
            },
            ..Requirements::default()
        }
    }

    fn effort(&mut self) -> &mut Effort {
        &mut self.effort
    }

    fn symmetry(&self) -> Option<Arc<Symmetry>> {
        self.trigger.symmetry().filter(|_| !self.without_symmetry)
    }

    /// The pieces of `deadlock` bound differences of clocks, by sums of the constants.
    fn needs_widest(&self) -> bool {
        self.mentions_deadlock()
    }

    fn attempt<T: Lane>(
        &mut self,
        context: &Context<'_>,
        graph: &ZoneGraph<'_>,
    ) -> Fallible<Conclusion> {
        self.doubt = None;
        let mut lasso = LassoSearch::<T>::new(context, graph, self.always);
        lasso.pause = self.trigger.first_due();
        self.record = Some(
            match self.without_symmetry && self.trigger.symmetry().is_some() {
                true => Reduction::Symmetry
                    .unused("the run that it found had to be found again without it"),
                false => self
                    .trigger
                    .record(&context.system, graph.quotient.as_ref()),
            },
        );
        let concluded = match self.from {
            None => self.search_from_start(context, graph, &mut lasso)?,
            Some(from) => self.search_from_reachable(from, context, graph, &mut lasso)?,
        };
        let nothing = self
            .doubt
            .take()
            .map_or(Found::No, |why| Found::Failed(Verdict::Unknown(why)));
        Ok(concluded.unwrap_or((nothing, None)))
    }
}

impl Liveness<'_> {
    /// Looks for symmetry if that is due, and gives whether there is some.
    fn finds_symmetry(&mut self, context: &Context<'_>) -> bool {
        if self.effort.explored < self.trigger.first_due() {
            return false;
        }
        let goals = self.from.into_iter().chain([self.always]);
        let subjects: Vec<_> = goals.map(Goal::subject).collect();
        let found = self
            .trigger
            .review(&context.system, self.effort.explored, &subjects);
        self.record = Some(self.trigger.record(&context.system, None));
        found
    }

    fn mentions_deadlock(&self) -> bool {
        self.from
            .into_iter()
            .chain([self.always])
            .any(|goal| goal.condition.mentions_deadlock())
    }

    fn search_from_start<'s, T: Lane>(
        &mut self,
        context: &Context<'_>,
        graph: &'s ZoneGraph<'s>,
        lasso: &mut LassoSearch<'s, T>,
    ) -> Fallible<Option<Conclusion>> {
        let (mut symbolic, mut initial) = (SymbolicState::new(&graph.abstraction), 0);
        while symbolic.load_initial(initial.into()) {
            match symbolic.discrete.stay() {
                Ok(true) => {
                    let concluded = self.search(context, lasso, &mut symbolic, &|| {
                        Ok(Route::at_origin(graph, initial))
                    });
                    self.effort.stored = lasso.stored();
                    if !matches!(concluded, Ok(None)) {
                        return concluded;
                    }
                }
                Ok(false) => {}
                Err(halt) if matches!(*halt, Halt::Fault(_)) => {
                    return Ok(Some(failed(Route::<T>::initial_fault(
                        context, graph, initial,
                    )?)));
                }
                Err(halt) => return Err(halt),
            }
            initial += 1;
        }
        Ok(None)
    }

    fn search_from_reachable<'s, T: Lane>(
        &mut self,
        from: &Goal,
        context: &Context<'_>,
        graph: &'s ZoneGraph<'s>,
        lasso: &mut LassoSearch<'s, T>,
    ) -> Fallible<Option<Conclusion>> {
        let mut explorer = match Explorer::<T>::new(context, graph, context.strategy(false))? {
            Ok(explorer) => explorer,
            Err(initial) => {
                return Ok(Some(failed(Route::<T>::initial_fault(
                    context, graph, initial,
                )?)));
            }
        };
        let (mut symbolic, mut mark, mut searched) =
            (SymbolicState::new(&graph.abstraction), Mark::default(), 0);
        while !explorer.is_done() {
            if self.finds_symmetry(context) {
                return restart();
            }
            let before = explorer.explored;
            let findings = explorer.round(&())?;
            self.effort.update(
                self.effort.explored + explorer.explored - before,
                explorer.stored() + lasso.stored(),
            );
            let route = |node| Route::<T>::follow(graph, &explorer.store.route(node));
            if let Some((node, fault)) = findings.fault {
                self.fault = Some(fault);
                return Ok(Some(failed(route(node)?.into_fault(context, 0, &[])?)));
            }
            if !explorer.is_done() && explorer.stored() < searched * GROWTH_BETWEEN_SEARCHES {
                continue;
            }
            searched = explorer.stored();
            for state in explorer.store.since(&mut mark) {
                symbolic.load(explorer.store.state(&state));
                let starts = match pieces(&mut symbolic, &from.condition).map_err(|halt| *halt) {
                    Ok(starts) if starts.is_empty() => continue,
                    Ok(starts) => starts,
                    Err(Halt::Fault(fault)) => {
                        self.fault = Some(fault.clone());
                        if graph.quotient.is_some() {
                            self.without_symmetry = true;
                            return restart();
                        }
                        return Ok(Some(failed(route(state.node)?.blame(context, fault))));
                    }
                    Err(halt) => return Err(Box::new(halt)),
                };
                symbolic.zones.push(explorer.store.key(&state));
                for start in starts {
                    symbolic.discrete.stay()?;
                    symbolic.discrete.step.guard.extend(&start);
                    let concluded = self.search(context, lasso, &mut symbolic, &|| {
                        route(state.node).map(|route| ending_in(route, &start))
                    });
                    self.effort.stored = explorer.stored() + lasso.stored();
                    if !matches!(concluded, Ok(None)) {
                        return concluded;
                    }
                }
            }
        }
        Ok(None)
    }

    /// Searches from the valuations of `start` that meet its step's guard. `prefix` leads there.
    fn search<'s, T: Lane>(
        &mut self,
        context: &Context<'_>,
        lasso: &mut LassoSearch<'s, T>,
        start: &mut SymbolicState<'_, T>,
        prefix: &dyn Fn() -> Fallible<Route<'s, T>>,
    ) -> Fallible<Option<Conclusion>> {
        let mut next = lasso.start(start, &mut self.effort)?;
        while let Some(candidate) = next {
            if let Some(conclusion) = self.follow(candidate, context, lasso, prefix)? {
                return Ok(Some(conclusion));
            }
            context.limits.check()?;
            next = lasso.resume(&mut self.effort)?;
        }
        Ok(None)
    }

    /// Confirms a candidate run. Gives nothing if the search should go on.
    fn follow<'s, T: Lane>(
        &mut self,
        candidate: CandidateRun,
        context: &Context<'_>,
        lasso: &mut LassoSearch<'s, T>,
        prefix: &dyn Fn() -> Fallible<Route<'s, T>>,
    ) -> Fallible<Option<Conclusion>> {
        let stopwatches = context.system.has_stopwatches;
        let (mut may_be_unreal, mut imprecise) = (false, false);
        match &candidate {
            CandidateRun::Pause if self.finds_symmetry(context) => return restart(),
            CandidateRun::Pause => return Ok(None),
            CandidateRun::Cycle(_) => imprecise = !self.repeats && context.system.splits_zones,
            CandidateRun::Endings(endings) => may_be_unreal = endings[0].deadlock && !self.maximal,
            CandidateRun::StepFault(_, fault) | CandidateRun::Fault(fault) => {
                self.fault = Some(fault.clone())
            }
        }
        if imprecise || lasso.graph.quotient.is_some() {
            self.without_symmetry = true;
            self.repeats |= matches!(candidate, CandidateRun::Cycle(_));
            return restart();
        }
        let mut route = prefix()?;
        let from = self
            .from
            .map(|from| (route.path.stages.len() - 1, &from.formula));
        let claim = Claim::Stays {
            from,
            always: &self.always.formula,
        };
        let starts = lasso.retrace(&mut route)?;
        let realised = match candidate {
            CandidateRun::Cycle(depth) => {
                route.path.loop_start = Some(starts[depth]);
                context.realise(&route.path, claim)
            }
            CandidateRun::Endings(endings) => {
                let (stages, mut realised) = (route.path.stages.len(), Err(Unrealised::Infeasible));
                for ending in endings {
                    route.path.stages.truncate(stages);
                    lasso.arrive(Some(ending.segment), &mut route)?;
                    route.path.last_stage().guard.extend(ending.guard);
                    realised = context.realise(&route.path, claim);
                    if realised.is_ok() {
                        break;
                    }
                }
                realised
            }
            CandidateRun::StepFault(segment, _) => {
                let segments = lasso.arrive(Some(segment), &mut route)?.ok_or_else(lost)?;
                return Ok(Some(failed(route.into_fault(
                    context,
                    segments.all[segment].zone,
                    segments.piece(segment),
                )?)));
            }
            CandidateRun::Pause => unreachable!("a pause leads nowhere"),
            CandidateRun::Fault(fault) => {
                lasso.arrive(None, &mut route)?;
                return Ok(Some(failed(route.blame(context, fault))));
            }
        };
        Ok(match realised {
            Ok(trace) => Some((Found::Yes, trace)),
            Err(_) if may_be_unreal => {
                (self.maximal, self.without_symmetry) = (true, false);
                return restart();
            }
            Err(why) if stopwatches => {
                self.doubt = Some(context.why_undecided(why, "the run that they give"));
                None
            }
            Err(why) => Some(failed((
                Verdict::Unknown(context.why_undecided(why, "the run found")),
                None,
            ))),
        })
    }
}

fn ending_in<'s, T>(mut route: Route<'s, T>, guard: &[Constraint]) -> Route<'s, T> {
    route.path.last_stage().guard = guard.to_vec();
    route
}
