//! A drawing as the page of an activity or a state machine.

use super::drawing::{Drawing, Vertex};
use super::form::Form;
use super::links::Link;
use super::nodes::Habits;
use crate::uml::readers::page::{
    Arrow, Degree, Nearby, Page, Shape, Text, is_answer, lane, quoted,
};
use crate::uml::{Bounds, NodeKind};

/// What a vertex has become on the page, with its index there.
#[derive(Clone, Copy)]
enum Role {
    Shape(usize),
    Note(usize),
    Text(usize),
    Nothing,
}

/// How many arrows meet each vertex. A line without a head ties a text or a note, and is none.
pub(super) fn degrees(drawing: &Drawing, links: &[Link]) -> Vec<Degree> {
    let flows = links.iter().filter(|link| is_flow(drawing, link));
    Degree::count(drawing.vertices.len(), flows.map(|link| link.ends))
}

fn is_flow(drawing: &Drawing, link: &Link) -> bool {
    let forms = link.ends.map(|end| end.map(|it| drawing.vertices[it].form));
    let is_shape = |form: &Option<Form>| form.is_some_and(|it| it != Form::Text);
    forms.iter().flatten().all(|form| form.is_node())
        && (link.heads > 0 || forms.iter().all(is_shape))
}

pub(super) fn fill(page: &mut Page, drawing: &Drawing, links: &[Link], is_machine: bool) {
    let degrees = degrees(drawing, links);
    let habits = Habits::new(drawing, &degrees, is_machine);
    let joined = drawing.wholes().filter(|it| !degrees[it.0].is_zero());
    let extent = joined.map(|it| it.1.bounds).reduce(Bounds::union);
    let mut roles = vec![Role::Nothing; drawing.vertices.len()];
    for (index, vertex) in drawing.wholes() {
        // A titled box around a part of the diagram is a lane, and a dashed one a region.
        let is_lane = vertex.form == Form::Lane
            || vertex.form == Form::Square
                && vertex.is_container
                && !vertex.text.is_empty()
                && !vertex.cell.style.is("dashed", "1")
                && extent.is_some_and(|all| !vertex.bounds.encloses(all));
        let degree = degrees[index];
        if is_lane && degree.is_zero() {
            page.lanes
                .push(lane(&vertex.text, vertex.bounds, vertex.origin.clone()));
        } else {
            roles[index] = add_vertex(page, vertex, degree, &habits);
        }
    }
    for link in links {
        match is_flow(drawing, link) {
            true => add_arrow(page, drawing, link, &roles),
            false => add_anchor(page, drawing, link, &roles),
        }
    }
    name_branches(page, drawing, &roles);
    if is_machine {
        nest_states(&mut page.shapes);
    }
}

fn add_vertex(page: &mut Page, vertex: &Vertex, degree: Degree, habits: &Habits) -> Role {
    let text = || Text::new(&vertex.text, vertex.bounds, vertex.origin.clone());
    let is_alone = degree.is_zero();
    if vertex.form == Form::Note {
        page.notes.push(text());
        return Role::Note(page.notes.len() - 1);
    } else if vertex.form == Form::Text && is_alone {
        page.texts.push(text());
        return Role::Text(page.texts.len() - 1);
    } else if is_alone && (vertex.is_container || !vertex.form.is_node() || vertex.text.is_empty())
    {
        return Role::Nothing;
    } else if is_alone {
        let name = quoted(&vertex.text);
        if !habits.is_step(vertex) {
            page.warn(
                &vertex.origin,
                format!("no arrow meets {name}, so it is skipped"),
            );
            return Role::Nothing;
        }
        page.warn(&vertex.origin, format!("no arrow meets {name}"));
    }
    page.shapes.push(habits.shape(vertex, degree));
    Role::Shape(page.shapes.len() - 1)
}

fn add_arrow(page: &mut Page, drawing: &Drawing, link: &Link, roles: &[Role]) {
    let lines = || link.lines.iter().map(|&line| &drawing.lines[line]);
    let first = &drawing.lines[link.lines[0]];
    let shape = |end: Option<usize>| match roles[end?] {
        Role::Shape(shape) => Some(shape),
        _ => None,
    };
    let texts: Vec<_> = lines().flat_map(|line| line.texts.clone()).collect();
    let [left, entered] = link.trunks.map(|it| it.map(|line| &drawing.lines[line]));
    let is_to_bar = link.ends[1].is_some_and(|it| drawing.vertices[it].form == Form::Bar);
    let arrow = Arrow {
        ends: link.ends.map(shape),
        unsupported: match link.heads {
            0 => Some("line without a head"),
            1 if first.style.shape() == "lean_mapping.electronic_info_flow_edge" => {
                Some("interrupting edge")
            }
            1 if entered.is_some() && is_to_bar => {
                Some("arrow that may merge with another, or join it")
            }
            1 if texts.is_empty() && left.is_some_and(|it| !it.texts.is_empty()) => {
                Some("arrow that may share another's text")
            }
            1 => None,
            _ => Some("arrow with two heads"),
        },
        texts,
        route: lines().flat_map(|line| line.route.clone()).collect(),
        origin: first.origin.clone(),
        ..Arrow::default()
    };
    // A click on a shape's handle makes such a loop, which can hardly be seen.
    let is_stray = matches!(arrow.ends, [Some(source), Some(target)] if source == target
        && page.shapes[source].node.kind != NodeKind::Action)
        && arrow.texts.is_empty();
    if is_stray {
        let message = format!(
            "{} is a loop without a text, so it is skipped",
            page.describe(&arrow)
        );
        page.warn(&arrow.origin, message);
    } else {
        page.arrows.push(arrow);
    }
}

/// Ties a note or a text to the shape at the other end of a line.
fn add_anchor(page: &mut Page, drawing: &Drawing, link: &Link, roles: &[Role]) {
    match link.ends.map(|end| end.map(|vertex| roles[vertex])) {
        [Some(Role::Note(note)), Some(Role::Shape(shape))]
        | [Some(Role::Shape(shape)), Some(Role::Note(note))] => {
            page.notes[note].anchors.push(shape)
        }
        [Some(Role::Text(text)), Some(Role::Shape(shape))]
        | [Some(Role::Shape(shape)), Some(Role::Text(text))] => {
            page.texts[text].anchors.push(shape)
        }
        [Some(Role::Shape(shape)), _] | [_, Some(Role::Shape(shape))] => {
            let name = quoted(page.shapes[shape].node.title());
            let message = format!("the line at {name} leads to no other node, so it is skipped");
            page.warn(&drawing.lines[link.lines[0]].origin, message);
        }
        _ => {}
    }
}

/// A text that one arrow leads into and another out of is the guard of the first, if it reads as
/// one or follows a diamond.
fn name_branches(page: &mut Page, drawing: &Drawing, roles: &[Role]) {
    let mut is_text = vec![false; page.shapes.len()];
    for (vertex, role) in drawing.vertices.iter().zip(roles) {
        if let (Form::Text, Role::Shape(shape)) = (vertex.form, role) {
            is_text[*shape] = true;
        }
    }
    let degrees = page.degrees();
    for arrow in &mut page.arrows {
        if let [Some(source), Some(text)] = arrow.ends
            && is_text[text]
            && (degrees[text].incoming, degrees[text].outgoing) == (1, 1)
            && arrow.texts.is_empty()
            && (page.shapes[source].node.kind == NodeKind::Decision
                || is_answer(&page.shapes[text].node.name))
        {
            let node = &mut page.shapes[text].node;
            arrow.texts.push(std::mem::take(&mut node.name));
            (node.kind, node.implicit) = (NodeKind::Merge, true);
        }
    }
}

/// Puts each state in the smallest that lies around it.
fn nest_states(shapes: &mut [Shape]) {
    let bounds: Vec<_> = shapes.iter().map(|shape| shape.bounds).collect();
    let nearby = Nearby::new(bounds.iter().copied().enumerate());
    for shape in shapes {
        let around = nearby.within(0.0, shape.bounds).into_iter();
        let around = around.filter(|&other| bounds[other].encloses(shape.bounds));
        let smallest = around.min_by(|&a, &b| bounds[a].area().total_cmp(&bounds[b].area()));
        shape.parent = smallest.map(|parent| (parent, 0));
    }
}
