//! The text of a file, and positions in it.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::Event;

use crate::input::limits;
use crate::{Diagnostic, DiagnosticKind, Excerpt, Position};

/// How many characters an excerpt shows on each side of where it starts.
const CONTEXT: usize = 120;

/// A decoded file. Line ends are kept as they are: LF, CRLF or CR.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    name: String,
    text: Arc<str>,
    line_starts: OnceLock<Vec<usize>>,
}

/// Reads a file that is within the size limit.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    let most = limits::FILE_BYTES.max as u64 + 1;
    File::open(path)
        .and_then(|file| file.take(most).read_to_end(&mut bytes))
        .map_err(|error| {
            let message = format!("cannot read the file: {error}");
            Diagnostic::in_file(DiagnosticKind::Unreadable, &name, message)
        })?;
    check_size(&name, &bytes)?;
    Ok(bytes)
}

fn check_size(name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
    if bytes.len() > limits::FILE_BYTES.max {
        let message = limits::FILE_BYTES.exceeded();
        return Err(Diagnostic::in_file(DiagnosticKind::Limit, name, message));
    }
    Ok(())
}

/// The encoding that an XML declaration names, or else UTF-8.
fn declared_encoding(name: &str, bytes: &[u8]) -> Result<&'static Encoding, Diagnostic> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_str(&head).read_event() else {
        return Ok(UTF_8);
    };
    let Some(Ok(label)) = declaration.encoding() else {
        return Ok(UTF_8);
    };
    match Encoding::for_label_no_replacement(label.as_bytes()) {
        // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
        Some(encoding) => Ok(encoding.output_encoding()),
        None => {
            let message = format!("the declared encoding `{label}` is unknown; save as UTF-8");
            Err(Diagnostic::in_file(
                DiagnosticKind::Unreadable,
                name,
                message,
            ))
        }
    }
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        Self {
            name: name.to_owned(),
            text: text.into(),
            line_starts: OnceLock::new(),
        }
    }

    /// Decodes by the byte order mark, or else the XML declaration, or else as UTF-8. Bytes that
    /// are not text become U+FFFD, and the flag says whether there were any. That suits languages
    /// in which only comments may hold more than ASCII.
    pub fn decode_lossy(name: &str, bytes: &[u8]) -> Result<(Self, bool), Diagnostic> {
        check_size(name, bytes)?;
        let (text, _, malformed) = declared_encoding(name, bytes)?.decode(bytes);
        if text.contains('\0') {
            let message = "the file has NUL bytes: it is binary, or UTF-16 without a byte order \
                           mark; save it as UTF-8";
            return Err(Diagnostic::in_file(
                DiagnosticKind::Unreadable,
                name,
                message,
            ));
        }
        Ok((Self::new(name, &text), malformed))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The line that holds a byte, from 0, and where that line starts.
    fn line(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |&at: &usize| match bytes[at] {
                b'\r' => bytes.get(at + 1) != Some(&b'\n'),
                byte => byte == b'\n',
            };
            let later = (0..bytes.len()).filter(ends_line).map(|at| at + 1);
            std::iter::once(0).chain(later).collect()
        });
        let line = starts.partition_point(|&start| start <= offset) - 1;
        (line, starts[line])
    }

    /// The start of the character that holds a byte, or the end of the text.
    fn boundary(&self, offset: usize) -> usize {
        let mut offsets = (0..=offset.min(self.text.len())).rev();
        offsets
            .find(|&at| self.text.is_char_boundary(at))
            .unwrap_or(0)
    }

    /// The position of a byte offset into [`text`](Self::text).
    pub fn position(&self, offset: usize) -> Position {
        let offset = self.boundary(offset);
        let (line, start) = self.line(offset);
        Position {
            file: self.name.clone(),
            line: line as u32 + 1,
            column: self.text[start..offset].chars().count() as u32 + 1,
        }
    }

    /// The excerpt for a range of byte offsets into [`text`](Self::text).
    pub fn excerpt(&self, range: Range<usize>) -> Excerpt {
        let start = self.boundary(range.start);
        let text = &self.text[start..self.boundary(range.end).max(start)];
        let before = &self.text[self.line(start).1..start];
        let cut = before.char_indices().rev().nth(CONTEXT - 1);
        let before = &before[cut.map_or(0, |(at, _)| at)..];
        let rest_of_line = |text| {
            let on_line = |c: &char| !matches!(c, '\r' | '\n');
            str::chars(text).take_while(on_line).take(CONTEXT)
        };
        let first = before.chars().count();
        Excerpt {
            position: self.position(start),
            text: text.to_owned(),
            source_line: before
                .chars()
                .chain(rest_of_line(&self.text[start..]))
                .collect(),
            underline: first..first + rest_of_line(text).count(),
            element: None,
        }
    }
}

#[cfg(feature = "uml")]
impl Source {
    /// As [`decode_lossy`](Self::decode_lossy), but bytes that are not text are an error.
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let (source, malformed) = Self::decode_lossy(name, bytes)?;
        match source.text.find(char::REPLACEMENT_CHARACTER) {
            Some(at) if malformed => {
                Err(source.diagnostic(DiagnosticKind::Unreadable, at..at, NOT_TEXT))
            }
            _ => Ok(source),
        }
    }

    /// The number of the line that holds a byte, from 1.
    pub fn line_number(&self, offset: usize) -> u32 {
        self.line(offset).0 as u32 + 1
    }

    /// A message about a range of byte offsets into [`text`](Self::text).
    pub fn diagnostic(
        &self,
        kind: DiagnosticKind,
        range: Range<usize>,
        message: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic::at(kind, self.excerpt(range), message)
    }
}

/// The message for bytes that the file's encoding does not allow.
pub(crate) const NOT_TEXT: &str =
    "these bytes are not text in the file's encoding; save the file as UTF-8";
