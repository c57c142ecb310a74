//! What is left of a formula once its integers are known.

use tazo_checker::Query;
use tazo_checker::network::{ClockConstraint, Formula, Network, Relation};

use crate::Flaw;
use crate::constraint::{Bound, Constraint};
use crate::interpreter::{Interpreter, Valid, invalid};

/// The states that a query is about: those that satisfy an `E<>`, or that violate an `A[]`.
#[derive(Clone, Copy)]
pub struct Goal<'q> {
    formula: &'q Formula,
    pub is_negated: bool,
}

impl<'q> Goal<'q> {
    pub fn of(network: &Network, query: &'q Query) -> Result<Self, Flaw> {
        (network.validate_query(query)).map_err(|invalid| invalid.to_string())?;
        let (formula, is_negated) = match query {
            Query::Possibly(formula) => (formula, false),
            Query::Invariantly(formula) => (formula, true),
            _ => return Err("only `A[]` and `E<>` have certificates".into()),
        };
        Ok(Self {
            formula,
            is_negated,
        })
    }
}

/// A condition on the clocks, without negations.
pub enum Condition {
    Known(bool),
    Holds(Constraint),
    /// `deadlock`, or with false its negation.
    Deadlock(bool),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

/// A condition, unless it depends on a forgotten variable.
type Partial = Valid<Option<Condition>>;

impl Condition {
    pub fn mentions_deadlock(&self) -> bool {
        match self {
            Self::Deadlock(_) => true,
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::mentions_deadlock),
            Self::Known(_) | Self::Holds(_) => false,
        }
    }

    /// Appends the constraints of a conjunction.
    fn flatten(self, into: &mut Vec<Constraint>) {
        match self {
            Self::Holds(constraint) => into.push(constraint),
            Self::All(parts) => parts.into_iter().for_each(|part| part.flatten(into)),
            _ => unreachable!("the guards and invariants of a valid network are convex"),
        }
    }
}

impl Interpreter<'_> {
    pub fn goal(&mut self, goal: Goal<'_>) -> Valid<Condition> {
        self.begin(&[], &[]);
        (self.condition(goal.formula, goal.is_negated)?).ok_or_else(|| self.forgotten())
    }

    /// Appends what a guard or an invariant asks of the clocks. Gives false if it cannot hold.
    pub fn convex(&mut self, formula: &Formula, into: &mut Vec<Constraint>) -> Valid<bool> {
        match self.condition(formula, false)? {
            None => return Err(self.forgotten()),
            Some(Condition::Known(truth)) => return Ok(truth),
            Some(open) => open.flatten(into),
        }
        Ok(true)
    }

    fn condition(&mut self, formula: &Formula, negated: bool) -> Partial {
        Ok(match formula {
            Formula::Test(test) => {
                (self.partial(test)?).map(|it| Condition::Known((it != 0) != negated))
            }
            Formula::Clock(constraint) => self.comparison(constraint, negated)?,
            Formula::Rate(rate) => match (self.clock(&rate.0)?, self.value(&rate.1)?) {
                (_, 1) => Some(Condition::Known(true)),
                (_, 0) => {
                    return Err("a clock is stopped, and stopwatches have no certificates".into());
                }
                _ => return invalid("a rate is neither 0 nor 1"),
            },
            Formula::Deadlock => Some(Condition::Deadlock(!negated)),
            Formula::Not(inner) => self.condition(inner, !negated)?,
            Formula::And(parts) | Formula::Or(parts) => {
                let is_any = matches!(formula, Formula::Or(_)) != negated;
                junction(is_any, parts.iter().map(|it| self.condition(it, negated)))?
            }
        })
    }

    /// The truth of a constraint, if the discrete state settles it.
    fn truth(&self, it: Constraint) -> Option<bool> {
        if !it.is_diagonal() {
            return it.decided();
        }
        match self.resets.before(it) {
            before if before.is_diagonal() => before.decided().or_else(|| (self.diagonals)(before)),
            before => before.decided(),
        }
    }

    fn comparison(&mut self, it: &ClockConstraint, negated: bool) -> Partial {
        let left = self.clock(&it.clock)?;
        let right = (it.minus.as_ref()).map_or(Ok(0), |minus| self.clock(minus))?;
        let value = self.clock_constant(&it.bound)?;
        let less = Constraint::new(left, right, Bound::below(value));
        let at_most = Constraint::new(left, right, Bound::at_most(value));
        let sides = match it.relation {
            Relation::Less => &[less][..],
            Relation::LessEqual => &[at_most],
            Relation::Equal => &[less.negated(), at_most],
            Relation::GreaterEqual => &[less.negated()],
            Relation::Greater => &[at_most.negated()],
        };
        let side = |&side: &Constraint| {
            let side = if negated { side.negated() } else { side };
            Ok(Some(
                self.truth(side)
                    .map_or(Condition::Holds(side), Condition::Known),
            ))
        };
        junction(negated, sides.iter().map(side))
    }
}

/// A disjunction or a conjunction of parts, which are evaluated until one decides it.
fn junction(is_any: bool, parts: impl Iterator<Item = Partial>) -> Partial {
    let (mut open, mut is_in_doubt) = (Vec::new(), false);
    for part in parts {
        match part? {
            Some(Condition::Known(truth)) if truth == is_any => {
                return Ok(Some(Condition::Known(truth)));
            }
            Some(Condition::Known(_)) => {}
            Some(part) => open.push(part),
            None => is_in_doubt = true,
        }
    }
    Ok(match open.len() {
        _ if is_in_doubt => None,
        0 => Some(Condition::Known(!is_any)),
        1 => open.pop(),
        _ if is_any => Some(Condition::Any(open)),
        _ => Some(Condition::All(open)),
    })
}
