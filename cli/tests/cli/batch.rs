//! What a batch runs, and how it judges it.

use serde_json::json;

use crate::{AMPLE, Folder, HUGE, SMALL, slow};

pub fn manifest(rows: &[[&str; 3]]) -> String {
    let rows: Vec<_> = rows.iter().map(|row| row.join("\t") + "\n").collect();
    format!("model\tquery\texpected\n{}", rows.concat())
}

/// A model with saved results: `E<> P.a` holds, and `E<> P.b` is saved with `outcome`.
pub fn saved(outcome: &str) -> String {
    format!(
        r#"<nta><template><name>P</name><location id="a"><name>a</name></location>
<location id="b"><name>b</name></location><init ref="a"/></template><system>system P;</system>
<queries><query><formula/></query>
<query><formula>E&lt;&gt; P.a</formula><result outcome="success" type="quality"/></query>
<query><formula>E&lt;&gt; P.b</formula><result outcome="{outcome}" type="quality"/></query>
</queries></nta>"#
    )
}

#[test]
fn only_a_wrong_expectation_fails() {
    for (query, expected, code, matches) in [
        ("E<> P.c", "not-satisfied", 0, json!(true)),
        ("E<> P.c", "", 0, json!(null)),
        ("E<> P.c", "satisfied", 1, json!(false)),
        ("E<> P.z", "error", 0, json!(true)),
        ("E<> P.z", "satisfied", 2, json!(false)),
        ("Pr[<=1](<> P.b)", "satisfied", 3, json!(false)),
    ] {
        let rows = manifest(&[
            ["m.xta", "E<> P.b", "satisfied"],
            ["m.xta", query, expected],
        ]);
        let folder = Folder::with(&[("a/m.xta", SMALL), ("a/list.tsv", &rows)]);
        let ran = folder.run("batch a/list.tsv --format json").exits(code);
        assert_eq!(ran.column("rows", "matches"), json!([true, matches]));
        assert_eq!(ran.column("rows", "model"), json!(["m.xta", "m.xta"]));
        assert_eq!(ran.column("rows", "shared"), json!([2, 2]));
    }
}

#[test]
fn values_are_expected_too() {
    let query = "sup{P.b}: n, 2 * n";
    let rows = manifest(&[["m.xta", query, "1,2"], ["m.xta", query, "1,3"]]);
    let folder = Folder::with(&[("m.xta", SMALL), ("list.tsv", &rows)]);
    (folder.run("batch list.tsv").exits(1))
        .prints("MISMATCH m.xta sup{P.b}: n, 2 * n\n  1,2; expected 1,3\n")
        .prints("2 rows: 1 mismatch, 1 match");
}

#[test]
fn a_folder_pairs_query_files_and_expects_what_uppaal_saved() {
    let folder = Folder::with(&[
        ("d/a.xta", SMALL),
        ("d/a.q", "E<> P.c"),
        ("d/more/right.xml", &saved("failure")),
        ("d/more/wrong.xml", &saved("success")),
        ("d/notes.txt", "no model"),
        ("d/._a.xta", "litter"),
    ]);
    let ran = folder.run("batch d --format json").exits(1);
    let results = json!(["unchecked", "match", "match", "match", "mismatch"]);
    assert_eq!(ran.column("rows", "result"), results);
    assert_eq!(ran.column("rows", "model")[4], "more/wrong.xml");
    folder.write("empty/notes.txt", "");
    folder.run("batch empty").exits(3);
}

#[test]
fn sweeps_come_from_the_command_line_and_from_the_manifest() {
    let rows = "model,query,expected,set\nm.xta,E<> n == 2,,\nm.xta,E<> n == 9,true,N=9\n";
    let folder = Folder::with(&[("m.xta", SMALL), ("list.csv", rows)]);
    let ran = folder.run("batch list.csv --set N=1..2 --format json");
    let constants = json!([{"N": 1}, {"N": 2}, {"N": 9}]);
    assert_eq!(ran.column("rows", "constants"), constants);
    let verdicts = json!(["not-satisfied", "satisfied", "satisfied"]);
    assert_eq!(ran.column("rows", "verdict"), verdicts);
}

#[test]
fn a_malformed_model_an_endless_loop_and_a_memory_hog_cost_a_row_each() {
    let endless = SMALL.replace("int n;", "int n; int f() { while (n >= 0) { } return 1; }");
    let folder = Folder::with(&[
        ("d/1-malformed.xml", "<nta><templ"),
        ("d/2-endless.xta", &endless.replace("n = N;", "n = f();")),
        ("d/3-hog.xta", HUGE),
        ("d/4-good.xta", SMALL),
    ]);
    let ran = folder.run("batch d -q 'E<> false' --memory-limit 120M --format json");
    let verdicts = json!(["error", "error", "unknown", "not-satisfied"]);
    assert_eq!(ran.column("rows", "verdict"), verdicts);
    let reasons = ran.exits(2).column("rows", "reason");
    for (row, word) in ["1-malformed.xml:1:", "loop", "memory"].iter().enumerate() {
        assert!(reasons[row].as_str().unwrap().contains(word), "{reasons}");
    }
}

#[test]
fn a_query_that_runs_out_of_time_in_company_is_tried_alone() {
    let folder = Folder::with(&[("m.xta", &slow())]);
    let batch = "batch m.xta -q 'E<> P.s' -q 'E<> false' --format json";
    let ran = folder.run(&format!("{batch} --time-limit {AMPLE}"));
    assert_eq!(ran.column("rows", "stopped"), json!([null, "time-limit"]));
    assert_eq!(ran.exits(3).column("rows", "shared")[1], 1);
}

#[test]
fn exceptions_skip_a_row_or_change_what_it_expects() {
    let rows = [["m.xta", "E<> P.c", "true"], ["big.xta", "E<> false", ""]];
    let exceptions = "model\tquery\texpected\treason\n\
                      a/m.xta\tE<>P.c\tnot-satisfied\tstale\nbig.xta\t\t\ttoo large\ngone.xta\t\t\tx\n";
    let folder = Folder::with(&[
        ("a/m.xta", SMALL),
        ("a/expected.tsv", &manifest(&rows)),
        ("except.tsv", exceptions),
    ]);
    let ran = folder.run("batch a --except except.tsv --format json");
    assert_eq!(ran.column("rows", "result"), json!(["match", "skipped"]));
    ran.exits(0).complains("gone.xta fits no row");
}

#[test]
fn the_examples_give_their_expected_results() {
    let models = concat!(env!("CARGO_MANIFEST_DIR"), "/../models/expected.tsv");
    let output = Folder::with(&[]).command("batch").arg(models).output();
    crate::Ran::from(output.unwrap()).exits(0);
}

#[test]
fn an_unreadable_model_does_not_shift_the_queries_of_the_next() {
    let folder = Folder::with(&[
        ("d/a.xta", "?"),
        ("d/a.q", "E<> P.a"),
        ("d/b.xta", SMALL),
        ("d/c.xta", SMALL),
        ("d/c.q", "E<> P.b\nE<> P.z"),
    ]);
    let ran = folder.run("batch d --jobs 1 --format json").exits(2);
    let formulas = json!(["", "", "E<> P.b", "E<> P.z"]);
    assert_eq!(ran.column("rows", "formula"), formulas);
    let verdicts = json!(["error", "unknown", "satisfied", "error"]);
    assert_eq!(ran.column("rows", "verdict"), verdicts);
}

#[test]
fn a_row_of_an_activity_with_a_constant_or_without_a_query_says_what_is_wrong() {
    let folder = Folder::with(&[
        (
            "a.puml",
            "@startuml\ntitle A\nstart\n:work;\nstop\n@enduml\n",
        ),
        (
            "expected.tsv",
            "model\tquery\tcommand\tset\na.puml\tE<> A.work\ttimed\tN=2\na.puml\t\ttimed\t\n",
        ),
    ]);
    let ran = folder.run("batch expected.tsv --format json");
    ran.prints("--set is for automata")
        .prints("a `timed` row needs a query");
}
