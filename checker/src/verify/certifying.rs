//! What changes when a [recorder](Options::recorder) is to get the evidence for each verdict.

use super::question::Question;
use crate::evidence::Evidence;
use crate::symbolic::compile::System;
use crate::{Options, Outcome, Reduction, Reductions, TraceKind, Verdict};

/// Why no verdict can have evidence, if none can.
fn obstacle(options: &Options, system: &System<'_>) -> Option<&'static str> {
    let obstacles = [
        (system.has_stopwatches, "the model has stopwatches"),
        (options.checkpoint.is_some(), "the search has a checkpoint"),
        (options.ranks.is_some(), "the search is spread over ranks"),
    ];
    (obstacles.into_iter()).find_map(|(holds, why)| holds.then_some(why))
}

/// The options of the searches whose verdicts are to have evidence, if there are any. Of the reductions,
/// only walks leave the set of states closed.
pub(super) fn options(given: &Options, system: &System<'_>) -> Option<Options> {
    (given.recorder.is_some() && obstacle(given, system).is_none()).then(|| Options {
        reductions: Reductions {
            walks: given.reductions.walks,
            ..Reductions::NONE
        },
        trace: given.trace.or(Some(TraceKind::Some)),
        ..given.clone()
    })
}

/// Gives a verdict its evidence, or the reason that it has none.
pub(super) fn complete(
    given: &Options,
    system: &System<'_>,
    question: &Question,
    outcome: &mut Outcome,
) {
    if given.recorder.is_none() {
        return;
    }
    let obstacle = match question {
        Question::State(..) => obstacle(given, system),
        _ => Some("only `A[]` and `E<>` have certificates yet"),
    };
    outcome.is_unreduced = obstacle.is_none();
    if outcome.is_unreduced {
        for record in &mut outcome.reductions {
            if record.reduction != Reduction::Walks && given.reductions.allow(record.reduction) {
                record.detail = "a certificate cannot justify it".into();
            }
        }
    }
    if !matches!(outcome.verdict, Verdict::Satisfied | Verdict::NotSatisfied) {
        return;
    }
    let run = outcome
        .trace
        .clone()
        .filter(|_| obstacle.is_none())
        .map(Box::new);
    let lacking = Evidence::Lacking(obstacle.unwrap_or("it does not fit within the limits"));
    outcome.evidence = (outcome.evidence.take().or(run.map(Evidence::Run))).or(Some(lacking));
    if given.trace.is_none() {
        (outcome.trace, outcome.trace_omitted) = (None, false);
    }
}
