//! A lifecycle's own events, compositions, and XMI's typed actions.

use tazo_checker::{Verdict, verify};
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::crud::{Settings, UseCases};
use tazo_frontend::{Format, Loader};

use crate::{check, diagrams, findings, options};

const ORDER: &str = "title Order / [*] --> Placed : create / Placed --> Paid : pay / \
                     Paid --> Shipped : ship / Placed --> [*] : cancel";

/// The lines at which the exported model has a violation, such as `violation@4`.
fn exported(bodies: &[&str]) -> String {
    let xml = UseCases::new(&diagrams(bodies), &Settings::default())
        .unwrap()
        .to_xml();
    let mut model = Loader::new()
        .parse("export", Format::UppaalXml, xml)
        .unwrap();
    let asked = model.own_queries();
    let queries = Vec::from_iter(asked.iter().map(|it| it.query.clone().unwrap()));
    let outcomes = verify(model.network(), &queries, &options()).unwrap();
    let failed = asked
        .iter()
        .zip(outcomes)
        .filter(|it| it.1.verdict != Verdict::Satisfied);
    let lines = failed.filter_map(|(query, _)| {
        query
            .comment
            .strip_prefix("test:")?
            .split_once(": violation")
    });
    Vec::from_iter(lines.map(|(line, _)| format!("violation@{line}"))).join(" ")
}

#[test]
fn triggers_are_events_under_their_own_names() {
    for (body, expected) in [
        (
            ":Create order; / :Pay for the order; / :System ships the order;",
            "",
        ),
        (":Create order; / :Ship order; / :Pay order;", "violation@3"),
        (
            ":Create order; / :Mark the order as paid; / :Cancel order;",
            "violation@4",
        ),
        (
            ":Create order; / :Cancel order; / :Pay order;",
            "violation@4",
        ),
        (":Find order; / :Ship order;", "violation@3"),
        (
            ":Find order; / if (Order is paid?) then (yes) / :Ship order; / endif",
            "",
        ),
    ] {
        assert_eq!(findings(&[body, ORDER]), expected, "{body}");
        assert_eq!(exported(&[body, ORDER]), expected, "{body}");
    }
}

#[test]
fn save_creates_or_updates() {
    assert_eq!(
        findings(&[":Find memo; / :Save memo; / :Save memo; / :Delete memo;"]),
        ""
    );
    let frozen = "title Memo / [*] --> Kept : create / Kept --> Kept : read";
    assert_eq!(
        findings(&[":Save memo; / :Save memo;", frozen]),
        "violation@3"
    );
}

#[test]
fn parts_go_with_their_whole() {
    let body = ":Create train; / :Create coach; / :Create seat; / :Delete train; / :Update coach; / :Update seat;";
    for (classes, expected) in [
        (
            "Train \"1\" *-- \"*\" Coach / Seat --* Coach",
            "violation@6 violation@7",
        ),
        ("Train *-- Coach / Coach o-- Seat", "violation@6"),
        ("Coach *-- Train", ""),
    ] {
        assert_eq!(findings(&[body, classes]), expected, "{classes}");
        assert_eq!(exported(&[body, classes]), expected, "{classes}");
    }
    let refused = ":Create coach; / :Delete train; / :Update coach;";
    assert_eq!(findings(&[refused, "Train *-- Coach"]), "violation@3");
}

/// The ids of the nodes with findings, in an activity of XMI whose nodes run in the given order.
fn typed_findings(nodes: &[(&str, String)], flows: &str, whole: &str, after: &str) -> Vec<String> {
    let edges = nodes.windows(2).map(|pair| {
        format!(
            r#"<edge xmi:type="uml:ControlFlow" source="{}" target="{}"/>"#,
            pair[0].0, pair[1].0
        )
    });
    let edges = String::from_iter(edges);
    let nodes = String::from_iter(
        nodes
            .iter()
            .map(|(id, rest)| format!(r#"<node xmi:id="{id}" {rest}</node>"#)),
    );
    let text = format!(
        r#"<uml:Model xmlns:xmi="x"><packagedElement xmi:type="uml:Activity" name="A">{nodes}{edges}{flows}</packagedElement>
        <packagedElement xmi:type="uml:Class" xmi:id="w" name="Train">{whole}</packagedElement>
        <packagedElement xmi:type="uml:Class" xmi:id="p" name="Coach"><ownedAttribute xmi:id="f" name="size"/></packagedElement>
        {after}</uml:Model>"#
    );
    let diagrams = Diagrams::parse("test", text).unwrap();
    let findings = check(&diagrams, &Settings::default()).findings;
    let ids = findings
        .iter()
        .map(|it| diagrams.activities[0][it.node].origin.id.as_deref());
    ids.map(|it| it.unwrap().to_owned()).collect()
}

#[test]
fn a_typed_action_acts_on_the_object_that_flows_to_it() {
    let create = r#"xmi:type="uml:CreateObjectAction" name="Delete" classifier="p">"#;
    let nodes = [
        ("c", create.to_owned()),
        ("e", create.to_owned()),
        (
            "d",
            r#"xmi:type="uml:DestroyObjectAction"><target type="p"/>"#.to_owned(),
        ),
        (
            "u",
            r#"xmi:type="uml:ClearStructuralFeatureAction" structuralFeature="f">"#.to_owned(),
        ),
    ];
    let flow = |source, target| {
        format!(r#"<edge xmi:type="uml:ObjectFlow" source="{source}" target="{target}"/>"#)
    };
    assert_eq!(
        typed_findings(&nodes, &(flow("c", "d") + &flow("c", "u")), "", ""),
        ["u"]
    );
    assert_eq!(
        typed_findings(&nodes, &(flow("c", "d") + &flow("e", "u")), "", ""),
        [""; 0]
    );
}

#[test]
fn xmi_has_compositions_in_three_forms() {
    let nodes = [
        ("a", "create train"),
        ("b", "create coach"),
        ("c", "delete train"),
        ("d", "update coach"),
    ];
    let nodes =
        nodes.map(|(id, name)| (id, format!(r#"xmi:type="uml:OpaqueAction" name="{name}">"#)));
    let association = r#"<packagedElement xmi:type="uml:Association" memberEnd="x y">
        <ownedEnd xmi:id="x" type="p" aggregation="composite"/><ownedEnd xmi:id="y" type="w"/></packagedElement>"#;
    let uml1 = r#"<UML:Association><UML:Association.connection>
        <UML:AssociationEnd aggregation="composite" participant="w"/><UML:AssociationEnd participant="p"/>
        </UML:Association.connection></UML:Association>"#;
    let attribute = r#"<ownedAttribute type="p" aggregation="composite"/>"#;
    for (whole, after) in [(attribute, ""), ("", association), ("", uml1)] {
        assert_eq!(
            typed_findings(&nodes, "", whole, after),
            ["d"],
            "{whole}{after}"
        );
    }
    assert_eq!(typed_findings(&nodes, "", "", ""), [""; 0]);
}
