//! What the explanation of a failure must be, whatever the specification.

use tazo_checker::conformance::{self, Cause, Outcome, Testing};
use tazo_frontend::Model;

use crate::{options, party, trace};

/// Asserts that the run has each event of the trace but the last, at its time, along edges that
/// follow each other; and that it is blamed on a deadline just if it ends before the trace does.
pub fn assert_explained(specification: &Model, outcome: &Outcome) {
    let (testing, trace) = (Testing::default(), trace(outcome));
    let run = conformance::explain(&party(specification), outcome, &testing, &options(0));
    let (run, (last, allowed)) = (run.expect(&trace), outcome.trace.split_last().unwrap());
    let events = run.steps.iter().filter_map(|it| Some((it.event?, it.time)));
    assert!(
        events.eq(allowed.iter().map(|it| it.time).enumerate()),
        "{trace}"
    );
    let edges = &specification.network().processes[0].edges;
    let mut sources = vec![run.initial.locations[0]];
    for step in &run.steps {
        let before = sources[sources.len() - 1];
        let taken = step.moves.first().map(|it| &edges[it.edge.index()]);
        let ends = taken.map_or([before; 2], |it| [it.source, it.target]);
        assert_eq!(ends, [before, step.state.locations[0]], "{trace}");
        sources.push(ends[1]);
    }
    let is_cut_short = run.steps.last().unwrap().time < last.time;
    match &run.cause {
        Some(Cause::Deadline(due)) => assert!(is_cut_short && due.len() == 1, "{trace}"),
        Some(Cause::Guard { step, edge, .. }) => {
            assert!(!is_cut_short, "{trace}");
            assert_eq!(edges[edge.edge.index()].source, sources[*step], "{trace}");
            assert!(
                run.steps[*step].moves.iter().all(|it| it.edge != edge.edge),
                "{trace}"
            );
        }
        None => assert!(!is_cut_short, "{trace}"),
    }
}
