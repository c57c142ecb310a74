//! Random walks. The region graphs check their answers; these tests check when and how they run.

use std::time::Duration;

use tazo_checker::trace::{Ending, Time};
use tazo_checker::{
    Options, Order, Outcome, Reduction, ReductionUse, Reductions, TraceKind, Undecided, Verdict,
    verify,
};

use crate::support::{compiled, xta};

/// Has 2^48 states, and a breadth-first search sees them all before the one with every lamp on.
const LAMPS: &str = "typedef int[1,48] id_t;
    process P(const id_t id) { state off, on; init off; trans off -> on {}, on -> off {}; }
    system P;";
const ALL_ON: &str = "E<> forall (i : id_t) P(i).on";

/// By way of `b`, `z` is `x + y`. No zone can say that, so this one covers all with `x == y == z`.
fn stopwatches(detour: &str) -> String {
    format!(
        "clock x, y, z;
         process P() {{ state a {{ x' == 0 }}, b {{ y' == 0 }}, c, d, e, f; urgent c; init a;
           trans a -> b {{}}, b -> c {{}}, a -> d {{}}, d -> e {{}},
                 e -> f {{ assign x = 0, y = 0, z = 0; }}, f -> c {{ guard {detour}; }}; }}
         system P;"
    )
}
const ALL_ONE: &str = "E<> P.c && x == 1 && y == 1 && z == 1";

/// Checks a query with no reduction but walks, and replays its trace.
fn walk(model: &str, query: &str, edit: impl FnOnce(&mut Options)) -> Outcome {
    let mut model = xta(model);
    let queries = [compiled(&mut model, query).unwrap()];
    let mut options = Options::default();
    options.threads = 1;
    options.order = Order::BreadthFirst;
    options.reductions = Reductions::NONE;
    options.reductions.walks = true;
    options.trace = Some(TraceKind::Some);
    options.time_limit = Some(Duration::from_secs(120));
    edit(&mut options);
    let outcome = verify(model.network(), &queries, &options)
        .unwrap()
        .remove(0);
    if let Some(trace) = &outcome.trace {
        trace.replay(model.network()).unwrap();
    }
    outcome
}

/// Lets walks go before the search.
fn first(options: &mut Options) {
    options.walk_work = Some(200_000);
}

fn record(outcome: &Outcome) -> &ReductionUse {
    let mut records = outcome.reductions.iter();
    records.find(|it| it.reduction == Reduction::Walks).unwrap()
}

#[test]
fn a_long_search_is_overtaken_by_the_same_walk_on_any_number_of_threads() {
    let [one, two] = [1, 2].map(|threads| walk(LAMPS, ALL_ON, |it| it.threads = threads));
    assert_eq!(one.verdict, Verdict::Satisfied);
    assert!(record(&one).used);
    assert_eq!(one.trace, two.trace);
    let last = one.trace.unwrap().steps.pop().unwrap().state;
    assert!(last.locations.iter().all(|it| it.index() == 1));
}

#[test]
fn another_seed_gives_another_walk() {
    let [a, b] = [1, 2].map(|seed| walk(LAMPS, ALL_ON, |it| it.seed = seed).trace.unwrap());
    assert_ne!(a, b);
}

#[test]
fn a_short_search_takes_no_walks() {
    let outcome = walk(LAMPS, "E<> P(7).on", |_| {});
    assert_eq!(outcome.verdict, Verdict::Satisfied);
    assert_eq!(record(&outcome).detail, "the search was short");
}

#[test]
fn a_walk_settles_what_zones_cannot_with_stopwatches() {
    let without = walk(&stopwatches("true"), ALL_ONE, |it| {
        it.reductions.walks = false
    });
    assert!(matches!(
        without.verdict,
        Verdict::Unknown(Undecided::OverApproximation(_))
    ));
    let with = walk(&stopwatches("true"), ALL_ONE, |_| {});
    assert_eq!(with.verdict, Verdict::Satisfied);
    assert!(record(&with).used);
    let last = with.trace.unwrap().steps.pop().unwrap().state;
    assert_eq!(last.clocks, [Time::from(1); 3]);
}

#[test]
fn walks_that_find_nothing_prove_nothing() {
    let outcome = walk(&stopwatches("false"), ALL_ONE, first);
    assert!(matches!(
        outcome.verdict,
        Verdict::Unknown(Undecided::OverApproximation(_))
    ));
    assert!(record(&outcome).detail.ends_with("walks found no witness"));
}

#[test]
fn a_walk_passes_between_strict_bounds() {
    let model = "clock x, y; process P() { state a, b, c; init a;
        trans a -> b { guard x > 0 && x < 1; assign y = 0; }, b -> c { guard y > 0 && x < 1; }; }
        system P;";
    let outcome = walk(model, "A[] not P.c", first);
    assert_eq!(outcome.verdict, Verdict::NotSatisfied);
    assert!(record(&outcome).used);
}

#[test]
fn a_witness_is_shortened_before_it_is_shown() {
    let model = "int[-20,20] n; process P() { state a; init a;
        trans a -> a { guard n < 20; assign n++; }, a -> a { guard n > -20; assign n--; }; }
        system P;";
    for seed in 0..8 {
        let outcome = walk(model, "E<> n * n == 25", |it| {
            first(it);
            it.seed = seed;
        });
        assert!(record(&outcome).used);
        assert_eq!(outcome.trace.unwrap().steps.len(), 5);
    }
}

#[test]
fn a_witness_leaves_out_the_processes_that_play_no_part() {
    let query = "E<> (sum (i : int[1,3]) P(i).on * 7 % 5) == 6";
    for seed in 0..4 {
        let outcome = walk(LAMPS, query, |it| {
            first(it);
            it.seed = seed;
        });
        assert!(record(&outcome).used);
        assert_eq!(outcome.trace.unwrap().steps.len(), 3);
    }
}

#[test]
fn walks_go_on_from_rare_states() {
    // One blind run in 4^30 opens the lock, and the query says nothing of how far it has come.
    let model = "int[0,30] n; bool open; process P() { state a, jammed; init a; trans
        a -> a { select key : int[0,3]; guard n < 30 && key == n * n % 4; assign n++, open = n == 30; },
        a -> jammed { select key : int[0,3]; guard key != n * n % 4; }; } system P;";
    let outcome = walk(model, "E<> open", first);
    assert!(record(&outcome).used);
    assert_eq!(outcome.trace.unwrap().steps.len(), 30);
}

#[test]
fn walks_go_on_from_where_a_deadline_was_nearly_missed() {
    // Each of the jobs that must be long for that is short on three edges out of four.
    let model =
        "clock x, total; process P() { state a { x <= 10 }, b { x <= 0 }, late; init a; trans
        a -> b { select i : int[0,2]; guard x <= 0; }, a -> b { guard x >= 10; assign x = 0; },
        b -> a { guard n < 23; assign n++; }, b -> late { guard total >= 240; }; } system P;";
    let outcome = walk(&format!("int[0,24] n; {model}"), "E<> P.late", first);
    assert!(record(&outcome).used);
}

#[test]
fn a_walk_finds_each_kind_of_maximal_run() {
    let model = |rest: &str| {
        format!(
            "clock x; process P() {{ state a {{ x <= 1 }}, b {rest}, done; init a;
               trans a -> done {{}}, a -> b {{ assign x = 0; }}, b -> b {{ guard x == 3; assign x = 0; }}; }} system P;"
        )
    };
    for query in [
        "A<> P.done",
        "P.b --> P.done",
        "P.b && x == 0 --> P.done || x > 3 && P.a",
    ] {
        let ending = |rest| {
            let outcome = walk(&model(rest), query, first);
            assert!(
                outcome.verdict == Verdict::NotSatisfied && record(&outcome).used,
                "{query}"
            );
            outcome.trace.unwrap().ending
        };
        assert!(matches!(
            ending("{ x <= 3 }"),
            Ending::Loop { zeno: false, .. }
        ));
        assert!(matches!(
            ending("{ x <= 2 }"),
            Ending::Deadlock {
                time_locked: true,
                ..
            }
        ));
        assert_eq!(ending(""), Ending::WaitsForever);
    }
}

#[test]
fn a_loop_that_runs_out_of_time_is_no_counter_example() {
    let model = "clock x, y; process P() { state a { x <= 1 && y <= 50 }, done; init a;
        trans a -> a { guard x == 1; assign x = 0; }, a -> done { guard y >= 50; }; } system P;";
    let outcome = walk(model, "A<> P.done", first);
    assert_eq!(outcome.verdict, Verdict::Satisfied);
    assert!(outcome.walks > 0);
}

#[test]
fn a_seed_gives_one_trace_whether_the_search_or_a_walk_is_quicker() {
    let model = "int[0,40] a, b, c; process P() { state s; init s; trans
        s -> s { guard a < 40; assign a++; }, s -> s { guard b < 40; assign b++; },
        s -> s { guard c < 40; assign c++; }; } system P;";
    let mut winners = Vec::new();
    // The search wins the first, and a walk the last. The hashes hide the way from the walks.
    for query in [
        "E<> a == 3 && b == 2",
        "E<> (a * 7919 + b * 613 + c * 31) % 32003 == 16831",
        "E<> (a * 7919 + b * 613 + c * 31) % 32003 == 31599",
        "E<> a == 9 && b == 9 && c == 9",
        "E<> a == 37 && b == 31 && c == 39",
    ] {
        let outcomes = [1, 2, 3, 1].map(|threads| walk(model, query, |it| it.threads = threads));
        assert!(
            outcomes
                .iter()
                .all(|it| it.trace.is_some() && it.trace == outcomes[0].trace),
            "{query}"
        );
        winners.push(record(&outcomes[0]).used);
    }
    assert!(
        winners.contains(&true) && winners.contains(&false),
        "{winners:?}"
    );
}

#[test]
fn no_walk_stands_in_for_a_best_trace_or_a_bound() {
    let model = "int[0,3] n; process P() { state a; init a; trans a -> a { guard n < 3; assign n++; }; } system P;";
    for (query, trace, why) in [
        ("E<> n == 2", TraceKind::Shortest, "the shortest trace"),
        ("E<> n == 2", TraceKind::Fastest, "the fastest trace"),
        ("sup: n", TraceKind::Some, "a bound"),
    ] {
        let outcome = walk(model, query, |it| {
            first(it);
            it.trace = Some(trace);
        });
        assert_eq!(outcome.verdict, Verdict::Satisfied);
        assert!(record(&outcome).detail.ends_with(why), "{outcome:?}");
    }
}

#[test]
fn walks_go_on_after_a_replay_that_has_met_an_invalid_evaluation() {
    let model = "int v; clock x;
        process P() { state a, b; init a; trans a -> b { }; }
        process Q() { state a, b; init a; trans a -> b { assign x = v - 1; }, a -> b { }; }
        system P, Q;";
    for seed in 0..20 {
        let outcome = walk(model, "A[] not deadlock", |it| {
            (it.seed, it.trace, it.walk_work) = (seed, None, Some(600))
        });
        assert!(matches!(
            outcome.verdict,
            Verdict::Error(_) | Verdict::NotSatisfied
        ));
    }
}
