//! What the presentations of one diagram show.

use hashbrown::HashMap;

use super::element::typed_name;
use super::node::{self, Callees};
use crate::layout::Point;
use crate::uml::Bounds;
use crate::uml::readers::objects::Object;
use crate::uml::readers::page::{Arrow, Page, Text, lane};

/// The index of each shape on the page, by its element. A pin has that of its action.
type Shapes<'a> = HashMap<Object<'a>, usize>;

pub(super) fn fill(page: &mut Page, diagram: Object, callees: &Callees) {
    let views: Vec<_> = diagram.all("presentation").collect();
    let whole = page.origin.clone();
    let elements = || {
        views.iter().enumerate().map(|(index, &view)| {
            let element = view.get("model").unwrap_or(view);
            (element, view, whole.element(index, element.text("id")))
        })
    };
    let mut shapes = Shapes::new();
    for (element, view, origin) in elements() {
        if node::is_vertex(element)
            && node::pin(element).is_none()
            && !shapes.contains_key(&element)
        {
            shapes.insert(element, page.shapes.len());
            page.shapes
                .push(node::shape(element, bounds(view), origin, callees));
        }
    }
    for (element, view, origin) in elements() {
        if let Some(pin) = node::pin(element) {
            let action = view
                .all("servers")
                .find_map(|it| shapes.get(&it.get("model")?).copied());
            shapes.extend(action.map(|action| (element, action)));
            action.inspect(|&action| page.shapes[action].node.pins.push(pin));
        } else if let Some(&shape) = shapes.get(&element) {
            page.shapes[shape].parent = parent_state(element, &shapes);
            let internal = |transition| Arrow {
                ends: [Some(shape); 2],
                ..node::arrow(transition, origin.clone())
            };
            page.arrows
                .extend(element.all("internalTransitions").map(internal));
        }
    }
    for (element, view, origin) in elements() {
        match element.class() {
            "UTransitionImp" => page.arrows.push(Arrow {
                ends: ["source", "target"].map(|end| shapes.get(&element.get(end)?).copied()),
                route: view.all("outerPoints").map(point).collect(),
                ..node::arrow(element, origin)
            }),
            // The partition at the top is only the dimension that the lanes divide.
            "UPartitionImp" if element.get("superPartition").is_some() => {
                page.lanes
                    .push(lane(typed_name(element), bounds(view), origin));
            }
            "UCommentImp" => {
                let mut note = Text::new(element.text("body"), bounds(view), origin);
                (note.anchors).extend(
                    element
                        .all("annotatedElement")
                        .filter_map(|it| shapes.get(&it)),
                );
                page.notes.push(note);
            }
            "TextPresentation" => {
                page.texts
                    .push(Text::new(view.text("text"), bounds(view), origin))
            }
            _ => {}
        }
    }
}

/// The composite state that holds a state, and the index of the region there. A region is a
/// composite state too, but no presentation shows it.
fn parent_state(state: Object, shapes: &Shapes) -> Option<(usize, u32)> {
    let container = state.get("container")?;
    let in_region = || {
        let owner = container.get("container")?;
        let parent = *shapes.get(&owner)?;
        Some((
            parent,
            owner.all("subvertex").position(|it| it == container)? as u32,
        ))
    };
    shapes
        .get(&container)
        .map(|&parent| (parent, 0))
        .or_else(in_region)
}

fn point(point: Object) -> Point {
    let [x, y] = ["x", "y"].map(|it| point.number(it).unwrap_or_default());
    Point::bounded(x, y)
}

fn bounds(view: Object) -> Bounds {
    let corner = view.get("location").map(point).unwrap_or_default();
    let [width, height] = ["width", "height"].map(|it| view.number(it).unwrap_or_default());
    Bounds::new(corner.x, corner.y, width, height)
}
