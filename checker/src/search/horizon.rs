//! `sup`, `inf` and `bounds` of a clock.
//!
//! A clock's value is exact only up to the constants that it is compared with. So it is compared
//! with a horizon, which moves out until the answer lies within it or the clock proves unbounded.

use super::divergence::is_unbounded;
use super::reach::{Answer, End, reach};
use super::target::{BestValue, Objective, Sense, Target};
use super::{Context, Effort, Goal};
use crate::symbolic::abstraction::{Abstraction, Requirements};
use crate::symbolic::compile::Condition;
use crate::zone::{Bound, ClockIndex};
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

/// Takes the answers of a first search to final ones. The clocks that need another search share it.
/// Gives the effort of all that.
pub(crate) fn widen_horizons(
    context: &Context<'_>,
    targets: &[Target<'_>],
    answers: &mut [Answer],
) -> Effort {
    let longest = |answers: &[Answer]| {
        let efforts = answers.iter().map(|it| it.effort);
        efforts.max_by_key(|it| it.explored).unwrap_or_default()
    };
    let (mut effort, mut inquiries) = (longest(answers), vec![Inquiry::default(); targets.len()]);
    let mut open = Vec::from_iter(0..targets.len());
    // One value that is missing leaves the query without an answer.
    let has_failed = |answers: &[Answer]| answers.iter().any(|it| matches!(it.end, End::Failed(_)));
    while !has_failed(answers) {
        let mut wider = Vec::new();
        open.retain(|&index| {
            let (inquiry, answer) = (&mut inquiries[index], &mut answers[index]);
            let next = inquiry.review(context, targets[index], answer, &mut effort);
            let next = next.unwrap_or_else(|why| {
                answer.end = End::Failed(Verdict::Unknown(why));
                None
            });
            wider.extend(next);
            next.is_some()
        });
        if open.is_empty() || has_failed(answers) {
            break;
        }
        let new = reach(context, &wider, context.strategy(false));
        effort = longest(&new).after(effort);
        (open.iter().zip(new)).for_each(|(&index, answer)| answers[index] = answer);
    }
    effort
}

/// What has been tried for one clock.
#[derive(Clone, Default)]
struct Inquiry {
    is_unbounded: Option<bool>,
    budget: u64,
    blind_moves: u32,
}

impl Inquiry {
    /// Makes an answer final, or else gives the target of the next search.
    fn review<'q>(
        &mut self,
        context: &Context<'_>,
        target: Target<'q>,
        answer: &mut Answer,
        effort: &mut Effort,
    ) -> Result<Option<Target<'q>>, Undecided> {
        let Objective::Clock(clock, sense, _) = target.objective else {
            return Ok(None);
        };
        let (horizon, has_stopwatches) = (answer.horizon, context.system.has_stopwatches);
        if sense == Sense::Every && matches!(answer.end, End::Complete) {
            close_intervals(answer, horizon);
        }
        if !matches!(answer.end, End::Horizon) {
            return Ok(None);
        }
        let largest = context.largest_constant(target.goal)?;
        if self.is_unbounded.is_none() && sense != Sense::Least && !has_stopwatches {
            self.budget = (4 * self.budget.max(FIRST_BUDGET)).max(2 * answer.effort.explored);
            let mut spent = Effort::default();
            let found = is_unbounded(
                context,
                target.goal,
                clock,
                largest,
                self.budget,
                &mut spent,
            );
            *effort = effort.after(spent.timed());
            self.is_unbounded = found?;
        }
        let is_unbounded = self.is_unbounded == Some(true);
        if is_unbounded && sense == Sense::Greatest {
            answer.seen.best = answer.seen.best.map(|(_, node)| (Bound::INFINITY.0, node));
            answer.end = End::Complete;
            return Ok(None);
        }
        if is_unbounded && context.is_continuous(target.goal, clock) {
            answer.seen.intervals.add(0, i64::MAX);
            answer.end = End::Complete;
            return Ok(None);
        }
        let reached = horizon.saturating_mul(context.system.unit);
        self.blind_moves += u32::from(has_stopwatches && sense != Sense::Least);
        if self.blind_moves > BLIND_MOVES {
            let what = format!("any bound; they give none up to {reached}");
            return Err(Undecided::OverApproximation(what));
        }
        // No horizon is far enough for values that grow for ever but not in one endless delay.
        if is_unbounded && answer.seen.endless.is_none() || reached >= LAST_HORIZON {
            return Err(Obstacle::UnlistableValues(reached).into());
        }
        let horizon = (horizon * HORIZON_GROWTH).max(largest).min(LAST_HORIZON);
        let objective = Objective::Clock(clock, sense, horizon);
        Ok(Some(Target {
            objective,
            ..target
        }))
    }
}

impl Context<'_> {
    /// The most that the network or a goal compares a clock with, by bounds that vary too, as far
    /// as the searches have met them.
    fn largest_constant(&self, goal: &super::Goal) -> Result<i64, Undecided> {
        let assumptions = self.assumptions().clone();
        let requirements = Requirements {
            conditions: vec![(&goal.condition, false)],
            ..Requirements::default()
        };
        let abstraction = || Abstraction::new(self.system, assumptions, &requirements);
        let abstraction = self.limits.enforce(abstraction)??;
        Ok(abstraction.bounds.largest.max(self.horizon))
    }

    /// Whether a clock is seen to take every value below each that it takes: it is measured
    /// everywhere, and is only ever set to zero.
    fn is_continuous(&self, goal: &Goal, clock: ClockIndex) -> bool {
        matches!(goal.condition, Condition::Constant(true))
            && self.system.only_reset()[clock.index()]
    }
}
