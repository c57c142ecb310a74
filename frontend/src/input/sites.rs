//! What a [`Site`] means: a stretch of a fragment of a file.
//!
//! A fragment is text that the lexer reads in one go: a whole `.xta` file, or the content of one
//! XML element with its escapes resolved. Lines and columns are worked out only when asked for.

use std::ops::Range;
use std::sync::Arc;

use tazo_checker::network::Site;

use crate::input::source::Source;
use crate::{Diagnostic, DiagnosticKind, Element, Excerpt, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FileId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FragmentId(u32);

#[derive(Clone, Debug)]
pub(crate) struct Fragment {
    pub file: FileId,
    pub text: Arc<str>,
    /// Ascending pairs of an offset in `text` and the offset in the file that it came from. The
    /// two advance together until the next pair. The first is for offset 0.
    pub anchors: Vec<(u32, u32)>,
    pub element: Option<Element>,
}

#[derive(Clone, Copy, Debug)]
struct Span {
    fragment: FragmentId,
    start: u32,
    end: u32,
}

/// Every text that a model and its queries were read from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sites {
    files: Vec<Source>,
    fragments: Vec<Fragment>,
    /// `Site(n)` is entry `n - 1`, so that the default site is nowhere.
    spans: Vec<Span>,
}

impl Fragment {
    fn offset_in_file(&self, offset: u32) -> usize {
        let anchor = self.anchors.partition_point(|&(at, _)| at <= offset) - 1;
        let (here, there) = self.anchors[anchor];
        (there + (offset - here)) as usize
    }
}

impl Sites {
    pub fn add_file(&mut self, source: Source) -> FileId {
        self.files.push(source);
        FileId(self.files.len() as u32 - 1)
    }

    pub fn file(&self, file: FileId) -> &Source {
        &self.files[file.0 as usize]
    }

    pub fn add_fragment(&mut self, fragment: Fragment) -> FragmentId {
        self.fragments.push(fragment);
        FragmentId(self.fragments.len() as u32 - 1)
    }

    /// Adds a file that is a single fragment.
    pub fn add_text(&mut self, source: Source) -> FragmentId {
        let text = source.text().clone();
        let file = self.add_file(source);
        self.add_fragment(Fragment {
            file,
            text,
            anchors: vec![(0, 0)],
            element: None,
        })
    }

    pub fn fragment(&self, fragment: FragmentId) -> &Fragment {
        &self.fragments[fragment.0 as usize]
    }

    /// A new site for a range of byte offsets in a fragment.
    pub fn add(&mut self, fragment: FragmentId, range: Range<usize>) -> Site {
        self.spans.push(Span {
            fragment,
            start: range.start as u32,
            end: range.end as u32,
        });
        Site(self.spans.len() as u32)
    }

    fn span(&self, site: Site) -> Option<(&Fragment, Span)> {
        let span = *self.spans.get(site.index().checked_sub(1)?)?;
        Some((self.fragment(span.fragment), span))
    }

    /// The text of a site as it was lexed, or nothing for an unknown site.
    pub fn raw_text(&self, site: Site) -> &str {
        self.span(site).map_or("", |(fragment, span)| {
            &fragment.text[span.start as usize..span.end as usize]
        })
    }

    /// The text of a site, with LF for every line end.
    pub fn text(&self, site: Site) -> String {
        with_plain_line_ends(self.raw_text(site))
    }

    pub fn position(&self, site: Site) -> Option<Position> {
        let (fragment, span) = self.span(site)?;
        Some(self.position_in(fragment, span.start))
    }

    pub fn position_in(&self, fragment: &Fragment, offset: u32) -> Position {
        self.file(fragment.file)
            .position(fragment.offset_in_file(offset))
    }

    pub fn excerpt(&self, site: Site) -> Option<Excerpt> {
        let (fragment, span) = self.span(site)?;
        let file = self.file(fragment.file);
        let range = fragment.offset_in_file(span.start)..fragment.offset_in_file(span.end);
        let mut excerpt = file.excerpt(range);
        excerpt.text = self.text(site);
        excerpt.element = fragment.element.clone().map(|mut element| {
            let before = with_plain_line_ends(&fragment.text[..span.start as usize]);
            element.line = before.matches('\n').count() as u32 + 1;
            element
        });
        Some(excerpt)
    }

    /// A message about a site. One about no site concerns the model's file as a whole.
    pub fn diagnostic(&self, kind: DiagnosticKind, site: Site, message: String) -> Diagnostic {
        match self.excerpt(site) {
            Some(excerpt) => Diagnostic::at(kind, excerpt, message),
            None => Diagnostic::in_file(kind, self.files[0].name(), message),
        }
    }
}

pub(crate) fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
