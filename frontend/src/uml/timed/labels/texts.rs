//! Parses the texts on the nodes and edges of an activity.

use hashbrown::HashSet;

use super::decisions::Tested;
use super::passing::Passing;
use crate::uml::model::NodeRef;
use crate::uml::timed::processes::objects::ObjectFlows;
use crate::uml::timed::text::syntax::{Clause, Expr, Name, assigned_name, clauses, expression};
use crate::uml::{Activity, EdgeId, NodeId, NodeKind};

type Clauses = Vec<(Clause, String)>;

/// The texts of one activity, parsed.
pub(crate) struct Texts<'d> {
    pub index: usize,
    pub activity: &'d Activity,
    /// The guard and the other text of each edge.
    pub edges: Vec<[Clauses; 2]>,
    pub nodes: Vec<Clauses>,
    pub questions: Vec<Option<Expr>>,
    /// A branch's label read as the end of its question, as in `switch (n)` and `case (> 2)`.
    pub completions: Vec<Option<Expr>>,
    /// The names that a node or an edge out of it assigns, in a text that is not read.
    pub unread_writes: Vec<(NodeId, Name)>,
    /// The decisions whose guards test an object, so that their names ask nothing.
    pub value_decisions: HashSet<NodeId>,
    pub passing: Passing,
}

fn parsed(text: Option<&str>) -> Clauses {
    let clauses = clauses(text.unwrap_or_default()).into_iter();
    clauses
        .map(|(clause, text)| (clause, text.to_owned()))
        .collect()
}

fn unread_writes(
    activity: &Activity,
    nodes: &[Clauses],
    edges: &[[Clauses; 2]],
) -> Vec<(NodeId, Name)> {
    let mut found = Vec::new();
    for id in activity.node_ids() {
        let (node, mut texts) = (&activity[id], Vec::new());
        if node.kind == NodeKind::Action && node.operation.is_none() && nodes[id.index()].is_empty()
        {
            texts.extend(clauses(&node.name).into_iter().map(|it| it.1));
        }
        texts.extend(node.body.iter().flat_map(|it| clauses(it)).map(|it| it.1));
        for [guard, other] in node.outgoing.iter().map(|it| &edges[it.index()]) {
            // On a branch, `=` is meant to compare.
            let guard = guard.iter().filter(|_| node.outgoing.len() == 1);
            texts.extend(
                guard
                    .chain(other)
                    .filter(|it| it.0 == Clause::Prose)
                    .map(|it| &*it.1),
            );
        }
        found.extend(
            texts
                .into_iter()
                .filter_map(assigned_name)
                .map(|name| (id, name)),
        );
    }
    found
}

impl<'d> Texts<'d> {
    pub fn new(index: usize, activity: &'d Activity, passing: Passing) -> Self {
        let node = |id: NodeId| match &activity[id].kind {
            NodeKind::Time { relative, when } => {
                let named = parsed(Some(&when.replacen("==", "when", 1)));
                let word = if *relative { "after" } else { "when" };
                match named[..] {
                    [(Clause::Wait(_), _)] => named,
                    _ => parsed(Some(&format!("{word} {when}"))),
                }
            }
            NodeKind::Action if activity[id].operation.is_none() => {
                let all = parsed(Some(&activity[id].name));
                let is_wait = matches!(&all[..], [(Clause::Wait(delay), _)]
                    if delay.clock.is_none() && delay.is_numeric() && !delay.is_deadline);
                let assigns = all.iter().all(|it| matches!(it.0, Clause::Assign(..)));
                if is_wait || assigns { all } else { Vec::new() }
            }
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
        let edges = Vec::from_iter(activity.edge_ids().map(texts));
        let nodes = Vec::from_iter(activity.node_ids().map(node));
        Self {
            index,
            activity,
            unread_writes: unread_writes(activity, &nodes, &edges),
            edges,
            nodes,
            questions: activity
                .node_ids()
                .map(|id| expression(question(id)?))
                .collect(),
            completions: activity.edge_ids().map(completion).collect(),
            value_decisions: HashSet::new(),
            passing,
        }
    }

    /// Makes tests of an object out of the guards of each decision that gets one. A decision whose
    /// name is a condition still asks that.
    pub fn test_objects(&mut self, objects: &ObjectFlows, strings: &HashSet<&str>) {
        let activity = self.activity;
        for node in activity.node_ids() {
            let Some(tested) = Tested::at(NodeRef::new(self.index, node), activity, objects) else {
                continue;
            };
            let question = &mut self.questions[node.index()];
            *question = question
                .take()
                .filter(Expr::is_logical)
                .map(|it| tested.within(it));
            if question.is_some() {
                continue;
            }
            self.value_decisions.insert(node);
            let edges = &activity[node].outgoing;
            let has_else = edges.iter().any(|&it| activity[it].otherwise);
            for &edge in edges {
                self.completions[edge.index()] = None;
                let [guard, other] = &mut self.edges[edge.index()];
                if guard.is_empty()
                    && activity[edge].has_true_guard
                    && has_else
                    && !activity[edge].otherwise
                {
                    *guard = parsed(Some("true"));
                }
                let assignments = other
                    .iter_mut()
                    .filter(|it| matches!(it.0, Clause::Assign(..)));
                for (clause, text) in guard.iter_mut().chain(assignments) {
                    *clause = tested.guard(std::mem::replace(clause, Clause::Prose), text, strings);
                }
            }
        }
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        let all = self.edges.iter().flatten().chain(&self.nodes);
        all.flatten().map(|it| &it.0)
    }

    /// All that is tested, assigned or passed on.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let written = self.clauses().filter_map(|clause| match clause {
            Clause::Test(expr) | Clause::Assign(_, expr) => Some(expr),
            Clause::Wait(_) | Clause::Prose => None,
        });
        let asked = self.questions.iter().chain(&self.completions).flatten();
        let passing = &self.passing;
        let sent = passing.signals.iter().flatten().flat_map(|it| &it.values);
        let passed = passing.handed.iter().chain(&passing.carried).flatten();
        written
            .chain(asked)
            .chain(sent)
            .chain(passed.map(|it| &it.1))
    }
}
