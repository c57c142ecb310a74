//! Draws a process: as its author did in UPPAAL's editor, or else laid out afresh.

use std::collections::HashSet;

use tazo_checker::network::{EdgeId, LocationId, Process, ProcessId, Urgency};
use tazo_frontend::{EdgeSource, Label, LocationSource, Model};

use super::caption::Caption;
use super::figure::{Figure, Tag};
use super::graph::{Graph, Link, Node};
use super::shape::{Point, Shape};

/// The radius of a location, as in UPPAAL's editor.
const RADIUS: f64 = 13.0;

/// How the steps of a run name a location.
pub fn location_id(name: &str) -> String {
    format!("n{name}")
}

/// How the steps of a run name an edge.
pub fn edge_id(edge: usize) -> String {
    format!("e{edge}")
}

/// Draws a process, unless it has no coordinates and is too large to lay out.
pub fn draw(model: &Model, id: ProcessId) -> Option<Figure> {
    let process = &model.network().processes[id.index()];
    let locations = (0..process.locations.len() as u32).map(LocationId);
    let edges = (0..process.edges.len() as u32).map(EdgeId);
    let automaton = Automaton {
        process,
        locations: locations.map(|it| model.location(id, it)).collect(),
        edges: edges.map(|it| model.edge(id, it)).collect(),
    };
    match automaton.centres() {
        Some(centres) => Some(automaton.as_authored(&centres)),
        None => automaton.graph().draw(),
    }
}

struct Automaton<'a> {
    process: &'a Process,
    locations: Vec<LocationSource>,
    edges: Vec<EdgeSource>,
}

impl Automaton<'_> {
    /// Generated files often give no coordinates, or the same to every location.
    fn centres(&self) -> Option<Vec<Point>> {
        let mut taken = HashSet::new();
        let centres = self.locations.iter().map(|location| location.at);
        let centres = centres.map(|at| at.filter(|at| taken.insert((at.x, at.y))).map(point));
        centres.collect()
    }

    fn as_authored(&self, centres: &[Point]) -> Figure {
        let mut figure = Figure::default();
        for (index, (edge, source)) in self.process.edges.iter().zip(&self.edges).enumerate() {
            let (from, to) = (centres[edge.source.index()], centres[edge.target.index()]);
            let mut route = vec![from];
            route.extend(source.nails.iter().copied().map(point));
            if from == to && source.nails.is_empty() {
                route.extend([-22.0, 22.0].map(|x| from + Point::new(x, -46.0)));
            }
            route.push(to);
            let last = route.len() - 1;
            let middle = (route[last / 2] + route[last / 2 + 1]) * 0.5;
            route[0] = from.towards(route[1], RADIUS);
            route[last] = to.towards(route[last - 1], RADIUS + 1.0);
            figure.arrow(self.edge_tag(index), &route);
            place(&mut figure, edge_labels(source), middle);
        }
        for (index, (source, &centre)) in self.locations.iter().zip(centres).enumerate() {
            let size = Point::new(RADIUS, RADIUS) * 2.0;
            figure.node(self.location_tag(index), Shape::Circle, centre, size);
            if let Some(urgency) = self.urgency(index) {
                let letter = Caption::default().verbatim("mark", &urgency[..1].to_uppercase());
                figure.caption_around(&letter, centre);
            }
            let labels = [("name", &source.name), ("invariant", &source.invariant)];
            place(&mut figure, labels, centre + Point::new(RADIUS, RADIUS));
        }
        figure
    }

    fn graph(&self) -> Graph {
        let node = |(index, source): (usize, &LocationSource)| Node {
            tag: self.location_tag(index),
            shape: Shape::Rounded,
            inside: Caption::default()
                .wrapped("name", &self.process.locations[index].name)
                .wrapped("remark", self.urgency(index).unwrap_or_default())
                .wrapped("invariant", text(&source.invariant)),
            beside: Caption::default(),
            lane: 0,
        };
        let link = |(index, source): (usize, &EdgeSource)| Link {
            tag: self.edge_tag(index),
            source: self.process.edges[index].source.index(),
            target: self.process.edges[index].target.index(),
            caption: (edge_labels(source).into_iter())
                .fold(Caption::default(), |all, (class, it)| {
                    all.wrapped(class, text(it))
                }),
        };
        Graph {
            lanes: Vec::new(),
            nodes: self.locations.iter().enumerate().map(node).collect(),
            links: self.edges.iter().enumerate().map(link).collect(),
            roots: self.process.initial.iter().map(|it| it.index()).collect(),
        }
    }

    fn urgency(&self, location: usize) -> Option<&'static str> {
        match self.process.locations[location].urgency {
            Urgency::Normal => None,
            Urgency::Urgent => Some("urgent"),
            Urgency::Committed => Some("committed"),
        }
    }

    fn location_tag(&self, index: usize) -> Tag {
        let is_initial = self.process.initial.iter().any(|it| it.index() == index);
        let name = &self.process.locations[index].name;
        Tag {
            id: location_id(name),
            class: "node".to_owned(),
            doubled: is_initial,
            hint: format!("{name} ({})", self.locations[index].position),
            ..Tag::default()
        }
    }

    fn edge_tag(&self, index: usize) -> Tag {
        Tag {
            id: edge_id(index),
            class: "edge".to_owned(),
            hint: self.edges[index].position.to_string(),
            ..Tag::default()
        }
    }
}

fn point(at: tazo_frontend::Point) -> Point {
    Point::new(at.x.into(), at.y.into())
}

fn text(label: &Option<Label>) -> &str {
    label.as_ref().map_or("", |label| &label.text)
}

fn edge_labels(edge: &EdgeSource) -> [(&'static str, &Option<Label>); 4] {
    [
        ("select", &edge.select),
        ("guard", &edge.guard),
        ("sync", &edge.synchronisation),
        ("update", &edge.update),
    ]
}

/// Puts labels where the file says, and the others one below the other from `spare` on.
fn place<const N: usize>(
    figure: &mut Figure,
    labels: [(&'static str, &Option<Label>); N],
    spare: Point,
) {
    let mut unplaced = Caption::default();
    for (class, label) in labels {
        match label.as_ref().and_then(|label| label.at) {
            Some(at) => {
                figure.caption_at(&Caption::default().verbatim(class, text(label)), point(at))
            }
            None => unplaced = unplaced.wrapped(class, text(label)),
        }
    }
    figure.caption_at(&unplaced, spare + Point::new(4.0, 2.0));
}
