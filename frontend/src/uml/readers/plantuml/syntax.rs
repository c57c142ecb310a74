//! Pieces of syntax that several kinds of diagram share: names, colours and arrows.

use super::markup::plain;
use crate::uml::words::{after_prefix, after_words, is_word_char, one_line};

/// Whether a line is just these words.
pub(super) fn is_words(text: &str, words: &str) -> bool {
    after_words(text, words).is_some_and(|rest| matches!(rest, "" | ";"))
}

pub(super) fn is_any(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|words| is_words(text, words))
}

pub(super) fn starts_with_name(text: &str) -> bool {
    text.starts_with(|c| is_word_char(c) || c == '"')
}

/// Splits off a leading name, quoted or not.
pub(super) fn name(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = match text.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => {
            let ends = |&(at, c): &(usize, char)| {
                let qualifies = c == '.' && at > 0 && text[at + 1..].starts_with(is_word_char);
                !is_word_char(c) && !qualifies
            };
            let end = text
                .char_indices()
                .find(ends)
                .map_or(text.len(), |(at, _)| at);
            (end > 0).then(|| text.split_at(end))?
        }
    };
    Some((name, rest.trim_start()))
}

/// `Name`, `"Long name" as Key` or `Key as "Long name"`.
pub(super) struct Declared<'a> {
    /// What later lines call it.
    pub key: &'a str,
    pub name: String,
    pub rest: &'a str,
}

pub(super) fn declared(text: &str) -> Option<Declared<'_>> {
    let (first, rest) = name(text)?;
    let (key, shown, rest) = match after_words(rest, "as") {
        Some(alias) => {
            let (second, rest) = name(alias)?;
            match alias.starts_with('"') {
                true => (first, second, rest),
                false => (second, first, rest),
            }
        }
        None => (first, first, rest),
    };
    let name = one_line(&plain(shown));
    Some(Declared { key, name, rest })
}

/// What follows a leading `#colour`, or the whole text.
pub(super) fn after_colour(text: &str) -> &str {
    match text.strip_prefix('#') {
        Some(colour) => colour
            .trim_start_matches(|c| is_word_char(c) || "#-\\|/".contains(c))
            .trim_start(),
        None => text,
    }
}

/// An arrow such as `-->`, `<|..`, `-left->` or `-[#red,dashed]->`.
pub(super) struct Arrow<'a> {
    /// The marks at its left and right ends.
    pub heads: (&'a str, &'a str),
    /// Whether the arrow only serves the layout.
    pub hidden: bool,
}

/// Splits off a leading arrow.
pub(super) fn arrow(text: &str) -> Option<(Arrow<'_>, &str)> {
    const SHAFT: [char; 3] = ['-', '.', '='];
    const DIRECTIONS: [&str; 11] = [
        "left", "right", "down", "up", "le", "ri", "do", "l", "r", "d", "u",
    ];
    let shaft = text.trim_start_matches(['<', '|', '*', 'o', 'x', '#', '}', '+', '^']);
    let left = &text[..text.len() - shaft.len()];
    let mut rest = shaft.strip_prefix(SHAFT)?.trim_start_matches(SHAFT);
    let mut hidden = false;
    // A style and a direction come in either order, and the shaft goes on after them.
    let goes_on = |rest: &&str| rest.starts_with(['-', '.', '[', '>']);
    for _ in 0..3 {
        if let Some((style, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'))
            && !matches!(style, "*" | "H" | "H*")
        {
            hidden |= style.contains("hidden");
            rest = after;
        } else if let Some(after) = DIRECTIONS
            .iter()
            .find_map(|word| after_prefix(rest, word).filter(goes_on))
        {
            rest = after;
        }
        rest = rest.trim_start_matches(SHAFT);
    }
    let mut after = rest.strip_prefix("|>").or_else(|| rest.strip_prefix('>'));
    after = after.or_else(|| {
        let after = rest.trim_start_matches(['|', '*', 'o', 'x', '#', '{', '+', '^']);
        after.starts_with([' ', '"']).then_some(after)
    });
    let after = after.unwrap_or(rest);
    let heads = (left, &rest[..rest.len() - after.len()]);
    Some((Arrow { heads, hidden }, after.trim_start()))
}

/// `A --> B : label`, in a state or class diagram.
pub(super) struct Link<'a> {
    pub left: &'a str,
    pub arrow: Arrow<'a>,
    pub right: &'a str,
    pub label: &'a str,
}

pub(super) fn link(text: &str) -> Option<Link<'_>> {
    let (left, rest) = link_end(text)?;
    let (arrow, rest) = arrow(after_multiplicity(rest))?;
    let end = link_end(after_multiplicity(rest)).filter(|_| rest.starts_with('"'));
    let (right, rest) = end.or_else(|| link_end(rest))?;
    let (extras, label) = rest.split_once(':').unwrap_or((rest, ""));
    (extras.is_empty() || extras.starts_with(['#', '<'])).then(|| Link {
        left,
        arrow,
        right,
        label: label.trim(),
    })
}

fn after_multiplicity(text: &str) -> &str {
    name(text)
        .filter(|_| text.starts_with('"'))
        .map_or(text, |(_, rest)| rest)
}

/// A name, `[*]`, or a history such as `[H]` or `Running[H*]`.
fn link_end(text: &str) -> Option<(&str, &str)> {
    let named = name(text);
    let rest = named.map_or(text, |(_, rest)| rest);
    if let Some(after) = ["[*]", "[H]", "[H*]"]
        .iter()
        .find_map(|mark| rest.strip_prefix(mark))
    {
        return Some((&text[..text.len() - after.len()], after.trim_start()));
    }
    let member = rest.strip_prefix("::").and_then(name);
    Some((named?.0, member.map_or(rest, |(_, rest)| rest)))
}

/// The name of a `partition Name #colour {`, from what follows the keyword.
pub(super) fn group_name(text: &str) -> String {
    let text = after_colour(text.trim_end_matches('{'));
    let name = match name(text) {
        Some((quoted, _)) if text.starts_with('"') => quoted,
        _ => text.split(" #").next().unwrap_or(text),
    };
    one_line(&plain(name))
}
