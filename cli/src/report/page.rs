//! A page of drawings and results. Choosing a result lights up its run.

use serde::Serialize;
use tazo_analysis::{Answer, Status, Verdict};
use tazo_support::text;

use super::chart::Chart;
use super::figure::Figure;

#[derive(Default, Serialize)]
pub struct Page {
    /// The command that made it.
    pub command: &'static str,
    /// The files that were checked.
    pub title: String,
    pub summary: String,
    pub scenes: Vec<Scene>,
    pub items: Vec<Item>,
}

/// Drawings that are shown together. A sweep has one for each model that has a trace.
#[derive(Default, Serialize)]
pub struct Scene {
    pub drawings: Vec<Drawing>,
    /// What was left out.
    pub remark: String,
}

#[derive(Serialize)]
pub struct Drawing {
    pub title: String,
    /// The figure, unless it is too large to draw.
    pub figure: Option<Figure>,
}

/// A query or a finding.
#[derive(Default, Serialize)]
pub struct Item {
    /// A CSS class; see [`tone`].
    pub tone: &'static str,
    /// The verdict, or the kind of finding.
    pub badge: String,
    pub text: String,
    /// Whether the text is a formula.
    pub is_code: bool,
    pub details: Vec<String>,
    /// The index of the item's scene.
    pub scene: usize,
    /// The id of the node at fault, if there is one.
    pub culprit: String,
    pub run: Option<Chart>,
}

impl Page {
    pub fn html(&self) -> String {
        super::render("page.html", self)
    }
}

impl Item {
    /// A query and its answer, without a run.
    pub fn query(answer: &Answer) -> Self {
        let mut details = Vec::new();
        if answer.verdict == Verdict::Satisfied && !answer.values.is_empty() {
            details.push(format!("result: {}", answer.values.join(", ")));
        }
        details.extend(answer.reason.clone());
        if answer.seconds > 0.0 {
            let (stored, time) = (text::number(answer.stored), text::seconds(answer.seconds));
            details.push(format!("{stored} stored, {time}"));
        }
        Self {
            tone: tone(answer.verdict.status()),
            badge: answer.verdict.to_string(),
            text: answer.formula.clone(),
            is_code: true,
            details,
            ..Self::default()
        }
    }
}

/// The CSS class that colours a result.
pub fn tone(status: Status) -> &'static str {
    match status {
        Status::Success => "good",
        Status::Undecided => "warning",
        Status::Failed | Status::Invalid => "bad",
    }
}
