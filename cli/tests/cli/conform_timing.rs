//! `tazo conform` where priorities, urgency or an invariant decide what happens at one instant.

use crate::{Folder, Ran};

fn conform(files: &[(&str, &str)], options: &str) -> Ran {
    let named = files.iter().map(|(name, _)| {
        let option = name.split('.').next().unwrap();
        format!(" --{option} {name}")
    });
    Folder::with(files).run(&format!("conform{} {options}", String::from_iter(named)))
}

#[test]
fn priorities_choose_among_the_receivers_of_an_input() {
    let model = |system| {
        format!("chan i, low, high; bool done;
            process Answer(chan &o) {{ state a, b, c; init a;
                trans a -> b {{ guard !done; sync i?; assign done = true; }}, b -> c {{ sync o!; }}; }}
            L = Answer(low); H = Answer(high); system {system};")
    };
    let (ranked, equal, high) = (model("L < H"), model("L, H"), model("H"));
    conform(&[("spec.xta", &high), ("impl.xta", &ranked)], "").exits(0);
    conform(&[("spec.xta", &high), ("impl.xta", &equal)], "").exits(1);
    for (specification, status) in [(&ranked, 1), (&equal, 0)] {
        let log = ("log.log", "0 input i\n1 output low\n");
        conform(&[("spec.xta", specification), log], "").exits(status);
    }
}

#[test]
fn an_input_that_waits_and_outranks_another_allows_no_pass() {
    let server = |ready, answer| {
        format!(
            "chan high, low, o, bad; process P() {{ state a, b; init a;
            trans a -> b {{ sync low?; }}, b -> a {{ sync {answer}!; }},
                a -> a {{ guard {ready}; sync high?; }}, b -> b {{ sync high?; }}; }} system P;"
        )
    };
    let ranked = "chan high, low; chan priority default < low < high;
        process E() { state a; init a; trans a -> a { sync high!; }, a -> a { sync low!; }; } system E;";
    for (ready, status, says) in [(false, 3, "outrank"), (true, 0, "pass")] {
        let [right, wrong] = ["o", "bad"].map(|answer| server(ready, answer));
        let files = [
            ("spec.xta", &*right),
            ("impl.xta", &wrong),
            ("env.xta", ranked),
        ];
        conform(&files, "").exits(status).prints(says);
    }
}

#[test]
fn neither_an_input_nor_a_loop_without_a_way_out_excuses_a_time_lock() {
    let model = |kind, bound, edges| {
        format!("{kind} chan i; chan o; clock x, y;
            process P() {{ state a {{ x <= {bound} }}, c {{ x <= {bound} }}, b; init a;
                trans b -> b {{ sync i?; }}, b -> b {{ guard false; sync o!; }}, {edges}; }} system P;")
    };
    let specification = model("", 10, "a -> b { sync o!; }, a -> a { sync i?; }");
    for (kind, edges, status) in [
        ("", "a -> a { sync i?; }", 3),
        ("broadcast", "c -> c { }", 3),
        ("", "a -> a { }", 3),
        ("", "a -> c { }, c -> a { }", 3),
        (
            "",
            "a -> c { assign y = 0; }, c -> c { }, c -> b { guard y < 3; sync o!; }",
            3,
        ),
        (
            "",
            "a -> c { assign y = 0; }, c -> c { }, c -> b { guard y <= 5; sync o!; }",
            0,
        ),
        ("", "a -> a { }, a -> c { }, c -> b { sync o!; }", 0),
    ] {
        let implementation = model(kind, 5, edges);
        let ran = conform(
            &[("spec.xta", &specification), ("impl.xta", &implementation)],
            "",
        );
        ran.exits(status)
            .prints(if status == 0 { "pass" } else { "can stop time" });
    }
}

#[test]
fn an_input_that_must_come_in_time_is_a_way_out() {
    let waiting = "chan i; clock x;
        process P() { state a { x <= 5 }, b; init a; trans a -> b { sync i?; }; } system P;";
    for (bound, status) in [("x <= 5", 0), ("x <= 6", 3)] {
        let environment = waiting.replace("i?", "i!").replace("x <= 5", bound);
        let files = [
            ("spec.xta", waiting),
            ("impl.xta", waiting),
            ("env.xta", &environment),
        ];
        conform(&files, "").exits(status);
    }
}

#[test]
fn silence_is_no_failure_if_the_environment_had_to_act_by_the_deadline() {
    let model = |invariant, edges| {
        format!(
            "chan i, o; clock x; process P() {{ state a {{ {invariant} }}, b; init a; trans {edges}; }} system P;"
        )
    };
    let (gives, waits) = (
        "a -> b { sync i!; }",
        "a -> b { sync o?; }, b -> b { sync i!; }",
    );
    for (due, acts, edges, status) in [
        ("x <= 5", "x <= 5", gives, 3),
        ("x <= 5", "x < 6", gives, 1),
        ("x < 5", "x <= 5", gives, 1),
        ("x <= 5", "x <= 5", waits, 1),
    ] {
        let specification = model(due, "a -> b { sync o!; }, a -> b { sync i?; }");
        let environment = model(acts, edges);
        let files = [
            ("spec.xta", &*specification),
            ("env.xta", &environment),
            ("log.log", "10 quiet\n"),
        ];
        conform(&files, "").exits(status);
    }
}

#[test]
fn an_input_may_not_also_be_an_urgent_step_between_the_own_processes() {
    let specification = "urgent chan c[2]; chan o; int[0,1] k; clock x;
        process A() { state a, b; init a; trans a -> b { sync c[k]!; assign k = 1; }; }
        process B() { state a, b { x <= 2 }, d; init a; trans a -> b { sync c[0]?; assign x = 0; }, b -> d { sync o!; }; }
        system A, B;";
    let files = [("spec.xta", specification), ("log.log", "50 output o\n")];
    conform(&files, "--outputs c[1],o").exits(2);
    conform(&files, "--outputs c[1],o --inputs=").exits(1);
}
