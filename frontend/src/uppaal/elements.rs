//! An XML file as a tree of elements whose text remembers where it came from.

use std::ops::Range;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::{Cause, Result};
use crate::sites::{FragmentId, Sites};
use crate::{Point, limits};

#[derive(Debug, Default)]
pub(super) struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    /// The start tag.
    pub tag: Range<usize>,
    /// The text before the first child, with references resolved.
    pub text: String,
    /// As in [`Fragment::anchors`](crate::sites::Fragment::anchors).
    pub anchors: Vec<(u32, u32)>,
    pub children: Vec<Element>,
}

/// Why the text is refused.
type Refusal = (Cause, String);

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|(key, _)| key == name);
        found.map(|(_, value)| value.as_str())
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// Its `x` and `y`. Some generators write fractions.
    pub fn point(&self) -> Option<Point> {
        let coordinate = |name| Some(self.attribute(name)?.trim().parse::<f64>().ok()? as i32);
        Some(Point {
            x: coordinate("x")?,
            y: coordinate("y")?,
        })
    }

    fn open(start: &BytesStart, tag: Range<usize>) -> std::result::Result<Self, Refusal> {
        let mut attributes = Vec::new();
        for attribute in start.attributes() {
            let attribute = attribute.map_err(malformed)?;
            let value = attribute.normalized_value(XmlVersion::default());
            let key: &str = attribute.key.as_ref();
            attributes.push((key.to_owned(), value.map_err(malformed)?.into_owned()));
        }
        Ok(Self {
            name: start.name().as_ref().to_owned(),
            attributes,
            anchors: vec![(0, tag.end as u32)],
            tag,
            ..Self::default()
        })
    }

    fn append(&mut self, text: &str, from: usize) {
        if self.children.is_empty() {
            self.anchors.push((self.text.len() as u32, from as u32));
            self.text.push_str(text);
        }
    }
}

fn malformed(error: impl std::fmt::Display) -> Refusal {
    (
        Cause::Syntax,
        format!("this is not well-formed XML: {error}"),
    )
}

/// What a reference stands for. Entities that a DOCTYPE declares are never expanded or fetched.
fn resolve(reference: &BytesRef) -> std::result::Result<String, Refusal> {
    if let Some(character) = reference.resolve_char_ref().map_err(malformed)? {
        return Ok(character.to_string());
    }
    let name: &str = reference;
    if let Some(text) = resolve_xml_entity(name) {
        return Ok(text.to_owned());
    }
    if name.contains(|c: char| !c.is_alphanumeric() && !"_-.:".contains(c)) {
        return Err(malformed("write `&` as `&amp;`"));
    }
    let limit = limits::XML_ENTITIES.exceeded();
    Err((Cause::Limit, format!("`&{name};` is not expanded: {limit}")))
}

/// The elements that are open, under one that stands for the document.
struct Builder {
    open: Vec<Element>,
    count: usize,
}

impl Builder {
    fn innermost(&mut self) -> &mut Element {
        self.open.last_mut().expect("the document stays open")
    }

    fn event(&mut self, event: Event, range: Range<usize>) -> std::result::Result<(), Refusal> {
        match event {
            Event::Start(start) => {
                self.count += 1;
                for (limit, count) in [
                    (limits::XML_ELEMENTS, self.count),
                    (limits::NESTING, self.open.len()),
                ] {
                    if count > limit.max {
                        return Err((Cause::Limit, limit.exceeded()));
                    }
                }
                self.open.push(Element::open(&start, range)?);
            }
            // The reader has matched it with a start tag.
            Event::End(_) => {
                let closed = self.open.pop();
                self.innermost().children.extend(closed);
            }
            Event::Text(text) => self.innermost().append(&text, range.start),
            Event::CData(text) => self
                .innermost()
                .append(&text, range.start + "<![CDATA[".len()),
            Event::GeneralRef(reference) => {
                let element = self.innermost();
                element.append(&resolve(&reference)?, range.start);
                element.append("", range.end);
            }
            _ => {}
        }
        Ok(())
    }
}

/// The root element of a file that is one fragment.
pub(super) fn read(sites: &mut Sites, file: FragmentId) -> Result<Element> {
    let text = sites.fragment(file).text.clone();
    let mut refuse =
        |(cause, message): Refusal, range| Err(cause.at(sites.add(file, range), message));
    let mut reader = Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    let mut builder = Builder {
        open: vec![Element::default()],
        count: 0,
    };
    loop {
        let start = reader.buffer_position() as usize;
        let outcome = match reader.read_event() {
            Ok(Event::Eof) => break,
            Ok(event) => builder.event(event, start..reader.buffer_position() as usize),
            Err(error) => Err(malformed(error)),
        };
        if let Err(refusal) = outcome {
            return refuse(refusal, start..start);
        }
    }
    let last = std::mem::take(builder.innermost());
    if builder.open.len() > 1 {
        return refuse(
            malformed(format!("`<{}>` is never closed", last.name)),
            last.tag,
        );
    }
    let mut roots = last.children.into_iter();
    match (roots.next(), roots.next()) {
        (_, Some(second)) => refuse(malformed("this is a second root element"), second.tag),
        (Some(root), _) if root.name == "nta" || root.name == "project" => Ok(root),
        (Some(root), _) => {
            let message = format!(
                "a UPPAAL model is an `<nta>` element, not `<{}>`",
                root.name
            );
            refuse((Cause::Syntax, message), root.tag)
        }
        (None, _) => refuse(malformed("there is no `<nta>` element"), 0..0),
    }
}
