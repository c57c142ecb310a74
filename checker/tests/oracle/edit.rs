//! Variants of a case: with larger constants, or with one part made simpler.

use tazo_checker::Query;
use tazo_checker::network::*;

use crate::build::{binary, int};
use crate::compare::Case;

pub fn query_formulas(query: &mut Query) -> Vec<&mut Formula> {
    match query {
        Query::LeadsTo(p, q) => vec![p, q],
        Query::Possibly(p) | Query::Invariantly(p) => vec![p],
        Query::PotentiallyAlways(p) | Query::Eventually(p) => vec![p],
        Query::Supremum(p, _) | Query::Infimum(p, _) | Query::Bounds(p, _) => vec![p],
        _ => Vec::new(),
    }
}

/// The same behaviour, with time measured in a smaller unit.
pub fn scaled(case: &Case, scale: i32) -> Case {
    let (mut case, scale) = (case.clone(), Scale(scale));
    if scale.0 == 1 {
        return case;
    }
    for process in &mut case.network.processes {
        (process.locations.iter_mut()).for_each(|it| scale.formula(&mut it.invariant));
        for edge in &mut process.edges {
            scale.formula(&mut edge.guard);
            edge.update.iter_mut().for_each(|it| scale.update(it));
        }
    }
    (case.network.functions.iter_mut())
        .for_each(|it| each_update(&mut it.body, &|it| scale.update(it)));
    (case.queries.iter_mut().flat_map(query_formulas)).for_each(|it| scale.formula(it));
    case
}

struct Scale(i32);

impl Scale {
    fn value(&self, value: &mut Expr) {
        *value = match value {
            Expr::Constant(value) => int(*value * self.0),
            _ => binary(value.clone(), BinaryOp::Multiply, int(self.0)),
        };
    }

    fn formula(&self, formula: &mut Formula) {
        match formula {
            Formula::Clock(constraint) => self.value(&mut constraint.bound),
            Formula::Not(inner) => self.formula(inner),
            Formula::And(all) | Formula::Or(all) => all.iter_mut().for_each(|it| self.formula(it)),
            _ => {}
        }
    }

    /// The generator sets clocks only in whole statements.
    fn update(&self, update: &mut Expr) {
        if let Expr::SetClock { value, .. } = update {
            self.value(value);
        }
    }
}

/// Edits each expression that is a whole statement.
pub fn each_update(block: &mut [Statement], edit: &impl Fn(&mut Expr)) {
    for statement in block {
        match statement {
            Statement::Evaluate(update) => edit(update),
            Statement::If(_, then, otherwise) => {
                each_update(then, edit);
                each_update(otherwise, edit);
            }
            Statement::Loop { body, .. } | Statement::ForEach(_, body) => each_update(body, edit),
            _ => {}
        }
    }
}

/// The case with the `nth` of its possible simplifications, if it has that many.
pub fn simplified(case: &Case, nth: usize) -> Option<Case> {
    let mut case = case.clone();
    let mut editor = Editor { skip: Some(nth) };
    editor.case(&mut case);
    editor.skip.is_none().then_some(case)
}

/// Passes over so many chances to simplify, takes the next, and then no more.
struct Editor {
    skip: Option<usize>,
}

impl Editor {
    fn now(&mut self) -> bool {
        let now = self.skip == Some(0);
        self.skip = self.skip.and_then(|skip| skip.checked_sub(1));
        now
    }

    fn drop_one<T>(&mut self, items: &mut Vec<T>) {
        items.retain(|_| !self.now());
    }

    fn reset<T: Default + PartialEq>(&mut self, value: &mut T) {
        if *value != T::default() && self.now() {
            *value = T::default();
        }
    }

    fn case(
        &mut self,
        Case {
            network, queries, ..
        }: &mut Case,
    ) {
        self.drop_one(queries);
        self.drop_one(&mut network.vectors);
        self.reset(&mut network.default_priority);
        for process in &mut network.processes {
            self.drop_one(&mut process.edges);
            self.drop_one(&mut process.initial);
            self.reset(&mut process.priority);
            for location in &mut process.locations {
                self.reset(&mut location.urgency);
                self.formula(&mut location.invariant, true);
            }
            for edge in &mut process.edges {
                self.reset(&mut edge.synchronisation);
                self.formula(&mut edge.guard, true);
                self.drop_one(&mut edge.update);
                edge.update.iter_mut().for_each(|it| self.update(it));
            }
        }
        (network.channels.iter_mut()).for_each(|it| self.reset(&mut it.priority));
        (network.vectors.iter_mut()).for_each(|it| self.drop_one(&mut it.members));
        (queries.iter_mut().flat_map(query_formulas)).for_each(|it| self.formula(it, false));
        for query in queries {
            if let Query::Supremum(_, it) | Query::Infimum(_, it) | Query::Bounds(_, it) = query
                && it.len() > 1
            {
                self.drop_one(it);
            }
        }
    }

    /// The oracle cannot judge an invalid evaluation in a query, so indices there stay as they are.
    fn formula(&mut self, formula: &mut Formula, in_network: bool) {
        match formula {
            Formula::Clock(constraint) => {
                self.constant(&mut constraint.bound);
                if in_network {
                    self.place(&mut constraint.clock);
                    constraint.minus.iter_mut().for_each(|it| self.place(it));
                }
            }
            Formula::Not(inner) => self.formula(inner, in_network),
            Formula::And(parts) | Formula::Or(parts) => {
                self.drop_one(parts);
                parts.iter_mut().for_each(|it| self.formula(it, in_network));
            }
            _ => {}
        }
    }

    fn update(&mut self, update: &mut Expr) {
        if let Expr::Assign { place, value, .. }
        | Expr::SetClock {
            clock: place,
            value,
            ..
        } = update
        {
            self.place(place);
            self.constant(value);
        }
    }

    fn place(&mut self, place: &mut Place) {
        (place.indices.iter_mut()).for_each(|it| self.constant(&mut it.value));
    }

    fn constant(&mut self, expr: &mut Expr) {
        for value in 0..=2 {
            if !matches!(expr, Expr::Constant(old) if *old <= value) && self.now() {
                *expr = int(value);
            }
        }
    }
}
