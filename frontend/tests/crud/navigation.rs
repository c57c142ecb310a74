//! The labels between use cases.

use tazo_frontend::uml::crud::Settings;

use crate::{check, diagrams, findings};

const JOIN: &str =
    "title Join / start / :create member; / stop / note right: post: member is bound, Joined";
const EDIT: &str = "title Edit / start / note right: pre: member is bound / :update member; / stop";
const FAREWELL: &str =
    "title Farewell / start / note right: pre: Joined, not member is bound / :create card; / stop";
const LEAVE: &str =
    "title Leave / start / note right: pre: member is bound / :delete member; / stop";

#[test]
fn a_use_case_must_say_that_it_removes_what_another_relies_on() {
    assert_eq!(findings(&[LEAVE, JOIN, EDIT]), "postcondition@6");
    let says_so = format!("{LEAVE} / note right: post: not member is bound");
    assert_eq!(findings(&[&says_so, JOIN, EDIT]), "");
}

#[test]
fn labels_are_lost_at_an_end_without_a_final_node() {
    for end in ["", " / detach"] {
        let leave = LEAVE.replace(" / stop", end);
        assert_eq!(findings(&[&leave, JOIN, EDIT]), "postcondition@5");
        assert_eq!(findings(&[FAREWELL, JOIN, &leave]), "");
    }
    let forks = LEAVE.replace("stop", "fork / :a; / fork again / :b; / end fork");
    let doubts = check(&diagrams(&[&forks, JOIN, EDIT]), &Settings::default()).doubts;
    assert!(doubts[0].message.contains("final node"), "{doubts:?}");
}

#[test]
fn a_label_is_lost_with_the_state_that_it_names() {
    assert_eq!(findings(&[FAREWELL, JOIN]), "unreachable@3");
    assert_eq!(findings(&[FAREWELL, JOIN, LEAVE]), "");
}

#[test]
fn that_an_object_exists_needs_no_use_case_to_grant_it() {
    let body =
        "start / note right: Precondition: the user must exist / :delete user; / :update user;";
    assert_eq!(findings(&[body]), "violation@5");
}

#[test]
fn a_long_chain_gives_just_the_way_to_its_finding() {
    let link = |it: usize| {
        format!(
            "title U{it} / start / note right: pre: L{it} / stop / note right: post: L{}, not L{it}",
            it + 1
        )
    };
    let mut bodies = Vec::from_iter((0..200).rev().map(link));
    bodies.extend(
        [
            "title First / start / stop / note right: post: L0",
            "title Aside / start / stop / note right: post: Unused",
            "title Last / start / note right: pre: L200 / :update book;",
            "title Never / start / note right: pre: L201 / :update book;",
        ]
        .map(String::from),
    );
    let diagrams = diagrams(&Vec::from_iter(bodies.iter().map(String::as_str)));
    let outcome = check(&diagrams, &Settings::default());
    assert_eq!((outcome.findings.len(), outcome.never_started), (2, 1));
    let mut way = Vec::from_iter(outcome.findings[0].trace.iter().map(|it| it.activity));
    way.dedup();
    assert_eq!(
        way,
        Vec::from_iter([200].into_iter().chain((0..200).rev()).chain([202]))
    );
}
