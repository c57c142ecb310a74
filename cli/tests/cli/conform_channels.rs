//! `tazo conform` on channels that are computed.

use crate::{Folder, Ran};

/// Waits for `request`, and then answers on `answer`. `turn` counts the answers, up to 1.
fn server(channels: &str, request: &str, answer: &str) -> String {
    format!(
        "chan {channels}; int[0, 1] turn; int pick() {{ return turn; }}
        process P() {{ state idle, busy; init idle; trans
            idle -> busy {{ sync {request}?; }}, busy -> idle {{ sync {answer}!; assign turn = 1; }}; }}
        system P;"
    )
}

fn conform(specification: &str, implementation: &str) -> Ran {
    let folder = Folder::with(&[("s.xta", specification), ("i.xta", implementation)]);
    folder.run("conform --spec s.xta --impl i.xta")
}

#[test]
fn a_wrong_second_answer_fails_however_its_channel_is_computed() {
    let channels = "ask, say[2], other[2]";
    let specification = server(channels, "ask", "say[0]");
    for (answer, wrong) in [
        ("say[turn]", "say[1]"),
        ("say[pick()]", "say[1]"),
        ("say[turn > 0 ? 1 : 0]", "say[1]"),
        ("(turn ? say[1] : say[0])", "say[1]"),
        ("(turn ? other : say)[0]", "other[0]"),
        ("(turn ? ask : say[0])", "ask"),
    ] {
        let implementation = server(channels, "ask", answer);
        let ran = conform(&specification, &implementation);
        ran.exits(1).prints(&format!("the output {wrong} "));
        let steady = implementation.replace("turn = 1", "turn = 0");
        conform(&specification, &steady).exits(0);
        conform(&implementation, &implementation).exits(0);
        conform(&implementation, &specification).exits(1);
    }
}

#[test]
fn a_channel_that_the_specification_only_declares_is_no_excuse() {
    let [right, wrong] = ["yes", "no"].map(|answer| server("ask, yes, no", "ask", answer));
    conform(&right, &wrong).exits(1).prints("the output no ");
}

#[test]
fn one_array_may_carry_the_requests_and_the_answers() {
    for request in ["line[0]", "line[pick() * 0]"] {
        let [right, wrong] =
            ["line[1 + 0 * pick()]", "line[1 + pick()]"].map(|it| server("line[3]", request, it));
        conform(&right, &right).exits(0);
        conform(&right, &wrong)
            .exits(1)
            .prints("the output line[2] ");
    }
}

#[test]
fn an_array_between_two_processes_stays_inside() {
    let relay = "process Q() { state a, b; init a; trans
        a -> b { select i : int[0, 1]; sync inner[i]?; }, b -> a { sync say!; }; } system P, Q;";
    let model = server("ask, say, inner[2]", "ask", "inner[turn]").replace("system P;", relay);
    let folder = Folder::with(&[("m.xta", &model)]);
    let ran = folder.run("conform --spec m.xta --impl m.xta --format json");
    assert_eq!(ran.exits(0).json()["outputs"], serde_json::json!(["say"]));
}
