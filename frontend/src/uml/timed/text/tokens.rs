//! The words and symbols of a label or a query.

use std::ops::Range;

use tazo_checker::trace::Time;

use crate::uml::words::is_word_char;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token<'t> {
    Word(&'t str),
    /// The inside of a pair of double quotes.
    Quoted(&'t str),
    /// A number, converted to seconds if it had a unit.
    Number(Time),
    /// An operator or keyword in its usual spelling: `and` is `&&`, `≤` is `<=`.
    Symbol(&'static str),
    /// A character that starts no token, or a number with too many digits.
    Stray,
}

/// Each spelling, with the usual one. Longer ones come first.
const SYMBOLS: [(&str, &str); 21] = [
    ("-->", "-->"),
    ("..", ".."),
    ("<=", "<="),
    (">=", ">="),
    ("==", "=="),
    ("!=", "!="),
    ("<>", "!="),
    ("&&", "&&"),
    ("||", "||"),
    (":=", "="),
    ("::", "."),
    ("+=", "+="),
    ("-=", "-="),
    ("++", "++"),
    ("--", "--"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("∧", "&&"),
    ("∨", "||"),
    ("\n", ";"),
];

const SINGLES: &str = "+-*/%<>=!()[]{},;:.?";

const KEYWORDS: [(&str, &str); 6] = [
    ("and", "&&"),
    ("or", "||"),
    ("not", "!"),
    ("imply", "imply"),
    ("after", "after"),
    ("when", "when"),
];

/// The spellings of each unit, and how many milliseconds it has. A bare number counts as seconds.
const UNITS: [(&[&str], i128); 5] = [
    (&["ms", "millisecond", "milliseconds"], 1),
    (&["s", "sec", "secs", "second", "seconds"], 1_000),
    (&["min", "mins", "minute", "minutes"], 60_000),
    (&["h", "hour", "hours"], 3_600_000),
    (&["day", "days"], 86_400_000),
];

const MAX_DIGITS: usize = 12;

/// Each token with its place in the text.
pub(crate) fn tokens(text: &str) -> Vec<(Token<'_>, Range<usize>)> {
    let mut found = Vec::new();
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
        let Some((token, after)) = next(rest, found.last().map(|(token, _)| token)) else {
            return found;
        };
        found.push((token, text.len() - rest.len()..text.len() - after.len()));
        rest = after;
    }
}

fn next<'t>(text: &'t str, before: Option<&Token>) -> Option<(Token<'t>, &'t str)> {
    let first = text.chars().next()?;
    let after_first = &text[first.len_utf8()..];
    if first.is_ascii_digit() {
        return Some(number(text, before));
    }
    if is_word_char(first) {
        let (word, rest) = split_while(text, is_word_char);
        let keyword = KEYWORDS.iter().find(|it| it.0.eq_ignore_ascii_case(word));
        return Some((
            keyword.map_or(Token::Word(word), |it| Token::Symbol(it.1)),
            rest,
        ));
    }
    if first == '"'
        && let Some((inside, rest)) = after_first.split_once('"')
    {
        return Some((Token::Quoted(inside), rest));
    }
    let long = |&(written, usual)| Some((Token::Symbol(usual), text.strip_prefix(written)?));
    let single = SINGLES.find(first).map(|at| &SINGLES[at..=at]);
    let short = (single.map_or(Token::Stray, Token::Symbol), after_first);
    Some(SYMBOLS.iter().find_map(long).unwrap_or(short))
}

/// A number with its unit, given the token before it. In `1/2 h` and in `2..5 min`, the unit is that of both numbers.
fn number<'t>(text: &'t str, before: Option<&Token>) -> (Token<'t>, &'t str) {
    let (value, rest) = match decimal(text) {
        (Some(value), rest) => (value, rest),
        (None, rest) => return (Token::Stray, rest),
    };
    let is_factor = matches!(before, Some(Token::Symbol("*" | "/" | "%")));
    match unit(rest) {
        // `n / 2 h` is not meant to divide by two hours.
        Some((size, rest)) if before == Some(&Token::Symbol("/")) && size != 1.into() => {
            (Token::Stray, rest)
        }
        Some((size, rest)) => (Token::Number(value * size), rest),
        None if !is_factor && let Some((time, rest)) = with_later_unit(text) => {
            (Token::Number(time), rest)
        }
        None => (Token::Number(value), rest),
    }
}

/// A fraction with a unit, or the start of a range whose end has one and is no smaller.
fn with_later_unit(text: &str) -> Option<(Time, &str)> {
    let (value, rest) = fraction(text)?;
    if let Some((size, rest)) = unit(rest) {
        return Some((value * size, rest));
    }
    let (most, after_most) = fraction(beyond("..", rest)?)?;
    let (size, _) = unit(after_most).filter(|_| value <= most)?;
    Some((value * size, rest))
}

/// A decimal, or one over another.
fn fraction(text: &str) -> Option<(Time, &str)> {
    let (value, rest) = decimal(text);
    match beyond("/", rest).map(decimal) {
        Some((Some(divisor), rest)) if divisor != 0.into() => Some((value? / divisor, rest)),
        _ => Some((value?, rest)),
    }
}

/// What follows a symbol at the start of a text.
fn beyond<'t>(symbol: &str, text: &'t str) -> Option<&'t str> {
    Some(
        text.trim_start_matches(' ')
            .strip_prefix(symbol)?
            .trim_start_matches(' '),
    )
}

/// The digits at the start of a text, and their value unless they are none or too many.
fn decimal(text: &str) -> (Option<Time>, &str) {
    let (whole, rest) = split_while(text, |c| c.is_ascii_digit());
    let decimals = (rest.strip_prefix('.')).map(|rest| split_while(rest, |c| c.is_ascii_digit()));
    let (fraction, rest) = decimals.filter(|it| !it.0.is_empty()).unwrap_or(("", rest));
    let fraction = fraction.trim_end_matches('0');
    if whole.is_empty() || whole.len() + fraction.len() > MAX_DIGITS {
        return (None, rest);
    }
    let digits = whole.bytes().chain(fraction.bytes());
    let digits = digits.fold(0, |value, digit| value * 10 + i128::from(digit - b'0'));
    (
        Some(Time::new(digits, 10_i128.pow(fraction.len() as u32))),
        rest,
    )
}

/// The unit at the start of a text, in seconds.
fn unit(text: &str) -> Option<(Time, &str)> {
    let (word, rest) = split_while(text.trim_start_matches(' '), is_word_char);
    let is_meant =
        |(spellings, _): &&(&[&str], _)| spellings.iter().any(|it| it.eq_ignore_ascii_case(word));
    UNITS
        .iter()
        .find(is_meant)
        .map(|&(_, size)| (Time::new(size, 1_000), rest))
}

/// Whether a word in lower case is a unit of time that numbers may have.
pub(crate) fn is_unit(word: &str) -> bool {
    UNITS.iter().any(|(spellings, _)| spellings.contains(&word))
}

fn split_while(text: &str, wanted: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !wanted(c)).unwrap_or(text.len()))
}
