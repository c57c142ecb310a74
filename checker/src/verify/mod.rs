//! Answers a list of queries with as few searches as suit them.

mod answer;
mod question;
mod targets;

use std::ops::Range;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::limits::Limits;
use crate::network::Network;
use crate::search::{Context, Effort};
use crate::support::checkpoint::Checkpoint;
use crate::symbolic::compile::Compiler;
use crate::{InvalidNetwork, Options, Outcome, Query, Undecided, Verdict};
use answer::answer;
use question::{Question, compile};
use targets::Targets;

/// Enough for the deepest valid expression, and a broadcast to thousands of processes.
const WORKER_STACK_BYTES: usize = 64 << 20;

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

    /// The options of every search.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The options, to be changed for later queries. The number of workers stays as it is.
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
            Ok(limits
                .enforce(|| Compiled::new(self, network, queries, limits.clone()))
                .flatten())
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
    /// The compiled network and queries, or the limit that ended the work.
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
    ) -> Result<Self, Undecided> {
        let options = &verifier.options;
        let open = |folder| Checkpoint::open(folder, network, queries, options);
        let checkpoint = options.checkpoint.as_deref().map(open).transpose()?;
        let formulas: Vec<_> = queries.iter().flat_map(Query::formulas).collect();
        let integers: Vec<_> = queries.iter().flat_map(Query::integers).collect();
        let mut compiler = Compiler::new(network, options.overflow, &formulas, &integers);
        let mut questions: Vec<_> = (queries.iter())
            .map(|query| compile(&mut compiler, query))
            .collect();
        let threads = (verifier.workers.as_ref()).map_or(1, ThreadPool::current_num_threads);
        let mut system = compiler.finish();
        if !options.keeps_unit {
            system.enlarge_unit(questions.iter_mut().flat_map(Question::conditions));
        }
        let mut context = Context::new(system, options, limits, threads);
        context.checkpoint = checkpoint;
        Ok(Self {
            targets: Targets::new(&context, &questions),
            context,
            questions,
        })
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
