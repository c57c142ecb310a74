//! Runs in a diagram's words. The fields are the JSON form; `Display` is the text.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;
use tazo_checker::network::{LocationId, ProcessId};
use tazo_frontend::Model;
use tazo_frontend::uml::{Diagrams, EdgeId, NodeId, Origin, Visit};
use tazo_support::text::{self, Table};

use super::exact::Exact;
use super::moment::{Moment, RunView, Timing};

/// Of a longer run, text shows only the two ends.
const ROWS: usize = 1_000;

/// A node, and where it is written.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NodeView {
    /// The file's name as it was given.
    pub file: String,
    /// The page or diagram that shows the node, in the file of a graphical editor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<String>,
    /// The line, from 1. On a page it is the node's number there.
    pub line: u32,
    /// The node's id in XMI, or in the file of a graphical editor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The name of the node's activity.
    pub activity: String,
    /// The node's text, or else its kind.
    pub node: String,
}

/// A run of activities.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PathView {
    /// The steps, in order.
    pub steps: Vec<VisitView>,
}

/// A token enters a node, or something happens to it there.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct VisitView {
    /// The time since the start, unless the activities have no time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Exact>,
    /// The node.
    #[serde(flatten)]
    pub at: NodeView,
    /// The text on the edge that the token came by.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub edge: String,
    /// What happens to the token at the node.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub event: String,
    /// The clocks, variables or objects that the step concerns, with their values.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub values: IndexMap<String, String>,
    /// The activity's index in the diagrams, the node, and the edge that the token came by.
    #[serde(skip)]
    pub ids: (usize, NodeId, Option<EdgeId>),
}

impl NodeView {
    /// Where the node is, as its [`Origin`] prints it.
    pub fn origin(&self) -> String {
        let mut origin = Origin::default();
        origin.file = self.file.as_str().into();
        (origin.page, origin.line) = (self.page.as_deref().map(Into::into), self.line);
        origin.to_string()
    }

    /// A location of automata, as a node of its process.
    pub fn of_location(model: &Model, process: ProcessId, location: LocationId) -> Self {
        let position = model.location(process, location).position;
        let process = &model.network().processes[process.index()];
        Self {
            file: position.file,
            page: None,
            line: position.line,
            id: None,
            activity: process.name.clone(),
            node: process.locations[location.index()].name.clone(),
        }
    }

    /// A node of the activity with this index.
    pub fn new(diagrams: &Diagrams, activity: usize, node: NodeId) -> Self {
        let activity = &diagrams.activities[activity];
        let origin = &activity[node].origin;
        Self {
            file: origin.file.to_string(),
            page: origin.page.as_deref().map(str::to_owned),
            line: origin.line,
            id: origin.id.as_deref().map(str::to_owned),
            activity: activity.name.clone(),
            node: activity[node].title().to_owned(),
        }
    }
}

impl PathView {
    /// Leaves out the nodes that the notation only implies, unless there is something to tell.
    pub fn new(diagrams: &Diagrams, visits: &[Visit]) -> Self {
        let view = |visit: &Visit| {
            let view = VisitView::new(diagrams, visit);
            let silent = view.edge.is_empty() && view.event.is_empty();
            let implicit = diagrams.activities[visit.activity][visit.node].implicit;
            (!silent || !implicit).then_some(view)
        };
        Self {
            steps: visits.iter().filter_map(view).collect(),
        }
    }

    /// Keeps every node, as a drawing has them all.
    pub fn unabridged(diagrams: &Diagrams, visits: &[Visit]) -> Self {
        let steps = visits.iter().map(|visit| VisitView::new(diagrams, visit));
        Self {
            steps: steps.collect(),
        }
    }
}

impl RunView for PathView {
    type Action = VisitView;

    fn steps(&self) -> &[VisitView] {
        &self.steps
    }

    fn timing(step: &VisitView) -> Timing {
        step.time.map_or(Timing::Untimed, |time| Timing::At(time.0))
    }
}

impl VisitView {
    fn new(diagrams: &Diagrams, visit: &Visit) -> Self {
        let texts = visit.edge.into_iter().flat_map(|edge| {
            let edge = &diagrams.activities[visit.activity][edge];
            let guard = (edge.guard.as_deref()).or(edge.otherwise.then_some("else"));
            let guard = guard.map(|guard| format!("[{guard}]"));
            guard.into_iter().chain(edge.label.clone())
        });
        Self {
            time: visit.time.map(Exact),
            at: NodeView::new(diagrams, visit.activity, visit.node),
            edge: texts.collect::<Vec<_>>().join(" ").replace('\n', ", "),
            event: visit.event.clone(),
            values: visit.values.iter().cloned().collect(),
            ids: (visit.activity, visit.node, visit.edge),
        }
    }
}

impl fmt::Display for VisitView {
    /// `EDGE -> NODE: EVENT`, or as much of that as there is.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.edge.is_empty() {
            write!(f, "{} -> ", self.edge)?;
        }
        f.write_str(&self.at.node)?;
        if !self.event.is_empty() {
            write!(f, ": {}", self.event)?;
        }
        Ok(())
    }
}

impl fmt::Display for PathView {
    /// A table with a row for each step.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let untimed = usize::from(self.steps.iter().all(|step| step.time.is_none()));
        let is_drawn = self.steps.iter().any(|step| step.at.page.is_some());
        let place = if is_drawn { ">element" } else { ">line" };
        let mut table = Table::new(&[">time", "activity", place, "step", ""][untimed..]);
        let skipped = ROWS / 2..self.steps.len().saturating_sub(ROWS / 2);
        for Moment {
            index, step, time, ..
        } in self.moments()
        {
            if skipped.contains(&index) {
                if index == skipped.start {
                    let gap = format!(
                        "({} more, which --format json gives)",
                        text::count(skipped.len(), "step")
                    );
                    table.push(
                        ["", "", "", &gap, ""]
                            .map(str::to_owned)
                            .into_iter()
                            .skip(untimed),
                    );
                }
                continue;
            }
            let values = step.values.iter();
            let values = values.map(|(name, value)| format!("{name} = {value}"));
            let cells = [
                time.map_or(String::new(), |time| time.to_string()),
                step.at.activity.clone(),
                step.at.line.to_string(),
                step.to_string(),
                values.collect::<Vec<_>>().join(", "),
            ];
            table.push(cells.into_iter().skip(untimed));
        }
        table.fmt(f)
    }
}
