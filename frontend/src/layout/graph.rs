//! What goes into a layout and what comes out. Only sizes matter here, not texts or styles.

/// Between a caption and the line or node at its left.
pub(super) const CAPTION_GAP: f64 = 7.0;

/// A place or a size, in pixels. `y` grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// Rightwards, or a width.
    pub x: f64,
    /// Downwards, or a height.
    pub y: f64,
}

/// What is to be placed.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// The width of each lane's title. Without any, every node is in lane 0.
    pub lanes: Vec<f64>,
    /// The nodes.
    pub nodes: Vec<Node>,
    /// The arrows between them.
    pub links: Vec<Link>,
    /// The nodes that belong at the top.
    pub roots: Vec<usize>,
}

/// A node of a [`Graph`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    /// The size of its outline.
    pub size: Point,
    /// Where links end.
    pub outline: Outline,
    /// How far from its centre a link may meet its top or bottom.
    pub reach: f64,
    /// The size of the caption at its right, or zero.
    pub beside: Point,
    /// An index into [`Graph::lanes`].
    pub lane: usize,
}

/// The form of a node's top and bottom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outline {
    /// Level.
    #[default]
    Rectangle,
    /// Round.
    Ellipse,
    /// Pointed.
    Diamond,
}

/// An arrow of a [`Graph`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Link {
    /// An index into [`Graph::nodes`].
    pub source: usize,
    /// An index into [`Graph::nodes`].
    pub target: usize,
    /// The size of its caption, or zero.
    pub caption: Point,
}

/// Where the parts of a [`Graph`] are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Placement {
    /// The left and right edge of each lane.
    pub lanes: Vec<(f64, f64)>,
    /// From the top of the first row, at 0, to the bottom of the last.
    pub height: f64,
    /// The centre of each node.
    pub centres: Vec<Point>,
    /// The upper left corner of the caption beside each node.
    pub besides: Vec<Point>,
    /// The points of each link, from the outline of its source to that of its target.
    pub routes: Vec<Vec<Point>>,
    /// The upper left corner of each link's caption.
    pub captions: Vec<Point>,
}

impl Point {
    /// The point with these coordinates.
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The upper left corner of a caption that stands at the right of this point.
    pub(super) fn caption_corner(self, caption: Self) -> Self {
        Self::new(self.x + CAPTION_GAP, self.y - caption.y / 2.0)
    }
}

impl Node {
    /// Half the height of the outline, this far from its centre.
    pub(super) fn half_height(&self, offset: f64) -> f64 {
        let across = (2.0 * offset / self.size.x).abs().min(1.0);
        let share = match self.outline {
            Outline::Rectangle => 1.0,
            Outline::Ellipse => (1.0 - across * across).sqrt(),
            Outline::Diamond => 1.0 - across,
        };
        share * self.size.y / 2.0
    }
}
