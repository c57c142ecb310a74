//! The options of a search, and its limits.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use tazo_analysis::spelling::{parse_reductions, parse_seconds, parse_size, parse_threads};
use tazo_analysis::{Options, Order, Reductions, Session, TraceKind};

use super::keyword::keyword;
use crate::{interrupt, output};

/// How a state space is searched.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Search")]
pub struct SearchArgs {
    /// Workers for one search [default: every core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub threads: Option<NonZeroUsize>,
    /// Which waiting state is explored next
    #[arg(long, default_value = "auto", value_parser = keyword::<Order>())]
    pub order: Order,
    /// auto, none, or a list of symmetry, local-time, walks, partial-order and sweep-line
    #[arg(long, value_name = "LIST", default_value = "auto", value_parser = parse_reductions)]
    pub reduce: Reductions,
    /// Give a witness or counter-example where the verdict has one
    #[arg(long, value_name = "KIND", value_parser = keyword::<TraceKind>())]
    pub trace: Option<TraceKind>,
    /// Answer `unknown` after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub time_limit: Option<Duration>,
    /// Answer `unknown` above this much memory, such as 512M or 4G
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub memory_limit: Option<u64>,
    /// Seeds every random choice
    #[arg(long, value_name = "N", default_value_t)]
    pub seed: u64,
}

/// The part of [`SearchArgs`] that is left to users where a command chooses its own searches.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Search")]
pub struct LimitArgs {
    /// Workers for one search [default: every core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,
    /// Answer `unknown` after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
    /// Answer `unknown` above this much memory, such as 512M or 4G
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory_limit: Option<u64>,
}

impl LimitArgs {
    /// The options of a search with these limits, and the defaults for all else.
    pub fn search(&self) -> SearchArgs {
        SearchArgs {
            threads: self.threads,
            order: Order::default(),
            reduce: Reductions::default(),
            trace: None,
            time_limit: self.time_limit,
            memory_limit: self.memory_limit,
            seed: 0,
        }
    }
}

impl SearchArgs {
    /// The checker's options, which Ctrl-C does not interrupt.
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.threads = self.threads.map_or(0, NonZeroUsize::get);
        options.order = self.order;
        options.reductions = self.reduce;
        options.trace = self.trace;
        options.seed = self.seed;
        options.time_limit = self.time_limit;
        options.memory_limit = self.memory_limit;
        options
    }

    /// Starts the clock of the time limit, and lets Ctrl-C cancel the searches.
    pub fn session(&self) -> Session {
        self.session_with(|_| {})
    }

    /// As [`Self::session`], with further options.
    pub fn session_with(&self, set: impl FnOnce(&mut Options)) -> Session {
        let mut options = self.options();
        set(&mut options);
        options.interrupt = interrupt::flag();
        options.warn = Some(Arc::new(|warning| output::warn(warning)));
        Session::new(options)
    }
}

/// A duration with its unit. A bare number is in seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let units = [("us", 1_000_000), ("ms", 1000), ("s", 1), ("", 1)];
    let parsed = units.iter().find_map(|&(unit, parts)| {
        Some(parse_seconds(text.strip_suffix(unit)?.trim_end()).ok()? / parts)
    });
    parsed.ok_or_else(|| "give a duration such as 500us, 10ms or 2s".to_owned())
}
