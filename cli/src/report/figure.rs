//! A finished drawing, as the template turns it into SVG. `y` grows downwards.

use serde::Serialize;

use super::caption::{Caption, LINE_HEIGHT};
use super::shape::{Point, Shape};

const MARGIN: f64 = 14.0;
const TIP_LENGTH: f64 = 9.0;
const TIP_HALF_WIDTH: f64 = 4.0;

/// How far from the right side of its node a badge ends.
const BADGE_INSET: f64 = 4.0;

/// How far before a corner a line starts to turn.
const BEND: f64 = 7.0;

/// Nodes, arrows and lanes, each at its place.
#[derive(Debug, Default, Serialize)]
pub struct Figure {
    /// Left, top, width and height.
    view: [i64; 4],
    parts: Vec<Part>,
    #[serde(skip)]
    corners: Option<(Point, Point)>,
}

/// What the page needs to know of a node or an arrow.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tag {
    /// How the steps of a run refer to it.
    pub id: String,
    /// The element's CSS classes.
    pub class: String,
    /// Shown when the pointer rests on it.
    pub hint: String,
    /// Whether it has a second outline, as an initial location does.
    #[serde(skip)]
    pub doubled: bool,
    /// A few letters on a node's upper right corner.
    #[serde(skip)]
    pub badge: String,
}

/// What lights up together.
#[derive(Debug, Default, Serialize)]
pub struct Part {
    #[serde(flatten)]
    tag: Tag,
    /// SVG path data.
    outline: String,
    /// Path data that is filled with the colour of the outline.
    solid: String,
    texts: Vec<Text>,
}

#[derive(Debug, Serialize)]
struct Text {
    x: i64,
    y: i64,
    class: &'static str,
    centred: bool,
    text: String,
}

impl Figure {
    /// Adds a node.
    pub fn node(&mut self, tag: Tag, shape: Shape, centre: Point, size: Point) {
        self.cover(centre - size * 0.5);
        self.cover(centre + size * 0.5);
        let mut outline = shape.outline(centre, size);
        if tag.doubled {
            outline += &shape.outline(centre, size - Point::new(7.0, 7.0));
        }
        let badge = Caption::default().verbatim("reading", &tag.badge);
        self.parts.push(Part {
            tag,
            outline,
            solid: shape.solid(centre, size),
            texts: Vec::new(),
        });
        let inset = BADGE_INSET + badge.width() / 2.0;
        self.caption_around(
            &badge,
            centre + Point::new(size.x / 2.0 - inset, -size.y / 2.0),
        );
    }

    /// Adds an arrow through some points, with round corners.
    pub fn arrow(&mut self, tag: Tag, points: &[Point]) {
        let mut points = points.to_vec();
        points.dedup_by(|a, b| (*a - *b).length() < 0.5);
        points.iter().for_each(|&point| self.cover(point));
        let mut part = Part {
            tag,
            ..Part::default()
        };
        if let [first, ..] = points[..]
            && let [.., before, end] = points[..]
        {
            part.outline = format!("M{first}");
            for corner in points.windows(3) {
                let near = |to: Point| corner[1].towards(to, BEND.min(corner[1].half_way(to)));
                part.outline += &format!("L{}Q{} {}", near(corner[0]), corner[1], near(corner[2]));
            }
            part.outline += &format!("L{}", end.towards(before, 3.0));
            let base = end.towards(before, TIP_LENGTH);
            let along = (end - base) * (TIP_HALF_WIDTH / TIP_LENGTH);
            let across = Point::new(-along.y, along.x);
            part.solid = format!("M{end}L{}L{}Z", base + across, base - across);
        }
        self.parts.push(part);
    }

    /// Gives the last part a caption, by its upper left corner.
    pub fn caption_at(&mut self, caption: &Caption, corner: Point) {
        self.caption(caption, corner, false);
    }

    /// Gives the last part a caption, by its centre.
    pub fn caption_around(&mut self, caption: &Caption, centre: Point) {
        let size = Point::new(caption.width(), caption.height());
        self.caption(caption, centre - size * 0.5, true);
    }

    fn caption(&mut self, caption: &Caption, corner: Point, centred: bool) {
        if caption.is_empty() {
            return;
        }
        self.cover(corner);
        self.cover(corner + Point::new(caption.width(), caption.height()));
        let x = corner.x + if centred { caption.width() / 2.0 } else { 0.0 };
        let part = self.parts.last_mut().expect("a caption follows its part");
        for (row, (class, text)) in caption.0.iter().enumerate() {
            part.texts.push(Text {
                x: x.round() as i64,
                y: (corner.y + (row as f64 + 0.76) * LINE_HEIGHT).round() as i64,
                class,
                centred,
                text: text.clone(),
            });
        }
    }

    fn cover(&mut self, point: Point) {
        let (low, high) = self.corners.unwrap_or((point, point));
        let low = Point::new(low.x.min(point.x), low.y.min(point.y));
        let high = Point::new(high.x.max(point.x), high.y.max(point.y));
        self.corners = Some((low, high));
        let size = high - low;
        let (width, height) = (size.x + 2.0 * MARGIN, size.y + 2.0 * MARGIN);
        self.view = [low.x - MARGIN, low.y - MARGIN, width, height].map(|it| it.round() as i64);
    }
}
