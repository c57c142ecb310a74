//! Classes and their attributes.

use super::annotations::Annotations;
use super::document::Document;
use super::element::Element;
use super::{objects, tools, value};
use crate::uml::words::{one_line, take_stereotypes};
use crate::uml::{Attribute, Class};

pub(super) fn read<'d>(
    document: &'d Document<'d>,
    annotations: &Annotations<'d>,
    into: &mut Vec<Class>,
) {
    let mut parts = objects::parts(document);
    for element in document.elements().filter(|element| is_class(*element)) {
        let Some(name) = element.name() else { continue };
        if element.owners().any(tools::is_library) {
            continue;
        }
        let parent =
            |link| value::name_of(link, "general").or_else(|| value::name_of(link, "parent"));
        let literals = element.all("ownedLiteral").chain(element.all("literal"));
        into.push(Class {
            name,
            attributes: attributes(element, annotations),
            literals: literals.filter_map(Element::name).collect(),
            parents: element
                .all("generalization")
                .filter_map(parent)
                .map(Into::into)
                .collect(),
            parts: parts.remove(&element.index()).unwrap_or_default(),
            stereotypes: annotations.stereotypes(element),
            origin: element.origin(),
        });
    }
}

fn is_class(element: Element) -> bool {
    match element.kind() {
        "Class" | "AssociationClass" | "Interface" | "Enumeration" | "Signal" => true,
        // Tools write `int` and its kin as data types too.
        "DataType" => element.get("ownedAttribute").is_some(),
        _ => false,
    }
}

/// The name of the class that owns a behaviour.
pub(super) fn context(behaviour: Element) -> Option<String> {
    let owner = behaviour
        .get("context")
        .or_else(|| behaviour.owners().next())?;
    (is_class(owner) || owner.kind() == "Component").then(|| owner.name())?
}

/// The attributes of a class, or the attributes and variables of an activity.
pub(super) fn attributes<'d>(owner: Element<'d>, annotations: &Annotations<'d>) -> Vec<Attribute> {
    let features = owner
        .all("feature")
        .filter(|feature| feature.kind() == "Attribute");
    let all = owner
        .all("ownedAttribute")
        .chain(owner.all("variable"))
        .chain(features);
    all.filter_map(|element| attribute(element, annotations))
        .collect()
}

fn attribute<'d>(element: Element<'d>, annotations: &Annotations<'d>) -> Option<Attribute> {
    let mut stereotypes = annotations.stereotypes(element);
    let name = one_line(&take_stereotypes(&element.name()?, &mut stereotypes));
    let range = || element.get("multiplicity")?.get("range")?.text("upper");
    let upper = value::of(element, "upperValue").or_else(range);
    let default = value::of(element, "defaultValue").or_else(|| value::of(element, "initialValue"));
    Some(Attribute {
        name,
        type_name: value::type_name(element),
        default: default.as_deref().map(one_line),
        many: upper.is_some_and(|upper| !matches!(upper.as_str(), "0" | "1")),
        stereotypes,
        origin: element.origin(),
    })
}
