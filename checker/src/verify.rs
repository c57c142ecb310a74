//! Answers a list of queries with as few searches as suit them.

use std::collections::BTreeSet;

use crate::compile::{Compiler, Condition, Operand, System};
use crate::limits::Limits;
use crate::network::{Formula, Network};
use crate::search::{
    Aim, Answer, Context, Effort, End, Found, Goal, Sense, Strategy, Target, liveness, pursue,
    reach, value,
};
use crate::trace::{Time, Trace};
use crate::zone::{Axis, Bound};
use crate::{InvalidNetwork, Options, Outcome, Quantity, Query, ReductionUse, TraceKind, Verdict};

/// Enough for the deepest valid expression, and a broadcast to thousands of processes.
const WORKER_STACK_BYTES: usize = 64 << 20;

/// A compiled query.
enum Question {
    /// Is there a state where the goal holds? The flag says whether that satisfies the query.
    State(Goal, bool),
    /// Is there a maximal run that keeps to the second goal, from a state where the first holds?
    Run(Option<Goal>, Goal, bool),
    Values(Goal, Sense, Vec<Gauge>),
}

enum Gauge {
    Integer(Operand),
    Clock(Axis),
}

/// Answers each query about a network, in order.
///
/// Queries that need the same abstraction share one exploration. The outcomes, with their traces
/// and counts of states, are the same for any number of threads. Only in a long search may they
/// vary, where random [walks](crate::Reductions::walks) race it for a witness.
///
/// # Errors
///
/// If the network or a query is malformed; see [`Network::validate`].
pub fn verify(
    network: &Network,
    queries: &[Query],
    options: &Options,
) -> Result<Vec<Outcome>, InvalidNetwork> {
    let limits = Limits::new(options);
    network.validate()?;
    queries
        .iter()
        .try_for_each(|query| network.validate_query(query))?;
    let (mut formulas, mut expressions) = (Vec::new(), Vec::new());
    for query in queries {
        match query {
            Query::Possibly(p)
            | Query::Invariantly(p)
            | Query::PotentiallyAlways(p)
            | Query::Eventually(p) => formulas.push(p),
            Query::LeadsTo(p, q) => formulas.extend([p, q]),
            Query::Supremum(p, quantities)
            | Query::Infimum(p, quantities)
            | Query::Bounds(p, quantities) => {
                formulas.push(p);
                expressions.extend(quantities.iter().filter_map(|quantity| match quantity {
                    Quantity::Integer(expr) => Some(expr),
                    Quantity::Clock(_) => None,
                }));
            }
        }
    }
    let answered = limits.enforce(|| {
        let mut compiler = Compiler::new(network, options.overflow, &formulas, &expressions);
        let questions: Vec<_> = queries
            .iter()
            .map(|query| compile(&mut compiler, query))
            .collect();
        answer_in_pool(&compiler.finish(), &questions, options, &limits)
    });
    Ok(answered.unwrap_or_else(|why| {
        let unknown = outcome(options, Verdict::Unknown(why), Effort::default(), &[]);
        vec![unknown; queries.len()]
    }))
}

fn answer_in_pool(
    system: &System<'_>,
    questions: &[Question],
    options: &Options,
    limits: &Limits,
) -> Vec<Outcome> {
    let threads = match options.threads {
        0 => std::thread::available_parallelism().map_or(1, usize::from),
        threads => threads,
    };
    let builder = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(WORKER_STACK_BYTES);
    // Where no threads can be started, one gives the same outcomes.
    let context = |threads| Context::new(system, options, limits.clone(), threads);
    match (threads > 1).then(|| builder.build().ok()).flatten() {
        Some(pool) => pool.install(|| answer(&context(threads), questions)),
        None => answer(&context(1), questions),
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
    let gauge = |quantity: &Quantity| match quantity {
        Quantity::Integer(expr) => {
            when.integers.push(expr.clone());
            Gauge::Integer(compiler.expression(expr))
        }
        Quantity::Clock(clock) => Gauge::Clock((*clock).into()),
    };
    let gauges = quantities.iter().map(gauge).collect();
    Question::Values(when, sense, gauges)
}

/// What a target adds to the abstraction. Only targets that add much the same share a search, so
/// that one about a clock with a large constant does not slow the others down.
#[derive(PartialEq)]
struct Footprint {
    clocks: BTreeSet<usize>,
    deadlock: bool,
    strategy: Strategy,
    /// Of a clock that is measured.
    sense: Option<Sense>,
}

fn footprint(context: &Context<'_>, target: &Target<'_>) -> Footprint {
    fn add(condition: &Condition, count: usize, clocks: &mut BTreeSet<usize>) {
        match condition {
            Condition::Fixed(constraint) => {
                _ = clocks.insert(constraint.left.max(constraint.right).index() - 1)
            }
            Condition::Varying(varying) => {
                clocks.extend(
                    varying
                        .minus
                        .iter()
                        .chain([&varying.clock])
                        .flat_map(|place| place.span.within(count)),
                );
            }
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().for_each(|part| add(part, count, clocks))
            }
            _ => {}
        }
    }
    let (condition, mut clocks) = (&target.goal.condition, BTreeSet::new());
    add(condition, context.system.network.clocks.len(), &mut clocks);
    let sense = match target.aim {
        Aim::Clock(axis, sense, _) => {
            clocks.insert(axis.index() - 1);
            Some(sense)
        }
        _ => None,
    };
    let strategy = context.strategy(target.aim == Aim::Witness);
    Footprint {
        clocks,
        deadlock: condition.mentions_deadlock(),
        strategy,
        sense,
    }
}

/// The reachability targets of all the questions, each answered when it is first needed.
struct Targets<'c, 'q> {
    context: &'c Context<'c>,
    targets: Vec<(Target<'q>, Footprint)>,
    answers: Vec<Option<Answer>>,
    next: usize,
}

impl<'c, 'q> Targets<'c, 'q> {
    fn new(context: &'c Context<'c>, questions: &'q [Question]) -> Self {
        let mut targets = Vec::new();
        for question in questions {
            match question {
                Question::State(goal, _) => targets.push(Target {
                    goal,
                    aim: Aim::Witness,
                }),
                Question::Run(..) => {}
                Question::Values(goal, sense, gauges) => {
                    targets.extend(gauges.iter().map(|gauge| {
                        let aim = match *gauge {
                            Gauge::Integer(operand) => Aim::Integer(operand, *sense),
                            Gauge::Clock(axis) => Aim::Clock(axis, *sense, context.horizon),
                        };
                        Target { goal, aim }
                    }))
                }
            }
        }
        let answers = vec![None; targets.len()];
        let targets = targets
            .into_iter()
            .map(|target| (target, footprint(context, &target)))
            .collect();
        Self {
            context,
            targets,
            answers,
            next: 0,
        }
    }

    fn next(&mut self) -> (Target<'q>, Answer) {
        let (target, footprint) = &self.targets[self.next];
        if self.answers[self.next].is_none() {
            let group: Vec<_> = (self.next..self.targets.len())
                .filter(|&other| self.targets[other].1 == *footprint)
                .collect();
            let targets: Vec<_> = group.iter().map(|&other| self.targets[other].0).collect();
            for (other, answer) in
                group
                    .into_iter()
                    .zip(reach(self.context, &targets, footprint.strategy))
            {
                self.answers[other] = Some(answer);
            }
        }
        self.next += 1;
        (
            *target,
            self.answers[self.next - 1]
                .take()
                .expect("its group has been searched"),
        )
    }
}

/// An outcome that rests on no run.
fn outcome(
    options: &Options,
    verdict: Verdict,
    effort: Effort,
    reductions: &[ReductionUse],
) -> Outcome {
    Outcome {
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

impl Outcome {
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

fn answer(context: &Context<'_>, questions: &[Question]) -> Vec<Outcome> {
    let (mut targets, options) = (Targets::new(context, questions), context.options);
    let answer = |question: &Question| match question {
        Question::State(goal, wanted) => {
            let (_, mut answer) = targets.next();
            if options.trace == Some(TraceKind::Fastest) && matches!(answer.end, End::Complete) {
                answer = hasten(context, goal, answer);
            }
            let witnessed = answer.tally.best.is_some();
            let verdict = match answer.end {
                End::Failed(verdict) => verdict,
                _ => satisfied_if(witnessed == *wanted),
            };
            outcome(options, verdict, answer.effort, &answer.reductions).traced(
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
            outcome(options, verdict, effort, record.as_slice()).traced(options, witnessed, trace)
        }
        Question::Values(_, _, gauges) => {
            values(context, gauges.iter().map(|_| targets.next()).collect())
        }
    };
    let warned = |outcome| Outcome {
        wrapped: context.system.program.arithmetic.wrapped(),
        ..outcome
    };
    questions.iter().map(answer).map(warned).collect()
}

/// Replaces a witness by one that takes the least time. If that search cannot finish, the query is
/// undecided rather than answered with a trace that is not the fastest.
fn hasten(context: &Context<'_>, goal: &Goal, first: Answer) -> Answer {
    let Some(trace) = &first.trace else {
        return first;
    };
    let duration: Time = trace.steps.iter().map(|step| step.delay).sum();
    if duration == Time::default() {
        return first;
    }
    let aim = Aim::Clock(
        context.system.observer(),
        Sense::Least,
        duration.to_integer() as i64 + 1,
    );
    let fastest = reach(context, &[Target { goal, aim }], Strategy::Earliest).remove(0);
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
        let answer = pursue(context, target, answer);
        reductions.extend(answer.reductions);
        // Integers are all measured in one search, and each clock in its own.
        let own = matches!(target.aim, Aim::Clock(..));
        effort = if own {
            answer.effort.after(effort)
        } else if answer.effort.explored > effort.explored {
            answer.effort
        } else {
            effort
        };
        if let End::Failed(verdict) = answer.end {
            return outcome(options, verdict, effort, &reductions).traced(
                options,
                false,
                answer.trace,
            );
        }
        let Some(value) = value(target.aim, &answer.tally) else {
            return outcome(options, Verdict::NotSatisfied, effort, &reductions);
        };
        values.push(value);
        if index == 0 {
            let attained = answer
                .tally
                .best
                .is_some_and(|(score, _)| score != Bound::INFINITY.0);
            (witnessed, trace) = (attained || answer.trace.is_some(), answer.trace);
        }
    }
    Outcome {
        values,
        ..outcome(options, Verdict::Satisfied, effort, &reductions)
            .traced(options, witnessed, trace)
    }
}
