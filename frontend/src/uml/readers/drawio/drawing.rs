//! The vertices and edges of a page, each at its place on the page.

use hashbrown::HashMap;

use super::cell::{Cell, Style};
use super::form::Form;
use super::label;
use super::route::{self, Terminal};
use crate::input::limits::NESTING;
use crate::layout::Point;
use crate::uml::readers::page::{check_layout, check_size, quoted, warning};
use crate::uml::words::non_empty;
use crate::uml::{Bounds, Origin};
use crate::{Diagnostic, DiagnosticKind};

/// How wide a line without heads must be for it to be a bar, in pixels.
const THICK: f64 = 3.0;

#[derive(Default)]
pub(super) struct Drawing<'a> {
    pub vertices: Vec<Vertex<'a>>,
    pub lines: Vec<Line<'a>>,
    pub warnings: Vec<Diagnostic>,
}

pub(super) struct Vertex<'a> {
    pub cell: &'a Cell,
    pub form: Form,
    pub text: String,
    pub bounds: Bounds,
    pub origin: Origin,
    /// The vertex that is its parent in the file.
    pub parent: Option<usize>,
    /// The vertex that it is only a part of, as a text is of the box under it.
    pub whole: Option<usize>,
    /// Whether other shapes lie inside it.
    pub is_container: bool,
}

/// An edge. Its ends are in the direction of its head, if it has exactly one.
pub(super) struct Line<'a> {
    pub style: &'a Style,
    pub ends: [End; 2],
    pub heads: usize,
    /// Whether the head is at the cell's source.
    pub is_reversed: bool,
    pub texts: Vec<String>,
    /// At least two points.
    pub route: Vec<Point>,
    pub origin: Origin,
}

/// What an end of a line is attached to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Vertex(usize),
    Line(usize),
    Loose,
}

/// Where a cell stands among the others.
#[derive(Clone, Copy, Default)]
struct Placed {
    parent: Option<usize>,
    /// The cells that an edge is attached to.
    terminals: [Option<usize>; 2],
    /// A vertex's bounds on the page. For any other cell, the corner that its points count from.
    bounds: Bounds,
    is_hidden: bool,
}

impl<'a> Drawing<'a> {
    pub fn new(cells: &'a [Cell], page: &Origin) -> Result<Self, Diagnostic> {
        check_size(cells.len(), page)?;
        let origin = |index: usize| page.element(index, &cells[index].id);
        let placed = place(cells, origin)?;
        let mut drawing = Self::default();
        drawing.add_cells(cells, &placed, origin);
        for (index, cell) in cells.iter().enumerate().filter(|(_, cell)| cell.is_hidden) {
            let name = non_empty(label::text(cell));
            let name = name.map_or_else(|| "this cell".to_owned(), |name| quoted(&name));
            let message = format!("{name} is hidden, so it is skipped with all that it holds");
            drawing.warnings.push(warning(&origin(index), message));
        }
        let shapes = drawing.vertices.iter().map(|vertex| vertex.bounds);
        let routes = drawing.lines.iter().map(|line| line.route.as_slice());
        check_layout(shapes, routes, page)?;
        Ok(drawing)
    }

    /// Adds the cells that are shown. The children of an edge are its labels.
    fn add_cells(
        &mut self,
        cells: &'a [Cell],
        placed: &[Placed],
        origin: impl Fn(usize) -> Origin,
    ) {
        let shown = || (0..cells.len()).filter(|&index| !placed[index].is_hidden);
        let edge_around = |index: usize| placed[index].parent.filter(|&it| cells[it].is_edge);
        // What an end is on, if it is attached to each cell.
        let mut ends = vec![End::Loose; cells.len()];
        let mut edges = Vec::new();
        for index in shown().filter(|&index| edge_around(index).is_none()) {
            let (cell, Placed { bounds, .. }) = (&cells[index], placed[index]);
            let bar = bar_drawn_as_line(cell, bounds.low);
            if cell.is_vertex || bar.is_some() {
                ends[index] = End::Vertex(self.vertices.len());
                self.vertices
                    .push(Vertex::new(cell, bounds, bar, origin(index)));
            } else if cell.is_edge {
                ends[index] = End::Line(edges.len());
                edges.push(index);
            }
        }
        let mut labels = vec![Vec::new(); cells.len()];
        for index in shown() {
            if let Some(edge) = edge_around(index).or(cells[index].is_edge.then_some(index)) {
                ends[index] = ends[edge];
                labels[edge].extend(non_empty(label::text(&cells[index])));
            } else if let End::Vertex(vertex) = ends[index]
                && let Some(End::Vertex(parent)) = placed[index].parent.map(|it| ends[it])
            {
                self.vertices[vertex].parent = Some(parent);
            }
        }
        for index in edges {
            let Placed {
                terminals, bounds, ..
            } = placed[index];
            let ends = terminals.map(|cell| cell.map_or(End::Loose, |cell| ends[cell]));
            let mut line = self.line(&cells[index], ends, bounds.low, origin(index));
            line.texts = std::mem::take(&mut labels[index]);
            self.lines.push(line);
        }
    }

    fn line(&self, cell: &'a Cell, ends: [End; 2], corner: Point, origin: Origin) -> Line<'a> {
        let on_page = |point: Point| Point::new(corner.x + point.x, corner.y + point.y);
        let terminal = |end: usize| match ends[end] {
            End::Vertex(vertex) => {
                let Vertex { cell, bounds, .. } = self.vertices[vertex];
                Terminal::Shape(bounds, &cell.style)
            }
            _ => Terminal::Point(on_page(cell.loose_ends[end].unwrap_or_default())),
        };
        let waypoints: Vec<_> = cell.waypoints.iter().copied().map(on_page).collect();
        let [at_start, at_end] = heads(&cell.style);
        let mut line = Line {
            style: &cell.style,
            ends,
            heads: usize::from(at_start) + usize::from(at_end),
            is_reversed: false,
            texts: Vec::new(),
            route: route::route(&cell.style, [terminal(0), terminal(1)], &waypoints),
            origin,
        };
        if at_start && !at_end {
            line.reverse();
        }
        line
    }

    /// The vertex that a vertex is a part of, or else itself.
    pub fn whole(&self, vertex: usize) -> usize {
        let chain = std::iter::successors(Some(vertex), |&it| self.vertices[it].whole);
        chain.take(NESTING.max).last().unwrap_or(vertex)
    }

    /// The vertices that are no part of another, with their indices.
    pub fn wholes(&self) -> impl Iterator<Item = (usize, &Vertex<'a>)> + Clone {
        (self.vertices.iter().enumerate()).filter(|(_, vertex)| vertex.whole.is_none())
    }
}

impl<'a> Vertex<'a> {
    fn new(cell: &'a Cell, bounds: Bounds, bar: Option<Bounds>, origin: Origin) -> Self {
        let text = label::text(cell);
        let turn = cell
            .style
            .number("rotation")
            .unwrap_or_default()
            .rem_euclid(180.0);
        let bounds = match (45.0..135.0).contains(&turn) {
            true => Bounds::around(bounds.centre(), bounds.height(), bounds.width()),
            false => bounds,
        };
        Self {
            cell,
            form: bar.map_or_else(
                || Form::of(&cell.style, bounds, !text.is_empty()),
                |_| Form::Bar,
            ),
            text,
            bounds: bar.unwrap_or(bounds),
            origin,
            parent: None,
            whole: None,
            is_container: false,
        }
    }
}

impl Line<'_> {
    pub fn reverse(&mut self) {
        self.ends.reverse();
        self.route.reverse();
        self.is_reversed ^= true;
    }

    /// The point at the tail, for 0, or at the head.
    pub fn point(&self, end: usize) -> Point {
        self.route[end * (self.route.len() - 1)]
    }
}

/// Whether an edge has a head at its source, and at its target. A dot or a dash is none.
fn heads(style: &Style) -> [bool; 2] {
    let is_head =
        |marker: &str| !matches!(marker, "none" | "" | "oval" | "dash" | "cross" | "circle");
    [("startArrow", "none"), ("endArrow", "classic")]
        .map(|(key, default)| is_head(style.get(key).unwrap_or(default)))
}

/// The bounds of an edge that is a fork or a join: thick, straight, loose and without heads.
fn bar_drawn_as_line(cell: &Cell, corner: Point) -> Option<Bounds> {
    let width = cell.style.number("strokeWidth")?;
    let is_bar = cell.is_edge
        && (THICK..=100.0).contains(&width)
        && heads(&cell.style) == [false; 2]
        && cell.terminals.iter().all(String::is_empty);
    let dot =
        |end: Point| Bounds::around(Point::new(corner.x + end.x, corner.y + end.y), width, width);
    let [start, end] = cell.loose_ends.map(|end| end.filter(|_| is_bar).map(dot));
    Some(start?.union(end?)).filter(|bar| bar.width().min(bar.height()) <= 3.0 * width)
}

/// Adds up the chain of each cell's parents.
fn place(cells: &[Cell], origin: impl Fn(usize) -> Origin) -> Result<Vec<Placed>, Diagnostic> {
    let ids: HashMap<_, _> = (cells.iter().enumerate())
        .filter(|(_, cell)| !cell.id.is_empty())
        .map(|(index, cell)| (cell.id.as_str(), index))
        .collect();
    let parents = Vec::from_iter(cells.iter().map(|it| ids.get(it.parent.as_str()).copied()));
    let mut order = Vec::new();
    for (index, cell) in cells.iter().enumerate() {
        let chain = std::iter::successors(Some(index), |&it| parents[it]);
        let depth = chain.take(NESTING.max + 1).count();
        let fault = if depth > NESTING.max {
            Some((DiagnosticKind::Limit, NESTING.exceeded()))
        } else if !cell.id.is_empty() && ids[cell.id.as_str()] != index {
            let message = format!("a later cell also has the id {}", quoted(&cell.id));
            Some((DiagnosticKind::Invalid, message))
        } else {
            let message = |text| format!("the coordinate {} is no number", quoted(text));
            (cell.fault.as_deref()).map(|text| (DiagnosticKind::Syntax, message(text)))
        };
        if let Some((kind, message)) = fault {
            return Err(origin(index).diagnostic(kind, message));
        }
        order.push((depth, index));
    }
    order.sort_unstable();
    let mut placed = vec![Placed::default(); cells.len()];
    for (_, index) in order {
        let (cell, parent) = (&cells[index], parents[index]);
        let outer = parent.map(|it| placed[it]).unwrap_or_default();
        let (from, step) = match cell.is_relative {
            true => (
                outer.bounds.point(cell.corner.x, cell.corner.y),
                cell.offset,
            ),
            false => (outer.bounds.low, cell.corner),
        };
        let bounds = match cell.is_vertex {
            true => Bounds::new(from.x + step.x, from.y + step.y, cell.size.x, cell.size.y),
            false => Bounds::at(outer.bounds.low),
        };
        placed[index] = Placed {
            parent,
            terminals: cell
                .terminals
                .each_ref()
                .map(|id| ids.get(id.as_str()).copied()),
            bounds,
            is_hidden: cell.is_hidden || outer.is_hidden,
        };
    }
    // draw.io shows no edge of a hidden cell.
    for index in 0..cells.len() {
        let mut terminals = placed[index].terminals.into_iter().flatten();
        placed[index].is_hidden |= terminals.any(|cell| placed[cell].is_hidden);
    }
    Ok(placed)
}
