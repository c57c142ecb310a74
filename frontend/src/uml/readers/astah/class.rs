//! The classes of a project, but for actors and for those of Java, which Astah bundles.

use hashbrown::HashMap;

use super::element::{name, name_in, stereotypes};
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
    let page = names.page("Classes")?;
    let mut classes: Vec<_> = objects.iter().filter(|it| is_class(*it)).collect();
    classes.sort_by_cached_key(|&class| (name(class), class.text("id")));
    let owners: HashMap<_, _> = (classes.iter())
        .flat_map(|&class| class.all("associationEnd").map(move |end| (end, class)))
        .collect();
    for (index, element) in classes.into_iter().enumerate() {
        let origin = page.element(index, element.text("id"));
        let features = element
            .all("structuralFeature")
            .filter(|it| it.class() == "UAttributeImp");
        let mut class = Class {
            name: name(element),
            attributes: features.map(|it| attribute(it, &origin)).collect(),
            parents: (element.all("generalization"))
                .filter_map(|it| name_in(it, "supertype"))
                .map(Into::into)
                .collect(),
            parts: parts(element, &owners),
            stereotypes: stereotypes(element),
            origin,
            ..Class::default()
        };
        if class.stereotypes.has("enumeration") || class.stereotypes.has("enum") {
            class.literals = class.attributes.drain(..).map(|it| it.name).collect();
        }
        into.push(class);
    }
    Ok(())
}

/// The names of the parts of a whole, whose own end of an association is the composite one.
/// `owners` has the class at each end.
fn parts<'a>(whole: Object<'a>, owners: &HashMap<Object<'a>, Object<'a>>) -> Vec<String> {
    let is_composite = |end: &Object| {
        end.get("aggregation")
            .is_some_and(|it| it.text("label") == "composite")
    };
    let other = |own: Object<'a>| {
        own.get("association")?
            .all("connection")
            .find(|&end| end != own)
    };
    let ends = whole
        .all("associationEnd")
        .filter(is_composite)
        .filter_map(other);
    ends.filter_map(|end| owners.get(&end).copied().map(name))
        .collect()
}

fn is_class(element: Object) -> bool {
    let owners = || element.chain(|it| it.get("namespaceOwnership")?.get("namespace"));
    element.class() == "UClassifierImp"
        && owners().next().is_some()
        && !name(element).is_empty()
        && !stereotypes(element).has("actor")
        && !owners().any(|it| it.class() == "UPackageImp" && name(it) == "java")
}

fn attribute(element: Object, class: &Origin) -> Attribute {
    let mut ranges = element
        .get("multiplicity")
        .into_iter()
        .flat_map(|it| it.all("multiplicityRange"));
    // A bound that is not set is -100, and `*` is another negative number.
    let is_many = |range: Object| {
        range
            .number("upper")
            .is_some_and(|it| it != 1.0 && it != -100.0)
    };
    let initial = element.get("initialValue").and_then(|it| it.get("body"));
    Attribute {
        name: name(element),
        type_name: name_in(element, "type"),
        default: initial.and_then(|it| non_empty(it.line("body"))),
        many: ranges.any(is_many),
        stereotypes: stereotypes(element),
        origin: class.clone(),
    }
}
