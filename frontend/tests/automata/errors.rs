//! Models that are refused, with what is blamed and why.

use tazo_frontend::DiagnosticKind::{self, Invalid, Syntax, Unsupported};
use tazo_frontend::Format;

use crate::support::{assert_refused, one_edge, parse};

const NAMES: &str = "clock x, y; int n, v[2]; const int K = 1; chan c; urgent chan u; double d;
    typedef scalar[2] S; S s; scalar[2] t; int by_s[S]; struct { int a; } r;
    int bump() { return ++n; } int set(int &i) { return i = 1; }
    int indirect() { return set(n); } bool late() { return x > 1; }";

#[track_caller]
fn check(kind: DiagnosticKind, model: &str, blamed: &str, says: &str) {
    assert_refused(parse(Format::UppaalXta, model), kind, blamed, says);
}

#[test]
fn labels() {
    let cases = [
        (Invalid, "guard n++ > 0;", "n++", "side effect"),
        (Invalid, "guard bump() > 0;", "bump()", "side effect"),
        (Invalid, "guard set(n) > 0;", "set(n)", "side effect"),
        (Invalid, "guard indirect();", "indirect()", "side effect"),
        (
            Invalid,
            "guard x < 1 || y < 1;",
            "x < 1 || y < 1",
            "conjunction",
        ),
        (Invalid, "guard x != 1;", "x != 1", "conjunction"),
        (
            Invalid,
            "guard !(x > 1 && x < 3);",
            "!(x > 1 && x < 3)",
            "conjunction",
        ),
        (
            Invalid,
            "guard exists (i : int[0,1]) x < i;",
            "exists (i : int[0,1]) x < i",
            "conjunction",
        ),
        (Invalid, "guard x > 1; sync u!;", "x > 1", "urgent channel"),
        (Invalid, "guard x' == 0;", "x'", "only an invariant"),
        (Invalid, "guard x;", "x", "is a clock"),
        (Invalid, "guard c;", "c", "is a channel"),
        (Invalid, "guard m > 0;", "m", "not declared"),
        (Invalid, "guard deadlock;", "deadlock", "not declared"),
        (Invalid, "guard s < s;", "s", "is a scalar"),
        (Invalid, "guard s == 0;", "0", "a scalar is needed"),
        (Invalid, "guard s == t;", "t", "another type"),
        (Invalid, "guard v[s];", "s", "an integer is needed"),
        (Invalid, "guard by_s[0];", "0", "a scalar is needed"),
        (Invalid, "guard r.b;", "b", "not a field"),
        (Invalid, "guard n[0];", "n", "an array is needed"),
        (Invalid, "sync n!;", "n", "a channel is needed"),
        (Invalid, "select i : clock;", "clock", "bounded integer"),
        (Invalid, "select i : S; assign i = s;", "i", "is a constant"),
        (Invalid, "assign K = 2;", "K", "is a constant"),
        (Invalid, "assign s++;", "s++", "arithmetic on a scalar"),
        (Invalid, "assign x += 1;", "x", "only `=`"),
        (Invalid, "assign n = x;", "x", "is a clock"),
        (Invalid, "assign n = 1.5;", "1.5", "is a double"),
        (Invalid, "assign v = r;", "r", "is a record"),
        (Invalid, "assign c = c;", "c = c", "to a channel"),
        (Invalid, "assign set(K);", "K", "by reference"),
        (Invalid, "assign set();", "set()", "needs 1 argument, not 0"),
        (Invalid, "assign n = 2147483648;", "2147483648", "32-bit"),
        (Unsupported, "guard d > 0;", "d", "floating-point"),
        (
            Unsupported,
            "guard x < 1.5;",
            "x < 1.5",
            "compared with an integer",
        ),
        (
            Unsupported,
            "guard x + y < 1;",
            "x + y",
            "compared with an integer",
        ),
        (Unsupported, "guard late();", "x > 1", "condition on clocks"),
        (
            Unsupported,
            "assign n = fint(random(3));",
            "random(3)",
            "floating-point",
        ),
        (Unsupported, "assign x = y - 1;", "y - 1", "subtraction"),
        (Syntax, "guard n > ;", ";", "expected an expression"),
        (Syntax, "guard n > 0, n < 2;", ",", "`&&`"),
        (Syntax, "guard n ≤ 0;", "≤", "U+2264"),
        (Syntax, "sync c;", ";", "`!` or `?`"),
        (Syntax, "assign n = 1; guard n;", "guard", "in that order"),
    ];
    for (kind, labels, blamed, says) in cases {
        check(kind, &one_edge(NAMES, labels), blamed, says);
    }
}

#[test]
fn declarations() {
    let cases = [
        (Invalid, "int a; bool a;", "a", "already declared"),
        (Invalid, "int a; int b = a;", "a", "must be a constant"),
        (
            Invalid,
            "int a; int f() { return a; } int v[f()];",
            "f()",
            "must be a constant",
        ),
        (
            Invalid,
            "void f(int n) { int v[n]; }",
            "n",
            "must be a constant",
        ),
        (Invalid, "const int a;", "a", "needs a value"),
        (
            Invalid,
            "int a = 40000;",
            "40000",
            "outside the range [-32768,32767]",
        ),
        (Invalid, "int[2,1] a;", "int[2,1]", "empty"),
        (Invalid, "int v[0];", "0", "positive"),
        (Invalid, "int v[2] = {1};", "{1}", "must have 2"),
        (
            Invalid,
            "struct { int a, b; } r = {b: 1, 2};",
            "{b: 1, 2}",
            "each field once",
        ),
        (
            Invalid,
            "const clock x;",
            "const clock",
            "cannot be `const`",
        ),
        (Invalid, "urgent int a;", "urgent int", "only a channel"),
        (Invalid, "int f() { return f(); }", "f", "recursion"),
        (Invalid, "void f(clock x) {}", "x", "must be a reference"),
        (Invalid, "void f() { clock x; }", "x", "cannot declare"),
        (Invalid, "void f() { break; }", "break", "not in a loop"),
        (Invalid, "void f() { return 1; }", "1", "`void` function"),
        (Invalid, "int f() { return; }", "return", "must return"),
        (
            Invalid,
            "void f(const int &a) { a = 1; }",
            "a",
            "cannot be changed",
        ),
        (
            Invalid,
            "const int T[1] = {1}; void g(int &v[1]) {} void f() { g(T); }",
            "T",
            "`const`",
        ),
        (
            Invalid,
            "chan a; chan priority a; chan priority a;",
            "chan priority a;",
            "only once",
        ),
        (Unsupported, "clock x = 3;", "3", "does not start at 0"),
        (
            Unsupported,
            "dynamic Child(int a);",
            "dynamic",
            "dynamic templates",
        ),
        (
            Unsupported,
            "int a; void __ON_BEGIN__() { a = 1; }",
            "a = 1",
            "__ON_BEGIN__",
        ),
        (
            Unsupported,
            "int a; broadcast chan b; after_update { a = 0 }",
            "after_update",
            "broadcast",
        ),
        (
            Syntax,
            "int a /* open",
            "/* open\nprocess P() { state a, b; init a; trans a -> b {  }; }\nsystem P;",
            "never closed",
        ),
        (Syntax, "int clock;", "clock", "reserved"),
        (Syntax, "int a; a = 1;", "1", "only on an edge"),
        (
            Syntax,
            "void f() { for (int i = 0; i < 2; i++); }",
            "int",
            "before the loop",
        ),
    ];
    for (kind, declarations, blamed, says) in cases {
        check(kind, &one_edge(declarations, ""), blamed, says);
    }
    let library = r#"import "lib" { int get(); }; int a; void f() { a = get(); }"#;
    check(
        Unsupported,
        &one_edge(library, "assign f();"),
        "get()",
        "external functions",
    );
}

#[test]
fn templates_and_the_system() {
    let cases = [
        (
            Invalid,
            "(int i)",
            "",
            "system T;",
            "T",
            "needs an argument for `i`",
        ),
        (
            Invalid,
            "(int &i)",
            "",
            "A = T(1); system A;",
            "1",
            "by reference",
        ),
        (
            Invalid,
            "(int i)",
            "",
            "int n; A = T(n); system A;",
            "n",
            "must be a constant",
        ),
        (
            Invalid,
            "(int[0,1] i)",
            "",
            "A = T(2); system A;",
            "2",
            "outside the range",
        ),
        (
            Invalid,
            "(chan &c)",
            "",
            "urgent chan u; A = T(u); system A;",
            "u",
            "urgent channel",
        ),
        (
            Invalid,
            "(int &i)",
            "",
            "int v[2]; A = T(v[2]); system A;",
            "v[2]",
            "outside its array",
        ),
        (
            Invalid,
            "()",
            "",
            "A = T(1); system A;",
            "T",
            "needs 0 arguments",
        ),
        (Invalid, "()", "", "system T, T;", "T", "twice"),
        (
            Invalid,
            "()",
            "{ n > 0 }",
            "int n; system T;",
            "n",
            "only later",
        ),
        (
            Invalid,
            "(int a)",
            "",
            "A = T(1); system A;",
            "a",
            "already declared",
        ),
        (Invalid, "()", ", a", "system T;", "a", "already a location"),
        (
            Invalid,
            "()",
            "; urgent a; commit a",
            "system T;",
            "a",
            "both urgent and committed",
        ),
        (
            Invalid,
            "()",
            "{ x < 1 || x > 2 }",
            "system T;",
            "x < 1 || x > 2",
            "conjunction",
        ),
        (
            Unsupported,
            "()",
            "{ x' == 2 }",
            "system T;",
            "x' == 2",
            "hybrid",
        ),
        (Syntax, "()", "", "", "", "the `system` line"),
    ];
    for (kind, parameters, after_a, system, blamed, says) in cases {
        let model =
            format!("process T{parameters} {{ clock x; state a {after_a}; init a; }} {system}");
        check(kind, &model, blamed, says);
    }
}

#[test]
fn a_template_that_is_not_used_is_checked_but_not_for_values() {
    let unused = |body: &str| {
        one_edge(
            &format!("process U(const int n) {{ {body} state s; init s; }}"),
            "",
        )
    };
    check(
        Invalid,
        &unused("int a = missing;"),
        "missing",
        "not declared",
    );
    let model = parse(Format::UppaalXta, unused("clock x; int v[n - 1];")).unwrap();
    assert!(model.network().clocks.is_empty());
}

#[test]
fn an_empty_range_is_an_error_only_where_a_process_needs_it() {
    let declarations = "const int N = 0; typedef int[1, N] none_t; typedef bool set_t[N];
        typedef struct { none_t who; } note_t; none_t least() { return 1; }
        int total() { return sum (i : none_t) i; }
        process Idle() { state a; init a; }
        process Many(const none_t id) { state a; init a; }
        process Counter() { state a; init a; trans a -> a { guard total() > 0; }; }
        process Keeper() { set_t seen; note_t note; state a; init a; }";
    let model = |system| format!("{declarations} system {system};");
    let idle = parse(Format::UppaalXta, model("Idle")).expect("a model");
    assert_eq!(idle.network().processes.len(), 1);
    check(Invalid, &model("Many"), "int[1, N]", "empty");
    check(Invalid, &model("Counter"), "int[1, N]", "empty");
    check(Invalid, &model("Keeper"), "N", "positive");
}

#[test]
fn extensions_of_uppaal_are_refused_by_name() {
    let process = |body| format!("process P() {{ {body} init a; }} system P;");
    let priced = process("state a { cost' == 1 };");
    check(Unsupported, &priced, "cost", "priced automata");
    let priced = one_edge("void pay() { cost += 1; }", "");
    check(Unsupported, &priced, "cost", "priced automata");
    let external = process(r#"import "lib" { int get(); }; state a;"#);
    check(Unsupported, &external, "import", "external functions");
}
