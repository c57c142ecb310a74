//! The UML readers, through the public API.

mod activities;
mod editors;
mod faults;
mod limits;
mod mutation;
mod runs;
mod structure;
mod token_game;
mod xmi;

use tazo_frontend::uml::{Activity, Diagrams, NodeId, NodeKind};

/// Wraps statements in a diagram. The first is on line 2.
fn diagram(body: &str) -> String {
    format!("@startuml\n{body}\n@enduml\n")
}

/// Reads a text that must give no warning.
fn read(text: &str) -> Diagrams {
    let diagrams = Diagrams::parse("test", text).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(diagrams.warnings, []);
    diagrams
}

fn activity(body: &str) -> Activity {
    read(&diagram(body)).activities.remove(0)
}

/// A node's name, or else its kind and line.
fn node_name(activity: &Activity, id: NodeId) -> String {
    let node = &activity[id];
    match (node.name.as_str(), &node.kind) {
        (_, NodeKind::Initial) => "start".to_owned(),
        (_, NodeKind::Final) => "stop".to_owned(),
        ("", kind) => format!("{kind:?}{}", node.origin.line),
        (name, _) => name.to_owned(),
    }
}

/// Each edge as `source [guard] 'label' else > target`.
fn edges(activity: &Activity) -> Vec<String> {
    let describe = |edge: &tazo_frontend::uml::Edge| {
        let parts = [
            Some(node_name(activity, edge.source)),
            edge.guard.as_ref().map(|guard| format!("[{guard}]")),
            edge.label.as_ref().map(|label| format!("'{label}'")),
            edge.otherwise.then(|| "else".to_owned()),
            Some(format!("> {}", node_name(activity, edge.target))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    activity.edges.iter().map(describe).collect()
}

/// The lane of each action.
fn lanes(activity: &Activity) -> Vec<&str> {
    let actions = activity.nodes.iter().filter(|node| node.kind.is_action());
    actions
        .map(|node| node.lane.map_or("", |lane| &activity[lane].name))
        .collect()
}

/// Wraps the content of an activity, and what follows it, in XMI 2. The content starts on line 2.
fn model(content: &str, after: &str) -> String {
    format!(
        r#"<xmi:XMI xmlns:xmi="x"><uml:Model><packagedElement xmi:type="uml:Activity" xmi:id="act" name="Main">
{content}
</packagedElement>{after}</uml:Model></xmi:XMI>"#
    )
}

/// The same use case as each tool writes it.
const TOOLS: [(&str, &str); 8] = [
    ("Papyrus", include_str!("tools/papyrus.uml")),
    (
        "Enterprise Architect",
        include_str!("tools/enterprise-architect.xml"),
    ),
    ("MagicDraw", include_str!("tools/magicdraw.mdxml")),
    ("StarUML", include_str!("tools/staruml.xmi")),
    ("Visual Paradigm", include_str!("tools/visual-paradigm.xmi")),
    ("Modelio", include_str!("tools/modelio.xmi")),
    ("Astah", include_str!("tools/astah.xml")),
    ("ArgoUML", include_str!("tools/argouml.xmi")),
];

/// Every kind of PlantUML diagram, with most statements of each.
const PLANTUML: &str = include_str!("tools/plantuml.puml");

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    use std::io::{Cursor, Write};
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
        writer.start_file(*name, options).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}
