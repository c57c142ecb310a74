//! The statements of the current activity syntax.

use super::boxes::{self, Written};
use crate::uml::readers::plantuml::Result;
use crate::uml::readers::plantuml::cursor::Cursor;
use crate::uml::readers::plantuml::lines::Line;
use crate::uml::readers::plantuml::markup::plain;
use crate::uml::readers::plantuml::syntax::{self, after_colour, is_any};
use crate::uml::words::{after_words, one_line};

/// The most lines that a statement with brackets may span.
const BRACKET_LINES: usize = 50;

/// Texts are plain, and empty where they are left out.
pub(super) enum Statement {
    Start,
    Stop,
    End,
    Detach,
    Break,
    Box(Written),
    Arrow(String),
    Lane {
        key: String,
        title: String,
    },
    Group {
        partition: Option<String>,
    },
    EndGroup,
    Label(String),
    Goto(String),
    Connector(String),
    If(Test),
    /// `before` is the label of the branch that leads to the test.
    ElseIf {
        before: String,
        test: Test,
    },
    Else(String),
    EndIf,
    Switch(String),
    Case(String),
    EndSwitch,
    While(Test),
    EndWhile(String),
    Repeat(Option<Written>),
    RepeatWhile {
        test: Test,
        /// The text on the arrow back to `repeat`.
        back: String,
        exit: String,
    },
    Backward {
        written: Written,
        /// The texts on the arrows before and after it.
        arrows: [String; 2],
    },
    Fork,
    ForkAgain,
    EndFork {
        specification: String,
    },
    EndMerge,
    Split,
    SplitAgain,
    EndSplit,
}

/// A question, and the label of the branch that it leads into.
pub(super) struct Test {
    pub question: String,
    pub answer: String,
}

/// Whether only an activity diagram in this syntax has this line.
pub(in crate::uml::readers::plantuml) fn is_telling(text: &str) -> bool {
    let text = after_colour(text);
    // A use case diagram writes an actor as `:Name:`.
    let is_actor = |rest: &str| {
        let after = rest.split_once(':').map(|(_, after)| after.trim_start());
        !text.ends_with(';')
            && after.is_some_and(|after| {
                after.is_empty()
                    || after.starts_with("<<")
                    || after_words(after, "as").is_some()
                    || syntax::arrow(after).is_some()
            })
    };
    let is_test = |word| after_words(text, word).is_some_and(|rest| rest.starts_with('('));
    box_start(text).is_some_and(|(_, rest)| !is_actor(rest))
        || is_any(text, &["start", "stop", "fork", "split", "repeat"])
        || ["if", "while", "switch"].into_iter().any(is_test)
}

pub(super) fn parse(line: &Line, cursor: &mut Cursor) -> Result<Statement> {
    let mut text = after_colour(&line.text);
    // A colour has a colon after it, before a keyword as before an action's text.
    if line.text.starts_with('#')
        && let Some(rest) = text.strip_prefix(':')
        && !rest.ends_with(';')
        && (rest.starts_with('(') && rest.ends_with(')') || is_telling(rest) || is_bracketed(rest))
    {
        text = rest;
    }
    if let Some((stereotypes, first)) = box_start(text) {
        let mut written = boxes::read(first, line, cursor)?;
        written.text.push_str(stereotypes);
        return Ok(Statement::Box(written));
    }
    if let Some(statement) = keyword(text).or_else(|| named(text)) {
        return Ok(statement);
    }
    if let Some((_, first)) =
        after_words(text, "repeat").and_then(|rest| box_start(after_colour(rest)))
    {
        return Ok(Statement::Repeat(Some(boxes::read(first, line, cursor)?)));
    }
    if let Some((first, arrows)) = backward_start(text) {
        let written = boxes::read(first, line, cursor)?;
        return Ok(Statement::Backward { written, arrows });
    }
    if let Some(first) = arrow_start(text) {
        return arrow_text(first, line, cursor).map(Statement::Arrow);
    }
    if let Some(item) = text.strip_prefix("* ").or_else(|| text.strip_prefix("- ")) {
        return Ok(Statement::Box(Written {
            text: item.to_owned(),
            shape: ';',
        }));
    }
    bracketed(text, line, cursor)
}

/// Splits `(before) backward :text; (after)` into what follows the colon and the arrows' texts.
fn backward_start(text: &str) -> Option<(&str, [String; 2])> {
    let label = |text: &str| plain(arrow_start(text).unwrap_or(text));
    let labelled = text.strip_prefix('(').and_then(|rest| {
        let mut splits = rest
            .match_indices(')')
            .map(|(at, _)| (&rest[..at], rest[at + 1..].trim_start()));
        splits.find(|(_, rest)| after_words(rest, "backward").is_some())
    });
    let (before, text) = labelled.unwrap_or(("", text));
    let (_, first) = box_start(after_colour(after_words(text, "backward")?))?;
    let labelled = first.strip_suffix(')').and_then(|rest| {
        let at = rest.rfind(';')?;
        Some(rest.split_at(at + rest[at..].find('(')?))
    });
    let (first, after) = labelled.map_or((first, ""), |(first, after)| {
        (first.trim_end(), &after[1..])
    });
    Some((first, [label(before), label(after)]))
}

fn arrow_start(text: &str) -> Option<&str> {
    let (arrow, first) = syntax::arrow(text)?;
    (arrow.heads == ("", ">")).then_some(first)
}

fn arrow_text(first: &str, line: &Line, cursor: &mut Cursor) -> Result<String> {
    let mut text = first.to_owned();
    while !text.is_empty() && !text.ends_with(';') {
        text.extend(["\n", &boxes::continuation(line, cursor)?.text]);
    }
    Ok(plain(text.trim_end_matches(';')))
}

/// Takes the next line and its text, if it is an arrow.
pub(super) fn arrow_ahead<'a>(cursor: &mut Cursor<'a>) -> Result<Option<(&'a Line, String)>> {
    let ahead = cursor
        .peek()
        .and_then(|line| Some((line, arrow_start(&line.text)?)));
    let Some((line, first)) = ahead else {
        return Ok(None);
    };
    cursor.raw();
    Ok(Some((line, arrow_text(first, line, cursor)?)))
}

/// Splits `<<stereotype>> :text` at the colon.
fn box_start(text: &str) -> Option<(&str, &str)> {
    let (before, first) = text.split_once(':')?;
    let before = before.trim();
    (before.is_empty() || before.starts_with("<<") && before.ends_with(">>"))
        .then_some((before, first))
}

/// A statement that is only keywords.
fn keyword(text: &str) -> Option<Statement> {
    let text = text
        .split(" #")
        .next()
        .unwrap_or(text)
        .split("<<")
        .next()
        .unwrap_or(text);
    let words: String = text.trim_end_matches(';').split_whitespace().collect();
    Some(match words.to_lowercase().as_str() {
        "start" => Statement::Start,
        "stop" => Statement::Stop,
        "end" => Statement::End,
        "detach" | "kill" => Statement::Detach,
        "break" => Statement::Break,
        "endif" => Statement::EndIf,
        "endswitch" => Statement::EndSwitch,
        "repeat" => Statement::Repeat(None),
        "fork" => Statement::Fork,
        "forkagain" => Statement::ForkAgain,
        "endmerge" => Statement::EndMerge,
        "split" => Statement::Split,
        "splitagain" => Statement::SplitAgain,
        "endsplit" | "splitend" => Statement::EndSplit,
        "}" | "endgroup" | "groupend" => Statement::EndGroup,
        _ => return None,
    })
}

/// A statement that has a name after its keyword.
fn named(text: &str) -> Option<Statement> {
    let after = |words| after_words(text, words).map(|rest| rest.trim_end_matches(';').trim());
    if let Some(lane) = text.strip_prefix('|') {
        let lane = if lane.starts_with('#') {
            lane.split_once('|')?.1
        } else {
            lane
        };
        let (key, title) = lane.split_once('|')?;
        let [key, title] = [key, title].map(|text| one_line(&plain(text)));
        Some(Statement::Lane { key, title })
    } else if let Some(lane) = after("swimlane").map(after_colour) {
        let (key, title) = lane.split_once(" as ").unwrap_or((lane, ""));
        let [key, title] = [key, title].map(|text| one_line(&plain(text)));
        Some(Statement::Lane { key, title })
    } else if let Some(rest) = after("partition") {
        Some(Statement::Group {
            partition: Some(syntax::group_name(rest)),
        })
    } else if ["group", "package", "rectangle", "card"]
        .into_iter()
        .any(|word| after(word).is_some())
    {
        Some(Statement::Group { partition: None })
    } else if let Some(rest) = after("end fork").or_else(|| after("fork end")) {
        Some(Statement::EndFork {
            specification: one_line(rest.trim_matches(['{', '}'])),
        })
    } else if let Some(name) = after("label") {
        Some(Statement::Label(name.to_owned()))
    } else if let Some(name) = after("goto") {
        Some(Statement::Goto(name.to_owned()))
    } else {
        let name = text.strip_prefix('(')?.strip_suffix(')')?;
        (name.chars().count() == 1).then(|| Statement::Connector(name.to_owned()))
    }
}

/// A statement of keywords and texts in brackets, such as `if (a) then (b)`.
fn bracketed(text: &str, line: &Line, cursor: &mut Cursor) -> Result<Statement> {
    let mut text = text.to_owned();
    for _ in 0..BRACKET_LINES {
        if let Some((pattern, texts)) = pattern(&text) {
            let message =
                "this is not a statement of an activity diagram; an action is written `:text;`";
            return from_pattern(&pattern, texts).ok_or_else(|| cursor.error(line, message));
        }
        let Some(next) = cursor.raw() else { break };
        text.extend(["\n", &next.text]);
    }
    Err(cursor.unclosed(line, ")"))
}

/// Whether a line is a whole statement of keywords and texts in brackets.
fn is_bracketed(text: &str) -> bool {
    text.contains('(')
        && pattern(text).is_some_and(|(pattern, texts)| from_pattern(&pattern, texts).is_some())
}

/// The keywords without spaces and with `()` for each text, and those texts. `when` or an arrow
/// makes a text of the rest of the line. `None` if a bracket is still open.
fn pattern(text: &str) -> Option<(String, Vec<String>)> {
    let (mut pattern, mut texts) = (String::new(), Vec::new());
    let mut rest = text.trim_end_matches(';');
    // No statement has more texts, so whatever follows them fails to match.
    while texts.len() <= 3 {
        if let Some((words, text)) = last_text(rest) {
            pattern.push_str(words);
            texts.push(plain(text));
            return Some((pattern.to_lowercase(), texts));
        }
        let Some((words, inside)) = rest.split_once('(') else {
            break;
        };
        let end = closing_bracket(inside)?;
        pattern.extend(words.split_whitespace().chain(["()"]));
        texts.push(plain(&inside[..end]));
        rest = &inside[end + 1..];
    }
    pattern.extend(rest.split("<<").next().unwrap_or(rest).split_whitespace());
    Some((pattern.to_lowercase(), texts))
}

/// Splits `then when yes`, `else when no` or `-> again` into its part of a pattern, and its text.
fn last_text(rest: &str) -> Option<(&'static str, &str)> {
    let rest = rest.trim_start();
    let when = |word| after_words(after_words(rest, word)?, "when");
    (when("then").map(|text| ("then()", text)))
        .or_else(|| Some(("else()", when("else")?)))
        .or_else(|| Some(("->", arrow_start(rest)?)))
}

/// Brackets within a text need not pair up: `if (a) or (b) then` asks `a) or (b`.
fn closing_bracket(text: &str) -> Option<usize> {
    let mut depth = 1;
    let mut first = None;
    for (at, bracket) in text.match_indices(['(', ')']) {
        depth += if bracket == "(" { 1 } else { -1 };
        if depth <= 0 {
            let rest = text[at + 1..].trim_start();
            let keywords = ["then", "is", "not", "equals", "else if", "if"];
            if rest.is_empty()
                || keywords
                    .iter()
                    .any(|word| after_words(rest, word).is_some())
            {
                return Some(at);
            }
            first = first.or(Some(at));
        }
    }
    first
}

fn from_pattern(pattern: &str, mut texts: Vec<String>) -> Option<Statement> {
    let (pattern, back) = match pattern.strip_suffix("->") {
        Some(pattern) if pattern.starts_with("repeatwhile") => (pattern, texts.pop()?),
        _ => (pattern, String::new()),
    };
    let mut texts = texts.into_iter();
    let mut next = || texts.next().unwrap_or_default();
    let is_test = |rest: &str| {
        matches!(
            rest,
            "()" | "()then" | "()then()" | "()is()then" | "()equals()then" | "()is()"
        )
    };
    let follows = |start: &str| pattern.strip_prefix(start).is_some_and(is_test);
    let before = match follows("()elseif") || follows("else()if") {
        true => Some(next()),
        false => follows("elseif").then(String::new),
    };
    let first = next();
    let mut test = |question: &str| Test {
        question: one_line(question),
        answer: next(),
    };
    if let Some(before) = before {
        return Some(Statement::ElseIf {
            before,
            test: test(&first),
        });
    }
    Some(match pattern {
        _ if follows("if") => Statement::If(test(&first)),
        "else" | "else()" => Statement::Else(first),
        "switch()" => Statement::Switch(one_line(&first)),
        "case()" => Statement::Case(first),
        "while()" | "while()is()" | "while()equals()" => Statement::While(test(&first)),
        "endwhile" | "endwhile()" | "whileend" | "whileend()" => Statement::EndWhile(first),
        "repeatwhile"
        | "repeatwhile()"
        | "repeatwhile()is()"
        | "repeatwhile()equals()"
        | "repeatwhile()is()not()" => Statement::RepeatWhile {
            test: test(&first),
            back,
            exit: next(),
        },
        "repeatwhile()not()" => {
            let mut test = test(&first);
            let exit = std::mem::take(&mut test.answer);
            Statement::RepeatWhile { test, back, exit }
        }
        _ => return None,
    })
}
