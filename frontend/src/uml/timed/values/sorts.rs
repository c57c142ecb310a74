//! Infers whether each variable and slot holds integers, Booleans or literals.

use hashbrown::{HashMap, HashSet};
use tazo_checker::limits::poll;

use super::facts::Facts;
use crate::uml::model::NodeRef;
use crate::uml::timed::labels::term::{Holder, Sort, Term};

const EQUALITIES: [&str; 2] = ["==", "!="];
const CONNECTIVES: [&str; 2] = ["&&", "||"];
const ORDERS: [&str; 4] = ["<", "<=", ">=", ">"];

pub(super) struct Sorts<'f> {
    facts: &'f Facts,
    operations: Vec<(&'static str, [&'f Term; 2], NodeRef)>,
    known: HashMap<Holder, Sort>,
    declared: HashSet<Holder>,
}

impl<'f> Sorts<'f> {
    /// What is assigned and compared decides first, then what a value is used for, and last the
    /// `hints`.
    pub fn infer(
        facts: &'f Facts,
        declared: HashMap<Holder, Sort>,
        hints: &[(Holder, Sort)],
    ) -> Self {
        let mut sorts = Self {
            facts,
            operations: facts.operations(),
            declared: declared.keys().copied().collect(),
            known: declared,
        };
        sorts.settle();
        for (operator, operands, _) in sorts.operations.clone() {
            if !EQUALITIES.contains(&operator) && !CONNECTIVES.contains(&operator) {
                operands
                    .iter()
                    .for_each(|it| _ = sorts.suggest(it, Some(Sort::Integer)));
            }
        }
        sorts.settle();
        let assigned = facts.assignments.iter().map(|it| &it.value);
        for term in assigned.chain(facts.tests.iter().map(|it| &it.0)) {
            term.walk(&mut |part| {
                let operands = match part {
                    Term::Not(inner) => vec![inner],
                    Term::Binary(operator, a, b) if CONNECTIVES.contains(operator) => vec![a, b],
                    _ => Vec::new(),
                };
                operands
                    .iter()
                    .for_each(|it| _ = sorts.suggest(it, Some(Sort::Boolean)));
            });
        }
        (facts.tests.iter()).for_each(|it| _ = sorts.suggest(&it.0, Some(Sort::Boolean)));
        sorts.settle();
        for &(holder, sort) in hints {
            sorts.known.entry(holder).or_insert(sort);
        }
        sorts.settle();
        sorts
    }

    pub fn of(&self, holder: Holder) -> Sort {
        self.known.get(&holder).copied().unwrap_or(Sort::Integer)
    }

    /// Where a literal meets a number or a truth value, or a signal's Boolean gets a number.
    pub fn conflicts(&self) -> Vec<NodeRef> {
        let is_literal = |term: &Term| self.of_term(term) == Some(Sort::Literal);
        let assignments = self.facts.assignments.iter().filter(|it| {
            match (self.of(it.target), self.of_term(&it.value)) {
                (Sort::Clock, _) | (_, None) => false,
                (Sort::Boolean, Some(Sort::Integer)) => matches!(it.target, Holder::Slot(_)),
                (own, Some(given)) => (own == Sort::Literal) != (given == Sort::Literal),
            }
        });
        let operations = self
            .operations
            .iter()
            .filter(
                |(operator, [left, right], _)| match EQUALITIES.contains(operator) {
                    true => is_literal(left) != is_literal(right),
                    false => is_literal(left) || is_literal(right),
                },
            );
        let mut found =
            Vec::from_iter(assignments.map(|it| it.at).chain(operations.map(|it| it.2)));
        found.sort();
        found.dedup();
        found
    }

    fn of_term(&self, term: &Term) -> Option<Sort> {
        match term {
            Term::Constant(_, sort) => Some(*sort),
            Term::Held(holder) => self.known.get(holder).copied(),
            Term::Not(_) => Some(Sort::Boolean),
            Term::Binary(operator, ..) => {
                let is_logical = EQUALITIES
                    .iter()
                    .chain(&CONNECTIVES)
                    .chain(&ORDERS)
                    .any(|it| it == operator);
                Some(if is_logical {
                    Sort::Boolean
                } else {
                    Sort::Integer
                })
            }
            Term::Opaque => None,
        }
    }

    /// Gives a term a sort, if it is a holder without one. Tells whether it was.
    fn suggest(&mut self, term: &Term, sort: Option<Sort>) -> bool {
        matches!((term, sort), (Term::Held(holder), Some(sort))
            if self.known.try_insert(*holder, sort).is_ok())
    }

    /// What gets both Booleans and integers holds integers.
    fn settle(&mut self) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            poll();
            for it in &self.facts.assignments {
                let (own, given) = (self.known.get(&it.target).copied(), self.of_term(&it.value));
                let widens = (own, given) == (Some(Sort::Boolean), Some(Sort::Integer))
                    && !self.declared.contains(&it.target);
                if let Some(given) = given.filter(|_| own.is_none() || widens) {
                    self.known.insert(it.target, given);
                    has_changed = true;
                }
                has_changed |= self.suggest(&it.value, own);
            }
            for index in 0..self.operations.len() {
                let (operator, [left, right], _) = self.operations[index];
                if EQUALITIES.contains(&operator) {
                    has_changed |= self.suggest(left, self.of_term(right));
                    has_changed |= self.suggest(right, self.of_term(left));
                }
            }
        }
    }
}
