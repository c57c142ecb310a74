//! The pages in headless Chromium. Each test writes some, and `../browser/scenarios.js` uses them.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use crate::batch::manifest;
use crate::report::page;
use crate::{Folder, Ran, USE_CASE, example, names, tazo};

fn play(scenario: &str, folder: &Folder, pages: &[impl AsRef<str>]) {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser/run.js");
    let mut node = Command::new("node");
    node.arg(script)
        .arg(which::which("chromium").unwrap())
        .arg(scenario);
    node.args(pages.iter().map(|name| folder.path(name.as_ref())));
    Ran::from(node.output().unwrap()).exits(0);
}

#[test]
#[ignore = "needs Chromium and `npm install` in cli/tests/browser"]
fn a_trace_is_stepped_through() {
    let model = "chan go; clock x; int n;
        process Client() {
            state idle, asked, done; init idle;
            trans idle -> asked { guard x == 3; sync go!; }, asked -> done { guard x == 5; };
        }
        process Server() {
            state ready, served; init ready; trans ready -> served { sync go?; assign n = 7; };
        }
        system Client, Server;";
    let folder = Folder::with(&[("m.xta", model)]);
    page(
        &folder,
        "verify m.xta -q 'A[] n <= 7' -q 'A[] not Client.done'",
    );
    play("trace", &folder, &["page.html"]);
}

#[test]
#[ignore = "needs Chromium and `npm install` in cli/tests/browser"]
fn a_finding_is_chosen() {
    let folder = Folder::with(&[("u.puml", USE_CASE)]);
    page(&folder, "crud u.puml");
    play("finding", &folder, &["page.html"]);
    play("legible", &folder, &["page.html"]);
}

#[test]
#[ignore = "needs Chromium and `npm install` in cli/tests/browser"]
fn a_run_of_activities_is_stepped_through() {
    let files = ["machine.puml", "environment.puml"];
    let folder = Folder::with(&[]);
    for name in files {
        folder.write(name, example(&format!("coffee/{name}")));
    }
    let query = "E<> CoffeeMachine.final";
    page(&folder, &format!("timed {} -q '{query}'", files.join(" ")));
    play("activities", &folder, &["page.html"]);
    play("legible", &folder, &["page.html"]);
}

#[test]
#[ignore = "needs Chromium and `npm install` in cli/tests/browser"]
fn a_failure_to_conform_is_charted() {
    let folder = Folder::with(&[
        ("s.puml", &example("coffee/machine.puml")),
        ("e.puml", &example("coffee/environment.puml")),
        ("i.puml", &example("coffee/faulty-machine.puml")),
    ]);
    page(&folder, "conform --spec s.puml --env e.puml --impl i.puml");
    play("signals", &folder, &["page.html"]);
    play("legible", &folder, &["page.html"]);
}

#[test]
#[ignore = "needs Chromium and `npm install` in cli/tests/browser"]
fn a_prototype_is_clicked_through() {
    let folder = crate::crud::library();
    folder.run("prototype library.puml -o pages").exits(0);
    play("prototype", &folder, &["pages/index.html"]);
}

#[test]
#[ignore = "needs Chromium and `npm install` in cli/tests/browser"]
fn a_batch_is_sorted_and_plotted() {
    let rows = [
        ["m1499.xta", "E<> false", "not-satisfied"],
        ["m9.xta", "E<> false", "not-satisfied"],
        ["m199.xta", "E<> false", "satisfied"],
    ];
    let folder = Folder::with(&[("list.tsv", &manifest(&rows))]);
    for last in [9, 199, 1499] {
        // Each state has a choice, and so is stored.
        let edges = format!("s -> s {{ guard n < {last}; assign n++; }}, -> s {{ assign n = 0; }}");
        let model = format!("int n; process P() {{ state s; init s; trans {edges}; }} system P;");
        folder.write(&format!("m{last}.xta"), model);
    }
    std::os::unix::fs::symlink(tazo(), folder.path("verifyta")).unwrap();
    page(
        &folder,
        "batch list.tsv --reduce none --reference ./verifyta",
    );
    play("table", &folder, &["page.html"]);
    play("legible", &folder, &["page.html"]);
}

#[test]
#[ignore = "needs Chromium and `npm install` in cli/tests/browser"]
fn no_label_of_an_example_overlaps_another() {
    let folder = Folder::with(&[]);
    let examples = [
        "train-gate.xml",
        "fischer.xml",
        "fischer.tck",
        "fischer-faulty.xta",
        "csma-cd.xta",
        "fddi.xta",
    ];
    let pages = examples.map(|name| {
        folder.write(name, example(name));
        let html = page(&folder, &format!("verify {name} -q 'E<> true'"));
        folder.write(&format!("{name}.html"), html);
        format!("{name}.html")
    });
    play("legible", &folder, &pages);
    let pages = ["library", "faulty"].map(|name| {
        folder.write("u.puml", example(&format!("library/{name}.puml")));
        folder.write(&format!("{name}.html"), page(&folder, "crud u.puml"));
        format!("{name}.html")
    });
    play("legible", &folder, &pages);
}

#[test]
#[ignore = "needs Chromium and `npm install` in cli/tests/browser"]
fn names_are_shown_as_text() {
    let (folder, pages) = names::pages();
    play("names", &folder, &pages);
}
