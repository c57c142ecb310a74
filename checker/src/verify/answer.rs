//! Turns what the searches found into the outcome of a question.

use super::question::Question;
use crate::search::{
    Answer, Context, Effort, End, Found, Goal, Objective, Sense, Target, liveness, reach, value,
    widen_horizons,
};
use crate::symbolic::store::Strategy;
use crate::trace::{Time, Trace};
use crate::zone::Bound;
use crate::{Options, Outcome, ReductionUse, TraceKind, Verdict};

impl Outcome {
    /// An outcome that rests on no run.
    pub(super) fn plain(
        options: &Options,
        verdict: Verdict,
        effort: Effort,
        reductions: &[ReductionUse],
    ) -> Self {
        let is_cut_short = matches!(&verdict, Verdict::Unknown(why) if why.is_limit());
        let waiting = if is_cut_short { effort.waiting } else { 0 };
        Self {
            verdict,
            values: Vec::new(),
            trace: None,
            waiting,
            walks: effort.walks,
            traffic: effort.traffic,
            evidence: None,
            switched_off: Vec::new(),
            trace_omitted: false,
            wrapped: None,
            explored: effort.explored,
            stored: effort.stored,
            elapsed: effort.elapsed(),
            reductions: crate::model::reduction::summary(options.reductions, reductions),
        }
    }

    /// Adds the trace of its fault, or of its witness if it has one and that is wanted.
    fn traced(self, options: &Options, witnessed: bool, trace: Option<Trace>) -> Self {
        let wanted = match self.verdict {
            Verdict::Error(_) => true,
            Verdict::Unknown(_) => false,
            _ => witnessed && options.trace.is_some(),
        };
        Self {
            trace_omitted: wanted && trace.is_none(),
            trace: trace.filter(|_| wanted),
            ..self
        }
    }
}

fn satisfied_if(holds: bool) -> Verdict {
    if holds {
        Verdict::Satisfied
    } else {
        Verdict::NotSatisfied
    }
}

/// Whether a question may need more searches, after these answers for its targets.
pub(super) fn needs_more(context: &Context<'_>, question: &Question, answers: &[Answer]) -> bool {
    let is_fastest = context.options.trace == Some(TraceKind::Fastest);
    (is_fastest || matches!(question, Question::Values(..)))
        && !answers.iter().any(|it| matches!(it.end, End::Failed(_)))
}

/// The outcome of a question, given the answers for its [targets](Question::targets).
pub(super) fn answer(
    context: &Context<'_>,
    question: &Question,
    mut answers: Vec<Answer>,
) -> Outcome {
    let options = context.options;
    let outcome = match question {
        Question::State(goal, wanted) => {
            let mut answer = answers.remove(0);
            if options.trace == Some(TraceKind::Fastest) && matches!(answer.end, End::Complete) {
                answer = fastest_witness(context, goal, answer);
            }
            let witnessed = answer.seen.best.is_some();
            let verdict = match answer.end {
                End::Failed(verdict) => verdict,
                _ => satisfied_if(witnessed == *wanted),
            };
            let outcome = Outcome {
                evidence: answer.evidence,
                ..Outcome::plain(options, verdict, answer.effort, &answer.reductions)
            };
            outcome.traced(options, witnessed, answer.trace)
        }
        Question::Run(from, always, wanted) => {
            let (found, trace, effort, records) = liveness(context, from.as_deref(), always);
            let witnessed = matches!(found, Found::Yes);
            let verdict = match found {
                Found::Failed(verdict) => verdict,
                _ => satisfied_if(witnessed == *wanted),
            };
            Outcome::plain(options, verdict, effort, &records).traced(options, witnessed, trace)
        }
        Question::Values(..) => values(context, &question.targets(context), answers),
    };
    Outcome {
        wrapped: context.system.program.arithmetic.wrapped(),
        ..outcome
    }
}

/// Replaces a witness by one that takes the least time. If that search cannot finish, the query is
/// undecided rather than answered with a trace that is not the fastest.
fn fastest_witness(context: &Context<'_>, goal: &Goal, first: Answer) -> Answer {
    let Some(trace) = &first.trace else {
        return first;
    };
    let time_of = |trace: &Trace| trace.steps.iter().map(|step| step.delay).sum::<Time>();
    let duration = time_of(trace);
    if duration == Time::default() {
        return first;
    }
    let objective = Objective::Clock(
        context.system.observer(),
        Sense::Least,
        duration.to_integer() as i64 / context.system.unit + 1,
    );
    let fastest = reach(context, &[Target { goal, objective }], Strategy::Earliest).remove(0);
    let effort = fastest.effort.after(first.effort);
    match fastest.end {
        End::Failed(Verdict::Unknown(crate::Undecided::OverApproximation(_))) => {
            Answer { effort, ..first }
        }
        // With stopwatches, the path that is earliest in the zones may be slower in truth.
        End::Complete if (fastest.trace.as_ref()).is_some_and(|it| time_of(it) > duration) => {
            Answer { effort, ..first }
        }
        _ => Answer { effort, ..fastest },
    }
}

/// The trace is the one for the first quantity.
fn values(context: &Context<'_>, targets: &[Target<'_>], mut answers: Vec<Answer>) -> Outcome {
    let (effort, options) = (
        widen_horizons(context, targets, &mut answers),
        context.options,
    );
    let reductions: Vec<_> = answers
        .iter()
        .flat_map(|it| &it.reductions)
        .cloned()
        .collect();
    for answer in &mut answers {
        if let End::Failed(verdict) = &answer.end {
            let outcome = Outcome::plain(options, verdict.clone(), effort, &reductions);
            return outcome.traced(options, false, answer.trace.take());
        }
    }
    let (mut values, mut trace, mut witnessed) = (Vec::new(), None, false);
    for (index, (target, answer)) in targets.iter().zip(answers).enumerate() {
        let Some(value) = value(target.objective, &answer.seen, context.system.unit) else {
            return Outcome::plain(options, Verdict::NotSatisfied, effort, &reductions);
        };
        values.push(value);
        if index == 0 {
            let attained = answer
                .seen
                .best
                .is_some_and(|(score, _)| score != Bound::INFINITY.0);
            (witnessed, trace) = (attained || answer.trace.is_some(), answer.trace);
        }
    }
    Outcome {
        values,
        ..Outcome::plain(options, Verdict::Satisfied, effort, &reductions)
            .traced(options, witnessed, trace)
    }
}
