//! What a batch and its workers say to each other, as JSON. Paths are `OsString`s, as JSON can carry
//! a `PathBuf` only if it is UTF-8.

use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tazo_analysis::spelling::{Keyword, parse_reductions, spell_reductions};
use tazo_analysis::{Answer, Message, Options, Overflow, Stop};

use super::supervise::Limits;
use crate::record::Subject;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Answer queries, and print them as [`Checked`].
    Check(Check),
    /// Read files, each with whether it holds queries, and print a list of their contents.
    Read(Vec<(OsString, bool)>),
    /// Supervise another program, and print how it [`Finished`](super::Finished).
    Supervise(OsString, Vec<OsString>, Limits),
}

/// Queries on one model. The worker watches the limits itself.
#[derive(Serialize, Deserialize)]
pub struct Check {
    pub subject: Subject,
    pub path: OsString,
    pub formulas: Vec<String>,
    pub strategy: Strategy,
    pub threads: usize,
    pub limits: Limits,
    #[serde(default)]
    pub checkpoint: Option<OsString>,
}

/// The reply to a [`Check`].
#[derive(Serialize, Deserialize)]
pub struct Checked {
    pub queries: Vec<Answer>,
    pub peak_bytes: u64,
    /// The first warning of the search, which is about its checkpoint.
    #[serde(default)]
    pub unsaved: Option<String>,
}

/// The reply to a request that fails as a whole; see [`Error::to_json`](tazo_analysis::Error::to_json).
#[derive(Deserialize)]
pub struct Failure {
    pub error: Message,
    pub stopped: Option<Stop>,
}

/// The options of a search but for its threads and limits, as the command line spells them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Strategy {
    order: String,
    reduce: String,
    seed: u64,
    trace: Option<String>,
    overflow: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub certifies: bool,
}

impl Strategy {
    pub fn new(options: &Options, overflow: Option<Overflow>) -> Self {
        Self {
            order: options.order.word().to_owned(),
            reduce: spell_reductions(options.reductions),
            seed: options.seed,
            trace: options.trace.map(|kind| kind.word().to_owned()),
            overflow: overflow.map(|rule| rule.word().to_owned()),
            certifies: false,
        }
    }

    pub fn certifying(self, certifies: bool) -> Self {
        Self { certifies, ..self }
    }

    pub fn wants_traces(&self) -> bool {
        self.trace.is_some()
    }
}

impl Check {
    /// The options of the search, and the rule for overflow if one is given.
    pub(super) fn options(&self) -> Result<(Options, Option<Overflow>), String> {
        let (strategy, mut options) = (&self.strategy, Options::default());
        options.order = Keyword::parse(&strategy.order)?;
        options.reductions = parse_reductions(&strategy.reduce)?;
        options.seed = strategy.seed;
        options.trace = strategy.trace.as_deref().map(Keyword::parse).transpose()?;
        options.threads = self.threads;
        options.time_limit = Duration::try_from_secs_f64(self.limits.seconds).ok();
        options.memory_limit = Some(self.limits.bytes);
        options.checkpoint = self.checkpoint.clone().map(Into::into);
        let overflow = strategy.overflow.as_deref().map(Keyword::parse);
        Ok((options, overflow.transpose()?))
    }
}

#[cfg(test)]
mod tests {
    use tazo_analysis::{Order, TraceKind};

    use super::*;

    #[test]
    fn a_worker_gets_the_options_unchanged() {
        let mut given = Options::default();
        (given.order, given.trace, given.seed) = (Order::DepthFirst, Some(TraceKind::Fastest), 7);
        given.reductions.local_time = false;
        let check = Check {
            subject: serde_json::from_str(r#"{"model": "m.xml"}"#).unwrap(),
            path: "m.xml".into(),
            formulas: Vec::new(),
            strategy: Strategy::new(&given, Some(Overflow::Error)),
            threads: 3,
            limits: Limits {
                seconds: 0.5,
                bytes: 1 << 30,
            },
            checkpoint: Some("saved".into()),
        };
        let sent: Check = serde_json::from_value(serde_json::json!(check)).unwrap();
        let (got, overflow) = sent.options().unwrap();
        let strategy = |it: &Options| (it.order, it.reductions, it.trace, it.seed);
        assert_eq!(strategy(&got), strategy(&given));
        assert_eq!((got.threads, overflow), (3, Some(Overflow::Error)));
        assert_eq!(got.time_limit, Some(Duration::from_millis(500)));
        assert_eq!(got.memory_limit, Some(1 << 30));
        assert_eq!(got.checkpoint, Some("saved".into()));
    }
}
