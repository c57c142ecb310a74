//! What all elements of a model have: a name, stereotypes and tags.

use crate::uml::Stereotypes;
use crate::uml::readers::objects::Object;
use crate::uml::words::{non_empty, one_line};

/// An element's name with its line breaks, as the user typed it.
pub(super) fn typed_name(element: Object<'_>) -> &str {
    element
        .get("name")
        .map_or("", |name| name.text("body").trim())
}

pub(super) fn name(element: Object) -> String {
    one_line(typed_name(element))
}

/// The name of the element that a field refers to.
pub(super) fn name_in(element: Object, field: &str) -> Option<String> {
    non_empty(name(element.get(field)?))
}

pub(super) fn stereotypes(element: Object) -> Stereotypes {
    Stereotypes(element.all("stereotype").map(name).collect())
}

pub(super) fn has_tag(element: Object, tag: &str) -> bool {
    let mut tags = element.all("taggedValue").filter_map(|it| it.get("tag"));
    tags.any(|name| name.text("body") == tag)
}
