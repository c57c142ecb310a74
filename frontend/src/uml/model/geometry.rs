//! Where an editor has put the parts of a diagram, in pixels. `y` grows downwards.

use crate::layout::Point;

/// The layout of an activity or a state machine. Each list is in the order of the diagram's own.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Geometry {
    /// The bounds of each node or state.
    pub nodes: Vec<Bounds>,
    /// The points of each edge or transition, from its source to its target. An internal
    /// transition has none.
    pub edges: Vec<Vec<Point>>,
    /// The bounds of each lane.
    pub lanes: Vec<Bounds>,
}

/// An upright rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The upper left corner.
    pub low: Point,
    /// The lower right corner.
    pub high: Point,
}

impl Point {
    /// The point with a file's coordinates, moved to where sums and products stay finite.
    pub(crate) fn bounded(x: f64, y: f64) -> Self {
        const FARTHEST: f64 = 1e7;
        let bounded = |it: f64| {
            if it.is_nan() {
                0.0
            } else {
                it.clamp(-FARTHEST, FARTHEST)
            }
        };
        Self::new(bounded(x), bounded(y))
    }
}

impl Bounds {
    /// The rectangle with this upper left corner and this size.
    pub(crate) fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        let low = Point::bounded(x, y);
        Self {
            low,
            high: Point::bounded(low.x + width.max(0.0), low.y + height.max(0.0)),
        }
    }

    /// The rectangle with this centre and this size.
    pub(crate) fn around(centre: Point, width: f64, height: f64) -> Self {
        let (x, y) = (centre.x - width / 2.0, centre.y - height / 2.0);
        Self::new(x, y, width, height)
    }

    /// The rectangle without an area at a point.
    pub(crate) fn at(point: Point) -> Self {
        Self::around(point, 0.0, 0.0)
    }

    /// The rectangle with these opposite corners.
    pub(crate) fn between(a: Point, b: Point) -> Self {
        Self::at(a).union(Self::at(b))
    }

    /// The extent from left to right.
    pub fn width(self) -> f64 {
        self.high.x - self.low.x
    }

    /// The extent from top to bottom.
    pub fn height(self) -> f64 {
        self.high.y - self.low.y
    }

    /// The width times the height.
    pub fn area(self) -> f64 {
        self.width() * self.height()
    }

    /// The point in the middle.
    pub fn centre(self) -> Point {
        self.point(0.5, 0.5)
    }

    /// The point at these shares of the width and the height.
    pub(crate) fn point(self, across: f64, down: f64) -> Point {
        let (x, y) = (across * self.width(), down * self.height());
        Point::new(self.low.x + x, self.low.y + y)
    }

    /// Whether a point lies inside or on the border.
    pub(crate) fn holds(self, point: Point) -> bool {
        (self.low.x..=self.high.x).contains(&point.x)
            && (self.low.y..=self.high.y).contains(&point.y)
    }

    /// Whether a smaller rectangle lies wholly inside.
    pub fn encloses(self, other: Self) -> bool {
        self.holds(other.low) && self.holds(other.high) && self.area() > other.area()
    }

    /// The room between two rectangles along each axis, or zero where they overlap.
    pub(crate) fn gaps(self, other: Self) -> Point {
        let x = (other.low.x - self.high.x).max(self.low.x - other.high.x);
        let y = (other.low.y - self.high.y).max(self.low.y - other.high.y);
        Point::new(x.max(0.0), y.max(0.0))
    }

    /// The shortest distance between two rectangles.
    pub(crate) fn distance(self, other: Self) -> f64 {
        let Point { x, y } = self.gaps(other);
        (x * x + y * y).sqrt()
    }

    /// The smallest rectangle around both.
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            low: Point::new(self.low.x.min(other.low.x), self.low.y.min(other.low.y)),
            high: Point::new(self.high.x.max(other.high.x), self.high.y.max(other.high.y)),
        }
    }
}
