//! StarUML's projects.

use serde_json::json;
use tazo_frontend::DiagnosticKind::{Limit, Syntax};
use tazo_frontend::uml::NodeKind;

use super::{edges, kind_of, nesting, read, refused, survives_damage, transitions};

const PROJECT: &str = include_str!("../tools/staruml.mdj");

/// The project has an action and an edge that were deleted from its diagram.
const LEFT_OUT: &str =
    "page \"ActivityDiagram1\": what the model has but no diagram shows is skipped: 2";

#[test]
fn an_activity_is_what_its_diagram_shows() {
    let lend = &read(PROJECT, &[LEFT_OUT]).activities[0];
    assert_eq!(
        edges(lend),
        [
            "start > Enter titlé",
            "Enter titlé > Search book",
            "Search book > Found?",
            "Found? [yes] > Update book",
            "Found? [no] > stop",
            "Update book > stop",
        ]
    );
    assert_eq!(lend.name, "Lend");
    assert_eq!(crate::lanes(lend), ["User", "System", "System"]);
    assert_eq!(kind_of(lend, "Found?"), &NodeKind::Decision);
    assert_eq!(lend.nodes[0].notes[0].text, "pre: signed in");
    assert_eq!(lend.nodes[2].pins[0].class.as_deref(), Some("Book"));
    assert_eq!(lend.nodes[2].origin.id.as_deref(), Some("search"));
    assert_eq!(lend.geometry.as_ref().unwrap().edges[4].len(), 4);
}

#[test]
fn a_class_has_its_attributes_and_its_states() {
    let diagrams = read(PROJECT, &[LEFT_OUT]);
    let (machine, book) = (&diagrams.state_machines[0], &diagrams.classes[0]);
    assert_eq!(
        transitions(machine),
        ["Initial create [free] / log > Lent", "Lent read > Lent"]
    );
    assert_eq!(nesting(machine), ["Lent in Held 1"]);
    assert_eq!(
        (machine.context.as_deref(), &*book.parents[0]),
        (Some("Book"), "Item")
    );
    let [x, supplements] = &book.attributes[..] else {
        panic!("{book:?}")
    };
    assert!(x.stereotypes.has("clock") && !x.many && supplements.many);
    assert_eq!(supplements.type_name.as_deref(), Some("Item"));
}

#[test]
fn an_action_has_its_kind() {
    let name = || "Update book".to_owned();
    for (fields, kind) in [
        (r#""kind": "sendSignal""#, NodeKind::Send { signal: name() }),
        (
            r#""kind": "acceptSignal""#,
            NodeKind::Accept {
                signals: vec![name()],
            },
        ),
        (
            r#""kind": "timeEvent""#,
            NodeKind::Time {
                relative: true,
                when: name(),
            },
        ),
        (
            r#""subactivity": {"$ref": "lend"}"#,
            NodeKind::Call {
                activity: "Lend".into(),
            },
        ),
    ] {
        let diagrams = read(PROJECT.replace(r#""kind": "opaque""#, fields), &[LEFT_OUT]);
        assert_eq!(kind_of(&diagrams.activities[0], &name()), &kind);
    }
}

#[test]
fn what_an_edge_does_besides_is_not_dropped() {
    let heavy = PROJECT.replace(r#""weight": "1""#, r#""weight": "2""#);
    let lend = &read(
        heavy,
        &[
            LEFT_OUT,
            "the arrow from `Update book` to `final` is not supported",
        ],
    )
    .activities[0];
    assert_eq!(edges(lend)[5], "Update book > edge with a weight");
    let lost = PROJECT.replace(
        r#""target": {"$ref": "update"}"#,
        r#""target": {"$ref": "gone"}"#,
    );
    read(
        lost,
        &[LEFT_OUT, "the arrow from `Found?` ends on no shape"],
    );
}

#[test]
fn an_activity_without_a_diagram_is_read_from_its_model() {
    let lend = &read(PROJECT.replace("UMLActivityDiagram", "Other"), &[]).activities[0];
    assert_eq!((lend.edges.len(), &lend.geometry), (7, &None));
    assert_eq!(crate::lanes(lend), ["", "", "User", "System"]);
}

#[test]
fn a_project_is_the_same_however_it_is_saved() {
    let expected = format!("{:?}", read(PROJECT, &[LEFT_OUT]));
    let saved: [Vec<u8>; _] = [
        PROJECT.replace(": 215,", ": \"215\",").into(),
        format!("\u{feff}{}", PROJECT.replace('\n', "\r\n")).into(),
        format!("\u{feff}{PROJECT}")
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect(),
        PROJECT
            .replace(['\n', '\t'], "")
            .replace('é', "\\u00e9")
            .into(),
        PROJECT
            .parse::<serde_json::Value>()
            .unwrap()
            .to_string()
            .into(),
    ];
    for bytes in saved {
        assert_eq!(format!("{:?}", read(bytes, &[LEFT_OUT])), expected);
    }
}

#[test]
fn a_damaged_project_is_refused_with_its_place() {
    refused(
        "{\"_type\": \"Project\",\n \"é\" 1}",
        Syntax,
        "test:2:6: error: this is not well-formed JSON",
    );
    refused("{\"name\": 1}", Syntax, "no StarUML project");
    survives_damage(PROJECT.as_bytes(), <[u8]>::to_vec);
}

#[test]
fn cycles_end_and_depth_and_rereading_are_limited() {
    let group = json!({"_type": "UMLActivity", "_id": "a", "groups": [{"$ref": "a"}],
        "nodes": [{"_type": "UMLAction", "_id": "n", "name": "Pay", "_parent": {"$ref": "n"}}]});
    assert_eq!(read(group.to_string(), &[]).activities[0].nodes.len(), 1);
    let nested = |depth| {
        format!(
            "{{\"_type\": \"Project\", \"a\": {}{}}}",
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    read(nested(126), &[]);
    refused(nested(127), Limit, "127 levels of nesting in JSON");
    let long = json!({"_type": "UMLAttribute", "_id": "x", "name": "x".repeat(100_000)});
    let class = json!({"_type": "UMLClass", "name": "A", "long": long, "attributes": vec![json!({"$ref": "x"}); 1000]});
    refused(class.to_string(), Limit, "read through its references");
}

#[test]
fn the_composite_end_is_at_the_whole() {
    let project = json!({"_type": "Project", "ownedElements": [
        {"_type": "UMLClass", "_id": "a", "name": "Order"},
        {"_type": "UMLClass", "_id": "b", "name": "Line"},
        {"_type": "UMLAssociation", "end1": {"reference": {"$ref": "b"}},
            "end2": {"reference": {"$ref": "a"}, "aggregation": "composite"}}]});
    assert!(super::first_has_part(
        &read(project.to_string(), &[]),
        "Line"
    ));
}
