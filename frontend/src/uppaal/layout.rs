//! Draws a generated template from the top down, in rows.
//!
//! An edge that passes a row gets a place in it, as a location does, so no line crosses a location
//! and each label has a cell of its own.

use super::document::Template;
use crate::Point;

/// The width of a character and the height of a line in UPPAAL's editor.
const CHARACTER: i32 = 8;
const LINE: i32 = 17;

/// The room beside a line or a location, without its text.
const MARGIN: i32 = 51;

/// Of an edge that passes more rows, only the first and the last are drawn with care.
const LONGEST_ROUTE: usize = 200;

/// A location, or a point that an edge passes.
struct Cell {
    row: usize,
    /// The cells above it that it is joined to.
    above: Vec<usize>,
    width: i32,
    x: i32,
}

impl Template {
    /// Places every location and routes every edge.
    pub fn arrange(&mut self) {
        // Locations take the even rows, and the odd ones hold the labels of edges.
        let rows = self.ranks().into_iter().map(|rank| 2 * rank);
        let mut cells: Vec<_> = (rows.zip(&self.locations))
            .map(|(row, it)| Cell::new(row, None, &[&it.name, &it.invariant, &it.comment]))
            .collect();
        let (mut routes, mut lines) = (Vec::new(), 1);
        for edge in &self.edges {
            let texts = [
                &edge.select,
                &edge.guard,
                &edge.synchronisation,
                &edge.update,
                &edge.comment,
            ];
            lines = lines.max(texts.iter().map(|text| text.lines().count()).sum());
            let ends = (edge.source.index(), edge.target.index());
            routes.push(route(&mut cells, ends, &texts));
        }
        place(&mut cells);
        let height = LINE * (lines as i32).clamp(3, 8);
        let at = |cell: usize| Point {
            x: cells[cell].x,
            y: cells[cell].row as i32 * height,
        };
        for (index, location) in self.locations.iter_mut().enumerate() {
            location.at = at(index);
        }
        for (edge, route) in self.edges.iter_mut().zip(routes) {
            edge.nails = route.into_iter().map(at).collect();
            let x = at(edge.source.index()).x;
            if x == at(edge.target.index()).x && edge.nails.iter().all(|nail| nail.x == x) {
                edge.nails.clear();
            }
        }
    }

    /// For each location, the longest way to it that closes no loop.
    fn ranks(&self) -> Vec<usize> {
        let count = self.locations.len();
        let mut successors = vec![Vec::new(); count];
        for edge in &self.edges {
            successors[edge.source.index()].push(edge.target.index());
        }
        let (mut seen, mut finished) = (vec![false; count], Vec::new());
        for root in (self.initial.index()..count).chain(0..count) {
            let mut stack = Vec::new();
            if !std::mem::replace(&mut seen[root], true) {
                stack.push((root, successors[root].iter()));
            }
            while let Some((location, rest)) = stack.last_mut() {
                match rest.find(|&&next| !std::mem::replace(&mut seen[next], true)) {
                    Some(&next) => stack.push((next, successors[next].iter())),
                    None => {
                        finished.push(*location);
                        stack.pop();
                    }
                }
            }
        }
        let (mut ranks, mut done) = (vec![0; count], vec![false; count]);
        for &location in finished.iter().rev() {
            done[location] = true;
            for &next in successors[location].iter().filter(|&&next| !done[next]) {
                ranks[next] = ranks[next].max(ranks[location] + 1);
            }
        }
        ranks
    }
}

impl Cell {
    fn new(row: usize, above: Option<usize>, texts: &[&String]) -> Self {
        let lines = texts.iter().flat_map(|text| text.lines());
        let longest = lines.map(|line| line.chars().count()).max().unwrap_or(0);
        Self {
            row,
            above: Vec::from_iter(above),
            width: MARGIN + CHARACTER * longest.min(120) as i32,
            x: 0,
        }
    }
}

/// Adds the cells that an edge passes, and gives them in its direction.
fn route(cells: &mut Vec<Cell>, (source, target): (usize, usize), texts: &[&String]) -> Vec<usize> {
    let upwards = cells[source].row > cells[target].row;
    let (top, bottom) = if upwards {
        (target, source)
    } else {
        (source, target)
    };
    let (first, last) = (cells[top].row + 1, cells[bottom].row.saturating_sub(1));
    let rows: Vec<_> = match last.checked_sub(first) {
        None => vec![first, first],
        Some(span) if span > LONGEST_ROUTE => vec![first, last],
        Some(_) => (first..=last).collect(),
    };
    let (mut route, mut previous) = (Vec::new(), top);
    for (index, &row) in rows.iter().enumerate() {
        let is_labelled = index == rows.len() / 2;
        let texts = if is_labelled { texts } else { &[] };
        cells.push(Cell::new(row, Some(previous), texts));
        route.push(cells.len() - 1);
        if source != target {
            previous = cells.len() - 1;
        }
    }
    if source != target {
        cells[bottom].above.push(previous);
    }
    if upwards {
        route.reverse();
    }
    route
}

/// Puts each cell below the leftmost that it is joined to, or as near to the right as there is room.
fn place(cells: &mut [Cell]) {
    let mut order: Vec<_> = (0..cells.len()).collect();
    order.sort_by_key(|&cell| cells[cell].row);
    let rows = order.chunk_by(|&a, &b| cells[a].row == cells[b].row);
    for row in rows.map(<[_]>::to_vec).collect::<Vec<_>>() {
        let wish = |cell: usize| cells[cell].above.iter().map(|&above| cells[above].x).min();
        let mut wishes: Vec<_> = (row.into_iter())
            .map(|cell| (wish(cell).unwrap_or(0), cell))
            .collect();
        wishes.sort_unstable();
        let mut free = 0;
        for (wish, cell) in wishes {
            cells[cell].x = wish.max(free);
            free = cells[cell].x.saturating_add(cells[cell].width);
        }
    }
}

#[cfg(test)]
mod tests {
    use tazo_checker::network::LocationId;

    use super::super::document::{Edge, Location};
    use super::*;

    #[test]
    fn no_two_locations_or_bends_coincide() {
        let pairs = [(0, 1), (1, 2), (1, 2), (1, 3), (2, 3), (3, 0), (3, 3)];
        let edge = |(source, target)| Edge {
            source: LocationId(source),
            target: LocationId(target),
            guard: "n > 0".into(),
            ..Edge::default()
        };
        let mut template = Template {
            locations: vec![Location::default(); 5],
            edges: pairs.map(edge).into(),
            ..Template::default()
        };
        template.arrange();
        let locations = template.locations.iter().map(|location| location.at);
        assert!(locations.clone().take(4).is_sorted_by(|a, b| a.y < b.y));
        let nails = template.edges.iter().flat_map(|edge| edge.nails.clone());
        let points: Vec<_> = locations.chain(nails).collect();
        for (index, a) in points.iter().enumerate() {
            let is_apart = |b: &Point| a.y != b.y || (a.x - b.x).abs() >= MARGIN;
            assert!(points[..index].iter().all(is_apart), "{a:?}");
        }
        assert_ne!(template.edges[1].nails, template.edges[2].nails);
        assert_eq!(template.edges[6].nails.len(), 2);
    }
}
