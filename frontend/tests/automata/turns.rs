//! Queries take turns: none starves, and none depends on the others.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tazo_checker::{Options, Outcome, Reductions, TraceKind, Undecided, Verdict, Verifier};

use crate::support::{compiled, xta};

/// With a large `TOP`, no machine explores it all.
fn counters(top: u32) -> String {
    format!(
        "int[0,{top}] a, b, c; clock x, y;
         process P() {{ state s {{ x <= 2 }}; init s; trans
             s -> s {{ guard a < {top} && x >= 1; assign a++, x = 0; }},
             s -> s {{ guard b < {top}; assign b++; }}, s -> s {{ guard c < {top}; assign c++; }}; }}
         system P;"
    )
}

/// Each needs a search of its own, of all the states.
const HARD: [&str; 4] = ["A[] a >= 0", "A[] x <= 2", "A<> deadlock", "sup{a == 0}: y"];

/// The outcomes in the order in which they come, each with its index.
fn verify(
    model: &str,
    formulas: &[&str],
    options: Options,
    mut seen: impl FnMut(usize),
) -> Vec<(usize, Outcome)> {
    let (mut model, mut outcomes) = (xta(model), Vec::new());
    let queries = formulas.iter().map(|it| compiled(&mut model, it).unwrap());
    let queries: Vec<_> = queries.collect();
    let take = |index, outcome| {
        outcomes.push((index, outcome));
        seen(outcomes.len());
    };
    (Verifier::new(options).verify_each(model.network(), &queries, take)).unwrap();
    outcomes
}

#[test]
fn cheap_queries_are_answered_while_hard_ones_before_them_go_on() {
    let cheap = [
        "E<> b == 2",
        "A[] y < 3",
        "A<> a + b + c > 0",
        "E<> x == 2 && c == 1",
    ];
    let mut options = Options::default();
    options.time_limit = Some(Duration::from_secs(60));
    let interrupt = options.interrupt.clone();
    let enough = |count| interrupt.store(count >= cheap.len(), Ordering::Relaxed);
    let outcomes = verify(&counters(30_000), &[HARD, cheap].concat(), options, enough);
    let (first, last) = outcomes.split_at(cheap.len());
    for (index, outcome) in first {
        let expected = if *index == 5 {
            Verdict::NotSatisfied
        } else {
            Verdict::Satisfied
        };
        assert!(
            *index >= HARD.len() && outcome.verdict == expected,
            "{index}: {outcome:?}"
        );
    }
    assert_eq!(last.len(), HARD.len());
    assert!((last.iter()).all(|it| it.1.verdict == Verdict::Unknown(Undecided::Interrupted)));
}

#[test]
fn a_query_that_has_had_its_own_time_says_how_far_it_came() {
    let mut options = Options::default();
    options.query_time_limit = Some(Duration::from_millis(200));
    let outcomes = verify(&counters(30_000), &HARD[..2], options, |_| {});
    assert_eq!(outcomes.len(), 2);
    for (_, outcome) in outcomes {
        assert_eq!(outcome.verdict, Verdict::Unknown(Undecided::TimeLimit));
        assert!(outcome.waiting > 0 || outcome.stored == 0);
    }
}

#[test]
fn a_query_in_company_ends_as_it_does_alone() {
    let (model, mut options) = (counters(24), Options::default());
    (options.reductions, options.trace) = (Reductions::NONE, Some(TraceKind::Some));
    let formulas = [&HARD[..], &["E<> deadlock"]].concat();
    let summary = |it: &Outcome| {
        (
            it.verdict.clone(),
            it.values.clone(),
            it.explored,
            it.trace.clone(),
        )
    };
    let together = verify(&model, &formulas, options.clone(), |_| {});
    assert_eq!(together.len(), formulas.len());
    for (index, outcome) in together {
        let alone = verify(&model, &formulas[index..=index], options.clone(), |_| {});
        assert_eq!(
            summary(&outcome),
            summary(&alone[0].1),
            "{}",
            formulas[index]
        );
    }
}

#[test]
fn more_hard_queries_than_can_be_under_way_all_end() {
    let mut options = Options::default();
    (options.threads, options.time_limit) = (1, Some(Duration::from_secs(2)));
    let outcomes = verify(&counters(30_000), &["A<> deadlock"; 40], options, |_| {});
    assert_eq!(outcomes.len(), 40);
    assert!((outcomes.iter()).all(|it| it.1.verdict == Verdict::Unknown(Undecided::TimeLimit)));
}
