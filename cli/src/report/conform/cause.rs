//! Why the specification does not allow the end of a trace, in the words of its drawings.

use tazo_analysis::run::Observation;
use tazo_checker::conformance::{Cause, ExplainedStep, Explanation};
use tazo_checker::network::{ProcessId, array_of};
use tazo_checker::trace::{Move, State, Time};
use tazo_frontend::Model;
use tazo_frontend::uml::timed::{Message, Token, Translation};
use tazo_frontend::uml::{Activity, EdgeId, NodeId, NodeKind};
use tazo_support::text::one_line;

use super::exchange::values;
use crate::conform::outcome::Outcome;
use crate::report::explorer::Mark;
use crate::report::{activity, automaton};
use crate::subject::{Subject, same};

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
    let trace = &outcome.trace.steps;
    let is_whole =
        |run: &&Explanation| run.steps.iter().flat_map(|it| it.event).count() + 1 == trace.len();
    let (Some(run), Some(last)) = (explanation.filter(is_whole), trace.last()) else {
        let words = "No run of the specification was found that follows the trace to its end.";
        return (words.to_owned(), Vec::new());
    };
    let (step, state, obstacles) = obstacles(specification, run, last);
    let all = Vec::from_iter(obstacles.iter().map(|it| &*it.words)).join(", and ");
    let (time, with) = (step.time, with_values(specification, state, &all));
    let words = match (&run.cause, &last.signal) {
        (Some(Cause::Deadline(_)), _) | (_, None) if obstacles.is_empty() => {
            format!("The specification cannot wait until time {}.", last.time)
        }
        (Some(Cause::Deadline(_)), _) | (_, None) => {
            format!(
                "The specification cannot wait until time {}. At time {time}, {all}{with}.",
                last.time
            )
        }
        (_, Some(output)) if obstacles.is_empty() => {
            format!("From where the specification is, {output} does not come next.")
        }
        (_, Some(output)) => format!("At time {time}, {all} stood in the way of {output}{with}."),
    };
    let mut marks = Vec::new();
    for Obstacle { drawing, parts, .. } in obstacles {
        let class = "forbids culprit";
        marks.extend(parts.into_iter().map(|part| Mark {
            drawing,
            part,
            class,
        }));
    }
    (one_line(&words), marks)
}

/// What stands in the way of the last observation, after the step and the state in which it does.
fn obstacles<'r>(
    specification: &Subject,
    run: &'r Explanation,
    last: &Observation,
) -> (&'r ExplainedStep, &'r State, Vec<Obstacle>) {
    let end = &run.steps[run.steps.len() - 1];
    let obstacles = match (&run.cause, specification) {
        (Some(Cause::Guard { step, edge, state }), _) => {
            let (before, step) = (&run.steps[..*step], &run.steps[*step]);
            let arrival = before
                .iter()
                .rfind(|it| it.moves.iter().any(|it| it.process == edge.process));
            let waited = step.time - arrival.map_or(run.start, |it| it.time);
            let obstacle = match specification {
                Subject::Automata(model) => Some(guard(model, edge)),
                Subject::Activities(it) => branch(it, edge, &step.moves, state, waited),
            };
            return (step, state, Vec::from_iter(obstacle));
        }
        (Some(Cause::Deadline(due)), Subject::Automata(model)) => {
            (due.iter().map(|&it| location(model, it, &end.state))).collect()
        }
        (Some(Cause::Deadline(due)), Subject::Activities(translation)) => due
            .iter()
            .flat_map(|&it| token(translation, it, run))
            .collect(),
        (None, Subject::Activities(translation)) => {
            let output = last.signal.as_deref().unwrap_or_default();
            senders(translation, &end.state, Message::parse(output).signal())
        }
        (None, Subject::Automata(_)) => Vec::new(),
    };
    (end, &end.state, obstacles)
}

/// The values of the clocks and variables that some words quote, such as `, with x = 40`.
fn with_values(specification: &Subject, state: &State, words: &str) -> String {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    let quoted = words.split('`').skip(1).step_by(2);
    let names = Vec::from_iter(quoted.flat_map(|it| it.split(|it| !is_letter(it))));
    let is_named = |name: &str| {
        let own = name.rsplit('.').next().unwrap_or(name);
        names.contains(&array_of(own))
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
    waited: Time,
) -> Option<Obstacle> {
    let (drawing, node) = translation.node(edge.process, state.locations[edge.process.index()])?;
    let drawn = &translation.diagrams().activities[drawing];
    if (translation.exchange(edge.process, edge.edge)).is_some_and(|it| it.sends) {
        return Some(at_node(drawing, drawn, node, "the values of ", ""));
    }
    let crossed = |it: &Move| translation.crossed(it.process, it.edge);
    let taken = Vec::from_iter(instead.iter().flat_map(crossed));
    let mut others = crossed(edge).into_iter().filter(|it| !taken.contains(it));
    let with_text = others.find_map(|(_, id)| {
        let mut obstacle = edge_with_text(drawing, drawn, id)?;
        if wait_on(drawn, id) == Some("after") {
            obstacle.words += &format!(", after a wait of {waited},");
        }
        Some(obstacle)
    });
    Some(with_text.unwrap_or_else(|| at_node(drawing, drawn, node, "", "")))
}

/// The tokens that are about to send a signal, and so with other values than were seen.
fn senders(translation: &Translation, state: &State, name: &str) -> Vec<Obstacle> {
    let sender = |token: Token| {
        let drawn = &translation.diagrams().activities[token.activity];
        let NodeKind::Send { signal } = &drawn[token.node].kind else {
            return None;
        };
        same(Message::parse(signal).signal(), name)
            .then(|| at_node(token.activity, drawn, token.node, "the values of ", ""))
    };
    translation
        .tokens(state)
        .into_iter()
        .filter_map(sender)
        .collect()
}

/// A node, with words to stand before its text and after it.
fn at_node(drawing: usize, drawn: &Activity, node: NodeId, before: &str, after: &str) -> Obstacle {
    Obstacle {
        words: format!("{before}{}{after}", node_words(drawn, node)),
        drawing,
        parts: vec![activity::node_id(node)],
    }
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
    let due = at_node(drawing, &activities[drawing], node, "", " is due");
    let recent = run
        .steps
        .iter()
        .rev()
        .take_while(|it| it.time == end.time && it.event.is_none());
    let moves = recent
        .flat_map(|it| &it.moves)
        .filter(|it| it.process == process);
    let edges = moves.flat_map(|it| translation.crossed(it.process, it.edge));
    let mut waits =
        edges.filter(|&(activity, edge)| wait_on(&activities[activity], edge).is_some());
    let wait =
        waits.find_map(|(activity, edge)| edge_with_text(activity, &activities[activity], edge));
    let wait = wait.map(|it| Obstacle {
        words: format!("{} has run out", it.words),
        ..it
    });
    wait.into_iter().chain([due]).collect()
}

/// Whether a token waits `after` or `when` something before it takes an edge.
fn wait_on(drawn: &Activity, edge: EdgeId) -> Option<&'static str> {
    if let NodeKind::Time { relative, .. } = drawn[drawn[edge].source].kind {
        return Some(if relative { "after" } else { "when" });
    }
    let texts = drawn[edge].guard.iter().chain(&drawn[edge].label);
    let mut words = texts.flat_map(|it| it.split(|it: char| !it.is_alphanumeric()));
    words.find_map(|word| ["after", "when"].into_iter().find(|it| same(it, word)))
}
