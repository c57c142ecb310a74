//! Every command with a stdout that nobody reads, and with paths that it must not or cannot write.

use std::fs;
#[cfg(unix)]
use std::path::PathBuf;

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
        let full = fs::File::create("/dev/full").unwrap();
        let ran = Ran::from(folder.command(arguments).stdout(full).output().unwrap());
        ran.exits(2).complains("cannot write to stdout");
    }
}

#[test]
fn a_path_that_cannot_be_written_is_named() {
    let folder = inputs();
    for arguments in WRITERS {
        let ran = folder.run(&format!("{arguments} m.q/out.html"));
        ran.exits(2).complains("m.q/out.html");
    }
}

#[test]
fn no_output_replaces_the_results_that_a_batch_resumes_from() {
    let folder = inputs();
    folder.run("batch m.xta").exits(0);
    let mut files = fs::read_dir(folder.path("tazo-results")).unwrap();
    let name = files.next().unwrap().unwrap().file_name();
    let results = format!("tazo-results/{}", name.display());
    let before = folder.read(&results);
    let ran = folder.run(&format!("batch m.xta --json {results}"));
    ran.exits(2).complains("is one of the inputs");
    assert_eq!(folder.read(&results), before);
}

#[cfg(unix)]
#[test]
fn no_link_lets_an_output_replace_an_input() {
    let folder = inputs();
    folder.write("words.toml", "");
    folder.write("d/expected.tsv", "model\n../m.xta\n");
    folder.write("skip.tsv", "model\treason\n");
    folder.write(
        "logs/m.log",
        "Verifying formula 1\n -- Formula is satisfied.\n",
    );
    for (arguments, input) in [
        ("verify m.xta --report o.html", "m.xta"),
        ("verify m.xta --report o.html", "m.q"),
        (
            "crud u.puml --settings words.toml --report o.html",
            "words.toml",
        ),
        ("timed u.puml --report o.html", "u.puml"),
        (
            "translate crud u.puml --settings words.toml -o o.html",
            "words.toml",
        ),
        ("translate timed u.puml -o o.html", "u.puml"),
        (
            "conform --spec t.puml#CoffeeMachine --impl m.xta --report o.html",
            "t.puml",
        ),
        ("batch m.xta --report o.html", "m.q"),
        ("batch m.xta --results o.html", "m.xta"),
        ("batch d --json o.html", "d/expected.tsv"),
        ("batch d --junit d/../o.html", "m.xta"),
        ("batch m.xta --except skip.tsv --csv o.html", "skip.tsv"),
        (
            "batch m.xta --reference-log logs --csv o.html",
            "logs/m.log",
        ),
        ("verifyta m.xta m.q -t0 -f o", "m.q"),
    ] {
        let before = folder.read(input);
        for link in [
            std::os::unix::fs::symlink::<PathBuf, PathBuf>,
            fs::hard_link,
        ] {
            let outputs = ["o.html", "o-1"].map(|name| folder.path(name));
            for output in &outputs {
                link(folder.path(input), output.clone()).unwrap();
            }
            let ran = folder.run(arguments).exits(2);
            assert_eq!(ran.complains("is one of the inputs").stdout, "");
            assert_eq!(folder.read(input), before, "{arguments}");
            outputs.iter().try_for_each(fs::remove_file).unwrap();
        }
    }
}

#[test]
fn only_an_export_replaces_a_model() {
    let folder = inputs();
    let xml = example("fischer.xml");
    let models = [
        ("d/a.xta", SMALL),
        ("d/b.xml", &xml),
        ("c.tck", "system:c"),
        ("c.q", "E<> true"),
        ("c.txt", USE_CASE),
    ];
    for (name, text) in models {
        folder.write(name, text);
        for option in ["--junit", "--csv", "--json", "--results"] {
            let ran = folder.run(&format!("batch m.xta d {option} {name}"));
            ran.exits(2).complains("cannot be an output");
            assert_eq!(folder.read(name), text);
        }
    }
    folder.run("translate crud u.puml -o c.txt").exits(2);
    folder.run("translate crud u.puml -o d/b.xml").exits(0);
    assert!(folder.read("d/b.xml").contains("Withdraw"));
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let folder = inputs();
    let ran = folder.run("batch m.xta --results out --json ./out");
    ran.exits(2).complains("another option writes it");
    assert!(!folder.path("out").exists());
}

#[cfg(unix)]
#[test]
fn an_output_is_replaced_in_one_step_behind_its_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = inputs();
    folder.write("d/real.csv", "old");
    fs::set_permissions(folder.path("d/real.csv"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("d/real.csv", folder.path("link.csv")).unwrap();
    folder
        .run("batch m.xta --csv link.csv --json new.json --reference absent")
        .exits(2);
    assert!(!folder.path("new.json").exists());

    let opened_before = fs::File::open(folder.path("d/real.csv")).unwrap();
    folder.run("batch m.xta --csv link.csv").exits(0);
    assert_eq!(std::io::read_to_string(opened_before).unwrap(), "old");
    assert!(folder.read("d/real.csv").contains("E<> P.b"));
    let permissions = folder.path("d/real.csv").metadata().unwrap().permissions();
    assert_eq!(permissions.mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(folder.path("d")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn an_output_may_be_a_stream() {
    let folder = inputs();
    let arguments = "batch m.xta --csv /dev/stdout --junit /dev/stderr --json /dev/null";
    let ran = folder.run(arguments).exits(0);
    ran.prints("\"model\",\"set\"").complains("<testsuites");

    let log = fs::File::create(folder.path("log")).unwrap();
    assert!(
        folder
            .command(arguments)
            .stdout(log)
            .output()
            .unwrap()
            .status
            .success()
    );
    let log = folder.read("log");
    assert!(
        log.starts_with("\"model\"") && log.contains("1 row: "),
        "{log}"
    );
}
