//! TChecker's format.

use tazo_checker::network::{EdgeId, EventId, LocationId, ProcessId, Synchronisation, Urgency};
use tazo_checker::{Options, Value, Verdict, verify};
use tazo_frontend::DiagnosticKind::{Invalid, Syntax};
use tazo_frontend::{Diagnostic, Format, Model};

use crate::support::{assert_refused, compiled, parse, values_after_update};

pub const PAIR: &str = "# Two processes
system:pair
event:a
event:b
int:1:-5:99:1:n
int:3:0:99:2:v
clock:2:x
process:P
location:P:l0{initial: : labels: ready, both}
location:P:l1{committed: : invariant: x[0]<=3 : invariant: 0 <= x[0]-x[1] < 2}
edge:P:l0:l1:a{provided: n>0 && x[1]>=1 : do: UPDATE}
edge:P:l1:l0:b
process : Q.1   # a comment
location:Q.1:l0{initial:}
location:Q.1:l1{initial: :
    urgent: : labels: both, far}
edge:Q.1:l0:l1:b{}
sync:P@a:Q.1 @ b?
";

fn pair(from: &str, to: &str) -> Result<Model, Diagnostic> {
    parse(
        Format::TChecker,
        PAIR.replace(from, to).replace("UPDATE", "x[0]=0"),
    )
}

#[test]
fn declarations_become_a_network() {
    let model = pair("\n", "\r\n").unwrap();
    let network = model.network();
    let cells = network
        .variables
        .iter()
        .map(|it| (&it.name[..], it.min, it.initial));
    assert!(cells.eq([("n", -5, 1), ("v[0]", 0, 2), ("v[1]", 0, 2), ("v[2]", 0, 2)]));
    let [p, q] = &network.processes[..] else {
        panic!("{network:?}")
    };
    assert_eq!(q.initial, [LocationId(0), LocationId(1)]);
    assert_eq!(
        [p, q].map(|it| it.locations[1].urgency),
        [Urgency::Committed, Urgency::Urgent]
    );
    assert_eq!(
        p.edges[0].synchronisation,
        Synchronisation::Event(EventId(0))
    );
    assert_eq!(p.edges[1].synchronisation, Synchronisation::Internal);
    let members = network.vectors[0]
        .members
        .iter()
        .map(|it| (it.process.0, it.event.0, it.weak));
    assert!(members.eq([(0, 0, false), (1, 1, true)]));
    let edge = model.edge(ProcessId(0), EdgeId(0));
    assert_eq!(
        (edge.position.line, &edge.guard.unwrap().text[..]),
        (11, "n>0 && x[1]>=1")
    );
    assert!(model.warnings().is_empty());
}

#[test]
fn statements_and_expressions() {
    let cases = [
        ("n = 1--1; nop; v[n] = -7/2 + 10;", [2, 7]),
        ("n[0] = 4 : do: v[2] = n * n", [4, 16]),
        ("if !n == 2 then n = 5 else n = 6 end", [5, 2]),
        ("n = (if 0 < v[0] < 2 then 8 else 9)", [9, 2]),
        (
            "local i = 1; local w[2]; while i <= 4 && n do w[1] = w[1] + i; i = i + 1 end; n = w[1]",
            [10, 2],
        ),
    ];
    for (update, expected) in cases {
        let mut model = pair("UPDATE", update).unwrap();
        assert_eq!(
            values_after_update(&mut model, "n, v[2]"),
            Ok(expected.into()),
            "{update}"
        );
    }
}

#[test]
fn queries_name_locations_and_labels() {
    let mut model = pair("labels: both, far", "labels: both, far, n").unwrap();
    let values = values_after_update(&mut model, "P.l0, P.l1, Q.1.l0, ready, both, far");
    assert_eq!(values, Ok(vec![1, 0, 1, 1, 1, 0]));
    assert_refused(compiled(&mut model, "E<> n"), Invalid, "n", "more than one");
}

#[test]
fn an_unknown_attribute_is_a_warning() {
    let model = pair("invariant", "invarient").unwrap();
    let [warning] = model.warnings() else {
        panic!("{:?}", model.warnings())
    };
    assert!(
        warning
            .to_string()
            .starts_with("model:10:28: warning: the attribute `invarient`")
    );
}

#[test]
fn mistakes_are_refused() {
    let cases = [
        (Syntax, "system:pair", "", "event:a", "starts with `system"),
        (
            Syntax,
            "clock:2:x",
            "clock:x",
            "clock:x",
            "`clock:SIZE:NAME`",
        ),
        (Syntax, "event:b", "evnt:b", "evnt:b", "`event`"),
        (Syntax, "b{}", "b{provided: n>0", "{", "not closed"),
        (Syntax, "l0{initial:}", "l0{initial}", "initial", "`key:`"),
        (Syntax, "n>0 &&", "n>0 ||", "||", "expected"),
        (Syntax, "n>0 &&", "2>n>0 &&", ">", "chained"),
        (
            Invalid,
            "edge:P:l1:l0:b",
            "edge:P:l1:l2:b",
            "l2",
            "no location",
        ),
        (
            Invalid,
            "edge:P:l1:l0:b",
            "edge:P:l1:l0:c",
            "c",
            "not declared",
        ),
        (Invalid, "@ b?", "@b:P@b", "P@b", "only once"),
        (Invalid, "b{}", "b{provided: n>0}", "n>0", "weakly"),
        (Invalid, "0:99:2:v", "0:1:2:v", "2", "outside the range"),
        (
            Invalid,
            "l0{initial: : labels",
            "l0{labels",
            "P",
            "no initial location",
        ),
        (
            Invalid,
            "x[1]>=1",
            "x[1]!=1",
            "n>0 && x[1]!=1",
            "conjunction",
        ),
    ];
    for (kind, from, to, blamed, says) in cases {
        assert_refused(pair(from, to), kind, blamed, says);
    }
}

#[test]
fn the_guards_of_a_vector_are_evaluated_where_its_members_may_move() {
    for (middle, last_guard, is_invalid) in [
        ("committed:", "", false),
        ("", "", true),
        ("", "provided: never == 1", true),
    ] {
        let text = format!(
            "system:s\nevent:e\nint:1:0:2:0:i\nint:1:0:1:0:never\nint:2:0:1:0:a\n\
             process:P\nlocation:P:a{{initial:}}\nlocation:P:b{{{middle}}}\n\
             edge:P:a:b:e{{do: i = 2}}\nedge:P:b:a:e{{do: i = 0}}\n\
             process:Q\nlocation:Q:a{{initial:}}\nedge:Q:a:a:e{{provided: a[i] == 0}}\n\
             process:R\nlocation:R:a{{initial:}}\nedge:R:a:a:e{{{last_guard}}}\nsync:Q@e:R@e\n"
        );
        let mut model = parse(Format::TChecker, text).unwrap();
        let query = compiled(&mut model, "A[] i <= 2").unwrap();
        let outcomes = verify(model.network(), &[query], &Options::default()).unwrap();
        match &outcomes[0].verdict {
            Verdict::Error(_) if is_invalid => {}
            Verdict::Satisfied if !is_invalid => {}
            other => panic!("{other:?} with `{middle}` and `{last_guard}`"),
        }
    }
}

#[test]
fn synchronised_updates_run_in_the_order_of_the_sync_line() {
    let process = |(name, digit)| {
        format!(
            "process:{name}\nlocation:{name}:a{{initial:}}\nlocation:{name}:b\n\
             edge:{name}:a:b:go{{do: n = 10 * n + {digit}}}\n"
        )
    };
    let processes = [("P", 1), ("Q", 2), ("R", 3)].map(process).concat();
    for (line, digits) in [("R@go:P@go:Q@go", 312), ("Q@go?:R@go?:P@go", 231)] {
        let text = format!("system:s\nevent:go\nint:1:0:999:0:n\n{processes}sync:{line}\n");
        let mut model = parse(Format::TChecker, text).unwrap();
        let query = compiled(&mut model, "sup: n").unwrap();
        let outcomes = verify(model.network(), &[query], &Options::default()).unwrap();
        assert_eq!(outcomes[0].values, [Value::Integer(digits)], "{line}");
    }
}
