//! The limits and Ctrl-C, in each phase of the work. Without them, no model here would end.

use crate::{AMPLE, Folder, HUGE, SMALL};

/// `spin` takes as long as one evaluation may, and any number of evaluations take longer.
const SPIN: &str =
    "int spin(int k) { for (i : int[0, 9000]) for (j : int[0, 9000]) k = (k + j) % 7; return k; }";

fn with_edge(declarations: &str, labels: &str) -> String {
    format!(
        "{declarations} process P() {{ state a; init a; trans a -> a {{ {labels} }}; }} system P;"
    )
}

/// A model that is slow to read.
fn slow_constants() -> String {
    let constants: String = (0..5000)
        .map(|i| format!("const int c{i} = spin({i});"))
        .collect();
    with_edge(&format!("{SPIN} {constants}"), "")
}

#[track_caller]
fn stops(model: &str, options: &str, stop: &str) {
    let folder = Folder::with(&[("m.xta", model)]);
    let ran = folder.run(&format!("verify m.xta --format json {options}"));
    assert_eq!(ran.exits(3).column("queries", "stopped")[0], stop);
}

#[test]
fn the_time_limit_holds_in_constants_guards_and_one_enormous_successor() {
    let looping = with_edge(
        &format!("int n; {SPIN}"),
        "select i : int[0, 5000]; guard spin(n + i) >= 0; assign n = 1;",
    );
    let broadcast = "broadcast chan go; int n[60];
        process S() { state a; init a; trans a -> a { sync go!; }; }
        process R(const int[0, 59] i) { state a; init a; trans
            a -> a { sync go?; assign n[i] = 0; }, a -> a { sync go?; assign n[i] = 1; }; }
        system S, R;";
    let limits = "--time-limit 0.1 --reduce none";
    for model in [&slow_constants(), &looping, broadcast] {
        stops(model, &format!("-q 'E<> false' {limits}"), "time-limit");
    }
    stops(&looping, &format!("-q 'A<> false' {limits}"), "time-limit");
    let query: String = (0..5000).map(|i| format!(" + spin({i})")).collect();
    let query = format!("-q 'E<> n{query} < 0' {limits}");
    stops(&looping, &query, "time-limit");
}

#[test]
fn the_memory_limit_holds_in_reading_and_in_one_zone() {
    let wide = with_edge("int a[1900000];", "");
    stops(&wide, "-q 'E<> false' --memory-limit 40M", "memory-limit");
    let clocks = "process P(const int[1, 6000] i) { clock x; state a { x <= i }; init a;
        trans a -> a { guard x >= 1; assign x = 0; }; } system P;";
    stops(
        clocks,
        "-q 'E<> false' --memory-limit 80M --reduce none",
        "memory-limit",
    );
}

#[test]
fn every_command_says_that_a_limit_ended_its_reading() {
    let folder = Folder::with(&[("m.xta", &slow_constants())]);
    for command in ["simulate m.xta", "conform --spec m.xta --impl m.xta"] {
        let ran = folder.run(&format!("{command} --time-limit 0 --format json"));
        let ran = ran.exits(3).complains("unknown: the time limit");
        assert_eq!(ran.json()["stopped"], "time-limit");
    }
}

#[test]
fn a_simulation_too_long_to_print_shows_its_start() {
    let folder = Folder::with(&[("m.xta", &with_edge("int idle[3000];", ""))]);
    let ran = folder.run("simulate m.xta --steps 1000000 --memory-limit 120M --format json");
    let document = ran.exits(3).json();
    assert_eq!(document["trace"]["steps"].as_array().unwrap().len(), 100);
    assert!(
        document["reason"]
            .as_str()
            .unwrap()
            .contains("memory limit")
    );
}

#[test]
fn a_sweep_stops_at_the_first_point_that_it_has_no_time_for() {
    let folder = Folder::with(&[("m.xta", SMALL)]);
    let ran = folder.run("verify m.xta -q 'E<> P.c' --set N=1..30000 --time-limit 0 --format json");
    let ran = ran
        .exits(3)
        .complains("the time limit was reached before N=2");
    assert_eq!(ran.column("queries", "stopped")[1], "time-limit");
    assert_eq!(ran.json()["queries"].as_array().unwrap().len(), 2);
}

#[test]
fn an_invalid_evaluation_is_told_without_a_trace_that_does_not_fit() {
    // Each state of the trace holds the whole array, and no stored state does.
    let model = with_edge("int[0, 20000] n; int idle[4000];", "assign n++;");
    let folder = Folder::with(&[("m.xta", &model)]);
    let verify = "verify m.xta -q 'A[] n >= 0' --memory-limit 150M --reduce none";
    let ran = folder.run(verify).exits(2).prints("in `n++`");
    ran.prints("no trace: it does not fit");
    let ran = folder.run(&format!("{verify} --format json")).exits(2);
    assert_eq!(ran.column("queries", "trace_omitted")[0], true);
}

#[test]
fn a_limit_in_a_search_still_leaves_room_for_the_traces_before_it() {
    let folder = Folder::with(&[("m.xta", HUGE)]);
    let verify = "verify m.xta -q 'E<> a[0] > 0' -q 'A[] true' --trace some";
    let ran = folder.run(&format!("{verify} --time-limit {AMPLE}"));
    ran.exits(3).prints("Witness").prints("the time limit");
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_ends_the_reading_of_a_model() {
    let folder = Folder::with(&[("m.xta", &slow_constants())]);
    let child = folder
        .command("verify m.xta -q 'E<> true'")
        .spawn()
        .unwrap();
    // The handler is in place once the watchdog and the reader have joined the first two threads.
    let threads = format!("/proc/{}/task", child.id());
    crate::wait_until(|| std::fs::read_dir(&threads).unwrap().count() >= 4);
    crate::interrupt(child).exits(3).prints("was interrupted");
}
