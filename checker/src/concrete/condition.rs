//! What is left of a formula once its integers are known.

use super::delays::Delays;
use super::interpreter::{ClockSet, Interpreter};
use crate::Fault;
use crate::model::fault;
use crate::network::{ClockId, Formula, Relation};

/// `left - right RELATION bound`, where an absent clock is zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Comparison {
    pub left: Option<ClockId>,
    pub right: Option<ClockId>,
    pub relation: Relation,
    pub bound: i64,
}

impl Comparison {
    /// What must hold before the assignment for this to hold after it.
    pub fn before(mut self, set: &ClockSet) -> Self {
        if self.left == Some(set.clock) {
            self.left = set.from;
            self.bound -= i64::from(set.offset);
        }
        if self.right == Some(set.clock) {
            self.right = set.from;
            self.bound += i64::from(set.offset);
        }
        self
    }
}

/// A condition on the clocks alone.
#[derive(Clone, Debug)]
pub(super) enum Condition {
    Known(bool),
    Compare(Comparison),
    Deadlock,
    Not(Box<Condition>),
    And(Vec<Condition>),
    Or(Vec<Condition>),
}

/// Gives the truth of a diagonal constraint, or leaves it open.
pub(super) type Diagonals<'a> = &'a dyn Fn(Comparison) -> Option<bool>;

impl Interpreter<'_> {
    /// Evaluates the integer parts and trivial constraints of a formula, and adds the clocks that it stops to `stopped`.
    pub fn condition(
        &mut self,
        formula: &Formula,
        diagonals: Diagonals<'_>,
        stopped: &mut Vec<ClockId>,
    ) -> Result<Condition, Fault> {
        Ok(match formula {
            Formula::Test(test) => Condition::Known(self.truth(test)?),
            Formula::Clock(constraint) => {
                let it = Comparison {
                    left: Some(self.clock(&constraint.clock)?),
                    right: (constraint.minus.as_ref().map(|minus| self.clock(minus)))
                        .transpose()?,
                    relation: constraint.relation,
                    bound: (self.clock_constant(&constraint.bound, constraint.site)?).into(),
                };
                let truth = match it.right {
                    None => Delays::related(it.relation, i128::from(it.bound).into())
                        .settles(&Delays::all()),
                    Some(_) => diagonals(it),
                };
                truth.map_or(Condition::Compare(it), Condition::Known)
            }
            Formula::Rate(rate) => {
                let clock = self.clock(&rate.0)?;
                match self.value(&rate.1)? {
                    0 => stopped.push(clock),
                    1 => {}
                    other => return Err(fault::bad_rate(rate.0.site, other)),
                }
                Condition::Known(true)
            }
            Formula::Deadlock => Condition::Deadlock,
            Formula::Not(inner) => match self.condition(inner, diagonals, stopped)? {
                Condition::Known(truth) => Condition::Known(!truth),
                open => Condition::Not(Box::new(open)),
            },
            Formula::And(parts) => self.junction(parts, false, diagonals, stopped)?,
            Formula::Or(parts) => self.junction(parts, true, diagonals, stopped)?,
        })
    }

    /// A disjunction, which one true part decides, or a conjunction, which one false part does.
    pub fn junction<'f>(
        &mut self,
        parts: impl IntoIterator<Item = &'f Formula>,
        disjunction: bool,
        diagonals: Diagonals<'_>,
        stopped: &mut Vec<ClockId>,
    ) -> Result<Condition, Fault> {
        let stopped_before = stopped.len();
        let mut open = Vec::new();
        for part in parts {
            let stopped_so_far = stopped.len();
            match self.condition(part, diagonals, stopped)? {
                // In `x' == 0 || b`, the clock runs if `b` holds.
                part @ Condition::Known(true) if disjunction && stopped.len() > stopped_so_far => {
                    open.push(part)
                }
                Condition::Known(truth) if truth == disjunction => {
                    stopped.truncate(stopped_before);
                    return Ok(Condition::Known(truth));
                }
                Condition::Known(_) => {}
                part => open.push(part),
            }
        }
        Ok(match disjunction {
            _ if open.is_empty() => Condition::Known(!disjunction),
            true => Condition::Or(open),
            false => Condition::And(open),
        })
    }
}
