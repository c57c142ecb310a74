//! The values that each variable and slot may hold, whatever the order of the assignments.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use tazo_checker::limits::poll;

use super::facts::Facts;
use crate::uml::limits::SIGNAL_VALUES;
use crate::uml::timed::labels::term::{Holder, Term};

pub(super) type Set = BTreeSet<i32>;

/// Each set holds all values that occur, and perhaps more, unless it is cut.
#[derive(Default)]
pub(super) struct Sets {
    values: HashMap<Holder, Set>,
    /// The holders that had more values than the limit, and keep those that came first.
    cut: HashSet<Holder>,
}

impl Sets {
    pub fn of(&self, holder: Holder) -> Set {
        self.values.get(&holder).cloned().unwrap_or_default()
    }

    pub fn is_cut(&self, holder: Holder) -> bool {
        self.cut.contains(&holder)
    }

    pub fn add(&mut self, holder: Holder, values: impl IntoIterator<Item = i32>) {
        let own = self.values.entry(holder).or_default();
        for value in values {
            if own.len() < SIGNAL_VALUES.max {
                own.insert(value);
            } else if !own.contains(&value) {
                self.cut.insert(holder);
            }
        }
    }

    /// Makes the assignments to the `wanted` holders until no set grows.
    pub fn close(&mut self, facts: &Facts, wanted: &HashSet<Holder>) {
        let assignments = facts
            .assignments
            .iter()
            .filter(|it| wanted.contains(&it.target));
        let mut all = Vec::from_iter(assignments.map(|it| (it, it.value.holders(), None)));
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (assignment, sources, seen) in &mut all {
                let size = |it: &Holder| self.values.get(it).map_or(0, Set::len);
                let size = Some(sources.iter().map(size).sum::<usize>());
                if std::mem::replace(seen, size) != size {
                    poll();
                    self.add(assignment.target, self.evaluate(&assignment.value));
                    has_changed = true;
                }
            }
        }
        self.cut = facts.downstream(self.cut.drain());
    }

    /// Past the limit, the result has the values nearest to zero, and one too many to fit.
    pub fn evaluate(&self, term: &Term) -> Set {
        match term {
            Term::Constant(value, _) => Set::from([*value]),
            Term::Held(holder) => self.of(*holder),
            Term::Opaque => Set::new(),
            Term::Binary(operator, left, right) if let Some(operation) = arithmetic(operator) => {
                let (left, right) = (self.evaluate(left), self.evaluate(right));
                let results = left
                    .iter()
                    .flat_map(|&a| right.iter().filter_map(move |&b| operation(a, b)));
                nearest_zero(results.collect(), SIGNAL_VALUES.max + 1)
            }
            Term::Binary(..) | Term::Not(_) => Set::from([0, 1]),
        }
    }
}

/// At most so many values of a set.
pub(super) fn nearest_zero(values: Set, count: usize) -> Set {
    if values.len() <= count {
        return values;
    }
    let mut values = Vec::from_iter(values);
    values.sort_by_key(|it| it.unsigned_abs());
    values.into_iter().take(count).collect()
}

/// What an operator computes, unless it gives a truth value. An invalid evaluation gives nothing.
pub(super) fn arithmetic(operator: &str) -> Option<fn(i32, i32) -> Option<i32>> {
    Some(match operator {
        "+" => i32::checked_add,
        "-" => i32::checked_sub,
        "*" => i32::checked_mul,
        "/" => i32::checked_div,
        "%" => i32::checked_rem,
        ">?" => |a, b| Some(a.max(b)),
        "<?" => |a, b| Some(a.min(b)),
        _ => return None,
    })
}
