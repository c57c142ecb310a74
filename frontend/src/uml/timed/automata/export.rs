//! Writes the automata as a UPPAAL model.

use tazo_checker::network::ProcessId;

use super::automaton::{Automata, Automaton, AutomatonEdge, ChannelKind, Sojourn, Update};
use crate::uml::Activity;
use crate::uml::generated::document::{Document, Edge, Location, Query, Template};
use crate::uml::timed::labels::resolve::Scale;
use crate::uml::timed::labels::symbols::{Sort, Symbol, Symbols};

pub(crate) struct Exporter<'e> {
    pub activities: &'e [Activity],
    pub symbols: &'e Symbols,
    pub automata: &'e Automata,
    pub scale: &'e Scale,
}

impl Exporter<'_> {
    pub fn document(&self, queries: Vec<Query>) -> Document {
        let automata = &self.automata.list;
        let mut declarations = vec![Vec::new(); automata.len() + 1];
        for symbol in self.symbols.list.iter().filter(|it| !it.is_dropped) {
            declarations[symbol.process.map_or(automata.len(), ProcessId::index)]
                .push(self.declaration(symbol));
        }
        let globals = declarations.pop().unwrap_or_default();
        let names: Vec<_> = automata
            .iter()
            .map(|automaton| automaton.name.as_str())
            .collect();
        Document {
            declarations: self.globals(globals),
            templates: automata
                .iter()
                .zip(declarations)
                .map(|(it, own)| self.template(it, own))
                .collect(),
            system: format!("system {};", names.join(", ")),
            queries,
        }
    }

    fn globals(&self, symbols: Vec<String>) -> String {
        let mut lines = vec!["// Timed UML activities, translated by tazo.".to_owned()];
        if self.scale.factor > 1 {
            lines.push(format!(
                "// Every time is {} times that in the diagrams.",
                self.scale.factor
            ));
        }
        lines.extend(self.symbols.literals.declarations());
        lines.extend(symbols);
        lines.extend(self.automata.declarations.iter().cloned());
        lines.extend(self.automata.channels.iter().map(|channel| {
            let kind = match channel.kind {
                ChannelKind::Signal => "urgent ",
                ChannelKind::Handshake => "",
                ChannelKind::Broadcast | ChannelKind::Stop => "broadcast ",
                ChannelKind::UrgentBroadcast => "urgent broadcast ",
            };
            format!("{kind}chan {};", channel.name)
        }));
        if !self.automata.ranked.is_empty() {
            let ranked = self.automata.ranked.iter().map(|level| {
                let names = level
                    .iter()
                    .map(|it| self.automata.channels[it.index()].name.as_str());
                format!("\n    < {}", Vec::from_iter(names).join(", "))
            });
            lines.extend([
                "// Independent steps at one instant are taken in one order. That keeps the answers to the queries".to_owned(),
                "// of this file. For others, translate again with them, or with --every-order.".to_owned(),
                format!("chan priority default{};", String::from_iter(ranked)),
            ]);
        }
        lines.join("\n")
    }

    fn declaration(&self, symbol: &Symbol) -> String {
        let (name, initial) = (&symbol.identifier, symbol.initial);
        match symbol.sort {
            Sort::Clock => format!("clock {name};"),
            Sort::Boolean => format!("bool {name} = {};", initial != 0),
            Sort::Integer | Sort::Literal => {
                format!("{} {name} = {initial};", self.scale.integer_type(initial))
            }
        }
    }

    fn template(&self, automaton: &Automaton, mut declarations: Vec<String>) -> Template {
        declarations.extend(automaton.declarations.iter().cloned());
        let activity = &self.activities[automaton.activity];
        let locations = automaton.locations.iter().map(|location| Location {
            name: location.name.clone(),
            urgency: location.urgency(),
            invariant: match &location.sojourn {
                Sojourn::While(invariant) | Sojourn::Until(invariant, _) => {
                    invariant.text(self.scale.factor)
                }
                _ => String::new(),
            },
            comment: (location.node).map_or(String::new(), |node| {
                format!("{} ({})", activity[node].title(), activity[node].origin)
            }),
            ..Location::default()
        });
        Template {
            name: automaton.name.clone(),
            declarations: declarations.join("\n"),
            locations: locations.collect(),
            edges: automaton.edges.iter().map(|edge| self.edge(edge)).collect(),
            ..Template::default()
        }
    }

    fn edge(
        &self,
        AutomatonEdge {
            source,
            target,
            transition,
        }: &AutomatonEdge,
    ) -> Edge {
        let updates = transition.updates.iter().map(|update| match update {
            Update::Effect(effect) => format!(
                "{} = {}",
                self.symbols.list[effect.symbol].identifier, effect.value.text
            ),
            Update::Own(text, _) => text.clone(),
        });
        let synchronisation = transition.channel.map(|(channel, sends)| {
            format!(
                "{}{}",
                self.automata.channels[channel.index()].name,
                if sends { '!' } else { '?' }
            )
        });
        Edge {
            source: *source,
            target: *target,
            guard: transition.guard.text(self.scale.factor),
            synchronisation: synchronisation.unwrap_or_default(),
            update: Vec::from_iter(updates).join(", "),
            ..Edge::default()
        }
    }
}
