//! Signals that carry values, and signals that wait in queues.

use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::timed::{Message, Options, Translation};

use crate::meaning::{ask, ask_text, findings};
use crate::{check, plantuml, translate};

fn messages(translation: &Translation) -> String {
    let all = translation.signals().iter().flat_map(|it| &it.messages);
    Vec::from_iter(all.map(|it| it.0.to_string())).join(" ")
}

#[test]
fn each_kind_of_value_travels_with_its_signal() {
    let bodies = [
        ":n = -7; | :Data(n * 2, n < 0, strong, \"two words\")>",
        ":Data(a, b, c, d)< | :last;",
    ];
    let query = "A[] B.last imply a == -14 && b && c == strong && d == \"two words\" && c != d";
    assert_eq!(ask(&bodies, query), "yes");
    assert_eq!(ask(&bodies, "E<> B.last"), "yes");
    assert_eq!(
        ask(&bodies, "E<> A.Data(-14, true, strong, \"two words\")"),
        "yes"
    );
    assert_eq!(
        ask(&bodies, "E<> A.Data(-14, false, strong, \"two words\")"),
        "no"
    );
}

#[test]
fn a_value_is_that_on_arrival() {
    let bodies = [
        ":n = 1; | :Data(n)>",
        "-> after 1, n++; | :Data(got)< | :last;",
    ];
    assert_eq!(ask(&bodies, "bounds{B.last}: got"), "[1,1]");
}

#[test]
fn an_accept_with_a_constant_takes_only_that() {
    let receiver =
        "split | :Drink(weak)< | :sigh; | split again | :Drink(strong)< | :smile; | end split";
    let class = "@startuml\nenum Kind {\nweak\nstrong\n}\n@enduml\n";
    let text = plantuml(&[":Drink(Kind::strong)>", receiver]) + class;
    assert_eq!(
        ["E<> B.smile", "E<> B.sigh"].map(|it| ask_text(&text, it)),
        ["yes", "no"]
    );
    assert!(findings(&[":Ack(0)>", ":Ack(1)<"])[0].starts_with("deadlock"));
    assert_eq!(findings(&[":Ack(0)>", ":Ack<"]), [""; 0]);
}

#[test]
fn an_open_signal_has_its_declared_values_or_those_that_matter() {
    let classes =
        "@startuml\nenum Kind {\nweak\nstrong\n}\nclass Typed {\nk : Kind\nn : 1..2\n}\n@enduml\n";
    for (body, expected) in [
        (":In(n)< | -> [n > 100];", "In(99) In(100) In(101)"),
        (
            ":In(n)< | :m = 2 * n + 1; | -> [m == 21];",
            "In(9) In(10) In(11)",
        ),
        (
            ":s = 0; | :s = 1 - s; | :In(n)< | -> [n == s];",
            "In(-1) In(0) In(1) In(2)",
        ),
        (":In(ok)< | -> [ok];", "In(false) In(true)"),
        (":In(k)< | -> [k == tea];", "In(other) In(tea)"),
        (":In(n)<", "In(0) In(1)"),
        (
            ":Typed(a, b)<",
            "Typed(strong,1) Typed(strong,2) Typed(weak,1) Typed(weak,2)",
        ),
        (":Send invoice (PDF)<", "Send invoice (PDF)"),
    ] {
        let translation = translate(&(plantuml(&[body]) + classes), &[]).unwrap();
        assert_eq!(messages(&translation), expected, "{body}");
        assert_eq!(
            (translation.warnings(), &translation.doubts()[..]),
            (&[][..], &[][..])
        );
    }
}

#[test]
fn what_is_sent_out_follows_from_what_others_give() {
    let echo = translate(&plantuml(&[":In(n)< | :Out(n + 1)>"]), &[]).unwrap();
    let exposed = echo.exposed(
        &["In", "Out"].map(String::from),
        &[Message::parse("in(41)")],
    );
    assert!(messages(&exposed.unwrap()).contains("Out(42)"));
}

#[test]
fn values_that_cannot_be_told_are_reported() {
    let doubts = |bodies: &[&str], external: &[&str]| {
        let translation = translate(&plantuml(bodies), &[]).unwrap();
        let doubts = translation
            .opened(external.iter().map(|&it| it.to_owned()).collect())
            .unwrap()
            .doubts();
        String::from_iter(doubts.into_iter().map(|it| it.message))
    };
    assert!(doubts(&[":Out(1)> | :Out(strong)>"], &[]).contains("do not mix"));
    assert!(doubts(&[":n = a + b; | :Out(n)>"], &["Out"]).contains("are not known"));
    assert_eq!(doubts(&[":n = a + b; | :Out(n)>"], &[]), "");
    let error = translate(&plantuml(&[":n = 1; | :In(n + 1)<"]), &[])
        .err()
        .unwrap();
    assert!(
        error
            .message
            .contains("binds a name or asks for a constant")
    );
}

fn with_queue(bodies: &[&str], length: usize) -> Vec<String> {
    let mut options = Options::default();
    options.queue = Some(length);
    let diagrams = Diagrams::parse("test", plantuml(bodies)).unwrap();
    let report = check(&mut Translation::new(diagrams, &options).unwrap());
    let defects = report.findings.iter().filter(|it| !it.kind.is_warning());
    defects
        .map(|it| format!("{}: {}", it.kind, it.message))
        .collect()
}

#[test]
fn a_queue_keeps_its_order_and_its_length() {
    let bodies = [
        ":Data(1)> | :Data(2)>",
        "-> after 1; | :Data(a)< | :Data(b)< | -> [a == 1 && b == 2];",
    ];
    assert_eq!(with_queue(&bodies, 2), [""; 0]);
    assert_eq!(
        with_queue(&bodies, 1),
        ["full-queue: `Data(2)` in A sends to a full queue, which has room for 1"]
    );
    assert_eq!(
        with_queue(&[":Note(5)> | :Note(n)< | -> [n == 5];"], 1),
        [""; 0]
    );
}

#[test]
fn a_misspelt_signal_is_paired_with_its_likely_counterpart() {
    let likely = |bodies: &[&str]| {
        let translation = translate(&plantuml(bodies), &[]).unwrap();
        Vec::from_iter(
            translation
                .signals()
                .iter()
                .filter_map(|it| it.likely.clone()),
        )
    };
    assert_eq!(
        likely(&[":Reply< | :get_coffee>", ":Replay> | :GetCoffee<"]),
        ["Replay", "GetCoffee", "Reply", "get_coffee"]
    );
    assert_eq!(
        likely(&[":Ping< | :Pong> | :Job1>", ":Job2< | :Request<"]),
        [""; 0]
    );
}
