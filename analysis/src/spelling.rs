//! Options as the command line and Python spell them. Each parser fails with a hint for the user.

use std::num::NonZeroUsize;
use std::time::Duration;

use tazo_checker::trace::Time;
use tazo_checker::{Order, Overflow, Reductions, TraceKind};

/// More workers than this is a slip of the keyboard, and would exhaust the system's threads.
const MAX_THREADS: usize = 4096;

/// The most digits in a part of a time, which keeps all arithmetic on it exact.
const MAX_DIGITS: usize = 18;

/// An option that is one of a few words.
pub trait Keyword: Copy + PartialEq + 'static {
    /// Each value, after its word.
    const WORDS: &[(&str, Self)];

    /// The value that a word stands for.
    fn parse(text: &str) -> Result<Self, String> {
        let known = Self::WORDS.iter().find(|(word, _)| *word == text);
        known.map(|&(_, value)| value).ok_or_else(|| {
            let words: Vec<_> = Self::WORDS.iter().map(|(word, _)| *word).collect();
            format!("give one of {}", words.join(", "))
        })
    }

    /// The word for this value.
    fn word(self) -> &'static str {
        let known = Self::WORDS.iter().find(|(_, value)| *value == self);
        known.expect("every value has a word").0
    }
}

impl Keyword for Order {
    const WORDS: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("bfs", Self::BreadthFirst),
        ("dfs", Self::DepthFirst),
        ("random", Self::Random),
    ];
}

impl Keyword for TraceKind {
    const WORDS: &[(&str, Self)] = &[
        ("some", Self::Some),
        ("shortest", Self::Shortest),
        ("fastest", Self::Fastest),
    ];
}

impl Keyword for Overflow {
    const WORDS: &[(&str, Self)] = &[("wrap", Self::Wrap), ("error", Self::Error)];
}

type ReductionFlag = fn(&mut Reductions) -> &mut bool;

const REDUCTIONS: [(&str, ReductionFlag); 5] = [
    ("symmetry", |reductions| &mut reductions.symmetry),
    ("local-time", |reductions| &mut reductions.local_time),
    ("walks", |reductions| &mut reductions.walks),
    ("partial-order", |reductions| &mut reductions.partial_order),
    ("sweep-line", |reductions| &mut reductions.sweep_line),
];

/// The text that [`parse_reductions`] reads as these reductions.
pub fn spell_reductions(mut reductions: Reductions) -> String {
    let names = REDUCTIONS.iter().filter(|(_, flag)| *flag(&mut reductions));
    let names: Vec<_> = names.map(|(name, _)| *name).collect();
    match reductions {
        Reductions::NONE => "none".to_owned(),
        all if all == Reductions::default() => "auto".to_owned(),
        _ => names.join(","),
    }
}

/// `auto`, `none`, or a list such as `symmetry,walks`.
pub fn parse_reductions(text: &str) -> Result<Reductions, String> {
    let mut reductions = Reductions::NONE;
    match text {
        "auto" => reductions = Reductions::default(),
        "none" => {}
        list => {
            for name in list.split(',').map(str::trim) {
                let (_, flag) = (REDUCTIONS.iter().find(|(known, _)| *known == name))
                    .ok_or("give auto, none, or a list of symmetry, local-time, walks, partial-order and sweep-line")?;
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

/// A number of bytes with its unit, such as `512M` or `4G`, in powers of 1024.
pub fn parse_size(text: &str) -> Result<u64, String> {
    (parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .ok())
    .filter(|bytes| (1 << 20..1 << 60).contains(bytes))
    .ok_or_else(|| "give a size of at least 1M with its unit, such as 512M or 4G".to_owned())
}

/// An exact time such as `40`, `81/2` or `40.5`.
pub fn parse_time(text: &str) -> Result<Time, String> {
    let number = |digits: &str| {
        let is_plain = digits.len() <= MAX_DIGITS && digits.bytes().all(|it| it.is_ascii_digit());
        digits.parse::<i128>().ok().filter(|_| is_plain)
    };
    let parsed = || match (text.split_once('/'), text.split_once('.')) {
        (Some((above, below)), _) => Some(Time::new(
            number(above)?,
            number(below).filter(|&it| it > 0)?,
        )),
        (_, Some((whole, part))) => {
            Some(Time::new(number(part)?, 10_i128.pow(part.len() as u32)) + number(whole)?)
        }
        _ => number(text).map(Time::from),
    };
    let is_small = |time: &Time| *time.numer() < 1 << 62;
    (parsed().filter(is_small)).ok_or_else(|| "give a time such as 40, 81/2 or 40.5".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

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
    fn reductions_are_spelt_as_they_are_read() {
        for text in [
            "auto",
            "none",
            "symmetry,walks",
            "local-time",
            "partial-order,sweep-line",
        ] {
            assert_eq!(spell_reductions(parse_reductions(text).unwrap()), text);
        }
    }

    #[test]
    fn times_are_exact_and_never_negative() {
        assert_eq!(parse_time("40"), Ok(Time::from(40)));
        assert_eq!(parse_time("81/2"), Ok(Time::new(81, 2)));
        assert_eq!(parse_time("40.50"), Ok(Time::new(81, 2)));
        for bad in [
            "",
            "-1",
            "+1",
            "1/0",
            "1/",
            ".",
            "1e3",
            "nan",
            "1/2/3",
            &"9".repeat(40),
        ] {
            assert!(parse_time(bad).is_err(), "{bad}");
        }
    }
}
