//! `E[]`, `A<>` and `-->`: each asks for a maximal run that keeps to a formula.
//!
//! LU-simulation preserves infinite runs and endless delays. It does not preserve runs that end in
//! a deadlock, so the search starts with zones that cover all reachable valuations, and turns to
//! maximal bounds only if a deadlock that it finds in them is not real.
//!
//! Symmetry preserves all three kinds of run. But a cycle of sorted states is no cycle of the
//! network, and every run is replayed, so one that is found is sought again without it.

use std::sync::Arc;

use super::explorer::Explorer;
use super::hunt::{Hunt, Lead};
use super::legs::pieces;
use super::route::Route;
use super::target::Goal;
use super::{Context, Effort, Job, ZoneGraph};
use crate::abstraction::Demand;
use crate::halt::{Flow, Halt, restart};
use crate::store::Mark;
use crate::successor::Cursor;
use crate::symmetry::{Scout, Symmetry};
use crate::trace::Trace;
use crate::trace::path::Claim;
use crate::zone::{Constraint, Keying, Lane};
use crate::{Fault, Reduction, ReductionUse, Undecided, Verdict};

/// For `-->`, runs are sought from the states found so far whenever their number has grown so much.
const GROWTH_BETWEEN_HUNTS: u64 = 8;

/// Whether there is such a run.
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
    maximal: bool,
    effort: Effort,
    /// Why a run that stopwatch zones gave could not be confirmed.
    doubt: Option<Undecided>,
    scout: Scout,
    /// Symmetry is set aside, to find a real run.
    unsorted: bool,
    /// See [`Demand::repeats`]. It costs states, so without a trace it waits for a first cycle.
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
        scout: Scout::new(&context.system, context.options.reductions),
        unsorted: false,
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

    fn demand(&self) -> Demand<'_> {
        let from = self.from.map(|from| (&from.condition, self.maximal));
        Demand {
            conditions: from
                .into_iter()
                .chain([(&self.always.condition, true)])
                .collect(),
            maximal: self.maximal,
            repeats: self.repeats,
            keying: if self.maximal {
                Keying::Simulation
            } else {
                Keying::Inclusion
            },
            ..Demand::default()
        }
    }

    fn effort(&mut self) -> &mut Effort {
        &mut self.effort
    }

    fn symmetry(&self) -> Option<Arc<Symmetry>> {
        self.scout.symmetry().filter(|_| !self.unsorted)
    }

    /// The pieces of `deadlock` bound differences of clocks, by sums of the constants.
    fn needs_widest(&self) -> bool {
        self.mentions_deadlock()
    }

    fn attempt<T: Lane>(
        &mut self,
        context: &Context<'_>,
        graph: &ZoneGraph<'_>,
    ) -> Flow<Conclusion> {
        self.doubt = None;
        let mut hunt = Hunt::<T>::new(context, graph, self.always);
        hunt.pause = self.scout.first_due();
        self.record = Some(match self.unsorted && self.scout.symmetry().is_some() {
            true => {
                Reduction::Symmetry.unused("the run that it found had to be found again without it")
            }
            false => self.scout.record(&context.system, graph.quotient.as_ref()),
        });
        let concluded = match self.from {
            None => self.hunt_from_start(context, graph, &mut hunt)?,
            Some(from) => self.hunt_from_reachable(from, context, graph, &mut hunt)?,
        };
        let nothing = self
            .doubt
            .take()
            .map_or(Found::No, |why| Found::Failed(Verdict::Unknown(why)));
        Ok(concluded.unwrap_or((nothing, None)))
    }
}

impl Liveness<'_> {
    /// Whether it is time to look for symmetry, and there is some.
    fn finds_symmetry(&mut self, context: &Context<'_>) -> bool {
        if self.effort.explored < self.scout.first_due() {
            return false;
        }
        let goals = self.from.into_iter().chain([self.always]);
        let subjects: Vec<_> = goals.map(Goal::subject).collect();
        let found = self
            .scout
            .review(&context.system, self.effort.explored, &subjects);
        self.record = Some(self.scout.record(&context.system, None));
        found
    }

    fn mentions_deadlock(&self) -> bool {
        self.from
            .into_iter()
            .chain([self.always])
            .any(|goal| goal.condition.mentions_deadlock())
    }

    fn hunt_from_start<'s, T: Lane>(
        &mut self,
        context: &Context<'_>,
        graph: &'s ZoneGraph<'s>,
        hunt: &mut Hunt<'s, T>,
    ) -> Flow<Option<Conclusion>> {
        let (mut cursor, mut initial) = (Cursor::new(&graph.abstraction), 0);
        while cursor.load_initial(initial.into()) {
            match cursor.position.stay() {
                Ok(true) => {
                    let concluded = self.hunt(context, hunt, &mut cursor, &|| {
                        Ok(Route::at_origin(graph, initial))
                    });
                    self.effort.stored = hunt.stored();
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

    fn hunt_from_reachable<'s, T: Lane>(
        &mut self,
        from: &Goal,
        context: &Context<'_>,
        graph: &'s ZoneGraph<'s>,
        hunt: &mut Hunt<'s, T>,
    ) -> Flow<Option<Conclusion>> {
        let mut explorer = match Explorer::<T>::new(context, graph, context.strategy(false))? {
            Ok(explorer) => explorer,
            Err(initial) => {
                return Ok(Some(failed(Route::<T>::initial_fault(
                    context, graph, initial,
                )?)));
            }
        };
        let (mut cursor, mut mark, mut hunted) =
            (Cursor::new(&graph.abstraction), Mark::default(), 0);
        while !explorer.is_done() {
            if self.finds_symmetry(context) {
                return restart();
            }
            let before = explorer.explored;
            let findings = explorer.round(&())?;
            self.effort.update(
                self.effort.explored + explorer.explored - before,
                explorer.stored() + hunt.stored(),
            );
            let route = |node| Route::<T>::follow(graph, &explorer.store.route(node));
            if let Some((node, fault)) = findings.fault {
                self.fault = Some(fault);
                return Ok(Some(failed(route(node)?.into_fault(context, 0, &[])?)));
            }
            if !explorer.is_done() && explorer.stored() < hunted * GROWTH_BETWEEN_HUNTS {
                continue;
            }
            hunted = explorer.stored();
            for state in explorer.store.since(&mut mark) {
                cursor.load(explorer.store.state(&state));
                let starts = match pieces(&mut cursor, &from.condition).map_err(|halt| *halt) {
                    Ok(starts) if starts.is_empty() => continue,
                    Ok(starts) => starts,
                    Err(Halt::Fault(fault)) => {
                        self.fault = Some(fault.clone());
                        if graph.quotient.is_some() {
                            self.unsorted = true;
                            return restart();
                        }
                        return Ok(Some(failed(route(state.node)?.blame(context, fault))));
                    }
                    Err(halt) => return Err(Box::new(halt)),
                };
                cursor.zones.push(explorer.store.key(&state));
                for start in starts {
                    cursor.position.stay()?;
                    cursor.position.step.guard.extend(&start);
                    let concluded = self.hunt(context, hunt, &mut cursor, &|| {
                        route(state.node).map(|route| ending_in(route, &start))
                    });
                    self.effort.stored = explorer.stored() + hunt.stored();
                    if !matches!(concluded, Ok(None)) {
                        return concluded;
                    }
                }
            }
        }
        Ok(None)
    }

    /// Searches from a cursor's step, which `prefix` leads to.
    fn hunt<'s, T: Lane>(
        &mut self,
        context: &Context<'_>,
        hunt: &mut Hunt<'s, T>,
        start: &mut Cursor<'_, T>,
        prefix: &dyn Fn() -> Flow<Route<'s, T>>,
    ) -> Flow<Option<Conclusion>> {
        let mut next = hunt.start(start, &mut self.effort)?;
        while let Some(lead) = next {
            if let Some(conclusion) = self.follow(lead, context, hunt, prefix)? {
                return Ok(Some(conclusion));
            }
            context.limits.check()?;
            next = hunt.resume(&mut self.effort)?;
        }
        Ok(None)
    }

    fn follow<'s, T: Lane>(
        &mut self,
        lead: Lead,
        context: &Context<'_>,
        hunt: &mut Hunt<'s, T>,
        prefix: &dyn Fn() -> Flow<Route<'s, T>>,
    ) -> Flow<Option<Conclusion>> {
        let stopwatches = context.system.has_stopwatches;
        let (mut candidate, mut imprecise) = (false, false);
        match &lead {
            Lead::Pause if self.finds_symmetry(context) => return restart(),
            Lead::Pause => return Ok(None),
            Lead::Cycle(_) => imprecise = !self.repeats && context.system.splits_zones,
            Lead::Finales(finales) => candidate = finales[0].deadlock && !self.maximal,
            Lead::StepFault(_, fault) | Lead::Fault(fault) => self.fault = Some(fault.clone()),
        }
        if imprecise || hunt.graph.quotient.is_some() {
            self.unsorted = true;
            self.repeats |= matches!(lead, Lead::Cycle(_));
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
        let starts = hunt.retrace(&mut route)?;
        let realised = match lead {
            Lead::Cycle(depth) => {
                route.path.loop_start = Some(starts[depth]);
                context.realise(&route.path, claim)
            }
            Lead::Finales(finales) => {
                let (stages, mut realised) = (
                    route.path.stages.len(),
                    Err(crate::trace::Unrealised::Infeasible),
                );
                for finale in finales {
                    route.path.stages.truncate(stages);
                    hunt.arrive(Some(finale.leg), &mut route)?;
                    route
                        .path
                        .stages
                        .last_mut()
                        .expect("a stay has begun")
                        .guard
                        .extend(finale.guard);
                    realised = context.realise(&route.path, claim);
                    if realised.is_ok() {
                        break;
                    }
                }
                realised
            }
            Lead::StepFault(leg, _) => {
                let legs = hunt
                    .arrive(Some(leg), &mut route)?
                    .ok_or_else(super::route::lost)?;
                return Ok(Some(failed(route.into_fault(
                    context,
                    legs.legs[leg].zone,
                    legs.piece(leg),
                )?)));
            }
            Lead::Pause => unreachable!("a pause leads nowhere"),
            Lead::Fault(fault) => {
                hunt.arrive(None, &mut route)?;
                return Ok(Some(failed(route.blame(context, fault))));
            }
        };
        Ok(match realised {
            Ok(trace) => Some((Found::Yes, trace)),
            Err(_) if candidate => {
                (self.maximal, self.unsorted) = (true, false);
                return restart();
            }
            Err(why) if stopwatches => {
                self.doubt = Some(context.excuse(why, "the run that they give"));
                None
            }
            Err(why) => Some(failed((
                Verdict::Unknown(context.excuse(why, "the run found")),
                None,
            ))),
        })
    }
}

fn ending_in<'s, T>(mut route: Route<'s, T>, guard: &[Constraint]) -> Route<'s, T> {
    route
        .path
        .stages
        .last_mut()
        .expect("a stay has begun")
        .guard = guard.to_vec();
    route
}
