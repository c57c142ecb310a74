//! Which parts of the specification the tests went through.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;
use tazo_analysis::run::NodeView;
use tazo_checker::network::{EdgeId, LocationId, ProcessId};
use tazo_frontend::Model;
use tazo_frontend::uml::timed::Translation;
use tazo_support::text::one_line;

use crate::subject::Subject;

/// The most nodes that are listed in text.
const LISTED: usize = 20;

/// The nodes of activities, or the locations of automata, each with its process as its activity.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Coverage {
    pub covered: Vec<NodeView>,
    pub uncovered: Vec<NodeView>,
}

impl Coverage {
    pub fn new(specification: &Subject, edges: &[(ProcessId, EdgeId)]) -> Self {
        let nodes = match specification {
            Subject::Automata(model) => locations(model, edges),
            Subject::Activities(translation) => nodes(translation, edges),
        };
        let mut coverage = Self::default();
        for (node, is_covered) in nodes {
            match is_covered {
                true => coverage.covered.push(node),
                false => coverage.uncovered.push(node),
            }
        }
        coverage
    }
}

fn nodes(translation: &Translation, edges: &[(ProcessId, EdgeId)]) -> Vec<(NodeView, bool)> {
    let entered = edges.iter().flat_map(|it| translation.entered(it.0, it.1));
    let mut entered: HashSet<_> = entered.collect();
    for (process, id) in translation.model().network().processes.iter().zip(0..) {
        entered.extend(translation.node(ProcessId(id), process.initial[0]));
    }
    let (diagrams, mut nodes) = (translation.diagrams(), Vec::new());
    for (index, activity) in diagrams.activities.iter().enumerate() {
        let drawn = activity.node_ids().filter(|&node| !activity[node].implicit);
        let view = |node| NodeView::new(diagrams, index, node);
        nodes.extend(drawn.map(|node| (view(node), entered.contains(&(index, node)))));
    }
    nodes
}

fn locations(model: &Model, edges: &[(ProcessId, EdgeId)]) -> Vec<(NodeView, bool)> {
    let mut nodes = Vec::new();
    for (process, id) in model.network().processes.iter().zip((0..).map(ProcessId)) {
        let taken = edges.iter().filter(|it| it.0 == id);
        let taken = taken.filter_map(|it| process.edges.get(it.1.index()));
        let mut visited: HashSet<_> = taken.flat_map(|it| [it.source, it.target]).collect();
        if let [only] = process.initial[..] {
            visited.insert(only);
        }
        for at in (0..).map(LocationId).take(process.locations.len()) {
            let view = NodeView::of_location(model, id, at);
            nodes.push((view, visited.contains(&at)));
        }
    }
    nodes
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (covered, missed) = (self.covered.len(), self.uncovered.len());
        write!(
            f,
            "Covered {covered} of {} nodes of the specification.",
            covered + missed
        )?;
        writeln!(f, "{}", if missed > 0 { " Not covered:" } else { "" })?;
        for it in self.uncovered.iter().take(LISTED) {
            let name = one_line(&format!("{}.{}", it.activity, it.node));
            writeln!(f, "  {name}  ({})", it.origin())?;
        }
        match missed.saturating_sub(LISTED) {
            0 => Ok(()),
            more => writeln!(f, "  and {more} more, which --format json lists"),
        }
    }
}
