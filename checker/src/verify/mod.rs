//! Answers a list of queries with as few searches as suit them.

mod answer;
mod certifying;
mod claims;
mod question;
mod ranks;
mod solo;
mod task;
mod turns;
mod workers;

use std::slice::from_ref;

use crate::limits::Limits;
use crate::network::Network;
use crate::search::{Cluster, Context, Effort, follow};
use crate::support::checkpoint::{Checkpoint, Identity};
use crate::symbolic::compile::{Compiler, System};
use crate::{InvalidNetwork, Options, Outcome, Query, Undecided, Verdict};
use question::{Question, compile};
use solo::SoloTrials;
use task::Task;
use turns::take_turns;
use workers::Workers;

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
    Verifier::new(options.clone()).verify(network, queries)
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
/// verifier.verify_each(&network, &queries, |index, outcome| {
///     assert_eq!(outcome.verdict, Verdict::Satisfied, "query {index}");
/// })?;
///
/// verifier.options().interrupt.store(true, std::sync::atomic::Ordering::Relaxed);
/// let cancelled = verifier.verify(&network, &queries)?.remove(0);
/// assert_eq!(cancelled.verdict.to_string(), "unknown: the search was interrupted");
/// # Ok::<(), tazo_checker::InvalidNetwork>(())
/// ```
pub struct Verifier {
    options: Options,
    workers: Workers,
}

impl Verifier {
    /// The workers start on first use. They end with the verifier, and a forked process has none of
    /// them.
    pub fn new(options: Options) -> Self {
        let workers = Workers::new(options.threads);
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

    /// The outcomes of [`Self::verify_each`], in the order of the queries.
    ///
    /// # Errors
    ///
    /// If the network or a query is malformed; see [`Network::validate`].
    pub fn verify(
        &self,
        network: &Network,
        queries: &[Query],
    ) -> Result<Vec<Outcome>, InvalidNetwork> {
        let mut outcomes = vec![None; queries.len()];
        self.verify_each(network, queries, |index, it| outcomes[index] = Some(it))?;
        Ok(outcomes.into_iter().flatten().collect())
    }

    /// Calls `take` with the index and the outcome of each query, as soon as that is known.
    ///
    /// Ask together what can be asked together: queries that need the same abstraction share one
    /// exploration, and the explorations take turns, so that cheap queries are answered first. The
    /// outcomes, with their traces, are the same for any number of threads. So are the counts of
    /// states, unless a random [walk](crate::Reductions::walks) has found a witness. A query that a
    /// limit is about to leave undecided gets a short trial on its own, whose outcome then counts.
    ///
    /// # Errors
    ///
    /// If the network or a query is malformed; see [`Network::validate`].
    pub fn verify_each(
        &self,
        network: &Network,
        queries: &[Query],
        mut take: impl FnMut(usize, Outcome),
    ) -> Result<(), InvalidNetwork> {
        let (options, limits) = (&self.options, Limits::new(&self.options));
        let mut compiled = self.workers.run(|_| {
            network.validate()?;
            (queries.iter()).try_for_each(|query| network.validate_query(query))?;
            Ok((limits.enforce(|| Compiled::new(network, queries, options))).flatten())
        });
        if let Some(ranks) = options.ranks.as_deref() {
            let own = match &compiled {
                Ok(Ok(compiled)) => Ok(compiled.identity.expect("ranks need one")),
                Ok(Err(why)) => Err(why.clone()),
                Err(invalid) => Err(Undecided::Ranks(format!(
                    "on rank {}: {invalid}",
                    ranks.rank()
                ))),
            };
            if let Some(why) = ranks::objection((ranks, options), own) {
                compiled = compiled.map(|_| Err(why));
            }
        }
        match compiled? {
            Ok(compiled) => self.search(&compiled, queries, limits, &mut take),
            Err(_) if options.ranks.as_ref().is_some_and(|it| it.rank() > 0) => {}
            Err(why) => {
                let outcome =
                    Outcome::plain(options, Verdict::Unknown(why), Effort::default(), &[]);
                (0..queries.len()).for_each(|index| take(index, outcome.clone()));
            }
        }
        Ok(())
    }

    /// Does this process's part of the searches.
    fn search(
        &self,
        compiled: &Compiled<'_>,
        queries: &[Query],
        limits: Limits,
        take: &mut dyn FnMut(usize, Outcome),
    ) {
        let (options, system, questions) = (&self.options, &compiled.system, &compiled.questions);
        let (recording, plain) = (
            certifying::options(options, system),
            Options {
                recorder: None,
                ..options.clone()
            },
        );
        let mut context = Context::new(system, &plain, limits);
        context.checkpoint = compiled.checkpoint.as_ref();
        let alone = |query: usize, time| {
            let options = Options {
                time_limit: Some(time),
                checkpoint: None,
                ranks: None,
                ..options.clone()
            };
            (verify(system.network, from_ref(&queries[query]), &options).ok()?).pop()
        };
        let take = &mut |query: usize, mut outcome| {
            certifying::complete(options, system, &questions[query], &mut outcome);
            take(query, outcome);
        };
        let mut lead = |context: &Context<'_>| {
            let mut recorded = context.fork();
            recorded.options = recording.as_ref().unwrap_or(&plain);
            let tasks = Task::all(context, &recorded, questions);
            let trials = SoloTrials::new((options, &context.limits), queries.len(), &alone, take);
            take_turns(&self.workers, context, (questions, tasks), trials);
        };
        match &options.ranks {
            None => lead(&context),
            Some(ranks) if ranks.rank() == 0 => {
                Cluster::lead(ranks, &options.interrupt, |cluster| {
                    let mut context = context.fork();
                    context.cluster = Some(cluster);
                    lead(&context);
                })
            }
            Some(ranks) => {
                let goal = |query: usize| questions[query].goal();
                follow((&context, ranks), goal, &|work| self.workers.run(work));
            }
        }
    }
}

struct Compiled<'a> {
    system: System<'a>,
    questions: Vec<Question>,
    /// Worked out only for a checkpoint, or for ranks.
    identity: Option<Identity>,
    checkpoint: Option<Checkpoint>,
}

impl<'a> Compiled<'a> {
    fn new(network: &'a Network, queries: &[Query], options: &Options) -> Result<Self, Undecided> {
        let identity = (options.checkpoint.is_some() || options.ranks.is_some())
            .then(|| Identity::new(network, queries, options));
        let open = |(folder, it)| Checkpoint::open(&ranks::own_folder(folder, options), it);
        let checkpoint = (options.checkpoint.as_deref().zip(identity))
            .map(open)
            .transpose()?;
        let formulas: Vec<_> = queries.iter().flat_map(Query::formulas).collect();
        let integers: Vec<_> = queries.iter().flat_map(Query::integers).collect();
        let mut compiler = Compiler::new(network, options.overflow, &formulas, &integers);
        let mut questions: Vec<_> = (queries.iter().enumerate())
            .map(|query| compile(&mut compiler, query, options.reductions.walks))
            .collect();
        let mut system = compiler.finish();
        if !options.keeps_unit {
            system.enlarge_unit(questions.iter_mut().flat_map(Question::conditions));
        }
        Ok(Self {
            system,
            questions,
            identity,
            checkpoint,
        })
    }
}
