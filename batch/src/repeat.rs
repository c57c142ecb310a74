//! Checking one row of a batch again, for its trace.

use std::path::Path;

use tazo_analysis::spelling::{Keyword, spell_reductions};
use tazo_analysis::{Answer, Options, TraceKind};

use crate::batch::Batch;
use crate::job::Job;
use crate::process::{Limits, Strategy};
use crate::record::Checker;
use crate::row::Row;
use crate::run::settings;

impl Batch {
    /// The options of the batch's searches, with some kind of trace.
    fn tracing(&self) -> Options {
        let mut options = self.search.clone();
        options.trace.get_or_insert(TraceKind::Some);
        options
    }

    /// The shell command that checks a row alone, with the batch's options, and prints its trace.
    pub fn command_for(&self, row: &Row) -> String {
        let (subject, options, usual) = (&row.record.subject, self.tracing(), Options::default());
        let (command, overflow) = match subject.command {
            Checker::Verify => ("verify", self.overflow),
            Checker::Timed => ("timed", None),
        };
        let path = match row.path.to_string_lossy().starts_with('-') {
            true => Path::new(".").join(&row.path),
            false => row.path.clone(),
        };
        let formula = Some(row.record.answer.formula.clone()).filter(|it| !it.is_empty());
        let constants = subject.constants.0.iter();
        let constants = constants.map(|(name, value)| ("--set", Some(format!("{name}={value}"))));
        let others = [
            ("--overflow", overflow.map(|it| it.word().to_owned())),
            (
                "--threads",
                unusual(options.threads, usual.threads).map(|it| it.to_string()),
            ),
            (
                "--order",
                unusual(options.order, usual.order).map(|it| it.word().to_owned()),
            ),
            (
                "--reduce",
                unusual(options.reductions, usual.reductions).map(spell_reductions),
            ),
            (
                "--seed",
                unusual(options.seed, usual.seed).map(|it| it.to_string()),
            ),
            (
                "--time-limit",
                options.time_limit.map(|it| it.as_secs_f64().to_string()),
            ),
            ("--memory-limit", options.memory_limit.map(spell_size)),
            ("--trace", options.trace.map(|it| it.word().to_owned())),
        ];
        let mut words = vec![
            "tazo".to_owned(),
            command.to_owned(),
            path.display().to_string(),
        ];
        for (flag, value) in [("-q", formula)].into_iter().chain(constants).chain(others) {
            words.extend(value.into_iter().flat_map(|it| [flag.to_owned(), it]));
        }
        let quoted = shlex::Quoter::new()
            .allow_nul(true)
            .join(words.iter().map(String::as_str));
        quoted.expect("it allows every character")
    }

    /// Checks a row again on this machine, for at most some seconds, and asks for a trace. There is
    /// no answer unless it has the row's result.
    pub fn trace(&self, row: &Row, seconds: f64) -> Option<Answer> {
        let mut settings = settings(self).ok()?;
        settings.strategy = Strategy::new(&self.tracing(), self.overflow);
        (settings.reference, settings.checkpoints) = (None, None);
        let job = Job {
            subject: row.record.subject.clone(),
            path: row.path.clone().into(),
            key: String::new(),
            formulas: vec![row.record.answer.formula.clone()],
        };
        let limits = Limits {
            seconds: settings.limits.seconds.min(seconds),
            ..settings.limits
        };
        let mut records = job.attempt(self.launcher(), &settings, self.search.threads, limits);
        let answer = records.pop()?.answer;
        (answer.result() == row.record.answer.result()).then_some(answer)
    }
}

fn unusual<T: PartialEq>(value: T, usual: T) -> Option<T> {
    (value != usual).then_some(value)
}

/// A size as `--memory-limit` takes it.
fn spell_size(bytes: u64) -> String {
    match bytes.is_multiple_of(1 << 20) {
        true => format!("{}M", bytes >> 20),
        false => bytes.to_string(),
    }
}
