//! What a drawing means.

use tazo_frontend::uml::{Activity, NodeKind};

use super::drawing::End::{At, On};
use super::drawing::{BOX, DIAMOND, Drawing, END, START, TEXT};
use super::{edges, kind_of, nesting, read, transitions};

#[track_caller]
fn activity(drawing: Drawing, warnings: &[&str]) -> Activity {
    read(drawing.file("Lend"), warnings).activities.remove(0)
}

/// `a` above `b`, and an arrow from the start to `a`. The next cell has the index 4.
fn two_boxes() -> Drawing {
    let boxes = Drawing::default().action("a", 0, 100).action("b", 0, 300);
    boxes
        .shape("s", START, "", [35, 0, 30, 30])
        .chain(&["s", "a"])
}

/// A diamond with one branch down to `a`, and one to `b` at its right.
fn branches() -> Drawing {
    (Drawing::default().shape("d", DIAMOND, "", [30, 100, 40, 40]))
        .action("a", 0, 300)
        .action("b", 300, 100)
        .chain(&["d", "a"])
        .chain(&["d", "b"])
}

#[test]
fn a_use_case_has_its_nodes_lanes_guards_and_layout() {
    let diagrams = read(include_str!("../tools/drawio.drawio"), &[]);
    let lend = &diagrams.activities[0];
    assert_eq!(
        edges(lend),
        [
            "start > Enter title",
            "Enter title > Search book",
            "Search book > Found?",
            "Found? [yes] > Update book",
            "Found? [no] > stop",
            "Update book > stop",
        ]
    );
    assert_eq!(crate::lanes(lend), ["User", "System", "System"]);
    assert_eq!(lend.lanes.len(), 2);
    assert_eq!(lend.nodes[0].notes[0].text, "pre: signed in");
    let search = &lend.nodes[2].origin;
    assert_eq!(search.to_string(), "test: page \"Lend\", element 8");
    assert_eq!(search.id.as_deref(), Some("search"));
    let corner = lend.geometry.as_ref().unwrap().nodes[2].low;
    assert_eq!((corner.x, corner.y), (280.0, 160.0));
    assert_eq!(
        transitions(&diagrams.state_machines[0]),
        ["Initial create > Free", "Free lend / log > Lent"]
    );
    assert_eq!(diagrams.state_machines[0].name, "Book");
    assert_eq!(diagrams.classes[0].attributes[0].name, "title");
}

#[test]
fn html_is_read_as_it_is_shown() {
    for (style, label, text) in [
        (
            BOX,
            "<b>Up</b>date<br>the&nbsp;<font color=\"a>b\">caf&eacute;</font>",
            "Update the café",
        ),
        (
            BOX,
            "<div>Pay</div><DIV>x &lt; 5 &amp;&amp; y < 6</DIV>",
            "Pay x < 5 && y < 6",
        ),
        (BOX, "&lt;&lt;ObservableIO&gt;&gt;<br>Coin", "Coin"),
        ("rounded=1;", "a<b>c &amp;\nd", "a<b>c &amp; d"),
    ] {
        let drawing = two_boxes()
            .shape("c", style, label, [0, 400, 100, 40])
            .chain(&["a", "b", "c"]);
        assert_eq!(activity(drawing, &[]).nodes[3].name, text);
    }
}

#[test]
fn each_shape_has_its_meaning() {
    let object = |class: Option<&str>| NodeKind::Object {
        class: class.map(Into::into),
        state: None,
    };
    let when = "5".to_owned();
    for (style, text, size, kind) in [
        ("shape=line;strokeWidth=6;", "", [100, 10], NodeKind::Fork),
        ("fillColor=#000000;", "", [5, 80], NodeKind::Fork),
        (
            "shape=mxgraph.flowchart.decision;",
            "",
            [60, 60],
            NodeKind::Merge,
        ),
        (
            "shape=mxgraph.sysml.sendSigAct;",
            "Tea",
            [90, 40],
            NodeKind::Send {
                signal: "Tea".into(),
            },
        ),
        (
            "shape=mxgraph.infographic.ribbonSimple;notch1=20;notch2=0;",
            "Coin",
            [90, 40],
            NodeKind::Accept {
                signals: vec!["Coin".into()],
            },
        ),
        (
            "shape=collate;",
            "after 5",
            [30, 40],
            NodeKind::Time {
                relative: true,
                when,
            },
        ),
        ("html=1;", "book : Book", [90, 40], object(Some("Book"))),
        ("html=1;", "Step 2: pay", [90, 40], NodeKind::Action),
        ("shape=document;", "Monthly bill", [90, 40], object(None)),
        ("ellipse;", "Pay", [90, 40], NodeKind::Action),
        (
            "shape=process;",
            "Lend",
            [90, 40],
            NodeKind::Call {
                activity: "Lend".into(),
            },
        ),
    ] {
        let drawing = two_boxes().shape("c", style, text, [0, 180, size[0], size[1]]);
        let read = activity(drawing.chain(&["a", "c", "b"]), &[]);
        assert_eq!(read.nodes[3].kind, kind, "{style}");
    }
}

#[test]
fn an_unknown_shape_is_not_taken_for_an_action() {
    let drawing = two_boxes().shape("c", "shape=cloud;", "Bank", [0, 180, 90, 40]);
    let read = activity(
        drawing.chain(&["a", "c", "b"]),
        &["not supported: shape `cloud` `Bank`"],
    );
    assert!(matches!(
        kind_of(&read, "Bank"),
        NodeKind::Unsupported { .. }
    ));
}

#[test]
fn circles_start_and_end_a_flow() {
    let drawing = (Drawing::default().shape("s", "ellipse;", "Order arrives", [0, 0, 100, 40]))
        .action("a", 0, 100)
        .shape("ring", "ellipse;", "", [30, 200, 40, 40])
        .shape("dot", "ellipse;fillColor=#000000;", "", [40, 210, 20, 20])
        .chain(&["s", "a", "dot"]);
    let read = activity(drawing, &[]);
    assert_eq!(edges(&read), ["start > a", "a > stop"]);
    assert_eq!(read.nodes.len(), 3);
}

#[test]
fn a_form_that_steps_have_does_not_end_a_flow() {
    let pill = "shape=mxgraph.flowchart.terminator;";
    let drawing = (two_boxes().shape("c", pill, "Read bill", [0, 400, 100, 40]))
        .shape("d", pill, "Delete bill", [0, 500, 100, 40])
        .chain(&["a", "b", "c", "d"]);
    assert_eq!(
        kind_of(&activity(drawing, &[]), "Delete bill"),
        &NodeKind::Action
    );
}

#[test]
fn a_text_on_an_empty_shape_is_its_label() {
    let drawing = (two_boxes().shape("c", BOX, "", [0, 200, 100, 40]))
        .shape("t", TEXT, "Pay fee", [10, 205, 80, 30])
        .chain(&["a", "c"])
        .chain(&["t", "b"]);
    assert_eq!(
        edges(&activity(drawing, &[]))[1..],
        ["a > Pay fee", "Pay fee > b"]
    );
}

#[test]
fn a_loose_end_beside_a_shape_is_on_it() {
    let lane = two_boxes().shape("l", "swimlane;", "Desk", [-100, -50, 400, 500]);
    let drawing = lane.within("l").line([At(150, 193), At(150, 340)], "", "");
    assert_eq!(edges(&activity(drawing, &[])), ["start > a", "a > b"]);
}

#[test]
fn a_loose_arrow_is_named_and_leads_to_no_guess() {
    let drawing = two_boxes().line([On("a"), At(50, 260)], "", "");
    let warnings = [
        "no arrow meets `b`",
        "page \"Lend\", element 7: the arrow from `a` ends on no shape; attach its loose end (id e4)",
    ];
    assert_eq!(edges(&activity(drawing, &warnings))[1], "a > loose arrow");
    let between = two_boxes().action("c", 110, 300).chain(&["b", "c"]);
    let drawing = between.line([On("a"), At(105, 300)], "", "");
    assert_eq!(
        edges(&activity(drawing, &["ends on no shape"]))[2],
        "a > loose arrow"
    );
}

#[test]
fn heads_give_the_direction() {
    let line = |style| two_boxes().line([On("b"), On("a")], style, "");
    assert_eq!(
        edges(&activity(line("startArrow=open;endArrow=none;"), &[]))[1],
        "a > b"
    );
    for (style, what) in [
        ("startArrow=open;", "arrow with two heads"),
        ("endArrow=none;", "line without a head"),
    ] {
        let read = activity(line(style), &[what]);
        assert_eq!(
            edges(&read)[1..],
            [format!("b > {what}"), format!("{what} > a")]
        );
    }
}

#[test]
fn lines_that_meet_are_one_arrow() {
    for first in [[On("a"), At(300, 200)], [At(300, 200), On("a")]] {
        let drawing = two_boxes().line(first, "endArrow=none;", "[late]");
        let drawing = drawing.line([At(302, 200), On("b")], "", "");
        assert_eq!(edges(&activity(drawing, &[]))[1..], ["a [late] > b"]);
    }
    let drawing = two_boxes().action("c", 300, 200).chain(&["a", "b"]);
    let drawing = drawing.line([On("c"), At(52, 220)], "", "");
    assert_eq!(edges(&activity(drawing, &[]))[1..], ["a > b", "c > b"]);
}

#[test]
fn a_thick_line_is_a_bar() {
    let drawing = (two_boxes().action("c", 200, 300))
        .line(
            [At(0, 200), At(300, 200)],
            "endArrow=none;strokeWidth=5;",
            "",
        )
        .line([On("a"), At(50, 199)], "", "")
        .line([At(50, 200), On("b")], "", "")
        .line([At(250, 200), On("c")], "", "");
    assert_eq!(
        edges(&activity(drawing, &[]))[1..],
        ["a > fork", "fork > b", "fork > c"]
    );
}

#[test]
fn free_texts_are_guards_and_questions() {
    let drawing = (branches().shape("q", TEXT, "Paid?", [-50, 70, 80, 30]))
        .shape("y", TEXT, "Yes", [80, 95, 60, 30])
        .shape("n", TEXT, "not paid", [50, 180, 60, 30])
        .shape("title", TEXT, "Figure 1", [400, 400, 60, 30]);
    assert_eq!(
        edges(&activity(drawing, &[])),
        ["Paid? [not paid] > a", "Paid? [Yes] > b"]
    );
}

#[test]
fn a_guard_stands_at_the_bend_that_the_editor_draws() {
    let drawing = branches().action("c", -300, 600).chain(&["d", "c"]);
    let drawing = drawing.shape("y", TEXT, "late", [-240, 95, 60, 20]);
    assert_eq!(edges(&activity(drawing, &[]))[2], "decision [late] > c");
}

#[test]
fn a_statement_at_a_diamond_is_the_guard_that_a_branch_lacks() {
    let drawing = || branches().shape("y", TEXT, "paid", [65, 85, 30, 20]);
    assert_eq!(edges(&activity(drawing(), &[])), ["paid > a", "paid > b"]);
    let drawing = drawing().shape("n", TEXT, "not paid", [50, 180, 60, 30]);
    assert_eq!(
        edges(&activity(drawing, &[])),
        ["decision [not paid] > a", "decision [paid] > b"]
    );
}

#[test]
fn a_legend_is_no_activity() {
    let sample = |all: Drawing, row| all.line([At(300, 50 * row), At(400, 50 * row)], "", "");
    let diagrams = read(
        (0..4).fold(two_boxes(), sample).file("Legend"),
        &["this is no activity"],
    );
    assert!(diagrams.activities.is_empty());
}

#[test]
fn a_guard_without_a_clear_arrow_is_named() {
    activity(
        branches().shape("y", TEXT, "[paid]", [400, 400, 60, 30]),
        &["`[paid]` is beside no arrow"],
    );
    activity(
        branches().shape("y", TEXT, "yes", [70, 140, 20, 20]),
        &["`yes` is as near to two arrows"],
    );
}

#[test]
fn a_text_between_two_arrows_is_a_guard() {
    let drawing = branches()
        .shape("y", TEXT, "paid", [-200, 100, 60, 30])
        .chain(&["d", "y", "a"]);
    assert_eq!(
        edges(&activity(drawing, &[]))[2..],
        ["decision [paid] > merge", "merge > a"]
    );
}

#[test]
fn a_stray_loop_is_skipped() {
    let read = activity(branches().chain(&["d", "d"]), &["is a loop without a text"]);
    assert_eq!(read.edges.len(), 2);
}

#[test]
fn connectors_of_one_name_are_joined() {
    let drawing = (two_boxes().shape("x", "ellipse;", "A", [200, 100, 30, 30]))
        .shape("y", "ellipse;", "A", [200, 300, 30, 30])
        .chain(&["a", "x"])
        .chain(&["y", "b"]);
    assert_eq!(
        edges(&activity(drawing, &[]))[1..],
        ["a > A", "A > b", "A > A"]
    );
}

#[test]
fn boxes_and_texts_make_lanes() {
    let drawing = (two_boxes().shape("l", "swimlane;", "", [-50, -80, 200, 280]))
        .shape("t", TEXT, "User", [20, -75, 60, 20])
        .shape("m", "fillColor=none;", "System", [-50, 200, 200, 200])
        .shape("frame", "fillColor=none;", "Shop", [-100, -100, 400, 600])
        .chain(&["a", "b"]);
    let read = activity(drawing, &[]);
    assert_eq!(
        (crate::lanes(&read), read.lanes.len()),
        (vec!["User", "System"], 2)
    );
}

#[test]
fn a_hidden_layer_is_skipped() {
    let layer = two_boxes().cell(r#"<mxCell id="old" value="Draft" parent="0" visible="0"/>"#);
    let drawing = layer
        .chain(&["a", "b"])
        .within("old")
        .action("c", 0, 400)
        .within("1");
    let read = activity(drawing.chain(&["b", "c"]), &["`Draft` is hidden"]);
    assert_eq!(edges(&read), ["start > a", "a > b"]);
}

#[test]
fn a_cell_with_data_has_its_label() {
    let drawing = two_boxes().cell(
        r#"<UserObject id="c" label="Pay %what%" what="fee" placeholders="1"><mxCell vertex="1" parent="1">
<mxGeometry y="200" width="90" height="40" as="geometry"/></mxCell></UserObject>"#,
    );
    assert_eq!(
        edges(&activity(drawing.chain(&["a", "c", "b"]), &[]))[1],
        "a > Pay fee"
    );
}

#[test]
fn a_title_or_events_make_a_state_machine() {
    let drawing = (two_boxes().shape("on", BOX, "Open", [-20, 60, 140, 300]))
        .shape("f", END, "", [35, 500, 30, 30])
        .arrow("a", "b", "pay, ship [due] / log")
        .arrow("on", "f", "delete");
    for (title, warnings) in [
        ("stm Order", &[][..]),
        ("Order lifecycle", &[]),
        ("Order", &["read as a state machine"]),
    ] {
        let machine = &read(drawing.file(title), warnings).state_machines[0];
        assert_eq!(machine.name, "Order");
        assert_eq!(
            transitions(machine),
            [
                "Initial > a",
                "a pay,ship [due] / log > b",
                "Open delete > Final"
            ]
        );
        assert_eq!(nesting(machine), ["a in Open 0", "b in Open 0"]);
    }
    assert_eq!(
        read(drawing.file("act Order"), &["structured node"]).activities[0].name,
        "Order"
    );
    let timed = two_boxes().arrow("a", "b", "x after 5");
    assert_eq!(edges(&activity(timed, &[]))[1], "a 'x after 5' > b");
}

#[test]
fn classes_have_members_and_parents() {
    let drawing = (Drawing::default())
        .shape(
            "a",
            "html=1;",
            "<p><b>Loan</b></p><hr size=\"1\"/><p>+ days: int = 3<br/>+ end()</p>",
            [0, 0, 100, 90],
        )
        .shape("b", "html=1;", "Contract", [0, 200, 100, 40])
        .shape(
            "c",
            "swimlane;childLayout=stackLayout;",
            "«enumeration»\nSize",
            [200, 0, 100, 90],
        )
        .line([On("a"), On("b")], "endArrow=block;endFill=0;", "")
        .within("c")
        .shape("row", TEXT, "S<br>M", [0, 30, 100, 60]);
    let diagrams = read(drawing.file("Model"), &[]);
    let [loan, contract, size] = &diagrams.classes[..] else {
        panic!("{diagrams:?}")
    };
    assert_eq!(
        [&loan.name, &*loan.parents[0], &contract.name],
        ["Loan", "Contract", "Contract"]
    );
    assert_eq!(
        (loan.attributes.len(), loan.attributes[0].default.as_deref()),
        (1, Some("3"))
    );
    assert_eq!(size.literals, ["S", "M"]);
    assert!(diagrams.activities.is_empty());
}

#[test]
fn other_pages_are_skipped_and_names_stay_apart() {
    let actor = Drawing::default().shape("u", "shape=umlActor;", "Clerk", [0, 0, 30, 60]);
    let cases = actor
        .shape("c", "ellipse;", "Lend", [200, 0, 100, 60])
        .chain(&["u", "c"]);
    let flow = two_boxes().chain(&["a", "b"]);
    let pages = [
        cases.page("Cases"),
        flow.page("Page-2"),
        flow.page("Page-2"),
        Drawing::default().page("Empty"),
    ];
    let diagrams = read(
        format!("<mxfile>{}</mxfile>", pages.concat()),
        &["page \"Cases\": this is no activity"],
    );
    let names = diagrams
        .activities
        .iter()
        .map(|it| format!("{}, {}", it.name, it.origin));
    assert_eq!(
        Vec::from_iter(names),
        [
            "test, test: page \"Page-2\"",
            "test (2), test: page \"Page-2 (2)\""
        ]
    );
}

#[test]
fn a_filled_diamond_marks_a_whole() {
    for (ends, style, is_whole) in [
        (
            ["a", "b"],
            "startArrow=diamondThin;startFill=1;endArrow=open;",
            true,
        ),
        (["a", "b"], "startArrow=diamond;endArrow=none;", true),
        (["b", "a"], "endArrow=diamondThin;endFill=1;", true),
        (["b", "a"], "endArrow=diamondThin;endFill=0;", false),
        (["a", "b"], "endArrow=diamondThin;endFill=1;", false),
    ] {
        let boxes = Drawing::default().shape("a", "", "Order", [0, 0, 90, 40]);
        let drawing = boxes
            .shape("b", "", "Line", [200, 0, 90, 40])
            .line(ends.map(On), style, "");
        assert_eq!(
            super::first_has_part(&read(drawing.file("Model"), &[]), "Line"),
            is_whole,
            "{style}"
        );
    }
}

#[test]
fn a_wait_beside_no_arrow_is_kept_as_a_note() {
    let drawing = two_boxes()
        .chain(&["a", "b"])
        .shape("t", TEXT, "after 5", [300, 200, 60, 20]);
    assert_eq!(activity(drawing, &["only a note"]).notes[0].text, "after 5");
}

#[test]
fn a_square_box_with_an_assignment_is_an_action() {
    let drawing =
        (two_boxes().shape("c", "html=1;", "i++", [0, 200, 100, 40])).chain(&["a", "c", "b"]);
    assert_eq!(kind_of(&activity(drawing, &[]), "i++"), &NodeKind::Action);
}

#[test]
fn a_lettered_circle_without_a_counterpart_is_no_end() {
    let drawing =
        (two_boxes().shape("c", "ellipse;", "A", [35, 400, 30, 30])).chain(&["a", "b", "c"]);
    activity(drawing, &["connector without a single counterpart"]);
}

#[test]
fn an_arrow_off_or_into_another_is_a_doubt_where_that_matters() {
    let off = (two_boxes().arrow("a", "b", "[ready]").action("c", 300, 200)).line(
        [At(50, 220), On("c")],
        "",
        "",
    );
    activity(off, &["may share another's text"]);
    let into = (two_boxes().shape("j", "shape=line;", "", [0, 250, 100, 10]))
        .chain(&["a", "j", "b"])
        .action("c", 300, 180)
        .line([On("c"), At(50, 200)], "", "");
    activity(into, &["may merge with another"]);
}
