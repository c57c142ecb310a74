//! Inputs past a limit are refused by name, and large ones within the limits load.

use tazo_frontend::{DiagnosticKind, Format};

use crate::support::{GATE, compiled, one_edge, parse, values_after_update, xta};
use crate::tchecker::PAIR;

#[track_caller]
fn assert_past(format: Format, text: &str, limit: &str) {
    let Err(error) = parse(format, text) else {
        panic!("accepted, instead of the limit of {limit}");
    };
    assert_eq!(error.kind, DiagnosticKind::Limit, "{error}");
    assert!(error.message.contains(limit), "{error}");
    assert!(error.to_string().len() < 1000, "{error}");
}

/// Declarations each of which uses the one before, as `$` and `#` in `next`.
fn ladder(first: &str, next: &str, steps: usize) -> String {
    let step = |i: usize| {
        next.replace('$', &(i + 1).to_string())
            .replace('#', &i.to_string())
    };
    first.to_owned() + &(0..steps).map(step).collect::<String>()
}

#[test]
fn every_kind_of_nesting_is_limited() {
    let deep = |text: &str| text.repeat(20_000);
    let declarations = [
        format!("int a = {}1{};", deep("("), deep(")")),
        format!("int a = {}1;", deep("- ")),
        format!("int a = {}1;", deep("1 ? 1 : ")),
        format!("int a = b{};", deep("[0]")),
        format!("int a = {}1;", deep("sum (i : bool) ")),
        format!("int a{};", deep("[1]")),
        format!("int a = {}", deep("{")),
        deep("struct { "),
        format!("void f() {}", deep("{")),
        format!("void f() {{ {} }}", deep("if (1) ; else ")),
        format!(
            "clock x; int n; bool f() {{ return x{} < 1; }}",
            deep(" + n")
        ),
        ladder("typedef int t0;", "typedef t# t$[1];", 1000),
        ladder("void f0() { assert(1); }", "void f$() { f#(); }", 1000),
    ];
    for text in declarations {
        assert_past(
            Format::UppaalXta,
            &one_edge(&text, ""),
            "400 levels of nesting",
        );
    }
    assert_past(
        Format::UppaalXml,
        &format!("<nta>{}", deep("<a>")),
        "400 levels of nesting",
    );
    for update in [format!("n = {}", deep("(")), deep("if n then ")] {
        assert_past(
            Format::TChecker,
            &PAIR.replace("UPDATE", &update),
            "400 levels of nesting",
        );
    }
}

#[test]
fn nesting_just_within_the_limit_works() {
    let expr = format!("{}n{}", "n + (".repeat(390), ")".repeat(390));
    let mut model = xta(&one_edge("int n = 1;", ""));
    assert!(compiled(&mut model, &format!("E<> {expr}")).is_ok());
    assert_eq!(
        xta(&one_edge("int n;", &format!("guard {expr};")))
            .counts()
            .edges,
        1
    );
}

#[test]
fn sizes_are_limited() {
    let set = "process Q(const int[1,1000000000] i) { state s; init s; }";
    let cases = [
        (one_edge("int a[2000000000];", ""), "2000000 variables"),
        (one_edge("double a[65536][65536];", ""), "2000000 variables"),
        (one_edge("clock x[20000];", ""), "16000 clocks"),
        (one_edge("chan c[2000][2000];", ""), "2000000 channels"),
        (one_edge("", "select i : int, j : int;"), "4194304 edges"),
        (format!("{set} system Q;"), "16000 processes"),
    ];
    for (text, limit) in cases {
        assert_past(Format::UppaalXta, &text, limit);
    }
    assert_past(
        Format::TChecker,
        &PAIR.replace("UPDATE", "local big[2000000000]"),
        "2000000 variables",
    );
    assert_past(
        Format::UppaalXta,
        &" ".repeat((64 << 20) + 1),
        "67108864 bytes",
    );
}

#[test]
fn the_number_of_small_things_is_limited() {
    let many = |text: &str| text.repeat(2_000_001);
    assert_past(Format::UppaalXta, &many(";"), "2000000 words");
    assert_past(
        Format::TChecker,
        &format!("system:s\nsync{}", many(":")),
        "2000000 words",
    );
    let elements = format!("<nta>{}</nta>", "<a/>".repeat(500_000));
    assert_past(Format::UppaalXml, &elements, "500000 XML elements");
}

#[test]
fn unrolling_is_limited() {
    let text = one_edge("clock x;", "guard forall (i : int32_t) x < i;");
    assert_past(Format::UppaalXta, &text, "3000000 terms");
}

#[test]
fn declared_entities_are_never_expanded() {
    let bomb = ladder(
        r#"<!ENTITY e0 "ha">"#,
        r#"<!ENTITY e$ "&e#;&e#;&e#;&e#;">"#,
        30,
    );
    let body = &GATE[GATE.find("<nta>").unwrap()..];
    let text = format!("<!DOCTYPE nta [{bomb}]>{}", body.replace("Café", "&e30;"));
    assert_past(Format::UppaalXml, &text, "XML entities");
}

#[test]
fn long_guards_and_many_processes_load() {
    for conjunct in ["n < 5", "x < 5"] {
        let guard = format!("guard {};", vec![conjunct; 10_000].join(" && "));
        assert_eq!(xta(&one_edge("int n; clock x;", &guard)).counts().edges, 1);
    }
    let mut model = xta("typedef int[1,2000] id_t;
         process P(const id_t i) { clock x; state s { x < i }; init s; } system P;");
    assert_eq!(
        values_after_update(&mut model, "sum (i : id_t) P(i).s"),
        Ok(vec![2000])
    );
}
