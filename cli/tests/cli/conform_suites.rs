//! Suites: writing them, running them, reporting them, and keeping failures in them.
#![cfg(unix)]

use serde_json::json;

use crate::Folder;
use crate::conform::{coffee, fails};
use crate::conform_data::looping;

const STORED: &str = include_str!("released/version-1.suite");

/// Says at once what it is asked, but `$1` for 3. With `$2` it takes no rest of 1/2 after an answer.
const ECHO: &str = r#"due= rests=
while read -r order argument; do
    case $order/$due/$argument in
        input//*) [ -n "$rests" ] || due=${argument#Ask} ;;
        "wait/(3)/"*) due= rests=yes; echo "output Say($1) 0" ;;
        wait//0 | wait//1/4 | wait//1/8 | wait//3/8) echo quiet ;;
        wait//*) rests=; echo quiet ;;
        wait/*) echo "output Say$due 0"; due= rests=yes ;;
    esac
    [ -z "$2" ] || rests=
done"#;

fn echo() -> Folder {
    let specification = looping("Echo", ":Ask(n)< | :Say(n)> | -> after 1/2; | :rested;");
    Folder::with(&[
        ("s.puml", &specification),
        ("p.sh", ECHO),
        ("stored.suite", STORED),
    ])
}

const CONFORM: &str = "conform --spec s.puml --answer-limit 600s";

#[test]
fn a_suite_of_version_1_is_run_and_reported() {
    let folder = echo();
    let run = |arguments: &str| {
        folder.run(&format!(
            "{CONFORM} --suite stored.suite --junit out.xml --format json -- sh p.sh {arguments}"
        ))
    };
    assert_eq!(
        run("3").exits(0).column("cases", "name"),
        json!(["cover 1", "a name of one's own"])
    );
    assert!(
        folder
            .read("out.xml")
            .contains(r#"<testsuite name="stored.suite" tests="2" failures="0""#)
    );
    assert_eq!(
        fails(run("'<4&'"), "wrong", "0").column("cases", "verdict"),
        json!(["fail", "pass"])
    );
    assert!(
        folder
            .read("out.xml")
            .contains(r#"<failure message="the output Say(&lt;4&amp;) at time 0"#)
    );
    assert_eq!(
        fails(run("3 restless"), "wrong", "1/4").column("cases", "verdict"),
        json!(["pass", "fail"])
    );
}

#[test]
fn a_faulty_suite_is_refused_at_its_line_and_never_overwritten() {
    let folder = echo();
    for (text, complaint) in [
        (
            "tazo-suite 2\n",
            "bad.suite:1: error: this suite has version `2`",
        ),
        ("my notes\n", "bad.suite:1: error: this is no suite"),
        (
            "tazo-suite 1\ninput Ask(1)\n",
            "bad.suite:2: error: a step comes after",
        ),
        (
            "tazo-suite 1\ntest a\n  wait soon\n",
            "bad.suite:3: error: `soon` is no time",
        ),
    ] {
        folder.write("bad.suite", text);
        for options in ["--suite bad.suite -- sh p.sh 3", "--write-suite bad.suite"] {
            folder
                .run(&format!("{CONFORM} {options}"))
                .exits(2)
                .complains(complaint);
        }
        assert_eq!(folder.read("bad.suite"), text);
    }
    folder.write("bad.suite", "tazo-suite 1\n");
    folder
        .run(&format!("{CONFORM} --suite bad.suite -- true"))
        .exits(2)
        .complains("no test");
}

#[test]
fn a_written_suite_has_both_sides_of_a_boundary_and_tells_what_it_lacks() {
    let folder = coffee();
    let write = |options: &str| {
        let ran = folder.run(&format!(
            "conform --spec machine.puml --write-suite m.suite --format json {options}"
        ));
        (
            ran.exits(0).json()["suite"]["uncovered"].clone(),
            folder.read("m.suite"),
        )
    };
    let (uncovered, text) = write("");
    assert_eq!(uncovered, json!([]));
    assert!(
        text.contains("wait 40\n  input GetCoffee\n  output WeakCoffee"),
        "{text}"
    );
    assert!(
        text.contains("wait 321/8\n  input GetCoffee\n  output StrongCoffee"),
        "{text}"
    );
    assert_eq!(write("").1, text);
    (folder.run("conform --spec machine.puml --write-suite /dev/stdout")).prints(&text);
    assert_eq!(write("--env environment.puml").0[0]["to"], "StrongCoffee");
    folder.write(
        "e.puml",
        folder
            .read("environment.puml")
            .replace("after 40", "after 0..30"),
    );
    let uncovered = write("--env e.puml").0;
    assert_eq!(
        uncovered.as_array().unwrap().last().unwrap()["boundary"],
        "CoffeeMachine.x <= 40"
    );
}

#[test]
fn a_failure_is_shrunk_and_kept_through_a_new_cover() {
    let folder = echo();
    folder.write(
        "s.puml",
        looping("Echo", ":Ask(n)< | :Say(n)>") + "@startuml\nclass Ask {\nn : 0..40\n}\n@enduml",
    );
    let run = |options: &str, three: u8| {
        folder.run(&format!(
            "{CONFORM} --format json {options} -- sh p.sh {three} restless"
        ))
    };
    let long = run("--shrink-runs 0", 4).exits(1).json();
    assert!(long["trace"]["steps"].as_array().unwrap().len() > 4);
    for _ in 0..2 {
        let result = fails(run("--save-failure kept.suite", 4), "wrong", "0").json();
        let test =
            "test failure 1\n  # the output Say(4) at time 0 is not allowed\n  input Ask(3)\n";
        assert_eq!(result["test"], test);
        assert_eq!(folder.read("kept.suite"), format!("tazo-suite 1\n\n{test}"));
    }
    run("--suite kept.suite", 4).exits(1);
    run("--suite kept.suite", 3).exits(0);
    folder
        .run("conform --spec s.puml --write-suite kept.suite")
        .exits(0);
    assert!(
        ["test cover 1\n", "test failure 1\n  # the output"]
            .iter()
            .all(|it| folder.read("kept.suite").contains(it))
    );
    run("--suite kept.suite", 3).exits(0);
}
