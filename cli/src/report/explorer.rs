//! Results beside drawings. Choosing a result lights up its run.

use serde::Serialize;
use tazo_analysis::{Answer, Status, Verdict};
use tazo_support::text;

use super::figure::Figure;
use super::run::WrittenRun;

#[derive(Default, Serialize)]
pub struct Explorer {
    figures: Vec<Figure>,
    scenes: Vec<Scene>,
    pub items: Vec<Item>,
    /// CSS classes of the drawings' parts, each with what it means.
    pub legend: Vec<(&'static str, &'static str)>,
}

/// Drawings that are shown together. A sweep or a batch has one for each model that has a trace.
#[derive(Serialize)]
struct Scene {
    /// What tells it from the others. May be empty.
    name: String,
    drawings: Vec<Drawing>,
}

#[derive(Serialize)]
struct Drawing {
    title: String,
    figure: Option<FigureId>,
}

/// A figure of an [`Explorer`]. The processes of one template share one.
#[derive(Clone, Copy, Serialize)]
pub struct FigureId(usize);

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
    /// Whether it is chosen when the page opens, rather than the first that has a run.
    pub is_first: bool,
    /// What is lit while the item is chosen, at every step.
    pub marks: Vec<Mark>,
    pub run: Option<WrittenRun>,
}

/// CSS classes for a part of a drawing. One of the class `culprit` is brought into view.
#[derive(Serialize)]
pub struct Mark {
    /// The index of the drawing in its scene.
    pub drawing: usize,
    pub part: String,
    pub class: &'static str,
}

impl Explorer {
    /// Starts a scene, and gives its index.
    pub fn begin_scene(&mut self, name: String) -> usize {
        let drawings = Vec::new();
        self.scenes.push(Scene { name, drawings });
        self.scenes.len() - 1
    }

    pub fn has_scene(&self) -> bool {
        !self.scenes.is_empty()
    }

    pub fn add_figure(&mut self, figure: Figure) -> FigureId {
        self.figures.push(figure);
        FigureId(self.figures.len() - 1)
    }

    /// Adds a drawing to the last scene. One that is too large to lay out has no figure.
    pub fn add_drawing(&mut self, title: String, figure: Option<FigureId>) {
        let scene = self.scenes.last_mut().expect("a scene has begun");
        scene.drawings.push(Drawing { title, figure });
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
