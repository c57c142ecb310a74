//! Draws a graph in the layout that its author gave it in an editor.

use tazo_frontend::uml::{Bounds, Geometry};

use super::caption::Caption;
use super::figure::{Figure, Tag};
use super::graph::{Graph, LANE_HEAD, Node, lane_caption};
use super::shape::{Point, Shape};

/// How much larger a drawing is than in its editor, whose letters are smaller.
const SCALE: f64 = 1.2;

/// Between a caption and its line or its outline.
const GAP: f64 = 6.0;

/// How far along its arrow a caption stands at most, as a guard belongs near its diamond.
const LEAD: f64 = 70.0;

/// The least size of a shape that holds a caption.
const SMALLEST: f64 = 24.0;

/// A graph with more nodes is too large for anyone to read.
const MOST_NODES: usize = 1_500;

/// Without a geometry, the graph is [laid out](Graph::draw).
pub fn draw(graph: Graph, geometry: Option<&Geometry>) -> Option<Figure> {
    let Some(geometry) = geometry else {
        return graph.draw();
    };
    if graph.nodes.len() > MOST_NODES {
        return None;
    }
    let mut figure = Figure::default();
    let mut lanes: Vec<_> = graph.lanes.iter().zip(&geometry.lanes).collect();
    lanes.sort_by(|a, b| b.1.area().total_cmp(&a.1.area()));
    for (title, &bounds) in lanes {
        lane(&mut figure, title, bounds);
    }
    // A large node may hold others, so it lies under the arrows and under smaller nodes.
    let mut nodes: Vec<_> = graph
        .nodes
        .into_iter()
        .zip(geometry.nodes.iter().copied())
        .collect();
    nodes.sort_by(|a, b| b.1.area().total_cmp(&a.1.area()));
    let holds_others = |outer: Bounds| {
        geometry
            .nodes
            .iter()
            .any(|&inner| inner.area() > 0.0 && outer.encloses(inner))
    };
    let (outer, inner): (Vec<_>, Vec<_>) = nodes.into_iter().partition(|it| holds_others(it.1));
    for (it, bounds) in outer {
        let (centre, size) = place(bounds);
        figure.node(it.tag, it.shape, centre, size);
        figure.caption_at(&it.inside, centre - size * 0.5 + Point::new(2.0 * GAP, GAP));
    }
    for (link, route) in graph.links.into_iter().zip(&geometry.edges) {
        let mut route: Vec<_> = route.iter().map(|&it| Point::from(it) * SCALE).collect();
        if route.len() < 2 {
            route = between(geometry.nodes[link.source], geometry.nodes[link.target]);
        }
        figure.arrow(link.tag, &route);
        figure.caption_at(&link.caption, beside_route(&route, &link.caption));
    }
    for (it, bounds) in inner {
        node(&mut figure, it, bounds);
    }
    Some(figure)
}

/// The centre and the size in the figure.
fn place(bounds: Bounds) -> (Point, Point) {
    let size = Point::new(bounds.width(), bounds.height());
    (Point::from(bounds.centre()) * SCALE, size * SCALE)
}

/// A lane's title stands in its upper left corner, where a lane inside it does not cover it.
fn lane(figure: &mut Figure, title: &str, bounds: Bounds) {
    let (centre, size) = place(bounds);
    let (corner, title) = (centre - size * 0.5, lane_caption(title));
    let tag = |class: &str| Tag {
        class: class.to_owned(),
        ..Tag::default()
    };
    figure.node(tag("lane"), Shape::Rectangle, centre, size);
    let head = Point::new(title.width() + 2.0 * GAP, LANE_HEAD);
    figure.node(
        tag("lane head"),
        Shape::Rectangle,
        corner + head * 0.5,
        head,
    );
    figure.caption_around(&title, corner + head * 0.5);
}

fn node(figure: &mut Figure, mut node: Node, bounds: Bounds) {
    let (centre, mut size) = place(bounds);
    if node.shape == Shape::Hexagon {
        node.shape = Shape::Diamond;
    }
    // A point marks an arrow that is not understood.
    if bounds.area() == 0.0 {
        node.shape = Shape::Crossed;
        size = Point::new(SMALLEST, SMALLEST) * 0.5;
    }
    let share = if node.shape == Shape::Diamond {
        0.8
    } else {
        1.0
    };
    let mut inside = node.inside.refilled(size.x * share - GAP);
    if matches!(node.shape, Shape::Diamond | Shape::Crossed) {
        if inside.width() > size.x || inside.height() > size.y * share {
            node.beside.0.splice(..0, node.inside.0);
            inside = Caption::default();
        }
    } else if matches!(node.shape, Shape::Circle | Shape::Bullseye) {
        size = Point::new(1.0, 1.0) * size.x.min(size.y);
    } else if node.shape != Shape::Bar {
        size = Point::new(
            size.x.max(inside.width()).max(SMALLEST),
            size.y.max(inside.height()).max(SMALLEST),
        );
    }
    figure.node(node.tag, node.shape, centre, size);
    figure.caption_around(&inside, centre);
    // Arrows leave at the middle of a side, so the caption stands above that.
    figure.caption_at(
        &node.beside,
        centre + Point::new(size.x / 2.0 + GAP, -node.beside.height() - GAP),
    );
}

/// The route of an arrow that the editor does not draw, as between two connectors. An internal
/// transition is a short line under its state.
fn between(source: Bounds, target: Bounds) -> Vec<Point> {
    let (centre, size) = place(source);
    let below = centre + Point::new(0.0, size.y / 2.0);
    match source == target {
        true => vec![below + Point::new(0.0, SMALLEST), below],
        false => vec![centre, place(target).0],
    }
}

/// The upper left corner of a caption: above a level part of the route, or at the right of another.
fn beside_route(route: &[Point], caption: &Caption) -> Point {
    let length = |ends: &[Point]| (ends[1] - ends[0]).length();
    let mut left = LEAD.min(route.windows(2).map(length).sum::<f64>() / 2.0);
    let holds = |ends: &&[Point]| {
        let holds = left <= length(ends);
        left -= if holds { 0.0 } else { length(ends) };
        holds
    };
    let ends = route.windows(2).find(holds).unwrap_or(&route[..2]);
    let (point, along) = (ends[0].towards(ends[1], left), ends[1] - ends[0]);
    match along.x.abs() > along.y.abs() {
        true => point - Point::new(caption.width() / 2.0, caption.height() + GAP / 2.0),
        false => point + Point::new(GAP, -caption.height() / 2.0),
    }
}
