//! About where draw.io draws an edge. A file has only the points that the user has moved.

use super::cell::Style;
use crate::layout::Point;
use crate::uml::Bounds;

/// How far an edge with right angles leads out of a shape before it turns back, in pixels.
const JETTY: f64 = 20.0;

/// What an edge starts or ends at.
#[derive(Clone, Copy)]
pub(super) enum Terminal<'a> {
    Shape(Bounds, &'a Style),
    Point(Point),
}

/// Where an edge meets a terminal.
#[derive(Clone, Copy)]
struct Port {
    point: Point,
    /// The unit step out of the shape there. A loose end has none.
    out: Point,
}

/// The points of an edge, from its source to its target.
pub(super) fn route(style: &Style, ends: [Terminal; 2], waypoints: &[Point]) -> Vec<Point> {
    let is_square = style.get("edgeStyle").is_some_and(|it| it != "none");
    let fixed = [
        fixed_port(style, ["exitX", "exitY"], ends[0]),
        fixed_port(style, ["entryX", "entryY"], ends[1]),
    ];
    let area = |end: usize| fixed[end].map_or(ends[end].bounds(), |it| Bounds::at(it.point));
    let gaps = ends[0].bounds().gaps(ends[1].bounds());
    let bends_once = style.is("edgeStyle", "orthogonalEdgeStyle")
        && waypoints.is_empty()
        && gaps.x.min(gaps.y) > JETTY;
    let port = |end: usize, next: Option<&Point>| {
        let (shape, mut towards) = (
            ends[end].bounds(),
            next.map_or(area(1 - end), |&it| Bounds::at(it)),
        );
        // Where there is room, draw.io leaves the source sideways and meets the target upright.
        if bends_once {
            towards = Bounds::at(corner(area(0).centre(), area(1).centre(), true));
        }
        fixed[end].unwrap_or_else(|| floating_port(shape, towards, is_square))
    };
    let (first, last) = (port(0, waypoints.first()), port(1, waypoints.last()));
    if is_square && waypoints.is_empty() {
        return between(first, last);
    }
    let mut route = vec![first.point];
    let mut is_level = first.out.x != 0.0;
    for (index, &point) in waypoints.iter().chain([&last.point]).enumerate() {
        let from = route[route.len() - 1];
        if index == waypoints.len() && last.out != Point::default() {
            is_level = last.out.x == 0.0;
        }
        if is_square && from.x != point.x && from.y != point.y {
            route.push(corner(from, point, is_level));
        } else {
            is_level = from.y != point.y;
        }
        route.push(point);
    }
    route
}

impl Terminal<'_> {
    fn bounds(self) -> Bounds {
        match self {
            Self::Shape(bounds, _) => bounds,
            Self::Point(point) => Bounds::at(point),
        }
    }
}

/// The port that the style names, in shares of the shape. Those of a turned shape are left out.
fn fixed_port(style: &Style, keys: [&str; 2], terminal: Terminal) -> Option<Port> {
    let Terminal::Shape(bounds, shape) = terminal else {
        return None;
    };
    let is_turned = shape.number("rotation").is_some_and(|it| it != 0.0)
        || shape.get("direction").is_some_and(|it| it != "east");
    let [x, y] = keys.map(|key| style.number(key).filter(|_| !is_turned));
    let (x, y) = (x?.clamp(0.0, 1.0), y?.clamp(0.0, 1.0));
    Some(Port {
        point: bounds.point(x, y),
        out: direction(x - 0.5, y - 0.5),
    })
}

/// The port on the side of a shape that faces what comes next.
fn floating_port(shape: Bounds, towards: Bounds, is_square: bool) -> Port {
    let (centre, aim) = (shape.centre(), towards.centre());
    let (x, y) = (aim.x - centre.x, aim.y - centre.y);
    let gaps = shape.gaps(towards);
    let out = direction(gaps.x.copysign(x), gaps.y.copysign(y));
    if shape.area() == 0.0 {
        let out = Point::default();
        return Port { point: centre, out };
    }
    let point = if is_square {
        // A shape that lies straight across is met in a straight line.
        let side = shape.point(0.5 + out.x / 2.0, 0.5 + out.y / 2.0);
        let is_across = |low: f64, high: f64, aim: f64| (low..=high).contains(&aim);
        match out.x == 0.0 {
            true if is_across(shape.low.x, shape.high.x, aim.x) => Point::new(aim.x, side.y),
            false if is_across(shape.low.y, shape.high.y, aim.y) => Point::new(side.x, aim.y),
            _ => side,
        }
    } else {
        let beyond = (x / shape.width()).abs().max((y / shape.height()).abs());
        let share = 0.5 / beyond.max(0.5);
        Point::new(centre.x + share * x, centre.y + share * y)
    };
    Port { point, out }
}

/// The unit step along the axis on which a vector is longer.
fn direction(x: f64, y: f64) -> Point {
    match x.abs() > y.abs() {
        true => Point::new(x.signum(), 0.0),
        false => Point::new(0.0, y.signum()),
    }
}

fn corner(from: Point, to: Point, starts_level: bool) -> Point {
    match starts_level {
        true => Point::new(to.x, from.y),
        false => Point::new(from.x, to.y),
    }
}

/// A route with right angles: one bend between sides that are square to each other, or else two.
fn between(first: Port, last: Port) -> Vec<Point> {
    let (a, b) = (first.point, last.point);
    if (a.x == b.x || a.y == b.y) && (first.out != last.out || first.out == Point::default()) {
        return vec![a, b];
    }
    let leads = if first.out == Point::default() {
        last.out
    } else {
        first.out
    };
    let is_level = leads.x != 0.0;
    if last.out != Point::default() && is_level != (last.out.x != 0.0) {
        return vec![a, corner(a, b, is_level), b];
    }
    let span = Bounds::between(a, b);
    // Between two sides that face the same way, the route leads around.
    let middle = match first.out == last.out {
        true => {
            let side = span.point(0.5 + leads.x / 2.0, 0.5 + leads.y / 2.0);
            Point::new(side.x + JETTY * leads.x, side.y + JETTY * leads.y)
        }
        false => span.centre(),
    };
    vec![
        a,
        corner(a, middle, is_level),
        corner(b, middle, is_level),
        b,
    ]
}
