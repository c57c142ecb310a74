//! An XMI file as a flat list of XML elements, each before its descendants.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;
use tazo_checker::limits::poll;

use super::exporter::Tool;
use super::namespaces::Namespaces;
use crate::Diagnostic;
use crate::input::source::Source;
use crate::input::xml::{self, Content};
use crate::uml::limits::XMI_REREADS;

/// A range of [`Document::strings`].
pub(super) type Span = Range<u32>;

pub(super) struct Entry {
    pub tag: Span,
    pub text: Span,
    /// A range of [`Document::attributes`].
    pub attributes: Range<u32>,
    pub parent: Option<u32>,
    /// The index after its last descendant.
    pub end: u32,
    pub line: u32,
    /// Where the entry's start tag is in the file.
    pub offset: u32,
    /// Whether the element is, or lies in, a tool's own extension. Those repeat the model's
    /// elements.
    pub in_extension: bool,
}

pub(super) struct Document<'a> {
    pub source: &'a Source,
    pub file: Arc<str>,
    pub tool: Tool,
    pub entries: Vec<Entry>,
    pub attributes: Vec<(Span, Span)>,
    strings: String,
    pub ids: HashMap<Box<str>, u32>,
    /// References let a small file name one large element very often. This bounds that work.
    allowance: Cell<usize>,
}

impl<'a> Document<'a> {
    pub fn parse(source: &'a Source) -> Result<Self, Diagnostic> {
        let text: &str = source.text();
        let mut document = Self {
            source,
            file: source.name().into(),
            tool: Tool::Other,
            entries: Vec::new(),
            attributes: Vec::new(),
            strings: String::new(),
            ids: HashMap::new(),
            allowance: Cell::new(text.len().max(1 << 20) * XMI_REREADS.max),
        };
        let (mut open, mut namespaces) = (None, Namespaces::default());
        let visit = |step: Content, range: Range<usize>| match step {
            Content::Open(tag, attributes) => {
                namespaces.open(attributes);
                let attributes = attributes
                    .iter()
                    .map(|(key, value)| (namespaces.usual(key), value.as_ref()));
                open = Some(document.open(tag, attributes, open, range.start))
            }
            Content::Text(text) | Content::Escaped(text) => document.append(open, text),
            Content::Close => {
                namespaces.close();
                if let Some(index) = open {
                    document.entries[index as usize].end = document.entries.len() as u32;
                    open = document.entries[index as usize].parent;
                }
            }
        };
        xml::walk(text, visit)
            .map_err(|refusal| source.diagnostic(refusal.kind, refusal.range, refusal.message))?;
        document.index();
        Ok(document)
    }

    fn open<'t>(
        &mut self,
        tag: &str,
        attributes: impl Iterator<Item = (Cow<'t, str>, &'t str)>,
        parent: Option<u32>,
        offset: usize,
    ) -> u32 {
        let first = self.attributes.len() as u32;
        for (key, value) in attributes {
            let pair = (self.store(&key), self.store(value));
            self.attributes.push(pair);
        }
        let is_extension = tag.rsplit(':').next() == Some("Extension")
            || tag.starts_with("XMI.extension")
            || tag == "eAnnotations";
        let entry = Entry {
            tag: self.store(tag),
            text: self.store(""),
            attributes: first..self.attributes.len() as u32,
            parent,
            end: 0,
            line: self.source.line_number(offset),
            offset: offset as u32,
            in_extension: is_extension
                || parent.is_some_and(|parent| self.entries[parent as usize].in_extension),
        };
        self.entries.push(entry);
        self.entries.len() as u32 - 1
    }

    /// Keeps the text before an element's first child.
    fn append(&mut self, open: Option<u32>, text: &str) {
        let last = self.entries.len() - 1;
        if open == Some(last as u32) {
            self.entries[last].text.end = self.store(text).end;
        }
    }

    fn store(&mut self, text: &str) -> Span {
        let start = self.strings.len() as u32;
        self.strings.push_str(text);
        start..self.strings.len() as u32
    }

    pub fn string(&self, span: &Span) -> &str {
        &self.strings[span.start as usize..span.end as usize]
    }

    /// Counts some work, and tells whether it is allowed.
    pub fn spend(&self, amount: usize) -> bool {
        poll();
        self.allowance
            .set(self.allowance.get().saturating_sub(amount));
        !self.is_overworked()
    }

    pub fn is_overworked(&self) -> bool {
        self.allowance.get() == 0
    }
}
