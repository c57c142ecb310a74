//! Puts nodes into rows, so that most links point down, and orders each row for few crossings.

use bitvec::bitvec;

use super::graph::{CAPTION_GAP, Graph, Link};
use crate::graph::DepthFirst;

/// A graph that needs more cells than this is not drawn.
const MAX_CELLS: usize = 20_000;

/// How often the rows are sorted, by turns from the top and from the bottom.
const SWEEPS: usize = 8;

/// Rows of cells. Nodes are in the even rows, and captions in the odd ones.
#[derive(Default)]
pub struct Grid {
    /// The first are the nodes.
    pub cells: Vec<Cell>,
    /// Each from left to right.
    pub rows: Vec<Vec<usize>>,
    pub hops: Vec<Hop>,
    /// One for each link.
    pub chains: Vec<Chain>,
}

/// Room in a row, around a vertical axis.
#[derive(Default)]
pub struct Cell {
    pub row: usize,
    pub lane: usize,
    pub left: f64,
    pub right: f64,
    pub height: f64,
    /// The hops that end here from above, and those that go on below.
    pub hops: [Vec<usize>; 2],
}

/// The part of a link between two neighbouring rows.
pub struct Hop {
    /// The upper cell and the lower.
    pub cells: [usize; 2],
    /// Whether the hop should be vertical. A way back stays beside the nodes that it joins.
    pub aligns: bool,
}

/// A link as hops, from the top down. A loop has two, both from its node.
pub struct Chain {
    pub hops: std::ops::Range<usize>,
    /// The cell with its caption.
    pub caption: usize,
}

impl Grid {
    pub fn new(graph: &Graph) -> Option<Self> {
        let levels = levels(graph);
        let span = |link: &Link| 2 * levels[link.source].abs_diff(levels[link.target]).max(1);
        if graph.nodes.len() + graph.links.iter().map(span).sum::<usize>() > MAX_CELLS {
            return None;
        }
        let mut grid = Self::default();
        for (node, level) in graph.nodes.iter().zip(&levels) {
            let (id, size) = (grid.add_cell(2 * level, node.lane), node.size);
            let cell = &mut grid.cells[id];
            cell.left = size.x / 2.0;
            cell.right = match node.beside.x == 0.0 {
                true => cell.left,
                false => cell.left + CAPTION_GAP + node.beside.x,
            };
            cell.height = size.y.max(node.beside.y);
        }
        for link in &graph.links {
            let first = grid.hops.len();
            let caption = grid.add_hops(link.source, link.target);
            let cell = &mut grid.cells[caption];
            if link.caption.x > 0.0 {
                cell.right = CAPTION_GAP + link.caption.x;
            }
            cell.height = link.caption.y;
            if link.source == link.target {
                cell.height = cell.height.max(16.0);
            }
            let hops = first..grid.hops.len();
            grid.chains.push(Chain { hops, caption });
        }
        grid.untangle();
        Some(grid)
    }

    fn add_cell(&mut self, row: usize, lane: usize) -> usize {
        self.rows.resize(self.rows.len().max(row + 1), Vec::new());
        self.rows[row].push(self.cells.len());
        self.cells.push(Cell {
            row,
            lane,
            ..Cell::default()
        });
        self.cells.len() - 1
    }

    fn add_hop(&mut self, upper: usize, lower: usize, aligns: bool) {
        self.cells[upper].hops[1].push(self.hops.len());
        self.cells[lower].hops[0].push(self.hops.len());
        let cells = [upper, lower];
        self.hops.push(Hop { cells, aligns });
    }

    /// Returns the cell for the caption, which is next to the source.
    fn add_hops(&mut self, source: usize, target: usize) -> usize {
        let (from, to) = (self.cells[source].row, self.cells[target].row);
        let lane = self.cells[source].lane;
        if source == target {
            let sides = [(); 2].map(|()| self.add_cell(from + 1, lane));
            sides
                .iter()
                .for_each(|&side| self.add_hop(source, side, false));
            return sides[1];
        }
        let down = from < to;
        let mut cells = vec![if down { source } else { target }];
        cells.extend((from.min(to) + 1..from.max(to)).map(|row| self.add_cell(row, lane)));
        cells.push(if down { target } else { source });
        for pair in cells.windows(2) {
            let between = !pair.contains(&source) && !pair.contains(&target);
            self.add_hop(pair[0], pair[1], down || between);
        }
        cells[if down { 1 } else { cells.len() - 2 }]
    }

    /// Sorts each row by the mean place of its cells' neighbours, and keeps the best order seen.
    fn untangle(&mut self) {
        let mut places = vec![0; self.cells.len()];
        let mut best = (usize::MAX, Vec::new());
        for sweep in 0..SWEEPS {
            let (side, count) = (sweep % 2, self.rows.len());
            for row in (0..count).map(|row| if side == 0 { row } else { count - 1 - row }) {
                let mut order = std::mem::take(&mut self.rows[row]);
                self.sort(&mut order, side, &places);
                for (place, &cell) in order.iter().enumerate() {
                    places[cell] = place;
                }
                self.rows[row] = order;
            }
            let crossings = self.rows.iter().map(|row| self.crossings(row, &places));
            let crossings = crossings.sum();
            if crossings < best.0 {
                best = (crossings, self.rows.clone());
            }
        }
        self.rows = best.1;
    }

    /// A cell without neighbours on that side follows the one before it, so the two sides of a
    /// loop stay together.
    fn sort(&self, row: &mut Vec<usize>, side: usize, places: &[usize]) {
        let mut mean = 0.0;
        let keyed = row.iter().map(|&cell| {
            let hops = &self.cells[cell].hops[side];
            if !hops.is_empty() {
                let neighbours = hops.iter().map(|&hop| places[self.hops[hop].cells[side]]);
                mean = neighbours.sum::<usize>() as f64 / hops.len() as f64;
            }
            (self.cells[cell].lane, mean, cell)
        });
        let mut keyed: Vec<_> = keyed.collect();
        keyed.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        *row = keyed.into_iter().map(|(.., cell)| cell).collect();
    }

    /// In the gap below a row.
    fn crossings(&self, row: &[usize], places: &[usize]) -> usize {
        let mut seen: Vec<usize> = Vec::new();
        let mut crossings = 0;
        for &cell in row {
            let hops = self.cells[cell].hops[1].iter();
            let mut ends: Vec<_> = hops.map(|&hop| places[self.hops[hop].cells[1]]).collect();
            ends.sort_unstable();
            for end in ends {
                let at = seen.partition_point(|&other| other <= end);
                crossings += seen.len() - at;
                seen.insert(at, end);
            }
        }
        crossings
    }
}

/// The length of the longest path to each node, once the links that close a cycle are left out.
fn levels(graph: &Graph) -> Vec<usize> {
    let count = graph.nodes.len();
    let mut successors = vec![Vec::new(); count];
    let mut entered = bitvec![0; count];
    for link in &graph.links {
        successors[link.source].push(link.target);
        entered.set(link.target, true);
    }
    let sources = (0..count).filter(|&node| !entered[node]);
    let starts = graph.roots.iter().copied().chain(sources).chain(0..count);
    let search = DepthFirst::new(count, starts, |node| successors[node].iter().copied());

    // A link closes a cycle if its target finished no sooner than its source.
    let mut levels = vec![0; count];
    let mut done = bitvec![0; count];
    for &node in search.postorder.iter().rev() {
        done.set(node, true);
        for &next in successors[node].iter().filter(|&&next| !done[next]) {
            levels[next] = levels[next].max(levels[node] + 1);
        }
    }
    // What only feeds another node, as an input object does, belongs just above it.
    for node in (0..count).filter(|&node| !entered[node]) {
        let nearest = successors[node].iter().map(|&next| levels[next]).min();
        levels[node] = nearest.map_or(0, |level| level - 1);
    }
    levels
}
