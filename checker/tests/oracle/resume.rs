//! Holds a search that is stopped again and again against one that is not.

use std::sync::Arc;

use tazo_checker::network::Network;
use tazo_checker::{Options, Outcome, Query, Reduction, TraceKind, Undecided, Verdict};
use tazo_frontend::{Format, Loader};

use crate::graph::quantities;
use crate::ranks::verify;
use crate::setting::Setting;

/// Interrupts some queries after every few steps, and lets them go on from a checkpoint, on one
/// thread and on two in turn. They must end as they did uncut. Gives how many runs that took.
pub fn resumes_to(
    uncut: &[Outcome],
    network: &Network,
    queries: &[Query],
    (mut options, ranks): (Options, usize),
    steps: u64,
) -> Result<u64, String> {
    let (folder, mut runs) = (tempfile::tempdir().unwrap(), 0);
    options.checkpoint = Some(folder.path().into());
    let resumed = loop {
        (options.steps, options.threads) = (Some(steps << (runs / 4)), 1 + runs as usize % 2);
        (options.interrupt, runs) = (Arc::default(), runs + 1);
        let outcomes = verify(network, queries, &options, ranks).unwrap();
        // A search that is stopped while it traces a fault still reports the fault.
        let interrupted = Verdict::Unknown(Undecided::Interrupted);
        if !(outcomes.iter()).any(|it| it.verdict == interrupted || it.trace_omitted) {
            break outcomes;
        }
    };
    for ((found, expected), query) in resumed.iter().zip(uncut).zip(queries) {
        // A fault in one quantity is the answer, also if the search for another is stopped.
        let may_end_sooner = matches!(found.verdict, Verdict::Error(_))
            && quantities(query).is_some_and(|it| it.len() > 1);
        let [found, expected] = [found, expected].map(|it| {
            (
                &it.verdict,
                &it.values,
                (!may_end_sooner).then_some((it.explored, it.stored)),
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

/// The queries must end alike on this model, however often they are stopped.
fn always_resumes(text: &str, queries: [&str; 2], setting: Setting) -> Vec<Outcome> {
    let mut model = Loader::new().parse("m", Format::UppaalXta, text).unwrap();
    let queries = queries.map(|it| model.query(it).unwrap().query.unwrap());
    let (network, options) = (model.network(), setting.options());
    let uncut = verify(network, &queries, &options, 1).unwrap();
    for steps in 1..6 {
        resumes_to(&uncut, network, &queries, (options.clone(), 1), steps).unwrap();
    }
    uncut
}

#[test]
fn a_further_search_assumes_what_the_first_did_also_if_that_was_saved() {
    // The first search finds out how high `limit` is, and the one for a fastest trace need not.
    let text = "int[0,99] limit = 20; clock x, y;
        process P() { state a, b, c { x <= limit }, d; init a;
            trans a -> b { }, b -> c { }, c -> d { guard y >= 1; assign limit = 30; }; }
        system P;";
    let setting = Setting {
        trace: Some(TraceKind::Fastest),
        ..Setting::PLAIN
    };
    always_resumes(text, ["E<> P.d", "E<> false"], setting);
}

#[test]
fn a_search_that_goes_in_and_out_of_local_time_ends_alike() {
    let text = "process P(const int[1,3] id) { clock x; state a { x <= 2 + id }, b { x <= 3 }, c { x <= 5 };
            init a;
            trans a -> b { guard x >= id; assign x = 0; }, b -> c { guard x >= 1; assign x = 0; },
                c -> a { guard x == 5; assign x = 0; }; }
        system P;";
    let setting = Setting {
        reductions: true,
        local_rounds: 0x1111_1111_1111_1111,
        ..Setting::PLAIN
    };
    let uncut = always_resumes(text, ["E<> false", "A[] true"], setting);
    let mut used = uncut[0].reductions.iter().filter(|it| it.used);
    assert!(used.any(|it| it.reduction == Reduction::LocalTime));
}
