//! Locations and edges as their author wrote and drew them.

use crate::Position;

/// A point in the coordinates of UPPAAL's editor; `y` grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    /// Rightwards.
    pub x: i32,
    /// Downwards.
    pub y: i32,
}

/// A label of a location or an edge.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// As written, without the comments before and after it; never empty.
    pub text: String,
    /// Its upper left corner, if the file says.
    pub at: Option<Point>,
}

/// How a location is written and drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LocationSource {
    /// Where it is declared.
    pub position: Position,
    /// Its centre, if the file says.
    pub at: Option<Point>,
    /// Its name, unless the file gives it none.
    pub name: Option<Label>,
    /// Its invariant.
    pub invariant: Option<Label>,
}

/// How an edge is written and drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EdgeSource {
    /// Where it is declared.
    pub position: Position,
    /// Its selections.
    pub select: Option<Label>,
    /// Its guard.
    pub guard: Option<Label>,
    /// Its channel with `!` or `?`, or its TChecker event.
    pub synchronisation: Option<Label>,
    /// Its update.
    pub update: Option<Label>,
    /// The corners of its line, from its source on. A branch point counts as one.
    pub nails: Vec<Point>,
}
