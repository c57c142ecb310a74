//! The results file, and what a second run does with it.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{Folder, HUGE, SMALL, wait_until};

const BATCH: &str = "batch d -q 'E<> P.b' --results r.jsonl --format json";

fn two_models() -> Folder {
    Folder::with(&[("d/a.xta", SMALL), ("d/b.xta", SMALL)])
}

#[test]
fn only_what_changed_is_redone() {
    let folder = two_models();
    let resumed = |options: &str| {
        let ran = folder.run(&format!("batch d -q 'E<> P.b' --format json {options}"));
        ran.exits(0).column("rows", "resumed")
    };
    assert_eq!(resumed(""), json!([false, false]));
    assert_eq!(resumed("--time-limit 9000"), json!([true, true]));
    folder.write("d/b.xta", SMALL.replace("x < 2", "x < 3"));
    assert_eq!(resumed(""), json!([true, false]));
    assert_eq!(resumed("-q 'E<> P.a'"), json!([true, false, true, false]));
    assert_eq!(resumed("--fresh"), json!([false, false]));
    assert_eq!(resumed("--order dfs"), json!([false, false]));
}

#[test]
fn a_row_that_met_a_limit_is_redone_under_another() {
    let folder = Folder::with(&[("m.xta", HUGE)]);
    for (limit, resumed) in [("0.1", false), ("0.1", true), ("0.2", false)] {
        let arguments = format!("batch m.xta -q 'E<> false' --time-limit {limit} --format json");
        let ran = folder.run(&arguments).exits(3);
        assert_eq!(ran.column("rows", "resumed"), json!([resumed]));
    }
}

#[test]
fn a_torn_last_line_is_redone_and_a_later_format_is_refused() {
    let folder = two_models();
    folder.run(&format!("{BATCH} --jobs 1")).exits(0);
    let whole = folder.read("r.jsonl");
    folder.write("r.jsonl", &whole[..whole.len() - 20]);
    let ran = folder.run(BATCH).exits(0);
    assert_eq!(ran.column("rows", "resumed"), json!([true, false]));
    let ran = folder.run(BATCH).exits(0);
    assert_eq!(ran.column("rows", "resumed"), json!([true, true]));

    folder.write("r.jsonl", whole.replace(r#""version":1"#, r#""version":2"#));
    folder.run(BATCH).exits(2).complains("version 2");
}

#[test]
fn kills_at_random_moments_lose_no_row_and_repeat_none() {
    const MODELS: usize = 60;
    let folder = Folder::with(&[]);
    (0..MODELS).for_each(|i| folder.write(&format!("d/{i}.xta"), SMALL));
    let mut random = fastrand::Rng::with_seed(1);
    let mut finished = String::new();
    for _ in 0..12 {
        let mut batch = folder.command(BATCH).spawn().unwrap();
        let rows = (finished.lines().count() + random.usize(0..5)).min(MODELS);
        wait_until(|| folder.read("r.jsonl").lines().count() >= rows);
        std::thread::sleep(std::time::Duration::from_micros(random.u64(0..5000)));
        batch.kill().unwrap();
        batch.wait().unwrap();
        let now = folder.read("r.jsonl");
        assert!(now.starts_with(&finished));
        finished = now[..now.rfind('\n').map_or(0, |end| end + 1)].to_owned();
    }
    let resumed = folder.run(BATCH).exits(0).column("rows", "resumed");
    let resumed = resumed
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| **row == true);
    assert_eq!(resumed.count(), finished.lines().count() - 1);
    let results = folder.read("r.jsonl");
    let model = |line| serde_json::from_str::<Value>(line).unwrap()["model"].to_string();
    let models: Vec<_> = results.lines().skip(1).map(model).collect();
    assert_eq!(models.len(), MODELS);
    assert_eq!(HashSet::<String>::from_iter(models).len(), MODELS);
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_the_finished_rows_and_records_no_other() {
    let folder = Folder::with(&[("d/a.xta", SMALL), ("d/b.xta", &crate::slow())]);
    let arguments = "batch d -q 'E<> false' --results r.jsonl --time-limit 200 --format json";
    let batch = folder.command(arguments).spawn().unwrap();
    wait_until(|| folder.read("r.jsonl").lines().count() == 2);
    let second = folder.run(BATCH);
    let ran = crate::interrupt(batch).exits(3);
    second.exits(2).complains("another batch");
    assert_eq!(ran.column("rows", "stopped"), json!([null, "interrupted"]));
    assert_eq!(ran.json()["complete"], false);
    assert_eq!(folder.read("r.jsonl").lines().count(), 2);
}
