//! Searches that share their options and limits. The limits also cover the reading before the
//! searches and the wording after them.

use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tazo_checker::{
    Options, Outcome, Progress, Query, Undecided, Verdict, Verifier, limits, vector_kernel,
};
use tazo_frontend::{Model, ModelQuery};
use tazo_support::order::InOrder;
use tazo_support::{text, usage};

use crate::answer::Answer;
use crate::backing::Draft;
use crate::error::{Error, Result};
use crate::run::TraceView;
use crate::spread::Spread;
use crate::verdict::Stop;

/// Reading and wording may go on for this long after the time limit or a cancellation, so that what is
/// known can be told.
const GRACE: Duration = Duration::from_millis(300);

/// Reading and wording may also take this much more memory than the limit, and always as much as the least.
const SLACK_PERCENT: u64 = 5;
const LEAST_BYTES: u64 = 32 << 20;

/// Searches that share one set of [`Options`], and one time limit.
///
/// A clone is the same session: it has the same deadline, and cancelling one cancels both. The rule
/// for overflow is that of each model, whatever the options say. A checkpoint serves the queries on
/// one model of automata, and no other check.
#[derive(Clone)]
pub struct Session {
    /// All but the checkpoint.
    options: Options,
    checkpoint: Option<PathBuf>,
    certificate: Option<Draft>,
    started: Instant,
    /// The workers of the last search, for the next to use.
    idle: Arc<Mutex<Option<Verifier>>>,
}

impl Default for Session {
    /// A session on every core, with no limits and no traces.
    fn default() -> Self {
        Self::new(Options::default())
    }
}

impl Session {
    /// Starts the clock of the time limit.
    pub fn new(mut options: Options) -> Self {
        if options.threads == 0 {
            options.threads = usage::cores().get();
        }
        Self {
            checkpoint: options.checkpoint.take(),
            certificate: None,
            options,
            started: Instant::now(),
            idle: Arc::default(),
        }
    }

    /// Makes each search call `show` about ten times a second, from any of its threads.
    #[must_use]
    pub fn with_progress(mut self, show: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.options.progress = Some(Arc::new(show));
        self
    }

    /// Makes the searches use this [checkpoint](Options::checkpoint).
    #[must_use]
    pub fn with_checkpoint(self, checkpoint: Option<PathBuf>) -> Self {
        Self { checkpoint, ..self }
    }

    /// Makes the queries on automata add their verdicts to a [certificate](crate::certificate). The
    /// searches for those that can have a proof then use no reduction but walks.
    #[must_use]
    pub fn with_certificate(mut self, draft: &Draft) -> Self {
        self.certificate = Some(draft.clone());
        self
    }

    /// Ends the running search soon, and every later one at once. Their queries are `unknown`.
    pub fn cancel(&self) {
        self.options.interrupt.store(true, Ordering::Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.options.interrupt.load(Ordering::Relaxed)
    }

    /// What keeps any further search from starting.
    pub fn stopped(&self) -> Option<Stop> {
        let is_late = (self.options.time_limit).is_some_and(|it| self.started.elapsed() >= it);
        match self.is_cancelled() {
            true => Some(Stop::Interrupted),
            false => is_late.then_some(Stop::TimeLimit),
        }
    }

    /// Does the work before or after a search under the limits, such as reading a model or wording
    /// a trace. Past a limit the work is abandoned, with [`Error::Stopped`].
    pub fn within<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let (mut options, spent) = (self.options.clone(), self.started.elapsed());
        options.time_limit =
            (options.time_limit).map(|it| it.saturating_add(GRACE).saturating_sub(spent));
        options.memory_limit = (options.memory_limit)
            .map(|it| it.saturating_add(it / 100 * SLACK_PERCENT).max(LEAST_BYTES));
        let was_cancelled = self.is_cancelled();
        if was_cancelled {
            (options.time_limit, options.interrupt) = (Some(GRACE), Arc::default());
        }
        limits::within(&options, work).map_err(|why| {
            let stop = Stop::of(&why).filter(|_| !was_cancelled);
            Error::Stopped(stop.unwrap_or(Stop::Interrupted))
        })
    }

    /// A session whose limits leave a moment more for wording, and nothing for searches.
    #[must_use]
    pub fn overtime(&self) -> Self {
        let mut options = self.options.clone();
        options.time_limit = options.time_limit.and(Some(Duration::ZERO));
        options.memory_limit = None;
        Self::new(options)
    }

    /// Puts results into words. If that does not fit within the limits, it `lighten`s them, and
    /// then takes what that needs.
    pub fn worded<R: ?Sized, T>(
        &self,
        results: &mut R,
        lighten: impl FnOnce(&mut R),
        word: impl Fn(&R) -> T,
    ) -> T {
        self.within(|| word(results)).unwrap_or_else(|_| {
            lighten(results);
            word(results)
        })
    }

    /// The checker's options for the next search, with what is left of the time limit.
    pub fn options(&self) -> Options {
        let (mut options, spent) = (self.options.clone(), self.started.elapsed());
        options.time_limit = options.time_limit.map(|limit| limit.saturating_sub(spent));
        options
    }

    /// Calls `take` with the index and the outcome of each query, as soon as that is known. With `keeps`,
    /// the searches use the session's checkpoint and its certificate.
    pub(crate) fn search(
        &self,
        model: &Model,
        queries: &[Query],
        keeps: bool,
        take: impl FnMut(usize, Outcome),
    ) -> Result<()> {
        if queries.is_empty() {
            return Ok(());
        }
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let verifier = idle().take();
        let mut verifier = verifier.unwrap_or_else(|| Verifier::new(self.options.clone()));
        *verifier.options_mut() = self.options();
        verifier.options_mut().overflow = model.overflow();
        verifier.options_mut().checkpoint = self.checkpoint.clone().filter(|_| keeps);
        verifier.options_mut().recorder =
            (self.certificate.as_ref().filter(|_| keeps)).map(Draft::recorder);
        let result = verifier.verify_each(model.network(), queries, take);
        *idle() = Some(verifier);
        result.map_err(|error| Error::Network(error.to_string()))
    }

    /// An answer for each of the queries that a model of the frontend has compiled, also for those
    /// that did not compile. A [`Model`](crate::Model) takes queries as text.
    pub fn answers(&self, model: &Model, queries: &[ModelQuery]) -> Result<Vec<Answer>> {
        let (mut answers, mut in_order) = (Vec::new(), InOrder::default());
        self.answer_each(model, queries, |index, it| {
            answers.extend(in_order.push(index, it))
        })?;
        Ok(answers)
    }

    /// As [`Self::answers`], but calls `take` with the index and the answer of each query as soon as
    /// that is known. Cheap queries come first.
    pub fn answer_each(
        &self,
        model: &Model,
        queries: &[ModelQuery],
        mut take: impl FnMut(usize, Answer),
    ) -> Result<()> {
        let (mut compiled, mut indices, mut refusal) = (Vec::new(), Vec::new(), None);
        for (index, query) in queries.iter().enumerate() {
            match &query.query {
                Ok(query) => {
                    compiled.push(query.clone());
                    indices.push(index);
                }
                Err(diagnostic) => take(index, Answer::refused(&query.text, diagnostic)),
            }
        }
        self.search(model, &compiled, true, |number, outcome| {
            match &outcome.verdict {
                Verdict::Unknown(why @ Undecided::Checkpoint(_)) => {
                    return refusal = Some(Error::Checkpoint(why.to_string()));
                }
                Verdict::Unknown(why @ Undecided::Ranks(_)) => {
                    return refusal = Some(Error::Usage(why.to_string()));
                }
                _ => {}
            }
            let formula = &queries[indices[number]].text;
            let mut answer = Answer::new(model, formula, &compiled[number], &outcome);
            answer.mpi =
                (self.options.ranks.as_ref()).map(|_| Spread::of(&compiled[number], &outcome));
            answer.certificate =
                (self.certificate.as_ref()).map(|it| it.claim(model, formula, &outcome));
            if let Some(trace) = &outcome.trace {
                answer.trace = self.within(|| TraceView::new(model, trace)).ok();
                answer.trace_omitted = answer.trace.is_none();
            }
            take(indices[number], answer);
        })?;
        refusal.map_or(Ok(()), Err)
    }

    /// What the searches ran on and what they have used.
    pub fn resources(&self) -> Resources {
        Resources {
            peak_bytes: usage::peak_bytes(),
            seconds: self.started.elapsed().as_secs_f64(),
            threads: self.options.threads,
            kernel: vector_kernel(),
        }
    }
}

/// What a [`Session`] ran on and what it has used.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Resources {
    /// The most memory that the whole process has had resident.
    pub peak_bytes: u64,
    /// The time since the session began.
    pub seconds: f64,
    /// The workers of each search.
    pub threads: usize,
    /// The instruction set of the operations on zones, such as `AVX2`.
    pub kernel: &'static str,
}

impl fmt::Display for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (time, memory) = (text::seconds(self.seconds), text::bytes(self.peak_bytes));
        let threads = text::count(self.threads, "thread");
        write!(f, "{time}, {memory}, {threads}, {} kernel", self.kernel)
    }
}
