//! Several queries under one limit: their turns, choosing among them, and what `unknown` says.

use std::io::{BufRead, BufReader};

use serde_json::json;

use crate::{AMPLE, Folder, HUGE, SMALL, slow};

const QUERIES: &str = "E<> P.a\nE<> P.b\n// a comment\nE<> P.c\nE<> nothing\nA[] n <= 1\n";

#[test]
fn queries_are_chosen_by_their_numbers() {
    let folder = Folder::with(&[("m.xta", SMALL), ("m.q", QUERIES)]);
    let ran = folder
        .run("verify m.xta --query 5,2..3 --query 2 --format json")
        .exits(1);
    assert_eq!(ran.column("queries", "number"), json!([2, 3, 5]));
    assert_eq!(ran.column("queries", "formula")[2], "A[] n <= 1");
    let ran = folder.run("verify m.xta m.q --query 'E<> n == 1' --query 6 --format json");
    assert_eq!(
        ran.exits(0).column("queries", "formula"),
        json!(["E<> n == 1"])
    );
    folder
        .run("verify m.xta --query 2..6")
        .exits(2)
        .complains("there are 5");
    for bad in ["0", "3..2", "1,", "1.5", "99999999999999999999999"] {
        let ran = folder.run(&format!("verify m.xta --query {bad}"));
        ran.exits(2).complains("as in 2,5..7");
    }
}

#[cfg(unix)]
#[test]
fn an_answer_out_of_turn_is_announced_and_the_report_keeps_the_order() {
    let folder = Folder::with(&[("m.xta", &slow())]);
    let mut command = folder.command("verify m.xta -q 'E<> false' -q 'A<> P.s' -q 'A[] not P.s'");
    let mut child = command.arg("--time-limit=600").spawn().unwrap();
    let mut stderr = BufReader::new(child.stderr.take().unwrap()).lines();
    let mut announced = [(); 2].map(|()| stderr.next().unwrap().unwrap());
    announced.sort();
    let expected = [
        "query 2: satisfied: A<> P.s",
        "query 3: NOT satisfied: A[] not P.s",
    ];
    assert_eq!(announced, expected);
    let report = crate::interrupt(child).exits(1).stdout;
    let formulas = Vec::from_iter(report.lines().filter(|it| it.starts_with(['A', 'E'])));
    assert_eq!(formulas, ["E<> false", "A<> P.s", "A[] not P.s"]);
}

#[test]
fn a_query_out_of_its_own_time_or_out_of_memory_costs_only_its_own_answer() {
    let folder = Folder::with(&[("m.xta", HUGE)]);
    let verify = "verify m.xta -q 'E<> false' -q 'A<> P.s' -q 'E<> deadlock' -q 'inf: a[0]' -q 'E[] not P.s' --format json";
    for (limit, stop) in [
        (format!("--query-time-limit {AMPLE}"), "time-limit"),
        ("--memory-limit 120M".into(), "memory-limit"),
    ] {
        let ran = folder.run(&format!("{verify} {limit}")).exits(1);
        assert_eq!(
            ran.column("queries", "stopped"),
            json!([stop, null, stop, stop, null])
        );
    }
}

#[test]
fn a_query_that_only_its_company_makes_hard_is_answered() {
    // Unless a query reads it, `v` is dead outside `b`, where at most one process is.
    let model = "int[0,2] inside;
        process P(const int[0,63] i) { int[0,9] v; clock x; state a, b; init a; trans
            a -> b { select k : int[0,9]; guard inside == 0; assign inside++, v = k, x = 0; },
            b -> a { guard x >= v; assign inside--; }; }
        system P;";
    let folder = Folder::with(&[("m.xta", model)]);
    let queries = "-q 'A[] forall (i : int[0,63]) P(i).v >= 0' -q 'A[] inside < 2'";
    let verify = format!("verify m.xta {queries} --reduce none --memory-limit 120M --format json");
    let verdicts = folder.run(&verify).exits(3).column("queries", "verdict");
    assert_eq!(verdicts, json!(["unknown", "satisfied"]));
}

#[test]
fn unknown_says_how_far_the_search_came_and_what_to_try() {
    let folder = Folder::with(&[("m.xta", HUGE)]);
    let verify =
        "verify m.xta -q 'E<> true' -q 'A[] a[0] >= 0' --memory-limit 120M --trace shortest";
    let ran = folder.run(verify).exits(3).prints(" waiting, ");
    ran.prints("try --trace some")
        .prints("; or a higher --memory-limit");
    let verify = "verify m.xta -q 'E<> true' -q 'E<> false' --format json";
    let ran = folder.run(&format!("{verify} --time-limit {AMPLE}"));
    let advice = &ran.exits(3).column("queries", "advice")[1];
    assert_eq!(advice[0], "--query 2, to give it all the time");
}
