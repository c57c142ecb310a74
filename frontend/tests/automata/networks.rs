//! The shape of the networks that UPPAAL models become.

use tazo_checker::network::{
    Base, Expr, Formula, Network, Place, Relation, Storage, Synchronisation,
};
use tazo_frontend::{DiagnosticKind, Format, Loader};

use crate::support::{assert_refused, one_edge, parse, values_after_update, xta};

fn address(place: &Place) -> usize {
    match place.base {
        Base::Fixed(base) if place.indices.is_empty() => (base + place.offset) as usize,
        _ => panic!("{place:?} is not fixed"),
    }
}

/// A formula with its integers evaluated in the initial state.
fn show(network: &Network, formula: &Formula) -> String {
    let clock = |place| &network.clocks[address(place)].name;
    let value = |expr| network.evaluate(expr).unwrap();
    let join = |parts: &[Formula], with| {
        let parts: Vec<String> = parts.iter().map(|part| show(network, part)).collect();
        format!("({})", parts.join(with))
    };
    match formula {
        Formula::Test(test) => value(test).to_string(),
        Formula::Clock(it) => {
            let minus = it
                .minus
                .as_ref()
                .map_or(String::new(), |minus| format!("-{}", clock(minus)));
            let relation = match it.relation {
                Relation::Less => "<",
                Relation::LessEqual => "<=",
                Relation::Equal => "==",
                Relation::GreaterEqual => ">=",
                Relation::Greater => ">",
            };
            format!("{}{minus}{relation}{}", clock(&it.clock), value(&it.bound))
        }
        Formula::Rate(rate) => format!("{}'={}", clock(&rate.0), value(&rate.1)),
        Formula::Deadlock => "deadlock".into(),
        Formula::Not(inner) => format!("!{}", show(network, inner)),
        Formula::And(parts) => join(parts, " & "),
        Formula::Or(parts) => join(parts, " | "),
    }
}

#[test]
fn clock_constraints_are_normalised() {
    let cases = [
        ("3 < x", "x>3"),
        ("x <= y", "x-y<=0"),
        ("x + 2 <= y + n", "x-y<=3"),
        ("n >= x - y", "x-y<=5"),
        ("x - 1 == 2", "x==3"),
        ("7 - x < n", "x>2"),
        ("x < 2.0", "x<2"),
        ("n > 0 && x < 1 && n < 0", "(1 & x<1 & 0)"),
        ("n imply x < 1", "(0 | x<1)"),
        ("n ? x < 1 : y < 2", "((0 | x<1) & (5 | y<2))"),
        ("forall (i : int[0,1]) z[i] <= i", "(z[0]<=0 & z[1]<=1)"),
        ("forall (i : int[0,1]) i == 1 imply z[i]' == 0", "z[1]'=0"),
        ("x' == n - 5 && h' == 2.5", "x'=0"),
        ("r.c < r.a", "r.c<0"),
        ("true", "()"),
    ];
    for (invariant, expected) in cases {
        let model = xta(&format!(
            "clock x, y, z[2]; hybrid clock h; int n = 5; struct {{ int a; clock c; }} r;
             process P() {{ state a {{ {invariant} }}, b; init b; }} system P;"
        ));
        let network = model.network();
        assert_eq!(
            show(network, &network.processes[0].locations[0].invariant),
            expected
        );
    }
}

#[test]
fn a_bound_from_a_function_of_constants_is_a_constant() {
    let model = xta(&one_edge(
        "clock x; int twice(int a) { return 2 * a; }",
        "guard x < twice(4);",
    ));
    let guard = &model.network().processes[0].edges[0].guard;
    assert!(
        matches!(guard, Formula::Clock(it) if it.bound == Expr::Constant(8)),
        "{guard:?}"
    );
}

#[test]
fn a_chain_of_clock_assignments_sets_each_to_the_constant() {
    let model = xta(&one_edge("clock x, y, z;", "assign x = y = z = 2;"));
    let set = |expr: &Expr| match expr {
        Expr::SetClock {
            clock,
            from: None,
            value,
            ..
        } => (address(clock), (**value).clone()),
        other => panic!("{other:?}"),
    };
    let sets: Vec<_> = model.network().processes[0].edges[0]
        .update
        .iter()
        .map(set)
        .collect();
    assert_eq!(sets, [2, 1, 0].map(|clock| (clock, Expr::Constant(2))));
}

#[test]
fn templates_are_instantiated_for_each_choice_of_free_parameters() {
    let mut model = xta(
        "int total[3]; const struct { int a, b; } data[2] = {{1, 2}, {3, 4}};
         process T(int &sum, int start, const int step) {
             meta struct { int hi[2]; } s; clock x;
             void add() { sum += start + step; }
             state a; init a; trans a -> a { assign add(); };
         }
         Q(int &to, const int[0,1] i) = T(to, data[i].a, 10 * data[i].b);
         R(const int[1,2] k, const bool second) = Q(total[k], second);
         First = Q(total[0], 1);
         system First < R;",
    );
    let network = model.network();
    let processes: Vec<_> = network
        .processes
        .iter()
        .map(|it| (&it.name[..], it.priority))
        .collect();
    assert_eq!(
        processes,
        [
            ("First", 0),
            ("R(1,0)", 1),
            ("R(1,1)", 1),
            ("R(2,0)", 1),
            ("R(2,1)", 1)
        ]
    );
    assert_eq!(network.clocks[3].name, "R(2,0).x");
    let cell = network
        .variables
        .iter()
        .find(|it| it.name == "First.s.hi[1]");
    assert_eq!(cell.unwrap().storage, Storage::Meta);
    let values = values_after_update(&mut model, "total[0], total[1], R(2,0).start, R(1,1).step");
    assert_eq!(values, Ok(vec![43, 0, 1, 40]));
}

#[test]
fn channels_get_their_kinds_and_priorities() {
    let declarations =
        "chan a, d[2]; urgent broadcast chan e[2]; chan priority a, d[0] < default < e;";
    let model = xta(&one_edge(declarations, "sync e[1]?;"));
    let network = model.network();
    let channels = network
        .channels
        .iter()
        .map(|it| (it.priority, it.urgent && it.broadcast));
    assert!(channels.eq([(0, false), (0, false), (1, false), (2, true), (2, true)]));
    assert_eq!(network.default_priority, 1);
    let synchronisation = &network.processes[0].edges[0].synchronisation;
    assert!(matches!(synchronisation, Synchronisation::Receive(place) if address(place) == 4));
}

#[test]
fn updates_are_surrounded_once_for_each_transition() {
    let declarations = "int n; chan c; before_update { n += 1 } after_update { n *= 10 }";
    for (sync, expected) in [("", 30), ("sync c!;", 3), ("sync c?;", 20)] {
        let mut model = xta(&one_edge(declarations, &format!("{sync} assign n += 2;")));
        assert_eq!(values_after_update(&mut model, "n"), Ok(vec![expected]));
    }
}

#[test]
fn what_only_draws_or_simulates_is_accepted() {
    let model = xta("int n, exit, select;
         process P() {
             state a { ; 2 : 3 }, b { n < 2; 0.5 }; branchpoint p; init a;
             trans a -u-> p { select i : bool; }, p -> a { probability n + 1; }, -> b {};
         }
         system P;
         progress { n; } gantt { G(i : int[0,1]): for (j : int[0,1]) P.a -> j; }
         query { E<> P.b }");
    let edges = model.network().processes[0].edges.iter();
    assert!(
        edges
            .map(|it| (it.source.0, it.target.0, it.select.len()))
            .eq([(0, 0, 1), (0, 1, 1)])
    );
    assert_eq!(model.counts().queries, 1);
}

#[test]
fn the_old_syntax_means_what_the_current_does() {
    let old = "const N 2, V[2] {3, 4}; int[0,9] n := 1; clock x; chan c;
        process T(int v; const a, b; chan go) {
            state s { x =< N, x <= 3 }, t; commit t; init s;
            trans s -> t { guard x => 1, v < a; sync go!; assign v := V[1] + b; }, -> s {};
        }
        P := T(n, N, 5, c); system P;";
    for format in [Format::UppaalTa, Format::UppaalXta] {
        let mut model = parse(format, old).unwrap();
        let (network, process) = (model.network(), &model.network().processes[0]);
        assert_eq!(
            show(network, &process.locations[0].invariant),
            "(x<=2 & x<=3)"
        );
        assert_eq!(show(network, &process.edges[0].guard), "(x>=1 & 1)");
        assert_eq!(
            model.warnings().len(),
            usize::from(format == Format::UppaalXta)
        );
        assert_eq!(values_after_update(&mut model, "n"), Ok(vec![9]));
    }
    let broken = parse(Format::UppaalXta, old.replace("init s;", "init s"));
    assert_refused(
        broken,
        DiagnosticKind::Syntax,
        "trans",
        "UPPAAL 3.x, which line 1",
    );
}

#[test]
fn a_constant_of_a_template_can_be_set_for_one_process_or_for_all() {
    let text = "const int k = 1;
        process T(const int[1,2] id, const int wait) {
            const int k = 2, own = 0; const int twice = 2 * k; int f() { const int k = 9; return k; }
            state a; init a; }
        P(const int[1,2] id) = T(id, 5); Q = T(1, 6); system P, Q;";
    let load = |settings: &[(&str, i32)]| {
        let set = |loader: Loader, &(name, value): &(&str, i32)| loader.set(name, value);
        (settings.iter().fold(Loader::new(), set)).parse("m", Format::UppaalXta, text)
    };
    let values = |settings| {
        let list = "k, P(1).k, P(2).k, Q.twice, Q.f(), P(2).wait, Q.wait";
        values_after_update(&mut load(settings).unwrap(), list).unwrap()
    };
    assert_eq!(values(&[("T.k", 3)]), [1, 3, 3, 6, 9, 5, 6]);
    assert_eq!(values(&[("P.k", 3), ("Q.wait", 0)]), [1, 3, 3, 4, 9, 5, 0]);
    let all = [("P( 2 ).k", 7), ("P.k", 4), ("T.k", 3), ("k", 8)];
    assert_eq!(values(&all), [8, 4, 7, 6, 9, 5, 6]);
    for (name, says) in [
        ("own", "write `T.own`"),
        ("P(3).k", "no process has"),
        ("T.f", "no process has"),
    ] {
        assert_refused(load(&[(name, 1)]), DiagnosticKind::Invalid, "", says);
    }
}

#[test]
fn a_global_constant_can_be_set() {
    let text = "const int[1,9] N = 2; const int M = N + 1; int n;
        process P(const int[1,M] i) { const int N = 7; state a; init a; } system P;";
    let load = |name, value| {
        Loader::new()
            .set(name, 1)
            .set(name, value)
            .parse("m", Format::UppaalXta, text)
    };
    let mut model = load("N", 4).unwrap();
    assert_eq!(model.counts().processes, 5);
    assert_eq!(values_after_update(&mut model, "N, P(5).N"), Ok(vec![4, 7]));
    assert_refused(
        load("N", 10),
        DiagnosticKind::Invalid,
        "2",
        "10 is outside the range",
    );
    for name in ["n", "K"] {
        assert_refused(load(name, 1), DiagnosticKind::Invalid, "", "cannot be set");
    }
}
