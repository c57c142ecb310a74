//! What a file says of the lives of objects: typed actions on them, and compositions.

use hashbrown::HashMap;

use super::document::Document;
use super::element::Element;
use super::value;
use crate::uml::model::{ObjectAction, ObjectActionKind};

/// What an action's metaclass says that it does to an object.
pub(super) fn action(element: Element) -> Option<ObjectAction> {
    let (kind, pin) = match element.kind() {
        "CreateObjectAction" => (ObjectActionKind::Create, "result"),
        "ReadExtentAction" => (ObjectActionKind::ReadExtent, "result"),
        "DestroyObjectAction" => (ObjectActionKind::Destroy, "target"),
        "ReadStructuralFeatureAction" => (ObjectActionKind::ReadFeature, "object"),
        "AddStructuralFeatureValueAction"
        | "RemoveStructuralFeatureValueAction"
        | "ClearStructuralFeatureAction" => (ObjectActionKind::WriteFeature, "object"),
        _ => return None,
    };
    let owner = || {
        let feature = element.get("structuralFeature")?;
        (feature.feature() == "ownedAttribute").then(|| feature.parent()?.name())?
    };
    let class = value::name_of(element, "classifier")
        .or_else(|| value::type_name(element.get(pin)?))
        .or_else(owner);
    Some(ObjectAction { kind, class })
}

/// The names of the parts of each class, by the index of its element.
pub(super) fn parts(document: &Document) -> HashMap<u32, Vec<String>> {
    let mut parts = HashMap::<_, Vec<_>>::new();
    let is_end = |it: &Element| {
        matches!(it.feature(), "ownedAttribute" | "ownedEnd") || it.kind() == "AssociationEnd"
    };
    let ends = document.elements().filter(is_end);
    for end in ends.filter(|it| it.is("aggregation", "composite")) {
        if let Some((whole, part)) = composition(end) {
            parts.entry(whole.index()).or_default().extend(part.name());
        }
    }
    parts
}

/// The whole and the part, from the end of an association that is marked as composite.
fn composition(end: Element<'_>) -> Option<(Element<'_>, Element<'_>)> {
    let owner = end.owners().next()?;
    let other = |ends| owner.all(ends).find(|it| it.index() != end.index());
    match end.feature() {
        "ownedAttribute" => Some((owner, end.get("type")?)),
        "ownedEnd" => {
            let other = other("memberEnd").or_else(|| other("ownedEnd"))?;
            Some((other.get("type")?, end.get("type")?))
        }
        // UML 1 marks the end of the whole, and UML 2 that of the part.
        _ => Some((
            end.get("participant")?,
            other("connection")?.get("participant")?,
        )),
    }
}
