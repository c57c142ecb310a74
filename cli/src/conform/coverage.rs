//! Which parts of the specification the tests went through.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::path::Path;

use serde::Serialize;
use tazo_analysis::run::NodeView;
use tazo_checker::conformance::{Boundary, Suite};
use tazo_checker::network::{ClockId, EdgeId, LocationId, ProcessId};
use tazo_frontend::Model;
use tazo_frontend::uml::timed::Translation;
use tazo_support::text::{count, one_line};

use crate::subject::Subject;

/// The most nodes or edges that are listed in text.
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
        let line = |it: &NodeView| located(&format!("{}.{}", it.activity, it.node), it);
        write_list(f, self.uncovered.iter().map(line))
    }
}

fn write_list(
    f: &mut fmt::Formatter<'_>,
    lines: impl ExactSizeIterator<Item = String>,
) -> fmt::Result {
    let more = lines.len().saturating_sub(LISTED);
    lines
        .take(LISTED)
        .try_for_each(|line| writeln!(f, "  {line}"))?;
    match more {
        0 => Ok(()),
        more => writeln!(f, "  and {more} more, which --format json lists"),
    }
}

/// A suite that has been written, and what it leaves out.
#[derive(Clone, Debug, Serialize)]
pub struct WrittenSuite {
    pub file: String,
    pub tests: u64,
    pub steps: u64,
    /// How many edges of the specification the tests take.
    pub edges: usize,
    /// How many boundaries of guards they meet.
    pub boundaries: usize,
    pub uncovered: Vec<Uncovered>,
}

/// An edge that no test takes, or does not take at a boundary.
#[derive(Clone, Debug, Serialize)]
pub struct Uncovered {
    /// The node that the edge leaves.
    #[serde(flatten)]
    pub from: NodeView,
    /// The name of the node that it enters.
    pub to: String,
    /// The bound of a guard, such as `x <= 40`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boundary: Option<String>,
}

impl WrittenSuite {
    pub fn new(file: &Path, specification: &Subject, suite: &Suite) -> Self {
        let model = specification.model();
        let drawn = |(process, edge): (ProcessId, EdgeId)| match specification.translation() {
            Some(translation) => {
                let crossed = translation.crossed(process, edge).into_iter();
                crossed
                    .map(|(activity, edge)| (activity, edge.index()))
                    .collect()
            }
            None => vec![(process.index(), edge.index())],
        };
        let taken: BTreeSet<_> = suite
            .outcome
            .covered
            .iter()
            .copied()
            .flat_map(drawn)
            .collect();
        let processes = model.network().processes.iter().zip((0..).map(ProcessId));
        let all = processes
            .flat_map(|(it, id)| (0..it.edges.len() as u32).map(move |edge| (id, EdgeId(edge))));
        let all: BTreeSet<_> = all.flat_map(drawn).collect();
        let mut uncovered = Vec::from_iter(
            all.difference(&taken)
                .map(|&it| Uncovered::new(specification, it, None)),
        );
        // Several edges of a network may stand for one of a diagram, as for each value of a signal.
        let mut missed = BTreeSet::new();
        for it in &suite.missed {
            let edge = drawn((it.process, it.edge)).into_iter().next();
            missed.extend(
                edge.filter(|it| taken.contains(it))
                    .map(|edge| (edge, bound(model, it))),
            );
        }
        uncovered.extend(
            missed
                .into_iter()
                .map(|(edge, bound)| Uncovered::new(specification, edge, Some(bound))),
        );
        Self {
            file: file.display().to_string(),
            tests: suite.outcome.tests,
            steps: suite.outcome.steps,
            edges: taken.len(),
            boundaries: suite.met,
            uncovered,
        }
    }
}

fn bound(model: &Model, boundary: &Boundary) -> String {
    let name = |it: ClockId| model.network().clocks[it.index()].name.as_str();
    let minus = boundary
        .minus
        .map_or(String::new(), |it| format!(" - {}", name(it)));
    format!(
        "{}{minus} {} {}",
        name(boundary.clock),
        boundary.relation,
        boundary.bound
    )
}

impl Uncovered {
    /// The edge is given by its activity or its process, and its index there.
    fn new(
        specification: &Subject,
        (owner, edge): (usize, usize),
        boundary: Option<String>,
    ) -> Self {
        let [from, to] = match specification {
            Subject::Activities(translation) => {
                let (diagrams, edge) = (
                    translation.diagrams(),
                    &translation.diagrams().activities[owner].edges[edge],
                );
                [edge.source, edge.target].map(|node| NodeView::new(diagrams, owner, node))
            }
            Subject::Automata(model) => {
                let edge = &model.network().processes[owner].edges[edge];
                [edge.source, edge.target]
                    .map(|at| NodeView::of_location(model, ProcessId(owner as u32), at))
            }
        };
        let to = to.node;
        Self { from, to, boundary }
    }
}

impl fmt::Display for WrittenSuite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tests, steps) = (
            count(self.tests as usize, "test"),
            count(self.steps as usize, "step"),
        );
        let (edges, boundaries) = (
            count(self.edges, "edge"),
            count(self.boundaries, "boundary"),
        );
        write!(
            f,
            "Wrote {tests} of {steps} to {}. They cover {edges} and {boundaries} of guards.",
            one_line(&self.file)
        )?;
        writeln!(
            f,
            "{}",
            if self.uncovered.is_empty() {
                ""
            } else {
                " Not covered:"
            }
        )?;
        let line = |Uncovered { from, to, boundary }: &Uncovered| {
            let boundary = boundary
                .as_ref()
                .map_or(String::new(), |it| format!(", at the boundary of {it}"));
            located(
                &format!("{}.{} -> {to}{boundary}", from.activity, from.node),
                from,
            )
        };
        write_list(f, self.uncovered.iter().map(line))
    }
}

fn located(text: &str, node: &NodeView) -> String {
    format!("{}  ({})", one_line(text), node.origin())
}
