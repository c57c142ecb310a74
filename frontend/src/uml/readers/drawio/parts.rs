//! Finds the vertices that the eye takes as one: a text on an empty shape, a dot in a ring, a pin
//! on an action, the rows of a class.

use super::drawing::{Drawing, Vertex};
use super::form::Form;
use crate::uml::Bounds;
use crate::uml::readers::page::{Nearby, is_answer};

/// The longest side of a pin, in pixels.
const PIN: f64 = 25.0;

/// The largest ring around a dot, in pixels.
const RING: f64 = 80.0;

/// How far from a lane's edge its title may stand, in pixels.
const HEADER: f64 = 50.0;

impl Drawing<'_> {
    pub fn join_parts(&mut self) {
        self.find_classes();
        let bounds = self.vertices.iter().map(|vertex| vertex.bounds);
        let nearby = Nearby::new(bounds.enumerate());
        for index in 0..self.vertices.len() {
            if self.vertices[index].whole.is_none() {
                self.join_mark(index, &nearby);
            }
        }
        for index in 0..self.vertices.len() {
            self.vertices[index].is_container = self.holds_nodes(index, &nearby);
        }
        let mut texts = Vec::from_iter(
            self.wholes()
                .filter(|it| it.1.form == Form::Text)
                .map(|it| it.0),
        );
        let top = |&text: &usize| self.vertices[text].bounds.centre().y;
        texts.sort_by(|a, b| top(a).total_cmp(&top(b)));
        let titled: Vec<_> = self.vertices.iter().map(|it| !it.text.is_empty()).collect();
        for text in texts {
            self.join_text(text, &nearby, &titled);
        }
    }

    /// A class is a stack of texts and rules under a title, or a box whose label has rules.
    fn find_classes(&mut self) {
        let (mut rows, mut others) = (vec![0; self.vertices.len()], vec![0; self.vertices.len()]);
        for vertex in &self.vertices {
            let is_row = vertex.form == Form::Text || vertex.cell.style.shape() == "line";
            let counts = if is_row { &mut rows } else { &mut others };
            vertex.parent.inspect(|&parent| counts[parent] += 1);
        }
        let has_start = self.vertices.iter().any(|it| it.form == Form::Start);
        let mut has_rows = vec![false; self.vertices.len()];
        for (index, vertex) in self.vertices.iter_mut().enumerate() {
            let style = &vertex.cell.style;
            let is_stack = vertex.form == Form::Lane
                && style.is("childLayout", "stackLayout")
                && rows[index] > 0
                && others[index] == 0;
            if is_stack || vertex.form == Form::Square && vertex.cell.value.contains("<hr") {
                // The UML library's composite state is such a stack, with round corners.
                let is_state = style.is("rounded", "1")
                    && (has_start || style.number("arcSize") >= Some(25.0));
                vertex.form = if is_state { Form::State } else { Form::Class };
                has_rows[index] = true;
            }
        }
        for vertex in &mut self.vertices {
            vertex.whole = vertex.parent.filter(|&parent| has_rows[parent]);
        }
    }

    /// Makes a dot a part of the ring around it, and a small square a part of the action that it
    /// stands on the border of.
    fn join_mark(&mut self, index: usize, nearby: &Nearby) {
        let Vertex {
            form, bounds, text, ..
        } = &self.vertices[index];
        let longest = |bounds: Bounds| bounds.width().max(bounds.height());
        let is_pin = *form == Form::Pin || *form == Form::Square && longest(*bounds) <= PIN;
        let is_dot = form.is_round() && text.is_empty();
        let is_whole = |&other: &usize| {
            let outer = &self.vertices[other];
            let is_ring = outer.form.is_round()
                && longest(outer.bounds) <= RING
                && outer.bounds.encloses(*bounds);
            is_dot && is_ring || is_pin && outer.form.is_box() && longest(outer.bounds) > PIN
        };
        if is_pin || is_dot {
            let around = nearby.within(2.0, *bounds).into_iter().filter(is_whole);
            self.vertices[index].whole = self.smallest(around);
        }
    }

    fn holds_nodes(&self, index: usize, nearby: &Nearby) -> bool {
        let outer = &self.vertices[index];
        let is_held = |other: usize| {
            let inner = &self.vertices[other];
            inner.whole.is_none()
                && inner.form.is_node()
                && !matches!(inner.form, Form::Text | Form::Foreign)
                && outer.bounds.encloses(inner.bounds)
        };
        outer.form != Form::Text && nearby.within(0.0, outer.bounds).into_iter().any(is_held)
    }

    /// Makes a text the label of the shape under it, or the title of a lane that has none.
    fn join_text(&mut self, index: usize, nearby: &Nearby, titled: &[bool]) {
        let Vertex { text, bounds, .. } = &self.vertices[index];
        let centre = bounds.centre();
        let is_under = |&other: &usize| {
            let shape = &self.vertices[other];
            shape.whole.is_none() && !matches!(shape.form, Form::Text | Form::Group | Form::Bar)
        };
        let under = nearby
            .within(0.0, Bounds::at(centre))
            .into_iter()
            .filter(is_under);
        let Some(whole) = self.smallest(under).filter(|_| !is_answer(text)) else {
            return;
        };
        let shape = &self.vertices[whole];
        let (x, y) = (centre.x - shape.bounds.low.x, centre.y - shape.bounds.low.y);
        let is_part = if shape.is_container || matches!(shape.form, Form::Lane | Form::Frame) {
            let from_edge = if shape.cell.style.is("horizontal", "0") {
                x
            } else {
                y
            };
            shape.text.is_empty() && from_edge <= HEADER
        } else if shape.form == Form::Diamond {
            // A guard often lies in a corner of the diamond's bounds.
            let off =
                (x / shape.bounds.width() - 0.5).abs() + (y / shape.bounds.height() - 0.5).abs();
            !titled[whole] && off <= 0.5
        } else {
            true
        };
        if is_part {
            let text = std::mem::take(&mut self.vertices[index].text);
            self.vertices[index].whole = Some(whole);
            let label = &mut self.vertices[whole].text;
            label.extend([
                if label.is_empty() || text.is_empty() {
                    ""
                } else {
                    "\n"
                },
                &text,
            ]);
        }
    }

    pub fn smallest(&self, vertices: impl Iterator<Item = usize>) -> Option<usize> {
        let area = |&vertex: &usize| self.vertices[vertex].bounds.area();
        vertices.min_by(|a, b| area(a).total_cmp(&area(b)))
    }
}
