//! `tazo timed` and `tazo translate timed`.

use std::path::PathBuf;

use serde_json::json;

use crate::{Folder, Ran, example};

const EXAMPLES: [&str; 7] = [
    "coffee/machine.puml",
    "coffee/machine.uml",
    "coffee/environment.puml",
    "coffee/environment.uml",
    "dispatch/warehouse.puml",
    "dispatch/payment.puml",
    "dispatch/slow-payment.puml",
];

fn examples() -> Folder {
    let folder = Folder::with(&[]);
    for name in EXAMPLES {
        folder.write(name.split_once('/').unwrap().1, example(name));
    }
    folder
}

/// An activity `A` in `a.puml`, whose first statement is on line 4.
fn activity(body: &str) -> Folder {
    Folder::with(&[(
        "a.puml",
        &format!("@startuml\ntitle A\nstart\n{body}\nstop\n@enduml\n"),
    )])
}

#[test]
fn the_coffee_machine_is_the_same_in_both_notations() {
    let folder = examples();
    for (machine, environment) in [("puml", "puml"), ("uml", "uml"), ("puml", "uml")] {
        let files = format!("machine.{machine} environment.{environment}");
        let queries = "-q 'A<> CoffeeMachine.WeakCoffee' -q 'E<> CoffeeMachine.StrongCoffee'";
        let ran = folder
            .run(&format!("timed {files} {queries} --times --format json"))
            .exits(1);
        assert_eq!(
            ran.column("findings", "kind"),
            json!(["unreachable", "unreachable"])
        );
        assert_eq!(
            ran.column("findings", "node"),
            json!(["StrongCoffee", "StrongCoffee"])
        );
        assert_eq!(
            ran.column("queries", "verdict"),
            json!(["satisfied", "not-satisfied"])
        );
        assert_eq!(ran.column("times", "earliest"), json!([">=50", ">=40"]));
        assert_eq!(ran.column("times", "latest"), json!(["<=50", "<=40"]));
        assert_eq!(ran.stderr, "");
        folder
            .run(&format!("timed {files}"))
            .exits(0)
            .prints("pass: 0 findings, 2 warnings");
    }
}

#[test]
fn a_fourth_try_at_paying_misses_the_van() {
    let folder = examples();
    let ran = folder
        .run("timed warehouse.puml payment.puml --times --format json")
        .exits(0);
    assert_eq!(
        ran.column("times", "activity"),
        json!(["Warehouse", "Courier", "Customer"])
    );
    assert_eq!(
        ran.column("times", "latest"),
        json!(["<=30", "<=55", "<=55"])
    );
    (folder
        .run("timed warehouse.puml slow-payment.puml")
        .exits(1))
    .prints("warehouse.puml:22: stuck: no enabled edge out of `ready` in Warehouse, at x = 3")
    .prints("tries = 4");
}

#[test]
fn values_and_traces_are_in_the_diagrams_unit() {
    let folder = activity("-> n = 3;\n:a;\n-> after 2.5;\n:b;");
    let command = "timed a.puml -q 'sup{A.b}: time, n' --trace some";
    let query = &folder
        .run(&format!("{command} --format json"))
        .exits(0)
        .json()["queries"][0];
    assert_eq!(query["values"], json!(["<=5/2", "3"]));
    let step = query["trace"]["steps"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&step["delay"], &step["state"]["clocks"]["time"]),
        (&json!("5/2"), &json!("5/2"))
    );
    assert_eq!(
        (&step["edges"][0]["file"], &step["edges"][0]["line"]),
        (&json!("a.puml"), &json!(5))
    );
    let visit = query["run"]["steps"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&visit["time"], &visit["node"]),
        (&json!("5/2"), &json!("b"))
    );
    folder
        .run(command)
        .prints("after 2.5 -> b")
        .prints("ending with time = 5/2, A.n = 3");
}

#[test]
fn an_endless_run_says_how_it_goes_on() {
    let command = "timed a.puml -q 'A<> A.final' --trace shortest";
    activity(":Go<")
        .run(command)
        .exits(1)
        .prints("and nothing more, for ever");
    let looping = activity("while (busy?)\n:a;\n-> after 1;\nendwhile");
    looping
        .run(command)
        .exits(1)
        .prints("steps again for ever\n");
    looping
        .run("timed a.puml --times")
        .exits(0)
        .prints(">=0           unbounded");
}

#[test]
fn what_is_not_certain_is_unknown() {
    let ran = activity("-> after 1,5;").run("timed a.puml -q 'A<> A.final' --format json");
    assert_eq!(
        ran.exits(3).column("queries", "verdict"),
        json!(["unknown"])
    );

    // Five tokens are in the second branch at once.
    let folder = activity(
        "-> n = 0;\nrepeat\nfork\n:a;\n-> after 1, n++;\nfork again\n:b;\n-> after 9;\nend\nend fork\nrepeat while (n < 5?)",
    );
    let command = "timed a.puml -q 'E<> A.b' -q 'A<> A.final' --format json";
    let ran = folder.run(command).exits(3).prints("--tokens");
    assert_eq!(
        ran.column("queries", "verdict"),
        json!(["satisfied", "unknown"])
    );
    folder.run(&format!("{command} --tokens 5")).exits(0);
    folder
        .run("timed a.puml --time-limit 0")
        .exits(3)
        .prints("time limit");

    folder.write("class.puml", "@startuml\nclass A\n@enduml");
    folder
        .run("timed class.puml")
        .exits(3)
        .complains("no activity");
}

#[test]
fn a_runaway_counter_is_an_error_with_both_ends_of_its_run() {
    let folder = activity("-> n = 7;\nwhile (n > 0)\n:a;\n-> after 1, n += 40;\nendwhile");
    let ran = folder
        .run("timed a.puml")
        .exits(2)
        .prints("error: a.puml:7:1: 32807");
    assert!(ran.prints("n = 32767").stdout.lines().count() < 1_010);
}

#[test]
fn the_export_gives_the_same_answers_in_verify() {
    let folder = examples();
    let queries =
        "-q 'A<> Warehouse.final' -q 'sup{not Customer.final}: time' -q 'E<> Customer.complain'";
    for (payment, defects) in [("payment", 0), ("slow-payment", 1)] {
        let input = format!("warehouse.puml {payment}.puml {queries}");
        let direct = folder.run(&format!("timed {input} --format json")).json();
        folder
            .run(&format!("translate timed {input} -o out.xml"))
            .exits(0);
        let exported = folder.run("verify out.xml --format json").json();
        let (own, asked) = exported["queries"]
            .as_array()
            .unwrap()
            .split_last_chunk::<3>()
            .unwrap();
        for (index, answer) in asked.iter().enumerate() {
            for field in ["verdict", "values"] {
                assert_eq!(answer[field], direct["queries"][index][field]);
            }
        }
        let broken = own.iter().filter(|it| {
            it["formula"].as_str().unwrap().starts_with("A[]") && it["verdict"] != "satisfied"
        });
        assert_eq!(broken.count(), defects);
    }
    folder
        .run("translate timed machine.puml -q 'E<> Tea' -o tea.xml")
        .exits(2)
        .complains("`Tea` is not a node");
    assert_eq!(folder.read("tea.xml"), "");
}

#[test]
fn signals_without_a_counterpart_are_listed_with_the_likely_misspelling() {
    let folder = activity(":Request>\n:Reply<");
    folder.write(
        "b.puml",
        "@startuml\ntitle B\nstart\n:Request<\n:Replay>\nstop\n@enduml",
    );
    let ran = folder
        .run("timed a.puml b.puml")
        .exits(0)
        .prints("is Replay meant?");
    ran.complains("b.puml:5:1: warning: nothing accepts `Replay`, and nothing sends `Reply`");
    let ran = folder.run("timed a.puml b.puml --format json");
    assert_eq!(
        ran.column("open_signals", "name"),
        json!(["Reply", "Replay"])
    );
}

#[test]
fn with_queues_a_send_does_not_wait() {
    let folder = activity(":Ping(7)>\n:Pong<");
    folder.write(
        "b.puml",
        "@startuml\ntitle B\nstart\n:Pong>\n:Ping(n)<\nstop\n@enduml",
    );
    for command in ["timed", "simulate"] {
        folder.run(&format!("{command} a.puml b.puml")).exits(1);
        folder
            .run(&format!("{command} a.puml b.puml --queue 1"))
            .exits(0);
    }
    let ran = folder.run("simulate a.puml b.puml --queue 1");
    ran.prints("sends Ping(7)").prints("accepts Ping(7)");
    folder
        .run("simulate a.puml b.puml --queue 1 --observable=ping")
        .prints("signal Ping(7)");
    folder
        .run("translate timed a.puml b.puml --queue 1 -o out.xml")
        .exits(0);
    folder.run("verify out.xml").exits(0);
}

#[test]
fn every_command_takes_one_activity_of_a_file() {
    let folder = activity(":create book;");
    let broken =
        "@startuml\ntitle B\nstart\n:delete book;\n:delete book;\n-> [false];\nstop\n@enduml\n";
    folder.write("all.puml", folder.read("a.puml") + broken);
    for command in ["timed", "crud", "simulate"] {
        folder.run(&format!("{command} all.puml")).exits(1);
    }
    for command in [
        "timed",
        "crud",
        "simulate",
        "check",
        "translate timed -o t.xml",
        "translate crud -o c.xml",
        "prototype -o site",
    ] {
        folder.run(&format!("{command} 'all.puml#a'")).exits(0);
        folder
            .run(&format!("{command} 'all.puml#C'"))
            .exits(2)
            .complains("no activity is named C");
    }
    folder.write(
        "rows.tsv",
        "model\tquery\texpected\tcommand\nall.puml#A\tE<> stuck\tnot-satisfied\ttimed\n",
    );
    folder.run("batch rows.tsv").exits(0);
}

#[test]
#[ignore = "needs TIMED_FINDINGS, the path of a table of files and their findings"]
fn files_have_the_findings_of_their_table() {
    let table = PathBuf::from(std::env::var_os("TIMED_FINDINGS").expect("TIMED_FINDINGS is set"));
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .from_path(&table)
        .unwrap();
    let rows: Vec<(String, String)> = reader.deserialize().map(Result::unwrap).collect();
    assert!(!rows.is_empty());
    for (model, expected) in rows {
        let folder = Folder::with(&[]);
        let output = folder
            .command("timed --format json")
            .arg(table.with_file_name(&model))
            .output();
        let document = Ran::from(output.unwrap()).json();
        let findings = document["findings"].as_array().unwrap().iter();
        let found = findings.map(|it| format!("{}@{}", it["kind"].as_str().unwrap(), it["line"]));
        assert_eq!(
            Vec::from_iter(found).join(" "),
            expected.replace("none", ""),
            "{model}"
        );
        assert_eq!(document["doubts"], json!([]), "{model}");
    }
}

#[test]
fn a_computation_that_takes_its_turn_still_runs_out_of_room_for_tokens() {
    let sender = r#"<uml:Activity xmlns:xmi="x" name="C"><node xmi:type="uml:InitialNode" xmi:id="i"/>
        <node xmi:type="uml:ValueSpecificationAction" xmi:id="v"><result xmi:type="uml:OutputPin" xmi:id="out"/>
        <value xmi:type="uml:LiteralInteger" value="1"/></node>
        <node xmi:type="uml:SendSignalAction" xmi:id="s" name="Go"><argument xmi:type="uml:InputPin" xmi:id="in"/></node>
        <edge xmi:type="uml:ControlFlow" source="i" target="v"/>
        <edge xmi:type="uml:ObjectFlow" source="out" target="in"/></uml:Activity>"#;
    let doubles = "fork | :a; | fork again | :b; | end merge";
    let counts = "fork | :c; | fork again | :n = n + 1; | :n = n - 1; | end merge | detach";
    let mut others = crate::conform_data::activity("W", &format!(":Go(k)< | {doubles} | {counts}"));
    // These are enough steps at one instant to be put in one order.
    for name in ["X", "Y"] {
        others += &crate::conform_data::activity(name, &[":step;"; 25].join(" | "));
    }
    let folder = Folder::with(&[("c.uml", sender), ("w.puml", &others)]);
    let ran = folder.run("timed c.uml w.puml --tokens 1");
    ran.exits(3).prints("--tokens makes more room");
}
