//! How words and arrows are read.

use tazo_frontend::DiagnosticKind;
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::crud::{Reading, Settings, UseCases};

use crate::{check, diagrams, findings, findings_with};

const WORDS: &str = include_str!("../../../models/library/words.toml");

fn readings(settings: &Settings, body: &str) -> Vec<String> {
    let diagrams = diagrams(&[body]);
    let actions = UseCases::new(&diagrams, settings).unwrap().actions();
    let each = actions.into_iter().map(|action| match action.reading {
        Reading::Crud { event, object } => format!("{} {object}", event.letter()),
        other => format!("{other:?}"),
    });
    each.collect()
}

#[test]
fn verbs_are_known_in_any_case_and_inflection() {
    for (text, expected) in [
        ("Generates an invoice", "C invoice"),
        ("GETTING the order line", "R order line"),
        ("searched for book by title", "R book"),
        ("3. The system inserts a row", "C row"),
        ("deleteAccount", "D Account"),
        ("changing user's", "U user"),
        ("address the envelope", "Unrecognised"),
        ("ready the ship", "Unrecognised"),
        ("update", "Unrecognised"),
    ] {
        assert_eq!(
            readings(&Settings::default(), &format!(":{text};")),
            [expected]
        );
    }
}

#[test]
fn the_object_is_the_next_node_or_one_that_is_named() {
    let body = "|Actor| / :search book; / |Database| / :search the shelves; / :hit : Book] / \
                :create list; / :add the hit to the list; / :delete Book;";
    let expected = ["Dialogue", "R hit", "C list", "U list", "D hit"];
    assert_eq!(readings(&Settings::default(), body), expected);
}

#[test]
fn guards_protect_in_each_wording() {
    for (decision, expected) in [
        ("if (the order is bound?) then (yes)", ""),
        ("if (Order found) then", ""),
        ("if (does the order exist?) then (yes)", ""),
        ("if (order isn't found?) then (no)", ""),
        ("if () then (not order is unbound)", ""),
        ("if (order?) then (found)", ""),
        ("if (order exists and it is late) then (yes)", ""),
        ("if (order exists or it is late) then (yes)", "violation@4"),
        ("if (order not found?) then (yes)", "violation@4"),
        ("if (in stock?) then (yes)", "violation@4"),
    ] {
        let body = format!(":get order; / {decision} / :update order; / endif");
        assert_eq!(findings(&[&body]), expected, "{decision}");
    }
}

#[test]
fn settings_add_verbs_guards_and_lanes() {
    let settings = Settings::parse("words.toml", WORDS).unwrap();
    let body = "|Librarian| / :save time; / |System| / :looks the book up; / :das Buch ändern; / :delete book;";
    assert_eq!(
        readings(&settings, body),
        ["Dialogue", "R book", "U Buch", "D book"]
    );
    for (answer, expected) in [("ja", ""), ("nein", "violation@4")] {
        let body =
            format!(":Buch suchen; / if (Buch gefunden?) then ({answer}) / :Buch löschen; / endif");
        assert_eq!(findings_with(&settings, &[&body]), expected);
    }
    let saved = format!("\u{feff}{}", WORDS.replace('\n', "\r\n"));
    let saved = Settings::parse("words.toml", saved).unwrap();
    assert_eq!(readings(&saved, body), readings(&settings, body));
}

#[test]
fn faulty_settings_name_the_place_and_the_cause() {
    for (text, line, cause) in [
        ("[verbs]\nkeep = [\"keep\"]", 2, "unknown variant `keep`"),
        (
            "[verbs]\nread = [\"load\"]\nupdate = [\"Load\"]",
            3,
            "a verb for read too",
        ),
        ("[guards]\n\nbound = [\"on file\"]", 3, "needs `{}`"),
        ("[lanes]\nuser = \"Clerk\"", 2, "expected a sequence"),
    ] {
        let error = Settings::parse("words.toml", text).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        assert_eq!(error.excerpt.unwrap().position.line, line);
    }
}

#[test]
fn a_drawn_lifecycle_may_start_at_its_dot_and_nest_its_states() {
    let lifecycle = "title Order / [*] --> Active : create / state Active { / [*] --> Draft / \
                     Draft --> Placed : update / } / Active --> [*] : delete";
    let body = ":create order; / :update order; / :update order; / :delete order; / :read order;";
    assert_eq!(findings(&[body, lifecycle]), "violation@4 violation@6");
}

#[test]
fn a_lifecycle_needs_an_initial_state() {
    let diagrams = diagrams(&[":get order;", "title Order / state A / A --> B : read"]);
    let error = UseCases::new(&diagrams, &Settings::default())
        .map(|_| ())
        .unwrap_err();
    assert!(
        error.message.contains("exactly one initial state"),
        "{error}"
    );
}

#[test]
fn what_cannot_be_followed_is_a_doubt() {
    let again = "title Again / :create a; / :delete a; / :Again; <<procedure>>";
    let breeds = "while (more?) / fork / :think; / fork again / :get a; / end merge / endwhile / :get b; / \
                  if (b found) then / if (b is unbound) then / :update b; / endif / endif / detach";
    let circles = ":create a; / :get b; / fork / while (a is bound) / :delete a; / :create a; / endwhile / fork again / \
                   if () then (a is unbound) / else (b is bound) / endif / end fork";
    let spins = "fork / switch (state?) / case (a is bound) / :read a; / endswitch / fork again / \
                 while (a is unbound) / :wait; / endwhile / :delete a; / end fork";
    for (body, cause) in [
        (spins, "loops for ever"),
        (again, "recursive call"),
        (breeds, "several tokens"),
        (circles, "loops for ever"),
    ] {
        let doubts = check(&diagrams(&[body]), &Settings::default()).doubts;
        assert!(
            doubts.iter().any(|it| it.message.contains(cause)),
            "{cause}: {doubts:?}"
        );
    }
}

#[test]
fn a_hundred_objects_and_forty_branches_are_not_multiplied() {
    let reads = (0..100).map(|it| format!(":get o{it};"));
    let uses = (0..100).map(|it| format!("if (o{it} found) then / :update o{it}; / endif"));
    let body = Vec::from_iter(reads.chain(uses)).join(" / ") + " / :delete o99;";
    assert_eq!(findings(&[&body]), "violation@402");
    let branches = vec!["if (late?) then / end / endif / :think;"; 40];
    let branches = branches
        .join(" / fork again / ")
        .replacen("end /", ":wait; /", 39);
    let body = format!(":create a; / fork / {branches} / end fork / :update a;");
    assert_eq!(findings(&[&body]), "stuck@203");
}

#[test]
fn parallel_steps_that_change_no_state_are_not_multiplied() {
    let branches = vec![":update book;"; 24].join(" / fork again / ");
    let body = |first| format!("{first} / fork / {branches} / end fork");
    assert_eq!(findings(&[&body(":create book;")]), "");
    assert_eq!(
        findings(&[&body(":get book;")])
            .matches("violation")
            .count(),
        24
    );
}

#[test]
fn calls_that_double_at_each_level_are_refused() {
    let level = |it| {
        format!(
            "title L{it} / :L{0}; <<procedure>> / :L{0}; <<procedure>>",
            it + 1
        )
    };
    let bodies: Vec<_> = (0..40).map(level).collect();
    let diagrams = diagrams(&Vec::from_iter(bodies.iter().map(String::as_str)));
    let error = UseCases::new(&diagrams, &Settings::default())
        .map(|_| ())
        .unwrap_err();
    assert_eq!(error.kind, DiagnosticKind::Limit);
}

#[test]
fn every_tool_gives_the_same_finding() {
    for text in [
        include_str!("../uml/tools/papyrus.uml"),
        include_str!("../uml/tools/enterprise-architect.xml"),
        include_str!("../uml/tools/magicdraw.mdxml"),
        include_str!("../uml/tools/staruml.xmi"),
        include_str!("../uml/tools/visual-paradigm.xmi"),
        include_str!("../uml/tools/modelio.xmi"),
        include_str!("../uml/tools/astah.xml"),
        include_str!("../uml/tools/argouml.xmi"),
    ] {
        let diagrams = Diagrams::parse("tool", text).unwrap();
        let findings = check(&diagrams, &Settings::default()).findings;
        let messages = Vec::from_iter(
            findings
                .iter()
                .map(|it| it.message.split(':').next().unwrap()),
        );
        assert_eq!(
            messages,
            ["`update bill` can run while bill is unbound"],
            "{text}"
        );
    }
}

#[test]
fn a_caption_on_one_of_two_branches_is_the_answer_that_the_other_leaves() {
    for branches in [
        "if (Order found?) then (continue) / :Update order; / else (no) / :Create order; / endif",
        "if (Order found?) then (yes) / :Update order; / else (first visit) / :Create order; / endif",
        "switch (state?) / case (order is bound) / :Update order; / case (default) / :Create order; / endswitch",
    ] {
        assert_eq!(
            findings(&[&format!(":Find order; / {branches}")]),
            "",
            "{branches}"
        );
    }
}
