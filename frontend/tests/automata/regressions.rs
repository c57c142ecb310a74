//! Small models on which the checker once disagreed with a region graph.

use std::time::Duration;

use tazo_checker::{Options, Order, Reductions, TraceKind, Undecided, Value, Verdict, verify};

use crate::support::{compiled, xta};

/// Asserts the answer, with a trace and without: a verdict, or the values.
#[track_caller]
fn check(model: &str, query: &str, expected: &str) {
    let mut model = xta(model);
    let queries = [compiled(&mut model, query).unwrap()];
    for trace in [None, Some(TraceKind::Some), Some(TraceKind::Fastest)] {
        let mut options = Options::default();
        options.threads = 1;
        options.trace = trace;
        options.time_limit = Some(Duration::from_secs(60));
        let outcome = &verify(model.network(), &queries, &options).unwrap()[0];
        let answer = match (&outcome.verdict, &outcome.values[..]) {
            (_, [value]) => value.to_string(),
            (Verdict::Satisfied, _) => "true".into(),
            (Verdict::NotSatisfied, _) => "false".into(),
            (Verdict::Error(_), _) => "error".into(),
            (Verdict::Unknown(Undecided::OverApproximation(_)), _) => "unknown".into(),
            (Verdict::Unknown(why), _) => format!("unknown: {why}"),
        };
        assert_eq!(answer, expected, "{query}, with {trace:?}");
    }
}

#[test]
fn a_large_constant_in_a_query_does_not_slow_a_supremum() {
    let model = "clock x; process P() { state a; init a; } system P;";
    check(model, "sup{x < 100000000}: x", "<100000000");
    check(model, "bounds{x > 100000000}: x", "(100000000,unbounded)");
}

#[test]
fn the_last_action_of_a_loop_meets_its_target_invariant() {
    let model = "clock x, y;
        process P() { state a { x < 1 }, b, c; init a; trans a -> b {}, b -> c { assign x = 0; }, c -> a {}; }
        process Q() { state a { x <= 1 }, b; init a; trans a -> b {}; }
        system P, Q;";
    check(model, "E[] y >= 0", "true");
}

#[test]
fn an_invalid_step_is_no_way_out_of_a_deadlock() {
    let model = "clock x; int v;
        process P() { state a, b; init a; trans a -> b { assign x = v - 1; }; } system P;";
    check(model, "E<> not deadlock", "error");
    check(model, "E<> deadlock", "error");
    check(model, "E[] deadlock", "error");
}

#[test]
fn a_deadlock_as_a_premise_is_met_by_a_real_state() {
    let model = "clock x, y;
        process P() { state a, b, c; init a; trans a -> b { guard y > 0; }, b -> c { guard y > 0 && x < 1; }; }
        system P;";
    check(model, "deadlock --> false", "false");
}

#[test]
fn a_remainder_by_zero_is_an_error_only_if_it_is_evaluated() {
    let model = "int v = 1, zero;
        process P() { state a, b; init a; trans a -> a { assign v = 2; }, b -> b { assign v = v % zero; }; }
        system P;";
    check(model, "sup: v", "2");
    check(&model.replace("b -> b", "a -> b"), "sup: v", "error");
}

#[test]
fn a_loop_stays_clear_of_what_would_block_or_join_it() {
    let model = "clock x, y; broadcast chan c;
        process High() { state a { y < 1 }, b { y < 1 }; init a; trans a -> b { guard x >= 1; }; }
        process Low() { state a; init a; trans a -> a { assign y = 0; }; }
        system Low < High;";
    check(model, "E[] High.a && y < 1", "true");
    let model = model
        .replace("x >= 1;", "x >= 1; sync c?;")
        .replace("assign y", "sync c!; assign y")
        .replace("Low < High", "Low, High");
    check(&model, "E[] High.a && y < 1", "true");
}

#[test]
fn a_clock_that_is_copied_and_in_a_diagonal_is_soon_found_unbounded() {
    let model = "clock x[3];
        int[0,2] v = 0, w = 0;
        const int[0,2] K[3] = { 1, 0, 0 };
        chan c[2];
        broadcast chan d;
        process P0() {
          state l0, l1, l2; urgent l0; init l0;
          trans
            l0 -> l1 { guard x[2] - x[2] <= 0; assign w = K[v], x[2] = 0; },
            l1 -> l2 { sync c[0]?; assign x[1] = 0, x[2] = 0; },
            l2 -> l0 { guard v > 1 || x[2] - x[1] >= 0; assign x[1] = 0; },
            l2 -> l2 { guard x[0] >= 1; sync d?; assign x[1] = x[1]; },
            l0 -> l2 { guard x[0] >= 2; assign x[1] = 0; };
        }
        process P1() {
          state l0 { x[0] <= 1 }, l1 { x[2] < 1 }; init l0;
          trans
            l0 -> l1 { sync d?; assign x[1] = x[0], x[1] = 0; },
            l1 -> l0 { },
            l0 -> l1 { sync d!; assign x[2] = x[0]; },
            l0 -> l0 { assign x[1] = 0, x[0] = 0; },
            l0 -> l0 { guard v != 1 || x[0] >= 1; assign x[1] = x[0], w = v; };
        }
        process P2() {
          state l0, l1; init l0;
          trans
            l0 -> l1 { guard !(x[1] - x[0] < -2 && v <= 2); assign x[2] = x[2], x[0] = x[1]; },
            l1 -> l0 { guard x[1] == 0; sync d!; assign x[1] = x[2], x[2] = x[1], x[1] = x[2]; },
            l1 -> l0 { guard x[0] - x[2] <= 2; sync d!; assign x[2] = 0, x[1] = x[0]; },
            l1 -> l1 { assign x[0] = 0, v = 2; };
        }
        system P0, P1, P2;";
    // An offset anywhere raises the bounds of all the clocks, and so lengthens the cycles.
    for model in [
        model.into(),
        model.replace("assign x[1] = 0; };", "assign x[1] = 1; };"),
    ] {
        let (mut model, options) = (xta(&model), Options::default());
        let query = compiled(&mut model, "sup: x[1]").unwrap();
        let outcome = verify(model.network(), &[query], &options)
            .unwrap()
            .remove(0);
        assert_eq!(outcome.values, [Value::Unbounded]);
        assert!(outcome.explored < 20_000, "{}", outcome.explored);
    }
}

#[test]
fn a_formula_over_all_pairs_of_clocks_has_few_convex_pieces() {
    let model = "typedef int[0,6] id; clock x[id];
        process P() { state a; init a; trans a -> a { select i : id; assign x[i] = 0; }; }
        system P;";
    let two_are_late = "exists (i : id) exists (j : id) i != j && x[i] >= 2 && x[j] >= 2";
    check(model, &format!("A<> {two_are_late}"), "false");
}

#[test]
fn a_receiver_whose_index_is_invalid_is_an_error_whatever_else_that_may_be() {
    for kind in ["", "broadcast", "urgent broadcast"] {
        for (index, update) in [
            ("v", "v"),
            ("v", "0"),
            ("v", "1"),
            ("ones[v]", "v"),
            ("ones[v]", "0"),
            ("1 + 0 / (3 - v)", "0"),
            ("1 + 0 * (1 << (2 - v))", "0"),
            ("1 + 0 * (2 ** (2 - v))", "0"),
            ("one()", "0"),
        ] {
            let model = format!(
                "int[0,3] v = 3; {kind} chan c[3]; int ones[3] = {{ 1, 1, 1 }}; int one() {{ return ones[v]; }}
                process R() {{ state a, b; init a; trans a -> b {{ sync c[{index}]?; }}, b -> a {{ assign v = {update}; }}; }}
                process S() {{ state a; init a; trans a -> a {{ sync c[0]!; }}; }}
                system R, S;"
            );
            check(&model, "A[] true", "error");
        }
    }
}

#[test]
fn an_invalid_receiver_concerns_the_senders_that_it_could_hear_whatever_the_numbering() {
    let model = |labels: &str, (start, sender): (i32, i32)| {
        format!(
            "int[0,2] v = {start}; int[0,1] z; chan c[3][1];
            process R() {{ state a, b, t; init a; trans a -> b {{ assign v = 2, z = 1; }}, b -> t {{ {labels} }}; }}
            process S() {{ state a; init a; trans a -> a {{ sync c[{sender}][0]!; }}; }}
            system R, S;"
        )
    };
    let (guard, index) = ("guard 1 / (1 - z); sync c[v][0]?;", "sync c[v][z]?;");
    for numbering in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        check(&model(guard, numbering), "A[] not R.t", "true");
        check(&model(index, numbering), "A[] not R.t", "error");
    }
    check(&model(guard, (0, 2)), "A[] not R.t", "error");
}

#[test]
fn a_diagonal_in_a_query_spares_an_invalid_part_also_before_a_test_for_a_location() {
    let model = "clock x, y; int a[2], i;
        process P() { state s, m, b; init s;
            trans s -> m { guard x >= 5; assign y = 0, i = 2; }, m -> b { assign x = 0, y = 0, i = 0; }; }
        system P;";
    for (diagonal, expected) in [
        ("x - y > 3", ["error"; 4]),
        ("x - y < 3", ["true", "false", "true", "0"]),
    ] {
        let formula = format!("{diagonal} && a[i] == 0 && P.b");
        let queries = [
            format!("E<> {formula}"),
            format!("A[] !({formula})"),
            format!("{formula} --> P.b"),
            format!("sup{{{formula}}}: i"),
        ];
        for (query, expected) in queries.iter().zip(expected) {
            check(model, query, expected);
        }
        check(
            model,
            &format!("E<> ({diagonal} && i == 2 && P.b) || P.m && x < y"),
            "false",
        );
    }
}

/// A model with stopwatches in which `s` is twice `d` in `P.D`. Its zones know only that `d <= s`.
fn halving(period: i32, guard: &str) -> String {
    format!("const int K = {period}; int n; clock d, x, t, s;
        process P() {{
            state A {{ x <= K }}, B {{ x <= K && d' == 0 && s' == 0 }}, C {{ t <= K && d' == 0 }}, D {{ d' == 0 }};
            init A; trans A -> B {{ assign t = 0; }}, B -> C {{ guard x == K; }}, C -> D {{ guard t == K && {guard}; }}; }}
        system P;")
}

#[test]
fn a_strict_bound_with_stopwatches_needs_runs_that_approach_it() {
    for period in [1, 1000] {
        for (guard, query) in [("s < K", "sup{P.D}: d"), ("s > K", "inf{P.D}: d")] {
            check(&halving(period, guard), query, "unknown");
        }
        check(
            &halving(period, "d < K"),
            "sup{P.D}: d",
            &format!("<{period}"),
        );
        check(&halving(period, "d > 0"), "inf{P.D}: d", ">0");
    }
}

#[test]
fn an_invalid_quantity_counts_only_where_a_run_meets_the_condition() {
    let model = halving(10, "s <= K");
    check(&model, "sup{P.D && d > 6}: 1 / n", "unknown");
    check(&model, "sup{P.D && d > 4}: 1 / n", "error");
}

#[test]
fn a_trace_to_a_value_ends_where_the_value_shows() {
    let mut model = xta("int n; clock x; process P() { state A { x < 1000 }; init A; } system P;");
    for (query, least) in [("sup: x", 999), ("sup{x > 500}: 1 / n", 500)] {
        let (queries, mut options) = ([compiled(&mut model, query).unwrap()], Options::default());
        options.trace = Some(TraceKind::Some);
        let outcome = verify(model.network(), &queries, &options)
            .unwrap()
            .remove(0);
        let end = outcome.trace.unwrap().steps.pop().unwrap().state.clocks[0];
        assert!(end > least.into(), "{query} ends at {end}");
    }
}

#[test]
fn the_fastest_trace_with_stopwatches_is_no_slower_than_the_first() {
    let mut model = xta("clock x, y, w; process P() { state s, a { y' == 0 }, b { x' == 0 }, d; init s;
        trans s -> d { guard w >= 7; }, s -> a { guard w <= 0; }, a -> b { }, b -> d { guard x >= 5 && y >= 5; }; }
        system P;");
    let (queries, mut options) = (
        [compiled(&mut model, "E<> P.d").unwrap()],
        Options::default(),
    );
    (options.trace, options.reductions) = (Some(TraceKind::Fastest), Reductions::NONE);
    let outcome = verify(model.network(), &queries, &options)
        .unwrap()
        .remove(0);
    let end = outcome.trace.unwrap().steps.pop().unwrap();
    assert_eq!(end.state.clocks[2], 7.into());
}

#[test]
fn a_stopwatch_runs_if_a_later_disjunct_holds() {
    for invariant in ["x' == 0 || b", "(x' == 0 && y <= 5) || b", "b || x' == 0"] {
        for (b, expected) in [(true, "true"), (false, "false")] {
            let model = format!(
                "bool b = {b}; clock x, y;
                process P() {{ state A {{ {invariant} }}; init A; }} system P;"
            );
            check(&model, "E<> x > 1", expected);
        }
    }
}

#[test]
fn loops_that_only_the_zones_of_stopwatches_have_are_soon_given_up() {
    let mut model = xta("clock x, y; int[0,2] v = 2, a[2];
        process P() { state r { x < 2 && x' == v % 2 }, b { x <= 2 }; init r; trans r -> b { assign x = 0; }; }
        process Q() { state s { y' == a[v % 2] % 2 }, t; init s;
            trans s -> t { guard y == (v == 0 ? 2 : 1); assign y = 0, v = (v + 1) % 3; },
                t -> s { assign a[a[0] % 2] = (v + 1) % 3, a[0] = 0; },
                s -> t { assign y = 0, a[1] = 0; }; }
        system P, Q;");
    let query = compiled(
        &mut model,
        "a[0] != 1 && a[1] != 1 && y < 2 --> y == 0 && x >= 1",
    )
    .unwrap();
    let mut options = Options::default();
    (options.order, options.reductions) = (Order::Random, Reductions::NONE);
    (options.seed, options.time_limit) = (1, Some(Duration::from_secs(60)));
    let outcome = &verify(model.network(), &[query], &options).unwrap()[0];
    assert_eq!(outcome.verdict, Verdict::NotSatisfied);
}

#[test]
fn only_a_trivial_or_diagonal_constraint_spares_the_rest_of_its_formula() {
    let model = "int n; clock x, y;
        process P() { state a, b; init a; trans a -> b { guard x >= 1; assign y = 0; }; } system P;";
    for (constraint, expected) in [
        ("x >= 0", "true"),
        ("x > n - 1", "true"),
        ("x - y >= 1", "true"),
        ("x - y < 1", "error"),
        ("x >= 1", "error"),
    ] {
        check(
            model,
            &format!("E<> P.b && ({constraint} || 1 / n == 1)"),
            expected,
        );
    }
}

#[test]
fn a_diagonal_constraint_spares_the_rest_of_an_invariant() {
    for (guard, expected) in [("x < 1", "true"), ("x == 1", "error")] {
        let model = format!(
            "int n; clock x, y;
            process P() {{ state a, b {{ !(x - y >= 1 && 1 / n == 1) }}; init a;
                trans a -> b {{ guard {guard}; assign y = 0; }}; }} system P;"
        );
        check(&model, "E<> P.b", expected);
    }
}

#[test]
fn a_state_whose_only_step_is_invalid_is_no_deadlock_for_liveness() {
    for labels in [
        "assign n++;",
        "guard 1 / (n - 2) > 0;",
        "sync c[n]!;",
        "guard x > 3; assign n++;",
    ] {
        let model = format!(
            "int[0,2] n = 2; clock x; urgent broadcast chan c[2];
            process P() {{ state a, b, c; init a; trans a -> b {{ guard x > 1; }}, b -> c {{ {labels} }}; }} system P;"
        );
        for query in [
            "E[] !(P.b && deadlock) && (P.b || x < 2)",
            "P.b --> deadlock",
            "A<> P.b && deadlock || P.a && x > 2",
        ] {
            check(&model, query, "error");
        }
    }
}

#[test]
fn a_loop_that_writes_a_local_through_a_reference_depends_on_its_order() {
    for (parameter, local, cell) in [
        ("int[-1,2] &r", "int[-1,2] r", "r"),
        ("int[-1,2] &r[1]", "int[-1,2] r[1]", "r[0]"),
    ] {
        let model = format!("typedef int[0,2] id_t; bool asks[id_t]; int[-1,2] owner = -1, first = -1;
            void put({parameter}, id_t i) {{ {cell} = i; }}
            int[-1,2] last() {{ {local}; {cell} = -1; for (i : id_t) if (asks[i]) put(r, i); return {cell}; }}
            process P(const id_t id) {{ state a, b; init a;
                trans a -> b {{ assign asks[id] = true, first = (first == -1 ? id : first); }}; }}
            process Q() {{ state a, b; init a;
                trans a -> b {{ guard forall (i : id_t) asks[i]; assign owner = last(); }}; }}
            system P, Q;");
        check(&model, "A[] Q.b imply owner == first", "false");
        check(&model, "A[] Q.b imply owner != first", "false");
    }
}
