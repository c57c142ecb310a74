//! A run as a timed sequence chart, whose rows are also the steps that a reader goes through.

use serde::Serialize;
use tazo_analysis::run::{Moment, RunView};
use tazo_checker::trace::Time;
use tazo_support::text;

/// Of a longer run, a page shows the last steps.
const MAX_STEPS: usize = 500;

#[derive(Default, Serialize)]
pub struct Chart {
    /// A heading, such as `Counter-example`.
    pub title: String,
    pub lifelines: Vec<String>,
    pub steps: Vec<Row>,
    /// What follows the last step, and what was left out.
    pub ending: String,
}

/// A row of the chart.
#[derive(Default, Serialize)]
pub struct Row {
    pub number: usize,
    /// The time since the start. Empty in a run without time.
    pub time: String,
    /// The wait before the step. Empty if there is none.
    pub delay: String,
    pub starts_loop: bool,
    /// The ids of the edges taken and of the nodes occupied afterwards.
    pub lit: Vec<String>,
    /// A cell for each lifeline.
    pub cells: Vec<Cell>,
    /// The values after the step; see [`state`].
    pub state: String,
}

/// Where a step meets a lifeline.
#[derive(Clone, Default, Serialize)]
pub struct Cell {
    /// Where the lifeline's owner is now, if it moved.
    pub place: String,
    /// What the lifeline's owner sent, or did.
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

/// The index of the first step that is shown of a run.
pub fn first_shown(run: &impl RunView) -> usize {
    run.steps().len().saturating_sub(MAX_STEPS)
}

impl Chart {
    /// A row for each step that is shown, with its number and its times. `fill` adds the rest.
    pub fn new<R: RunView>(
        title: &str,
        lifelines: Vec<String>,
        run: &R,
        fill: impl Fn(&R::Action, &mut Row),
    ) -> Self {
        let row = |moment: Moment<'_, R::Action>| {
            let shown = |time: Option<_>| time.map_or_else(String::new, |it: Time| it.to_string());
            let mut row = Row {
                number: moment.index + 1,
                time: shown(moment.time),
                delay: shown(moment.wait),
                starts_loop: moment.starts_loop,
                cells: vec![Cell::default(); lifelines.len()],
                state: state(&[]),
                ..Row::default()
            };
            fill(moment.step, &mut row);
            row
        };
        let first = first_shown(run);
        Self {
            title: title.to_owned(),
            steps: run.moments().skip(first).map(row).collect(),
            lifelines,
            ending: match first {
                0 => String::new(),
                _ => format!("Not shown: {}.\n", text::count(first, "earlier step")),
            },
        }
    }
}

impl Row {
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
