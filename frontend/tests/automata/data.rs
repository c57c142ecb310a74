//! Dead variables and remembered tests must change no answer.

use tazo_checker::{Options, Outcome, Reductions, Verdict, verify};

use crate::support::{compiled, xta};

fn outcome(model: &str, formula: &str) -> Outcome {
    let mut model = xta(model);
    let query = compiled(&mut model, formula).unwrap();
    let mut options = Options::default();
    options.reductions = Reductions::NONE;
    let outcomes = verify(model.network(), &[query], &options);
    outcomes.unwrap().remove(0)
}

/// `P` gives `v` any value of 1 to 3, takes an edge with these labels, and needs `v == 3` to win.
fn relay(declarations: &str, labels: &str) -> String {
    format!(
        "int[0,3] v; bool no; {declarations}
         process P() {{ state a, b, c, won; init a;
           trans a -> b {{ select i : int[1,3]; assign v = i; }}, b -> c {{ {labels} }},
                 c -> won {{ guard v == 3; }}, won -> won {{ assign no = true; }}; }}
         system P;"
    )
}

#[test]
fn a_value_that_is_always_overwritten_is_forgotten() {
    for (declarations, labels) in [
        ("", "assign v = 0;"),
        ("void f() { v = 0; if (no) return; }", "assign f();"),
    ] {
        let outcome = outcome(&relay(declarations, labels), "E<> P.won");
        assert_eq!(outcome.verdict, Verdict::NotSatisfied);
        assert_eq!(outcome.stored, 3, "{labels}");
    }
}

#[test]
fn a_value_that_may_survive_is_kept() {
    for (declarations, labels) in [
        ("", "assign no ? v = 0 : 0;"),
        ("", "assign no && (v = 0);"),
        ("", "assign v += 0;"),
        ("", "guard v == 3; assign v = 3;"),
        ("void f() { if (no) v = 0; }", "assign f();"),
        ("void f() { if (!no) return; v = 0; }", "assign f();"),
        ("void f() { while (no) v = 0; }", "assign f();"),
        (
            "void f() { for (i : int[0,1]) { if (!no) break; v = 0; } }",
            "assign f();",
        ),
        (
            "int id(int[0,3] &r) { return r; } int pass(int[0,3] &r) { return id(r); }",
            "assign v = pass(v);",
        ),
    ] {
        let outcome = outcome(&relay(declarations, labels), "E<> P.won");
        assert_eq!(
            outcome.verdict,
            Verdict::Satisfied,
            "{declarations}{labels}"
        );
    }
}

#[test]
fn other_readers_keep_a_variable_alive() {
    let model = |other: &str| {
        format!(
            "int[0,3] v; clock x; chan c[4];
             process P() {{ state a, b, c; init a;
               trans a -> b {{ assign v = 3; }}, b -> c {{ guard v == 3; }}; }}
             process Q() {{ {other} }}
             process R() {{ state a; init a; trans a -> a {{ sync c[3]?; }}; }}
             system P, Q, R;"
        )
    };
    for (other, goal) in [
        ("state a; init a;", "P.c && v == 3"),
        ("state a { x <= v }; init a;", "P.c && x == 3"),
        (
            "state a, b; init a; trans a -> b { sync c[v]!; };",
            "P.c && Q.b",
        ),
    ] {
        let outcome = outcome(&model(other), &format!("E<> {goal}"));
        assert_eq!(outcome.verdict, Verdict::Satisfied, "{other}");
    }
}

#[test]
fn a_counter_that_nothing_tests_still_overflows() {
    let model = "int[0,3] n;
        process P() { state a; init a; trans a -> a { assign n++; }; } system P;";
    let verdict = outcome(model, "E<> false").verdict;
    assert!(matches!(verdict, Verdict::Error(_)), "{verdict:?}");
}

#[test]
fn a_remembered_test_follows_all_that_it_reads() {
    let model = "
        typedef struct { int[0,7] at; } spot_t;
        bool marked[8]; spot_t other, here;
        bool taken(spot_t spot) { return marked[spot.at]; }
        bool free(spot_t &spot) {
            int count;
            for (i : int[0,7]) count += marked[i];
            return count < 2 && !taken(spot);
        }
        process P() { state a; init a;
          trans a -> a { select i : int[0,7]; assign here.at = i; },
                a -> a { guard free(here); assign marked[here.at] = true; },
                a -> a { guard !free(other); }; }
        system P;";
    // Each of 8 places, with none, one or two of 8 marked.
    assert_eq!(outcome(model, "E<> false").stored, 8 * (1 + 8 + 28));
}

#[test]
fn a_constant_argument_is_still_a_variable_of_its_function() {
    for functions in [
        "int f(int n) { n++; return n; }",
        "void up(int &r) { r++; } int f(int n) { up(n); return n; }",
        "int g(int n) { return n + 1; } int f(int n) { return g(n) + g(n - 3); }",
    ] {
        let model = relay(functions, "guard f(0) != 9; assign v = f(2);");
        let verdict = outcome(&model, "E<> P.won").verdict;
        assert_eq!(verdict, Verdict::Satisfied, "{functions}");
    }
}

#[test]
fn elements_chosen_by_a_process_id_are_private() {
    let model = "
        typedef int[0,2] id_t;
        int[0,9] scratch[id_t];
        void put(id_t id, int value) { scratch[id] = value; }
        bool positive(id_t id) { return scratch[id] > 0; }
        process P(const id_t id) { state idle, busy; commit busy; init idle;
          trans idle -> busy { select i : int[1,9]; assign put(id, i); },
                busy -> idle { guard positive(id); }; }
        system P;";
    assert_eq!(outcome(model, "E<> false").explored, 1 + 3 * 9);
}

#[test]
fn an_array_is_dead_before_a_loop_only_if_that_fills_all_of_it() {
    let search = |fill: &str, formula: &str| {
        let model = format!(
            "process P() {{
                 int[0,9] a[3]; void fill() {{ int i; {fill} a[i] = 0; }}
                 state s, t, u, v; init s;
                 trans s -> t {{ select k : int[0,9]; assign a[2] = k; }},
                       t -> u {{ assign fill(); }}, u -> v {{ guard a[2] == 5; }};
             }}
             system P;"
        );
        let outcome = outcome(&model, formula);
        (outcome.verdict == Verdict::Satisfied, outcome.stored)
    };
    for whole in [
        "for (i = 0; i < 3; i++)",
        "for (i = 0; i <= 2; ++i)",
        "for (i : int[0,2])",
    ] {
        assert_eq!(search(whole, "E<> P.v"), (false, 3), "{whole}");
    }
    for part in [
        "for (i = 0; i < 2; i++)",
        "for (i = 1; i < 3; i += 2)",
        "for (i = 0; i < 3; i++) if (i < 2)",
    ] {
        assert!(search(part, "E<> P.v").0, "{part}");
    }
}
