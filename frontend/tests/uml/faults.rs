//! A broken diagram gets its position and cause, and a doubtful one a warning.

use tazo_frontend::Diagnostic;
use tazo_frontend::uml::Diagrams;

use crate::{diagram, model, zipped};

fn assert_says(diagnostic: &Diagnostic, line: u32, words: &str) {
    let found = diagnostic
        .excerpt
        .as_ref()
        .map_or(0, |excerpt| excerpt.position.line);
    assert!(
        found == line && diagnostic.message.contains(words),
        "expected `{words}` on line {line}:\n{diagnostic}"
    );
}

/// A diagram, with ` / ` for a line break.
fn lines(body: &str) -> String {
    diagram(&body.replace(" / ", "\n"))
}

#[test]
fn errors_have_a_line_and_a_cause() {
    for (text, line, words) in [
        (lines("start / if (a) then / :b;"), 3, "`endif` is missing"),
        (lines("start / endif"), 3, "no `if` is open"),
        (
            lines("while (a) / if (b) / endwhile"),
            4,
            "`if` on line 3 needs its `endif`",
        ),
        (
            lines("if (a) / else / else / endif"),
            4,
            "already has an `else`",
        ),
        (
            lines("if (a) / else / elseif (b) / endif"),
            4,
            "cannot follow",
        ),
        (lines("start / if (a then / stop"), 3, "`)` is missing"),
        (
            lines(&format!("start / if {}", "(a) b ".repeat(10_000))),
            3,
            "not a statement",
        ),
        (lines("start / :a"), 3, "`;` is missing"),
        (lines("start / read book;"), 3, "an action is written"),
        (lines("start / break"), 3, "loop"),
        (lines("start / goto z"), 3, "no `label z`"),
        (lines("start / label z / label z"), 4, "already in use"),
        (
            lines("start / note left / stop"),
            3,
            "`end note` is missing",
        ),
        (lines("start / /' stop"), 3, "no closing"),
        (lines("start / !if A / stop / !endif"), 4, "preprocessor"),
        (lines("(*) --> a / a -> b c"), 3, "expected an arrow"),
        (lines("[*] --> A / state B {"), 3, "`}` is missing"),
        (lines("[*] --> A / A -->"), 3, "not a state"),
        (lines("class A { / class B { / }"), 2, "`}` is missing"),
        (
            "\n@startuml\nstart\n@startuml\n@enduml".into(),
            2,
            "no `@enduml`",
        ),
        ("start\nstop".into(), 0, "neither PlantUML"),
        (String::new(), 0, "neither PlantUML"),
        ("<nta/>".into(), 1, "not XMI"),
        (model("<node>", ""), 3, "not well-formed"),
        (
            "<uml:Model>\n<node a='1'>".into(),
            2,
            "`<node>` is never closed",
        ),
        (
            model(r#"<node name="a & b;"/>"#, ""),
            2,
            "write `&` as `&amp;`",
        ),
        (
            model(r#"<edge source="act" target="gone"/>"#, ""),
            2,
            "`gone`, is not in the file",
        ),
        (
            model(r#"<node xmi:type="uml:ForkNode" xmi:id="act"/>"#, ""),
            2,
            "also has the id `act`",
        ),
    ] {
        assert_says(
            &Diagrams::parse("test", &text).expect_err(&text),
            line,
            words,
        );
    }
}

#[test]
fn what_is_skipped_is_reported() {
    for (text, line, words) in [
        (
            lines("!include missing.puml / start"),
            2,
            "included files are not read",
        ),
        (
            lines("!define VERB delete / :VERB book;"),
            3,
            "`VERB` is not expanded",
        ),
        (lines(":read book / :update book;"), 3, "no closing `;`"),
        (
            lines("start / if (a) then / else / :b;"),
            3,
            "has no `endif`",
        ),
        (lines("stop / -> x = 0;"), 3, "flow has ended"),
        (lines("start / (A) / detach"), 3, "connector (A)"),
        (lines("fork / end fork {or}"), 3, "join specification"),
        (lines("Alice -> Bob : hello"), 1, "not an activity"),
        (lines(":User: --> (Log in)"), 1, "not an activity"),
        (lines("class A / what is this"), 3, "not a class"),
        (
            model(r#"<edge source="act"/>"#, ""),
            2,
            "lacks a source or a target",
        ),
        (
            model(r#"<node xmi:type="uml:AddVariableValueAction"/>"#, ""),
            2,
            "value that it writes",
        ),
    ] {
        let warnings = Diagrams::parse("test", &text).unwrap().warnings;
        assert_eq!(warnings.len(), 1, "{text}");
        assert_says(&warnings[0], line, words);
    }
}

#[test]
fn a_zip_without_a_model_is_refused() {
    let archive = zipped(&[("picture.png", b"binary")]);
    assert_says(
        &Diagrams::parse("test", &archive).unwrap_err(),
        0,
        "holds no XMI",
    );
    assert_says(
        &Diagrams::parse("test", &archive[..40]).unwrap_err(),
        0,
        "cannot unzip",
    );
}
