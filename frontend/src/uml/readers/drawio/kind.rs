//! What kind of diagram a page is. A drawing does not say, and state machines share their shapes
//! with activities.

use super::drawing::{Drawing, Line, Vertex};
use super::form::Form;
use super::links::Link;
use super::nodes::is_mark;
use crate::uml::readers::page::{Degree, is_answer};
use crate::uml::words::{after_words, has_effect};

/// What ends the title of a state machine.
const MACHINE_WORDS: &[&str] = &[
    "state machine diagram",
    "state machine",
    "state diagram",
    "statemachine",
    "statediagram",
    "statechart",
    "states",
    "lifecycle",
    "life cycle",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Activity,
    Machine,
    /// A state machine, as far as its arrows tell.
    LikelyMachine,
    Classes,
    Other,
}

impl Kind {
    pub fn of(title: &str, drawing: &Drawing, links: &[Link], degrees: &[Degree]) -> Self {
        let joined = || (drawing.wholes().filter(|it| !degrees[it.0].is_zero())).map(|it| it.1);
        let joins = |form| joined().any(|vertex| vertex.form == form);
        let has = |form| drawing.wholes().any(|(_, vertex)| vertex.form == form);
        let has_control = joined().any(is_control);
        if !has_control && (has(Form::Class) || drawing.lines.iter().any(is_aggregation)) {
            return Self::Classes;
        } else if has(Form::Lifeline)
            || !has_control && joins(Form::Foreign)
            || !has_flow(drawing, links)
        {
            return Self::Other;
        }
        let (events, all) = count_events(drawing, links);
        let lowered = title.to_lowercase();
        // An activity may be called a lifecycle too.
        if machine_name(title).is_some() && (events > 0 || !lowered.ends_with("cycle")) {
            Self::Machine
        } else if after_words(title, "act").is_some() || lowered.contains("activity") {
            Self::Activity
        } else if joins(Form::State) && events > 0 {
            Self::Machine
        } else if 2 * events > all && !has(Form::Lane) && !joins(Form::Bar) {
            Self::LikelyMachine
        } else {
            Self::Activity
        }
    }
}

fn is_control(vertex: &Vertex) -> bool {
    match vertex.form {
        Form::Start | Form::End | Form::Diamond | Form::Bar => true,
        Form::Ellipse | Form::Terminator => is_mark(vertex),
        _ => false,
    }
}

fn is_aggregation(line: &Line) -> bool {
    let is_diamond = |key: &&str| {
        line.style
            .get(key)
            .is_some_and(|it| it.starts_with("diamond"))
    };
    ["startArrow", "endArrow"].iter().any(is_diamond)
}

/// Whether at least a quarter of the arrows lead from one node to another. Fewer do in a legend.
fn has_flow(drawing: &Drawing, links: &[Link]) -> bool {
    let is_node = |end: &Option<usize>| end.is_some_and(|it| drawing.vertices[it].form.is_node());
    let arrows = || links.iter().filter(|link| link.heads > 0);
    let flows = arrows()
        .filter(|link| link.ends.iter().all(is_node))
        .count();
    flows > 0 && 4 * flows >= arrows().count()
}

/// What the title of a state machine names: `Order`, for `stm Order` or `Order lifecycle`.
pub(super) fn machine_name(title: &str) -> Option<&str> {
    let before = |words: &&str| {
        let (name, end) = title.split_at_checked(title.len().checked_sub(words.len())?)?;
        let is_whole = name.is_empty() || name.ends_with([' ', '-', '_']);
        (is_whole && end.eq_ignore_ascii_case(words))
            .then(|| name.trim_end_matches([' ', '-', '_']))
    };
    (after_words(title, "stm").or_else(|| after_words(title, "state machine")))
        .filter(|name| !name.eq_ignore_ascii_case("diagram"))
        .or_else(|| MACHINE_WORDS.iter().find_map(before))
}

/// How many of the arrows out of boxes name an event, and how many there are.
fn count_events(drawing: &Drawing, links: &[Link]) -> (usize, usize) {
    let leaves_box = |link: &&Link| {
        let source = link.ends[0].map(|it| &drawing.vertices[it]);
        link.heads > 0
            && source.is_some_and(|it| it.form.is_box() || it.form == Form::Ellipse && !is_mark(it))
    };
    let is_event = |text: &String| {
        let event = text.split(['[', '/']).next().unwrap_or_default().trim();
        !event.is_empty()
            && !is_answer(event)
            && !has_effect(event)
            && !event.contains(['<', '>', '=', '?'])
    };
    let has_event = |link: &&Link| {
        link.lines
            .iter()
            .flat_map(|&it| &drawing.lines[it].texts)
            .any(is_event)
    };
    let arrows = || links.iter().filter(leaves_box);
    (arrows().filter(has_event).count(), arrows().count())
}
