//! What a search stores, and that it is the same on any number of threads.

use serde_json::{Value, json};

use crate::Folder;

/// Three counters, which rise in any order, and 300 variables that record the way. With `LOOPS`, a
/// run may stay at the end for ever; otherwise every run is done at last.
pub const WIDE: &str = "const int TOP = 12;
const bool LOOPS = false;
int[0, TOP] n[3];
int[0, 9999] seen[3][100];
process P(const int[0, 2] id) {
    clock x;
    state s { x <= 2 }, t, done;
    commit t;
    init s;
    trans s -> t { guard n[id] < TOP && x >= 1; assign n[id]++, x = 0; },
        t -> s { assign seen[id][n[id] * 7 % 100] = n[id] * 77 % 9999; },
        s -> done { guard n[id] == TOP && seen[id][0] >= 0; },
        s -> s { guard LOOPS && n[0] + n[1] + n[2] == 3 * TOP; assign x = 0; };
}
system P;
";

pub const ALL_DONE: &str = "P(0).done && P(1).done && P(2).done";

/// What must not depend on the threads, or on a checkpoint.
pub fn findings(document: &Value) -> Value {
    let fields = ["verdict", "values", "explored", "stored", "trace"];
    let queries = document["queries"].as_array().unwrap().iter();
    queries
        .map(|it| json!(fields.map(|field| &it[field])))
        .collect()
}

fn counts(model: &str, options: &str) -> (u64, u64, Value) {
    let ran =
        Folder::with(&[("m.xta", model)]).run(&format!("verify m.xta --format json {options}"));
    let query = &ran.exits(0).json()["queries"][0];
    let count = |field| query[field].as_u64().unwrap();
    (
        count("explored"),
        count("stored"),
        query["trace"]["steps"].clone(),
    )
}

#[test]
fn a_chain_is_explored_once_and_hardly_stored() {
    let chain = "int[0, 50000] n; process P() { state s; init s; trans s -> s { guard n < 50000; assign n++; }; } system P;";
    let (explored, stored, _) = counts(chain, "-q 'A[] n <= 50000'");
    assert!(explored == 50_001 && stored < 2_500, "{explored} {stored}");
    let (_, _, steps) = counts(chain, "-q 'E<> n == 3000' --trace some --reduce none");
    assert_eq!(steps.as_array().unwrap().len(), 3_000);
}

#[test]
fn committed_states_are_hardly_stored_and_a_shortest_trace_counts_them() {
    // The way through the committed locations passes the fewest others.
    let model = "int[0, 500] n; process P() { state s, a, b, c, d, e; commit a, b, c; init s;
        trans s -> a { guard n < 500; assign n++; }, a -> b {}, b -> c {}, c -> s {}, c -> e {},
            s -> d {}, d -> e {}; } system P;";
    let (explored, stored, _) = counts(model, "-q 'A[] true'");
    assert!(explored >= 2_000 && stored < 600, "{explored} {stored}");
    let (_, _, steps) = counts(model, "-q 'E<> P.e' --trace shortest");
    assert_eq!(steps.as_array().unwrap().len(), 2);
}

#[test]
fn a_search_of_wide_states_is_the_same_on_any_number_of_threads() {
    let folder = Folder::with(&[("m.xta", WIDE)]);
    let queries = format!("-q 'E<> {ALL_DONE}' -q 'A<> {ALL_DONE}' -q 'n[0] == 1 --> {ALL_DONE}'");
    for (loops, eventually) in [("false", "satisfied"), ("true", "not-satisfied")] {
        let run = |threads| {
            let options =
                format!("--set TOP=40 --set LOOPS={loops} --threads {threads} --reduce none");
            folder.run(&format!(
                "verify m.xta {queries} {options} --trace some --format json"
            ))
        };
        let ran = run(1);
        assert_eq!(
            ran.column("queries", "verdict"),
            json!(["satisfied", eventually, eventually])
        );
        assert!(ran.json()["queries"][0]["explored"].as_u64() > Some(4_000));
        assert_eq!(findings(&run(5).json()), findings(&ran.json()));
    }
}

#[test]
fn liveness_gets_to_the_end_of_a_deep_run_in_a_broad_graph() {
    let model = "int[0, 20000] n; int[0, 999] m;
        process P() {
            state s; urgent s; init s;
            trans s -> s { select i : int[0, 3]; assign n++, m = (m * 4 + i) % 1000; };
        }
        system P;";
    let folder = Folder::with(&[("m.xta", model)]);
    let ran = folder.run("verify m.xta -q 'A<> n < 0 || m > 999' --reduce none --format json");
    assert_eq!(ran.column("queries", "verdict")[0], "error");
    // There are 20 million states before the overflow.
    assert!(ran.column("queries", "explored")[0].as_u64().unwrap() < 400_000);
}
