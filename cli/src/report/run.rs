//! A run as a timed sequence chart, whose rows are also the steps that a reader goes through.

use std::ops::Range;

use serde::Serialize;

use crate::text;

/// Of a longer run, a page shows the last steps.
const MAX_STEPS: usize = 500;

#[derive(Default, Serialize)]
pub struct Run {
    /// Such as `Counter-example`.
    pub title: String,
    pub lifelines: Vec<String>,
    pub steps: Vec<Step>,
    /// What follows the last step, and what was left out.
    pub ending: String,
}

/// A row of the chart.
#[derive(Default, Serialize)]
pub struct Step {
    pub number: usize,
    /// Since the start. Empty in a run without time.
    pub time: String,
    /// The wait before it. Empty if there is none.
    pub delay: String,
    pub starts_loop: bool,
    /// The ids of the edges taken and of the nodes occupied afterwards.
    pub lit: Vec<String>,
    /// One for each lifeline.
    pub cells: Vec<Cell>,
    /// See [`state`].
    pub state: String,
}

/// Where a step meets a lifeline.
#[derive(Clone, Default, Serialize)]
pub struct Cell {
    /// Where the lifeline's owner is now, if it moved.
    pub place: String,
    /// What it sent, or did.
    pub event: String,
    /// CSS classes for the pieces of arrows that pass here.
    pub arrow: String,
}

/// Names with their values, under a heading.
pub type Group = (&'static str, Vec<(String, String)>);

/// A state as the script reads it.
pub fn state(groups: &[Group]) -> String {
    serde_json::to_string(groups).expect("it is only text")
}

/// Which of so many steps are shown, and a sentence about the others.
pub fn shown(count: usize) -> (Range<usize>, String) {
    match count.saturating_sub(MAX_STEPS) {
        0 => (0..count, String::new()),
        first => {
            let omitted = text::count(first, "earlier step");
            (first..count, format!("Not shown: {omitted}.\n"))
        }
    }
}

impl Step {
    /// Draws arrows from one lifeline to others.
    pub fn send(&mut self, sender: usize, receivers: &[usize]) {
        let all = || receivers.iter().copied().chain([sender]);
        let (first, last) = (all().min().unwrap_or(0), all().max().unwrap_or(0));
        for index in first..=last {
            let receives = receivers.contains(&index);
            let classes = [
                (index > first, " left"),
                (index < last, " right"),
                (receives && index > sender, " from-left"),
                (receives && index < sender, " from-right"),
            ];
            let classes = classes.iter().filter(|(applies, _)| *applies);
            self.cells[index].arrow = classes.map(|(_, class)| *class).collect();
        }
    }
}
