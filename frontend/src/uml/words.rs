//! UML's textual notation, which every tool lets its users type.

use std::path::Path;

use super::{Edge, NodeKind, Origin, StateId, Stereotypes, Transition};

/// Joins lines and squeezes white space.
pub(super) fn one_line(text: &str) -> String {
    let mut line: String = text
        .split_whitespace()
        .flat_map(|word| [word, " "])
        .collect();
    line.pop();
    line
}

/// Squeezes white space within each line, and drops empty lines.
pub(super) fn tidy_lines(text: &str) -> String {
    let lines = text.split(['\n', '\r']).map(one_line);
    let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    lines.join("\n")
}

pub(super) fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

/// The name of a diagram that has none.
pub(super) fn file_stem(file: &str) -> String {
    let stem = Path::new(file).file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}

/// What follows a prefix, in any case.
pub(super) fn after_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// What follows the given words, in any case. The spaces between them are optional.
pub(super) fn after_words<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    let rest =
        (words.split(' ')).try_fold(text, |rest, word| after_prefix(rest.trim_start(), word))?;
    (!rest.starts_with(is_word_char)).then(|| rest.trim_start())
}

pub(super) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Moves each `<<name>>` and `«name»` from a text into `stereotypes`. French quotes, which have
/// spaces inside, stay.
pub(super) fn take_stereotypes(text: &str, stereotypes: &mut Stereotypes) -> String {
    let mut text = text.to_owned();
    for (open, close) in [("<<", ">>"), ("«", "»")] {
        let mut kept = String::new();
        let mut rest = text.as_str();
        while let Some((before, after)) = rest.split_once(open)
            && let Some((names, after)) = after.split_once(close)
        {
            kept.push_str(before);
            if open == "«" && names.contains(char::is_whitespace) && !names.contains(',') {
                kept.extend([open, names, close]);
            } else {
                stereotypes.0.extend(names.split(',').map(one_line));
            }
            rest = after;
        }
        text = kept + rest;
    }
    text
}

/// The inside of a text that is one pair of square brackets.
fn bracketed(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('[')?.strip_suffix(']')?;
    let closes_early = inside
        .find(']')
        .is_some_and(|at| !inside[..at].contains('['));
    (!closes_early).then(|| inside.trim())
}

/// A guard on one line and without its square brackets.
pub(super) fn bare_guard(text: &str) -> Option<String> {
    let text = one_line(text);
    non_empty(bracketed(&text).unwrap_or(&text).to_owned())
}

/// The stereotype of an object node that keeps what it gets, and gives out copies.
pub(super) const DATA_STORE: &str = "datastore";

/// Whether a text assigns or waits, and so is more than a condition.
pub(super) fn has_effect(text: &str) -> bool {
    let assigns = |(at, _)| {
        !text[..at].ends_with(['=', '<', '>', '!']) && !text[at + 1..].starts_with(['=', '<', '>'])
    };
    text.match_indices('=').any(assigns)
        || text.contains("++")
        || text
            .split_whitespace()
            .any(|word| matches!(word, "after" | "when"))
}

impl Edge {
    /// Takes a guard as users write it.
    pub(super) fn set_guard(&mut self, text: &str) {
        self.guard = bare_guard(&take_stereotypes(text, &mut self.stereotypes));
        let is_else = |guard: &mut String| {
            ["else", "otherwise", "default"]
                .iter()
                .any(|it| guard.eq_ignore_ascii_case(it))
        };
        self.otherwise |= self.guard.take_if(is_else).is_some();
    }

    /// Takes the text beside an edge. On a branch without a guard, that is usually the guard.
    pub(super) fn set_text(&mut self, text: &str, is_branch: bool) {
        let text = tidy_lines(&take_stereotypes(text, &mut self.stereotypes));
        let is_guard = bracketed(&text).is_some() || is_branch && !has_effect(&text);
        if is_guard && self.guard.is_none() {
            self.set_guard(&text);
        } else {
            self.label = non_empty(text);
        }
    }
}

/// Splits `name : Class [state]` into the name and the kind of an object node.
pub(super) fn object(text: &str) -> (String, NodeKind) {
    let (text, state) = match text.strip_suffix(']').and_then(|text| text.split_once('[')) {
        Some((text, state)) => (text, non_empty(one_line(state))),
        None => (text, None),
    };
    let (name, class) = text.split_once(':').unwrap_or((text, ""));
    let class = non_empty(one_line(class));
    let name = non_empty(one_line(name)).or_else(|| class.clone());
    (name.unwrap_or_default(), NodeKind::Object { class, state })
}

/// The kind of an action that waits for `after 5`, `at 12` or plain `5`.
pub(super) fn time_event(text: &str) -> NodeKind {
    let absolute = after_words(text, "at").or_else(|| after_words(text, "when"));
    let when = absolute
        .or_else(|| after_words(text, "after"))
        .unwrap_or(text);
    let inside = when
        .strip_prefix('(')
        .and_then(|when| when.strip_suffix(')'));
    NodeKind::Time {
        relative: absolute.is_none(),
        when: one_line(inside.unwrap_or(when)),
    }
}

/// A transition labelled `trigger, trigger [guard] / effect`.
pub(super) fn transition(
    source: StateId,
    target: StateId,
    label: &str,
    origin: Origin,
) -> Transition {
    let slash = outside_brackets(label, &['/']).next();
    let (head, effect) = slash.map_or((label, ""), |at| (&label[..at], &label[at + 1..]));
    let (events, guard) = head.split_at(head.find('[').unwrap_or(head.len()));
    let mut start = 0;
    let ends = outside_brackets(events, &[',', '\n']).chain([events.len()]);
    let triggers = ends.map(|end| one_line(&events[std::mem::replace(&mut start, end + 1)..end]));
    Transition {
        source,
        target,
        triggers: triggers.filter(|trigger| !trigger.is_empty()).collect(),
        guard: bare_guard(guard),
        effect: non_empty(one_line(effect)),
        origin,
    }
}

/// The offsets of the wanted characters that no bracket encloses.
fn outside_brackets(text: &str, wanted: &[char]) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    text.char_indices().filter_map(move |(at, c)| {
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        (depth == 0 && wanted.contains(&c)).then_some(at)
    })
}
