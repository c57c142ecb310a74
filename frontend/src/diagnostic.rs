//! Messages about an input, and the places that they point to.

use std::fmt;

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// The file's name as it was given, or `<query>` for a query given as text.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, in characters, from 1.
    pub column: u32,
}

/// A stretch of an input, with what is needed to show it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// Where the excerpt starts.
    pub position: Position,
    /// The stretch itself, with XML escapes resolved.
    pub text: String,
    /// The line where it starts, as in the file. Of a very long line, the part around it.
    pub source_line: String,
    /// The characters of `source_line` that belong to the stretch, counted from 0.
    pub underline: std::ops::Range<usize>,
    /// The element that the excerpt lies in, in a UPPAAL XML file.
    pub element: Option<Element>,
}

/// An element of a UPPAAL XML file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Element {
    /// The element's path, such as `/nta/template[4]/transition[4]/label[1]`.
    pub path: String,
    /// The line of the [`Excerpt`] within the element's text, from 1.
    pub line: u32,
    /// The name of the template around it.
    pub template: Option<String>,
    /// The element in words, such as `guard of the edge Safe -> Appr`.
    pub label: String,
}

/// What is wrong with an input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The kind of fault.
    pub kind: DiagnosticKind,
    /// One sentence, without the position.
    pub message: String,
    /// The file's name as it was given.
    pub file: String,
    /// Where the fault is, unless it concerns the whole file.
    pub excerpt: Option<Box<Excerpt>>,
}

/// The kind of a [`Diagnostic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DiagnosticKind {
    /// The file cannot be read, or is not text.
    Unreadable,
    /// The text does not follow the grammar.
    Syntax,
    /// The text follows the grammar but has no meaning: an unknown name, a wrong type.
    Invalid,
    /// The input may be right, but uses something that is not supported. The message names it.
    Unsupported,
    /// The input is past a stated limit. The message names it.
    Limit,
    /// The input was read, but may not say what its author meant.
    Warning,
}

impl Diagnostic {
    /// A fault of a whole file.
    pub(crate) fn in_file(kind: DiagnosticKind, file: &str, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            file: file.to_owned(),
            excerpt: None,
        }
    }

    /// A fault in a stretch of a file.
    pub(crate) fn at(kind: DiagnosticKind, excerpt: Excerpt, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            file: excerpt.position.file.clone(),
            excerpt: Some(Box::new(excerpt)),
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl fmt::Display for Excerpt {
    /// The source line with the stretch underlined, then the template and label if there are any.
    /// The last line has no line break.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.position.line.to_string();
        let gutter = " ".repeat(number.len());
        // A tab would move the line but not its underline, and a terminal obeys other controls.
        let line = self.source_line.replace(char::is_control, " ");
        let indent = " ".repeat(self.underline.start);
        let marks = "^".repeat(self.underline.len().max(1));
        write!(f, " {number} | {line}\n {gutter} | {indent}{marks}")?;
        if let Some(element) = &self.element {
            write!(f, "\n {gutter} = in the {}", element.label)?;
            if let Some(template) = &element.template {
                write!(f, ", in template {template}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Diagnostic {
    /// `FILE:LINE:COLUMN: error: MESSAGE`, then the [`Excerpt`].
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = match self.kind {
            DiagnosticKind::Warning => "warning",
            _ => "error",
        };
        let message = &self.message;
        match &self.excerpt {
            // A diagram's element is known by its line alone.
            Some(at) if at.source_line.is_empty() && at.element.is_none() => {
                write!(f, "{}: {severity}: {message}", at.position)
            }
            Some(at) => write!(f, "{}: {severity}: {message}\n{at}", at.position),
            None => write!(f, "{}: {severity}: {message}", self.file),
        }
    }
}

impl std::error::Error for Diagnostic {}
