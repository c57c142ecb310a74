//! Conformance between models, one corner at a time.

use tazo_checker::conformance::{self, Failure, Outcome, Role, Verdict};
use tazo_frontend::Model;

use crate::{check, options, parse, party, process, trace};

/// After `i0`, sends `o0` while the guard holds, and by the deadline. Then it starts again.
pub fn responder(guard: &str, deadline: u32) -> Model {
    process(
        &format!("a, b {{ x <= {deadline} }}"),
        &format!("a -> b {{ sync i0?; assign x = 0; }}, b -> a {{ guard {guard}; sync o0!; }}"),
    )
}

#[track_caller]
fn passes(outcome: Outcome) {
    assert_eq!(outcome.verdict, Verdict::Pass, "{}", trace(&outcome));
    assert!(!outcome.exchanged.is_empty());
}

#[track_caller]
fn fails(outcome: Outcome, expected: &str) {
    assert!(matches!(outcome.verdict, Verdict::Fail(_)), "{outcome:?}");
    assert_eq!(trace(&outcome), expected);
}

#[test]
fn an_output_must_keep_to_its_window() {
    let specification = responder("x >= 2", 5);
    let judged = |implementation: Model| check(&specification, None, &implementation);
    passes(judged(responder("x >= 2", 5)));
    passes(judged(responder("x >= 3", 4)));
    fails(judged(responder("x > 1", 5)), "i0@0 o0@3/2");
    fails(judged(responder("x >= 2", 6)), "i0@0 quiet@6");
    fails(judged(process("a", "")), "i0@0 quiet@6");
    fails(
        judged(process("a", "a -> a { guard x > 99; sync o1!; }")),
        "o1@100",
    );
}

#[test]
fn a_failure_says_what_was_allowed() {
    let outcome = check(&responder("x > 2", 5), None, &responder("x >= 2", 5));
    let Verdict::Fail(Failure::Unspecified(allowed)) = outcome.verdict else {
        panic!("{outcome:?}")
    };
    let (name, windows) = &allowed.outputs[0];
    assert_eq!(format!("{name} {}", windows[0]), "o0 (2, 5]");
    assert_eq!(allowed.deadline.unwrap().time, 5.into());
}

#[test]
fn the_environment_hides_a_fault_that_it_never_provokes() {
    let tires = process(
        "a, b { x <= 3 }",
        "a -> b { guard n < 2; sync i0?; assign x = 0, n++; }, b -> a { guard x == 3; sync o0!; }",
    );
    let asking = |times: u32| {
        let asks = format!("a -> b {{ guard n < {times}; sync i0!; assign n++; }}");
        process("a, b", &format!("{asks}, b -> a {{ sync o0?; }}"))
    };
    let specification = responder("x >= 2", 5);
    passes(check(&specification, Some(&asking(2)), &tires));
    let expected = "i0@0 o0@3 i0@3 o0@6 i0@6 quiet@12";
    fails(check(&specification, Some(&asking(3)), &tires), expected);
}

#[test]
fn an_urgent_sender_waits_just_until_the_specification_is_ready() {
    let machine = |late: &str| {
        process(
            "a { x <= 10 }, b, c, d; urgent c",
            &format!(
                "a -> b {{ guard x == 10; }}, b -> c {{ sync iu?; }},
                 c -> d {{ guard x <= 10; sync o0!; }}, c -> d {{ guard x > 10; sync {late}!; }}"
            ),
        )
    };
    let eager = process("a, b; urgent a", "");
    assert!(
        check(&machine("o0"), Some(&eager), &machine("o1"))
            .exchanged
            .is_empty()
    );
    let eager = process("a, b", "a -> b { sync iu!; }");
    passes(check(&machine("o0"), Some(&eager), &machine("o1")));
    fails(check(&machine("o0"), None, &machine("o1")), "iu@11 o1@11");
}

#[test]
fn a_choice_that_shows_only_later_is_kept_open() {
    let specification = process(
        "a, b { x <= 2 }, c { x <= 5 }",
        "a -> b { sync i0?; assign x = 0; }, a -> c { sync i0?; assign x = 0; },
         b -> a { guard x == 2; sync o0!; }, c -> a { guard x == 5; sync o0!; }",
    );
    passes(check(&specification, None, &responder("x == 2", 2)));
    passes(check(&specification, None, &responder("x == 5", 5)));
    passes(check(&specification, None, &specification));
    fails(
        check(&specification, None, &responder("x == 3", 3)),
        "i0@0 o0@3",
    );
}

#[test]
fn an_internal_step_at_an_unknown_time_is_followed_exactly() {
    let specification = process(
        "a, b { x <= 5 }, c { y <= 1 }",
        "a -> b { sync i0?; assign x = 0; }, b -> c { guard x > 2; assign y = 0; },
         c -> a { guard y == 1; sync o0!; }",
    );
    passes(check(&specification, None, &responder("x > 3", 6)));
    passes(check(&responder("x > 3", 6), None, &specification));
    passes(check(&specification, None, &specification));
    fails(
        check(&specification, None, &responder("x >= 3", 6)),
        "i0@0 o0@3",
    );
}

#[test]
fn an_internal_loop_keeps_its_phase_for_ever() {
    let polling = |period: u32| {
        process(
            &format!("a {{ x <= {period} }}, b {{ x <= {period} }}"),
            &format!(
                "a -> a {{ guard x == {period}; assign x = 0; }}, a -> b {{ sync i0?; }},
                 b -> a {{ guard x == {period}; sync o0!; assign x = 0; }}"
            ),
        )
    };
    passes(check(&polling(3), None, &polling(3)));
    // An input at 3 is answered at 3 or at 6.
    fails(check(&polling(3), None, &polling(4)), "i0@3 o0@4");
}

#[test]
fn a_specification_that_cannot_be_determinised_is_inconclusive() {
    // Any earlier input may be the one that an output answers.
    let echo = process(
        "a, b",
        "a -> a { sync i0?; }, a -> b { sync i0?; assign x = 0; }, b -> b { sync i0?; },
         b -> a { guard x == 1; sync o0!; }",
    );
    let outcome = check(&echo, None, &echo);
    assert!(
        matches!(outcome.verdict, Verdict::Inconclusive(_)),
        "{outcome:?}"
    );
    fails(check(&echo, None, &responder("x == 2", 2)), "i0@0 o0@2");
}

#[test]
fn an_implementation_that_stops_time_does_not_pass() {
    let outcome = check(&responder("x >= 2", 5), None, &responder("x > 3", 3));
    assert!(
        matches!(outcome.verdict, Verdict::Inconclusive(_)),
        "{outcome:?}"
    );
}

#[test]
fn an_invalid_evaluation_names_its_party() {
    let counting = process("a", "a -> a { sync i0?; assign n++; }");
    let plain = process("a", "a -> a { sync i0?; }");
    let verdict = check(&plain, None, &counting).verdict;
    assert!(matches!(verdict, Verdict::Error(Role::Implementation, _)));
    let verdict = check(&counting, None, &plain).verdict;
    assert!(matches!(verdict, Verdict::Error(Role::Specification, _)));
}

#[test]
fn each_party_has_its_own_unit() {
    let (specification, tenths) = (responder("x >= 2", 5), responder("x >= 19", 50));
    let mut implementation = party(&tenths);
    implementation.scale = 10;
    let outcome = conformance::check(&party(&specification), None, &implementation, &options(0));
    fails(outcome.unwrap(), "i0@0 o0@19/10");
}

#[test]
fn variable_bounds_diagonals_priorities_and_broadcasts_count() {
    let machine = |longer: u32| {
        parse(&format!(
            "chan i0; broadcast chan o0; int[0, 100] d = 20; clock x, y;
             process P() {{ state a, b {{ x <= d }}, c; init a; trans
                 a -> b {{ sync i0?; assign x = 0; }}, a -> c {{ guard y > 500; }},
                 b -> a {{ guard x == d; sync o0!; assign y = 0; }}; }}
             process Q() {{ state a; init a; trans
                 a -> a {{ guard y - x > 7 && d == 20; assign d = {longer}; }}; }}
             system P < Q;"
        ))
    };
    passes(check(&machine(30), None, &machine(30)));
    let outcome = check(&machine(30), None, &machine(29));
    assert!(matches!(outcome.verdict, Verdict::Fail(_)), "{outcome:?}");
    let [input, output] = &outcome.trace[..] else {
        panic!("{outcome:?}")
    };
    assert!(input.time > 7.into());
    assert_eq!(output.time - input.time, 29.into());
}
