//! Which use cases can start, and after which others.
//!
//! Labels change only at a final node, and nothing inside a use case reads them. So each final node
//! that can be reached is one step of a model that has nothing but labels.

use std::collections::{BTreeMap, BTreeSet};

use tazo_checker::TraceKind;

use super::searches::Searches;
use super::tour::{Completion, Tour};
use crate::uml::crud::automata::LENGTH_CLOCK;
use crate::uml::crud::model::use_case::Literal;
use crate::uml::generated::document::{Document, Edge, Location, Query, Template};

/// With more labels than this, a way to a use case need not be the shortest.
const WIDEST: usize = 10;

pub(super) struct Navigation<'p> {
    /// The labels that each use case needs.
    pre: Vec<&'p [Literal]>,
    completions: Vec<Completion<'p>>,
    /// The completions that bring about each literal.
    causes: BTreeMap<Literal, Vec<usize>>,
    /// Whether each label could be held if none were ever taken away.
    grantable: Vec<bool>,
    tour: Tour,
}

impl<'p> Navigation<'p> {
    pub fn new(pre: Vec<&'p [Literal]>, completions: Vec<Completion<'p>>, labels: usize) -> Self {
        let mut causes = BTreeMap::<_, Vec<_>>::new();
        for (index, completion) in completions.iter().enumerate() {
            for &literal in completion.post {
                causes.entry(literal).or_default().push(index);
            }
        }
        Self {
            grantable: Tour::new(&pre, &completions, labels, |it| it.held).held,
            tour: Tour::new(&pre, &completions, labels, |_| true),
            pre,
            completions,
            causes,
        }
    }

    /// Whether a use case is known to start, without a search.
    pub fn surely_starts(&self, use_case: usize) -> bool {
        self.tour.starts[use_case].is_some()
    }

    /// One of the needed labels that no run grants.
    pub fn missing(&self, pre: &[Literal]) -> Option<usize> {
        let mut needed = pre.iter().filter(|it| it.held).map(|it| it.label);
        needed.find(|label| !self.grantable[*label])
    }

    /// The completions, in order, after which a use case can start, if there are any.
    pub fn way_to(
        &self,
        use_case: usize,
        searches: &Searches,
    ) -> Result<Option<Vec<usize>>, String> {
        let pre = self.pre[use_case];
        if self.missing(pre).is_some() {
            return Ok(None);
        }
        if pre.iter().all(|literal| !literal.held) {
            return Ok(Some(Vec::new()));
        }
        let (labels, useful) = self.relevant_to(pre);
        let is_wide = labels.len() > WIDEST;
        if is_wide && self.surely_starts(use_case) {
            return Ok(self.tour.way_to(use_case, &self.pre, &self.completions));
        }
        let completions = useful.iter().map(|&index| &self.completions[index]);
        let document = model(
            &labels,
            completions.map(|it| (self.pre[it.use_case], it)),
            pre,
        );
        let kind = [TraceKind::Fastest, TraceKind::Some][usize::from(is_wide)];
        let trace = searches.ask(&document, kind).remove(0)?;
        Ok(trace.map(|trace| {
            let moves = trace.steps.iter().flat_map(|step| &step.moves);
            moves.map(|it| useful[it.edge.index()]).collect()
        }))
    }

    /// The labels that bear on some literals, and the completions that can help to bring them
    /// about.
    fn relevant_to(&self, goal: &[Literal]) -> (BTreeSet<usize>, Vec<usize>) {
        let (mut wanted, mut useful, mut stack) = (BTreeSet::new(), BTreeSet::new(), goal.to_vec());
        while let Some(literal) = stack.pop() {
            if !wanted.insert(literal) {
                continue;
            }
            for &index in self.causes.get(&literal).into_iter().flatten() {
                let pre = self.pre[self.completions[index].use_case];
                if self.missing(pre).is_none() && useful.insert(index) {
                    stack.extend(pre);
                }
            }
        }
        (
            wanted.iter().map(|it| it.label).collect(),
            Vec::from_iter(useful),
        )
    }
}

fn model<'a>(
    labels: &BTreeSet<usize>,
    completions: impl Iterator<Item = (&'a [Literal], &'a Completion<'a>)>,
    goal: &[Literal],
) -> Document {
    let test = |literals: &[Literal]| {
        let each = literals.iter();
        String::from_iter(each.map(|it| format!(" && l{} == {}", it.label, it.held)))
    };
    let edge = |(pre, completion): (&[Literal], &Completion)| {
        let post = completion
            .post
            .iter()
            .filter(|it| labels.contains(&it.label));
        let set = String::from_iter(post.map(|it| format!(", l{} = {}", it.label, it.held)));
        Edge {
            guard: format!("{LENGTH_CLOCK} >= {}{}", completion.length, test(pre)),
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
