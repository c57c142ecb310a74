//! What a diagram says, whichever notation or tool it came from.
//!
//! Text is plain: markup and each tool's escapes are resolved, and the lines of a name are joined
//! by a space. Its meaning (a verb, a guard, a reset) is left to the translators.

mod activity;
mod geometry;
mod state;

use std::fmt;
use std::sync::Arc;

pub use activity::{Activity, Edge, EdgeId, Lane, LaneId, Node, NodeId, NodeKind, Pin};
pub(crate) use activity::{ObjectAction, ObjectActionKind, Operation};
pub use geometry::{Bounds, Geometry};
pub use state::{State, StateId, StateKind, StateMachine, Transition};

use crate::{Diagnostic, DiagnosticKind};

/// The diagrams of one or more files, in the order of the files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Diagrams {
    /// The activities.
    pub activities: Vec<Activity>,
    /// The classes, data types, signals and enumerations.
    pub classes: Vec<Class>,
    /// The state machines.
    pub state_machines: Vec<StateMachine>,
    /// What was skipped, or may not say what its author meant.
    pub warnings: Vec<Diagnostic>,
    /// How many activity edges lack an end in their file, and so are in no activity.
    pub dangling_edges: usize,
}

/// A node of one of the activities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeRef {
    /// An index into [`Diagrams::activities`].
    pub activity: usize,
    pub node: NodeId,
}

impl NodeRef {
    pub fn new(activity: usize, node: NodeId) -> Self {
        Self { activity, node }
    }

    pub fn of(self, diagrams: &Diagrams) -> &Node {
        &diagrams.activities[self.activity][self.node]
    }
}

/// Where an element is written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The file's name as it was given.
    pub file: Arc<str>,
    /// The page or diagram that shows the element, in the file of a graphical editor.
    pub page: Option<Arc<str>>,
    /// The line, from 1. On a page it is the element's number there, or 0 for the page itself.
    pub line: u32,
    /// The element's id in XMI, or in the file of a graphical editor.
    pub id: Option<Arc<str>>,
}

/// A note or comment.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// The note's lines, trimmed, with `\n` between them.
    pub text: String,
    /// Where the note is written.
    pub origin: Origin,
}

/// The names of the stereotypes applied to an element, without guillemets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stereotypes(pub(crate) Vec<String>);

/// A class, or another type with named parts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Class {
    /// The class's name, without a package.
    pub name: String,
    /// The class's own attributes.
    pub attributes: Vec<Attribute>,
    /// The class's values, if it is an enumeration.
    pub literals: Vec<String>,
    /// The names of the classes that it specialises.
    pub parents: Vec<Arc<str>>,
    /// The names of the classes that a composition makes its parts.
    pub(crate) parts: Vec<String>,
    /// The class's stereotypes.
    pub stereotypes: Stereotypes,
    /// Where the class is declared.
    pub origin: Origin,
}

/// An attribute of a class, or a variable of an activity.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Attribute {
    /// The attribute's name.
    pub name: String,
    /// The name of its type.
    pub type_name: Option<String>,
    /// The attribute's initial value, as written.
    pub default: Option<String>,
    /// Whether the attribute may hold more than one value.
    pub many: bool,
    /// The attribute's stereotypes, such as `clock`.
    pub stereotypes: Stereotypes,
    /// Where the attribute is declared.
    pub origin: Origin,
}

impl Origin {
    /// Where the element is in its file: `line 7`, or `page "Checkout", element 7`.
    pub fn place(&self) -> String {
        match (&self.page, self.line) {
            (None, line) => format!("line {line}"),
            (Some(page), 0) => format!("page \"{page}\""),
            (Some(page), number) => format!("page \"{page}\", element {number}"),
        }
    }

    /// A message about the element.
    pub(crate) fn diagnostic(
        &self,
        kind: DiagnosticKind,
        message: impl Into<String>,
    ) -> Diagnostic {
        if self.page.is_some() {
            let message = format!("{}: {}", self.place(), message.into());
            return Diagnostic::in_file(kind, &self.file, message);
        }
        let excerpt = crate::Excerpt {
            position: crate::Position {
                file: self.file.to_string(),
                line: self.line,
                column: 1,
            },
            text: String::new(),
            source_line: String::new(),
            underline: 0..0,
            element: None,
        };
        Diagnostic::at(kind, excerpt, message)
    }
}

impl fmt::Display for Origin {
    /// `FILE:LINE`, or `FILE: page "NAME", element NUMBER`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.page {
            None => write!(f, "{}:{}", self.file, self.line),
            Some(_) => write!(f, "{}: {}", self.file, self.place()),
        }
    }
}

impl Stereotypes {
    /// Whether a stereotype has this name, in any case.
    pub fn has(&self, name: &str) -> bool {
        self.iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    /// The names as written.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}
