//! Results past 32 bits, under both rules and in every command.

use crate::Folder;

/// The edge is taken once, and stores `expression` of `a` and `b` in `r`.
fn computing(a: &str, b: &str, expression: &str) -> String {
    format!(
        "int32_t a = {a}, b = {b}, r;
        process P() {{ state s, t; init s; trans s -> t {{ assign r = {expression}, a = 0, b = 0; }}; }}
        system P;"
    )
}

const MIN: &str = "INT32_MIN";
const MAX: &str = "INT32_MAX";

/// Two operands, an expression of them, and its value once it has wrapped.
const WRAPPING: [(&str, &str, &str, i32); 10] = [
    (MAX, "1", "a + b", i32::MIN),
    (MIN, "2", "a - b", i32::MAX - 1),
    ("65537", "65537", "a * b", 131_073),
    (MIN, "-1", "a / b", i32::MIN),
    (MIN, "-1", "a % b", 0),
    ("3", "21", "a ** b", 1_870_418_611),
    (MIN, "0", "-a", i32::MIN),
    (MIN, "0", "abs(a)", i32::MIN),
    ("3", "33", "a << b", 6),
    ("-64", "34", "a >> b", -16),
];

#[test]
fn a_result_wraps_alike_in_a_search_a_replay_and_a_constant() {
    for (a, b, expression, value) in WRAPPING {
        let variable = computing(a, b, expression);
        let constant = format!(
            "const int32_t a = {a}, b = {b}, r = {expression};
            process P() {{ state t; init t; }} system P;"
        );
        let folded = variable.replace("int32_t a", "const int32_t a");
        let folded = folded
            .replace(", r;", "; int32_t r;")
            .replace(", a = 0, b = 0", "");
        for model in [variable, constant, folded] {
            let folder = Folder::with(&[("m.xta", &model)]);
            let verify = "verify m.xta -q 'sup{P.t}: r' -q 'E<> P.t' --trace some --format json";
            let ran = folder.run(verify).exits(0);
            assert_eq!(ran.column("queries", "values")[0][0], value.to_string());
            let warning = format!("`{expression}` goes past 32 bits");
            assert_eq!(ran.stderr.matches(&warning).count(), 1, "{}", ran.stderr);
            let strict = folder.run(&format!("{verify} --overflow error"));
            strict.exits(2).complains(expression);
        }
    }
}

#[test]
fn what_has_no_value_is_an_error_under_either_rule() {
    for (b, expression) in [("0", "a / b"), ("-1", "a << b"), ("-1", "a ** b")] {
        let folder = Folder::with(&[("m.xta", &computing("2", b, expression))]);
        let ran = folder.run("verify m.xta -q 'E<> P.t'");
        ran.exits(2).prints(expression);
    }
}

#[test]
fn a_result_that_fits_gets_no_warning() {
    let folder = Folder::with(&[("m.xta", &computing(MAX, "-1", "a + b"))]);
    assert_eq!(folder.run("verify m.xta -q 'E<> P.t'").exits(0).stderr, "");
}

#[test]
fn a_tchecker_model_wraps_only_on_request() {
    let model = "system:s\nevent:e\nint:1:0:2147483647:2147483647:a\nprocess:P
location:P:s{initial:}\nlocation:P:t\nedge:P:s:t:e{provided: a + a < 0}\n";
    let folder = Folder::with(&[("m.tck", model)]);
    let verify = "verify m.tck -q 'E<> P.t'";
    folder.run(verify).exits(2).prints("32 bits");
    let ran = folder.run(&format!("{verify} --overflow wrap"));
    ran.exits(0).complains("`a + a` goes past 32 bits");
}

#[test]
fn every_command_that_runs_automata_follows_the_rule() {
    let model = computing(MAX, "1", "a + b").replace("{ assign", "{ sync out!; assign");
    let open = format!("broadcast chan out; {model}");
    let folder = Folder::with(&[("m.xta", &open)]);
    for command in [
        "simulate m.xta",
        "conform --spec m.xta --impl m.xta",
        "batch m.xta -q 'E<> P.t'",
    ] {
        let ran = folder.run(command).exits(0);
        let said = ran.stdout + &ran.stderr;
        assert!(said.contains("`a + b` goes past 32 bits"), "{said}");
        let ran = folder.run(&format!("{command} --overflow error"));
        ran.exits(2).prints("32 bits");
    }
}
