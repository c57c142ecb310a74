//! What an activity's node is.

use super::annotations::Annotations;
use super::element::Element;
use super::{objects, operation, tools, value};
use crate::uml::words::{DATA_STORE, after_words, object, one_line, take_stereotypes, time_event};
use crate::uml::{Node, NodeKind};

const CONTROL: &[(&str, NodeKind)] = &[
    ("InitialNode", NodeKind::Initial),
    ("ActivityFinalNode", NodeKind::Final),
    ("FinalState", NodeKind::Final),
    ("FlowFinalNode", NodeKind::FlowFinal),
    ("DecisionNode", NodeKind::Decision),
    ("MergeNode", NodeKind::Merge),
    ("ForkNode", NodeKind::Fork),
    ("JoinNode", NodeKind::Join),
];

const OBJECTS: &[&str] = &[
    "CentralBufferNode",
    "DataStoreNode",
    "ActivityParameterNode",
    "ObjectNode",
    "ExpansionNode",
    "ObjectFlowState",
    "InstanceSpecification",
    "Class",
    "Artifact",
];

/// The actions that move control elsewhere than along their edges.
const UNSUPPORTED_ACTIONS: &[&str] = &[
    "RaiseExceptionAction",
    "StartObjectBehaviorAction",
    "StartClassifierBehaviorAction",
    "ReplyAction",
    "AcceptCallAction",
    "BroadcastSignalAction",
];

/// Whether an element is a node wherever it stands. Others become nodes when an edge ends on them.
pub(super) fn is_node(element: Element) -> bool {
    let kind = element.kind();
    if element.xmi("type").is_none() && element.tag().contains([':', '.']) {
        // In UML 1 they are states, and an action is a part of one.
        let in_graph = || element.owners().any(Element::is_activity);
        return element.feature() == "subvertex" && element.id().is_some() && in_graph();
    }
    let by_kind = kind.ends_with("Action")
        || kind.ends_with("Node") && kind != "Node"
        || kind == "ExpansionRegion";
    let is_typed = kind.starts_with(char::is_uppercase);
    (is_typed && (by_kind || element.feature() == "node") || tools::noted_kind(element).is_some())
        && !is_pin_of_action(element)
}

pub(super) fn is_pin_of_action(element: Element) -> bool {
    let is_pin = element.kind().ends_with("Pin")
        || element.xmi("type").is_none()
            && element.id().is_some()
            && element.kind().starts_with(char::is_lowercase);
    is_pin
        && element.parent().is_some_and(|owner| {
            owner.kind().ends_with("Action")
                || owner.kind().ends_with("Node")
                || owner.kind() == "ExpansionRegion"
        })
}

/// The behaviour that a node runs. Enterprise Architect lets an activity stand for a call of
/// itself.
pub(super) fn callee(element: Element<'_>) -> Option<Element<'_>> {
    let method = || element.get("operation")?.get("method");
    let named = element
        .get("behavior")
        .or_else(|| element.get("submachine"))
        .or_else(method);
    named.or_else(|| (element.kind() == "Activity").then_some(element))
}

/// The node for an element. `called` is the name of the activity that it runs, if it runs one.
pub(super) fn read<'d>(
    element: Element<'d>,
    called: Option<String>,
    annotations: &Annotations<'d>,
) -> Node {
    let mut stereotypes = annotations.stereotypes(element);
    let given =
        tools::given_name(element).map(|name| one_line(&take_stereotypes(&name, &mut stereotypes)));
    let metaclass = tools::stereotyped_kind(&stereotypes).unwrap_or(element.kind());
    let control = CONTROL
        .iter()
        .find(|(name, _)| *name == metaclass)
        .map(|(_, kind)| kind.clone());
    let control = control
        .or_else(|| tools::noted_kind(element))
        .or_else(|| pseudostate(element));
    let (name, mut kind) = if let Some(kind) = control {
        (
            given
                .or_else(|| value::of(element, "decisionInput").as_deref().map(one_line))
                .unwrap_or_default(),
            kind,
        )
    } else if OBJECTS.contains(&metaclass) || metaclass.ends_with("Pin") {
        if metaclass == "DataStoreNode" && !stereotypes.has(DATA_STORE) {
            stereotypes.0.push(DATA_STORE.to_owned());
        }
        object_node(element, given)
    } else {
        let name = given
            .or_else(|| implied_name(element))
            .or_else(|| element.name())
            .unwrap_or_default();
        let kind = action(element, metaclass, &name, called);
        (name, kind)
    };
    if let Some(what) = unsupported_part(element) {
        kind = unsupported(what);
    }
    Node {
        pins: operation::pins(element),
        operation: operation::read(element),
        writes: written(element),
        body: (element
            .text("body")
            .or_else(|| callee(element)?.text("body")))
        .filter(|it| one_line(it) != name),
        object_action: objects::action(element),
        needs_no_token: needs_no_token(element),
        notes: annotations.notes(element),
        stereotypes,
        ..Node::new(kind, name, element.origin())
    }
}

pub(super) fn unsupported(what: &str) -> NodeKind {
    NodeKind::Unsupported {
        what: what.to_owned(),
    }
}

fn pseudostate(element: Element) -> Option<NodeKind> {
    if element.kind() != "Pseudostate" {
        return None;
    }
    Some(match element.text("kind").as_deref().unwrap_or("initial") {
        "initial" => NodeKind::Initial,
        "final" => NodeKind::Final,
        // One with several branches becomes a decision once the edges are known.
        "junction" | "choice" | "branch" => NodeKind::Merge,
        // A bar with several inputs becomes a join likewise.
        "fork" | "join" => NodeKind::Fork,
        other => unsupported(&format!("{other} pseudostate")),
    })
}

fn object_node(element: Element, given: Option<String>) -> (String, NodeKind) {
    // UML 1 puts a class in a state between the node and its class.
    let typed = element
        .get("type")
        .filter(|class| class.kind() == "ClassifierInState")
        .unwrap_or(element);
    let parameter = element.get("parameter");
    let class = (value::type_name(typed))
        .or_else(|| value::name_of(element, "classifier"))
        .or_else(|| value::type_name(parameter?));
    let name = given
        .or_else(|| parameter?.name())
        .or_else(|| class.clone())
        .or_else(|| element.name());
    let (name, mut kind) = object(&name.unwrap_or_default());
    if let NodeKind::Object {
        class: written,
        state,
    } = &mut kind
    {
        *written = class.or(written.take());
        *state = value::name_of(typed, "inState").or(state.take());
    }
    (name, kind)
}

/// What a tool shows in an action that has no name.
fn implied_name(action: Element) -> Option<String> {
    let features = ["behavior", "operation", "signal", "submachine"];
    let name = (features
        .iter()
        .find_map(|feature| value::name_of(action, feature)))
    .or_else(|| value::events(action).find_map(value::event_text))
    .or_else(|| action.text("body"))
    .or_else(|| value::of(action, "entry"))?;
    Some(one_line(&name))
}

fn action(element: Element, metaclass: &str, name: &str, called: Option<String>) -> NodeKind {
    let is_state = matches!(
        metaclass,
        "ActionState" | "CallState" | "SimpleState" | "SubactivityState"
    );
    match (metaclass, called) {
        (_, Some(_)) if element.is("isSynchronous", "false") => unsupported("asynchronous call"),
        (_, Some(activity)) => NodeKind::Call { activity },
        _ if callee(element).is_some_and(|it| it.kind() == "StateMachine") => {
            unsupported("call of a state machine")
        }
        ("SendSignalAction" | "SendObjectAction", _) => NodeKind::Send {
            signal: value::name_of(element, "signal").unwrap_or_else(|| name.to_owned()),
        },
        ("AcceptEventAction", _) => accept(element, name),
        _ if UNSUPPORTED_ACTIONS.contains(&metaclass) => unsupported(metaclass),
        _ if is_state || metaclass.ends_with("Action") || metaclass == "Activity" => {
            NodeKind::Action
        }
        _ => unsupported(metaclass),
    }
}

fn accept(element: Element, name: &str) -> NodeKind {
    let mut events: Vec<_> = value::events(element).collect();
    events.dedup();
    let has = |kind| events.iter().any(|event| event.kind() == kind);
    let mut signals: Vec<_> = events
        .iter()
        .copied()
        .filter_map(value::event_text)
        .collect();
    // Without a trigger, only the name tells: `after 5` is a time, `after lunch` a signal.
    let is_time = |word| {
        after_words(name, word)
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit() || c == '('))
    };
    let names_time = signals.is_empty() && (is_time("after") || is_time("at"));
    if signals.is_empty() {
        signals.push(name.to_owned());
    }
    if has("ChangeEvent") {
        unsupported("change event")
    } else if has("AnyReceiveEvent") {
        unsupported("event that accepts any signal")
    } else if has("TimeEvent") && events.len() > 1 {
        unsupported("time event among other triggers")
    } else if has("TimeEvent") || names_time {
        time_event(&signals[0])
    } else {
        NodeKind::Accept { signals }
    }
}

/// A feature that changes how tokens pass the node.
fn unsupported_part(element: Element) -> Option<&'static str> {
    if value::is_unusual(element, "joinSpec", &["and", "true"]) {
        Some("join specification")
    } else if element.get("handler").is_some() {
        Some("exception handler")
    } else {
        None
    }
}

/// Whether an action runs as soon as its activity does, if no edge leads to it. In UML 1 it is a
/// state, and does not. Nor does one that needs an input, or that lies in a structured node.
fn needs_no_token(element: Element) -> bool {
    let is_structured =
        |owner: Element| owner.kind().ends_with("Node") || owner.kind() == "ExpansionRegion";
    element.kind().ends_with("Action")
        && !element.children().any(|pin| pin.kind() == "InputPin")
        && !element.parent().is_some_and(is_structured)
}

fn is_write(kind: &str) -> bool {
    ["Add", "Remove", "Clear"]
        .iter()
        .any(|verb| kind.starts_with(verb))
        && (kind.contains("StructuralFeature") || kind.contains("Variable"))
}

fn written(element: Element) -> Option<String> {
    let name = |feature| value::name_of(element, feature);
    is_write(element.kind()).then(|| name("structuralFeature").or_else(|| name("variable")))?
}

/// What a plain action does besides taking its turn, which the model leaves out.
pub(super) fn lost_effect(element: Element) -> Option<String> {
    let kind = element.kind();
    if is_write(kind) {
        return Some(format!(
            "an action of the kind {kind} is read without the value that it writes"
        ));
    }
    let is_foreign =
        callee(element).is_some_and(|callee| callee.is_reference() && callee.kind() == "Activity");
    is_foreign.then(|| "a call of an activity in another file is read as a plain action, unless it has the name of an activity that was read".to_owned())
}
