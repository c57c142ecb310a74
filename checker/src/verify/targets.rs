//! Which questions about reachable states share one exploration.

use std::collections::BTreeSet;

use super::question::{CompiledQuantity, Question};
use crate::search::{Answer, Context, Objective, Sense, Target, reach};
use crate::symbolic::store::Strategy;
use crate::zone::ClockIndex;

/// What a target adds to the abstraction. Only targets that add much the same share a search, so
/// that one about a clock with a large constant does not slow the others down.
#[derive(PartialEq)]
struct Footprint {
    clocks: BTreeSet<ClockIndex>,
    deadlock: bool,
    strategy: Strategy,
    /// Which values are wanted of a clock that is measured.
    sense: Option<Sense>,
}

fn footprint(context: &Context<'_>, target: &Target<'_>) -> Footprint {
    let (condition, count) = (&target.goal.condition, context.system.network.clocks.len());
    let mut clocks: BTreeSet<_> = condition
        .atoms()
        .flat_map(|it| it.compared(count))
        .collect();
    let sense = match target.objective {
        Objective::Clock(clock, sense, _) => {
            clocks.insert(clock);
            Some(sense)
        }
        _ => None,
    };
    let strategy = context.strategy(target.objective == Objective::Witness);
    Footprint {
        clocks,
        deadlock: condition.mentions_deadlock(),
        strategy,
        sense,
    }
}

/// The reachability targets of all the questions, each answered when it is first needed.
pub(super) struct Targets {
    /// Each target: the index of its question, its objective, and what it adds to the abstraction.
    targets: Vec<(usize, Objective, Footprint)>,
    answers: Vec<Option<Answer>>,
    next: usize,
}

impl Targets {
    pub fn new(context: &Context<'_>, questions: &[Question]) -> Self {
        let mut targets = Vec::new();
        for (index, question) in questions.iter().enumerate() {
            let mut add = |objective| {
                let goal = question.goal();
                targets.push((
                    index,
                    objective,
                    footprint(context, &Target { goal, objective }),
                ));
            };
            match question {
                Question::State(..) => add(Objective::Witness),
                Question::Run(..) => {}
                Question::Values(_, sense, quantities) => quantities.iter().for_each(|quantity| {
                    add(match *quantity {
                        CompiledQuantity::Integer(operand) => Objective::Integer(operand, *sense),
                        CompiledQuantity::Clock(clock) => {
                            Objective::Clock(clock, *sense, context.horizon)
                        }
                    })
                }),
            }
        }
        Self {
            answers: vec![None; targets.len()],
            targets,
            next: 0,
        }
    }

    pub fn next<'q>(
        &mut self,
        context: &Context<'_>,
        questions: &'q [Question],
    ) -> (Target<'q>, Answer) {
        let target = |index: usize| {
            let (question, objective, _) = self.targets[index];
            let goal = questions[question].goal();
            Target { goal, objective }
        };
        let (index, footprint) = (self.next, &self.targets[self.next].2);
        if self.answers[index].is_none() {
            let group = (index..self.targets.len()).filter(|&it| self.targets[it].2 == *footprint);
            let targets: Vec<_> = group.clone().map(target).collect();
            for (other, answer) in group.zip(reach(context, &targets, footprint.strategy)) {
                self.answers[other] = Some(answer);
            }
        }
        self.next += 1;
        let answer = self.answers[index].take();
        (target(index), answer.expect("its group has been searched"))
    }
}
