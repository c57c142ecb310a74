//! `sup`, `inf` and `bounds` of a clock.
//!
//! A clock's value is exact only up to the constants that it is compared with. So it is compared
//! with a horizon, which moves out until the answer lies within it or the clock proves unbounded.

use super::divergence::is_unbounded;
use super::reach::{Answer, End, reach};
use super::target::{BestValue, Objective, Sense, Target};
use super::{Context, Effort};
use crate::symbolic::abstraction::{Abstraction, Requirements};
use crate::zone::Bound;
use crate::{Obstacle, Undecided, Verdict};

const HORIZON_GROWTH: i64 = 8;
const LAST_HORIZON: i64 = 1 << 46;
/// How often the horizon moves out with stopwatches, where it may never be far enough.
const BLIND_MOVES: u32 = 3;
const FIRST_BUDGET: u64 = 20_000;

/// Decides whether the runs of a clock are all known, given that they are up to the horizon.
fn close_intervals(answer: &mut Answer, horizon: i64) {
    let BestValue {
        intervals, endless, ..
    } = &mut answer.seen;
    match *endless {
        Some(low) if low <= 2 * horizon => intervals.add(low, i64::MAX),
        _ if intervals.0.values().any(|&high| high > 2 * horizon) => answer.end = End::Horizon,
        _ => {}
    }
}

/// Takes the answer for a clock from a first search to a final one.
pub(crate) fn widen_horizon(
    context: &Context<'_>,
    mut target: Target<'_>,
    mut answer: Answer,
) -> Answer {
    let Objective::Clock(clock, sense, mut horizon) = target.objective else {
        return answer;
    };
    let fail = |answer: Answer, why| Answer {
        end: End::Failed(Verdict::Unknown(why)),
        ..answer
    };
    let system = &context.system;
    let (mut unbounded, mut budget, mut moves) =
        ((sense == Sense::Least).then_some(false), FIRST_BUDGET, 0);
    loop {
        if sense == Sense::Every && matches!(answer.end, End::Complete) {
            close_intervals(&mut answer, horizon);
        }
        if !matches!(answer.end, End::Horizon) {
            return answer;
        }
        let mut effort: Effort = answer.effort;
        let largest = match context.largest_constant(target.goal) {
            Ok(largest) => largest,
            Err(why) => return fail(answer, why),
        };
        if unbounded.is_none() && !system.has_stopwatches {
            budget = (4 * budget).max(2 * effort.explored);
            match is_unbounded(context, target.goal, clock, largest, budget, &mut effort) {
                Ok(found) => unbounded = found,
                Err(why) => return fail(answer, why),
            }
            answer.effort = effort.timed();
        }
        if unbounded == Some(true) && sense == Sense::Greatest {
            answer.seen.best = answer.seen.best.map(|(_, node)| (Bound::INFINITY.0, node));
            return Answer {
                end: End::Complete,
                ..answer
            };
        }
        if unbounded == Some(true) && context.is_continuous(target.goal, clock) {
            answer.seen.intervals.add(0, i64::MAX);
            return Answer {
                end: End::Complete,
                ..answer
            };
        }
        moves += u32::from(system.has_stopwatches && sense != Sense::Least);
        if moves > BLIND_MOVES {
            return fail(
                answer,
                Undecided::OverApproximation(format!("any bound; they give none up to {horizon}")),
            );
        }
        // No horizon is far enough for values that grow for ever but not in one endless delay.
        let scattered = unbounded == Some(true) && answer.seen.endless.is_none();
        if scattered || horizon >= LAST_HORIZON {
            return fail(answer, Obstacle::UnlistableValues(horizon).into());
        }
        horizon = (horizon * HORIZON_GROWTH).max(largest).min(LAST_HORIZON);
        target.objective = Objective::Clock(clock, sense, horizon);
        answer = reach(context, &[target], context.strategy(false)).remove(0);
        answer.effort = answer.effort.after(effort);
    }
}

impl Context<'_> {
    /// The most that the network or a goal compares a clock with, by bounds that vary too, as far
    /// as the searches have met them.
    fn largest_constant(&self, goal: &super::Goal) -> Result<i64, Undecided> {
        let assumptions = self.assumptions.lock().expect("searches run one at a time");
        let requirements = Requirements {
            conditions: vec![(&goal.condition, false)],
            ..Requirements::default()
        };
        let abstraction = || Abstraction::new(&self.system, assumptions.clone(), &requirements);
        let abstraction = self.limits.enforce(abstraction)??;
        Ok(abstraction.bounds.largest.max(self.horizon))
    }

    /// Whether a clock is seen to take every value below each that it takes: it is measured
    /// everywhere, and is only ever set to zero.
    fn is_continuous(&self, goal: &super::Goal, clock: crate::zone::ClockIndex) -> bool {
        let clocks = self.system.network.clocks.len();
        let mut assignments = self
            .system
            .effects
            .iter()
            .flat_map(|effects| &effects.assignments);
        matches!(
            goal.condition,
            crate::symbolic::compile::Condition::Constant(true)
        ) && assignments.all(|set| {
            (set.from.is_none() && set.largest <= 0)
                || set.clock.clocks(clocks).all(|it| it != clock)
        })
    }
}
