//! The online tester, against programs that run in this process.

use tazo_checker::conformance::{self, Breach, Outcome, Program, Testing, Verdict};
use tazo_checker::trace::Time;
use tazo_frontend::Model;

use crate::exhaustive::responder;
use crate::{options, party, process, trace};

/// The answer to the last of the inputs so far: an output, and its delay.
type Rule = fn(&[(String, Time)]) -> Option<(&'static str, Time)>;

struct Scripted {
    rule: Rule,
    inputs: Vec<(String, Time)>,
    due: Vec<(Time, &'static str)>,
}

impl Program for Scripted {
    fn start(&mut self) -> Result<(), Breach> {
        (self.inputs, self.due) = Default::default();
        Ok(())
    }

    fn input(&mut self, signal: &str, now: Time) -> Result<Time, Breach> {
        self.inputs.push((signal.to_owned(), now));
        let answer = (self.rule)(&self.inputs);
        (self.due).extend(answer.map(|(name, delay)| (now + delay, name)));
        self.due.sort_by(|a, b| b.cmp(a));
        Ok(now)
    }

    fn wait(&mut self, _: Time, until: Time) -> Result<Option<(String, Time)>, Breach> {
        let output = self.due.pop_if(|(time, _)| *time <= until);
        Ok(output.map(|(time, name)| (name.to_owned(), time)))
    }

    fn finish(&mut self) -> Result<(), Breach> {
        Ok(())
    }
}

fn test(specification: &Model, environment: Option<&Model>, rule: Rule, seed: u64) -> Outcome {
    test_as(&brief(), specification, environment, rule, seed)
}

fn brief() -> Testing {
    let mut testing = Testing::default();
    (testing.tests, testing.steps) = (100, 8);
    testing
}

fn test_as(
    testing: &Testing,
    specification: &Model,
    environment: Option<&Model>,
    rule: Rule,
    seed: u64,
) -> Outcome {
    let (inputs, due) = Default::default();
    let (allowed, environment) = (party(specification), environment.map(party));
    let program = &mut Scripted { rule, inputs, due };
    conformance::test(
        &allowed,
        environment.as_ref(),
        program,
        testing,
        &options(seed),
    )
    .unwrap()
}

fn is_failure(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Fail(_))
}

/// After `i0` and `i1` and a further `pause`, `o1` if more than `limit` has passed, else `o0`.
fn brewer(limit: u32, pause: u32) -> Model {
    process(
        &format!("a, b, c {{ y <= {pause} }}, d"),
        &format!(
            "a -> b {{ sync i0?; assign x = 0; }}, b -> c {{ sync i1?; assign y = 0; }},
             c -> d {{ guard y == {pause} && x <= {limit}; sync o0!; }},
             c -> d {{ guard y == {pause} && x > {limit}; sync o1!; }}"
        ),
    )
}

fn waited(inputs: &[(String, Time)]) -> Option<Time> {
    Some(inputs.get(1)?.1 - inputs[0].1)
}

#[test]
fn a_fault_at_one_instant_is_found_within_100_tests_whatever_the_seed() {
    let faulty: Rule = |it| Some((if waited(it)? >= 40.into() { "o1" } else { "o0" }, 0.into()));
    let counting = process(
        "a, b { x <= 1 }, c",
        "a -> b { sync i0!; assign x = 0; }, b -> b { guard x == 1; assign x = 0; },
         b -> c { guard x == 0; sync i1!; }",
    );
    for seed in 0..50 {
        let environment = (seed < 5).then_some(&counting);
        let outcome = test(&brewer(40, 0), environment, faulty, seed);
        assert!(is_failure(&outcome), "seed {seed}");
        assert_eq!(outcome.trace[1].time - outcome.trace[0].time, 40.into());
    }
    let correct: Rule = |it| Some((if waited(it)? > 40.into() { "o1" } else { "o0" }, 0.into()));
    let outcome = test(&brewer(40, 0), None, correct, 0);
    assert_eq!((outcome.verdict, outcome.covered.len()), (Verdict::Pass, 4));
}

#[test]
fn a_guard_that_is_read_later_is_aimed_at_too() {
    let faulty: Rule = |it| {
        Some((
            if waited(it)? >= 99_993.into() {
                "o1"
            } else {
                "o0"
            },
            7.into(),
        ))
    };
    let outcome = test(&brewer(100_000, 7), None, faulty, 0);
    assert!(is_failure(&outcome));
    assert_eq!(outcome.trace[1].time - outcome.trace[0].time, 99_993.into());
}

#[test]
fn each_behaviour_of_a_specification_passes_and_no_other() {
    let specification = process(
        "a, b { x <= 5 }, c { y <= 1 }, d { x <= 9 }",
        "a -> b { sync i0?; assign x = 0; }, b -> c { guard x > 2; assign y = 0; },
         c -> a { guard y == 1; sync o0!; },
         a -> d { sync i0?; assign x = 0; }, d -> a { guard x == 9; sync o1!; }",
    );
    let asker = process(
        "a, b",
        "a -> b { sync i0!; }, b -> a { sync o0?; }, b -> a { sync o1?; }",
    );
    let rules: [(Rule, bool); 8] = [
        (|_| Some(("o0", Time::new(22, 7))), true),
        (|_| Some(("o0", 6.into())), true),
        (|_| Some(("o1", 9.into())), true),
        (
            |it| Some([("o0", 4.into()), ("o1", 9.into())][it.len() % 2]),
            true,
        ),
        (|_| Some(("o0", 3.into())), false),
        (|_| Some(("o0", Time::new(6001, 1000))), false),
        (|_| Some(("o1", 6.into())), false),
        (|_| None, false),
    ];
    for (index, (rule, conforms)) in rules.into_iter().enumerate() {
        let outcome = test(&specification, Some(&asker), rule, 1);
        assert_eq!(
            outcome.verdict == Verdict::Pass,
            conforms,
            "{index}: {outcome:?}"
        );
        assert_eq!(is_failure(&outcome), !conforms, "{index}: {outcome:?}");
    }
}

#[test]
fn the_seed_decides_the_tests() {
    let run = |seed| {
        test(
            &responder("x >= 2", 5),
            None,
            |_| Some(("o0", 3.into())),
            seed,
        )
    };
    assert_eq!(run(1), run(1));
    assert_ne!(trace(&run(1)), trace(&run(2)));
}

#[test]
fn an_urgent_sender_waits_for_the_specification() {
    let specification = process(
        "a, b { x <= 0 }, c { x <= 10 }",
        "a -> b { sync iu?; assign x = 0; }, b -> c { sync o0!; }, c -> a { guard x == 10; }",
    );
    let eager = process("a", "a -> a { sync iu!; }");
    let outcome = test(&specification, Some(&eager), |_| Some(("o0", 0.into())), 0);
    assert_eq!(
        trace(&outcome),
        "iu@0 o0@0 iu@10 o0@10 iu@20 o0@20 iu@30 o0@30"
    );
}

#[test]
fn a_tolerance_forgives_that_much_and_no_more() {
    let mut testing = brief();
    (testing.tests, testing.tolerance) = (10, Time::new(1, 2));
    testing.start_up = 1.into();
    let asker = process("a, b", "a -> b { sync i0!; }");
    let run = |rule| test_as(&testing, &responder("x >= 2", 5), Some(&asker), rule, 0);
    assert_eq!(run(|_| Some(("o0", 6.into()))).verdict, Verdict::Pass);
    assert_eq!(run(|_| Some(("o0", 1.into()))).verdict, Verdict::Pass);
    assert!(is_failure(&run(|_| Some(("o0", Time::new(61, 10))))));
    assert!(is_failure(&run(|_| Some(("o0", Time::new(9, 10))))));
}

#[test]
fn with_a_tolerance_an_output_may_cross_an_input() {
    let cancellable = process(
        "a, b { x <= 5 }, c",
        "a -> b { sync i0?; assign x = 0; }, b -> c { guard x == 5; sync o0!; }, b -> c { sync i1?; }",
    );
    let cancels = process(
        "a, b { x <= 5 }, c",
        "a -> b { sync i0!; assign x = 0; }, b -> c { guard x == 5; sync i1!; }",
    );
    let mut testing = brief();
    (testing.tests, testing.tolerance) = (3, Time::new(1, 2));
    let run = |rule| test_as(&testing, &cancellable, Some(&cancels), rule, 0);
    let crossing = run(|it| (it.len() == 1).then(|| ("o0", Time::new(21, 4))));
    assert_eq!(crossing.verdict, Verdict::Pass);
    assert!(crossing.exchanged.contains(&"o0".to_owned()));
    assert!(is_failure(&run(
        |it| (it.len() == 1).then(|| ("o0", 7.into()))
    )));
}
