//! An XML file as a tree of elements whose text remembers where it came from.

use std::ops::Range;

use crate::input::error::{Cause, Result};
use crate::input::limits::{self, Limit};
use crate::input::sites::{FragmentId, Sites};
use crate::input::xml::{self, Content};
use crate::{DiagnosticKind, Point};

#[derive(Debug, Default)]
pub(super) struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    /// The start tag.
    pub tag: Range<usize>,
    /// The text before the first child, with references resolved.
    pub text: String,
    /// Where each stretch of the text lies in the file; see
    /// [`Fragment::anchors`](crate::input::sites::Fragment::anchors).
    pub anchors: Vec<(u32, u32)>,
    pub children: Vec<Element>,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|(key, _)| key == name);
        found.map(|(_, value)| value.as_str())
    }

    /// A label's kind, or else the element's name.
    pub fn kind(&self) -> &str {
        let kind = self.attribute("kind").filter(|_| self.name == "label");
        kind.unwrap_or(&self.name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// The element's `x` and `y`. Some generators write fractions.
    pub fn point(&self) -> Option<Point> {
        let coordinate = |name| Some(self.attribute(name)?.trim().parse::<f64>().ok()? as i32);
        Some(Point {
            x: coordinate("x")?,
            y: coordinate("y")?,
        })
    }

    fn append(&mut self, text: &str, from: usize) {
        if self.children.is_empty() {
            self.anchors.push((self.text.len() as u32, from as u32));
            self.text.push_str(text);
        }
    }
}

/// Builds the tree, up to the first step that is past a limit.
struct Builder {
    /// The elements that are open, under one that stands for the document.
    open: Vec<Element>,
    elements: usize,
    escapes: usize,
    excess: Option<(Limit, Range<usize>)>,
}

impl Builder {
    fn step(&mut self, step: Content, range: Range<usize>) {
        self.elements += usize::from(matches!(step, Content::Open(..)));
        self.escapes += usize::from(matches!(step, Content::Escaped(_)));
        let counts = [
            (limits::UPPAAL_ELEMENTS, self.elements),
            (limits::TOKENS, self.escapes),
        ];
        if let Some(&(limit, _)) = counts.iter().find(|(limit, count)| *count > limit.max) {
            self.excess.get_or_insert((limit, range));
            return;
        }
        match (step, &mut self.open[..]) {
            (Content::Open(name, attributes), _) => {
                let owned = attributes
                    .iter()
                    .map(|(key, value)| (key.to_string(), value.to_string()));
                self.open.push(Element {
                    name: name.to_owned(),
                    attributes: owned.collect(),
                    anchors: vec![(0, range.end as u32)],
                    tag: range,
                    ..Element::default()
                });
            }
            (Content::Text(text) | Content::Escaped(text), [.., element]) => {
                element.append(text, range.start)
            }
            (Content::Close, [.., parent, closed]) => {
                // The end of the text needs an anchor too, in case it is an escape.
                closed.append("", range.start);
                parent.children.push(std::mem::take(closed));
                self.open.pop();
            }
            _ => {}
        }
    }
}

/// The root element of a file that is one fragment.
pub(super) fn read(sites: &mut Sites, file: FragmentId) -> Result<Element> {
    let mut builder = Builder {
        open: vec![Element::default()],
        elements: 0,
        escapes: 0,
        excess: None,
    };
    let walked = xml::walk(&sites.fragment(file).text, |step, range| {
        builder.step(step, range)
    });
    if let Some((limit, range)) = builder.excess {
        return Err(Cause::Limit.at(sites.add(file, range), limit.exceeded()));
    }
    if let Err(refusal) = walked {
        let cause = if refusal.kind == DiagnosticKind::Limit {
            Cause::Limit
        } else {
            Cause::Syntax
        };
        return Err(cause.at(sites.add(file, refusal.range), refusal.message));
    }
    let root = builder.open[0].children.pop().unwrap_or_default();
    if root.name != "nta" && root.name != "project" {
        let message = format!(
            "a UPPAAL model is an `<nta>` element, not `<{}>`",
            root.name
        );
        return Err(Cause::Syntax.at(sites.add(file, root.tag), message));
    }
    Ok(root)
}
