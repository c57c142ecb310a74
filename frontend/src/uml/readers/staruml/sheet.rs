//! What one diagram shows of an activity or a state machine.

use hashbrown::{HashMap, HashSet};

use super::element::parts;
use super::node::{self, Callees};
use crate::layout::Point;
use crate::uml::readers::objects::Object;
use crate::uml::readers::page::{Arrow, Page, Text, lane};
use crate::uml::{Bounds, LaneId, Origin};

pub(super) struct Sheet<'a> {
    pub behaviour: Object<'a>,
    /// A behaviour without a diagram is read from its model, whose elements stand in for views.
    pub diagram: Option<Object<'a>>,
    views: Vec<Object<'a>>,
}

fn diagrams(behaviour: Object<'_>) -> impl Iterator<Item = Object<'_>> {
    let is_diagram =
        |it: &Object| matches!(it.class(), "UMLActivityDiagram" | "UMLStatechartDiagram");
    behaviour.all("ownedElements").filter(is_diagram)
}

/// The elements that the diagrams of a behaviour show.
pub(super) fn shown_by(behaviour: Object) -> HashSet<Object> {
    let views = diagrams(behaviour).flat_map(|diagram| diagram.all("ownedViews"));
    views.filter_map(|view| view.get("model")).collect()
}

impl<'a> Sheet<'a> {
    pub fn all_of(behaviour: Object<'a>) -> Vec<Self> {
        let sheet = |diagram: Option<Object<'a>>| Self {
            behaviour,
            diagram,
            views: diagram.map_or_else(|| parts(behaviour), |it| it.all("ownedViews").collect()),
        };
        let mut sheets: Vec<_> = diagrams(behaviour).map(Some).map(sheet).collect();
        sheets.extend(sheets.is_empty().then(|| sheet(None)));
        sheets
    }

    pub fn fill(&self, page: &mut Page, callees: &Callees) {
        // The index of each shape, lane and note on the page, by its element.
        let (mut shapes, mut lanes, mut notes) = (HashMap::new(), HashMap::new(), HashMap::new());
        let elements = self.elements(&page.origin);
        let ends = elements.iter().flat_map(|(element, ..)| {
            ["source", "target"].map(|end| element.get(end).filter(|_| node::is_edge(*element)))
        });
        let ends: HashSet<_> = ends.flatten().filter(|&end| !node::is_pin(end)).collect();
        for (element, view, origin) in elements.iter().cloned() {
            let text = || Text::new(view.text("text"), bounds(view), origin.clone());
            match element.class() {
                "UMLActivityPartition" => {
                    lanes.insert(element, LaneId::new(page.lanes.len()));
                    page.lanes
                        .push(lane(element.text("name"), bounds(view), origin));
                }
                "UMLNoteView" => {
                    notes.insert(element, page.notes.len());
                    page.notes.push(text());
                }
                "UMLTextView" | "UMLTextBoxView" => page.texts.push(text()),
                _ if node::is_node(element) || ends.contains(&element) => {
                    shapes.insert(element, page.shapes.len());
                    page.shapes
                        .push(node::shape(element, bounds(view), origin, callees));
                }
                _ => {}
            }
        }
        for (element, view, origin) in elements {
            if let Some(&shape) = shapes.get(&element) {
                let mut owners = element.chain(|it| it.get("_parent"));
                page.shapes[shape].node.lane = owners.find_map(|it| lanes.get(&it).copied());
                page.shapes[shape].parent = parent_state(element, &shapes);
            } else if node::is_edge(element) {
                page.arrows.push(Arrow {
                    ends: ["source", "target"]
                        .map(|end| shapes.get(&node_at(element.get(end)?)?).copied()),
                    route: route(view),
                    ..node::arrow(element, origin)
                });
            } else if element.class() == "UMLNoteLinkView" {
                for [note, other] in
                    [["head", "tail"], ["tail", "head"]].map(|it| it.map(|end| view.get(end)))
                {
                    let shape = other.and_then(|other| shapes.get(&other.get("model")?));
                    if let Some(&note) = note.and_then(|note| notes.get(&note)) {
                        page.notes[note].anchors.extend(shape);
                    }
                }
            }
        }
    }

    /// Each element once, with its first view and its origin. A note is only a view.
    fn elements(&self, page: &Origin) -> Vec<(Object<'a>, Object<'a>, Origin)> {
        let mut seen = HashSet::new();
        let shown = self
            .views
            .iter()
            .map(|&view| (view.get("model").unwrap_or(view), view));
        let mut shown: Vec<_> = shown.filter(|(element, _)| seen.insert(*element)).collect();
        let is_internal = |it: &Object| {
            node::is_internal(*it)
                && it.get("source").is_some_and(|state| seen.contains(&state))
                && !seen.contains(it)
        };
        if self.behaviour.class() == "UMLStateMachine" {
            shown.extend(
                parts(self.behaviour)
                    .into_iter()
                    .filter(is_internal)
                    .map(|it| (it, it)),
            );
        }
        let place = |(index, (element, view)): (usize, (Object<'a>, _))| {
            (element, view, page.element(index, element.text("_id")))
        };
        shown.into_iter().enumerate().map(place).collect()
    }
}

/// A flow that ends on a pin ends on its action.
fn node_at(end: Object) -> Option<Object> {
    if node::is_pin(end) {
        end.get("_parent")
    } else {
        Some(end)
    }
}

/// The composite state that holds a state, and the index of the region there.
fn parent_state(state: Object, shapes: &HashMap<Object, usize>) -> Option<(usize, u32)> {
    let region = state.get("_parent")?;
    let owner = region.get("_parent")?;
    let parent = *shapes.get(&owner)?;
    Some((
        parent,
        owner.all("regions").position(|it| it == region)? as u32,
    ))
}

fn bounds(view: Object) -> Bounds {
    let [x, y, width, height] =
        ["left", "top", "width", "height"].map(|it| view.number(it).unwrap_or_default());
    Bounds::new(x, y, width, height)
}

/// Reads points such as `344:88;456:88`.
fn route(view: Object) -> Vec<Point> {
    let point = |text: &str| {
        let (x, y) = text.split_once(':')?;
        Some(Point::bounded(x.parse().ok()?, y.parse().ok()?))
    };
    view.text("points").split(';').filter_map(point).collect()
}
