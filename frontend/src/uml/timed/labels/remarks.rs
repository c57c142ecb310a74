//! What a diagram seems to say that its translation leaves out.

use crate::uml::Origin;
use crate::uml::model::NodeRef;
use crate::{Diagnostic, DiagnosticKind};

/// What may depend on a [`Gap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    /// Only the findings that lie behind the node. Every run passes it as the network does, unless
    /// it gives more or fewer objects than one.
    Findings,
    /// All that lies behind the node.
    Behind,
    /// The node's whole activity.
    Activity,
    /// The node's whole activity, and any query.
    Everything,
}

/// Something at a node that the network leaves out.
pub(crate) struct Gap {
    pub at: NodeRef,
    pub scope: Scope,
    pub message: String,
    pub origin: Origin,
}

#[derive(Default)]
pub(crate) struct Remarks {
    /// The remarks that leave the results as they are.
    pub warnings: Vec<Diagnostic>,
    pub gaps: Vec<Gap>,
}

impl Gap {
    pub fn diagnostic(&self) -> Diagnostic {
        self.origin
            .diagnostic(DiagnosticKind::Warning, &self.message)
    }

    /// Whether the gap by itself makes the verdict uncertain.
    pub fn is_doubt(&self) -> bool {
        self.scope != Scope::Findings
    }
}

impl Remarks {
    pub fn warn(&mut self, origin: &Origin, message: impl Into<String>) {
        self.warnings
            .push(origin.diagnostic(DiagnosticKind::Warning, message));
    }

    /// Notes a gap. One that is no doubt is shown as a warning.
    pub fn gap(&mut self, at: NodeRef, scope: Scope, origin: &Origin, message: String) {
        if scope == Scope::Findings {
            self.warn(origin, &message);
        }
        let origin = origin.clone();
        self.gaps.push(Gap {
            at,
            scope,
            message,
            origin,
        });
    }

    /// Notes a text about time that has no effect.
    pub fn untimed(&mut self, at: NodeRef, origin: &Origin, text: &str) {
        let text = crate::uml::words::one_line(text);
        let message = format!("`{text}` seems to be about time, but is not understood");
        self.gap(at, Scope::Behind, origin, message);
    }
}
