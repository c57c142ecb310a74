//! What all elements of a model have: a name, a stereotype, an owner and parts.

use hashbrown::HashSet;

use crate::uml::Stereotypes;
use crate::uml::readers::objects::Object;
use crate::uml::readers::page::is_made_up;
use crate::uml::words::non_empty;

/// The fields in which a behaviour, a group or a state holds its parts.
const PARTS: &[&str] = &[
    "nodes",
    "edges",
    "groups",
    "subgroups",
    "regions",
    "vertices",
    "transitions",
];

/// The name that a user gave, rather than StarUML: not `DecisionNode2`.
pub(super) fn given_name(element: Object<'_>) -> Option<&str> {
    let (name, class) = (element.text("name"), element.class());
    (!is_made_up(name, &[class.trim_start_matches("UML")])).then_some(name)
}

/// The text of a field that holds either a name or the element with that name.
pub(super) fn name_in(element: Object, field: &str) -> Option<String> {
    non_empty(
        element
            .get(field)
            .map_or_else(|| element.line(field), |it| it.line("name")),
    )
}

pub(super) fn stereotypes(element: Object) -> Stereotypes {
    Stereotypes(name_in(element, "stereotype").into_iter().collect())
}

/// The name of the class that owns a behaviour.
pub(super) fn owner_class(behaviour: Object) -> Option<String> {
    let owner = behaviour
        .get("_parent")
        .filter(|it| it.class() == "UMLClass")?;
    non_empty(owner.line("name"))
}

/// All that a behaviour holds, the outermost first.
pub(super) fn parts(behaviour: Object) -> Vec<Object> {
    let mut found = vec![behaviour];
    let mut seen: HashSet<_> = HashSet::from([behaviour]);
    let mut next = 0;
    while let Some(&owner) = found.get(next) {
        let parts = PARTS.iter().flat_map(|field| owner.all(field));
        found.extend(parts.filter(|&part| seen.insert(part)));
        next += 1;
    }
    found.split_off(1)
}
