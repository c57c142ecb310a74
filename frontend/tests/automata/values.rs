//! What expressions, statements and declarations compute.

use crate::support::{one_edge, values_after_update, xta};

/// Runs `update` in a model with `declarations`, and then evaluates `list`.
fn run(declarations: &str, update: &str, list: &str) -> Result<Vec<i32>, String> {
    let mut model = xta(&one_edge(declarations, &format!("assign {update};")));
    values_after_update(&mut model, list)
}

#[track_caller]
fn check(declarations: &str, update: &str, list: &str, expected: &[i32]) {
    assert_eq!(run(declarations, update, list).as_deref(), Ok(expected));
}

#[test]
fn operators_give_the_same_folded_and_at_run_time() {
    let cases = [
        ("-seven / two", -3),
        ("-seven % three", -1),
        ("two * three ** two", 18),
        ("-two ** two", 4),
        ("two ** three ** two", 64),
        ("one << two + one", 8),
        ("seven <? two >? one", 2),
        ("seven <? two < three", 1),
        ("one | two ^ three & one", 3),
        ("three & two == two", 1),
        ("not zero && zero", 0),
        ("one or one and zero", 1),
        ("one or one imply zero", 0),
        ("zero imply zero imply zero", 0),
        ("seven xor two", 0),
        ("seven && two", 1),
        ("zero || seven", 1),
        ("seven == true", 0),
        ("zero ? one : seven ? two : three", 2),
        ("seven - two - one", 4),
        ("abs(two - seven) + +one", 6),
        ("zero && one / zero", 0),
        ("sum (i : int[1,3]) i * two + one", 15),
        (
            "forall (i : int[0,2]) exists (j : int[0,i]) j * two >= i",
            1,
        ),
        ("INT32_MIN == -2147483648 * one", 1),
    ];
    for prefix in ["const", ""] {
        let names = format!("{prefix} int zero = 0, one = 1, two = 2, three = 3, seven = 7;");
        for (expr, value) in cases {
            assert_eq!(run(&names, "0", expr), Ok(vec![value]), "{prefix} {expr}");
        }
    }
}

#[test]
fn a_long_chain_is_its_plain_left_fold() {
    let mut random = fastrand::Rng::with_seed(7);
    for length in [31, 32, 33, 64, 65, 3000] {
        let (mut text, mut expected) = ("v[0]".to_owned(), 3);
        for _ in 0..length {
            let (index, adds) = (random.usize(..3), random.bool());
            text += &format!(" {} v[{index}]", if adds { '+' } else { '-' });
            expected += [3, 5, 11][index] * if adds { 1 } else { -1 };
        }
        let list = format!("{text}, {text} == {expected} && v[0] == 3 imply v[1] == 0");
        check("int v[3] = {3, 5, 11};", "0", &list, &[expected, 0]);
    }
}

#[test]
fn assignments_are_expressions_and_places() {
    check("int a, b;", "b = (a = 1) + 2", "a, b", &[1, 3]);
    check(
        "int a = 5, b, c;",
        "b = a++, c = --a",
        "a, b, c",
        &[5, 5, 5],
    );
    check(
        "int a = 7;",
        "a += 3, a <<= 2, a %= 7, a |= 8, a ^= 1",
        "a",
        &[12],
    );
    check("int a, b;", "(a < b ? a : b) := 6", "a, b", &[0, 6]);
    check(
        "int v[2], i;",
        "(v[i++] = 4) += 1",
        "v[0], v[1], i",
        &[5, 0, 1],
    );
    check(
        "int a, b; void f(int &r) { r *= 10; }",
        "f(++a), f(b = 2)",
        "a, b",
        &[10, 20],
    );
    check("int a, b;", "a == 0 ? b = 1 : b = 2", "b", &[1]);
}

#[test]
fn a_boolean_holds_the_truth_of_what_it_is_given() {
    let declarations = "bool a = 5, b, c[2]; int i; bool f(bool p) { return p + 1; }";
    check(
        declarations,
        "b = -3, c[i++] |= 4",
        "a, b, c[0], i, f(9)",
        &[1; 5],
    );
}

#[test]
fn arrays_and_records_are_values() {
    let types =
        "typedef struct { int lo; int hi[2]; } R; R r[2] = {{1, {2, 3}}, {hi: {5, 6}, lo: 4}};";
    check(
        types,
        "0",
        "r[1].lo, r[0].hi[1], r[0] == r[1], r[0] != r[1]",
        &[4, 3, 0, 1],
    );
    check(
        &format!("{types} R s;"),
        "s = r[0] = r[1], r[1].lo = 0",
        "s.lo, r[0].hi[1]",
        &[4, 6],
    );
    check(
        &format!("{types} int i = 1; R s;"),
        "s = i ? r[1] : r[0]",
        "s.hi[0]",
        &[5],
    );
    check(
        "int v[int[2,4]] = {7, 8, 9}, i = 4;",
        "0",
        "v[2], v[i]",
        &[7, 9],
    );
    check(
        "typedef int Row[2]; Row m[3]; const Row k = {1, 2};",
        "m[2] = k",
        "m[2][1], m[1][1]",
        &[2, 0],
    );
}

#[test]
fn functions_take_and_give_aggregates() {
    let declarations = "typedef struct { int a, b; } R; R s = {1, 2}, t;
        R swap(R r) { int a = r.a; r.a = r.b; r.b = a; return r; }
        R make(int a) { R r = {a, a + 1}; return r; }
        int dot(const R &p, const R &q) { return p.a * q.a + p.b * q.b; }
        void fill(int &v[3], const int &with) { for (i : int[0,2]) v[i] = with + i; }
        const R K = swap(make(5)); int v[3];";
    let list = "s.a, t.a, make(1) == make(2), dot(make(1), make(10)), K.a, v[2]";
    check(
        declarations,
        "t = swap(s), fill(v, 2 * 4)",
        list,
        &[1, 2, 0, 32, 6, 10],
    );
}

#[test]
fn statements_run_as_in_c() {
    let declarations = "int f(int n) {
            int total, i;
            for (i = 0; i < n; i++) { if (i == 2) continue; if (i == 5) break; total += i; }
            while (total < 20) total *= 2;
            do { total++; } while (false);
            { int total = 100; i = total; }
            if (n > 0) if (n > 100) return -1; else return total + i;
            return 0;
        }
        int fresh() { int big[20], small; big[19]++; return big[19] + ++small; }";
    check(declarations, "fresh()", "f(9), fresh()", &[133, 2]);
}

#[test]
fn constants_may_call_functions_and_size_things() {
    let declarations = "int fact(int n) { int r = 1; while (n > 1) r *= n--; return r; }
        const int N = fact(3), BIG = 100000, T[2] = {N, BIG}; int v[T[0]];
        int f() { const int K = N / 2; int w[K] = {1, 2, 3}; return w[K - 1]; }
        uint8_t byte = UINT8_MAX; int[3,9] low; const int H = fint(ceil(N / 4.0));";
    check(
        declarations,
        "v[5] = f()",
        "v[5], T[1], byte, low, H",
        &[3, 100_000, 255, 3, 2],
    );
}

#[test]
fn doubles_are_dropped_but_their_side_effects_stay() {
    let declarations = "double d = 0.5, w[2]; hybrid clock h; int n;
        double next() { n++; return d * 2; }
        bool coin() { return random(1) < 0.5; }
        void step() { if (d > 1.0 && coin()) d = 0; while (d < 1) d *= 2; n += 10; }";
    check(
        declarations,
        "d = sin(next()), step(), w[n % 2] = h, h = 0",
        "n",
        &[11],
    );
}

#[test]
fn strings_can_be_compared() {
    let declarations = r#"const string a = "x"; bool is(const string &s) { return s == a; }"#;
    check(declarations, "0", r#"is("x"), is("y")"#, &[1, 0]);
}

#[test]
fn an_invalid_evaluation_blames_its_expression() {
    let cases = [
        ("int[0,3] n;", "n = 2 + 2", "n = 2 + 2"),
        ("int n, v[2];", "n = v[2]", "v[2]"),
        ("int n;", "n = 1 + 1 / 0", "1 / 0"),
        ("int n; void f() { assert(n > 0); }", "f()", "n > 0"),
        ("int n; int[0,1] f() { return 2; }", "n = f()", "return 2"),
    ];
    for (declarations, update, blamed) in cases {
        assert_eq!(run(declarations, update, "n"), Err(blamed.to_owned()));
    }
}
