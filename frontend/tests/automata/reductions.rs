//! The reductions on models as people write them: where each is used, and where not.

use tazo_checker::{
    Options, Outcome, Reduction, ReductionUse, Reductions, TraceKind, Verdict, verify,
};

use crate::support::{compiled, xta};

fn outcome(text: &str, formula: &str, reductions: Reductions) -> Outcome {
    let mut model = xta(text);
    let query = compiled(&mut model, formula).unwrap_or_else(|error| panic!("{error}"));
    let mut options = Options::default();
    options.reductions = reductions;
    options.trace = Some(TraceKind::Some);
    let mut outcomes = verify(model.network(), &[query], &options).unwrap();
    let outcome = outcomes.remove(0);
    if let Some(trace) = &outcome.trace {
        trace.replay(model.network()).unwrap();
    }
    outcome
}

fn record(outcome: &Outcome, reduction: Reduction) -> &ReductionUse {
    let mut records = outcome.reductions.iter();
    records.find(|it| it.reduction == reduction).unwrap()
}

/// The outcome with some reductions and the states stored with none, if the two answers agree.
#[track_caller]
fn compared(text: &str, formula: &str, reductions: Reductions) -> (Outcome, u64) {
    let plain = outcome(text, formula, Reductions::NONE);
    let reduced = outcome(text, formula, reductions);
    assert!(
        matches!(plain.verdict, Verdict::Satisfied | Verdict::NotSatisfied),
        "{:?} in {text}",
        plain.verdict
    );
    assert_eq!(
        (&reduced.verdict, &reduced.values),
        (&plain.verdict, &plain.values),
        "{formula} in {text}"
    );
    (reduced, plain.stored)
}

/// Four processes that each leave `a` once, and then take an edge with these labels once.
fn four(declarations: &str, labels: &str) -> String {
    format!(
        "typedef int[1,4] id_t; int[0,4] owner; bool up[id_t]; int[0,9] n; clock x[id_t];
         broadcast chan all; chan to[id_t]; {declarations}
         process P(const id_t id) {{
             state a, b, c; init a;
             trans a -> b {{ assign up[id] = true, x[id] = 0; }}, b -> c {{ {labels} }},
                   b -> a {{ guard owner == id; assign up[id] = false; }};
         }}
         process Bell() {{
             state s; init s;
             trans s -> s {{ sync all!; }}, s -> s {{ select i : id_t; sync to[i]!; }};
         }}
         system P, Bell;"
    )
}

/// What became of symmetry, with a query that lists which states are reachable, but for names.
#[track_caller]
fn symmetry(text: &str) -> ReductionUse {
    let formula = "bounds: 100 * n + sum (i : id_t)
        (P(i).b + 5 * P(i).c + 1000 * up[i] + 10000 * (owner == i && P(i).c))";
    let mut only = Reductions::NONE;
    only.symmetry = true;
    let (reduced, plain) = compared(text, formula, only);
    let record = record(&reduced, Reduction::Symmetry);
    assert_eq!(record.used, reduced.stored < plain, "{record:?} in {text}");
    record.clone()
}

#[test]
fn ids_that_are_only_names_are_interchangeable() {
    let count = "void f() { n = 0; for (i : id_t) if (up[i]) n++; }";
    let search = "bool f(id_t me) { for (i : id_t) if (up[i] && i != me) return 1; return 0; }";
    for (declarations, labels) in [
        ("", "guard owner == 0 && x[id] > 1; assign owner = id;"),
        ("", "select i : id_t; guard up[i]; assign owner = i;"),
        ("", "guard forall (i : id_t) i == id || !up[i];"),
        ("", "guard exists (i : id_t) i != id && up[i];"),
        ("", "assign n = sum (i : id_t) up[i];"),
        ("", "sync to[id]?; assign owner = id;"),
        ("", "sync all?; assign n++, up[id] = false;"),
        (count, "assign f();"),
        (search, "guard f(id);"),
        ("void f(bool &it) { it = !it; }", "assign f(up[id]);"),
        ("const int K[id_t] = {2, 2, 2, 2};", "guard x[id] < K[id];"),
        (
            "bool may[id_t] = {1, 0, 0, 1};",
            "assign may[id] = !may[id], owner = may[id] ? id : 0;",
        ),
    ] {
        let record = symmetry(&four(declarations, labels));
        assert!(record.detail.starts_with("4 "), "{labels} {record:?}");
    }
}

#[test]
fn whatever_orders_the_ids_rules_symmetry_out() {
    let each = |body: &str| format!("void f() {{ for (i : id_t) {{ {body} }} }}");
    let counted = "void f() { int i = 1; while (i < 4 && !up[i]) i++; owner = i; }";
    for (declarations, labels) in [
        ("", "guard owner < id; assign owner = id;"),
        ("", "assign owner = id % 4 + 1;"),
        ("", "guard up[id % 4 + 1];"),
        ("", "assign owner = owner >? id;"),
        ("", "select i : id_t; guard i > id; assign owner = i;"),
        ("", "guard forall (i : id_t) i >= id || !up[i];"),
        ("", "guard x[id] < id;"),
        ("", "sync all?; assign owner = id;"),
        ("", "sync all?; assign up[id] = n == 0, n = 1;"),
        ("const int K[id_t] = {1, 2, 3, 4};", "guard x[id] < K[id];"),
        (&each("if (up[i]) { owner = i; return; }"), "assign f();"),
        (&each("if (up[i]) owner = i;"), "assign f();"),
        (&each("if (!up[i]) return; up[i] = 0;"), "assign f();"),
        (&each("if (up[i]) n = 1; else n = 2;"), "assign f();"),
        (&each("up[i] = n == 0; n = 1;"), "assign f();"),
        (counted, "assign f();"),
        (
            "int f() { for (i : id_t) if (up[i]) return i; return 0; }",
            "assign owner = f();",
        ),
        (
            "int f() { for (i : id_t) { if (i == owner) return 1; if (up[i]) return 2; } return 0; }",
            "assign n = f(), owner = id;",
        ),
        (
            "void g(int[0,9] &k, bool &b) { b = k == 0; k = 1; } void f() { for (i : id_t) g(n, up[i]); }",
            "assign f();",
        ),
    ] {
        let record = symmetry(&four(declarations, labels));
        assert!(!record.used, "{declarations} {labels} {record:?}");
    }
}

#[test]
fn a_process_that_stands_out_leaves_the_others_interchangeable() {
    for (declarations, labels) in [
        ("", "guard !up[1] || id == 1;"),
        ("", "select i : int[1,3]; assign owner = i;"),
        ("", "guard forall (i : int[2,4]) up[i];"),
        ("const int K[id_t] = {2, 2, 3, 2};", "guard x[id] < K[id];"),
    ] {
        let record = symmetry(&four(declarations, labels));
        assert!(record.detail.starts_with("3 "), "{labels} {record:?}");
    }
    let instances = "A = P(1); B = P(2); C = P(3); D = P(4); system A, B, C < D, Bell;";
    let ranked = four("", "assign owner = id;").replace("system P, Bell;", instances);
    let (outcome, _) = compared(&ranked, "A[] n == 0", Reductions::default());
    let detail = &record(&outcome, Reduction::Symmetry).detail;
    assert_eq!(detail, "3 processes (A, B, C) are interchangeable");
}

fn fischer(size: u32, delay: u32) -> String {
    format!(
        "typedef int[1,{size}] id_t; int owner;
         process P(const id_t id) {{
             clock x; state idle, asks {{ x <= 2 }}, waits, inside; init idle;
             trans idle -> asks {{ guard owner == 0; assign x = 0; }},
                   asks -> waits {{ assign x = 0, owner = id; }},
                   waits -> asks {{ guard owner == 0; assign x = 0; }},
                   waits -> inside {{ guard x > {delay} && owner == id; }},
                   inside -> idle {{ assign owner = 0; }};
         }}
         system P;"
    )
}

const EXCLUSION: &str =
    "A[] forall (i : id_t) forall (j : id_t) P(i).inside && P(j).inside imply i == j";

#[test]
fn symmetry_makes_fischer_polynomial_and_keeps_its_traces() {
    let safe = outcome(&fischer(20, 2), EXCLUSION, Reductions::default());
    assert_eq!(safe.verdict, Verdict::Satisfied);
    assert!(safe.stored < 2 * 20 * 20, "{}", safe.stored);
    let named = "E<> P(5).inside && P(2).inside && P(4).waits";
    for formula in [EXCLUSION, named] {
        let (faulty, _) = compared(&fischer(6, 1), formula, Reductions::default());
        assert!(record(&faulty, Reduction::Symmetry).used && faulty.trace.is_some());
    }
}

#[test]
fn the_reason_for_no_symmetry_names_the_obstacle() {
    let says = |text: &str, formula: &str, reason: &str| {
        let outcome = outcome(text, formula, Reductions::default());
        let record = record(&outcome, Reduction::Symmetry);
        assert!(!record.used && record.detail.contains(reason), "{record:?}");
    };
    let ordered = fischer(3, 2).replace("owner == id", "owner >= id");
    says(&ordered, EXCLUSION, "`owner` are compared by order");
    let query = "the query tells P(1) and P(2) apart";
    says(&fischer(2, 2), "E<> P(1).inside", query);
    let receivers = four("", "sync all?; assign owner = id;");
    says(&receivers, "A[] n == 0", "is evaluated first");
}

/// Five workers, no two alike, that only meet at the end; and more processes.
fn workers(declarations: &str, others: &str) -> String {
    format!(
        "typedef int[1,5] id_t; broadcast chan again; int[0,5] done; {declarations}
         process W(const id_t id) {{
             clock x; state a, b {{ x <= 9 + id }}, c {{ x <= 9 + id }}, d; init a;
             trans a -> b {{ assign x = 0; }}, b -> c {{ guard x >= id; assign x = 0; }},
                   c -> d {{ guard x >= 2; assign done++; }}, d -> a {{ sync again?; }};
         }}
         process Boss() {{
             state s; init s; trans s -> s {{ guard done == 5; sync again!; assign done = 0; }};
         }}
         system W, Boss{others};"
    )
}

#[test]
fn local_time_merges_the_orders_of_independent_actions() {
    let text = workers("", "");
    let (all, plain) = compared(&text, "A[] done <= 5", Reductions::default());
    assert!(record(&all, Reduction::LocalTime).used);
    assert!(2 * all.stored < plain, "{} of {plain}", all.stored);
    let late = "E<> done == 3 && W(1).c && W(2).c && W(1).x > 9 && W(2).x < 1";
    let (witness, _) = compared(&text, late, Reductions::default());
    assert!(record(&witness, Reduction::LocalTime).used && witness.trace.is_some());
}

#[test]
fn local_time_goes_before_a_slight_symmetry_only_if_it_pays() {
    let pair = "process Lamp(const int[0,1] i) { state off, on; init off; trans off -> on {}; }";
    let used = |text: &str| {
        let (outcome, _) = compared(text, "E<> false", Reductions::default());
        [Reduction::Symmetry, Reduction::LocalTime].map(|it| record(&outcome, it).used)
    };
    assert_eq!(used(&workers(pair, ", Lamp")), [false, true]);
    let coupled = fischer(5, 2).replace("owner == id", "owner >= id");
    let coupled = coupled.replace("system P", &format!("{pair} system P, Lamp"));
    assert_eq!(used(&coupled), [true, false]);
}

#[test]
fn the_reason_for_no_local_time_names_the_obstacle() {
    let idle = "process Idle() { state s; init s; }";
    let watch = "process Watch() { clock w; state s { w' == 0 }; init s; }";
    for (text, reason) in [
        (workers(idle, " < Idle"), "priorities"),
        (workers(watch, ", Watch"), "stopwatch"),
    ] {
        let outcome = outcome(&text, "A[] done <= 5", Reductions::default());
        let record = record(&outcome, Reduction::LocalTime);
        assert!(!record.used && record.detail.contains(reason), "{record:?}");
    }
}

/// Sensors that all start their next cycle at the same moment. Each has its own slot in it.
fn sensors(restart: &str) -> String {
    format!(
        "int[0,7] last; broadcast chan ping;
         process S(const int[0,7] i) {{
             clock x; state wait {{ x <= i + 1 }}, done {{ x <= 10 }}; init wait;
             trans wait -> done {{ guard x >= i + 1; sync ping!; }},
                   done -> wait {{ guard x >= 10; assign x = 0{restart}; }};
         }}
         system S;"
    )
}

#[test]
fn simultaneous_steps_take_one_order_unless_they_conflict() {
    let mut only = Reductions::NONE;
    only.partial_order = true;
    for formula in ["A[] not deadlock", "E<> S(7).done && S(3).x == 5"] {
        let (outcome, plain) = compared(&sensors(""), formula, only);
        assert!(record(&outcome, Reduction::PartialOrder).used);
        assert!(2 * outcome.stored < plain, "{} of {plain}", outcome.stored);
    }
    let (conflicting, plain) = compared(&sensors(", last = i"), "bounds: last", only);
    assert!(!record(&conflicting, Reduction::PartialOrder).used);
    assert!(conflicting.stored == plain && plain > 256);
}

#[test]
fn simultaneous_steps_are_noticed_after_a_long_search_without_any() {
    let explored = |steps: u64| {
        let counter = format!(
            "process Count() {{
                 int n; state a, b; urgent a; init a;
                 trans a -> a {{ guard n < {steps}; assign n++; }}, a -> b {{ guard n == {steps}; }};
             }}
             system Count, S;"
        );
        let text = sensors("").replace("system S;", &counter);
        let mut only = Reductions::NONE;
        only.partial_order = true;
        assert!(
            outcome(&text, "E<> S(0).wait && S(7).done", only)
                .trace
                .is_some()
        );
        outcome(&text, "E<> false", only).explored - steps
    };
    assert_eq!(explored(20_000), explored(1));
}

#[test]
fn a_cycle_of_urgent_steps_does_not_put_the_others_off_for_ever() {
    let text = "process Spin() { state a, b; urgent a, b; init a; trans a -> b {}, b -> a {}; }
                process Go() { state a, b; urgent a; init a; trans a -> b {}; }
                process Slow() { state a, b; init a; trans a -> b {}; }
                system Spin, Go, Slow;";
    let (outcome, _) = compared(text, "E<> Slow.b", Reductions::default());
    assert!(record(&outcome, Reduction::PartialOrder).used);
    assert_eq!(outcome.verdict, Verdict::Satisfied);
}

#[test]
fn the_sweep_line_forgets_past_rounds_and_still_has_the_trace() {
    let run = |measure: &str, formula: &str| {
        let mut model = xta(&format!(
            "int[0,49] round; int[0,20] n;
             process P() {{
                 state s; init s;
                 trans s -> s {{ select k : int[1,2]; guard n + k <= 20; assign n += k; }},
                       s -> s {{ guard n == 20; assign n = 0, round = (round + 1) % 50; }};
             }}
             system P; progress {{ {measure} }}"
        ));
        let query = compiled(&mut model, formula).unwrap();
        let mut options = Options::default();
        (options.stresses_store, options.trace) = (true, Some(TraceKind::Some));
        let outcome = verify(model.network(), &[query], &options)
            .unwrap()
            .remove(0);
        (outcome.trace.iter()).for_each(|trace| trace.replay(model.network()).unwrap());
        outcome
    };
    for measure in ["round;", "n > 0 : round; 0;"] {
        let all = run(measure, "A[] n <= 20");
        assert!(record(&all, Reduction::SweepLine).used);
        assert!(
            all.verdict == Verdict::Satisfied && all.stored < 50,
            "{all:?}"
        );
    }
    assert!(run("round;", "E<> round == 49 && n == 7").trace.is_some());
    for useless in ["round++;", "nothing;", "round +"] {
        let all = run(useless, "A[] n <= 20");
        assert!(!record(&all, Reduction::SweepLine).used && all.stored > 500);
    }
}

#[test]
fn a_bound_counts_at_its_current_value_if_no_other_process_writes_it() {
    let stored = |other: &str| {
        let text = format!(
            "int[0,200] d = 1;
             process P() {{
                 clock x; state a, b, c; init a;
                 trans a -> b {{ guard x == d; }}, b -> c {{ assign x = 0, d = 200; }},
                       c -> c {{ guard x == d; }};
             }}
             process Tick() {{
                 clock y; state s {{ y <= 1 }}, never; init s;
                 trans s -> s {{ guard y == 1; assign y = 0; }}, never -> never {{ {other} }};
             }}
             system P, Tick;"
        );
        outcome(&text, "E<> false", Reductions::NONE).explored
    };
    let (current, largest) = (stored(""), stored("assign d = 1;"));
    assert!(current + 150 < largest, "{current} and {largest}");
}

#[test]
fn all_the_values_of_a_query_come_from_one_search() {
    let text = sensors("");
    let one = outcome(&text, "sup: S(0).x", Reductions::NONE);
    let all = outcome(&text, "sup: S(0).x, last, S(1).x, S(7).x", Reductions::NONE);
    let values: Vec<_> = all.values.iter().map(ToString::to_string).collect();
    assert_eq!(values, ["<=10", "0", "<=10", "<=10"]);
    assert_eq!(all.explored, one.explored);
}
