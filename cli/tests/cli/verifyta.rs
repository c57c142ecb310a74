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
    folder.run("verifyta -X t s.xml").exits(2).complains("XML");
}

#[cfg(unix)]
#[test]
fn a_link_of_that_name_acts_as_verifyta() {
    let folder = models();
    std::os::unix::fs::symlink(crate::TAZO, folder.path("verifyta")).unwrap();
    let mut link = std::process::Command::new(folder.path("verifyta"));
    let ran = Ran::from(link.arg("-v").output().unwrap()).exits(0);
    ran.prints("tazo ").prints(" UPPAAL 5.");
}
