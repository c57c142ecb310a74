//! The pages of a draw.io file, however it was saved: plain, compressed, or inside a picture.

use std::io::{Cursor, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::DeflateDecoder;
use percent_encoding::percent_decode;

use super::cell::{Cell, Cells};
use crate::input::limits::Limit;
use crate::input::source::Source;
use crate::input::xml::{self, Content};
use crate::uml::limits::{DRAWIO_ELEMENTS, UNZIPPED_BYTES};
use crate::{Diagnostic, DiagnosticKind};

const NO_DIAGRAM: &str = "this picture holds no draw.io diagram; export it with \
                          \"Include a copy of my diagram\", or give the .drawio file";

/// The name of a page, and its cells.
pub(super) type Sheet = (String, Vec<Cell>);

/// What an XML text holds.
#[derive(Default)]
struct Document {
    /// The name of each page, its cells, and its text, which holds the cells if it is compressed.
    pages: Vec<(String, Cells, String)>,
    /// The `content` of an SVG picture, which is a whole draw.io file.
    content: Option<String>,
    is_picture: bool,
    /// How many elements the pages have. Those past the limit are not kept.
    elements: usize,
}

/// The pages of an XML file or an SVG picture.
pub(super) fn pages(source: &Source) -> Result<Vec<Sheet>, Diagnostic> {
    let file = source.name();
    let mut document = Document::parse(source.text())
        .map_err(|refusal| source.diagnostic(refusal.kind, refusal.range, refusal.message))?;
    if document.is_picture {
        let content = document.content.ok_or_else(|| no_diagram(file))?;
        document = Document::embedded(file, "the diagram in the picture", content.as_bytes())?;
    }
    document.unpack(file)
}

/// The pages in a text chunk of a PNG picture.
pub(super) fn pages_of_png(file: &str, bytes: &[u8]) -> Result<Vec<Sheet>, Diagnostic> {
    let damaged = |error: png::DecodingError| damaged(file, "the picture", &error);
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.ignore_checksums(true);
    let reader = decoder.read_info().map_err(damaged)?;
    let is_diagram = |keyword: &str| matches!(keyword, "mxfile" | "mxGraphModel");
    let info = reader.info();
    let plain = (info.uncompressed_latin1_text.iter()).find(|it| is_diagram(&it.keyword));
    let compressed = (info.compressed_latin1_text.iter()).find(|it| is_diagram(&it.keyword));
    let text = match (plain, compressed.cloned()) {
        (Some(chunk), _) => chunk.text.clone(),
        (None, Some(mut chunk)) => {
            // The library has one type of error for a damaged chunk and for a long one.
            (chunk.decompress_text_with_limit(UNZIPPED_BYTES.max)).map_err(|error| {
                let message = format!(
                    "the diagram is damaged, or {}: {error}",
                    UNZIPPED_BYTES.exceeded()
                );
                Diagnostic::in_file(DiagnosticKind::Limit, file, message)
            })?;
            // The writer of such chunks encodes a space as `+`.
            chunk.get_text().map_err(damaged)?.replace('+', " ")
        }
        (None, None) => return Err(no_diagram(file)),
    };
    Document::embedded(file, "the diagram in the picture", text.as_bytes())?.unpack(file)
}

impl Document {
    fn parse(text: &str) -> Result<Self, xml::Refusal> {
        let mut document = Self::default();
        let (mut depth, mut page_depth) = (0, None);
        xml::walk(text, |content, _| {
            let page = document.pages.last_mut().filter(|_| page_depth.is_some());
            match (content, page) {
                (Content::Open(tag, attributes), page) => {
                    depth += 1;
                    let value = |key| attributes.iter().find(|it| it.0 == key).map(|it| &it.1);
                    document.elements += usize::from(page.is_some() || is_page(tag));
                    match (page, tag) {
                        _ if document.elements > DRAWIO_ELEMENTS.max => {}
                        (Some((_, cells, _)), _) => cells.open(tag, attributes),
                        (None, "svg") if depth == 1 => {
                            document.is_picture = true;
                            document.content = value("content").map(|it| it.to_string());
                        }
                        (None, _) if is_page(tag) => {
                            let unnamed = || format!("Page-{}", document.pages.len() + 1);
                            let name = value("name").map_or_else(unnamed, |it| it.to_string());
                            document.pages.push((name, Cells::default(), String::new()));
                            page_depth = Some(depth);
                        }
                        _ => {}
                    }
                }
                (Content::Text(text) | Content::Escaped(text), Some((_, _, packed)))
                    if page_depth == Some(depth) =>
                {
                    packed.extend(text.split_ascii_whitespace());
                }
                (Content::Close, _) => {
                    page_depth.take_if(|page| *page == depth);
                    depth -= 1;
                }
                _ => {}
            }
        })?;
        Ok(document)
    }

    /// Parses XML that lies inside a file. draw.io percent-encodes it up to twice.
    fn embedded(file: &str, what: &str, text: &[u8]) -> Result<Self, Diagnostic> {
        let mut text = text.to_vec();
        for _ in 0..2 {
            if text.starts_with(b"%") {
                text = percent_decode(&text).collect();
            }
        }
        let text = String::from_utf8(text).map_err(|error| damaged(file, what, &error))?;
        Self::parse(&text).map_err(|refusal| {
            let (at, message) = (refusal.range.start, refusal.message);
            Diagnostic::in_file(
                refusal.kind,
                file,
                format!("{what}, at byte {at}: {message}"),
            )
        })
    }

    /// The cells of each page. Those of a compressed page are raw deflate, in base64.
    fn unpack(self, file: &str) -> Result<Vec<Sheet>, Diagnostic> {
        let check = |limit: Limit, count| match count > limit.max {
            true => Err(Diagnostic::in_file(
                DiagnosticKind::Limit,
                file,
                limit.exceeded(),
            )),
            false => Ok(()),
        };
        let (mut bytes, mut elements) = (0, self.elements);
        let mut sheets = Vec::new();
        for (name, mut cells, packed) in self.pages {
            if !packed.is_empty() {
                let what = format!("the compressed page {}", super::quoted(&name));
                let text = inflate(&packed, UNZIPPED_BYTES.max - bytes + 1);
                let text = text.map_err(|error| damaged(file, &what, &error))?;
                bytes += text.len();
                check(UNZIPPED_BYTES, bytes)?;
                let mut inner = Self::embedded(file, &what, &text)?;
                elements += inner.elements;
                let no_model = || damaged(file, &what, &"it has no model");
                (_, cells, _) = inner.pages.pop().ok_or_else(no_model)?;
            }
            check(DRAWIO_ELEMENTS, elements)?;
            sheets.push((name, cells.finish()));
        }
        Ok(sheets)
    }
}

/// The first bytes of what is deflated and then in base64.
fn inflate(packed: &str, most: usize) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let (deflated, mut text) = (BASE64_STANDARD.decode(packed)?, Vec::new());
    let decoder = DeflateDecoder::new(deflated.as_slice());
    decoder.take(most as u64).read_to_end(&mut text)?;
    Ok(text)
}

/// A file of one page may have its model as the root.
fn is_page(tag: &str) -> bool {
    matches!(tag, "diagram" | "mxGraphModel")
}

fn damaged(file: &str, what: &str, error: &dyn std::fmt::Display) -> Diagnostic {
    let message = format!("{what} cannot be decoded: {error}");
    Diagnostic::in_file(DiagnosticKind::Unreadable, file, message)
}

fn no_diagram(file: &str) -> Diagnostic {
    Diagnostic::in_file(DiagnosticKind::Unsupported, file, NO_DIAGRAM)
}
