//! Findings and runs in a diagram's words. The fields are the JSON form; `Display` is the text.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;
use tazo_frontend::uml::{Diagrams, Finding, NodeId, Visit};

use crate::status::Status;
use crate::text::{self, Table};
use crate::trace::Exact;

/// Of a longer run, text shows only the two ends.
const ROWS: usize = 1_000;

/// A defect at one node.
#[derive(Clone, Debug, Serialize)]
pub struct FindingView {
    pub kind: &'static str,
    pub warning: bool,
    pub message: String,
    #[serde(flatten)]
    pub at: NodeView,
    /// Null for an unreachable node.
    pub trace: Option<RunView>,
}

/// A node, and where it is written.
#[derive(Clone, Debug, Serialize)]
pub struct NodeView {
    pub file: String,
    pub line: u32,
    /// Its XMI id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub activity: String,
    pub node: String,
}

/// A run.
#[derive(Clone, Debug, Serialize)]
pub struct RunView {
    pub steps: Vec<VisitView>,
}

/// A token enters a node, or something happens to it there.
#[derive(Clone, Debug, Serialize)]
pub struct VisitView {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Exact>,
    #[serde(flatten)]
    pub at: NodeView,
    /// The text on the edge that the token came by.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub edge: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub event: String,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub values: IndexMap<String, String>,
}

impl FindingView {
    pub fn new(diagrams: &Diagrams, finding: &Finding) -> Self {
        Self {
            kind: finding.kind.name(),
            warning: finding.kind.is_warning(),
            message: finding.message.clone(),
            at: NodeView::new(diagrams, finding.activity, finding.node),
            trace: (!finding.trace.is_empty()).then(|| RunView::new(diagrams, &finding.trace)),
        }
    }

    /// What it makes the exit status.
    pub fn status(&self) -> Status {
        match self.warning {
            true => Status::Success,
            false => Status::Failed,
        }
    }
}

impl NodeView {
    pub fn new(diagrams: &Diagrams, activity: usize, node: NodeId) -> Self {
        let activity = &diagrams.activities[activity];
        let origin = &activity[node].origin;
        Self {
            file: origin.file.to_string(),
            line: origin.line,
            id: origin.id.as_deref().map(str::to_owned),
            activity: activity.name.clone(),
            node: activity[node].title().to_owned(),
        }
    }
}

impl RunView {
    /// Leaves out the nodes that the notation only implies, unless there is something to tell.
    pub fn new(diagrams: &Diagrams, visits: &[Visit]) -> Self {
        let view = |visit: &Visit| {
            let activity = &diagrams.activities[visit.activity];
            let texts = visit.edge.into_iter().flat_map(|edge| {
                let edge = &activity[edge];
                let guard = (edge.guard.as_deref()).or(edge.otherwise.then_some("else"));
                let guard = guard.map(|guard| format!("[{guard}]"));
                guard.into_iter().chain(edge.label.clone())
            });
            let edge = texts.collect::<Vec<_>>().join(" ").replace('\n', ", ");
            let silent = edge.is_empty() && visit.event.is_empty();
            (!silent || !activity[visit.node].implicit).then(|| VisitView {
                time: visit.time.map(Exact),
                at: NodeView::new(diagrams, visit.activity, visit.node),
                edge,
                event: visit.event.clone(),
                values: visit.values.iter().cloned().collect(),
            })
        };
        Self {
            steps: visits.iter().filter_map(view).collect(),
        }
    }
}

impl fmt::Display for FindingView {
    /// `FILE:LINE: KIND: MESSAGE`, and under it the trace.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let NodeView { file, line, id, .. } = &self.at;
        let severity = if self.warning { "warning: " } else { "" };
        let id = id
            .as_ref()
            .map_or(String::new(), |id| format!(" (id {id})"));
        let heading = format!("{severity}{}: {}{id}", self.kind, self.message);
        writeln!(f, "{file}:{line}: {}", text::one_line(&heading))?;
        match &self.trace {
            Some(trace) => writeln!(f, "{}", text::indented(trace)),
            None => Ok(()),
        }
    }
}

impl fmt::Display for RunView {
    /// A table with a row for each step.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let untimed = usize::from(self.steps.iter().all(|step| step.time.is_none()));
        let mut table = Table::new(&[">time", "activity", ">line", "step", ""][untimed..]);
        let skipped = ROWS / 2..self.steps.len().saturating_sub(ROWS / 2);
        for (index, step) in self.steps.iter().enumerate() {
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
            let mut story = step.at.node.clone();
            if !step.edge.is_empty() {
                story = format!("{} -> {story}", step.edge);
            }
            if !step.event.is_empty() {
                story = format!("{story}: {}", step.event);
            }
            let values = step.values.iter();
            let values = values.map(|(name, value)| format!("{name} = {value}"));
            let cells = [
                step.time.map_or(String::new(), |time| time.to_string()),
                step.at.activity.clone(),
                step.at.line.to_string(),
                story,
                values.collect::<Vec<_>>().join(", "),
            ];
            table.push(cells.into_iter().skip(untimed));
        }
        table.fmt(f)
    }
}

/// Such as `1 finding, 2 warnings`.
pub fn tally(are_warnings: impl ExactSizeIterator<Item = bool>) -> String {
    let all = are_warnings.len();
    let warnings = are_warnings.filter(|&warning| warning).count();
    let defects = text::count(all - warnings, "finding");
    format!("{defects}, {}", text::count(warnings, "warning"))
}
