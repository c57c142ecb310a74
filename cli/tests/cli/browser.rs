//! The pages in headless Chromium and Firefox. Each test writes some, with the JSON of the same
//! run, and the scenarios in `../browser/scenarios` hold one against the other.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use crate::report::{mismatched_batch, repeating_command};
use crate::report_conform::{late_server, paper};
use crate::{Folder, Ran, example, names};

/// Writes `NAME.html` and `NAME.json`, whatever the verdicts.
fn write_page(folder: &Folder, name: &str, command: &str) {
    let (subcommand, rest) = command.split_once(' ').unwrap();
    let ran = folder.run(&format!(
        "{subcommand} --report {name}.html --format json {rest}"
    ));
    assert!(matches!(ran.code, Some(0 | 1)), "{}", ran.stderr);
    folder.write(&format!("{name}.json"), ran.stdout);
}

/// Plays each scenario on the page of that name.
fn play(folder: &Folder, plays: &[(&str, &str)]) {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser/run.js");
    let play = |(scenario, page): &(_, _)| {
        format!(
            "{scenario}={}",
            folder.path(&format!("{page}.html")).display()
        )
    };
    let mut node = Command::new("node");
    Ran::from(
        node.arg(script)
            .args(plays.iter().map(play))
            .output()
            .unwrap(),
    )
    .exits(0);
}

#[test]
#[ignore = "needs the browsers, and `npm install` in cli/tests/browser"]
fn each_step_of_a_trace_is_that_of_the_json() {
    // A broadcast to more processes than have columns, a stopwatch, fractions and a loop.
    let model = "broadcast chan go; clock x, watch; int n;
        process Client() {
            state idle, asked { watch' == 0 && x <= 5 }, done; init idle;
            trans idle -> asked { guard x > 2 && x < 3; sync go!; }, asked -> done { guard x == 5; };
        }
        process Server(const int[1, 7] i) {
            state ready, served; init ready; trans ready -> served { sync go?; assign n += i; };
        }
        system Client, Server;";
    let looping = "const int N = 1; int n; process P() { clock x; state s { x <= 1 }; init s;
        trans s -> s { guard x == 1; assign x = 0, n = (n + 1) % N; }; } system P;";
    let folder = Folder::with(&[("m.xta", model), ("loop.xta", looping)]);
    write_page(
        &folder,
        "m",
        "verify m.xta -q 'A[] n >= 0' -q 'E<> Client.done'",
    );
    write_page(
        &folder,
        "sweep",
        "verify loop.xta --set N=2..3 -q 'E[] true'",
    );
    play(
        &folder,
        &[
            ("everyStep", "m"),
            ("everyStep", "sweep"),
            ("tallChart", "m"),
        ],
    );
}

#[test]
#[ignore = "needs the browsers, and `npm install` in cli/tests/browser"]
fn a_large_trace_is_followed_and_searched() {
    let folder = Folder::with(&[("ring.xta", &example("../benches/ring.xta"))]);
    let options = "--set N=100 --set STEPS=600 -q 'E<> passes == STEPS'";
    write_page(&folder, "ring", &format!("verify ring.xta {options}"));
    play(&folder, &[("largeTrace", "ring"), ("zoom", "ring")]);
}

#[test]
#[ignore = "needs the browsers, and `npm install` in cli/tests/browser"]
fn findings_readings_and_paths_are_those_of_the_json() {
    let folder = paper();
    let vague = "@startuml\ntitle Tidy up\nstart\nif (raining?) then (yes)\n:polish the shelves;\nendif\nstop\n@enduml\n";
    folder.write("u.puml", example("library/faulty.puml") + vague);
    write_page(&folder, "crud", "crud u.puml");
    let query = "-q 'E<> CoffeeMachine.final'";
    write_page(
        &folder,
        "timed",
        &format!("timed machine.puml environment.puml {query}"),
    );
    let crud = ["findings", "readings", "legible"].map(|it| (it, "crud"));
    play(
        &folder,
        &[&crud[..], &[("timedRun", "timed"), ("legible", "timed")]].concat(),
    );
}

#[test]
#[ignore = "needs the browsers, and `npm install` in cli/tests/browser"]
fn conformance_lights_the_specification() {
    let folder = paper();
    let conform = "conform --spec machine.puml --env environment.puml";
    write_page(
        &folder,
        "wrong",
        &format!("{conform} --impl faulty-machine.puml"),
    );
    write_page(
        &folder,
        "checked",
        &format!("{conform} --impl machine.puml"),
    );
    write_page(
        &folder,
        "tested",
        &format!("{conform} --tests 2 --answer-limit 900s -- python3 machine.py"),
    );
    write_page(&folder, "late", &late_server(&folder));
    let plays = [
        ("wrongOutput", "wrong"),
        ("legible", "wrong"),
        ("lateOutput", "late"),
        ("coverage", "checked"),
        ("coverage", "tested"),
    ];
    play(&folder, &plays);
}

#[test]
#[ignore = "needs the browsers, and `npm install` in cli/tests/browser"]
fn a_prototype_is_clicked_through() {
    let folder = crate::crud::library();
    folder.run("prototype library.puml -o pages").exits(0);
    play(&folder, &[("library", "pages/index")]);
}

#[test]
#[ignore = "needs the browsers, and `npm install` in cli/tests/browser"]
fn a_mismatch_leads_to_its_evidence() {
    let (folder, command) = mismatched_batch();
    write_page(&folder, "batch", command);
    let repeated = repeating_command(&folder.read("batch.html"));
    folder.write(
        "alone.json",
        folder.run(&format!("{repeated} --format json")).stdout,
    );
    play(&folder, &[("evidence", "batch"), ("legible", "batch")]);
}

#[test]
#[ignore = "needs the browsers, and `npm install` in cli/tests/browser"]
fn no_label_of_an_example_overlaps_another() {
    let folder = Folder::with(&[("library.puml", &example("library/library.puml"))]);
    write_page(&folder, "library", "crud library.puml");
    let examples = [
        "train-gate.xml",
        "fischer.xml",
        "fischer.tck",
        "fischer-faulty.xta",
        "csma-cd.xta",
        "fddi.xta",
    ];
    for name in examples {
        folder.write(name, example(name));
        write_page(&folder, name, &format!("verify {name} -q 'E<> true'"));
    }
    let pages = examples.into_iter().chain(["library"]);
    play(&folder, &Vec::from_iter(pages.map(|it| ("legible", it))));
}

#[test]
#[ignore = "needs the browsers, and `npm install` in cli/tests/browser"]
fn names_are_shown_as_text() {
    let (folder, pages) = names::pages();
    let pages = pages
        .iter()
        .map(|it| ("names", it.trim_end_matches(".html")));
    play(&folder, &Vec::from_iter(pages));
}
