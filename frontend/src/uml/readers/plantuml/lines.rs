//! Cuts a file into diagrams, and those into lines without comments or preprocessor directives.

use std::ops::Range;

use hashbrown::HashSet;
use tazo_checker::limits::poll;

use super::Result;
use crate::input::source::Source;
use crate::uml::limits::PLANTUML_LINES;
use crate::uml::words::{after_prefix, is_word_char, non_empty};
use crate::{Diagnostic, DiagnosticKind};

pub(super) const OTHER_DIAGRAM: &str =
    "this is not an activity, state or class diagram, so it is skipped";

/// A trimmed line.
#[derive(Clone)]
pub(super) struct Line {
    pub text: String,
    pub number: u32,
    range: Range<usize>,
}

/// What stands between `@startuml` and `@enduml`.
pub(super) struct Block {
    pub start: Line,
    pub name: Option<String>,
    pub lines: Vec<Line>,
}

impl Line {
    pub fn diagnostic(
        &self,
        source: &Source,
        kind: DiagnosticKind,
        message: impl Into<String>,
    ) -> Diagnostic {
        source.diagnostic(kind, self.range.clone(), message)
    }
}

/// What follows `@start` on a line that opens a diagram.
pub(super) fn opening(line: &str) -> Option<&str> {
    // Files that were joined keep a byte order mark before each part.
    after_prefix(line.trim_start_matches('\u{feff}'), "@start")
}

/// The lines that are not blank.
fn lines(text: &str) -> impl Iterator<Item = Line> {
    let (mut offset, mut number) = (0, 1);
    text.split_inclusive(['\n', '\r']).filter_map(move |raw| {
        let start = offset + raw.len() - raw.trim_start().len();
        let line = (!raw.trim().is_empty()).then(|| Line {
            text: raw.trim().to_owned(),
            number,
            range: start..start + raw.trim().len(),
        });
        offset += raw.len();
        number += u32::from(!(raw.ends_with('\r') && text[offset..].starts_with('\n')));
        line
    })
}

pub(super) fn blocks(source: &Source, warnings: &mut Vec<Diagnostic>) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    let mut open: Option<Block> = None;
    let mut any = false;
    for (count, line) in lines(source.text()).enumerate() {
        poll();
        if count >= PLANTUML_LINES.max {
            let message = PLANTUML_LINES.exceeded();
            return Err(line.diagnostic(source, DiagnosticKind::Limit, message));
        }
        if let Some(rest) = opening(&line.text) {
            any = true;
            if open.is_some() {
                break;
            }
            let Some(name) = after_prefix(rest, "uml") else {
                warnings.push(line.diagnostic(source, DiagnosticKind::Warning, OTHER_DIAGRAM));
                continue;
            };
            let name = name.trim();
            let id = name
                .strip_prefix("(id=")
                .and_then(|id| id.strip_suffix(')'));
            let name = non_empty(id.unwrap_or(name).trim_matches('"').to_owned());
            open = Some(Block {
                start: line,
                name,
                lines: Vec::new(),
            });
        } else if after_prefix(&line.text, "@enduml").is_some() {
            let Some(mut block) = open.take() else {
                let message = "this `@enduml` has no `@startuml`";
                return Err(line.diagnostic(source, DiagnosticKind::Syntax, message));
            };
            block.lines =
                without_directives(source, without_comments(source, block.lines)?, warnings)?;
            blocks.push(block);
        } else if let Some(block) = &mut open {
            block.lines.push(line);
        }
    }
    if let Some(block) = open {
        let message = "this `@startuml` has no `@enduml`";
        return Err(block
            .start
            .diagnostic(source, DiagnosticKind::Syntax, message));
    }
    if !any {
        let message = "this is neither PlantUML, which starts at `@startuml`, nor XMI, nor a file \
                       of draw.io, StarUML or Astah";
        return Err(Diagnostic::in_file(
            DiagnosticKind::Syntax,
            source.name(),
            message,
        ));
    }
    Ok(blocks)
}

/// Drops comments, and joins a line that ends in a backslash to the next.
fn without_comments(source: &Source, lines: Vec<Line>) -> Result<Vec<Line>> {
    let mut kept: Vec<Line> = Vec::new();
    let mut open_comment: Option<Line> = None;
    for mut line in lines {
        let mut text = line.text.as_str();
        loop {
            if open_comment.is_some() {
                let Some((_, rest)) = text.split_once("'/") else {
                    text = "";
                    break;
                };
                (open_comment, text) = (None, rest.trim_start());
            }
            let Some(rest) = text.strip_prefix("/'") else {
                break;
            };
            let (number, range) = (line.number, line.range.clone());
            (open_comment, text) = (
                Some(Line {
                    text: String::new(),
                    number,
                    range,
                }),
                rest,
            );
        }
        if let Some((before, _)) = text
            .strip_suffix("'/")
            .and_then(|text| text.rsplit_once("/'"))
        {
            text = before.trim_end();
        }
        if text.is_empty() || text.starts_with('\'') {
            continue;
        }
        match kept.last_mut() {
            Some(last) if last.text.ends_with('\\') && !last.text.ends_with("\\\\") => {
                last.text.pop();
                last.text.push_str(text);
            }
            _ => {
                line.text = text.to_owned();
                kept.push(line);
            }
        }
    }
    match open_comment {
        Some(line) => {
            let message = "this comment has no closing `'/`";
            Err(line.diagnostic(source, DiagnosticKind::Syntax, message))
        }
        None => Ok(kept),
    }
}

/// Drops the preprocessor's lines. Most only set colours; any that may do more is reported.
fn without_directives(
    source: &Source,
    lines: Vec<Line>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Line>> {
    let is_name_char = |c| is_word_char(c) || c == '$';
    let mut kept = Vec::new();
    let mut macros = HashSet::new();
    let mut definition: Option<Line> = None;
    let mut conditions = 0_usize;
    for line in lines {
        let directive = line.text.strip_prefix('!').unwrap_or_default();
        let mut words = directive
            .split(|c| !is_name_char(c))
            .filter(|word| !word.is_empty());
        let first = words.find(|word| !matches!(*word, "unquoted" | "final" | "global" | "local"));
        let first = first.unwrap_or_default();
        let mut warn =
            |message| warnings.push(line.diagnostic(source, DiagnosticKind::Warning, message));
        if definition.is_some() {
            if matches!(
                first,
                "end" | "endprocedure" | "endfunction" | "enddefinelong"
            ) {
                definition = None;
            }
            continue;
        }
        match first {
            "define" => macros.extend(words.next().map(str::to_owned)),
            "procedure" | "function" | "definelong" => {
                macros.extend(words.next().map(str::to_owned));
                if !directive.contains("return") {
                    definition = Some(line);
                }
            }
            "if" | "ifdef" | "ifndef" | "while" | "foreach" => conditions += 1,
            "endif" | "endwhile" | "endfor" => conditions = conditions.saturating_sub(1),
            "else" | "elseif" | "theme" | "pragma" | "undef" | "log" | "assert" | "option"
            | "startsub" | "endsub" => {}
            _ if first.starts_with("include") || first == "import" => {
                warn(
                    "included files are not read; if this one holds diagrams, name it as an input"
                        .to_owned(),
                );
            }
            _ if first.starts_with('$') => macros.extend([first.to_owned()]),
            _ if after_prefix(&line.text, "skinparam").is_some() => kept.push(line),
            _ if conditions > 0 => {
                let message = "the preprocessor's conditions and loops are not supported; expand them with `plantuml -preproc`";
                return Err(line.diagnostic(source, DiagnosticKind::Unsupported, message));
            }
            _ => {
                if let Some(name) = line
                    .text
                    .split(|c| !is_name_char(c))
                    .find(|word| macros.remove(*word))
                {
                    warn(format!(
                        "the macro `{name}` is not expanded; `plantuml -preproc` expands it"
                    ));
                }
                kept.push(line);
            }
        }
    }
    match definition {
        Some(line) => {
            Err(line.diagnostic(source, DiagnosticKind::Syntax, "this definition has no end"))
        }
        None => Ok(kept),
    }
}
