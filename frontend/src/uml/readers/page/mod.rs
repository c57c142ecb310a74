//! A page of a graphical editor: shapes, arrows, lanes and texts, each at its place.
//!
//! The reader of each editor says what is on a page. What follows from where things stand, such as
//! a node's lane or the guard beside an arrow, is worked out here, in one way for all of them.

mod activity;
mod machine;
mod names;
mod nearby;
mod size;
mod texts;

pub(super) use names::{Names, is_made_up};
pub(super) use nearby::{Nearby, Routes};
pub(super) use size::{check_layout, check_size, weight};
pub(super) use texts::is_answer;

use crate::layout::Point;
use crate::uml::words::{one_line, take_stereotypes, tidy_lines};
use crate::uml::{Bounds, Geometry, Lane, Node, NodeKind, Note, Origin, Stereotypes};
use crate::{Diagnostic, DiagnosticKind};

/// How many characters of an element's text a message quotes.
const QUOTED: usize = 60;

#[derive(Default)]
pub(super) struct Page {
    /// The name of the activity or state machine.
    pub name: String,
    /// The name of the class that owns it.
    pub context: Option<String>,
    pub origin: Origin,
    pub shapes: Vec<Shape>,
    pub arrows: Vec<Arrow>,
    pub lanes: Vec<(Lane, Bounds)>,
    pub notes: Vec<Text>,
    /// The texts that stand free, as users write guards and questions.
    pub texts: Vec<Text>,
    pub warnings: Vec<Diagnostic>,
}

/// A node or a state. A state is an action, and a pseudostate the control node that looks like it.
pub(super) struct Shape {
    pub node: Node,
    pub bounds: Bounds,
    /// The composite state that holds it, as an index into [`Page::shapes`], and the region there.
    pub parent: Option<(usize, u32)>,
    /// Whether the flow goes on at another connector of the same name.
    pub is_connector: bool,
}

/// An edge or a transition.
#[derive(Default)]
pub(super) struct Arrow {
    /// The source and the target, as indices into [`Page::shapes`]. A loose end has none.
    pub ends: [Option<usize>; 2],
    /// The texts on it, in UML's notation.
    pub texts: Vec<String>,
    /// The guard, if the editor has a field for it.
    pub guard: String,
    /// A transition's effect, if the editor has a field for it.
    pub effect: String,
    pub object_flow: bool,
    /// What the arrow is, if it does more than pass a token on, or if its direction is unclear.
    pub unsupported: Option<&'static str>,
    pub stereotypes: Stereotypes,
    pub route: Vec<Point>,
    pub origin: Origin,
}

/// A note, or a free text.
pub(super) struct Text {
    pub note: Note,
    pub bounds: Bounds,
    /// The shapes that a line ties it to.
    pub anchors: Vec<usize>,
}

impl Shape {
    /// A shape with its text as the user typed it.
    pub fn new(kind: NodeKind, text: &str, bounds: Bounds, origin: Origin) -> Self {
        let mut node = Node::new(kind, "", origin);
        node.name = one_line(&take_stereotypes(text, &mut node.stereotypes));
        Self {
            node,
            bounds,
            parent: None,
            is_connector: false,
        }
    }
}

/// A lane with its title as the user typed it.
pub(super) fn lane(title: &str, bounds: Bounds, origin: Origin) -> (Lane, Bounds) {
    let name = one_line(&take_stereotypes(title, &mut Stereotypes::default()));
    (Lane { name, origin }, bounds)
}

impl Text {
    pub fn new(text: &str, bounds: Bounds, origin: Origin) -> Self {
        let text = tidy_lines(text);
        Self {
            note: Note { text, origin },
            bounds,
            anchors: Vec::new(),
        }
    }
}

impl Page {
    pub fn warn(&mut self, origin: &Origin, message: impl Into<String>) {
        self.warnings.push(warning(origin, message));
    }

    /// Settles what activities and state machines have in common. Afterwards no arrow is loose.
    fn settle(&mut self) -> Result<(), Diagnostic> {
        let texts = || self.notes.iter().chain(&self.texts);
        // Each node gets a copy of its notes.
        let copies = texts().map(|text| text.anchors.len() * weight(&text.note.text));
        check_size(self.arrows.len() + copies.sum::<usize>(), &self.origin)?;
        let areas = (self.shapes.iter().map(|shape| shape.bounds))
            .chain(self.lanes.iter().map(|(_, bounds)| *bounds))
            .chain(texts().map(|text| text.bounds));
        check_layout(
            areas,
            self.arrows.iter().map(|it| it.route.as_slice()),
            &self.origin,
        )?;
        self.drop_unattached_arrows();
        self.place_texts();
        for index in 0..self.arrows.len() {
            self.mark_loose_end(index);
            self.mark_unsupported(index);
        }
        Ok(())
    }

    fn drop_unattached_arrows(&mut self) {
        for arrow in self.arrows.extract_if(.., |arrow| arrow.ends == [None; 2]) {
            let message = "this arrow touches no shape at either end, so it is skipped";
            self.warnings.push(warning(&arrow.origin, message));
        }
    }

    /// A loose arrow may lead anywhere, so it ends on a node that is not understood.
    fn mark_loose_end(&mut self, index: usize) {
        let arrow = &self.arrows[index];
        let (end, point, fault) = match arrow.ends {
            [Some(_), None] => (1, arrow.route.last(), "ends on no shape"),
            [None, Some(_)] => (0, arrow.route.first(), "starts at no shape"),
            _ => return,
        };
        let message = format!("{} {fault}; attach its loose end", self.describe(arrow));
        let (origin, point) = (arrow.origin.clone(), point.copied().unwrap_or_default());
        self.warn(&origin, message);
        self.arrows[index].ends[end] = Some(self.add_doubt("loose arrow", point, origin));
    }

    /// Leads an arrow that is not understood through a node that is not.
    fn mark_unsupported(&mut self, index: usize) {
        let Some(what) = self.arrows[index].unsupported.take() else {
            return;
        };
        let origin = self.arrows[index].origin.clone();
        let arrow = self.describe(&self.arrows[index]);
        let message = format!("{arrow} is not supported ({what}), so results are not certain");
        self.warn(&origin, message);
        let arrow = &mut self.arrows[index];
        let mut route = arrow.route.split_off(arrow.route.len() / 2);
        let sides = arrow.route.last().zip(route.first());
        let between = |(a, b): (&Point, &Point)| Bounds::between(*a, *b).centre();
        let middle = sides.map(between).unwrap_or_default();
        arrow.route.push(middle);
        route.insert(0, middle);
        let doubt = Some(self.add_doubt(what, middle, origin.clone()));
        let target = std::mem::replace(&mut self.arrows[index].ends[1], doubt);
        self.arrows.push(Arrow {
            ends: [doubt, target],
            object_flow: self.arrows[index].object_flow,
            route,
            origin,
            ..Arrow::default()
        });
    }

    fn add_doubt(&mut self, what: &str, point: Point, origin: Origin) -> usize {
        let mut shape = Shape::new(unsupported(what), "", Bounds::at(point), origin);
        shape.node.implicit = true;
        self.shapes.push(shape);
        self.shapes.len() - 1
    }

    /// An arrow as a message names it: by the shapes that it joins.
    pub fn describe(&self, arrow: &Arrow) -> String {
        let mut words = "the arrow".to_owned();
        for (word, end) in ["from", "to"].into_iter().zip(arrow.ends) {
            let title = end.map(|end| quoted(self.shapes[end].node.title()));
            words.extend(title.map(|title| format!(" {word} {title}")));
        }
        words
    }

    /// How many arrows enter each shape, and how many leave it.
    pub fn degrees(&self) -> Vec<Degree> {
        Degree::count(self.shapes.len(), self.arrows.iter().map(|it| it.ends))
    }

    /// The layout, with the shapes in this order. A model that no diagram shows has none.
    fn geometry(&self, order: impl Iterator<Item = usize>) -> Option<Geometry> {
        let is_drawn = self.shapes.iter().any(|shape| shape.bounds.area() > 0.0);
        is_drawn.then(|| Geometry {
            nodes: order.map(|shape| self.shapes[shape].bounds).collect(),
            edges: self.arrows.iter().map(|it| it.route.clone()).collect(),
            lanes: self.lanes.iter().map(|(_, bounds)| *bounds).collect(),
        })
    }
}

/// How many arrows meet a shape.
#[derive(Clone, Copy, Default)]
pub(super) struct Degree {
    pub incoming: usize,
    pub outgoing: usize,
}

impl Degree {
    /// The degree of each of so many shapes, from the source and the target of each arrow.
    pub fn count(shapes: usize, arrows: impl Iterator<Item = [Option<usize>; 2]>) -> Vec<Self> {
        let mut degrees = vec![Self::default(); shapes];
        for [source, target] in arrows {
            source.inspect(|&it| degrees[it].outgoing += 1);
            target.inspect(|&it| degrees[it].incoming += 1);
        }
        degrees
    }

    pub fn is_zero(self) -> bool {
        self.incoming + self.outgoing == 0
    }
}

pub(super) fn unsupported(what: impl Into<String>) -> NodeKind {
    NodeKind::Unsupported { what: what.into() }
}

/// A warning about an element. It ends with the element's id, as a finding does.
pub(super) fn warning(origin: &Origin, message: impl Into<String>) -> Diagnostic {
    let mut message = message.into();
    message.extend(origin.id.as_ref().map(|id| format!(" (id {id})")));
    origin.diagnostic(DiagnosticKind::Warning, message)
}

/// The start of a user's text, for a message.
pub(super) fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(QUOTED).collect();
    let more = if shown.len() < text.len() { "..." } else { "" };
    format!("`{}{more}`", one_line(&shown))
}
