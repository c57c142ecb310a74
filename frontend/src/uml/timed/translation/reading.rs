//! All that is known of some activities before their automata are built.

use super::options::Options;
use crate::Diagnostic;
use crate::uml::Diagrams;
use crate::uml::timed::labels::remarks::Scope;
use crate::uml::timed::labels::resolve::Scale;
use crate::uml::timed::labels::{self, Meanings};
use crate::uml::timed::names::Names;
use crate::uml::timed::processes::Processes;
use crate::uml::timed::signals::{self, Signal};
use crate::uml::timed::types::Types;
use crate::uml::timed::values::{self, Domain};

pub(super) struct Reading<'d> {
    pub processes: Processes<'d>,
    pub meanings: Meanings,
    pub signals: Vec<Signal>,
    pub domains: Vec<Domain>,
    pub scale: Scale,
    pub names: Names,
}

impl<'d> Reading<'d> {
    pub fn new(diagrams: &'d Diagrams, options: &Options) -> Result<Self, Diagnostic> {
        let (mut names, mut scale, types) = (
            Names::default(),
            Scale::new(options.scale),
            Types::new(diagrams),
        );
        names.for_labels("time");
        let runs = |root| options.roots.as_ref().is_none_or(|it| it.contains(&root));
        let processes = Processes::new(diagrams, &types, options.tokens.max(1), runs, &mut names)?;
        let mut meanings = labels::read(
            diagrams,
            &types,
            &processes,
            &options.given,
            &mut scale,
            &mut names,
        )?;
        let signals = signals::list(
            &processes,
            &mut meanings,
            &options.external,
            options.queue.is_some(),
        );
        let domains = values::domains(diagrams, &types, &mut meanings, &signals, &options.given);
        let inputs = domains.iter().flat_map(|it| it.inputs.values()).flatten();
        scale.widest = inputs
            .map(|it| it.saturating_abs())
            .fold(scale.widest, i32::max);
        for signal in signals.iter().filter(|it| it.is_external) {
            for &at in &signal.nodes[0] {
                let label = &meanings.labels[at.activity].nodes[at.node.index()];
                if label.signals.iter().any(|it| it.hides_values) {
                    let message = format!(
                        "the values that `{}` is sent with are not known",
                        signal.name
                    );
                    meanings
                        .remarks
                        .gap(at, Scope::Behind, &at.of(diagrams).origin, message);
                }
            }
        }
        Ok(Self {
            processes,
            meanings,
            signals,
            domains,
            scale,
            names,
        })
    }
}
