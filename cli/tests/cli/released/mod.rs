//! A results file that tazo 0.1.0 (commit 3df32c5) wrote, with [`BATCH`] in a copy of `models/`.

use serde_json::{Value, json};

use crate::{Folder, example};

const BATCH: &str = "batch rows.tsv --trace shortest --jobs 1 --threads 1 --memory-limit 1G --results results.jsonl";
const RESULTS: &str = include_str!("results.jsonl");

fn folder() -> Folder {
    let folder = Folder::with(&[
        ("rows.tsv", include_str!("rows.tsv")),
        ("released.jsonl", RESULTS),
        ("results.jsonl", RESULTS),
    ]);
    for model in ["fischer-faulty.xta", "fischer.xml", "coffee/machine.puml"] {
        folder.write(model, example(model));
    }
    folder
}

/// The lines below the header.
fn lines(results: &str) -> Vec<Value> {
    let lines = results.lines().skip(1);
    lines.map(|it| serde_json::from_str(it).unwrap()).collect()
}

/// The fields of a line that are a row's.
fn record(mut line: Value) -> Value {
    (line.as_object_mut().unwrap()).retain(|field, _| field != "key" && field != "limits");
    line
}

#[test]
fn every_field_of_every_row_is_read() {
    let folder = folder();
    folder.write("empty.jsonl", RESULTS.lines().next().unwrap());
    let ran = folder.run("compare released.jsonl empty.jsonl --format json");
    let records: Vec<_> = lines(RESULTS).into_iter().map(record).collect();
    assert_eq!(records.len(), 10);
    assert_eq!(ran.column("differences", "old"), json!(records));
    assert_eq!(ran.stderr, "");
}

#[test]
fn another_build_redoes_the_rows_after_them_and_agrees() {
    let folder = folder();
    let ran = folder.run(&format!("{BATCH} --format json")).exits(2);
    assert_eq!(ran.column("rows", "resumed"), json!(vec![false; 10]));
    assert_eq!(ran.stderr, "");
    assert!(folder.read("results.jsonl").starts_with(RESULTS));
    let compared = folder.run("compare released.jsonl results.jsonl --noise 1000");
    compared
        .exits(0)
        .prints("10 rows in common, and no difference");
}

#[test]
fn its_rows_are_resumed_and_rendered_whole() {
    // A key stands for a model and a build, so the rows serve once they have this build's keys.
    let folder = folder();
    folder.run(BATCH).exits(2);
    let (redone, mut rekeyed) = (lines(&folder.read("results.jsonl")), RESULTS.to_owned());
    let checked = lines(RESULTS).into_iter().filter(|it| it["key"] != "");
    let checked: Vec<_> = checked.collect();
    for old in &checked {
        let new = redone.iter().rfind(|new| new["model"] == old["model"]);
        rekeyed = rekeyed.replace(&old["key"].to_string(), &new.unwrap()["key"].to_string());
    }
    folder.write("results.jsonl", &rekeyed);

    let outputs = "--json r.json --csv r.csv --junit r.xml --report r.html";
    let ran = folder.run(&format!("{BATCH} {outputs}")).exits(2);
    let ran = ran
        .prints("10 rows: 1 error, 9 match")
        .prints("9 from an earlier run");
    assert_eq!(folder.read("results.jsonl"), rekeyed);
    let report: Value = serde_json::from_str(&folder.read("r.json")).unwrap();
    for old in checked.into_iter().map(record) {
        let is_whole = |row: &Value| (old.as_object().unwrap().iter()).all(|(k, v)| row[k] == *v);
        assert!(
            report["rows"].as_array().unwrap().iter().any(is_whole),
            "{old}"
        );
    }
    assert_eq!(folder.read("r.csv").lines().count(), 11);
    assert_eq!(folder.read("r.xml").matches("<testcase ").count(), 10);
    for rendered in [
        ran.stdout,
        folder.read("r.csv"),
        folder.read("r.xml"),
        folder.read("r.html"),
    ] {
        assert!(rendered.contains("sup{P(1).request}: P(1).x"), "{rendered}");
    }
}
