//! Holds a search that is stopped again and again against one that is not.

use std::sync::Arc;

use tazo_checker::network::Network;
use tazo_checker::{Options, Outcome, Query, Undecided, Verdict};

use crate::ranks::verify;

/// Interrupts some queries after every few steps, and lets them go on from a checkpoint, on one
/// thread and on two in turn. They must end as they did uncut. Gives how many runs that took.
pub fn resumes_to(
    uncut: &[Outcome],
    network: &Network,
    queries: &[Query],
    (mut options, ranks): (Options, usize),
    steps: u64,
) -> Result<u64, String> {
    let is_cut = |it: &Outcome| matches!(&it.verdict, Verdict::Unknown(why) if why.is_limit());
    if uncut.iter().any(is_cut) {
        return Ok(0);
    }
    let (folder, mut runs) = (tempfile::tempdir().unwrap(), 0);
    options.checkpoint = Some(folder.path().into());
    let resumed = loop {
        (options.steps, options.threads) = (Some(steps << (runs / 4)), 1 + runs as usize % 2);
        (options.interrupt, runs) = (Arc::default(), runs + 1);
        let outcomes = verify(network, queries, &options, ranks).unwrap();
        let interrupted = Verdict::Unknown(Undecided::Interrupted);
        if outcomes.iter().all(|it| it.verdict != interrupted) {
            break outcomes;
        }
    };
    for (found, expected) in resumed.iter().zip(uncut) {
        let [found, expected] = [found, expected].map(|it| {
            (
                &it.verdict,
                &it.values,
                it.explored,
                it.stored,
                &it.trace,
                &it.reductions,
            )
        });
        if found != expected {
            return Err(format!(
                "after {runs} runs from a checkpoint: {found:?}, not {expected:?}"
            ));
        }
    }
    Ok(runs)
}
