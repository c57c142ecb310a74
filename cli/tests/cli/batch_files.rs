//! The files that a batch reads and writes.

use serde_json::{Value, json};

use crate::batch::manifest;
use crate::{Folder, SMALL};

#[test]
fn a_manifest_may_come_from_a_spreadsheet() {
    let clean = manifest(&[["sub/é.xta", "E<> P.c", "satisfied"]]);
    let utf16 = format!("\u{feff}{clean}");
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved =
        "\u{feff}Tonight;;\r\n;;\r\nExpected;Model;Query\r\nTRUE;sub\\é.xta;\"E<> P.c\"\r\n;;\r\n";
    for bytes in [clean.as_bytes(), &utf16, saved.as_bytes()] {
        let folder = Folder::with(&[("sub/é.xta", SMALL)]);
        folder.write("list.csv", bytes);
        let ran = folder.run("batch list.csv --format json").exits(1);
        assert_eq!(ran.column("rows", "model"), json!(["sub/é.xta"]));
        assert_eq!(ran.column("rows", "expected"), json!(["satisfied"]));
    }
}

#[test]
fn a_slip_in_a_manifest_stops_the_batch_before_it_starts() {
    for (text, message) in [
        (
            "model\tquery\texpected\n\nm.xta\tE<> P.b\tsatisfed",
            "t:3: ",
        ),
        ("model\tquery\texpected\nm.xta\t\tsatisfied", "`query` cell"),
        ("model\tquery\texpectd\nm.xta\tE<> P.c\ttrue", "`expected`"),
    ] {
        let folder = Folder::with(&[("m.xta", SMALL), ("t", text)]);
        folder.run("batch t").exits(2).complains(message);
    }
}

#[cfg(unix)]
#[test]
fn names_stay_text_in_csv_and_junit() {
    let names = ["=1+1.xta", "<script>\"; rm.xta", "-x\u{1}.xta"];
    let rows = names.map(|name| [name, "E<> P.c", "satisfied"]);
    let folder = Folder::with(&names.map(|name| (name, SMALL)));
    folder.write("list.tsv", manifest(&rows));
    let ran = folder.run("batch list.tsv --csv out.csv --junit out.xml --json out.json");
    ran.exits(1).prints("3 rows: 3 mismatch");

    let mut table = csv::Reader::from_path(folder.path("out.csv")).unwrap();
    let models = table.records().map(|row| row.unwrap()[0].to_owned());
    let models: Vec<_> = models.collect();
    assert_eq!(models, ["'=1+1.xta", names[1], "'-x\u{1}.xta"]);

    let junit = folder.read("out.xml");
    assert!(junit.contains(r#"tests="3" failures="3" errors="0""#));
    assert!(junit.contains(r#"classname="&lt;script&gt;&quot;; rm.xta" name="E&lt;&gt; P.c""#));
    assert!(junit.contains(r#"<failure message="not-satisfied; expected satisfied"/>"#));
    assert!(!junit.contains('\u{1}'));
}

#[test]
fn junit_has_the_elements_and_attributes_that_jenkins_allows() {
    use quick_xml::events::Event;

    let rows = [
        ["m.xta", "E<> P.b", "satisfied"],
        ["m.xta", "E<> P.c", "satisfied"],
        ["m.xta", "E<> P.z", ""],
        ["m.xta", "Pr[<=1](<> P.b)", ""],
    ];
    let folder = Folder::with(&[("m.xta", SMALL), ("list.tsv", &manifest(&rows))]);
    let ran = folder.run("batch list.tsv --format junit").exits(2);
    let (mut reader, mut outline) = (quick_xml::Reader::from_str(&ran.stdout), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => {
                let mut names = vec![tag.name()];
                names.extend(tag.attributes().map(|attribute| attribute.unwrap().key));
                let names: Vec<_> = names.into_iter().map(|name| name.into_inner()).collect();
                outline.push(names.join(" "));
            }
            Event::Eof => break,
            _ => {}
        }
    }
    let case = "testcase classname name time";
    let expected = [
        "testsuites name tests failures errors time",
        "testsuite name tests failures errors skipped time",
        case,
        case,
        "failure message",
        case,
        "error message",
        case,
        "skipped message",
    ];
    assert_eq!(outline, expected);
    ran.prints(r#"tests="4" failures="1" errors="1" skipped="1""#);
}

#[test]
fn a_bad_output_path_is_refused_and_loses_nothing() {
    let rows = manifest(&[["m.xta", "E<> P.b", ""]]);
    let folder = Folder::with(&[("m.xta", SMALL), ("list.tsv", &rows), ("notes.txt", "mine")]);
    for (option, message) in [
        ("--csv absent/out.csv", "cannot write absent/out.csv"),
        ("--results absent/r.jsonl", "cannot write absent/r.jsonl"),
        ("--csv ./list.tsv", "cannot be an output"),
        ("--results list.tsv", "cannot be an output"),
        ("--results notes.txt", "not a results file"),
    ] {
        let ran = folder.run(&format!("batch list.tsv {option}"));
        ran.exits(2).complains(message);
        assert_eq!(folder.read("list.tsv"), rows);
    }
    folder.write("tazo-results", "in the way");
    let ran = folder.run("batch list.tsv").exits(0);
    ran.complains("cannot be resumed");
}

#[test]
fn two_runs_are_compared_for_verdicts_and_times() {
    let folder = Folder::with(&[("m.xta", SMALL)]);
    let batch = "batch m.xta -q 'E<> P.b' -q 'E<> n == 1'";
    folder.run(&format!("{batch} --results old.jsonl --json old.json"));
    let ran = folder.run("compare old.jsonl old.json").exits(0);
    ran.prints("2 rows in common, and no difference");

    folder.write("cut.jsonl", folder.read("old.jsonl").trim_end());
    let ran = folder.run("compare old.jsonl cut.jsonl").exits(0);
    ran.prints("2 rows in common, and no difference");
    folder.write("bad.json", r#"{"rows": [,]}"#);
    let ran = folder.run("compare old.jsonl bad.json").exits(2);
    ran.complains("line 1 column 11");

    let mut slow: Value = serde_json::from_str(&folder.read("old.json")).unwrap();
    slow["rows"][0]["seconds"] = json!(600);
    folder.write("slow.json", slow.to_string());
    let ran = folder.run("compare old.json slow.json").exits(1);
    ran.prints("1 slower");
    let ran = folder.run("compare slow.json old.json").exits(0);
    ran.prints("1 faster");

    folder.write("m.xta", SMALL.replace("N = 1", "N = 2"));
    folder.run(&format!("{batch} -q 'E<> P.a' --results new.jsonl"));
    let ran = folder.run("compare old.jsonl new.jsonl --noise 60 --format json");
    let kinds = ran.exits(1).column("differences", "kind");
    assert_eq!(kinds, json!(["changed", "added"]));
}

#[test]
fn a_model_that_stops_loading_is_a_changed_verdict() {
    let folder = Folder::with(&[("m.xta", SMALL), ("m.q", "E<> P.b")]);
    folder.run("batch m.xta --results old.jsonl").exits(0);
    folder.write("m.xta", "?");
    for _ in 0..2 {
        folder.run("batch m.xta --results new.jsonl").exits(2);
    }
    assert_eq!(folder.read("new.jsonl").lines().count(), 2);
    let ran = folder.run("compare old.jsonl new.jsonl").exits(1);
    ran.prints("1 changed");
}

#[test]
fn the_run_of_a_subfolder_compares_with_that_of_the_whole() {
    let other = SMALL.replace("N = 1", "N = 2");
    let folder = Folder::with(&[("d/m.xta", &other), ("d/a/m.xta", &other)]);
    folder.write("d/b/m.xta", SMALL);
    folder.write("copy/b/m.xta", SMALL);
    for (input, name) in [("d", "whole"), ("d/b", "part"), ("copy/b", "moved")] {
        let outputs = format!("--results {name}.jsonl --json {name}.json");
        folder.run(&format!("batch {input} -q 'E<> n == 1' {outputs}"));
    }
    for runs in [
        "whole.jsonl part.jsonl",
        "part.json whole.json",
        "whole.json moved.jsonl",
    ] {
        let ran = folder.run(&format!("compare {runs} --noise 60")).exits(0);
        ran.prints("1 row in common, and no difference");
    }

    // Without a root, as in older results, only the names of the models tell.
    let row = |model| {
        json!({"model": model, "formula": "E<> true", "verdict": "satisfied",
        "explored": 1, "stored": 1, "seconds": 0.0, "peak_bytes": 0, "shared": 1})
    };
    let rows =
        |models: &[&'static str]| json!({"rows": Vec::from_iter(models.iter().copied().map(row))});
    folder.write(
        "all.json",
        rows(&["a/m.xta", "b/m.xta", "b/n.xta"]).to_string(),
    );
    folder.write("b.json", rows(&["m.xta", "n.xta"]).to_string());
    folder.write("either.json", rows(&["m.xta"]).to_string());
    let ran = folder.run("compare all.json b.json").exits(0);
    ran.prints("2 rows in common, and no difference");
    folder.run("compare all.json either.json").exits(3);
}

#[test]
fn a_quotation_mark_does_not_swallow_rows() {
    for [second, third] in [["\"", "\""], ["\"so", ""]] {
        let text =
            format!("model\texpected\tevidence\nm.xta\ttrue\t{second}\nm.xta\tfalse\t{third}\n");
        let folder = Folder::with(&[("m.xta", SMALL), ("t.tsv", &text)]);
        folder
            .run("batch t.tsv")
            .exits(2)
            .complains("t.tsv:2: error: a quotation mark");
    }
}

#[test]
fn a_model_that_is_gone_is_not_the_error_that_was_expected() {
    let folder = Folder::with(&[("t.tsv", &manifest(&[["gone.xta", "E<> true", "error"]]))]);
    let ran = folder.run("batch t.tsv --format json").exits(2);
    assert_eq!(ran.column("rows", "result"), json!(["error"]));
}

#[test]
fn two_files_are_not_given_one_name() {
    let listed = manifest(&[["../m.xta", "E<> P.b", "satisfied"]]);
    let folder = Folder::with(&[
        ("top/m.xta", SMALL),
        ("far/m.xta", SMALL),
        ("far/suite/expected.tsv", &listed),
    ]);
    std::os::unix::fs::symlink("../far/suite", folder.path("top/suite")).unwrap();
    folder
        .run("batch top")
        .exits(2)
        .complains("would both be named m.xta");
}

#[test]
fn the_last_run_into_a_results_file_says_whether_a_model_loads() {
    let folder = Folder::with(&[("m.xta", SMALL), ("m.q", "E<> P.b")]);
    folder.run("batch m.xta --results now.jsonl");
    folder.write("first.jsonl", folder.read("now.jsonl"));
    for (model, status) in [("broken", 1), (SMALL, 0), ("broken", 1)] {
        folder.write("m.xta", model);
        folder.run("batch m.xta --results now.jsonl");
        folder
            .run("compare first.jsonl now.jsonl --noise 60")
            .exits(status);
    }
}

#[test]
fn separate_rows_are_not_taken_from_a_shared_search() {
    let folder = Folder::with(&[("m.xta", SMALL)]);
    let batch = "batch m.xta -q 'E<> P.b' -q 'E<> P.c' --results r.jsonl --format json";
    folder.run(batch);
    let ran = folder.run(&format!("{batch} --separate"));
    assert_eq!(ran.column("rows", "shared"), json!([1, 1]));
}

#[test]
fn a_quoted_query_may_take_two_lines_and_its_row_outlasts_one_without_a_query() {
    let text = "query,model,expected\n\"E<> P.b\n && true\",m.xta,satisfied\n,m.xta,\n";
    let folder = Folder::with(&[("m.xta", SMALL), ("t.csv", text)]);
    for is_resumed in [false, true, true] {
        let ran = folder.run("batch t.csv --results r.jsonl --format json");
        assert_eq!(ran.column("rows", "result")[0], "match");
        assert_eq!(ran.column("rows", "resumed")[0], is_resumed);
    }
}
