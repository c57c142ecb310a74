//! The classes of a project, whether a diagram shows them or not.

use hashbrown::HashMap;

use super::element::{name_in, stereotypes};
use crate::Diagnostic;
use crate::uml::readers::objects::{Object, Objects};
use crate::uml::readers::page::Names;
use crate::uml::words::non_empty;
use crate::uml::{Attribute, Class, Origin};

pub(super) fn read(
    objects: &Objects,
    names: &mut Names,
    into: &mut Vec<Class>,
) -> Result<(), Diagnostic> {
    let is_class = |it: &Object| {
        matches!(
            it.class(),
            "UMLClass" | "UMLInterface" | "UMLEnumeration" | "UMLSignal" | "UMLDataType"
        )
    };
    let mut parts = parts(objects);
    let page = names.page("Classes")?;
    for (index, element) in objects.iter().filter(is_class).enumerate() {
        let origin = page.element(index, element.text("_id"));
        let links = element.all("ownedElements");
        let links = links
            .filter(|it| it.class() == "UMLGeneralization" && it.get("source") == Some(element));
        into.extend(non_empty(element.line("name")).map(|name| {
            Class {
                name,
                attributes: element
                    .all("attributes")
                    .map(|it| attribute(it, &origin))
                    .collect(),
                literals: element.all("literals").map(|it| it.line("name")).collect(),
                parents: links
                    .filter_map(|it| name_in(it, "target"))
                    .map(Into::into)
                    .collect(),
                parts: parts.remove(&element).unwrap_or_default(),
                stereotypes: stereotypes(element),
                origin,
            }
        }));
    }
    Ok(())
}

/// The names of the parts of each whole. The end at the whole is the composite one.
fn parts(objects: &Objects) -> HashMap<Object<'_>, Vec<String>> {
    let mut parts: HashMap<_, Vec<_>> = HashMap::new();
    for association in objects.iter().filter(|it| it.class() == "UMLAssociation") {
        for ends in [["end1", "end2"], ["end2", "end1"]] {
            if let [Some(own), Some(other)] = ends.map(|end| association.get(end))
                && own.text("aggregation") == "composite"
                && let Some(whole) = own.get("reference")
            {
                parts
                    .entry(whole)
                    .or_default()
                    .extend(name_in(other, "reference"));
            }
        }
    }
    parts
}

fn attribute(element: Object, class: &Origin) -> Attribute {
    Attribute {
        name: element.line("name"),
        type_name: name_in(element, "type"),
        default: non_empty(element.line("defaultValue")),
        many: !matches!(
            element.text("multiplicity").trim(),
            "" | "1" | "0..1" | "1..1"
        ),
        stereotypes: stereotypes(element),
        origin: class.clone(),
    }
}
