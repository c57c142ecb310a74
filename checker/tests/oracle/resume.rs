//! Holds a search that is stopped again and again against one that is not.

use tazo_checker::network::Network;
use tazo_checker::{Options, Outcome, Query, Undecided, Verdict, verify};

/// Stops the first query after every few steps, and lets it go on from a checkpoint on one thread
/// and on two in turn. It must end as it did uncut. Gives how many runs that took.
pub fn resumes_to(
    uncut: &[Outcome],
    network: &Network,
    queries: &[Query],
    mut options: Options,
    steps: u64,
) -> Result<u64, String> {
    if matches!(&uncut[0].verdict, Verdict::Unknown(why) if why.is_limit()) {
        return Ok(0);
    }
    let folder = tempfile::tempdir().unwrap();
    options.checkpoint = Some(folder.path().into());
    // A later query may start from what an earlier one assumed before it was stopped.
    let run = |options: &Options| {
        let verifier = tazo_checker::Verifier::new(options.clone());
        verifier.compile(network, queries).unwrap().next().unwrap()
    };
    let mut runs = 0;
    let resumed = loop {
        (options.steps, options.threads) = (Some(steps << (runs / 4)), 1 + runs as usize % 2);
        runs += 1;
        let outcome = run(&options);
        if outcome.verdict != Verdict::Unknown(Undecided::Interrupted) {
            break outcome;
        }
    };
    options.steps = None;
    let again = verify(network, queries, &options).unwrap();
    let pairs = [(&resumed, &uncut[0])]
        .into_iter()
        .chain(again.iter().zip(uncut));
    for (found, expected) in pairs {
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
