//! Locations and edges as their author wrote and drew them.

use tazo_checker::network::{EdgeId, LocationId, ProcessId, Site};

use crate::syntax::Dialect;
use crate::syntax::template::{self, Node, Point, Template};
use crate::{Model, Position};

/// A label of a location or an edge.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// The text as written, without the comments before and after it; never empty.
    pub text: String,
    /// The label's upper left corner, if the file says.
    pub at: Option<Point>,
}

/// How a location is written and drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LocationSource {
    /// Where the location is declared.
    pub position: Position,
    /// The location's centre, if the file says.
    pub at: Option<Point>,
    /// The location's name, unless the file gives it none.
    pub name: Option<Label>,
    /// The location's invariant.
    pub invariant: Option<Label>,
}

/// How an edge is written and drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EdgeSource {
    /// Where the edge is declared.
    pub position: Position,
    /// The edge's selections.
    pub select: Option<Label>,
    /// The edge's guard.
    pub guard: Option<Label>,
    /// The edge's channel with `!` or `?`, or its TChecker event.
    pub synchronisation: Option<Label>,
    /// The edge's update.
    pub update: Option<Label>,
    /// The corners of its line, from its source on. A branch point counts as one.
    pub nails: Vec<Point>,
}

impl Model {
    fn syntax(&self, process: ProcessId) -> &Template {
        &self.lowerer.members[process.index()].template
    }

    /// The name of the template that a process of the network was made from.
    pub fn template(&self, process: ProcessId) -> &str {
        &self.lowerer.texts.names[self.syntax(process).name.name]
    }

    /// How a location of the network is written and drawn.
    pub fn location(&self, process: ProcessId, location: LocationId) -> LocationSource {
        let location = &self.syntax(process).locations[location.index()];
        LocationSource {
            position: self.position(location.site),
            at: location.at,
            name: self.label(&location.label, ""),
            invariant: self.label(&location.invariant, " && "),
        }
    }

    /// How an edge of the network is written and drawn. One through a branch point has the labels
    /// of all its parts.
    pub fn edge(&self, process: ProcessId, edge: EdgeId) -> EdgeSource {
        let template = self.syntax(process);
        let edge = &template.edges[edge.index()];
        let path = || template.path(edge);
        let mut nails = Vec::new();
        for part in path() {
            nails.extend(&part.nails);
            if let Node::BranchPoint(point) = part.target {
                nails.extend(template.branch_points[point]);
            }
        }
        let separator = if self.lowerer.dialect == Dialect::TChecker {
            "; "
        } else {
            ", "
        };
        EdgeSource {
            position: self.position(template.transitions[edge.transitions[0]].site),
            select: self.label(path().flat_map(|part| &part.select), ", "),
            guard: self.label(path().flat_map(|part| &part.guard), " && "),
            synchronisation: self.label(path().flat_map(|part| &part.synchronisation), ""),
            update: self.label(path().flat_map(|part| &part.update), separator),
            nails,
        }
    }

    fn position(&self, site: Site) -> Position {
        let position = self.lowerer.texts.sites.position(site);
        position.expect("every location and edge has a site")
    }

    /// Several labels joined into one, which is drawn where the first is.
    fn label<'a, T: 'a>(
        &self,
        parts: impl IntoIterator<Item = &'a template::Label<T>>,
        separator: &str,
    ) -> Option<Label> {
        let mut parts = parts.into_iter().peekable();
        let at = parts.peek()?.at;
        let texts: Vec<String> = parts
            .map(|part| self.lowerer.texts.sites.text(part.site))
            .collect();
        let text = texts.join(separator);
        Some(Label { text, at })
    }
}
