//! Finds the shapes and the arrows that lie near a place.

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use tazo_checker::limits::poll;

use crate::layout::Point;
use crate::uml::Bounds;

/// Rectangles, each with an index.
pub(in crate::uml::readers) struct Nearby(RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>);

impl Nearby {
    /// What has neither a place nor a size is near nothing.
    pub fn new(rectangles: impl IntoIterator<Item = (usize, Bounds)>) -> Self {
        let rectangles = rectangles
            .into_iter()
            .filter(|it| it.1 != Bounds::default());
        let entry = |(index, Bounds { low, high })| {
            let rectangle = Rectangle::from_corners([low.x, low.y], [high.x, high.y]);
            GeomWithData::new(rectangle, index)
        };
        Self(RTree::bulk_load(rectangles.map(entry).collect()))
    }

    /// The indices of the rectangles that are at most `reach` from a place along each axis, in
    /// ascending order.
    pub fn within(&self, reach: f64, Bounds { low, high }: Bounds) -> Vec<usize> {
        poll();
        let (low, high) = (
            [low.x - reach, low.y - reach],
            [high.x + reach, high.y + reach],
        );
        let found = (self.0).locate_in_envelope_intersecting(AABB::from_corners(low, high));
        let mut indices: Vec<_> = found.map(|entry| entry.data).collect();
        indices.sort_unstable();
        indices
    }
}

/// The routes of arrows, each with an index.
pub(in crate::uml::readers) struct Routes {
    segments: Vec<(usize, [Point; 2])>,
    nearby: Nearby,
}

impl Routes {
    pub fn new<'a>(routes: impl IntoIterator<Item = (usize, &'a [Point])>) -> Self {
        let cut = |(index, route): (usize, &'a [Point])| {
            route
                .windows(2)
                .map(move |ends| (index, [ends[0], ends[1]]))
        };
        let segments: Vec<_> = routes.into_iter().flat_map(cut).collect();
        let bounds = (segments.iter()).map(|(_, [a, b])| Bounds::between(*a, *b));
        Self {
            nearby: Nearby::new(bounds.enumerate()),
            segments,
        }
    }

    /// Each route that comes within `reach` of a place, with its point that is nearest to the
    /// place's centre.
    pub fn within(&self, reach: f64, place: Bounds) -> Vec<(usize, Point)> {
        let centre = place.centre();
        let nearest = |segment: usize| {
            let (route, ends) = self.segments[segment];
            (route, nearest_on(ends, centre))
        };
        let segments = self.nearby.within(reach, place).into_iter();
        let mut found: Vec<_> = (segments.map(nearest))
            .filter(|&(_, point)| place.distance(Bounds::at(point)) <= reach)
            .collect();
        let away = |point| Bounds::at(centre).distance(Bounds::at(point));
        found.sort_by(|a, b| a.0.cmp(&b.0).then(away(a.1).total_cmp(&away(b.1))));
        found.dedup_by_key(|(route, _)| *route);
        found
    }
}

fn nearest_on([a, b]: [Point; 2], point: Point) -> Point {
    let (x, y) = (b.x - a.x, b.y - a.y);
    let along = (point.x - a.x) * x + (point.y - a.y) * y;
    let share = (along / (x * x + y * y).max(f64::EPSILON)).clamp(0.0, 1.0);
    Point::new(a.x + share * x, a.y + share * y)
}
