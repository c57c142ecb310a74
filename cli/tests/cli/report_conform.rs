//! What the page of `tazo conform` blames for a failure.

use crate::report::{between, data, page};
use crate::{Folder, example};

/// The coffee machine of the paper, with its environment, a faulty twin and a program.
pub fn paper() -> Folder {
    let folder = Folder::with(&[]);
    for name in [
        "machine.puml",
        "environment.puml",
        "faulty-machine.puml",
        "machine.py",
    ] {
        folder.write(name, example(&format!("coffee/{name}")));
    }
    folder
}

/// A server that thinks, unseen, and replies from one time after a request up to another.
fn server(earliest: u32, latest: u32) -> String {
    format!(
        "chan request, reply; clock x;
        process P() {{
            state idle, thinking {{ x <= 1 }}, busy {{ x <= {latest} }}; init idle;
            trans idle -> thinking {{ sync request?; assign x = 0; }}, thinking -> busy {{}},
                busy -> idle {{ guard x >= {earliest}; sync reply!; }};
        }}
        system P;"
    )
}

/// Writes a server and a slower one, and gives the command that compares them.
pub fn late_server(folder: &Folder) -> String {
    folder.write("spec.xta", server(3, 5));
    folder.write("slow.xta", server(7, 7));
    "conform --spec spec.xta --impl slow.xta".to_owned()
}

/// The first line of what follows the trace, and the number of parts that are lit as forbidding it.
fn blame(folder: &Folder, command: &str) -> (String, usize) {
    let html = page(folder, command);
    let ending = data(&html, "run")[0]["ending"].as_str().unwrap().to_owned();
    let marks = data(&html, "marks")
        .pop()
        .map_or(0, |it| it.as_array().unwrap().len());
    (ending.lines().next().unwrap().to_owned(), marks)
}

/// Writes two activities, each given by its lines between `start` and `stop`, parted by ` / `.
fn activities(specification: &str, implementation: &str) -> Folder {
    let text = |body: &str| {
        format!(
            "@startuml\ntitle M\nstart\n{}\nstop\n@enduml\n",
            body.replace(" / ", "\n")
        )
    };
    Folder::with(&[
        ("s.puml", &text(specification)),
        ("i.puml", &text(implementation)),
    ])
}

const COMPARE: &str = "conform --spec s.puml --impl i.puml";

fn blame_activity(specification: &str, implementation: &str) -> (String, usize) {
    blame(&activities(specification, implementation), COMPARE)
}

#[test]
fn an_early_output_of_automata_is_blamed_on_its_guard_and_a_late_one_on_the_invariant() {
    let folder = Folder::with(&[("hasty.xta", &server(2, 2))]);
    let (words, marks) = blame(&folder, &late_server(&folder));
    assert!(
        words.contains("At time 5, P must leave busy (spec.xta:3:"),
        "{words}"
    );
    assert!(
        words.ends_with("`x <= 5`, with x = 5.") && marks == 1,
        "{words}"
    );
    let (words, marks) = blame(&folder, "conform --spec spec.xta --impl hasty.xta");
    assert!(
        words.starts_with("At time 2, the guard `x >= 3` (spec.xta:5:"),
        "{words}"
    );
    assert!(
        words.ends_with("of reply, with x = 2.") && marks == 1,
        "{words}"
    );
}

#[test]
fn a_wait_of_an_activity_is_blamed_for_an_early_output_and_for_a_missing_one() {
    let after = |time| format!(":Go< / -> x = 0; / :Think; / -> x after {time}; / :Done>");
    let (words, marks) = blame_activity(&after("2.5"), &after("1.5"));
    assert!(
        words.starts_with("At time 3/2, the guard `x after 2.5` (s.puml:7)"),
        "{words}"
    );
    assert!(
        words.ends_with("after a wait of 3/2, stood in the way of Done.") && marks == 1,
        "{words}"
    );
    let (words, marks) = blame_activity(&after("2.5"), &after("9"));
    let due =
        "At time 5/2, the guard `x after 2.5` (s.puml:7) has run out, and `Done` (s.puml:8) is due";
    assert!(words.contains(due) && marks == 2, "{words}");
}

#[test]
fn a_decision_is_blamed_though_other_signals_have_followed_it() {
    let choice = |test| {
        format!(
            "-> n = 2; / :Go< / if ({test}) then (yes) / :Beep> / :Big> / else (no) / :Beep> / :Small> / endif"
        )
    };
    let (words, marks) = blame_activity(&choice("n > 2"), &choice("n > 1"));
    assert!(
        words.contains("the guard `n > 2` of the branch `yes` (s.puml:6)"),
        "{words}"
    );
    assert!(
        words.ends_with("of Big, with M.n = 2.") && marks == 2,
        "{words}"
    );
}

#[test]
fn no_guard_is_blamed_for_an_output_that_none_leads_to() {
    let start = "-> n = 2; / if (n > 2) then (yes) / :Think; / endif / :Go<";
    let (words, marks) = blame_activity(
        &format!("{start} / :A> / :B>"),
        &format!("{start} / :B> / :A>"),
    );
    assert_eq!(
        (&*words, marks),
        ("From where the specification is, B does not come next.", 0)
    );
}

#[test]
fn a_pass_counts_the_edges_of_automata_that_were_covered() {
    let idle = server(3, 5).replace(
        "thinking -> busy {}",
        "thinking -> busy {}, idle -> busy { guard false; }",
    );
    let folder = Folder::with(&[("s.xta", &idle), ("i.xta", &server(4, 4))]);
    let html = page(&folder, "conform --spec s.xta --impl i.xta");
    assert!(between(&html, "<small>", "<")[0].starts_with("3 of 4 edges covered"));
}

#[test]
fn a_wrong_value_is_blamed_on_the_node_that_sends_it() {
    let reply = |value| {
        format!(
            ":Ask(n)< / if (n == 3) then (yes) / :Tell({value})> / else (no) / :Tell(4)> / endif"
        )
    };
    let folder = activities(&reply("n"), &reply("n + 2"));
    let (words, marks) = blame(&folder, COMPARE);
    assert!(
        words.contains("`Tell(n)` (s.puml:6)") && words.ends_with("M.n = 3."),
        "{words}"
    );
    let values = data(&folder.read("page.html"), "run")[0]["values"].to_string();
    assert!(
        marks == 1 && values.contains("Ask(3)") && values.contains("Tell(5)"),
        "{values}"
    );
}

#[test]
fn a_pass_that_is_proven_part_by_part_has_the_coverage_of_its_parts() {
    let branch = |it| format!(":Go{it}< / if (false) then (yes) / :Think; / endif / :Done{it}>");
    let body = format!(
        ":Begin< / fork / {} / end fork / :End>",
        ["A", "B", "C"].map(branch).join(" / fork again / ")
    );
    let html = page(&activities(&body, &body), COMPARE);
    let marks = data(&html, "marks").remove(0);
    let uncovered = marks
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["class"] == "uncovered");
    assert_eq!(uncovered.count(), 6, "{:?}", between(&html, "<small>", "<"));
}

#[test]
fn a_run_within_a_tolerance_is_explained_at_the_times_of_the_specification() {
    let folder = activities(
        ":Go< / -> x = 0; / :Think; / -> x after 10; / :A> / :B>",
        "",
    );
    folder.write("run.log", "0 input Go\n11 output A\n11 output A\n");
    let options = "--log run.log --time-unit 1ms --tolerance 2ms";
    let (words, _) = blame(&folder, &format!("conform --spec s.puml {options}"));
    assert!(!words.starts_with("No run"), "{words}");
}
