//! The values that the activities compare an input with.
//!
//! Each comparison is solved backwards, through arithmetic and assignments, for the inputs that it
//! depends on: `n + 1 > 5` makes a boundary of `n` at 4.

use hashbrown::{HashMap, HashSet};

use super::facts::Facts;
use super::sets::{Set, Sets, arithmetic, nearest_zero};
use crate::uml::limits::SIGNAL_VALUES;
use crate::uml::model::NodeRef;
use crate::uml::timed::labels::term::{Holder, Term};

/// A counter without a bound is taken to reach this far, or to the constants that it is compared
/// with.
const COUNTER_REACH: u32 = 3;

pub(super) struct Compared<'c> {
    sets: &'c Sets,
    /// The inputs, and all that take values from them.
    fed: HashSet<Holder>,
    pub boundaries: HashMap<Holder, Set>,
    /// The boundaries that are yet to be traced back through assignments.
    ahead: Vec<(Holder, Set)>,
    /// Where an input is compared with a counter, of whose values only the first are taken.
    pub shortened: Vec<NodeRef>,
}

fn compares(operator: &str) -> bool {
    operator.ends_with('?') || arithmetic(operator).is_none() && !["&&", "||"].contains(&operator)
}

impl<'c> Compared<'c> {
    /// The holders whose values must be known to find the boundaries of some inputs.
    pub fn needs(facts: &Facts, inputs: &[Holder]) -> Vec<Holder> {
        let fed = facts.downstream(inputs.iter().copied());
        let operands = facts.operations().into_iter().filter(|it| compares(it.0));
        let operands =
            operands.map(|(_, [left, right], _)| [left.holders(), right.holders()].concat());
        let relevant = operands.filter(|all| all.iter().any(|it| fed.contains(it)));
        relevant.flatten().collect()
    }

    /// `sets` has the values that occur without the inputs.
    pub fn new(facts: &Facts, sets: &'c Sets, inputs: &[Holder]) -> Self {
        let mut compared = Self {
            sets,
            fed: facts.downstream(inputs.iter().copied()),
            boundaries: HashMap::new(),
            ahead: Vec::new(),
            shortened: Vec::new(),
        };
        let comparisons =
            Vec::from_iter(facts.operations().into_iter().filter(|it| compares(it.0)));
        let sides = || {
            comparisons
                .iter()
                .flat_map(|&(_, [a, b], at)| [(a, b, at), (b, a, at)])
        };
        let mut reaches = HashMap::new();
        for (side, other, _) in sides() {
            if let (Term::Held(holder), Term::Constant(value, _)) = (side, other) {
                let reach = reaches.entry(*holder).or_insert(COUNTER_REACH);
                *reach = value.unsigned_abs().max(*reach);
            }
        }
        for (side, other, at) in sides() {
            if !side.holders().iter().any(|it| compared.fed.contains(it)) {
                continue;
            }
            let mut values = sets.evaluate(other);
            let counters = other.holders().into_iter().filter(|&it| sets.is_cut(it));
            let reach = counters
                .map(|it| reaches.get(&it).copied().unwrap_or(COUNTER_REACH))
                .max();
            if let Some(reach) = reach {
                values.retain(|it| it.unsigned_abs() <= reach);
                compared.shortened.push(at);
            }
            compared.solve(side, &values, None);
        }
        let mut sources = HashMap::<_, Vec<_>>::new();
        for it in &facts.assignments {
            sources.entry(it.target).or_default().push(&it.value);
        }
        while let Some((holder, values)) = compared.ahead.pop() {
            for source in sources.get(&holder).into_iter().flatten() {
                compared.solve(source, &values, Some(holder));
            }
        }
        compared
    }

    /// Notes for which values of its holders a term has one of some values. In an assignment, its
    /// `target` is left out, or a counter would give a boundary for each step.
    fn solve(&mut self, term: &Term, values: &Set, target: Option<Holder>) {
        match term {
            &Term::Held(holder) if self.fed.contains(&holder) && Some(holder) != target => {
                let known = self.boundaries.entry(holder).or_default();
                let room = SIGNAL_VALUES.max.saturating_sub(known.len());
                let new = nearest_zero(values - known, room);
                known.extend(&new);
                self.ahead
                    .extend((!new.is_empty()).then_some((holder, new)));
            }
            Term::Binary(operator, left, right) if arithmetic(operator).is_some() => {
                for (side, other, is_left) in [(left, right, true), (right, left, false)] {
                    if !side.holders().iter().any(|it| self.fed.contains(it)) {
                        continue;
                    }
                    let mut others = self.sets.evaluate(other);
                    others.extend(others.is_empty().then_some(0));
                    let solution = |value: i32, other: i32| match (*operator, is_left) {
                        ("+", _) => value.checked_sub(other),
                        ("-", true) => value.checked_add(other),
                        ("-", false) => other.checked_sub(value),
                        ("*", _) => value.checked_div(other),
                        ("/", true) => value.checked_mul(other),
                        ("/", false) => other.checked_div(value),
                        _ => Some(value),
                    };
                    let solutions = values.iter().flat_map(|&value| {
                        others
                            .iter()
                            .filter_map(move |&other| solution(value, other))
                    });
                    self.solve(
                        side,
                        &nearest_zero(solutions.collect(), SIGNAL_VALUES.max),
                        target,
                    );
                }
            }
            _ => {}
        }
    }
}
