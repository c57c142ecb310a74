//! `tazo simulate`.

use std::fs::File;

use serde_json::json;

use crate::conform::coffee;
use crate::{Folder, Ran, SMALL, example};

fn typing(folder: &Folder, arguments: &str, commands: &str) -> Ran {
    folder.write("commands", commands);
    let mut command = folder.command(&format!("simulate --interactive {arguments}"));
    command.stdin(File::open(folder.path("commands")).unwrap());
    command.output().unwrap().into()
}

#[test]
fn the_seed_decides_a_random_run() {
    let folder = Folder::with(&[("m.xml", &example("train-gate.xml"))]);
    let run = |rest: &str| (folder.run(&format!("simulate m.xml --format json {rest}"))).exits(0);
    let trace = |seed| run(&format!("--seed {seed} --steps 20")).json()["trace"].clone();
    assert_eq!(trace(1)["steps"].as_array().unwrap().len(), 20);
    assert_eq!(trace(1), trace(1));
    assert_ne!(trace(1), trace(2));
    assert_eq!(run("--until 201/2").json()["time"], "201/2");
}

#[test]
fn the_observable_trace_has_signals_delays_and_quiescence() {
    let folder = coffee();
    let ran = folder.run("simulate machine.puml environment.puml --observable --format json");
    let document = ran.exits(0).json();
    let steps = document["trace"]["steps"].as_array().unwrap().iter();
    let seen: Vec<_> = (steps.map(|it| json!([it["time"], it["kind"], it["signal"]]))).collect();
    let expected = [
        json!(["0", "signal", "Coin"]),
        json!(["40", "signal", "GetCoffee"]),
        json!(["40", "signal", "WeakCoffee"]),
        json!(["50", "quiescent", null]),
    ];
    assert_eq!(seen, expected);
    assert_eq!(document["ending"], "finished");
    let ran = folder.run("simulate machine.puml --observable=Tea");
    ran.exits(2).complains("Tea");
}

#[test]
fn a_stuck_token_is_shown_with_its_clock() {
    let text =
        "@startuml\ntitle A\nstart\n:one;\n-> x after 2.5;\n:two;\n-> x when 2;\nstop\n@enduml";
    let ran = Folder::with(&[("a.puml", text)]).run("simulate a.puml");
    let ran = ran
        .exits(1)
        .prints("A is stuck, with no enabled edge, at two");
    ran.prints("A.x = 5/2");
}

#[test]
fn a_dialogue_chooses_waits_goes_back_and_runs_to_a_node() {
    let folder = coffee();
    let values = |commands: &str| {
        let ran = typing(&folder, "machine.puml --format json", commands).exits(0);
        json!([ran.json()["time"], ran.json()["values"]["CoffeeMachine.x"]])
    };
    assert_eq!(values("go\n1 3\r\nwait 0.5\r\n"), json!(["7/2", "1/2"]));
    assert_eq!(
        values("go\n1 3\nwait 7\nwait 1\nback 2\n"),
        json!(["3", "0"])
    );
    assert_eq!(values("go\n1 3\nrun strongcoffee\n"), json!(["44", "41"]));
    assert_eq!(values("go\n1\n1 5\ngo\n"), json!(["15", "15"]));
    assert_eq!(values("go\n1\n1 5\nwait 70\n"), json!(["75", "75"]));
    assert_eq!(values("random 3\nreset\nquit\nwait 1\n"), json!(["0", "0"]));
    let ran = typing(
        &folder,
        "machine.puml",
        "go\n1\nwait 41\nrun WeakCoffee\nstate\n",
    );
    (ran.exits(2).complains("no run from here enters")).prints("CoffeeMachine.x = 41");
}

#[test]
fn a_dialogue_lists_when_an_action_is_enabled_and_refuses_other_times() {
    let folder = Folder::with(&[("m.xta", SMALL)]);
    let ran = typing(&folder, "m.xta --set N=4", "1 2\nfly\n1\nstate\n").exits(2);
    let ran = ran
        .prints("1  after (1, 2)")
        .prints("P.b\n")
        .prints("n = 4");
    (ran.complains("possible only after (1, 2)")).complains("`fly` is no command");
}

#[test]
fn a_line_past_the_limit_ends_a_dialogue() {
    let commands = format!("go\n{}\nwait 3\n", "w".repeat(5000));
    let ran = typing(&coffee(), "machine.puml --format json", &commands);
    assert_eq!(
        ran.exits(2).complains("at most 4096 bytes").json()["time"],
        "0"
    );
}

#[test]
fn a_run_that_goes_on_forgets_the_action_that_failed() {
    let model = "int[0, 1] n; clock x; process P() { state a, b, c; init a;
        trans a -> b { guard x <= 2; assign n = 5; }, a -> c { guard x >= 5; }, c -> c {}; } system P;";
    let folder = Folder::with(&[("m.xta", model)]);
    for commands in [
        "1\nwait 3\ntrace\n",
        "1\nback\ntrace\n",
        "random\n2\ntrace\n",
    ] {
        typing(&folder, "m.xta --seed 0", commands).prints("the run could go on");
    }
}
