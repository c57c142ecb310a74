//! A TChecker file as declarations of the form `field:field{key:value : key:value}`.

use std::ops::Range;

use crate::input::limits;

/// A range of the file's text, without the blanks around it.
pub(super) type Field = Range<usize>;

#[derive(Default)]
pub(super) struct Line {
    /// At least one.
    pub fields: Vec<Field>,
    pub attributes: Vec<(Field, Field)>,
    /// All the line's fields, as one.
    pub head: Field,
}

/// Where the text is wrong, and how.
pub(super) type Malformed = (Field, &'static str);

pub(super) struct Lines<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// Reads up to one of `ends` and past it. Gives what came before, and which it was.
    fn until(&mut self, ends: &[char]) -> (Field, Option<char>) {
        let rest = &self.text[self.at..];
        let piece = &rest[..rest.find(ends).unwrap_or(rest.len())];
        let start = self.at + piece.len() - piece.trim_start().len();
        let end = rest[piece.len()..].chars().next();
        self.at += piece.len() + usize::from(end.is_some());
        (start..start + piece.trim().len(), end)
    }

    /// The next declaration, if there is one. One past the limit on tokens is cut short just past
    /// it, for the caller to refuse.
    pub fn read(&mut self) -> Result<Option<Line>, Malformed> {
        while self.at < self.text.len() {
            let mut line = Line::default();
            let mut end = loop {
                let (field, end) = self.until(&[':', '{', '#', '\n', '\r']);
                line.head = line.fields.first().unwrap_or(&field).start..field.end;
                line.fields.push(field);
                if end != Some(':') || line.fields.len() > limits::TOKENS.max {
                    break end;
                }
            };
            let is_blank = line.head.is_empty() && end != Some('{');
            if end == Some('{') {
                line.attributes = self.attributes()?;
                let rest;
                (rest, end) = self.until(&['#', '\n', '\r']);
                if !rest.is_empty() && line.attributes.len() <= limits::TOKENS.max {
                    return Err((rest, "a declaration ends with its `}`"));
                }
            }
            if end == Some('#') {
                self.until(&['\n', '\r']);
            }
            if !is_blank {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    fn attributes(&mut self) -> Result<Vec<(Field, Field)>, Malformed> {
        let unclosed = (self.at - 1..self.at, "this `{` is not closed");
        let mut attributes = Vec::new();
        loop {
            let key = match self.until(&[':', '{', '}']) {
                (key, Some(':')) => key,
                (key, Some('}')) if key.is_empty() && attributes.is_empty() => {
                    return Ok(attributes);
                }
                (key, Some('}')) => {
                    return Err((key, "an attribute is written `key:value` or `key:`"));
                }
                _ => return Err(unclosed),
            };
            let (value, end) = self.until(&[':', '{', '}']);
            attributes.push((key, value));
            match end {
                Some(':') if attributes.len() <= limits::TOKENS.max => {}
                Some(':' | '}') => return Ok(attributes),
                _ => return Err(unclosed),
            }
        }
    }
}
