//! `tazo verify`, `tazo check`, and what all commands share.

use serde_json::json;

use crate::{Folder, HUGE, SMALL, example};

fn small() -> Folder {
    Folder::with(&[("m.xta", SMALL)])
}

#[test]
fn the_worst_result_is_the_exit_status() {
    let (holds, fails) = ("-q 'E<> P.b'", "-q 'E<> P.c'");
    let (unsupported, bad) = ("-q 'Pr[<=10](<> P.b)'", "-q 'E<> P.nowhere'");
    for (queries, code) in [
        (vec![holds], 0),
        (vec![holds, unsupported], 3),
        (vec![fails, unsupported], 1),
        (vec![fails, bad, unsupported], 2),
        (vec![], 3),
    ] {
        let arguments = format!("verify m.xta {}", queries.join(" "));
        small().run(&arguments).exits(code);
    }
}

#[test]
fn a_query_that_does_not_compile_costs_only_its_own_answer() {
    let ran = small().run("verify m.xta --format json -q 'E<> m' -q 'E<> P.b' -q 'Pr[<=1](<> n)'");
    let verdicts = ran.column("queries", "verdict");
    assert_eq!(verdicts, json!(["error", "satisfied", "unsupported"]));
    let document = ran.json();
    assert_eq!(document["model"], "m.xta");
    assert_eq!(document["queries"][0]["expression"], "m");
    assert!(document["queries"][2]["reason"].is_string());
    assert!(document["peak_bytes"].as_u64() > Some(0) || cfg!(windows));
}

#[test]
fn queries_come_from_the_file_beside_the_model_unless_others_are_given() {
    let folder = Folder::with(&[("m.xta", SMALL), ("m.q", "E<> P.a"), ("o.q", "E<> P.b")]);
    for (arguments, formulas) in [
        ("", json!(["E<> P.a"])),
        ("o.q -q 'E<> n == 1'", json!(["E<> P.b", "E<> n == 1"])),
    ] {
        let ran = folder.run(&format!("verify m.xta --format json {arguments}"));
        assert_eq!(ran.exits(0).column("queries", "formula"), formulas);
    }
}

#[test]
fn a_sweep_answers_for_each_value() {
    let ran = small().run("verify m.xta --set N=1..3 -q 'E<> n == 2' --format json");
    let verdicts = json!(["not-satisfied", "satisfied", "not-satisfied"]);
    assert_eq!(ran.column("queries", "verdict"), verdicts);
    assert_eq!(ran.column("queries", "constants")[2], json!({"N": 3}));
    small()
        .run("verify m.xta --set M=1")
        .exits(2)
        .complains("M");
}

#[test]
fn two_points_with_the_same_error_do_not_end_a_sweep() {
    let model = "const int N = 0, K = 1; int a[N]; process P() { state s; init s; } system P;";
    let folder = Folder::with(&[("m.xta", model)]);
    let ran = folder.run("verify m.xta --set N=0,1 --set K=1,2 -q 'E<> P.s' --format json");
    let verdicts = json!(["error", "error", "satisfied", "satisfied"]);
    assert_eq!(ran.column("queries", "verdict"), verdicts);
}

#[test]
fn a_value_that_breaks_the_model_costs_only_its_own_point() {
    let folder = Folder::with(&[("m.xta", &SMALL.replace("int n;", "int n, a[N];"))]);
    let ran = folder.run("verify m.xta --set N=-1,1 -q 'E<> P.b' --format json");
    let verdicts = ran.exits(2).column("queries", "verdict");
    assert_eq!(verdicts, json!(["error", "satisfied"]));
    let ran = folder.run("verify absent.xta --set N=1..9").exits(2);
    ran.complains("absent.xta");
}

#[test]
fn every_order_and_reduction_gives_the_same_verdict() {
    let folder = Folder::with(&[("f.tck", &example("fischer.tck"))]);
    for options in [
        "--order bfs --reduce none --threads 1",
        "--order dfs --reduce symmetry,walks --threads 2",
        "--order random --reduce local-time --seed 7",
    ] {
        let query = "-q 'A[] not (critical1 && critical2)'";
        let ran = folder.run(&format!("verify f.tck {query} {options}"));
        ran.exits(0).prints(" kernel)");
    }
}

#[test]
fn a_limit_gives_unknown_and_is_named() {
    let folder = Folder::with(&[("m.xta", HUGE)]);
    for (limit, name) in [("time-limit 0.2", "time"), ("memory-limit 40M", "memory")] {
        let ran = folder.run(&format!("verify m.xta -q 'E<> false' --{limit}"));
        let reason = format!("unknown: the {name} limit was reached");
        ran.exits(3).prints(&reason);
    }
}

#[test]
fn a_trace_keeps_to_the_memory_limit() {
    let model = "clock x[500]; int n;
        process P() { state a; init a; trans a -> a { guard n < 9000; assign n++; }; } system P;";
    let folder = Folder::with(&[("m.xta", model)]);
    let verify = "verify m.xta -q 'E<> n == 9000' --reduce none --memory-limit 150M";
    folder.run(verify).exits(0);
    let traced = folder.run(&format!("{verify} --trace some"));
    traced.exits(0).prints("no trace: it does not fit");
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_what_is_known() {
    let folder = Folder::with(&[("m.xta", &crate::slow())]);
    let command = "verify m.xta -q 'E<> P.s' -q 'E<> false' --format json --checkpoint c";
    let child = folder.command(command).spawn().unwrap();
    // A search is first saved well after its initial state.
    crate::wait_until(|| !crate::checkpoints::saved(&folder).is_empty());
    let ran = crate::interrupt(child).exits(3);
    let verdicts = ran.column("queries", "verdict");
    assert_eq!(verdicts, json!(["satisfied", "unknown"]));
    assert_eq!(ran.column("queries", "stopped")[1], "interrupted");
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_says_how_to_get_it() {
    let ran = Folder::with(&[("m.xta", SMALL)]).run("verify m.xta --mpi");
    ran.exits(2).complains("--features mpi");
}

#[test]
fn bad_input_is_shown_with_its_position_in_text_and_json() {
    let folder = Folder::with(&[("m.xta", &SMALL.replace("init a", "init z"))]);
    let ran = folder.run("verify m.xta --format json").exits(2);
    assert_eq!(ran.json()["error"]["line"], 6);
    ran.complains("m.xta:6:10: error").complains("init z;");
    folder.run("verify absent.xml").exits(2).complains("absent");
    folder.run("verify m.xta --threads 0").exits(2);
}

#[test]
fn check_counts_and_goes_on_after_a_bad_file() {
    let folder = Folder::with(&[
        ("m.xta", SMALL),
        ("m.q", "E<> P.b\nE<> P.c"),
        ("x.xta", "?"),
    ]);
    let ran = folder.run("check m.xta m.q").exits(0);
    ran.prints("m.xta: 1 template, 1 process, 3 locations, 1 edge, 1 clock, 1 variable\n")
        .prints("m.q: 2 queries\n");
    let ran = folder.run("check x.xta m.xta --format json").exits(2);
    assert_eq!(ran.column("files", "locations"), json!([null, 3]));
    folder.run("check m.q").exits(2).complains("model before");
}

#[test]
fn completions_know_the_options() {
    let ran = small().run("completions fish").exits(0);
    ran.prints("memory-limit").prints("shortest");
}
