//! The screens of a prototype.

use tazo_frontend::uml::crud::{Choice, Destination, Form, Screen, Settings, UseCases};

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

/// The screens that have forms, as `title: object[attributes]`, with `?` after what is filled in.
fn forms(bodies: &[&str]) -> Vec<String> {
    let classes = "class Book { / title / year / } / class BookClub { / name / }";
    let (diagrams, settings) = (
        diagrams(&[&[classes], bodies].concat()),
        Settings::default(),
    );
    let board = UseCases::new(&diagrams, &settings).unwrap().storyboard();
    let form = |it: &Form| {
        let mark = if it.is_input { "?" } else { "" };
        format!("{}[{}]{mark}", it.object, it.only.join(" "))
    };
    let screen = |screen: &Screen| {
        let forms = Vec::from_iter(screen.forms.iter().map(form));
        format!("{}: {}", screen.node.title(), forms.join(" "))
    };
    (board
        .screens
        .iter()
        .filter(|it| !it.forms.is_empty())
        .map(screen))
    .collect()
}

#[test]
fn a_branch_that_the_way_rules_out_is_not_offered() {
    let body = "|User| / :ask; / |System| / :get a; / if (a found?) then (yes) / :update a; / endif / \
                |User| / :wait; / |System| / if () then (a is bound) / :delete a; / endif / \
                |User| / :leave; / stop";
    let expected = [
        "ask:yes > wait, else > wait",
        "wait:a is bound > leave",
        "wait:else > leave",
        "leave: > end 0",
    ];
    assert_eq!(screens(&[body]), expected);
}

#[test]
fn many_objects_do_not_multiply_the_screens() {
    let round = |it| format!(":get a{it}; / if (a{it} found?) then (yes) / :update a{it}; / endif");
    let body = Vec::from_iter((0..40).map(round)).join(" / ") + " / stop";
    assert_eq!(screens(&[&body]).len(), 80);
}

#[test]
fn an_object_is_shown_where_it_is_the_topic_and_may_exist() {
    let body = "|System| / :get book; / |Interaction| / if (book found?) then (yes) / \
                :show the book to the book club; / :say that the book is ready; / \
                :display the title of the book; / else (no) / :show \"no such book\"; / \
                :present the book; / :list the book clubs; / endif / stop";
    let expected = [
        "show the book to the book club: book[]",
        "display the title of the book: book[title]",
        "list the book clubs: BookClub[]",
    ];
    assert_eq!(forms(&[body]), expected);
}

#[test]
fn a_person_fills_in_what_the_step_names_or_what_is_stored_next() {
    let body = "|User| / :enter the book number; / :type a title; / :click the book; / \
                :fill in the details; / |System| / :create book; / stop";
    let expected = [
        "enter the book number: book[number]?",
        "type a title: book[title]?",
        "fill in the details: book[]?",
    ];
    assert_eq!(forms(&[body]), expected);
    let alone = [":create book; / :read book; / stop"];
    assert_eq!(forms(&alone), ["create book: book[]?", "read book: book[]"]);
}
