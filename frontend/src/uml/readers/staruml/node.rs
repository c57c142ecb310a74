//! What an element of an activity or a state machine is.

use hashbrown::HashMap;

use super::element::{given_name, name_in, stereotypes};
use crate::uml::readers::objects::Object;
use crate::uml::readers::page::{Arrow, Shape, unsupported};
use crate::uml::words::{DATA_STORE, non_empty, object, time_event};
use crate::uml::{Bounds, NodeKind, Origin, Pin};

/// The name of each activity that was read.
pub(super) type Callees<'a> = HashMap<Object<'a>, String>;

pub(super) fn is_node(element: Object) -> bool {
    let class = element.class();
    class.ends_with("Node") && !is_pin(element)
        || matches!(
            class,
            "UMLAction"
                | "UMLExpansionRegion"
                | "UMLActivityEdgeConnector"
                | "UMLState"
                | "UMLFinalState"
                | "UMLPseudostate"
        )
}

pub(super) fn is_pin(element: Object) -> bool {
    matches!(
        element.class(),
        "UMLInputPin" | "UMLOutputPin" | "UMLExpansionNode"
    )
}

pub(super) fn is_edge(element: Object) -> bool {
    matches!(
        element.class(),
        "UMLControlFlow"
            | "UMLObjectFlow"
            | "UMLActivityInterrupt"
            | "UMLExceptionHandler"
            | "UMLTransition"
    )
}

/// An internal transition is a line of text in its state, with no view on the diagram.
pub(super) fn is_internal(transition: Object) -> bool {
    transition.text("kind") == "internal"
}

pub(super) fn shape(element: Object, bounds: Bounds, origin: Origin, callees: &Callees) -> Shape {
    let class = element.class();
    let text = match class {
        "UMLAction" | "UMLState" | "UMLObjectNode" | "UMLActivityEdgeConnector" => {
            element.text("name")
        }
        _ => given_name(element).unwrap_or_default(),
    };
    let mut shape = Shape::new(NodeKind::Action, text, bounds, origin);
    shape.is_connector = class == "UMLActivityEdgeConnector";
    let node = &mut shape.node;
    node.stereotypes.0.extend(stereotypes(element).0);
    if class == "UMLDataStoreNode" && !node.stereotypes.has(DATA_STORE) {
        node.stereotypes.0.push(DATA_STORE.to_owned());
    }
    node.body = non_empty(element.text("body").to_owned()).filter(|it| *it != node.name);
    node.pins = element
        .all("inputs")
        .chain(element.all("outputs"))
        .map(pin)
        .collect();
    node.kind = match class {
        "UMLInitialNode" => NodeKind::Initial,
        "UMLActivityFinalNode" | "UMLFinalState" => NodeKind::Final,
        "UMLFlowFinalNode" => NodeKind::FlowFinal,
        // Users mix up the two diamonds, and the two bars. Their arrows tell.
        "UMLDecisionNode" | "UMLMergeNode" => NodeKind::Decision,
        "UMLForkNode" | "UMLJoinNode" => NodeKind::Fork,
        "UMLActivityEdgeConnector" => NodeKind::Merge,
        "UMLAction" => action(element, &node.name, callees),
        "UMLState" if element.get("submachine").is_some() => unsupported("submachine"),
        "UMLState" => NodeKind::Action,
        "UMLPseudostate" => match element.text("kind") {
            "initial" | "" => NodeKind::Initial,
            "choice" | "junction" => NodeKind::Decision,
            other => unsupported(other),
        },
        "UMLObjectNode"
        | "UMLCentralBufferNode"
        | "UMLDataStoreNode"
        | "UMLActivityParameterNode" => {
            let (name, mut kind) = object(&node.name);
            node.name = name;
            if let NodeKind::Object { class, state } = &mut kind {
                *class = name_in(element, "type").or(class.take());
                *state = element
                    .all("inStates")
                    .next()
                    .map(|it| it.line("name"))
                    .or(state.take());
            }
            kind
        }
        other => unsupported(other.trim_start_matches("UML")),
    };
    shape
}

fn action(element: Object, name: &str, callees: &Callees) -> NodeKind {
    let target = element.get("subactivity").or_else(|| element.get("target"));
    let signal = || {
        let signal = target.filter(|it| it.class() == "UMLSignal");
        signal.map_or_else(|| name.to_owned(), |it| it.line("name"))
    };
    match (element.text("kind"), target.and_then(|it| callees.get(&it))) {
        (_, Some(_)) if element.number("isSynchronous") == Some(0.0) => {
            unsupported("asynchronous call")
        }
        (_, Some(activity)) => NodeKind::Call {
            activity: activity.clone(),
        },
        ("sendSignal" | "triggerEvent", _) => NodeKind::Send { signal: signal() },
        ("acceptSignal" | "acceptEvent", _) => {
            let triggers = element.all("triggers").filter_map(event);
            let mut signals: Vec<_> = triggers.collect();
            signals.extend(signals.is_empty().then(signal));
            NodeKind::Accept { signals }
        }
        ("timeEvent", _) => time_event(name),
        _ => match target.filter(|it| it.class() == "UMLActivity") {
            Some(undrawn) => NodeKind::Call {
                activity: undrawn.line("name"),
            },
            None => NodeKind::Action,
        },
    }
}

fn event(trigger: Object) -> Option<String> {
    non_empty(trigger.line("name")).or_else(|| name_in(trigger, "targetSignal"))
}

fn pin(pin: Object) -> Pin {
    Pin {
        name: given_name(pin)
            .map(|_| pin.line("name"))
            .unwrap_or_default(),
        class: name_in(pin, "type"),
        output: pin.class() == "UMLOutputPin",
        ..Pin::default()
    }
}

/// An edge or a transition, without its ends and its route.
pub(super) fn arrow(element: Object, origin: Origin) -> Arrow {
    // Users who do not model events write the whole label as the name.
    let mut texts: Vec<_> = element.all("triggers").filter_map(event).collect();
    if texts.is_empty() {
        texts.extend(given_name(element).map(|name| name.trim().to_owned()));
    }
    let effects: Vec<_> = element.all("effects").map(|it| it.line("name")).collect();
    Arrow {
        texts,
        guard: element.line("guard"),
        effect: effects.join(", "),
        object_flow: element.class() == "UMLObjectFlow",
        unsupported: match (element.class(), element.text("weight").trim()) {
            ("UMLActivityInterrupt", _) => Some("interrupting edge"),
            ("UMLExceptionHandler", _) => Some("exception handler"),
            (_, "" | "0" | "1") => None,
            _ => Some("edge with a weight"),
        },
        stereotypes: stereotypes(element),
        origin,
        ..Arrow::default()
    }
}
