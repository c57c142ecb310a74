//! Which use cases can start, and after which others.
//!
//! Labels change only at a final node, and nothing inside a use case reads them. So each final node
//! that can be reached is one step of a model that has nothing but labels.

use std::collections::BTreeSet;

use tazo_checker::TraceKind;

use super::searches::Searches;
use crate::uml::crud::automata::LENGTH_CLOCK;
use crate::uml::crud::model::use_case::Literal;
use crate::uml::generated::document::{Document, Edge, Location, Query, Template};

/// With more labels than this, a way to a use case need not be the shortest.
const WIDEST: usize = 10;

/// A run of a use case to one of its final nodes.
pub(super) struct Completion<'p> {
    pub pre: &'p [Literal],
    pub post: &'p [Literal],
    pub length: u32,
}

pub(super) struct Navigation<'p> {
    completions: Vec<Completion<'p>>,
    /// The labels that could be held if none were ever taken away.
    grantable: BTreeSet<usize>,
}

impl<'p> Navigation<'p> {
    pub fn new(completions: Vec<Completion<'p>>) -> Self {
        let mut navigation = Self {
            completions,
            grantable: BTreeSet::new(),
        };
        loop {
            let completions = navigation.completions.iter();
            let open = completions.filter(|it| navigation.missing(it.pre).is_none());
            let granted = open.flat_map(|it| it.post).filter(|it| it.held);
            let granted: BTreeSet<_> = granted.map(|it| it.label).collect();
            if granted == navigation.grantable {
                return navigation;
            }
            navigation.grantable = granted;
        }
    }

    /// One of the needed labels that no run grants.
    pub fn missing(&self, pre: &[Literal]) -> Option<usize> {
        let mut needed = pre.iter().filter(|it| it.held).map(|it| it.label);
        needed.find(|label| !self.grantable.contains(label))
    }

    /// The completions, in order, after which some labels are held, if there are any.
    pub fn way_to(
        &self,
        pre: &[Literal],
        searches: &Searches,
    ) -> Result<Option<Vec<usize>>, String> {
        if self.missing(pre).is_some() {
            return Ok(None);
        }
        if pre.iter().all(|literal| !literal.held) {
            return Ok(Some(Vec::new()));
        }
        // A completion is of use only if it brings about something that is wanted.
        let (mut wanted, mut useful) = (BTreeSet::from_iter(pre), Vec::new());
        loop {
            let helps = |&index: &usize| {
                let completion = &self.completions[index];
                self.missing(completion.pre).is_none()
                    && completion.post.iter().any(|it| wanted.contains(it))
            };
            let found: Vec<_> = (0..self.completions.len()).filter(helps).collect();
            if found == useful {
                break;
            }
            useful = found;
            wanted.extend(useful.iter().flat_map(|&it| self.completions[it].pre));
        }
        let labels = BTreeSet::from_iter(wanted.iter().map(|literal| literal.label));
        let is_wide = labels.len() > WIDEST;
        let completions = useful.iter().map(|&index| &self.completions[index]);
        let document = model(&labels, completions, pre);
        let kind = [TraceKind::Fastest, TraceKind::Some][usize::from(is_wide)];
        let trace = searches.ask(&document, kind).remove(0)?;
        Ok(trace.map(|trace| {
            let moves = trace.steps.iter().flat_map(|step| &step.moves);
            moves.map(|it| useful[it.edge.index()]).collect()
        }))
    }
}

fn model<'a>(
    labels: &BTreeSet<usize>,
    completions: impl Iterator<Item = &'a Completion<'a>>,
    goal: &[Literal],
) -> Document {
    let test = |literals: &[Literal]| {
        let each = literals.iter();
        String::from_iter(each.map(|it| format!(" && l{} == {}", it.label, it.held)))
    };
    let edge = |completion: &Completion| {
        let post = completion
            .post
            .iter()
            .filter(|it| labels.contains(&it.label));
        let set = String::from_iter(post.map(|it| format!(", l{} = {}", it.label, it.held)));
        Edge {
            guard: format!(
                "{LENGTH_CLOCK} >= {}{}",
                completion.length,
                test(completion.pre)
            ),
            update: format!("{LENGTH_CLOCK} = 0{set}"),
            ..Edge::default()
        }
    };
    let variables = String::from_iter(labels.iter().map(|label| format!("bool l{label};")));
    Document {
        declarations: format!("clock {LENGTH_CLOCK}; {variables}"),
        templates: vec![Template {
            name: "Navigation".to_owned(),
            locations: vec![Location::default()],
            edges: completions.map(edge).collect(),
            ..Template::default()
        }],
        system: "system Navigation;".to_owned(),
        queries: vec![Query {
            formula: format!("E<> true{}", test(goal)),
            ..Query::default()
        }],
    }
}
