//! Gives a generated model its coordinates in UPPAAL's editor, by the crate's graph layout.

use bitvec::bitvec;

use super::document::{Document, LINE, Template};
use crate::layout::{Graph, Link, Node, Outline, Placement, Point};

/// The width of a character in UPPAAL's editor.
const CHARACTER: f64 = 8.0;

/// No label is given room for more characters in a line than this.
const LONGEST_LINE: usize = 120;

/// The diameter of a location.
const LOCATION: f64 = 28.0;

/// How far from the centre of a location an edge may meet it.
const REACH: f64 = 7.0;

impl Document {
    /// The same model, with a place for each location, label and nail.
    pub fn arranged(mut self) -> Self {
        self.templates.iter_mut().for_each(Template::arrange);
        self
    }
}

impl Template {
    /// If there are too many long edges to route, only the first edge into each location is routed.
    /// A template that is too large even for that gets no coordinates.
    fn arrange(&mut self) {
        let mut routed = Vec::from_iter(0..self.edges.len());
        let placement = self.place(&routed).or_else(|| {
            let mut entered = bitvec![0; self.locations.len()];
            entered.set(self.initial.index(), true);
            routed.retain(|&edge| !entered.replace(self.edges[edge].target.index(), true));
            self.place(&routed)
        });
        let Some(placement) = placement else { return };
        let places = placement.centres.iter().zip(&placement.besides);
        for (location, (centre, beside)) in self.locations.iter_mut().zip(places) {
            (location.at, location.labels_at) = (Some(rounded(centre)), Some(rounded(beside)));
        }
        for edge in &mut self.edges {
            let [a, b] = [edge.source, edge.target].map(|end| placement.centres[end.index()]);
            edge.labels_at = Some(rounded(&Point::new(a.x.midpoint(b.x), a.y.midpoint(b.y))));
        }
        let routes = placement.routes.iter().zip(&placement.captions);
        for (&edge, (route, caption)) in routed.iter().zip(routes) {
            let edge = &mut self.edges[edge];
            edge.nails = route[1..route.len() - 1].iter().map(rounded).collect();
            edge.labels_at = Some(rounded(caption));
        }
    }

    /// The layout of all the locations and of some of the edges.
    fn place(&self, edges: &[usize]) -> Option<Placement> {
        let nodes = self.locations.iter().map(|it| Node {
            size: Point::new(LOCATION, LOCATION),
            outline: Outline::Ellipse,
            reach: REACH,
            beside: size([&it.name, &it.invariant, &it.comment]),
            lane: 0,
        });
        let links = edges.iter().map(|&it| &self.edges[it]).map(|edge| Link {
            source: edge.source.index(),
            target: edge.target.index(),
            caption: size(edge.labels().map(|(_, text)| text)),
        });
        let graph = Graph {
            lanes: Vec::new(),
            nodes: nodes.collect(),
            links: links.collect(),
            roots: vec![self.initial.index()],
        };
        graph.place()
    }
}

/// The room that some labels take, one below the other.
fn size<const N: usize>(labels: [&String; N]) -> Point {
    let lines = labels.iter().flat_map(|text| text.lines());
    let longest = lines.clone().map(|line| line.chars().count()).max();
    Point::new(
        CHARACTER * longest.unwrap_or(0).min(LONGEST_LINE) as f64,
        f64::from(LINE) * lines.count() as f64,
    )
}

fn rounded(point: &Point) -> crate::Point {
    crate::Point {
        x: point.x.round() as i32,
        y: point.y.round() as i32,
    }
}

#[cfg(test)]
mod tests {
    use tazo_checker::network::LocationId;

    use super::super::document::{Edge, Location};
    use super::*;

    fn arranged(count: usize, pairs: impl IntoIterator<Item = (u32, u32)>) -> Template {
        let edge = |(source, target)| Edge {
            source: LocationId(source),
            target: LocationId(target),
            guard: "n > 0".into(),
            ..Edge::default()
        };
        let mut template = Template {
            locations: vec![Location::default(); count],
            edges: pairs.into_iter().map(edge).collect(),
            ..Template::default()
        };
        template.arrange();
        template
    }

    #[test]
    fn no_two_locations_or_labels_coincide() {
        let template = arranged(5, [(0, 1), (1, 2), (1, 2), (1, 3), (2, 3), (3, 0), (3, 3)]);
        let locations = template.locations.iter().map(|it| it.at.unwrap());
        assert!(locations.clone().take(4).is_sorted_by(|a, b| a.y < b.y));
        let labels = template.edges.iter().map(|it| it.labels_at.unwrap());
        let points: Vec<_> = locations.chain(labels).collect();
        for (index, a) in points.iter().enumerate() {
            let is_apart = |b: &crate::Point| (a.y - b.y).abs() >= LINE || (a.x - b.x).abs() >= 40;
            assert!(points[..index].iter().all(is_apart), "{a:?}");
        }
        assert_ne!(template.edges[1].nails, template.edges[2].nails);
        assert!(template.edges[6].nails.len() >= 2);
    }

    #[test]
    fn locations_are_placed_when_there_are_too_many_long_edges_to_route() {
        let template = arranged(300, (1..300).flat_map(|it| [(it - 1, it), (it, 0)]));
        let heights = template.locations.iter().map(|it| it.at.unwrap().y);
        assert!(heights.is_sorted_by(|a, b| a < b));
        assert!(template.edges.iter().all(|it| it.labels_at.is_some()));
    }
}
