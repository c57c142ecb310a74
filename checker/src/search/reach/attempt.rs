//! One exploration for the open targets: its rounds, and the confirmation of what they find.

use super::{End, Reach};
use crate::replay::path::Claim;
use crate::replay::{Realised, Unrealised};
use crate::search::explorer::{Explorer, Findings};
use crate::search::frontier::Strategy;
use crate::search::route::{Route, lost};
use crate::search::target::{
    BestValue, GoalCheck, Hit, Note, Objective, Probe, Sense, Target, attaining, clock_score,
};
use crate::search::value::describe;
use crate::search::{Context, ZoneGraph};
use crate::symbolic::halt::{Fallible, restart};
use crate::symbolic::store::NodeId;
use crate::trace::Trace;
use crate::zone::{Bound, Lane};
use crate::{Undecided, Verdict};

/// With stopwatches, this many candidates are all tried, and then ever fewer.
const EAGER_ATTEMPTS: u64 = 64;

/// One attempt, on one zone graph.
pub(super) struct Attempt<'r, 'a, 'q> {
    reach: &'r mut Reach<'a, 'q>,
    context: &'r Context<'r>,
    graph: &'r ZoneGraph<'r>,
    best_values: Vec<BestValue>,
    /// For each target, how many candidates were not confirmed, and why the last was not.
    doubts: Vec<(u64, Option<Undecided>)>,
}

impl<'r, 'a, 'q> Attempt<'r, 'a, 'q> {
    pub fn new(
        reach: &'r mut Reach<'a, 'q>,
        context: &'r Context<'r>,
        graph: &'r ZoneGraph<'r>,
    ) -> Self {
        Self {
            context,
            graph,
            best_values: vec![BestValue::default(); reach.targets.len()],
            doubts: vec![(0, None); reach.targets.len()],
            reach,
        }
    }

    /// Explores round by round, until every target has its answer.
    pub fn explore<T: Lane>(mut self, mut explorer: Explorer<'_, T>) -> Fallible {
        let (context, graph) = (self.context, self.graph);
        let (mut open, before) = (self.reach.open(), self.reach.effort.explored);
        while !open.is_empty() && !explorer.is_done() && !self.is_overtaken(&explorer) {
            let reach = &mut *self.reach;
            if reach.trigger.is_due(reach.effort.explored, open.len()) {
                if reach.finds_symmetry(context, &open) {
                    return restart();
                }
                reach.record_symmetry(context, graph);
            }
            let witnesses = reach.walker.walk_if_due(&open, &reach.effort);
            if !witnesses.is_empty() {
                reach.settle_by_walks(witnesses);
                open = reach.open();
                continue;
            }
            let (explored, statistics) = (explorer.explored, explorer.store.statistics());
            let (abstraction, quotient) = (&graph.abstraction, graph.quotient.as_ref());
            (reach.policy).steer(
                &mut explorer.local,
                abstraction,
                quotient,
                explored,
                statistics,
            )?;
            let findings = explorer.round(&GoalCheck {
                targets: reach.targets,
                best_values: &self.best_values,
                open: &open,
            });
            (reach.effort).update(before + explorer.explored, explorer.stored());
            let findings = findings?;
            if !findings.notes.is_empty() || findings.fault.is_some() {
                self.take_all(findings, &explorer)?;
                open = self.reach.open();
            }
        }
        (open.into_iter()).try_for_each(|target| self.conclude(target, &explorer))
    }

    /// Takes in what a round came across.
    fn take_all<T: Lane>(
        &mut self,
        findings: Findings<Note>,
        explorer: &Explorer<'_, T>,
    ) -> Fallible {
        if let Some((_, fault)) = &findings.fault {
            self.reach.faults.fill(Some(fault.clone()));
        }
        for note in findings.notes {
            // Whether a state is a deadlock means nothing if a step from it is invalid.
            let goal = self.reach.targets[note.target].goal;
            let is_moot = findings.fault.is_some() && goal.condition.mentions_deadlock();
            if !is_moot && self.reach.answers[note.target].is_none() {
                self.take(note, explorer)?;
            }
        }
        if let Some((node, _)) = findings.fault {
            let route = self.route(explorer, node)?;
            let (verdict, trace) = route.into_fault(self.context, 0, &[])?;
            self.reach.fail_all(&verdict, trace);
        }
        Ok(())
    }

    fn route<T: Lane>(&self, explorer: &Explorer<'_, T>, node: NodeId) -> Fallible<Route<'r, T>> {
        Route::to(self.graph, explorer, node)
    }

    fn settle(&mut self, target: usize, end: End, trace: Option<Trace>) {
        self.reach.settle(
            target,
            end,
            std::mem::take(&mut self.best_values[target]),
            trace,
        );
    }

    /// Whether, in a search by time, nothing that waits can be earlier than what was found.
    fn is_overtaken<T: Lane>(&self, explorer: &Explorer<'_, T>) -> bool {
        let overtaken = |(score, _): (i64, NodeId)| {
            explorer
                .lowest_rank()
                .is_some_and(|rank| i64::from(rank) >= 1 - score)
        };
        self.reach.strategy == Strategy::Earliest && self.best_values[0].best.is_some_and(overtaken)
    }

    fn take<T: Lane>(
        &mut self,
        Note { target, node, hit }: Note,
        explorer: &Explorer<'_, T>,
    ) -> Fallible {
        let (objective, seen) = (
            self.reach.targets[target].objective,
            &mut self.best_values[target],
        );
        match hit {
            Hit::Fault(fault) => {
                self.reach.faults[target] = Some(fault.clone());
                let mut route = self.route(explorer, node)?;
                // With symmetry, the fault was seen in a renaming of the route's last state.
                let own = self.reach.targets[target].fault(&mut route.symbolic.discrete);
                let (verdict, trace) = route.blame(self.context, own.unwrap_or(fault));
                self.settle(target, End::Failed(verdict), trace);
            }
            Hit::Score(_) if objective == Objective::Witness => {
                return self.witness(target, node, explorer);
            }
            Hit::Score(score) => {
                seen.best = seen
                    .best
                    .filter(|&(best, _)| best >= score)
                    .or(Some((score, node)));
                if matches!(objective, Objective::Clock(_, Sense::Greatest, horizon) if score > Bound::new(horizon, false).0)
                {
                    self.settle(target, End::Horizon, None);
                }
            }
            Hit::Interval(low, high) => seen.intervals.add(low, high),
            Hit::Endless(low) => {
                seen.endless = Some(seen.endless.map_or(low, |known| known.min(low)));
                if matches!(objective, Objective::Clock(_, Sense::Greatest, _)) {
                    seen.best = Some((Bound::INFINITY.0, node));
                    self.conclude(target, explorer)?;
                }
            }
        }
        Ok(())
    }

    /// Confirms a witness. A deadlock that is not real restarts the search, with maximal bounds.
    fn witness<T: Lane>(
        &mut self,
        target: usize,
        node: NodeId,
        explorer: &Explorer<'_, T>,
    ) -> Fallible {
        let stopwatches = self.context.system.has_stopwatches;
        let may_be_unreal = self.reach.targets[target]
            .goal
            .condition
            .mentions_deadlock()
            && !self.reach.maximal;
        let attempts = self.doubts[target].0;
        self.doubts[target].0 += 1;
        if attempts >= EAGER_ATTEMPTS && !attempts.is_multiple_of(attempts.next_power_of_two() / 16)
        {
            return Ok(());
        }
        match self.confirm(target, node, None, explorer)? {
            Ok(trace) => {
                self.best_values[target].best = Some((0, node));
                self.settle(target, End::Complete, trace);
            }
            Err(_) if may_be_unreal => {
                self.reach.maximal = true;
                return restart();
            }
            Err(why) => {
                let why = self.context.why_undecided(why, "the state that they reach");
                if stopwatches {
                    self.doubts[target].1 = Some(why);
                } else {
                    self.settle(target, End::Failed(Verdict::Unknown(why)), None);
                }
            }
        }
        Ok(())
    }

    /// Looks for a concrete run to a node that ends where the goal holds, with a clock's score.
    fn confirm<T: Lane>(
        &self,
        target: usize,
        node: NodeId,
        score: Option<i64>,
        explorer: &Explorer<'_, T>,
    ) -> Fallible<Realised> {
        let Target { goal, objective } = self.reach.targets[target];
        let Route {
            mut path,
            mut symbolic,
        } = self.route(explorer, node)?;
        let residual = symbolic.discrete.residual(&goal.condition)?;
        let measured = match (objective, score) {
            (Objective::Clock(clock, sense, _), Some(score)) if score != Bound::INFINITY.0 => {
                Some((clock, sense, score))
            }
            _ => None,
        };
        let mut goals = vec![Vec::new()];
        if measured.is_some() || residual != crate::symbolic::successor::Residual::TRUE {
            let observer = self.context.system.observer();
            goals.clear();
            let (space, pieces) = Probe::new(&mut symbolic, residual)?
                .pieces(&symbolic, 0)
                .ok_or_else(lost)?;
            for piece in pieces {
                let mut constraints = space.constraints(&piece);
                if let Some((clock, sense, score)) = measured {
                    if clock_score(clock, sense, |left, right| {
                        piece.bound(space.index(left), space.index(right))
                    }) < score
                    {
                        continue;
                    }
                    constraints.push(attaining(clock, sense, score));
                }
                constraints.retain(|constraint| {
                    constraint.left != observer && constraint.right != observer
                });
                goals.push(constraints);
            }
        }
        let mut result = Err(Unrealised::Infeasible);
        for guard in goals {
            path.last_stage().guard = guard;
            result = self.context.realise(&path, Claim::Reaches(&goal.formula));
            if result.is_ok() {
                break;
            }
        }
        Ok(result)
    }

    /// Settles a target whose best value cannot change any more.
    fn conclude<T: Lane>(&mut self, target: usize, explorer: &Explorer<'_, T>) -> Fallible {
        let (context, objective, seen) = (
            self.context,
            self.reach.targets[target].objective,
            &self.best_values[target],
        );
        let stopwatches = context.system.has_stopwatches;
        let unknown = |why| End::Failed(Verdict::Unknown(why));
        let (end, trace) = match (objective, seen.best) {
            (Objective::Clock(_, Sense::Least, horizon), Some((score, _)))
                if score < Bound::new(-horizon, false).0 =>
            {
                (End::Horizon, None)
            }
            (_, Some((score, node))) => match self.confirm(target, node, Some(score), explorer)? {
                Ok(trace) => (End::Complete, trace),
                Err(why) => (
                    unknown(context.why_undecided(why, &describe(objective, score))),
                    None,
                ),
            },
            (_, None) if stopwatches && !seen.intervals.0.is_empty() => (
                unknown(Undecided::OverApproximation("each of the values".into())),
                None,
            ),
            _ => (
                self.doubts[target].1.take().map_or(End::Complete, unknown),
                None,
            ),
        };
        self.settle(target, end, trace);
        Ok(())
    }
}
