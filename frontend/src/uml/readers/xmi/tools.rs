//! What each modelling tool does its own way.

use hashbrown::HashMap;

use super::document::Document;
use super::element::Element;
use super::exporter::Tool;
use crate::uml::{NodeKind, Stereotypes};

/// The name that a user gave, rather than a tool: not `DecisionNode2` (Papyrus, StarUML),
/// `ControlFlow` (Modelio), `EA_Activity1`, or `A_To_B` on an edge (UML Designer).
pub(super) fn given_name(element: Element) -> Option<String> {
    const DEFAULTS: &[&str] = &[
        "controlflow",
        "objectflow",
        "decision",
        "decisionmerge",
        "decisionnodemergenode",
        "eaactivity",
        "guard",
        "initialnode",
        "activityfinal",
        "classifierbehavior",
        "forkjoin",
    ];
    let name = element.text("name")?;
    let letters: String = name
        .chars()
        .filter(|c| c.is_alphabetic())
        .flat_map(char::to_lowercase)
        .collect();
    let is_word = name
        .chars()
        .all(|c| c.is_alphanumeric() || " _-&/".contains(c));
    let is_default = is_word
        && (letters.eq_ignore_ascii_case(element.kind()) || DEFAULTS.contains(&letters.as_str()));
    let is_edge =
        element.kind().ends_with("Flow") || matches!(element.feature(), "guard" | "transition");
    (!(is_default || is_edge && name.contains("_To_"))).then_some(name)
}

/// Whether the classes in an element are not those of the user's system. Astah exports Java's.
pub(super) fn is_library(owner: Element) -> bool {
    owner.kind() == "Profile"
        || owner.kind().ends_with("TemplateParameter")
        || owner.tool() == Tool::Astah && owner.kind() == "Package" && owner.is("name", "java")
}

/// The name of an element of another file, from a reference to it.
pub(super) fn foreign_name(reference: Element) -> Option<String> {
    // MagicDraw notes its path.
    if let Some(path) = reference
        .descendants()
        .find_map(|note| note.text("referentPath"))
    {
        return path.rsplit("::").next().map(str::to_owned);
    }
    type_named_by(reference.target_id()?)
}

/// The built-in type that an id stands for.
pub(super) fn type_named_by(id: &str) -> Option<String> {
    const ARGOUML: [(&str, &str); 3] =
        [("087C", "Integer"), ("087E", "String"), ("0880", "Boolean")];
    if let Some(number) = id.strip_prefix("-84-17--56-5-43645a83:11466542d86:-8000:000000000000") {
        return ARGOUML
            .iter()
            .find(|(end, _)| *end == number)
            .map(|(_, name)| (*name).to_owned());
    }
    // Enterprise Architect has `EAJava_int`, StarUML `int_id`, and the standard libraries
    // `Integer`.
    let name = id
        .strip_prefix("EA")
        .and_then(|id| id.split_once('_'))
        .map_or(id, |(_, name)| name);
    let name = name.strip_suffix("_id").unwrap_or(name);
    (name.len() < 40 && name.chars().all(char::is_alphabetic)).then(|| name.to_owned())
}

/// A stereotype that a tool notes in its extension, and the element that has it.
pub(super) fn noted_stereotype(note: Element<'_>) -> Option<(Element<'_>, String)> {
    let document = note.document();
    let named = |value: &str| document.by_id(value).and_then(Element::name);
    match (note.tool(), note.word()) {
        (Tool::EnterpriseArchitect, "properties" | "stereotype") => Some((
            document.by_id(note.parent()?.target_id()?)?,
            note.text("stereotype")?,
        )),
        (Tool::StarUml, "stereotype") => {
            let name = note
                .attribute("value")
                .and_then(named)
                .or_else(|| note.text("value"))?;
            Some((note.parent()?.parent()?, name))
        }
        (Tool::VisualParadigm, "appliedStereotype") => {
            Some((note.parent()?.parent()?, named(note.xmi("value")?)?))
        }
        _ => None,
    }
}

/// Visual Paradigm puts the nodes of every diagram outside the activities, and all the edges in
/// one. This gives each element the first activity diagram that shows it.
pub(super) fn diagrams_showing<'d>(
    document: &'d Document<'d>,
) -> HashMap<Element<'d>, Element<'d>> {
    let mut showing = HashMap::new();
    let is_diagram =
        |element: &Element| element.attribute("diagramType") == Some("ActivityDiagram");
    for diagram in document.elements().filter(is_diagram) {
        for subject in diagram
            .descendants()
            .filter_map(|shape| document.by_id(shape.attribute("subject")?))
        {
            showing.entry(subject).or_insert(diagram);
        }
    }
    showing
}

/// Visual Paradigm writes a control node as a pseudostate, and its true kind in an extension.
pub(super) fn noted_kind(node: Element) -> Option<NodeKind> {
    if node.tool() != Tool::VisualParadigm {
        return None;
    }
    let mut notes = node
        .children()
        .filter(|child| child.in_extension())
        .flat_map(Element::children);
    notes.find_map(|note| match note.word() {
        "initialNode" => Some(NodeKind::Initial),
        "activityFinalNode" => Some(NodeKind::Final),
        "flowFinalNode" => Some(NodeKind::FlowFinal),
        "decisionNode" => Some(NodeKind::Decision),
        "mergeNode" => Some(NodeKind::Merge),
        _ => None,
    })
}

/// The UML 2 metaclass that a stereotype stands for, as UML 1 has none for these.
pub(super) fn stereotyped_kind(stereotypes: &Stereotypes) -> Option<&'static str> {
    let kinds = [
        ("signal sending", "SendSignalAction"),
        ("signal receipt", "AcceptEventAction"),
        ("flow_final_node", "FlowFinalNode"),
    ];
    kinds
        .into_iter()
        .find(|(name, _)| stereotypes.has(name))
        .map(|(_, kind)| kind)
}

/// MagicDraw may store a comment as HTML.
pub(super) fn without_html(text: String) -> String {
    if !text.trim_start().starts_with("<html>") && !text.trim_start().starts_with("<p>") {
        return text;
    }
    let body = text
        .split_once("</head>")
        .map_or(text.as_str(), |(_, body)| body);
    let mut plain = String::new();
    for part in body.split('<') {
        let (tag, words) = part.split_once('>').unwrap_or(("", part));
        if tag.starts_with("br") || matches!(tag, "/p" | "/li" | "/div") {
            plain.push('\n');
        }
        plain.push_str(&words.replace(['\r', '\n'], " ").replace("&nbsp;", " "));
    }
    quick_xml::escape::unescape(&plain)
        .map(String::from)
        .unwrap_or(plain)
}
