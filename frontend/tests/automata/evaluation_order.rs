//! Side effects happen once and from left to right, whatever the types of the values.

use tazo_frontend::{DiagnosticKind, Format};

use crate::support::{assert_refused, one_edge, parse, values_after_update, xta};

const DECLARATIONS: &str = "int n, r; bool b, yes = true; double z; clock y; const bool YES = true;
    typedef struct { int v; } Plain; Plain q[2] = { { 1 }, { 2 } };
    typedef struct { int v; double d; } Mixed; Mixed m; struct { int v; clock x; } s, t;
    Plain pop() { Plain first = q[0]; q[0] = q[1]; return first; }
    int minus(Plain a, Plain b) { return a.v - b.v; }
    Mixed count() { Mixed result; n++; return result; }
    int digits(double c, int a, double d, int e) { return 10 * a + e; }
    int set() { b = true; return 0; }
    int tenths(int a) { double half = (a > 0 ? a : 0.5) / 2; return fint(half * 10); }";

fn model(update: &str) -> String {
    one_edge(DECLARATIONS, &format!("assign {update};"))
}

#[track_caller]
fn check(update: &str, list: &str, expected: &[i32]) {
    let values = values_after_update(&mut xta(&model(update)), list);
    assert_eq!(values.as_deref(), Ok(expected), "{update}");
}

#[test]
fn an_argument_is_read_before_the_later_ones_are_evaluated() {
    check("r = minus(q[0], pop())", "r", &[0]);
    check("r = minus(pop(), q[0])", "r", &[-1]);
    check("r = digits(n++, n++, n++, n++)", "r, n", &[13, 4]);
}

#[test]
fn a_compound_assignment_reads_its_target_last() {
    check("b |= set()", "b", &[1]);
}

#[test]
fn side_effects_on_the_way_to_a_double_are_kept_or_refused() {
    check("z = count() == m", "n", &[1]);
    check("r = count().v", "n", &[1]);
    for (update, blamed) in [("z = count().d", "count()"), ("y = (s = t).x", "s = t")] {
        let result = parse(Format::UppaalXta, model(update));
        assert_refused(result, DiagnosticKind::Unsupported, blamed, "a side effect");
    }
}

#[test]
fn a_choice_between_an_integer_and_a_double_is_a_double() {
    for choice in [
        "YES ? 1 : 2.0",
        "yes ? 1 : 2.0",
        "!YES ? 2.0 : 1",
        "YES ? b + 1 : 2.0",
        "YES ? 1 : z",
        "YES ? 1 : -z + 1",
        "YES ? 1 : random(2)",
        "YES ? 1 : sqrt(fint(z))",
        "YES ? 1 : (z < 1 ? 1 : z)",
        "YES ? 1 : sum (i : int[0, 1]) z",
    ] {
        check(&format!("r = fint(({choice}) / 2 * 10)"), "r", &[5]);
    }
    check("r = tenths(1)", "r", &[5]);
}

#[test]
fn an_integer_that_comes_of_doubles_stays_an_integer_in_a_choice() {
    for other in [
        "fint(b * 1.5)",
        "fint(1.0 / 0)",
        "fint(b * 1.5) + 1",
        "-fint(b * 1.5)",
        "tenths(4)",
        "fint(z) + 1",
        "z < 1",
        "b / 2.0 < 1",
    ] {
        check(
            &format!("r = fint((YES ? 3 : {other}) / 2 * 10.0)"),
            "r",
            &[10],
        );
    }
    check("r = fint((YES ? 3 : b * 1.5) / 2 * 10.0)", "r", &[15]);
}
