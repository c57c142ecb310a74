//! Running the checker for a command: with a progress line, Ctrl-C, and limits that cover the
//! reading before the searches and the wording after them.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use tazo_checker::{Options, Outcome, Progress, Query, limits, vector_kernel, verify};
use tazo_frontend::{Model, ModelQuery};

use crate::answer::{Answer, Stop};
use crate::args::SearchArgs;
use crate::error::{Error, Result};
use crate::trace::TraceView;
use crate::{interrupt, text, usage};

/// A search that ends sooner shows no progress line.
const QUIET_START: Duration = Duration::from_millis(300);

/// Reading and wording may go on for this long after the time limit or Ctrl-C, so that what is
/// known can be told.
const GRACE: Duration = Duration::from_millis(300);

/// They may also take this much more memory than the limit, and always as much as the least.
const SLACK_PERCENT: u64 = 5;
const LEAST_BYTES: u64 = 32 << 20;

/// The searches of one command, which share its time limit.
pub struct Search {
    options: Options,
    started: Instant,
    shows_progress: bool,
    obeys_ctrl_c: bool,
}

impl Search {
    /// Starts the clock.
    pub fn new(args: &SearchArgs) -> Self {
        Self {
            options: args.options(),
            started: Instant::now(),
            shows_progress: io::stderr().is_terminal(),
            obeys_ctrl_c: true,
        }
    }

    /// Shows no progress line, even on a terminal.
    pub fn silence(&mut self) {
        self.shows_progress = false;
    }

    /// Lets Ctrl-C end the process, as in a dialogue.
    pub fn ignore_ctrl_c(&mut self) {
        self.obeys_ctrl_c = false;
    }

    /// What keeps any further search from starting.
    pub fn stop(&self) -> Option<Stop> {
        let is_late = (self.options.time_limit).is_some_and(|it| self.started.elapsed() >= it);
        match interrupt::requested() {
            true => Some(Stop::Interrupted),
            false => is_late.then_some(Stop::TimeLimit),
        }
    }

    /// Does the work before or after a search, such as reading a model or wording a trace.
    pub fn within<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let (mut options, spent) = (self.options.clone(), self.started.elapsed());
        options.time_limit = (options.time_limit).map(|it| (it + GRACE).saturating_sub(spent));
        options.memory_limit =
            (options.memory_limit).map(|it| (it + it / 100 * SLACK_PERCENT).max(LEAST_BYTES));
        let was_interrupted = self.obeys_ctrl_c && interrupt::requested();
        if was_interrupted {
            options.time_limit = Some(GRACE);
        } else if self.obeys_ctrl_c {
            options.interrupt = interrupt::flag();
        }
        limits::within(&options, work).map_err(|why| {
            let stop = Stop::of(&why).filter(|_| !was_interrupted);
            Error::Stopped(stop.unwrap_or(Stop::Interrupted))
        })
    }

    /// Limits that leave one more [`GRACE`], for a last word.
    pub fn overtime(&self) -> Self {
        let mut options = self.options.clone();
        options.time_limit = options.time_limit.and(Some(Duration::ZERO));
        options.memory_limit = None;
        let started = Instant::now();
        Self {
            options,
            started,
            ..*self
        }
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

    /// Calls `work` with the options for one search: what is left of the time limit, the Ctrl-C
    /// flag, and a progress line that is gone when `work` returns.
    pub fn with_options<T>(&self, work: impl FnOnce(Options) -> T) -> T {
        let mut options = self.options.clone();
        let spent = self.started.elapsed();
        options.time_limit = options.time_limit.map(|limit| limit.saturating_sub(spent));
        if self.obeys_ctrl_c {
            options.interrupt = interrupt::flag();
        }
        if !self.shows_progress {
            return work(options);
        }
        let line = progress_line(ProgressBar::no_length(), "{elapsed_precise}  {wide_msg}");
        let shown = line.clone();
        options.progress = Some(Arc::new(move |progress| {
            if shown.elapsed() > QUIET_START {
                shown.set_message(describe(progress));
            }
        }));
        let result = work(options);
        line.finish_and_clear();
        result
    }

    /// An outcome for each query.
    pub fn outcomes(&self, model: &Model, queries: &[Query]) -> Result<Vec<Outcome>> {
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        let outcomes = self.with_options(|mut options| {
            options.overflow = model.overflow();
            verify(model.network(), queries, &options)
        });
        outcomes.map_err(|error| Error::Network(error.to_string()))
    }

    /// An answer for each query, also for those that did not compile.
    pub fn answers(&self, model: &Model, queries: &[ModelQuery]) -> Result<Vec<Answer>> {
        let compiled = queries.iter().filter_map(|query| query.query.clone().ok());
        let compiled: Vec<_> = compiled.collect();
        let mut outcomes = self.outcomes(model, &compiled)?.into_iter();
        let answer = |query: &ModelQuery| match &query.query {
            Ok(compiled) => {
                let outcome = outcomes.next().expect("one outcome for each query");
                let mut answer = Answer::new(model, &query.text, compiled, &outcome);
                if let Some(trace) = &outcome.trace {
                    answer.trace = self.within(|| TraceView::new(model, trace)).ok();
                    answer.trace_omitted = answer.trace.is_none();
                }
                answer
            }
            Err(diagnostic) => Answer::refused(&query.text, diagnostic),
        };
        Ok(queries.iter().map(answer).collect())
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

/// The last line of a text report, and fields of a JSON document.
#[derive(serde::Serialize)]
pub struct Resources {
    peak_bytes: u64,
    seconds: f64,
    threads: usize,
    kernel: &'static str,
}

impl std::fmt::Display for Resources {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (time, memory) = (text::seconds(self.seconds), text::bytes(self.peak_bytes));
        let threads = text::count(self.threads, "thread");
        write!(f, "{time}, {memory}, {threads}, {} kernel", self.kernel)
    }
}

/// Styles a line on stderr, which is drawn only on a terminal.
pub fn progress_line(line: ProgressBar, template: &'static str) -> ProgressBar {
    line.with_style(ProgressStyle::with_template(template).expect("the template is well formed"))
}

fn describe(progress: Progress) -> String {
    format!(
        "{} explored, {} stored, {} waiting, {}",
        text::number(progress.explored),
        text::number(progress.stored),
        text::number(progress.waiting),
        text::bytes(progress.resident_bytes),
    )
}
