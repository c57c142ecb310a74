//! Why the specification does not allow the end of a trace, in the words of its drawings.

use tazo_analysis::run::{ObservationKind, RunView};
use tazo_checker::conformance::{Cause, Explanation};
use tazo_checker::network::ProcessId;
use tazo_checker::trace::{Move, State};
use tazo_frontend::Model;
use tazo_frontend::uml::timed::Translation;
use tazo_frontend::uml::{Activity, EdgeId, NodeId, NodeKind};
use tazo_support::text::one_line;

use super::exchange::values;
use crate::conform::outcome::Outcome;
use crate::report::explorer::Mark;
use crate::report::{activity, automaton};
use crate::subject::Subject;

/// Something in a drawing that stands in the way.
struct Obstacle {
    /// Such as ``the guard `x > 40` (machine.puml:8)``.
    words: String,
    drawing: usize,
    /// The ids of its nodes and edges.
    parts: Vec<String>,
}

/// A sentence, and marks for the parts that it speaks of.
pub fn describe(
    specification: &Subject,
    outcome: &Outcome,
    explanation: Option<&Explanation>,
) -> (String, Vec<Mark>) {
    let events = outcome.trace.steps.len();
    let is_whole =
        |it: &&Explanation| it.steps.iter().flat_map(|it| it.event).count() + 1 == events;
    let (Some(run), Some(last)) = (explanation.filter(is_whole), outcome.trace.steps.last()) else {
        let words = "No run of the specification was found that follows the trace to its end.";
        return (words.to_owned(), Vec::new());
    };
    let (end, signal) = (
        &run.steps[run.steps.len() - 1],
        last.signal.as_deref().unwrap_or_default(),
    );
    let (words, obstacles) = match &run.cause {
        Some(Cause::Guard { step, edge, state }) => {
            let taken = &run.steps[*step];
            let obstacle = match specification {
                Subject::Automata(model) => Some(guard(model, edge)),
                Subject::Activities(it) => branch(it, edge, &taken.moves, state),
            };
            let words = obstacle.as_ref().map(|it| {
                let (time, with) = (taken.time, with_values(specification, state, &it.words));
                format!(
                    "At time {time}, {} stood in the way of {signal}{with}.",
                    it.words
                )
            });
            (words, Vec::from_iter(obstacle))
        }
        Some(Cause::Deadline(processes)) => {
            let obstacles = processes.iter().flat_map(|&process| match specification {
                Subject::Automata(model) => vec![location(model, process, &end.state)],
                Subject::Activities(it) => token(it, process, run),
            });
            let obstacles = Vec::from_iter(obstacles);
            let all = Vec::from_iter(obstacles.iter().map(|it| &*it.words)).join(", and ");
            let (until, with) = (
                outcome.trace.end(),
                with_values(specification, &end.state, &all),
            );
            let words = format!(
                "The specification cannot wait until time {until}. At time {}, {all}{with}.",
                end.time
            );
            (Some(words).filter(|_| !obstacles.is_empty()), obstacles)
        }
        None => (None, Vec::new()),
    };
    let words = words.unwrap_or_else(|| match last.kind {
        ObservationKind::Output => {
            format!("From where the specification is, {signal} does not come next.")
        }
        _ => "From where the specification is, it cannot wait so long.".to_owned(),
    });
    let marks = obstacles
        .into_iter()
        .flat_map(|Obstacle { drawing, parts, .. }| {
            parts.into_iter().map(move |part| Mark {
                drawing,
                part,
                class: "forbids culprit",
            })
        });
    (one_line(&words), marks.collect())
}

/// The values of the clocks and variables that some words quote, such as `, with x = 40`.
fn with_values(specification: &Subject, state: &State, words: &str) -> String {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    let quoted = words.split('`').skip(1).step_by(2);
    let names = Vec::from_iter(quoted.flat_map(|it| it.split(|it| !is_letter(it))));
    let is_named = |name: &str| {
        let own = name.rsplit('.').next().unwrap_or(name);
        names.contains(&own.split('[').next().unwrap_or(own))
    };
    let named = values(specification, state)
        .into_iter()
        .filter(|it| is_named(&it.0.name));
    match Vec::from_iter(named.map(|(entry, value)| format!("{} = {value}", entry.name))) {
        none if none.is_empty() => String::new(),
        some => format!(", with {}", some.join(", ")),
    }
}

fn guard(model: &Model, edge: &Move) -> Obstacle {
    let source = model.edge(edge.process, edge.edge);
    let text = source.guard.map(|it| it.text).unwrap_or_default();
    Obstacle {
        words: format!("the guard `{text}` ({})", source.position),
        drawing: edge.process.index(),
        parts: vec![automaton::edge_id(edge.edge.index())],
    }
}

fn location(model: &Model, process: ProcessId, state: &State) -> Obstacle {
    let (id, owner) = (
        state.locations[process.index()],
        &model.network().processes[process.index()],
    );
    let (source, name) = (
        model.location(process, id),
        &owner.locations[id.index()].name,
    );
    let invariant = source
        .invariant
        .map(|it| format!(", whose invariant is `{}`", it.text));
    Obstacle {
        words: format!(
            "{} must leave {name} ({}){}",
            owner.name,
            source.position,
            invariant.unwrap_or_default()
        ),
        drawing: process.index(),
        parts: vec![automaton::location_id(name)],
    }
}

/// The first edge with a text that an edge of the network would have taken, and the moves in its
/// place did not. Without one, the guard is that of the node where the token is.
fn branch(
    translation: &Translation,
    edge: &Move,
    instead: &[Move],
    state: &State,
) -> Option<Obstacle> {
    let behind = |it: &Move| translation.edges_behind(it.process, it.edge);
    let (taken, activities) = (
        Vec::from_iter(instead.iter().flat_map(behind)),
        &translation.diagrams().activities,
    );
    let (drawing, node) = translation.node(edge.process, state.locations[edge.process.index()])?;
    let drawn = &activities[drawing];
    let is_own = translation
        .exchange(edge.process, edge.edge)
        .is_some_and(|it| it.sends);
    let mut others = behind(edge)
        .into_iter()
        .filter(|it| !is_own && !taken.contains(it));
    Some(
        others
            .find_map(|(_, id)| edge_with_text(drawing, drawn, id))
            .unwrap_or_else(|| Obstacle {
                words: match is_own {
                    true => format!("the values of {}", node_words(drawn, node)),
                    false => node_words(drawn, node),
                },
                drawing,
                parts: vec![activity::node_id(node)],
            }),
    )
}

fn edge_with_text(drawing: usize, drawn: &Activity, id: EdgeId) -> Option<Obstacle> {
    let (edge, source) = (&drawn[id], &drawn[drawn[id].source]);
    let text = (edge.guard.as_deref())
        .or(edge.otherwise.then_some("else"))
        .or(edge.label.as_deref());
    let mut parts = vec![activity::edge_id(id)];
    let words = if source.kind == NodeKind::Decision && !source.name.is_empty() {
        parts.push(activity::node_id(edge.source));
        format!(
            "the guard `{}` of the branch `{}` ({})",
            source.name,
            text.unwrap_or("else"),
            source.origin
        )
    } else if matches!(source.kind, NodeKind::Time { .. }) {
        parts.push(activity::node_id(edge.source));
        node_words(drawn, edge.source)
    } else {
        format!("the guard `{}` ({})", text?, edge.origin)
    };
    Some(Obstacle {
        words,
        drawing,
        parts,
    })
}

fn node_words(drawn: &Activity, id: NodeId) -> String {
    match &drawn[id].kind {
        NodeKind::Time { relative, when } => {
            let word = if *relative { "after" } else { "when" };
            format!("`{word} {when}` ({})", drawn[id].origin)
        }
        _ => format!("`{}` ({})", drawn[id].title(), drawn[id].origin),
    }
}

/// The token of a process, which must move on, and before it the wait that has just ended.
fn token(translation: &Translation, process: ProcessId, run: &Explanation) -> Vec<Obstacle> {
    let (end, activities) = (
        &run.steps[run.steps.len() - 1],
        &translation.diagrams().activities,
    );
    let Some((drawing, node)) = translation.node(process, end.state.locations[process.index()])
    else {
        return Vec::new();
    };
    let due = Obstacle {
        words: format!("{} is due", node_words(&activities[drawing], node)),
        drawing,
        parts: vec![activity::node_id(node)],
    };
    let recent = run
        .steps
        .iter()
        .rev()
        .take_while(|it| it.time == end.time && it.event.is_none());
    let moves = recent
        .flat_map(|it| &it.moves)
        .filter(|it| it.process == process);
    let edges = moves.flat_map(|it| translation.edges_behind(it.process, it.edge));
    let mut waits = edges.filter(|&(activity, edge)| is_wait(&activities[activity], edge));
    let wait =
        waits.find_map(|(activity, edge)| edge_with_text(activity, &activities[activity], edge));
    let wait = wait.map(|it| Obstacle {
        words: format!("{} has run out", it.words),
        ..it
    });
    wait.into_iter().chain([due]).collect()
}

fn is_wait(drawn: &Activity, edge: EdgeId) -> bool {
    let texts = drawn[edge].guard.iter().chain(&drawn[edge].label);
    let mut words = texts.flat_map(|it| it.split(|it: char| !it.is_alphanumeric()));
    matches!(drawn[drawn[edge].source].kind, NodeKind::Time { .. })
        || words.any(|it| ["after", "when"].contains(&&*it.to_lowercase()))
}
