//! Doubles that are constant, or functions of integers.

use tazo_checker::network::Expr;
use tazo_frontend::DiagnosticKind::{Invalid, Limit, Unsupported};
use tazo_frontend::Format;

use crate::support::{assert_refused, one_edge, parse, values_after_update, xta};

#[track_caller]
fn assert_constants(declarations: &str, cases: &[(&str, i32)]) {
    for &(expr, value) in cases {
        let mut model = xta(&one_edge(
            &format!("{declarations} const int K = {expr};"),
            "",
        ));
        assert_eq!(
            values_after_update(&mut model, "K"),
            Ok(vec![value]),
            "{expr}"
        );
    }
}

/// Asserts the value of `expr` for some values of `n`. `None` stands for an invalid evaluation.
#[track_caller]
fn assert_rounds(
    declarations: &str,
    expr: &str,
    values: impl IntoIterator<Item = i32>,
    expected: impl Fn(f64) -> Option<f64>,
) {
    let source = format!("{declarations} int32_t r; int32_t get() {{ return {expr}; }}");
    let model = xta(&one_edge(&source, "assign n = 0, r = get();"));
    let network = model.network();
    network.validate().expect("a valid network");
    for n in values {
        let mut update = network.processes[0].edges[0].update.clone();
        let Expr::Assign { value, .. } = &mut update[0] else {
            panic!("{update:?}");
        };
        **value = Expr::Constant(n);
        let found = network.evaluate(&Expr::Sequence(update)).ok();
        let expected = expected(n.into()).map(|value| value as i32);
        assert_eq!(found, expected, "{expr} for n = {n}");
    }
}

#[test]
fn every_built_in_folds() {
    let thousandths = [
        ("fabs(-1.5)", 1500),
        ("fmod(7.5, 2)", 1500),
        ("fma(2, 3, 0.5)", 6500),
        ("fmax(1, 2.5)", 2500),
        ("fmin(1, 2.5)", 1000),
        ("fdim(4, 1.5)", 2500),
        ("exp(1)", 2718),
        ("exp2(0.5)", 1414),
        ("expm1(1)", 1718),
        ("ln(10)", 2303),
        ("log(2)", 301),
        ("log10(2)", 301),
        ("log2(10)", 3322),
        ("log1p(1)", 693),
        ("pow(1.5, 2)", 2250),
        ("sqrt(3)", 1732),
        ("cbrt(2)", 1260),
        ("hypot(1, 2)", 2236),
        ("sin(1)", 841),
        ("cos(1)", 540),
        ("tan(1)", 1557),
        ("asin(0.5)", 524),
        ("acos(0.5)", 1047),
        ("atan(1)", 785),
        ("atan2(1, 2)", 464),
        ("sinh(1)", 1175),
        ("cosh(1)", 1543),
        ("tanh(1)", 762),
        ("asinh(1)", 881),
        ("acosh(2)", 1317),
        ("atanh(0.5)", 549),
        ("erf(1)", 843),
        ("erfc(1)", 157),
        ("tgamma(5)", 24000),
        ("lgamma(5)", 3178),
        ("ceil(-1.5)", -1000),
        ("floor(-1.5)", -2000),
        ("trunc(-1.5)", -1000),
        ("round(-2.5)", -3000),
        ("ldexp(1.5, 3)", 12000),
        ("logb(0.3)", -2000),
        ("copysign(2, -1)", -2000),
    ];
    for (call, value) in thousandths {
        assert_constants("", &[(&format!("fint(round(1000 * {call}))"), value)]);
    }
    let whole = [
        ("ilogb(10.0) / 2", 1),
        ("nextafter(1, 2) > 1", 1),
        ("signbit(-0.5)", 1),
        ("isnan(sqrt(-1))", 1),
        ("isinf(1 / 0.0)", 1),
        ("isfinite(1 / 0.0)", 0),
        ("isnormal(0.0)", 0),
        ("fint(log(1000))", 3),
    ];
    assert_constants("", &whole);
}

#[test]
fn constant_arrays_and_records_fold() {
    let declarations = "const double W[2][2] = {{0.5, 1.5}, {2.5, 3.5}}, ROW[2] = W[1];
        typedef struct { int k; double d[2]; } R; const R S[2] = {{1, {4.5, 5.5}}, {2, ROW}};
        int one() { return 1; } const double H = one() / 2.0, LAST[2] = W[one()];
        const double C = one() > 0 ? 7.5 : 0.0;";
    let cases = [
        ("fint(W[1][0] * 2)", 5),
        ("fint(ROW[1] * 2)", 7),
        ("fint(S[0].d[1] * S[1].k)", 11),
        ("fint(S[one()].d[0] * 2)", 5),
        ("fint(H * 8)", 4),
        ("fint(LAST[0])", 2),
        ("fint(C)", 7),
        ("fint(sum (i : int[0,1]) W[i][i])", 4),
        ("forall (i : int[0,1]) ROW[i] > 2", 1),
    ];
    assert_constants(declarations, &cases);
    let template = "const double D[2] = {1.5, 2.5}; int r;
        process T(const double w[2], const double d) {
            state a; init a; trans a -> a { assign r = fint(w[1] * d * 4); }; }
        P = T(D, D[0]); system P;";
    assert_eq!(values_after_update(&mut xta(template), "r"), Ok(vec![15]));
}

#[test]
fn functions_of_constant_doubles_fold() {
    let declarations = "const double D[3] = {1.0, 2.0, 6.0};
        double half(double x) { return x / 2; }
        double mean(const double &v[3]) { double s; for (i : int[0,2]) s += v[i]; return s / 3; }
        void swap(double &a, double &b) { double t = a; a = b; b = t; }
        double first(double v[3]) { swap(v[0], v[2]); return v[0]; }
        void bump(int &i) { i++; }
        int halvings(double x) {
            int k = 0;
            while (true) { if (x < 1 || (k > 99 && k-- > 0)) break; x = half(x); bump(k); }
            return k;
        }
        typedef struct { int k; double d; } R;
        R split(double x) { R r = {fint(x), 0.0}; r.d = x - r.k; return r; }
        const R PARTS = split(3.25);";
    let cases = [
        ("fint(half(9) * 10)", 45),
        ("fint(mean(D))", 3),
        ("fint(first(D) + D[0])", 7),
        ("halvings(20.0)", 5),
        ("PARTS.k + fint(PARTS.d * 100)", 28),
    ];
    assert_constants(declarations, &cases);
}

#[test]
fn a_function_sees_the_names_of_its_own_place() {
    let model = "const double S = 2.0; int r;
        process P() { double f() { return S; } const double S = 5.0;
            state a; init a; trans a -> a { assign r = fint(f() * 10 + S); }; }
        system P;";
    assert_eq!(values_after_update(&mut xta(model), "r"), Ok(vec![25]));
}

#[test]
fn a_double_that_is_rounded_at_once_is_exact() {
    let (int, small, all) = ("int n;", "int[-40,40] n;", || -40..=40);
    let root = |n: f64| (n >= 0.0).then(|| n.sqrt());
    assert_rounds(int, "fint(sqrt(n))", -32768..=32767, root);
    assert_rounds(int, "sqrt(n) < 5", all(), |n| Some((n.sqrt() < 5.0).into()));
    assert_rounds(int, "fint(sqrt(5 - sqrt(n)))", all(), |n| {
        root(5.0 - n.sqrt())
    });
    assert_rounds(int, "fint(n * 1e8)", all(), |n| {
        (n.abs() < 22.0).then_some(n * 1e8)
    });
    assert_rounds(small, "fint(20.0 / n)", all(), |n| {
        (n != 0.0).then_some(20.0 / n)
    });
    assert_rounds(small, "fint(ceil(-n / 3.0)) / 2", all(), |n| {
        Some((-n / 3.0).ceil() / 2.0)
    });
    assert_rounds(small, "fint(n * sin(n))", all(), |n| Some(n * n.sin()));
    assert_rounds(small, "fint(hypot(n + 1, n % 3) * 9)", all(), |n| {
        Some((n + 1.0).hypot(n % 3.0) * 9.0)
    });
    assert_rounds(small, "fint(n != 0 ? 0.5 * (8 / n) : 7.5)", all(), |n| {
        Some(if n == 0.0 {
            7.5
        } else {
            0.5 * (8.0 / n).trunc()
        })
    });
    assert_rounds(small, "fint(0.5 * n++ + n) + n", 0..9, |n| {
        Some(2.5 * n + 2.0)
    });
    let table = "int[-40,40] n; const double D[2] = {1.5, 2.5};";
    assert_rounds(table, "fint(D[n] * 2)", all(), |n| {
        (0.0..2.0).contains(&n).then_some(3.0 + 2.0 * n)
    });
    let function = "int[-40,40] n; int side(int[0,30] a) { double s = sqrt(a); return fint(s); }";
    assert_rounds(function, "side(n)", all(), |n| {
        root(n).filter(|_| n <= 30.0)
    });
}

#[test]
fn a_monotone_double_may_have_an_operand_of_any_range() {
    let values = [i32::MIN, -1, 0, 1, 999, 1000, 1_000_000_000, i32::MAX];
    assert_rounds("int32_t n;", "fint(log10(n))", values, |n| {
        (n > 0.0).then(|| n.log10())
    });
    assert_rounds("int32_t n;", "n / 3.0 > 333", values, |n| {
        Some((n > 999.0).into())
    });
}

#[test]
fn a_double_that_cannot_be_computed_is_refused_where_it_matters() {
    let declarations = "int a, b; double d; const double D[1] = {0.5}, U[1] = {random(1)};
        double stored() { return d; } double noisy(double x) { return x + random(1); }";
    let cases = [
        (
            Limit,
            "fint(hypot(a, b))",
            "fint(hypot(a, b))",
            "narrower ranges",
        ),
        (Unsupported, "fint(stored())", "stored()", "floating-point"),
        (Unsupported, "fint(noisy(1))", "random(1)", "floating-point"),
        (Unsupported, "fint(U[0])", "U[0]", "floating-point"),
        (
            Unsupported,
            "fint(D[fint(d)])",
            "D[fint(d)]",
            "floating-point",
        ),
        (Invalid, "fint(D[1])", "fint(D[1])", "outside its array"),
        (Invalid, "fint(1e10)", "fint(1e10)", "32 bits"),
    ];
    for (kind, expr, blamed, says) in cases {
        let model = |target| one_edge(declarations, &format!("assign {target} = {expr};"));
        assert_refused(parse(Format::UppaalXta, model("a")), kind, blamed, says);
        xta(&model("d"));
    }
}
