//! Tells whether plain words seem to state a time.

use super::tokens::is_unit;

/// Words that make a time of a number just after them.
const CUES: [&str; 18] = [
    "after", "when", "within", "wait", "waits", "delay", "sleep", "pause", "timeout", "deadline",
    "every", "until", "before", "takes", "lasts", "duration", "period", "latency",
];

/// Words that may stand between a cue and its number.
const FILLERS: [&str; 12] = [
    "for", "of", "is", "at", "most", "least", "up", "to", "about", "max", "min", "exactly",
];

const NUMERALS: [&str; 22] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "fifteen", "twenty", "thirty", "forty", "fifty", "sixty", "ninety", "hundred", "few",
    "several",
];

/// Units of time that the grammar does not convert.
const OTHER_UNITS: [&str; 16] = [
    "ns",
    "us",
    "µs",
    "μs",
    "msec",
    "microseconds",
    "nanoseconds",
    "hr",
    "hrs",
    "week",
    "weeks",
    "month",
    "months",
    "year",
    "years",
    "ticks",
];

/// What XMI's constraints on time are as notes.
const CONSTRAINTS: [&str; 2] = ["durationconstraint", "timeconstraint"];

/// Whether a cue leads to a number or a unit, as in `within 5` or `wait a minute`.
pub(crate) fn has_cued_time(text: &str) -> bool {
    let words = words(text);
    let is_skipped =
        |it: &&String| FILLERS.contains(&it.as_str()) || ["a", "an"].contains(&it.as_str());
    (0..words.len()).any(|at| {
        CUES.contains(&words[at].as_str())
            && (words[at + 1..].iter().find(|it| !is_skipped(it)))
                .is_some_and(|next| is_number(next) || is_time_unit(next))
    })
}

/// Whether a text has a cued time, or a number with a unit of time, as in `brew for 30 s`.
pub(crate) fn has_time(text: &str) -> bool {
    let words = words(text);
    has_cued_time(text)
        || words
            .windows(2)
            .any(|it| is_number(&it[0]) && is_time_unit(&it[1]))
        || words.iter().any(|it| CONSTRAINTS.contains(&it.as_str()))
}

/// The runs of letters and those of digits, in lower case. Digits at the end of a word, as in
/// `wait2`, belong to it.
fn words(text: &str) -> Vec<String> {
    let runs = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    let split = |run: &str| {
        let digits = run.find(|c: char| !c.is_ascii_digit()).unwrap_or(run.len());
        [&run[..digits], &run[digits..]].map(str::to_lowercase)
    };
    runs.flat_map(split).filter(|it| !it.is_empty()).collect()
}

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit()) || NUMERALS.contains(&word)
}

fn is_time_unit(word: &str) -> bool {
    is_unit(word) || OTHER_UNITS.contains(&word)
}
