//! The text of value specifications, types and events.

use super::element::Element;
use super::tools;
use crate::uml::words::one_line;

/// How many specifications may lie within each other. References can make a cycle of them.
const DEPTH: usize = 8;

/// The text of the value specification or constraint that a feature holds.
pub(super) fn of<'d>(owner: Element<'d>, feature: &'d str) -> Option<String> {
    of_feature(owner, feature, DEPTH)
}

pub(super) fn text(specification: Element) -> Option<String> {
    of_element(specification, DEPTH)
}

fn of_feature<'d>(owner: Element<'d>, feature: &'d str, depth: usize) -> Option<String> {
    match owner.get(feature) {
        Some(held) => of_element(held, depth.checked_sub(1)?),
        // StarUML writes the text itself in place of a reference.
        None => owner.text(feature),
    }
}

/// Whether a feature holds a value that is none of the usual ones. A specification without a text
/// is a tool's filler.
pub(super) fn is_unusual<'d>(owner: Element<'d>, feature: &'d str, usual: &[&str]) -> bool {
    let text = match owner.get(feature) {
        Some(held) if held.get("operand").is_some() => return true,
        Some(held) => written(held, DEPTH),
        None => owner.text(feature),
    };
    text.is_some_and(|text| !usual.contains(&text.trim().to_lowercase().as_str()))
}

fn written(element: Element, depth: usize) -> Option<String> {
    let inner = ["specification", "expression", "expr", "script"];
    let is_set = |feature: &&'static str| {
        element.get(feature).is_some() || element.attribute(feature).is_some()
    };
    (["body", "value", "symbol"].iter())
        .find_map(|feature| element.text(feature))
        .or_else(|| of_feature(element, inner.into_iter().find(is_set)?, depth))
        .or_else(|| element.get("instance")?.name())
}

fn of_element(element: Element, depth: usize) -> Option<String> {
    // A literal leaves out its default value.
    written(element, depth)
        .or_else(|| tools::given_name(element))
        .or_else(|| match element.kind() {
            "LiteralBoolean" => Some("false".to_owned()),
            "LiteralInteger" | "LiteralReal" | "LiteralUnlimitedNatural" => Some("0".to_owned()),
            _ => None,
        })
}

/// The name of the element that a feature refers to, which may be in another file.
pub(super) fn name_of<'d>(owner: Element<'d>, feature: &'d str) -> Option<String> {
    let named = owner.get(feature)?;
    named.name().or_else(|| tools::foreign_name(named))
}

pub(super) fn type_name(typed: Element) -> Option<String> {
    name_of(typed, "type").or_else(|| tools::type_named_by(typed.attribute("type")?))
}

/// The events of a transition or an accept action. In UML 1 a trigger is the event itself.
pub(super) fn events(owner: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    owner.all("trigger").map(|trigger| {
        trigger
            .get("event")
            .filter(|event| !event.is_reference())
            .unwrap_or(trigger)
    })
}

/// An event as it is written on a transition.
pub(super) fn event_text(event: Element) -> Option<String> {
    let text = match event.kind() {
        "TimeEvent" => {
            // UML 1 has only relative times, and no flag.
            let is_relative = event.is("isRelative", "true") || event.xmi("type").is_none();
            of(event, "when")
                .map(|when| format!("{} {when}", if is_relative { "after" } else { "at" }))
        }
        "ChangeEvent" => of(event, "changeExpression").map(|condition| format!("when {condition}")),
        _ => name_of(event, "signal").or_else(|| name_of(event, "operation")),
    };
    Some(one_line(&text.or_else(|| tools::given_name(event))?))
}
