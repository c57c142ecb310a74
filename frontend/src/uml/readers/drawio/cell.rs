//! The cells of a page, as mxGraph writes them.

use std::borrow::Cow;

use crate::layout::Point;

/// A layer, a vertex or an edge.
#[derive(Default)]
pub(super) struct Cell {
    pub id: String,
    pub parent: String,
    /// The label, which is HTML if the style says so.
    pub value: String,
    pub style: Style,
    pub is_vertex: bool,
    pub is_edge: bool,
    pub is_hidden: bool,
    is_collapsed: bool,
    /// The ids of an edge's source and target.
    pub terminals: [String; 2],
    /// Where an edge's ends are if they are loose. Attached ends keep stale points.
    pub loose_ends: [Option<Point>; 2],
    pub waypoints: Vec<Point>,
    /// The upper left corner, from that of the parent.
    pub corner: Point,
    pub size: Point,
    /// Whether the corner is in shares of the parent's size, to which `offset` is added.
    pub is_relative: bool,
    pub offset: Point,
    /// A coordinate that is no number.
    pub fault: Option<String>,
}

/// A list such as `ellipse;shape=endState;html=1`.
#[derive(Default)]
pub(super) struct Style(String);

/// Collects the cells of a page from its start tags.
#[derive(Default)]
pub(super) struct Cells {
    cells: Vec<Cell>,
    /// The id and the label of the element around the next cell, if that has data of the user's.
    wrapper: Option<(String, String)>,
}

type Attributes<'a> = [(&'a str, Cow<'a, str>)];

impl Cells {
    pub fn open(&mut self, tag: &str, attributes: &Attributes) {
        let text = |key| value(attributes, key).to_owned();
        match tag {
            "object" | "UserObject" => self.wrapper = Some((text("id"), label(attributes))),
            "mxCell" => {
                let (id, label) =
                    (self.wrapper.take()).unwrap_or_else(|| (text("id"), text("value")));
                self.cells.push(Cell {
                    id,
                    value: label,
                    parent: text("parent"),
                    style: Style::new(value(attributes, "style")),
                    is_vertex: value(attributes, "vertex") == "1",
                    is_edge: value(attributes, "edge") == "1",
                    is_hidden: value(attributes, "visible") == "0",
                    is_collapsed: value(attributes, "collapsed") == "1",
                    terminals: [text("source"), text("target")],
                    ..Cell::default()
                });
            }
            _ => {
                if let Some(cell) = self.cells.last_mut() {
                    cell.place(tag, attributes);
                }
            }
        }
    }

    pub fn finish(self) -> Vec<Cell> {
        self.cells
    }
}

impl Cell {
    /// Takes a part of the cell's geometry.
    fn place(&mut self, tag: &str, attributes: &Attributes) {
        match (tag, value(attributes, "as")) {
            ("mxGeometry", _) => {
                self.corner = self.point(attributes, ["x", "y"]);
                self.size = self.point(attributes, ["width", "height"]);
                self.is_relative = value(attributes, "relative") == "1";
            }
            // A folded container has its full size here.
            ("mxRectangle", "alternateBounds") if self.is_collapsed => {
                self.size = self.point(attributes, ["width", "height"]);
            }
            ("mxPoint", role) => {
                let point = self.point(attributes, ["x", "y"]);
                match role {
                    "sourcePoint" => self.loose_ends[0] = Some(point),
                    "targetPoint" => self.loose_ends[1] = Some(point),
                    "offset" => self.offset = point,
                    _ => self.waypoints.push(point),
                }
            }
            _ => {}
        }
    }

    fn point(&mut self, attributes: &Attributes, keys: [&str; 2]) -> Point {
        let [x, y] = keys.map(|key| match value(attributes, key) {
            // draw.io writes `NaN` itself, and reads it as 0.
            "" | "NaN" => 0.0,
            text => text.trim().parse().unwrap_or_else(|_| {
                self.fault = Some(text.to_owned());
                0.0
            }),
        });
        Point::bounded(x, y)
    }
}

impl Style {
    /// Keeps the start of each of the last entries, as a style may hold a whole picture.
    fn new(text: &str) -> Self {
        const ENTRIES: usize = 200;
        const BYTES: usize = 80;
        let entries = text.rsplit(';').take(ENTRIES);
        let mut entries: Vec<_> = entries
            .map(|it| &it[..it.floor_char_boundary(BYTES)])
            .collect();
        entries.reverse();
        Self(entries.join(";"))
    }

    /// The value that the style gives a key last.
    pub fn get(&self, key: &str) -> Option<&str> {
        (self.0.rsplit(';')).find_map(|entry| entry.strip_prefix(key)?.strip_prefix('='))
    }

    pub fn is(&self, key: &str, value: &str) -> bool {
        self.get(key) == Some(value)
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.get(key)?
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite())
    }

    /// The name of the shape, without `mxgraph.`, or else that of the style that has one. A
    /// rectangle has none.
    pub fn shape(&self) -> &str {
        const NAMED: &[&str] = &[
            "edgeLabel",
            "ellipse",
            "group",
            "image",
            "line",
            "rhombus",
            "swimlane",
            "text",
            "triangle",
        ];
        let named = || self.0.rsplit(';').find(|entry| NAMED.contains(entry));
        let shape = self.get("shape").or_else(named).unwrap_or_default();
        shape.strip_prefix("mxgraph.").unwrap_or(shape)
    }
}

fn value<'a>(attributes: &'a Attributes, key: &str) -> &'a str {
    let found = attributes.iter().find(|(name, _)| *name == key);
    found.map_or("", |(_, value)| value)
}

/// The label of a cell with data. If it has placeholders, `%name%` stands for that attribute, once.
fn label(attributes: &Attributes) -> String {
    let mut label = value(attributes, "label").to_owned();
    if value(attributes, "placeholders") == "1" {
        for (key, value) in attributes.iter().filter(|(key, _)| *key != "label") {
            label = label.replacen(&format!("%{key}%"), value, 1);
        }
    }
    label
}
