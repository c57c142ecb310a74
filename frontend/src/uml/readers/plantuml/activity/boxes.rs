//! The boxes of an activity diagram: `:text;`, whose last character gives its shape.

use crate::uml::readers::plantuml::Result;
use crate::uml::readers::plantuml::cursor::Cursor;
use crate::uml::readers::plantuml::lines::Line;
use crate::uml::readers::plantuml::markup::{is_tag, plain};
use crate::uml::readers::plantuml::syntax::is_any;
use crate::uml::words::{DATA_STORE, object, one_line, take_stereotypes, time_event};
use crate::uml::{Node, NodeKind, Origin, Stereotypes};

/// A box as written, with its stereotypes in its text.
pub(super) struct Written {
    pub text: String,
    pub shape: char,
}

/// Reads on from the text after the colon to the line that ends the box.
pub(super) fn read(first: &str, line: &Line, cursor: &mut Cursor) -> Result<Written> {
    let mut text = String::new();
    let mut current = first;
    loop {
        if let Some((body, shape, stereotypes)) = ending(current) {
            text.extend([body, " ", stereotypes]);
            return Ok(Written { text, shape });
        }
        text.extend([current, "\n"]);
        current = &continuation(line, cursor)?.text;
    }
}

/// The next line of a text that has not ended. A forgotten `;` swallows statements, in PlantUML
/// too.
pub(super) fn continuation<'a>(start: &Line, cursor: &mut Cursor<'a>) -> Result<&'a Line> {
    let next = cursor.raw().ok_or_else(|| cursor.unclosed(start, ";"))?;
    if next.text.starts_with(':') || is_any(&next.text, &["stop", "else", "end if", "end while"]) {
        let message = format!(
            "this is read as part of the text on line {}, which has no closing `;`",
            start.number
        );
        cursor.warn(next, message);
    }
    Ok(next)
}

/// Splits a line that ends a box into its text, its shape and the stereotypes after that.
fn ending(line: &str) -> Option<(&str, char, &str)> {
    let line = without_link(line);
    let mut head = line;
    while let Some((before, _)) = head
        .strip_suffix(">>")
        .and_then(|head| head.rsplit_once("<<"))
    {
        head = before.trim_end();
    }
    // `:Coin <<ObservableIO>>>` ends in a shape, after a stereotype.
    let head = if line.ends_with(">>>") { line } else { head };
    let shape = head.chars().next_back()?;
    let body = &head[..head.len() - shape.len_utf8()];
    let ends = match shape {
        ';' => true,
        ']' | '}' if closes_bracket(body, shape) => false,
        '<' | '/' | '}' => {
            !body.ends_with(['/', '|', '<', '}', ']'])
                && (!body.ends_with('>') || body.ends_with(">>"))
        }
        ']' => !(body.ends_with(['/', '|', '}']) || body.ends_with(']') && body.contains("[[")),
        '>' => !body
            .rsplit_once('<')
            .is_some_and(|(_, inside)| !inside.contains('>') && is_tag(inside)),
        // A row of a table has more bars.
        '|' => !body.contains('|'),
        '\\' => return Some((body.strip_suffix('\\')?, shape, &line[head.len()..])),
        _ => false,
    };
    ends.then_some((body, shape, &line[head.len()..]))
}

/// A line without the `[[link]]` that may follow the end of a box.
fn without_link(line: &str) -> &str {
    let before = line.strip_suffix("]]").and_then(|it| it.rsplit_once("[["));
    let before = before.map(|(before, _)| before.trim_end());
    (before.filter(|it| it.ends_with(';') || it.ends_with(">>"))).unwrap_or(line)
}

/// Whether a bracket after a text closes one in it, as in `list[i]`, and so is no shape.
fn closes_bracket(text: &str, closing: char) -> bool {
    let opening = if closing == ']' { '[' } else { '{' };
    text.matches(opening).count() > text.matches(closing).count()
}

/// The node for a box. `after_action` tells whether a plain action comes just before it.
pub(in crate::uml::readers::plantuml) fn box_node(
    text: &str,
    shape: char,
    after_action: bool,
    origin: Origin,
) -> Node {
    let mut stereotypes = Stereotypes::default();
    let name = one_line(&plain(&take_stereotypes(text, &mut stereotypes)));
    if shape == '|' {
        stereotypes.0.push("procedure".to_owned());
    }
    let has = |names: &[&str]| names.iter().any(|name| stereotypes.has(name));
    // The plain rectangle is also SDL's task: a phrase that no action yields is one.
    let names_object = name.contains(':') || !name.contains(' ') || after_action;
    let (name, kind) = if has(&["timeEvent"]) {
        let kind = time_event(&name);
        (name, kind)
    } else if shape == '<' || has(&["input", "acceptEvent", "trigger"]) {
        let signals = vec![name.clone()];
        (name, NodeKind::Accept { signals })
    } else if shape == '>' || has(&["output", "sendSignal"]) {
        let signal = name.clone();
        (name, NodeKind::Send { signal })
    } else if has(&["object", DATA_STORE, "centralBuffer"])
        || (shape == ']' || has(&["task"])) && names_object
    {
        object(&name)
    } else {
        (name, NodeKind::Action)
    };
    Node {
        stereotypes,
        ..Node::new(kind, name, origin)
    }
}
