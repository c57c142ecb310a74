//! Every command with a stdout that nobody reads, and with paths that cannot be written.

use crate::{Folder, Ran, SMALL, USE_CASE, example};

/// Each with its exit status.
const COMMANDS: &[(&str, i32)] = &[
    ("--help", 0),
    ("verify m.xta -q 'E<> P.c'", 1),
    ("verify m.xta -q 'E<> P.c' --format json", 1),
    ("check m.xta u.puml", 0),
    ("crud u.puml", 1),
    ("timed u.puml", 0),
    ("translate crud u.puml -o out.xml", 0),
    ("translate timed u.puml -o out.xml", 0),
    ("prototype u.puml --output pages", 0),
    ("simulate m.xta", 0),
    ("conform --spec t.puml --impl t.puml", 0),
    ("batch m.xta -q 'E<> P.b' --results r.jsonl", 0),
    ("compare r.jsonl r.jsonl", 0),
    ("verifyta -squ m.xta m.q", 0),
    ("completions bash", 0),
];

/// Each lacks only the path to write.
const WRITERS: &[&str] = &[
    "verify m.xta --report",
    "crud u.puml --report",
    "timed u.puml --report",
    "translate crud u.puml -o",
    "translate timed u.puml -o",
    "conform --spec t.puml --impl t.puml --report",
    "prototype u.puml -o",
    "batch m.xta --report",
    "batch m.xta --results",
    "batch m.xta --json",
    "batch m.xta --csv",
    "batch m.xta --junit",
    "verifyta m.xta m.q -t0 -f",
];

fn inputs() -> Folder {
    Folder::with(&[
        ("m.xta", SMALL),
        ("m.q", "E<> P.b"),
        ("u.puml", USE_CASE),
        ("t.puml", &example("coffee/machine.puml")),
    ])
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let folder = inputs();
    for &(arguments, code) in COMMANDS {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = folder.command(arguments);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(code), "{arguments}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_under_stdout_is_an_error() {
    let folder = inputs();
    let is_printing = |it: &&(&str, i32)| !it.0.contains(" -o ") && it.0 != "--help";
    for (arguments, _) in COMMANDS.iter().filter(is_printing) {
        let full = std::fs::File::create("/dev/full").unwrap();
        let ran = Ran::from(folder.command(arguments).stdout(full).output().unwrap());
        ran.exits(2).complains("cannot write to stdout");
    }
}

#[test]
fn a_path_that_cannot_be_written_is_named() {
    let folder = inputs();
    for arguments in WRITERS {
        let ran = folder.run(&format!("{arguments} m.q/out.html"));
        assert!(matches!(ran.code, Some(1 | 2)), "{arguments}");
        ran.complains("m.q/out.html");
    }
}
