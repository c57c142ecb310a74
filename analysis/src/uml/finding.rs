//! Findings in a diagram's words. The fields are the JSON form; `Display` is the text.

use std::fmt;

use serde::Serialize;
use tazo_frontend::uml::{Diagrams, Finding};
use tazo_support::text;

use crate::run::{NodeView, PathView};
use crate::status::Status;

/// A defect at one node.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FindingView {
    /// The kind of defect, such as `deadlock`.
    pub kind: &'static str,
    /// Whether the check passes in spite of the finding.
    pub warning: bool,
    /// What is wrong, in one sentence.
    pub message: String,
    /// The node at fault.
    #[serde(flatten)]
    pub at: NodeView,
    /// A run that shows the defect. There is none for an unreachable node.
    pub trace: Option<PathView>,
}

impl FindingView {
    pub(crate) fn new(diagrams: &Diagrams, finding: &Finding) -> Self {
        Self {
            kind: finding.kind.name(),
            warning: finding.kind.is_warning(),
            message: finding.message.clone(),
            at: NodeView::new(diagrams, finding.activity, finding.node),
            trace: (!finding.trace.is_empty()).then(|| PathView::new(diagrams, &finding.trace)),
        }
    }

    /// The exit status that the finding stands for.
    pub fn status(&self) -> Status {
        match self.warning {
            true => Status::Success,
            false => Status::Failed,
        }
    }
}

impl fmt::Display for FindingView {
    /// `FILE:LINE: KIND: MESSAGE`, and under it the trace.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = if self.warning { "warning: " } else { "" };
        let id = (self.at.id)
            .as_ref()
            .map_or(String::new(), |id| format!(" (id {id})"));
        let heading = format!("{severity}{}: {}{id}", self.kind, self.message);
        writeln!(f, "{}: {}", self.at.origin(), text::one_line(&heading))?;
        match &self.trace {
            Some(trace) => writeln!(f, "{}", text::indented(trace)),
            None => Ok(()),
        }
    }
}

/// Findings counted, such as `1 finding, 2 warnings`.
pub(crate) fn summary(are_warnings: impl ExactSizeIterator<Item = bool>) -> String {
    let all = are_warnings.len();
    let warnings = are_warnings.filter(|&warning| warning).count();
    let defects = text::count(all - warnings, "finding");
    format!("{defects}, {}", text::count(warnings, "warning"))
}
