//! `tazo conform`, between models and against programs.

use serde_json::json;

use crate::{Folder, Ran, example};

/// Answers `Ping` with `Pong` after 2 or after 5, or with `Busy` at once.
const SERVER: &str = "@startuml\ntitle Server\nstart\n:Ping<
split\n:think;\n-> x after 2;\n:Pong>
split again\n:ponder;\n-> x after 5;\n:Pong>
split again\n:refuse;\n:Busy>
end split\nstop\n@enduml";

/// Answers `req[i]` with `ack[i]` within `[1, 3]`.
const AUTOMATON: &str = "chan req[2], ack[2], log;
process P() { clock x; int[0, 1] n; state idle, busy { x <= 3 }; init idle; trans
    idle -> busy { select i : int[0, 1]; sync req[i]?; assign x = 0, n = i; },
    busy -> idle { guard x >= 1; sync ack[n]!; }; }
system P;";

pub fn coffee() -> Folder {
    let folder = Folder::with(&[("server.puml", SERVER), ("spec.xta", AUTOMATON)]);
    for name in ["machine", "faulty-machine", "environment", "any-customer"] {
        let name = format!("{name}.puml");
        folder.write(&name, example(&format!("coffee/{name}")));
    }
    folder
}

#[track_caller]
pub fn fails(ran: Ran, failure: &str, time: &str) -> Ran {
    let ran = ran.exits(1);
    let found = ["verdict", "failure", "time"].map(|field| ran.json()[field].clone());
    assert_eq!(found, ["fail", failure, time], "{}", ran.stdout);
    ran
}

#[test]
fn only_a_customer_who_may_wait_40_shows_the_fault() {
    let folder = coffee();
    let run = |rest: &str| folder.run(&format!("conform --spec machine.puml {rest}"));
    for environment in ["--env environment.puml", "--env any-customer.puml", ""] {
        run(&format!("{environment} --impl machine.puml")).exits(0);
        let ran = run(&format!(
            "{environment} --impl faulty-machine.puml --format json"
        ));
        let allowed =
            json!({"outputs": [{"signal": "WeakCoffee", "times": ["40"]}], "quiet": "<=40"});
        assert_eq!(fails(ran, "wrong", "40").json()["allowed"], allowed);
    }
    for wait in ["39", "39.99", "40.01"] {
        let text = example("coffee/environment.puml");
        folder.write("e.puml", text.replace("after 40", &format!("after {wait}")));
        run("--env e.puml --impl faulty-machine.puml").exits(0);
    }
}

#[test]
fn each_behaviour_of_a_choice_conforms_and_no_other() {
    let folder = coffee();
    let run = |delay: &str, output: &str| {
        let body = format!("start\n:Ping<\n-> x after {delay};\n:{output}>\nstop");
        folder.write("i.puml", format!("@startuml\n{body}\n@enduml"));
        folder.run("conform --spec server.puml --impl i.puml --format json")
    };
    for (delay, output) in [("2", "Pong"), ("5", "pong"), ("0", "Busy")] {
        run(delay, output).exits(0);
    }
    fails(run("1.5", "Pong"), "early", "3/2");
    fails(run("1", "Busy"), "late", "1");
    fails(run("2", "Unheard"), "wrong", "2");
    fails(run("6", "Pong"), "missing", "6");
}

#[test]
fn automata_meet_at_their_loose_or_named_channels() {
    let folder = coffee();
    folder.write("deaf.xta", AUTOMATON.replace("n = i", "n = 0"));
    let asker = "chan req[2], ack[2]; process E() { state a, b; init a; trans
        a -> b { sync req[0]!; }, b -> a { sync ack[0]?; }; } system E;";
    folder.write("env.xta", asker);
    let run = |rest: &str| folder.run(&format!("conform --spec spec.xta --impl deaf.xta {rest}"));
    let ran = fails(run("--format json"), "wrong", "1");
    assert_eq!(ran.json()["inputs"], json!(["req[0]", "req[1]"]));
    let ran = run("--env env.xta --inputs req --outputs ack").exits(0);
    ran.prints("Never occurred: req[1], ack[1]");
    run("--inputs ask").exits(2).complains("no signal ask");
    run("--inputs ack --outputs req")
        .exits(2)
        .complains("but the specification");
}

#[test]
fn one_file_may_hold_all_the_parties() {
    let folder = coffee();
    let both = example("coffee/machine.puml") + &example("coffee/environment.puml");
    folder.write("all.puml", both);
    let run = |rest: &str| folder.run(&format!("conform --impl faulty-machine.puml {rest}"));
    run("--spec 'all.puml#CoffeeMachine' --env 'all.puml#Environment'").exits(1);
    run("--spec all.puml")
        .exits(2)
        .complains("no inputs or outputs");
    run("--spec 'all.puml#Tea'")
        .exits(2)
        .complains("no activity is named Tea");
}

#[test]
fn an_environment_that_gives_nothing_is_no_pass() {
    let folder = coffee();
    folder.write("e.puml", "@startuml\nstart\n:Token>\nstop\n@enduml");
    let ran = folder.run("conform --spec machine.puml --env e.puml --impl machine.puml");
    ran.exits(3).prints("nothing to check").complains("Token");
}

#[test]
fn many_activities_at_once_keep_every_order_of_their_outputs() {
    let worker = |number: u32| {
        let body = format!(":Job{number}<\n:work;\n-> x after 3;\n:Done{number}>");
        format!("@startuml\ntitle Worker{number}\nstart\n{body}\nstop\n@enduml\n")
    };
    let single = |body: &str| format!("@startuml\nstart\n{body}\nstop\n@enduml");
    let folder = Folder::with(&[("e.puml", &single(":Job1>\n:Job2>"))]);
    folder.write("s.puml", String::from_iter((0..24).map(worker)));
    let run = |outputs: &str| {
        let body = format!(":Job1<\n:Job2<\n-> x after 3;\n{outputs}");
        folder.write("i.puml", single(&body));
        folder.run("conform --spec s.puml --env e.puml --impl i.puml --format json")
    };
    run(":Done1>\n:Done2>").exits(0);
    run(":Done2>\n:Done1>").exits(0);
    fails(run(":Done2>"), "missing", "4");
}

#[cfg(unix)]
mod programs {
    use super::*;
    use crate::{interrupt, wait_until};

    /// Gives its argument as the answer to the first `wait` after `GetCoffee` or `Ping`.
    const ANSWERING: &str = r#"while read -r order argument; do
        case $order/$argument/$due in
            input/GetCoffee/ | input/Ping/) due=yes ;;
            wait/*/yes) due=; printf "$1\n" ;;
            wait/*) echo quiet ;;
        esac
    done"#;

    const PAPER: &str = "conform --spec machine.puml --env environment.puml --format json";

    fn is_running(folder: &Folder) -> bool {
        let id = folder.read("child").trim().parse().unwrap();
        // A process that has ended may wait to be reaped, where nothing adopts orphans.
        let stat = std::fs::read_to_string(format!("/proc/{id}/stat"));
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(id), None).is_ok()
            && !stat.is_ok_and(|it| it.contains(") Z "))
    }

    #[test]
    fn a_wrong_late_or_missing_output_fails_and_the_right_one_passes() {
        let folder = coffee();
        folder.write("p.sh", ANSWERING);
        let run = |answer| folder.run(&format!("{PAPER} --tests 3 -- sh p.sh '{answer}'"));
        let coverage = run("output WeakCoffee 0\\r").exits(0).json()["coverage"].clone();
        assert_eq!(
            coverage["uncovered"].as_array().unwrap().len(),
            1,
            "{coverage}"
        );
        assert_eq!(coverage["uncovered"][0]["node"], "StrongCoffee");
        fails(run("output StrongCoffee 0"), "wrong", "40");
        fails(run("output WeakCoffee 1/1000"), "late", "40001/1000");
        assert_eq!(run("quiet").exits(1).json()["failure"], "missing");
    }

    #[test]
    fn each_behaviour_of_a_choice_passes_and_an_early_one_fails() {
        let folder = coffee();
        folder.write("p.sh", ANSWERING);
        folder.write("e.puml", "@startuml\nstart\n:Ping>\nstop\n@enduml");
        let command = "conform --spec server.puml --env e.puml --tests 3 --format json -- sh p.sh";
        let run = |answer| folder.run(&format!("{command} 'output {answer}'"));
        for answer in ["Pong 2", "Pong 5", "Busy 0"] {
            run(answer).exits(0);
        }
        fails(run("Pong 1.99"), "early", "199/100");
    }

    #[test]
    fn a_breach_of_the_protocol_fails_with_its_cause() {
        let folder = coffee();
        folder.write("p.sh", ANSWERING);
        for (command, cause) in [
            ("sh p.sh hello", "neither `quiet` nor"),
            ("sh p.sh 'output WeakCoffee -1'", "neither `quiet` nor"),
            ("sh p.sh 'output WeakCoffee 999999999'", "beyond the end"),
            (r"sh p.sh '\377'", "not UTF-8"),
            ("sh p.sh '%5000s'", "more than 4096 bytes"),
            ("sh -c 'exit 7'", "ended (exit status: 7)"),
            ("sh -c 'exec sleep 600 >&-'", "closed its stdout"),
        ] {
            let ran = folder.run(&format!("{PAPER} -- {command}"));
            assert_eq!(ran.exits(1).prints(cause).json()["failure"], "protocol");
        }
        let ran = folder.run("conform --spec machine.puml -- ./absent");
        ran.exits(2).complains("absent");
    }

    #[test]
    fn nothing_that_a_hung_program_started_is_left_running() {
        let folder = coffee();
        folder.write(
            "p.sh",
            "trap '' TERM INT; sleep 600 & echo $! > child; wait",
        );
        let ran = folder.run(&format!("{PAPER} --answer-limit 2s -- sh p.sh"));
        ran.exits(1).prints("the program hangs");
        wait_until(|| !is_running(&folder));

        folder.write("child", "");
        let mut command = folder.command(&format!("{PAPER} --answer-limit 600s -- sh p.sh"));
        let tester = command.spawn().unwrap();
        wait_until(|| folder.read("child").ends_with('\n'));
        assert_eq!(interrupt(tester).exits(3).json()["verdict"], "inconclusive");
        wait_until(|| !is_running(&folder));
    }

    #[test]
    fn in_real_time_both_sides_write_bare_names() {
        let folder = coffee();
        folder.write(
            "p.sh",
            "read a; read b; echo $a $b > heard; echo $1; read end",
        );
        let run = |rest: &str| folder.run(&format!("{PAPER} --time-unit 1ms --tests 1 {rest}"));
        // No load on the machine uses up this tolerance.
        run("--tolerance 60s -- sh p.sh WeakCoffee").exits(0);
        assert_eq!(folder.read("heard"), "Coin GetCoffee\n");
        run("-- sh p.sh ''").exits(1).prints("\"missing\"");
    }

    /// Tests a program of `models/`, and that program with each fault of its table.
    fn find_planted_faults(name: &str) {
        let file = |extension| example(&format!("{name}/{name}.{extension}"));
        let (sound, folder) = (file("py"), Folder::with(&[("s.puml", &file("puml"))]));
        let run = |options: &str| {
            let options = format!("--answer-limit 600s --format json {options}");
            folder.run(&format!(
                "conform --spec s.puml {options} -- python3 -S p.py"
            ))
        };
        folder.write("p.py", &sound);
        for seed in 0..50 {
            run(&format!("--eager-inputs --seed {seed} --tests 1")).exits(0);
        }
        let written =
            folder.run("conform --spec s.puml --eager-inputs --write-suite s.suite --format json");
        assert_eq!(written.exits(0).json()["suite"]["uncovered"], json!([]));
        run("--suite s.suite").exits(0);
        let faults = example(&format!("{name}/faults.tsv"));
        let faults = Vec::from_iter(
            faults
                .lines()
                .skip(1)
                .map(|it| Vec::from_iter(it.split('\t'))),
        );
        assert!(faults.len() >= 10);
        for row in faults {
            assert_eq!(sound.matches(row[2]).count(), 1, "{row:?}");
            folder.write("p.py", sound.replace(row[2], row[3]));
            for options in ["--eager-inputs --shrink-runs 0", "--suite s.suite"] {
                let failure = run(options).json()["failure"].clone();
                assert!(
                    failure.is_string() && failure != "protocol",
                    "{options}: {row:?}"
                );
            }
        }
    }

    #[test]
    #[ignore = "needs python3"]
    fn the_sender_passes_and_each_of_its_faults_is_found() {
        find_planted_faults("sender");
    }

    #[test]
    #[ignore = "needs python3"]
    fn the_pacemaker_passes_and_each_of_its_faults_is_found() {
        find_planted_faults("pacemaker");
    }

    #[test]
    #[ignore = "needs python3"]
    fn the_example_programs_pass_and_fail_at_exactly_40() {
        let folder = coffee();
        for name in ["machine.py", "faulty_machine.py"] {
            folder.write(name, example(&format!("coffee/{name}")));
        }
        let run = |rest: &str| folder.run(&format!("conform --spec machine.puml {rest}"));
        let ran = run("--env any-customer.puml -- python3 machine.py").exits(0);
        assert!(!ran.stdout.contains("Not covered"), "{}", ran.stdout);
        for seed in 0..4 {
            let options = format!("--env any-customer.puml --seed {seed} --format json");
            let twice = [(); 2].map(|()| {
                let ran = run(&format!("{options} -- python3 faulty_machine.py"));
                fails(ran, "wrong", "40").json()["tests"].clone()
            });
            assert_eq!(twice[0], twice[1]);
        }
    }
}
