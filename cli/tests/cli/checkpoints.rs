//! `--checkpoint`: saving a search, going on from it, and refusing what is not its own.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::store::{ALL_DONE, WIDE, findings};
use crate::{AMPLE, Folder, HUGE, Ran, SMALL, interrupt, send, slow, tazo, wait_until};

const ENDLESS: &str = "verify m.xta -q 'E<> false' --checkpoint c --format json";

/// The files in a folder and below it that have this extension.
pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path());
    let below = |path: PathBuf| match path.extension().is_some_and(|it| it == extension) {
        true => vec![path],
        false => files(&path, extension),
    };
    paths.flat_map(below).collect()
}

pub fn saved(folder: &Folder) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = files(&folder.path("c"), "checkpoint").into_iter();
    paths
        .map(|it| (it.clone(), fs::read(it).unwrap()))
        .collect()
}

fn explored(ran: &Ran, list: &str) -> u64 {
    ran.column(list, "explored")[0].as_u64().unwrap()
}

#[test]
fn a_search_that_is_killed_at_random_ends_as_an_uncut_one() {
    let folder = Folder::with(&[("m.xta", WIDE)]);
    let queries = format!("-q 'E<> {ALL_DONE}' -q 'A<> {ALL_DONE}' -q 'sup: n[0] + n[1]'");
    let command =
        format!("verify m.xta {queries} --set TOP=44 --reduce none --trace some --format json");
    let uncut = folder.run(&command).exits(0).json();
    let micros = (uncut["seconds"].as_f64().unwrap() * 1e6) as u64;
    let (mut random, mut kills, mut kills_in_a_save) = (fastrand::Rng::with_seed(2), 0, 0);
    while kills < 8 || kills_in_a_save < 2 {
        _ = fs::remove_dir_all(folder.path("c"));
        let resumed = loop {
            let options = format!("--checkpoint c --threads {}", random.u8(1..4));
            let mut search = folder
                .command(&format!("{command} {options}"))
                .spawn()
                .unwrap();
            let is_saving = || !files(&folder.path("c"), "partial").is_empty();
            sleep(Duration::from_micros(random.u64(0..micros / 2)));
            match random.u8(..4) {
                0 => search.kill().unwrap(),
                1 if !is_saving() => {
                    send(&search, Signal::SIGTERM);
                    // A long answer would fill the pipe.
                    let pipe = search.stdout.take();
                    drop(pipe);
                    while !is_saving() && search.try_wait().unwrap().is_none() {}
                    search.kill().unwrap();
                    search.wait().unwrap();
                    kills_in_a_save += usize::from(is_saving());
                    continue;
                }
                _ => send(&search, Signal::SIGTERM),
            }
            let ran = Ran::from(search.wait_with_output().unwrap());
            match ran.code {
                // A signal that comes after the last verdict only costs traces.
                Some(0) if !ran.stdout.contains("trace_omitted") => break ran,
                None | Some(0 | 3) => kills += 1,
                _ => panic!("{}{}", ran.stdout, ran.stderr),
            }
        };
        assert_eq!(findings(&resumed.json()), findings(&uncut));
    }
}

#[test]
fn a_search_is_saved_at_intervals_and_on_ctrl_c_and_keeps_others_out() {
    let folder = Folder::with(&[("m.xta", &slow())]);
    let search = folder.command(ENDLESS).spawn().unwrap();
    wait_until(|| !saved(&folder).is_empty());
    folder
        .run(ENDLESS)
        .exits(2)
        .prints("another search is using it");
    let first = explored(&interrupt(search).exits(3), "queries");
    let again = folder
        .run(&format!("{ENDLESS} --time-limit {AMPLE}"))
        .exits(3);
    assert!(first > 0 && explored(&again, "queries") >= first);
    assert!(again.column("queries", "seconds")[0].as_f64() > Some(f64::from(AMPLE) + 0.2));
}

#[test]
fn a_search_goes_on_after_the_memory_limit() {
    let folder = Folder::with(&[("m.xta", HUGE)]);
    let run = |limit| {
        folder
            .run(&format!("{ENDLESS} --memory-limit {limit}"))
            .exits(3)
    };
    let first = explored(&run("120M").prints("memory-limit"), "queries");
    assert!(first > 0 && saved(&folder).len() == 1);
    // Afresh, it would come less far within less memory.
    assert!(explored(&run("90M"), "queries") >= first);
}

#[test]
fn a_damaged_or_foreign_checkpoint_is_refused_and_left_alone() {
    let folder = Folder::with(&[
        ("m.xta", SMALL),
        ("other.xta", &SMALL.replace("x < 2", "x < 3")),
    ]);
    let command = "verify m.xta -q 'E<> P.b' --checkpoint c";
    folder.run(command).exits(0);
    let refuses = |command: &str, cause: &str| {
        let before = saved(&folder);
        folder.run(command).exits(2).complains(cause);
        assert_eq!(saved(&folder), before);
    };
    refuses(
        &command.replace("m.xta", "other.xta"),
        "it is of another model\n",
    );
    refuses(&command.replace("P.b", "P.c"), "it is of other queries\n");
    refuses(
        &format!("{command} --order dfs"),
        "it is of other options\n",
    );
    refuses(
        &command.replace("checkpoint c", "checkpoint m.xta"),
        "m.xta: it is not a folder",
    );
    let (path, whole) = saved(&folder).pop_first().unwrap();
    let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 2], &whole[at + 1..]].concat();
    for (bytes, cause) in [
        (flipped(0), "damaged"),
        (flipped(16), "its format is version 3"),
        (flipped(30), "its checksum is wrong"),
        (flipped(whole.len() - 20), "its checksum is wrong"),
        (whole[..whole.len() - 1].to_vec(), "damaged"),
        (Vec::new(), "cut short"),
    ] {
        fs::write(&path, bytes).unwrap();
        refuses(command, cause);
    }
    fs::write(&path, whole).unwrap();
    folder
        .run(&format!("{command} --threads 3 --time-limit 50"))
        .exits(0);
}

#[test]
fn a_disk_that_takes_nothing_is_one_warning() {
    let folder = Folder::with(&[("m.xta", SMALL)]);
    let script = "ulimit -f 0; exec \"$0\" verify m.xta -q 'E<> P.b' -q 'E[] true' --checkpoint c";
    let mut shell = Command::new("sh");
    let output = shell
        .args(["-c", script, &tazo()])
        .current_dir(folder.path(""))
        .output();
    let ran = Ran::from(output.unwrap()).exits(0).prints("2 satisfied");
    assert_eq!(
        ran.stderr
            .matches("warning: the search cannot be saved in c: ")
            .count(),
        1
    );
    assert_eq!(fs::read_dir(folder.path("c")).unwrap().count(), 0);
}

#[test]
fn each_point_of_a_sweep_has_its_own() {
    let folder = Folder::with(&[("m.xta", SMALL)]);
    for _ in 0..2 {
        let ran =
            folder.run("verify m.xta -q 'E<> n == 2' --set N=1..2 --checkpoint c --format json");
        assert_eq!(
            ran.column("queries", "verdict"),
            json!(["not-satisfied", "satisfied"])
        );
        assert_eq!(saved(&folder).len(), 2);
    }
}

#[test]
fn the_same_batch_goes_on_with_a_row_that_ran_out_of_time() {
    let folder = Folder::with(&[("m.xta", &slow())]);
    let options = format!("--time-limit {AMPLE} --checkpoint c --format json");
    let command = &format!("batch m.xta -q 'E<> true' -q 'E<> false' {options}");
    let seconds = |options: &str, resumed: bool| {
        let ran = folder.run(&format!("{command} {options}")).exits(3);
        assert_eq!(ran.column("rows", "resumed"), json!([resumed, false]));
        assert_eq!(saved(&folder).len(), 1);
        ran.column("rows", "seconds")[1].as_f64().unwrap()
    };
    let first = seconds("", false);
    assert!(seconds("", true) > first);
    let (path, _) = saved(&folder).pop_first().unwrap();
    fs::write(path, "damaged").unwrap();
    folder.run(command).exits(3).prints("cut short");
    assert!(seconds("--fresh", false) > 0.0);
}

/// Once the format is released, a change that fails this needs another version, and a migration.
#[test]
fn a_checkpoint_of_version_1_is_gone_on_from() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/checkpoint-1");
    let folder = Folder::with(&[("m.xta", WIDE)]);
    for path in files(&stored, "checkpoint") {
        folder.write(
            &format!("c/{}", path.file_name().unwrap().display()),
            fs::read(&path).unwrap(),
        );
    }
    let command =
        format!("verify m.xta -q 'E<> {ALL_DONE}' --reduce none --trace some --format json");
    let (before, resumed) = (
        saved(&folder),
        folder.run(&format!("{command} --checkpoint c")),
    );
    assert!(
        before.len() == 1 && saved(&folder).keys().eq(before.keys()) && saved(&folder) != before
    );
    assert_eq!(
        findings(&resumed.exits(0).json()),
        findings(&folder.run(&command).json())
    );
}
