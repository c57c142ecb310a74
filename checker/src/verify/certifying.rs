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
    if obstacle.is_none() {
        for record in &mut outcome.reductions {
            if record.reduction != Reduction::Walks && given.reductions.allow(record.reduction) {
                record.detail = "a certificate cannot justify it".into();
                outcome.switched_off.push(record.reduction);
            }
        }
    }
    if !matches!(outcome.verdict, Verdict::Satisfied | Verdict::NotSatisfied) {
        return;
    }
    let trace = if given.trace.is_some() {
        outcome.trace.clone()
    } else {
        outcome.trace_omitted = false;
        outcome.trace.take()
    };
    outcome
        .evidence
        .get_or_insert_with(|| match (obstacle, trace) {
            (Some(why), _) => Evidence::Lacking(why),
            (None, Some(trace)) => Evidence::Run(Box::new(trace)),
            (None, None) => Evidence::Lacking("it does not fit within the limits"),
        });
}
