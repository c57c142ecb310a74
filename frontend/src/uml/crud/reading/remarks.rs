//! The warnings and doubts that reading gives.

use hashbrown::HashSet;

use crate::uml::Origin;
use crate::{Diagnostic, DiagnosticKind};

/// What was read but not understood. Each is noted once, however often its activity is called.
#[derive(Clone, Debug, Default)]
pub(crate) struct Remarks {
    pub warnings: Vec<Diagnostic>,
    /// What keeps a check from passing.
    pub doubts: Vec<Diagnostic>,
    seen: HashSet<(String, String)>,
}

impl Remarks {
    fn fresh(&mut self, kind: DiagnosticKind, at: &Origin, text: String) -> Option<Diagnostic> {
        let is_new = self.seen.insert((at.to_string(), text.clone()));
        is_new.then(|| at.diagnostic(kind, text))
    }

    pub fn warn(&mut self, origin: &Origin, message: impl Into<String>) {
        let warning = self.fresh(DiagnosticKind::Warning, origin, message.into());
        self.warnings.extend(warning);
    }

    pub fn doubt(&mut self, origin: &Origin, message: String) {
        let doubt = self.fresh(DiagnosticKind::Unsupported, origin, message);
        self.doubts.extend(doubt);
    }

    pub fn unsupported(&mut self, origin: &Origin, what: &str) {
        self.doubt(origin, format!("this {what} is not supported"));
    }
}
