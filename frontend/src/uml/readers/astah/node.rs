//! What a vertex or a transition of an activity or a state machine is.

use hashbrown::HashMap;

use super::element::{has_tag, name, name_in, stereotypes, typed_name};
use crate::uml::readers::objects::Object;
use crate::uml::readers::page::{Arrow, Shape, unsupported};
use crate::uml::words::{object, time_event};
use crate::uml::{Bounds, NodeKind, Origin, Pin, Stereotypes};

/// The name of each activity that was read, by its graph.
pub(super) type Callees<'a> = HashMap<Object<'a>, String>;

pub(super) fn is_vertex(element: Object) -> bool {
    element.class().to_ascii_lowercase().ends_with("stateimp")
}

/// The pin that an object node is, if it is one.
pub(super) fn pin(element: Object) -> Option<Pin> {
    let output = has_tag(element, "jude.uml.outputpin");
    (output || has_tag(element, "jude.uml.inputpin")).then(|| Pin {
        name: name(element),
        class: class_of(element),
        output,
        ..Pin::default()
    })
}

/// UML 1 puts a class in a state between an object node and its class.
fn class_of(object: Object) -> Option<String> {
    name_in(object.get("type")?, "type")
}

pub(super) fn shape(element: Object, bounds: Bounds, origin: Origin, callees: &Callees) -> Shape {
    let class = element.class();
    // Astah names control nodes itself, and does not show those names.
    let text = match class {
        "UPseudostateImp" | "UFinalStateImp" => "",
        "UActionStateImp" => element
            .get("entry")
            .map_or_else(|| typed_name(element), typed_name),
        _ => typed_name(element),
    };
    let mut shape = Shape::new(NodeKind::Action, text, bounds, origin);
    let node = &mut shape.node;
    node.stereotypes.0.extend(stereotypes(element).0);
    shape.is_connector = node.stereotypes.has("internal_connector");
    node.kind = match class {
        _ if shape.is_connector => NodeKind::Merge,
        _ if node.stereotypes.has("flow_final_node") => NodeKind::FlowFinal,
        "UFinalStateImp" => NodeKind::Final,
        "UPseudostateImp" => match element.get("kind").map_or("", |kind| kind.text("label")) {
            "initial" => NodeKind::Initial,
            "junction" | "choice" | "branch" => NodeKind::Decision,
            "fork" | "join" => NodeKind::Fork,
            other => unsupported(format!("{other} pseudostate")),
        },
        "UActionStateImp" => action(&node.name, &node.stereotypes),
        "USubactivityStateImp" => match element.get("submachine").and_then(|it| callees.get(&it)) {
            Some(activity) => NodeKind::Call {
                activity: activity.clone(),
            },
            None => {
                node.stereotypes.0.push("call".to_owned());
                NodeKind::Action
            }
        },
        "UObjectFlowStateImp" => {
            let (written, mut kind) = object(&node.name);
            if let NodeKind::Object { class, state } = &mut kind {
                *class = class_of(element).or(class.take());
                let mut states = element
                    .get("type")
                    .into_iter()
                    .flat_map(|it| it.all("inStates"));
                *state = states.next().map(name).or(state.take());
                node.name = class
                    .clone()
                    .filter(|_| written.is_empty())
                    .unwrap_or(written);
            }
            kind
        }
        "UCompositeStateImp" | "USimpleStateImp" => NodeKind::Action,
        "USubmachineStateImp" => unsupported("submachine"),
        other => unsupported(other.trim_start_matches('U').trim_end_matches("Imp")),
    };
    shape
}

/// UML 1 has one kind of action state, so stereotypes tell the others.
fn action(name: &str, stereotypes: &Stereotypes) -> NodeKind {
    let is_time = |it: &str| it.contains("time") && it.contains("event");
    if stereotypes.has("signal sending") {
        NodeKind::Send {
            signal: name.to_owned(),
        }
    } else if stereotypes.iter().any(|it| is_time(&it.to_lowercase())) {
        time_event(name)
    } else if stereotypes.has("signal receipt") {
        NodeKind::Accept {
            signals: vec![name.to_owned()],
        }
    } else if stereotypes.has("judgement") {
        // A flowchart's diamond.
        NodeKind::Decision
    } else {
        NodeKind::Action
    }
}

/// A transition, without its ends and its route. Its name only repeats its three parts.
pub(super) fn arrow(element: Object, origin: Origin) -> Arrow {
    let part = |field| element.get(field).map_or("", typed_name).to_owned();
    let (trigger, guard, effect) = (part("trigger"), part("guard"), part("effect"));
    let has_parts = [&trigger, &guard, &effect].iter().any(|it| !it.is_empty());
    let text = if has_parts {
        trigger
    } else {
        typed_name(element).to_owned()
    };
    let is_object = |end| {
        element
            .get(end)
            .is_some_and(|it| it.class() == "UObjectFlowStateImp")
    };
    Arrow {
        texts: Vec::from_iter((!text.is_empty()).then_some(text)),
        guard,
        effect,
        object_flow: is_object("source") || is_object("target"),
        stereotypes: stereotypes(element),
        origin,
        ..Arrow::default()
    }
}
