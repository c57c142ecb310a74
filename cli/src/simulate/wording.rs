//! Actions and states in the user's words.

use std::fmt::Display;

use indexmap::IndexMap;
use serde::Serialize;
use tazo_analysis::run::{EdgeView, NodeView, PathView, StateView, VisitView};
use tazo_checker::network::{EdgeId, ProcessId};
use tazo_checker::trace::{Move, State, Step, Time};
use tazo_frontend::uml::timed::Translation;
use tazo_support::text::one_line;

use crate::subject::{Subject, same};

/// A token at a node.
#[derive(Serialize)]
pub struct TokenView {
    #[serde(flatten)]
    pub at: NodeView,
    pub stuck: bool,
}

/// A line for each edge or token that moves. `step` is the action once taken, at time `now`.
pub fn action(subject: &Subject, moves: &[Move], step: Option<&Step>, now: Time) -> Vec<String> {
    let translation = match subject {
        Subject::Activities(translation) => translation,
        Subject::Automata(model) => {
            let edges = EdgeView::all(model, moves);
            return edges.iter().map(ToString::to_string).collect();
        }
    };
    let visits = step.map(|step| translation.step(moves, &step.state, now));
    let run = PathView::new(translation.diagrams(), &visits.unwrap_or_default());
    let line = |visit: &VisitView| {
        let NodeView { activity, line, .. } = &visit.at;
        let unit = visit.at.page.as_ref().map_or("line", |_| "element");
        one_line(&format!("{activity}: {visit}  ({unit} {line})"))
    };
    let mut lines: Vec<_> = run.steps.iter().map(line).collect();
    if lines.is_empty() {
        let mover = &subject.model().network().processes[moves[0].process.index()];
        lines.push(format!("{}: moves on", mover.name));
    }
    lines
}

pub fn tokens(translation: &Translation, state: &State) -> Vec<TokenView> {
    let tokens = translation.tokens(state).into_iter();
    let views = tokens.map(|token| TokenView {
        at: NodeView::new(translation.diagrams(), token.activity, token.node),
        stuck: token.stuck,
    });
    views.collect()
}

fn assignments<'a>(values: impl Iterator<Item = (&'a String, impl Display)>) -> String {
    (values.map(|(name, value)| format!("{} = {value}\n", one_line(name)))).collect()
}

/// A line for each token, and for each clock and variable.
pub fn marking(tokens: &[TokenView], values: &IndexMap<String, String>) -> String {
    let line = |TokenView { at, stuck }: &TokenView| {
        let state = if *stuck {
            "is stuck, with no enabled edge,"
        } else {
            "is"
        };
        let line = format!("{} {state} at {} ({})", at.activity, at.node, at.origin());
        one_line(&line) + "\n"
    };
    tokens.iter().map(line).collect::<String>() + &assignments(values.iter())
}

/// A line for each process or token, and for each clock and variable.
pub fn state(subject: &Subject, state: &State) -> String {
    match subject {
        Subject::Activities(it) => {
            marking(&tokens(it, state), &it.values(state).into_iter().collect())
        }
        Subject::Automata(model) => {
            let view = StateView::new(model.network(), state);
            let locations = view.locations.iter();
            let locations = locations.map(|(process, location)| format!("{process}.{location}\n"));
            locations.collect::<String>()
                + &assignments(view.variables.iter())
                + &assignments(view.clocks.iter())
        }
    }
}

/// The edges that enter a node or a location, named alone or after its activity or process.
/// There are none if nothing has that name.
pub fn entrances(subject: &Subject, name: &str) -> Option<Vec<(ProcessId, EdgeId)>> {
    let is_meant = |owner: &str, own: &str| {
        let is = |full: &str| match subject {
            Subject::Automata(_) => name == full,
            Subject::Activities(_) => same(&one_line(name), &one_line(full)),
        };
        is(own) || is(&format!("{owner}.{own}"))
    };
    let (mut edges, mut exists) = (Vec::new(), false);
    let processes = subject.model().network().processes.iter();
    for (process, id) in processes.zip((0..).map(ProcessId)) {
        for (edge, number) in process.edges.iter().zip((0..).map(EdgeId)) {
            let enters = match subject {
                Subject::Automata(_) => {
                    is_meant(&process.name, &process.locations[edge.target.index()].name)
                }
                Subject::Activities(it) => {
                    it.entered(id, number).iter().any(|&(activity, node)| {
                        let activity = &it.diagrams().activities[activity];
                        is_meant(&activity.name, activity[node].title())
                    })
                }
            };
            edges.extend(enters.then_some((id, number)));
        }
        exists |= matches!(subject, Subject::Automata(_))
            && process
                .locations
                .iter()
                .any(|it| is_meant(&process.name, &it.name));
    }
    if let Subject::Activities(translation) = subject {
        let activities = &translation.diagrams().activities;
        exists = (activities.iter())
            .any(|it| it.nodes.iter().any(|node| is_meant(&it.name, node.title())));
    }
    exists.then_some(edges)
}
