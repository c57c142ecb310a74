//! Walks an XML text, checking that it is well formed and within the limits.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use quick_xml::escape::{EscapeError, resolve_xml_entity};
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use tazo_checker::limits::poll;

use crate::DiagnosticKind;
use crate::input::limits;

/// One piece of a document.
pub(crate) enum Content<'a> {
    /// A start tag's name and attributes.
    Open(&'a str, &'a [(&'a str, Cow<'a, str>)]),
    /// A stretch of text, as it stands in the file.
    Text(&'a str),
    /// What a reference such as `&lt;` stands for.
    Escaped(&'a str),
    Close,
}

/// Why a text is refused, and where.
pub(crate) struct Refusal {
    pub kind: DiagnosticKind,
    pub message: String,
    pub range: Range<usize>,
}

type Fault = (DiagnosticKind, String);

/// Gives each piece within the root element to `visit`, with its byte range.
pub(crate) fn walk(
    text: &str,
    mut visit: impl FnMut(Content, Range<usize>),
) -> Result<(), Refusal> {
    let refuse = |(kind, message), range| Refusal {
        kind,
        message,
        range,
    };
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut open: Vec<Range<usize>> = Vec::new();
    let mut count = 0;
    loop {
        poll();
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let range = start..reader.buffer_position() as usize;
        let here = |fault| refuse(fault, start..start);
        match event.map_err(|error| here(malformed(error)))? {
            Event::Eof => break,
            Event::Start(_) if count > 0 && open.is_empty() => {
                return Err(refuse(malformed("this is a second root element"), range));
            }
            Event::Start(tag) => {
                count += 1;
                open.push(range.clone());
                for (limit, count) in [(limits::XML_ELEMENTS, count), (limits::NESTING, open.len())]
                {
                    if count > limit.max {
                        return Err(here((DiagnosticKind::Limit, limit.exceeded())));
                    }
                }
                visit(
                    Content::Open(tag.name().as_ref(), &attributes(&tag).map_err(here)?),
                    range,
                );
            }
            // The reader has matched it with a start tag.
            Event::End(_) => {
                open.pop();
                visit(Content::Close, range);
            }
            _ if open.is_empty() => {}
            Event::Text(text) => visit(Content::Text(&text), range),
            Event::CData(text) => visit(Content::Text(&text), start + "<![CDATA[".len()..range.end),
            Event::GeneralRef(reference) => {
                visit(Content::Escaped(&resolve(&reference).map_err(here)?), range)
            }
            _ => {}
        }
    }
    match open.pop() {
        Some(tag) => {
            let name = text[tag.clone()]
                .split([' ', '\t', '\r', '\n', '>'])
                .next()
                .unwrap_or_default();
            Err(refuse(malformed(format!("`{name}>` is never closed")), tag))
        }
        None if count == 0 => Err(refuse(malformed("there is no element"), 0..0)),
        None => Ok(()),
    }
}

/// The name of the first element, if the text is well formed up to there.
#[cfg(feature = "uml")]
pub(crate) fn root(text: &str) -> Option<String> {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                return Some(tag.name().into_inner().to_owned());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

fn attributes<'a>(tag: &'a BytesStart) -> Result<Vec<(&'a str, Cow<'a, str>)>, Fault> {
    let mut attributes = Vec::new();
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(malformed)?;
        if attributes.len() >= limits::XML_ATTRIBUTES.max {
            return Err((DiagnosticKind::Limit, limits::XML_ATTRIBUTES.exceeded()));
        }
        let value =
            attribute
                .normalized_value(XmlVersion::default())
                .map_err(|error| match error {
                    quick_xml::Error::Escape(EscapeError::UnrecognizedEntity(_, name)) => {
                        unknown_entity(&name)
                    }
                    error => malformed(error),
                })?;
        attributes.push((attribute.key.into_inner(), value));
    }
    Ok(attributes)
}

fn malformed(error: impl Display) -> Fault {
    (
        DiagnosticKind::Syntax,
        format!("this is not well-formed XML: {error}"),
    )
}

fn resolve(reference: &BytesRef) -> Result<String, Fault> {
    if let Some(character) = reference.resolve_char_ref().map_err(malformed)? {
        return Ok(character.to_string());
    }
    let text = resolve_xml_entity(reference).ok_or_else(|| unknown_entity(reference))?;
    Ok(text.to_owned())
}

/// Entities that a DOCTYPE declares are never expanded or fetched.
fn unknown_entity(name: &str) -> Fault {
    if name.contains(|c: char| !c.is_alphanumeric() && !"_-.:".contains(c)) {
        return malformed("write `&` as `&amp;`");
    }
    let limit = limits::XML_ENTITIES.exceeded();
    (
        DiagnosticKind::Limit,
        format!("`&{name};` is not expanded: {limit}"),
    )
}
