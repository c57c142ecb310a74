//! The plain text of a cell's label.

use super::cell::Cell;
use crate::uml::words::tidy_lines;

/// The elements of HTML that start a line.
const BLOCKS: &[&str] = &[
    "br",
    "div",
    "p",
    "li",
    "tr",
    "hr",
    "pre",
    "blockquote",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
];

/// The lines of a label, with `\n` between them.
pub(super) fn text(cell: &Cell) -> String {
    // draw.io also treats a label that wraps as HTML, but escapes it first.
    match cell.style.is("html", "1") {
        true => without_html(&cell.value),
        false => tidy_lines(&cell.value),
    }
}

pub(super) fn without_html(html: &str) -> String {
    let mut text = String::new();
    let mut rest = html;
    // A `<` that no letter follows is text, as in `x < 5`.
    let opens =
        |after: &str| after.starts_with(|c: char| c.is_ascii_alphabetic() || "/!".contains(c));
    while let Some((before, after)) = rest.split_once('<') {
        text.push_str(before);
        rest = after;
        if !opens(after) {
            text.push('<');
            continue;
        }
        let (tag, after) = after.split_at(tag_length(after));
        let mut words = tag
            .trim_start_matches('/')
            .split(|c: char| !c.is_ascii_alphanumeric());
        let name = words.next().unwrap_or_default().to_ascii_lowercase();
        if BLOCKS.contains(&name.as_str()) {
            text.push('\n');
        } else if name == "td" {
            text.push(' ');
        }
        rest = after;
    }
    text.push_str(rest);
    let text = html_escape::decode_html_entities(&text);
    tidy_lines(&text.replace(['\u{200b}', '\u{feff}'], ""))
}

/// How many bytes a tag has after its `<`. A quoted attribute may hold a `>`.
fn tag_length(tag: &str) -> usize {
    let mut is_quoted = false;
    let end = tag.find(|c| {
        is_quoted ^= c == '"';
        c == '>' && !is_quoted
    });
    end.map_or(tag.len(), |at| at + 1)
}
