//! Which questions share one exploration, and the work that answers them.

use std::collections::BTreeSet;

use super::answer::{answer, needs_more};
use super::question::Question;
use crate::search::{Answer, Context, Effort, Objective, Sense, Target, reach_each};
use crate::symbolic::store::Strategy;
use crate::zone::ClockIndex;
use crate::{Outcome, Verdict};

/// What a question adds to the abstraction. Only questions that add much the same share a search, so
/// that one about a clock with a large constant does not slow the others down.
#[derive(PartialEq)]
struct Footprint {
    clocks: BTreeSet<ClockIndex>,
    deadlock: bool,
    strategy: Strategy,
    /// Which values are wanted of a clock that is measured.
    sense: Option<Sense>,
    is_recorded: bool,
}

/// Gives nothing for a question without targets.
fn footprint(context: &Context<'_>, question: &Question) -> Option<Footprint> {
    let (targets, count) = (
        question.targets(context),
        context.system.network.clocks.len(),
    );
    let Target { goal, objective } = *targets.first()?;
    let atoms = goal.condition.atoms();
    let mut clocks: BTreeSet<_> = atoms.flat_map(|it| it.compared(count)).collect();
    let mut sense = None;
    for target in targets {
        if let Objective::Clock(clock, wanted, _) = target.objective {
            clocks.insert(clock);
            sense = Some(wanted);
        }
    }
    Some(Footprint {
        clocks,
        deadlock: goal.condition.mentions_deadlock(),
        strategy: context.strategy(objective == Objective::Witness),
        sense,
        is_recorded: context.options.recorder.is_some(),
    })
}

/// Work that goes on independently of all other work. No task learns from another that runs beside
/// it, so its results do not depend on their turns.
pub(super) struct Task<'s> {
    pub context: Context<'s>,
    /// The questions that it answers, by their indices.
    pub questions: Vec<usize>,
    stage: Stage,
}

#[derive(Clone)]
enum Stage {
    /// One exploration, for the targets of all its questions.
    Explore(Strategy),
    /// The searches that are one question's own, given the answers for its targets.
    Conclude(Vec<Answer>),
}

/// What a task gives out while it runs.
pub(super) enum News<'s> {
    Outcome(usize, Outcome),
    /// The rest of the work on one of its questions.
    Sequel(Task<'s>),
}

impl<'s> Task<'s> {
    /// The tasks for all the questions, in the order of their first. `recording` is for those whose
    /// verdicts can have evidence.
    pub fn all(
        context: &Context<'s>,
        recording: &Context<'s>,
        questions: &[Question],
    ) -> Vec<Self> {
        let (mut tasks, mut shared) = (Vec::<Self>::new(), Vec::new());
        for (index, question) in questions.iter().enumerate() {
            let context = match question {
                Question::State(..) => recording,
                _ => context,
            };
            let stage = match footprint(context, question) {
                Some(footprint)
                    if let Some(&(_, task)) =
                        shared.iter().find(|it: &&(_, usize)| it.0 == footprint) =>
                {
                    tasks[task].questions.push(index);
                    continue;
                }
                Some(footprint) => {
                    let stage = Stage::Explore(footprint.strategy);
                    shared.push((footprint, tasks.len()));
                    stage
                }
                None => Stage::Conclude(Vec::new()),
            };
            tasks.push(Self::new(context, vec![index], stage));
        }
        tasks
    }

    fn new(context: &Context<'s>, questions: Vec<usize>, stage: Stage) -> Self {
        Self {
            context: context.fork(),
            questions,
            stage,
        }
    }

    /// The same work from its start, for some of its questions.
    pub fn again(&self, questions: Vec<usize>) -> Self {
        Self::new(&self.context, questions, self.stage.clone())
    }

    /// Tells an outcome or a sequel for each of its questions, as soon as that is known.
    pub fn run(&self, all: &[Question], tell: &(dyn Fn(News<'s>) + Sync)) {
        let (context, mut open) = (&self.context, BTreeSet::from_iter(&self.questions));
        let mut conclude = |question: usize, answers: Vec<Answer>| {
            let news = match self.stage {
                Stage::Explore(_) if needs_more(context, &all[question], &answers) => {
                    News::Sequel(Self {
                        context: context.after(&answers),
                        questions: vec![question],
                        stage: Stage::Conclude(answers),
                    })
                }
                _ => News::Outcome(question, answer(context, &all[question], answers)),
            };
            open.remove(&question);
            tell(news);
        };
        let ended = context.limits.enforce(|| match &self.stage {
            Stage::Explore(strategy) => self.explore(all, *strategy, &mut conclude),
            Stage::Conclude(answers) => conclude(self.questions[0], answers.clone()),
        });
        if let Err(why) = ended {
            let (verdict, effort) = (Verdict::Unknown(why), Effort::default());
            let outcome = Outcome::plain(context.options, verdict, effort, &[]);
            (open.into_iter()).for_each(|&it| tell(News::Outcome(it, outcome.clone())));
        }
    }

    /// Calls `conclude` for each question, once all its targets have their answers.
    fn explore(
        &self,
        all: &[Question],
        strategy: Strategy,
        conclude: &mut (dyn FnMut(usize, Vec<Answer>) + Sync),
    ) {
        let (mut targets, mut owners) = (Vec::new(), Vec::new());
        for &question in &self.questions {
            let first = targets.len();
            targets.extend(all[question].targets(&self.context));
            owners.resize(targets.len(), (question, first..targets.len()));
        }
        let mut answers = vec![None; targets.len()];
        reach_each(&self.context, &targets, strategy, &mut |target, answer| {
            answers[target] = Some(answer.clone());
            let (question, range) = owners[target].clone();
            let answers = &mut answers[range];
            if answers.iter().all(Option::is_some) {
                conclude(
                    question,
                    answers.iter_mut().flat_map(Option::take).collect(),
                );
            }
        });
    }
}
