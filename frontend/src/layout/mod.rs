//! Places a directed graph from top to bottom, with each node in its lane.
//!
//! The method is Sugiyama's: nodes go into rows, each row gets its columns, and links take
//! right-angled routes through the gaps between rows. A link has a cell of its own in each row that
//! it passes, and one of these holds its caption, so nothing is drawn over anything else.
//!
//! ```
//! use tazo_frontend::layout::{Graph, Link, Node, Point};
//!
//! let node = Node { size: Point::new(60.0, 20.0), ..Node::default() };
//! let link = Link { source: 0, target: 1, caption: Point::default() };
//! let graph = Graph { nodes: vec![node; 2], links: vec![link], ..Graph::default() };
//! let placement = graph.place().unwrap();
//! assert!(placement.centres[0].y < placement.centres[1].y);
//! ```

mod columns;
mod graph;
mod routes;
mod rows;
#[cfg(test)]
mod tests;

pub use graph::{Graph, Link, Node, Outline, Placement, Point};
use rows::Grid;

/// Between the side of a lane and what it holds.
const LANE_PADDING: f64 = 18.0;

impl Graph {
    /// Where everything goes. `None` if the graph is too large for anyone to read, or refers to a
    /// node or a lane that it lacks.
    pub fn place(&self) -> Option<Placement> {
        let lane_count = self.lanes.len().max(1);
        let ends = self
            .links
            .iter()
            .flat_map(|link| [&link.source, &link.target]);
        if ends
            .chain(&self.roots)
            .any(|&node| node >= self.nodes.len())
            || self.nodes.iter().any(|node| node.lane >= lane_count)
        {
            return None;
        }
        let grid = Grid::new(self)?;
        let mut xs = vec![0.0; grid.cells.len()];
        let mut lanes = Vec::new();
        let mut left = 0.0;
        for lane in 0..lane_count {
            let (placed, used) = columns::place(&grid, lane);
            let title = self.lanes.get(lane).copied().unwrap_or_default();
            let width = used.max(title) + 2.0 * LANE_PADDING;
            for (cell, x) in placed {
                xs[cell] = left + (width - used) / 2.0 + x;
            }
            lanes.push((left, left + width));
            left += width;
        }
        Some(routes::route(self, &grid, &xs, lanes))
    }
}
