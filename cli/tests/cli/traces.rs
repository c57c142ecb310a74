//! Traces, in text and in JSON.

use serde_json::json;

use crate::{Folder, SMALL, example};

#[test]
fn a_json_trace_is_exact_and_points_into_the_model() {
    let folder = Folder::with(&[("m.xta", SMALL)]);
    let ran = folder.run("verify m.xta -q 'E<> P.b' --trace shortest --format json");
    let trace = &ran.exits(0).json()["queries"][0]["trace"];
    let initial = json!({"locations": {"P": "a"}, "variables": {"n": 0}, "clocks": {"P.x": "0"}});
    assert_eq!(trace["initial"], initial);
    let step = &trace["steps"][0];
    let (above, below) = step["delay"].as_str().unwrap().split_once('/').unwrap();
    let (above, below): (i64, i64) = (above.parse().unwrap(), below.parse().unwrap());
    assert!(below < above && above < 2 * below);
    assert_eq!(step["state"]["clocks"]["P.x"], step["delay"]);
    let edge = &step["edges"][0];
    let fields = ["process", "from", "to", "guard", "update", "line"].map(|name| &edge[name]);
    let expected = json!(["P", "a", "b", "x > 1 && x < 2", "n = N", 7]);
    assert_eq!(json!(fields), expected);
    assert!(trace.get("loop_start").is_none());
}

#[test]
fn the_faulty_fischer_shows_both_processes_entering() {
    let (model, queries) = (example("fischer-faulty.xta"), example("fischer-faulty.q"));
    let folder = Folder::with(&[("f.xta", &model), ("f.q", &queries)]);
    (folder.run("verify f.xta --trace shortest").exits(1))
        .prints("Counter-example (6 steps, ending at time 20):")
        .prints("start  P(1).idle, P(2).idle\n")
        .prints("wait 10, until time 10\n")
        .prints("P(2): wait -> critical  when x >= K && owner == id  (f.xta:17)\n")
        .prints("now owner = 2")
        .prints("end  P(1).critical, P(2).critical\n");
}

#[test]
fn an_invalid_evaluation_shows_its_expression_and_the_way_to_it() {
    let model =
        "int[0, 1] n;\nprocess P() { state a; init a;\ntrans a -> a { assign n++; }; }\nsystem P;";
    let folder = Folder::with(&[("m.xta", model)]);
    (folder.run("verify m.xta -q 'A[] n >= 0'").exits(2))
        .prints("error: m.xta:3:23: ")
        .prints("in `n++`")
        .prints("Trace to the error (1 step")
        .prints("fails on trying\n         P: a -> a  do n++");
}

#[test]
fn a_deadlock_says_why_each_edge_is_disabled() {
    let folder = Folder::with(&[("m.xta", SMALL)]);
    let ran = folder.run("verify m.xta -q 'E<> P.a && deadlock' --trace some");
    (ran.exits(0).prints("Deadlock: no step is possible"))
        .prints("(m.xta:7)\n           is disabled: ");
}

#[test]
fn an_infinite_run_shows_its_loop_or_its_wait() {
    let model =
        "process P() { clock x; state a { x <= 1 }, b; init a; trans a -> a {}; } system P;";
    let folder = Folder::with(&[("zeno.xta", model), ("m.xta", SMALL)]);
    let ran = folder.run("verify m.xta -q 'A<> P.c' --trace some");
    ran.exits(1).prints("Time now passes for ever");
    let arguments = "verify zeno.xta -q 'A<> P.b' --trace some";
    let ran = folder.run(arguments).exits(1);
    ran.prints("the loop starts here").prints("is Zeno");
    let ran = folder.run(&format!("{arguments} --format json"));
    assert!(ran.json()["queries"][0]["trace"]["loop_start"].is_u64());
}

#[test]
fn the_shortest_and_the_fastest_trace_take_different_ways() {
    let model = "process P() { clock x; state a, b, c; init a;
        trans a -> c { guard x >= 10; }, a -> b { guard x > 1; }, b -> c {}; } system P;";
    let folder = Folder::with(&[("m.xta", model)]);
    (folder.run("verify m.xta -q 'E<> P.c' --trace shortest"))
        .prints("Witness (1 step, ending at time 10):");
    (folder.run("verify m.xta -q 'E<> P.c' --trace fastest"))
        .prints("Witness (2 steps, ending at time 11/10):");
}

#[test]
fn a_trace_waits_until_no_step_has_priority_over_its_own() {
    let model = "chan low, high; chan priority low < high; clock x;
        process P() { state a, b, c; init a;
          trans a -> b { sync low!; }, a -> c { guard x < 3; sync high!; }; }
        process Q() { state q; init q; trans q -> q { sync low?; }, q -> q { sync high?; }; }
        system P, Q;";
    let folder = Folder::with(&[("m.xta", model)]);
    for kind in ["some", "shortest", "fastest"] {
        let ran = folder.run(&format!("verify m.xta -q 'E<> P.b' --trace {kind}"));
        ran.exits(0).prints("Witness (1 step, ending at time 3):");
    }
}

#[test]
fn a_deadlock_says_when_time_is_locked_too() {
    let model = "process P() { clock x; state a { x <= 2 }, b; init a;
        trans a -> b { guard x > 5; }; } system P;";
    let folder = Folder::with(&[("m.xta", model)]);
    (folder
        .run("verify m.xta -q 'A<> P.b' --trace some")
        .exits(1))
    .prints("this is a time lock")
    .prints("is disabled: time cannot pass until its clock guard is true");
}
