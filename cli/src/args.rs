//! Option groups that several commands share.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::{Args, ValueEnum};
use tazo_checker::{Options, Order, Overflow, Reductions, TraceKind};

/// More workers than this is a slip of the keyboard, and would exhaust the system's threads.
const MAX_THREADS: usize = 4096;

/// How results are printed.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// The form of the results on stdout
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

/// The form of the results on stdout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// The `--overflow` option, of the commands that read automata.
#[derive(Args, Clone, Copy, Debug, Default)]
pub struct OverflowArgs {
    /// What becomes of a result past 32 bits [default: wrap, as in UPPAAL; for .tck, error]
    #[arg(long, value_enum, value_name = "RULE", help_heading = "Model")]
    overflow: Option<OverflowArg>,
}

/// The spellings of [`Overflow`].
#[derive(Clone, Copy, Debug, ValueEnum)]
enum OverflowArg {
    Wrap,
    Error,
}

impl OverflowArgs {
    /// The rule, if one is given.
    pub fn rule(self) -> Option<Overflow> {
        self.overflow.map(|rule| match rule {
            OverflowArg::Wrap => Overflow::Wrap,
            OverflowArg::Error => Overflow::Error,
        })
    }

    /// The argument that passes the rule on to another `tazo`.
    pub fn argument(self) -> Option<String> {
        (self.overflow).map(|rule| format!("--overflow={}", spelling(&rule)))
    }
}

/// How a state space is searched.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Search")]
pub struct SearchArgs {
    /// Workers for one search [default: every core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub threads: Option<NonZeroUsize>,
    /// Which waiting state is explored next
    #[arg(long, value_enum, default_value_t)]
    pub order: OrderArg,
    /// auto, none, or a list of symmetry, local-time and walks
    #[arg(long, value_name = "LIST", default_value = "auto", value_parser = parse_reductions)]
    pub reduce: Reductions,
    /// Give a witness or counter-example where the verdict has one
    #[arg(long, value_enum, value_name = "KIND")]
    pub trace: Option<TraceArg>,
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
    /// With the defaults for all else.
    pub fn search(&self) -> SearchArgs {
        SearchArgs {
            threads: self.threads,
            order: OrderArg::default(),
            reduce: Reductions::default(),
            trace: None,
            time_limit: self.time_limit,
            memory_limit: self.memory_limit,
            seed: 0,
        }
    }
}

/// The spellings of [`Order`].
#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum OrderArg {
    #[default]
    Auto,
    Bfs,
    Dfs,
    Random,
}

/// The spellings of [`TraceKind`].
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum TraceArg {
    Some,
    Shortest,
    Fastest,
}

impl SearchArgs {
    /// The checker's options. [`Search`](crate::search::Search) adds progress and Ctrl-C.
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.threads = self.threads.unwrap_or_else(cores).get();
        options.order = match self.order {
            OrderArg::Auto => Order::Auto,
            OrderArg::Bfs => Order::BreadthFirst,
            OrderArg::Dfs => Order::DepthFirst,
            OrderArg::Random => Order::Random,
        };
        options.reductions = self.reduce;
        options.trace = self.trace.map(|kind| match kind {
            TraceArg::Some => TraceKind::Some,
            TraceArg::Shortest => TraceKind::Shortest,
            TraceArg::Fastest => TraceKind::Fastest,
        });
        options.seed = self.seed;
        options.time_limit = self.time_limit;
        options.memory_limit = self.memory_limit;
        options
    }

    /// The arguments that pass these options on to another `tazo`, without threads and limits.
    pub fn strategy(&self) -> Vec<String> {
        let mut reductions = self.reduce;
        let names = REDUCTIONS.iter().filter(|(_, flag)| *flag(&mut reductions));
        let names: Vec<_> = names.map(|(name, _)| *name).collect();
        let reduce = match self.reduce {
            Reductions::NONE => "none".to_owned(),
            all if all == Reductions::default() => "auto".to_owned(),
            _ => names.join(","),
        };
        let mut arguments = vec![
            format!("--order={}", spelling(&self.order)),
            format!("--reduce={reduce}"),
            format!("--seed={}", self.seed),
        ];
        arguments.extend(
            self.trace
                .map(|kind| format!("--trace={}", spelling(&kind))),
        );
        arguments
    }
}

/// The cores that this process may use.
pub fn cores() -> NonZeroUsize {
    std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// How a value is written on the command line.
pub fn spelling(value: &impl ValueEnum) -> String {
    let value = value.to_possible_value().expect("no value is skipped");
    value.get_name().to_owned()
}

type ReductionFlag = fn(&mut Reductions) -> &mut bool;

const REDUCTIONS: [(&str, ReductionFlag); 3] = [
    ("symmetry", |reductions| &mut reductions.symmetry),
    ("local-time", |reductions| &mut reductions.local_time),
    ("walks", |reductions| &mut reductions.walks),
];

fn parse_reductions(text: &str) -> Result<Reductions, String> {
    let mut reductions = Reductions::NONE;
    match text {
        "auto" => reductions = Reductions::default(),
        "none" => {}
        list => {
            for name in list.split(',').map(str::trim) {
                let (_, flag) = (REDUCTIONS.iter().find(|(known, _)| *known == name))
                    .ok_or("give auto, none, or a list of symmetry, local-time and walks")?;
                *flag(&mut reductions) = true;
            }
        }
    }
    Ok(reductions)
}

/// A number of threads or processes.
pub fn parse_threads(text: &str) -> Result<NonZeroUsize, String> {
    (text.parse().ok())
        .filter(|threads: &NonZeroUsize| threads.get() <= MAX_THREADS)
        .ok_or_else(|| format!("give a number from 1 to {MAX_THREADS}"))
}

/// A time in seconds. The upper bound keeps deadlines clear of overflow.
pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    (text.parse().ok())
        .filter(|seconds: &f64| (0.0..=1e9).contains(seconds))
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "give a number of seconds up to 1e9, such as 60 or 0.5".to_owned())
}

/// A duration with its unit. A bare number is in seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let units = [("us", 1_000_000), ("ms", 1000), ("s", 1), ("", 1)];
    let parsed = units.iter().find_map(|&(unit, parts)| {
        Some(parse_seconds(text.strip_suffix(unit)?.trim_end()).ok()? / parts)
    });
    parsed.ok_or_else(|| "give a duration such as 500us, 10ms or 2s".to_owned())
}

fn parse_size(text: &str) -> Result<u64, String> {
    (parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .ok())
    .filter(|bytes| (1 << 20..1 << 60).contains(bytes))
    .ok_or_else(|| "give a size of at least 1M with its unit, such as 512M or 4G".to_owned())
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Wrapper {
        #[command(flatten)]
        search: SearchArgs,
    }

    #[test]
    fn sizes_are_binary_and_need_a_unit() {
        assert_eq!(parse_size("512M"), Ok(512 << 20));
        assert_eq!(parse_size("1.5GB"), Ok(3 << 29));
        assert_eq!(parse_size("2 GiB"), Ok(2 << 30));
        assert!(parse_size("512").is_err());
    }

    #[test]
    fn times_are_finite_and_not_negative() {
        assert_eq!(parse_seconds("0.5"), Ok(Duration::from_millis(500)));
        for bad in ["-1", "nan", "inf", "1e30", "soon"] {
            assert!(parse_seconds(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_strategy_is_passed_on_unchanged() {
        for reduce in ["auto", "none", "symmetry,walks", "local-time"] {
            let reduce = format!("--reduce={reduce}");
            let given = ["--order=dfs", &reduce, "--seed=7", "--trace=fastest"];
            let parsed = Wrapper::parse_from(["tazo"].iter().chain(&given));
            assert_eq!(parsed.search.strategy(), given);
        }
    }
}
