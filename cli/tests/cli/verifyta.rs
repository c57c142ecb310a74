//! UPPAAL's command line.

use crate::batch::saved;
use crate::{Folder, Ran, SMALL};

fn models() -> Folder {
    Folder::with(&[
        ("m.xta", &SMALL.replace("x > 1 && x < 2", "x == 2")),
        ("m.q", "// Reach b.\nE<> P.b\n"),
        ("s.xml", &saved("failure")),
    ])
}

#[test]
fn verdicts_are_in_uppaals_words_and_leave_the_status_at_zero() {
    let ran = models().run("verifyta -sq s.xml -S2 -C -H 27 -o0").exits(0);
    let expected = "
Verifying formula 1 at /nta/queries/query[2]/formula
 -- Formula is satisfied.

Verifying formula 2 at /nta/queries/query[3]/formula
 -- Formula is NOT satisfied.
";
    assert_eq!((&*ran.stdout, &*ran.stderr), (expected, ""));
    (models().run("verifyta -u s.xml").exits(0))
        .prints("Options for the verification:\n  Generating no trace\n")
        .prints(" -- States stored : 1 states\n -- States explored : 1 states\n -- CPU user");
}

#[test]
fn a_trace_is_printed_or_written() {
    let folder = models();
    let expected = "Verifying formula 1 at m.q:2
 -- Formula is satisfied.
 -- Showing witness trace:

State:
( P.a )
P.x=0 n=0

Delay: 2

State:
( P.a )
P.x=2 n=0

Transition:
  P.a->P.b { x == 2, tau, n = N }

State:
( P.b )
P.x=2 n=1
";
    folder.run("verifyta -t 1 m.xta m.q").prints(expected);
    let ran = folder.run("verifyta m.xta m.q -f out -t1").exits(0);
    ran.prints(" -- Writing witness trace to out-1\n");
    let xtr = folder.read("out-1").replace('\n', "|");
    let same_clocks = "1 2 0|.|2 1 0|.|";
    let first = format!("0 |.|0 1 0|.|1 0 4|.|0 2 0|.|2 0 4|.|{same_clocks}.|0 |.|");
    let second = format!("1 |.|0 1 -4|.|1 0 4|.|0 2 -4|.|2 0 4|.|{same_clocks}.|1 |.|");
    assert_eq!(xtr, format!("{first}{second}0 0 ; .|.|"));
}

#[test]
fn bounds_follow_their_verdict() {
    let folder = models();
    folder.write("sup.q", "sup: n\ninf{P.b}: P.x");
    (folder.run("verifyta m.xta sup.q").exits(0))
        .prints("satisfied.\nsup:\nn <= 1\n")
        .prints("satisfied.\ninf:\nP.x >= 2\n");
}

#[test]
fn errors_name_the_element() {
    let folder = models();
    folder.write("bad.xml", saved("").replace("system P;", "\nsystem Q;"));
    let ran = folder.run("verifyta bad.xml").exits(2);
    ran.complains("bad.xml:/nta/system:2: [error] ");
    folder.write("bad.q", "\nE<> P.z");
    let ran = folder.run("verifyta m.xta bad.q").exits(2);
    ran.complains("bad.q:2: [error] ");
}

#[test]
fn flags_that_cannot_change_a_symbolic_answer_change_nothing() {
    let folder = models();
    let plain = folder.run("verifyta -q m.xta m.q").exits(0);
    for flags in [
        "--nosummary -ACTUZyY -C -H27 -n 1 -S 2 -S1 --state-representation=3",
        "-q --nosummary --hashtable-size 32 --extrapolation=2 --key 0a-1b --key=K",
        "-q --alpha 1e-3 --beta=.05 --epsilon 0.01 -a0.1 -B 0.1 -E 0.1 -D0.5",
        "-q --good-runs 5 --total-runs 9 --learning-method -1 --max-iterations 3",
        "-q -X prefix -f prefix --seed 18446744073709551615 --search-order 4",
    ] {
        for arguments in [format!("{flags} m.xta m.q"), format!("m.xta {flags} m.q")] {
            let ran = folder.run(&format!("verifyta {arguments}")).exits(0);
            assert_eq!((&ran.stdout, &*ran.stderr), (&plain.stdout, ""), "{flags}");
        }
    }
    let ran = folder.run("verifyta -t0 -X prefix m.xta m.q").exits(0);
    ran.prints("P.a->P.b").complains("-X writes no file");
    let ran = folder.run("verifyta --alhpa 0.1 m.xta m.q").exits(2);
    ran.complains("--alhpa");
}

#[test]
fn one_query_is_chosen_by_its_index_and_keeps_its_number() {
    let folder = models();
    folder.write("three.q", "E<> P.z\n// Holds.\nE<> P.b\nE<> P.c");
    let run = |flags: &str| folder.run(&format!("verifyta -q m.xta three.q {flags}"));
    let expected = "\nVerifying formula 3 at three.q:4\n -- Formula is NOT satisfied.\n";
    assert_eq!(run("--query-index 2").exits(0).stdout, expected);
    run("--query-index=1 -t0 -f out").exits(0);
    assert!(folder.path("out-2").exists() && !folder.path("out-1").exists());
    run("--query-index 3").exits(2).complains("there are 3");
}

#[test]
fn as_version_4_traces_go_to_stderr() {
    let folder = models();
    folder.write("two.q", "E<> P.b\nA[] P.a");
    let by_flag = folder.run("verifyta -q -t0 m.xta two.q --uppaal-version 4");
    let mut command = folder.command("verifyta -q -t0 m.xta two.q");
    let by_variable = command.env("TAZO_UPPAAL_VERSION", "4").output().unwrap();
    for ran in [by_flag, by_variable.into()] {
        assert!(!ran.stdout.contains("State:"), "{}", ran.stdout);
        let step = "\nTransitions:\n  P.a->P.b { x == 2, tau, n = N }\n";
        assert_eq!(ran.stderr.matches(step).count(), 2, "{}", ran.stderr);
        (ran.exits(0)
            .prints("is satisfied.\nShowing example trace.\n"))
        .prints("NOT satisfied.\nShowing counter example.\n");
    }
    (folder.run("verifyta -v --uppaal-version 4")).prints(" UPPAAL 4.");
}

#[cfg(unix)]
#[test]
fn a_link_of_that_name_acts_as_verifyta() {
    let folder = models();
    std::os::unix::fs::symlink(crate::tazo(), folder.path("verifyta")).unwrap();
    let mut link = std::process::Command::new(folder.path("verifyta"));
    let ran = Ran::from(link.arg("-v").output().unwrap()).exits(0);
    ran.prints("tazo ").prints(" UPPAAL 5.");
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_is_no_success() {
    use std::io::{BufRead, BufReader};

    let queries = "E<> P.s\nE<> false\n";
    let folder = Folder::with(&[("m.xta", &crate::slow()), ("m.q", queries)]);
    let mut child = folder.command("verifyta m.xta m.q").spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("Formula is satisfied")));
    crate::interrupt(child).exits(3);
    assert!(lines.any(|line| line.unwrap().contains("Formula MAY be satisfied")));
}
