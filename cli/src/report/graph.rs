//! Draws a graph from top to bottom, with each node in its lane.

use tazo_frontend::layout::{self, Placement};

use super::caption::Caption;
use super::figure::{Figure, Tag};
use super::shape::{Point, Shape};

pub const LANE_HEAD: f64 = 30.0;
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

impl Node {
    fn size(&self) -> Point {
        self.shape.size(&self.inside)
    }
}

impl Graph {
    /// Draws the graph, unless it is too large for anyone to read. The frontend's layout places it.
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
            figure.arrow(
                link.tag,
                &Vec::from_iter(route.iter().copied().map(Point::from)),
            );
            figure.caption_at(&link.caption, corner.into());
        }
        let places = placement.centres.into_iter().zip(placement.besides);
        for (node, (centre, beside)) in self.nodes.into_iter().zip(places) {
            let centre = Point::from(centre);
            figure.node(node.tag.clone(), node.shape, centre, node.size());
            figure.caption_around(&node.inside, centre);
            figure.caption_at(&node.beside, beside.into());
        }
        Some(figure)
    }

    fn place(&self) -> Option<Placement> {
        let size = |caption: &Caption| layout::Point::new(caption.width(), caption.height());
        let node = |node: &Node| layout::Node {
            size: node.size().into(),
            outline: node.shape.silhouette(),
            reach: node.shape.reach(node.size()),
            beside: size(&node.beside),
            lane: node.lane,
        };
        let link = |link: &Link| layout::Link {
            source: link.source,
            target: link.target,
            caption: size(&link.caption),
        };
        let graph = layout::Graph {
            lanes: (self.lanes.iter().map(|title| lane_caption(title).width())).collect(),
            nodes: self.nodes.iter().map(node).collect(),
            links: self.links.iter().map(link).collect(),
            roots: self.roots.clone(),
        };
        graph.place()
    }
}

pub fn lane_caption(title: &str) -> Caption {
    Caption::default().verbatim("name", &tazo_support::text::one_line(title))
}
