//! Walks a diagram's lines, and takes care of the statements that every kind of diagram has.

use std::sync::Arc;

use tazo_checker::limits::poll;

use super::Result;
use super::lines::Line;
use super::markup::plain;
use super::syntax::{arrow, is_any, is_words, link};
use crate::input::limits;
use crate::input::source::Source;
use crate::uml::words::{after_words, non_empty, one_line, tidy_lines};
use crate::uml::{Note, Origin};
use crate::{Diagnostic, DiagnosticKind};

/// Statements of one line that only concern the picture.
const PRESENTATION: &[&str] = &[
    "skin",
    "scale",
    "hide",
    "show",
    "remove",
    "restore",
    "caption",
    "mainframe",
    "newpage",
    "page",
    "left to right direction",
    "top to bottom direction",
    "allowmixing",
    "allow_mixing",
    "set separator",
    "set namespaceSeparator",
    "url",
    "link",
];

pub(super) enum Item<'a> {
    Line(&'a Line),
    /// A note, with what stands between `note` and its text, such as `right of Idle`.
    Note(&'a str, Note),
}

pub(super) struct Cursor<'a> {
    source: &'a Source,
    file: Arc<str>,
    lines: &'a [Line],
    pub title: Option<String>,
    pub warnings: Vec<Diagnostic>,
    /// Whether a line may begin with a name, which may be spelt like a keyword.
    pub has_names: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a Source, lines: &'a [Line]) -> Self {
        Self {
            source,
            file: source.name().into(),
            lines,
            title: None,
            warnings: Vec::new(),
            has_names: true,
        }
    }

    /// The next line, whatever it says.
    pub fn raw(&mut self) -> Option<&'a Line> {
        poll();
        self.lines.split_off_first()
    }

    pub fn peek(&self) -> Option<&'a Line> {
        self.lines.first()
    }

    /// Skips the next line if it is one of these, and tells whether it was.
    pub fn skip_if(&mut self, phrases: &[&str]) -> bool {
        self.peek().is_some_and(|line| is_any(&line.text, phrases)) && self.raw().is_some()
    }

    /// Takes the notes that come next, so that a statement is next.
    pub fn notes(&mut self) -> Result<Vec<Note>> {
        let mut notes = Vec::new();
        loop {
            let ahead = self.lines;
            match self.next()? {
                Some(Item::Note(_, note)) => notes.push(note),
                Some(Item::Line(_)) => {
                    self.lines = &ahead[ahead.len() - self.lines.len() - 1..];
                    return Ok(notes);
                }
                None => return Ok(notes),
            }
        }
    }

    /// The next note, or line that is not about the picture alone.
    pub fn next(&mut self) -> Result<Option<Item<'a>>> {
        while let Some(line) = self.raw() {
            let has_names = self.has_names;
            let statement = |words| {
                after_words(&line.text, words)
                    .filter(|rest| !(has_names && is_about_name(words, rest, line)))
            };
            let placed = |word| {
                let sides = ["left", "right", "center"].into_iter();
                let text = sides
                    .filter_map(|side| after_words(&line.text, side))
                    .next();
                text.map_or_else(|| statement(word), |text| after_words(text, word))
            };
            if let Some(rest) = statement("note").or_else(|| statement("floating note")) {
                return self.note(line, rest).map(Some);
            } else if let Some(rest) = statement("title") {
                let text = match rest.trim_start_matches(':') {
                    "" => self.until(line, "end title")?,
                    text => text.to_owned(),
                };
                self.title = non_empty(one_line(&plain(&text)).trim_matches('"').to_owned());
            } else if let Some(rest) = statement("legend") {
                let places = ["left", "right", "center", "top", "bottom"];
                if rest.split_whitespace().all(|word| places.contains(&word)) {
                    self.until(line, "end legend")?;
                }
            } else if let Some(rest) = placed("header") {
                self.skip_text(line, rest, "end header")?;
            } else if let Some(rest) = placed("footer") {
                self.skip_text(line, rest, "end footer")?;
            } else if is_words(&line.text, "<style>") {
                self.until(line, "</style>")?;
            } else if statement("skinparam")
                .or_else(|| statement("sprite"))
                .is_some()
            {
                self.skip_braces(line)?;
            } else if !PRESENTATION.iter().any(|words| statement(words).is_some()) {
                return Ok(Some(Item::Line(line)));
            }
        }
        Ok(None)
    }

    fn note(&mut self, line: &'a Line, rest: &'a str) -> Result<Item<'a>> {
        // A colon within `Class::member` or a colour's `#back:red` does not start the text.
        let starts_text = |&at: &usize| {
            let (before, after) = (&rest[..at], &rest[at + 1..]);
            let in_colour = ["back", "line", "text"]
                .iter()
                .any(|part| before.ends_with(part))
                && before.contains('#');
            !before.ends_with(':') && !after.starts_with(':') && !in_colour
        };
        let colon = rest
            .match_indices(':')
            .map(|(at, _)| at)
            .take(8)
            .find(starts_text);
        let (head, text) = if let Some((text, head)) = rest
            .strip_prefix('"')
            .and_then(|rest| rest.rsplit_once('"'))
        {
            (head, text.to_owned())
        } else if let Some(at) = colon {
            (&rest[..at], rest[at + 1..].to_owned())
        } else if rest.ends_with('{') {
            (rest.trim_end_matches('{'), self.until(line, "}")?)
        } else {
            (rest, self.until(line, "end note")?)
        };
        let note = Note {
            text: tidy_lines(&plain(&text)),
            origin: self.origin(line),
        };
        Ok(Item::Note(head.trim(), note))
    }

    /// The lines up to the one that ends a block.
    fn until(&mut self, start: &Line, end: &str) -> Result<String> {
        let mut text = String::new();
        while let Some(line) = self.raw() {
            if is_words(&line.text, end) {
                return Ok(text);
            }
            text.extend([&line.text, "\n"]);
        }
        Err(self.unclosed(start, end))
    }

    fn skip_text(&mut self, line: &Line, rest: &str, end: &str) -> Result<()> {
        if rest.is_empty() {
            self.until(line, end)?;
        }
        Ok(())
    }

    /// Skips to where the braces that a line opens are closed.
    pub fn skip_braces(&mut self, start: &Line) -> Result<()> {
        let change = |line: &Line| {
            line.text.matches('{').count() as isize - line.text.matches('}').count() as isize
        };
        let mut depth = change(start);
        if depth == 0 && self.skip_if(&["{"]) {
            depth = 1;
        }
        while depth > 0 {
            depth += change(self.raw().ok_or_else(|| self.unclosed(start, "}"))?);
        }
        Ok(())
    }

    pub fn origin(&self, line: &Line) -> Origin {
        Origin {
            file: self.file.clone(),
            page: None,
            line: line.number,
            id: None,
        }
    }

    pub fn warn(&mut self, line: &Line, message: impl Into<String>) {
        self.warnings
            .push(line.diagnostic(self.source, DiagnosticKind::Warning, message));
    }

    pub fn error(&self, line: &Line, message: impl Into<String>) -> Diagnostic {
        line.diagnostic(self.source, DiagnosticKind::Syntax, message)
    }

    pub fn unclosed(&self, start: &Line, end: &str) -> Diagnostic {
        self.error(start, format!("this is never closed: `{end}` is missing"))
    }

    /// Refuses to open one more block when `depth` are open and that is the most allowed.
    pub fn check_depth(&self, line: &Line, depth: usize) -> Result<()> {
        if depth >= limits::NESTING.max {
            return Err(line.diagnostic(
                self.source,
                DiagnosticKind::Limit,
                limits::NESTING.exceeded(),
            ));
        }
        Ok(())
    }
}

/// A state, class or action may have a keyword for its name, as in `Page --> Done` or `Note :
/// text`.
fn is_about_name(keyword: &str, rest: &str, line: &Line) -> bool {
    rest.starts_with(':') && keyword != "title"
        || arrow(rest).is_some_and(|(arrow, _)| arrow.heads.1 == ">")
        || link(&line.text).is_some()
}
