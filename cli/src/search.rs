//! Running the checker for a command: with a progress line, Ctrl-C and one time limit.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use tazo_checker::network::Network;
use tazo_checker::{Options, Outcome, Progress, Query, vector_kernel, verify};
use tazo_frontend::{Model, ModelQuery};

use crate::answer::Answer;
use crate::args::SearchArgs;
use crate::error::{Error, Result};
use crate::{interrupt, text, usage};

/// A search that ends sooner shows no progress line.
const QUIET_START: Duration = Duration::from_millis(300);

/// The searches of one command, which share its time limit.
pub struct Search {
    options: Options,
    started: Instant,
    shows_progress: bool,
}

impl Search {
    /// Starts the clock.
    pub fn new(args: &SearchArgs) -> Self {
        Self {
            options: args.options(),
            started: Instant::now(),
            shows_progress: io::stderr().is_terminal(),
        }
    }

    /// Shows no progress line, even on a terminal.
    pub fn silence(&mut self) {
        self.shows_progress = false;
    }

    /// Calls `work` with the options for one search: what is left of the time limit, the Ctrl-C
    /// flag, and a progress line that is gone when `work` returns.
    pub fn with_options<T>(&self, work: impl FnOnce(&Options) -> T) -> T {
        let mut options = self.options.clone();
        let spent = self.started.elapsed();
        options.time_limit = options.time_limit.map(|limit| limit.saturating_sub(spent));
        options.interrupt = interrupt::flag();
        if !self.shows_progress {
            return work(&options);
        }
        let line = progress_line(ProgressBar::no_length(), "{elapsed_precise}  {wide_msg}");
        let shown = line.clone();
        options.progress = Some(Arc::new(move |progress| {
            if shown.elapsed() > QUIET_START {
                shown.set_message(describe(progress));
            }
        }));
        let result = work(&options);
        line.finish_and_clear();
        result
    }

    /// An outcome for each query.
    pub fn outcomes(&self, network: &Network, queries: &[Query]) -> Result<Vec<Outcome>> {
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        self.with_options(|options| verify(network, queries, options))
            .map_err(|error| Error::Network(error.to_string()))
    }

    /// An answer for each query, also for those that did not compile.
    pub fn answers(&self, model: &Model, queries: &[ModelQuery]) -> Result<Vec<Answer>> {
        let compiled = queries.iter().filter_map(|query| query.query.clone().ok());
        let compiled: Vec<_> = compiled.collect();
        let mut outcomes = self.outcomes(model.network(), &compiled)?.into_iter();
        let answer = |query: &ModelQuery| match &query.query {
            Ok(compiled) => {
                let outcome = outcomes.next().expect("one outcome for each query");
                Answer::new(model, &query.text, compiled, &outcome)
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
