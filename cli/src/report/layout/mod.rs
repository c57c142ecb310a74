//! Draws a graph from top to bottom, with each node in its lane.
//!
//! The method is Sugiyama's: nodes go into [`rows`], each row gets its [`columns`], and links take
//! right-angled [`routes`] through the gaps between rows. A link has a cell of its own in each row
//! that it passes, and one of these holds its caption, so nothing is drawn over anything else.

mod columns;
mod routes;
mod rows;
#[cfg(test)]
mod tests;

use super::caption::Caption;
use super::figure::{Figure, Tag};
use super::shape::{Point, Shape};
use rows::Grid;

/// Between a caption and the line or node at its left.
const CAPTION_GAP: f64 = 7.0;

const LANE_HEAD: f64 = 30.0;
const LANE_PADDING: f64 = 18.0;

/// What is to be drawn.
#[derive(Debug, Default)]
pub struct Graph {
    /// The titles of the lanes. Without any, every node is in lane 0.
    pub lanes: Vec<String>,
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// The nodes that belong at the top.
    pub roots: Vec<usize>,
}

#[derive(Debug)]
pub struct Node {
    pub tag: Tag,
    pub shape: Shape,
    pub inside: Caption,
    pub beside: Caption,
    pub lane: usize,
}

#[derive(Debug)]
pub struct Link {
    pub tag: Tag,
    pub source: usize,
    pub target: usize,
    pub caption: Caption,
}

/// Where everything is.
struct Placement {
    /// The left and right edge of each lane.
    lanes: Vec<(f64, f64)>,
    height: f64,
    centres: Vec<Point>,
    routes: Vec<Vec<Point>>,
    /// The upper left corner of each link's caption.
    captions: Vec<Point>,
}

impl Node {
    fn size(&self) -> Point {
        self.shape.size(&self.inside)
    }

    /// From its centre to the upper left corner of what stands beside it.
    fn beside_offset(&self) -> Point {
        let x = self.size().x / 2.0 + CAPTION_GAP;
        Point::new(x, -self.beside.height() / 2.0)
    }
}

impl Graph {
    /// Nothing, if it is too large for anyone to read.
    pub fn draw(self) -> Option<Figure> {
        let placement = self.place()?;
        let mut figure = Figure::default();
        for (title, (left, right)) in self.lanes.iter().zip(placement.lanes) {
            let mut band = |class: &str, top: f64, bottom: f64| {
                let size = Point::new(right - left, bottom - top);
                let centre = Point::new(left, top) + size * 0.5;
                let tag = Tag {
                    class: class.to_owned(),
                    ..Tag::default()
                };
                figure.node(tag, Shape::Rectangle, centre, size);
                centre
            };
            band("lane", -LANE_PADDING, placement.height + LANE_PADDING);
            let centre = band("lane head", -LANE_PADDING - LANE_HEAD, -LANE_PADDING);
            figure.caption_around(&lane_caption(title), centre);
        }
        let routes = placement.routes.iter().zip(placement.captions);
        for (link, (route, corner)) in self.links.into_iter().zip(routes) {
            figure.arrow(link.tag, route);
            figure.caption_at(&link.caption, corner);
        }
        for (node, centre) in self.nodes.into_iter().zip(placement.centres) {
            figure.node(node.tag.clone(), node.shape, centre, node.size());
            figure.caption_around(&node.inside, centre);
            figure.caption_at(&node.beside, centre + node.beside_offset());
        }
        Some(figure)
    }

    fn place(&self) -> Option<Placement> {
        let grid = Grid::new(self)?;
        let mut xs = vec![0.0; grid.cells.len()];
        let mut lanes = Vec::new();
        let mut left = 0.0;
        for lane in 0..self.lanes.len().max(1) {
            let (placed, used) = columns::place(&grid, lane);
            let title = self.lanes.get(lane).map(|title| lane_caption(title));
            let width = used.max(title.unwrap_or_default().width()) + 2.0 * LANE_PADDING;
            for (cell, x) in placed {
                xs[cell] = left + (width - used) / 2.0 + x;
            }
            lanes.push((left, left + width));
            left += width;
        }
        Some(routes::route(self, &grid, &xs, lanes))
    }
}

fn lane_caption(title: &str) -> Caption {
    Caption::default().verbatim("name", &tazo_support::text::one_line(title))
}
