//! What a diagram seems to say that its translation leaves out.

use super::symbols::Symbols;
use crate::uml::semantics::CallGraph;
use crate::uml::timed::text::syntax::{Clause, clauses};
use crate::uml::timed::text::tokens::{Token, tokens};
use crate::uml::{Diagrams, Node, NodeKind, Origin};
use crate::{Diagnostic, DiagnosticKind};

#[derive(Default)]
pub(crate) struct Remarks {
    /// The remarks that leave the results as they are.
    pub warnings: Vec<Diagnostic>,
    /// The remarks that make the results uncertain.
    pub doubts: Vec<Diagnostic>,
}

impl Remarks {
    pub fn warn(&mut self, origin: &Origin, message: impl Into<String>) {
        self.warnings
            .push(origin.diagnostic(DiagnosticKind::Warning, message));
    }

    pub fn doubt(&mut self, origin: &Origin, message: String) {
        self.doubts
            .push(origin.diagnostic(DiagnosticKind::Warning, message));
    }

    /// Warns of a text on an edge that has no effect, if it may be meant as a delay.
    pub fn review_caption(&mut self, origin: &Origin, text: &str) {
        let is_telling =
            |token: &Token| matches!(token, Token::Number(_) | Token::Symbol("after" | "when"));
        if tokens(text).iter().any(|it| is_telling(&it.0)) {
            self.warn(
                origin,
                format!("`{text}` is read as a caption; a delay is written `after 5`"),
            );
        }
    }

    pub fn review_nodes(&mut self, diagrams: &Diagrams, symbols: &Symbols) {
        let calls = CallGraph::new(&diagrams.activities);
        let meaningful = symbols.meaningful();
        for node in diagrams
            .activities
            .iter()
            .flat_map(|activity| &activity.nodes)
        {
            if let Some(name) = node
                .writes
                .as_deref()
                .filter(|name| meaningful.contains(name))
            {
                self.doubt(
                    &node.origin,
                    format!("this sets `{name}` to a value that is not read; assign it on an edge"),
                );
            }
            self.review_node(node, &calls);
        }
    }

    fn review_node(&mut self, node: &Node, calls: &CallGraph) {
        let is_delay = || matches!(&clauses(&node.name)[..], [(Clause::Wait(delay), _)] if delay.least.names().is_empty());
        match &node.kind {
            NodeKind::Unsupported { what } => {
                self.doubt(
                    &node.origin,
                    format!("{what} is not supported, and is read as a plain action"),
                );
            }
            NodeKind::Call { activity } if calls.named_by(node).is_none() => {
                self.doubt(
                    &node.origin,
                    format!("`{activity}` is called, but is in none of the files"),
                );
            }
            NodeKind::Action if is_delay() => {
                self.warn(
                    &node.origin,
                    "an action takes no time; put this on an edge, or make it a <<timeEvent>>",
                );
            }
            _ => {}
        }
    }
}
