//! `verify --certificate`, `certify` and `batch --certify`.

use std::io::{Read, Write};

use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};
use serde_json::json;

use crate::{AMPLE, Folder, HUGE, SMALL, example};

/// `P` may go to `b` at times 2 to 3, and never gets to `c`.
const GATE: &str = "const int N = 3; int[0,1] n; clock x;
process P() {
    state a { x <= N }, b, c;
    init a;
    trans a -> b { guard x >= 2; assign n = 1; }, a -> c { guard x > 3; };
}
system P;
";

impl Folder {
    fn certificate(&self, name: &str) -> String {
        let (file, mut text) = (std::fs::File::open(self.path(name)).unwrap(), String::new());
        MultiGzDecoder::new(file).read_to_string(&mut text).unwrap();
        text
    }

    fn write_certificate(&self, name: &str, text: &str) {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        self.write(name, encoder.finish().unwrap());
    }
}

fn gate(query: &str) -> Folder {
    let folder = Folder::with(&[("m.xta", GATE)]);
    let verify = format!("verify m.xta -q '{query}' --certificate m.cert");
    folder.run(&verify).prints("certificate: ");
    folder
}

#[test]
fn each_verdict_gets_a_proof_or_a_reason_and_the_proofs_are_accepted() {
    let folder = Folder::with(&[("m.xta", SMALL)]);
    let queries = "-q 'A[] not P.c' -q 'E<> P.c' -q 'E<> P.b' -q 'A[] not deadlock' -q 'A<> P.b'";
    let verify = format!("verify m.xta {queries} --certificate m.cert");
    let ran = folder.run(&format!("{verify} --format json")).exits(1);
    let off = ["symmetry", "local-time", "partial-order", "sweep-line"];
    let states = json!({"evidence": "states", "states": 2, "switched_off": off});
    let trace = json!({"evidence": "trace", "switched_off": off});
    let none = json!({"reason": "only `A[]` and `E<>` have certificates yet"});
    assert_eq!(
        ran.column("queries", "certificate"),
        json!([states, states, trace, trace, none])
    );
    assert_eq!(
        ran.column("queries", "trace"),
        json!([null, null, null, null, null])
    );
    (folder.run(&verify))
        .prints("  certificate: 2 states; switched off for it: symmetry, local-time");

    let ran = folder.run("certify m.xta m.cert --format json").exits(0);
    let mut claims = ran.json()["claims"].as_array().unwrap().clone();
    claims.sort_by_key(|it| it["formula"].to_string());
    let claim = |formula, verdict, evidence| json!({"formula": formula, "verdict": verdict, "accepted": true, "evidence": evidence});
    let expected = [
        claim("A[] not P.c", "satisfied", "states"),
        claim("A[] not deadlock", "not-satisfied", "trace"),
        claim("E<> P.b", "satisfied", "trace"),
        claim("E<> P.c", "not-satisfied", "states"),
    ];
    assert_eq!(
        (claims, &ran.json()["accepted"]),
        (expected.into(), &json!(true))
    );
    let ran = folder.run("certify m.xta m.cert").exits(0);
    ran.prints("E<> P.c\n  accepted: NOT satisfied\n")
        .prints("Accepted: 4 verdicts proved");
}

#[test]
fn the_file_is_as_the_manual_shows_it_and_that_is_accepted() {
    let manual = include_str!("../../../docs/certificates.md");
    let shown = manual
        .split("```json\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    assert!(manual.contains(GATE));
    assert_eq!(gate("A[] not P.c").certificate("m.cert"), shown);
}

#[test]
fn a_certificate_of_version_1_is_accepted() {
    let folder = Folder::with(&[("m.xta", include_str!("released/certified.xta"))]);
    folder.write_certificate("m.cert", include_str!("released/version-1.certificate"));
    folder
        .run("certify m.xta m.cert")
        .exits(0)
        .prints("Accepted: 3 verdicts");
}

#[test]
fn the_file_is_the_same_on_any_number_of_threads() {
    let folder = Folder::with(&[("f.xml", &example("fischer.xml"))]);
    let files = [1, 3].map(|threads| {
        let options = format!("--set N=7 --threads {threads} --certificate f.cert");
        folder
            .run(&format!("verify f.xml -q 'E<> false' {options}"))
            .exits(1);
        folder.certificate("f.cert")
    });
    assert!(files[0] == files[1] && files[0].lines().count() > 5_000);
    folder
        .run("certify f.xml f.cert")
        .exits(0)
        .prints("E<> false [N=7]");
}

#[test]
fn a_rejection_names_the_state_and_the_step() {
    let folder = gate("A[] not P.c");
    let text = folder.certificate("m.cert");
    let start = "line 3, the state (P.a): the step P.a -> b: ";
    for (from, to, flaw) in [
        (
            "[[1],[],[[]]]\n",
            "",
            format!("{start}it leads to (P.b), which the certificate lacks"),
        ),
        (
            "[[1],[],[[]]]",
            "[[1],[[1,0,0]],[[[1,0,1]]]]",
            format!("{start}it leads to (P.b) with {{x >= 2}}, which no zone from line 4 covers"),
        ),
        (
            "[[1],[],",
            "[[1],[[1,4,0]],",
            format!("{start}the bounds of x are lower than its target on line 4 needs"),
        ),
        (
            "[1,3,3]",
            "[1,1,3]",
            format!("{start}x >= 2 is tested, which is beyond the certificate's bounds"),
        ),
        (
            "\"forgotten\":[0]",
            "\"forgotten\":[]",
            format!("{start}it changes `n`, which the certificate lacks"),
        ),
        (
            "[[0],[[1,3,3]],[[[1,0,7]]]]",
            "[[0],[[1,3,3]],[[[1,0,3]]]]",
            "the start: it leads to (P.a) with {x <= 3}".into(),
        ),
        (
            "not P.c",
            "not P.b",
            "line 4, the state (P.b): it violates the query".into(),
        ),
        (
            "not P.c",
            "n == 0",
            "`n` is read, but the certificate has forgotten it".into(),
        ),
        ("not P.c", "not Q.c", "`Q` is not declared".into()),
        ("true", "false", "the proof shows the opposite".into()),
        (
            "[[1],[],",
            "[[7],[],",
            "line 4: it is of another model".into(),
        ),
        ("\"constants\":{}", "\"constants\":{\"M\":1}", "`M`".into()),
    ] {
        assert!(text.contains(from), "{from} in {text}");
        folder.write_certificate("bad.cert", &text.replace(from, to));
        folder
            .run("certify m.xta bad.cert")
            .exits(1)
            .prints("REJECTED")
            .prints(&flaw);
    }
}

#[test]
fn a_run_must_be_one_of_the_model_and_end_in_the_goal() {
    let folder = gate("E<> P.b && x < 3");
    let text = folder.certificate("m.cert");
    for (from, to, flaw) in [
        (
            "[2,",
            "[1,",
            "line 3: the step P.a -> b: it is not possible",
        ),
        ("[2,", "[4,", "line 3: the delay is not possible"),
        (
            "[2,",
            "[3,",
            "ends in a state that does not satisfy the query",
        ),
        ("[0,0,[]]", "[0,9,[]]", "an edge that this model lacks"),
        (
            "\"locations\":[0]",
            "\"locations\":[1]",
            "does not start in an initial state",
        ),
    ] {
        assert!(text.contains(from), "{from} in {text}");
        folder.write_certificate("bad.cert", &text.replace(from, to));
        folder.run("certify m.xta bad.cert").exits(1).prints(flaw);
    }
}

#[test]
fn a_run_cannot_count_on_an_edge_being_disabled_if_that_cannot_be_evaluated() {
    let process = |name: &str, labels: &str| {
        format!("process {name}() {{ state a, b; init a; trans a -> b {{ {labels} }}; }}")
    };
    let stopped = "process Q() { state a, b { x' == 0 }; init a; trans a -> b { }; }";
    let (free, sends) = (process("P", ""), process("P", "sync c!;"));
    let (divides, step) = ("guard 1 / n > 0;", "[0,[[0,0,[]]]]\n");
    let [counts, tests, hears, strays] = [
        "assign n--;",
        divides,
        &format!("{divides} sync c?;"),
        "sync d[n - 1]!;",
    ]
    .map(|labels| process("Q", labels));
    let idle = process("P", "guard false;");
    for (channel, first, second, order, query, steps) in [
        ("", &idle, &*counts, ",", "deadlock", ""),
        ("", &idle, &tests, ",", "deadlock", ""),
        ("", &idle, &strays, ",", "deadlock", ""),
        ("", &idle, stopped, ",", "deadlock", ""),
        ("", &free, &counts, "<", "P.b", step),
        ("", &free, &strays, "<", "P.b", step),
        ("", &free, stopped, "<", "P.b", step),
        ("broadcast", &sends, &hears, ",", "P.b", step),
        ("urgent", &sends, &hears, ",", "x > 1", "[2,[]]\n"),
    ] {
        let declarations = format!("int[0,1] n; clock x; {channel} chan c, d[1]; {first}");
        let mute = process("Q", "guard false;");
        let [faulty, sound] =
            [second, &mute].map(|it| format!("{declarations} {it} system P {order} Q;"));
        let folder = Folder::with(&[("faulty.xta", &faulty), ("sound.xta", &sound)]);
        let heading = json!({
            "claims": [{"formula": format!("E<> {query}"), "satisfied": true}],
            "constants": {},
            "run": {"locations": [0, 0], "ticks": 1},
        });
        let header = json!({"format": "tazo certificate", "version": 1});
        folder.write_certificate("m.cert", &format!("{header}\n{heading}\n{steps}\"end\"\n"));
        folder.run("certify sound.xta m.cert").exits(0);
        folder.run("certify faulty.xta m.cert").exits(1);
    }
}

#[test]
fn what_is_invalid_in_an_action_that_is_never_taken_is_no_flaw() {
    let outranked = "int[0,1] n = 1;
        process P() { state a, b; init a; trans a -> b { assign n++; }; }
        process Q() { state a; init a; trans a -> a { }; } system P < Q;";
    let cut_short = "meta int m = 1; int n; clock x, y;
        process P() { state a, b; init a; trans a -> a { assign m = 2; },
            a -> b { guard x - y < n && x <= m; }, b -> a { assign n = 1, x = 0; }; } system P;";
    let spared = "int n; clock x, y;
        process P() { state a { !(x - y >= 1 && 1 / n == 1) }, b; init a; } system P;";
    for model in [outranked, cut_short, spared] {
        let folder = Folder::with(&[("m.xta", model)]);
        folder
            .run("verify m.xta -q 'A[] not P.b' --certificate m.cert")
            .exits(0);
        folder.run("certify m.xta m.cert").exits(0);
    }
}

#[test]
fn a_forgotten_variable_may_meet_the_neutral_element_of_an_operation() {
    for term in [
        "0 + n",
        "(n - 0) * 1",
        "1 * n / 1 + 0",
        "(sum (i : int[0,1]) (i == 0 && n == 1))",
    ] {
        let model = format!(
            "int[0,1] n, k; process P() {{ state a, b; init a;
                trans a -> a {{ assign n = 1; }}, a -> b {{ guard {term} == 1 && k == 1; }}; }} system P;"
        );
        let folder = Folder::with(&[("m.xta", &model)]);
        folder
            .run("verify m.xta -q 'A[] not P.b' --certificate m.cert")
            .exits(0);
        folder.run("certify m.xta m.cert").exits(0);
    }
}

#[test]
fn a_run_may_pass_by_an_invalid_evaluation_that_cannot_matter() {
    // `Q` cannot hinder the delay, as none of its channels is urgent.
    let model = "int n; clock x, y; chan c[1]; urgent chan d;
        process P() { state a, b; init a; trans a -> b { guard x >= 1; assign y = 0; }; }
        process Q() { state a, b; init a; trans a -> b { }, b -> b { sync c[n + 1]!; }; } system P, Q;";
    let folder = Folder::with(&[("m.xta", model)]);
    folder
        .run("verify m.xta -q 'E<> Q.b && x > 0' --certificate m.cert")
        .exits(0);
    folder.run("certify m.xta m.cert").exits(0);
    folder
        .run("verify m.xta -q 'E<> P.b && (x - y >= 1 || 1 / n == 1)' --certificate m.cert")
        .exits(0);
    folder.run("certify m.xta m.cert").exits(0);
}

#[test]
fn the_file_can_neither_undo_a_demand_nor_hide_a_part_of_its_query() {
    let folder = Folder::with(&[("m.xta", &GATE.replace("N = 3", "N = 4, K = 0"))]);
    (folder.run("verify m.xta -q 'A[] not P.c' --set N=3 --certificate m.cert")).exits(0);
    for (demand, status) in [
        ("", 0),
        ("-q 'A[] not P.c'", 1),
        ("--set K=1", 1),
        ("--set N=3", 0),
    ] {
        folder
            .run(&format!("certify m.xta m.cert {demand}"))
            .exits(status);
    }
    let text = folder.certificate("m.cert");
    folder.write_certificate("m.cert", &text.replace("not P.c", "P.c //\\n|| true"));
    folder
        .run("certify m.xta m.cert")
        .exits(0)
        .prints("A[] P.c //\\n|| true");
    folder.write_certificate("m.cert", &text.replace("not P.c", "true //\\\\n&& P.c"));
    (folder.run("certify m.xta m.cert")).prints("A[] true //\\\\n&& P.c");
}

#[test]
fn another_model_other_constants_and_other_queries_are_judged_afresh() {
    let folder = gate("A[] not P.c");
    folder.write("other.xta", GATE.replace("x > 3", "x >= 3"));
    folder
        .run("certify other.xta m.cert")
        .exits(1)
        .prints("the step P.a -> c");
    folder.write("other.xta", GATE.replace("x >= 2", "x >= 1"));
    folder.run("certify other.xta m.cert").exits(0);
    folder
        .run("certify m.xta m.cert --set N=4")
        .exits(1)
        .prints("[N=4]");
    folder.run("certify m.xta m.cert --set N=2..4").exits(2);
    let ran =
        folder.run("certify m.xta m.cert -q 'E<> P.c' -q 'A[] P.a' -q 'A<> P.b' --format json");
    assert_eq!(
        ran.exits(1).column("claims", "verdict"),
        json!(["not-satisfied", "unknown", "unknown"])
    );
    folder.run("certify m.xta m.cert -q 'E<> P.d'").exits(2);

    folder
        .run("verify m.xta -q 'E<> P.c' --set N=3..4 --certificate m.cert")
        .exits(1);
    let ran = folder.run("certify m.xta m.cert --format json").exits(0);
    assert_eq!(
        ran.column("claims", "constants"),
        json!([{"N": 3}, {"N": 4}])
    );
    assert_eq!(
        ran.column("claims", "verdict"),
        json!(["not-satisfied", "satisfied"])
    );
}

#[test]
fn a_file_that_is_no_whole_certificate_is_bad_input() {
    let folder = gate("A[] not P.c");
    let (text, bytes) = (
        folder.certificate("m.cert"),
        std::fs::read(folder.path("m.cert")).unwrap(),
    );
    for (damaged, complaint) in [
        (
            text.replace("\"end\"\n", ""),
            "bad.cert:5: error: it is cut short",
        ),
        (
            text.replace("states", "sets"),
            "bad.cert:2: error: it is damaged: a heading needs either",
        ),
        (
            text.clone() + "[]",
            "bad.cert:6: error: it goes on after its end",
        ),
        (
            text.replace("\"version\":1", "\"version\":2"),
            "its format is version 2",
        ),
        (
            text.replace("[[1],", "[[x],"),
            "bad.cert:4: error: it is damaged: expected value at column 3",
        ),
        (
            text.replace("[[1],", &"[".repeat(65 << 20)),
            "bad.cert:4: error: it is past the limit of 64 MiB",
        ),
    ] {
        folder.write_certificate("bad.cert", &damaged);
        folder
            .run("certify m.xta bad.cert")
            .exits(2)
            .complains(complaint);
    }
    folder.write_certificate("crlf.cert", &text.replace('\n', "\r\n"));
    folder.run("certify m.xta crlf.cert").exits(0);
    folder.write("bad.cert", &bytes[..bytes.len() - 1]);
    folder
        .run("certify m.xta bad.cert")
        .exits(2)
        .complains("it is cut short");
    folder
        .run("certify m.xta m.xta")
        .exits(2)
        .complains("it is no certificate");
    folder
        .run("certify m.xta none.cert")
        .exits(2)
        .complains("cannot read none.cert");
    folder
        .run("verify m.xta -q 'E<> P.b' --certificate m.xta")
        .exits(2);
}

#[test]
fn a_verdict_without_a_proof_says_why_and_an_empty_certificate_is_rejected() {
    let stopwatch = GATE.replace("}, b, c", "}, b { x' == 0 }, c");
    let folder = Folder::with(&[("m.xta", &stopwatch), ("huge.xta", HUGE)]);
    let ran = folder
        .run("verify m.xta -q 'A[] not P.c' --certificate m.cert")
        .exits(0);
    ran.prints("no certificate: the model has stopwatches\n");
    folder
        .run("certify m.xta m.cert")
        .exits(1)
        .prints("proves nothing");
    let ran = folder.run("verify huge.xta -q 'E<> false' --time-limit 0.2 --certificate m.cert");
    (ran.exits(3)
        .prints("no certificate: the query is not decided"))
    .prints("no --certificate, which");
}

#[test]
fn a_batch_shows_which_rows_are_certified() {
    let folder = Folder::with(&[("m.xta", SMALL), ("m.q", "A[] not P.c\nE<> P.b\nA<> P.b\n")]);
    let batch = format!("batch m.xta --results r.jsonl --time-limit {}", 10 * AMPLE);
    assert!(!folder.run(&batch).exits(0).stdout.contains("certified"));
    let ran = folder
        .run(&format!("{batch} --certify --csv r.csv --report r.html"))
        .exits(0);
    (ran.prints("3 unchecked; 2 certified")).prints("1 row not certified: only `A[]` and `E<>`");
    let ends = Vec::from_iter(
        folder
            .read("r.csv")
            .lines()
            .map(|it| it.rsplit(',').next().unwrap().to_owned()),
    );
    assert_eq!(ends, ["\"certified\"", "\"true\"", "\"true\"", "\"false\""]);
    assert!(folder.read("r.html").contains("Certified"));
    let ran = folder
        .run(&format!("{batch} --certify --format json"))
        .exits(0);
    assert_eq!(ran.column("rows", "resumed"), json!([true, true, true]));
    assert_eq!(ran.column("rows", "certificate")[0]["certified"], true);
}

#[test]
fn a_row_stays_certified_if_the_check_of_another_meets_a_limit() {
    // The search keeps one zone for all its states, and the checker a matrix for each.
    let model = "int[0,20000] n; clock x[40];
        process P() { state a, b; init a; trans a -> a { guard n < 20000; assign n++; },
            a -> b { guard forall (i : int[0,39]) x[i] == 1 && n == 0; },
            a -> a { select i : int[0,39]; guard n == 20000 && x[i] == 1; }; } system P;";
    let folder = Folder::with(&[("m.xta", model), ("m.q", "E<> false\nE<> n == 1\n")]);
    let ran = folder.run("batch m.xta --certify --memory-limit 150M --format json");
    let backings = ran.exits(0).column("rows", "certificate");
    assert_eq!(
        [&backings[0]["certified"], &backings[1]["certified"]],
        [false, true]
    );
    assert!(backings[0]["reason"].to_string().contains("did not end"));
    assert!(backings[0]["stopped"].is_string());
}
