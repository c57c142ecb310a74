//! Queries, compiled to what the searches look for.

use crate::network::Formula;
use crate::search::{Context, Goal, Objective, Sense, Target};
use crate::symbolic::compile::{Compiler, Condition, Distance, Operand};
use crate::zone::ClockIndex;
use crate::{Quantity, Query};

/// A compiled query.
pub(super) enum Question {
    /// Is there a state where the goal holds? The flag says whether that satisfies the query.
    State(Goal, bool),
    /// Is there a maximal run that keeps to the second goal, from a state where the first holds?
    Run(Option<Box<Goal>>, Goal, bool),
    Values(Goal, Sense, Vec<CompiledQuantity>),
}

impl Question {
    /// What it asks of the reachable states.
    pub fn targets(&self, context: &Context<'_>) -> Vec<Target<'_>> {
        let (goal, sense, quantities) = match self {
            Self::State(goal, _) => {
                let objective = Objective::Witness;
                return vec![Target { goal, objective }];
            }
            Self::Run(..) => return Vec::new(),
            Self::Values(goal, sense, quantities) => (goal, *sense, quantities),
        };
        let objectives = quantities.iter().map(|quantity| match *quantity {
            CompiledQuantity::Integer(operand) => Objective::Integer(operand, sense),
            CompiledQuantity::Clock(clock) => Objective::Clock(clock, sense, context.horizon),
        });
        (objectives.map(|objective| Target { goal, objective })).collect()
    }

    /// The goal of its targets; or, for a run, what that keeps to.
    pub fn goal(&self) -> &Goal {
        let (Self::State(goal, _) | Self::Run(_, goal, _) | Self::Values(goal, ..)) = self;
        goal
    }

    pub fn conditions(&mut self) -> impl Iterator<Item = &mut Condition> {
        let goals = match self {
            Self::State(goal, _) | Self::Values(goal, ..) => [None, Some(goal)],
            Self::Run(from, goal, _) => [from.as_deref_mut(), Some(goal)],
        };
        goals.into_iter().flatten().map(|goal| &mut goal.condition)
    }
}

pub(super) enum CompiledQuantity {
    Integer(Operand),
    Clock(ClockIndex),
}

/// Compiles the query with this index. The goals have their distances only if there may be walks.
pub(super) fn compile(
    compiler: &mut Compiler<'_>,
    (index, query): (usize, &Query),
    walks: bool,
) -> Question {
    let first_read = compiler.reads().len();
    let mut goal = |formula: &Formula, negated: bool| Goal {
        query: index,
        condition: compiler.formula(formula, negated),
        reads: compiler.reads()[first_read..].to_vec(),
        distance: match walks {
            true => compiler.distance(formula, negated),
            false => Distance::NONE,
        },
        integers: Vec::new(),
        formula: if negated {
            Formula::Not(Box::new(formula.clone()))
        } else {
            formula.clone()
        },
    };
    let (sense, mut when, quantities) = match query {
        Query::Possibly(p) => return Question::State(goal(p, false), true),
        Query::Invariantly(p) => return Question::State(goal(p, true), false),
        Query::PotentiallyAlways(p) => return Question::Run(None, goal(p, false), true),
        Query::Eventually(p) => return Question::Run(None, goal(p, true), false),
        Query::LeadsTo(p, q) => {
            return Question::Run(Some(goal(p, false).into()), goal(q, true), false);
        }
        Query::Supremum(p, quantities) => (Sense::Greatest, goal(p, false), quantities),
        Query::Infimum(p, quantities) => (Sense::Least, goal(p, false), quantities),
        Query::Bounds(p, quantities) => (Sense::Every, goal(p, false), quantities),
    };
    let compile = |quantity: &Quantity| match quantity {
        Quantity::Integer(expr) => {
            when.integers.push(expr.clone());
            CompiledQuantity::Integer(compiler.expression(expr))
        }
        Quantity::Clock(clock) => CompiledQuantity::Clock((*clock).into()),
    };
    let compiled = quantities.iter().map(compile).collect();
    when.reads = compiler.reads()[first_read..].to_vec();
    Question::Values(when, sense, compiled)
}
