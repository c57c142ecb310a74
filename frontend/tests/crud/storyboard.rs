//! The screens of a prototype.

use tazo_frontend::uml::crud::{Choice, Destination, Screen, Settings, UseCases};

use crate::diagrams;

/// Each screen as `title: choice > next title, ...`.
fn screens(bodies: &[&str]) -> Vec<String> {
    let (diagrams, settings) = (diagrams(bodies), Settings::default());
    let board = UseCases::new(&diagrams, &settings).unwrap().storyboard();
    let choice = |choice: &Choice| match &choice.destination {
        Destination::Screen(next) => {
            format!("{} > {}", choice.text, board.screens[*next].node.title())
        }
        Destination::End(post) => format!("{} > end {}", choice.text, post.len()),
    };
    let screen = |screen: &Screen| {
        let choices = Vec::from_iter(screen.choices.iter().map(choice));
        format!("{}:{}", screen.node.title(), choices.join(", "))
    };
    board.screens.iter().map(screen).collect()
}

#[test]
fn each_branch_is_a_choice_and_a_second_decision_has_its_own_screen() {
    let body = "|User| / :ask; / |System| / :get a; / if (found?) then (yes) / if (paid?) then (yes) / stop / \
                note right: post: Paid / endif / else (no) / |Interaction| / :regret; / endif / stop";
    let expected = [
        "ask:yes > paid?, no > regret",
        "paid?:yes > end 1, else > end 0",
        "regret: > end 0",
    ];
    assert_eq!(screens(&[body]), expected);
}

#[test]
fn parallel_branches_and_calls_come_in_turn() {
    let main = "title Main / fork / :Sub; <<procedure>> / fork again / :c; / end fork / :d; / stop";
    let sub = "title Sub / fork / :a; / fork again / :b; / end fork / stop";
    assert_eq!(
        screens(&[main, sub]),
        ["a: > b", "b: > c", "c: > d", "d: > end 0"]
    );
}

#[test]
fn an_endless_loop_of_the_system_comes_to_a_screen() {
    let screens = screens(&["|User| / :go; / |System| / label top / :spin; / goto top"]);
    assert!(
        screens.len() <= 3 && screens[0].starts_with("go: > "),
        "{screens:?}"
    );
    assert!(
        !screens.iter().any(|it| it.contains("> end")),
        "{screens:?}"
    );
}
