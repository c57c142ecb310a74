//! PlantUML's activity diagrams.

use tazo_frontend::uml::{Diagrams, NodeKind};

use crate::{PLANTUML, activity, diagram, edges, lanes, read};

/// Statements, with ` / ` for a line break, and the edges that they give.
#[rustfmt::skip]
const FLOWS: &[(&str, &str)] = &[
    (":a; / :b;", "start > a, a > b, b > FlowFinal3"),
    ("start / if (q) then (no) / :a; / endif / stop", "start > q, q [no] > a, a > Merge5, q else > Merge5, Merge5 > stop"),
    ("if (q) then / else ([x > 1]) / stop / endif / stop", "start > q, q > Merge5, q [x > 1] else > stop, Merge5 > stop"),
    ("if (q) is (red) then / stop / else ([else]) / end / endif", "start > q, q [red] > stop, q else > stop"),
    ("if (f(a) and / (b)) then (y) / stop / else / stop / end if", "start > f(a) and (b), f(a) and (b) [y] > stop, f(a) and (b) else > stop"),
    ("if (p) then (y) / stop / (n) elseif (q) then (y) / stop / else (n) / stop / endif", "start > p, p [y] > stop, p [n] else > q, q [y] > stop, q [n] else > stop"),
    ("if () then (a) / stop / else if () then (b) / stop / else / stop / endif", "start > Decision2, Decision2 [a] > stop, Decision2 [b] > stop, Decision2 else > stop"),
    ("#red:if (q) then / -> yes; / stop / else / -> x = 0; / stop / endif", "start > q, q [yes] > stop, q 'x = 0' else > stop"),
    ("switch (q) / case (1) / :a; / case (2) / stop / endswitch / stop", "start > q, q [1] > a, a > Merge7, q [2] > stop, Merge7 > stop"),
    ("while (q) is (y) / :a; / backward :b; / endwhile (n) / stop", "start > q, q [y] > a, a > b, b > q, q [n] else > stop"),
    ("while (q) / :a; / endwhile / -[hidden]-> / detach", "start > q, q > a, a > q"),
    ("repeat :a; / break / repeat while (q) / -> no; / stop", "start > Merge2, Merge2 > a, a > Merge4, q > Merge2, q [no] else > Merge4, Merge4 > stop"),
    ("repeat / :a; / repeatwhile (q) not (n) / stop", "start > Merge2, Merge2 > a, a > q, q > Merge2, q [n] else > stop"),
    ("fork / :a; / fork again / end / end fork / stop", "start > Fork2, Fork2 > a, a > Join6, Fork2 > FlowFinal5, Join6 > stop"),
    ("fork / :a; / fork again / end merge / stop", "start > Fork2, Fork2 > a, a > Merge5, Fork2 > Merge5, Merge5 > stop"),
    ("split / :a; / kill / split again / end split / stop", "start > Decision2, Decision2 > a, a > FlowFinal3, Decision2 > Merge6, Merge6 > stop"),
    ("start / goto z / :a; / label z / stop", "start > Merge5, a > Merge5, Merge5 > stop"),
    (":a; / (A) / detach / (A) / stop", "start > a, a > Merge5, Merge5 > stop"),
    (":a; / (A) / note right: on / detach / (A) / stop", "start > a, a > Merge6, Merge6 > stop"),
    ("while (q) / :a; / endwhile / note left: ever / -[hidden]-> / note left: so / detach", "start > q, q > a, a > q"),
    ("if (p) then / stop / #red:else if (q) then (y) / stop / #red:(n) elseif (r) / stop / else / stop / endif", "start > p, p > stop, p else > q, q [y] > stop, q [n] else > r, r > stop, r else > stop"),
    ("if (q) then when y / stop / else when n / stop / endif", "start > q, q [y] > stop, q [n] else > stop"),
    ("repeat / :a; / (in) backward :b; (-> out) / repeat while (q) / stop", "start > Merge2, Merge2 > a, a > q, q [in] > b, b 'out' > Merge2, q else > stop"),
    ("repeat / :a; / repeat while (q) is (y) not (n) -> x = 0; / stop", "start > Merge2, Merge2 > a, a > q, q [y] 'x = 0' > Merge2, q [n] else > stop"),
    (":a[i] / * b {c} / d; / :e; [[http://example.org]] / stop", "start > a[i] * b {c} d, a[i] * b {c} d > e, e > stop"),
    ("start / -[#red,dashed]-> x = 0 / y = 0; / -> x after 2; / stop", "start 'x = 0\ny = 0' > Merge5, Merge5 'x after 2' > stop"),
    ("start / -> [x < 2]; / stop", "start [x < 2] > stop"),
    ("START / ' :no; / /' :no; / :no; '/ :a; /' no '/ / legend / :no; / end legend / Stop", "start > a, a > stop"),
    ("(*) --> \"a / b\" as A / A -right-> [go] Page / Page --> (*)", "start > a b, a b 'go' > Page, Page > stop"),
    ("(*) --> if \"q\" then / -->[y] a / else / --> (*) / endif", "start > q, q [y] > a, q else > stop"),
    ("(*) --> ===F=== / --> a / --> ===J=== / ===F=== --> ===J===", "start > F, F > a, a > J, F > J"),
];

#[test]
fn statements_give_their_edges() {
    for (body, expected) in FLOWS {
        assert_eq!(
            edges(&activity(&body.replace(" / ", "\n"))).join(", "),
            *expected,
            "{body}"
        );
    }
}

#[test]
fn a_box_has_the_kind_of_its_shape() {
    let accept = NodeKind::Accept {
        signals: vec!["Coin".into()],
    };
    let send = NodeKind::Send {
        signal: "Coin".into(),
    };
    let object = |class: Option<&str>, state: Option<&str>| NodeKind::Object {
        class: class.map(Into::into),
        state: state.map(Into::into),
    };
    let time = |relative| NodeKind::Time {
        relative,
        when: "0.5".into(),
    };
    for (text, name, kind) in [
        (":Coin<", "Coin", accept.clone()),
        (":Coin; <<input>>", "Coin", accept),
        (":Coin>", "Coin", send.clone()),
        ("#red:Coin; <<output>>", "Coin", send),
        (
            ":book : Book [lent] ]",
            "book",
            object(Some("Book"), Some("lent")),
        ),
        (":book]", "book", object(None, None)),
        (":fill in;\n:order form]", "order form", object(None, None)),
        (":read the file]", "read the file", NodeKind::Action),
        (":0.5; <<timeEvent>>", "0.5", time(true)),
        (":at 0.5; <<timeEvent>>", "at 0.5", time(false)),
        (
            ":<b>get</b>\n<color:red>the\\n**caf<U+00E9>**;",
            "get the café",
            NodeKind::Action,
        ),
        (
            ":<script> if a <b && c> d;",
            "<script> if a <b && c> d",
            NodeKind::Action,
        ),
        (
            ":see [[http://example.org the list]];",
            "see the list",
            NodeKind::Action,
        ),
        (":dire « oui »;", "dire « oui »", NodeKind::Action),
    ] {
        let activity = activity(&format!("start\n{text}\nstop"));
        let node = &activity.nodes[activity.nodes.len() - 2];
        assert_eq!((node.name.as_str(), &node.kind), (name, &kind));
    }
}

#[test]
fn a_stereotype_may_stand_anywhere_on_a_box() {
    for text in [
        ":Tea> <<ObservableIO>>",
        "<<ObservableIO>> :Tea>",
        ":«ObservableIO» Tea>",
        ":Tea <<ObservableIO>>>",
        ":Tea; <<output>> <<observableio>>",
    ] {
        let node = &activity(text).nodes[1];
        assert_eq!(
            node.kind,
            NodeKind::Send {
                signal: "Tea".into()
            },
            "{text}"
        );
        assert!(node.stereotypes.has("ObservableIO"), "{text}");
    }
}

#[test]
fn lanes_come_from_swimlanes_or_else_partitions() {
    assert_eq!(
        lanes(&activity(
            "|#red|u| User\n:a;\n|System|\npartition P {\n:b;\n}\n|u|\n:c;"
        )),
        ["User", "System", "User"]
    );
    assert_eq!(
        lanes(&activity(
            "swimlane #red u as User\n:a;\nswimlane System\n:b;"
        )),
        ["User", "System"]
    );
    assert_eq!(
        lanes(&activity("partition \"The user\" #red {\n:a;\n}\n:b;")),
        ["The user", ""]
    );
    assert_eq!(
        lanes(&activity(
            "partition User {\n(*) --> a\n}\na --> b in System"
        )),
        ["User", "System"]
    );
}

#[test]
fn a_note_belongs_to_the_node_before_it() {
    let activity = activity(
        "note left: loose\nstart\nnote right: pre: A\nstop\nnote left #red\n post: B,\n not A\nend note",
    );
    assert_eq!(activity.notes[0].text, "loose");
    let notes = activity
        .nodes
        .iter()
        .map(|node| (node.notes[0].text.as_str(), node.notes[0].origin.line));
    assert_eq!(
        notes.collect::<Vec<_>>(),
        [("pre: A", 4), ("post: B,\nnot A", 6)]
    );
}

#[test]
fn a_note_needs_no_side() {
    let activity = activity("start\nnote: one\n:a;\nnote : two --> three\nstop");
    let notes = activity.nodes.iter().flat_map(|node| &node.notes);
    assert_eq!(
        Vec::from_iter(notes.map(|it| it.text.as_str())),
        ["one", "two --> three"]
    );
}

#[test]
fn diagrams_have_names_and_call_each_other() {
    let all = read(PLANTUML);
    let names: Vec<_> = all
        .activities
        .iter()
        .map(|activity| &activity.name)
        .collect();
    assert_eq!(names, ["Pay a café bill", "Count"]);
    let call = all.activities[0]
        .nodes
        .iter()
        .find(|node| node.name == "Count")
        .unwrap();
    assert_eq!(
        (&call.kind, call.origin.line),
        (
            &NodeKind::Call {
                activity: "Count".into()
            },
            33
        )
    );
    let untitled = Diagrams::parse("cases/lend.puml", diagram(":a;").repeat(2))
        .unwrap()
        .activities;
    assert_eq!([&untitled[0].name, &untitled[1].name], ["lend", "lend 2"]);
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let utf16: Vec<_> = format!("\u{feff}{PLANTUML}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        format!("\u{feff}{PLANTUML}"),
        PLANTUML.replace('\n', "\r\n"),
        PLANTUML.replace('\n', "\r"),
        PLANTUML.replace('\n', " \t\n\t"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(
            format!("{:?}", Diagrams::parse("test", bytes).unwrap()),
            format!("{:?}", read(PLANTUML))
        );
    }
}
