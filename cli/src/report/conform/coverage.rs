//! Which edges of the specification a check has gone along.

use std::collections::HashSet;

use tazo_checker::network::{EdgeId, ProcessId};
use tazo_frontend::Model;
use tazo_frontend::uml::timed::Translation;
use tazo_support::text;

use crate::report::explorer::Mark;
use crate::report::{activity, automaton};
use crate::subject::Subject;

/// An edge of a drawing.
struct Drawn {
    drawing: usize,
    id: String,
    /// The ids of the nodes at its ends.
    ends: [String; 2],
    is_covered: bool,
}

/// How many edges were covered, in words; and a mark for each edge, and for the ends of the covered.
pub fn describe(specification: &Subject, covered: &[(ProcessId, EdgeId)]) -> (String, Vec<Mark>) {
    let edges = match specification {
        Subject::Automata(model) => of_automata(model, covered),
        Subject::Activities(translation) => of_activities(translation, covered),
    };
    let (count, mut marks) = (edges.iter().filter(|it| it.is_covered).count(), Vec::new());
    let words = format!("{count} of {} covered", text::count(edges.len(), "edge"));
    for edge in edges {
        let (drawing, class) = (
            edge.drawing,
            if edge.is_covered {
                "covered"
            } else {
                "uncovered"
            },
        );
        let parts = [edge.id]
            .into_iter()
            .chain(edge.ends.into_iter().filter(|_| edge.is_covered));
        marks.extend(parts.map(|part| Mark {
            drawing,
            part,
            class,
        }));
    }
    (words, marks)
}

fn of_automata(model: &Model, covered: &[(ProcessId, EdgeId)]) -> Vec<Drawn> {
    let covered: HashSet<_> = covered
        .iter()
        .map(|it| (it.0.index(), it.1.index()))
        .collect();
    let mut edges = Vec::new();
    for (drawing, process) in model.network().processes.iter().enumerate() {
        edges.extend(process.edges.iter().enumerate().map(|(index, edge)| {
            Drawn {
                drawing,
                id: automaton::edge_id(index),
                ends: [edge.source, edge.target]
                    .map(|it| automaton::location_id(&process.locations[it.index()].name)),
                is_covered: covered.contains(&(drawing, index)),
            }
        }));
    }
    edges
}

fn of_activities(translation: &Translation, covered: &[(ProcessId, EdgeId)]) -> Vec<Drawn> {
    let covered = covered
        .iter()
        .flat_map(|it| translation.crossed(it.0, it.1));
    let (covered, mut edges): (HashSet<_>, _) = (covered.collect(), Vec::new());
    for (drawing, drawn) in translation.diagrams().activities.iter().enumerate() {
        edges.extend(drawn.edge_ids().map(|id| Drawn {
            drawing,
            id: activity::edge_id(id),
            ends: [drawn[id].source, drawn[id].target].map(activity::node_id),
            is_covered: covered.contains(&(drawing, id)),
        }));
    }
    edges
}
