//! XMI, in its 2.x and 1.x forms.
//!
//! [`document`] holds the XML, [`element`] hides how the two forms spell elements and
//! references, and [`tools`] holds what each modelling tool does its own way. The other modules read
//! UML's metamodel.

mod activity;
mod annotations;
mod class;
mod document;
mod edge;
mod element;
mod exporter;
mod namespaces;
mod node;
mod objects;
mod operation;
mod state;
mod tools;
mod value;

use self::annotations::Annotations;
use self::document::Document;
pub(super) use self::namespaces::is_in;
use crate::input::source::Source;
use crate::uml::Diagrams;
use crate::uml::limits::XMI_REREADS;
use crate::{Diagnostic, DiagnosticKind};

/// Adds the diagrams of a file.
pub(super) fn read(source: &Source, into: &mut Diagrams) -> Result<(), Diagnostic> {
    let document = Document::parse(source)?;
    let root = document.root();
    let is_uml = |kind| {
        matches!(
            kind,
            "Model" | "Package" | "Profile" | "Activity" | "StateMachine"
        )
    };
    if !(is_uml(root.kind()) || root.kind() == "XMI") {
        let message = format!(
            "this XML is not XMI: its root is `<{}>`; export the model as XMI",
            root.tag()
        );
        return Err(root.diagnostic(DiagnosticKind::Syntax, message));
    }
    let annotations = Annotations::collect(&document);
    let outcome =
        activity::read(&document, &annotations, into).and_then(|()| state::read(&document, into));
    class::read(&document, &annotations, &mut into.classes);
    // Past the limit, elements seem empty: any other fault may come of that.
    if document.is_overworked() {
        return Err(Diagnostic::in_file(
            DiagnosticKind::Limit,
            source.name(),
            XMI_REREADS.exceeded(),
        ));
    }
    outcome
}
