//! Confirms what an exploration has found, by concrete runs.

use super::End;
use super::attempt::Attempt;
use crate::replay::path::{Claim, Path};
use crate::replay::{Realised, Sighting, Unrealised, round_delays};
use crate::search::route::{Route, lost};
use crate::search::target::{Objective, Probe, Sense, Target, attaining, clock_score};
use crate::search::value::describe;
use crate::symbolic::halt::Fallible;
use crate::symbolic::store::Way;
use crate::symbolic::successor::Residual;
use crate::trace::Trace;
use crate::zone::{Bound, ClockIndex, Lane};
use crate::{Fault, Undecided, Verdict};

/// The best value of a clock, as a bound on it or on its negation.
type Score = (ClockIndex, Sense, Bound);

impl<'q, T: Lane> Attempt<'_, '_, 'q, T> {
    /// Looks for a concrete run along a way that ends where the goal holds, with a clock's score.
    pub(super) fn confirm(
        &self,
        target: usize,
        way: Way,
        score: Option<i64>,
        sightings: &[Sighting<'_>],
    ) -> Fallible<Realised> {
        let Target { goal, objective } = self.reach.targets[target];
        let mut route = self.route(way)?;
        let residual = route.symbolic.discrete.residual(&goal.condition)?;
        let measured = match (objective, score) {
            (Objective::Clock(clock, sense, _), Some(score)) if score != Bound::INFINITY.0 => {
                Some((clock, sense, Bound(score)))
            }
            _ => None,
        };
        let claim = Claim::Reaches(&goal.formula);
        self.run_into(route, residual, measured, claim, sightings)
    }

    /// The verdict for a fault in a target's own expressions, at the end of a way.
    pub(super) fn confirm_fault(
        &self,
        target: usize,
        way: Way,
        seen: Fault,
    ) -> Fallible<(Verdict, Option<Trace>)> {
        let (target, mut route) = (self.reach.targets[target], self.route(way)?);
        // With symmetry, the fault was seen in a renaming of the route's last state.
        let Some(fault) = target.fault(&mut route.symbolic.discrete) else {
            return Ok(route.blame(self.context, seen));
        };
        let Target { goal, .. } = target;
        // An invalid condition is so all through the zone; an integer counts only where the condition holds.
        let residual =
            (route.symbolic.discrete.residual(&goal.condition)).unwrap_or(Residual::TRUE);
        let claim = Claim::IsInvalid(&goal.formula, &goal.integers);
        let run = self.run_into(route, residual, None, claim, &[])?;
        Ok(self.context.verdict_on(fault, run))
    }

    /// Looks for a run along a route that ends where a condition holds, and a clock has its score.
    fn run_into(
        &self,
        Route {
            mut path,
            mut symbolic,
        }: Route<'_, T>,
        residual: Residual,
        measured: Option<Score>,
        claim: Claim<'_>,
        sightings: &[Sighting<'_>],
    ) -> Fallible<Realised> {
        let system = self.context.system;
        let mut goals = vec![Vec::new()];
        if measured.is_some() || residual != Residual::TRUE {
            let observer = system.observer();
            goals.clear();
            let (space, pieces) = Probe::new(&mut symbolic, residual)?
                .pieces(&symbolic, 0)
                .ok_or_else(lost)?;
            for piece in pieces {
                let bound = |left, right| piece.bound(space.index(left), space.index(right));
                if measured
                    .is_some_and(|(clock, sense, it)| clock_score(clock, sense, bound) < it.0)
                {
                    continue;
                }
                let mut goal = space.constraints(&piece);
                goal.iter_mut()
                    .for_each(|it| it.bound = it.bound.times(system.unit));
                goal.extend(
                    measured
                        .map(|(clock, sense, it)| attaining(clock, sense, it.times(system.unit).0)),
                );
                goal.retain(|it| it.left != observer && it.right != observer);
                goals.push(goal);
            }
        }
        path.stretch(system.unit);
        let mut result = Err(Unrealised::Infeasible);
        for guard in goals {
            path.last_stage().guard = guard;
            result = (measured.map_or(Ok(()), |it| self.approaches(&path, it)))
                .and_then(|()| self.context.realise_stretched(&path, claim, sightings));
            if result.is_ok() {
                break;
            }
        }
        Ok(result)
    }

    /// Fails unless the timings of a path, if it has any, come as close to a strict bound as one likes. Without
    /// stopwatches, one that comes within a unit shows that. With them, the limit may be a fraction short.
    fn approaches(&self, path: &Path, (clock, sense, score): Score) -> Result<(), Unrealised> {
        let system = self.context.system;
        if !system.has_stopwatches || !score.is_strict() || clock == system.observer() {
            return Ok(());
        }
        let (mut closure, limit) = (
            path.closure(),
            Bound::new(score.value() * system.unit, false),
        );
        (closure.last_stage().guard).push(attaining(clock, sense, limit.0));
        round_delays(&closure.stages).map(drop)
    }

    /// Settles targets whose best values cannot change any more. The longest runs are replayed first,
    /// for as long as they show other values too, and then the rest side by side.
    pub(super) fn conclude(&mut self, targets: &[usize]) -> Fallible {
        let mut rest = targets.to_vec();
        let way = |&target: &usize| self.seen.best_values[target].best.map(|it| it.1);
        if rest.len() > 1 {
            rest.sort_by_cached_key(|it| way(it).map(|way| self.choices(way).len()));
        }
        while let Some(longest) = rest.pop() {
            let sought = rest.iter().filter_map(|&it| Some((it, self.sighting(it)?)));
            let (others, sightings): (Vec<_>, Vec<_>) = sought.unzip();
            if others.is_empty() {
                rest.push(longest);
                break;
            }
            let (end, trace) = self.conclusion(longest, &sightings)?;
            self.settle(longest, end, trace);
            let before = rest.len();
            for (other, _) in others
                .into_iter()
                .zip(sightings)
                .filter(|it| it.1.is_seen.get())
            {
                rest.retain(|&it| it != other);
                self.settle(other, End::Complete, None);
            }
            if rest.len() == before {
                break;
            }
        }
        let conclude = |_, &mut target: &mut usize| {
            (self.context.limits.enforce(|| self.conclusion(target, &[])))
                .unwrap_or_else(|why| Err(why.into()))
        };
        let conclusions = self
            .context
            .team()
            .only_if(rest.len() > 1)
            .map(&mut rest, conclude);
        for (target, conclusion) in rest.into_iter().zip(conclusions) {
            let (end, trace) = conclusion?;
            self.settle(target, end, trace);
        }
        Ok(())
    }

    /// What any run may show to confirm a target's best value; unless a query's trace is to show it.
    fn sighting(&self, target: usize) -> Option<Sighting<'q>> {
        let targets = &self.reach.targets;
        let Target {
            goal,
            objective: Objective::Clock(clock, _, horizon),
        } = targets[target]
        else {
            return None;
        };
        let bound = Bound(self.seen.best_values[target].best?.0);
        let is_first = targets[..target]
            .iter()
            .all(|it| !std::ptr::eq(it.goal, goal));
        let is_traced = is_first && self.context.options.trace.is_some();
        (!is_traced && !bound.is_strict() && bound.value().abs() <= horizon).then_some(())?;
        Some(Sighting {
            clock: clock.clock()?,
            value: i128::from(bound.value().abs() * self.context.system.unit).into(),
            formula: &goal.formula,
            is_seen: false.into(),
        })
    }

    fn conclusion(
        &self,
        target: usize,
        sightings: &[Sighting<'_>],
    ) -> Fallible<(End, Option<Trace>)> {
        let (context, objective, seen) = (
            self.context,
            self.reach.targets[target].objective,
            &self.seen.best_values[target],
        );
        let stopwatches = context.system.has_stopwatches;
        let unknown = |why| End::Failed(Verdict::Unknown(why));
        Ok(match (objective, seen.best) {
            (Objective::Clock(_, Sense::Least, horizon), Some((score, _)))
                if score < Bound::new(-horizon, false).0 =>
            {
                (End::Horizon, None)
            }
            (_, Some((score, way))) => match self.confirm(target, way, Some(score), sightings)? {
                Ok(trace) => (End::Complete, trace),
                Err(why) => (
                    unknown(
                        context
                            .why_undecided(why, &describe(objective, score, context.system.unit)),
                    ),
                    None,
                ),
            },
            (_, None) if stopwatches && !seen.intervals.0.is_empty() => (
                unknown(Undecided::OverApproximation("each of the values".into())),
                None,
            ),
            _ => (
                self.seen.doubts[target]
                    .1
                    .clone()
                    .map_or(End::Complete, unknown),
                None,
            ),
        })
    }
}
