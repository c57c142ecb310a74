//! What each part of the notation means.

use tazo_checker::Verdict;

use crate::{check, in_one_order, outcomes, plantuml, translate};

/// The values of a query, in the diagram's unit of time, or else whether it holds.
pub fn ask_text(text: &str, query: &str) -> String {
    let translation = translate(text, &[query]).unwrap();
    assert_eq!(
        (translation.warnings(), &translation.doubts()[..]),
        (&[][..], &[][..])
    );
    let outcome = outcomes(&translation).remove(0);
    match (outcome.verdict, &outcome.values[..]) {
        (Verdict::Satisfied, [value]) => translation.clock_bounds(value),
        (Verdict::Satisfied, []) => "yes".to_owned(),
        (Verdict::NotSatisfied, []) => "no".to_owned(),
        other => panic!("{other:?}"),
    }
}

pub fn ask(bodies: &[&str], query: &str) -> String {
    ask_text(&plantuml(bodies), query)
}

/// The times at which the last step of `A` can happen.
fn duration(body: &str) -> String {
    ask(&[&format!("{body} | :last;")], "bounds{A.last}: time")
}

pub fn findings(bodies: &[&str]) -> Vec<String> {
    let mut translation = translate(&plantuml(bodies), &[]).unwrap();
    let report = check(&mut translation);
    assert!(report.undecided.is_none() && report.fault.is_none());
    (report
        .findings
        .iter()
        .map(|it| format!("{}: {}", it.kind, it.message)))
    .collect()
}

#[test]
fn a_query_sees_the_value_between_an_action_and_its_edge() {
    assert_eq!(ask(&[":n = 7; | -> n = 0; | :b;"], "sup: n"), "7");
}

#[test]
fn one_order_keeps_the_states_before_a_deadlock_for_a_query_that_needs_them() {
    let text = plantuml(&[":a;", ":b; | :c; | :P< | :Q>", ":d; | :e; | :Q< | :P>"]);
    for (query, expected) in [
        ("E<> A.final and not deadlock", Verdict::Satisfied),
        ("A[] A.final imply deadlock", Verdict::NotSatisfied),
        ("A[] deadlock imply A.final", Verdict::Satisfied),
    ] {
        let outcomes = outcomes(&in_one_order(&text, &[query]));
        assert_eq!(outcomes[0].verdict, expected, "{query}");
    }
}

#[test]
fn an_answer_is_told_from_a_variable_and_from_what_follows_it() {
    for body in [
        "if (k == 1?) then (n++) | :T; | else (m++) | :F; | endif",
        "if (k == 1?) then (no, c++) | :F; | else (yes, d++) | :T; | endif",
        "if (which?) then ([!y]) | :T; | else ([y], c++) | :F; | endif",
        "switch (k) | case (n) | :T; | case (4) | :F; | endswitch",
        "if (n == 1?) then (y) | :T; | else (n) | :F; | endif",
        "if (which?) then ([y] after 5) | :F; | else ([!y]) | :T; | endif",
        "if (k == 1?) then (-no-) | :F; | else (-yes-) | :T; | endif",
        "if (k == 2?) then (нет) | :T; | else (да) | :F; | endif",
        "if (k == 1?) then | :F; | else (yes) | :T; | endif",
        "if (k) is (2) then | :F; | else (no) | :T; | endif",
        "if (k) is (2) then | :F; | else (other) | :T; | endif",
        "switch (k) | case (1) | :T; | case (default) | :F; | endswitch",
    ] {
        let body = format!(":k = 1, n = 1, y = false; | {body}");
        assert_eq!(ask(&[&body], "E<> A.T"), "yes", "{body}");
        assert_eq!(ask(&[&body], "E<> A.F"), "no", "{body}");
    }
    let retries = ":k = 1; | repeat | :k++; | repeat while (k >= 3?) is (no, after 5) not (yes)";
    assert_eq!(duration(retries), "[5,5]");
}

#[test]
fn a_variable_that_is_given_an_unread_value_is_unknown() {
    for step in [
        ":n = read();",
        ":n = pick(a, b);",
        "-> n *= m;",
        ":n = 4, then go on;",
    ] {
        let body = format!(":n = 1; | {step} | :b; | if (n > 3) then (yes) | :Big; | endif");
        assert_eq!(ask(&[&body], "E<> A.Big"), "yes", "{step}");
    }
}

#[test]
fn a_variable_that_takes_a_truth_value_and_a_number_is_an_integer() {
    assert_eq!(ask(&[":v = true; | :v = 5;"], "sup: v"), "5");
}

#[test]
fn an_else_divides_only_where_its_condition_would() {
    let body = ":n = 1; | :n--, x = 0; | if (n != 0 and x < 6 / n) then (yes) | :T; | else (no) | :F; | endif";
    assert_eq!(ask(&[body], "A<> A.F"), "yes");
}

#[test]
fn waits_take_their_time() {
    for (body, times) in [
        (":a;", "[0,0]"),
        ("-> after 3; | :a; | -> x after 4;", "[7,7]"),
        ("-> after 3; | :a; | -> x when 4;", "[4,4]"),
        ("-> after 3, x = 0; | :a; | -> x when 4;", "[7,7]"),
        ("-> after 2..5;", "[2,5]"),
        ("-> after 2..5 min;", "[120,300]"),
        ("-> after 30..2 min;", "[30,120]"),
        ("-> after 1/2 h;", "[1800,1800]"),
        ("-> after 1/4..1/2 h;", "[900,1800]"),
        ("-> after 60/2/3 s;", "[10,10]"),
        (
            "while (true) | -> after 1; | :a; | break | endwhile | -> after 10;",
            "[11,11]",
        ),
        (
            "switch (event) | case (coin) | :Coin< | case (timeout) | :after 5; <<timeEvent>> | endswitch",
            "[0,5]",
        ),
        (":after 2; <<timeEvent>> | :at 9; <<timeEvent>>", "[9,9]"),
        ("-> n = 3; | :a; | -> after n * 2;", "[6,6]"),
        (
            "-> after 0.1; | :a; | -> after 0.2; | :b; | -> [time == 0.3];",
            "[3/10,3/10]",
        ),
        ("-> after 1/3; | :a; | -> after 0.5;", "[5/6,5/6]"),
        ("-> after 500 ms; | :a; | -> after 2 min;", "[241/2,241/2]"),
        (":Go< | -> [1 < time <= 2];", "(1,2]"),
        (":Wait 30 Seconds; | -> wait for 1 min;", "[90,90]"),
        (":after 5; | :sleep 1..2;", "[6,7]"),
        (":a; | -> within 5 s;", "[0,5]"),
        (":Wait for payment; | :Step 2;", "[0,0]"),
    ] {
        assert_eq!(duration(body), times, "{body}");
    }
}

#[test]
fn an_open_signal_and_an_open_range_may_take_any_time() {
    for (body, earliest) in [(":Go< | :last;", ">=0"), ("-> after 2..*; | :last;", ">=2")] {
        assert_eq!(ask(&[body], "inf{A.last}: time"), earliest);
        assert_eq!(ask(&[body], "sup{A.last}: time"), "unbounded");
    }
}

#[test]
fn control_nodes_combine_times() {
    let branches = |open, again, close| {
        format!("{open} | :a; | -> after 2; | {again} | :b; | -> after 5; | {close}")
    };
    assert_eq!(
        duration(&branches("fork", "fork again", "end fork")),
        "[5,5]"
    );
    assert_eq!(
        duration(&branches("split", "split again", "end split")),
        "[2,2] [5,5]"
    );
    assert_eq!(
        duration(&branches("if (sunny?) then", "else", "endif")),
        "[2,2] [5,5]"
    );
    // The first token to reach the final node removes the other.
    assert_eq!(
        duration(&branches("fork", "fork again", "end merge")),
        "[2,2]"
    );
    let thrice = "-> n = 0; | repeat | :a; | -> after 2, n++; | repeat while (n < 3?) is (yes)";
    assert_eq!(duration(thrice), "[6,6]");
    let cases =
        "-> n = 2; | switch (n) | case (1) | :a; | case (> 1) | :b; | -> after 4; | endswitch";
    assert_eq!(duration(cases), "[4,4]");
    let flag = "-> ok = false; | if (ok?) then (yes) | :a; | else (no) | :b; | -> after 1; | endif";
    assert_eq!(duration(flag), "[1,1]");
}

#[test]
fn a_caller_waits_for_each_of_its_calls() {
    let caller = ":B; <<procedure>> | fork | :B; <<procedure>> | fork again | :B; <<procedure>> | end fork | :last;";
    assert_eq!(
        ask(&[caller, "-> after 1..2;"], "bounds{A.last}: time"),
        "[2,4]"
    );
}

#[test]
fn sender_and_receiver_move_as_soon_as_both_are_ready() {
    let query = "bounds{A.last}: time";
    assert_eq!(
        ask(&[":Go> | :last;", "-> after 3; | :Go<"], query),
        "[3,3]"
    );
    assert_eq!(duration(":Go>"), "[0,0]");
    let patient = "split | :Go< | split again | :after 5; <<timeEvent>> | :late; | end split";
    for (delay, is_late) in [(4, "no"), (5, "yes"), (6, "yes")] {
        let sender = format!("-> after {delay}; | :Go>");
        assert_eq!(ask(&[patient, &sender], "E<> A.late"), is_late);
    }
}

#[test]
fn clocks_belong_to_their_activity_and_variables_to_whoever_sets_them() {
    let bodies = [
        "-> x = 0, n = 7; | :Go> | -> x when 5;",
        ":Go< | -> after 2, x = 0; | :a; | -> [n == 7], x when 5;",
    ];
    assert_eq!(ask(&bodies, "inf{A.final}: time"), ">=5");
    assert_eq!(ask(&bodies, "inf{B.final}: time"), ">=7");
    assert_eq!(
        ask(&bodies, "A[] B.final imply A.x - B.x == 2 && n == 7"),
        "yes"
    );
}

#[test]
fn a_class_declares_constants_and_data() {
    let class = "@startuml\nclass A {\nlimit : int = 4\namount : int\n}\n@enduml\n";
    let body = "if (amount > 100) then (yes) | :big; | -> after limit; | endif | :last;";
    assert_eq!(
        ask_text(&(plantuml(&[body]) + class), "bounds{A.last}: time"),
        "[0,0] [4,4]"
    );
}

#[test]
fn queries_name_nodes_however_they_are_spelt() {
    for name in ["A.crème brûlée", "A.\"Crème brûlée!\"", "a.CrèmeBrûlée"] {
        assert_eq!(
            ask(
                &["-> after 2; | :Crème brûlée!;"],
                &format!("inf{{{name}}}: time")
            ),
            ">=2"
        );
    }
    // These are words of the network's language.
    assert_eq!(
        ask(
            &["-> int = 1; | :system; | -> chan after 1; | :urgent>"],
            "A<> A.urgent"
        ),
        "yes"
    );
}

#[test]
fn each_defect_is_told_once_at_its_node() {
    let gap =
        ":Go< | -> x = 0; | :Push< | if () then (x < 0.5) | :a; | else (x > 0.5) | :b; | endif";
    assert_eq!(
        findings(&[gap]),
        ["stuck: no enabled edge out of `decision` in A, at x = 1/2"]
    );
    assert_eq!(
        findings(&["-> after 3; | :a; | -> x when 2; | :b; | :c;"]),
        [
            "stuck: no enabled edge out of `a` in A, at x = 3",
            "unreachable: no run enters `b` in A"
        ]
    );
    assert_eq!(
        findings(&[":Go> | :Go>", ":Go<"]),
        [
            "deadlock: `Go` in A waits to send Go, and no other token can move",
            "unreachable: no run enters `final` in A"
        ]
    );
    let spin = findings(&["while (true) | :a; | endwhile"]);
    assert!(spin[0].starts_with("timelock: "), "{spin:?}");
    assert_eq!(findings(&["while (busy?) | :a; | endwhile"]), [""; 0]);
}

#[test]
fn only_marked_signals_are_observable_if_any_is() {
    let observable = |body| {
        let translation = translate(&plantuml(&[body]), &[]).unwrap();
        Vec::from_iter(translation.signals().iter().map(|it| it.observable))
    };
    assert_eq!(observable(":In< | :Out>"), [true, true]);
    assert_eq!(
        observable(":In< | :Out; <<output>> <<ObservableIO>>"),
        [false, true]
    );
}

#[test]
#[expect(deprecated)]
fn a_check_through_a_closure_finds_the_same() {
    let text = crate::plantuml(&[":a; | -> [false]; | :b;"]);
    let mut translation = crate::translate(&text, &[]).unwrap();
    let report = translation.check(|network, queries, trace| {
        tazo_checker::verify(network, queries, &crate::options(trace))
    });
    let findings = report.unwrap().findings;
    assert_eq!(findings.len(), 2);
    assert_eq!(findings, crate::check(&mut translation).findings);
}
