//! Activities in XMI.

use tazo_frontend::uml::{Diagrams, NodeKind};

use crate::{TOOLS, edges, lanes, model, read, zipped};

#[test]
fn every_tool_gives_the_same_use_case() {
    for (tool, text) in TOOLS {
        let diagrams = read(text);
        let [activity] = &diagrams.activities[..] else {
            panic!("{tool}: not one activity")
        };
        assert_eq!(activity.name, "Pay bill", "{tool}");
        let expected = [
            "start > find café bill",
            "find café bill > due?",
            "due? [yes] > update bill",
            "due? [no] > stop",
            "update bill > stop",
        ];
        assert_eq!(edges(activity), expected, "{tool}");
        assert_eq!(
            (activity.nodes.len(), lanes(activity)),
            (5, vec!["User", "System"]),
            "{tool}"
        );
        let update = &activity[activity.edges[2].target];
        assert_eq!(
            (&update.kind, update.origin.id.as_deref()),
            (&NodeKind::Action, Some("p")),
            "{tool}"
        );
        assert!(
            text.lines()
                .nth(update.origin.line as usize - 1)
                .unwrap()
                .contains("id=\"p\""),
            "{tool}"
        );
        assert!(update.stereotypes.has("audited"), "{tool}");
        let [bill] = &diagrams.classes[..] else {
            panic!("{tool}: not one class")
        };
        let attributes: Vec<_> = bill
            .attributes
            .iter()
            .map(|total| (total.name.as_str(), total.type_name.as_deref()))
            .collect();
        assert_eq!(attributes, [("total", Some("Integer"))], "{tool}");
    }
}

#[test]
fn a_zip_and_a_declared_encoding_change_nothing() {
    let expected = edges(&read(TOOLS[2].1).activities[0]);
    let archive = zipped(&[
        ("BINARY-1", b"\0"),
        (
            "com.nomagic.magicdraw.uml_model.model",
            TOOLS[2].1.as_bytes(),
        ),
    ]);
    let latin = TOOLS[1]
        .1
        .replace("&#233;", "é")
        .chars()
        .map(|c| c as u8)
        .collect();
    for bytes in [archive, latin] {
        assert_eq!(
            edges(&Diagrams::parse("test", bytes).unwrap().activities[0]),
            expected
        );
    }
}

#[test]
fn signals_times_calls_and_objects_have_their_kinds() {
    let text = model(
        r#"<node xmi:type="uml:AcceptEventAction" xmi:id="a" name="AcceptCoin"><trigger event="coin"/></node>
        <node xmi:type="uml:SendSignalAction" xmi:id="s" signal="signal"><argument xmi:id="pin" name="cup" type="class"/></node>
        <node xmi:type="uml:AcceptEventAction" xmi:id="t"><trigger event="after"/></node>
        <node xmi:type="uml:AcceptEventAction" xmi:id="u"><trigger event="at"/></node>
        <node xmi:type="uml:CallBehaviorAction" xmi:id="c" behavior="act"/>
        <node xmi:type="uml:CentralBufferNode" xmi:id="o" name="cup" type="class"/>
        <node xmi:type="uml:ForkNode" xmi:id="j"/>
        <edge xmi:type="uml:ControlFlow" xmi:id="e" source="a" target="j" name="x = 0"/>
        <edge xmi:type="uml:ControlFlow" source="s" target="j"/>
        <edge xmi:type="uml:ObjectFlow" source="o" target="pin"/>
        <ownedAttribute xmi:id="x" name="x"/>"#,
        r#"<packagedElement xmi:type="uml:Signal" xmi:id="signal" name="Coin"/>
        <packagedElement xmi:type="uml:Class" xmi:id="class" name="Cup"/>
        <packagedElement xmi:type="uml:SignalEvent" xmi:id="coin" signal="signal"/>
        <packagedElement xmi:type="uml:TimeEvent" xmi:id="after" isRelative="true">
          <when><expr xmi:type="uml:LiteralReal" value="0.5"/></when></packagedElement>
        <packagedElement xmi:type="uml:TimeEvent" xmi:id="at">
          <when><expr xmi:type="uml:LiteralInteger" value="12"/></when></packagedElement>
        <Time:clock base_Property="x"/><Time:TimedGuard><base_ControlFlow xmi:idref="e"/></Time:TimedGuard>"#,
    );
    let activity = &read(&text).activities[0];
    let expected = [
        NodeKind::Accept {
            signals: vec!["Coin".into()],
        },
        NodeKind::Send {
            signal: "Coin".into(),
        },
        NodeKind::Time {
            relative: true,
            when: "0.5".into(),
        },
        NodeKind::Time {
            relative: false,
            when: "12".into(),
        },
        NodeKind::Call {
            activity: "Main".into(),
        },
        NodeKind::Object {
            class: Some("Cup".into()),
            state: None,
        },
        NodeKind::Join,
    ];
    assert_eq!(
        activity
            .nodes
            .iter()
            .map(|node| node.kind.clone())
            .collect::<Vec<_>>(),
        expected
    );
    assert_eq!(
        edges(activity),
        ["AcceptCoin 'x = 0' > Join8", "Coin > Join8", "cup > Coin"]
    );
    assert!(activity.edges[2].object_flow && !activity.edges[0].object_flow);
    assert_eq!(activity.nodes[1].pins[0].class.as_deref(), Some("Cup"));
    assert!(
        activity.variables[0].stereotypes.has("clock")
            && activity.edges[0].stereotypes.has("TimedGuard")
    );
}

#[test]
fn comments_and_constraints_become_notes() {
    let text = model(
        r#"<node xmi:type="uml:InitialNode" xmi:id="i"/><node xmi:type="uml:ActivityFinalNode" xmi:id="f"/>
        <precondition xmi:idref="rule"/>
        <ownedRule xmi:id="rule"><specification xmi:type="uml:OpaqueExpression"><body>A &amp; B</body></specification></ownedRule>
        <ownedComment annotatedElement="f" body="&lt;html>&lt;p>post: C,&lt;/p>not A&lt;/html>"/>"#,
        "",
    );
    let nodes = &read(&text).activities[0].nodes;
    assert_eq!(
        [&nodes[0].notes[0].text, &nodes[1].notes[0].text],
        ["pre: A & B", "post: C,\nnot A"]
    );
}

#[test]
fn true_is_a_guard_only_beside_false() {
    let text = model(
        r#"<node xmi:type="uml:DecisionNode" xmi:id="d" name="DecisionNode1"/>
        <edge xmi:type="uml:ControlFlow" source="d" target="d"><guard xmi:type="uml:LiteralBoolean" value="true"/></edge>
        <edge xmi:type="uml:ControlFlow" source="d" target="d"><guard xmi:type="uml:LiteralBoolean"/></edge>"#,
        "",
    );
    assert_eq!(
        edges(&read(&text).activities[0]),
        [
            "Decision2 [true] > Decision2",
            "Decision2 [false] > Decision2"
        ]
    );
}

#[test]
fn what_the_model_cannot_express_is_marked_and_reported() {
    let action = |inside: &str, after: &str| {
        format!(r#"<node xmi:type="uml:OpaqueAction" xmi:id="n">{inside}</node>{after}"#)
    };
    for (content, what) in [
        (r#"<node xmi:type="uml:LoopNode" xmi:id="n"/>"#.to_owned(), "LoopNode"),
        (r#"<node xmi:type="uml:Novelty" xmi:id="n"/>"#.to_owned(), "Novelty"),
        (r#"<node xmi:type="uml:JoinNode" xmi:id="n"><joinSpec value="a or b"/></node>"#.to_owned(), "join specification"),
        (r#"<node xmi:type="uml:JoinNode" xmi:id="n"><joinSpec symbol="or"/></node>"#.to_owned(), "join specification"),
        (r#"<node xmi:type="uml:JoinNode" xmi:id="n"><joinSpec symbol="and"><operand symbol="or"/></joinSpec></node>"#.to_owned(), "join specification"),
        (action("", r#"<edge source="n" target="n"><weight><body>2</body></weight></edge>"#), "edge with a weight"),
        (action("", r#"<edge source="n" target="n" weight="*"/>"#), "edge with a weight"),
        (r#"<node xmi:type="uml:CallBehaviorAction" xmi:id="n" behavior="act" isSynchronous="false"/>"#.to_owned(), "asynchronous call"),
        (action("<handler/>", ""), "exception handler"),
        (action("", r#"<edge source="n" target="n"><weight value="2"/></edge>"#), "edge with a weight"),
        (action("", r#"<edge xmi:id="e" source="n" target="n"/><group xmi:type="uml:InterruptibleActivityRegion" interruptingEdge="e"/>"#), "interrupting edge"),
    ] {
        let diagrams = Diagrams::parse("test", model(&content, "")).unwrap();
        assert_eq!(diagrams.activities[0].nodes[0].kind, NodeKind::Unsupported { what: what.into() });
        assert!(diagrams.warnings[0].to_string().starts_with(&format!("test:2:1: warning: not supported: {what}")));
    }
}

#[test]
fn a_namespace_prefix_is_arbitrary() {
    let usual = r#"<xmi:XMI xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:uml="u">
        <uml:Activity xmi:id="act" name="Main" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
        <node xmi:type="uml:InitialNode" xmi:id="i"/><node xsi:type="uml:OpaqueAction" xmi:id="a" name="pay"/>
        <edge xmi:type="uml:ControlFlow" xmi:id="e"><source xmi:idref="i"/><target xmi:idref="a"/></edge>
        <xmi:Extension><node xmi:type="uml:ForkNode"/></xmi:Extension>
        </uml:Activity><audited xmlns="profile" base_Action="a"/></xmi:XMI>"#;
    let renamed = |text: &str, (old, new): (&str, &str)| {
        let text = text.replace(&format!("{old}:"), &format!("{new}:"));
        text.replace(&format!("xmlns:{old}"), &format!("xmlns:{new}"))
    };
    let prefixes = [("xmi", "ns.1"), ("uml", "m.2"), ("xsi", "xmi")];
    let other = (prefixes.into_iter()).fold(usual.to_owned(), |text, pair| renamed(&text, pair));
    for text in [usual, &other] {
        let activity = &read(text).activities[0];
        assert_eq!(edges(activity), ["start > pay"], "{text}");
        assert_eq!(activity.nodes.len(), 2);
        assert!(activity.nodes[1].stereotypes.has("audited"));
    }
}
