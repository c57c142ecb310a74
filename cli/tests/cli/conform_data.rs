//! `tazo conform` with values, queues, eager inputs and logs.

use serde_json::json;

use crate::conform::fails;
use crate::{Folder, example};

/// An activity with ` | ` between its lines.
pub fn activity(title: &str, body: &str) -> String {
    format!(
        "@startuml\ntitle {title}\nstart\n{}\nstop\n@enduml\n",
        body.replace(" | ", "\n")
    )
}

pub fn looping(title: &str, body: &str) -> String {
    activity(title, &format!("repeat | {body} | repeat while (true)"))
}

/// Compares two activities that repeat their bodies.
fn compare(specification: &str, implementation: &str, options: &str) -> crate::Ran {
    let folder = Folder::with(&[
        ("s.puml", &looping("S", specification)),
        ("i.puml", &looping("I", implementation)),
    ]);
    folder.run(&format!(
        "conform --spec s.puml --impl i.puml --format json {options}"
    ))
}

#[test]
fn a_wrong_value_is_a_wrong_output() {
    let brewer = |test| {
        format!(
            ":Coin< | -> x = 0; | :Push< | if (x {test} 40) then (yes) | :Drink(strong)> | else (no) | :Drink(weak)> | endif"
        )
    };
    compare(&brewer(">"), &brewer(">"), "").exits(0);
    let result = fails(compare(&brewer(">"), &brewer(">="), ""), "wrong", "40").json();
    assert_eq!(
        result["allowed"]["outputs"],
        json!([{"signal": "Drink(weak)", "times": ["40"]}])
    );
    assert_eq!(result["outputs"], json!(["Drink"]));
    fails(
        compare(":Ask< | :Say(ok)>", ":Ask< | :Say(OK)>", ""),
        "wrong",
        "0",
    );
}

#[test]
fn the_values_that_either_model_tests_are_tried() {
    let (echo, odd) = (
        ":In(n)< | :Out(n)>",
        ":In(n)< | if (n == 77) then (yes) | :n = 0; | endif | :Out(n)>",
    );
    compare(echo, echo, "").exits(0);
    fails(compare(echo, odd, ""), "wrong", "0").prints("In(77)");
}

#[test]
fn an_environment_gives_its_own_values_and_gets_the_answers() {
    let asker = activity("E", ":In(500)> | :Out(k)< | :In(k)> | :Out<");
    let folder = Folder::with(&[
        ("e.puml", &asker),
        ("s.puml", &looping("S", ":In(n)< | :Out(n % 7 + 600)>")),
    ]);
    folder.write("i.puml", looping("I", ":In(n)< | :Out(603)>"));
    let ran = folder.run("conform --spec s.puml --env e.puml --impl i.puml --format json");
    fails(ran, "wrong", "0")
        .prints("In(603)")
        .prints("Out(601)");
    folder.write("e.puml", activity("E", ":In(1)> | :Ott<"));
    folder
        .run("conform --spec s.puml --env e.puml --impl s.puml")
        .exits(0)
        .complains("has Ott, and the specification Out");
}

#[test]
fn more_values_than_are_listed_are_no_pass() {
    let counter = ":Tick< | :n++; | :Count(n)>";
    let ran = compare(counter, counter, "").exits(3);
    ran.prints("`Count(n)` is sent with more different values");
}

#[test]
fn withheld_inputs_are_named_and_eager_ones_find_a_missing_dead_time() {
    let (resting, restless) = (
        ":Press< | :Ring> | -> after 10; | :rested;",
        ":Press< | :Ring>",
    );
    assert_eq!(
        compare(resting, restless, "").exits(0).json()["withheld"],
        json!(["Press"])
    );
    assert_eq!(
        compare(restless, restless, "").exits(0).json()["withheld"],
        json!([])
    );
    fails(compare(resting, restless, "--eager-inputs"), "wrong", "0");
    assert_eq!(
        compare(resting, resting, "--eager-inputs").exits(0).json()["withheld"],
        json!([])
    );

    let folder = Folder::with(&[
        ("s.puml", &looping("S", resting)),
        ("i.puml", &looping("I", restless)),
    ]);
    folder.write("e.puml", activity("E", ":Press> | -> after 5; | :Press>"));
    let command = "conform --spec s.puml --env e.puml --impl i.puml";
    folder.run(command).exits(0).prints("--eager-inputs");
    fails(
        folder.run(&format!("{command} --eager-inputs --format json")),
        "wrong",
        "5",
    );
}

#[test]
fn with_queues_an_input_waits_for_its_turn() {
    let folder = Folder::with(&[(
        "s.puml",
        &looping("S", ":Job(n)< | -> after 10; | :Done(n)>"),
    )]);
    folder.write(
        "run.log",
        "0 input Job(4)\n3 input Job(9)\n10 output Done(4)\n20 output Done(9)\n",
    );
    folder
        .run("conform --spec s.puml --log run.log --queue 1")
        .exits(0);
    folder
        .run("conform --spec s.puml --log run.log")
        .exits(3)
        .prints("not ready for Job(9) at time 3");
    folder
        .run("conform --spec s.puml --log run.log --eager-inputs")
        .exits(1);
    folder.write(
        "flood.puml",
        activity("A", ":Go< | :Note> | :Note>") + &activity("B", "-> after 1..*; | :Note<"),
    );
    let ran = folder.run("conform --spec flood.puml --impl flood.puml --queue 1");
    ran.exits(3).prints("`Note` is sent to a full queue");
}

#[test]
fn a_log_is_judged_in_either_form() {
    let folder = Folder::with(&[("s.puml", &example("sender/sender.puml"))]);
    let judge = |log: &[u8]| {
        folder.write("run.log", log);
        folder.run("conform --spec s.puml --log run.log --format json")
    };
    let protocol = "input Submit(true)\nwait 9\noutput Frame(0, true) 0\nwait 100\noutput Frame(0,true) 30\nwait 1/2\nquiet\ninput Ack(0)\noutput Delivered(2)";
    let stamped = "\u{feff}# été\r\n\r\n0 input Submit(true)\r\n0 output Frame(0,true)\r\n30.0\toutput Frame(0,true)\r\n30.5 input Ack(0)\r\n61/2 output Delivered(2)\r\n";
    let wide = Vec::from_iter(stamped.encode_utf16().flat_map(u16::to_le_bytes));
    let bare = stamped.replace('\n', "");
    let traces = [
        protocol.as_bytes(),
        stamped.as_bytes(),
        &wide,
        bare.as_bytes(),
    ]
    .map(|log| judge(log).exits(0).json()["trace"].clone());
    assert!(
        traces
            .iter()
            .all(|it| *it == traces[0] && it["steps"][4]["time"] == "61/2")
    );
    fails(
        judge(protocol.replace("Delivered(2)", "Delivered(1)").as_bytes()),
        "wrong",
        "61/2",
    );
    fails(
        judge(b"input Submit(true)\noutput Frame(0,true)\nwait 31"),
        "missing",
        "31",
    );
    judge(b"# nothing").exits(3);

    let long = format!("input Submit(true)\n#{}", "x".repeat(5000));
    for (log, complaint) in [
        (
            &b"input Submit(true)\nsleep 3"[..],
            "run.log:2: error: `sleep 3` is none of",
        ),
        (
            b"5 input Submit(true)\n4 quiet",
            "run.log:2: error: the time 4 is before",
        ),
        (b"\ninput Sumbit", "run.log:2: error: Sumbit is no input"),
        (
            b"wait 1\noutput Failed(0) 2",
            "run.log:2: error: this output lies beyond",
        ),
        (b"wait 1,5", "run.log:1: error: `1,5` is no time"),
        (b"wait 1\ninput \xe9", "run.log:2: error: this is not UTF-8"),
        (
            long.as_bytes(),
            "run.log:2: error: a line has at most 4096 bytes",
        ),
    ] {
        folder.write("run.log", log);
        folder
            .run("conform --spec s.puml --log run.log")
            .exits(2)
            .complains(complaint);
    }
}

#[test]
fn a_failing_trace_as_it_is_printed_is_a_log() {
    let folder = crate::conform::coffee();
    let ran = folder
        .run("conform --spec machine.puml --impl faulty-machine.puml")
        .exits(1);
    folder.write("run.log", ran.stdout.split("\n\n").nth(1).unwrap());
    fails(
        folder.run("conform --spec machine.puml --log run.log --format json"),
        "wrong",
        "40",
    );
}
