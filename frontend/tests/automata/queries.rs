//! Queries and `.q` files.

use tazo_checker::network::{ClockId, Expr, Formula};
use tazo_checker::{Quantity, Query};
use tazo_frontend::DiagnosticKind::{Invalid, Syntax, Unsupported};
use tazo_frontend::Model;

use crate::support::{assert_refused, compiled, values_after_update, xta};

fn model() -> Model {
    xta("typedef int[1,3] id_t; int n = 2, zero, A, sup; clock x;
         process P(const id_t i) {
             int v = 10 * i; clock y; int get(int k) { return v + k; }
             state a, b; init a;
         }
         process Idle() { state s; init s; }
         system P;")
}

#[test]
fn each_kind_is_recognised() {
    let mut model = model();
    let mut query = |text| compiled(&mut model, text).unwrap();
    let (no, yes) = (
        Formula::Test(Expr::Constant(0)),
        Formula::Test(Expr::Constant(1)),
    );
    let clocks = vec![Quantity::Clock(ClockId(0)), Quantity::Clock(ClockId(2))];
    assert_eq!(query("E<> false"), Query::Possibly(no.clone()));
    assert_eq!(
        query("A[]not deadlock"),
        Query::Invariantly(Formula::Not(Box::new(Formula::Deadlock)))
    );
    assert_eq!(query("E[] true"), Query::PotentiallyAlways(yes.clone()));
    assert_eq!(query("A<> 1 > 2"), Query::Eventually(no.clone()));
    assert_eq!(
        query("true --> false"),
        Query::LeadsTo(yes.clone(), no.clone())
    );
    assert_eq!(
        query("sup: x, P(2).y"),
        Query::Supremum(Formula::default(), clocks.clone())
    );
    assert_eq!(
        query("inf{false}: x, P(2).y"),
        Query::Infimum(no, clocks.clone())
    );
    assert_eq!(
        query("bounds { true } : x, P(2).y"),
        Query::Bounds(yes, clocks)
    );
    assert!(matches!(
        query("A < sup --> x != 1 || x - P(1).y > 2"),
        Query::LeadsTo(..)
    ));
}

#[test]
fn processes_are_chosen_by_constants_quantifiers_and_variables() {
    let cases = [
        ("P(2).v + P(3).get(1) + P(1).i", Ok(52)),
        ("sum (i : id_t) P(i).a * P(i).v", Ok(60)),
        ("forall (i : id_t) i < 3 imply P(i).v < P(i + 1).v", Ok(1)),
        (
            "exists (i : id_t) exists (j : id_t) i != j && P(i).a && P(j).b",
            Ok(0),
        ),
        ("P(n).v + P(n + 1).get(n) + P(n - 1).a", Ok(53)),
        ("zero != 0 && P(zero).a", Ok(0)),
        ("P(zero).a", Err("zero")),
        ("forall (i : id_t) P(i + 1).a", Err("i + 1")),
    ];
    for (expr, expected) in cases {
        let expected = expected.map(|value| vec![value]).map_err(str::to_owned);
        assert_eq!(values_after_update(&mut model(), expr), expected, "{expr}");
    }
}

#[test]
fn a_bad_query_spoils_only_itself() {
    let cases = [
        (Unsupported, "Pr[<=10](<> n > 1)", "Pr", "statistical"),
        (
            Unsupported,
            "simulate [#<=10] { n }",
            "simulate",
            "`simulate`",
        ),
        (Unsupported, "E[<=10; 5](max: n)", "E", "statistical"),
        (Unsupported, "control: A[] n > 0", "control", "control"),
        (Unsupported, "E<> control: A[] n > 0", "E", "control"),
        (
            Unsupported,
            "strategy S = control: A<> n > 0",
            "strategy",
            "strategy",
        ),
        (Unsupported, "minE(x)[<=5] : <> n > 0", "minE", "learning"),
        (Unsupported, "A[] n > 0 under S", "A", "`under`"),
        (Unsupported, "A[n > 0 U zero]", "A", "until"),
        (Unsupported, "sat: Chart", "sat", "chart"),
        (
            Unsupported,
            "sup: x - P(1).y",
            "x - P(1).y",
            "name one clock",
        ),
        (Syntax, "n > 0", "", "`E<>`"),
        (Syntax, "A[] E<> n > 0", "E", "nested"),
        (Syntax, "A[] n => 0", "=>", "expected"),
        (Invalid, "E<> forall (i : id_t) n++", "n++", "side effect"),
        (Invalid, "E<> P(4).a", "4", "no process"),
        (Invalid, "E<> P.a", "P", "needs 1 argument"),
        (Invalid, "E<> P(1).c", "c", "of `P(1)`"),
        (Invalid, "E<> Idle.s", "Idle", "`system` line"),
        (Invalid, "sup: x > 1", "x > 1", "an integer or a clock"),
    ];
    let mut model = model();
    let network = model.network().clone();
    for (kind, text, blamed, says) in cases {
        assert_refused(compiled(&mut model, text), kind, blamed, says);
        assert_eq!(model.network(), &network);
    }
    assert_eq!(values_after_update(&mut model, "n"), Ok(vec![2]));
    assert_eq!(model.query(" /* nothing */ // at all"), None);
}

#[test]
fn a_query_file_has_one_query_on_each_line() {
    let text = "// Header\n\n/*\nFirst\n*/\nE<> n > 0 // why\n/* skipped */\n//NO_QUERY\n\n\
                /* Second */\nA[] n > 0 \\\n  and /* a\nb */ true\nE<> (\nsup: n";
    for line_end in ["\n", "\r\n", "\r"] {
        let queries = model()
            .parse_queries("m.q", text.replace('\n', line_end))
            .unwrap();
        let found = queries.iter().map(|it| {
            (
                &it.text[..],
                &it.comment[..],
                it.position.line,
                it.query.is_ok(),
            )
        });
        let expected = [
            ("E<> n > 0", "First", 6, true),
            ("A[] n > 0 and true", "Second", 11, true),
            ("E<> (", "", 14, false),
            ("sup: n", "", 15, true),
        ];
        assert_eq!(found.collect::<Vec<_>>(), expected);
    }
}
