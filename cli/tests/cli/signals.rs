//! Whichever signal ends tazo, nothing that it started goes on, and no finished row is lost.
#![cfg(target_os = "linux")]

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;
use std::sync::Arc;

use nix::sys::signal::Signal::{self, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM};
use nix::sys::signal::{kill, killpg};
use nix::unistd::Pid;
use serde_json::json;

use crate::{Folder, SMALL, example, slow, wait_until};

/// A program that only SIGKILL ends, with a child of the same kind.
const STUBBORN: &str = "trap '' HUP INT QUIT TERM; sleep 600 & echo > started; wait";

/// A signal, and whether it goes to tazo's whole process group, as a terminal's does.
type Delivery = (Signal, bool);

fn deliveries() -> impl Iterator<Item = Delivery> {
    // A signal that the test runner ignores would stay ignored in tazo; a handled one is reset.
    for signal in [SIGHUP, SIGQUIT] {
        let always = Arc::new(true.into());
        signal_hook::flag::register_conditional_default(signal as i32, always).unwrap();
    }
    let signals = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGKILL].into_iter();
    signals.flat_map(|signal| [(signal, false), (signal, true)])
}

fn processes_in(folder: &Folder) -> usize {
    let here = folder.path("").canonicalize().unwrap();
    let all = std::fs::read_dir("/proc").unwrap().flatten();
    let folders = all.flat_map(|process| process.path().join("cwd").read_link());
    folders.filter(|folder| *folder == here).count()
}

/// Runs tazo until it is `ready` and has a child, signals it, and sees all its processes end.
fn end(folder: &Folder, arguments: &str, ready: impl Fn() -> bool, delivery: Delivery) {
    let mut command = folder.command(arguments);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let mut tazo = command.process_group(0).spawn().unwrap();
    wait_until(|| ready() && processes_in(folder) > 1);
    let pid = Pid::from_raw(tazo.id().cast_signed());
    match delivery {
        (signal, true) => killpg(pid, signal).unwrap(),
        (signal, false) => kill(pid, signal).unwrap(),
    }
    let status = tazo.wait().unwrap();
    match delivery.0 {
        SIGINT | SIGTERM => assert_eq!(status.code(), Some(3), "{delivery:?}"),
        signal => assert_eq!(status.signal(), Some(signal as i32), "{delivery:?}"),
    }
    wait_until(|| processes_in(folder) == 0);
}

#[test]
fn no_program_under_test_is_left() {
    // `timeout` moves to a process group of its own.
    for program in ["./program", "timeout 600 ./program"] {
        for delivery in deliveries() {
            let folder = Folder::with(&[("spec.puml", &example("coffee/machine.puml"))]);
            folder.script("program", STUBBORN);
            let arguments = format!("conform --spec spec.puml --answer-limit 600s -- {program}");
            let ready = || folder.path("started").exists();
            end(&folder, &arguments, ready, delivery);
        }
    }
}

#[test]
fn no_worker_is_left_and_no_finished_row_is_lost() {
    let arguments = "batch d -q 'E<> false' --results r.jsonl --format json";
    for delivery in deliveries() {
        let folder = Folder::with(&[("d/a.xta", SMALL), ("d/b.xta", &slow())]);
        let ready = || folder.read("r.jsonl").lines().count() == 2;
        end(&folder, arguments, ready, delivery);
        folder.write("d/b.xta", SMALL);
        let ran = folder.run(arguments).exits(0);
        assert_eq!(ran.column("rows", "resumed"), json!([true, false]));
        assert_eq!(ran.json()["complete"], true);
    }
}

#[test]
fn no_reference_is_left_and_its_row_has_not_passed() {
    let arguments = "batch m.xta -q 'E<> P.b' --reference ./tool --results r.jsonl";
    let arguments = format!("{arguments} --junit out.xml --report out.html");
    for delivery in deliveries() {
        let folder = Folder::with(&[("m.xta", SMALL)]);
        folder.script("tool", STUBBORN);
        let ready = || folder.path("started").exists();
        end(&folder, &arguments, ready, delivery);
        assert_eq!(folder.read("r.jsonl").lines().count(), 1);
        if matches!(delivery.0, SIGINT | SIGTERM) {
            assert!(folder.read("out.xml").contains("<error "));
            let summary = "Interrupted, with 1 row unfinished";
            assert!(folder.read("out.html").contains(summary));
        }
    }
}
