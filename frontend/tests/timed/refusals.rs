//! What is refused, doubted or warned of, rather than misread.

use tazo_frontend::{Diagnostic, DiagnosticKind};

use crate::{check, plantuml, translate};

#[track_caller]
fn assert_says(diagnostics: &[Diagnostic], line: u32, words: &str) {
    let [only] = diagnostics else {
        panic!("{words}: {diagnostics:?}")
    };
    assert!(only.message.contains(words), "{words}: {only}");
    assert_eq!(only.excerpt.as_ref().unwrap().position.line, line, "{only}");
}

#[test]
fn a_label_without_a_meaning_is_an_error_at_its_line() {
    for (label, words) in [
        ("x = 5, x when 7", "can only be reset to 0"),
        ("time = 0", "master clock"),
        ("after 1, after 2", "only once"),
        ("after 5..2", "shorter time comes first"),
        ("after -1", "negative"),
        ("after 1/0", "divides by zero"),
        ("after 2000000000", "past the limit"),
        ("[time * 2 < 3]", "can only be compared"),
    ] {
        let error = translate(&plantuml(&[&format!(":a; | -> {label};")]), &[]).err();
        assert_says(error.as_slice(), 5, words);
    }
    let circle = translate(&plantuml(&[":B; <<procedure>>", ":A; <<procedure>>"]), &[]).err();
    assert!(circle.unwrap().message.contains("call itself"));
}

#[test]
fn a_time_that_is_not_understood_leaves_the_results_in_doubt() {
    for label in [
        "x after 1,5",
        "after 1,000",
        "after 1e3",
        "after 10 weeks",
        "[time > soon]",
        "x after ten",
        "wait a minute",
        "takes about 3",
        "30 s",
    ] {
        let translation = translate(&plantuml(&[&format!(":a; | -> {label};")]), &[]).unwrap();
        assert_says(&translation.doubts(), 5, "is not understood");
        assert_eq!(translation.warnings(), []);
    }
}

#[test]
fn words_about_time_are_a_doubt_wherever_they_stand() {
    for body in [
        ":Brew for 30 s;",
        ":Timeout 30s<",
        "note right: takes 2 min",
        "if (answered within 5?) then (yes) | :b; | endif",
        "-> within 5; | :Ack<",
    ] {
        let translation = translate(&plantuml(&[&format!(":a; | {body}")]), &[]).unwrap();
        assert_says(&translation.doubts(), 5, "is not understood");
    }
    let constrained = r#"<uml:Activity xmlns:xmi="x" name="A"><node xmi:type="uml:OpaqueAction" xmi:id="a"/>
<ownedRule xmi:type="uml:DurationConstraint" constrainedElement="a"/></uml:Activity>"#;
    assert_says(
        &translate(constrained, &[]).unwrap().doubts(),
        2,
        "DurationConstraint",
    );
}

#[test]
fn a_wait_in_words_for_a_variable_is_a_doubt() {
    for body in [
        "-> within n;",
        "-> wait for n s;",
        ":sleep n;",
        ":after A.n;",
        "-> after d;",
        "-> when paid;",
    ] {
        assert_says(&doubts_after_assignments(body), 5, "is not understood");
    }
    for body in [
        ":Wait for paid;",
        ":Wait for n more customers;",
        ":time = now();",
        "if (cost?) then (within n) | :c; | else (over) | endif",
    ] {
        assert_eq!(doubts_after_assignments(body), []);
    }
}

fn doubts_after_assignments(body: &str) -> Vec<Diagnostic> {
    let text = plantuml(&[&format!(":n = 3, d = 500 ms, paid = true; | {body} | :b;")]);
    translate(&text, &[]).unwrap().doubts()
}

#[test]
fn a_clock_that_is_set_in_an_unread_text_is_a_doubt() {
    let doubts = doubts_after_assignments(":x = 0, r = read(); | -> x after 2;");
    assert_says(&doubts, 5, "sets `x`");
}

#[test]
fn a_doubt_reaches_a_query_through_a_variable_and_through_a_loop_that_may_stop_time() {
    for (other, is_doubted) in [
        (":Brew for 30 s; | :A.n++;", true),
        ("repeat | :Poll every 5 s; | repeat while (true)", true),
        (
            "repeat | :Poll every 5 s; | -> after 1; | :b; | repeat while (true)",
            false,
        ),
    ] {
        let translation = translate(&plantuml(&[":n = 1;", other]), &["E<> A.n == 2"]).unwrap();
        assert_eq!(translation.query_doubt(0).is_some(), is_doubted, "{other}");
    }
}

#[test]
fn a_doubt_reaches_only_what_depends_on_it() {
    let late = "-> [time > 1]; | :b;";
    let bodies = [
        &format!(":Brew for 30 s; | :Go> | {late}"),
        ":Go<",
        &format!(":a; | {late}"),
    ];
    let queries = ["A<> A.final", "A<> B.final", "A<> C.final", "E<> deadlock"];
    let mut translation = translate(&plantuml(&bodies), &queries).unwrap();
    let doubted = [0, 1, 2, 3].map(|query| translation.query_doubt(query).is_some());
    assert_eq!(doubted, [true, true, false, true]);
    let report = check(&mut translation);
    assert!(report.findings.iter().all(|it| it.activity == 2) && !report.findings.is_empty());
    assert_says(&report.withheld, 5, "no enabled edge out of `Go`");
    assert_eq!(translation.incomplete(), [0]);
}

#[test]
fn what_may_be_meant_otherwise_gets_a_warning() {
    for (body, words) in [
        ("-> step 2;", "read as a caption"),
        (":Pay; <<procedure>>", "no activity `Pay` was read"),
        ("-> retry after failure;", "read as a caption"),
        ("-> [amount > 100];", "read as a clock"),
        ("if () then (n = 4) | :b; | endif", "`==` compares"),
    ] {
        let translation = translate(&plantuml(&[&format!(":a; | {body}")]), &[]).unwrap();
        assert_says(translation.warnings(), 5, words);
    }
    let plain = plantuml(&[":a; | -> next; | if (older than 30 days?) then (yes) | :b; | endif"]);
    assert_eq!(translate(&plain, &[]).unwrap().warnings(), []);
}

#[test]
fn an_action_that_writes_a_tested_variable_is_a_doubt() {
    let xmi = |written: &str| {
        format!(
            r#"<uml:Activity xmlns:xmi="x" name="A"><node xmi:type="uml:InitialNode" xmi:id="i"/>
<node xmi:type="uml:AddVariableValueAction" xmi:id="a" variable="{written}"/>
<variable xmi:id="n" name="n"><defaultValue xmi:type="uml:LiteralInteger"/></variable><variable xmi:id="m" name="m"/>
<node xmi:type="uml:ActivityFinalNode" xmi:id="f"/><edge source="i" target="a"/><edge source="a" target="f" name="[n == 1]"/>
</uml:Activity>"#
        )
    };
    assert_says(&translate(&xmi("n"), &[]).unwrap().doubts(), 2, "sets `n`");
    assert_eq!(translate(&xmi("m"), &[]).unwrap().doubts(), []);
}

#[test]
fn a_faulty_query_says_what_there_is() {
    for (query, words) in [
        ("E<> A.b", "which has `final`, `a`"),
        ("E<> C.a", "there are `A`, `B`"),
        ("E<> a", "several activities"),
        ("E<> A.a &&", "incomplete"),
        ("E<> time", "no condition"),
        ("Pr[<=1](<> A.a)", "not supported"),
    ] {
        let translation = translate(&plantuml(&[":a;", ":a;"]), &[query, "E<> B.a"]).unwrap();
        let [Err(error), Ok(_)] = translation.queries() else {
            panic!("{query}")
        };
        assert!(error.message.contains(words), "{error}");
    }
}

#[test]
fn an_invalid_evaluation_has_its_line_and_its_run() {
    let text = plantuml(&["-> n = 1; | :a; | -> n = 6 / (n - 1);"]);
    let (error, visits) = check(&mut translate(&text, &[]).unwrap()).fault.unwrap();
    assert_says(&[error], 6, "division by zero");
    assert_eq!(visits.last().unwrap().values, [("n".into(), "1".into())]);
}

#[test]
fn too_much_is_refused_by_its_limit() {
    let tests = Vec::from_iter((0..12).map(|index| format!("(x{index} < 1 || y{index} < 1)")));
    let cases = plantuml(&[&format!("-> [{}];", tests.join(" && "))]);
    let nodes = plantuml(&[&[":a;"; 20_000].join(" | ")]);
    for text in [cases, nodes] {
        assert_eq!(
            translate(&text, &[]).err().unwrap().kind,
            DiagnosticKind::Limit
        );
    }
}
