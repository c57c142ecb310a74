//! A page as a state machine.

use super::{Arrow, Page, Shape};
use crate::input::limits::NESTING;
use crate::uml::words::{bare_guard, non_empty, one_line, transition};
use crate::uml::{Diagrams, NodeKind, State, StateId, StateKind, StateMachine};
use crate::{Diagnostic, DiagnosticKind};

impl Page {
    /// Adds the page as a state machine.
    pub fn add_machine(mut self, into: &mut Diagrams) -> Result<(), Diagnostic> {
        self.settle()?;
        let order = self.outermost_first()?;
        let mut ids = vec![StateId::new(0); order.len()];
        for (place, &shape) in order.iter().enumerate() {
            ids[shape] = StateId::new(place);
        }
        let state = |&shape: &usize| {
            let Shape { node, parent, .. } = &self.shapes[shape];
            State {
                name: node.name.clone(),
                kind: state_kind(&node.kind),
                parent: parent.map(|(parent, _)| ids[parent]),
                region: parent.map_or(0, |(_, region)| region),
                origin: node.origin.clone(),
            }
        };
        let transition = |arrow: &Arrow| {
            let [source, target] = arrow.ends.map(|end| ids[end.expect("no arrow is loose")]);
            let label = arrow.texts.join("\n");
            let mut read = transition(source, target, &label, arrow.origin.clone());
            read.guard = bare_guard(&arrow.guard).or(read.guard);
            read.effect = non_empty(one_line(&arrow.effect)).or(read.effect);
            read
        };
        into.state_machines.push(StateMachine {
            states: order.iter().map(state).collect(),
            transitions: self.arrows.iter().map(transition).collect(),
            geometry: self.geometry(order.iter().copied()),
            name: self.name,
            context: self.context,
            origin: self.origin,
        });
        into.warnings.append(&mut self.warnings);
        Ok(())
    }

    /// The shapes, each after the one that holds it.
    fn outermost_first(&self) -> Result<Vec<usize>, Diagnostic> {
        let depth = |shape: usize| {
            let parent = |&shape: &usize| Some(self.shapes[shape].parent?.0);
            let chain = std::iter::successors(Some(shape), parent);
            chain.take(NESTING.max + 1).count()
        };
        let depths: Vec<_> = (0..self.shapes.len()).map(depth).collect();
        if let Some(shape) = depths.iter().position(|&depth| depth > NESTING.max) {
            let origin = &self.shapes[shape].node.origin;
            return Err(origin.diagnostic(DiagnosticKind::Limit, NESTING.exceeded()));
        }
        let mut order: Vec<_> = (0..depths.len()).collect();
        order.sort_by_key(|&shape| depths[shape]);
        Ok(order)
    }
}

fn state_kind(kind: &NodeKind) -> StateKind {
    match kind {
        NodeKind::Initial => StateKind::Initial,
        NodeKind::Final | NodeKind::FlowFinal => StateKind::Final,
        NodeKind::Decision | NodeKind::Merge => StateKind::Choice,
        NodeKind::Fork | NodeKind::Join => StateKind::Other("fork".to_owned()),
        NodeKind::Unsupported { what } => StateKind::Other(what.clone()),
        _ => StateKind::State,
    }
}
