//! Answers a list of queries with as few searches as suit them.

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::compile::{Compiler, Operand};
use crate::limits::Limits;
use crate::network::{Formula, Network};
use crate::search::{
    Answer, Context, Effort, End, Found, Goal, Objective, Sense, Strategy, Target, liveness, reach,
    value, widen_horizon,
};
use crate::trace::{Time, Trace};
use crate::zone::{Bound, ClockIndex};
use crate::{
    InvalidNetwork, Options, Outcome, Quantity, Query, ReductionUse, TraceKind, Undecided, Verdict,
};

/// Enough for the deepest valid expression, and a broadcast to thousands of processes.
const WORKER_STACK_BYTES: usize = 64 << 20;

/// A compiled query.
enum Question {
    /// Is there a state where the goal holds? The flag says whether that satisfies the query.
    State(Goal, bool),
    /// Is there a maximal run that keeps to the second goal, from a state where the first holds?
    Run(Option<Goal>, Goal, bool),
    Values(Goal, Sense, Vec<CompiledQuantity>),
}

impl Question {
    /// What holds in the states, or all through the run, that it asks about.
    fn goal(&self) -> &Goal {
        match self {
            Self::State(goal, _) | Self::Run(_, goal, _) | Self::Values(goal, ..) => goal,
        }
    }
}

enum CompiledQuantity {
    Integer(Operand),
    Clock(ClockIndex),
}

/// Answers each query about a network, in order. It is one use of a [`Verifier`].
///
/// # Errors
///
/// If the network or a query is malformed; see [`Network::validate`].
pub fn verify(
    network: &Network,
    queries: &[Query],
    options: &Options,
) -> Result<Vec<Outcome>, InvalidNetwork> {
    Ok(Verifier::new(options.clone())
        .compile(network, queries)?
        .collect())
}

/// Options, and workers that are started once and then answer any number of queries.
///
/// All the work is done on the workers' stacks, which are deep enough for any valid network.
/// [`Options::progress`] shows how far a search has come, and [`Options::interrupt`] cancels it.
///
/// ```
/// use tazo_checker::network::{Formula, Network};
/// use tazo_checker::{Options, Query, Verdict, Verifier};
///
/// let (network, always) = (Network::default(), Formula::default());
/// let queries = [Query::Invariantly(always.clone()), Query::Eventually(always)];
/// let verifier = Verifier::new(Options::default());
/// let mut outcomes = verifier.compile(&network, &queries)?;
/// assert_eq!(outcomes.next().unwrap().verdict, Verdict::Satisfied);
///
/// verifier.options().interrupt.store(true, std::sync::atomic::Ordering::Relaxed);
/// let cancelled = outcomes.next().unwrap();
/// assert_eq!(cancelled.verdict.to_string(), "unknown: the search was interrupted");
/// # Ok::<(), tazo_checker::InvalidNetwork>(())
/// ```
pub struct Verifier {
    options: Options,
    /// Where no threads can be started, the caller's gives the same outcomes.
    workers: Option<ThreadPool>,
}

impl Verifier {
    /// Starts the workers. They end with the verifier, and a forked process has none of them.
    pub fn new(options: Options) -> Self {
        let threads = match options.threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        };
        let builder = ThreadPoolBuilder::new().num_threads(threads);
        let workers = builder.stack_size(WORKER_STACK_BYTES).build().ok();
        Self { options, workers }
    }

    /// Its options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Its options, to be changed for later queries. The number of workers stays as it is.
    pub fn options_mut(&mut self) -> &mut Options {
        &mut self.options
    }

    /// Compiles a network together with some queries, and starts their time limit. No search runs
    /// until its outcome is taken.
    ///
    /// Ask together what can be asked together: queries that need the same abstraction share one
    /// exploration. The outcomes, with their traces and counts of states, are the same for any
    /// number of threads. Only in a long search may they vary, where random
    /// [walks](crate::Reductions::walks) race it for a witness.
    ///
    /// # Errors
    ///
    /// If the network or a query is malformed; see [`Network::validate`].
    pub fn compile<'a>(
        &'a self,
        network: &'a Network,
        queries: &[Query],
    ) -> Result<Outcomes<'a>, InvalidNetwork> {
        let limits = Limits::new(&self.options);
        let compiled = self.on_workers(|| {
            network.validate()?;
            (queries.iter()).try_for_each(|query| network.validate_query(query))?;
            Ok(limits.enforce(|| Compiled::new(self, network, queries, limits.clone())))
        })?;
        Ok(Outcomes {
            verifier: self,
            compiled,
            open: 0..queries.len(),
        })
    }

    fn on_workers<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.workers {
            Some(workers) => workers.install(work),
            None => work(),
        }
    }
}

/// A compiled network, which gives the outcome of each of its queries in turn.
pub struct Outcomes<'a> {
    verifier: &'a Verifier,
    /// Or the limit that ended the compilation.
    compiled: Result<Compiled<'a>, Undecided>,
    /// The queries that are yet to be answered.
    open: Range<usize>,
}

impl Iterator for Outcomes<'_> {
    type Item = Outcome;

    fn next(&mut self) -> Option<Outcome> {
        let query = self.open.next()?;
        let outcome = (self.compiled.as_mut().map_err(|why| why.clone()))
            .and_then(|compiled| self.verifier.on_workers(|| compiled.answer(query)));
        if let Err(why) = &outcome {
            // The work was abandoned half done, so no later query can go on from it.
            self.compiled = Err(why.clone());
        }
        Some(outcome.unwrap_or_else(|why| {
            let options = &self.verifier.options;
            Outcome::plain(options, Verdict::Unknown(why), Effort::default(), &[])
        }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.open.size_hint()
    }
}

impl ExactSizeIterator for Outcomes<'_> {}

struct Compiled<'a> {
    context: Context<'a>,
    questions: Vec<Question>,
    targets: Targets,
}

impl<'a> Compiled<'a> {
    fn new(
        verifier: &'a Verifier,
        network: &'a Network,
        queries: &[Query],
        limits: Limits,
    ) -> Self {
        let formulas: Vec<_> = queries.iter().flat_map(Query::formulas).collect();
        let integers: Vec<_> = queries.iter().flat_map(Query::integers).collect();
        let mut compiler = Compiler::new(network, verifier.options.overflow, &formulas, &integers);
        let questions: Vec<_> = (queries.iter())
            .map(|query| compile(&mut compiler, query))
            .collect();
        let threads = (verifier.workers.as_ref()).map_or(1, ThreadPool::current_num_threads);
        let context = Context::new(compiler.finish(), &verifier.options, limits, threads);
        Self {
            targets: Targets::new(&context, &questions),
            context,
            questions,
        }
    }

    /// The queries must be answered in order.
    fn answer(&mut self, query: usize) -> Result<Outcome, Undecided> {
        let (context, questions) = (&self.context, &self.questions);
        let next = || self.targets.next(context, questions);
        let outcome = (context.limits).enforce(|| answer(context, &questions[query], next))?;
        Ok(Outcome {
            wrapped: context.system.program.arithmetic.wrapped(),
            ..outcome
        })
    }
}

fn compile(compiler: &mut Compiler<'_>, query: &Query) -> Question {
    let mut goal = |formula: &Formula, negated: bool| Goal {
        condition: compiler.formula(formula, negated),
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
        Query::LeadsTo(p, q) => return Question::Run(Some(goal(p, false)), goal(q, true), false),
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
    Question::Values(when, sense, compiled)
}

/// What a target adds to the abstraction. Only targets that add much the same share a search, so
/// that one about a clock with a large constant does not slow the others down.
#[derive(PartialEq)]
struct Footprint {
    clocks: BTreeSet<ClockIndex>,
    deadlock: bool,
    strategy: Strategy,
    /// Of a clock that is measured.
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
struct Targets {
    /// Each by the index of its question.
    targets: Vec<(usize, Objective, Footprint)>,
    answers: Vec<Option<Answer>>,
    next: usize,
}

impl Targets {
    fn new(context: &Context<'_>, questions: &[Question]) -> Self {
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

    fn next<'q>(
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

impl Outcome {
    /// An outcome that rests on no run.
    fn plain(
        options: &Options,
        verdict: Verdict,
        effort: Effort,
        reductions: &[ReductionUse],
    ) -> Self {
        Self {
            verdict,
            values: Vec::new(),
            trace: None,
            trace_omitted: false,
            wrapped: None,
            explored: effort.explored,
            stored: effort.stored,
            elapsed: effort.elapsed,
            reductions: crate::reduction::summary(options.reductions, reductions),
        }
    }

    /// Adds the trace of its fault, or of its witness if it has one and that is wanted.
    fn traced(self, options: &Options, witnessed: bool, trace: Option<Trace>) -> Self {
        let wanted = match self.verdict {
            Verdict::Error(_) => true,
            Verdict::Unknown(_) => false,
            _ => witnessed && options.trace.is_some(),
        };
        Self {
            trace_omitted: wanted && trace.is_none(),
            trace: trace.filter(|_| wanted),
            ..self
        }
    }
}

fn satisfied_if(holds: bool) -> Verdict {
    if holds {
        Verdict::Satisfied
    } else {
        Verdict::NotSatisfied
    }
}

/// `next` gives the question's reachability targets, one by one, with their answers.
fn answer<'q>(
    context: &Context<'_>,
    question: &Question,
    mut next: impl FnMut() -> (Target<'q>, Answer),
) -> Outcome {
    let options = context.options;
    match question {
        Question::State(goal, wanted) => {
            let (_, mut answer) = next();
            if options.trace == Some(TraceKind::Fastest) && matches!(answer.end, End::Complete) {
                answer = fastest_witness(context, goal, answer);
            }
            let witnessed = answer.seen.best.is_some();
            let verdict = match answer.end {
                End::Failed(verdict) => verdict,
                _ => satisfied_if(witnessed == *wanted),
            };
            Outcome::plain(options, verdict, answer.effort, &answer.reductions).traced(
                options,
                witnessed,
                answer.trace,
            )
        }
        Question::Run(from, always, wanted) => {
            let (found, trace, effort, record) = liveness(context, from.as_ref(), always);
            let witnessed = matches!(found, Found::Yes);
            let verdict = match found {
                Found::Failed(verdict) => verdict,
                _ => satisfied_if(witnessed == *wanted),
            };
            Outcome::plain(options, verdict, effort, record.as_slice())
                .traced(options, witnessed, trace)
        }
        Question::Values(_, _, quantities) => {
            values(context, quantities.iter().map(|_| next()).collect())
        }
    }
}

/// Replaces a witness by one that takes the least time. If that search cannot finish, the query is
/// undecided rather than answered with a trace that is not the fastest.
fn fastest_witness(context: &Context<'_>, goal: &Goal, first: Answer) -> Answer {
    let Some(trace) = &first.trace else {
        return first;
    };
    let duration: Time = trace.steps.iter().map(|step| step.delay).sum();
    if duration == Time::default() {
        return first;
    }
    let objective = Objective::Clock(
        context.system.observer(),
        Sense::Least,
        duration.to_integer() as i64 + 1,
    );
    let fastest = reach(context, &[Target { goal, objective }], Strategy::Earliest).remove(0);
    let effort = fastest.effort.after(first.effort);
    match fastest.end {
        End::Failed(Verdict::Unknown(crate::Undecided::OverApproximation(_))) => {
            Answer { effort, ..first }
        }
        _ => Answer { effort, ..fastest },
    }
}

/// The trace is the one for the first quantity.
fn values(context: &Context<'_>, answers: Vec<(Target<'_>, Answer)>) -> Outcome {
    let (mut values, mut trace, mut effort) = (Vec::new(), None, Effort::default());
    let (mut reductions, mut witnessed, options) = (Vec::new(), false, context.options);
    for (index, (target, answer)) in answers.into_iter().enumerate() {
        let answer = widen_horizon(context, target, answer);
        reductions.extend(answer.reductions);
        // Integers are all measured in one search, and each clock in its own.
        let own = matches!(target.objective, Objective::Clock(..));
        effort = if own {
            answer.effort.after(effort)
        } else if answer.effort.explored > effort.explored {
            answer.effort
        } else {
            effort
        };
        if let End::Failed(verdict) = answer.end {
            return Outcome::plain(options, verdict, effort, &reductions).traced(
                options,
                false,
                answer.trace,
            );
        }
        let Some(value) = value(target.objective, &answer.seen) else {
            return Outcome::plain(options, Verdict::NotSatisfied, effort, &reductions);
        };
        values.push(value);
        if index == 0 {
            let attained = answer
                .seen
                .best
                .is_some_and(|(score, _)| score != Bound::INFINITY.0);
            (witnessed, trace) = (attained || answer.trace.is_some(), answer.trace);
        }
    }
    Outcome {
        values,
        ..Outcome::plain(options, Verdict::Satisfied, effort, &reductions)
            .traced(options, witnessed, trace)
    }
}
