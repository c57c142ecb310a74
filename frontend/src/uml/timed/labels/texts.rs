//! Parses the texts on the nodes and edges of an activity.

use super::uses::Uses;
use crate::uml::timed::text::syntax::{Clause, Expr, clauses, expression};
use crate::uml::{Activity, EdgeId, NodeId, NodeKind};

type Clauses = Vec<(Clause, String)>;

/// The texts of one activity, parsed.
pub(crate) struct Texts<'d> {
    pub index: usize,
    activity: &'d Activity,
    /// The guard and the other text of each edge.
    pub edges: Vec<[Clauses; 2]>,
    pub nodes: Vec<Clauses>,
    pub questions: Vec<Option<Expr>>,
    /// A branch's label read as the end of its question, as in `switch (n)` and `case (> 2)`.
    pub completions: Vec<Option<Expr>>,
}

fn parsed(text: Option<&str>) -> Clauses {
    let clauses = clauses(text.unwrap_or_default()).into_iter();
    clauses
        .map(|(clause, text)| (clause, text.to_owned()))
        .collect()
}

impl<'d> Texts<'d> {
    pub fn new(index: usize, activity: &'d Activity) -> Self {
        let node = |id: NodeId| match &activity[id].kind {
            NodeKind::Time { relative, when } => {
                let named = parsed(Some(&when.replacen("==", "when", 1)));
                let word = if *relative { "after" } else { "when" };
                match named[..] {
                    [(Clause::Wait(_), _)] => named,
                    _ => parsed(Some(&format!("{word} {when}"))),
                }
            }
            NodeKind::Action => Some(parsed(Some(&activity[id].name)))
                .filter(|all| all.iter().all(|it| matches!(it.0, Clause::Assign(..))))
                .unwrap_or_default(),
            _ => Vec::new(),
        };
        let question = |id: NodeId| {
            let text = activity[id].name.trim_end_matches(['?', ' ']);
            Some(text).filter(|text| activity[id].kind == NodeKind::Decision && !text.is_empty())
        };
        let completion = |id: EdgeId| {
            let (question, answer) = (
                question(activity[id].source)?,
                activity[id].guard.as_deref()?,
            );
            let is_value = |text| expression(text).is_some_and(|it| !it.is_logical());
            let operator = if is_value(answer) { "==" } else { "" };
            expression(&format!("({question}) {operator} {answer}")).filter(|_| is_value(question))
        };
        let texts =
            |id: EdgeId| [&activity[id].guard, &activity[id].label].map(|it| parsed(it.as_deref()));
        Self {
            index,
            activity,
            edges: activity.edge_ids().map(texts).collect(),
            nodes: activity.node_ids().map(node).collect(),
            questions: activity
                .node_ids()
                .map(|id| expression(question(id)?))
                .collect(),
            completions: activity.edge_ids().map(completion).collect(),
        }
    }

    pub fn record<'a>(&'a self, uses: &mut Uses<'a>) {
        for (index, edge) in self.activity.edges.iter().enumerate() {
            for (clause, _) in self.edges[index].iter().flatten() {
                uses.record(self.index, clause, &edge.origin);
            }
            // `switch (kind)` with `case (1)` does not make a clock of `kind`.
            for name in self.completions[index].iter().flat_map(Expr::names) {
                uses.mention(self.index, name);
            }
        }
        for (index, node) in self.activity.nodes.iter().enumerate() {
            for (clause, _) in &self.nodes[index] {
                uses.record(self.index, clause, &node.origin);
            }
            if let Some(question) = &self.questions[index] {
                uses.read(self.index, question, &node.origin);
            }
        }
    }
}
