//! From text to answers, for what only a search can show.

use tazo_checker::{Options, Verdict, verify};
use tazo_frontend::{Format, Model};

use crate::support::{GATE, compiled, one_edge, parse, xta};
use crate::tchecker::PAIR;

/// Asserts which formulas are reachable.
#[track_caller]
fn check(mut model: Model, reachable: &[&str], unreachable: &[&str]) {
    for (formulas, expected) in [
        (reachable, Verdict::Satisfied),
        (unreachable, Verdict::NotSatisfied),
    ] {
        for formula in formulas {
            let query = compiled(&mut model, &format!("E<> {formula}")).unwrap();
            let outcomes = verify(model.network(), &[query], &Options::default()).unwrap();
            assert_eq!(outcomes[0].verdict, expected, "{formula}");
        }
    }
}

/// A model whose edge is taken at time 5, after which time stops.
fn at_five(declarations: &str, labels: &str) -> Model {
    xta(&format!(
        "clock t; {declarations}
         process P() {{ state a {{ t <= 5 }}, b; urgent b; init a; trans a -> b {{ {labels} }}; }}
         system P;"
    ))
}

#[test]
fn a_clock_can_be_set_by_a_choice() {
    let labels =
        "select i : int[0,1]; guard t == 5; assign n = i, x[i] = i ? 2 : t + 1, y = n ? y : 0";
    check(
        at_five("clock x[2], y; int n;", &format!("{labels};")),
        &[
            "P.b && x[0] == 6 && x[1] == 5 && y == 0",
            "P.b && x[0] == 5 && x[1] == 2 && y == 5",
        ],
        &["P.b && n == 0 && x[0] != 6", "P.b && n == 1 && y != 5"],
    );
}

#[test]
fn clocks_pass_through_references_and_records() {
    let declarations = "typedef struct { int k; clock c; } R; R r[2]; int n = 1;
        void start(R &it, int at) { it.k = at; it.c = at; }";
    check(
        at_five(
            declarations,
            "guard t == 5; assign start(r[n], 3), r[n - 1] = r[n];",
        ),
        &["P.b && r[0].c == 3 && r[0].k == 3 && r[1].c == 3"],
        &["P.b && r[0].c != 3"],
    );
}

#[test]
fn a_guard_may_choose_between_clock_constraints() {
    let labels = "select i : int[0,1]; guard i ? t > 4 : (c[i] <= 1 && 0 < c[1]); assign n = i;";
    check(
        at_five("clock c[2]; int n;", labels),
        &["P.b && n == 1 && t == 5", "P.b && n == 0 && t == 1"],
        &[
            "P.b && n == 1 && t <= 4",
            "P.b && n == 0 && (t > 1 || t == 0)",
        ],
    );
}

#[test]
fn records_and_long_sums_run_in_a_search() {
    let declarations = "typedef struct { int a, b; } R; R s; int n = 1, total;
        R make(int a) { R r = {a, a + 1}; return r; }
        int dot(const R &p, R q, const int &k) { return k * (p.a * q.a + p.b * q.b); }";
    let sum = vec!["n"; 100].join(" + ");
    let labels = format!(
        "select i : int[1,2]; guard make(i) != make(2); assign s = make(i), total = dot(s, make(10), i) + {sum};"
    );
    check(
        xta(&one_edge(declarations, &labels)),
        &["total == 132"],
        &["P.b && total != 132"],
    );
}

#[test]
fn a_query_follows_the_process_that_a_variable_names() {
    let model = xta(
        "int[0,2] turn;
         process P(const int[0,2] i) {
             clock x; state idle, busy { x <= i }; init idle;
             trans idle -> busy { guard turn == i; assign x = 0; }, busy -> idle { assign turn = (i + 1) % 3; };
         }
         system P;",
    );
    check(
        model,
        &[
            "P(turn).busy && P(turn).x == 2",
            "exists (i : int[0,2]) P(i).busy && P(i).x > 1",
        ],
        &["P((turn + 1) % 3).busy", "P(turn).busy && P(turn).x > turn"],
    );
}

#[test]
fn each_way_through_a_branch_point_is_possible() {
    let text = GATE.replace("go[e]!", "").replace("n++", "n = 3");
    let model = parse(Format::UppaalXml, text).unwrap();
    check(
        model,
        &["Gate(0).Open && n == 3", "Gate(0)._id1 && n == 1"],
        &["n == 2"],
    );
}

#[test]
fn a_weak_member_joins_if_it_can() {
    let model = parse(
        Format::TChecker,
        PAIR.replace("UPDATE", "if n then n = 2; x[0] = x[1] + 1 end"),
    );
    check(
        model.unwrap(),
        &["Q.1.l0", "ready && far"],
        &["n == 2 && Q.1.l0", "P.l1 && x[0] > 3"],
    );
}
