//! Which questions about reachable states share one exploration.

use std::collections::BTreeSet;

use super::question::{CompiledQuantity, Question};
use crate::search::{Answer, Context, Goal, Objective, Sense, Target, reach};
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

/// All the objectives of a question have one footprint.
fn footprint(context: &Context<'_>, goal: &Goal, objectives: &[Objective]) -> Footprint {
    let (condition, count) = (&goal.condition, context.system.network.clocks.len());
    let mut clocks: BTreeSet<_> = condition
        .atoms()
        .flat_map(|it| it.compared(count))
        .collect();
    let mut sense = None;
    for objective in objectives {
        if let Objective::Clock(clock, wanted, _) = *objective {
            clocks.insert(clock);
            sense = Some(wanted);
        }
    }
    let strategy = context.strategy(objectives == [Objective::Witness]);
    Footprint {
        clocks,
        deadlock: condition.mentions_deadlock(),
        strategy,
        sense,
    }
}

/// The reachability targets of all the questions, each answered when it is first needed.
pub(super) struct Targets {
    /// Each target, as the index of its question and its objective.
    targets: Vec<(usize, Objective)>,
    /// What each question adds to the abstraction.
    footprints: Vec<Footprint>,
    answers: Vec<Option<Answer>>,
    next: usize,
}

impl Targets {
    pub fn new(context: &Context<'_>, questions: &[Question]) -> Self {
        let (mut targets, mut footprints) = (Vec::new(), Vec::new());
        for (index, question) in questions.iter().enumerate() {
            let objectives = match question {
                Question::State(..) => vec![Objective::Witness],
                Question::Run(..) => Vec::new(),
                Question::Values(_, sense, quantities) => {
                    let objective = |quantity: &CompiledQuantity| match *quantity {
                        CompiledQuantity::Integer(operand) => Objective::Integer(operand, *sense),
                        CompiledQuantity::Clock(clock) => {
                            Objective::Clock(clock, *sense, context.horizon)
                        }
                    };
                    quantities.iter().map(objective).collect()
                }
            };
            footprints.push(footprint(context, question.goal(), &objectives));
            targets.extend(objectives.into_iter().map(|it| (index, it)));
        }
        Self {
            answers: vec![None; targets.len()],
            targets,
            footprints,
            next: 0,
        }
    }

    pub fn next<'q>(
        &mut self,
        context: &Context<'_>,
        questions: &'q [Question],
    ) -> (Target<'q>, Answer) {
        let target = |index: usize| {
            let (question, objective) = self.targets[index];
            let goal = questions[question].goal();
            Target { goal, objective }
        };
        let footprint_of = |index: usize| &self.footprints[self.targets[index].0];
        let (index, footprint) = (self.next, footprint_of(self.next));
        if self.answers[index].is_none() {
            let group = (index..self.targets.len()).filter(|&it| footprint_of(it) == footprint);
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
